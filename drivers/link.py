"""A connection to a device that moves bytes and never blocks the loop."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from enum import Enum, auto
from typing import Protocol


def now() -> float:
    return asyncio.get_running_loop().time()


class LinkLost(Exception):
    """The device is missing, or went away."""


class Wiring(Enum):
    """Whether a printer that waits for the host's DTR before it replies would ever get it."""

    NO_HANDSHAKE = auto()  # USB, a pseudo-terminal, or flow control of another sort
    FULL_CABLE = auto()  # its DTR reaches us, so ours should reach it
    THREE_WIRES = auto()  # or it is off or offline, which drops its DTR

    @property
    def lets_it_reply(self) -> bool:
        return self is not Wiring.THREE_WIRES


class Link(Protocol):
    @property
    def unsent(self) -> int:
        """How many written bytes still wait on this side, as far as can be told."""

    @property
    def wiring(self) -> Wiring: ...

    def write(self, data: bytes) -> None: ...

    async def read(self, seconds: float) -> bytes:
        """Whatever has come, waiting at most this long. It may come back early with nothing."""

    async def close(self) -> None: ...


@dataclass(frozen=True)
class Port:
    """Where a device is, and what its wire is like."""

    name: str
    open: Callable[[], Awaitable[Link]]
    baud: int | None = None
    flow_control: bool = False

    def seconds_for(self, byte_count: int) -> float:
        return byte_count * 11 / self.baud if self.baud else 0  # start, 8 data, parity, stop
