"""Looking tickets up."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from pydantic import TypeAdapter

from kiosk.errors import Refused
from kiosk.ledger import journal
from kiosk.ledger.books import PAGE_ROWS, Books
from kiosk.ledger.events import LedgerCreated
from kiosk.ledger.states import State
from kiosk.lottery.numbers import Rows, seed_and_draws

STATE = "CASE WHEN void_reason IS NULL THEN print_state ELSE 'void' END"
_BY_NUMBER = "WHERE seed = ? AND number = ?"  # only the seed has an index

parse_rows = TypeAdapter(Rows).validate_json


class UnknownTicket(Refused):
    pass


@dataclass(frozen=True)
class Ticket:
    seq: int
    number: int
    rows: Rows
    state: State
    drawing: int
    terminal: str
    issued_at: datetime
    cents: int
    interruption: str | None  # a cause's code. It stays, even if the ticket was printed in the end
    void_reason: str | None
    paid: int | None
    paid_at: str | None


def _ticket(
    seq: int, number: int, rows: str, state: str, drawing: int, terminal: str, at: str, *rest: Any
) -> Ticket:
    issued_at = datetime.fromisoformat(at)
    return Ticket(seq, number, parse_rows(rows), State(state), drawing, terminal, issued_at, *rest)


def _select(books: Books, clause: str, *values: object) -> list[Ticket]:
    query = f"""SELECT seq, number, rows, {STATE}, drawing, terminal, issued_at, cents,
        interruption, void_reason, paid, paid_at FROM tickets {clause}"""
    return books.select(_ticket, query, *values)


def _paged(books: Books, condition: str, *values: object) -> Iterator[Ticket]:
    """Those sold so far, oldest first."""
    seq, last = 0, journal.last_seq(books)
    clause = f"WHERE seq > ? AND seq <= ? AND {condition} ORDER BY seq LIMIT {PAGE_ROWS}"
    while page := _select(books, clause, seq, last, *values):
        yield from page
        seq = page[-1].seq


def ticket_count(books: Books) -> int:
    return int(books.row("SELECT count(*) FROM tickets")[0])


def every_ticket(books: Books) -> Iterator[Ticket]:
    return _paged(books, "TRUE")


def paid_tickets(books: Books, drawing: int) -> Iterator[Ticket]:
    return _paged(books, "drawing = ? AND paid IS NOT NULL", drawing)


def unconfirmed_tickets(books: Books, drawing: int) -> list[Ticket]:
    # The plus keeps SQLite from going through the whole drawing.
    clause = f"WHERE interruption IS NOT NULL AND +drawing = ? AND {STATE} = ? ORDER BY seq"
    return _select(books, clause, drawing, State.UNCONFIRMED)


def recent_tickets(books: Books, count: int) -> list[Ticket]:
    return _select(books, "ORDER BY seq DESC LIMIT ?", count)


def interrupted_tickets(books: Books, count: int) -> list[Ticket]:
    return _select(books, "WHERE interruption IS NOT NULL ORDER BY seq DESC LIMIT ?", count)


def with_number(books: Books, number: int) -> Ticket:
    if found := _select(books, _BY_NUMBER, seed_and_draws(number)[0], number):
        return found[0]
    raise UnknownTicket(f"No ticket {number} was sold here.")


def is_sold(books: Books, number: int) -> bool:
    return bool(_select(books, _BY_NUMBER, seed_and_draws(number)[0], number))


def with_order(books: Books, order_id: str) -> Ticket | None:
    return next(iter(_select(books, "WHERE order_id = ?", order_id)), None)


def with_code(books: Books, code: str) -> Ticket:
    if journal.last_seq(books) and (
        found := _select(books, "WHERE code_hash = ?", hash_code(books, code))
    ):
        return found[0]
    raise UnknownTicket("No ticket with that code was sold here.")


def hash_code(books: Books, code: str) -> bytes:
    """The salt is in the journal's first event, where it can't be changed unseen."""
    with books.reading():
        first = journal.parse(line := journal.line_at(books, 1))
        if not (isinstance(first.body, LedgerCreated) and journal.follows(line, first, None)):
            raise ValueError("its first event was altered")
        salt, cost = bytes.fromhex(first.body.salt), first.body.hash_cost
    return hashlib.scrypt(code.encode(), salt=salt, n=cost, r=8, p=1, dklen=16)


def valid_rows(books: Books, drawing: int) -> Iterator[tuple[int, Rows]]:
    """The number and rows of each ticket that takes part. Much quicker than whole tickets."""
    query = f"""SELECT seq, number, rows FROM tickets
        WHERE drawing = ? AND seq > ? AND void_reason IS NULL ORDER BY seq LIMIT {PAGE_ROWS}"""
    last = 0
    while page := books.select(
        lambda seq, n, rows: (seq, n, parse_rows(rows)), query, drawing, last
    ):
        yield from ((number, rows) for _, number, rows in page)
        last = page[-1][0]
