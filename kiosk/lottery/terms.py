"""What a drawing is sold under: the game, the price and the prizes. Amounts are whole cents."""

import json
import math
from dataclasses import asdict, dataclass
from typing import Self


def decimal(cents: int) -> str:
    return f"{cents // 100}.{cents % 100:02}"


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

    @property
    def combinations(self) -> int:
        return math.comb(self.max_val, self.num_nums)

    def money(self, cents: int) -> str:
        gap = " " if self.currency[-1:].isalpha() else ""
        return f"{self.currency}{gap}{decimal(cents)}"

    def to_json(self) -> str:
        return json.dumps(asdict(self), sort_keys=True, separators=(",", ":"))

    @classmethod
    def from_json(cls, text: str) -> Self:
        fields = json.loads(text)
        return cls(**fields | {"prizes": tuple(Prize(**prize) for prize in fields["prizes"])})

    def differences(self, other: Self) -> str:
        """For example `MAX_VAL 53, not 30`. Empty when the terms are the same."""
        theirs = other._as_settings()
        return "; ".join(
            f"{key} {ours}, not {theirs[key]}"
            for key, ours in self._as_settings().items()
            if ours != theirs[key]
        )

    def _as_settings(self) -> dict[str, object]:
        prizes = (f"{p.matches} = {'pot ' * p.shared}{decimal(p.cents)}" for p in self.prizes)
        return {
            "MAX_VAL": self.max_val,
            "NUM_NUMS": self.num_nums,
            "sales.row_price": "unset" if self.row_price is None else decimal(self.row_price),
            "sales.currency": f'"{self.currency}"',
            "prizes": f"[{', '.join(prizes)}]",
        }
