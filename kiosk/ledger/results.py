"""Winning numbers, who won, and paying each winner once."""

import json
import logging
from collections.abc import Iterator
from dataclasses import dataclass

from kiosk.errors import LedgerFault, Refused
from kiosk.ledger import tickets
from kiosk.ledger.drawings import Drawing, find_drawing
from kiosk.ledger.sales import checked_reason
from kiosk.ledger.states import State
from kiosk.ledger.store import Ledger
from kiosk.ledger.tickets import Ticket
from kiosk.lottery.numbers import rows_of
from kiosk.lottery.prizes import Payout, count_matches, parse_winning_numbers
from kiosk.lottery.terms import Terms
from kiosk.text import spaced

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Result:
    id: int
    numbers: list[int]
    payout: Payout
    reason: str | None
    at: str


@dataclass(frozen=True)
class Proposal:
    """A result that has been checked, but not yet recorded."""

    drawing: Drawing
    numbers: list[int]
    reason: str | None
    replaces: Result | None


@dataclass(frozen=True)
class Verdict:
    """A ticket, and what it won. Without a result, or when void, it has no matches or prize."""

    ticket: Ticket
    terms: Terms
    winning: list[int] | None = None
    matches: list[int] | None = None
    prize: int | None = None


def results_of(ledger: Ledger, drawing: Drawing) -> list[Result]:
    """Oldest first. The last one stands."""
    results = []
    query = "SELECT id, numbers, tally, reason, at FROM results WHERE drawing = ? ORDER BY id"
    for result_id, numbers_json, tally, reason, at in ledger.rows(query, drawing.id):
        numbers = json.loads(numbers_json)
        payout = Payout(drawing.terms, frozenset(numbers), json.loads(tally))
        results.append(Result(result_id, numbers, payout, reason, at))
    return results


def standing_result(ledger: Ledger, drawing: Drawing) -> Result | None:
    return next(reversed(results_of(ledger, drawing)), None)


def propose_result(ledger: Ledger, drawing_id: int, typed: str, reason: str | None) -> Proposal:
    drawing = find_drawing(ledger, drawing_id)
    numbers = parse_winning_numbers(typed, drawing.terms)
    if not drawing.seal:
        raise Refused(
            f"Drawing {drawing.id} is still open. End its sales with `kiosk close` first."
        )
    standing = standing_result(ledger, drawing)
    if standing and standing.numbers == numbers:
        raise Refused(f"Drawing {drawing.id} already has that result.")
    if standing and reason is None:
        raise Refused(
            f"Drawing {drawing.id} already has the result {spaced(standing.numbers)}. "
            "A correction needs --reason."
        )
    return Proposal(drawing, numbers, None if reason is None else checked_reason(reason), standing)


def tally_matches(ledger: Ledger, drawing: Drawing, numbers: list[int]) -> list[int]:
    tally, winning = [0] * (len(numbers) + 1), frozenset(numbers)
    for _, rows in tickets.valid_rows(ledger, drawing.id):
        for matches in count_matches(rows, winning):
            tally[matches] += 1
    return tally


def record_result(ledger: Ledger, proposal: Proposal, actor: str) -> None:
    drawing, numbers = proposal.drawing, proposal.numbers
    # A closed drawing can't change, so it is counted before the write, and holds up no sale.
    tally = tally_matches(ledger, drawing, numbers)
    with ledger.writing():
        if standing_result(ledger, drawing) != proposal.replaces:
            raise Refused(f"Someone else has just recorded a result for drawing {drawing.id}.")
        ledger.add_event(
            "results",
            drawing=drawing.id,
            numbers=json.dumps(numbers),
            tally=json.dumps(tally),
            reason=proposal.reason,
            actor=actor,
        )
    because = f" ({proposal.reason})" if proposal.reason else ""
    log.info(
        "Result of drawing %d recorded by %s: %s%s", drawing.id, actor, spaced(numbers), because
    )


def judge(ticket: Ticket, terms: Terms, result: Result | None) -> Verdict:
    if not result or ticket.state is State.VOID:
        return Verdict(ticket, terms)
    return Verdict(ticket, terms, result.numbers, *result.payout.score(ticket.rows))


def check(ledger: Ledger, code: str) -> Verdict:
    with ledger.reading():
        ticket = tickets.with_code(ledger, code)
        drawing = find_drawing(ledger, ticket.drawing)
        terms = drawing.terms
        if ticket.rows != rows_of(ticket.number, terms.max_val, terms.num_nums):
            raise LedgerFault(
                f"The record of ticket {ticket.number} was altered. Run `kiosk audit`."
            )
        return judge(ticket, terms, standing_result(ledger, drawing))


def winners(ledger: Ledger, drawing: Drawing) -> Iterator[Verdict]:
    if not (result := standing_result(ledger, drawing)):
        raise Refused(f"Drawing {drawing.id} has no result yet. Record it with `kiosk result`.")
    return (
        judge(tickets.with_number(ledger, number), result.payout.terms, result)
        for number, rows in tickets.valid_rows(ledger, drawing.id)
        if result.payout.score(rows)[1]
    )


def require_payable(verdict: Verdict) -> int:
    """The amount to pay."""
    ticket = verdict.ticket
    if ticket.state is State.VOID:
        raise Refused(f"Ticket {ticket.number} is void.")
    if ticket.paid is not None:
        paid = verdict.terms.money(ticket.paid)
        raise Refused(f"Ticket {ticket.number} was already paid {paid}, at {ticket.paid_at}.")
    if verdict.prize is None:
        raise Refused(f"Drawing {ticket.drawing} has no result yet.")
    if not verdict.prize:
        raise Refused(f"Ticket {ticket.number} won nothing.")
    return verdict.prize


def pay(ledger: Ledger, agreed: Verdict, actor: str) -> None:
    """`agreed` is what staff saw and confirmed. Everything is checked again under the lock."""
    with ledger.writing():
        ticket = tickets.with_number(ledger, agreed.ticket.number)
        result = standing_result(ledger, find_drawing(ledger, ticket.drawing))
        cents = require_payable(judge(ticket, agreed.terms, result))
        if not result or cents != agreed.prize:
            raise Refused("The result has just been corrected. Check the ticket again.")
        ledger.add_event("payments", ticket=ticket.id, result=result.id, cents=cents, actor=actor)
    log.info("Ticket %d paid %s by %s", ticket.number, agreed.terms.money(cents), actor)
