"""Every kind of event. These shapes are the stored format, in the journal and in the mirror."""

from enum import StrEnum
from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from kiosk.ledger.accounts import Account, Transfer
from kiosk.ledger.states import State
from kiosk.lottery.terms import Terms

_LARGEST = 10**18  # a database's integers have 64 bits


def _readable_terms(text: str) -> str:
    Terms.from_json(text)
    return text


Count = Annotated[int, Field(ge=0, le=_LARGEST)]
Change = Annotated[int, Field(ge=-_LARGEST, le=_LARGEST)]
Medium = Literal["coins", "notes"]
Hex = Annotated[str, Field(pattern="^([0-9a-f]{2}){1,32}$")]
Time = Annotated[str, Field(pattern=r"^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d[+-][\d:]{5,8}$")]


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


class Strict(BaseModel):
    model_config = ConfigDict(
        frozen=True, strict=True, extra="forbid", str_max_length=10_000, defer_build=True
    )


class Fact(Strict):
    """An event's body: what happened."""

    def transfers(self) -> list[Transfer]:
        return []


class LedgerCreated(Fact):
    kind: Literal["created"] = "created"
    format: Count
    salt: Hex  # for hashing codes
    hash_cost: Count  # scrypt's N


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
    terms: Annotated[str, AfterValidator(_readable_terms)]  # JSON, exactly as it is sealed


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
    drawing: Count
    revision: Count  # from 1. A later one is a correction, and has a reason
    numbers: list[Count]
    bonus: Count | None = None
    tally: list[Count]  # valid rows by count of matches, so that a check needn't count them
    bonus_tally: list[Count] = []  # those of them that hold the bonus ball
    rolled_in: dict[str, Count] = {}  # by tier. A later correction elsewhere can't change it
    reason: str | None


class PrizePaid(Fact):
    kind: Literal["paid"] = "paid"
    payment: Hex
    number: Count
    drawing: Count  # with `revision`, the result that it was paid under
    revision: Count
    cents: Count
    by_number: bool = False  # not on its code
    reason: str | None  # needed for that, and for a prize that had lapsed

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
)


class Event(Strict):
    origin: Hex  # the ledger that recorded it
    seq: Count
    at: Time
    actor: str
    body: Annotated[Body, Field(discriminator="kind")]
    digest: str = Field(default="", exclude=True)  # `journal` adds it to the written line
