"""How much each caller may ask of one server process."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from kiosk.link.messages import Busy

REQUESTS_PER_SECOND = 50
BURST = 500
AT_ONCE = 4


class Limits:
    """Only callers with a known secret are counted, so strangers can neither fill nor trip it."""

    def __init__(self, now: Callable[[], float]) -> None:
        self._now = now
        self._paid_until: dict[str, float] = {}
        self._under_way: Counter[str] = Counter()

    def knows(self, caller: str) -> bool:
        return caller in self._paid_until

    @contextmanager
    def admitting(self, caller: str) -> Iterator[None]:
        now = self._now()
        paid_until = max(self._paid_until.get(caller, now), now)
        if paid_until - now >= BURST / REQUESTS_PER_SECOND or self._under_way[caller] >= AT_ONCE:
            raise Busy("This terminal is asking too much of the office. Try again in a moment.")
        self._paid_until[caller] = paid_until + 1 / REQUESTS_PER_SECOND
        self._under_way[caller] += 1
        try:
            yield
        finally:
            self._under_way[caller] -= 1
