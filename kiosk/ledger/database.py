"""The ledger's format: making a database, and opening only one that this release understands."""

import os
import sqlite3
from contextlib import closing, suppress
from importlib.resources import files
from pathlib import Path

from kiosk.files import appearing_whole, make_folder
from kiosk.ledger.faults import RESTORE, fault

FORMAT = 1
APPLICATION_ID = 0x4C4F544B  # "LOTK"
HASH_COST = 1024  # a few milliseconds
_BUSY_SECONDS = 5


def make_file(path: Path, hash_cost: int) -> None:
    """The file appears whole or not at all, so an empty one is always damage."""
    make_folder(path.parent)
    if Path(f"{path}-wal").exists() and not path.exists():
        raise fault(path, f"is missing, though its -wal file is there. {RESTORE}")
    with (
        suppress(FileExistsError),  # another process was quicker
        appearing_whole(path) as draft,
        closing(sqlite3.connect(draft, isolation_level=None)) as database,
    ):
        database.execute("PRAGMA synchronous = OFF")  # the finished draft is synced once
        _lay_out(database, hash_cost)
        database.execute("PRAGMA journal_mode = WAL")


def empty_in_memory() -> sqlite3.Connection:
    database = sqlite3.connect(":memory:", isolation_level=None, check_same_thread=False)
    _lay_out(database, HASH_COST)
    return database


def connect(path: Path, for_selling: bool) -> sqlite3.Connection:
    database = sqlite3.connect(
        f"{path.absolute().as_uri()}?mode=rw",
        timeout=_BUSY_SECONDS,
        isolation_level=None,
        check_same_thread=False,
        uri=True,
    )
    try:
        _require_our_format(database, path)
        if for_selling:
            database.execute("PRAGMA journal_mode = WAL")  # a restored backup isn't yet
        database.executescript("PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON")
    except BaseException:
        database.close()
        raise
    return database


def looks_sound(database: sqlite3.Connection) -> bool:
    return bool(database.execute("PRAGMA quick_check(1)").fetchone() == ("ok",))


def _lay_out(database: sqlite3.Connection, hash_cost: int) -> None:
    database.executescript(
        f"PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {FORMAT};"
        + files("kiosk.ledger").joinpath("schema.sql").read_text()
    )
    database.execute("INSERT INTO code_hashing VALUES (?, ?)", (os.urandom(16), hash_cost))


def _require_our_format(database: sqlite3.Connection, path: Path) -> None:
    (application,) = database.execute("PRAGMA application_id").fetchone()
    (version,) = database.execute("PRAGMA user_version").fetchone()
    if version > FORMAT:
        raise fault(
            path,
            f"has format {version}, from a newer release; this one reads format {FORMAT}. "
            "It was left as it is. Upgrade lottery-kiosk.",
        )
    if (application, version) != (APPLICATION_ID, FORMAT):
        raise fault(path, f"is empty, damaged or no ledger at all. {RESTORE}")
