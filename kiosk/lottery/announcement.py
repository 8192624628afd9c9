"""Winning numbers, as people type them or paste them from a results page."""

import re
import unicodedata
from collections import Counter
from dataclasses import dataclass

from kiosk.errors import UsageError
from kiosk.lottery.prizes import Balls
from kiosk.lottery.terms import Terms
from kiosk.text import spaced

_LONGEST_TEXT = 2000
_MOST_EXTRA_BALLS = 2
_DATE = r"[0-9]{4}-[0-9]{2}-[0-9]{2}|[0-9]{1,2}([/.])[0-9]{1,2}\1(?:[0-9]{4}|[0-9]{2})"
_LABEL = r"[^0-9:]*:|(?:\W*\b(?:the|winning|main|lotto|numbers|balls|results?|are)\b)+"
_OPENING = re.compile(rf"\s*(?:(?:{_DATE})(?=[\s,;:]+\w))?(?:{_LABEL})?", re.IGNORECASE)
_EXTRA_BALL = re.compile(r"\+|bonus|ball|plus|extra|star|\b[bpm]b\b", re.IGNORECASE)
_MULTIPLIER = re.compile(r"(?:\bx|\xd7)\s*$|plier|play|\bxtra", re.IGNORECASE)
_PLAIN_GAP = re.compile(r"[\s,;:.|/*&()\[\]{}\"'\N{BULLET}\N{MIDDLE DOT}-]*(?:and\s*)?")


@dataclass(frozen=True)
class Announcement:
    numbers: list[int]  # the main ones, as they were given
    set_apart: list[int]  # what followed them in the manner of a bonus ball
    multipliers: list[int]  # those of them that are marked as no ball

    def balls(self, terms: Terms, bonus: int | None = None) -> Balls:
        """`bonus` is one that was given apart from the text."""
        if not terms.bonus:
            if bonus is not None:
                raise UsageError("This drawing has no bonus ball.")
            return Balls(frozenset(self.numbers))
        spare = Counter(self.set_apart) - Counter(self.multipliers)
        candidates = {*spare, *([] if bonus is None else [bonus])}
        if len(candidates) != 1:
            count = f"not {spaced(sorted(candidates))}" if candidates else "given with --bonus"
            raise UsageError(f"This drawing needs one bonus ball, {count}.")
        (bonus,) = candidates
        if not 1 <= bonus <= terms.max_val:
            raise UsageError(f"The bonus ball is a number from 1 to {terms.max_val}.")
        if bonus in self.numbers:
            raise UsageError(f"{bonus} is a main number, so it can't be the bonus ball.")
        return Balls(frozenset(self.numbers), bonus)


def parse_announcement(typed: str, terms: Terms) -> Announcement:
    if len(typed) > _LONGEST_TEXT:
        raise UsageError(f"That is over {_LONGEST_TEXT:,} characters. Give only the numbers.")
    pieces = re.split("([0-9]+)", _OPENING.sub("", _plain(typed), count=1))
    gaps, words = pieces[::2], pieces[1::2]
    width = len(str(terms.max_val))
    if len(words) == 1 and len(words[0]) == terms.num_nums * width:  # balls copy with no gaps
        words = re.findall(f"[0-9]{{{width}}}", words[0])
        gaps = [gaps[0], *[""] * (len(words) - 1), gaps[-1]]
    count = _count_of_main_numbers(gaps[1:-1], len(words))
    for gap, word in zip([f" {gaps[0]}", *gaps[1:count]], words, strict=False):
        _require_ball(gap, word, terms)
    if count == len(words):
        _require_plain(gaps[-1])

    numbers, set_apart = list(map(int, words[:count])), [int(word[:9]) for word in words[count:]]
    if repeated := [number for number in numbers if numbers.count(number) > 1]:
        raise UsageError(f"{repeated[0]} is given twice. Winning numbers don't repeat.")
    if count != terms.num_nums:
        complaint = f"This drawing needs {terms.num_nums} numbers, not {count}."
        if set_apart:
            complaint += (
                f" {spaced(set_apart)} is set apart, like a bonus ball. If it is none, part all "
                "the numbers in the same way."
            )
        elif terms.bonus and count == terms.num_nums + 1:
            complaint += " Give the bonus ball with --bonus."
        raise UsageError(complaint)
    multipliers = [
        number
        for place, number in enumerate(set_apart, count)
        if _MULTIPLIER.search(gaps[place]) or gaps[place + 1][:1].lower() in ("x", "\xd7")
    ]
    return Announcement(numbers, set_apart, multipliers)


def _plain(typed: str) -> str:
    """With ordinary digits, spaces and dashes, and none of a web page's invisible marks."""
    stand_ins = {"Pd": "-", "Cf": " "}
    text = unicodedata.normalize("NFKC", typed).replace("\N{MINUS SIGN}", "-")
    return "".join(stand_ins.get(unicodedata.category(c), c) for c in text).strip()


def _count_of_main_numbers(gaps: list[str], count: int) -> int:
    """They end at a word for an extra ball, or near the end at the one gap unlike the others."""
    for before, gap in enumerate(gaps, 1):
        if _EXTRA_BALL.search(gap):
            return before
    kinds = list(map(_kind_of, gaps))
    for before in range(max(count - _MOST_EXTRA_BALLS, count // 2 + 1), count):
        kind, others = kinds[before - 1], {*kinds[: before - 1], *kinds[before:]}
        is_end_of_list = others == {","} and kind.lstrip(",") in ("and", "&")
        is_careless = len(others) > 1 and kind in ("", ",", "-")
        if kind not in others and not is_end_of_list and not is_careless:
            return before
    return count


def _kind_of(gap: str) -> str:
    """Spaces make no difference, except around a dash."""
    if marks := "".join(gap.split()):
        return " - " if marks == "-" != gap else marks
    return "\n" if "\n" in gap or "\t" in gap else ""


def _require_ball(gap: str, word: str, terms: Terms) -> None:
    _require_plain(gap)
    # A dash parts two numbers, unless it hangs on the front of one like a minus sign.
    sign = "-" if gap.endswith(" -") else ""
    if sign or len(word) > 9 or not 1 <= int(word) <= terms.max_val:
        shown = sign + word if len(word) <= 5 else f"A number of {len(word)} digits"  # a code?
        raise UsageError(f"{shown} is not a number from 1 to {terms.max_val}.")


def _require_plain(gap: str) -> None:
    if not _PLAIN_GAP.fullmatch(gap):
        raise UsageError(f'"{gap.strip()[:20]}" is not a number. Give only the numbers.')
