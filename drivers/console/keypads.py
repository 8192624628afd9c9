"""Where keys come from: the terminal, or lines on a pipe."""

import asyncio
import os
import termios
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from drivers.console.keys import KeyDecoder
from drivers.console.scans import ScanReader


async def read_some(descriptor: int) -> bytes:
    """Empty at the end of input, and when a terminal is lost."""
    loop, readable = asyncio.get_running_loop(), asyncio.Event()
    while True:
        loop.add_reader(descriptor, readable.set)
        try:
            await readable.wait()
            return os.read(descriptor, 4096)
        except BlockingIOError:
            readable.clear()
        except OSError:
            return b""
        finally:
            loop.remove_reader(descriptor)


async def read_terminal(descriptor: int, reader: ScanReader) -> None:
    decoder = KeyDecoder()
    while data := await read_some(descriptor):
        now = asyncio.get_running_loop().time()
        reader.feed(decoder.feed(data, now), now)


class LineReader:
    """Lines from a pipe, file or plain terminal, each cut soon after `limit` bytes."""

    def __init__(self, descriptor: int, limit: int) -> None:
        self._descriptor = descriptor
        self._limit = limit
        self._unread = b""

    @contextmanager
    def unseen(self) -> Iterator[None]:
        """Stop a terminal from showing what is typed."""
        if not os.isatty(self._descriptor):
            yield
            return
        modes = termios.tcgetattr(self._descriptor)
        quiet = [*modes[:3], modes[3] & ~termios.ECHO, *modes[4:]]
        termios.tcsetattr(self._descriptor, termios.TCSANOW, quiet)
        try:
            yield
        finally:
            with suppress(termios.error):  # it may be gone
                termios.tcsetattr(self._descriptor, termios.TCSANOW, modes)

    async def read_line(self) -> str | None:
        while b"\n" not in self._unread:
            if not (data := await read_some(self._descriptor)):
                if not self._unread:
                    return None
                data = b"\n"
            self._unread = self._unread[: self._limit + 1] + data
        line, _, self._unread = self._unread.partition(b"\n")
        return line.decode("utf-8-sig", "replace")
