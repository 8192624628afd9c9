"""What the public is told: the coming draw and its jackpot, and the results of past ones."""

from collections.abc import Iterator
from dataclasses import dataclass

from kiosk.ledger import drawings
from kiosk.ledger.books import Books
from kiosk.ledger.drawings import Drawing
from kiosk.ledger.offers import Offer
from kiosk.ledger.results import Result, rollover_into, standing_result
from kiosk.lottery.pots import Jackpot, jackpot_of


@dataclass(frozen=True)
class Billboard:
    offer: Offer
    jackpot: Jackpot | None = None
    is_to_come: bool = True  # false once the last draw of a schedule has its result


def billboard_for(books: Books, offer: Offer) -> Billboard:
    with books.reading():
        if offer.is_shut and _is_over(books, offer):
            return Billboard(offer, is_to_come=False)
        rolled_in = rollover_into(books, offer.drawing)
    return Billboard(offer, jackpot_of(offer.terms, offer.sales, rolled_in))


def awaited_drawing(books: Books) -> Drawing | None:
    """The latest that has closed, if it has no result yet."""
    with books.reading():
        unsealed = drawings.unsealed_drawings(books)
        last = drawings.last_with_tickets(books, before=unsealed[0].id if unsealed else None)
        return last if last and not standing_result(books, last) else None


def past_results(books: Books, count: int | None = None) -> Iterator[tuple[Drawing, Result]]:
    """Newest first, each with the result that stands."""
    for drawing in drawings.drawn_drawings(books, count):
        if result := standing_result(books, drawing):
            yield drawing, result


def _is_over(books: Books, offer: Offer) -> bool:
    if offer.is_new:
        return not offer.terms.draw_at
    return bool(standing_result(books, drawings.find_drawing(books, offer.drawing)))
