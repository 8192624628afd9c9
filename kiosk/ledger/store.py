"""An open ledger: its transactions, and the watch kept on its file."""

import hashlib
import shutil
import sqlite3
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from datetime import datetime
from itertools import chain
from json import JSONDecodeError
from pathlib import Path
from typing import Any

from kiosk.errors import LedgerFault
from kiosk.ledger.database import (
    FORMAT,
    HASH_COST,
    connect,
    empty_in_memory,
    looks_sound,
    make_file,
)
from kiosk.ledger.faults import DAMAGED, DISK_FULL, fault, problem_behind

_PAGES_CHECKED_AT_START = 4096  # 16 MB; checking more would keep the first customer waiting
_RESERVE_BYTES = 256 * 1024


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
        self._may_create = create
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
            due = not self._looked_over and pages <= _PAGES_CHECKED_AT_START
            if due and not looks_sound(database):
                raise self._fault(DAMAGED)
            self._looked_over = True
        with self.writing() as database:
            database.execute(f"PRAGMA user_version = {FORMAT}")

    def require_room(self) -> None:
        """Stop before the disk is quite full, so that a sale begun can also be finished."""
        with self._faults_explained():
            if shutil.disk_usage(self.path.parent).free < _RESERVE_BYTES:
                raise self._fault(DISK_FULL)

    def damage(self) -> list[str]:
        return [problem for (problem,) in self.rows("PRAGMA integrity_check") if problem != "ok"]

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
                raise self._fault(DAMAGED)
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
            if not self._may_create:
                return empty_in_memory()
            make_file(self.path, self._hash_cost)
        self._inode = self._inode or self.path.stat().st_ino
        return connect(self.path, for_selling=self._may_create)

    @contextmanager
    def _faults_explained(
        self, kinds: tuple[type[Exception], ...] = (sqlite3.Error, OSError)
    ) -> Iterator[None]:
        try:
            yield
        except kinds as error:
            raise self._fault(problem_behind(error)) from error

    def _fault(self, problem: str) -> LedgerFault:
        self._found_damaged |= problem == DAMAGED  # for good: the next query might miss the page
        return fault(self.path, problem)
