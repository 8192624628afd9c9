"""The ledger's file: making it, opening it, transactions and copies."""

import hashlib
import os
import shutil
import sqlite3
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager, suppress
from datetime import datetime
from importlib.resources import files
from itertools import chain
from json import JSONDecodeError
from pathlib import Path
from typing import Any

from kiosk.errors import LedgerFault, Refused
from kiosk.files import appearing_whole, make_folder

FORMAT = 1
APPLICATION_ID = 0x4C4F544B  # "LOTK"
HASH_COST = 1024  # a few milliseconds
_BUSY_SECONDS = 5
_PAGES_CHECKED_AT_START = 4096  # 16 MB; checking more would keep the first customer waiting
_RESERVE_BYTES = 256 * 1024

_RESTORE = "It was left as it is. Restore a backup, as the operator's guide describes."
_FAULTS = {
    sqlite3.SQLITE_FULL: "can't grow, because the disk is full. Free some space.",
    sqlite3.SQLITE_READONLY: "is read-only. Check the disk and the file's permissions.",
    sqlite3.SQLITE_CANTOPEN: "can't be opened. Check its permissions, or use sudo.",
    sqlite3.SQLITE_BUSY: "is locked by another program. End that program.",
    sqlite3.SQLITE_IOERR: "can't be read or written. Check that the disk is sound and has space.",
}


