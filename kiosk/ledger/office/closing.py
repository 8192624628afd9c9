"""Closing a shared drawing, in two steps: its sales end, and then its parts are sealed together.

Nothing that arrives after the draw may win, and nothing shows when a ticket was really made. So a
drawing is sealed before its draw. If the office wasn't there to do that, it holds whatever arrives
until a manager says which came first: `close` if the draw took place, `postpone` if it didn't.
"""

import logging
from datetime import datetime, timedelta

from kiosk.errors import Refused, UsageError
from kiosk.ledger import drawings, results, timekeeping
from kiosk.ledger.drawings import Drawing
from kiosk.ledger.events import DrawingClosed
from kiosk.ledger.office import intake, members, parts, programme, sightings
from kiosk.ledger.office.events import DrawingShut, DrawPostponed, PartExcused
from kiosk.ledger.pausing import require_not_frozen
from kiosk.ledger.requests import checked_reason
from kiosk.ledger.store import KIOSK, Ledger
from kiosk.ledger.terminal import terminal_state
from kiosk.lottery import seal
from kiosk.lottery.schedule import LATEST_YEAR
from kiosk.text import day_and_time

log = logging.getLogger(__name__)

MISSING_AT_THE_DRAW = "Missing at the time of the draw"
_LONGEST_WATCH_GAP = timedelta(seconds=30)


def drawing_to_close(ledger: Ledger, named: int | None) -> Drawing:
    """Asking twice doesn't close the next one too, unless that has sales of its own."""
    with ledger.reading():
        if named:
            return drawings.find_drawing(ledger, named)
        if not (unsealed := drawings.unsealed_drawings(ledger)):
            raise Refused("No drawing is open. One opens when the first terminal joins.")
        first = unsealed[0]
        before = drawings.drawing_if_any(ledger, first.id - 1)
        is_awaited = before and before.tickets and not results.standing_result(ledger, before)
        is_untouched = not first.tickets and first.is_on_sale(ledger.now())
        return before if before and is_awaited and is_untouched else first


def is_past_draw(ledger: Ledger, drawing: Drawing) -> bool:
    return drawing.draw_at is not None and ledger.now() >= drawing.draw_at


def close(
    ledger: Ledger, drawing_id: int, actor: str, without: list[str], reason: str | None
) -> Drawing:
    """End its sales, and seal it if nobody is waited for. After its draw time, nobody is."""
    with ledger.writing():
        drawing = drawings.find_drawing(ledger, drawing_id)
        if drawing.seal:
            return drawing
        if drawing.is_in_doubt:
            raise Refused(
                f"Drawing {drawing.id} may have been drawn in the records that were lost, so only "
                "what matches its seal can count. Give that with --seal. If there was no draw "
                "yet, run `kiosk office postpone`."
            )
        _require_closable(ledger, drawing)
        intake.release_what_may_be(ledger)
        excuse(ledger, drawing, without, reason, actor)
        if drawing.is_on_sale(ledger.now()):
            ledger.record(DrawingShut(drawing=drawing.id), actor)
            ledger.log_once_committed(log.info, "Drawing %d shut by %s", drawing.id, actor)
        if is_past_draw(ledger, drawing):
            _seal_without_the_missing(ledger, drawing, actor)
        seal_those_complete(ledger, actor)
        programme.announce(ledger)
        return drawings.find_drawing(ledger, drawing_id)


def _require_closable(ledger: Ledger, drawing: Drawing) -> None:
    if terminal_state(ledger).drawing_unsure:
        require_not_frozen(ledger)
    if drawing.draw_at:
        timekeeping.require_believable(ledger)
    for earlier in drawings.unsealed_drawings(ledger):
        if earlier.id < drawing.id and earlier.is_on_sale(ledger.now()):
            raise Refused(f"Drawing {earlier.id} is still on sale, and comes first.")


def excuse(
    ledger: Ledger, drawing: Drawing, names: list[str], reason: str | None, actor: str
) -> None:
    if bool(names) != (reason is not None):
        raise UsageError("--without and --reason go together.")
    for member in [members.named(ledger, name) for name in names]:
        why = checked_reason(reason or "")
        ledger.record(PartExcused(drawing=drawing.id, member=member.id, reason=why), actor)
        words = "Drawing %d won't wait for %s, by order of %s: %s"
        ledger.log_once_committed(log.warning, words, drawing.id, member.name, actor, why)


