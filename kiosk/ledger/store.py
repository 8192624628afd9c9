"""An open ledger: its transactions, and what is checked before each.

A write holds the write lock throughout. It checks the file, its format and its mirror, lets the
caller record events, commits, and adds those events to the mirror. A read makes the same checks
without the lock, so it never holds up a write.
"""

import logging
import secrets
import shutil
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import datetime
from enum import Enum, auto

from kiosk.files import appearing_whole
from kiosk.ledger import journal
from kiosk.ledger.books import Books
from kiosk.ledger.clock import Clock, time_now
from kiosk.ledger.database import FORMAT, fill_draft, format_of, looks_sound, scratch_books
from kiosk.ledger.events import Body, LedgerCreated, LedgerRestored
from kiosk.ledger.faults import LedgerProblem, Problem, UnsettledCommit, faults_explained
from kiosk.ledger.mirror import Mirror, MirrorDiffers
from kiosk.ledger.paths import LedgerPaths
from kiosk.ledger.terminal import terminal_state
from kiosk.ledger.watched_file import WatchedFile

log = logging.getLogger(__name__)

KIOSK = "kiosk"  # the actor of what nobody asked for
HASH_COST = 1024  # a few milliseconds
_PAGES_CHECKED_AT_START = 4096  # 16 MB; checking more would keep the first customer waiting
_RESERVE_BYTES = 256 * 1024
_MENDED_BY_REOPENING = (Problem.READ_ONLY, Problem.DISK_FULL, Problem.DISK_FAULT)


class _Access(Enum):
    READ = auto()
    WRITE = auto()


