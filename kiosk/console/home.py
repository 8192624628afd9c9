"""The main menu, to which every visit returns."""

import logging
from contextlib import suppress
from dataclasses import replace

from kiosk.console import art, quick_pick
from kiosk.console.checking import Checker
from kiosk.console.games.catalogue import Game
from kiosk.console.games.chance import Roll
from kiosk.console.staff_menu import StaffMenu
from kiosk.console.visit import Choice, InputEnded, Left, Menu, Status, Visit
from kiosk.errors import KioskError, LedgerFault
from kiosk.ledger.pin import PinRefused
from kiosk.ledger.store import Ledger
from kiosk.lottery.codes import CODE_LENGTH, code_in_scan, without_separators
from kiosk.selling.seller import Seller
from kiosk.text import whole_number

log = logging.getLogger(__name__)

_QUICK_PICK, _CHECK, _STAFF = 1, 5, 9


class Home:
    def __init__(
        self,
        visit: Visit,
        seller: Seller,
        ledger: Ledger,
        games: list[Game],
        roll: Roll,
    ) -> None:
        self._visit = visit
        self._seller = seller
        self._games = {game.key: game for game in games}
        self._roll = roll
        self._checker = Checker(ledger)
        self._staff_menu = StaffMenu(visit, seller, ledger)
        self._pin_may_follow = False  # staff who were turned away may type it here, unawares
        seller.on_change(self._show_status)
        self._show_status()

    async def run(self) -> None:
        """Until the input ends."""
        terms = self._seller.policy.terms
        emblem = art.large(f"{terms.num_nums}/{terms.max_val}", 38)
        menu = Menu("Lottery kiosk", self._choices, emblem, is_home=True)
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
        self._visit.set_status(Status(status.words, is_fault=bool(status.obstacle)))

    def _choices(self) -> list[Choice]:
        return [
            Choice(str(_QUICK_PICK), "Quick pick", tuple(quick_pick.facts(self._seller))),
            *(Choice(str(key), game.title, ("Play money",)) for key, game in self._games.items()),
            Choice(str(_CHECK), "Check a ticket"),
            *([Choice(str(_STAFF), "Staff")] if self._seller.status.has_pin else []),
        ]

    async def _serve_safely(self, answer: str) -> None:
        try:
            await self._serve(answer)
        except (Left, InputEnded):
            raise
        except LedgerFault as fault:
            log.error("%s", fault)
            self._visit.say(f"{fault.public_sentence} Please fetch staff.", urgent=True)
        except KioskError as error:
            self._pin_may_follow = isinstance(error, PinRefused)
            self._visit.say(str(error), urgent=True)
        except Exception:  # a bug in one dialog must not stop the next customer's sale
            log.exception("A dialog failed")
            self._visit.say("Sorry, something went wrong. Please tell staff.", urgent=True)

    async def _serve(self, answer: str) -> None:
        key = whole_number(answer)
        if len(without_separators(answer)) == CODE_LENGTH or code_in_scan(answer):
            await self._checker.check_ticket(self._visit, answer)
        elif key == _QUICK_PICK:
            await quick_pick.quick_pick(self._visit, self._seller)
        elif key in self._games:
            await self._games[key].play(self._visit, self._roll)
        elif key == _CHECK:
            await self._checker.check_ticket(self._visit)
        elif key == _STAFF and self._seller.status.has_pin:
            await self._staff_menu.run()
        else:
            keys = ", ".join(choice.key for choice in self._choices())
            self._visit.say(f"Please choose one of {keys}.")
