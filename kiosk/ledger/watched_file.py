"""An open ledger file, and the watch kept on it.

SQLite goes on committing to a file that was deleted, replaced or emptied under it, and all of that
is lost. So before each transaction the files are compared with those that were opened. Only `stat`
is used: closing a descriptor of ours on the file would drop SQLite's locks.
"""

from contextlib import suppress
from pathlib import Path

from kiosk.ledger.database import connect, is_backup
from kiosk.ledger.faults import LedgerProblem, Problem
from kiosk.ledger.paths import LedgerPaths


def _inode(path: Path) -> int | None:
    with suppress(FileNotFoundError):
        return path.stat().st_ino
    return None


class WatchedFile:
    def __init__(self, paths: LedgerPaths) -> None:
        self._paths = paths
        self._seen = paths.database.stat()
        self.database = connect(paths.database)
        self._sidecars = self._present_sidecars()
        self.is_backup = is_backup(self.database)
        self.was_looked_over = False
        # For good, since the next query might miss the damaged page.
        self.ruin: Problem | None = None

    @property
    def has_successor(self) -> bool:
        """Whether another file has its name and none of its sidecars, as after a restore."""
        if _inode(self._paths.database) in (None, self._seen.st_ino):
            return False
        return not set(filter(None, self._sidecars)) & set(self._present_sidecars())

    def require_intact(self) -> None:
        now = self._paths.database.stat()
        if now.st_ino != self._seen.st_ino:
            raise LedgerProblem(self._paths.database, Problem.REPLACED)
        if now.st_size < self._seen.st_size:  # a ledger only grows
            self.ruin = self.ruin or Problem.DAMAGED
        if all(self._sidecars) and self._sidecars != self._present_sidecars():
            self.ruin = self.ruin or Problem.WAL_LOST
        if self.ruin:
            raise LedgerProblem(self._paths.database, self.ruin)
        self._seen = now
        self.database.execute("PRAGMA shrink_memory")  # cached pages would hide an overwritten file

    def _present_sidecars(self) -> list[int | None]:
        return list(map(_inode, self._paths.sidecars))
