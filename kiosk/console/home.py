"""The main menu, to which every visit returns."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from kiosk.console import quick_pick, showcase
from kiosk.console.checking import Checker
from kiosk.console.games.catalogue import Game
from kiosk.console.games.chance import Roll
from kiosk.console.staff.desk import Desk
from kiosk.console.staff.menu import StaffMenu
from kiosk.console.visit import Choice, InputEnded, Left, Menu, Status, Tone, Visit
from kiosk.errors import ASK_STAFF, KioskError
from kiosk.ledger.cash.refunds import Refund
from kiosk.ledger.pin import PinRefused
from kiosk.ledger.store import Ledger
from kiosk.link.line import OfficeLine
from kiosk.lottery.codes import CODE_LENGTH, code_in_scan, without_separators
from kiosk.selling.seller import Seller
from kiosk.text import whole_number

if TYPE_CHECKING:  # a kiosk that takes no cash needn't load it
    from kiosk.console.cashier import Cashier

log = logging.getLogger(__name__)

_REFUND, _QUICK_PICK, _CHECK, _RESULTS, _STAFF = 0, 1, 5, 6, 9


class Home:
    def __init__(
        self,
        visit: Visit,
        seller: Seller,
        ledger: Ledger,
        office: OfficeLine,
        games: list[Game],
        roll: Roll,
        name: str,
        cashier: "Cashier | None" = None,
    ) -> None:
        self._visit = visit
        self._seller = seller
        self._ledger = ledger
        self._title = name or "Lottery kiosk"
        self._games = {game.key: game for game in games}
        self._roll = roll
        self._cashier = cashier
        self._checker = Checker(ledger, office, cashier.redeem if cashier else self._send_to_staff)
        self._staff_menu = StaffMenu(
            Desk(visit, seller, ledger, office),
            lambda: cashier.till.status.for_staff if cashier else None,
        )
        self._is_paying = True  # rather than in a game, or in the staff menu
        self._pin_may_follow = False  # staff who were turned away may type it here, unawares
        seller.on_change(self._show_status)
        if cashier:
            cashier.till.watchers.append(self._show_status)
        self._show_status()

    async def run(self) -> None:
        """Until the input ends."""
        headline = partial(showcase.headline, self._seller)
        menu = Menu(self._title, self._choices, headline, is_home=True)
        with suppress(InputEnded):
            while True:
                try:
                    answer = await self._visit.choose(
                        replace(menu, hides_keys=self._pin_may_follow)
                    )
                    self._pin_may_follow &= len(answer) > 1
                    await self._serve_safely(answer)
                except Left:
                    self._pin_may_follow = False

    def _show_status(self) -> None:
        status = self._seller.status
        notices = self._cashier.notices() if self._cashier and self._is_paying else ()
        self._visit.set_status(Status(status.words, status.is_fault, notices, self._holds_cash))

    @property
    def _holds_cash(self) -> bool:
        return bool(self._cashier and self._seller.status.credit.cash)

    @contextmanager
    def _taking_no_money(self) -> Iterator[None]:
        with self._cashier.till.shut() if self._cashier else nullcontext():
            self._is_paying = False
            self._show_status()
            try:
                yield
            finally:
                self._is_paying = True
                self._show_status()

    def _payable(self) -> int:
        till = self._cashier and self._cashier.till
        return till.max_credit if till and (till.status.coins or till.status.notes) else 0

    async def _send_to_staff(self, refund: Refund) -> None:
        self._visit.say("That is a refund slip. Please take it to staff.")

    def _choices(self) -> list[Choice]:
        terms = self._seller.status.terms
        return [
            Choice(str(_QUICK_PICK), "Quick pick", quick_pick.game_facts(terms)),
            *(Choice(str(key), game.title, ("Play money",)) for key, game in self._games.items()),
            Choice(str(_CHECK), "Check a ticket"),
            Choice(str(_RESULTS), "Results and prizes"),
            *([Choice(str(_STAFF), "Staff")] if self._seller.status.has_pin else []),
            *([Choice(str(_REFUND), "Refund slip")] if self._holds_cash else []),
        ]

    async def _serve_safely(self, answer: str) -> None:
        try:
            await self._serve(answer)
        except (Left, InputEnded):
            raise
        except PinRefused as refusal:
            self._pin_may_follow = True
            while_true = self._visit.for_seconds(refusal.seconds)
            self._visit.say(str(refusal), tone=Tone.URGENT, while_true=while_true)
        except KioskError as error:
            log.error("%s", error)
            self._visit.say(f"Sorry, that can't be done just now. {ASK_STAFF}.", tone=Tone.URGENT)
        except Exception:  # a bug in one dialog must not stop the next customer's sale
            log.exception("A dialog failed")
            self._visit.say("Sorry, something went wrong. Please tell staff.", tone=Tone.URGENT)

    async def _serve(self, answer: str) -> None:
        key = whole_number(answer)
        if len(without_separators(answer)) == CODE_LENGTH or code_in_scan(answer):
            await self._checker.check_ticket(self._visit, answer)
        elif key == _QUICK_PICK:
            await quick_pick.quick_pick(self._visit, self._seller, self._payable)
        elif key in self._games:
            with self._taking_no_money():
                await self._games[key].play(self._visit, self._roll)
        elif key == _CHECK:
            await self._checker.check_ticket(self._visit)
        elif key == _RESULTS:
            await showcase.show_results(self._visit, self._seller, self._ledger)
        elif key == _STAFF and self._seller.status.has_pin:
            with self._taking_no_money():
                await self._staff_menu.run()
        elif key == _REFUND and self._cashier and self._holds_cash:
            await self._cashier.refund()
        else:
            keys = ", ".join(choice.key for choice in self._choices())
            self._visit.say(f"Please choose one of {keys}.")
