"""Takes orders one at a time, and sees each through from its record to its paper."""

import asyncio
import logging
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import cache, partial
from random import Random

from drivers.link import now
from kiosk.errors import INTERNAL_ERROR, KioskError, NotReady, Refused, Uncertain
from kiosk.ledger import sales, tickets
from kiosk.ledger.cash import refunds
from kiosk.ledger.events import Slip, SlipStarted
from kiosk.ledger.joined.contact import Contact
from kiosk.ledger.joined.events import Joined
from kiosk.ledger.joined.membership import membership
from kiosk.ledger.mirror_keeper import MirrorKeeper
from kiosk.ledger.sales import Order
from kiosk.ledger.states import State
from kiosk.ledger.store import Ledger
from kiosk.ledger.tickets import Ticket
from kiosk.lottery.codes import new_code
from kiosk.lottery.numbers import FIRST_SEED, LAST_SEED
from kiosk.lottery.terms import Terms
from kiosk.selling import printer_notes
from kiosk.selling.layout import Layout
from kiosk.selling.policy import Policy
from kiosk.selling.press import Press
from kiosk.selling.print_service import DemoPaper, Inspection, Payback, Sale
from kiosk.selling.readiness import Obstacles, Readiness, SalesStatus
from kiosk.wording.cash import refund_slip_lines

log = logging.getLogger(__name__)

_READY_POLL_SECONDS = 1.0
_FAULT_POLL_SECONDS = 0.5
_MIRROR_SECONDS = 2.0
_STOP_SECONDS = 10.0  # enough for a ticket at the default speed; the unit allows 15


