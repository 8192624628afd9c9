"""The settings for taking coins and notes."""

import os
from collections.abc import Iterator
from decimal import Decimal
from typing import TYPE_CHECKING, Annotated

from pydantic import BeforeValidator, Field, StringConstraints

from config.values import Conflict, Money, Section, Text, Whole, whole

if TYPE_CHECKING:
    from config.schema import Settings

DUMMY = "dummy"

Country = Annotated[
    str, StringConstraints(strip_whitespace=True, to_upper=True, pattern="^[A-Za-z]{2}$")
]


def _dummy_in_any_case(value: object) -> object:
    return DUMMY if str(value).strip().lower() == DUMMY else value


class CashSettings(Section):
    device: Annotated[Text, BeforeValidator(_dummy_in_any_case)] = Field(
        default="", description='the path of a serial port, or "dummy"'
    )
    country: Country | None = Field(default=None, description='two letters, such as "EU" or "GB"')
    max_credit: Money = Field(default=Decimal("50.00"), description='an amount such as "50.00"')
    full_at: Whole = whole(1000, 1, 1_000_000)


def cash_conflicts(settings: "Settings") -> Iterator[Conflict]:
    cash, sales, device = settings.cash, settings.sales, ("cash", "device")
    if not cash.device:
        return
    if os.path.exists(settings.ledger_file.with_suffix(".key")):
        pass  # it has joined an office, which gives the price
    elif not sales.row_price:
        yield (
            [device, ("sales", "row_price")],
            'cash.device is set, but tickets have no price. Set sales.row_price, such as "2.00"',
        )
    elif cash.max_credit < sales.row_price:
        yield (
            [("cash", "max_credit"), ("sales", "row_price")],
            f"cash.max_credit ({cash.max_credit}) buys no row. Use {sales.row_price} or more",
        )
    if sales.require_credit is False:
        yield (
            [device, ("sales", "require_credit")],
            "cash.device is set, but sales.require_credit = false gives tickets away. Remove one",
        )
    if cash.device == DUMMY:
        if not settings.demo:
            yield (
                [device, ("printer", "driver")],
                'cash.device = "dummy" would sell real tickets for pretend money. It goes only '
                "with the dummy printer",
            )
    elif not cash.country:
        yield (
            [device],
            'cash.device needs cash.country: the two letters in the coins\' ids, such as "EU"',
        )
    elif os.path.realpath(cash.device) == os.path.realpath(settings.printer.device):
        yield (
            [device, ("printer", "device")],
            "cash.device is the printer's port. Each needs its own: `kiosk doctor` lists them",
        )
