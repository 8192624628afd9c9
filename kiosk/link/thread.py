"""Syncing by itself. It has a thread of its own, so no ticket or key waits for the network."""

import logging
import math
import random
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from kiosk.errors import KioskError
from kiosk.ledger.joined import membership
from kiosk.ledger.joined.contact import Contact
from kiosk.ledger.store import Ledger
from kiosk.link.sync import Syncer

log = logging.getLogger(__name__)

LOOK_SECONDS = 0.5  # for anything new to send
CALL_SECONDS = 5.0  # with nothing to send
FIRST_CALL_SECONDS = 3.0


@contextmanager
def syncing(
    syncer: Syncer, ledger: Ledger, contact: Contact, is_first_call: bool = True
) -> Iterator[None]:
    """A kiosk that hasn't joined only looks for its key now and then."""
    if is_first_call and ledger.paths.key.exists():
        contact.first_call_until = ledger.clock.uptime() + FIRST_CALL_SECONDS
    stop = threading.Event()
    threading.Thread(target=_run, args=(syncer, ledger, contact, stop), daemon=True).start()
    try:
        yield
    finally:
        stop.set()


def _run(syncer: Syncer, ledger: Ledger, contact: Contact, stop: threading.Event) -> None:
    call_at, seen = -math.inf, None
    while not stop.is_set():
        if not ledger.paths.key.exists():
            stop.wait(CALL_SECONDS / 2)
            continue
        size = _size_of_mirror(ledger)
        has_news = size != seen and not contact.trouble
        if has_news or ledger.clock.uptime() >= call_at:
            seen = size
            try:
                with suppress(KioskError):  # which it has logged, and staff are shown
                    syncer.exchange()
                call_at = ledger.clock.uptime() + _pause(ledger)
            except Exception:
                log.exception("The sync failed")
                call_at = ledger.clock.uptime() + CALL_SECONDS
        stop.wait(LOOK_SECONDS)


def _size_of_mirror(ledger: Ledger) -> int | None:
    """It grows with each event, and is far cheaper to look at than the ledger."""
    with suppress(OSError):
        return ledger.paths.mirror.stat().st_size
    return None


def _pause(ledger: Ledger) -> float:
    """Of uneven length, so that a fleet doesn't call in step. It ends at the next cutoff."""
    pause = random.uniform(CALL_SECONDS * 0.6, CALL_SECONDS)
    with suppress(KioskError):
        return min(pause, membership.seconds_to_cutoff(ledger))
    return pause
