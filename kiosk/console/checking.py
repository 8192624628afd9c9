"""A customer checks a ticket by its code, or gives a refund slip's."""

import asyncio
import math
from collections.abc import Awaitable, Callable
from datetime import datetime
from functools import partial

from kiosk.console import art
from kiosk.console.visit import Panel, Question, T, Tone, Visit
from kiosk.errors import UsageError
from kiosk.ledger.cash.refunds import Refund
from kiosk.ledger.claims import Verdict
from kiosk.ledger.office.sightings import TooManyGuesses
from kiosk.ledger.store import Ledger
from kiosk.ledger.tickets import AmbiguousCode, UnknownTicket
from kiosk.link import teller
from kiosk.link.line import OfficeLine
from kiosk.lottery.codes import parse_code
from kiosk.lottery.numbers import LAST_NUMBER
from kiosk.text import counted
from kiosk.wording.tickets import verdict_lines

FREE_MISSES = 3
FIRST_WAIT_SECONDS = 5
LONGEST_WAIT_SECONDS = 60
FORGIVEN_AFTER_SECONDS = 600

_QUESTION = Question("Code: ", "Type or scan", longest_shown=0, takes_scans=True)
_PANEL = Panel(["Type or scan the 16-digit code", "at the foot of your ticket."])


async def ask_code(visit: Visit, typed: str = "") -> str:
    visit.show(_PANEL)
    while True:
        try:
            code = parse_code(typed or await visit.ask(_QUESTION))
        except UsageError as slip:
            visit.say(str(slip))
            typed = ""
        else:
            visit.show(Panel())
            return code


async def ask_ticket_number(visit: Visit) -> int:
    return await visit.ask_number(
        Question("Ticket number: ", longest_shown=len(str(LAST_NUMBER))),
        range(1, LAST_NUMBER + 1),
        "That is not a ticket number.",
    )


async def with_number_if_needed(visit: Visit, look_up: Callable[[int | None], T]) -> T:
    """Among millions of tickets, two may have the same code."""

    def wait_for(number: int | None) -> Awaitable[T]:
        return visit.wait("One moment...", asyncio.to_thread(look_up, number), keep_keys=True)

    try:
        return await wait_for(None)
    except AmbiguousCode:
        visit.say("Please also type the number at the top of the ticket.")
        return await wait_for(await ask_ticket_number(visit))


class Checker:
    """Slows down whoever guesses. A real ticket forgives nothing, since a guesser may own one."""

    def __init__(
        self, ledger: Ledger, office: OfficeLine, redeem: Callable[[Refund], Awaitable[None]]
    ) -> None:
        self._ledger = ledger
        self._office = office
        self._redeem = redeem
        self._misses = 0
        self._last_miss_at = -math.inf

    async def check_ticket(self, visit: Visit, scanned: str = "") -> None:
        visit.begin("Check a ticket")
        code = await ask_code(visit, scanned)
        now = asyncio.get_running_loop().time()
        if (wait := self._wait_at(now)) > 0:
            seconds = counted(math.ceil(wait), "second")
            words = f"Too many unknown codes. Try again in {seconds}."
            visit.say(words, tone=Tone.URGENT, while_true=visit.for_seconds(wait))
            return
        try:
            found = await with_number_if_needed(
                visit, partial(teller.check, self._ledger, self._office, code)
            )
        except TooManyGuesses as refusal:
            visit.say(str(refusal), tone=Tone.URGENT)
        except UnknownTicket as unknown:
            self._misses += 1
            self._last_miss_at = now
            visit.say(str(unknown))
        else:
            if isinstance(found, Refund):
                await self._redeem(found)
            else:
                _announce(visit, found, self._ledger.now())

    def _wait_at(self, now: float) -> float:
        if now - self._last_miss_at > FORGIVEN_AFTER_SECONDS:
            self._misses = 0
        if self._misses < FREE_MISSES:
            return 0
        wait = min(FIRST_WAIT_SECONDS << (self._misses - FREE_MISSES), LONGEST_WAIT_SECONDS)
        return self._last_miss_at + wait - now


def _announce(visit: Visit, verdict: Verdict, now: datetime) -> None:
    if not (verdict.owed and verdict.prize) or verdict.has_lapsed(now):
        visit.say(*verdict_lines(verdict, now))
        return
    visit.celebrate(art.as_banner(verdict.owed, verdict.terms.currency))
    win = f"YOU WIN {verdict.terms.money(verdict.owed)}{' more' if verdict.ticket.paid else ''}!"
    visit.say(win, "Take your ticket to staff to be paid.", tone=Tone.WIN)
    visit.say(*verdict_lines(verdict, now), tone=Tone.DETAIL)
