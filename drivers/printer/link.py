"""A connection to a printer that moves bytes and never blocks the loop."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Protocol


class LinkLost(Exception):
    """The device is missing, or went away."""


class Link(Protocol):
    @property
    def unsent(self) -> bool:
        """Whether written bytes still wait on this side."""

    def write(self, data: bytes) -> None: ...

    async def read(self, seconds: float) -> bytes:
        """Whatever has come, waiting at most this long. It may come back early with nothing."""

    async def close(self) -> None: ...


@dataclass(frozen=True)
class Port:
    """Where a printer is, and what its wire is like."""

    name: str
    open: Callable[[], Awaitable[Link]]
    baud: int | None = None
    flow_control: bool = False

    def seconds_for(self, byte_count: int) -> float:
        return byte_count * 11 / self.baud if self.baud else 0  # start, 8 data, parity, stop
