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
from kiosk.ledger.joined.events import Joined
from kiosk.ledger.office.events import Ruling
from kiosk.ledger.states import State
from kiosk.ledger.terminal import terminal_state
from kiosk.lottery.numbers import Rows, seed_and_draws
from kiosk.lottery.prizes import Payout

STATE = "CASE WHEN void_reason IS NULL THEN print_state ELSE 'void' END"
_BY_NUMBER = "WHERE seed = ? AND number = ?"  # only the seed has an index

parse_rows = TypeAdapter(Rows).validate_json


class UnknownTicket(Refused):
    pass


class AmbiguousCode(Refused):
    """Two tickets have it, so the ticket's number is needed too."""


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
    id: int = 0  # in its table
    member: int | None = None  # that sold it, if its drawing is shared
    ruling: Ruling | None = None  # why it takes no part, if it doesn't

    @property
    def is_stray(self) -> bool:
        return self.ruling not in (None, Ruling.UNVOUCHED)


def _ticket(
    seq: int, number: int, rows: str, state: str, drawing: int, terminal: str, at: str, *rest: Any
) -> Ticket:
    *others, ruling = rest
    others.append(Ruling(ruling) if ruling else None)
    issued_at = datetime.fromisoformat(at)
    return Ticket(
        seq, number, parse_rows(rows), State(state), drawing, terminal, issued_at, *others
    )


def _select(books: Books, clause: str, *values: object, table: str = "tickets") -> list[Ticket]:
    query = f"""SELECT seq, number, rows, {STATE}, drawing, terminal, issued_at, cents,
        interruption, void_reason, paid, paid_at, id, member, ruling FROM {table} {clause}"""
    return books.select(_ticket, query, *values)


def _paged(
    books: Books, condition: str, *values: object, table: str = "tickets"
) -> Iterator[Ticket]:
    """Those sold so far, oldest first."""
    after, last = 0, last_id(books, table)
    clause = f"WHERE id > ? AND id <= ? AND {condition} ORDER BY id LIMIT {PAGE_ROWS}"
    while page := _select(books, clause, after, last, *values, table=table):
        yield from page
        after = page[-1].id


def ticket_count(books: Books) -> int:
    return int(books.row("SELECT count(*) FROM tickets")[0])


def every_ticket(books: Books) -> Iterator[Ticket]:
    return _paged(books, "TRUE")


def every_stray(books: Books) -> Iterator[Ticket]:
    return _paged(books, "TRUE", table="strays")


def all_numbered(books: Books, number: int) -> list[Ticket]:
    """The one that takes part, if there is one, and then any strays."""
    strays = _select(books, "WHERE number = ? ORDER BY id", number, table="strays")
    return _select(books, _BY_NUMBER, seed_and_draws(number)[0], number) + strays


def as_it_is_now(books: Books, ticket: Ticket) -> Ticket:
    table = "strays" if ticket.is_stray else "tickets"
    (found,) = _select(books, "WHERE id = ? AND number = ?", ticket.id, ticket.number, table=table)
    return found


def paid_tickets(books: Books, drawing: int) -> Iterator[Ticket]:
    return _paged(books, "drawing = ? AND paid IS NOT NULL", drawing)


def unconfirmed_tickets(books: Books, drawing: int) -> list[Ticket]:
    # The plus keeps SQLite from going through the whole drawing.
    clause = f"WHERE interruption IS NOT NULL AND +drawing = ? AND {STATE} = ? ORDER BY id"
    return _select(books, clause, drawing, State.UNCONFIRMED)


def recent_tickets(books: Books, count: int, skipped: int = 0) -> list[Ticket]:
    """Ids have no gaps, so even the last page is found at once."""
    return _select(books, "WHERE id <= ? ORDER BY id DESC LIMIT ?", last_id(books) - skipped, count)


def latest_unconfirmed(books: Books, count: int) -> list[Ticket]:
    clause = "WHERE print_state = 'unconfirmed' AND void_reason IS NULL ORDER BY id DESC LIMIT ?"
    return _select(books, clause, count)


def last_id(books: Books, table: str = "tickets") -> int:
    return int(books.row(f"SELECT coalesce(max(id), 0) FROM {table}")[0])


def interrupted_tickets(books: Books, count: int) -> list[Ticket]:
    return _select(books, "WHERE interruption IS NOT NULL ORDER BY id DESC LIMIT ?", count)


def with_number(books: Books, number: int) -> Ticket:
    if found := _select(books, _BY_NUMBER, seed_and_draws(number)[0], number):
        return found[0]
    raise UnknownTicket(f"No ticket {number} was sold here.")


def is_sold(books: Books, number: int) -> bool:
    return bool(_select(books, _BY_NUMBER, seed_and_draws(number)[0], number))


def with_order(books: Books, order_id: str) -> Ticket | None:
    return next(iter(_select(books, "WHERE order_id = ?", order_id)), None)


def with_code(books: Books, code: str, number: int | None = None) -> Ticket:
    """`number` is needed only in the rare case that two tickets have the same code."""
    with books.reading():
        tables = ("tickets", "strays") if terminal_state(books).is_office else ("tickets",)
        found = [
            ticket
            for code_hash in hashes_of(books, code)
            for table in tables
            for ticket in _select(books, "WHERE code_hash = ? LIMIT 10", code_hash, table=table)
            if number in (None, ticket.number)
        ]
    if found[1:]:
        raise AmbiguousCode("Two tickets have that code. Give the number too, with --ticket.")
    if not found:
        raise UnknownTicket("No ticket with that code was sold here.")
    return found[0]


def hash_code(books: Books, code: str) -> tuple[bytes, int | None]:
    """For a new code. Also gives the member that this terminal is, if it has joined an office."""
    with books.reading():
        salting, member = _saltings(books)[0], terminal_state(books).member
    return _hash(code, salting), member


def hashes_of(books: Books, code: str) -> list[bytes]:
    """As it would be now and, in a terminal that has joined, as it would have been before."""
    return [_hash(code, salting) for salting in _saltings(books)]


def _saltings(books: Books) -> list[LedgerCreated | Joined]:
    """The salts are in the journal, where they can't be changed unseen."""
    with books.reading():
        if not journal.last_seq(books):
            return []
        own, joined_seq = journal.body_at(books, 1, LedgerCreated), terminal_state(books).joined_seq
        return [journal.body_at(books, joined_seq, Joined), own] if joined_seq else [own]


def _hash(code: str, salting: LedgerCreated | Joined) -> bytes:
    salt = bytes.fromhex(salting.salt)
    return hashlib.scrypt(code.encode(), salt=salt, n=salting.hash_cost, r=8, p=1, dklen=16)


def valid_rows(books: Books, drawing: int) -> Iterator[tuple[int, Rows]]:
    """The number and rows of each ticket that takes part. Much quicker than whole tickets."""
    query = f"""SELECT id, number, rows FROM tickets WHERE drawing = ? AND id > ?
        AND void_reason IS NULL AND ruling IS NULL ORDER BY id LIMIT {PAGE_ROWS}"""
    last = 0
    while page := books.select(
        lambda place, n, rows: (place, n, parse_rows(rows)), query, drawing, last
    ):
        yield from ((number, rows) for _, number, rows in page)
        last = page[-1][0]


def winning_rows(books: Books, drawing: int, payout: Payout) -> Iterator[tuple[int, Rows]]:
    return ((number, rows) for number, rows in valid_rows(books, drawing) if payout.wins(rows))
