"""The games that the settings turn on, with their keys in the menu."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import partial

from config.schema import Settings
from kiosk.console.games import dice, high_low, mini_lottery
from kiosk.console.games.chance import Roll
from kiosk.console.visit import Visit
from kiosk.lottery.money import currency_sign


@dataclass(frozen=True)
class Game:
    key: int
    title: str
    dialog: Callable[[Visit, Roll], Awaitable[None]]

    @property
    def name(self) -> str:
        return self.title.lower()

    async def play(self, visit: Visit, roll: Roll) -> None:
        visit.begin(self.title, play_money=True)
        await self.dialog(visit, roll)


def games_in(settings: Settings) -> list[Game]:
    sign = currency_sign(settings.sales.currency)
    games = [
        Game(2, "High-low", partial(high_low.play, settings.high_low, sign)),
        Game(3, "Dice", partial(dice.play, settings.dice)),
        Game(4, "Mini-lottery", partial(mini_lottery.play, settings.mini_lottery, sign)),
    ]
    return [game for game in games if game.name in settings.console.games]
