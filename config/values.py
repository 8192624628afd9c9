"""The kinds of value that a setting can have. A field's description says what it allows."""

import json
import os
import re
import unicodedata
from decimal import Decimal
from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

_LONGEST_PATH = 1000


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
Folder = Annotated[Path, BeforeValidator(_folder)]
ANY_CASE = BeforeValidator(_folded)


def whole(default: int | None, low: int, high: int) -> Any:
    return Field(default, ge=low, le=high, description=f"a whole number from {low} to {high}")


def switch(default: bool | None) -> Any:
    return Field(default, description="true or false")