class Seller:
    def __init__(
        self,
        policy: Policy,
        layout: Layout,
        ledger: Ledger,
        press: Press,
        mirror_keeper: MirrorKeeper,
        random: Random,
        tear_off: Callable[[], DemoPaper],
    ) -> None:
        @cache
        def require_printable(terms: Terms, joined: Joined | None) -> None:
            press.require_printable(
                layout.for_member(joined).longest_ticket(terms, policy.max_rows)
            )

        require_printable(policy.terms, None)
        self.contact = Contact()
        self.policy = policy
        self.mirror_keeper = mirror_keeper
        self._own_layout = layout
        self._ledger = ledger
        self._press = press
        self._printer = press.printer
        self._readiness = Readiness(
            policy, ledger, press, mirror_keeper, self.contact, require_printable
        )
        self._random = random
        self._tear_off = tear_off
        self._turn = asyncio.Lock()  # first come, first served
        self._stopping = False
        # One thread, since each that ever hashes keeps scrypt's megabyte.
        self._hasher = ThreadPoolExecutor(1)

    @property
    def status(self) -> SalesStatus:
        return self._readiness.status

    @property
    def surveyed_at(self) -> float:
        return self._readiness.surveyed_at

    @property
    def _layout(self) -> Layout:
        return self._own_layout.for_member(self.status.joined)

    def reread_credit(self) -> None:
        self._readiness.reread_credit()

    def on_change(self, watcher: Callable[[], None]) -> None:
        self._readiness.watchers.append(watcher)

    def status_test(self) -> Callable[[], bool]:
        """Whether the credit, and whatever stops sales, are still as they are now."""
        then = self.status
        return lambda: (self.status.credit, self.status.for_staff) == (then.credit, then.for_staff)

    async def sell(self, order: Order, abandoned: Callable[[], bool] = lambda: False) -> Sale:
        self.policy.require_fitting(order)
        async with self._turn:
            self._require_running()
            try:
                sale = await self._fill(order, abandoned)
            except Exception as error:
                await self._readiness.survey(ask_printer=False)  # the screen must show a new fault
                if isinstance(error, KioskError):
                    raise
                log.exception("A sale failed")
                raise Uncertain(
                    f"{INTERNAL_ERROR}, and a ticket may have been issued. "
                    "See its log, and `kiosk tickets`."
                ) from error
            await self._readiness.survey(ask_printer=False)
            return sale

    async def print_slip(self, slip: Slip, lines: list[str], actor: str) -> DemoPaper:
        is_ruler = slip is Slip.RULER
        printable = list(map(self._press.encoder.printable, lines))
        layout = self._own_layout.for_member(membership(self._ledger))
        sheet = layout.ruler() if is_ruler else layout.slip(printable, self._ledger.now())
        self._press.require_printable(sheet)
        async with self._turn:
            self._require_running()
            obstacles = await self._refresh_obstacles()
            if obstacle := obstacles.to_a_ruler if is_ruler else obstacles.to_a_slip:
                raise obstacle
            async with self._press.printing() as after_stub:
                await asyncio.to_thread(self._ledger.record, SlipStarted(slip=slip), actor)
                # Before a ruler, staff put the forms in place. Cutting a stub off would move them.
                outcome = await self._press.print(None, lambda: sheet, after_stub and not is_ruler)
            await self._readiness.survey(ask_printer=False)
            if outcome.trouble:
                raise NotReady(outcome.trouble)
            return self._tear_off()

    async def refund_cash(self, actor: str) -> Payback | None:
        """Make the unspent cash a debt, if there is any, and print its slip if that can be done."""
        async with self._turn:
            self._require_running()
            obstacles = await self._refresh_obstacles()
            if obstacles.kiosk:
                raise obstacles.kiosk
            try:
                if not obstacles.to_a_slip:
                    return await self._print_refund(actor)
                refund = await asyncio.to_thread(refunds.issue, self._ledger, None, actor)
                return Payback(refund, [], is_out=False) if refund else None
            finally:
                await self._readiness.survey(ask_printer=False)

    async def inspect_printer(self) -> Inspection:
        async with self._turn:
            self._require_running()
            if self._ledger.paths.exists():
                obstacle = (await self._refresh_obstacles()).to_a_slip
            else:  # and a survey would make one
                await self._press.check()
                obstacle = self._readiness.printer_obstacle()
            slip_obstacle = str(obstacle) if obstacle else None
            if self._readiness.printer_obstacle():
                advice = self._printer.advice_on(self._printer.condition)
                return Inspection(False, advice, slip_obstacle, self.policy.terms)
            warnings = tuple(printer_notes.warnings(self._press))
            abilities = printer_notes.abilities(self._press)
            return Inspection(True, abilities, slip_obstacle, self.policy.terms, warnings)

    async def copy_trouble(self) -> str | None:
        return await asyncio.to_thread(self.mirror_keeper.update)

    async def refresh(self, at_once: bool = True) -> None:
        async with self._turn:
            await self._refresh_obstacles(at_once)

    async def watch(self) -> None:
        """Notice faults and mends while nobody is ordering."""
        while True:
            due = now() + _READY_POLL_SECONDS  # on the beat, since the till listens for it
            await self.refresh(at_once=False)
            online = self._printer.condition.online
            await asyncio.sleep(due - now() if online else _FAULT_POLL_SECONDS)

    async def keep_mirror(self) -> None:
        while True:
            await self.copy_trouble()
            await asyncio.sleep(_MIRROR_SECONDS)

    async def stop(self) -> None:
        """Finish the ticket under way, or record it as unconfirmed. Refuse those that wait."""
        self._stopping = True
        self._printer.hurry(_STOP_SECONDS)
        async with self._turn:
            await self._printer.close()

    def _require_running(self) -> None:
        if self._stopping:
            raise NotReady("The kiosk is stopping.")

    async def _refresh_obstacles(self, at_once: bool = True) -> Obstacles:
        return await self._readiness.survey(ask_printer=not self._stopping, at_once=at_once)

    async def _fill(self, order: Order, abandoned: Callable[[], bool]) -> Sale:
        await self._press.record()  # the first time, this makes the ledger, and so the salt
        if earlier := tickets.with_order(self._ledger, order.id):
            is_out = earlier.state in (State.PRINTED, State.SENT)
            return Sale(earlier, [], None if is_out else f"It is {earlier.state}.")

        code = new_code(self._random)
        # The hash takes about as long as the printer's answer, so the two overlap.
        hashing = self._hash_of(code)
        try:
            obstacle = (await self._refresh_obstacles()).to_a_sale
        finally:
            code_hash, member = await hashing
        if obstacle:
            raise obstacle
        self.policy.require_agreement(order, self.status.billboard.offer)
        if abandoned():
            raise Refused("The order was withdrawn while it waited.")

        async with self._press.printing() as after_stub:
            ticket, terms = await self._issue(order, code_hash, member)
            compose = partial(
                self._layout.ticket,
                *(ticket.number, ticket.rows, ticket.drawing, ticket.issued_at, terms, code),
            )
            outcome = await self._press.print(ticket.number, compose, after_stub)
        ticket = replace(ticket, state=outcome.state, interruption=outcome.cause)
        return Sale(ticket, self._tear_off(), outcome.trouble)

    async def _issue(
        self, order: Order, code_hash: bytes, member: int | None
    ) -> tuple[Ticket, Terms]:
        if self.policy.seed_from_clock:
            seed = int(self._ledger.now().timestamp())
        else:
            seed = self._random.randint(FIRST_SEED, LAST_SEED)
        terminal, demo = self._layout.terminal, self.policy.demo
        order = replace(order, terms=self.policy.terms)
        return await asyncio.to_thread(
            sales.issue, self._ledger, order, seed, code_hash, terminal, demo, member
        )

    async def _print_refund(self, actor: str) -> Payback | None:
        code = new_code(self._random)
        (code_hash, _), currency = await self._hash_of(code), self.status.terms.currency
        async with self._press.printing() as after_stub:
            if not (
                refund := await asyncio.to_thread(refunds.issue, self._ledger, code_hash, actor)
            ):
                return None
            lines = refund_slip_lines(refund, currency)
            compose = partial(self._layout.slip, lines, refund.issued_at, code)
            outcome = await self._press.print(None, compose, after_stub)
        return Payback(refund, self._tear_off(), is_out=not outcome.trouble)

    def _hash_of(self, code: str) -> asyncio.Future[tuple[bytes, int | None]]:
        loop = asyncio.get_running_loop()
        return loop.run_in_executor(self._hasher, tickets.hash_code, self._ledger, code)
