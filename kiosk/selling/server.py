"""The print service's socket, through which commands reach the running kiosk's printer."""

import asyncio
import logging
import os
import socket
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, closing, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from pydantic import ValidationError

from kiosk.errors import SEE_THE_LOG, KioskError, NotReady, Uncertain, UsageError
from kiosk.files import give_to_folder_owner
from kiosk.selling.messages import Answer, Ask, Failure, PrintSlip, Request, Sell, socket_address
from kiosk.selling.seller import Seller

if TYPE_CHECKING:  # a kiosk that takes no cash needn't load it
    from kiosk.selling.till import Till

log = logging.getLogger(__name__)

MOST_CLIENTS = 64  # each takes a descriptor, and the loop can wait on only the first 1,024


@asynccontextmanager
async def serving(seller: Seller, path: Path, till: "Till | None" = None) -> AsyncIterator[None]:
    """For the printer's owner, so a socket already at `path` is a dead owner's."""
    path.unlink(missing_ok=True)
    listener = socket.socket(socket.AF_UNIX)
    with socket_address(path) as address:
        listener.bind(address)
    os.chmod(path, 0o600)  # nobody can connect before `listen`, so there is no gap
    give_to_folder_owner(path)
    server = await asyncio.start_unix_server(
        _Clients(seller, till).converse, sock=listener, backlog=MOST_CLIENTS
    )
    try:
        yield
    finally:
        server.close()
        path.unlink(missing_ok=True)


class _Clients:
    def __init__(self, seller: Seller, till: "Till | None") -> None:
        self._seller = seller
        self._till = till
        self._idle: dict[asyncio.Task[object], None] = {}  # the longest idle first
        self._busy = 0

    async def converse(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        # A client that leaves, overruns the line limit or is sent away just ends the talk.
        with closing(writer), suppress(ConnectionError, ValueError, asyncio.CancelledError):
            while line := await self._next_request(reader):
                answer = await self._answer(line, reader.at_eof)
                writer.write(Answer[object](answer=answer).as_line())
                await writer.drain()

    async def _next_request(self, reader: asyncio.StreamReader) -> bytes:
        if len(self._idle) >= MOST_CLIENTS:
            longest_idle = next(iter(self._idle))
            del self._idle[longest_idle]
            longest_idle.cancel()
        task = asyncio.current_task()
        assert task
        self._idle[task] = None
        try:
            return await reader.readline()
        finally:
            self._idle.pop(task, None)

    async def _answer(self, line: bytes, abandoned: Callable[[], bool]) -> object:
        self._busy += 1
        try:
            if self._busy > MOST_CLIENTS:
                raise NotReady(f"{MOST_CLIENTS} commands are already waiting for the printer.")
            return await self._carry_out(line, abandoned)
        except KioskError as error:
            return Failure.of(error)
        except Exception:  # one bad request must not end the kiosk
            log.exception("A command's request failed")
            return Failure.of(Uncertain(SEE_THE_LOG))
        finally:
            self._busy -= 1

    async def _carry_out(self, line: bytes, abandoned: Callable[[], bool]) -> object:
        try:
            request = Request.model_validate_json(line).request
        except ValidationError:
            raise UsageError(
                "The running kiosk doesn't know that request. Restart it after an upgrade."
            ) from None
        match request:
            case Sell():
                return await self._seller.sell(request.order, abandoned)
            case PrintSlip():
                return await self._seller.print_slip(request.slip, request.lines, request.actor)
            case Ask(verb="inspect_printer"):
                return await self._seller.inspect_printer()
            case Ask(verb="inspect_cash"):
                return await self._till.inspect() if self._till else None
            case Ask():
                return await self._seller.copy_trouble()
