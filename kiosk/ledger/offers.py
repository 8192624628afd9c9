"""Which drawing the next ticket is in, and under which terms.

A drawing opens with its first sale, and keeps its terms and its time until it closes. The settings
give the terms of the one after it.
"""

from dataclasses import dataclass, replace
from datetime import datetime

from kiosk.errors import Refused, UsageError
from kiosk.ledger import drawings, timekeeping
from kiosk.ledger.books import Books
from kiosk.ledger.drawings import Drawing
from kiosk.ledger.events import DrawingOpened
from kiosk.ledger.store import KIOSK, Ledger
from kiosk.ledger.terminal import terminal_state
from kiosk.lottery.schedule import first_draw_after
from kiosk.lottery.terms import Terms
from kiosk.text import day_and_time


class SalesShut(Refused):
    """By the schedule, so nothing is wrong."""

    def __init__(self, words: str) -> None:
        super().__init__(f"{words}.", words)


@dataclass(frozen=True)
class Offer:
    """The drawing on sale or, while sales are shut, the one that they were shut for."""

    drawing: int
    terms: Terms
    sales: int = 0
    is_new: bool = False  # it has yet to be opened
    is_shut: bool = False
    reopens_at: datetime | None = None


def current_offer(books: Books, wanted: Terms, now: datetime, demo: bool) -> Offer:
    with books.reading():
        drawing = drawings.open_drawing(books)
        if drawing and not _gives_way(drawing, wanted, now, demo):
            return Offer(drawing.id, drawing.terms, drawing.sales)
        last = drawings.last_with_tickets(books)
        number = max(
            drawings.last_drawing_number(books) + 1, terminal_state(books).lowest_next_drawing
        )
    # However the clock or the schedule is changed, no draw comes before one that was sold.
    last_draw = last.terms.draw_at if last else None
    draw_at = first_draw_after(wanted.schedule, max(now, last_draw or now))
    is_over = bool(wanted.schedule) and not draw_at
    if last and last_draw and last.terms.is_past_cutoff(now) and now < last_draw:
        reopens_at = None if is_over else last_draw
        return Offer(last.id, last.terms, last.sales, is_shut=True, reopens_at=reopens_at)
    if is_over and last and last_draw:
        return Offer(last.id, last.terms, last.sales, is_shut=True)
    offer = Offer(number, replace(wanted, draw_at=draw_at), is_new=True, is_shut=is_over)
    if draw_at and offer.terms.is_past_cutoff(now):
        has_more = first_draw_after(wanted.schedule, draw_at)
        return replace(offer, is_shut=True, reopens_at=draw_at if has_more else None)
    return offer


def require_on_sale(ledger: Ledger, offer: Offer, wanted: Terms) -> None:
    if offer.terms.schedule:
        timekeeping.require_believable(ledger)
    if offer.reopens_at:
        raise SalesShut(f"Sales reopen {day_and_time(offer.reopens_at)}")
    if offer.is_shut:
        raise SalesShut("Sales have ended")
    require_same_game(offer, wanted)


def require_same_game(offer: Offer, wanted: Terms) -> None:
    """With no schedule, nothing says that the drawing will close, and the new game begin."""
    if offer.terms.game != wanted.game and not (offer.terms.schedule or wanted.schedule):
        raise UsageError(
            f"Drawing {offer.drawing} is being sold with {offer.terms.differences(wanted)}. "
            "Put the settings back, or end the drawing with `kiosk close`."
        )


def open_for_sale(ledger: Ledger, wanted: Terms, demo: bool, actor: str) -> Offer:
    """As part of a sale's own commit."""
    offer = current_offer(ledger, wanted, ledger.now(), demo)
    require_on_sale(ledger, offer, wanted)
    if offer.is_new:
        if outgoing := drawings.open_drawing(ledger):
            drawings.record_close(ledger, outgoing, KIOSK)
        ledger.record(DrawingOpened(drawing=offer.drawing, terms=offer.terms.to_json()), actor)
    return offer


def _gives_way(drawing: Drawing, wanted: Terms, now: datetime, demo: bool) -> bool:
    """At its cutoff. With none, the demo's also does so to new settings, so they can be tried."""
    if drawing.terms.draw_at:
        return drawing.terms.is_past_cutoff(now)
    return demo and drawing.terms != wanted
