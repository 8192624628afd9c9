"""One connection to a printer: bytes go out, and the replies are sorted as they come."""

import secrets
from collections.abc import Callable

from drivers.link import Link, Port, now
from drivers.printer.protocol import (
    FILLER,
    AutomaticStatus,
    InOrder,
    Mark,
    Name,
    ReplyParser,
    Status,
)

ANSWER_SECONDS = 0.5
_PROMPT_SECONDS = 0.1
_QUIET_SECONDS = 0.03  # a USB-serial adapter may sit on a byte for 16 ms
_LONGEST_SETTLE = 1.0
_MOST_STALE_READS = 16


class Channel:
    def __init__(self, port: Port, link: Link) -> None:
        self.port = port
        self.link = link
        self.bytes_sent = 0
        self.round_trip = ANSWER_SECONDS  # of the last answered question
        self.statuses: list[int] = []
        self.in_order: list[int] = []
        self.marks: set[bytes] = set()
        self.names: list[bytes] = []
        self.automatic_statuses = 0
        self._parser = ReplyParser()
        self._has_spoken = False
        self._wiring = link.wiring
        self._last_mark = secrets.randbelow(10_000)

    @property
    def prompt_seconds(self) -> float:
        """Long enough for an answer from a printer that has nothing else to do."""
        return min(_PROMPT_SECONDS + 3 * self.round_trip, ANSWER_SECONDS)

    def write(self, data: bytes) -> None:
        self.bytes_sent += len(data)
        self.link.write(data)

    async def ask(
        self, request: bytes, is_answered: Callable[[], object], seconds: float = ANSWER_SECONDS
    ) -> bool:
        self.write(request)
        asked_at = now()
        if answered := await self.until(is_answered, seconds + self.port.seconds_for(len(request))):
            self.round_trip = now() - asked_at
        return answered

    def new_mark(self) -> bytes:
        self._last_mark = (self._last_mark + 1) % 10_000
        return b"%04d" % self._last_mark

    def forget_replies(self) -> None:
        self.in_order.clear()
        self.marks.clear()
        self.names.clear()
        self.automatic_statuses = 0

    def forget_noise(self) -> None:
        """It may have opened a block that would swallow the next answers."""
        self._parser = ReplyParser()

    async def has_news(self) -> bool:
        """Whether the printer has spoken up, or moved a modem line, since this was last asked."""
        before, self._wiring = self._wiring, self.link.wiring
        has_news = await self.listen(0) or self._has_spoken or before is not self._wiring
        self._has_spoken = False
        return has_news

    async def listen(self, seconds: float) -> bool:
        """Take in replies, and say whether any bytes came."""
        data = await self.link.read(seconds)
        for reply in self._parser.feed(data):
            self._has_spoken |= not isinstance(reply, Status)
            match reply:
                case Status(bits):
                    self.statuses.append(bits)
                case InOrder(bits):
                    self.in_order.append(bits)
                case Mark(mark):
                    self.marks.add(mark)
                case Name(name):
                    self.names.append(name)
                case AutomaticStatus():
                    self.automatic_statuses += 1
        return bool(data)

    async def drain(self) -> None:
        for _ in range(_MOST_STALE_READS):  # over USB, each read brings one packet
            if not await self.listen(0):
                break

    async def until(self, done: Callable[[], object], seconds: float) -> bool:
        deadline = now() + seconds
        while not done():
            if now() >= deadline:
                return False
            await self.listen(deadline - now())
        return True

    async def settle(self) -> None:
        """Wait for the line to go quiet, so that no old reply can pass for a new one."""
        quiet = _QUIET_SECONDS + self.port.seconds_for(2 * len(FILLER))
        heard, deadline = now(), now() + _LONGEST_SETTLE
        while (left := min(heard + quiet, deadline) - now()) > 0:
            if await self.listen(left):
                heard = now()
