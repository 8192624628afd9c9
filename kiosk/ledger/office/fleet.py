"""How each terminal stands, for a manager."""

from dataclasses import dataclass
from datetime import datetime

from kiosk.ledger.books import Books
from kiosk.ledger.office import members
from kiosk.ledger.office.events import Alert, MemberState
from kiosk.ledger.office.members import Member
from kiosk.ledger.office.sightings import SILENT_SECONDS, Sighting, sightings


@dataclass(frozen=True)
class TerminalReport:
    """Its figures and alerts include those of the terminals that it has replaced."""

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


def terminal_reports(books: Books, now: datetime) -> list[TerminalReport]:
    with books.reading():
        seen, alerts = sightings(books), members.open_alerts(books)
        takings = {
            name_key: figures
            for name_key, *figures in books.rows(
                """SELECT name_key, sum(CASE WHEN day = ? THEN tickets ELSE 0 END), sum(taken),
                sum(paid_out) FROM takings JOIN members ON id = member GROUP BY name_key""",
                now.date().isoformat(),
            )
        }
        latest = members.latest_of_each_name(books)

    def report_on(member: Member) -> TerminalReport:
        sighting, key = seen.get(member.id), member.name.casefold()
        is_silent = not sighting or (now - sighting.at).total_seconds() > SILENT_SECONDS
        return TerminalReport(
            member, sighting, is_silent, alerts[key], *takings.get(key, (0, 0, 0))
        )

    return list(map(report_on, latest))
