"""The office's HTTP, as an ASGI application.

A request is read whole on the event loop, within limits of size and time, before a thread is given
to it. So a slow or silent caller ties up nothing that others need.
"""

import asyncio
import json
import time
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar, get_args

from a2wsgi import WSGIMiddleware

from kiosk import __version__
from kiosk.errors import UsageError
from kiosk.ledger import journal
from kiosk.link import messages
from kiosk.link.messages import LARGEST_BODY, Route, TooLarge, Unavailable, WrongRelease
from kiosk.office.limits import Limits
from kiosk.office.service import Answer, Service, refusal
from kiosk.office.web.app import LARGEST_FORM, UPLOAD_PATH
from kiosk.text import whole_number

T = TypeVar("T")
Message = dict[str, Any]
Receive = Callable[[], Awaitable[Message]]
Send = Callable[[Message], Awaitable[None]]

BODY_SECONDS = 60
_THREADS = 4
_ROUTES = {f"/api/{route}": route for route in get_args(Route)}
_HEADERS = [(b"content-type", b"application/json"), (b"cache-control", b"no-store")]


class Api:
    def __init__(self, service: Callable[[], Service], pages: Any, takes_terminals: bool) -> None:
        """`service` gives the calling thread's own. `pages` is a WSGI application."""
        self._service = service
        self._pages: Any = WSGIMiddleware(pages, _THREADS)
        self._takes_terminals = takes_terminals
        self._threads = ThreadPoolExecutor(_THREADS)
        self._limits = Limits(time.monotonic)

    async def __call__(self, scope: Message, receive: Receive, send: Send) -> None:
        path = scope["path"]
        try:
            if path == "/health":
                status, body = await self._in_thread(_health)
            elif self._takes_terminals and path.startswith("/api/"):
                status, body = await self._answer(scope, receive)
            else:
                await self._pages(scope, await _for_pages(path, receive), send)
                return
        except Exception as error:
            status, body = refusal(error)
        await send({"type": "http.response.start", "status": status, "headers": _HEADERS})
        await send({"type": "http.response.body", "body": body})

    async def _answer(self, scope: Message, receive: Receive) -> Answer:
        if not (route := _ROUTES.get(scope["path"])) or scope["method"] != "POST":
            return 404, refusal(UsageError("The office has no such request."))[1]
        headers = {
            name.decode("latin-1"): text.decode("latin-1") for name, text in scope["headers"]
        }
        _require_same_protocol(headers.get(messages.PROTOCOL_HEADER.lower(), ""))
        secret = headers.get("authorization", "").removeprefix("Bearer ")
        if not self._limits.knows(secret):
            await self._in_thread(lambda service: service.require_known(route, secret))
        with self._limits.admitting(secret):
            body = await _body(receive, whole_number(headers.get("content-length", "")) or 0)
            return await self._in_thread(lambda service: service.answer(route, secret, body))

    async def _in_thread(self, work: Callable[[Service], T]) -> T:
        loop = asyncio.get_running_loop()
        return await loop.run_in_executor(self._threads, lambda: work(self._service()))


def _health(service: Service) -> Answer:
    journal.last_seq(service.ledger)  # which fails if the books can't be read
    return 200, json.dumps({"ok": True}).encode()


def _require_same_protocol(header: str) -> None:
    if (theirs := whole_number(header)) is None:
        raise UsageError(f"A request needs the header {messages.PROTOCOL_HEADER}.")
    if theirs != messages.PROTOCOL:
        older = "the office" if theirs > messages.PROTOCOL else "this terminal"
        raise WrongRelease(
            f"The office has release {__version__}, which can't work with this terminal's. "
            f"Upgrade {older}. Nothing is lost meanwhile."
        )


async def _for_pages(path: str, receive: Receive) -> Receive:
    """An upload is passed on as it comes, since its page reads it only for a manager."""
    if path == UPLOAD_PATH:
        return lambda: asyncio.wait_for(receive(), BODY_SECONDS)
    body = await _body(receive, 0, LARGEST_FORM)

    async def whole() -> Message:
        return {"type": "http.request", "body": body}

    return whole


async def _body(receive: Receive, announced: int, largest: int = LARGEST_BODY) -> bytes:
    body = bytearray()
    try:
        async with asyncio.timeout(BODY_SECONDS):
            while max(announced, len(body)) <= largest:
                message = await receive()
                body += message.get("body", b"")
                if not message.get("more_body") and len(body) <= largest:
                    return bytes(body)
    except TimeoutError:
        raise Unavailable(f"The request took over {BODY_SECONDS} seconds to arrive.") from None
    raise TooLarge(f"A request has {largest:,} bytes at most. Nothing was taken.")
