"""Checking the whole ledger against itself."""

import json
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from kiosk.ledger.drawings import Drawing, every_drawing
from kiosk.ledger.results import results_of, tally_matches
from kiosk.ledger.store import Ledger
from kiosk.ledger.tickets import IS_VOID
from kiosk.lottery import seal
from kiosk.lottery.fairness import Sample
from kiosk.lottery.numbers import rows_of
from kiosk.text import counted, spaced


@dataclass(frozen=True)
class Remark:
    text: str
    is_finding: bool = True


def ticket_count(ledger: Ledger) -> int:
    return int(ledger.row("SELECT count(*) FROM tickets")[0])


def audit(ledger: Ledger, on_ticket: Callable[[], object] = lambda: None) -> Iterator[Remark]:
    with ledger.reading():
        yield from (Remark(f"The file is damaged: {problem}") for problem in ledger.damage())
        for table, row_id, parent, _ in ledger.rows("PRAGMA foreign_key_check"):
            yield Remark(f"Row {row_id} of {table} refers to a row of {parent} that is gone.")

        samples: dict[tuple[int, int], Sample] = {}
        drawings = every_drawing(ledger)
        ids = {drawing.id for drawing in drawings}
        for drawing in drawings:
            if drawing.id > 1 and drawing.id - 1 not in ids:
                yield Remark(f"The drawing before drawing {drawing.id} is gone.")
            if not drawing.seal and drawing is not drawings[-1]:
                yield Remark(f"Drawing {drawing.id} has lost its seal.")
            try:
                game = (drawing.terms.max_val, drawing.terms.num_nums)
                sample = samples.setdefault(game, Sample(*game))
                yield from _check_rows(ledger, drawing, sample, on_ticket)
                yield from _check_seal(ledger, drawing)
                yield from _check_results(ledger, drawing)
            except (ValueError, TypeError, LookupError) as error:  # what a hand edit can leave
                yield Remark(f"Drawing {drawing.id} has a record that can't be read: {error}")

        for sample in samples.values():
            subject = f"Fairness of {sample.num_nums} of {sample.max_val}"
            faults = sample.faults(games=len(samples))
            yield from (Remark(f"{subject}: {fault}.") for fault in faults)
            if not faults:
                yield Remark(f"{subject}: {sample.summary}.", is_finding=False)


def _check_rows(
    ledger: Ledger, drawing: Drawing, sample: Sample, on_ticket: Callable[[], object]
) -> Iterator[Remark]:
    query = "SELECT number, rows FROM tickets WHERE drawing = ? ORDER BY id"
    for number, rows_json in ledger.rows(query, drawing.id):
        rows = rows_of(number, sample.max_val, sample.num_nums)
        if rows_json != seal.rows_as_json(rows):
            yield Remark(f"Ticket {number} has rows that don't come from its number.")
        sample.add(rows)
        on_ticket()


def _check_seal(ledger: Ledger, drawing: Drawing) -> Iterator[Remark]:
    digest = seal.begin(drawing.id, drawing.terms_json)
    sealed: Counter[str] = Counter()
    findings = []
    for kind, number, recorded, rows, code_hash, is_void in ledger.rows(
        f"""SELECT kind, link.number, digest, rows, code_hash, {IS_VOID} FROM seal_links link
        LEFT JOIN tickets t ON t.number = link.number AND t.drawing = link.drawing
        WHERE link.drawing = ? ORDER BY link.id""",
        drawing.id,
    ):
        sealed[kind] += 1
        if rows is None:
            findings.append(f"ticket {number} was sealed, but is gone")
        elif kind == "void" and not is_void:
            findings.append(f"ticket {number} was sealed as void, but no longer is")
        elif recorded != (
            seal.with_void(digest, number)
            if kind == "void"
            else seal.with_ticket(digest, number, rows, code_hash)
        ):
            findings.append(f"the seal breaks at ticket {number}: it, or what came before, changed")
        digest = recorded  # go on from here, so that each fault is named once

    for kind, condition in (("ticket", "1"), ("void", IS_VOID)):
        for (number,) in ledger.rows(
            f"""SELECT number FROM tickets t WHERE drawing = ?1 AND {condition} AND number NOT IN
            (SELECT number FROM seal_links WHERE drawing = ?1 AND kind = ?2)""",
            drawing.id,
            kind,
        ):
            what = "ticket" if kind == "ticket" else "the voiding of ticket"
            findings.append(f"{what} {number} was added outside the seal")

    closing = ledger.row("SELECT seal, tickets, voids FROM closings WHERE drawing = ?", drawing.id)
    if closing and closing != (seal.written(digest), sealed["ticket"], sealed["void"]):
        findings.append(f"its tickets don't give the seal and counts at closing ({closing[0]})")
    yield from (Remark(f"Drawing {drawing.id}: {finding}.") for finding in findings)
    if not findings:
        state = f"seal {drawing.seal}" if drawing.seal else "still open"
        sold = counted(sealed["ticket"], "ticket")
        yield Remark(f"Drawing {drawing.id}: {sold}, {state}", is_finding=False)


def _check_results(ledger: Ledger, drawing: Drawing) -> Iterator[Remark]:
    for index, result in enumerate(results_of(ledger, drawing)):
        if index:
            change = f"corrected to {spaced(result.numbers)} at {result.at}: {result.reason}"
            yield Remark(f"Drawing {drawing.id}: the result was {change}", is_finding=False)
        if result.payout.tally != tally_matches(ledger, drawing, result.numbers):
            yield Remark(f"Drawing {drawing.id}: its count of winning rows isn't its tickets'.")
        for number, rows, cents, is_void in ledger.rows(
            f"""SELECT number, rows, cents, {IS_VOID}
            FROM payments JOIN tickets t ON t.id = ticket WHERE result = ?""",
            result.id,
        ):
            if is_void or cents != result.payout.score(json.loads(rows))[1]:
                paid = drawing.terms.money(cents)
                yield Remark(f"Ticket {number} was paid {paid}, which it had not won.")
