"""When draws take place. A schedule is a list of systemd calendar expressions."""

from datetime import UTC, datetime, timedelta

from oncalendar import BaseIterator, parse_tz

EARLIEST_YEAR = 2026  # a machine that doesn't know the time starts far earlier
LATEST_YEAR = 2199  # as in systemd
_LONGEST_CLOCK_CHANGE = timedelta(hours=3)


def is_plainly_unset(time: datetime) -> bool:
    return time.year < EARLIEST_YEAR


def first_draw_after(schedule: tuple[str, ...], moment: datetime) -> datetime | None:
    return min(filter(None, (_first_after(text, moment) for text in schedule)), default=None)


def _first_after(expression: str, moment: datetime) -> datetime | None:
    """In the zone that the expression ends with, or else the machine's.

    The library skips a time that daylight saving removes, so it is given only wall-clock times.
    Such a time then falls just after the change, and one that comes twice counts the first time.
    """
    *words, last = expression.split()
    if zone := parse_tz(last):
        expression = " ".join(words)
    walls = (
        moment.astimezone(zone).replace(tzinfo=None),
        (moment - _LONGEST_CLOCK_CHANGE).astimezone(zone).replace(tzinfo=None)
        + _LONGEST_CLOCK_CHANGE,
    )
    for wall in BaseIterator(expression, min(walls)):
        draw = datetime.fromtimestamp(wall.replace(tzinfo=zone).timestamp(), UTC)
        if draw > moment:
            return datetime.fromisoformat(draw.astimezone(zone).isoformat())  # a fixed offset
    return None
