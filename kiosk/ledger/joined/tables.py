"""The part of `apply` for a joined terminal's events."""

from typing import assert_never

from kiosk.ledger.batch import Batch, replacing, unix_time
from kiosk.ledger.books import Database
from kiosk.ledger.events import Event
from kiosk.ledger.joined import events as kinds
from kiosk.ledger.office.events import Ruling
from kiosk.lottery import seal
from kiosk.lottery.numbers import seed_and_draws

_DRAWING_COLUMNS = {
    "drawings": "id",
    "tickets": "drawing",
    "results": "drawing",
    "payments": "drawing",
}
_STORE_DRAWING = replacing(
    "drawings",
    "id",
    [
        *("terms", "opened_at", "digest", "tickets", "voids", "sales", "closed_at", "seal"),
        *("is_shared", "is_shut", "postponed_to"),
    ],
)


def apply(batch: Batch, event: Event, body: kinds.JoinedEvent) -> None:
    state, database = batch.state, batch.database
    match body:
        case kinds.Joined():
            batch.tickets.flush()
            if not state.member:  # the office's numbers take over
                for table, column in _DRAWING_COLUMNS.items():
                    database.execute(f"UPDATE {table} SET {column} = -{column}")
            state.member, state.joined_seq = body.member, event.seq
            state.lowest_next_drawing, state.heard_seq = body.first_drawing, 0
        case kinds.OfficeHeard():
            state.heard_seq, state.office_hold = event.seq, body.hold
            state.office_boot, state.office_booted_at = body.boot, body.booted_at
            state.latest_time, state.drawing_unsure = unix_time(body.time), False
            database.executemany(
                "UPDATE drawings SET sales = ? WHERE id = ? AND seal IS NULL",
                [(sales, drawing) for drawing, sales in body.sales.items()],
            )
        case kinds.TurnedAway():
            state.office_hold = kinds.Hold.SHUT_OUT
        case kinds.DrawingHeard():
            _hear_drawing(batch, body)
            state.news_seq = event.seq
        case kinds.PartSealed():
            state.lowest_next_drawing = body.drawing + 1
        case kinds.PaymentAsked():
            database.execute("INSERT INTO asks VALUES (?, ?, 1)", (body.payment, body.code_hash))
        case kinds.PrizeHandedOver():
            batch.tickets.flush()
            database.execute("UPDATE asks SET is_open = 0 WHERE payment = ?", (body.payment,))
            database.execute(
                """UPDATE tickets SET paid = coalesce(paid, 0) + ?, paid_at = ?
                WHERE seed = ? AND number = ? AND member IS NOT NULL""",
                (body.cents, event.at, seed_and_draws(body.number)[0], body.number),
            )
        case _:
            assert_never(body)


def forget_asks(database: Database) -> None:
    """After records were lost, as one of those may have said that the money was handed over."""
    database.execute("UPDATE asks SET is_open = 0")


def _hear_drawing(batch: Batch, heard: kinds.DrawingHeard) -> None:
    database, drawing = batch.database, heard.drawing
    batch.tickets.flush()
    query = "SELECT 1 FROM drawings WHERE id = ? AND seal IS NOT NULL"
    if not heard.seal and database.execute(query, (drawing,)).fetchone():
        return  # the office has lost records, and its manager will need this seal
    database.execute(
        _STORE_DRAWING,
        (
            *(drawing, heard.terms, heard.opened_at, seal.begin(drawing, heard.terms)),
            *(heard.tickets, heard.voids, heard.sales, heard.closed_at, heard.seal),
            *(True, heard.is_shut, heard.postponed_to),
        ),
    )
    if heard.seal:
        database.execute(
            "UPDATE tickets SET ruling = ? WHERE drawing = ? AND (seq > ? OR member != ?)",
            (Ruling.UNVOUCHED, drawing, heard.counted_to, batch.state.member),
        )
