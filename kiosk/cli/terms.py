"""A drawing's terms, as the settings give them."""

from decimal import Decimal

from config.lottery import Pot, parse_tier
from config.schema import Settings
from config.values import Percentage
from kiosk.lottery.terms import Prize, Terms


def terms_in(settings: Settings) -> Terms:
    sales, drawing = settings.sales, settings.drawing
    tiers = sorted(settings.prizes, key=parse_tier)
    return Terms(
        settings.max_val,
        settings.num_nums,
        row_price=_hundredths_if_set(sales.row_price),
        currency=sales.currency,
        prizes=tuple(_prize(tier, settings.prizes[tier]) for tier in tiers),
        bundles=tuple((rows, _hundredths(price)) for rows, price in sorted(sales.bundles.items())),
        prize_fund=_hundredths_if_set(sales.prize_fund),
        round_to=_hundredths(sales.round_to),
        bonus=drawing.bonus,
        schedule=drawing.schedule,
        break_minutes=drawing.break_minutes if drawing.schedule else 0,
        claim_days=drawing.claim_days,
    )


def _prize(tier: str, amount: Decimal | Pot) -> Prize:
    matches, bonus = parse_tier(tier)
    if not isinstance(amount, Pot):
        return Prize(matches, _hundredths(amount), bonus=bonus)
    is_percentage = isinstance(amount.pot, Percentage)
    return Prize(
        matches,
        cents=0 if is_percentage else _hundredths(amount.pot),
        shared=True,
        bonus=bonus,
        percent=_hundredths(amount.pot) if is_percentage else None,
        rolls_over=amount.rollover is not False,
        growth=None if isinstance(amount.rollover, bool) else _hundredths(amount.rollover),
        at_least=_hundredths_if_set(amount.at_least),
        at_most=_hundredths_if_set(amount.at_most),
    )


def _hundredths(value: Decimal) -> int:
    return int(value * 100)


def _hundredths_if_set(value: Decimal | None) -> int | None:
    return None if value is None else _hundredths(value)
