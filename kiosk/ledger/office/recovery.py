"""Going on after a restore.

If records were lost, terminals send theirs again. But a drawing may have been sealed and drawn in
the lost stretch, and a terminal could now add a winner to it. So such a drawing is in doubt, and
takes only what gives its old seal again.
"""

import logging
import re
from dataclasses import dataclass

from pydantic import TypeAdapter

from kiosk.errors import Refused, UsageError
from kiosk.ledger import chain, drawings
from kiosk.ledger.drawings import Drawing
from kiosk.ledger.events import SalesResumed, TicketIssued, TicketVoided
from kiosk.ledger.joined.events import PartSealed
from kiosk.ledger.office import closing, intake, members, parts, programme, sightings
from kiosk.ledger.office.events import DrawingDoubted, PartExcused
from kiosk.ledger.office.members import Member
from kiosk.ledger.store import Ledger
from kiosk.ledger.terminal import terminal_state
from kiosk.ledger.timekeeping import require_believable
from kiosk.lottery import seal
from kiosk.lottery.seal import Part
from kiosk.lottery.terms import Terms
from kiosk.text import listed as in_words

log = logging.getLogger(__name__)

_MOST_LOST_DRAWINGS = 10_000
_SEAL_LOST = "Its seal was lost with the office's records"


@dataclass(frozen=True)
class Witnessed:
    """A drawing's old seal, with its parts if those were kept too."""

    seal: str
    parts: list[Part] | None = None


def witnessed_in(text: str) -> Witnessed | None:
    """From a seal as it is read off a slip, the JSON of one with its parts, or the word `lost`."""
    typed = "".join(text.split()).lower()
    if typed == "lost":
        return None
    if found := re.fullmatch("(?:seal)?(?:v2:)?([0-9a-f]{64})", typed):
        return Witnessed(f"v2:{found[1]}")
    try:
        return TypeAdapter(Witnessed).validate_json(text)
    except ValueError:
        raise UsageError("That is not a whole seal, a seal's file, or the word lost.") from None


def resume(ledger: Ledger, actor: str, on_sale: int | None) -> list[int]:
    """`on_sale` is the first drawing that has surely not been drawn. Gives those in doubt."""
    with ledger.writing():
        doubted = []
        if terminal_state(ledger).drawing_unsure:
            doubted = _doubt_earlier_drawings(ledger, on_sale, actor)
        elif on_sale:
            raise Refused("The office numbers its drawings itself. Leave out --drawing.")
        ledger.record(SalesResumed(), actor)
        intake.release_what_may_be(ledger)
        closing.seal_those_complete(ledger)
        programme.announce(ledger)
    log.info("Resumed by %s%s", actor, f", with drawings in doubt: {doubted}" if doubted else "")
    return doubted


def _doubt_earlier_drawings(ledger: Ledger, on_sale: int | None, actor: str) -> list[int]:
    wanted, now = programme.terms_set(ledger), ledger.now()
    if not (latest := drawings.latest_drawings(ledger, 1)) or not wanted:
        return []
    terms, last = Terms.from_json(wanted.terms), latest[0]
    if terms.schedule:
        require_believable(ledger)
    elif on_sale is None:
        _require_no_sign_of_a_close(ledger, last)
    if on_sale and on_sale > last.id + _MOST_LOST_DRAWINGS:
        raise Refused(f"The last drawing here is {last.id}, so {on_sale} is too far on.")
    # Those that were announced in the lost stretch, as they would have been.
    while last.id < (on_sale or 0) or (last.terms.draw_at and last.terms.draw_at <= now):
        if not (lost := programme.terms_after(terms, last.terms.draw_at or now)):
            break
        programme.open_next(ledger, lost)
        last = drawings.find_drawing(ledger, last.id + 1)
    doubted = [
        drawing.id
        for drawing in drawings.unsealed_drawings(ledger)
        if drawing.id < (on_sale or 0) or closing.is_past_draw(ledger, drawing)
    ]
    ledger.record_all((DrawingDoubted(drawing=drawing) for drawing in doubted), actor)
    return doubted


