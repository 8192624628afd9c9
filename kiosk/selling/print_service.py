"""What the printer's owner does for others, whether in this process or across the socket."""

from dataclasses import dataclass
from typing import Protocol

from kiosk.ledger.cash.refunds import Refund
from kiosk.ledger.events import Slip
from kiosk.ledger.sales import Order
from kiosk.ledger.tickets import Ticket
from kiosk.lottery.terms import Terms

DemoPaper = list[str]  # empty for a real printer, whose codes must show nowhere


@dataclass(frozen=True)
class Sale:
    ticket: Ticket
    paper: DemoPaper
    fault: str | None  # why the ticket is not known to have come out


@dataclass(frozen=True)
class Payback:
    refund: Refund
    paper: DemoPaper
    is_out: bool  # whether its slip is known to have come out


@dataclass(frozen=True)
class Inspection:
    """How the printer's owner finds things."""

    is_ready: bool
    words: str
    slip_obstacle: str | None  # why no slip could be printed now
    terms: Terms  # from its settings
    warnings: tuple[str, ...] = ()


@dataclass(frozen=True)
class CashInspection:
    found: str
    trouble: str | None


class PrintService(Protocol):
    async def sell(self, order: Order) -> Sale:
        """An order whose id is already in the ledger gives that ticket, and prints nothing."""

    async def print_slip(self, slip: Slip, lines: list[str], actor: str) -> DemoPaper:
        """A ruler has no lines of its own."""

    async def inspect_printer(self) -> Inspection: ...

    async def copy_trouble(self) -> str | None:
        """Why the mirror's copy is not being kept, as the printer's owner finds it."""
