"""Asking the office, and turning its refusals back into errors."""

import threading
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, Protocol, TypeVar

from pydantic import BaseModel, TypeAdapter

from kiosk.link.keys import Key
from kiosk.link.messages import Failure, Route, Unavailable

T = TypeVar("T")


class Wire(Protocol):
    def send(self, route: str, secret: str, body: bytes) -> tuple[int, bytes]:
        """Gives the HTTP status and the body, or raises `Unavailable`."""

    def close(self) -> None: ...


Connect = Callable[[str, str], Wire]  # from a URL and a fingerprint


def over_https(url: str, fingerprint: str) -> Wire:
    from kiosk.link.https import HttpsWire  # a kiosk that hasn't joined needn't load it

    return HttpsWire(url, fingerprint)


class OfficeLine:
    """It reads the key file for each request, so a running kiosk follows a `kiosk join`."""

    def __init__(self, key_file: Path, connect: Connect = over_https) -> None:
        self.key_file = key_file
        self._connect = connect
        self._wire: tuple[tuple[str, str], Wire] | None = None
        self._turn = threading.Lock()

    def ask(self, route: Route, request: BaseModel, answer: type[T], key: Key | None = None) -> T:
        if not (key := key or Key.load(self.key_file)):
            raise Unavailable(
                f"This terminal's key to its office, {self.key_file}, is missing. Get a new token "
                "from the office, and run `kiosk join`."
            )
        with self._turn:
            sent = request.model_dump_json().encode()
            status, body = self._wire_to(key).send(route, key.secret, sent)
        try:
            if status != 200:
                raise Failure.model_validate_json(body).as_error()
            found: T = adapter_for(answer).validate_json(body)
        except ValueError:
            raise Unavailable(f"The office gave an answer that can't be read ({status}).") from None
        return found

    def close(self) -> None:
        if self._wire:
            self._wire[1].close()

    def _wire_to(self, key: Key) -> Wire:
        if not self._wire or self._wire[0] != (key.url, key.fingerprint):
            self.close()
            self._wire = (key.url, key.fingerprint), self._connect(key.url, key.fingerprint)
        return self._wire[1]


adapter_for: Callable[[Any], TypeAdapter[Any]] = cache(TypeAdapter)
