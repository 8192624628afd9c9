"""What stands in the way of a sale just now, for the seller, the screen and the log."""

import logging
from collections.abc import Callable
from dataclasses import dataclass

from drivers.printer.conditions import Condition
from kiosk.errors import KioskError, LedgerFault, NotReady, Refused, UsageError
from kiosk.ledger import drawings, prints, staff
from kiosk.ledger.store import Ledger
from kiosk.selling.policy import Policy
from kiosk.selling.press import Press

log = logging.getLogger(__name__)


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


@dataclass(frozen=True)
class Obstacles:
    """From those that stop the most to those that stop only sales."""

    ledger: LedgerFault | None = None
    printer: NotReady | None = None
    forms: NotReady | None = None
    rules: KioskError | None = None

    @property
    def to_a_ruler(self) -> KioskError | None:
        return self.ledger or self.printer

    @property
    def to_a_slip(self) -> KioskError | None:
        return self.to_a_ruler or self.forms

    @property
    def to_a_sale(self) -> KioskError | None:
        return self.to_a_slip or self.rules


class Readiness:
    def __init__(self, policy: Policy, ledger: Ledger, press: Press) -> None:
        self.standing = Standing()
        self.watchers: list[Callable[[], None]] = []
        self._policy = policy
        self._ledger = ledger
        self._press = press

    async def survey(self) -> Obstacles:
        """By the printer's last answer, and the ledger as it is now."""
        try:
            await self._press.record()
            with self._ledger.reading():
                self._ledger.require_room()
                found = Obstacles(None, self.printer_obstacle(), self._forms(), self._rules())
                credit, has_pin = staff.credit(self._ledger), staff.has_pin(self._ledger)
        except LedgerFault as fault:
            found, credit, has_pin = Obstacles(fault), 0, False
        self.publish(found.to_a_sale, credit, has_pin)
        return found

    def printer_obstacle(self) -> NotReady | None:
        printer = self._press.printer
        condition = printer.condition
        if condition is Condition.READY or (condition.online and self._policy.sell_when_low):
            return None
        return NotReady(printer.advice, condition.value)

    def publish(self, obstacle: KioskError | None, credit: int = 0, has_pin: bool = False) -> None:
        condition, before = self._press.printer.condition, self.standing
        self.standing = Standing(
            condition, obstacle.for_public if obstacle else None, credit, has_pin
        )
        if self.standing.words != before.words:
            if obstacle:
                log.error("Sales stopped. %s", obstacle)
            elif before.obstacle:
                log.info("Sales resumed. %s", condition.value)
            elif condition is Condition.PAPER_LOW:
                log.warning("%s", condition.value)
        if self.standing != before:
            for watcher in self.watchers:
                watcher()

    def _forms(self) -> NotReady | None:
        last = prints.last_print(self._ledger) if self._policy.unmarked_forms else None
        if last and last.was_interrupted:
            words = "The forms need lining up"
            return NotReady(f"{words}. Load them afresh, then run `kiosk align`.", words)
        return None

    def _rules(self) -> KioskError | None:
        try:
            staff.require_not_paused(self._ledger)
            if not self._policy.demo and (drawing := drawings.open_drawing(self._ledger)):
                drawings.require_same_terms(drawing, self._policy.terms)
        except (Refused, UsageError) as error:
            return error
        return None
