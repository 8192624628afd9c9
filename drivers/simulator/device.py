"""What a port needs of the simulator behind it."""

from collections.abc import Callable
from typing import Protocol

from drivers.link import Wiring


class SimulatedDevice(Protocol):
    """It has no timers. Whenever it is looked at, it first catches up with the clock."""

    unplug_count: int
    on_change: Callable[[], None]  # called when its operator has done something to it

    @property
    def is_unplugged(self) -> bool: ...

    @property
    def wiring(self) -> Wiring: ...

    @property
    def unsent(self) -> int: ...

    @property
    def next_event_at(self) -> float: ...

    def write(self, data: bytes) -> None: ...

    def read(self) -> bytes: ...

    def hang_up(self) -> None:
        """The host closed its port, and lost what was under way in it."""
