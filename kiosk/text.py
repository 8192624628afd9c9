"""Small helpers for text that people type or read."""

import re
from collections.abc import Iterable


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
