"""Drawings: looking them up, and closing one, by hand or at its cutoff."""

import logging
from collections.abc import Container
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime
from typing import Any

from kiosk.errors import Refused
from kiosk.ledger import prints, timekeeping
from kiosk.ledger.books import Books
from kiosk.ledger.events import DrawingClosed
from kiosk.ledger.office import parts
from kiosk.ledger.store import KIOSK, Ledger
from kiosk.ledger.terminal import terminal_state
from kiosk.ledger.tickets import Ticket, unconfirmed_tickets
from kiosk.lottery import seal
from kiosk.lottery.terms import Terms
from kiosk.text import counted

log = logging.getLogger(__name__)

_IS_PUBLIC = "seal IS NOT NULL AND (tickets > voids OR id IN (SELECT drawing FROM results))"
_ANY = 2**62  # more drawings than there can be


@dataclass(frozen=True)
class Drawing:
    id: int
    terms: Terms
    day: date  # of its draw. With no schedule, of its close or, until then, its first sale
    opened_at: str
    closed_at: str | None
    digest: bytes
    tickets: int  # voids included
    voids: int
    sales: int  # what the valid tickets cost
    seal: str | None
    is_shared: bool  # between an office's terminals. Its figures are then the whole lottery's
    is_shut: bool
    was_doubted: bool
    postponed_to: datetime | None

    @property
    def draw_at(self) -> datetime | None:
        return self.postponed_to or self.terms.draw_at

    @property
    def is_in_doubt(self) -> bool:
        return self.was_doubted and not self.seal

    def is_on_sale(self, now: datetime) -> bool:
        return not (self.seal or self.is_shut or self.terms.is_past_cutoff(now))

    @property
    def valid_tickets(self) -> int:
        return self.tickets - self.voids


class UnconfirmedTickets(Refused):
    """A close was held back, so that staff can see these tickets while they can still be voided."""

    def __init__(self, tickets: list[Ticket]) -> None:
        super().__init__(f"The drawing has {counted(len(tickets), 'unconfirmed ticket')}.")
        self.tickets = tickets


def _select(books: Books, clause: str, *values: object) -> list[Drawing]:
    def drawing(number: int, text: str, opened: str, closed: str | None, *rest: Any) -> Drawing:
        terms, (*others, until) = Terms.from_json(text), rest
        others.append(postponed_to := datetime.fromisoformat(until) if until else None)
        day = (postponed_to or terms.draw_at or datetime.fromisoformat(closed or opened)).date()
        return Drawing(number, terms, day, opened, closed, *others)

    query = f"""SELECT id, terms, opened_at, closed_at, digest, tickets, voids, sales, seal,
        is_shared, is_shut, was_doubted, postponed_to FROM drawings {clause}"""
    return books.select(drawing, query, *values)


def every_drawing(books: Books) -> list[Drawing]:
    return _select(books, "ORDER BY id > 0, abs(id)")


def latest_drawings(books: Books, count: int, skipped: int = 0) -> list[Drawing]:
    return _select(books, "WHERE id > 0 ORDER BY id DESC LIMIT ? OFFSET ?", count, skipped)


def public_count(books: Books) -> int:
    return int(books.row(f"SELECT count(*) FROM drawings WHERE {_IS_PUBLIC}")[0])


def page_of_public(books: Books, skipped: int, count: int) -> list[Drawing]:
    return _select(books, f"WHERE {_IS_PUBLIC} ORDER BY id DESC LIMIT ? OFFSET ?", count, skipped)


def drawings_from(books: Books, first: int) -> list[Drawing]:
    return _select(books, "WHERE id >= ? ORDER BY id", first)


def unsealed_drawings(books: Books) -> list[Drawing]:
    return _select(books, "WHERE seal IS NULL ORDER BY id")


def drawn_drawings(books: Books, count: int | None = None) -> list[Drawing]:
    """Those that have a result, newest first."""
    clause = "WHERE id IN (SELECT drawing FROM results) ORDER BY id < 0, abs(id) DESC LIMIT ?"
    return _select(books, clause, count or _ANY)


def undrawn_drawings(books: Books) -> list[Drawing]:
    """Those that are closed and need a result, oldest first."""
    clause = "seal IS NOT NULL AND tickets > voids AND id NOT IN (SELECT drawing FROM results)"
    return _select(books, f"WHERE {clause} ORDER BY id > 0, abs(id)")


def last_with_tickets(books: Books, before: int | None = None) -> Drawing | None:
    """Drawings from before a terminal joined are below zero, and have no bearing on the rest."""
    return _nearest_with_tickets(books, before or _ANY, 0)


def first_with_tickets(books: Books, after: int) -> Drawing | None:
    return _nearest_with_tickets(books, after, _ANY if after > 0 else -_ANY)


