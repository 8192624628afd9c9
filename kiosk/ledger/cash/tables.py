"""The part of `apply` that writes the cash tables."""

from typing import assert_never

from kiosk.ledger import events as kinds
from kiosk.ledger.batch import replacing
from kiosk.ledger.books import Database
from kiosk.ledger.events import Event
from kiosk.ledger.states import State


def apply(database: Database, event: Event, body: kinds.CashEvent) -> None:
    match body:
        case kinds.AcceptorRead():
            _store_reading(database, body)
        case kinds.CashTaken():
            _store_reading(database, body)
            database.executemany(
                """INSERT INTO box VALUES (?, ?, 1)
                ON CONFLICT (medium, cents) DO UPDATE SET count = box.count + 1""",
                [(body.medium, cents) for cents in body.pieces],
            )
        case kinds.CashIncident():
            database.execute(
                "INSERT INTO incidents VALUES (?, ?, ?, ?, ?, ?)",
                (event.seq, event.at, body.medium, body.incident, body.detail, body.cents),
            )
        case kinds.BoxEmptied():
            database.execute("DELETE FROM box")
            database.execute(
                "INSERT INTO emptyings VALUES (?, ?, ?, ?, ?)",
                (event.seq, event.at, event.actor, body.expected, body.counted),
            )
        case kinds.RefundIssued():
            slip = (
                (bytes.fromhex(body.code_hash), State.PRINTING) if body.code_hash else (None, None)
            )
            database.execute(
                "INSERT INTO refunds VALUES (?, ?, ?, ?, ?, ?, NULL, NULL)",
                (body.refund, event.seq, event.at, body.cents, *slip),
            )
        case kinds.RefundSettled():
            settled = database.execute(
                """UPDATE refunds SET settled_at = ?, to_credit = ?
                WHERE number = ? AND settled_at IS NULL""",
                (event.at, body.to_credit, body.refund),
            )
            if not settled.rowcount:
                raise ValueError(f"refund {body.refund} was settled when it wasn't owed")
        case _:
            assert_never(body)


def end_slip(database: Database, state: State) -> None:
    """A slip that comes out late stays `unconfirmed` here, as anyone may have picked it up."""
    database.execute(
        """UPDATE refunds SET slip = ?
        WHERE number = (SELECT max(number) FROM refunds) AND slip = 'printing'""",
        (state,),
    )


def forget_readings(database: Database) -> None:
    """After records were lost. Going on from an old reading would credit spent money again."""
    database.execute("DELETE FROM acceptors")


def _store_reading(database: Database, state: kinds.AcceptorState) -> None:
    database.execute(
        replacing("acceptors", "medium", ["reading", "serial", "boot", "buffer"]),
        (state.medium, state.reading, state.serial, state.boot, state.buffer),
    )
