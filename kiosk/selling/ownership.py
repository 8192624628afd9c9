"""One process owns the printer. Others go through its socket, or wait their turn."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, closing
from typing import TYPE_CHECKING

from kiosk.errors import NotReady
from kiosk.ledger.store import Ledger
from kiosk.selling.print_service import PrintService
from kiosk.selling.remote import RemotePrintService

if TYPE_CHECKING:  # a command that only uses the socket needn't load python-escpos
    from kiosk.selling.seller import Seller

WAIT_SECONDS = 30.0
_RETRY_SECONDS = 0.02


@asynccontextmanager
async def printer_or_owner(ledger: Ledger) -> AsyncIterator[RemotePrintService | None]:
    """A line to the running kiosk or, with None, the printer itself for the length of the block."""
    deadline = asyncio.get_running_loop().time() + WAIT_SECONDS
    lock = ledger.paths.printer_lock()
    while not lock.try_acquire():
        if remote := await RemotePrintService.connect(ledger.paths.socket, ledger):
            with closing(remote):
                yield remote
            return
        if asyncio.get_running_loop().time() > deadline:
            raise NotReady("Another kiosk command has the printer. Try again when it is done.")
        await asyncio.sleep(_RETRY_SECONDS)
    try:
        yield None
    finally:
        lock.release()


@asynccontextmanager
async def print_service_for(
    ledger: Ledger, make_seller: Callable[[], "Seller"]
) -> AsyncIterator[PrintService]:
    async with printer_or_owner(ledger) as remote:
        if remote:
            yield remote
            return
        seller = make_seller()
        try:
            yield seller
        finally:
            await seller.stop()
