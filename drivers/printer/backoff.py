"""How often to poll a printer that isn't working."""

import math

from drivers.link import now

_LONGEST_PAUSE = 4.5
_SECONDS_PER_BYTE = 0.02
_SHARE_AT_FULL_PACE = 0.7  # of the room, which lasts about an hour
_DOUBLINGS_IN_THE_REST = 25  # so that the room outlasts any stop


class Backoff:
    """The more bytes a fault has cost, the longer the pause before the next poll."""

    def __init__(self) -> None:
        self.bytes_spent = 0
        self.polled_at = -math.inf

    def note_poll(self, byte_count: int) -> None:
        self.bytes_spent += byte_count
        self.polled_at = now()

    def is_due(self, room: float) -> bool:
        """Pauses stay at a few seconds, but for what it takes to keep within `room` bytes."""
        into_the_rest = (self.bytes_spent / room - _SHARE_AT_FULL_PACE) / (1 - _SHARE_AT_FULL_PACE)
        doublings = min(max(into_the_rest, 0), 1) * _DOUBLINGS_IN_THE_REST
        pause: float = min(self.bytes_spent * _SECONDS_PER_BYTE, _LONGEST_PAUSE) * 2**doublings
        return now() >= self.polled_at + pause
