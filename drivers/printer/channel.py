"""One connection to a printer: questions go out, and replies are matched to them."""

import asyncio
from collections.abc import Callable

from drivers.printer import protocol
from drivers.printer.conditions import Condition
from drivers.printer.link import Link, Port
from drivers.printer.protocol import InOrder, Maker, Mark, Query, ReplyParser, Status

ANSWER_SECONDS = 0.5
_QUIET_SECONDS = 0.03  # a USB-serial adapter may sit on a byte for 16 ms
_LONGEST_SETTLE = 1.0
_MOST_STALE_READS = 16
_DRAIN_SECONDS = 0.05


def now() -> float:
    return asyncio.get_running_loop().time()


class Channel:
    def __init__(self, port: Port, link: Link) -> None:
        self.link = link
        self.marks: set[bytes] = set()
        self.in_order_replies = 0
        self.maker = b""
        self._port = port
        self._parser = ReplyParser()
        self._statuses: list[int] = []
        self._in_step = False

    def forget_replies(self) -> None:
        self.marks.clear()
        self.in_order_replies = 0

    async def listen(self, seconds: float) -> bool:
        """Take in replies, and say whether any bytes came."""
        data = await self.link.read(seconds)
        for reply in self._parser.feed(data):
            match reply:
                case Status(bits):
                    self._statuses.append(bits)
                case InOrder():
                    self.in_order_replies += 1
                case Mark(mark):
                    self.marks.add(mark)
                case Maker(name):
                    self.maker = name
        return bool(data)

    async def until(self, done: Callable[[], object], seconds: float) -> bool:
        deadline = now() + seconds
        while not done():
            if now() >= deadline:
                return False
            await self.listen(deadline - now())
        return True

    async def settle(self) -> None:
        """Wait for the line to go quiet, so that no old reply can pass for a new one."""
        quiet = _QUIET_SECONDS + self._port.seconds_for(2 * len(protocol.FILLER))
        heard, deadline = now(), now() + _LONGEST_SETTLE
        while (left := min(heard + quiet, deadline) - now()) > 0:
            if await self.listen(left):
                heard = now()

    async def poll(self) -> Condition:
        """The printer's present state."""
        if not self._in_step and (fault := await self._get_in_step()):
            return fault
        answers = await self._ask(Query.PRINTER, Query.PAPER)
        if answers and not protocol.diagnose(answers).online:
            causes = await self._ask(Query.OFFLINE_CAUSE, Query.ERROR_CAUSE)
            answers = causes and answers | causes
        return protocol.diagnose(answers) if answers else self._unanswered()

    async def _get_in_step(self) -> Condition | None:
        """After silence, the printer may be in mid-command or owe answers to old questions."""
        if not await self.until(lambda: not self.link.unsent, _DRAIN_SECONDS):
            return Condition.HELD  # more questions would only pile up
        if not await self._ask(Query.PRINTER, lead=protocol.FILLER):
            return self._unanswered()
        await self.settle()
        self._in_step = True
        return None

    async def _ask(self, *queries: Query, lead: bytes = b"") -> dict[Query, int]:
        for _ in range(_MOST_STALE_READS):  # over USB, each read brings one packet
            if not await self.listen(0):
                break
        self._statuses.clear()
        request = lead + b"".join(query.command for query in queries)
        self.link.write(request)
        patience = ANSWER_SECONDS + self._port.seconds_for(len(request))
        if await self.until(lambda: len(self._statuses) >= len(queries), patience):
            return dict(zip(queries, self._statuses[-len(queries) :], strict=True))
        return {}

    def _unanswered(self) -> Condition:
        self._in_step = False
        self._parser = ReplyParser()  # noise may have opened a block that swallows answers
        return Condition.HELD if self.link.unsent else Condition.SILENT
