"""The PIN, and the menu behind it."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial

from kiosk.console.staff import books, calendar, cash, counter, drawing
from kiosk.console.staff.desk import ACTOR, Cancelled, Desk, HandedOver
from kiosk.console.visit import Choice, Menu, Panel, Question, Tone
from kiosk.errors import KioskError
from kiosk.ledger import drawings, pausing, pin
from kiosk.ledger.cash.box import cash_box, has_cash_records
from kiosk.ledger.events import Slip
from kiosk.ledger.joined.contact import Contact
from kiosk.ledger.store import Ledger
from kiosk.ledger.terminal import terminal_state
from kiosk.text import counted, day_and_time, whole_number
from kiosk.wording.office import contact_words
from kiosk.wording.tickets import resumed_words

Job = Callable[[Desk], Awaitable[None]]

_LONGEST_STAY_SECONDS = 600


class StaffMenu:
    def __init__(self, desk: Desk, cash_trouble: Callable[[], str | None]) -> None:
        self._cash_trouble = cash_trouble
        self._desk = desk
        self._uptime = asyncio.get_running_loop().time
        self._guard = pin.PinGuard(desk.ledger, self._uptime)

    async def run(self) -> None:
        desk, visit, keeper = self._desk, self._desk.visit, self._desk.seller.mirror_keeper
        visit.begin("Staff")
        visit.show(Panel(["Staff only."]))
        await asyncio.to_thread(self._guard.require_no_lockout)
        typed = await visit.ask(Question("PIN: ", secret=True))
        pin_hash = await desk.one_moment(asyncio.to_thread(self._guard.admit, typed, ACTOR))
        if keeper.loss:  # a prize may look unpaid that isn't
            visit.say(str(keeper.loss), tone=Tone.URGENT, while_true=visit.for_seconds(30))
            return
        status = desk.seller.status
        if status.is_fault and status.for_staff:
            visit.say(status.for_staff, tone=Tone.URGENT, while_true=desk.seller.status_test())
        if keeper.trouble:
            visit.say(keeper.trouble, tone=Tone.URGENT, while_true=lambda: bool(keeper.trouble))
        if (contact := desk.seller.contact).trouble and contact.trouble not in status.staff_words:
            visit.say(contact.trouble, tone=Tone.URGENT, while_true=lambda: bool(contact.trouble))
        if trouble := self._cash_trouble():
            visit.say(trouble, tone=Tone.URGENT, while_true=lambda: self._cash_trouble() == trouble)
        ends_at = self._uptime() + _LONGEST_STAY_SECONDS

        def may_stay() -> bool:
            return self._uptime() < ends_at and terminal_state(desk.ledger).pin_hash == pin_hash

        with visit.for_staff(may_stay), suppress(HandedOver):
            await self._serve()

    async def _serve(self) -> None:
        desk, visit = self._desk, self._desk.visit
        while True:
            jobs = await asyncio.to_thread(_jobs, desk.ledger)
            choices = [Choice(str(key), label) for key, (label, _) in enumerate(jobs, 1)]
            choices.append(Choice("0", "Leave"))
            panel = partial(
                Panel, await asyncio.to_thread(_situation, desk.ledger, desk.seller.contact)
            )
            key = whole_number(await visit.choose(Menu("Staff", choices.copy, panel)))
            if key == 0:
                return
            if key is None or not 1 <= key <= len(jobs):
                visit.say(f"Choose from 0 to {len(jobs)}.")
                continue
            label, job = jobs[key - 1]
            visit.begin(f"Staff: {label}")
            try:
                await job(desk)
            except Cancelled:
                visit.say("Nothing was changed.")
            except KioskError as error:
                visit.say(str(error), tone=Tone.URGENT)


def _jobs(ledger: Ledger) -> list[tuple[str, Job]]:
    """In the order of their keys, which staff know by heart."""
    paused = terminal_state(ledger).paused
    return [
        ("Recent tickets", counter.list_recent),
        ("Unconfirmed", counter.list_interrupted),
        ("Void", counter.void),
        ("Pay", counter.pay),
        ("Add credit", counter.add_credit),
        ("Print report", books.print_report),
        ("Resume sales", _resume) if paused else ("Pause sales", _pause),
        ("Line up forms", _print_ruler),
        ("Sell", counter.sell),
        ("Close and seal", drawing.close_and_seal),
        ("Enter a result", drawing.enter_result),
        ("Winners", drawing.list_winners),
        ("Period report", books.report_on_period),
        ("Confirm clock", calendar.confirm_clock),
        ("Pay by number", counter.pay_by_number),
        *([("Cash box", cash.cash)] if has_cash_records(ledger) else []),
    ]


def _situation(ledger: Ledger, contact: Contact) -> list[str]:
    with ledger.reading():
        facts = [day_and_time(ledger.now().replace(second=0), year=True)]
        if on_sale := drawings.open_drawing(ledger):
            facts.append(f"Drawing {on_sale.id}: {counted(on_sale.valid_tickets, 'ticket')}")
        undrawn = [d for d in drawings.undrawn_drawings(ledger) if not d.is_shared]
        facts += [f"Drawing {d.id} needs its result" for d in undrawn[:1]]
        if terminal_state(ledger).member:
            facts.append(contact_words(ledger, contact))
        if incidents := cash_box(ledger).incidents:
            facts.append(counted(len(incidents), "cash incident"))
    return facts


async def _pause(desk: Desk) -> None:
    await desk.work(pausing.pause, ACTOR)
    await desk.refresh()
    desk.visit.say("Sales are paused.", while_true=desk.seller.status_test())


async def _resume(desk: Desk) -> None:
    await desk.hand_over(resumed_words(await desk.work(pausing.resume, ACTOR)))


async def _print_ruler(desk: Desk) -> None:
    await desk.print(Slip.RULER, [])
    desk.visit.say("Check that the ruler starts at the top of a form.")
