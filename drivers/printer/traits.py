"""What a printer has shown that it can do."""

from dataclasses import dataclass
from enum import Enum


class Kind(Enum):
    """How a printer tells us that a job is done."""

    BY_ID = "acknowledges each ticket by its id"
    IN_ORDER = "acknowledges each ticket in order"
    STATUS_ONLY = "reports its status but can't acknowledge a ticket"
    MUTE = "is never asked anything"

    @property
    def acknowledges(self) -> bool:
        return self in (Kind.BY_ID, Kind.IN_ORDER)


@dataclass(frozen=True)
class Traits:
    """None is for what it didn't say."""

    kind: Kind = Kind.STATUS_ONLY
    has_cutter: bool | None = None
    has_automatic_status: bool = False
    dpi: int | None = None
