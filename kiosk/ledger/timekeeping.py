"""Holding scheduled drawings up while the clock is in doubt, until staff vouch for it."""

import logging
from datetime import datetime

from kiosk.errors import Refused, UsageError
from kiosk.ledger.clock import keeps_office_time, reason_to_believe
from kiosk.ledger.events import ClockConfirmed
from kiosk.ledger.store import Ledger
from kiosk.ledger.terminal import terminal_state
from kiosk.lottery.schedule import is_plainly_unset

log = logging.getLogger(__name__)

DOUBT = (
    "The clock may be wrong, so scheduled sales wait. Confirm it in the staff menu or with "
    "`kiosk clock --confirm`, or give the machine a battery clock or a time sync."
)


def is_believable(ledger: Ledger) -> bool:
    with ledger.reading():
        return reason_to_believe(terminal_state(ledger), ledger.clock, ledger.now()) is not None


def require_believable(ledger: Ledger) -> None:
    if not is_believable(ledger):
        raise Refused(DOUBT)


def confirm_clock(ledger: Ledger, actor: str, true_time: datetime | None = None) -> datetime:
    """It holds until the machine restarts. The service may not set the machine's own clock."""
    clock = ledger.clock
    if keeps_office_time(terminal_state(ledger), clock):
        raise Refused("The clock is the office's. If it is wrong, see to that, or the time zone.")
    if true_time and clock.is_synchronised():
        raise Refused("The clock is set from the network. If it is wrong, so is the time zone.")
    if is_plainly_unset(now := true_time or ledger.now()):
        raise UsageError(f"{now:%Y-%m-%d} is too early to be right. Set the time first.")
    correction = round(now.timestamp() - int(clock.now().timestamp()))
    confirmed = ClockConfirmed(
        time=now.isoformat(),
        boot=clock.boot,
        booted_at=round(clock.booted_at()),
        correction=correction if abs(correction) > 1 else 0,  # a second may have just turned
    )
    ledger.record(confirmed, actor)
    log.info("Clock confirmed by %s as %s", actor, now)
    return now
