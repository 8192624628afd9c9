"""A ledger in PostgreSQL, which several servers can share.

Every write takes one advisory lock, so writes come one after another, exactly as in SQLite. Each
server keeps its own mirror.
"""

import re
import secrets
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from datetime import datetime
from functools import lru_cache
from pathlib import Path
from typing import Any

import psycopg
from psycopg import errors, sql
from psycopg.conninfo import conninfo_to_dict
from psycopg.types.numeric import IntDumper, IntLoader

from kiosk.errors import UsageError
from kiosk.ledger import journal
from kiosk.ledger.books import Books, Cursor, Database
from kiosk.ledger.clock import Clock
from kiosk.ledger.database import FORMAT, TABLE_FILES, fill_draft, statements_in
from kiosk.ledger.faults import LedgerProblem, Problem, UnsettledCommit, faults_explained
from kiosk.ledger.mirror import MirrorDiffers
from kiosk.ledger.paths import BUSY_SECONDS, LedgerPaths
from kiosk.ledger.store import HASH_COST, Access, Ledger

_TYPES = {"INTEGER": "BIGINT", "BLOB": "BYTEA", "TEXT": 'TEXT COLLATE "C"', " STRICT;": ";"}
_GUARDS = ("events_are_never_changed", "events_are_added_in_turn")
_LAY_OUT = f"""
CREATE TABLE ledger_format AS SELECT {FORMAT} AS format;
CREATE FUNCTION guard_events() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
    IF tg_op != 'INSERT' THEN RAISE 'an event is never changed or removed'; END IF;
    IF new.seq != (SELECT coalesce(max(seq), 0) + 1 FROM events) THEN
        RAISE 'an event is only added at the end';
    END IF;
    RETURN new;
END $$;
CREATE TRIGGER {_GUARDS[0]} BEFORE UPDATE OR DELETE OR TRUNCATE ON events
    EXECUTE FUNCTION guard_events();
CREATE TRIGGER {_GUARDS[1]} BEFORE INSERT ON events FOR EACH ROW EXECUTE FUNCTION guard_events();
"""
_SESSION = f"""
SET lock_timeout = '{BUSY_SECONDS}s';
SELECT set_config('synchronous_commit', 'on', false)
    WHERE current_setting('synchronous_commit') = 'off'"""
_BEGIN = {
    Access.READ: "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY",
    # A server that vanishes in mid-write must not keep the lock from the others for long.
    Access.WRITE: """BEGIN ISOLATION LEVEL READ COMMITTED;
        SET LOCAL idle_in_transaction_session_timeout = '60s';
        SELECT pg_advisory_xact_lock(hashtext('lottery-kiosk ' || current_schema()))""",
}
_PROBLEMS = {
    errors.LockNotAvailable: Problem.LOCKED,
    errors.DiskFull: Problem.DISK_FULL,
    errors.ReadOnlySqlTransaction: Problem.READ_ONLY,
    errors.InsufficientPrivilege: Problem.UNREACHABLE,
    errors.OperationalError: Problem.UNREACHABLE,
}


class _BoolDumper(IntDumper):
    def dump(self, obj: Any) -> Any:
        return super().dump(int(obj))


@lru_cache(maxsize=512)
def _translated(query: str) -> str:
    return query.replace("%", "%%").replace("?", "%s")


class _Connection:
    """psycopg's, taking the SQL and the values that SQLite does."""

    def __init__(self, options: dict[str, Any]) -> None:
        self.raw = psycopg.connect(**options, autocommit=True)
        self.raw.adapters.register_dumper(bool, _BoolDumper)
        self.raw.adapters.register_loader("numeric", IntLoader)  # which is what sums give
        self.raw.execute(_SESSION)

    def execute(self, query: str, values: Sequence[Any] = (), /) -> Cursor:
        return self.raw.execute(_translated(query), values)

    def executemany(self, query: str, rows: Iterable[Sequence[Any]], /) -> None:
        self.raw.cursor().executemany(_translated(query), rows)


