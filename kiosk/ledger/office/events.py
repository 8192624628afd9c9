"""The events that only an office records."""

from enum import StrEnum
from typing import Annotated, Literal

from pydantic import Field

from kiosk.ledger.accounts import Account, Transfer
from kiosk.ledger.facts import Count, Fact, Hex, Lane, TermsJson, Time

LONGEST_LINE = 28_000  # bytes, once quoted. A `Received` then stays within what a mirror allows

Line = Annotated[str, Field(max_length=LONGEST_LINE)]


class Ruling(StrEnum):
    """Why a terminal's event doesn't simply count."""

    KEPT = "kept"  # it is no business of the office's, or is known already
    HELD = "held"  # until its drawing is no longer on hold
    HELD_APART = "held_apart"  # likewise, but it can never count
    OF_STRAY = "of_stray"  # a void or a print of a ticket that doesn't count
    LATE = "late"
    CLONE = "clone"
    EARLIER_JOINING = "earlier_joining"
    BROKEN_CHAIN = "broken_chain"
    WRONG_LANE = "wrong_lane"
    WRONG_ROWS = "wrong_rows"
    WRONG_PRICE = "wrong_price"
    SEED_REUSED = "seed_reused"
    AFTER_OWN_SEAL = "after_own_seal"
    IMPOSSIBLE = "impossible"
    UNREADABLE = "unreadable"
    PART_DIFFERS = "part_differs"
    UNKNOWN_PAYMENT = "unknown_payment"
    UNVOUCHED = "unvouched"  # at a terminal: the office didn't say that this ticket is in the seal


# A ticket under these rulings is refunded at any terminal.
BLAMELESS = {Ruling.LATE, Ruling.CLONE}
# Under these, only by a manager.
FLAWED = {
    *(Ruling.EARLIER_JOINING, Ruling.BROKEN_CHAIN, Ruling.WRONG_LANE, Ruling.WRONG_ROWS),
    *(Ruling.WRONG_PRICE, Ruling.SEED_REUSED, Ruling.AFTER_OWN_SEAL),
}


class MemberState(StrEnum):
    ACTIVE = "active"
    PAUSED = "paused"
    CLONED = "cloned"  # it may upload, and nothing else
    REPLACED = "replaced"
    REVOKED = "revoked"

    @property
    def is_retired(self) -> bool:
        return self in (MemberState.REPLACED, MemberState.REVOKED)


class Alert(StrEnum):
    CLONED = "cloned"
    RULE_BROKEN = "rule_broken"
    LATE = "late"
    PART_DIFFERS = "part_differs"
    AHEAD = "ahead"
    UNKNOWN_PAYMENT = "unknown_payment"
    UNUSUAL_SALES = "unusual_sales"
    GUESSING = "guessing"
    RESTORED = "restored"


class Role(StrEnum):
    """Each may do all that those above it may."""

    VIEWER = "viewer"
    CASHIER = "cashier"
    MANAGER = "manager"

    def includes(self, other: "Role") -> bool:
        return list(Role).index(self) >= list(Role).index(other)


class TermsSet(Fact):
    """The settings that a server started with, which hold for all servers and commands."""

    kind: Literal["terms"] = "terms"
    terms: TermsJson  # for drawings that have yet to be announced
    offline_hours: Count
    is_demo: bool
    certificate: Hex  # its fingerprint


class TerminalInvited(Fact):
    kind: Literal["invited"] = "invited"
    name: str
    secret_hash: Hex
    expires_at: Time


class TerminalAdmitted(Fact):
    kind: Literal["admitted"] = "admitted"
    member: Count
    name: str
    origin: Hex
    credential_hash: Hex
    first_drawing: Count


class InvitationUsed(Fact):
    kind: Literal["invitation_used"] = "invitation_used"
    secret_hash: Hex
    member: Count


class LaneGiven(Fact):
    kind: Literal["lane"] = "lane"
    member: Count
    lane: Lane


class MemberChanged(Fact):
    kind: Literal["member"] = "member"
    member: Count
    state: MemberState
    reason: str | None = None


class Received(Fact):
    """Lines of a terminal's journal, exactly as it wrote them."""

    kind: Literal["received"] = "received"
    member: Count
    first: Count | None  # None if they don't extend its chain: a clone's, or those that were held
    lines: list[Line]
    rulings: dict[int, Ruling]  # by place in `lines`


class DrawingShut(Fact):
    """A manager ended its sales. It is sealed once every terminal's part is in."""

    kind: Literal["shut"] = "shut"
    drawing: Count


class DrawPostponed(Fact):
    kind: Literal["postponed"] = "postponed"
    drawing: Count
    until: Time
    reason: str


class DrawingDoubted(Fact):
    """It may have been sealed and drawn in records that were lost."""

    kind: Literal["doubted"] = "doubted"
    drawing: Count


class PartExcused(Fact):
    """The seal won't wait for this terminal."""

    kind: Literal["excused"] = "excused"
    drawing: Count
    member: Count
    reason: str


class StrayRefunded(Fact):
    kind: Literal["stray_refunded"] = "stray_refunded"
    payment: Hex
    stray: Count
    cents: Count
    member: Count | None  # where it was paid, if not at the office
    reason: str | None

    def transfers(self) -> list[Transfer]:
        return [Transfer(Account.REFUNDABLE, Account.HANDED_BACK, self.cents)]


class AlertRaised(Fact):
    kind: Literal["alert"] = "alert"
    member: Count
    alert: Alert


class AlertsCleared(Fact):
    kind: Literal["alerts_cleared"] = "alerts_cleared"
    member: Count


class UserSet(Fact):
    kind: Literal["user"] = "user"
    name: str
    role: Role
    password_hash: str | None  # None keeps the one that the user has


class UserRemoved(Fact):
    kind: Literal["user_removed"] = "user_removed"
    name: str


OfficeEvent = (
    TermsSet
    | TerminalInvited
    | TerminalAdmitted
    | InvitationUsed
    | LaneGiven
    | MemberChanged
    | Received
    | DrawingShut
    | DrawPostponed
    | DrawingDoubted
    | PartExcused
    | StrayRefunded
    | AlertRaised
    | AlertsCleared
    | UserSet
    | UserRemoved
)
