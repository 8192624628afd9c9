"""The office's terms, and announcing each drawing early enough for terminals that go offline."""

import logging
from dataclasses import replace
from datetime import datetime, timedelta

from kiosk.errors import Refused
from kiosk.ledger import drawings, journal, timekeeping
from kiosk.ledger.books import Books
from kiosk.ledger.events import DrawingOpened
from kiosk.ledger.notices import Billboard, billboard_for
from kiosk.ledger.offers import current_offer
from kiosk.ledger.office import members
from kiosk.ledger.office.events import TermsSet
from kiosk.ledger.store import KIOSK, Ledger
from kiosk.ledger.terminal import terminal_state
from kiosk.lottery.schedule import first_draw_after
from kiosk.lottery.terms import Terms

log = logging.getLogger(__name__)

_LEAST_NOTICE = timedelta(minutes=10)


def terms_set(books: Books) -> TermsSet | None:
    """None until a server has first started."""
    seq = terminal_state(books).terms_seq
    return journal.body_at(books, seq, TermsSet) if seq else None


def require_terms(books: Books) -> TermsSet:
    if found := terms_set(books):
        return found
    raise Refused("This office has never been started. Run `kiosk office serve`.")


def coming_terms(books: Books) -> Terms:
    return Terms.from_json(require_terms(books).terms)


def billboard(ledger: Ledger) -> Billboard:
    with ledger.reading():
        return billboard_for(
            ledger, current_offer(ledger, coming_terms(ledger), ledger.now(), False)
        )


def set_terms(ledger: Ledger, wanted: TermsSet, actor: str) -> None:
    with ledger.writing():
        before = terms_set(ledger)
        if before and before.is_demo != wanted.is_demo and members.has_members(ledger):
            raise Refused(
                "This office is a demo, and its tickets are not real. Start it with --demo or, for "
                "a real one, use another state_dir."
                if before.is_demo
                else "This office is real, and terminals have joined it. For a demo, use another "
                "state_dir."
            )
        if before != wanted:
            ledger.record(wanted, actor)
            ledger.log_once_committed(log.info, "Terms set by %s: %s", actor, wanted.terms)


def due_announcement(ledger: Ledger) -> Terms | None:
    """Nothing is announced until a terminal joins, so the settings can be tried until then."""
    with ledger.reading():
        wanted, now = terms_set(ledger), ledger.now()
        if not wanted or terminal_state(ledger).drawing_unsure or not members.has_members(ledger):
            return None
        terms, unsealed = Terms.from_json(wanted.terms), drawings.unsealed_drawings(ledger)
        if terms.schedule and not timekeeping.is_believable(ledger):
            return None
        if on_sale := [drawing for drawing in unsealed if drawing.is_on_sale(now)]:
            cutoff, notice = on_sale[0].terms.cutoff, timedelta(hours=wanted.offline_hours)
            if on_sale[1:] or not cutoff or cutoff - now > max(notice, _LEAST_NOTICE):
                return None
        # However the schedule is changed, no draw comes before one that may have been sold.
        last = unsealed[-1] if unsealed else drawings.last_with_tickets(ledger)
        last_draw = last.terms.draw_at if last else None
        if last and last.is_shut and not last.tickets and last.terms.schedule != terms.schedule:
            return None  # until its seal shows whether it was
    earliest = now + timedelta(minutes=terms.break_minutes)
    return terms_after(terms, max(earliest, last_draw or earliest))


def terms_after(terms: Terms, moment: datetime) -> Terms | None:
    """None if the schedule has no more draws."""
    draw_at = first_draw_after(terms.schedule, moment)
    return replace(terms, draw_at=draw_at) if draw_at or not terms.schedule else None


def announce(ledger: Ledger) -> None:
    with ledger.writing():
        while terms := due_announcement(ledger):
            open_next(ledger, terms)


def open_next(ledger: Ledger, terms: Terms) -> None:
    number = drawings.last_drawing_number(ledger) + 1
    ledger.record(DrawingOpened(drawing=number, terms=terms.to_json()), KIOSK)
    when = f", for {terms.draw_at}" if terms.draw_at else ""
    ledger.log_once_committed(log.info, "Drawing %d announced%s", number, when)
