"""Holding the ledger's tables, and its mirrors, against its journal."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from kiosk.ledger import chain, journal
from kiosk.ledger.audit.remarks import Remark, noted
from kiosk.ledger.books import Books
from kiosk.ledger.mirror import Mirror

Row = tuple[Any, ...]

# For each table: how many leading columns are its key, and what a row is called.
_TABLES = {
    "drawings": (1, "Drawing {id}"),
    "tickets": (1, "Ticket {number}"),
    "results": (2, "Result {revision} of drawing {drawing}"),
    "payments": (1, "A payment for ticket {number}"),
    "acceptors": (1, "The last reading of {medium}"),
    "box": (2, "The cash box's count of {medium} of {cents} cents"),
    "emptyings": (1, "The emptying at {at}"),
    "incidents": (1, "The cash incident at {at}"),
    "refunds": (1, "Refund {number}"),
    "accounts": (1, "The account {name}"),
    "movements": (2, "The account {name} on {day}"),
    "terminal": (1, "The terminal's state"),
    "parts": (2, "A terminal's part of drawing {drawing}"),
    "asks": (1, "The request for payment {payment}"),
    "invitations": (1, "The invitation to {name}"),
    "members": (1, "Terminal {name}"),
    "lanes": (1, "Lane {lane}"),
    "uploads": (2, "The upload in event {seq}"),
    "held": (2, "A held record of drawing {drawing}"),
    "strays": (1, "Ticket {number}, which takes no part,"),
    "hearsay": (2, "A reported payment for ticket {number}"),
    "takings": (2, "A terminal's takings on {day}"),
    "sales_by_time": (2, "The sales of drawing {drawing} by time"),
    "users": (1, "User {name}"),
    "alerts": (2, "The alert at {at}"),
}


def tables_match(books: Books, replayed: Books) -> Iterator[Remark]:
    if altered := books.structure_unlike(replayed):
        yield Remark(f"The ledger's structure was altered: {', '.join(sorted(altered))}.")
    with books.reading():
        for table in _TABLES:
            yield from _table_matches(table, books, replayed)


def _table_matches(table: str, stored: Books, replayed: Books) -> Iterator[Remark]:
    key_length, label = _TABLES[table]
    columns = replayed.select(str, "SELECT name FROM pragma_table_info(?)", table)
    query = f"SELECT {', '.join(columns)} FROM {table} ORDER BY {', '.join(columns[:key_length])}"
    founds, rights = stored.stream(query), replayed.stream(query)
    for found, right in _unequal_pairs(founds, rights, key_length):
        name = label.format(**dict(zip(columns, right or found, strict=True)))
        if not found:
            yield Remark(f"{name} is in the journal, but gone from the tables.")
        elif not right:
            yield Remark(f"{name} was added to the tables, and is not in the journal.")
        else:
            changed = [c for c, a, b in zip(columns, found, right, strict=True) if a != b]
            yield Remark(f"{name} differs from the journal in: {', '.join(changed)}.")


def _unequal_pairs(
    lefts: Iterator[Row], rights: Iterator[Row], key_length: int
) -> Iterator[tuple[Row, Row]]:
    """Both come in order of key. A row that one side lacks is paired with an empty one."""
    left, right = next(lefts, ()), next(rights, ())
    while left or right:
        if left == right or left[:key_length] == right[:key_length]:
            if left != right:
                yield left, right
            left, right = next(lefts, ()), next(rights, ())
        elif not right or (left and left[:key_length] < right[:key_length]):
            yield left, ()
            left = next(lefts, ())
        else:
            yield (), right
            right = next(rights, ())


def mirror_matches_journal(path: Path, books: Books) -> Iterator[Remark]:
    """Either may be the longer: a mirror lags, and sales go on during an audit."""
    try:
        mirror = Mirror(path).lines()
        pairs = zip(journal.lines_after(books, 0), mirror, strict=False)
        for seq, (line, mirrored) in enumerate(pairs, 1):
            # Only the last line may be half-written.
            if line != mirrored and (chain.place_of(mirrored) or next(mirror, None)):
                yield Remark(
                    f"The mirror {path} differs from the journal at event {seq}. If the journal is "
                    "right, move the mirror away, and it is written again."
                )
                return
    except OSError as error:
        yield noted(f"The mirror {path} was not checked: {error.strerror}.")
