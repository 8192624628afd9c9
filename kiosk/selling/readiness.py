"""What stands in the way of a sale just now, for the seller, the screen and the log."""

import asyncio
import logging
import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace

from drivers.printer.conditions import Condition
from kiosk.errors import (
    SEE_THE_LOG,
    KioskError,
    LedgerFault,
    NotReady,
    Refused,
    UsageError,
)
from kiosk.ledger import drawings, offers, pausing, timekeeping
from kiosk.ledger.credit import Credit, credit_of
from kiosk.ledger.joined.contact import Contact, require_in_touch
from kiosk.ledger.joined.events import Joined
from kiosk.ledger.mirror_keeper import MirrorKeeper
from kiosk.ledger.notices import Billboard
from kiosk.ledger.offers import Offer, SalesShut
from kiosk.ledger.store import Ledger
from kiosk.lottery.terms import Terms
from kiosk.selling.outlook import Outlook, outlook_now
from kiosk.selling.policy import Policy
from kiosk.selling.press import Press

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class SalesStatus:
    """What the menu shows."""

    billboard: Billboard
    printer: Condition = Condition.CHECKING
    obstacle: str | None = None  # in words for the public
    for_staff: str | None = None  # the same, with its remedy
    is_fault: bool = False  # rather than the schedule
    credit: Credit = field(default_factory=Credit)
    has_pin: bool = False
    joined: Joined | None = None
    is_known: bool = True  # false until the ledger has been read, and when it can't be

    @property
    def terms(self) -> Terms:
        """Those on sale."""
        return self.billboard.offer.terms

    @property
    def sells_for_money(self) -> bool:
        return self.is_known and not self.obstacle and bool(self.terms.row_price)

    @property
    def words(self) -> str:
        return self._words_on(self.obstacle)

    @property
    def staff_words(self) -> str:
        return self._words_on(self.for_staff)

    def _words_on(self, obstacle: str | None) -> str:
        return f"Sales stopped. {obstacle}" if self.is_fault else obstacle or self.printer.value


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
    def __init__(
        self,
        policy: Policy,
        ledger: Ledger,
        press: Press,
        keeper: MirrorKeeper,
        contact: Contact,
        require_printable: Callable[[Terms, Joined | None], None],
    ) -> None:
        self._unknown = SalesStatus(Billboard(Offer(0, policy.terms, is_new=True)), is_known=False)
        self.status = self._unknown
        self.surveyed_at = -math.inf  # by the loop's clock
        self.watchers: list[Callable[[], None]] = []
        self._policy = policy
        self._ledger = ledger
        self._press = press
        self._keeper = keeper
        self._contact = contact
        self._require_printable = require_printable
        self._outlook: Outlook | None = None

    async def survey(self, ask_printer: bool, at_once: bool = True) -> Obstacles:
        """By the ledger as it is now, and the printer's new answer or else its last one."""
        status, surprise = self._unknown, None
        try:
            if ask_printer:
                await self._press.check(at_once)
            await self._press.record()
            found, status, is_due_to_close = self._read_ledger()
            if is_due_to_close:
                await asyncio.to_thread(drawings.close_if_due, self._ledger, 0)
                found, status, _ = self._read_ledger()
        except LedgerFault as fault:
            found = Obstacles(fault)
        except Exception as error:  # out of service for as long as it lasts, not out of action
            found, surprise = Obstacles(Refused(SEE_THE_LOG)), error
        status = replace(status, printer=self._press.printer.condition)
        if obstacle := found.to_a_sale:
            is_fault = not isinstance(obstacle, SalesShut)
            status = replace(
                status, obstacle=obstacle.for_public, for_staff=str(obstacle), is_fault=is_fault
            )
        self.surveyed_at = asyncio.get_running_loop().time()
        self._publish(status, surprise)
        return found

    def reread_credit(self) -> None:
        """Without waiting for the printer. The next survey reports a ledger that fails."""
        with suppress(LedgerFault):
            self._publish(replace(self.status, credit=credit_of(self._ledger)), None)

    def printer_obstacle(self) -> NotReady | None:
        printer = self._press.printer
        condition = printer.condition
        if condition is Condition.READY or (condition.online and self._policy.sell_when_low):
            return None
        return NotReady(printer.advice_on(condition), condition.value)

    def _read_ledger(self) -> tuple[Obstacles, SalesStatus, bool]:
        """Also gives whether the open drawing has reached its cutoff."""
        ledger = self._ledger
        with ledger.reading():
            ledger.require_room()
            outlook = outlook_now(ledger, self._policy, self._contact.sales, self._outlook)
            self._outlook = outlook
            billboard, offer = outlook.billboard, outlook.billboard.offer
            forms, rules = self._forms(outlook.state.print_interrupted), self._rules(outlook)
            if rules and offer.terms.schedule and not timekeeping.is_believable(ledger):
                billboard = replace(billboard, jackpot=None, is_to_come=False)
            is_due = (offer.is_new or offer.is_shut) and drawings.due_to_close(ledger)
        found = Obstacles(self._keeper.loss, self.printer_obstacle(), forms, rules)
        status = SalesStatus(
            billboard,
            credit=outlook.credit,
            has_pin=bool(outlook.state.pin_hash),
            joined=outlook.joined,
        )
        return found, status, bool(is_due) and not found.kiosk

    def _publish(self, status: SalesStatus, surprise: Exception | None) -> None:
        before, self.status = self.status, status
        if status.staff_words != before.staff_words:
            if status.is_fault:
                log.error("%s", status.staff_words, exc_info=surprise)
            elif status.obstacle:
                log.info("%s", status.staff_words)
            elif before.obstacle:
                log.info("Sales resumed. %s", status.printer.value)
            elif status.printer is Condition.PAPER_LOW:
                log.warning("%s", status.printer.value)
        if status != before:
            for watcher in self.watchers:
                watcher()

    def _forms(self, was_interrupted: bool) -> NotReady | None:
        if was_interrupted and self._policy.unmarked_forms:
            return NotReady(
                "The forms need lining up. Load them afresh, then print the ruler, from the staff "
                "menu or with `kiosk align`."
            )
        return None

    def _rules(self, outlook: Outlook) -> KioskError | None:
        offer = outlook.billboard.offer
        try:
            pausing.require_not_paused(self._ledger)
            if outlook.joined:
                self._policy.require_fit_to_join()
                require_in_touch(self._ledger, outlook.heard, self._contact)
            offers.require_on_sale(self._ledger, offer, self._policy.terms)
            self._require_printable(offer.terms, outlook.joined)
        except (Refused, UsageError) as error:
            return error
        return None
