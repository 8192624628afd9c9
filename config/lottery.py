"""The settings of the lottery itself: its schedule, its prices and its prizes."""

import re
from collections.abc import Iterator
from datetime import timedelta
from decimal import Decimal
from itertools import pairwise
from typing import TYPE_CHECKING, Annotated

from pydantic import BeforeValidator, Discriminator, Field, Tag

from config.values import (
    CalendarExpression,
    Conflict,
    Money,
    MoneyOrPercent,
    Percent,
    Percentage,
    Section,
    SwitchOrMoney,
    Text,
    Whole,
    first_times,
    listed,
    switch,
    whole,
)

if TYPE_CHECKING:
    from config.schema import Settings

TIER = re.compile(r"(0|[1-9][0-9]?)(\+bonus)?")
_AMOUNT = 'an amount such as "1000.00"'


class DrawingSettings(Section):
    schedule: Annotated[tuple[CalendarExpression, ...], BeforeValidator(listed)] = Field(
        default=(),
        max_length=100,
        description='"Mon 21:00", "Wed,Sat 22:12", "2027-06-05 21:00", or a list of up to 100 such',
    )
    break_minutes: Whole = whole(15, 0, 10_000)
    claim_days: Whole | None = whole(None, 0, 10_000)
    bonus: bool = switch(False)
    trust_clock: bool = switch(False)


class SalesSettings(Section):
    row_price: Money | None = Field(default=None, description='an amount such as "1.00"')
    bundles: dict[int, Money] = Field(
        default={}, description='a number of rows = their price, such as { 3 = "5.00" }'
    )
    prize_fund: Percent | None = Field(default=None, description='a percentage such as "45%"')
    round_to: Money = Field(default=Decimal("0.01"), gt=0, description='an amount such as "1.00"')
    currency: Text = Field(default="$", max_length=4, description="up to 4 plain characters")
    require_credit: bool | None = switch(None)


class Pot(Section):
    pot: MoneyOrPercent = Field(description=f'{_AMOUNT}, or a percentage such as "52%"')
    rollover: SwitchOrMoney = Field(default=False, description=f"true, false or {_AMOUNT}")
    at_least: Money | None = Field(default=None, description=_AMOUNT)
    at_most: Money | None = Field(default=None, description=_AMOUNT)


PrizeTable = dict[
    str,
    Annotated[
        Annotated[Money, Tag("amount")] | Annotated[Pot, Tag("table")],
        Discriminator(lambda value: "table" if isinstance(value, dict | Pot) else "amount"),
    ],
]


def parse_tier(tier: str) -> tuple[int, bool]:
    """Its count of matches, and whether it needs the bonus ball."""
    matches, _, bonus = tier.partition("+")
    return int(matches), bool(bonus)


def lottery_conflicts(settings: "Settings") -> Iterator[Conflict]:
    yield from _drawing_conflicts(settings)
    yield from _bundle_conflicts(settings)
    for tier, prize in settings.prizes.items():
        if problem := _why_unwinnable(tier, settings):
            yield [("prizes", tier), ("num_nums",)], f"prizes.{tier} can't be won{problem}"
        if isinstance(prize, Pot) and (problem := _pot_problem(prize, settings.sales)):
            yield [("prizes", tier)], f"prizes.{tier} {problem}"
    percentages = {
        tier: prize.pot
        for tier, prize in settings.prizes.items()
        if isinstance(prize, Pot) and isinstance(prize.pot, Percentage)
    }
    if (total := sum(percentages.values())) > 100:
        yield (
            [("prizes", tier) for tier in percentages],
            f"the pots of prizes.{' and prizes.'.join(percentages)} come to {total}%. "
            'Use 100% at most in all, such as "70%" and "30%"',
        )


def _drawing_conflicts(settings: "Settings") -> Iterator[Conflict]:
    drawing = settings.drawing
    if drawing.bonus and settings.num_nums == settings.max_val:
        yield (
            [("drawing", "bonus")],
            f"drawing.bonus needs a ball to spare. Use a MAX_VAL above {settings.num_nums}",
        )
    gaps = [b - a for a, b in pairwise(first_times(drawing.schedule))] if drawing.schedule else []
    # A handful of set dates may be close together, as sales begin long before the first.
    if len(gaps) > len(drawing.schedule) and max(gaps) <= timedelta(minutes=drawing.break_minutes):
        yield (
            [("drawing", "schedule"), ("drawing", "break_minutes")],
            f"drawing.schedule has no more than drawing.break_minutes ({drawing.break_minutes}) "
            'between draws, so nothing could be sold. Use a shorter break, or "Mon 21:00"',
        )


def _bundle_conflicts(settings: "Settings") -> Iterator[Conflict]:
    for rows, price in settings.sales.bundles.items():
        if not settings.sales.row_price:
            problem = 'needs a sales.row_price above 0. Use row_price = "2.00"'
        elif not 2 <= rows <= settings.max_rows or not price:
            problem = (
                f"needs a price, and from 2 rows to MAX_ROWS ({settings.max_rows}). "
                'Use bundles = { 3 = "5.00" }'
            )
        else:
            continue
        yield [("sales", "bundles"), ("max_rows",)], f"sales.bundles.{rows} {problem}"


def _why_unwinnable(tier: str, settings: "Settings") -> str | None:
    (matches, needs_bonus), picked = parse_tier(tier), settings.num_nums
    # A row can't miss more of the winning numbers than there are other numbers.
    fewest, most = max(2 * picked - settings.max_val, 0), picked - needs_bonus
    if needs_bonus and not settings.drawing.bonus:
        return " with no bonus ball. Use bonus = true under [drawing]"
    if not fewest <= matches <= most:
        game = f"NUM_NUMS is {picked} and MAX_VAL is {settings.max_val}"
        return f" when {game}. Use counts of matches from {fewest} to {most}"
    return None


def _pot_problem(prize: Pot, sales: SalesSettings) -> str | None:
    is_percentage = isinstance(prize.pot, Percentage)
    if is_percentage and not sales.row_price:
        return 'is a part of the sales, but rows cost nothing. Use row_price = "1.00" under [sales]'
    if is_percentage and not isinstance(prize.rollover, bool):
        return (
            'is a percentage, which can\'t grow by an amount. Use { pot = "52%", rollover = true }'
        )
    if prize.at_most is not None and (prize.at_least or 0) > prize.at_most:
        return 'has at_least above at_most. Use at_least = "100.00", at_most = "1000.00"'
    return None
