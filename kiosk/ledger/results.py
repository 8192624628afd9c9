"""A drawing's winning numbers, and corrections to them."""

import logging
from dataclasses import dataclass

from pydantic import TypeAdapter

from kiosk.errors import Refused
from kiosk.ledger import tickets
from kiosk.ledger.books import Books
from kiosk.ledger.drawings import Drawing, closed_drawing, find_drawing
from kiosk.ledger.events import ResultRecorded
from kiosk.ledger.requests import checked_reason
from kiosk.ledger.store import Ledger
from kiosk.lottery.announcement import Announcement, parse_announcement
from kiosk.lottery.prizes import Payout, count_matches
from kiosk.text import spaced

log = logging.getLogger(__name__)

_parse_numbers = TypeAdapter(list[int]).validate_json


@dataclass(frozen=True)
class Result:
    revision: int
    numbers: list[int]
    payout: Payout
    reason: str | None
    at: str


@dataclass(frozen=True)
class Proposal:
    """A result that has been checked, but not yet recorded."""

    drawing: Drawing
    announced: Announcement
    reason: str | None
    replaces: Result | None

    @property
    def numbers(self) -> list[int]:
        return sorted(self.announced.numbers)


def results_of(books: Books, drawing: Drawing) -> list[Result]:
    """Oldest first. The last one stands."""

    def result(revision: int, numbers_json: str, tally: str, reason: str | None, at: str) -> Result:
        numbers = _parse_numbers(numbers_json)
        payout = Payout(drawing.terms, frozenset(numbers), _parse_numbers(tally))
        return Result(revision, numbers, payout, reason, at)

    query = "SELECT revision, numbers, tally, reason, at FROM results WHERE drawing = ?"
    return books.select(result, f"{query} ORDER BY revision", drawing.id)


def standing_result(books: Books, drawing: Drawing) -> Result | None:
    return next(reversed(results_of(books, drawing)), None)


def propose_result(books: Books, drawing_id: int, typed: str, reason: str | None) -> Proposal:
    announced = parse_announcement(typed, find_drawing(books, drawing_id).terms)
    drawing = closed_drawing(books, drawing_id)
    standing = standing_result(books, drawing)
    if standing and standing.numbers == sorted(announced.numbers):
        raise Refused(f"Drawing {drawing.id} already has that result.")
    if standing and reason is None:
        raise Refused(
            f"Drawing {drawing.id} already has the result {spaced(standing.numbers)}. "
            "A correction needs --reason."
        )
    reason = None if reason is None else checked_reason(reason)
    return Proposal(drawing, announced, reason, standing)


def tally_matches(books: Books, drawing: Drawing, numbers: list[int]) -> list[int]:
    tally, winning = [0] * (len(numbers) + 1), frozenset(numbers)
    for _, rows in tickets.valid_rows(books, drawing.id):
        for matches in count_matches(rows, winning):
            tally[matches] += 1
    return tally


def record_result(ledger: Ledger, proposal: Proposal, actor: str) -> None:
    drawing, numbers = proposal.drawing, proposal.numbers
    # A closed drawing can't change, so it is counted before the write, and holds up no sale.
    tally = tally_matches(ledger, drawing, numbers)
    with ledger.writing():
        standing = standing_result(ledger, drawing)
        if standing != proposal.replaces:
            raise Refused(f"Someone else has just recorded a result for drawing {drawing.id}.")
        recorded = ResultRecorded(
            drawing=drawing.id,
            revision=standing.revision + 1 if standing else 1,
            numbers=numbers,
            tally=tally,
            reason=proposal.reason,
        )
        ledger.record(recorded, actor)
    because = f" ({proposal.reason})" if proposal.reason else ""
    log.info(
        "Result of drawing %d recorded by %s: %s%s", drawing.id, actor, spaced(numbers), because
    )
