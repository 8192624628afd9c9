"""What rows cost: the cheapest mix of bundles and single rows."""

from fractions import Fraction
from functools import lru_cache

Pack = tuple[int, int]  # a number of rows, and what they cost together

LARGEST_PACK = 10
# Among any ten packs, some add up to a multiple of the best one's size, and it can replace them.
# So beyond this many rows, a cheapest mix always has the best pack in it.
_ROWS_TABLED = LARGEST_PACK * LARGEST_PACK


def cheapest(packs: tuple[Pack, ...], rows: int) -> int:
    """One of the packs is a single row."""
    if rows <= _ROWS_TABLED:
        return _table(packs)[rows]
    size, cents = _best(packs)
    count = -(-(rows - _ROWS_TABLED) // size)
    return count * cents + _table(packs)[rows - count * size]


def most_rows(packs: tuple[Pack, ...], budget: int) -> int:
    size, cents = _best(packs)
    return next(
        (n for n in range(budget * size // cents, 0, -1) if cheapest(packs, n) <= budget), 0
    )


def _best(packs: tuple[Pack, ...]) -> Pack:
    return min(packs, key=lambda pack: Fraction(pack[1], pack[0]))


@lru_cache
def _table(packs: tuple[Pack, ...]) -> list[int]:
    prices = [0]
    for rows in range(1, _ROWS_TABLED + 1):
        prices.append(min(prices[rows - size] + cents for size, cents in packs if size <= rows))
    return prices