def _require_no_sign_of_a_close(ledger: Ledger, last: Drawing) -> None:
    """With no schedule, only a person or the terminals can tell that there was a draw."""
    has_sign = ledger.row(
        "SELECT 1 FROM held WHERE drawing > ? OR number IS NULL LIMIT 1", last.id
    ) or any(drawing.is_shut for drawing in drawings.unsealed_drawings(ledger))
    if has_sign or sightings.any_unheard_since_restore(ledger):
        why = "Terminals have closed a drawing" if has_sign else "Not every terminal has called"
        raise Refused(
            f"{why} since the last record that survived, so a draw may have been lost. Name the "
            "first drawing that has surely not been drawn: `kiosk office resume --drawing N`."
        )


def close_as_witnessed(
    ledger: Ledger,
    drawing_id: int,
    witnessed: Witnessed | None,
    actor: str,
    without: list[str],
    reason: str | None,
) -> Drawing:
    """With no seal to go by, nothing that was sent again counts, and all of it is refunded."""
    with ledger.writing():
        drawing = drawings.find_drawing(ledger, drawing_id)
        if not drawing.is_in_doubt:
            raise Refused(f"Drawing {drawing.id} is not in doubt, so leave out --seal.")
        closing.excuse(ledger, drawing, without, reason, actor)
        if not witnessed:
            for member in parts.waiting_for(ledger, drawing.id):
                lost = PartExcused(drawing=drawing.id, member=member.id, reason=_SEAL_LOST)
                ledger.record(lost, actor)
        elif witnessed.parts is None:
            _count_all_that_gives(ledger, drawing, witnessed.seal)
        else:
            _count_listed_parts(ledger, drawing, witnessed, without, actor)
        closing.record_seal(ledger, drawing, actor)
        programme.announce(ledger)
        return drawings.find_drawing(ledger, drawing_id)


def _count_all_that_gives(ledger: Ledger, drawing: Drawing, old_seal: str) -> None:
    for member in intake.holders_in(ledger, drawing.id):
        while lines := intake.held_lines(ledger, drawing.id, member):
            intake.release(ledger, member, lines)
    if seal.over_parts(drawing.digest, parts.parts_of(ledger, drawing.id)) != old_seal:
        raise Refused(
            f"What the terminals have sent doesn't give that seal, so nothing was changed. Wait "
            f"until all have called. Or give a file from `kiosk office seal {drawing.id} --json`, "
            "which lists the parts. With neither, `--seal lost` refunds all that was sent again."
        )


def _count_listed_parts(
    ledger: Ledger, drawing: Drawing, witnessed: Witnessed, without: list[str], actor: str
) -> None:
    listed = {part.member: part for part in witnessed.parts or []}
    if seal.over_parts(drawing.digest, listed.values()) != witnessed.seal:
        raise Refused(f"Those parts don't give that seal for drawing {drawing.id} and its terms.")
    left_out = {name.strip().casefold() for name in without}
    listed = {m: part for m, part in listed.items() if part.terminal.casefold() not in left_out}
    for member in intake.holders_in(ledger, drawing.id):
        if part := listed.get(member.id):
            _count_up_to(ledger, drawing, member, part)
    for part in listed.values():
        if part.without and members.find_member(ledger, part.member):
            excused = PartExcused(drawing=drawing.id, member=part.member, reason=part.without)
            ledger.record(excused, actor)
    found = {part.member: part for part in parts.parts_of(ledger, drawing.id)}
    if unmatched := [p.terminal for p in listed.values() if found.get(p.member) != p]:
        raise Refused(
            f"What {in_words(unmatched)} sent is not what the seal holds, so nothing was "
            "changed. Wait for the rest, or leave that part out with --without and --reason."
        )


def _count_up_to(ledger: Ledger, drawing: Drawing, member: Member, part: Part) -> None:
    """Event by event, until the member's part has the digest that the seal lists."""
    while lines := intake.held_lines(ledger, drawing.id, member):
        for line in lines:
            body = chain.parse(line).body
            is_reached = drawings.part_digest(ledger, drawing, member.id) == part.digest
            if is_reached and isinstance(body, TicketIssued | TicketVoided):
                return
            if part.without and isinstance(body, PartSealed):
                return
            intake.release(ledger, member, [line])