def postpone(ledger: Ledger, drawing_id: int, until: datetime, reason: str, actor: str) -> Drawing:
    """This is the manager's word that the draw has not taken place, so what was held counts."""
    reason = checked_reason(reason)
    drawings.find_drawing(ledger, drawing_id)
    with ledger.writing():
        drawing = drawings.find_drawing(ledger, drawing_id)
        if drawing.seal:
            raise Refused(
                f"Drawing {drawing.id} is sealed, so nothing more can enter it. Hold its draw "
                "whenever you like."
            )
        if not (drawing.draw_at or drawing.is_in_doubt):
            raise Refused(f"Drawing {drawing.id} has no set time, so it can't be postponed.")
        timekeeping.require_believable(ledger)
        earliest = max(ledger.now(), drawing.draw_at or ledger.now())
        if until <= earliest or until.year > LATEST_YEAR:
            raise UsageError(f"The new time must be after {day_and_time(earliest, year=True)}.")
        postponed = DrawPostponed(drawing=drawing.id, until=until.isoformat(), reason=reason)
        ledger.record(postponed, actor)
        words = "Drawing %d postponed to %s by %s: %s"
        ledger.log_once_committed(log.warning, words, drawing.id, until, actor, reason)
        intake.release_what_may_be(ledger)
        seal_those_complete(ledger)
        return drawings.find_drawing(ledger, drawing_id)


def keep_time(ledger: Ledger, last_look: datetime | None) -> datetime | None:
    """What a server does by itself, every second. It gives `last_look` for the next time."""
    with ledger.reading():
        now = intake.trusted_now(ledger)
        if now and last_look and now > last_look:
            sightings.log_those_fallen_silent(ledger, last_look, now)
        is_due = (
            _just_drawn(ledger, last_look)
            or _complete(ledger)
            or intake.releasable(ledger)
            or programme.due_announcement(ledger)
        )
    if is_due:
        with ledger.writing():
            now = intake.trusted_now(ledger)
            intake.release_what_may_be(ledger)
            for drawing in _just_drawn(ledger, last_look):
                _seal_without_the_missing(ledger, drawing, KIOSK)
            seal_those_complete(ledger)
            programme.announce(ledger)
    return now


def seal_those_complete(ledger: Ledger, actor: str = KIOSK) -> None:
    for drawing in _complete(ledger):
        record_seal(ledger, drawing, actor)


def record_seal(ledger: Ledger, drawing: Drawing, actor: str) -> None:
    """Whatever is still held for it is then late."""
    written = seal.over_parts(drawing.digest, parts.parts_of(ledger, drawing.id))
    ledger.record(DrawingClosed(drawing=drawing.id, seal=written), actor)
    closed = drawings.find_drawing(ledger, drawing.id)
    ledger.log_once_committed(drawings.log_close, closed, actor)
    intake.release_what_may_be(ledger)


def _seal_without_the_missing(ledger: Ledger, drawing: Drawing, actor: str) -> None:
    missing = parts.waiting_for(ledger, drawing.id)
    ledger.record_all(
        (PartExcused(drawing=drawing.id, member=m.id, reason=MISSING_AT_THE_DRAW) for m in missing),
        actor,
    )
    for member in missing:
        words = "Drawing %d is sealed without the rest of %s"
        ledger.log_once_committed(log.warning, words, drawing.id, member.actor)
    record_seal(ledger, drawing, actor)


def _sealable(ledger: Ledger) -> list[Drawing]:
    """Those whose sales have surely ended."""
    if terminal_state(ledger).drawing_unsure:
        return []
    now = ledger.now()
    return [
        drawing
        for drawing in drawings.unsealed_drawings(ledger)
        if not (drawing.is_on_sale(now) or drawing.is_in_doubt)
        and (not drawing.draw_at or timekeeping.is_believable(ledger))
    ]


def _complete(ledger: Ledger) -> list[Drawing]:
    return [d for d in _sealable(ledger) if not parts.waiting_for(ledger, d.id, at_most=1)]


def _just_drawn(ledger: Ledger, last_look: datetime | None) -> list[Drawing]:
    """Those whose draw time came while this server was watching."""
    now = ledger.now()
    if not last_look or now - last_look > _LONGEST_WATCH_GAP:
        return []
    return [d for d in _sealable(ledger) if d.draw_at and last_look < d.draw_at <= now]
