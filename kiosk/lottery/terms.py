"""What a drawing is sold under: the game, the price and the prizes. Amounts are whole cents."""

import json
import math
from dataclasses import asdict, dataclass
from functools import lru_cache
from typing import Self

from pydantic import TypeAdapter


def decimal(cents: int) -> str:
    return f"{'-' if cents < 0 else ''}{abs(cents) // 100}.{abs(cents) % 100:02}"


@dataclass(frozen=True)
class Prize:
    matches: int
    cents: int
    shared: bool = False


@dataclass(frozen=True)
class Terms:
    max_val: int
    num_nums: int
    row_price: int | None = None
    currency: str = "$"
    prizes: tuple[Prize, ...] = ()

    def __post_init__(self) -> None:
        # Terms also come from stored records, and others would stall or break the rules.
        if not 1 <= self.num_nums <= self.max_val <= 9999:
            raise ValueError("the terms have no possible game")
        if not all(0 <= prize.matches <= self.num_nums for prize in self.prizes):
            raise ValueError("the terms have a prize that can't be won")

    def price_of(self, rows: int) -> int:
        return rows * (self.row_price or 0)

    @property
    def combinations(self) -> int:
        return math.comb(self.max_val, self.num_nums)

    def money(self, cents: int) -> str:
        gap = " " if self.currency[-1:].isalpha() else ""
        return f"{self.currency}{gap}{decimal(cents)}"

    def to_json(self) -> str:
        return json.dumps(asdict(self), sort_keys=True, separators=(",", ":"))

    @staticmethod
    @lru_cache
    def from_json(text: str) -> "Terms":
        return TypeAdapter(Terms).validate_json(text, strict=True)

    def differences(self, other: Self) -> str:
        """For example `MAX_VAL 53, not 30`. Empty when the terms are the same."""
        theirs = other._as_settings()
        return "; ".join(
            f"{key} {ours}, not {theirs[key]}"
            for key, ours in self._as_settings().items()
            if ours != theirs[key]
        )

    def _as_settings(self) -> dict[str, object]:
        prizes = (
            f"{prize.matches} = {'pot ' if prize.shared else ''}{decimal(prize.cents)}"
            for prize in self.prizes
        )
        return {
            "MAX_VAL": self.max_val,
            "NUM_NUMS": self.num_nums,
            "sales.row_price": "unset" if self.row_price is None else decimal(self.row_price),
            "sales.currency": f'"{self.currency}"',
            "prizes": f"[{', '.join(prizes)}]",
        }
