"""This machine's clock, and the reasons that it may have to know the time."""

import ctypes
import os
import time
from contextlib import suppress
from datetime import datetime
from functools import cached_property, lru_cache
from pathlib import Path

_TIME_ERROR = 5
_TIMEX_BYTES = 256  # more than any kernel's `struct timex`
_LEAST_BATTERY_MICROVOLTS = 1_000_000
_ASKED_EVERY_SECONDS = 10


def battery_time(root: Path = Path("/")) -> int | None:
    """The Unix time by a hardware clock that runs on with the power off."""
    for clock in root.glob("sys/class/rtc/rtc*"):
        with suppress(OSError):  # one that has lost its time can't be read
            battery = clock / "battery_voltage"  # a Raspberry Pi 5 may have a clock without one
            if not battery.exists() or int(battery.read_bytes()) >= _LEAST_BATTERY_MICROVOLTS:
                return int((clock / "since_epoch").read_bytes())
    return None


def is_synchronised(root: Path = Path("/")) -> bool:
    """By systemd-timesyncd's mark, or by the kernel's word, which the service may not ask for."""
    if (root / "run/systemd/timesync/synchronized").exists():
        return True
    state: int = ctypes.CDLL(None).adjtimex(ctypes.create_string_buffer(_TIMEX_BYTES))
    return 0 <= state < _TIME_ERROR


class SystemClock:
    def __init__(self, is_trusted: bool = False) -> None:
        self.is_trusted = is_trusted

    def now(self) -> datetime:
        time.tzset()  # or a running kiosk would keep the time zone that it started in
        return datetime.now().astimezone()

    @cached_property
    def boot(self) -> str:
        """The service can't read /proc/sys, so its unit passes this in."""
        text = os.environ.get("BOOT_ID") or Path("/proc/sys/kernel/random/boot_id").read_text()
        return text.strip().replace("-", "")

    def uptime(self) -> float:
        return time.clock_gettime(time.CLOCK_BOOTTIME)

    def booted_at(self) -> float:
        return time.time() - self.uptime()

    def battery_time(self) -> int | None:
        return _sources(time.monotonic() // _ASKED_EVERY_SECONDS)[0]

    def is_synchronised(self) -> bool:
        return _sources(time.monotonic() // _ASKED_EVERY_SECONDS)[1]


@lru_cache(maxsize=1)
def _sources(period: float) -> tuple[int | None, bool]:
    """Once in each period, since a hardware clock is on a slow bus."""
    return battery_time(), is_synchronised()
