"""The part of `apply` for the office's own events."""

from typing import assert_never

from kiosk.ledger.batch import Batch
from kiosk.ledger.events import Event
from kiosk.ledger.office import events as kinds
from kiosk.ledger.office import upload_tables


def apply(batch: Batch, event: Event, body: kinds.OfficeEvent) -> None:
    def execute(query: str, *values: object) -> None:
        batch.database.execute(query, values)

    def change_drawing(drawing: int, change: str, *values: object) -> None:
        query = f"UPDATE drawings SET {change}, changed_seq = ? WHERE id = ?"
        execute(query, *values, event.seq, drawing)

    match body:
        case kinds.Received():
            upload_tables.apply(batch, event, body)
        case kinds.TermsSet():
            batch.state.terms_seq = event.seq
        case kinds.TerminalInvited():
            key = body.name.casefold()
            execute(
                "UPDATE invitations SET is_replaced = 1 WHERE name_key = ? AND member IS NULL", key
            )
            execute(
                "INSERT INTO invitations VALUES (?, ?, ?, ?, NULL, 0)",
                *(body.secret_hash, body.name, key, body.expires_at),
            )
        case kinds.InvitationUsed():
            query = "UPDATE invitations SET member = ? WHERE secret_hash = ?"
            execute(query, body.member, body.secret_hash)
        case kinds.TerminalAdmitted():
            execute("UPDATE members SET is_latest = 0 WHERE name_key = ?", body.name.casefold())
            execute(
                """INSERT INTO members (id, name, name_key, origin, credential_hash, seq, joined_at,
                first_drawing, state) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)""",
                *(body.member, body.name, body.name.casefold(), body.origin, body.credential_hash),
                *(event.seq, event.at, body.first_drawing, kinds.MemberState.ACTIVE),
            )
        case kinds.LaneGiven():
            execute("INSERT INTO lanes VALUES (?, ?, ?, 0)", body.lane, body.member, event.seq)
        case kinds.MemberChanged():
            query = "UPDATE members SET state = ?, reason = ? WHERE id = ?"
            execute(query, body.state, body.reason, body.member)
        case kinds.DrawingShut():
            change_drawing(body.drawing, "is_shut = 1")
        case kinds.DrawPostponed():
            change_drawing(body.drawing, "postponed_to = ?, was_doubted = 0", body.until)
        case kinds.DrawingDoubted():
            change_drawing(body.drawing, "is_shut = 1, was_doubted = 1")
        case kinds.PartExcused():
            batch.tickets.mark_part(body.drawing, body.member, "excuse", body.reason)
        case kinds.StrayRefunded():
            _refund(batch, event, body)
        case kinds.AlertRaised():
            execute("INSERT INTO alerts VALUES (?, ?, ?)", body.member, body.alert, event.at)
        case kinds.AlertsCleared():
            execute("DELETE FROM alerts WHERE member = ?", body.member)
        case kinds.UserSet(password_hash=None):
            execute("UPDATE users SET role = ? WHERE name_key = ?", body.role, body.name.casefold())
        case kinds.UserSet():
            execute(
                """INSERT INTO users VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT (name_key) DO UPDATE SET
                role = excluded.role, password_hash = excluded.password_hash,
                password_seq = excluded.password_seq""",
                *(
                    event.seq,
                    body.name,
                    body.name.casefold(),
                    body.role,
                    body.password_hash,
                    event.seq,
                ),
            )
        case kinds.UserRemoved():
            execute("DELETE FROM users WHERE name_key = ?", body.name.casefold())
        case _:
            assert_never(body)


def _refund(batch: Batch, event: Event, refund: kinds.StrayRefunded) -> None:
    query = "SELECT member, number, drawing FROM strays WHERE id = ? AND paid IS NULL"
    if not (stray := batch.database.execute(query, (refund.stray,)).fetchone()):
        raise ValueError(f"stray {refund.stray} was refunded when it wasn't owed")
    seller, number, drawing = stray
    batch.database.execute(
        "UPDATE strays SET paid = ?, paid_at = ? WHERE id = ?",
        (refund.cents, event.at, refund.stray),
    )
    batch.database.execute(
        """INSERT INTO payments (seq, id, number, drawing, cents, by_number, reason, member)
        VALUES (?, ?, ?, ?, ?, 0, ?, ?)""",
        (event.seq, refund.payment, number, drawing, refund.cents, refund.reason, refund.member),
    )
    batch.takings(event, seller)["taken"] -= refund.cents
    if refund.member:
        batch.takings(event, refund.member)["paid_out"] += refund.cents
