"""A consistent copy of the ledger, made while sales go on."""

import os
import sqlite3
from contextlib import closing
from pathlib import Path

from kiosk.errors import Refused
from kiosk.files import appearing_whole, sync
from kiosk.ledger.database import looks_sound
from kiosk.ledger.faults import DAMAGED, fault
from kiosk.ledger.store import Ledger

_PAGES_AT_A_TIME = 1024


def back_up(ledger: Ledger, target: Path) -> None:
    if not ledger.exists():
        raise Refused(f"There is no ledger at {ledger.path} yet.")
    if os.path.lexists(target):
        raise Refused(f"{target} already exists, and a backup replaces nothing. Name a new file.")
    with ledger.reading() as database:
        # A first read fixes the moment. Without it, each sale would start the copy again.
        ledger.row("SELECT 1 FROM code_hashing")
        try:
            with appearing_whole(target) as draft, closing(sqlite3.connect(draft)) as copy:
                # A little at a time: a sale's commit would queue behind one great sync at the end.
                database.backup(copy, pages=_PAGES_AT_A_TIME, progress=lambda *_: sync(draft))
                copy.execute("PRAGMA journal_mode = DELETE")  # one file, readable anywhere
                if not looks_sound(copy):
                    raise fault(ledger.path, DAMAGED)
        except (OSError, sqlite3.OperationalError) as error:
            why = getattr(error, "strerror", error)
            raise Refused(f"Can't write the backup {target}: {why}.") from error
