"""What a ticket won, and paying each cent of it once."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import date, datetime
from itertools import islice

from kiosk.errors import LedgerFault, Refused
from kiosk.ledger import chain, journal, tickets
from kiosk.ledger.books import PAGE_ROWS, Books
from kiosk.ledger.cash import refunds
from kiosk.ledger.cash.refunds import Refund, RefundClaim
from kiosk.ledger.drawings import Drawing, find_drawing
from kiosk.ledger.events import PrizePaid
from kiosk.ledger.office import payouts
from kiosk.ledger.office.events import StrayRefunded
from kiosk.ledger.pausing import require_not_frozen
from kiosk.ledger.requests import ReasonNeeded, checked_reason, new_id
from kiosk.ledger.results import Result, standing_result
from kiosk.ledger.states import State
from kiosk.ledger.store import Ledger
from kiosk.ledger.terminal import terminal_state
from kiosk.ledger.tickets import Ticket
from kiosk.lottery.numbers import rows_of
from kiosk.lottery.terms import Terms
from kiosk.text import day

log = logging.getLogger(__name__)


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
    is_offline: bool = False  # by a terminal's own books, which know of no payment elsewhere

    @property
    def refund(self) -> int | None:
        """What a ticket that takes no part is due instead."""
        is_due = self.ticket.is_stray and self.ticket.state is not State.VOID
        return self.ticket.cents if is_due else None

    @property
    def owed(self) -> int:
        return max((self.prize or self.refund or 0) - (self.ticket.paid or 0), 0)

    @property
    def last_day_to_claim(self) -> date | None:
        return self.result.last_day_to_claim if self.result else self.terms.last_day_to_claim()

    def has_lapsed(self, now: datetime) -> bool:
        return bool(self.owed and self.result and self.result.has_lapsed(now))


@dataclass(frozen=True)
class Claim:
    """A payment that has been checked, but not yet recorded."""

    verdict: Verdict
    cents: int
    by_number: bool = False
    reason: str | None = None
    missing_since: str | None = None  # a restore may have lost a payment made after this
    hearsay: str | None = None  # a terminal says that it made one, of which there is no record
    member: int | None = None  # the terminal that is to pay it, if this is an office
    is_agreed: bool = False  # the office has recorded it already, but its answer was lost
    id: str = field(default_factory=new_id)


def judge(ticket: Ticket, terms: Terms, result: Result | None) -> Verdict:
    if not result or ticket.state is State.VOID or ticket.ruling:
        return Verdict(ticket, terms)
    matches = [count for count, _ in result.balls.hits(ticket.rows)]
    prize = result.payout.prize_for(ticket.rows) if terms.prizes else None
    return Verdict(ticket, terms, result, matches, prize)


def check(books: Books, code: str, number: int | None = None) -> Verdict | Refund:
    with books.reading():
        found = with_code(books, code, number)
        return found if isinstance(found, Refund) else verdict_on(books, found)


def with_code(books: Books, code: str, number: int | None) -> Ticket | Refund:
    try:
        return tickets.with_code(books, code, number)
    except tickets.UnknownTicket:
        if refund := refunds.with_code(books, code):
            return refund
        if isinstance(books, Ledger) and terminal_state(books).is_office:
            raise payouts.unknown_code(books) from None
        raise


def verdict_on(books: Books, ticket: Ticket) -> Verdict:
    drawing = find_drawing(books, ticket.drawing)
    terms = drawing.terms
    if ticket.rows != rows_of(ticket.number, terms.max_val, terms.num_nums):
        raise LedgerFault(f"The record of ticket {ticket.number} was altered. Run `kiosk audit`.")
    return judge(ticket, replace(terms, draw_at=drawing.draw_at), standing_result(books, drawing))


def winners(books: Books, drawing: Drawing) -> Iterator[Verdict]:
    """The tickets that win a prize or, with no prize table, those that matched the most."""
    if not (result := standing_result(books, drawing)):
        raise Refused(f"Drawing {drawing.id} has no result yet. Record it with `kiosk result`.")
    return _winners(books, drawing, result)


def _winners(books: Books, drawing: Drawing, result: Result) -> Iterator[Verdict]:
    numbers = (number for number, _ in tickets.winning_rows(books, drawing.id, result.payout))
    while page := list(islice(numbers, PAGE_ROWS)):
        with books.reading():
            found = [tickets.with_number(books, number) for number in page]
        yield from (judge(ticket, drawing.terms, result) for ticket in found)


def claim_by_code(
    ledger: Ledger, code: str, reason: str | None = None, number: int | None = None
) -> Claim | RefundClaim:
    with ledger.reading():
        if isinstance(found := with_code(ledger, code, number), Refund):
            return RefundClaim(refunds.require_owed(found))
        return claim_on(ledger, found, reason)


def claim_by_number(ledger: Ledger, number: int, reason: str) -> Claim:
    """For a ticket whose code may never have been printed."""
    with ledger.reading():
        if terminal_state(ledger).member and not tickets.is_sold(ledger, number):
            raise _only_at_the_office(number)
        owed = (t for t in tickets.all_numbered(ledger, number) if not (t.is_stray and t.paid))
        ticket = next(owed, None) or tickets.with_number(ledger, number)
        return claim_on(ledger, ticket, reason, by_number=True)


def claim_on(
    ledger: Ledger,
    ticket: Ticket,
    reason: str | None,
    by_number: bool = False,
    member: int | None = None,
    is_by_manager: bool = True,
) -> Claim:
    reason = None if reason is None else checked_reason(reason)
    verdict, number, state = verdict_on(ledger, ticket), ticket.number, terminal_state(ledger)
    if ticket.member and not state.is_office:
        raise _only_at_the_office(number)
    require_not_frozen(ledger)
    if ticket.state is State.VOID:
        raise Refused(f"Ticket {number} is void.")
    # An office may never hear how a print ended, if its terminal died of it.
    may_lack_code = (State.UNCONFIRMED, *([State.PRINTING] if state.is_office else []))
    if by_number and ticket.state not in may_lack_code:
        raise Refused(f"Ticket {number} is {ticket.state}, so it is paid only on its code.")
    _require_owed(ledger, verdict)
    if not reason and (last_day := verdict.last_day_to_claim) and verdict.has_lapsed(ledger.now()):
        words = f"The prize of ticket {number} lapsed after {day(last_day)}"
        raise ReasonNeeded(f"{words}. Paying it needs --reason.", words)
    hearsay = None
    if state.is_office:
        if member or not is_by_manager:
            payouts.require_ordinary(ledger, ticket, by_number, member)
        hearsay = payouts.hearsay_on(ledger, ticket, reason)
    return Claim(
        verdict, verdict.owed, by_number, reason, _lost_since(ledger, ticket), hearsay, member
    )


def _only_at_the_office(number: int) -> Refused:
    return Refused(f"Only the office can pay ticket {number} on its number.")


def _require_owed(books: Books, verdict: Verdict) -> None:
    ticket = verdict.ticket
    if verdict.refund is None and not verdict.result:
        raise Refused(f"Drawing {abs(ticket.drawing)} has no result yet.")
    if verdict.refund is None and verdict.prize is None:
        raise Refused(f"Drawing {ticket.drawing} was sold with no [prizes], so no amount is due.")
    if ticket.paid and not verdict.owed:
        paid, where = verdict.terms.money(ticket.paid), payouts.where_paid(books, ticket)
        raise Refused(
            f"Ticket {ticket.number} was already paid {paid}, at {ticket.paid_at}.{where}"
        )
    if not verdict.owed:
        raise Refused(f"Ticket {ticket.number} won nothing.")


def _lost_since(books: Books, ticket: Ticket) -> str | None:
    """The time after which a restore may have lost a payment for it."""
    state = terminal_state(books)
    if not state.missing_since:
        return None
    restored = chain.parse(journal.line_at(books, state.restored_seq))
    could_be_paid = ticket.seq < restored.seq
    if state.is_office:  # where tickets are sent again, dated by their terminals' own clocks
        drawing, then = find_drawing(books, ticket.drawing), datetime.fromisoformat(restored.at)
        since = drawing.opened_at if ticket.is_stray else drawing.closed_at
        could_be_paid = drawing.was_doubted or bool(since and datetime.fromisoformat(since) <= then)
    return state.missing_since if could_be_paid else None


def require_as_shown(claim: Claim, cents: int) -> None:
    if claim.cents != cents:
        raise Refused("What is due has just changed. Check the ticket again.")


def pay(ledger: Ledger, claim: Claim, actor: str) -> None:
    """`claim` is what staff saw and confirmed. Everything is checked again under the lock."""
    agreed, number = claim.verdict, claim.verdict.ticket.number
    with ledger.writing():
        if ledger.row("SELECT 1 FROM payments WHERE id = ? AND number = ?", claim.id, number):
            return
        ticket = tickets.as_it_is_now(ledger, agreed.ticket)
        now = claim_on(ledger, ticket, claim.reason, claim.by_number, claim.member)
        if now.verdict.result != agreed.result:
            raise Refused("The result has just been corrected. Check the ticket again.")
        ledger.record(_payment(replace(now, id=claim.id)), actor)
        how = " on its number" if claim.by_number else ""
        because = f"{how}: {claim.reason}" if claim.reason else ""
        verb = "refunded" if ticket.is_stray else "paid"
        ledger.log_once_committed(
            log.info,
            "Ticket %d %s %s by %s%s",
            number,
            verb,
            agreed.terms.money(now.cents),
            actor,
            because,
        )


def _payment(claim: Claim) -> PrizePaid | StrayRefunded:
    ticket, result = claim.verdict.ticket, claim.verdict.result
    if not result:
        return StrayRefunded(
            payment=claim.id,
            stray=ticket.id,
            cents=claim.cents,
            member=claim.member,
            reason=claim.reason,
        )
    return PrizePaid(
        payment=claim.id,
        number=ticket.number,
        drawing=ticket.drawing,
        revision=result.revision,
        cents=claim.cents,
        by_number=claim.by_number,
        reason=claim.reason,
        member=claim.member,
    )
