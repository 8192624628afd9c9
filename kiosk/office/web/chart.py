"""A drawing's sales, as bars."""

from collections import Counter
from dataclasses import dataclass
from datetime import datetime, timedelta

from kiosk.text import day, time_of_day

_MOST_BARS = 48
# In minutes, each with its name.
_WIDTHS = {
    10: "10 minutes",
    30: "half hour",
    60: "hour",
    180: "3 hours",
    360: "6 hours",
    1440: "day",
    10_080: "week",
}
_FEWEST_BARS = 12


@dataclass(frozen=True)
class Bar:
    start: datetime
    cents: int


@dataclass(frozen=True)
class Chart:
    bars: list[Bar]
    unit: str
    top: int  # of the scale, in cents

    def label(self, bar: Bar) -> str:
        date = day(bar.start, year=False)
        return date if self.unit in ("day", "week") else f"{date} {time_of_day(bar.start)}"


def chart_of(sales: list[tuple[datetime, int]], now: datetime) -> Chart:
    """From the first sale until now, by the clock on the wall. `sales` are oldest first."""
    first, last = (time.astimezone().replace(tzinfo=None) for time in (sales[0][0], now))
    minutes = (last - first).total_seconds() / 60
    size = next((size for size in _WIDTHS if minutes / size < _MOST_BARS - 1), max(_WIDTHS))
    width, midnight = timedelta(minutes=size), first.replace(hour=0, minute=0, second=0)

    def place_of(time: datetime) -> int:
        return (time.astimezone().replace(tzinfo=None) - midnight) // width

    totals: Counter[int] = Counter()
    for time, cents in sales:
        totals[place_of(time)] += cents
    end = max(place_of(now), *totals) + 1
    start = min(max(min(totals), end - _MOST_BARS), end - _FEWEST_BARS)
    bars = [Bar(midnight + place * width, max(totals[place], 0)) for place in range(start, end)]
    return Chart(bars, _WIDTHS[size], _round_above(max(bar.cents for bar in bars)))


def _round_above(cents: int) -> int:
    steps = (step * 10**power for power in range(2, 20) for step in (1, 2, 3, 4, 5, 6, 8))
    return int(next(step for step in steps if step >= cents))
