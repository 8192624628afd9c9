"""Ending a drawing: its close and seal, its result, and its winners."""

from heapq import nlargest

from kiosk.console.staff.desk import ACTOR, Cancelled, Desk
from kiosk.console.visit import Panel, Question, Tone
from kiosk.errors import NotReady, Refused
from kiosk.ledger import claims, drawings, proposals, results
from kiosk.ledger.books import Books
from kiosk.ledger.claims import Verdict
from kiosk.ledger.drawings import Drawing, UnconfirmedTickets
from kiosk.ledger.events import Slip
from kiosk.lottery.prizes import Balls
from kiosk.lottery.terms import Terms
from kiosk.text import day, spaced, whole_number
from kiosk.wording.drawings import (
    closing_lines,
    early_close_warning,
    preview_lines,
    result_lines,
    title_of,
)
from kiosk.wording.tickets import cause_words, winner_line

_DRAWINGS_OFFERED = 6
_WINNERS_LISTED = 50  # so that the slip fits a printer's buffer


async def close_and_seal(desk: Desk) -> None:
    """One that closed by itself may have a successor on sale, so staff say which they mean."""
    await desk.refresh()
    latest = await desk.work(drawings.latest_drawings, 2)
    if desk.seller.status.joined:
        latest = [d for d in await desk.work(drawings.latest_drawings, 4) if d.seal][:2]
        if not latest:
            await desk.work(drawings.require_own_lottery)
    if not latest:
        raise Refused("Nothing has been sold yet.")
    options = [
        f"Print the seal of drawing {d.id}" if d.seal else f"Close drawing {d.id}" for d in latest
    ]
    drawing = latest[await desk.pick("Your choice: ", options)]
    closed = drawing if drawing.seal else await _close(desk, drawing)
    desk.visit.begin(f"Staff: {title_of(closed)}")
    desk.visit.say(*closing_lines(closed))
    try:
        await desk.print(Slip.SEAL, closing_lines(closed))
    except NotReady as trouble:
        desk.visit.say(f"The seal was not printed. {trouble}", tone=Tone.URGENT)
    else:
        desk.visit.say("Give the slip to a witness before the draw.")


async def _close(desk: Desk, drawing: Drawing) -> Drawing:
    if warning := early_close_warning(drawing, await desk.now()):
        desk.visit.say(warning, tone=Tone.URGENT)
    await desk.require_yes(f"End the sales of drawing {drawing.id} for good?")
    accepted: set[int] = set()
    while True:
        try:
            return await desk.work(drawings.close_drawing, ACTOR, accepted, drawing.id)
        except UnconfirmedTickets as held_back:
            desk.visit.say("These may not have come out. They can be voided only before the close.")
            for ticket in held_back.tickets:
                desk.visit.say(f"{ticket.number}  {cause_words(ticket.interruption or '')}")
            await desk.require_yes("Close with them in it?", has_pages=True)
            accepted = {ticket.number for ticket in held_back.tickets}


async def enter_result(desk: Desk) -> None:
    await desk.refresh()
    waiting = await desk.work(drawings.undrawn_drawings)
    drawn = await desk.work(drawings.drawn_drawings, _DRAWINGS_OFFERED)
    offered = [d for d in (*waiting, *drawn) if not d.is_shared][:_DRAWINGS_OFFERED]
    if not offered:
        await desk.work(drawings.require_own_lottery)
        raise Refused("No closed drawing has tickets, so none needs a result.")
    options = [f"{'Correct' if d in drawn else 'Enter'} {d.id}, {day(d.day)}" for d in offered]
    drawing = offered[await desk.pick("Which? ", options)]
    await desk.work(proposals.ready_for_result, drawing.id)
    reason = None
    if drawing in drawn:
        reason = await desk.pick_reason("Typed wrongly", "Announced wrongly", "Drawn again")

    entries = []
    for advice in ("Type each number, then Enter.", "Now again, as a check."):
        desk.visit.begin(f"Staff: Result of drawing {drawing.id}")  # which hides the first entry
        desk.visit.say(advice)
        entries.append(await _ask_balls(desk, drawing.terms))
    if entries[0] != entries[1]:
        raise Refused(f"You typed {entries[0]}, and then {entries[1]}. Nothing was recorded.")

    proposal = await desk.work(proposals.propose_result, drawing.id, entries[0], reason)
    desk.visit.begin(f"Staff: Result of drawing {drawing.id}")
    desk.visit.show(Panel(banner=spaced(entries[0].numbers)))
    desk.visit.say(*preview_lines(proposal))
    await desk.require_yes("Record it?", has_pages=True)
    await desk.work(proposals.record_result, proposal, ACTOR)
    desk.visit.say(f"Recorded for drawing {drawing.id}: {entries[0]}")
    await desk.refresh()


async def _ask_balls(desk: Desk, terms: Terms) -> Balls:
    prompts = [f"Number {n} of {terms.num_nums}: " for n in range(1, terms.num_nums + 1)]
    typed: list[int] = []
    for prompt in prompts + ["Bonus ball: "] * terms.bonus:
        desk.visit.show(Panel([f"So far: {spaced(typed)}"] if typed else []))
        question = Question(prompt, "0 cancel", longest_shown=len(str(terms.max_val)))
        while (ball := whole_number(await desk.visit.ask(question))) != 0:
            if ball in typed:
                desk.visit.say(f"{ball} is already in.")
            elif ball is None or not 1 <= ball <= terms.max_val:
                desk.visit.say(f"Type one number, from 1 to {terms.max_val}.")
            else:
                typed.append(ball)
                break
        else:
            raise Cancelled
    return Balls(frozenset(typed[: terms.num_nums]), typed[-1] if terms.bonus else None)


async def list_winners(desk: Desk) -> None:
    drawn = await desk.work(drawings.drawn_drawings, _DRAWINGS_OFFERED)
    if not drawn:
        raise Refused("No drawing has a result yet.")
    drawing = drawn[await desk.pick("Which? ", list(map(title_of, drawn)))]
    result = await desk.work(results.standing_result, drawing)
    assert result
    winners, now = await desk.work(_largest_winners, drawing), await desk.now()
    lines = [*result_lines(drawing, result), *(winner_line(verdict, now) for verdict in winners)]
    if len(winners) == _WINNERS_LISTED:
        lines.append(f"Only the {_WINNERS_LISTED} largest are listed.")
    desk.visit.begin("Staff: Winners")
    desk.visit.say(*lines, *([] if winners else ["No ticket won."]))
    await desk.offer_to_print(Slip.WINNERS, lines)


def _largest_winners(books: Books, drawing: Drawing) -> list[Verdict]:
    return nlargest(_WINNERS_LISTED, claims.winners(books, drawing), key=lambda v: v.prize or 0)
