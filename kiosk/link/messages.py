"""What crosses between a terminal and its office. Every request may safely be sent twice."""

from typing import Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, Field

from kiosk.errors import KioskError, Refused, UsageError
from kiosk.ledger.facts import Count, Hex, Lane, Strict
from kiosk.ledger.joined.events import Mark, TermsOfSale
from kiosk.ledger.office.admission import CredentialSpent
from kiosk.ledger.office.events import Line
from kiosk.ledger.office.news import DrawingNews
from kiosk.ledger.office.payouts import NotReceived
from kiosk.ledger.office.sightings import Health, TooManyGuesses
from kiosk.ledger.requests import LONGEST_REASON, ReasonNeeded
from kiosk.ledger.tickets import AmbiguousCode, UnknownTicket
from kiosk.text import inert

PROTOCOL = 1  # raised whenever a message, or an event that the office reads, changes its shape
PROTOCOL_HEADER = "Kiosk-Protocol"
MOST_LINES = 1000
LARGEST_BODY = 4_000_000  # bytes

Route = Literal["join", "sync", "events", "check", "claim", "pay"]
Code = Annotated[str, Field(pattern="^[0-9]{16}$")]


class JoinRequest(Strict):
    """It is authorised by the token's secret. The answer is a `Joined`."""

    credential_hash: Annotated[str, Field(pattern="^[0-9a-f]{64}$")]
    origin: Hex
    lottery: Hex | None  # that its ledger has joined before
    is_demo: bool
    lanes: Annotated[list[Lane], Field(max_length=2)]


class SyncRequest(Strict):
    last_seq: Count
    news_after: Mark
    health: Health | None  # None from `kiosk doctor`, which only asks
    after: Mark = Mark()
    lines: Annotated[list[Line], Field(max_length=MOST_LINES)] = Field(default=[])
    is_fork: bool = False  # the office has other lines in their places


class SyncReply(Strict):
    member: Count
    head: Mark
    terms_of_sale: TermsOfSale
    news: list[DrawingNews]


class EventsRequest(Strict):
    """For the terminal's own events."""

    first: Annotated[Count, Field(ge=1)]
    count: Annotated[int, Field(ge=1, le=MOST_LINES)]


class EventsReply(Strict):
    lines: list[Line]


class CheckRequest(Strict):
    """The answer is a `Verdict`."""

    code: Code
    number: Count | None


class ClaimRequest(CheckRequest):
    """The answer is a `Claim`."""

    payment: Hex
    reason: Annotated[str, Field(max_length=LONGEST_REASON)] | None


class PayRequest(ClaimRequest):
    """The answer is the `Claim`, once it is recorded."""

    cents: Count  # as staff confirmed it


class Unavailable(Refused):
    """The office gave no answer on the matter, so the request may or may not have been met."""


class ShutOut(Refused):
    """The office knows no terminal in service with this credential."""


class WrongRelease(Refused):
    pass


class Busy(Unavailable):
    pass


class TooLarge(UsageError):
    pass


# By name on the wire, each with its HTTP status. A subclass comes before its parent.
_FAILURES: dict[str, tuple[type[KioskError], int]] = {
    "too_large": (TooLarge, 413),
    "bad_request": (UsageError, 400),
    "shut_out": (ShutOut, 401),
    "wrong_release": (WrongRelease, 426),
    "busy": (Busy, 429),
    "unavailable": (Unavailable, 503),
    "too_many_guesses": (TooManyGuesses, 429),
    "not_received": (NotReceived, 404),
    "unknown_ticket": (UnknownTicket, 404),
    "ambiguous_code": (AmbiguousCode, 409),
    "reason_needed": (ReasonNeeded, 409),
    "credential_spent": (CredentialSpent, 409),
    "refused": (Refused, 409),
}


class Failure(BaseModel):
    """Its shape is the same in every release, so that each can be told which to upgrade."""

    model_config = ConfigDict(frozen=True, defer_build=True)

    error: str
    message: str
    for_public: str = ""

    @classmethod
    def of(cls, error: KioskError) -> Self:
        name = next(name for name, (kind, _) in _FAILURES.items() if isinstance(error, kind))
        return cls(error=name, message=str(error), for_public=error.for_public)

    @property
    def status(self) -> int:
        return _FAILURES[self.error][1]

    def as_error(self) -> KioskError:
        kind = _FAILURES.get(self.error, (Refused,))[0]
        return kind(inert(self.message), inert(self.for_public))
