"""A terminal's record of the payments that it asks its office for."""

import logging

from kiosk.errors import Refused
from kiosk.ledger import tickets
from kiosk.ledger.books import Books
from kiosk.ledger.claims import Claim
from kiosk.ledger.joined.events import PaymentAsked, PrizeHandedOver
from kiosk.ledger.store import Ledger

log = logging.getLogger(__name__)


def unanswered(books: Books, code: str) -> str | None:
    """The id that this code was last asked for under, if its money wasn't handed over."""
    if not books.row("SELECT 1 FROM asks WHERE is_open = 1 LIMIT 1"):  # which spares the hash
        return None
    return _saved_for(books, tickets.hash_code(books, code)[0])


def save(ledger: Ledger, payment: str, code: str, actor: str) -> None:
    code_hash, _ = tickets.hash_code(ledger, code)
    with ledger.writing():
        if not (saved := _saved_for(ledger, code_hash)):
            if _was_handed_over(ledger, payment):
                raise Refused("That ticket has just been paid here.")
            ledger.record(PaymentAsked(payment=payment, code_hash=code_hash.hex()), actor)
        elif saved != payment:
            raise Refused("That ticket is being paid here just now. Check it again.")


def hand_over(ledger: Ledger, claim: Claim, actor: str) -> None:
    number = claim.verdict.ticket.number
    with ledger.writing():
        if _was_handed_over(ledger, claim.id):
            raise Refused(f"Ticket {number} has just been paid here.")
        ledger.record(PrizeHandedOver(payment=claim.id, number=number, cents=claim.cents), actor)
    amount = claim.verdict.terms.money(claim.cents)
    log.info("Ticket %d paid %s by %s, as the office agreed", number, amount, actor)


def _saved_for(books: Books, code_hash: bytes) -> str | None:
    query = "SELECT payment FROM asks WHERE code_hash = ? AND is_open = 1"
    return next(iter(books.select(str, query, code_hash.hex())), None)


def _was_handed_over(books: Books, payment: str) -> bool:
    return bool(books.row("SELECT 1 FROM asks WHERE payment = ? AND is_open = 0", payment))