def _nearest_with_tickets(books: Books, start: int, towards: int) -> Drawing | None:
    order = "ASC" if towards > start else "DESC"
    clause = f"WHERE id > ? AND id < ? AND tickets > voids ORDER BY id {order} LIMIT 1"
    return next(iter(_select(books, clause, *sorted((start, towards)))), None)


def last_drawing_number(books: Books) -> int:
    return max(int(books.row("SELECT coalesce(max(id), 0) FROM drawings")[0]), 0)


def drawing_if_any(books: Books, drawing: int) -> Drawing | None:
    return next(iter(_select(books, "WHERE id = ?", drawing)), None)


def find_drawing(books: Books, drawing: int) -> Drawing:
    if found := drawing_if_any(books, drawing):
        return found
    raise Refused(f"There is no drawing {drawing}. `kiosk report` lists them.")


def part_digest(books: Books, drawing: Drawing, member: int | None) -> str:
    """How far a member's part of a shared drawing has come, in hex."""
    query = "SELECT digest FROM parts WHERE drawing = ? AND member = ?"
    (digest,) = books.row(query, drawing.id, member) or (drawing.digest,)
    return str(digest.hex())


def closed_drawing(books: Books, drawing_id: int) -> Drawing:
    drawing = find_drawing(books, drawing_id)
    if drawing.seal:
        return drawing
    if not drawing.is_shared:
        raise Refused(
            f"Drawing {drawing.id} is still open. Close it first, in the staff menu or with "
            "`kiosk close`."
        )
    if drawing.is_shut and (missing := parts.waiting_for(books, drawing.id)):
        raise Refused(parts.waiting_words(books, drawing.id, missing))
    raise Refused(f"Drawing {drawing.id} is not sealed yet. `kiosk office close` sees to that.")


def open_drawing(books: Books) -> Drawing | None:
    """One that is this kiosk's own."""
    return next((d for d in latest_drawings(books, 1) if not (d.seal or d.is_shared)), None)


def require_own_lottery(books: Books) -> None:
    if terminal_state(books).member:
        raise Refused(
            "This terminal has joined an office, and only the office closes a drawing or records "
            "a result."
        )


def require_open_drawing(books: Books) -> Drawing:
    if drawing := open_drawing(books):
        return drawing
    require_own_lottery(books)
    last = last_drawing_number(books)
    again = f" `kiosk seal {last}` gives the last one's seal." if last else ""
    raise Refused(f"No drawing is open. The next sale opens one.{again}")


def close_drawing(
    ledger: Ledger, actor: str, accepted: Container[int] | None = None, meant: int | None = None
) -> Drawing:
    """With `accepted`, it refuses while any ticket but those numbers is unconfirmed."""
    meant = meant or require_open_drawing(ledger).id
    with prints.between_prints(ledger), ledger.writing():
        drawing = open_drawing(ledger)
        if not drawing or drawing.id != meant:
            raise Refused(f"Drawing {meant} has just been closed.")
        unconfirmed = unconfirmed_tickets(ledger, drawing.id)
        if accepted is not None and any(ticket.number not in accepted for ticket in unconfirmed):
            raise UnconfirmedTickets(unconfirmed)
        closed = record_close(ledger, drawing, actor)
    log_close(closed, actor)
    return closed


def due_to_close(ledger: Ledger) -> Drawing | None:
    """A close can't be undone, so it never goes by a clock that is in doubt."""
    with ledger.reading():
        drawing = open_drawing(ledger)
        is_due = drawing and drawing.terms.is_past_cutoff(ledger.now())
        return drawing if is_due and timekeeping.is_believable(ledger) else None


def close_if_due(ledger: Ledger, wait_seconds: float = prints.WAIT_SECONDS) -> None:
    """If a print outlasts the wait, it is left for next time. Nothing can be sold meanwhile."""
    closed = None
    if due_to_close(ledger):
        with suppress(Refused), prints.between_prints(ledger, wait_seconds), ledger.writing():
            if drawing := due_to_close(ledger):
                closed = record_close(ledger, drawing, KIOSK)
    if closed:
        log_close(closed, "its schedule")


def record_close(ledger: Ledger, drawing: Drawing, actor: str) -> Drawing:
    """As part of the write in which `drawing` was read, while nothing is printing."""
    ledger.record(DrawingClosed(drawing=drawing.id, seal=seal.written(drawing.digest)), actor)
    return find_drawing(ledger, drawing.id)


def log_close(closed: Drawing, actor: str) -> None:
    sold = counted(closed.tickets, "ticket")
    log.info("Drawing %d closed by %s with %s, seal %s", closed.id, actor, sold, closed.seal)
