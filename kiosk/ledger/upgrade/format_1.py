"""Ledger format 1, told again as events.

Its tables share no order, and their times are only as good as the clock was. So the events come
subject by subject, each with its own time: staff's credit, then drawing by drawing in the order of
its seal, then the switches. Nothing here reads a clock, so a ledger always gives the same lines.
"""

import json
import sqlite3
from collections.abc import Iterator
from datetime import datetime
from hashlib import sha256
from typing import Any

from kiosk.ledger import chain, events
from kiosk.ledger.events import Body, Flaw, FlawInherited, Slip, Tender
from kiosk.ledger.states import Cause, State
from kiosk.lottery import seal
from kiosk.lottery.numbers import seed_and_draws
from kiosk.lottery.terms import Terms

Told = Iterator[tuple[str, str, Body]]  # time, actor and body

_ACTOR = "upgrade"
_CAUSES = {
    "The printer is out of paper": "paper_out",
    "The printer's cover is open": "cover_open",
    "The printer's cutter is jammed": "cutter_jam",
    "The printer is cooling down": "hot",
    "The printer reports an error": "error",
    "The printer is offline": "offline",
    "The printer does not answer": "silent",
    "The printer is not taking data": "held",
    "The printer has not finished its last job": "stalled",
    "The printer is not connected": "unplugged",
    "The kiosk stopped while printing": Cause.KIOSK_STOPPED.value,
    "The ledger failed": Cause.LEDGER_FAILED.value,
}
_SWITCHES: dict[str, Body] = {
    "pause": events.SalesPaused(),
    "resume": events.SalesResumed(),
    "pin tried": events.PinTried(),
    "pin accepted": events.PinAccepted(),
}
_TIMED_TABLES = {"tickets": "issued_at"} | dict.fromkeys(
    ("prints", "voids", "closings", "results", "payments", "credits", "actions"), "at"
)
# Each ticket and void in its seal's order, and then any that the seal lacks.
_ENTRIES = """
    WITH entries (kind, number, digest) AS (
        SELECT * FROM (SELECT kind, number, digest FROM seal_links WHERE drawing = ?1 ORDER BY id)
        UNION ALL SELECT 'ticket', number, NULL FROM tickets WHERE drawing = ?1 AND number NOT IN
            (SELECT number FROM seal_links WHERE drawing = ?1 AND kind = 'ticket')
        UNION ALL SELECT 'void', number, NULL FROM tickets JOIN voids ON ticket = id
            WHERE drawing = ?1 AND number NOT IN
            (SELECT number FROM seal_links WHERE drawing = ?1 AND kind = 'void')
    ) SELECT * FROM entries"""


def as_journal(old: sqlite3.Connection, row_price: int | None) -> Iterator[str]:
    salt, cost = old.execute("SELECT salt, cost FROM code_hashing").fetchone()
    (first_at,) = old.execute("SELECT opened_at FROM drawings ORDER BY id").fetchone() or (None,)
    history = _History(old)
    created = events.LedgerCreated(format=2, salt=salt.hex(), hash_cost=cost)
    # From the salt, so that an old backup is known for the same ledger's.
    origin = sha256(b"origin" + salt).hexdigest()[:16]
    yield (line := chain.first_line(origin, first_at or history.last_at, _ACTOR, created))
    for at, actor, body in history.tell(row_price):
        yield (line := chain.next_line(line, at, actor, body))


