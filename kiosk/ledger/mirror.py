"""The mirror: the journal again, as JSON lines, outside the database.

It is written after each commit and never before, so it may lag but can't honestly lead. One that
lags is caught up from the journal. One that leads, or differs, shows that the ledger has lost
something, and is never written to.
"""

import errno
import os
import stat
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from functools import partial
from itertools import zip_longest
from pathlib import Path
from typing import BinaryIO

from kiosk.files import open_private
from kiosk.ledger import chain, journal
from kiosk.ledger.books import Books

_TAIL_BYTES = 65_536  # longer than any line


class MirrorDiffers(Exception):
    """The mirror ends with something that the journal doesn't hold."""


class Mirror:
    def __init__(self, path: Path) -> None:
        self.path = path

    def lines(self) -> Iterator[str]:
        """All that are not blank, whether or not they are events."""
        with self._opened_to_read() as file:
            yield from filter(None, map(_text, iter(partial(file.readline, _TAIL_BYTES), b"")))

    def last_line(self) -> str:
        """Its last event. Empty if it has none, or isn't there."""
        with suppress(FileNotFoundError), self._opened_to_read() as file:
            return _last_event(file)[0]
        return ""

    def catch_up(self, books: Books) -> None:
        """For one writer at a time. Nothing is synced, as that would hold up a ticket."""
        with self._opened(open_private(self.path, os.O_RDWR | os.O_NONBLOCK), "r+b") as file:
            line, end = _last_event(file)
            if line and not journal.holds(books, line):
                raise MirrorDiffers
            ending = b"\n" if line else b""
            file.seek(end)
            if file.read(2) != ending:  # a write was cut short
                file.truncate(end)
                file.seek(end)
                file.write(ending)
            place = chain.place_of(line)
            later = journal.lines_after(books, place.seq if place else 0)
            file.writelines(f"{each}\n".encode() for each in later)

    def goes_on_from(self, books: Books) -> bool:
        """Whether it shares the journal's start, and then chains on with events that it lacks."""
        if not (last := self.last_line()) or journal.holds(books, last):
            return False
        shared = ""
        for ours, theirs in zip_longest(journal.lines_after(books, 0), self.lines(), fillvalue=""):
            if ours != theirs:
                place, previous = chain.place_of(theirs), chain.place_of(shared)
                return bool(place and previous and chain.follows(theirs, place, previous))
            shared = ours
        return False

    def _opened_to_read(self) -> AbstractContextManager[BinaryIO]:
        # Without blocking, since a stranger may have left a pipe under this name.
        return self._opened(os.open(self.path, os.O_RDONLY | os.O_NONBLOCK), "rb")

    @contextmanager
    def _opened(self, descriptor: int, mode: str) -> Iterator[BinaryIO]:
        try:
            if not stat.S_ISREG(os.fstat(descriptor).st_mode):
                raise OSError(errno.EINVAL, "Not a plain file", str(self.path))
            with open(descriptor, mode, closefd=False) as file:
                yield file  # type: ignore[misc]
        finally:
            os.close(descriptor)


def _text(raw: bytes) -> str:
    return raw.decode("utf-8-sig", "replace").strip()


def _last_event(file: BinaryIO) -> tuple[str, int]:
    """The line, and the offset at which its text ends."""
    start = file.seek(max(file.seek(0, os.SEEK_END) - _TAIL_BYTES, 0))
    tail = file.read()
    end = len(tail)
    while end > 0:
        before = tail.rfind(b"\n", 0, end)
        if chain.place_of(line := _text(tail[before + 1 : end])):
            return line, start + end
        end = before
    if start:  # too much to be a torn write
        raise MirrorDiffers
    return "", 0
