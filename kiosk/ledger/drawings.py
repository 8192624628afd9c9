"""Drawings: each opens with its first sale, gathers a seal, and is closed by staff."""

import logging
from collections.abc import Container
from dataclasses import dataclass
from typing import Any

from kiosk.errors import Refused, UsageError
from kiosk.ledger import prints
from kiosk.ledger.books import Books
from kiosk.ledger.events import DrawingClosed, DrawingOpened
from kiosk.ledger.store import Ledger
from kiosk.ledger.terminal import terminal_state
from kiosk.ledger.tickets import Ticket, unconfirmed_tickets
from kiosk.lottery import seal
from kiosk.lottery.terms import Terms
from kiosk.text import counted

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Drawing:
    id: int
    terms: Terms
    opened_at: str
    digest: bytes
    tickets: int  # voids included
    voids: int
    closed_at: str | None
    seal: str | None


class UnconfirmedTickets(Refused):
    """A close was held back, so that staff can see these tickets while they can still be voided."""

    def __init__(self, tickets: list[Ticket]) -> None:
        super().__init__(f"The drawing has {counted(len(tickets), 'unconfirmed ticket')}.")
        self.tickets = tickets


def _select(books: Books, clause: str, *values: object) -> list[Drawing]:
    def drawing(number: int, terms: str, *rest: Any) -> Drawing:
        return Drawing(number, Terms.from_json(terms), *rest)

    query = "SELECT id, terms, opened_at, digest, tickets, voids, closed_at, seal FROM drawings"
    return books.select(drawing, f"{query} {clause}", *values)


def every_drawing(books: Books) -> list[Drawing]:
    return _select(books, "ORDER BY id")


def latest_drawings(books: Books, count: int) -> list[Drawing]:
    return _select(books, "ORDER BY id DESC LIMIT ?", count)


def last_drawing_number(books: Books) -> int:
    return int(books.row("SELECT coalesce(max(id), 0) FROM drawings")[0])


def find_drawing(books: Books, drawing: int) -> Drawing:
    if found := _select(books, "WHERE id = ?", drawing):
        return found[0]
    raise Refused(f"There is no drawing {drawing}. `kiosk report` lists them.")


def closed_drawing(books: Books, drawing_id: int) -> Drawing:
    drawing = find_drawing(books, drawing_id)
    if not drawing.seal:
        raise Refused(
            f"Drawing {drawing.id} is still open. End its sales with `kiosk close` first."
        )
    return drawing


def open_drawing(books: Books) -> Drawing | None:
    return next((drawing for drawing in latest_drawings(books, 1) if not drawing.seal), None)


def require_open_drawing(books: Books) -> Drawing:
    if drawing := open_drawing(books):
        return drawing
    raise Refused("No drawing is open. The next sale opens one.")


def terms_on_sale(books: Books, terms: Terms, demo: bool) -> Terms:
    """The open drawing's, or else the settings', to which the demo changes at will."""
    drawing = open_drawing(books)
    return drawing.terms if drawing and not demo else terms


def require_same_terms(drawing: Drawing, terms: Terms) -> None:
    if differences := drawing.terms.differences(terms):
        raise UsageError(
            f"Drawing {drawing.id} is being sold with {differences}. Put the settings back, "
            "or end the drawing with `kiosk close`.",
            "The settings differ from the open drawing's",
        )


def drawing_for_sale(ledger: Ledger, terms: Terms, demo: bool, actor: str) -> int:
    """As part of a sale's own commit."""
    drawing = open_drawing(ledger)
    if drawing and demo and drawing.terms != terms:
        record_close(ledger, drawing, "demo")
    elif drawing:
        require_same_terms(drawing, terms)
        return drawing.id
    number = max(last_drawing_number(ledger) + 1, terminal_state(ledger).lowest_next_drawing)
    ledger.record(DrawingOpened(drawing=number, terms=terms.to_json()), actor)
    return number


def close_drawing(ledger: Ledger, actor: str, accepted: Container[int] | None = None) -> Drawing:
    """With `accepted`, it refuses while any ticket but those numbers is unconfirmed."""
    seen = require_open_drawing(ledger)
    with prints.between_prints(ledger), ledger.writing():
        drawing = require_open_drawing(ledger)
        if drawing.id != seen.id:
            raise Refused(f"Someone else has just closed drawing {seen.id}.")
        unconfirmed = unconfirmed_tickets(ledger, drawing.id)
        if accepted is not None and any(ticket.number not in accepted for ticket in unconfirmed):
            raise UnconfirmedTickets(unconfirmed)
        closed = record_close(ledger, drawing, actor)
    log_close(closed, actor)
    return closed


def record_close(ledger: Ledger, drawing: Drawing, actor: str) -> Drawing:
    """As part of the write in which `drawing` was read, while nothing is printing."""
    ledger.record(DrawingClosed(drawing=drawing.id, seal=seal.written(drawing.digest)), actor)
    return find_drawing(ledger, drawing.id)


def log_close(closed: Drawing, actor: str) -> None:
    sold = counted(closed.tickets, "ticket")
    log.info("Drawing %d closed by %s with %s, seal %s", closed.id, actor, sold, closed.seal)
