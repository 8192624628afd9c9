"""The journal: each event as one line of JSON, chained to the one before.

A line ends with its digest: the SHA-256 of the previous line's digest, in hex, followed by this
line up to the comma before "digest". Lines are stored and copied as text and never written anew, so
a digest holds whatever a later release would do with the same event.
"""

import sqlite3
from collections.abc import Callable, Iterable, Iterator
from hashlib import sha256
from itertools import islice

from pydantic import ConfigDict

from kiosk.ledger.apply import apply
from kiosk.ledger.books import PAGE_ROWS, Books
from kiosk.ledger.events import Body, Count, Event, Hex, Strict

Meter = Callable[[Iterator[str]], Iterator[str]]  # passes lines on, showing the progress

_ENDING = ',"digest":"{}"}}'
_ENDING_LENGTH = len(_ENDING.format(sha256().hexdigest()))


class Place(Strict):
    """Where a line stands in its chain. It can be read whatever the line's body holds."""

    model_config = ConfigDict(extra="ignore")

    origin: Hex
    seq: Count
    digest: Hex


def place_of(line: str) -> Place | None:
    """None for a line that is no event."""
    try:
        return Place.model_validate_json(line)
    except ValueError:
        return None


def parse(line: str) -> Event:
    return Event.model_validate_json(line)


def first_line(origin: str, at: str, actor: str, body: Body) -> str:
    return _written(Event(origin=origin, seq=1, at=at, actor=actor, body=body), "")


def next_line(previous_line: str, at: str, actor: str, body: Body) -> str:
    previous = Place.model_validate_json(previous_line)
    event = Event(origin=previous.origin, seq=previous.seq + 1, at=at, actor=actor, body=body)
    return _written(event, previous.digest)


def follows(line: str, place: Place | Event, previous: Place | Event | None) -> bool:
    """Whether the line, which claims this place, is the unaltered next one after `previous`."""
    origin, seq, digest = (
        (previous.origin, previous.seq, previous.digest) if previous else (place.origin, 0, "")
    )
    is_next = (place.origin, place.seq) == (origin, seq + 1)
    return is_next and line == _with_digest(line[:-_ENDING_LENGTH], digest)


def _written(event: Event, previous_digest: str) -> str:
    return _with_digest(event.model_dump_json().removesuffix("}"), previous_digest)


def _with_digest(opening: str, previous_digest: str) -> str:
    return opening + _ENDING.format(sha256((previous_digest + opening).encode()).hexdigest())


def append(database: sqlite3.Connection, lines: Iterable[str]) -> None:
    """Store the lines and apply their events, as part of the caller's transaction."""
    remaining = iter(lines)
    while batch := list(islice(remaining, PAGE_ROWS)):
        events = list(map(parse, batch))
        stored = zip((event.seq for event in events), batch, strict=True)
        database.executemany("INSERT INTO events VALUES (?, ?)", stored)
        apply(database, events)


def last_seq(books: Books) -> int:
    return int(books.row("SELECT coalesce(max(seq), 0) FROM events")[0])


def line_at(books: Books, seq: int) -> str:
    """Empty if there is none."""
    row = books.row("SELECT line FROM events WHERE seq = ?", seq)
    return str(row[0]) if row else ""


def last_line(books: Books) -> str:
    row = books.row("SELECT line FROM events ORDER BY seq DESC LIMIT 1")
    return str(row[0]) if row else ""


def holds(books: Books, line: str) -> bool:
    place = place_of(line)
    return place is not None and line_at(books, place.seq) == line


def lines_after(books: Books, seq: int) -> Iterator[str]:
    query = "SELECT seq, line FROM events WHERE seq > ? ORDER BY seq LIMIT ?"
    while page := books.rows(query, seq, PAGE_ROWS):
        yield from (line for _, line in page)
        seq = page[-1][0]
