"""The staff's menu at the keypad. It calls the same ledger functions as the command line."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Concatenate, ParamSpec

from kiosk.console.checking import ask_code
from kiosk.console.visit import Choice, Menu, Panel, Question, T, Visit
from kiosk.errors import KioskError
from kiosk.ledger import drawings, results, sales, staff, tickets
from kiosk.ledger.report import report_on
from kiosk.ledger.store import Ledger
from kiosk.ledger.tickets import Ticket
from kiosk.lottery.numbers import LAST_NUMBER
from kiosk.selling.seller import Seller
from kiosk.text import counted, whole_number
from kiosk.wording import payment_lines, report_lines

P = ParamSpec("P")

ACTOR = "staff menu"
_LISTED = 8
_VOID_REASONS = ("Did not print properly", "Sold by mistake", "Refunded")


class StaffMenu:
    def __init__(self, visit: Visit, seller: Seller, ledger: Ledger) -> None:
        self._visit = visit
        self._seller = seller
        self._ledger = ledger

    async def run(self) -> None:
        visit = self._visit
        visit.begin("Staff")
        visit.show(Panel(["Staff only."]))
        await asyncio.to_thread(staff.require_no_lockout, self._ledger)
        pin = await visit.ask(Question("PIN: ", secret=True))
        await self._working(staff.require_pin, pin, ACTOR)

        while True:
            paused = await asyncio.to_thread(staff.is_paused, self._ledger)
            actions: list[tuple[str, Callable[[], Awaitable[None]]]] = [
                ("Recent tickets", self._list_recent),
                ("Unconfirmed tickets", self._list_interrupted),
                ("Void", self._void),
                ("Pay", self._pay),
                ("Add credit", self._add_credit),
                ("Print report", self._print_report),
                ("Resume sales" if paused else "Pause sales", self._toggle_pause),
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
        work = asyncio.to_thread(action, self._ledger, *args, **kwargs)
        return await self._visit.wait("One moment...", work, keep_keys=True)

    async def _list_recent(self) -> None:
        self._list(await self._working(tickets.recent_tickets, _LISTED), "No tickets yet.")

    async def _list_interrupted(self) -> None:
        found = await self._working(tickets.interrupted_tickets, _LISTED)
        self._list(found, "No ticket has been interrupted.")

    def _list(self, newest_first: list[Ticket], when_empty: str) -> None:
        for ticket in reversed(newest_first):
            note = (
                f"  interrupted: {ticket.interruption.removeprefix('The ')}"
                if ticket.interruption
                else ""
            )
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
        if await visit.confirm(f"Void ticket {number} for good?"):
            await self._working(sales.void, number, _VOID_REASONS[key - 1], ACTOR)
            visit.say(f"Ticket {number} is void.")
            if self._seller.policy.needs_credit:
                visit.say("To replace it, add its credit again.")

    async def _pay(self) -> None:
        visit = self._visit
        verdict = await self._working(results.check, await ask_code(visit))
        visit.say(*payment_lines(verdict))
        amount = verdict.terms.money(results.require_payable(verdict))
        if await visit.confirm(f"Pay {amount}?"):
            await self._working(results.pay, verdict, ACTOR)
            visit.say(f"Recorded. Hand over {amount} for ticket {verdict.ticket.number}.")

    async def _add_credit(self) -> None:
        rows = await self._visit.ask_number(
            Question("Rows paid for: ", "0 cancel"),
            range(-staff.MOST_CREDIT, staff.MOST_CREDIT + 1),
            "Type a number of rows.",
        )
        if rows:
            balance = await self._working(staff.change_credit, rows, ACTOR)
            self._visit.say(f"Credit is now {counted(balance, 'row')}.")
            await self._refresh()

    async def _print_report(self) -> None:
        """The last two drawings, since one is often being paid while the next is on sale."""
        if not (latest := await self._working(drawings.latest_drawings, 2)):
            self._visit.say("Nothing has been sold yet.")
        for drawing in reversed(latest):
            lines = report_lines(await self._working(report_on, drawing.id))
            paper = await self._visit.wait("Printing...", self._seller.print_slip(lines, ACTOR))
            self._visit.show_paper(paper)
            self._visit.say(f"Drawing {drawing.id}: report printed.")

    async def _toggle_pause(self) -> None:
        pause = not await self._working(staff.is_paused)
        await self._working(staff.set_paused, pause, ACTOR)
        self._visit.say("Sales are paused." if pause else "Sales are no longer paused.")
        await self._refresh()

    async def _print_ruler(self) -> None:
        paper = await self._visit.wait("Printing...", self._seller.print_ruler(ACTOR))
        self._visit.show_paper(paper)
        self._visit.say("Check that the ruler starts at the top of a form.")

    async def _refresh(self) -> None:
        await self._visit.wait("One moment...", self._seller.refresh(), keep_keys=True)
