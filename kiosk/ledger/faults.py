"""What can be wrong with a ledger, each with its remedy."""

import errno
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from enum import Enum
from pathlib import Path

from pydantic import ValidationError

from kiosk.errors import LedgerFault, Uncertain

_RESTORE = "It was left as it is. Run `kiosk restore`."
# What code raises when a stored value is not of the kind that was written.
BAD_VALUE = (ValueError, TypeError, LookupError, ArithmeticError)


class Problem(Enum):
    MISSING = ("is missing", "Put it back, or run `kiosk restore`.")
    DAMAGED = ("is damaged", _RESTORE)
    NOT_A_LEDGER = ("is empty, damaged or no ledger at all", _RESTORE)
    REPLACED = ("was replaced while in use", _RESTORE)
    WAL_LOST = ("has lost its -wal or -shm file", _RESTORE)
    BEHIND = ("lacks records that its mirror has", _RESTORE)
    BEHIND_COPY = (
        "lacks records that its mirror's copy has",
        "`kiosk restore` lists them. If they are not wanted, move the copy away.",
    )
    BAD_RECORD = ("has a record that can't be used", "`kiosk audit` says more.")
    NEWER = ("is from a newer release", "It was left as it is. Upgrade lottery-kiosk.")
    OLDER = ("has not been upgraded", "Restart the kiosk, and see its log if that doesn't help.")
    DISK_FULL = ("can't grow, because the disk is full", "Free some space.")
    READ_ONLY = ("is read-only", "Check the disk and the file's permissions.")
    FORBIDDEN = ("can't be opened", "Check state_dir and its permissions, or use sudo.")
    LOCKED = ("is locked by another program", "Wait for that program, or end it.")
    UNREACHABLE = ("can't be used", "Check that PostgreSQL is running, and office.database.")
    DISK_FAULT = ("can't be read or written", "Check that the disk is sound and has space.")

    def __init__(self, words: str, remedy: str) -> None:
        self.words = words
        self.remedy = remedy


class LedgerProblem(LedgerFault):
    def __init__(self, path: Path | str, problem: Problem, detail: str = "") -> None:
        why = f" ({detail})" if detail else ""
        message = f"The ledger {path} {problem.words}{why}. {problem.remedy}"
        super().__init__(message, "The ledger is out of order")
        self.problem = problem


class UnsettledCommit(Uncertain, LedgerFault):
    """A commit reported failure, and the ledger can't be asked whether it survived."""

    def __init__(self, fault: LedgerFault) -> None:
        super().__init__(
            f"This may have been recorded, so look before you repeat it. {fault}", fault.for_public
        )


_SQLITE_PROBLEMS = {
    sqlite3.SQLITE_FULL: Problem.DISK_FULL,
    sqlite3.SQLITE_CORRUPT: Problem.DAMAGED,
    sqlite3.SQLITE_NOTADB: Problem.DAMAGED,
    sqlite3.SQLITE_IOERR_SHORT_READ: Problem.DAMAGED,  # a file was cut short
    sqlite3.SQLITE_READONLY: Problem.READ_ONLY,
    sqlite3.SQLITE_CANTOPEN: Problem.FORBIDDEN,
    sqlite3.SQLITE_BUSY: Problem.LOCKED,
    sqlite3.SQLITE_IOERR: Problem.DISK_FAULT,
}
_SYSTEM_PROBLEMS = {
    errno.ENOENT: Problem.MISSING,
    errno.ENOSPC: Problem.DISK_FULL,
    errno.EROFS: Problem.READ_ONLY,
    errno.EIO: Problem.DISK_FAULT,
}


@contextmanager
def faults_explained(path: Path | str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        problem = _SYSTEM_PROBLEMS.get(error.errno or 0, Problem.FORBIDDEN)
        culprit = "" if error.filename in (None, str(path)) else f"{error.filename}: "
        detail = "" if problem is Problem.MISSING else f"{culprit}{error.strerror}"
        raise LedgerProblem(path, problem, detail) from error
    except (sqlite3.Error, *BAD_VALUE) as error:
        code = getattr(error, "sqlite_errorcode", 0)
        if known := _SQLITE_PROBLEMS.get(code) or _SQLITE_PROBLEMS.get(code & 0xFF):
            raise LedgerProblem(path, known) from error
        raise LedgerProblem(path, Problem.BAD_RECORD, in_brief(error)) from error


def in_brief(error: Exception) -> str:
    """Without the stored value, which pydantic would repeat and which may be a secret's hash."""
    if not isinstance(error, ValidationError):
        return str(error)[:200]
    first = error.errors()[0]
    return " ".join([*map(str, first["loc"][-1:]), first["msg"].lower()])[:200]
