"""A machine's clock that follows the virtual loop, and can be set, or lose its battery."""

import os
import time
from datetime import UTC, datetime

OPENING_TIME = datetime(2027, 3, 1, 9, tzinfo=UTC)


def use_time_zone(name):
    """Until the test ends."""
    os.environ["TZ"] = name
    time.tzset()


class VirtualClock:
    def __init__(self, uptime, is_trusted=False):
        self.is_trusted = is_trusted
        self.has_battery = True
        self.has_sync = False
        self.boot = "1"
        self.uptime = uptime
        self._booted_at = OPENING_TIME.timestamp()

    def set(self, when):
        """To a time such as "2027-03-01 21:00", which is local unless it has an offset."""
        when = datetime.fromisoformat(when) if isinstance(when, str) else when
        self._booted_at = when.timestamp() - self.uptime()

    def reboot(self):
        self.boot += "1"

    def now(self):
        return datetime.fromtimestamp(self._booted_at + self.uptime(), UTC).astimezone()

    def booted_at(self):
        return self._booted_at

    def battery_time(self):
        return self.now().timestamp() if self.has_battery else None

    def is_synchronised(self):
        return self.has_sync
