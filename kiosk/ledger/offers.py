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
    is_shared: bool = False  # the office gives its terms, whatever the settings here say
    awaits_office: bool = False  # to announce the next


def current_offer(books: Books, wanted: Terms, now: datetime, demo: bool) -> Offer:
    with books.reading():
        state = terminal_state(books)
        if state.member or (state.is_office and drawings.last_drawing_number(books)):
            return _shared_offer(books, state.lowest_next_drawing, wanted, now)
        drawing = drawings.open_drawing(books)
        if drawing and not _gives_way(drawing, wanted, now, demo):
            return Offer(drawing.id, drawing.terms, drawing.sales)
        last = drawings.last_with_tickets(books)
        number = max(drawings.last_drawing_number(books) + 1, state.lowest_next_drawing)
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


def _shared_offer(books: Books, first: int, wanted: Terms, now: datetime) -> Offer:
    unsealed = drawings.unsealed_drawings(books)
    on_sale = next((d for d in unsealed if d.id >= first and d.is_on_sale(now)), None)
    before = on_sale.id - 1 if on_sale else drawings.last_drawing_number(books)
    last = drawings.drawing_if_any(books, before)
    last_draw = last.terms.draw_at if last else None
    is_break = last and last_draw and last.terms.is_past_cutoff(now) and now < last_draw
    if on_sale and not is_break:
        return Offer(on_sale.id, on_sale.terms, on_sale.sales, is_shared=True)
    if not last:
        return Offer(first, wanted, is_new=True, is_shut=True, is_shared=True, awaits_office=True)
    shut = Offer(last.id, last.terms, last.sales, is_shut=True, is_shared=True)
    if not on_sale and last_draw and not first_draw_after(last.terms.schedule, last_draw):
        return shut
    return replace(shut, reopens_at=last_draw) if is_break else replace(shut, awaits_office=True)


def require_on_sale(ledger: Ledger, offer: Offer, wanted: Terms) -> None:
    if offer.terms.schedule:
        timekeeping.require_believable(ledger)
    if offer.reopens_at:
        raise SalesShut(f"Sales reopen {day_and_time(offer.reopens_at)}")
    if offer.awaits_office:
        raise Refused(
            "The office has announced no further drawing, or can't be reached to hear of it.",
            "The next drawing is not open yet",
        )
    if offer.is_shut:
        raise SalesShut("Sales have ended")
    require_same_game(offer, wanted)


def require_same_game(offer: Offer, wanted: Terms) -> None:
    """With no schedule, nothing says that the drawing will close, and the new game begin."""
    is_timed = offer.terms.schedule or wanted.schedule
    if offer.terms.game != wanted.game and not (is_timed or offer.is_shared):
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
