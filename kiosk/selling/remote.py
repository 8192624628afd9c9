"""The print service's client."""

import asyncio
from pathlib import Path
from typing import Self

from kiosk.errors import LedgerFault, NotReady, Uncertain, UsageError
from kiosk.ledger import tickets
from kiosk.ledger.books import Books
from kiosk.ledger.events import Slip
from kiosk.ledger.sales import Order
from kiosk.selling.messages import Answer, Ask, Failure, PrintSlip, Request, Sell, T, socket_address
from kiosk.selling.print_service import CashInspection, DemoPaper, Inspection, Sale

_ANSWER_SECONDS = 120  # other orders may be ahead
_STOPPED = "The kiosk stopped answering."


class _HungUp(NotReady):
    """The kiosk ended the connection, and so will do no more for it."""


class _NoAnswer(NotReady):
    """The kiosk is silent, and may yet do what it was asked."""


class RemotePrintService:
    def __init__(
        self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter, books: Books
    ) -> None:
        self._reader = reader
        self._writer = writer
        self._books = books

    @classmethod
    async def connect(cls, path: Path, books: Books) -> Self | None:
        try:
            with socket_address(path) as address:
                return cls(*await asyncio.open_unix_connection(address), books)
        except OSError:
            return None

    def close(self) -> None:
        self._writer.close()

    async def sell(self, order: Order) -> Sale:
        try:
            return await self._ask(Sell(order=order), Answer[Sale])
        except (_HungUp, _NoAnswer) as loss:
            return self._settle(order, is_over=isinstance(loss, _HungUp))

    async def print_slip(self, slip: Slip, lines: list[str], actor: str) -> DemoPaper:
        return await self._ask(PrintSlip(slip=slip, lines=lines, actor=actor), Answer[DemoPaper])

    async def inspect_printer(self) -> Inspection:
        return await self._ask(Ask(verb="inspect_printer"), Answer[Inspection])

    async def inspect_cash(self) -> CashInspection | None:
        """None if the running kiosk takes none."""
        return await self._ask(Ask(verb="inspect_cash"), Answer[CashInspection | None])

    async def copy_trouble(self) -> str | None:
        return await self._ask(Ask(verb="copy_trouble"), Answer[str | None])

    def _settle(self, order: Order, is_over: bool) -> Sale:
        """With no answer, the ledger tells by the order's id whether there is a ticket."""
        unknown = Uncertain(
            f"{_STOPPED} A ticket may have been issued: look at `kiosk tickets` before "
            "ordering again."
        )
        try:
            ticket = tickets.with_order(self._books, order.id)
        except LedgerFault as fault:
            raise unknown from fault
        if ticket:
            return Sale(ticket, [], _STOPPED)
        raise NotReady(f"{_STOPPED} No ticket was issued.") if is_over else unknown

    async def _ask(self, request: Sell | PrintSlip | Ask, expected: type[Answer[T]]) -> T:
        try:
            self._writer.write(Request(request=request).as_line())
            line = await asyncio.wait_for(self._reader.readuntil(), _ANSWER_SECONDS)
        except TimeoutError as error:
            raise _NoAnswer(_STOPPED) from error
        except (OSError, asyncio.IncompleteReadError) as error:
            raise _HungUp(_STOPPED) from error
        try:
            answer = expected.model_validate_json(line).answer
        except ValueError as error:
            raise UsageError("The running kiosk is of another release. Restart it.") from error
        if isinstance(answer, Failure):
            raise answer.as_error()
        return answer
