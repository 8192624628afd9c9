"""An open ledger, in either database: its transactions, and what is checked before each.

A write holds the write lock throughout. It checks the format and the mirror, lets the caller record
events, commits, and adds those events to the mirror. A read makes the same checks without the lock,
so it never holds up a write.
"""

import logging
import secrets
import shutil
import threading
from abc import abstractmethod
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from datetime import datetime
from enum import Enum, auto
from functools import partial
from pathlib import Path

from kiosk.ledger import chain, journal
from kiosk.ledger.books import Books, Database
from kiosk.ledger.clock import Clock, time_now
from kiosk.ledger.database import FORMAT, scratch_books
from kiosk.ledger.events import Body, LedgerCreated
from kiosk.ledger.faults import LedgerProblem, Problem, faults_explained
from kiosk.ledger.mirror import Mirror
from kiosk.ledger.paths import LedgerPaths
from kiosk.ledger.terminal import terminal_state

log = logging.getLogger(__name__)

KIOSK = "kiosk"  # the actor of what nobody asked for
HASH_COST = 1024  # a few milliseconds
_RESERVE_BYTES = 256 * 1024


class Access(Enum):
    READ = auto()
    WRITE = auto()


class Ledger(Books):
    """Any thread may use it, one at a time. It reads as empty until its first write makes it."""

    def __init__(self, paths: LedgerPaths, clock: Clock, hash_cost: int = HASH_COST) -> None:
        self.paths = paths
        self.clock = clock
        self._hash_cost = hash_cost
        self._mirror = Mirror(paths.mirror)
        self._transaction: tuple[Database, Access] | None = None
        self._moment: datetime | None = None
        self._unlogged: list[Callable[[], None]] = []
        self._turn = threading.RLock()

    @property
    def name(self) -> str:
        """Where it is, for messages."""
        return str(self.paths.database)

    @abstractmethod
    def exists(self) -> bool: ...

    @abstractmethod
    def prove_usable(self) -> None:
        """Sound, as far as a moment's look can tell, and writable."""

    @abstractmethod
    def copy_into(self, draft: Path) -> None:
        """As one SQLite file, while writes go on."""

    def now(self) -> datetime:
        """It stands still for a transaction, so an event has the time that its rules went by."""
        with self.reading():
            self._moment = self._moment or time_now(terminal_state(self), self.clock)
            return self._moment

    def unix_now(self) -> int:
        return int(self.now().timestamp())

    @contextmanager
    def reading(self) -> Iterator[Database]:
        with self._turn:
            if self._transaction:
                yield self._transaction[0]
                return
            with self._new_read() as database:
                yield database

    @contextmanager
    def writing(self) -> Iterator[Database]:
        """All or nothing, and on the disk when the block ends."""
        with self._turn:
            if self._transaction:
                if self._transaction[1] is Access.READ:
                    raise RuntimeError("a write inside a read would be lost with it")
                yield self._transaction[0]
                return
            self._unlogged.clear()
            with self.paths.write_lock_held(), self._new_write() as database:
                yield database
            for write_line in self._unlogged:
                write_line()

    def log_once_committed(self, write_line: Callable[..., None], *values: object) -> None:
        """For a step inside a larger write, which may yet be undone."""
        self._unlogged.append(partial(write_line, *values))

    def record(self, body: Body, actor: str) -> None:
        self.record_all([body], actor)

    def record_all(self, bodies: Iterable[Body], actor: str) -> None:
        with self.writing() as database:
            at, line = self.now().isoformat(), journal.last_line(self)
            journal.append(database, [line := chain.next_line(line, at, actor, b) for b in bodies])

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

    def require_room(self) -> None:
        """Stop before the disk is quite full, so that a sale begun can also be finished."""
        with faults_explained(self.paths.database):
            if shutil.disk_usage(self.paths.database.parent).free < _RESERVE_BYTES:
                raise self._problem(Problem.DISK_FULL)

    @abstractmethod
    def _new_read(self) -> AbstractContextManager[Database]: ...

    @abstractmethod
    def _new_write(self) -> AbstractContextManager[Database]: ...

    @contextmanager
    def _within(self, database: Database, access: Access) -> Iterator[None]:
        self._transaction = database, access
        try:
            yield
        finally:
            self._transaction = self._moment = None

    @contextmanager
    def _read_of_nothing(self) -> Iterator[Database]:
        with (
            closing(scratch_books()) as empty,
            empty.reading() as database,
            self._within(database, Access.READ),
        ):
            yield database

    def _first_line(self) -> str:
        created = LedgerCreated(
            format=FORMAT,
            salt=secrets.token_hex(16),
            hash_cost=self._hash_cost,
            is_office=self.paths.is_office,
        )
        at = self.clock.now().isoformat(timespec="seconds")
        return chain.first_line(secrets.token_hex(8), at, KIOSK, created)

    def _mirror_commit(self) -> None:
        try:
            self._mirror.catch_up(self)
        except Exception as error:  # the commit stands, and the next write tries again
            log.error("The mirror %s could not be written: %s", self._mirror.path, error)

    def _problem(self, problem: Problem, detail: str = "") -> LedgerProblem:
        return LedgerProblem(self.name, problem, detail)
