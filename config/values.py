"""The kinds of value that a setting can have. A field's description says what it allows."""

import json
import os
import re
import unicodedata
from datetime import UTC, datetime
from decimal import Decimal
from itertools import islice
from pathlib import Path
from typing import Annotated, Any

from oncalendar import OnCalendar, OnCalendarError
from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, PlainValidator

Key = tuple[str, ...]
Conflict = tuple[list[Key], str]  # settings that don't work together, and what is wrong

_LONGEST_PATH = 1000
_TIMES_SAMPLED = 50


class Section(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", coerce_numbers_to_str=True)


class Percentage(Decimal):
    """Tells 52% from an amount of 52."""


def _not_a_switch(value: object) -> object:
    if isinstance(value, bool):  # pydantic would read true as 1
        raise ValueError("is not a number")
    return value


def _folded(value: object) -> object:
    return value.strip().lower() if isinstance(value, str) else value


def _amount(value: object) -> Decimal:
    if not re.fullmatch(r"[0-9]{1,10}(\.[0-9]{1,2})?", str(value).strip()):
        raise ValueError("is not an amount of money")
    return Decimal(str(value))


def _percentage(value: object) -> Percentage:
    found = re.fullmatch(r"([0-9]{1,3}(\.[0-9]{1,2})?) ?%", str(value).strip())
    if not found or Decimal(found[1]) > 100:
        raise ValueError("is not a percentage from 0% to 100%")
    return Percentage(found[1])


def _amount_or_percentage(value: object) -> Decimal:
    return _percentage(value) if "%" in str(value) else _amount(value)


def _switch_or_amount(value: object) -> bool | Decimal:
    switches = {"true": True, "false": False}
    return switches[word] if (word := str(value).strip().lower()) in switches else _amount(value)


def first_times(schedule: tuple[str, ...]) -> list[datetime]:
    """The earliest that the calendar expressions ever give."""
    times = OnCalendar("\n".join(schedule), datetime(1970, 1, 1, tzinfo=UTC))
    return list(islice(times, _TIMES_SAMPLED))


def _calendar_expression(text: str) -> str:
    expression = re.sub(", +(?=[A-Za-z])", ",", " ".join(text.split()))  # as in "Wed, Sat"
    try:
        if not expression or not first_times((expression,)):
            raise ValueError("never comes")
    except OnCalendarError as error:
        raise ValueError(f"is no calendar expression ({str(error).lower()})") from None
    except OSError:  # a zone's name is looked up as a file
        raise ValueError("has no possible time zone") from None
    return expression


def _printable(value: object) -> object:
    if not isinstance(value, str):
        return value
    if not value.isprintable():
        raise ValueError("holds a control character, or one that doesn't show")
    return unicodedata.normalize("NFC", value)  # some systems store accents apart


def _folder(value: object) -> object:
    if not isinstance(value, str | Path):
        return value
    if "\0" in str(value) or len(str(value)) > _LONGEST_PATH:
        raise ValueError("is no possible path")
    return os.path.expanduser(value)


def listed(value: object, separator: str = "\n") -> object:
    """A list from a variable: JSON, or plain text with a separator."""
    if not isinstance(value, str):
        return value
    try:
        return json.loads(value) if value.lstrip().startswith("[") else value.split(separator)
    except json.JSONDecodeError:
        raise ValueError("is not a list") from None


Whole = Annotated[int, BeforeValidator(_not_a_switch)]
Money = Annotated[Decimal, BeforeValidator(_amount)]
Text = Annotated[str, BeforeValidator(_printable)]
Percent = Annotated[Decimal, PlainValidator(_percentage)]
MoneyOrPercent = Annotated[Decimal, PlainValidator(_amount_or_percentage)]
SwitchOrMoney = Annotated[bool | Decimal, PlainValidator(_switch_or_amount)]
CalendarExpression = Annotated[Text, Field(max_length=200), AfterValidator(_calendar_expression)]
Folder = Annotated[Path, BeforeValidator(_folder)]
ANY_CASE = BeforeValidator(_folded)


def whole(default: int | None, low: int, high: int) -> Any:
    return Field(default, ge=low, le=high, description=f"a whole number from {low} to {high}")


def switch(default: bool | None) -> Any:
    return Field(default, description="true or false")
