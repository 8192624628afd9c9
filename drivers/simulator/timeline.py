"""Things that are to happen later, for a simulator that has no timers."""

import heapq
import math
from collections.abc import Callable
from itertools import count


class Timeline:
    def __init__(self, clock: Callable[[], float]) -> None:
        self.now = clock()  # during an action, the time at which it was due
        self._clock = clock
        self._actions: list[tuple[float, int, Callable[[], None]]] = []
        self._order = count()
        self._is_catching_up = False

    @property
    def next_at(self) -> float:
        return self._actions[0][0] if self._actions else math.inf

    def after(self, seconds: float, action: Callable[[], None]) -> None:
        heapq.heappush(self._actions, (self.now + seconds, next(self._order), action))

    def catch_up(self) -> None:
        if self._is_catching_up:
            return
        self._is_catching_up, until = True, self._clock()
        while self.next_at <= until:
            self.now, _, action = heapq.heappop(self._actions)
            action()
        self._is_catching_up, self.now = False, until
