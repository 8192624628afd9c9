"""Winning numbers, and what they make each row worth."""

import re
from dataclasses import dataclass
from functools import cached_property

from kiosk.errors import UsageError
from kiosk.lottery.numbers import Rows
from kiosk.lottery.terms import Terms


def parse_winning_numbers(typed: str, terms: Terms) -> list[int]:
    # A dash parts two numbers, unless it hangs on the front of one like a minus sign.
    words = re.sub(r"(?<=[0-9])-|-(?![0-9])|[,;\N{EN DASH}]", " ", typed).split()
    numbers: list[int] = []
    for word in words:
        if not re.fullmatch("[0-9]{1,9}", word) or not 1 <= int(word) <= terms.max_val:
            raise UsageError(f"{word[:20]} is not a number from 1 to {terms.max_val}.")
        if int(word) in numbers:
            raise UsageError(f"{int(word)} is given twice. Winning numbers don't repeat.")
        numbers.append(int(word))
    if len(numbers) != terms.num_nums:
        raise UsageError(f"This drawing needs {terms.num_nums} numbers, not {len(numbers)}.")
    return sorted(numbers)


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
