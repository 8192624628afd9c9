"""What the winning numbers make each row worth."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

from kiosk.lottery.numbers import Rows
from kiosk.lottery.pots import Rollover, pots_of
from kiosk.lottery.terms import Prize, Terms
from kiosk.text import spaced

Hit = tuple[int, bool]  # a row's count of matches, and whether it holds the bonus ball


@dataclass(frozen=True)
class Balls:
    """The winning numbers."""

    main: frozenset[int]
    bonus: int | None = None

    @property
    def numbers(self) -> list[int]:
        return sorted(self.main)

    def hits(self, rows: Rows) -> list[Hit]:
        main, bonus = self.main, self.bonus
        return [(len(main.intersection(row)), bonus in row) for row in rows]

    def __str__(self) -> str:
        bonus = "" if self.bonus is None else f" bonus {self.bonus}"
        return spaced(self.numbers) + bonus


class Tally(NamedTuple):
    """How many valid rows had each count of matches, which is what divides a pot."""

    rows: list[int]
    with_bonus: list[int]  # those of them that hold the bonus ball. Empty if there is none

    @classmethod
    def of(cls, balls: Balls, tickets: Iterable[Rows]) -> Self:
        hits = Counter(hit for rows in tickets for hit in balls.hits(rows))
        counts = range(len(balls.main) + 1)
        with_bonus = [] if balls.bonus is None else [hits[n, True] for n in counts]
        return cls([hits[n, False] + hits[n, True] for n in counts], with_bonus)


@dataclass(frozen=True)
class Award:
    """What came of one tier."""

    prize: Prize
    winners: int  # rows
    each: int
    pot: int  # 0 unless it is shared


@dataclass(frozen=True)
class Payout:
    terms: Terms
    balls: Balls
    tally: Tally
    sales: int
    rolled_in: Rollover

    def __post_init__(self) -> None:
        size, has_bonus = self.terms.num_nums + 1, self.balls.bonus is not None
        found = (len(self.balls.main) + 1, len(self.tally.rows), len(self.tally.with_bonus))
        if found != (size, size, size * has_bonus) or has_bonus != self.terms.bonus:
            raise ValueError("a result doesn't fit its drawing's game")

    @cached_property
    def awards(self) -> list[Award]:
        """The top tier first."""
        terms, tally = self.terms, self.tally
        winners = dict.fromkeys(reversed(terms.prizes), 0)
        for (matches, has_bonus), prize in self._tiers.items():
            with_bonus = tally.with_bonus[matches] if tally.with_bonus else 0
            winners[prize] += with_bonus if has_bonus else tally.rows[matches] - with_bonus
        fixed = sum(prize.cents * rows for prize, rows in winners.items() if not prize.shared)
        pots = pots_of(terms, self.sales, fixed, self.rolled_in)

        def each(prize: Prize) -> int:
            if not prize.shared:
                return prize.cents
            return pots[prize] // max(winners[prize], 1) // terms.round_to * terms.round_to

        return [Award(p, rows, each(p), pots.get(p, 0)) for p, rows in winners.items()]

    @property
    def total(self) -> int:
        return sum(award.winners * award.each for award in self.awards)

    @property
    def remainder(self) -> int:
        """What rounding left of the pots that were won. It stays with the operator."""
        return sum(a.pot - a.winners * a.each for a in self.awards if a.pot and a.winners)

    @property
    def rolled_out(self) -> Rollover:
        if not any(self.tally.rows):  # nobody played, so the pots neither grow nor are lost
            return self.rolled_in
        unwon = (a for a in self.awards if a.prize.rolls_over and a.pot and not a.winners)
        return {award.prize.tier: award.pot for award in unwon}

    def prize_for(self, rows: Rows) -> int:
        return sum(self._worth.get(hit, 0) for hit in self.balls.hits(rows))

    def wins(self, rows: Rows) -> bool:
        """Whether a row wins a prize or, with no prize table, is among the best."""
        return not self._winning_hits.isdisjoint(self.balls.hits(rows))

    @cached_property
    def _tiers(self) -> dict[Hit, Prize]:
        """A row wins one tier alone: the one with the bonus ball, if there is one for it."""
        tiers = {(p.matches, p.bonus): p for p in self.terms.prizes}
        return {(matches, True): prize for (matches, _), prize in tiers.items()} | tiers

    @cached_property
    def _worth(self) -> dict[Hit, int]:
        each = {award.prize: award.each for award in self.awards}
        return {hit: each[prize] for hit, prize in self._tiers.items()}

    @cached_property
    def _winning_hits(self) -> set[Hit]:
        if self.terms.prizes:
            return {hit for hit, cents in self._worth.items() if cents}
        best = [matches for matches, rows in enumerate(self.tally.rows) if matches and rows][-1:]
        return {(matches, has_bonus) for matches in best for has_bonus in (False, True)}
