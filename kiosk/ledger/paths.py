"""The files that belong to a ledger, and its three locks."""

import os
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from kiosk.ledger.faults import LedgerProblem, Problem, faults_explained
from kiosk.ledger.locks import FileLock

BUSY_SECONDS = 5


@dataclass(frozen=True)
class LedgerPaths:
    database: Path
    copy_folder: Path | None = None
    is_office: bool = False

    def beside(self, suffix: str) -> Path:
        return self.database.with_suffix(suffix)

    @cached_property
    def sidecars(self) -> tuple[Path, Path]:
        """SQLite's own files. The first holds the latest commits."""
        return Path(f"{self.database}-wal"), Path(f"{self.database}-shm")

    @cached_property
    def mirror(self) -> Path:
        return self.beside(".jsonl")

    @property
    def mirror_copy(self) -> Path | None:
        return self.copy_folder / self.mirror.name if self.copy_folder else None

    @property
    def mirrors(self) -> list[Path]:
        return [self.mirror, *filter(None, [self.mirror_copy])]

    @property
    def socket(self) -> Path:
        return self.beside(".sock")

    @property
    def key(self) -> Path:
        """A joined terminal's credential, or an office's TLS key. No backup or mirror holds it."""
        return self.beside(".key")

    def printer_lock(self) -> FileLock:
        """Held by the printer's owner. Release 1 holds it too, and knows no other."""
        return FileLock(self.beside(".lock"))

    def print_lock(self) -> FileLock:
        """Held from a print's record to its outcome, so a `printing` without it is a dead one."""
        return FileLock(self.beside(".print.lock"))

    def write_lock_held(self) -> AbstractContextManager[None]:
        """Makes a commit and its mirror lines one step, and keeps writers out of a restore."""
        locked = LedgerProblem(self.database, Problem.LOCKED)
        return FileLock(self.beside(".write.lock")).held(BUSY_SECONDS, locked)

    def exists(self) -> bool:
        with faults_explained(self.database), suppress(FileNotFoundError):
            return bool(self.database.lstat())
        return False

    def trace(self) -> Path | None:
        """A file that shows that there has been a ledger here."""
        folder, name = self.database.parent, self.database.stem
        traces = [self.mirror, self.sidecars[0], self.mirror_copy]
        traces += [*folder.glob(f"{name}.format-*"), *folder.glob(f"{name}.set-aside-*")]
        return next((path for path in traces if path and os.path.lexists(path)), None)
