"""Takes orders one at a time, and knows at each moment whether one could be filled."""

import asyncio
import logging
from collections.abc import Callable
from dataclasses import dataclass, replace
from random import Random

from drivers.printer.conditions import Condition
from drivers.printer.encoder import Unprintable
from drivers.printer.sheet import BUFFER_BYTES, Sheet
from kiosk.errors import KioskError, LedgerFault, NotReady, Refused, UsageError
from kiosk.ledger import drawings, prints, sales, staff
from kiosk.ledger.sales import Order
from kiosk.ledger.store import Ledger
from kiosk.lottery.codes import new_code
from kiosk.lottery.layout import Layout
from kiosk.lottery.numbers import FIRST_SEED, LAST_SEED
from kiosk.selling.counter import DemoPaper, Inspection, Sale
from kiosk.selling.policy import Policy
from kiosk.selling.press import Press

log = logging.getLogger(__name__)

_READY_POLL_SECONDS = 1.0
_FAULT_POLL_SECONDS = 0.5
_STOP_SECONDS = 4.0
_BUFFER_SPARE = 100  # for the questions that travel with a job


@dataclass(frozen=True)
class Obstacle:
    for_public: str
    error: KioskError


@dataclass(frozen=True)
class Standing:
    """What the menu shows."""

    printer: Condition = Condition.CHECKING
    obstacle: str | None = None
    credit: int = 0
    has_pin: bool = False

    @property
    def words(self) -> str:
        return f"Sales stopped. {self.obstacle}" if self.obstacle else self.printer.value


