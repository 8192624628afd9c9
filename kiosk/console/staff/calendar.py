"""Dates and times typed in digits, and staff's word that the clock is right."""

import re
from collections.abc import Callable
from contextlib import suppress
from datetime import date, datetime, time

from kiosk.console.staff.desk import ACTOR, Cancelled, Desk
from kiosk.console.visit import Question, T, Tone
from kiosk.ledger import drawings, timekeeping
from kiosk.lottery.schedule import EARLIEST_YEAR, LATEST_YEAR
from kiosk.text import day_and_time


async def confirm_clock(desk: Desk) -> None:
    desk.visit.say(
        f"The kiosk's time is {day_and_time((await desk.now()).replace(second=0), True)}."
    )
    true_time = None
    if not await desk.visit.confirm("Is that right?"):
        day = await ask_day(desk, "Today")
        true_time = datetime.combine(day, await _ask_time(desk)).astimezone()
        drawing = await desk.work(drawings.open_drawing)
        if drawing and drawing.terms.is_past_cutoff(true_time):
            desk.visit.say(f"That closes drawing {drawing.id}, for good.", tone=Tone.URGENT)
        await desk.require_yes(f"Is it {day_and_time(true_time, year=True)}?")
    await desk.work(timekeeping.confirm_clock, ACTOR, true_time)
    desk.visit.say("The time is confirmed until the machine restarts.")
    await desk.refresh()


async def ask_day(desk: Desk, label: str) -> date:
    def parse(digits: str) -> date:
        if not EARLIEST_YEAR <= int(digits[:4]) <= LATEST_YEAR:
            raise ValueError
        return date.fromisoformat(digits)

    return await _ask(desk, label, "YYYYMMDD", parse, "20270331 is 31 March 2027")


async def _ask_time(desk: Desk) -> time:
    return await _ask(desk, "Time", "HHMM", time.fromisoformat, "0905 is five past nine")


async def _ask(desk: Desk, label: str, form: str, parse: Callable[[str], T], example: str) -> T:
    question = Question(f"{label}, as {form}: ", "0 cancel", longest_shown=len(form) + 2)
    while (digits := re.sub("[-./:]", "", await desk.visit.ask(question))) != "0":
        if len(digits) == len(form) and digits.isdigit():
            with suppress(ValueError):
                return parse(digits)
        desk.visit.say(f"Type {len(form)} digits: {example}.")
    raise Cancelled
