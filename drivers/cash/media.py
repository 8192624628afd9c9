"""How a coin acceptor and a note validator differ, and what their events mean."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import Enum
from typing import Literal

from drivers.cash.buffer import Buffer, Pair
from drivers.cash.frames import Header

_IN_ESCROW = 1
_LEAVES_ESCROW_ALONE = {Pair(0, code) for code in (0, 10, 12, 20)}


class Signal(Enum):
    """What an event with no position means."""

    ROUTINE = "routine"
    SERVICE = "service"
    FRAUD = "fraud"
    KEPT = "kept"  # it may have kept money that it gave no credit for
    UNKNOWN = "unknown"


def _signals(**codes: Iterable[int]) -> dict[int, Signal]:
    return {code: Signal(name) for name, listed in codes.items() for code in listed}


@dataclass(frozen=True, eq=False)
class Medium:
    name: Literal["coins", "notes"]
    device: str
    address: int
    categories: tuple[str, ...]
    events_header: Header
    id_header: Header
    poll_seconds: float  # at the least
    has_escrow: bool
    signals: dict[int, Signal]

    def signal_in(self, pair: Pair) -> Signal:
        return Signal.ROUTINE if pair.position else self.signals.get(pair.code, Signal.UNKNOWN)

    def is_credit(self, pair: Pair) -> bool:
        """A note counts once it is stacked. A coin's code is only its path through the sorter."""
        return bool(pair.position) and not (self.has_escrow and pair.code)

    def escrow_after(self, pair: Pair, position: int | None) -> int | None:
        """The position of the note that is held, given the one that was held before."""
        if not self.has_escrow or pair in _LEAVES_ESCROW_ALONE:
            return position
        return pair.position if pair.position and pair.code == _IN_ESCROW else None

    def escrow_in(self, buffer: Buffer) -> int | None:
        position = None
        for pair in reversed(buffer.pairs if buffer.counter else ()):
            position = self.escrow_after(pair, position)
        return position


COINS = Medium(
    name="coins",
    device="coin acceptor",
    address=2,
    categories=("coin acceptor",),
    events_header=Header.COIN_EVENTS,
    id_header=Header.COIN_ID,
    poll_seconds=0.1,
    has_escrow=False,
    signals=_signals(
        routine=[*range(4), *range(8, 14), *range(128, 160), 254],
        service=[14, 15, 26, 29, 30, 255],
        fraud=[*range(17, 21), 25, 40],
        kept=[*range(4, 8), 21, 36],
    ),
)
NOTES = Medium(
    name="notes",
    device="note validator",
    address=40,
    categories=("bill validator", "bill acceptor"),
    events_header=Header.NOTE_EVENTS,
    id_header=Header.NOTE_ID,
    poll_seconds=0.2,  # ITL's NV9 must be polled no faster
    has_escrow=True,
    signals=_signals(
        routine=[*range(6), 10, 12, 20],
        service=[6, 7, 11, 13, 14, 15, 19],
        fraud=[8, 9, 17, 18],
        kept=[16, 21],
    ),
)
MEDIA = {medium.name: medium for medium in (COINS, NOTES)}
