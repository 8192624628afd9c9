"""The journal's events, one to a line."""

from kiosk.ledger import events
from kiosk.ledger.events import Event
from kiosk.ledger.joined.events import PrizeHandedOver
from kiosk.ledger.office.events import (
    MemberChanged,
    Received,
    TerminalAdmitted,
    TerminalInvited,
    UserSet,
)
from kiosk.lottery.money import decimal
from kiosk.lottery.prizes import Balls
from kiosk.text import counted, inert


def event_line(event: Event) -> str:
    match body := event.body:
        case events.TicketIssued():
            what = f"ticket {body.number} sold in drawing {body.drawing}"
        case events.TicketVoided():
            what = f"ticket {body.number} voided"
        case events.DrawingOpened():
            what = f"drawing {body.drawing} opened with {body.terms}"
        case events.DrawingClosed():
            what = f"drawing {body.drawing} closed, seal {body.seal}"
        case events.ResultRecorded():
            what = f"result of drawing {body.drawing}: {Balls(frozenset(body.numbers), body.bonus)}"
        case events.PrizePaid() | PrizeHandedOver():
            what = f"ticket {body.number} paid {decimal(body.cents)}"
        case events.CreditChanged():
            changes = {decimal(body.cents): body.cents, counted(body.rows, "row"): body.rows}
            what = f"credit changed by {' and '.join(text for text, n in changes.items() if n)}"
        case events.CashTaken():
            what = f"{body.medium} worth {decimal(sum(body.pieces))} taken"
        case events.BoxEmptied():
            what = f"cash box emptied, with {decimal(body.counted)} counted"
        case events.RefundIssued():
            what = f"refund {body.refund} of {decimal(body.cents)} issued"
        case events.RefundSettled():
            what = f"refund {body.refund} {'returned to credit' if body.to_credit else 'paid'}"
        case Received():
            what = f"{counted(len(body.lines), 'record')} received"
        case TerminalInvited() | TerminalAdmitted():
            what = f"terminal {body.name} {body.kind}"
        case UserSet():
            what = f"user {body.name} made a {body.role}"
        case MemberChanged():
            what = f"a terminal became {body.state}"
        case _:
            what = body.kind.replace("_", " ")
    return inert(f"{event.at}  {what} ({event.actor})")
