"""The part of `apply` that writes tickets, and keeps the running totals that they are sealed by."""

from collections import Counter
from dataclasses import dataclass

from kiosk.ledger.books import Database
from kiosk.ledger.events import Event, PrintEnded, TicketIssued, TicketVoided
from kiosk.ledger.states import State
from kiosk.lottery import seal
from kiosk.lottery.numbers import seed_and_draws


@dataclass
class _Totals:
    """Of a lone kiosk's drawing, or of one member's part."""

    digest: bytes
    tickets: int = 0
    voids: int = 0
    sales: int = 0
    counted_to: int = 0


class TicketTables:
    """Gathers a batch, so that each row is written once. `flush` before reading the tables."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._totals: dict[tuple[int, int | None], _Totals] = {}
        self._new: dict[int, list[object]] = {}  # by number
        self._growth: dict[int, Counter[str]] = {}  # of the office's drawings

    def issue(self, event: Event, ticket: TicketIssued, member: int | None, terminal: str) -> None:
        if ticket.number in self._new:
            raise ValueError(f"ticket {ticket.number} was issued twice")
        code_hash = bytes.fromhex(ticket.code_hash)
        self._new[ticket.number] = [
            *(member, event.seq, ticket.number, seed_and_draws(ticket.number)[0], ticket.order),
            *(ticket.drawing, ticket.rows, code_hash, terminal, event.at, ticket.cents),
            State.PRINTING.value,
        ]
        totals = self._totals_of(ticket.drawing, member)
        totals.digest = seal.with_ticket(totals.digest, ticket.number, ticket.rows, code_hash)
        totals.tickets += 1
        totals.sales += ticket.cents
        totals.counted_to = event.seq

    def end_print(self, number: int, ending: PrintEnded) -> None:
        if number in self._new and not ending.cause:  # the usual case, in a replay or an upload
            self._new[number][-1] = ending.state.value
        else:
            change = "print_state = ?, interruption = coalesce(interruption, ?)"
            self.update(number, change, ending.state, ending.cause)

    def void(self, event: Event, void: TicketVoided, member: int | None, reason: str) -> None:
        self.update(
            void.number, "void_reason = ?, void_seq = ?, refund = ?", reason, event.seq, void.refund
        )
        totals = self._totals_of(void.drawing, member)
        totals.digest = seal.with_void(totals.digest, void.number)
        totals.voids += 1
        totals.sales -= void.cents

    def add_to_drawing(self, drawing: int, tickets: int, voids: int, sales: int) -> None:
        """At the office, whose drawings are the sums of their parts."""
        growth = self._growth.setdefault(drawing, Counter())
        growth["tickets"] += tickets
        growth["voids"] += voids
        growth["sales"] += sales

    def update(self, number: int, change: str, *values: object) -> None:
        self._store_new()
        updated = self._database.execute(
            f"UPDATE tickets SET {change} WHERE seed = ? AND number = ?",
            (*values, seed_and_draws(number)[0], number),
        )
        if not updated.rowcount:
            raise ValueError(f"ticket {number} was never issued")

    def mark_part(self, drawing: int, member: int, column: str, value: object) -> None:
        self._totals_of(drawing, member)
        self.flush()
        self._database.execute(
            f"UPDATE parts SET {column} = ? WHERE drawing = ? AND member = ?",
            (value, drawing, member),
        )

    def flush(self) -> None:
        self._store_new()
        for (drawing, member), totals in self._totals.items():
            figures = (totals.digest, totals.tickets, totals.voids, totals.sales)
            if member is None:
                query = "UPDATE drawings SET digest = ?, tickets = ?, voids = ?, sales = ?"
                self._database.execute(f"{query} WHERE id = ?", (*figures, drawing))
            else:
                self._database.execute(
                    """INSERT INTO parts (drawing, member, digest, tickets, voids, sales,
                    counted_to) VALUES (?, ?, ?, ?, ?, ?, ?) ON CONFLICT (drawing, member) DO UPDATE
                    SET digest = excluded.digest, tickets = excluded.tickets,
                    voids = excluded.voids, sales = excluded.sales,
                    counted_to = excluded.counted_to""",
                    (drawing, member, *figures, totals.counted_to),
                )
        for drawing, growth in self._growth.items():
            self._database.execute(
                """UPDATE drawings SET tickets = tickets + ?, voids = voids + ?, sales = sales + ?
                WHERE id = ?""",
                (growth["tickets"], growth["voids"], growth["sales"], drawing),
            )
        self._totals.clear()
        self._growth.clear()

    def _totals_of(self, drawing: int, member: int | None) -> _Totals:
        if (drawing, member) not in self._totals:
            self._totals[drawing, member] = self._stored_totals(drawing, member)
        return self._totals[drawing, member]

    def _stored_totals(self, drawing: int, member: int | None) -> _Totals:
        columns = "digest, tickets, voids, sales"
        if member is not None:
            query = f"SELECT {columns}, counted_to FROM parts WHERE drawing = ? AND member = ?"
            if row := self._database.execute(query, (drawing, member)).fetchone():
                return _Totals(*row)
        query = f"SELECT {columns} FROM drawings WHERE id = ?"
        if not (row := self._database.execute(query, (drawing,)).fetchone()):
            raise ValueError(f"drawing {drawing} was never opened")
        return _Totals(*row) if member is None else _Totals(row[0])

    def _store_new(self) -> None:
        if self._new:
            (last,) = self._database.execute("SELECT coalesce(max(id), 0) FROM tickets").fetchone()
            self._database.executemany(
                """INSERT INTO tickets (id, member, seq, number, seed, order_id, drawing, rows,
                code_hash, terminal, issued_at, cents, print_state)
                VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)""",
                [(place, *row) for place, row in enumerate(self._new.values(), last + 1)],
            )
            self._new.clear()