class _History:
    def __init__(self, old: sqlite3.Connection) -> None:
        self._old = old
        self._credit_rows = 0
        self._carried = {"tickets": 0, "voids": 0, "payments": 0}
        last_times = [
            at
            for table, column in _TIMED_TABLES.items()
            for (at,) in old.execute(f"SELECT {column} FROM {table} ORDER BY rowid DESC LIMIT 1")
        ]
        self.last_at = max(
            last_times, key=datetime.fromisoformat, default="1970-01-01T00:00:00+00:00"
        )
        old.execute("CREATE TEMP TABLE on_credit (ticket INTEGER PRIMARY KEY)")
        old.execute("REPLACE INTO on_credit SELECT ticket FROM credits WHERE ticket IS NOT NULL")

    def tell(self, row_price: int | None) -> Told:
        for change, at, actor in self._old.execute(
            "SELECT change, at, actor FROM credits WHERE ticket IS NULL ORDER BY id"
        ):
            self._credit_rows += change
            yield at, actor, events.CreditChanged(rows=change)
        # The last print decides whether a stub is cut off, so it must still be the last.
        (last_ticket_print,) = self._one("SELECT max(id) FROM prints WHERE ticket IS NOT NULL")
        slips = list(self._slips())
        yield from (told for key, told in slips if key < (last_ticket_print or 0))

        open_price, previous = None, 0
        for drawing, terms_json, at in self._old.execute("SELECT * FROM drawings ORDER BY id"):
            if drawing != previous + 1:
                yield from self._flaw(Flaw.DRAWING_GONE, drawing - 1)
            terms, previous = Terms.from_json(terms_json), drawing
            yield at, _ACTOR, events.DrawingOpened(drawing=drawing, terms=terms_json)
            yield from self._sales(drawing, terms_json)
            closing = self._one("SELECT at, actor, seal FROM closings WHERE drawing = ?", drawing)
            open_price = None if closing else terms.row_price
            if closing:
                yield closing[0], closing[1], events.DrawingClosed(drawing=drawing, seal=closing[2])
            yield from self._results(drawing)
        yield from self._payments()

        yield from (told for key, told in slips if key > (last_ticket_print or 0))
        yield from self._switches()
        yield from self._credit_as_money(open_price or row_price)
        if any(self._one(f"SELECT count(*) FROM {t}") != (n,) for t, n in self._carried.items()):
            yield from self._flaw(Flaw.STRAY_RECORDS)
        yield self.last_at, _ACTOR, events.LedgerUpgraded(from_format=1)

    def _sales(self, drawing: int, terms_json: str) -> Told:
        terms, digest = Terms.from_json(terms_json), seal.begin(drawing, terms_json)
        for kind, number, sealed in self._old.execute(_ENTRIES, (drawing,)):
            found = self._one(
                """SELECT id, rows, code_hash, terminal, issued_at, issued_by,
                    id IN on_credit, reason, at, actor
                FROM tickets LEFT JOIN voids ON ticket = id WHERE number = ? AND drawing = ?""",
                number,
                drawing,
            )
            if not found or (kind == "void" and found[7] is None):
                yield from self._flaw(Flaw.GONE, drawing, number)
                digest = sealed
                continue
            key, rows, code_hash, terminal, at, actor, on_credit, reason, void_at, voider = found
            draws = seed_and_draws(number)[1]
            sale = {"number": number, "drawing": drawing, "cents": terms.price_of(draws)}
            self._carried[f"{kind}s"] += 1
            if kind == "void":
                expected = seal.with_void(digest, number)
                yield (
                    void_at,
                    voider,
                    events.TicketVoided(**sale, reason=reason, refund=Tender.MONEY),
                )
            else:
                expected = seal.with_ticket(digest, number, rows, code_hash)
                self._credit_rows -= draws if on_credit else 0
                issued = events.TicketIssued(
                    **sale,
                    order=None,
                    rows=rows,
                    code_hash=code_hash.hex(),
                    terminal=terminal,
                    tender=Tender.ROW_CREDIT if on_credit else Tender.MONEY,
                )
                yield at, actor, issued
                for state, cause, ended_at in self._old.execute(
                    """SELECT state, cause, at FROM prints
                    WHERE ticket = ? AND state != 'printing' ORDER BY id""",
                    (key,),
                ):
                    yield ended_at, _ACTOR, _ending(number, state, cause)
            if sealed != expected:
                yield from self._flaw(
                    Flaw.SEAL_BROKEN if sealed else Flaw.UNSEALED, drawing, number
                )
            digest = sealed or digest  # go on from here, so that each flaw is named once

    def _results(self, drawing: int) -> Told:
        query = (
            "SELECT numbers, tally, reason, at, actor FROM results WHERE drawing = ? ORDER BY id"
        )
        for revision, row in enumerate(self._old.execute(query, (drawing,)), 1):
            numbers, tally, reason, at, actor = row
            result = events.ResultRecorded(
                drawing=drawing,
                revision=revision,
                numbers=json.loads(numbers),
                tally=json.loads(tally),
                reason=reason,
            )
            yield at, actor, result

    def _payments(self) -> Told:
        for number, drawing, revision, cents, at, actor in self._old.execute(
            """SELECT number, r.drawing,
                (SELECT count(*) FROM results WHERE drawing = r.drawing AND id <= r.id),
                cents, p.at, p.actor
            FROM payments p JOIN tickets t ON t.id = p.ticket JOIN drawings d ON d.id = t.drawing
            JOIN results r ON r.id = p.result ORDER BY p.ticket"""
        ):
            self._carried["payments"] += 1
            paid = events.PrizePaid(
                payment=f"{number:016x}",
                number=number,
                drawing=drawing,
                revision=revision,
                cents=cents,
                reason=None,
            )
            yield at, actor, paid

    def _slips(self) -> Iterator[tuple[int, tuple[str, str, Body]]]:
        """With each one's place among the prints."""
        titles = self._old.execute(
            "SELECT detail, actor FROM actions WHERE kind = 'slip' ORDER BY id"
        )
        for key, state, cause, at in self._old.execute(
            "SELECT id, state, cause, at FROM prints WHERE ticket IS NULL ORDER BY id"
        ):
            if state == State.PRINTING:
                title, actor = next(titles, ("", _ACTOR))
                slip = (
                    Slip.RULER if title == "Ruler" else Slip.REPORT if "," in title else Slip.SEAL
                )
                yield key, (at, actor, events.SlipStarted(slip=slip))
            else:
                yield key, (at, _ACTOR, _ending(None, state, cause))

    def _switches(self) -> Told:
        for kind, detail, at, actor in self._old.execute(
            "SELECT kind, detail, at, actor FROM actions WHERE kind != 'slip' ORDER BY id"
        ):
            yield at, actor, events.PinSet(hash=detail) if kind == "pin set" else _SWITCHES[kind]

    def _credit_as_money(self, price: int | None) -> Told:
        (rows,) = self._one("SELECT balance FROM credits ORDER BY id DESC") or (0,)
        if rows != self._credit_rows:
            yield from self._flaw(Flaw.CREDIT)
            yield self.last_at, _ACTOR, events.CreditChanged(rows=rows - self._credit_rows)
        if rows and price:
            yield self.last_at, _ACTOR, events.CreditChanged(rows=-rows, cents=rows * price)

    def _flaw(self, flaw: Flaw, drawing: int | None = None, number: int | None = None) -> Told:
        yield self.last_at, _ACTOR, FlawInherited(flaw=flaw, drawing=drawing, number=number)

    def _one(self, query: str, *values: object) -> Any:
        return self._old.execute(query, values).fetchone()


def _ending(number: int | None, state: str, cause: str | None) -> events.PrintEnded:
    code = _CAUSES.get(cause or "", "unknown") if state == State.UNCONFIRMED else None
    return events.PrintEnded(number=number, state=State(state), cause=code)
