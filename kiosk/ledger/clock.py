"""The time, as the books keep it, and whether there is a reason to believe it.

A machine with no battery clock wakes at the time when it was switched off, which looks plausible.
With a schedule, that would sell tickets for a draw that is over.
"""

from datetime import UTC, datetime, timedelta
from typing import Protocol

from kiosk.ledger.joined.events import Hold
from kiosk.ledger.terminal import TerminalState
from kiosk.lottery.schedule import is_plainly_unset

_SLACK_SECONDS = 300  # a clock may be this far behind the books, as after a small adjustment
_STEP_SECONDS = 5


class Clock(Protocol):
    """A machine's."""

    is_trusted: bool

    @property
    def boot(self) -> str:
        """An id that is new each time the machine starts."""

    def now(self) -> datetime: ...

    def uptime(self) -> float:
        """In seconds. Setting the clock doesn't change it."""

    def booted_at(self) -> float:
        """As a Unix time, so that it changes only when the clock is set."""

    def battery_time(self) -> int | None: ...

    def is_synchronised(self) -> bool: ...


def keeps_office_time(state: TerminalState, clock: Clock) -> bool:
    return state.office_boot is not None and state.office_boot == clock.boot


def time_now(state: TerminalState, clock: Clock) -> datetime:
    """The office's, if it has been heard since the machine started.

    Else with staff's correction, until the machine restarts or its own clock is put right.
    """
    now = clock.now().replace(microsecond=0)
    if keeps_office_time(state, clock):
        return datetime.fromtimestamp(
            int(state.office_booted_at + clock.uptime()), UTC
        ).astimezone()
    if (
        state.clock_correction
        and state.clock_boot == clock.boot
        and abs(state.clock_booted_at - clock.booted_at()) < _STEP_SECONDS
        and not clock.is_synchronised()
    ):
        return (now + timedelta(seconds=state.clock_correction)).astimezone()
    return now


def is_behind(state: TerminalState, unix_time: float) -> bool:
    return unix_time < state.latest_time - _SLACK_SECONDS


def reason_to_believe(state: TerminalState, clock: Clock, now: datetime) -> str | None:
    if is_plainly_unset(now):
        return None
    if keeps_office_time(state, clock):
        return None if state.office_hold is Hold.CLOCK else "from the office"
    if clock.is_synchronised():
        return "synchronised"
    if not is_behind(state, now.timestamp()):
        if state.clock_boot == clock.boot:
            return "confirmed by staff"
        if (battery := clock.battery_time()) and not is_behind(state, battery):
            return "from a battery clock"
    return "trusted by the settings" if clock.is_trusted else None
