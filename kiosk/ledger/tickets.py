"""Looking tickets up."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime

from kiosk.errors import Refused
from kiosk.ledger.states import State
from kiosk.ledger.store import Ledger
from kiosk.lottery.numbers import Rows

# For queries in which `t` is the tickets table.
IS_VOID = "EXISTS (SELECT 1 FROM voids WHERE ticket = t.id)"
STATE = f"""CASE WHEN {IS_VOID} THEN 'void' ELSE coalesce(
    (SELECT state FROM prints WHERE ticket = t.id ORDER BY id DESC LIMIT 1), 'unconfirmed') END"""


class UnknownTicket(Refused):
    pass


@dataclass(frozen=True)
class Ticket:
    id: int
    number: int
    rows: Rows
    state: State
    drawing: int
    terminal: str
    issued_at: datetime
    interruption: str | None = None  # stays, even if the ticket was printed in the end
    void_reason: str | None = None
    paid: int | None = None
    paid_at: str | None = None


def _select(ledger: Ledger, clause: str, *values: object) -> Iterator[Ticket]:
    query = f"""
        SELECT t.id, number, rows, {STATE}, drawing, terminal, issued_at,
            (SELECT cause FROM prints WHERE ticket = t.id AND state = 'unconfirmed'),
            (SELECT reason FROM voids WHERE ticket = t.id), payments.cents, payments.at
        FROM tickets t LEFT JOIN payments ON payments.ticket = t.id {clause}"""
    for key, number, rows, state, drawing, terminal, at, *rest in ledger.rows(query, *values):
        issued_at = datetime.fromisoformat(at)
        yield Ticket(
            key, number, json.loads(rows), State(state), drawing, terminal, issued_at, *rest
        )


def every_ticket(ledger: Ledger) -> Iterator[Ticket]:
    return _select(ledger, "ORDER BY t.id")


def paid_tickets(ledger: Ledger, drawing: int) -> Iterator[Ticket]:
    return _select(
        ledger,
        "WHERE t.id IN (SELECT ticket FROM payments) AND +drawing = ? ORDER BY t.id",
        drawing,
    )


def recent_tickets(ledger: Ledger, count: int) -> list[Ticket]:
    return list(_select(ledger, "ORDER BY t.id DESC LIMIT ?", count))


def interrupted_tickets(ledger: Ledger, count: int) -> list[Ticket]:
    interrupted = "SELECT ticket FROM prints WHERE state = 'unconfirmed'"
    return list(_select(ledger, f"WHERE t.id IN ({interrupted}) ORDER BY t.id DESC LIMIT ?", count))


def with_number(ledger: Ledger, number: int) -> Ticket:
    if found := list(_select(ledger, "WHERE number = ?", number)):
        return found[0]
    raise UnknownTicket(f"No ticket {number} was sold here.")


def with_code(ledger: Ledger, code: str) -> Ticket:
    if found := list(_select(ledger, "WHERE code_hash = ?", ledger.hash_code(code))):
        return found[0]
    raise UnknownTicket("No ticket with that code was sold here.")


def valid_rows(ledger: Ledger, drawing: int) -> Iterator[tuple[int, Rows]]:
    """The number and rows of each ticket that takes part. Much quicker than whole tickets."""
    query = f"SELECT number, rows FROM tickets t WHERE drawing = ? AND NOT {IS_VOID} ORDER BY id"
    return ((number, json.loads(rows)) for number, rows in ledger.rows(query, drawing))
