"""What stands in the way of a sale just now, for the seller, the screen and the log."""

import logging
from collections.abc import Callable
from dataclasses import dataclass, field

from drivers.printer.conditions import Condition
from kiosk.errors import (
    INTERNAL_ERROR,
    SEE_THE_LOG,
    KioskError,
    LedgerFault,
    NotReady,
    Refused,
    UsageError,
)
from kiosk.ledger import drawings, pausing
from kiosk.ledger.credit import Credit, credit_of
from kiosk.ledger.mirror_keeper import MirrorKeeper
from kiosk.ledger.store import Ledger
from kiosk.ledger.terminal import terminal_state
from kiosk.selling.policy import Policy
from kiosk.selling.press import Press

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class SalesStatus:
    """What the menu shows."""

    printer: Condition = Condition.CHECKING
    obstacle: str | None = None
    credit: Credit = field(default_factory=Credit)
    has_pin: bool = False

    @property
    def words(self) -> str:
        return f"Sales stopped. {self.obstacle}" if self.obstacle else self.printer.value


@dataclass(frozen=True)
class Obstacles:
    """From those that stop the most to those that stop only sales."""

    kiosk: KioskError | None = None
    printer: NotReady | None = None
    forms: NotReady | None = None
    rules: KioskError | None = None

    @property
    def to_a_ruler(self) -> KioskError | None:
        return self.kiosk or self.printer

    @property
    def to_a_slip(self) -> KioskError | None:
        return self.to_a_ruler or self.forms

    @property
    def to_a_sale(self) -> KioskError | None:
        return self.to_a_slip or self.rules


class Readiness:
    def __init__(self, policy: Policy, ledger: Ledger, press: Press, keeper: MirrorKeeper) -> None:
        self.status = SalesStatus()
        self.watchers: list[Callable[[], None]] = []
        self._policy = policy
        self._ledger = ledger
        self._press = press
        self._keeper = keeper

    async def survey(self, ask_printer: bool, at_once: bool = True) -> Obstacles:
        """By the ledger as it is now, and the printer's new answer or else its last one."""
        credit, has_pin, surprise = Credit(), False, None
        try:
            if ask_printer:
                await self._press.check(at_once)
            await self._press.record()
            with self._ledger.reading():
                self._ledger.require_room()
                state = terminal_state(self._ledger)
                forms = self._forms(state.print_interrupted)
                found = Obstacles(self._keeper.loss, self.printer_obstacle(), forms, self._rules())
                credit, has_pin = credit_of(self._ledger), bool(state.pin_hash)
        except LedgerFault as fault:
            found = Obstacles(fault)
        except Exception as error:  # out of service for as long as it lasts, not out of action
            found, surprise = Obstacles(Refused(SEE_THE_LOG, INTERNAL_ERROR)), error
        obstacle = found.to_a_sale
        condition = self._press.printer.condition
        status = SalesStatus(condition, obstacle.for_public if obstacle else None, credit, has_pin)
        self._publish(status, obstacle, surprise)
        return found

    def printer_obstacle(self) -> NotReady | None:
        printer = self._press.printer
        condition = printer.condition
        if condition is Condition.READY or (condition.online and self._policy.sell_when_low):
            return None
        return NotReady(printer.advice_on(condition), condition.value)

    def _publish(
        self, status: SalesStatus, obstacle: KioskError | None, surprise: Exception | None
    ) -> None:
        before, self.status = self.status, status
        if status.words != before.words:
            if obstacle:
                log.error("Sales stopped. %s", obstacle, exc_info=surprise)
            elif before.obstacle:
                log.info("Sales resumed. %s", status.printer.value)
            elif status.printer is Condition.PAPER_LOW:
                log.warning("%s", status.printer.value)
        if status != before:
            for watcher in self.watchers:
                watcher()

    def _forms(self, was_interrupted: bool) -> NotReady | None:
        if was_interrupted and self._policy.unmarked_forms:
            words = "The forms need lining up"
            return NotReady(f"{words}. Load them afresh, then run `kiosk align`.", words)
        return None

    def _rules(self) -> KioskError | None:
        try:
            pausing.require_not_paused(self._ledger)
            if not self._policy.demo and (drawing := drawings.open_drawing(self._ledger)):
                drawings.require_same_terms(drawing, self._policy.terms)
        except (Refused, UsageError) as error:
            return error
        return None
