"""A shared drawing's parts: those that are in, and the terminals that it still waits for."""

from datetime import UTC, date, datetime

from kiosk.ledger.books import Books
from kiosk.ledger.office import members
from kiosk.ledger.office.members import Member
from kiosk.ledger.office.sightings import sightings
from kiosk.ledger.terminal import terminal_state
from kiosk.lottery.seal import Part
from kiosk.text import day_and_time, listed, time_of_day

_MOST_NAMED = 10
_SAYS_ANYTHING = "(tickets > 0 OR (is_sealed = 0 AND excuse IS NOT NULL))"


def parts_of(books: Books, drawing: int, skipped: int = 0, count: int = 2**62) -> list[Part]:
    """As they go into the seal."""
    rows = books.rows(
        f"""SELECT name, member, tickets, voids, digest, CASE WHEN is_sealed = 0 THEN excuse END
        FROM parts JOIN members ON id = member WHERE drawing = ? AND {_SAYS_ANYTHING}
        ORDER BY name, member LIMIT ? OFFSET ?""",
        *(drawing, count, skipped),
    )
    return [
        Part(name, member, tickets, voids, digest.hex(), without)
        for name, member, tickets, voids, digest, without in rows
    ]


def part_count(books: Books, drawing: int) -> int:
    query = f"SELECT count(*) FROM parts WHERE drawing = ? AND {_SAYS_ANYTHING}"
    return int(books.row(query, drawing)[0])


def sales_over_time(books: Books, drawing: int) -> list[tuple[datetime, int]]:
    query = "SELECT start, cents FROM sales_by_time WHERE drawing = ? ORDER BY start"
    return [(datetime.fromtimestamp(at, UTC), cents) for at, cents in books.rows(query, drawing)]


def waiting_for(books: Books, drawing: int, at_most: int = 2**62) -> list[Member]:
    clause = f"""WHERE {members.IS_IN_SERVICE} AND first_drawing <= ? AND NOT EXISTS (
        SELECT 1 FROM parts WHERE drawing = ? AND member = id
        AND (is_sealed = 1 OR excuse IS NOT NULL)) ORDER BY name_key LIMIT ?"""
    return members.select(books, clause, drawing, drawing, at_most)


def waiting_words(books: Books, drawing: int, missing: list[Member]) -> str:
    today = date.fromtimestamp(terminal_state(books).latest_time)

    def described(member: Member) -> str:
        seen = sightings(books, member.id).get(member.id)
        if not seen:
            return f"{member.name}, never heard"
        when = seen.at.replace(second=0)
        words = f"at {time_of_day(when)}" if when.date() == today else f"on {day_and_time(when)}"
        return f"{member.name}, last heard {words}"

    names = [described(member) for member in missing[:_MOST_NAMED]]
    names += [f"{len(missing) - _MOST_NAMED:,} more"] if missing[_MOST_NAMED:] else []
    return (
        f"Drawing {drawing} is waiting for {listed(names)}. Reconnect "
        f"{'each' if missing[1:] else 'it'}, or carry its mirror here and run "
        "`kiosk office import`."
    )
