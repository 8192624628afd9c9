"""What crosses the print service's socket. Each request and each answer is a line of JSON."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Generic, Literal, Self, TypeVar

from pydantic import BaseModel, ConfigDict, Field

from kiosk.errors import KioskError, NotReady, Refused, Uncertain, UsageError
from kiosk.ledger.events import Slip
from kiosk.ledger.sales import Order

T = TypeVar("T")

_LONGEST_ADDRESS = 100
_ERRORS = {kind.exit_code: kind for kind in (Refused, UsageError, NotReady, Uncertain)}


class Message(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    def as_line(self) -> bytes:
        return self.model_dump_json().encode() + b"\n"


class Sell(Message):
    verb: Literal["sell"] = "sell"
    order: Order


class PrintSlip(Message):
    verb: Literal["slip"] = "slip"
    slip: Slip
    lines: list[str]
    actor: str


class Ask(Message):
    verb: Literal["inspect_printer", "inspect_cash", "copy_trouble"]


class Request(Message):
    request: Annotated[Sell | PrintSlip | Ask, Field(discriminator="verb")]


class Failure(Message):
    exit_code: Literal[1, 2, 3, 4]
    message: str

    @classmethod
    def of(cls, error: KioskError) -> Self:
        return cls.model_validate({"exit_code": error.exit_code, "message": str(error)})

    def as_error(self) -> KioskError:
        return _ERRORS[self.exit_code](self.message)


class Answer(Message, Generic[T]):
    answer: Failure | T


@contextmanager
def socket_address(path: Path) -> Iterator[str]:
    """A name for the socket that fits the kernel's limit, however deep the state folder is."""
    if len(os.fsencode(path)) <= _LONGEST_ADDRESS:
        yield str(path)
        return
    folder = os.open(path.parent, os.O_RDONLY)
    try:
        yield f"/proc/self/fd/{folder}/{path.name}"
    finally:
        os.close(folder)
