"""What each event does to the tables. Nothing else writes to them.

`apply` judges nothing: the rules were checked before the event was recorded, and the audit checks
them again. It reads no clock and no setting, so the same events always give the same tables.
"""

import json
from collections.abc import Iterable
from typing import assert_never

from kiosk.ledger import events as kinds
from kiosk.ledger.accounts import Account
from kiosk.ledger.batch import Batch, unix_time
from kiosk.ledger.books import Database
from kiosk.ledger.cash import tables as cash_tables
from kiosk.ledger.events import Event, Tender
from kiosk.ledger.joined import tables as joined_tables
from kiosk.ledger.joined.events import JoinedEvent
from kiosk.ledger.office import tables as office_tables
from kiosk.ledger.office.events import OfficeEvent
from kiosk.ledger.states import State
from kiosk.ledger.terminal import TerminalState
from kiosk.lottery import seal
from kiosk.lottery.numbers import seed_and_draws


def apply(database: Database, events: Iterable[Event]) -> None:
    batch = Batch(database)
    for event in events:
        _add(batch, event)
    batch.finish()


def _add(batch: Batch, event: Event) -> None:
    body, state, database = event.body, batch.state, batch.database
    for transfer in body.transfers():
        batch.move(event, transfer)
        if state.cash_credit and transfer.source is Account.CREDIT:
            _change_cash_credit(state, event, -min(transfer.cents, state.cash_credit))
    state.latest_time = max(state.latest_time, unix_time(event.at))
    match body:
        case kinds.TicketIssued():
            batch.tickets.issue(event, body, state.member, body.terminal)
            if body.tender is Tender.ROW_CREDIT:
                state.credit_rows -= seed_and_draws(body.number)[1]
            _start_print(state, body.number)
        case kinds.PrintEnded():
            _end_print(batch, body)
        case kinds.SlipStarted():
            _start_print(state, None)
        case kinds.TicketVoided():
            batch.tickets.void(event, body, state.member, body.reason)
            if body.refund is Tender.ROW_CREDIT:
                state.credit_rows += seed_and_draws(body.number)[1]
        case kinds.DrawingOpened():
            digest = seal.begin(body.drawing, body.terms)
            database.execute(
                """INSERT INTO drawings (id, terms, opened_at, digest, is_shared, changed_seq)
                VALUES (?, ?, ?, ?, ?, ?)""",
                (body.drawing, body.terms, event.at, digest, state.is_office, event.seq),
            )
        case kinds.DrawingClosed():
            database.execute(
                """UPDATE drawings SET closed_at = ?, seal = ?, changed_seq = ?
                WHERE id = ? AND seal IS NULL""",
                (event.at, body.seal, event.seq, body.drawing),
            )
        case kinds.ResultRecorded():
            _record_result(batch, event, body)
        case kinds.PrizePaid():
            _pay(batch, event, body)
        case kinds.CreditChanged():
            state.credit_rows += body.rows
        case kinds.AcceptorRead() | kinds.CashIncident() | kinds.BoxEmptied():
            cash_tables.apply(database, event, body)
        case kinds.CashTaken():
            cash_tables.apply(database, event, body)
            _change_cash_credit(state, event, sum(body.pieces))
        case kinds.RefundIssued():
            cash_tables.apply(database, event, body)
            if body.code_hash:
                _start_print(state, None)
        case kinds.RefundSettled():
            cash_tables.apply(database, event, body)
            if body.to_credit:
                _change_cash_credit(state, event, body.cents)
        case kinds.SalesPaused():
            state.paused = True
        case kinds.SalesResumed():
            state.paused = state.drawing_unsure = state.is_frozen = False
            state.lowest_next_drawing = body.drawing or state.lowest_next_drawing
        case kinds.ClockConfirmed():
            state.latest_time, state.clock_boot = unix_time(body.time), body.boot
            state.clock_booted_at, state.clock_correction = body.booted_at, body.correction
        case kinds.PinSet():
            state.pin_hash, state.pin_tries = body.hash, 0
        case kinds.PinTried():
            state.pin_tries = 1 if body.afresh else state.pin_tries + 1
            state.pin_tried_uptime = body.uptime
        case kinds.PinAccepted():
            state.pin_tries = 0
        case kinds.LedgerCreated():
            state.is_office = body.is_office
        case kinds.LedgerRestored():
            _note_restore(batch, event, body)
        case kinds.LedgerUpgraded() | kinds.FlawInherited():
            pass  # these are read from the journal itself
        case _ if isinstance(body, JoinedEvent):
            joined_tables.apply(batch, event, body)
        case _ if isinstance(body, OfficeEvent):
            office_tables.apply(batch, event, body)
        case _:
            assert_never(body)


def _start_print(state: TerminalState, number: int | None) -> None:
    state.print_number, state.print_state = number, State.PRINTING
    state.print_interrupted = False


def _end_print(batch: Batch, ending: kinds.PrintEnded) -> None:
    if ending.number == batch.state.print_number:
        batch.state.print_state = ending.state
        batch.state.print_interrupted |= ending.state is State.UNCONFIRMED
    if ending.number is None:
        cash_tables.end_slip(batch.database, ending.state)
    else:
        batch.tickets.end_print(ending.number, ending)


def _record_result(batch: Batch, event: Event, result: kinds.ResultRecorded) -> None:
    database, drawing = batch.database, result.drawing
    if result.heard_as_of:  # an office that lost records may give a revision again
        query = "DELETE FROM results WHERE drawing = ? AND revision >= ?"
        database.execute(query, (drawing, result.revision))
    counts = map(json.dumps, (result.tally, result.bonus_tally, result.rolled_in))
    database.execute(
        "INSERT INTO results VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        (
            *(drawing, result.revision, event.seq, json.dumps(result.numbers)),
            *(result.bonus, *counts, result.reason, result.heard_as_of or event.at),
        ),
    )
    database.execute("UPDATE drawings SET changed_seq = ? WHERE id = ?", (event.seq, drawing))


def _pay(batch: Batch, event: Event, paid: kinds.PrizePaid) -> None:
    batch.database.execute(
        """INSERT INTO payments (seq, id, number, drawing, revision, cents, by_number, reason,
        member) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)""",
        (
            *(event.seq, paid.payment, paid.number, paid.drawing, paid.revision),
            *(paid.cents, paid.by_number, paid.reason, paid.member),
        ),
    )
    change = "paid = coalesce(paid, 0) + ?, paid_at = ?"
    batch.tickets.update(paid.number, change, paid.cents, event.at)
    if paid.member:
        batch.takings(event, paid.member)["paid_out"] += paid.cents


def _note_restore(batch: Batch, event: Event, restored: kinds.LedgerRestored) -> None:
    state = batch.state
    state.is_frozen = state.is_office
    if restored.missing_since:
        state.missing_since, state.restored_seq = restored.missing_since, event.seq
        state.drawing_unsure = True
        state.paused |= not (state.is_office or state.member)
        cash_tables.forget_readings(batch.database)
        joined_tables.forget_asks(batch.database)


def _change_cash_credit(state: TerminalState, event: Event, cents: int) -> None:
    state.cash_credit += cents
    state.cash_moved_at = unix_time(event.at)
