"""A consistent copy of the ledger, made while sales go on."""

import os
import sqlite3
from contextlib import closing
from pathlib import Path

from kiosk.errors import Refused
from kiosk.files import appearing_whole, sync
from kiosk.ledger.database import connect, looks_sound
from kiosk.ledger.faults import LedgerProblem, Problem, faults_explained
from kiosk.ledger.store import Ledger

_PAGES_AT_A_TIME = 1024


def back_up(ledger: Ledger, target: Path) -> None:
    """A ledger of an older format is copied as it is."""
    source = ledger.name
    if not ledger.is_older_format() and not ledger.exists():
        raise Refused(f"There is no ledger at {source} yet.")
    if os.path.lexists(target):
        raise Refused(f"{target} already exists, and a backup replaces nothing. Name a new file.")
    with faults_explained(source):
        try:
            with appearing_whole(target) as draft:
                ledger.copy_into(draft)
        except (OSError, sqlite3.OperationalError) as error:
            why = getattr(error, "strerror", error)
            raise Refused(f"Can't write the backup {target}: {why}.") from error


def copy_database(source: Path, draft: Path) -> None:
    with closing(connect(source)) as database, closing(sqlite3.connect(draft)) as copy:
        # A first read fixes the moment. Without it, each sale would start the copy again.
        database.executescript("BEGIN; SELECT count(*) FROM sqlite_schema")
        # A little at a time: a sale's commit would queue behind one great sync at the end.
        database.backup(copy, pages=_PAGES_AT_A_TIME, progress=lambda *_: sync(draft))
        copy.execute("PRAGMA journal_mode = DELETE")  # one file, readable anywhere
        if not looks_sound(copy):
            raise LedgerProblem(source, Problem.DAMAGED)
