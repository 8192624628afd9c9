"""A terminal's place in an office's lottery: joining it, its lanes, and sealing its parts."""

import logging
import math
from random import Random

from kiosk.errors import Refused
from kiosk.ledger import drawings, journal, timekeeping
from kiosk.ledger.books import Books
from kiosk.ledger.drawings import Drawing
from kiosk.ledger.joined.events import DrawingHeard, Joined, Mark, OfficeHeard, PartSealed
from kiosk.ledger.store import KIOSK, Ledger
from kiosk.ledger.terminal import terminal_state
from kiosk.lottery.lanes import seeds_in

log = logging.getLogger(__name__)

_MOST_PICKS = 1000


def membership(books: Books) -> Joined | None:
    seq = terminal_state(books).joined_seq
    return journal.body_at(books, seq, Joined) if seq else None


def last_heard(books: Books) -> OfficeHeard | None:
    seq = terminal_state(books).heard_seq
    return journal.body_at(books, seq, OfficeHeard) if seq else None


def news_mark(books: Books) -> Mark:
    """How far into the office's journal its news has come."""
    seq = terminal_state(books).news_seq
    return journal.body_at(books, seq, DrawingHeard).as_of if seq else Mark()


def require_free_to_join(books: Books) -> None:
    if drawing := drawings.open_drawing(books):
        raise Refused(
            f"Drawing {drawing.id} is still open here. End it with `kiosk close`, and then join."
        )


def record_joining(ledger: Ledger, joined: Joined, actor: str) -> None:
    with ledger.writing():
        if (before := membership(ledger)) and before.member == joined.member:
            return
        require_free_to_join(ledger)
        ledger.record(joined, actor)
    log.info("Joined the office as %s, by %s", joined.name, actor)


def seed_in_lanes(books: Books, random: Random) -> int:
    heard = last_heard(books)
    for _ in range(_MOST_PICKS if heard and heard.lanes else 0):
        assert heard
        seed = random.choice(seeds_in(random.choice(heard.lanes)))
        if not books.row("SELECT 1 FROM tickets WHERE seed = ?", seed):
            return seed
    raise Refused("This terminal has no ticket numbers left. It gets more from its office.")


def due_parts(ledger: Ledger) -> list[Drawing]:
    """Sealing can't be undone, so it never goes by a clock that is in doubt."""
    with ledger.reading():
        state, due = terminal_state(ledger), []
        if not state.member or state.drawing_unsure:
            return []
        for drawing in drawings.drawings_from(ledger, state.lowest_next_drawing):
            is_told = drawing.is_shut or drawing.seal
            is_past = drawing.terms.is_past_cutoff(ledger.now())
            if not (is_told or (is_past and timekeeping.is_believable(ledger))):
                break
            due.append(drawing)
        return due


def seconds_to_cutoff(ledger: Ledger) -> float:
    with ledger.reading():
        cutoffs = (drawing.terms.cutoff for drawing in drawings.unsealed_drawings(ledger))
        waits = [(cutoff - ledger.now()).total_seconds() for cutoff in cutoffs if cutoff]
    return min((wait for wait in waits if wait > 0), default=math.inf)


def seal_due_parts(ledger: Ledger) -> None:
    if not due_parts(ledger):
        return
    with ledger.writing():
        member = terminal_state(ledger).member
        for drawing in due_parts(ledger):
            digest = drawings.part_digest(ledger, drawing, member)
            ledger.record(PartSealed(drawing=drawing.id, digest=digest), KIOSK)
            words = "This terminal's part of drawing %d is sealed: %s"
            ledger.log_once_committed(log.info, words, drawing.id, digest)
