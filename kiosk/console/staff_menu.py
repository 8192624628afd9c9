"""The staff's menu at the keypad. It calls the same ledger functions as the command line."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Concatenate, ParamSpec

from kiosk.console.checking import ask_code
from kiosk.console.visit import Choice, Menu, Panel, Question, T, Visit
from kiosk.errors import KioskError
from kiosk.ledger import claims, credit, drawings, pausing, pin, sales, tickets
from kiosk.ledger.events import Slip
from kiosk.ledger.report import report_on
from kiosk.ledger.store import Ledger
from kiosk.ledger.terminal import terminal_state
from kiosk.ledger.tickets import Ticket
from kiosk.lottery.numbers import LAST_NUMBER
from kiosk.selling.seller import Seller
from kiosk.text import whole_number
from kiosk.wording import (
    cause_words,
    claim_lines,
    credit_words,
    report_lines,
    resumed_words,
    void_lines,
)

P = ParamSpec("P")

ACTOR = "staff menu"
_LISTED = 8
_LONGEST_STAY_SECONDS = 600
_VOID_REASONS = ("Did not print properly", "Sold by mistake", "Refunded")


class _HandedOver(Exception):
    """It is a customer's turn now, so the menu must not stay open."""


class StaffMenu:
    def __init__(self, visit: Visit, seller: Seller, ledger: Ledger) -> None:
        self._visit = visit
        self._seller = seller
        self._ledger = ledger
        self._uptime = asyncio.get_running_loop().time
        self._guard = pin.PinGuard(ledger, self._uptime)

    async def run(self) -> None:
        visit = self._visit
        visit.begin("Staff")
        visit.show(Panel(["Staff only."]))
        await asyncio.to_thread(self._guard.require_no_lockout)
        typed = await visit.ask(Question("PIN: ", secret=True))
        pin_hash = await self._one_moment(asyncio.to_thread(self._guard.admit, typed, ACTOR))
        if loss := self._seller.mirror_keeper.loss:  # a prize may look unpaid that isn't
            raise loss
        if trouble := self._seller.mirror_keeper.trouble:
            visit.say(trouble, urgent=True)
        ends_at = self._uptime() + _LONGEST_STAY_SECONDS

        def may_stay() -> bool:
            return self._uptime() < ends_at and terminal_state(self._ledger).pin_hash == pin_hash

        with visit.for_staff(may_stay), suppress(_HandedOver):
            await self._serve()

    async def _serve(self) -> None:
        visit = self._visit
        while True:
            paused = (await asyncio.to_thread(terminal_state, self._ledger)).paused
            actions: list[tuple[str, Callable[[], Awaitable[None]]]] = [
                ("Recent tickets", self._list_recent),
                ("Unconfirmed tickets", self._list_interrupted),
                ("Void", self._void),
                ("Pay", self._pay),
                ("Add credit", self._add_credit),
                ("Print report", self._print_report),
                ("Resume sales", self._resume) if paused else ("Pause sales", self._pause),
                ("Line up forms", self._print_ruler),
            ]
            choices = [Choice(str(key), label) for key, (label, _) in enumerate(actions, 1)]
            choices.append(Choice("0", "Leave"))
            key = whole_number(await visit.choose(Menu("Staff", choices.copy)))
            if key == 0:
                return
            if key is None or not 1 <= key <= len(actions):
                visit.say(f"Choose from 0 to {len(actions)}.")
                continue
            label, action = actions[key - 1]
            visit.begin(f"Staff: {label}")
            try:
                await action()
            except KioskError as error:
                visit.say(str(error), urgent=True)

    async def _working(
        self, action: Callable[Concatenate[Ledger, P], T], *args: P.args, **kwargs: P.kwargs
    ) -> T:
        return await self._one_moment(asyncio.to_thread(action, self._ledger, *args, **kwargs))

    async def _one_moment(self, work: Awaitable[T]) -> T:
        return await self._visit.wait("One moment...", work, keep_keys=True)

    async def _list_recent(self) -> None:
        self._list(await self._working(tickets.recent_tickets, _LISTED), "No tickets yet.")

    async def _list_interrupted(self) -> None:
        found = await self._working(tickets.interrupted_tickets, _LISTED)
        self._list(found, "No ticket has been interrupted.")

    def _list(self, newest_first: list[Ticket], when_empty: str) -> None:
        for ticket in reversed(newest_first):
            note = f"  {cause_words(ticket.interruption)}" if ticket.interruption else ""
            self._visit.say(f"{ticket.number} {ticket.issued_at:%m-%d %H:%M} {ticket.state}{note}")
        if not newest_first:
            self._visit.say(when_empty)

    async def _void(self) -> None:
        visit = self._visit
        number = await visit.ask_number(
            Question("Ticket number: ", longest_shown=len(str(LAST_NUMBER))),
            range(1, LAST_NUMBER + 1),
            "That is not a ticket number.",
        )
        await self._working(sales.voidable, number)
        visit.say(*(f"{key}  {reason}" for key, reason in enumerate(_VOID_REASONS, 1)))
        key = await visit.ask_number(Question("Reason: "), range(1, len(_VOID_REASONS) + 1))
        to_credit = self._seller.policy.needs_credit and await self._ask_if_to_credit()
        if await visit.confirm(f"Void ticket {number} for good?"):
            voided = await self._working(
                sales.void, number, _VOID_REASONS[key - 1], ACTOR, to_credit
            )
            visit.say(*void_lines(*voided))
            await self._hand_over()

    async def _ask_if_to_credit(self) -> bool:
        self._visit.say("1  Hand the money back", "2  Return it to the credit")
        return await self._visit.ask_number(Question("Refund: "), (1, 2)) == 2

    async def _pay(self) -> None:
        visit = self._visit
        claim = await self._working(claims.claim_by_code, await ask_code(visit))
        visit.say(*claim_lines(claim))
        amount = claim.verdict.terms.money(claim.verdict.owed)
        if await visit.confirm(f"Pay {amount}?"):
            await self._working(claims.pay, claim, ACTOR)
            visit.say(f"Recorded. Hand over {amount} for ticket {claim.verdict.ticket.number}.")
            await self._hand_over()

    async def _add_credit(self) -> None:
        rows = await self._visit.ask_number(
            Question("Rows paid for: ", "0 cancel"),
            range(-credit.MOST_ROWS, credit.MOST_ROWS + 1),
            "Type a number of rows.",
        )
        if rows:
            policy = self._seller.policy
            terms = await self._working(drawings.terms_on_sale, policy.terms, policy.demo)
            now = await self._working(credit.add_rows, rows, terms, ACTOR)
            self._visit.say(f"Credit is now {credit_words(now, terms)}.")
            await self._hand_over()

    async def _print_report(self) -> None:
        """The last two drawings, since one is often being paid while the next is on sale."""
        if not (latest := await self._working(drawings.latest_drawings, 2)):
            self._visit.say("Nothing has been sold yet.")
        for drawing in reversed(latest):
            lines = report_lines(await self._working(report_on, drawing.id))
            await self._print(Slip.REPORT, lines)
            self._visit.say(f"Drawing {drawing.id}: report printed.")

    async def _pause(self) -> None:
        await self._working(pausing.pause, ACTOR)
        self._visit.say("Sales are paused.")
        await self._refresh()

    async def _resume(self) -> None:
        self._visit.say(resumed_words(await self._working(pausing.resume, ACTOR)))
        await self._hand_over()

    async def _print_ruler(self) -> None:
        await self._print(Slip.RULER, [])
        self._visit.say("Check that the ruler starts at the top of a form.")

    async def _print(self, slip: Slip, lines: list[str]) -> None:
        printing = self._seller.print_slip(slip, lines, ACTOR)
        self._visit.show_paper(await self._visit.wait("Printing...", printing))

    async def _hand_over(self) -> None:
        await self._refresh()
        raise _HandedOver

    async def _refresh(self) -> None:
        await self._one_moment(self._seller.refresh())
