"""How each terminal stands, for a manager. A name stands for its terminal and those it replaced."""

from dataclasses import dataclass
from datetime import date, datetime

from kiosk.ledger.books import Books
from kiosk.ledger.office import members
from kiosk.ledger.office.events import Alert, MemberState
from kiosk.ledger.office.members import Member
from kiosk.ledger.office.sightings import SILENT_SECONDS, Sighting, sightings

_NEEDS_A_LOOK = f"""is_latest = 1 AND (
    name_key IN (SELECT name_key FROM alerts JOIN members ON id = member)
    OR {members.IS_IN_SERVICE} AND id NOT IN (
        SELECT member FROM sightings WHERE is_troubled = 0 AND seen_at >= ?))"""
_ALL = 2**62


@dataclass(frozen=True)
class TerminalReport:
    member: Member
    sighting: Sighting | None
    is_silent: bool
    alerts: list[tuple[Alert, datetime]]
    tickets_today: int
    taken: int
    paid_out: int

    @property
    def state(self) -> str:
        is_active = self.member.state is MemberState.ACTIVE
        return "silent" if is_active and self.is_silent else self.member.state


@dataclass(frozen=True)
class TerminalSales:
    """In a period's drawings, but for `paid_out`, which is on its days."""

    name: str
    tickets: int  # that are valid
    voids: int
    sales: int
    paid_out: int


def terminal_count(books: Books) -> int:
    return int(books.row("SELECT count(*) FROM members WHERE is_latest = 1")[0])


def terminal_reports(
    books: Books, now: datetime, skipped: int = 0, count: int = _ALL
) -> list[TerminalReport]:
    with books.reading():
        return [report_on(books, member, now) for member in _page(books, skipped, count)]


def count_needing_a_look(books: Books, now: datetime) -> int:
    query = f"SELECT count(*) FROM members WHERE {_NEEDS_A_LOOK}"
    return int(books.row(query, int(now.timestamp()) - SILENT_SECONDS)[0])


def needing_a_look(books: Books, now: datetime, skipped: int, count: int) -> list[TerminalReport]:
    clause = f"WHERE {_NEEDS_A_LOOK} ORDER BY name_key LIMIT ? OFFSET ?"
    with books.reading():
        found = members.select(books, clause, int(now.timestamp()) - SILENT_SECONDS, count, skipped)
        return [report_on(books, member, now) for member in found]


def report_on(books: Books, member: Member, now: datetime) -> TerminalReport:
    sighting, key = sightings(books, member.id).get(member.id), member.name.casefold()
    takings = books.row(
        """SELECT coalesce(sum(CASE WHEN day = ? THEN tickets END), 0), coalesce(sum(taken), 0),
        coalesce(sum(paid_out), 0) FROM members JOIN takings ON member = id WHERE name_key = ?""",
        *(now.date().isoformat(), key),
    )
    is_silent = not sighting or (now - sighting.at).total_seconds() > SILENT_SECONDS
    return TerminalReport(member, sighting, is_silent, members.alerts_on(books, key), *takings)


def sales_by_terminal(
    books: Books, drawings: list[int], days: tuple[date, date], skipped: int = 0, count: int = _ALL
) -> list[TerminalSales]:
    among = ", ".join(map(str, drawings or [0]))

    def sales_of(member: Member) -> TerminalSales:
        key = member.name.casefold()
        tickets, voids, sales = books.row(
            f"""SELECT coalesce(sum(tickets - voids), 0), coalesce(sum(voids), 0),
            coalesce(sum(sales), 0) FROM members JOIN parts ON member = id
            WHERE name_key = ? AND drawing IN ({among})""",
            key,
        )
        (paid_out,) = books.row(
            """SELECT coalesce(sum(paid_out), 0) FROM members JOIN takings ON member = id
            WHERE name_key = ? AND day BETWEEN ? AND ?""",
            *(key, *map(date.isoformat, days)),
        )
        return TerminalSales(member.name, tickets, voids, sales, paid_out)

    with books.reading():
        return list(map(sales_of, _page(books, skipped, count)))


def _page(books: Books, skipped: int, count: int) -> list[Member]:
    clause = "WHERE is_latest = 1 ORDER BY name_key LIMIT ? OFFSET ?"
    return members.select(books, clause, count, skipped)
