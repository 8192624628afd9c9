"""What happened to a ticket, as far as the office knows, and who did it."""

from dataclasses import dataclass
from datetime import datetime

from kiosk.ledger import chain, journal
from kiosk.ledger.books import Books
from kiosk.ledger.office import intake, members
from kiosk.ledger.tickets import Ticket
from kiosk.text import inert


@dataclass(frozen=True)
class Deed:
    at: datetime
    actor: str


@dataclass(frozen=True)
class Payment:
    deed: Deed
    number: int
    drawing: int
    cents: int
    reason: str | None
    is_unconfirmed: bool  # its terminal has yet to say that the money was handed over


@dataclass(frozen=True)
class History:
    sale: Deed | None  # a stray's may be in no journal that the office has
    void: Deed | None
    payments: list[Payment]


def history_of(books: Books, ticket: Ticket) -> History:
    with books.reading():
        kind = "NULL" if ticket.is_stray else "NOT NULL"
        payments = _payments(books, f"WHERE number = ? AND revision IS {kind}", ticket.number)
        if ticket.is_stray or not ticket.member:
            return History(None, None, payments)
        seller = members.member_now(books, ticket.member)
        (void_seq,) = books.row("SELECT void_seq FROM tickets WHERE id = ?", ticket.id)
        sale, void = (
            _deed_in(next(intake.lines_from(books, seller, seq))) if seq else None
            for seq in (ticket.seq, void_seq)
        )
        return History(sale, void, payments)


def payment_with(books: Books, payment_id: str) -> Payment | None:
    return next(iter(_payments(books, "WHERE id = ?", payment_id)), None)


def _payments(books: Books, clause: str, *values: object) -> list[Payment]:
    query = f"""SELECT seq, number, drawing, cents, reason,
        member IS NOT NULL AND is_handed_over = 0 FROM payments {clause} ORDER BY seq"""
    rows = books.rows(query, *values)
    return [Payment(_deed_in(journal.line_at(books, seq)), *rest) for seq, *rest in rows]


def _deed_in(line: str) -> Deed:
    event = chain.parse(line)
    return Deed(datetime.fromisoformat(event.at), inert(event.actor[:100]))
