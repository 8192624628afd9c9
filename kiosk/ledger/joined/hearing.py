"""Recording what the office says, when that is news."""

import logging
from datetime import datetime

from kiosk.ledger.batch import unix_time
from kiosk.ledger.joined import membership
from kiosk.ledger.joined.events import Hold, Mark, OfficeHeard, TermsOfSale, TurnedAway
from kiosk.ledger.office.news import DrawingNews
from kiosk.ledger.store import Ledger
from kiosk.ledger.terminal import terminal_state

log = logging.getLogger(__name__)

OFFICE = "office"
_DRIFT_SECONDS = 3
_RECORDS_PER_ALLOWANCE = 4


def heard_now(ledger: Ledger, told: TermsOfSale, asked_at: float) -> OfficeHeard:
    """The office's time is taken as of the question, so that a slow answer brings cutoffs on."""
    booted_at = round(unix_time(told.time) + 1 - asked_at)
    state, waited = terminal_state(ledger), ledger.clock.uptime() - asked_at
    drift = booted_at - state.office_booted_at
    if state.office_boot == ledger.clock.boot and -_DRIFT_SECONDS < drift < _DRIFT_SECONDS + waited:
        booted_at = state.office_booted_at
    return OfficeHeard(**dict(told), boot=ledger.clock.boot, booted_at=booted_at)


def hear(
    ledger: Ledger, heard: OfficeHeard, news_after: Mark, news: list[DrawingNews], anyway: bool
) -> bool:
    """Gives whether anything was recorded."""
    if not (anyway or news or _is_news(ledger, heard)):
        return False
    with ledger.writing():
        ledger.record(heard, OFFICE)
        if membership.news_mark(ledger) == news_after:  # or another process has been quicker
            bodies = (body for each in news for body in (each.drawing, each.result) if body)
            ledger.record_all(bodies, OFFICE)
    return True


def hear_late(ledger: Ledger, heard: OfficeHeard) -> None:
    with ledger.writing():
        last = membership.last_heard(ledger)
        if last and unix_time(last.time) < unix_time(heard.time):
            ledger.record(heard, OFFICE)


def note_turned_away(ledger: Ledger) -> None:
    state = terminal_state(ledger)
    if state.member and state.office_hold is not Hold.SHUT_OUT:
        ledger.record(TurnedAway(), OFFICE)


def _is_news(ledger: Ledger, heard: OfficeHeard) -> bool:
    with ledger.reading():
        state, last = terminal_state(ledger), membership.last_heard(ledger)
    if not last or state.drawing_unsure or state.office_hold != heard.hold:
        return True
    if heard.model_copy(update={"time": last.time, "sales": last.sales}) != last:
        return True
    age = datetime.fromisoformat(heard.time) - datetime.fromisoformat(last.time)
    return 0 < heard.offline_hours * 3600 < age.total_seconds() * _RECORDS_PER_ALLOWANCE
