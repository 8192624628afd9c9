"""What every staff dialog works with."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Concatenate, NoReturn, ParamSpec

from kiosk.console.visit import Question, T, Visit
from kiosk.ledger.events import Slip
from kiosk.ledger.store import Ledger
from kiosk.link.line import OfficeLine
from kiosk.lottery.terms import Terms
from kiosk.selling.seller import Seller

P = ParamSpec("P")

ACTOR = "staff menu"
_LAST_WORDS_SECONDS = 20


class HandedOver(Exception):
    """It is a customer's turn now, so the menu must not stay open."""


class Cancelled(Exception):
    pass


@dataclass(frozen=True)
class Desk:
    visit: Visit
    seller: Seller
    ledger: Ledger
    office: OfficeLine

    @property
    def terms(self) -> Terms:
        """Those on sale."""
        return self.seller.status.terms

    async def work(
        self, action: Callable[Concatenate[Ledger, P], T], *args: P.args, **kwargs: P.kwargs
    ) -> T:
        """On the ledger, in a thread."""
        return await self.one_moment(asyncio.to_thread(action, self.ledger, *args, **kwargs))

    async def one_moment(self, work: Awaitable[T]) -> T:
        return await self.visit.wait("One moment...", work, keep_keys=True)

    async def now(self) -> datetime:
        return await self.work(Ledger.now)

    async def refresh(self) -> None:
        await self.one_moment(self.seller.refresh())

    async def pick(self, prompt: str, options: Sequence[str], has_pages: bool = False) -> int:
        """Gives the place in `options`."""
        self.visit.say(*(f"{key}  {option}" for key, option in enumerate(options, 1)))
        question = Question(prompt, f"1-{len(options)}  0 cancel", 1, has_pages=has_pages)
        key = await self.visit.ask_number(question, range(len(options) + 1))
        if not key:
            raise Cancelled
        return key - 1

    async def pick_reason(self, *reasons: str) -> str:
        return reasons[await self.pick("Reason: ", reasons)]

    async def require_yes(self, prompt: str, has_pages: bool = False) -> None:
        if not await self.visit.confirm(prompt, has_pages):
            raise Cancelled

    async def print(self, slip: Slip, lines: Iterable[str]) -> None:
        printing = self.seller.print_slip(slip, list(lines), ACTOR)
        self.visit.show_paper(await self.visit.wait("Printing...", printing))

    async def offer_to_print(self, slip: Slip, lines: list[str]) -> None:
        if await self.visit.confirm("Print this?", has_pages=True):
            await self.print(slip, lines)

    async def hand_over(self, *last_words: str) -> NoReturn:
        """They show at the public's menu, so only briefly, and only while nothing else changes."""
        await self.refresh()
        tests = (self.seller.status_test(), self.visit.for_seconds(_LAST_WORDS_SECONDS))
        self.visit.say(*last_words, while_true=lambda: all(holds() for holds in tests))
        raise HandedOver
