"""One process owns the printer. Others go through its socket, or wait their turn."""

import asyncio
import fcntl
import os
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from kiosk.errors import LedgerFault, NotReady
from kiosk.files import make_folder, open_private
from kiosk.selling.counter import Counter
from kiosk.selling.remote import RemoteCounter

if TYPE_CHECKING:  # a command that only uses the socket needn't load python-escpos
    from kiosk.selling.seller import Seller

WAIT_SECONDS = 30.0
_RETRY_SECONDS = 0.02


@contextmanager
def _lock_file(ledger_path: Path) -> Iterator[int]:
    try:
        make_folder(ledger_path.parent)
        descriptor = open_private(ledger_path.with_suffix(".lock"), os.O_RDONLY)
    except OSError as error:
        raise LedgerFault(
            f"The state folder {ledger_path.parent} can't be used: {error.strerror}. "
            "Check state_dir, or use sudo."
        ) from error
    try:
        yield descriptor
    finally:
        os.close(descriptor)


@asynccontextmanager
async def printer_or_owner(ledger_path: Path) -> AsyncIterator[RemoteCounter | None]:
    """A line to the running kiosk or, with None, the printer itself for the length of the block."""
    deadline = asyncio.get_running_loop().time() + WAIT_SECONDS
    with _lock_file(ledger_path) as lock:
        while not _took(lock):
            if remote := await RemoteCounter.connect(ledger_path.with_suffix(".sock")):
                try:
                    yield remote
                finally:
                    remote.close()
                return
            if asyncio.get_running_loop().time() > deadline:
                raise NotReady("Another kiosk command has the printer. Try again when it is done.")
            await asyncio.sleep(_RETRY_SECONDS)
        yield None


def _took(lock: int) -> bool:
    with suppress(BlockingIOError):
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        return True
    return False


@asynccontextmanager
async def counter_for(
    ledger_path: Path, make_seller: Callable[[], "Seller"]
) -> AsyncIterator[Counter]:
    async with printer_or_owner(ledger_path) as remote:
        if remote:
            yield remote
            return
        seller = make_seller()
        try:
            yield seller
        finally:
            await seller.stop()
