"""The events that only a joined terminal records."""

from enum import StrEnum
from typing import Literal

from kiosk.ledger.accounts import Account, Transfer
from kiosk.ledger.facts import Change, Count, Fact, Hex, Lane, Strict, TermsJson, Time


class Hold(StrEnum):
    """Why the office wants a terminal to sell nothing."""

    PAUSED = "paused"
    CLOCK = "clock"  # the office's own is in doubt
    CLONED = "cloned"
    SHUT_OUT = "shut_out"


class Mark(Strict):
    """A point in a journal. With a `seq` of 0, its start."""

    seq: Count = 0
    hash: Hex | None = None  # of the line there


class Joined(Fact):
    kind: Literal["joined"] = "joined"
    lottery: Hex  # the office's origin
    member: Count  # new with each joining
    name: str
    salt: Hex
    hash_cost: Count
    is_demo: bool
    first_drawing: Count


class TermsOfSale(Fact):
    """What the office says in every answer."""

    time: Time
    offline_hours: Count
    lanes: list[Lane]
    hold: Hold | None
    sales: dict[int, Count]  # so far, of each drawing that has no seal


class OfficeHeard(TermsOfSale):
    """Recorded only when there is news, or the last is getting old, to spare the disk."""

    kind: Literal["heard"] = "heard"
    boot: str  # this machine's
    booted_at: Change  # by the office's clock


class TurnedAway(Fact):
    kind: Literal["turned_away"] = "turned_away"


class DrawingHeard(Fact):
    """A drawing as the office has it."""

    kind: Literal["drawing_heard"] = "drawing_heard"
    as_of: Mark  # in the office's journal
    drawing: Count
    terms: TermsJson
    opened_at: Time
    is_shut: bool
    postponed_to: Time | None
    tickets: Count
    voids: Count
    sales: Count
    closed_at: Time | None
    seal: str | None
    counted_to: Count  # none of this terminal's tickets after that event is in the seal


class PartSealed(Fact):
    """This terminal will never again sell or void in that drawing, or any before it."""

    kind: Literal["part"] = "part"
    drawing: Count
    digest: Hex


class PaymentAsked(Fact):
    """Saved before the office is asked, so that a lost answer can be asked for again."""

    kind: Literal["asked"] = "asked"
    payment: Hex
    code_hash: Hex


class PrizeHandedOver(Fact):
    """The office agreed to a payment, and staff were told to hand it over."""

    kind: Literal["handed_over"] = "handed_over"
    payment: Hex
    number: Count
    cents: Count

    def transfers(self) -> list[Transfer]:
        return [Transfer(Account.PRIZE_FUND, Account.PRIZES_PAID, self.cents)]


JoinedEvent = (
    Joined | OfficeHeard | TurnedAway | DrawingHeard | PartSealed | PaymentAsked | PrizeHandedOver
)
