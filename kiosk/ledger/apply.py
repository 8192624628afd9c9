"""What each event does to the tables. Nothing else writes to them.

`apply` judges nothing: the rules were checked before the event was recorded, and the audit checks
them again. It reads no clock and no setting, so the same events always give the same tables.
"""

import json
import sqlite3
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from typing import assert_never

from kiosk.ledger import events as kinds
from kiosk.ledger import terminal
from kiosk.ledger.accounts import Account
from kiosk.ledger.cash import tables as cash_tables
from kiosk.ledger.events import Event, Tender
from kiosk.ledger.states import State
from kiosk.lottery import seal
from kiosk.lottery.numbers import seed_and_draws


def apply(database: sqlite3.Connection, events: Iterable[Event]) -> None:
    batch = _Batch(database)
    for event in events:
        batch.add(event)
    batch.finish()


def _unix_time(time: str) -> int:
    return int(datetime.fromisoformat(time).timestamp())


@dataclass
class _RunningTotals:
    digest: bytes
    tickets: int
    voids: int
    sales: int


class _Batch:
    """Gathers what nearly every event changes, so that each such row is written once."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        self._terminal = terminal.TerminalState(*database.execute(terminal.SELECT).fetchone() or ())
        self._moved: Counter[tuple[str, Account]] = Counter()  # by day
        self._totals: dict[int, _RunningTotals] = {}
        self._new_tickets: list[list[object]] = []

    def add(self, event: Event) -> None:
        body, state = event.body, self._terminal
        for source, target, cents in body.transfers():
            self._moved[event.at[:10], source] -= cents
            self._moved[event.at[:10], target] += cents
            if state.cash_credit and source is Account.CREDIT:
                self._change_cash_credit(event, -min(cents, state.cash_credit))
        state.latest_time = max(state.latest_time, _unix_time(event.at))
        match body:
            case kinds.TicketIssued():
                self._issue(event, body)
            case kinds.PrintEnded():
                self._end_print(body)
            case kinds.SlipStarted():
                self._start_print(None)
            case kinds.TicketVoided():
                self._void(body)
            case kinds.DrawingOpened():
                self._database.execute(
                    "INSERT INTO drawings (id, terms, opened_at, digest) VALUES (?, ?, ?, ?)",
                    (body.drawing, body.terms, event.at, seal.begin(body.drawing, body.terms)),
                )
            case kinds.DrawingClosed():
                self._database.execute(
                    "UPDATE drawings SET closed_at = ?, seal = ? WHERE id = ? AND seal IS NULL",
                    (event.at, body.seal, body.drawing),
                )
            case kinds.ResultRecorded():
                self._record_result(event, body)
            case kinds.PrizePaid():
                self._pay(event, body)
            case kinds.CreditChanged():
                state.credit_rows += body.rows
            case kinds.AcceptorRead() | kinds.CashIncident() | kinds.BoxEmptied():
                cash_tables.apply(self._database, event, body)
            case kinds.CashTaken():
                cash_tables.apply(self._database, event, body)
                self._change_cash_credit(event, sum(body.pieces))
            case kinds.RefundIssued():
                cash_tables.apply(self._database, event, body)
                if body.code_hash:
                    self._start_print(None)
            case kinds.RefundSettled():
                cash_tables.apply(self._database, event, body)
                if body.to_credit:
                    self._change_cash_credit(event, body.cents)
            case kinds.SalesPaused():
                state.paused = True
            case kinds.SalesResumed():
                state.paused = state.drawing_unsure = False
                state.lowest_next_drawing = body.drawing or state.lowest_next_drawing
            case kinds.ClockConfirmed():
                state.latest_time, state.clock_boot = _unix_time(body.time), body.boot
                state.clock_booted_at, state.clock_correction = body.booted_at, body.correction
            case kinds.PinSet():
                state.pin_hash, state.pin_tries = body.hash, 0
            case kinds.PinTried():
                state.pin_tries = 1 if body.afresh else state.pin_tries + 1
                state.pin_tried_uptime = body.uptime
            case kinds.PinAccepted():
                state.pin_tries = 0
            case kinds.LedgerRestored():
                if body.missing_since:
                    state.missing_since, state.restored_seq = body.missing_since, event.seq
                    state.paused = state.drawing_unsure = True
                    cash_tables.forget_readings(self._database)
            case kinds.LedgerCreated() | kinds.LedgerUpgraded() | kinds.FlawInherited():
                pass  # these are read from the journal itself
            case _:
                assert_never(body)

    def finish(self) -> None:
        self._store_new_tickets()
        self._database.executemany(
            "UPDATE drawings SET digest = ?, tickets = ?, voids = ?, sales = ? WHERE id = ?",
            [(*vars(totals).values(), drawing) for drawing, totals in self._totals.items()],
        )
        self._database.executemany(
            """INSERT INTO accounts VALUES (?, ?)
            ON CONFLICT (name) DO UPDATE SET cents = accounts.cents + excluded.cents""",
            [(account, cents) for (_, account), cents in self._moved.items()],
        )
        self._database.executemany(
            """INSERT INTO movements VALUES (?, ?, ?)
            ON CONFLICT (day, name) DO UPDATE SET cents = movements.cents + excluded.cents""",
            [(day, account, cents) for (day, account), cents in self._moved.items()],
        )
        values = list(vars(self._terminal).values())
        self._database.execute(
            f"REPLACE INTO terminal (id, {terminal.COLUMNS}) VALUES (1{', ?' * len(values)})",
            values,
        )

    def _issue(self, event: Event, ticket: kinds.TicketIssued) -> None:
        seed, draws = seed_and_draws(ticket.number)
        code_hash = bytes.fromhex(ticket.code_hash)
        self._new_tickets.append(
            [
                *(event.seq, ticket.number, seed, ticket.order, ticket.drawing, ticket.rows),
                *(code_hash, ticket.terminal, event.at, ticket.cents, State.PRINTING.value),
            ]
        )
        running = self._totals_of(ticket.drawing)
        running.digest = seal.with_ticket(running.digest, ticket.number, ticket.rows, code_hash)
        running.tickets += 1
        running.sales += ticket.cents
        if ticket.tender is Tender.ROW_CREDIT:
            self._terminal.credit_rows -= draws
        self._start_print(ticket.number)

    def _start_print(self, number: int | None) -> None:
        state = self._terminal
        state.print_number, state.print_state = number, State.PRINTING
        state.print_interrupted = False

    def _end_print(self, ending: kinds.PrintEnded) -> None:
        is_last = ending.number == self._terminal.print_number
        if is_last:
            self._terminal.print_state = ending.state
            self._terminal.print_interrupted |= ending.state is State.UNCONFIRMED
        if ending.number is None:
            cash_tables.end_slip(self._database, ending.state)
            return
        if is_last and self._new_tickets and not ending.cause:  # the usual case, in a long replay
            self._new_tickets[-1][-1] = ending.state.value
        else:
            change = "print_state = ?, interruption = coalesce(interruption, ?)"
            self._update_ticket(ending.number, change, ending.state, ending.cause)

    def _void(self, void: kinds.TicketVoided) -> None:
        self._update_ticket(void.number, "void_reason = ?, refund = ?", void.reason, void.refund)
        running = self._totals_of(void.drawing)
        running.digest = seal.with_void(running.digest, void.number)
        running.voids += 1
        running.sales -= void.cents
        if void.refund is Tender.ROW_CREDIT:
            self._terminal.credit_rows += seed_and_draws(void.number)[1]

    def _record_result(self, event: Event, result: kinds.ResultRecorded) -> None:
        counts = map(json.dumps, (result.tally, result.bonus_tally, result.rolled_in))
        self._database.execute(
            "INSERT INTO results VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            (
                *(result.drawing, result.revision, event.seq, json.dumps(result.numbers)),
                *(result.bonus, *counts, result.reason, event.at),
            ),
        )

    def _pay(self, event: Event, paid: kinds.PrizePaid) -> None:
        self._database.execute(
            "INSERT INTO payments VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            (
                *(event.seq, paid.payment, paid.number),
                *(paid.drawing, paid.revision, paid.cents, paid.by_number, paid.reason),
            ),
        )
        change = "paid = coalesce(paid, 0) + ?, paid_at = ?"
        self._update_ticket(paid.number, change, paid.cents, event.at)

    def _change_cash_credit(self, event: Event, cents: int) -> None:
        self._terminal.cash_credit += cents
        self._terminal.cash_moved_at = _unix_time(event.at)

    def _totals_of(self, drawing: int) -> _RunningTotals:
        if drawing not in self._totals:
            query = "SELECT digest, tickets, voids, sales FROM drawings WHERE id = ?"
            if not (row := self._database.execute(query, (drawing,)).fetchone()):
                raise ValueError(f"drawing {drawing} was never opened")
            self._totals[drawing] = _RunningTotals(*row)
        return self._totals[drawing]

    def _update_ticket(self, number: int, change: str, *values: object) -> None:
        self._store_new_tickets()
        updated = self._database.execute(
            f"UPDATE tickets SET {change} WHERE seed = ? AND number = ?",
            (*values, seed_and_draws(number)[0], number),
        )
        if not updated.rowcount:
            raise ValueError(f"ticket {number} was never issued")

    def _store_new_tickets(self) -> None:
        self._database.executemany(
            """INSERT INTO tickets (seq, number, seed, order_id, drawing, rows, code_hash, terminal,
            issued_at, cents, print_state) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)""",
            self._new_tickets,
        )
        self._new_tickets.clear()
