"""Files in the state folder: private, and the service's own even when root makes them."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path


def make_folder(folder: Path) -> None:
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)


def give_to_folder_owner(path: Path) -> None:
    if os.geteuid() == 0:
        folder = path.parent.stat()
        with suppress(PermissionError):  # a FAT memory stick has no owners
            os.chown(path, folder.st_uid, folder.st_gid, follow_symlinks=False)


def open_private(path: Path, flags: int) -> int:
    descriptor = os.open(path, flags | os.O_CREAT | os.O_NOFOLLOW, 0o600)
    give_to_folder_owner(path)
    return descriptor


@contextmanager
def appearing_whole(path: Path) -> Iterator[Path]:
    """A draft that takes the name `path` once it is complete. It never replaces a file."""
    draft = path.with_name(f".{path.name}.{secrets.token_hex(4)}")
    os.close(open_private(draft, os.O_WRONLY | os.O_EXCL))
    try:
        yield draft
        sync(draft)
        _rename_unless_taken(draft, path)
    finally:
        draft.unlink(missing_ok=True)
    sync(path.parent)


@contextmanager
def fresh_draft(path: Path) -> Iterator[Path]:
    """An empty file that is gone afterwards. The caller's lock makes any there a dead one."""

    def remove() -> None:
        for suffix in ("", "-journal", "-wal", "-shm"):  # SQLite would read these into a new one
            Path(f"{path}{suffix}").unlink(missing_ok=True)

    remove()
    os.close(open_private(path, os.O_WRONLY | os.O_EXCL))
    try:
        yield path
    finally:
        remove()


def _rename_unless_taken(draft: Path, path: Path) -> None:
    try:
        os.link(draft, path)
    except PermissionError:  # a FAT memory stick has no links
        if os.path.lexists(path):
            raise FileExistsError(path) from None
        draft.rename(path)


def sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


class FileFlag:
    """A fact that holds for as long as its file exists."""

    def __init__(self, path: Path) -> None:
        self._path = path

    def __str__(self) -> str:
        return str(self._path)

    def is_set(self) -> bool:
        return self._path.exists()

    def set(self) -> None:
        make_folder(self._path.parent)
        os.close(open_private(self._path, os.O_WRONLY))

    def clear(self) -> None:
        self._path.unlink(missing_ok=True)
