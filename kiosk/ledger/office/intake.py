"""Taking a terminal's events into the office's journal, and reading them out again."""

import json
import logging
from collections import Counter
from collections.abc import Iterator
from datetime import datetime

from kiosk.errors import UsageError
from kiosk.ledger import chain, drawings, journal, timekeeping
from kiosk.ledger.books import PAGE_ROWS, Books
from kiosk.ledger.events import LedgerRestored
from kiosk.ledger.office import members
from kiosk.ledger.office.events import (
    BLAMELESS,
    FLAWED,
    LONGEST_LINE,
    Alert,
    MemberChanged,
    MemberState,
    Received,
    Ruling,
)
from kiosk.ledger.office.judge import Rulings, Source, is_on_hold, rule_on
from kiosk.ledger.office.members import Member
from kiosk.ledger.store import KIOSK, Ledger
from kiosk.text import counted

log = logging.getLogger(__name__)

# A day is unusual with this many times the tickets of the terminal's busiest day before it.
UNUSUAL_TIMES, FEWEST_UNUSUAL_TICKETS, FEWEST_DAYS_KNOWN = 3, 50, 3

_OVERHEAD = 30  # bytes for a line's ruling
_ALERTS = {
    **dict.fromkeys([*FLAWED, Ruling.UNREADABLE, Ruling.IMPOSSIBLE], Alert.RULE_BROKEN),
    **dict.fromkeys(BLAMELESS, Alert.LATE),
    Ruling.EARLIER_JOINING: Alert.LATE,
    Ruling.PART_DIFFERS: Alert.PART_DIFFERS,
    Ruling.UNKNOWN_PAYMENT: Alert.UNKNOWN_PAYMENT,
}
_NO_NEWS = (Ruling.KEPT, Ruling.UNREADABLE, Ruling.IMPOSSIBLE)


def lines_from(books: Books, member: Member, first: int) -> Iterator[str]:
    """The member's journal, from that event on."""
    query = "SELECT first, seq FROM uploads WHERE member = ? AND first <= ? ORDER BY first DESC"
    while first <= member.head.seq:
        start, seq = books.row(f"{query} LIMIT 1", member.id, first)
        lines = journal.body_at(books, seq, Received).lines[first - start :]
        yield from lines
        first += len(lines)


def extend_chain(ledger: Ledger, member: Member, lines: list[str]) -> None:
    """As part of the write in which `member` was read."""
    rulings = rule_on(ledger, member, lines, Source.CHAIN, trusted_now(ledger))
    _record(ledger, member, member.head.seq + 1, lines, rulings)
    if member.joined_as == member.id and any(chain.kinds_among(lines, LedgerRestored)):
        members.raise_alert(ledger, member, Alert.RESTORED)
    if Ruling.HELD in rulings.values() and _is_ahead(ledger, member):
        members.raise_alert(ledger, member, Alert.AHEAD)
    if _sells_unusually(ledger, member):
        members.raise_alert(ledger, member, Alert.UNUSUAL_SALES)


def set_apart(ledger: Ledger, member: Member, lines: list[str]) -> None:
    """A second history under one credential. Nothing in it can count, and the terminal stops."""
    if member.state in (MemberState.ACTIVE, MemberState.PAUSED):
        ledger.record(MemberChanged(member=member.id, state=MemberState.CLONED), KIOSK)
        members.raise_alert(ledger, member, Alert.CLONED)
    rulings = rule_on(ledger, member, lines, Source.APART, trusted_now(ledger))
    if any(rulings.get(place) not in _NO_NEWS for place in range(len(lines))):
        _record(ledger, member, None, lines, rulings)


def trusted_now(ledger: Ledger) -> datetime | None:
    return ledger.now() if timekeeping.is_believable(ledger) else None


def releasable(ledger: Ledger) -> list[int]:
    """The drawings that have events held, and are no longer on hold."""
    with ledger.reading():
        held = ledger.select(int, "SELECT id FROM drawings WHERE id IN (SELECT drawing FROM held)")
        found = (drawings.find_drawing(ledger, drawing) for drawing in sorted(held))
        return [d.id for d in found if not is_on_hold(ledger, d, trusted_now(ledger))]


def release_what_may_be(ledger: Ledger) -> None:
    for drawing in releasable(ledger):
        for member in holders_in(ledger, drawing):
            for is_apart in (False, True):
                while lines := held_lines(ledger, drawing, member, is_apart):
                    release(ledger, member, lines, is_apart)


def holders_in(books: Books, drawing: int) -> list[Member]:
    clause = "WHERE id IN (SELECT member FROM held WHERE drawing = ?) ORDER BY seq"
    return members.select(books, clause, drawing)


def held_lines(books: Books, drawing: int, member: Member, is_apart: bool = False) -> list[str]:
    """The first page of them."""
    query = f"""SELECT line FROM held WHERE drawing = ? AND member = ? AND is_apart = ?
        ORDER BY seq, hash LIMIT {PAGE_ROWS}"""
    return books.select(str, query, drawing, member.id, is_apart)


def release(ledger: Ledger, member: Member, lines: list[str], is_apart: bool = False) -> None:
    source = Source.APART if is_apart else Source.RELEASE
    rulings = rule_on(ledger, member, lines, source, None, despite_hold=True)
    _record(ledger, member, None, lines, rulings)


def _record(
    ledger: Ledger, member: Member, first: int | None, lines: list[str], rulings: Rulings
) -> None:
    received = (
        Received(
            member=member.id,
            first=first and first + start,
            lines=lines[start:end],
            rulings={
                place - start: rulings[place] for place in range(start, end) if place in rulings
            },
        )
        for start, end in _stretches(lines)
    )
    ledger.record_all(received, member.actor)
    for ruling, count in Counter(rulings.values()).items():
        if ruling not in (Ruling.KEPT, Ruling.OF_STRAY):
            what = counted(count, "event")
            ledger.log_once_committed(log.warning, "%s from %s: %s", what, member.actor, ruling)
        if ruling in _ALERTS:
            members.raise_alert(ledger, member, _ALERTS[ruling])


def _stretches(lines: list[str]) -> Iterator[tuple[int, int]]:
    """Each fits one line of the office's journal."""
    start = size = 0
    for place, line in enumerate(lines):
        if (length := len(json.dumps(line, ensure_ascii=False).encode())) > LONGEST_LINE:
            raise UsageError(f"An event has {LONGEST_LINE:,} bytes at most. Nothing was taken.")
        if size and size + length > LONGEST_LINE:
            yield start, place
            start, size = place, 0
        size += length + _OVERHEAD
    yield start, len(lines)


def _is_ahead(books: Books, member: Member) -> bool:
    query = "SELECT 1 FROM held WHERE member = ? AND drawing > ? LIMIT 1"
    return bool(books.row(query, member.id, drawings.last_drawing_number(books)))


def _sells_unusually(ledger: Ledger, member: Member) -> bool:
    key = member.id, ledger.now().date().isoformat()
    today = ledger.row("SELECT tickets FROM takings WHERE member = ? AND day = ?", *key)
    if not today or today[0] < FEWEST_UNUSUAL_TICKETS:
        return False
    query = (
        "SELECT count(*), max(tickets) FROM takings WHERE member = ? AND day < ? AND tickets > 0"
    )
    days, busiest = ledger.row(query, *key)
    return bool(days >= FEWEST_DAYS_KNOWN and today[0] > UNUSUAL_TIMES * busiest)
