"""What the printer's owner does for others, whether in this process or across the socket."""

from dataclasses import dataclass
from typing import Protocol

from kiosk.ledger.sales import Order
from kiosk.ledger.tickets import Ticket

DemoPaper = list[str]  # empty for a real printer, whose codes must show nowhere


@dataclass(frozen=True)
class Sale:
    ticket: Ticket
    paper: DemoPaper
    fault: str | None  # why the ticket is not known to have come out


@dataclass(frozen=True)
class Inspection:
    ready: bool
    words: str


class Counter(Protocol):
    async def sell(self, order: Order) -> Sale: ...

    async def print_slip(self, lines: list[str], actor: str) -> DemoPaper: ...

    async def print_ruler(self, actor: str) -> DemoPaper: ...

    async def inspect_printer(self) -> Inspection: ...
