"""The office's HTTP, as an ASGI application.

A request is read whole on the event loop, within limits of size and time, before a thread is given
to it. So a slow or silent caller ties up nothing that others need.
"""

import asyncio
import json
import threading
import time
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar, get_args

from kiosk import __version__
from kiosk.errors import UsageError
from kiosk.ledger import journal
from kiosk.link import messages
from kiosk.link.messages import LARGEST_BODY, Route, TooLarge, Unavailable, WrongRelease
from kiosk.office.limits import Limits
from kiosk.office.service import Answer, Service, refusal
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
    def __init__(self, new_service: Callable[[], Service]) -> None:
        self._new_service = new_service
        self._own = threading.local()
        self._threads = ThreadPoolExecutor(_THREADS)
        self._limits = Limits(time.monotonic)

    async def __call__(self, scope: Message, receive: Receive, send: Send) -> None:
        try:
            status, body = await self._answer(scope, receive)
        except Exception as error:
            status, body = refusal(error)
        await send({"type": "http.response.start", "status": status, "headers": _HEADERS})
        await send({"type": "http.response.body", "body": body})

    async def _answer(self, scope: Message, receive: Receive) -> Answer:
        if scope["path"] == "/health":
            return await self._in_thread(_health)
        if not (route := _ROUTES.get(scope["path"])) or scope["method"] != "POST":
            return 404, refusal(UsageError("The office has no such page or request."))[1]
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
        def with_own_service() -> T:
            if not hasattr(self._own, "service"):
                self._own.service = self._new_service()
            return work(self._own.service)

        return await asyncio.get_running_loop().run_in_executor(self._threads, with_own_service)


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


async def _body(receive: Receive, announced: int) -> bytes:
    body = bytearray()
    try:
        async with asyncio.timeout(BODY_SECONDS):
            while max(announced, len(body)) <= LARGEST_BODY:
                message = await receive()
                body += message.get("body", b"")
                if not message.get("more_body") and len(body) <= LARGEST_BODY:
                    return bytes(body)
    except TimeoutError:
        raise Unavailable(f"The request took over {BODY_SECONDS} seconds to arrive.") from None
    raise TooLarge(f"A request has {LARGEST_BODY:,} bytes at most. Nothing was taken.")
