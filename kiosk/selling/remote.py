"""The print service's client. Each request and each answer is a line of JSON."""

import asyncio
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from datetime import datetime
from pathlib import Path
from typing import Any, Self

from kiosk.errors import KioskError, NotReady, Uncertain
from kiosk.ledger.sales import Order
from kiosk.ledger.states import State
from kiosk.ledger.tickets import Ticket
from kiosk.selling.counter import DemoPaper, Inspection, Sale

_ANSWER_SECONDS = 120  # other orders may be ahead
_LONGEST_ADDRESS = 100
_ERRORS = {kind.__name__: kind for kind in KioskError.__subclasses__()}


@contextmanager
def socket_address(path: Path) -> Iterator[str]:
    """A name for the socket that fits the kernel's limit, however deep the state folder is."""
    if len(os.fsencode(path)) <= _LONGEST_ADDRESS:
        yield str(path)
        return
    folder = os.open(path.parent, os.O_RDONLY)
    try:
        yield f"/proc/self/fd/{folder}/{path.name}"
    finally:
        os.close(folder)


class RemoteCounter:
    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._reader = reader
        self._writer = writer

    @classmethod
    async def connect(cls, path: Path) -> Self | None:
        try:
            with socket_address(path) as address:
                return cls(*await asyncio.open_unix_connection(address))
        except OSError:
            return None

    def close(self) -> None:
        self._writer.close()

    async def sell(self, order: Order) -> Sale:
        sale = await self._ask("sell", **asdict(order) | {"terms": order.terms.to_json()})
        fields = sale["ticket"]
        fields |= {"state": State(fields["state"])}
        fields |= {"issued_at": datetime.fromisoformat(fields["issued_at"])}
        return Sale(Ticket(**fields), sale["paper"], sale["fault"])

    async def print_slip(self, lines: list[str], actor: str) -> DemoPaper:
        return list(await self._ask("slip", lines=lines, actor=actor))

    async def print_ruler(self, actor: str) -> DemoPaper:
        return list(await self._ask("ruler", actor=actor))

    async def inspect_printer(self) -> Inspection:
        return Inspection(**await self._ask("inspect"))

    async def _ask(self, verb: str, **fields: object) -> Any:
        if self._reader.at_eof():
            raise NotReady("The kiosk has stopped.")
        try:
            self._writer.write(json.dumps({"verb": verb, **fields}).encode() + b"\n")
            answer = json.loads(await asyncio.wait_for(self._reader.readline(), _ANSWER_SECONDS))
        except (OSError, ValueError) as error:
            if verb != "sell":
                raise NotReady("The kiosk stopped answering.") from error
            raise Uncertain(
                "The kiosk stopped answering, so a ticket may have been issued. "
                "Look at `kiosk tickets` before ordering again."
            ) from error
        if "error" in answer:
            raise _ERRORS[answer["error"]](answer["message"])
        return answer["result"]
