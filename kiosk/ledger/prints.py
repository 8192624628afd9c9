"""Recording what became of a print. A ticket's is named by its number, and a slip's by None."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from kiosk.errors import Refused
from kiosk.ledger.books import Books
from kiosk.ledger.events import PrintEnded
from kiosk.ledger.states import Cause, State, require_step
from kiosk.ledger.store import KIOSK, Ledger
from kiosk.ledger.terminal import terminal_state

log = logging.getLogger(__name__)

WAIT_SECONDS = 30


def under_way(books: Books) -> list[int | None]:
    """The prints that the ledger holds as `printing`."""
    with books.reading():
        last = terminal_state(books)
        is_slip = last.print_state is State.PRINTING and last.print_number is None
        query = "SELECT number FROM tickets WHERE print_state = 'printing' ORDER BY id"
        return [*books.select(int, query), *([None] if is_slip else [])]


def end_print(ledger: Ledger, ending: PrintEnded) -> None:
    """Repeating the last step is harmless. One that a print can't take raises `IllegalStep`."""
    with ledger.writing():
        last = terminal_state(ledger)
        if ending.number == last.print_number:
            before = last.print_state
        else:
            before = State.PRINTING if ending.number in under_way(ledger) else None
        if before is ending.state:
            return
        require_step(before, ending.state)
        ledger.record(ending, KIOSK)
    subject = f"Ticket {ending.number}" if ending.number else "Slip"
    if ending.cause:
        log.warning("%s %s: %s", subject, ending.state, ending.cause)
    else:
        log.info("%s %s%s", subject, ending.state, "" if before is State.PRINTING else ", late")


@contextmanager
def between_prints(
    ledger: Ledger, wait_seconds: float = WAIT_SECONDS, cause: Cause = Cause.KIOSK_STOPPED
) -> Iterator[None]:
    """Wait for the print under way, settle any that died, and keep the next one waiting."""
    busy = Refused("A ticket is still printing. Try again when it is done.")
    with ledger.paths.print_lock().held(wait_seconds, busy):
        for number in under_way(ledger):
            end_print(ledger, PrintEnded(number=number, state=State.UNCONFIRMED, cause=cause))
        yield


def settle_dead_prints(ledger: Ledger, cause: Cause = Cause.KIOSK_STOPPED) -> None:
    """Unless something really is printing, record whatever is `printing` as unconfirmed."""
    if under_way(ledger):
        with suppress(Refused), between_prints(ledger, 0, cause):
            pass
