"""Stopping sales, and letting them go on."""

import logging

from kiosk.errors import Refused
from kiosk.ledger import drawings, prints
from kiosk.ledger.books import Books
from kiosk.ledger.events import SalesPaused, SalesResumed
from kiosk.ledger.joined.events import Hold
from kiosk.ledger.store import Ledger
from kiosk.ledger.terminal import terminal_state

log = logging.getLogger(__name__)

DRAWINGS_SKIPPED = 1000  # more than any lost stretch of the books is likely to have used

_AWAITS_OFFICE = (
    "The ledger was restored without its last records, so sales wait until the office has given "
    "back what it has. `kiosk sync` calls it."
)
_NEW_TOKEN = "To sell here again, get a new token from the office, and run `kiosk join`."
_HOLDS = {
    Hold.PAUSED: ("The office has paused sales.", "The office has paused them"),
    Hold.CLOCK: ("The office's clock may be wrong, so sales wait. See to it there.", ""),
    Hold.CLONED: (
        "The office has two different records from this terminal, as when its disk is copied, or "
        f"an old one is put back. {_NEW_TOKEN}",
        "",
    ),
    Hold.SHUT_OUT: (f"The office has shut this terminal out. {_NEW_TOKEN}", ""),
}


def require_not_frozen(books: Books) -> None:
    if terminal_state(books).is_frozen:
        raise Refused(
            "The office was restored, so payments, results and joining wait until a manager has "
            "looked it over and run `kiosk office resume`."
        )


def require_not_stopped(books: Books) -> None:
    """By the office, for good."""
    if (hold := terminal_state(books).office_hold) in (Hold.CLONED, Hold.SHUT_OUT):
        raise Refused(*_HOLDS[hold])


def require_not_paused(books: Books) -> None:
    state = terminal_state(books)
    if state.member and state.drawing_unsure:
        raise Refused(_AWAITS_OFFICE, "The office can't be reached")
    if state.office_hold:
        raise Refused(*_HOLDS[state.office_hold])
    if state.drawing_unsure:
        raise Refused(
            f"Sales are paused, as the ledger was restored without its records from after "
            f"{state.missing_since}. {resuming_advice(books)}",
        )
    if state.paused:
        raise Refused(
            "Sales are paused. Resume them in the staff menu, or with `kiosk resume`.",
            "Staff have paused them",
        )


def resuming_advice(books: Books) -> str:
    return (
        "If you know which drawing is on sale, run `kiosk resume --drawing N`. Plain `kiosk "
        f"resume` closes any that is open and goes on with number {_unused_number(books)}, so that "
        "none is used twice."
    )


def pause(ledger: Ledger, actor: str) -> None:
    ledger.record(SalesPaused(), actor)
    log.info("Sales paused by %s", actor)


def resume(ledger: Ledger, actor: str, drawing: int | None = None) -> int | None:
    """Gives the number that sales go on under, if one was named or had to be chosen."""
    is_joined = terminal_state(ledger).member
    if is_joined and drawing is not None:
        raise Refused("The office numbers the drawings. Leave out --drawing.")
    if drawing is None:
        with ledger.writing():
            if terminal_state(ledger).drawing_unsure:
                if is_joined:
                    raise Refused(_AWAITS_OFFICE)
                drawing = _unused_number(ledger)
            else:
                ledger.record(SalesResumed(), actor)
    if drawing is not None:
        _resume_in(ledger, drawing, actor)
    log.info("Sales resumed by %s%s", actor, f" in drawing {drawing}" if drawing else "")
    return drawing


def _resume_in(ledger: Ledger, number: int, actor: str) -> None:
    """Any other drawing that is open is closed."""
    closed = None
    with prints.between_prints(ledger), ledger.writing():
        on_sale, last = drawings.open_drawing(ledger), drawings.last_drawing_number(ledger)
        if not (on_sale and on_sale.id == number):
            if number <= last:
                raise Refused(f"Drawing {number} is past. The next can be {last + 1} or higher.")
            closed = on_sale and drawings.record_close(ledger, on_sale, actor)
        ledger.record(SalesResumed(drawing=number), actor)
    if closed:
        drawings.log_close(closed, actor)


def _unused_number(books: Books) -> int:
    return drawings.last_drawing_number(books) + DRAWINGS_SKIPPED
