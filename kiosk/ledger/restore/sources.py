"""The places where a journal's lines may survive: a mirror, or a database of any format."""

import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass
from pathlib import Path

from kiosk.errors import LedgerFault, Refused
from kiosk.ledger import chain, journal
from kiosk.ledger.books import Books
from kiosk.ledger.database import FORMAT, PlainBooks, connect, format_of, is_backup
from kiosk.ledger.faults import LedgerProblem, Problem, faults_explained
from kiosk.ledger.mirror import Mirror
from kiosk.ledger.paths import LedgerPaths
from kiosk.ledger.upgrade.steps import upgraded_view

_SQLITE_HEADER = b"SQLite format 3\0"
_UNREADABLE = "?"  # stands for the rest of a source that failed part-way


@dataclass(frozen=True)
class Source:
    path: Path
    read: Callable[[], Iterator[str]]
    is_ours: bool  # in the state folder, where nobody else can have written
    is_live: bool  # written as events happen, unlike a backup, so its end is the journal's end
    is_upgraded: bool = False  # of an older format, whose events come in another order

    def lines(self) -> Iterator[str]:
        try:
            yield from self.read()
        except (OSError, LedgerFault):
            yield _UNREADABLE


def find_sources(
    paths: LedgerPaths, named: Path | None, row_price: int | None, opened: ExitStack
) -> list[Source]:
    """The most trusted first."""
    sources = []
    if paths.mirror.exists():
        sources.append(_mirror(paths.mirror, is_ours=True))
    try:
        sources.append(_database(paths.database, row_price, opened, is_ours=True))
    except LedgerFault as fault:
        if isinstance(fault, LedgerProblem) and fault.problem in (Problem.NEWER, Problem.FORBIDDEN):
            raise
    if paths.mirror_copy and os.path.isfile(paths.mirror_copy):
        sources.append(_mirror(paths.mirror_copy, is_ours=False))
    if named:
        sources.append(_named(named, row_price, opened))
    return sorted(sources, key=lambda source: source.is_upgraded)


def _named(path: Path, row_price: int | None, opened: ExitStack) -> Source:
    if not os.path.isfile(path):
        raise Refused(f"{path} is not a file that can be read. Nothing was changed.")
    with suppress(OSError, LedgerProblem), path.open("rb") as file:
        if file.read(len(_SQLITE_HEADER)) != _SQLITE_HEADER:
            source = _mirror(path, is_ours=False)
            if any(map(chain.place_of, source.lines())):
                return source
    try:
        return _database(path, row_price, opened, is_ours=False)
    except LedgerProblem as fault:
        raise Refused(
            f"{path} can't be used as a backup or a mirror: it {fault.problem.words}. "
            "Nothing was changed."
        ) from fault


def _mirror(path: Path, is_ours: bool) -> Source:
    return Source(path, Mirror(path).lines, is_ours, is_live=True)


def _database(path: Path, row_price: int | None, opened: ExitStack, is_ours: bool) -> Source:
    with faults_explained(path):
        database = connect(path, read_only=True)
        books: Books = opened.enter_context(closing(PlainBooks(database, path)))
        is_live = is_ours and not is_backup(database)
        is_older = format_of(database, path) < FORMAT
    if is_older:
        books = opened.enter_context(closing(upgraded_view(path, row_price)))
    return Source(path, lambda: journal.lines_after(books, 0), is_ours, is_live, is_older)
