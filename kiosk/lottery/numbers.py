"""A ticket's number and the rows that it stands for. This mapping must never change."""

from kiosk.lottery.rand import rand, scaled

Rows = list[list[int]]

FIRST_SEED = 1_000_000_000  # the first that gives a number of 11 digits
LAST_SEED = 2**32 - 1
MOST_DRAWS = 10


def ticket_number(seed: int, draws: int) -> int:
    return seed * 10 + draws


def seed_and_draws(number: int) -> tuple[int, int]:
    seed = (number - 1) // 10
    return seed, number - seed * 10


LAST_NUMBER = ticket_number(LAST_SEED, MOST_DRAWS)


def rows_of(number: int, max_val: int, num_nums: int) -> Rows:
    if num_nums > max_val:
        raise ValueError(f"a row can't hold {num_nums} different numbers up to {max_val}")
    seed, draws = seed_and_draws(number)
    stream = rand(seed)
    rows = []
    for _ in range(draws):
        row: set[int] = set()
        while len(row) < num_nums:
            row.add(scaled(next(stream), max_val))
        rows.append(sorted(row))
    return rows
