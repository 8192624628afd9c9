"""The numbered steps, and running one safely.

A step reads a ledger of its format and gives the same history as journal lines. The upgrade first
keeps a copy of the file, then swaps the tables for the new ones in a single transaction, so a kill
at any point leaves either the old ledger or the new one, whole. The file keeps its place: a command
of the old release that still has it open then fails, where it would write on into a replaced one.
"""

import filecmp
import logging
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, closing
from itertools import count
from pathlib import Path

from kiosk.errors import LedgerFault
from kiosk.files import fresh_draft, sync
from kiosk.ledger.backup import copy_database
from kiosk.ledger.books import Books
from kiosk.ledger.database import FORMAT, connect, format_of, lay_out, looks_sound, scratch_books
from kiosk.ledger.faults import BAD_VALUE, LedgerProblem, Problem, faults_explained, in_brief
from kiosk.ledger.journal import Meter
from kiosk.ledger.paths import LedgerPaths
from kiosk.ledger.store import Ledger
from kiosk.ledger.upgrade import format_1

log = logging.getLogger(__name__)

# By the format that it reads. The second argument is the settings' row price, for credit in rows.
STEPS: dict[int, Callable[[sqlite3.Connection, int | None], Iterator[str]]] = {
    1: format_1.as_journal,
}
WAIT_SECONDS = 30


def upgrade_if_due(ledger: Ledger, row_price: int | None, meter: Meter = iter) -> None:
    if ledger.is_older_format():
        try:
            with old_kiosk_kept_out(ledger.paths):
                _upgrade(ledger.paths, row_price, meter)
        except _InUse:
            if ledger.is_older_format():  # or else the lock's holder has upgraded it
                raise


class _InUse(LedgerFault):
    pass


def old_kiosk_kept_out(paths: LedgerPaths) -> AbstractContextManager[None]:
    """Holds the printer's lock. Release 1's kiosk would stamp a newer ledger as its own format."""
    in_use = _InUse(
        f"The ledger {paths.database} must be upgraded for this release, but another kiosk is "
        "using it. Stop that one, or restart the service."
    )
    # A console keeps the lock for good, while a command soon lets go.
    return paths.printer_lock().held(0 if paths.socket.exists() else WAIT_SECONDS, in_use)


def _upgrade(paths: LedgerPaths, row_price: int | None, meter: Meter) -> None:
    path = paths.database
    with paths.write_lock_held(), faults_explained(path), closing(connect(path)) as database:
        database.execute("PRAGMA journal_mode = WAL")  # a backup put in place isn't yet
        database.execute("BEGIN IMMEDIATE")
        if (old_format := format_of(database, path)) == FORMAT:
            return
        copy = _keep_copy(paths, old_format)
        for (table,) in database.execute(
            "SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT LIKE 'sqlite%'"
        ).fetchall():
            database.execute(f'DROP TABLE "{table}"')
        with closing(connect(copy, read_only=True)) as old:
            lay_out(database, meter(_history(old, path, row_price)))
        database.commit()
    log.info("Ledger upgraded from format %d to %d. The old one is in %s", old_format, FORMAT, copy)


def upgraded_view(path: Path, row_price: int | None, meter: Meter = iter) -> Books:
    """What an upgrade would give, for reading. The file itself is left as it is."""
    with faults_explained(path), closing(connect(path, read_only=True)) as old:
        old.execute("BEGIN")
        if not looks_sound(old):
            raise LedgerProblem(path, Problem.DAMAGED)
        return scratch_books(meter(_history(old, path, row_price)))


def _history(old: sqlite3.Connection, path: Path, row_price: int | None) -> Iterator[str]:
    try:
        yield from STEPS[format_of(old, path)](old, row_price)
    except (*BAD_VALUE, sqlite3.OperationalError) as error:
        raise LedgerFault(
            f"The ledger {path} can't be upgraded, as it has a record that can't be read "
            f"({in_brief(error)}). It was left as it is. Run `kiosk restore` with a backup."
        ) from error


def _keep_copy(paths: LedgerPaths, old_format: int) -> Path:
    """An earlier try's copy is used again if it is the same, and is never replaced."""
    with fresh_draft(paths.beside(".draft")) as draft:
        copy_database(paths.database, draft)
        names = (paths.beside(f".format-{old_format}{f'.{n}' if n else ''}.db") for n in count())
        copy = next(n for n in names if not n.exists() or filecmp.cmp(n, draft, shallow=False))
        sync(draft)
        draft.rename(copy)
    sync(copy.parent)
    return copy
