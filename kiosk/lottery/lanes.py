"""Lanes: the share of all seeds that each terminal picks from, so that no two pick the same."""

from kiosk.lottery.numbers import FIRST_SEED, LAST_SEED

LANES = 16_384
SEEDS_IN_A_LANE = (LAST_SEED - FIRST_SEED + 1) // LANES  # some have one more


def lane_of(seed: int) -> int:
    return seed % LANES


def seeds_in(lane: int) -> range:
    return range(FIRST_SEED + (lane - FIRST_SEED) % LANES, LAST_SEED + 1, LANES)
