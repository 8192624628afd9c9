"""Looking up the office's terminals, and what staff should know of them."""

import logging
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from kiosk.errors import Refused
from kiosk.ledger.books import Books
from kiosk.ledger.joined.events import Mark
from kiosk.ledger.office.events import Alert, AlertRaised, AlertsCleared, MemberState
from kiosk.ledger.store import KIOSK, Ledger

log = logging.getLogger(__name__)

IS_IN_SERVICE = "state NOT IN ('replaced', 'revoked')"
_LANES_IN_USE = 2


@dataclass(frozen=True)
class Member:
    id: int
    name: str
    state: MemberState
    head: Mark  # the last of its events that the office has
    head_digest: str | None
    joined_as: int | None
    origin: str
    first_drawing: int
    joined_at: str
    reason: str | None  # for its state

    @property
    def actor(self) -> str:
        return f"terminal {self.name}"


def select(books: Books, clause: str, *values: object) -> list[Member]:
    def member(number: int, name: str, state: str, seq: int, hashed: str, *rest: Any) -> Member:
        return Member(number, name, MemberState(state), Mark(seq=seq, hash=hashed), *rest)

    query = f"""SELECT id, name, state, head, head_hash, head_digest, joined_as, origin,
        first_drawing, joined_at, reason FROM members {clause}"""
    return books.select(member, query, *values)


def find_member(books: Books, member: int) -> Member | None:
    return next(iter(select(books, "WHERE id = ?", member)), None)


def member_now(books: Books, member: int) -> Member:
    (found,) = select(books, "WHERE id = ?", member)
    return found


def with_credential(books: Books, credential_hash: str) -> Member | None:
    return next(iter(select(books, "WHERE credential_hash = ?", credential_hash)), None)


def latest_named(books: Books, name: str) -> Member | None:
    clause = "WHERE name_key = ? AND is_latest = 1"
    return next(iter(select(books, clause, name.strip().casefold())), None)


def named(books: Books, name: str) -> Member:
    if name.isprintable() and (member := latest_named(books, name)):
        return member
    raise Refused(f'No terminal "{name[:40]}" has joined. `kiosk office terminals` lists them.')


def has_members(books: Books) -> bool:
    return bool(books.row("SELECT 1 FROM members LIMIT 1"))


def lanes_of(books: Books, member: int) -> list[tuple[int, int]]:
    """Each with the count of its seeds that are used, the newest first."""
    return books.rows("SELECT lane, used FROM lanes WHERE member = ? ORDER BY seq DESC", member)


def lanes_in_use(books: Books, member: int) -> list[int]:
    return [lane for lane, _ in lanes_of(books, member)[:_LANES_IN_USE]]


def alerts_on(books: Books, name_key: str) -> list[tuple[Alert, datetime]]:
    query = """SELECT alert, at FROM members JOIN alerts ON member = id WHERE name_key = ?
        ORDER BY at, alert"""
    return [(Alert(alert), datetime.fromisoformat(at)) for alert, at in books.rows(query, name_key)]


def raise_alert(ledger: Ledger, member: Member, alert: Alert) -> None:
    """Once, until staff clear it."""

    def is_new() -> bool:
        return not ledger.row(
            "SELECT 1 FROM alerts WHERE member = ? AND alert = ?", member.id, alert
        )

    if is_new():
        with ledger.writing():
            if is_new():
                ledger.record(AlertRaised(member=member.id, alert=alert), KIOSK)
                ledger.log_once_committed(log.warning, "Alert for %s: %s", member.actor, alert)


def clear_alerts(ledger: Ledger, name: str, actor: str) -> Member:
    member = named(ledger, name)
    namesakes = select(ledger, "WHERE name_key = ?", member.name.casefold())
    ledger.record_all([AlertsCleared(member=each.id) for each in namesakes], actor)
    log.info("Alerts for %s cleared by %s", member.actor, actor)
    return member
