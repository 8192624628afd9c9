"""Refunds: there is no change, so unspent cash becomes a debt, which is settled once."""

import logging
from dataclasses import dataclass
from datetime import datetime

from kiosk.errors import Refused
from kiosk.ledger import prints, tickets
from kiosk.ledger.books import Books
from kiosk.ledger.credit import credit_of
from kiosk.ledger.events import RefundIssued, RefundSettled
from kiosk.ledger.requests import checked_reason
from kiosk.ledger.states import State
from kiosk.ledger.store import Ledger
from kiosk.ledger.terminal import terminal_state
from kiosk.lottery.money import decimal

log = logging.getLogger(__name__)

_HAS_NO_SLIP = "coalesce(slip, '') NOT IN ('printed', 'sent')"


@dataclass(frozen=True)
class Refund:
    number: int
    issued_at: datetime
    cents: int
    slip: State | None  # None if the printer couldn't begin one
    settled_at: str | None
    to_credit: bool  # how it was settled
    missing_since: str | None  # a restore may have lost its settlement, if that came after this

    @property
    def has_slip(self) -> bool:
        return self.slip in (State.PRINTED, State.SENT)


@dataclass(frozen=True)
class RefundClaim:
    """A payment that has been checked, but not yet recorded."""

    refund: Refund
    reason: str | None = None  # needed when it is not on its code


def _select(books: Books, clause: str, *values: object) -> list[Refund]:
    def refund(
        number: int, seq: int, at: str, cents: int, slip: str, settled_at: str, to_credit: int
    ) -> Refund:
        missing_since = state.missing_since if seq < state.restored_seq else None
        printed, issued_at = State(slip) if slip else None, datetime.fromisoformat(at)
        return Refund(number, issued_at, cents, printed, settled_at, bool(to_credit), missing_since)

    with books.reading():
        state = terminal_state(books)
        query = "SELECT number, seq, issued_at, cents, slip, settled_at, to_credit FROM refunds"
        return books.select(refund, f"{query} {clause}", *values)


def with_number(books: Books, number: int) -> Refund:
    if found := _select(books, "WHERE number = ?", number):
        return found[0]
    raise Refused(f"There is no refund {number} here.")


def with_code(books: Books, code: str) -> Refund | None:
    if not books.row("SELECT 1 FROM refunds LIMIT 1"):  # which spares the hash
        return None
    found = (_select(books, "WHERE code_hash = ?", each) for each in tickets.hashes_of(books, code))
    return next((refund for refunds in found for refund in refunds), None)


def owed_without_slip(books: Books) -> list[Refund]:
    return _select(books, f"WHERE settled_at IS NULL AND {_HAS_NO_SLIP} ORDER BY number")


def issue(ledger: Ledger, code_hash: bytes | None, actor: str) -> Refund | None:
    """All of the credit that came as cash, if any did. With no hash, no slip will be printed."""
    with ledger.writing():
        if not (cents := credit_of(ledger).cash):
            return None
        (number,) = ledger.row("SELECT coalesce(max(number), 0) + 1 FROM refunds")
        hashed = code_hash.hex() if code_hash else None
        ledger.record(RefundIssued(refund=number, cents=cents, code_hash=hashed), actor)
        refund = with_number(ledger, number)
    log.info("Refund %d of %s issued%s", number, decimal(cents), "" if hashed else ", with no slip")
    return refund


def claim_by_number(ledger: Ledger, number: int, reason: str) -> RefundClaim:
    reason = checked_reason(reason)
    prints.settle_dead_prints(ledger)
    refund = require_owed(with_number(ledger, number))
    if refund.has_slip or refund.slip is State.PRINTING:
        raise Refused(f"Refund {number} has a slip, so it is paid only on its code.")
    return RefundClaim(refund, reason)


def require_owed(refund: Refund) -> Refund:
    if refund.settled_at:
        how = "went back into credit" if refund.to_credit else "was already paid"
        words = f"Refund {refund.number} {how}"
        raise Refused(f"{words}, at {refund.settled_at}.", words)
    return refund


def pay(ledger: Ledger, claim: RefundClaim, actor: str) -> None:
    with ledger.writing():
        refund = _settle(ledger, claim, False, actor)
    because = f" on its number: {claim.reason}" if claim.reason else ""
    log.info("Refund %d paid %s by %s%s", refund.number, decimal(refund.cents), actor, because)


def return_to_credit(ledger: Ledger, refund: Refund, max_credit: int, actor: str) -> None:
    """Nobody looks this over, so only a slip that is in no doubt will do."""
    with ledger.writing():
        refund = require_owed(with_number(ledger, refund.number))
        if not refund.has_slip or refund.missing_since:
            words = "Please take this slip to staff"
            raise Refused(f"Refund {refund.number} is in doubt, so only staff can pay it.", words)
        if (held := credit_of(ledger).cents) and held + refund.cents > max_credit:
            words = "That would be too much credit. Spend some first"
            raise Refused(f"{words}.", words)
        _settle(ledger, RefundClaim(refund), True, actor)
    log.info("Refund %d of %s went back into credit", refund.number, decimal(refund.cents))


def _settle(ledger: Ledger, claim: RefundClaim, to_credit: bool, actor: str) -> Refund:
    refund = require_owed(with_number(ledger, claim.refund.number))
    settled = RefundSettled(
        refund=refund.number, cents=refund.cents, to_credit=to_credit, reason=claim.reason
    )
    ledger.record(settled, actor)
    return refund