class Seller:
    def __init__(
        self,
        policy: Policy,
        layout: Layout,
        ledger: Ledger,
        press: Press,
        random: Random,
        tear_off: Callable[[], DemoPaper],
    ) -> None:
        self.policy = policy
        self.standing = Standing()
        self.watchers: list[Callable[[], None]] = []
        self._layout = layout
        self._ledger = ledger
        self._press = press
        self._printer = press.printer
        self._random = random
        self._tear_off = tear_off
        self._turn = asyncio.Lock()  # first come, first served
        self._stopping = False
        self._last_print: prints.Print | None = None
        self._stops_printing: Obstacle | None = None
        self._stops_sales: Obstacle | None = None
        self._require_printable(layout.longest_ticket(policy.terms, policy.max_rows))

    async def sell(self, order: Order, abandoned: Callable[[], bool] = lambda: False) -> Sale:
        self.policy.require_fitting(order)
        async with self._turn:
            code = new_code(self._random)
            # The hash takes about as long as the printer's answer, so the two overlap.
            hashing = asyncio.create_task(asyncio.to_thread(self._ledger.hash_code, code))
            try:
                await self._survey()
            finally:
                code_hash = await hashing
            _require_clear(self._stops_printing, self._stops_sales)
            if abandoned():
                raise Refused("The order was withdrawn while it waited.")
            try:
                ticket = await asyncio.to_thread(
                    sales.issue,
                    self._ledger,
                    order,
                    self._seed(),
                    code_hash,
                    self._layout.terminal,
                    self._layout.demo,
                )
            except LedgerFault as fault:
                self._press.give_up_on_print("The ledger failed")  # the commit may have survived
                self._publish(Obstacle(fault.for_public, fault))
                raise
            sheet = self._layout.ticket(
                ticket.number, ticket.rows, ticket.drawing, ticket.issued_at, order.terms, code
            )
            state, trouble = await self._press.print(sheet, self._last_print)
            cause = self._printer.condition.value if trouble else None
            await self._survey(ask_printer=False)
            return Sale(replace(ticket, state=state, interruption=cause), self._tear_off(), trouble)

    async def print_slip(self, lines: list[str], actor: str) -> DemoPaper:
        return await self._print_other(self._layout.slip(lines), actor, lines[0], realigns=False)

    async def print_ruler(self, actor: str) -> DemoPaper:
        return await self._print_other(self._layout.ruler(), actor, "Ruler", realigns=True)

    async def inspect_printer(self) -> Inspection:
        async with self._turn:
            await (self._survey() if self._ledger.exists() else self._press.check())
            if self._printer_obstacle() or not self._printer.kind:
                return Inspection(False, self._printer.advice)
            return Inspection(
                True, f"{self._printer.condition.value}; it {self._printer.kind.value}."
            )

    async def refresh(self) -> None:
        async with self._turn:
            await self._survey()

    async def watch(self) -> None:
        """Notice faults and mends while nobody is ordering."""
        while True:
            await self.refresh()
            online = self._printer.condition.online
            await asyncio.sleep(_READY_POLL_SECONDS if online else _FAULT_POLL_SECONDS)

    async def stop(self) -> None:
        """Finish the ticket under way, or record it as unconfirmed. Refuse those that wait."""
        self._stopping = True
        self._printer.hurry(_STOP_SECONDS)
        async with self._turn:
            await self._printer.close()

    def _seed(self) -> int:
        if self.policy.seed_from_clock:
            return int(self._ledger.now().timestamp())
        return self._random.randint(FIRST_SEED, LAST_SEED)

    async def _print_other(self, sheet: Sheet, actor: str, name: str, realigns: bool) -> DemoPaper:
        def begin() -> None:
            with self._ledger.writing():
                staff.record(self._ledger, staff.Action.SLIP, actor, name)
                prints.begin_print(self._ledger)

        self._require_printable(sheet)
        async with self._turn:
            await self._survey()
            _require_clear(self._stops_printing, None if realigns else self._misalignment())
            await asyncio.to_thread(begin)
            # Staff have just put the forms in place, and cutting off a stub would move them.
            _, trouble = await self._press.print(sheet, None if realigns else self._last_print)
            await self._survey(ask_printer=False)
            if trouble:
                raise NotReady(trouble)
            return self._tear_off()

    def _require_printable(self, sheet: Sheet) -> None:
        try:
            size = len(self._press.encoder.encode(sheet, clear_stub=True).data) + _BUFFER_SPARE
        except Unprintable as what:
            raise UsageError(
                f"This printer can't print {what}. Change ticket.footer, sales.currency or "
                "terminal, or name the printer's model in printer.profile."
            ) from None
        if size > BUFFER_BYTES:
            raise UsageError(
                f"That would take {size:,} bytes, but a printer's buffer holds {BUFFER_BYTES:,}. "
                "Shorten ticket.footer or ticket.form_lines, or lower MAX_ROWS."
            )

    async def _survey(self, ask_printer: bool = True) -> None:
        """Find what stands in the way of printing anything, and what only of selling."""
        if self._stopping:
            self._stops_printing = Obstacle("", NotReady("The kiosk is stopping."))
            return
        if ask_printer:
            await self._press.check()
        try:
            await self._press.record()
            with self._ledger.reading():
                self._ledger.require_room()
                self._last_print = prints.last_print(self._ledger)
                self._stops_sales = self._misalignment() or self._rules_obstacle()
                credit, has_pin = staff.credit(self._ledger), staff.has_pin(self._ledger)
        except LedgerFault as fault:
            self._publish(Obstacle(fault.for_public, fault))
        else:
            self._publish(self._printer_obstacle(), credit, has_pin)

    def _printer_obstacle(self) -> Obstacle | None:
        condition = self._printer.condition
        if condition is Condition.READY or (condition.online and self.policy.sell_when_low):
            return None
        return Obstacle(condition.value, NotReady(self._printer.advice))

    def _misalignment(self) -> Obstacle | None:
        if self.policy.unmarked_forms and self._last_print and self._last_print.was_interrupted:
            words = "The forms need lining up"
            return Obstacle(words, NotReady(f"{words}. Load them afresh, then run `kiosk align`."))
        return None

    def _rules_obstacle(self) -> Obstacle | None:
        try:
            staff.require_not_paused(self._ledger)
            if not self._layout.demo and (drawing := drawings.open_drawing(self._ledger)):
                drawings.require_same_terms(drawing, self.policy.terms)
        except Refused as error:
            return Obstacle("Staff have paused them", error)
        except UsageError as error:
            return Obstacle("The settings differ from the open drawing's", error)
        return None

    def _publish(
        self, stops_printing: Obstacle | None, credit: int = 0, has_pin: bool = False
    ) -> None:
        self._stops_printing = stops_printing
        obstacle = stops_printing or self._stops_sales
        standing = Standing(
            self._printer.condition, obstacle.for_public if obstacle else None, credit, has_pin
        )
        before, self.standing = self.standing, standing
        if standing.words != before.words:
            if obstacle:
                log.error("Sales stopped. %s", obstacle.error)
            elif standing.printer is Condition.PAPER_LOW:
                log.warning("%s", standing.words)
            elif before.printer is not Condition.CHECKING:
                log.info("Sales resumed. %s", standing.words)
        if standing != before:
            for watcher in self.watchers:
                watcher()


def _require_clear(*obstacles: Obstacle | None) -> None:
    for obstacle in filter(None, obstacles):
        raise obstacle.error
