"""Where the games get their numbers. Never from a ticket's stream: a ticket shows its seed."""

import secrets
from collections.abc import Callable

from kiosk.lottery.rand import rand, scaled

Roll = Callable[[int], int]  # a number from 1 to the argument


def system_roll(highest: int) -> int:
    return 1 + secrets.randbelow(highest)


def replayed_roll(seed: int) -> Roll:
    stream = rand(seed)
    return lambda highest: scaled(next(stream), highest)
