"""When each terminal last called, how it was, and how many unknown codes it has tried.

None of it is in the journal. It is in the database so that all servers and commands share it.
"""

import logging
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Annotated

from pydantic import AfterValidator, Field

from kiosk.errors import Refused
from kiosk.ledger.batch import replacing
from kiosk.ledger.books import Books
from kiosk.ledger.facts import Change, Count, Strict
from kiosk.ledger.office import members
from kiosk.ledger.office.events import Alert
from kiosk.ledger.office.members import Member
from kiosk.ledger.office.throttle import Throttle
from kiosk.ledger.store import Ledger
from kiosk.ledger.terminal import terminal_state
from kiosk.text import counted, inert

log = logging.getLogger(__name__)

SILENT_SECONDS = 60
GUESSES = Throttle(free_misses=20, seconds_each=10)
LONGEST_WORDS = 500
_REWRITTEN_SECONDS = 30  # so that an idle fleet costs few writes

Words = Annotated[str, Field(max_length=LONGEST_WORDS), AfterValidator(inert)]


class Health(Strict):
    """As the terminal tells it."""

    release: Words
    is_running: bool  # rather than syncing once, by command
    trouble: Words | None = None  # whatever stops its sales or its cash, with the remedy
    in_box: Change = 0
    is_box_full: bool = False
    incidents: Count = 0
    backlog: Count = 0  # events that it has yet to send

    @property
    def is_troubled(self) -> bool:
        return bool(self.trouble or self.is_box_full or self.incidents)


@dataclass(frozen=True)
class Sighting:
    at: datetime
    health: Health


class TooManyGuesses(Refused):
    pass


def sightings(books: Books, member: int | None = None) -> dict[int, Sighting]:
    query = "SELECT member, seen_at, health FROM sightings"
    rows = books.rows(f"{query} WHERE member = ?", member) if member else books.rows(query)
    return {
        member: Sighting(
            datetime.fromtimestamp(seen_at, UTC).astimezone(), Health.model_validate_json(health)
        )
        for member, seen_at, health in rows
    }


def is_news(ledger: Ledger, member: Member, health: Health) -> bool:
    last = sightings(ledger, member.id).get(member.id)
    is_recent = last and 0 <= (ledger.now() - last.at).total_seconds() < _REWRITTEN_SECONDS
    return not (last and is_recent and last.health == health)


def note_sighting(ledger: Ledger, member: Member, health: Health) -> None:
    is_current = health.is_running and not health.backlog
    with ledger.writing() as database:
        if last := sightings(ledger, member.id).get(member.id):
            _log_change(ledger, member, last, health)
        database.execute(
            replacing("sightings", "member", ["seen_at", "health", "is_current", "is_troubled"]),
            (
                member.id,
                ledger.unix_now(),
                health.model_dump_json(),
                is_current,
                health.is_troubled,
            ),
        )


def _log_change(ledger: Ledger, member: Member, last: Sighting, health: Health) -> None:
    if last.health.is_running and (ledger.now() - last.at).total_seconds() > SILENT_SECONDS:
        ledger.log_once_committed(log.info, "Terminal %s is back", member.name)
    if health.is_running and health.trouble != last.health.trouble:
        write_line = log.warning if health.trouble else log.info
        words = health.trouble or "Its trouble is over."
        ledger.log_once_committed(write_line, "Terminal %s: %s", member.name, words)


def log_those_fallen_silent(books: Books, last_look: datetime, now: datetime) -> None:
    span = (int(time.timestamp()) - SILENT_SECONDS for time in (last_look, now))
    query = f"""SELECT name FROM sightings JOIN members ON id = member
        WHERE {members.IS_IN_SERVICE} AND is_current = 1 AND seen_at >= ? AND seen_at < ?"""
    for name in books.select(str, query, *span):
        log.warning("Terminal %s has fallen silent", name)


def may_lack_tickets(ledger: Ledger) -> bool:
    """Whether any terminal may have sold one that the office can't look up yet."""
    is_behind = ledger.row(
        f"""SELECT 1 FROM members LEFT JOIN sightings ON member = id WHERE {members.IS_IN_SERVICE}
        AND (coalesce(is_current, 0) = 0 OR seen_at < ?) LIMIT 1""",
        ledger.unix_now() - SILENT_SECONDS,
    )
    query = "SELECT 1 FROM held WHERE drawing <= (SELECT max(id) FROM drawings) LIMIT 1"
    return bool(is_behind or ledger.row(query) or terminal_state(ledger).drawing_unsure)


def require_few_guesses(ledger: Ledger, member: Member) -> None:
    """Real codes wait too, or the refusal itself would tell a guesser which are real."""
    if wait := GUESSES.wait_for(ledger, f"member {member.id}"):
        words = f"Too many unknown codes. Try again in {counted(wait, 'second')}"
        raise TooManyGuesses(f"{words}.", words)


def note_guess(ledger: Ledger, member: Member) -> None:
    with ledger.writing():
        GUESSES.charge(ledger, f"member {member.id}")
        if GUESSES.wait_for(ledger, f"member {member.id}"):
            members.raise_alert(ledger, member, Alert.GUESSING)


def any_unheard_since_restore(ledger: Ledger) -> bool:
    """A restore leaves this table empty."""
    heard = sightings(ledger)
    in_service = members.select(ledger, f"WHERE {members.IS_IN_SERVICE}")
    return any(m.id not in heard or heard[m.id].health.backlog for m in in_service)
