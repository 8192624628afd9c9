"""A device's buffer: a count of its events, and the latest five. Reading it clears nothing.

The counter is 0 only after a restart, and after 255 comes 1. What is new follows from two readings.
"""

from dataclasses import dataclass
from typing import NamedTuple, Self

DEPTH = 5
SIZE = 1 + 2 * DEPTH


class Pair(NamedTuple):
    """One event. With a position, it is a coin or a note; without, `code` is a signal."""

    position: int
    code: int


@dataclass(frozen=True)
class News:
    pairs: tuple[Pair, ...] = ()  # the oldest first
    lost: int = 0  # events before these, which were never read
    has_restarted: bool = False


@dataclass(frozen=True)
class Buffer:
    counter: int
    pairs: tuple[Pair, ...]  # the newest first

    @classmethod
    def of(cls, reply: bytes) -> Self:
        return cls(reply[0], tuple(map(Pair, reply[1::2], reply[2::2])))

    def __bytes__(self) -> bytes:
        return bytes([self.counter, *(byte for pair in self.pairs for byte in pair)])

    def since(self, before: "Buffer") -> News:
        if self.counter == 0:
            return News(has_restarted=before.counter != 0)
        count = (self.counter - before.counter) % 255 if before.counter else self.counter
        if has_restarted := self._shows_restart(before, count):
            count = self.counter
        return News(self.pairs[:count][::-1], max(count - DEPTH, 0), has_restarted)

    def vouches_for(self, unsure: "Buffer", known: "Buffer | None") -> bool:
        """Whether this later reading and a known earlier one bear out all of the one between."""
        steps = [self.since(unsure), unsure.since(known or unsure)]
        is_unbroken = not any(step.lost or step.has_restarted for step in steps)
        is_seen_twice = 0 < len(steps[0].pairs) <= DEPTH - len(steps[1].pairs)
        return self == unsure or (is_unbroken and is_seen_twice)

    def _shows_restart(self, before: "Buffer", count: int) -> bool:
        if not before.counter:
            return False
        if count < DEPTH:
            return self.pairs[count:] != before.pairs[: DEPTH - count]
        # No old pair is left to compare. A low counter has either restarted or just gone round.
        older = self.pairs[self.counter :]
        is_left_over = not any(map(any, older)) or older == before.pairs[: len(older)]
        return self.counter < DEPTH and (count > DEPTH or is_left_over)
