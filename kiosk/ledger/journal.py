"""The journal in its table: adding lines, and reading them."""

from collections.abc import Callable, Iterable, Iterator

from kiosk.ledger.apply import apply
from kiosk.ledger.books import PAGE_ROWS, Books, Database
from kiosk.ledger.chain import follows, hash_of, parse, place_of
from kiosk.ledger.facts import F
from kiosk.ledger.joined.events import Mark

Meter = Callable[[Iterator[str]], Iterator[str]]  # passes lines on, showing the progress

# An office's lines are long.
_PAGE_CHARACTERS = 1_000_000
_PAGE_LINES = 250


def pages_of(lines: Iterable[str]) -> Iterator[list[str]]:
    page: list[str] = []
    size = 0
    for line in lines:
        page.append(line)
        size += len(line)
        if len(page) == PAGE_ROWS or size > _PAGE_CHARACTERS:
            yield page
            page, size = [], 0
    if page:
        yield page


def append(database: Database, lines: Iterable[str]) -> None:
    """Store the lines and apply their events, as part of the caller's transaction."""
    for batch in pages_of(lines):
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


def mark_at(books: Books, seq: int) -> Mark:
    return Mark(seq=seq, hash=hash_of(line_at(books, seq)) if seq else None)


def has(books: Books, mark: Mark) -> bool:
    return mark_at(books, mark.seq) == mark


def body_at(books: Books, seq: int, kind: type[F]) -> F:
    """For an event that is read from the journal itself, and has no table."""
    with books.reading():
        event = parse(line := line_at(books, seq))
        if seq == 1 and not follows(line, event, None):
            raise ValueError("its first event was altered")
        if not isinstance(event.body, kind):
            raise ValueError(f"event {seq} was altered")
        return event.body


def holds(books: Books, line: str) -> bool:
    place = place_of(line)
    return place is not None and line_at(books, place.seq) == line


def lines_after(books: Books, seq: int) -> Iterator[str]:
    query = "SELECT seq, line FROM events WHERE seq > ? ORDER BY seq LIMIT ?"
    while page := books.rows(query, seq, _PAGE_LINES):
        yield from (line for _, line in page)
        seq = page[-1][0]
