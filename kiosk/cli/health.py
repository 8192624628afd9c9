"""What a terminal tells its office of how it is."""

from typing import TYPE_CHECKING

from kiosk import __version__
from kiosk.ledger.books import Books
from kiosk.ledger.cash.box import cash_box, has_cash_records
from kiosk.ledger.office.sightings import LONGEST_WORDS, Health

if TYPE_CHECKING:
    from kiosk.selling.seller import Seller
    from kiosk.selling.till import Till


def health_of(
    books: Books, seller: "Seller | None" = None, till: "Till | None" = None, full_at: int = 0
) -> Health:
    """With no seller, it is a command that is calling, and not a running kiosk."""
    with books.reading():
        box = cash_box(books) if has_cash_records(books) else None
    troubles = [
        seller.status.for_staff if seller and seller.status.is_fault else None,
        seller.mirror_keeper.trouble if seller else None,
        till.status.for_staff if till else None,
    ]
    return Health(
        release=__version__,
        is_running=bool(seller),
        trouble=" ".join(filter(None, troubles))[:LONGEST_WORDS] or None,
        in_box=box.total if box else 0,
        is_box_full=bool(box and till and sum(pile.pieces for pile in box.piles) >= full_at),
        incidents=len(box.incidents) if box else 0,
    )
