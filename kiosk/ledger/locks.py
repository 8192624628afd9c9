"""Locks between processes. The kernel frees one when its holder dies."""

import fcntl
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from kiosk.errors import KioskError, LedgerFault
from kiosk.files import make_folder, open_private

RETRY_SECONDS = 0.001


class FileLock:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._descriptor: int | None = None

    def try_acquire(self) -> bool:
        try:
            make_folder(self._path.parent)
            descriptor = open_private(self._path, os.O_RDONLY)
        except OSError as error:
            raise LedgerFault(
                f"The state folder {self._path.parent} can't be used: {error.strerror}. "
                "Check state_dir, or use sudo.",
                "The ledger's folder can't be used",
            ) from error
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            os.close(descriptor)
            return False
        self._descriptor = descriptor
        return True

    def release(self) -> None:
        descriptor, self._descriptor = self._descriptor, None
        if descriptor is not None:
            os.close(descriptor)

    @contextmanager
    def held(self, wait_seconds: float, otherwise: KioskError) -> Iterator[None]:
        deadline = time.monotonic() + wait_seconds
        while not self.try_acquire():
            if time.monotonic() >= deadline:
                raise otherwise
            time.sleep(RETRY_SECONDS)
        try:
            yield
        finally:
            self.release()
