"""Do the issued numbers look as if each was as likely as any other?"""

import math
from collections import Counter
from dataclasses import dataclass, field

from kiosk.lottery.numbers import Rows

# The promise is one false alarm in a million audits. Three tests share that, and the rest is
# margin, because the chi-square curve only approximates a small sample's tail.
FALSE_ALARM = 1e-7
FEWEST_EXPECTED = 30


def chi_square_tail(statistic: float, freedom: int) -> float:
    """The chance of a statistic this large, by the finite series for whole degrees of freedom."""
    if statistic <= 0:
        return 1.0
    half = statistic / 2
    powers = (freedom % 2 / 2 + step for step in range(freedom // 2))
    series = sum(math.exp(p * math.log(half) - half - math.lgamma(p + 1)) for p in powers)
    return series + (math.erfc(math.sqrt(half)) if freedom % 2 else 0)


@dataclass
class Sample:
    """How often each number came up in one game."""

    max_val: int
    num_nums: int
    rows: int = 0
    counts: Counter[int] = field(default_factory=Counter)

    def add(self, rows: Rows) -> None:
        self.rows += len(rows)
        self.counts.update([number for row in rows for number in row])

    @property
    def can_vary(self) -> bool:
        return self.num_nums < self.max_val

    @property
    def rows_needed(self) -> int:
        rarer = min(self.num_nums, self.max_val - self.num_nums)  # being picked, or left out
        return math.ceil(FEWEST_EXPECTED * self.max_val / rarer)

    @property
    def chi_square(self) -> float:
        expected = self.rows * self.num_nums / self.max_val
        spread = sum((self.counts[n] - expected) ** 2 for n in range(1, self.max_val + 1))
        # A row has no repeats, which evens the counts out by this factor.
        return spread / expected * (self.max_val - 1) / (self.max_val - self.num_nums)

    def faults(self, games: int = 1) -> list[str]:
        """What is unfair. `games` is how many samples share the chance of a false alarm."""
        if not self.can_vary:
            return []
        threshold = FALSE_ALARM / games
        chance_of_absence = (1 - self.num_nums / self.max_val) ** self.rows
        faults = [
            f"{end} never came up in {self.rows:,} rows"
            for end in (1, self.max_val)
            if not self.counts[end] and chance_of_absence < threshold
        ]
        if (
            self.rows >= self.rows_needed
            and chi_square_tail(self.chi_square, self.max_val - 1) < threshold
        ):
            faults.append(f"the numbers are too uneven ({self.summary})")
        return faults

    @property
    def summary(self) -> str:
        if not self.can_vary:
            return "every row holds every number, so there is nothing to judge"
        if self.rows < self.rows_needed:
            return f"too few rows to judge ({self.rows:,} of the {self.rows_needed:,} needed)"
        return (
            f"chi-square {self.chi_square:.1f} on {self.max_val - 1} degrees of freedom, "
            f"{self.rows:,} rows"
        )
