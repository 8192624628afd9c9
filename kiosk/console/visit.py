"""What a dialog can do with the person in front of it. Each front end does it its own way."""

from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Container, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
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

    def while_typing(self, entry: str) -> str:
        if self.secret:
            return HIDDEN * len(entry)
        if len(entry) <= self.longest_shown:
            return entry
        return in_fours(HIDDEN * len(without_separators(entry)))

    def once_answered(self, answer: str) -> str:
        return HIDDEN * 4 if self.secret or len(answer) > self.longest_shown else answer


@dataclass(frozen=True)
class Panel:
    """How things stand, for screens. A small one has room only for the facts."""

    facts: list[str] = field(default_factory=list)
    art: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Choice:
    key: str
    label: str
    notes: tuple[str, ...] = ()


@dataclass(frozen=True)
class Menu:
    title: str
    choices: Callable[[], list[Choice]]  # asked again at each redraw, so that it stays true
    art: list[str] = field(default_factory=list)
    is_home: bool = False
    hides_keys: bool = False

    @property
    def question(self) -> Question:
        return Question("Your choice: ", "0-9 choose", 1, self.hides_keys, takes_scans=self.is_home)


@dataclass(frozen=True)
class Status:
    words: str = ""
    is_fault: bool = False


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

    @abstractmethod
    def begin(self, title: str, play_money: bool = False) -> None:
        """Start on a clean screen."""

    @abstractmethod
    def say(self, *lines: str, urgent: bool = False) -> None:
        """What is said after a dialog's last answer stays on show at the menu."""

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

    async def confirm(self, prompt: str) -> bool:
        while True:
            answer = await self.ask(Question(f"{prompt} (1 = yes, 0 = no) ", "1 yes  0 no"))
            if answer.lower() in ("y", "yes") or whole_number(answer) == 1:
                return True
            if answer.lower() in ("n", "no") or whole_number(answer) == 0:
                return False
