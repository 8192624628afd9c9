"""Checking and paying, by whoever keeps the ticket's books: this kiosk, or its office."""

from dataclasses import replace

from kiosk.errors import Refused, Uncertain
from kiosk.ledger import claims
from kiosk.ledger.books import Books
from kiosk.ledger.cash.refunds import Refund, RefundClaim
from kiosk.ledger.claims import Claim, Verdict
from kiosk.ledger.joined import asks
from kiosk.ledger.office.payouts import NotReceived
from kiosk.ledger.requests import checked_reason, new_id
from kiosk.ledger.states import State
from kiosk.ledger.store import Ledger
from kiosk.ledger.terminal import terminal_state
from kiosk.ledger.tickets import Ticket, UnknownTicket
from kiosk.link.line import OfficeLine
from kiosk.link.messages import (
    CheckRequest,
    ClaimRequest,
    PayRequest,
    ShutOut,
    Unavailable,
    WrongRelease,
)

_NO_ANSWER = (Unavailable, ShutOut, WrongRelease)


def check(
    books: Books, office: OfficeLine, code: str, number: int | None = None
) -> Verdict | Refund:
    is_offices, own = _whose(books, code, number)
    if not is_offices:
        return claims.check(books, code, number)
    try:
        verdict = office.ask("check", CheckRequest(code=code, number=number), Verdict)
    except UnknownTicket:
        if not own:
            raise
        return claims.verdict_on(books, own)  # it has yet to be sent
    except _NO_ANSWER:
        if not own:
            raise NotReceived(
                "This terminal can't reach its office just now, so it can check only its own "
                "tickets. Keep yours, and try again later."
            ) from None
        return replace(claims.verdict_on(books, own), is_offline=True)
    is_void_unsent = own and own.state is State.VOID and not verdict.result
    return claims.verdict_on(books, own) if own and is_void_unsent else verdict


def claim(
    ledger: Ledger,
    office: OfficeLine,
    code: str,
    reason: str | None = None,
    number: int | None = None,
) -> Claim | RefundClaim:
    if not _whose(ledger, code, number)[0]:
        return claims.claim_by_code(ledger, code, reason, number)
    request = ClaimRequest(
        code=code,
        number=number,
        payment=asks.unanswered(ledger, code) or new_id(),
        reason=None if reason is None else checked_reason(reason),
    )
    try:
        return office.ask("claim", request, Claim)
    except Unavailable as trouble:
        raise Refused(f"Nothing can be paid without the office. {trouble}") from None


def pay(ledger: Ledger, office: OfficeLine, claim: Claim, code: str, actor: str) -> None:
    """When it returns, staff hand the money over."""
    if not claim.member:
        claims.pay(ledger, claim, actor)
        return
    asks.save(ledger, claim.id, code, actor)
    request = PayRequest(
        code=code,
        number=claim.verdict.ticket.number,
        payment=claim.id,
        reason=claim.reason,
        cents=claim.cents,
    )
    try:
        office.ask("pay", request, Claim)
    except Unavailable as trouble:
        raise Uncertain(
            "Hand over nothing yet: the office didn't answer. Pay the ticket again at this "
            f"terminal, which can't pay it twice. {trouble}"
        ) from None
    asks.hand_over(ledger, claim, actor)


def _whose(books: Books, code: str, number: int | None) -> tuple[bool, Ticket | None]:
    """Whether the code is a matter for the office, and its ticket if that was sold here."""
    if not terminal_state(books).member:
        return False, None
    try:
        found = claims.with_code(books, code, number)
    except UnknownTicket:
        return True, None
    return (True, found) if isinstance(found, Ticket) and found.member else (False, None)
