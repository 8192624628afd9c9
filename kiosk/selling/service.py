"""The print service: commands reach the running kiosk's printer through a private socket."""

import asyncio
import json
import os
import socket
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, closing, suppress
from dataclasses import asdict
from pathlib import Path

from kiosk.errors import KioskError, UsageError
from kiosk.files import give_to_folder_owner
from kiosk.ledger.sales import Order
from kiosk.lottery.terms import Terms
from kiosk.selling.remote import socket_address
from kiosk.selling.seller import Seller


@asynccontextmanager
async def serving(seller: Seller, path: Path) -> AsyncIterator[None]:
    """For the printer's owner, so a socket already at `path` is a dead owner's."""

    async def converse(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        # A client that leaves or overruns the line limit, or our own exit, just ends the talk.
        with closing(writer), suppress(ConnectionError, ValueError, asyncio.CancelledError):
            while request := await reader.readline():
                try:
                    answer = {"result": await _fill(seller, request, reader.at_eof)}
                except KioskError as error:
                    answer = {"error": type(error).__name__, "message": str(error)}
                writer.write(json.dumps(answer, default=str).encode() + b"\n")
                await writer.drain()

    path.unlink(missing_ok=True)
    listener = socket.socket(socket.AF_UNIX)
    with socket_address(path) as address:
        listener.bind(address)
    os.chmod(path, 0o600)  # nobody can connect before `listen`, so there is no gap
    give_to_folder_owner(path)
    server = await asyncio.start_unix_server(converse, sock=listener)
    try:
        yield
    finally:
        server.close()
        path.unlink(missing_ok=True)


async def _fill(seller: Seller, request: bytes, abandoned: Callable[[], bool]) -> object:
    match json.loads(request):
        case {"verb": "sell", "draws": int(draws), "terms": str(terms), "actor": str(actor)}:
            return asdict(await seller.sell(Order(draws, Terms.from_json(terms), actor), abandoned))
        case {"verb": "slip", "lines": list(lines), "actor": str(actor)}:
            return await seller.print_slip(lines, actor)
        case {"verb": "ruler", "actor": str(actor)}:
            return await seller.print_ruler(actor)
        case {"verb": "inspect"}:
            return asdict(await seller.inspect_printer())
    raise UsageError("The running kiosk doesn't know that request. Restart it after an upgrade.")
