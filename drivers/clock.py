"""Whether this machine has a reason to know the time."""

import ctypes
from contextlib import suppress
from pathlib import Path

_TIME_ERROR = 5
_TIMEX_BYTES = 256  # more than any kernel's `struct timex`
_LEAST_BATTERY_MICROVOLTS = 1_000_000


def has_battery_clock(root: Path = Path("/")) -> bool:
    for clock in root.glob("sys/class/rtc/rtc*"):
        with suppress(OSError):  # one that has lost its time can't be read
            (clock / "since_epoch").read_bytes()
            battery = (
                clock / "battery_voltage"
            )  # a Raspberry Pi 5 has a clock, but maybe no battery
            if not battery.exists() or int(battery.read_bytes()) >= _LEAST_BATTERY_MICROVOLTS:
                return True
    return False


def is_synchronised() -> bool:
    """As `timedatectl` finds it out: by asking the kernel to adjust nothing."""
    state: int = ctypes.CDLL(None).adjtimex(ctypes.create_string_buffer(_TIMEX_BYTES))
    return 0 <= state < _TIME_ERROR
