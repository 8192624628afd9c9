"""Small helpers for text that people type or read."""

import re
from collections.abc import Iterable
from datetime import date, datetime


def whole_number(answer: str) -> int | None:
    """Stricter than `int`, which takes `1_0` and other scripts' digits."""
    answer = answer.strip()
    return int(answer) if re.fullmatch(r"-?[0-9]{1,40}", answer) else None


def inert(text: str) -> str:
    """The text with `?` for anything that a terminal or a log would obey."""
    if text.isprintable():
        return text
    return "".join(character if character.isprintable() else "?" for character in text)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def spaced(numbers: Iterable[object]) -> str:
    return " ".join(map(str, numbers))


def listed(phrases: list[str]) -> str:
    """Parted by semicolons if any has a comma."""
    gap = "; " if any("," in phrase for phrase in phrases) else ", "
    return " and ".join(filter(None, [gap.join(phrases[:-1]), *phrases[-1:]]))


def day(when: date, year: bool = True) -> str:
    """With the month in letters, which reads the same in every country."""
    return f"{when:%a} {when.day} {when:%b}{f' {when.year}' if year else ''}"


def time_of_day(when: datetime) -> str:
    return f"{when:%H:%M:%S}".removesuffix(":00")


def day_and_time(when: datetime, year: bool = False) -> str:
    return f"{day(when, year)} {time_of_day(when)}"


def packed(phrases: Iterable[str], columns: int) -> list[str]:
    """As many to a line as fit whole."""
    lines: list[str] = []
    for phrase in phrases:
        if lines and len(lines[-1]) + 3 + len(phrase) <= columns:
            lines[-1] += f"   {phrase}"
        else:
            lines.append(phrase)
    return lines
