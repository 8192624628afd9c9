"""What a coin or a note is worth, from the id that its device gives."""

import re
from fractions import Fraction

_MULTIPLIERS = {".": 1, "K": 10**3, "M": 10**6, "G": 10**9}
_ID = re.compile(r"([A-Z]{2})(?=.{4,5}$)([0-9]+)(?:([.KMG])([0-9]*))?[A-Z0-9]")
_TOKEN = "TK"
_LARGEST_CENTS = 10**12


def country_in(money_id: str) -> str | None:
    """None for a token, an empty position, or an id that doesn't parse."""
    found = _ID.fullmatch(money_id)
    return found[1] if found and found[1] != _TOKEN else None


def cents_in(money_id: str, country: str, cents_each: Fraction = Fraction(1)) -> int | None:
    """None unless it is money of that country. `EU200A` is 200, and `EU2K5A` is 2500."""
    found = _ID.fullmatch(money_id)
    if not found or country_in(money_id) != country:
        return None
    _, whole, point, decimals = found.groups()
    cents = Fraction(f"{whole}.{decimals or 0}") * _MULTIPLIERS[point or "."] * cents_each
    return int(cents) if cents.denominator == 1 and 0 < cents <= _LARGEST_CENTS else None


def scaling_in(reply: bytes) -> Fraction:
    """The cents in one unit of a note's id: a factor, low byte first, and decimal places."""
    return Fraction(int.from_bytes(reply[:2], "little") * 100, 10 ** reply[2])
