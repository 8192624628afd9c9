"""The cash box: what should be in it, what casts doubt on that, and emptying it."""

import logging
from dataclasses import dataclass
from datetime import date, datetime
from typing import NamedTuple

from kiosk.errors import Refused, UsageError
from kiosk.ledger.accounts import Account, balance, movements
from kiosk.ledger.books import Books
from kiosk.ledger.cash.refunds import Refund, owed_without_slip
from kiosk.ledger.credit import Credit, credit_of
from kiosk.ledger.events import BoxEmptied, CashIncident, Incident, Medium
from kiosk.ledger.store import Ledger
from kiosk.lottery.money import decimal

log = logging.getLogger(__name__)

_IN_PERIOD = "WHERE substr(at, 1, 10) BETWEEN ? AND ?"


class Pile(NamedTuple):
    medium: Medium
    cents: int  # each
    pieces: int


class DatedIncident(NamedTuple):
    at: datetime
    what: CashIncident


class Emptying(NamedTuple):
    at: datetime
    actor: str
    expected: int
    counted: int

    @property
    def difference(self) -> int:
        """Below zero, the box was short."""
        return self.counted - self.expected


@dataclass(frozen=True)
class CashBox:
    piles: list[Pile]
    incidents: list[DatedIncident]  # since it was last emptied, as the count settles them
    last_emptying: Emptying | None
    credit: Credit
    owed: int
    refunds_owed: int
    without_slip: list[Refund]  # those of them that staff pay by number

    @property
    def total(self) -> int:
        return sum(pile.cents * pile.pieces for pile in self.piles)


@dataclass(frozen=True)
class CashPeriod:
    """in box at the start + inserted = counted + short + in box at the end"""

    inserted: int
    counted: int
    short: int
    in_box: int  # at the end, like `owed`
    owed: int
    emptyings: list[Emptying]
    incidents: list[DatedIncident]

    @property
    def in_box_before(self) -> int:
        return self.in_box + self.counted + self.short - self.inserted


def has_cash_records(books: Books) -> bool:
    return bool(books.row("SELECT 1 FROM acceptors") or balance(books, Account.INSERTED))


def cash_box(books: Books) -> CashBox:
    since_emptying = "WHERE seq > (SELECT coalesce(max(seq), 0) FROM emptyings)"
    with books.reading():
        refunds_owed, owed = books.row(
            "SELECT count(*), coalesce(sum(cents), 0) FROM refunds WHERE settled_at IS NULL"
        )
        return CashBox(
            books.select(Pile, "SELECT medium, cents, count FROM box ORDER BY medium, cents"),
            _incidents(books, since_emptying),
            next(iter(_emptyings(books, "WHERE seq = (SELECT max(seq) FROM emptyings)")), None),
            credit_of(books),
            owed,
            refunds_owed,
            owed_without_slip(books),
        )


def cash_period(books: Books, first_day: date, last_day: date) -> CashPeriod | None:
    days = first_day.isoformat(), last_day.isoformat()
    with books.reading():
        if not has_cash_records(books):
            return None
        moved, held = movements(books, first_day, last_day), movements(books, date.min, last_day)
        return CashPeriod(
            inserted=-moved[Account.INSERTED],
            counted=moved[Account.COUNTED],
            short=moved[Account.SHORT],
            in_box=held[Account.IN_BOX],
            owed=held[Account.OWED],
            emptyings=_emptyings(books, _IN_PERIOD, *days),
            incidents=_incidents(books, _IN_PERIOD, *days),
        )


def record_emptying(ledger: Ledger, counted: int, actor: str) -> CashBox:
    """Gives the box as it was until then."""
    if counted < 0:
        raise UsageError("A count can't be below 0.")
    if not has_cash_records(ledger):
        raise Refused("This kiosk has never had a coin acceptor or a note validator.")
    with ledger.writing():
        box = cash_box(ledger)
        ledger.record(BoxEmptied(expected=box.total, counted=counted), actor)
    level = logging.INFO if counted == box.total else logging.WARNING
    amounts = decimal(counted), decimal(box.total)
    log.log(level, "Cash box emptied by %s: counted %s, expected %s", actor, *amounts)
    return box


def _incidents(books: Books, clause: str, *values: object) -> list[DatedIncident]:
    def incident(at: str, medium: Medium, kind: str, detail: int, cents: int) -> DatedIncident:
        what = CashIncident(medium=medium, incident=Incident(kind), detail=detail, cents=cents)
        return DatedIncident(datetime.fromisoformat(at), what)

    query = f"SELECT at, medium, incident, detail, cents FROM incidents {clause} ORDER BY seq"
    return books.select(incident, query, *values)


def _emptyings(books: Books, clause: str, *values: object) -> list[Emptying]:
    query = f"SELECT at, actor, expected, counted FROM emptyings {clause} ORDER BY seq"
    return books.select(
        lambda at, *rest: Emptying(datetime.fromisoformat(at), *rest), query, *values
    )