class Ledger:
    """Opens on first use, and again after a fault. Any thread may use it, one at a time.

    Without `create`, a ledger that doesn't exist reads as an empty one.
    """

    def __init__(
        self,
        path: Path,
        clock: Callable[[], datetime],
        create: bool = False,
        hash_cost: int = HASH_COST,
    ) -> None:
        self.path = path
        self._clock = clock
        self._create = create
        self._hash_cost = hash_cost
        self._connection: sqlite3.Connection | None = None
        self._inode: int | None = None
        self._looked_over = False
        self._found_damaged = False
        self._turn = threading.RLock()

    def now(self) -> datetime:
        return self._clock().replace(microsecond=0)

    def reading(self) -> AbstractContextManager[sqlite3.Connection]:
        """One consistent view, which never holds up a writer."""
        return self._transaction("BEGIN")

    def writing(self) -> AbstractContextManager[sqlite3.Connection]:
        """All or nothing, and on the disk when the block ends."""
        return self._transaction("BEGIN IMMEDIATE")

    def row(self, query: str, *values: object) -> Any:
        with self.reading() as database:
            return database.execute(query, values).fetchone()

    def rows(self, query: str, *values: object) -> Iterator[Any]:
        with self.reading() as database:
            # Through `chain`, or a reader who stops early would close the cursor too late.
            yield from chain(database.execute(query, values))

    def add(self, table: str, **values: object) -> int:
        """Names come from our own code, never from a user."""
        query = f"INSERT INTO {table} ({', '.join(values)}) VALUES ({', '.join('?' * len(values))})"
        with self.writing() as database:
            return database.execute(query, list(values.values())).lastrowid or 0

    def add_event(self, table: str, **values: object) -> int:
        return self.add(table, at=self.now().isoformat(), **values)

    def hash_code(self, code: str) -> bytes:
        salt, cost = self.row("SELECT salt, cost FROM code_hashing")
        return hashlib.scrypt(code.encode(), salt=salt, n=cost, r=8, p=1, dklen=16)

    def exists(self) -> bool:
        with self._faults_explained(), suppress(FileNotFoundError):
            return bool(self.path.lstat())
        return False

    def prove_usable(self) -> None:
        """Sound, as far as a moment's look can tell, and writable."""
        with self.reading() as database:
            (pages,) = database.execute("PRAGMA page_count").fetchone()
            if not self._looked_over and pages <= _PAGES_CHECKED_AT_START:
                self._require_sound(database)
            self._looked_over = True
        with self.writing() as database:
            database.execute(f"PRAGMA user_version = {FORMAT}")

    def require_room(self) -> None:
        """Stop before the disk is quite full, so that a sale begun can also be finished."""
        with self._faults_explained():
            if shutil.disk_usage(self.path.parent).free < _RESERVE_BYTES:
                raise self._fault(_FAULTS[sqlite3.SQLITE_FULL])

    def damage(self) -> list[str]:
        return [problem for (problem,) in self.rows("PRAGMA integrity_check") if problem != "ok"]

    def back_up(self, target: Path) -> None:
        if not self.exists():
            raise Refused(f"There is no ledger at {self.path} yet.")
        if os.path.lexists(target):
            raise Refused(
                f"{target} already exists, and a backup replaces nothing. Name a new file."
            )
        with self.reading() as database:
            try:
                with appearing_whole(target) as draft, closing(sqlite3.connect(draft)) as copy:
                    database.backup(copy)
                    copy.execute("PRAGMA journal_mode = DELETE")  # one file, readable anywhere
                    self._require_sound(copy)
            except (OSError, sqlite3.OperationalError) as error:
                why = getattr(error, "strerror", error)
                raise Refused(f"Can't write the backup {target}: {why}.") from error

    def close(self) -> None:
        with self._turn:
            connection, self._connection = self._connection, None
            if connection:
                connection.close()

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[sqlite3.Connection]:
        with self._turn:
            if self._connection and self._connection.in_transaction:
                yield self._connection  # part of a larger one
                return
            if self._found_damaged:
                raise self._damaged()
            with self._faults_explained():
                database = self._connection = self._connection or self._connect()
                # Commits to a deleted or replaced file would succeed, and be lost.
                if self._inode and self.path.stat().st_ino != self._inode:
                    raise self._fault("was replaced while in use. Restart the kiosk.")
                database.execute(begin)
            try:
                with self._faults_explained((sqlite3.Error, JSONDecodeError)), database:
                    yield database
            except LedgerFault:
                self.close()  # a file opened read-only stays so until it is opened again
                raise

    def _connect(self) -> sqlite3.Connection:
        if not self._inode and not self.exists():
            if not self._create:
                return self._lay_out(sqlite3.connect(":memory:", check_same_thread=False))
            self._make_file()
        self._inode = self._inode or self.path.stat().st_ino
        database = sqlite3.connect(
            f"{self.path.absolute().as_uri()}?mode=rw",
            _BUSY_SECONDS,
            isolation_level=None,
            check_same_thread=False,
            uri=True,
        )
        try:
            self._require_our_format(database)
            if self._create:
                database.execute("PRAGMA journal_mode = WAL")  # a restored backup isn't yet
            database.executescript("PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON")
        except BaseException:
            database.close()
            raise
        return database

    def _require_our_format(self, database: sqlite3.Connection) -> None:
        (application,) = database.execute("PRAGMA application_id").fetchone()
        (version,) = database.execute("PRAGMA user_version").fetchone()
        if version > FORMAT:
            raise self._fault(
                f"has format {version}, from a newer release; this one reads format {FORMAT}. "
                "It was left as it is. Upgrade lottery-kiosk."
            )
        if (application, version) != (APPLICATION_ID, FORMAT):
            raise self._fault(f"is empty, damaged or no ledger at all. {_RESTORE}")

    def _require_sound(self, database: sqlite3.Connection) -> None:
        if database.execute("PRAGMA quick_check(1)").fetchone() != ("ok",):
            raise self._damaged()

    def _damaged(self) -> LedgerFault:
        self._found_damaged = True  # for good: the next query might just miss the bad page
        return self._fault(f"is damaged. {_RESTORE}")

    def _make_file(self) -> None:
        make_folder(self.path.parent)
        if Path(f"{self.path}-wal").exists() and not self.exists():
            raise self._fault(f"is missing, though its -wal file is there. {_RESTORE}")
        with (
            suppress(FileExistsError),  # another process was quicker
            appearing_whole(self.path) as draft,
            closing(sqlite3.connect(draft)) as database,
        ):
            database.execute("PRAGMA synchronous = OFF")  # the finished draft is synced once
            self._lay_out(database).execute("PRAGMA journal_mode = WAL")

    def _lay_out(self, database: sqlite3.Connection) -> sqlite3.Connection:
        database.isolation_level = None
        database.executescript(
            f"PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {FORMAT};"
            + files("kiosk.ledger").joinpath("schema.sql").read_text()
        )
        database.execute(
            "INSERT INTO code_hashing VALUES (?, ?)", (os.urandom(16), self._hash_cost)
        )
        return database

    @contextmanager
    def _faults_explained(
        self, kinds: tuple[type[Exception], ...] = (sqlite3.Error, OSError)
    ) -> Iterator[None]:
        try:
            yield
        except kinds as error:
            if isinstance(error, OSError):
                advice = " Use sudo." if isinstance(error, PermissionError) else ""
                raise self._fault(f"can't be used: {error.strerror}.{advice}") from error
            code = getattr(error, "sqlite_errorcode", 0) & 0xFF
            if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
                raise self._damaged() from error
            raise self._fault(
                _FAULTS.get(code, f"has a record that can't be used: {error}.")
            ) from error

    def _fault(self, problem: str) -> LedgerFault:
        return LedgerFault(
            f"The ledger {self.path} {problem}", f"The ledger {problem.partition('.')[0]}"
        )
