"""What an office adds to the rules for paying: who may pay what, and where it was paid."""

from kiosk.errors import Refused
from kiosk.ledger.books import Books
from kiosk.ledger.office import members, sightings
from kiosk.ledger.office.events import BLAMELESS, MemberState
from kiosk.ledger.office.members import Member
from kiosk.ledger.requests import ReasonNeeded
from kiosk.ledger.store import Ledger
from kiosk.ledger.tickets import Ticket, UnknownTicket
from kiosk.lottery.money import decimal

_MAY_PAY = (MemberState.ACTIVE, MemberState.PAUSED)


class NotReceived(UnknownTicket):
    """It may be real all the same."""


def unknown_code(ledger: Ledger) -> UnknownTicket:
    if sightings.may_lack_tickets(ledger):
        return NotReceived(
            "That ticket is not received yet: a terminal has yet to report all its sales. Keep "
            "it, and try again later."
        )
    return UnknownTicket(
        "No ticket with that code is known. If it was sold in the last minute, try again."
    )


def require_ordinary(books: Books, ticket: Ticket, by_number: bool, payer: int | None) -> None:
    """For anyone but a manager. `payer` is the terminal, if it is at one."""
    if payer and members.member_now(books, payer).state not in _MAY_PAY:
        raise Refused("This terminal has been stopped by the office, and can pay nothing.")
    is_suspect = ticket.is_stray and (
        ticket.ruling not in BLAMELESS
        or members.member_now(books, ticket.member or 0).state is MemberState.REVOKED
    )
    if by_number or is_suspect or _told_of(books, ticket):
        raise Refused(f"Only a manager can pay ticket {ticket.number}, at the office.")


def hearsay_on(books: Books, ticket: Ticket, reason: str | None) -> str | None:
    """A terminal's word that it has paid this, which a manager may overrule with a reason."""
    if (words := _told_of(books, ticket)) and not reason:
        raise ReasonNeeded(f"{words}. Paying it needs --reason.", words)
    return words and f"{words}."


def _told_of(books: Books, ticket: Ticket) -> str | None:
    query = "SELECT name, cents FROM hearsay JOIN members ON id = member WHERE number = ? LIMIT 1"
    if not (told := books.row(query, ticket.number)):
        return None
    return f"Terminal {told[0]} says that it paid {decimal(told[1])}, of which there is no record"


def agreed_earlier(books: Books, payment: str, ticket: Ticket, payer: Member) -> int | None:
    """The amount, if this terminal has asked before under this id, and never had the answer."""
    query = "SELECT number, member, is_handed_over, cents FROM payments WHERE id = ?"
    if not (found := books.row(query, payment)):
        return None
    if tuple(found[:3]) != (ticket.number, payer.id, 0) or payer.state not in _MAY_PAY:
        raise Refused(f"Ticket {ticket.number} was already paid.{where_paid(books, ticket)}")
    return int(found[3])


def where_paid(books: Books, ticket: Ticket) -> str:
    """A sentence, if it was at a terminal."""
    found = books.row(
        """SELECT name, is_handed_over FROM payments LEFT JOIN members ON members.id = member
        WHERE number = ? ORDER BY payments.seq DESC LIMIT 1""",
        ticket.number,
    )
    if not found or not found[0]:
        return ""
    doubt = "" if found[1] else ", which has yet to confirm that the money was handed over"
    return f" That was at terminal {found[0]}{doubt}."
