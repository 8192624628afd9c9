"""An event, and a kiosk's kinds of it. These shapes are the stored format."""

from enum import StrEnum
from typing import Annotated, Literal

from pydantic import Field

from kiosk.ledger.accounts import Account, Transfer
from kiosk.ledger.facts import Change, Count, Fact, Hex, Strict, TermsJson, Time
from kiosk.ledger.joined.events import JoinedEvent, PrizeHandedOver
from kiosk.ledger.office.events import OfficeEvent, Received, StrayRefunded
from kiosk.ledger.states import State

Medium = Literal["coins", "notes"]


class Tender(StrEnum):
    """What a ticket was paid with, or what was given back for it."""

    MONEY = "money"
    CREDIT = "credit"
    ROW_CREDIT = "row_credit"  # credit counted in rows, as it is where there is no price


class Slip(StrEnum):
    """What is printed that is no ticket."""

    RULER = "ruler"
    SEAL = "seal"
    REPORT = "report"
    WINNERS = "winners"


class Incident(StrEnum):
    """Why the cash box may not hold what the books say."""

    LOST_EVENTS = "lost_events"
    RESTART = "restart"
    STRANGE_MONEY = "strange_money"  # it took something that has no value here
    SERVICE = "service"
    FRAUD = "fraud"
    KEPT = "kept"
    UNKNOWN = "unknown"


class Flaw(StrEnum):
    """What an upgrade found wrong with the old ledger."""

    SEAL_BROKEN = "seal_broken"
    UNSEALED = "unsealed"
    GONE = "gone"
    DRAWING_GONE = "drawing_gone"
    STRAY_RECORDS = "stray_records"
    CREDIT = "credit"


class LedgerCreated(Fact):
    kind: Literal["created"] = "created"
    format: Count
    salt: Hex  # for hashing codes
    hash_cost: Count  # scrypt's N
    is_office: bool = False


class LedgerUpgraded(Fact):
    """Everything before this was carried over from an older format."""

    kind: Literal["upgraded"] = "upgraded"
    from_format: Count


class FlawInherited(Fact):
    """Keeps an old ledger's audit finding, which its new, whole chain would otherwise hide."""

    kind: Literal["flaw"] = "flaw"
    flaw: Flaw
    drawing: Count | None = None
    number: Count | None = None


class LedgerRestored(Fact):
    kind: Literal["restored"] = "restored"
    missing_since: Time | None  # set if later events may have been lost


class DrawingOpened(Fact):
    kind: Literal["opened"] = "opened"
    drawing: Count
    terms: TermsJson


class TicketIssued(Fact):
    """A sale. The ticket is `printing` from here on."""

    kind: Literal["ticket"] = "ticket"
    order: Hex | None  # orders had no id in format 1
    number: Count
    drawing: Count
    rows: str  # JSON, exactly as it is sealed
    code_hash: Hex
    terminal: str
    cents: Count
    tender: Tender

    def transfers(self) -> list[Transfer]:
        source = Account.CREDIT if self.tender is Tender.CREDIT else Account.TAKEN
        return [Transfer(source, Account.SPENT, self.cents)]


class SlipStarted(Fact):
    kind: Literal["slip"] = "slip"
    slip: Slip


class PrintEnded(Fact):
    kind: Literal["print"] = "print"
    number: Count | None  # a slip has none
    state: State
    cause: Annotated[str, Field(pattern="^[a-z_]{1,40}$")] | None = None


class TicketVoided(Fact):
    kind: Literal["void"] = "void"
    number: Count
    drawing: Count
    reason: str
    cents: Count
    refund: Tender

    def transfers(self) -> list[Transfer]:
        target = Account.CREDIT if self.refund is Tender.CREDIT else Account.HANDED_BACK
        return [Transfer(Account.SPENT, target, self.cents)]


class DrawingClosed(Fact):
    kind: Literal["closed"] = "closed"
    drawing: Count
    seal: str


class ResultRecorded(Fact):
    kind: Literal["result"] = "result"
    drawing: Change
    revision: Count  # from 1. A later one is a correction, and has a reason
    numbers: list[Count]
    bonus: Count | None = None
    tally: list[Count]  # valid rows by count of matches, so that a check needn't count them
    bonus_tally: list[Count] = Field(default=[])  # those of them that hold the bonus ball
    rolled_in: dict[str, Count] = Field(default={})  # by tier. No later correction changes it
    reason: str | None
    heard_as_of: Time | None = None  # at a terminal: when its office recorded this


class PrizePaid(Fact):
    kind: Literal["paid"] = "paid"
    payment: Hex
    number: Count
    drawing: Change  # with `revision`, the result that it was paid under
    revision: Count
    cents: Count
    by_number: bool = False  # not on its code
    reason: str | None  # needed for that, and for a prize that had lapsed
    member: Count | None = None  # at an office: the terminal that paid it

    def transfers(self) -> list[Transfer]:
        return [Transfer(Account.PRIZE_FUND, Account.PRIZES_PAID, self.cents)]