class PostgresLedger(Ledger):
    def __init__(
        self, url: str, paths: LedgerPaths, clock: Clock, hash_cost: int = HASH_COST
    ) -> None:
        super().__init__(paths, clock, hash_cost)
        try:
            given = conninfo_to_dict(url)
        except psycopg.Error:  # whose words may repeat the password
            raise UsageError("office.database is not a URL that PostgreSQL can read.") from None
        self._options = {"connect_timeout": 5, "keepalives_idle": 30, **given}
        self._options["client_encoding"] = "utf8"
        self._name = f"{given.get('dbname', '')} in PostgreSQL at {given.get('host', 'its socket')}"
        self._connection: _Connection | None = None
        self._has_existed = False

    @property
    def name(self) -> str:
        return self._name.lstrip()

    def exists(self) -> bool:
        with self._turn, self._faults_handled():
            if self._transaction:
                return self._has_existed
            with self._begun(Access.READ) as database:
                return self._has_tables(database)

    def prove_usable(self) -> None:
        with self.writing():
            pass

    def copy_into(self, draft: Path) -> None:
        with self.reading():
            fill_draft(draft, journal.lines_after(self, 0))
        with closing(sqlite3.connect(draft)) as copy:
            copy.execute("PRAGMA journal_mode = DELETE")

    def close(self) -> None:
        with self._turn:
            connection, self._connection = self._connection, None
            if connection:
                connection.raw.close()

    def stream(self, query: str) -> Iterator[Any]:
        assert self._connection
        with self._connection.raw.cursor("stream") as cursor:
            cursor.itersize = 2000
            yield from cursor.execute(query)

    def damage(self) -> list[str]:
        return []  # PostgreSQL has its own tools for that

    def structure_unlike(self, fresh: Books) -> set[str]:
        query = (
            "SELECT tgname FROM pg_trigger WHERE tgrelid = 'events'::regclass AND tgenabled = 'O'"
        )
        return set(_GUARDS).symmetric_difference(self.select(str, query))

    @contextmanager
    def held_for_restore(self) -> Iterator[Books | None]:
        """Keeps every server from writing. Gives the books unchecked, if there are any."""
        with self._turn, self._faults_handled(), self._begun(Access.WRITE) as database:
            database.raw.execute("SET LOCAL idle_in_transaction_session_timeout = 0")
            with self._within(database, Access.WRITE):
                if self._has_tables(database):
                    self._require_format(database)
                yield self if self._has_existed else None

    def replace_with(self, lines: Iterable[str], now: datetime) -> None:
        """Within `held_for_restore`. The old tables move to a schema of their own."""
        assert self._connection
        database = self._connection
        if self._has_existed:
            aside = sql.Identifier(f"set_aside_{now:%Y%m%d_%H%M%S}_{secrets.token_hex(2)}")
            database.raw.execute(sql.SQL("CREATE SCHEMA {}").format(aside))
            for kind, name in re.findall(r"CREATE (TABLE|FUNCTION) (\w+)", _schema()):
                move = sql.SQL(f"ALTER {kind} {name} SET SCHEMA {{}}")
                database.raw.execute(move.format(aside))
        self._lay_out(database, lines)
        database.raw.execute("COMMIT")

    @contextmanager
    def _new_read(self) -> Iterator[Database]:
        with self._faults_handled():
            mirrored = self._mirror.last_line()  # first, or a later commit would look lost
            with self._begun(Access.READ) as database:
                if self._is_yet_to_be_made(database):
                    with self._read_of_nothing() as nothing:
                        yield nothing
                    return
                with self._within(database, Access.READ):
                    self._require_format(database)
                    if mirrored and not journal.holds(self, mirrored):
                        raise self._problem(Problem.BEHIND)
                    yield database

    @contextmanager
    def _new_write(self) -> Iterator[Database]:
        with self._faults_handled():
            if not self._has_existed:
                self._make_if_new()
            with self._begun(Access.WRITE) as database, self._within(database, Access.WRITE):
                self._require_format(database)
                self._mirror.catch_up(self)
                yield database
                try:
                    with self._faults_handled():
                        database.raw.execute("COMMIT")
                except LedgerProblem as problem:
                    raise UnsettledCommit(problem) from None
                self._mirror_commit()

    def _make_if_new(self) -> None:
        with self._begun(Access.READ) as database:
            if not self._is_yet_to_be_made(database):
                return
        with self._begun(Access.WRITE) as database:
            if not self._has_tables(database):
                self._lay_out(database, [self._first_line()])
                database.raw.execute("COMMIT")
        self._has_existed = True

    @contextmanager
    def _begun(self, access: Access) -> Iterator[_Connection]:
        if self._connection:
            try:
                self._connection.raw.execute(_BEGIN[access])
            except psycopg.Error:
                if not self._connection.raw.closed:
                    raise
        if not self._connection or self._connection.raw.closed:  # as after a restart
            self._connection = _Connection(self._options)
            self._connection.raw.execute(_BEGIN[access])
        connection = self._connection
        try:
            yield connection
        finally:
            with suppress(psycopg.Error):
                connection.raw.rollback()

    def _has_tables(self, database: _Connection) -> bool:
        query = """SELECT 1 FROM pg_tables
            WHERE schemaname = current_schema() AND tablename = 'ledger_format'"""
        self._has_existed = bool(database.execute(query).fetchone())
        return self._has_existed

    def _is_yet_to_be_made(self, database: _Connection) -> bool:
        if self._has_existed or self._has_tables(database):
            return False
        if trace := self.paths.database if self.paths.exists() else self.paths.trace():
            database.raw.rollback()  # another process may have just made both
            if not self._has_tables(database):
                raise self._problem(Problem.MISSING, f"though {trace} is there")
            database.raw.execute(_BEGIN[Access.READ])
        return not trace

    def _require_format(self, database: _Connection) -> None:
        (found,) = database.execute("SELECT format FROM ledger_format").fetchone()
        if found > FORMAT:
            raise self._problem(Problem.NEWER, f"format {found}; this one reads {FORMAT}")

    def _lay_out(self, database: _Connection, lines: Iterable[str]) -> None:
        if database.raw.info.parameter_status("server_encoding") not in ("UTF8", "SQL_ASCII"):
            raise UsageError(f"The database {self.name} must have the encoding UTF8.")
        database.raw.execute(_schema())
        journal.append(database, lines)

    @contextmanager
    def _faults_handled(self) -> Iterator[None]:
        try:
            with faults_explained(self.name):
                yield
        except MirrorDiffers:
            raise self._problem(Problem.BEHIND) from None
        except psycopg.Error as error:
            if isinstance(error, psycopg.OperationalError):
                self.close()
            known = (problem for kind, problem in _PROBLEMS.items() if isinstance(error, kind))
            why = str(error).partition("\n")[0][:200]  # the rest may repeat stored values
            raise self._problem(next(known, Problem.BAD_RECORD), why) from None


def _schema() -> str:
    tables = re.sub("--.*", "", "".join(statements_in(*TABLE_FILES)))
    return re.sub("|".join(_TYPES), lambda found: _TYPES[found[0]], tables) + _LAY_OUT
