"""What every event's body is made of."""

from typing import Annotated, TypeVar

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from kiosk.ledger.accounts import Transfer
from kiosk.lottery.lanes import LANES
from kiosk.lottery.terms import Terms

_LARGEST = 10**18  # a database's integers have 64 bits


def _readable_terms(text: str) -> str:
    Terms.from_json(text)
    return text


Count = Annotated[int, Field(ge=0, le=_LARGEST)]
Change = Annotated[int, Field(ge=-_LARGEST, le=_LARGEST)]
Lane = Annotated[int, Field(ge=0, lt=LANES)]
Hex = Annotated[str, Field(pattern="^([0-9a-f]{2}){1,32}$")]
Time = Annotated[str, Field(pattern=r"^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d[+-][\d:]{5,8}$")]
TermsJson = Annotated[str, AfterValidator(_readable_terms)]  # exactly as it is sealed


class Strict(BaseModel):
    model_config = ConfigDict(
        frozen=True, strict=True, extra="forbid", str_max_length=10_000, defer_build=True
    )


class Fact(Strict):
    """An event's body: what happened."""

    def transfers(self) -> list[Transfer]:
        return []


F = TypeVar("F", bound=Fact)
