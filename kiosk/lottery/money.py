"""Amounts are whole cents, and percentages are hundredths of a percent."""

import re
from decimal import Decimal

WHOLE = 100_00  # 100%


def cents_in(text: str) -> int | None:
    """None unless it is an amount such as 5, 5.00 or -0.5."""
    is_amount = re.fullmatch(r"-?[0-9]{1,10}(\.[0-9]{1,2})?", text.strip())
    return int(Decimal(text) * 100) if is_amount else None


def decimal(cents: int) -> str:
    return f"{'-' if cents < 0 else ''}{abs(cents) // 100}.{abs(cents) % 100:02}"


def percentage(hundredths: int) -> str:
    return f"{decimal(hundredths).rstrip('0').removesuffix('.')}%"


def currency_sign(currency: str) -> str:
    """What stands before an amount's first digit."""
    return f"{currency} " if currency[-1:].isalpha() else currency


def money(cents: int, currency: str) -> str:
    return f"{'-' if cents < 0 else ''}{currency_sign(currency)}{decimal(abs(cents))}"