class CreditChanged(Fact):
    """Staff added credit or, below zero, took it back."""

    kind: Literal["credit"] = "credit"
    cents: Change = 0
    rows: Change = 0

    def transfers(self) -> list[Transfer]:
        if self.cents < 0:
            return [Transfer(Account.CREDIT, Account.HANDED_BACK, -self.cents)]
        return [Transfer(Account.TAKEN, Account.CREDIT, self.cents)]


class AcceptorState(Fact):
    """A device's buffer as it was read. Whatever differs from it later is new."""

    reading: Hex  # an id
    medium: Medium
    serial: Count
    boot: str  # the machine's
    buffer: Hex  # the counter, and then five events


class AcceptorRead(AcceptorState):
    kind: Literal["acceptor"] = "acceptor"


class CashTaken(AcceptorState):
    kind: Literal["cash"] = "cash"
    pieces: list[Count]  # in cents

    def transfers(self) -> list[Transfer]:
        cents = sum(self.pieces)
        return [
            Transfer(Account.TAKEN, Account.CREDIT, cents),
            Transfer(Account.INSERTED, Account.IN_BOX, cents),
        ]


class CashIncident(Fact):
    kind: Literal["incident"] = "incident"
    medium: Medium
    incident: Incident
    detail: Count | None = None  # the device's code, a position, or how many events were lost
    cents: Count | None = None  # the money in doubt, where its value is known


class BoxEmptied(Fact):
    kind: Literal["emptied"] = "emptied"
    expected: Count
    counted: Count

    def transfers(self) -> list[Transfer]:
        return [
            Transfer(Account.IN_BOX, Account.COUNTED, self.counted),
            Transfer(Account.IN_BOX, Account.SHORT, self.expected - self.counted),
        ]


class RefundIssued(Fact):
    """Unspent cash became a debt. If it has a code, its slip is `printing` from here on."""

    kind: Literal["refund"] = "refund"
    refund: Count
    cents: Count
    code_hash: Hex | None

    def transfers(self) -> list[Transfer]:
        return [Transfer(Account.CREDIT, Account.OWED, self.cents)]


class RefundSettled(Fact):
    kind: Literal["refund_settled"] = "refund_settled"
    refund: Count
    cents: Count
    to_credit: bool
    reason: str | None  # needed when it is not on its code

    def transfers(self) -> list[Transfer]:
        target = Account.CREDIT if self.to_credit else Account.HANDED_BACK
        return [Transfer(Account.OWED, target, self.cents)]


class SalesPaused(Fact):
    kind: Literal["paused"] = "paused"


class SalesResumed(Fact):
    kind: Literal["resumed"] = "resumed"
    drawing: Count | None = None  # the number that sales go on under, if it was chosen


class ClockConfirmed(Fact):
    """Staff vouched for the time, until the machine next starts."""

    kind: Literal["clock"] = "clock"
    time: Time
    boot: str
    booted_at: Change  # by the machine's clock, as it was then set
    correction: Change  # seconds to add to that clock


class PinSet(Fact):
    kind: Literal["pin_set"] = "pin_set"
    hash: str


class PinTried(Fact):
    kind: Literal["pin_tried"] = "pin_tried"
    uptime: int = 0  # the machine's, in seconds
    afresh: bool = False  # earlier tries no longer count


class PinAccepted(Fact):
    kind: Literal["pin_accepted"] = "pin_accepted"


CashEvent = AcceptorRead | CashTaken | CashIncident | BoxEmptied | RefundIssued | RefundSettled
Body = (
    LedgerCreated
    | LedgerUpgraded
    | FlawInherited
    | LedgerRestored
    | DrawingOpened
    | TicketIssued
    | SlipStarted
    | PrintEnded
    | TicketVoided
    | DrawingClosed
    | ResultRecorded
    | PrizePaid
    | CreditChanged
    | CashEvent
    | SalesPaused
    | SalesResumed
    | ClockConfirmed
    | PinSet
    | PinTried
    | PinAccepted
    | JoinedEvent
    | OfficeEvent
)


_BUSINESS = (
    *(TicketIssued, TicketVoided, CreditChanged, DrawingClosed, PrizePaid, PrizeHandedOver),
    *(CashTaken, BoxEmptied, RefundIssued, RefundSettled, Received, StrayRefunded),
)


def is_business(body: Body) -> bool:
    """Whether it sells, pays or settles anything, and so can't be done without."""
    return isinstance(body, _BUSINESS) or (
        isinstance(body, ResultRecorded) and not body.heard_as_of
    )


class Event(Strict):
    origin: Hex  # the ledger that recorded it
    seq: Count
    at: Time
    actor: str
    body: Annotated[Body, Field(discriminator="kind")]
    digest: str = Field(default="", exclude=True)  # `journal` adds it to the written line
