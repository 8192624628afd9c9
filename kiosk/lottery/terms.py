"""What a drawing is sold under: the game, the prices, the prizes and the time of the draw."""

import json
import math
from dataclasses import dataclass, fields
from datetime import date, datetime, timedelta
from functools import lru_cache
from typing import Self

from pydantic import AwareDatetime, TypeAdapter

from kiosk.lottery import prices
from kiosk.lottery.money import decimal, money, percentage
from kiosk.lottery.schedule import LATEST_YEAR, is_plainly_unset

# Seal 1 began with these. Any other field is written only where it is used.
_ALWAYS_SEALED = ("max_val", "num_nums", "row_price", "currency", "prizes", "shared")
_MOST_DAYS = 10_000


@dataclass(frozen=True)
class Prize:
    """One tier of the prize table."""

    matches: int
    cents: int  # for each row or, if it is shared, the pot
    shared: bool = False
    bonus: bool = False  # the row must also hold the bonus ball
    percent: int | None = None  # in hundredths. The pot is this part of the fund, not `cents`
    rolls_over: bool = False
    growth: int | None = None  # an unwon pot grows by this, rather than by a whole new one
    at_least: int | None = None
    at_most: int | None = None

    @property
    def tier(self) -> str:
        return f"{self.matches}+bonus" if self.bonus else str(self.matches)

    def bounded(self, pot: int) -> int:
        pot = max(pot, self.at_least or 0)
        return pot if self.at_most is None else min(pot, self.at_most)

    def as_setting(self) -> str:
        amount = decimal(self.cents) if self.percent is None else percentage(self.percent)
        parts = [f"{self.tier} = {'pot ' if self.shared else ''}{amount}"]
        if self.rolls_over and self.growth is None:
            parts.append("rollover")
        extras = {"rollover": self.growth, "at_least": self.at_least, "at_most": self.at_most}
        parts += [f"{key} {decimal(cents)}" for key, cents in extras.items() if cents is not None]
        return " ".join(parts)


@dataclass(frozen=True)
class Terms:
    max_val: int
    num_nums: int
    row_price: int | None = None
    currency: str = "$"
    prizes: tuple[Prize, ...] = ()  # the lowest tier first
    bundles: tuple[prices.Pack, ...] = ()
    prize_fund: int | None = None  # in hundredths of a percent of the sales
    round_to: int = 1
    bonus: bool = False
    schedule: tuple[str, ...] = ()
    break_minutes: int = 0
    claim_days: int | None = None
    draw_at: AwareDatetime | None = None  # from the schedule, once these are a drawing's terms

    def __post_init__(self) -> None:
        # Terms also come from stored records, and others would stall or break the rules.
        if not 1 <= self.num_nums <= self.max_val <= 9999:
            raise ValueError("the terms have no possible game")
        if not all(0 <= prize.matches <= self.num_nums for prize in self.prizes):
            raise ValueError("the terms have a prize that can't be won")
        if self.round_to < 1 or not all(
            1 < rows <= prices.LARGEST_PACK and cents > 0 for rows, cents in self.bundles
        ):
            raise ValueError("the terms have an impossible amount")
        if self.draw_at and not 1970 <= self.draw_at.year <= LATEST_YEAR:
            raise ValueError("the terms have an impossible date")
        spans = (self.break_minutes, self.claim_days or 0)
        if not 0 <= min(spans) <= max(spans) <= _MOST_DAYS:
            raise ValueError("the terms have an impossible length of time")

    def price_of(self, rows: int) -> int:
        return prices.cheapest(self._packs, rows)

    def rows_for(self, cents: int) -> int:
        """The most that this buys, where rows have a price."""
        return prices.most_rows(self._packs, cents)

    @property
    def _packs(self) -> tuple[prices.Pack, ...]:
        return ((1, self.row_price or 0), *self.bundles)

    @property
    def combinations(self) -> int:
        return math.comb(self.max_val, self.num_nums)

    @property
    def game(self) -> str:
        return f"{self.num_nums} of {self.max_val}"

    @property
    def rolls_over(self) -> bool:
        return any(prize.rolls_over for prize in self.prizes)

    @property
    def cutoff(self) -> datetime | None:
        """When sales and voids end."""
        return self.draw_at and self.draw_at - timedelta(minutes=self.break_minutes)

    def is_past_cutoff(self, now: datetime) -> bool:
        return self.cutoff is not None and now >= self.cutoff

    def last_day_to_claim(self, result_at: datetime | None = None) -> date | None:
        start = self.draw_at or result_at
        if self.claim_days is None or not start or is_plainly_unset(start):
            return None
        return start.date() + timedelta(days=self.claim_days)

    def money(self, cents: int) -> str:
        return money(cents, self.currency)

    def to_json(self) -> str:
        return json.dumps(self, default=_as_sealed, sort_keys=True, separators=(",", ":"))

    @staticmethod
    @lru_cache
    def from_json(text: str) -> "Terms":
        return _reader().validate_json(text, strict=True)

    def differences(self, other: Self) -> str:
        """For example `MAX_VAL 53, not 30`. Empty when the same settings give both."""
        theirs = other._as_settings()
        return "; ".join(
            f"{key} {ours}, not {theirs[key]}"
            for key, ours in self._as_settings().items()
            if ours != theirs[key]
        )

    def _as_settings(self) -> dict[str, object]:
        bundles = (f"{rows} = {decimal(cents)}" for rows, cents in self.bundles)
        return {
            "MAX_VAL": self.max_val,
            "NUM_NUMS": self.num_nums,
            "sales.row_price": "unset" if self.row_price is None else decimal(self.row_price),
            "sales.currency": f'"{self.currency}"',
            "sales.bundles": f"[{', '.join(bundles)}]",
            "sales.prize_fund": "unset" if self.prize_fund is None else percentage(self.prize_fund),
            "sales.round_to": decimal(self.round_to),
            "prizes": f"[{', '.join(prize.as_setting() for prize in self.prizes)}]",
            "drawing.schedule": " and ".join(f'"{text}"' for text in self.schedule) or "unset",
            "drawing.break_minutes": self.break_minutes,
            "drawing.claim_days": "unset" if self.claim_days is None else self.claim_days,
            "drawing.bonus": json.dumps(self.bonus),
        }


@lru_cache
def _reader() -> TypeAdapter[Terms]:
    return TypeAdapter(Terms)


def _as_sealed(value: Terms | Prize | datetime) -> object:
    if isinstance(value, datetime):
        return value.isoformat()
    return {
        field.name: getattr(value, field.name)
        for field in fields(value)
        if field.name in _ALWAYS_SEALED or getattr(value, field.name) != field.default
    }
