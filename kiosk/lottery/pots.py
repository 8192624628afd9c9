"""How large each pot is, and what it passes on if nobody wins it."""

from dataclasses import dataclass
from fractions import Fraction

from kiosk.lottery.money import WHOLE
from kiosk.lottery.terms import Prize, Terms

Rollover = dict[str, int]  # unwon pots, by the tier that they come from


@dataclass(frozen=True)
class Jackpot:
    """The top prize, before the draw."""

    cents: int
    may_be_more: bool


def pots_of(terms: Terms, sales: int, row_prizes: int, rolled_in: Rollover) -> dict[Prize, int]:
    """`row_prizes` is what the fixed prizes come to, which a prize fund pays first."""
    fund = Fraction(sales)
    if terms.prize_fund is not None:
        fund = max(fund * terms.prize_fund / WHOLE - row_prizes, Fraction(0))
    shared = [prize for prize in terms.prizes if prize.shared]
    tiers = {prize.tier for prize in shared}
    from_dropped_tiers = sum(cents for tier, cents in rolled_in.items() if tier not in tiers)
    pots = {prize: _unbounded(prize, fund, rolled_in.get(prize.tier, 0)) for prize in shared}
    if shared:
        pots[shared[-1]] += from_dropped_tiers
    return {prize: prize.bounded(cents) for prize, cents in pots.items()}


def jackpot_of(terms: Terms, sales: int, rolled_in: Rollover | None) -> Jackpot | None:
    """From the sales so far. `rolled_in` is None while it waits on an earlier result."""
    if not terms.prizes:
        return None
    top = terms.prizes[-1]
    if not top.shared:
        return Jackpot(top.cents, may_be_more=False)
    has_row_prizes = not all(prize.shared for prize in terms.prizes)
    # At worst, the fixed prizes use up the whole fund.
    cents = pots_of(terms, sales, sales if has_row_prizes else 0, rolled_in or {})[top]
    is_unsettled = rolled_in is None or top.percent is not None
    return Jackpot(cents, may_be_more=is_unsettled and cents != top.at_most)


def _unbounded(prize: Prize, fund: Fraction, rolled_in: int) -> int:
    if prize.percent is not None:
        return int(fund * prize.percent / WHOLE) + rolled_in
    if prize.growth is not None and rolled_in:
        return max(rolled_in + prize.growth, prize.cents)  # new terms may start it higher
    return prize.cents + rolled_in
