"""What a dialog can do with the person in front of it. Each front end does it its own way."""

import asyncio
import math
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Container, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import TypeVar

from kiosk.lottery.codes import in_fours, without_separators
from kiosk.text import whole_number

T = TypeVar("T")

LONGEST_LINE = 64
OVERFLOW = "?"  # ends a line that was cut, so that its start can't pass for an answer
HIDDEN = "•"


class Left(Exception):
    """The customer pressed `*`, or walked away."""


class InputEnded(Exception):
    pass


@dataclass(frozen=True)
class Question:
    prompt: str
    keys: str = "0-9 type"
    longest_shown: int = 7  # a longer entry may be a code or a PIN, which no screen may show
    secret: bool = False
    takes_scans: bool = False
    has_pages: bool = False  # what led up to it is read from the top, however long it is
    also_shown: frozenset[str] = frozenset()

    def while_typing(self, entry: str) -> str:
        if self.secret:
            return HIDDEN * len(entry)
        if self._may_show(entry):
            return entry
        return in_fours(HIDDEN * len(without_separators(entry)))

    def once_answered(self, answer: str) -> str:
        return HIDDEN * 4 if self.secret or not self._may_show(answer) else answer

    def _may_show(self, entry: str) -> bool:
        return len(entry) <= self.longest_shown or entry in self.also_shown


@dataclass(frozen=True)
class Panel:
    """How things stand, for screens. A small one has room only for the facts."""

    facts: list[str] = field(default_factory=list)
    art: list[str] = field(default_factory=list)
    banner: str = ""  # a figure to draw large, across the whole screen


class Tone(Enum):
    NEWS = auto()
    DETAIL = auto()
    URGENT = auto()
    WIN = auto()


@dataclass(frozen=True)
class Choice:
    key: str
    label: str
    notes: tuple[str, ...] = ()


@dataclass(frozen=True)
class Menu:
    title: str
    choices: Callable[[], list[Choice]]  # asked again at each redraw, so that it stays true
    panel: Callable[[], Panel] = Panel  # likewise
    is_home: bool = False
    hides_keys: bool = False

    @property
    def question(self) -> Question:
        keys = frozenset(choice.key for choice in self.choices())
        return Question("Your choice: ", "0-9 choose", 1, self.hides_keys, self.is_home, True, keys)


@dataclass(frozen=True)
class Status:
    words: str = ""
    is_fault: bool = False
    notices: tuple[str, ...] = ()  # about paying
    holds_cash: bool = False  # so a time-out matters even at the menu


def menu_lines(choices: list[Choice]) -> list[str]:
    width = max(len(choice.label) for choice in choices)
    lines = []
    for choice in choices:
        first, *others = choice.notes or ("",)
        lines.append(f"{choice.key}  {choice.label:{width}}   {first}".rstrip())
        lines += [" " * (width + 6) + note for note in others]
    return lines


class Visit(ABC):
    def __init__(self, demo: bool) -> None:
        self.demo = demo
        self.status = Status()
        self.active_at = -math.inf  # by the loop's clock
        self._staff_may_stay: Callable[[], bool] | None = None

    @contextmanager
    def for_staff(self, may_stay: Callable[[], bool]) -> Iterator[None]:
        """Within this, a question ends the visit as soon as `may_stay` is false."""
        self._staff_may_stay = may_stay
        try:
            yield
        finally:
            self._staff_may_stay = None

    def _require_welcome(self) -> None:
        if self._staff_may_stay and not self._staff_may_stay():
            raise Left

    def set_status(self, status: Status) -> None:
        self.status = status

    def note_activity(self) -> None:
        """Somebody is there, as a key or a coin shows."""
        self.active_at = asyncio.get_running_loop().time()

    def for_seconds(self, seconds: float) -> Callable[[], bool]:
        """For `while_true`."""
        loop = asyncio.get_running_loop()
        ends_at = loop.time() + seconds
        return lambda: loop.time() < ends_at

    @abstractmethod
    def begin(self, title: str, play_money: bool = False) -> None:
        """Start on a clean screen."""

    @abstractmethod
    def say(
        self, *lines: str, tone: Tone = Tone.NEWS, while_true: Callable[[], bool] | None = None
    ) -> None:
        """What is said after a dialog's last answer stays on show at the menu."""

    @abstractmethod
    def celebrate(self, banner: str) -> None:
        """It takes the place of the menu's own, until the next answer."""

    @abstractmethod
    def show(self, panel: Panel) -> None: ...

    @abstractmethod
    def show_paper(self, lines: list[str]) -> None: ...

    @abstractmethod
    async def ask(self, question: Question) -> str:
        """A line that isn't empty, without the spaces around it."""

    @abstractmethod
    async def choose(self, menu: Menu) -> str: ...

    @abstractmethod
    async def wait(self, words: str, work: Awaitable[T], keep_keys: bool = False) -> T:
        """See `work` through, whatever is typed. At a keypad, those keys then count for nothing."""

    async def ask_number(
        self,
        question: Question,
        allowed: Container[int] | None,
        complaint: str = "",
        again: Question | None = None,
    ) -> int:
        while True:
            number = whole_number(await self.ask(question))
            if number is not None and (allowed is None or number in allowed):
                return number
            if complaint:
                self.say(complaint)
            question = again or question

    async def confirm(self, prompt: str, has_pages: bool = False) -> bool:
        question = Question(f"{prompt} (1 = yes, 0 = no) ", "1 yes  0 no", has_pages=has_pages)
        while True:
            answer = await self.ask(question)
            if answer.lower() in ("y", "yes") or whole_number(answer) == 1:
                return True
            if answer.lower() in ("n", "no") or whole_number(answer) == 0:
                return False
