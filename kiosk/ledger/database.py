"""The ledger's format: making a database, and opening only one that this release understands."""

import os
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from importlib.resources import files
from pathlib import Path

from kiosk.ledger import journal
from kiosk.ledger.books import Books, Database
from kiosk.ledger.faults import LedgerProblem, Problem, faults_explained
from kiosk.ledger.paths import BUSY_SECONDS

FORMAT = 2
APPLICATION_ID = 0x4C4F544B  # "LOTK"
TABLE_FILES = ("schema.sql", "office/schema.sql", "office/passing.sql")
_WAL_KEPT_BYTES = 4_500_000  # a little over its usual size, to which it shrinks after a long read
_BULK_CACHE = "PRAGMA cache_size = -16000"  # KB


def connect(path: Path, read_only: bool = False) -> sqlite3.Connection:
    """To a ledger of this format or an older one."""
    if not os.stat(path).st_size:  # SQLite would take it for new, and delete its -wal file
        raise LedgerProblem(path, Problem.NOT_A_LEDGER)
    database = sqlite3.connect(
        f"{path.absolute().as_uri()}?mode={'ro' if read_only else 'rw'}",
        timeout=BUSY_SECONDS,
        isolation_level=None,
        check_same_thread=False,
        uri=True,
    )
    try:
        format_of(database, path)
        database.execute("PRAGMA synchronous = FULL")
        database.execute(f"PRAGMA journal_size_limit = {_WAL_KEPT_BYTES}")
    except BaseException:
        database.close()
        raise
    return database


def format_of(database: sqlite3.Connection, path: Path) -> int:
    (application,) = database.execute("PRAGMA application_id").fetchone()
    (version,) = database.execute("PRAGMA user_version").fetchone()
    if application != APPLICATION_ID or version < 1:
        raise LedgerProblem(path, Problem.NOT_A_LEDGER)
    if version > FORMAT:
        raise LedgerProblem(path, Problem.NEWER, f"format {version}; this one reads {FORMAT}")
    return int(version)


def is_backup(database: sqlite3.Connection) -> bool:
    """A backup is a single file, while a ledger in use has a write-ahead log."""
    return bool(database.execute("PRAGMA journal_mode").fetchone() != ("wal",))


def looks_sound(database: Database) -> bool:
    return bool(database.execute("PRAGMA quick_check(1)").fetchone() == ("ok",))


def statements_in(*names: str) -> Iterator[str]:
    statement = ""
    for name in names:
        for line in files("kiosk.ledger").joinpath(name).read_text().splitlines(True):
            statement += line
            if sqlite3.complete_statement(statement):
                yield statement
                statement = ""


def lay_out(database: sqlite3.Connection, lines: Iterable[str]) -> None:
    """Fill an empty database, as part of the caller's transaction."""
    database.execute(f"PRAGMA application_id = {APPLICATION_ID}")
    database.execute(f"PRAGMA user_version = {FORMAT}")
    database.execute(_BULK_CACHE)
    for statement in statements_in(*TABLE_FILES, "guards.sql"):  # `executescript` would commit
        database.execute(statement)
    journal.append(database, lines)


def fill_draft(draft: Path, lines: Iterable[str]) -> None:
    """Make a ledger of an empty file that nothing else uses. The caller syncs it."""
    with closing(sqlite3.connect(draft, isolation_level=None)) as database:
        database.executescript("PRAGMA synchronous = OFF; PRAGMA journal_mode = OFF; BEGIN")
        lay_out(database, lines)
        database.commit()
        database.execute("PRAGMA journal_mode = WAL")


class PlainBooks(Books):
    """Books on a bare connection, with no watch on its file and no mirror."""

    def __init__(self, database: sqlite3.Connection, name: Path | str) -> None:
        self._database = database
        self._name = name

    @contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        with faults_explained(self._name):
            yield self._database

    def close(self) -> None:
        self._database.close()


def scratch_books(lines: Iterable[str] = ()) -> PlainBooks:
    """Books that are gone once closed. Large ones spill into SQLite's temporary folder."""
    database = sqlite3.connect("", isolation_level=None, check_same_thread=False)
    books = PlainBooks(database, "copy in the temporary folder")
    try:
        with books.reading():
            database.executescript("PRAGMA journal_mode = OFF; BEGIN")
            lay_out(database, lines)
    except BaseException:
        books.close()
        raise
    return books
