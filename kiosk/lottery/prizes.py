"""What the winning numbers make each row worth."""

from dataclasses import dataclass
from functools import cached_property

from kiosk.lottery.numbers import Rows
from kiosk.lottery.terms import Terms


def count_matches(rows: Rows, winning: frozenset[int]) -> list[int]:
    return [len(winning.intersection(row)) for row in rows]


@dataclass(frozen=True)
class Payout:
    """`tally[n]` is how many valid rows matched n numbers, which is what divides a pot."""

    terms: Terms
    winning: frozenset[int]
    tally: list[int]

    def __post_init__(self) -> None:
        if not len(self.tally) - 1 == len(self.winning) == self.terms.num_nums:
            raise ValueError("a result doesn't fit its drawing's game")

    @cached_property
    def row_prizes(self) -> list[int]:
        """By count of matches. A pot's shares are equal, and rounded down to the cent."""
        amounts = [0] * (self.terms.num_nums + 1)
        for prize in self.terms.prizes:
            sharers = max(self.tally[prize.matches], 1) if prize.shared else 1
            amounts[prize.matches] = prize.cents // sharers
        return amounts

    @property
    def total(self) -> int:
        return sum(cents * rows for cents, rows in zip(self.row_prizes, self.tally, strict=True))

    @property
    def remainder(self) -> int:
        """The odd cents of the pots that were won. They stay with the operator."""
        return sum(
            prize.cents % self.tally[prize.matches]
            for prize in self.terms.prizes
            if prize.shared and self.tally[prize.matches]
        )

    def score(self, rows: Rows) -> tuple[list[int], int]:
        """The matches in each row, and the ticket's prize."""
        matches = count_matches(rows, self.winning)
        return matches, sum(map(self.row_prizes.__getitem__, matches))

    def wins(self, rows: Rows) -> bool:
        """Whether a row wins a prize or, with no prize table, is among the best."""
        return not self._winning_matches.isdisjoint(count_matches(rows, self.winning))

    @cached_property
    def _winning_matches(self) -> set[int]:
        if self.terms.prizes:
            return {matches for matches, cents in enumerate(self.row_prizes) if cents}
        return set([matches for matches, rows in enumerate(self.tally) if matches and rows][-1:])
