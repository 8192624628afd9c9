"""A ledger in an SQLite file, which is checked before each transaction."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from kiosk.files import appearing_whole
from kiosk.ledger import chain, journal
from kiosk.ledger.backup import copy_database
from kiosk.ledger.books import Database
from kiosk.ledger.database import FORMAT, fill_draft, format_of, looks_sound
from kiosk.ledger.events import LedgerRestored
from kiosk.ledger.faults import LedgerProblem, Problem, UnsettledCommit, faults_explained
from kiosk.ledger.mirror import MirrorDiffers
from kiosk.ledger.store import KIOSK, Access, Ledger
from kiosk.ledger.watched_file import WatchedFile

_PAGES_CHECKED_AT_START = 4096  # 16 MB; checking more would keep the first customer waiting
_MENDED_BY_REOPENING = (Problem.READ_ONLY, Problem.DISK_FULL, Problem.DISK_FAULT)


class SqliteLedger(Ledger):
    _file: WatchedFile | None = None
    _has_existed = False

    def exists(self) -> bool:
        return self.paths.exists()

    def prove_usable(self) -> None:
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

    def copy_into(self, draft: Path) -> None:
        copy_database(self.paths.database, draft)

    def close(self) -> None:
        with self._turn:
            file, self._file = self._file, None
            if file:
                file.database.close()

    @contextmanager
    def _new_read(self) -> Iterator[Database]:
        with self._faults_handled():
            if self._is_yet_to_be_made():
                with self._read_of_nothing() as nothing:
                    yield nothing
            else:
                with self._checked(self._open().database, Access.READ) as database:
                    yield database

    @contextmanager
    def _new_write(self) -> Iterator[Database]:
        with self._faults_handled():
            if self._is_yet_to_be_made():
                # The file appears whole or not at all, so an empty one is always damage.
                with appearing_whole(self.paths.database) as draft:
                    fill_draft(draft, [self._first_line()])
            if self._open().is_backup:
                self._adopt_backup()
            with self._committed() as database:
                yield database

    def _is_yet_to_be_made(self) -> bool:
        if self._has_existed or self.paths.exists():
            return False
        trace = self.paths.trace()
        if self.paths.exists():  # another process has just made it
            return False
        if trace:
            raise self._problem(Problem.MISSING, f"though {trace} is there")
        return True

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
            last_at = chain.parse(journal.last_line(self)).at
            self.record(LedgerRestored(missing_since=last_at if is_unmirrored else None), KIOSK)
        self._open().database.execute("PRAGMA journal_mode = WAL")

    @contextmanager
    def _checked(
        self, database: sqlite3.Connection, access: Access
    ) -> Iterator[sqlite3.Connection]:
        mirrored = self._mirror.last_line()  # first, or a later commit would look like a lost one
        database.execute("BEGIN IMMEDIATE" if access is Access.WRITE else "BEGIN")
        try:
            with self._within(database, access):
                if format_of(database, self.paths.database) < FORMAT:
                    raise self._problem(Problem.BEHIND if mirrored else Problem.OLDER)
                if mirrored and not journal.holds(self, mirrored):
                    raise self._problem(Problem.BEHIND)
                yield database
        finally:
            database.rollback()

    @contextmanager
    def _committed(self) -> Iterator[sqlite3.Connection]:
        failure = None
        with self._checked(self._open().database, Access.WRITE) as database:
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
                self._checked(self._open().database, Access.WRITE) as database,
            ):
                survived = journal.holds(self, line)
                _touch(database)
                database.commit()
                self._mirror_commit()
        except LedgerProblem as problem:
            raise UnsettledCommit(problem) from failure
        return survived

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


def _touch(database: Database) -> None:
    """A write that changes nothing, for a transaction that has checked the format."""
    database.execute(f"PRAGMA user_version = {FORMAT}")