class Ledger(Books):
    """Any thread may use it, one at a time. It reads as empty until its first write makes it."""

    def __init__(self, paths: LedgerPaths, clock: Clock, hash_cost: int = HASH_COST) -> None:
        self.paths = paths
        self.clock = clock
        self._hash_cost = hash_cost
        self._mirror = Mirror(paths.mirror)
        self._file: WatchedFile | None = None
        self._has_existed = False
        self._transaction: tuple[sqlite3.Connection, _Access] | None = None
        self._moment: datetime | None = None
        self._turn = threading.RLock()

    def now(self) -> datetime:
        """It stands still for a transaction, so an event has the time that its rules went by."""
        with self.reading():
            self._moment = self._moment or time_now(terminal_state(self), self.clock)
            return self._moment

    @contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        with self._turn:
            if self._transaction:
                yield self._transaction[0]
                return
            with self._faults_handled():
                if self._is_yet_to_be_made():
                    with (
                        closing(scratch_books()) as empty,
                        empty.reading() as database,
                        self._within(database, _Access.READ),
                    ):
                        yield database
                else:
                    with self._checked(self._open().database, _Access.READ) as database:
                        yield database

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        """All or nothing, and on the disk when the block ends."""
        with self._turn:
            if self._transaction:
                if self._transaction[1] is _Access.READ:
                    raise RuntimeError("a write inside a read would be lost with it")
                yield self._transaction[0]
                return
            with self.paths.write_lock_held(), self._faults_handled():
                if self._is_yet_to_be_made():
                    self._make()
                if self._open().is_backup:
                    self._adopt_backup()
                with self._committed() as database:
                    yield database

    def record(self, body: Body, actor: str) -> None:
        with self.writing() as database:
            at = self.now().isoformat()
            journal.append(database, [journal.next_line(journal.last_line(self), at, actor, body)])

    def is_older_format(self) -> bool:
        """Whether it waits for an upgrade. Any other fault is raised."""
        try:
            with self.reading():
                return False
        except LedgerProblem as fault:
            if fault.problem is not Problem.OLDER:
                raise
            self.close()
            return True

    def mirror_lags(self) -> bool:
        """As it does when it was deleted, or a writer was killed. Any write catches it up."""
        with self.reading():
            return self._mirror.last_line() != journal.last_line(self)

    def prove_usable(self) -> None:
        """Sound, as far as a moment's look can tell, and writable."""
        if self.paths.exists():
            with self.reading() as database:
                assert self._file
                (pages,) = database.execute("PRAGMA page_count").fetchone()
                is_due = not self._file.was_looked_over and pages <= _PAGES_CHECKED_AT_START
                if is_due and not looks_sound(database):
                    raise self._problem(Problem.DAMAGED)
                self._file.was_looked_over = True
        with self.writing() as database:
            _touch(database)

    def require_room(self) -> None:
        """Stop before the disk is quite full, so that a sale begun can also be finished."""
        with faults_explained(self.paths.database):
            if shutil.disk_usage(self.paths.database.parent).free < _RESERVE_BYTES:
                raise self._problem(Problem.DISK_FULL)

    def close(self) -> None:
        with self._turn:
            file, self._file = self._file, None
            if file:
                file.database.close()

    def _is_yet_to_be_made(self) -> bool:
        if self._has_existed or self.paths.exists():
            return False
        trace = self.paths.trace()
        if self.paths.exists():  # another process has just made it
            return False
        if trace:
            raise self._problem(Problem.MISSING, f"though {trace} is there")
        return True

    def _make(self) -> None:
        """The file appears whole or not at all, so an empty one is always damage."""
        created = LedgerCreated(
            format=FORMAT, salt=secrets.token_hex(16), hash_cost=self._hash_cost
        )
        at = self.clock.now().isoformat(timespec="seconds")
        line = journal.first_line(secrets.token_hex(8), at, KIOSK, created)
        with appearing_whole(self.paths.database) as draft:
            fill_draft(draft, [line])

    def _open(self) -> WatchedFile:
        if self._file and (self._file.is_backup or self._file.has_successor):
            self.close()
        self._file = self._file or WatchedFile(self.paths)
        self._has_existed = True
        self._file.require_intact()
        return self._file

    def _adopt_backup(self) -> None:
        """A backup was copied into place by hand. With no mirror, what came after it is lost."""
        is_unmirrored = not self._mirror.last_line()
        with self._committed():
            last_at = journal.parse(journal.last_line(self)).at
            self.record(LedgerRestored(missing_since=last_at if is_unmirrored else None), KIOSK)
        self._open().database.execute("PRAGMA journal_mode = WAL")

    @contextmanager
    def _within(self, database: sqlite3.Connection, access: _Access) -> Iterator[None]:
        self._transaction = database, access
        try:
            yield
        finally:
            self._transaction = self._moment = None
            database.rollback()

    @contextmanager
    def _checked(
        self, database: sqlite3.Connection, access: _Access
    ) -> Iterator[sqlite3.Connection]:
        mirrored = self._mirror.last_line()  # first, or a later commit would look like a lost one
        database.execute("BEGIN IMMEDIATE" if access is _Access.WRITE else "BEGIN")
        with self._within(database, access):
            if format_of(database, self.paths.database) < FORMAT:
                raise self._problem(Problem.BEHIND if mirrored else Problem.OLDER)
            if mirrored and not journal.holds(self, mirrored):
                raise self._problem(Problem.BEHIND)
            yield database

    @contextmanager
    def _committed(self) -> Iterator[sqlite3.Connection]:
        failure = None
        with self._checked(self._open().database, _Access.WRITE) as database:
            self._mirror.catch_up(self)  # so that a mirror that can't be written stops the change
            before = journal.last_line(self)
            yield database
            after = journal.last_line(self)
            try:
                with faults_explained(self.paths.database):
                    database.commit()
            except LedgerProblem as problem:
                failure = problem
            else:
                self._mirror_commit()
        if failure and not (after != before and self._survived(after, failure)):
            raise failure

    def _survived(self, line: str, failure: LedgerProblem) -> bool:
        """A commit that reports failure may be on the disk all the same. Another one settles it."""
        if failure.problem is Problem.DISK_FULL:
            return False  # its last part, which makes it count, never fitted
        self.close()
        try:
            with (
                self._faults_handled(),
                self._checked(self._open().database, _Access.WRITE) as database,
            ):
                survived = journal.holds(self, line)
                _touch(database)
                database.commit()
                self._mirror_commit()
        except LedgerProblem as problem:
            raise UnsettledCommit(problem) from failure
        return survived

    def _mirror_commit(self) -> None:
        try:
            self._mirror.catch_up(self)
        except Exception as error:  # the commit stands, and the next write tries again
            log.error("The mirror %s could not be written: %s", self._mirror.path, error)

    @contextmanager
    def _faults_handled(self) -> Iterator[None]:
        try:
            with faults_explained(self.paths.database):
                yield
        except MirrorDiffers:
            raise self._problem(Problem.BEHIND) from None
        except LedgerProblem as fault:
            if fault.problem in _MENDED_BY_REOPENING:
                self.close()
            elif fault.problem is Problem.DAMAGED and self._file:
                self._file.ruin = fault.problem
            raise

    def _problem(self, problem: Problem, detail: str = "") -> LedgerProblem:
        return LedgerProblem(self.paths.database, problem, detail)


def _touch(database: sqlite3.Connection) -> None:
    """A write that changes nothing, for a transaction that has checked the format."""
    database.execute(f"PRAGMA user_version = {FORMAT}")
