"""What can be wrong with a ledger, each with its remedy."""

import sqlite3
from pathlib import Path

from kiosk.errors import LedgerFault

RESTORE = "It was left as it is. Restore a backup, as the operator's guide describes."
DAMAGED = f"is damaged. {RESTORE}"
DISK_FULL = "can't grow, because the disk is full. Free some space."

_SQLITE_PROBLEMS = {
    sqlite3.SQLITE_FULL: DISK_FULL,
    sqlite3.SQLITE_CORRUPT: DAMAGED,
    sqlite3.SQLITE_NOTADB: DAMAGED,
    sqlite3.SQLITE_READONLY: "is read-only. Check the disk and the file's permissions.",
    sqlite3.SQLITE_CANTOPEN: "can't be opened. Check its permissions, or use sudo.",
    sqlite3.SQLITE_BUSY: "is locked by another program. End that program.",
    sqlite3.SQLITE_IOERR: "can't be read or written. Check that the disk is sound and has space.",
}


def fault(path: Path, problem: str) -> LedgerFault:
    return LedgerFault(f"The ledger {path} {problem}", f"The ledger {problem.partition('.')[0]}")


def problem_behind(error: Exception) -> str:
    if isinstance(error, FileNotFoundError):
        return "is missing. Put it back, or restore a backup."
    if isinstance(error, OSError):
        return f"can't be used: {error.strerror}." + " Use sudo." * isinstance(
            error, PermissionError
        )
    code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    return _SQLITE_PROBLEMS.get(code, f"has a record that can't be used: {error}.")
