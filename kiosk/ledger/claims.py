"""What a ticket won, and paying each cent of it once."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date, datetime
from itertools import islice

from kiosk.errors import LedgerFault, Refused
from kiosk.ledger import tickets
from kiosk.ledger.books import PAGE_ROWS, Books
from kiosk.ledger.cash import refunds
from kiosk.ledger.cash.refunds import Refund, RefundClaim
from kiosk.ledger.drawings import Drawing, find_drawing
from kiosk.ledger.events import PrizePaid
from kiosk.ledger.requests import checked_reason, new_id
from kiosk.ledger.results import Result, standing_result
from kiosk.ledger.states import State
from kiosk.ledger.store import Ledger
from kiosk.ledger.terminal import terminal_state
from kiosk.ledger.tickets import Ticket
from kiosk.lottery.numbers import rows_of
from kiosk.lottery.terms import Terms
from kiosk.text import day

log = logging.getLogger(__name__)


class PrizeLapsed(Refused):
    """It may still be paid, with a reason."""


@dataclass(frozen=True)
class Verdict:
    """A ticket, and what it won.

    Without a result, or when void, it has no matches. Without those or a prize table, no prize.
    """

    ticket: Ticket
    terms: Terms
    result: Result | None = None
    matches: list[int] | None = None
    prize: int | None = None

    @property
    def owed(self) -> int:
        return max((self.prize or 0) - (self.ticket.paid or 0), 0)

    @property
    def last_day_to_claim(self) -> date | None:
        return self.result.last_day_to_claim if self.result else self.terms.last_day_to_claim()

    def has_lapsed(self, now: datetime) -> bool:
        return bool(self.owed and self.result and self.result.has_lapsed(now))


@dataclass(frozen=True)
class Claim:
    """A payment that has been checked, but not yet recorded."""

    verdict: Verdict
    by_number: bool
    reason: str | None
    missing_since: str | None  # a restore may have lost a payment made after this
    id: str = field(default_factory=new_id)


def judge(ticket: Ticket, terms: Terms, result: Result | None) -> Verdict:
    if not result or ticket.state is State.VOID:
        return Verdict(ticket, terms)
    matches = [count for count, _ in result.balls.hits(ticket.rows)]
    prize = result.payout.prize_for(ticket.rows) if terms.prizes else None
    return Verdict(ticket, terms, result, matches, prize)


def check(books: Books, code: str) -> Verdict | Refund:
    with books.reading():
        found = _with_code(books, code)
        return found if isinstance(found, Refund) else _verdict_on(books, found)


def _with_code(books: Books, code: str) -> Ticket | Refund:
    try:
        return tickets.with_code(books, code)
    except tickets.UnknownTicket:
        if refund := refunds.with_code(books, code):
            return refund
        raise


def _verdict_on(books: Books, ticket: Ticket) -> Verdict:
    drawing = find_drawing(books, ticket.drawing)
    terms = drawing.terms
    if ticket.rows != rows_of(ticket.number, terms.max_val, terms.num_nums):
        raise LedgerFault(f"The record of ticket {ticket.number} was altered. Run `kiosk audit`.")
    return judge(ticket, terms, standing_result(books, drawing))


def winners(books: Books, drawing: Drawing) -> Iterator[Verdict]:
    """The tickets that win a prize or, with no prize table, those that matched the most."""
    if not (result := standing_result(books, drawing)):
        raise Refused(f"Drawing {drawing.id} has no result yet. Record it with `kiosk result`.")
    return _winners(books, drawing, result)


def _winners(books: Books, drawing: Drawing, result: Result) -> Iterator[Verdict]:
    numbers = (n for n, rows in tickets.valid_rows(books, drawing.id) if result.payout.wins(rows))
    while page := list(islice(numbers, PAGE_ROWS)):
        with books.reading():
            found = [tickets.with_number(books, number) for number in page]
        yield from (judge(ticket, drawing.terms, result) for ticket in found)


def claim_by_code(ledger: Ledger, code: str, reason: str | None = None) -> Claim | RefundClaim:
    reason = None if reason is None else checked_reason(reason)
    with ledger.reading():
        if isinstance(found := _with_code(ledger, code), Refund):
            return RefundClaim(refunds.require_owed(found))
        return _claim(ledger, found, False, reason)


def claim_by_number(ledger: Ledger, number: int, reason: str) -> Claim:
    """For a ticket whose code may never have been printed."""
    reason = checked_reason(reason)
    with ledger.reading():
        return _claim(ledger, tickets.with_number(ledger, number), True, reason)


def _claim(ledger: Ledger, ticket: Ticket, by_number: bool, reason: str | None) -> Claim:
    verdict, number = _verdict_on(ledger, ticket), ticket.number
    if ticket.state is State.VOID:
        raise Refused(f"Ticket {number} is void.")
    if by_number and ticket.state is not State.UNCONFIRMED:
        raise Refused(f"Ticket {number} is {ticket.state}, so it is paid only on its code.")
    if not verdict.result:
        raise Refused(f"Drawing {ticket.drawing} has no result yet.")
    if verdict.prize is None:
        raise Refused(f"Drawing {ticket.drawing} was sold with no [prizes], so no amount is due.")
    if ticket.paid and not verdict.owed:
        paid = verdict.terms.money(ticket.paid)
        raise Refused(f"Ticket {number} was already paid {paid}, at {ticket.paid_at}.")
    if not verdict.owed:
        raise Refused(f"Ticket {number} won nothing.")
    if not reason and (last_day := verdict.last_day_to_claim) and verdict.has_lapsed(ledger.now()):
        words = f"The prize of ticket {number} lapsed after {day(last_day)}"
        raise PrizeLapsed(f"{words}. Paying it needs --reason.", words)
    state = terminal_state(ledger)
    missing_since = state.missing_since if ticket.seq < state.restored_seq else None
    return Claim(verdict, by_number, reason, missing_since)


def pay(ledger: Ledger, claim: Claim, actor: str) -> None:
    """`claim` is what staff saw and confirmed. Everything is checked again under the lock."""
    agreed, number = claim.verdict, claim.verdict.ticket.number
    with ledger.writing():
        if ledger.row("SELECT 1 FROM payments WHERE id = ?", claim.id):
            return
        now = _claim(
            ledger, tickets.with_number(ledger, number), claim.by_number, claim.reason
        ).verdict
        if not now.result or now.result != agreed.result:
            raise Refused("The result has just been corrected. Check the ticket again.")
        paid = PrizePaid(
            payment=claim.id,
            number=number,
            drawing=now.ticket.drawing,
            revision=now.result.revision,
            cents=now.owed,
            by_number=claim.by_number,
            reason=claim.reason,
        )
        ledger.record(paid, actor)
    how = " on its number" if claim.by_number else ""
    because = f"{how}: {claim.reason}" if claim.reason else ""
    log.info("Ticket %d paid %s by %s%s", number, now.terms.money(now.owed), actor, because)
