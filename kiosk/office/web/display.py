"""Values as the pages show them."""

import re
from datetime import datetime, timedelta

from markupsafe import Markup, escape

from kiosk.lottery.money import currency_sign, percentage
from kiosk.text import counted, day, day_and_time
from kiosk.wording.drawings import jackpot_words, price_words, prize_words
from kiosk.wording.office import alert_words, health_lines
from kiosk.wording.tickets import cause_words, ruling_words, state_word

_UNITS = (("day", 86_400), ("hour", 3600), ("minute", 60))


def amount(cents: int | None, currency: str) -> str:
    if cents is None:
        return "\N{EN DASH}"
    sign = "\N{MINUS SIGN}" if cents < 0 else ""
    return f"{sign}{currency_sign(currency)}{abs(cents) // 100:,}.{abs(cents) % 100:02}"


def when(time: datetime | str) -> str:
    """To the minute, in the office's time zone."""
    moment = datetime.fromisoformat(time) if isinstance(time, str) else time
    if 1 < moment.year < 9999:  # a terminal may claim any time, and these have no other zone
        moment = moment.astimezone()
    return day_and_time(moment.replace(second=0), year=True)


def span(length: timedelta) -> str:
    """Its two largest units."""
    seconds = max(int(length.total_seconds()), 0)
    words: list[str] = []
    for unit, size in _UNITS:
        count, seconds = divmod(seconds, size)
        if count or words:
            words.append(counted(count, unit) if count else "")
    return " ".join(words[:2]).strip() or "under a minute"


def with_commands(text: str) -> Markup:
    """A message, with what it quotes set as code."""
    return Markup(re.sub("`([^`]+)`", r"<code>\1</code>", str(escape(text))))


FILTERS = {
    "amount": amount,
    "when": when,
    "span": span,
    "day": day,
    "figure": "{:,}".format,
    "with_commands": with_commands,
    "counted": counted,
    "percentage": percentage,
    **{
        words.__name__: words
        for words in (
            alert_words,
            health_lines,
            cause_words,
            jackpot_words,
            price_words,
            prize_words,
            ruling_words,
            state_word,
        )
    },
}
