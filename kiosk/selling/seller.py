"""Takes orders one at a time, and sees each through from its record to its paper."""

import asyncio
from collections.abc import Callable
from dataclasses import replace
from random import Random

from drivers.printer.sheet import Sheet
from kiosk.errors import LedgerFault, NotReady, Refused
from kiosk.ledger import prints, sales, staff
from kiosk.ledger.sales import Order
from kiosk.ledger.store import Ledger
from kiosk.ledger.tickets import Ticket
from kiosk.lottery.codes import new_code
from kiosk.lottery.layout import Layout
from kiosk.lottery.numbers import FIRST_SEED, LAST_SEED
from kiosk.selling.counter import DemoPaper, Inspection, Sale
from kiosk.selling.policy import Policy
from kiosk.selling.press import Press
from kiosk.selling.readiness import Obstacles, Readiness, Standing

_READY_POLL_SECONDS = 1.0
_FAULT_POLL_SECONDS = 0.5
_STOP_SECONDS = 4.0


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
        press.require_printable(layout.longest_ticket(policy.terms, policy.max_rows))
        self.policy = policy
        self._layout = layout
        self._ledger = ledger
        self._press = press
        self._printer = press.printer
        self._readiness = Readiness(policy, ledger, press)
        self._random = random
        self._tear_off = tear_off
        self._turn = asyncio.Lock()  # first come, first served
        self._stopping = False

    @property
    def standing(self) -> Standing:
        return self._readiness.standing

    def on_change(self, watcher: Callable[[], None]) -> None:
        self._readiness.watchers.append(watcher)

    async def sell(self, order: Order, abandoned: Callable[[], bool] = lambda: False) -> Sale:
        self.policy.require_fitting(order)
        async with self._turn:
            code = new_code(self._random)
            # The hash takes about as long as the printer's answer, so the two overlap.
            hashing = asyncio.create_task(asyncio.to_thread(self._ledger.hash_code, code))
            try:
                obstacles = await self._look()
            finally:
                code_hash = await hashing
            if obstacles.to_a_sale:
                raise obstacles.to_a_sale
            if abandoned():
                raise Refused("The order was withdrawn while it waited.")

            after_stub = prints.left_a_stub(self._ledger)
            ticket = await self._issue(order, code_hash)
            sheet = self._layout.ticket(
                ticket.number, ticket.rows, ticket.drawing, ticket.issued_at, order.terms, code
            )
            state, trouble = await self._press.print(sheet, after_stub)
            cause = self._printer.condition.value if trouble else None
            await self._readiness.survey()
            return Sale(replace(ticket, state=state, interruption=cause), self._tear_off(), trouble)

    async def print_slip(self, lines: list[str], actor: str) -> DemoPaper:
        sheet = self._layout.slip([self._press.encoder.printable(line) for line in lines])
        async with self._turn:
            if obstacle := (await self._look()).to_a_slip:
                raise obstacle
            return await self._print_other(sheet, lines[0], actor, prints.left_a_stub(self._ledger))

    async def print_ruler(self, actor: str) -> DemoPaper:
        async with self._turn:
            if obstacle := (await self._look()).to_a_ruler:
                raise obstacle
            # Staff have just put the forms in place, and cutting off a stub would move them.
            return await self._print_other(self._layout.ruler(), "Ruler", actor, after_stub=False)

    async def inspect_printer(self) -> Inspection:
        async with self._turn:
            await (self._look() if self._ledger.exists() else self._press.check())
            kind = self._printer.kind
            if self._readiness.printer_obstacle() or not kind:
                return Inspection(False, self._printer.advice)
            return Inspection(True, f"{self._printer.condition.value}; it {kind.value}.")

    async def refresh(self) -> None:
        async with self._turn:
            await self._look()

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

    async def _look(self) -> Obstacles:
        if self._stopping:
            return Obstacles(printer=NotReady("The kiosk is stopping."))
        await self._press.check()
        return await self._readiness.survey()

    async def _issue(self, order: Order, code_hash: bytes) -> Ticket:
        if self.policy.seed_from_clock:
            seed = int(self._ledger.now().timestamp())
        else:
            seed = self._random.randint(FIRST_SEED, LAST_SEED)
        terminal, demo = self._layout.terminal, self.policy.demo
        try:
            return await asyncio.to_thread(
                sales.issue, self._ledger, order, seed, code_hash, terminal, demo
            )
        except LedgerFault as fault:
            self._press.give_up_on_print("The ledger failed")  # the commit may have survived
            self._readiness.publish(fault)
            raise

    async def _print_other(
        self, sheet: Sheet, name: str, actor: str, after_stub: bool
    ) -> DemoPaper:
        def begin() -> None:
            with self._ledger.writing():
                staff.record(self._ledger, staff.Action.SLIP, actor, name)
                prints.begin_print(self._ledger)

        self._press.require_printable(sheet)
        await asyncio.to_thread(begin)
        _, trouble = await self._press.print(sheet, after_stub)
        await self._readiness.survey()
        if trouble:
            raise NotReady(trouble)
        return self._tear_off()
