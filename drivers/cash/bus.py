"""The shared wire: one question at a time, and its reply.

A reply doesn't name its question. So the line is cleared before each, and a question that had to be
repeated is followed by a rest, in which the replies to its other tries can come and go.
"""

import asyncio

from drivers.cash.frames import HOST, OVERHEAD, Checksum, Header, Reply
from drivers.link import Link, Port, now

_USUAL_REPLY_SECONDS = 0.012
_REPLY_SECONDS = 0.25
_PROBE_SECONDS = 0.08  # shorter, since the other device isn't polled meanwhile
_TRIES = 3
_REST_SECONDS = 1.2 * _REPLY_SECONDS
_BUSY_SECONDS = 0.1
_MOST_HEARD = 600  # twice the longest frame


class Unanswered(Exception):
    pass


class Bus:
    def __init__(self, port: Port, link: Link) -> None:
        self.echoes = False  # whether our last frame came back to us
        self.is_noisy = False  # whether anything else came in place of its reply
        self._port = port
        self._link = link

    async def ask(
        self, address: int, checksum: Checksum, header: Header, data: bytes, sizes: range
    ) -> bytes | None:
        """The answer, which has one of these sizes, or None for a NAK.

        It is asked again if need be, so it must be safe to repeat.
        """
        question, time_outs = checksum.frame(address, HOST, header, data), 0
        for _ in range(_TRIES):
            if not (reply := await self._exchange(question, checksum, sizes, _REPLY_SECONDS)):
                time_outs += 1
            elif reply.header == Header.BUSY:
                await asyncio.sleep(_BUSY_SECONDS)
            else:
                if time_outs:
                    await asyncio.sleep(time_outs * _REST_SECONDS)
                return reply.data if reply.header == Header.ANSWER else None
        raise Unanswered

    async def probe(
        self, address: int, checksum: Checksum, header: Header, data: bytes, sizes: range
    ) -> Reply | None:
        """One short try, of a device that may not be there."""
        question = checksum.frame(address, HOST, header, data)
        return await self._exchange(question, checksum, sizes, _PROBE_SECONDS)

    async def _exchange(
        self, question: bytes, checksum: Checksum, sizes: range, seconds: float
    ) -> Reply | None:
        await self._link.read(0)
        self._link.write(question)
        on_wire = self._port.seconds_for(len(question) + OVERHEAD + sizes[0])
        deadline = now() + on_wire + seconds
        await asyncio.sleep(on_wire + _USUAL_REPLY_SECONDS)  # rather than wake for every byte
        heard = await self._link.read(0)
        while not (reply := checksum.find_reply(heard, question[0], sizes)) and now() < deadline:
            heard = (heard + await self._link.read(deadline - now()))[-_MOST_HEARD:]
        self.echoes = question in heard
        self.is_noisy = not reply and heard not in (b"", question)
        return reply
