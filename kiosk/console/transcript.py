"""The front end for pipes: plain lines out, and a line in for each answer."""

from collections.abc import Awaitable, Callable
from contextlib import AbstractContextManager, nullcontext, suppress
from typing import TextIO

from drivers.console.keys import MENU
from kiosk.console.visit import (
    HIDDEN,
    LONGEST_LINE,
    OVERFLOW,
    InputEnded,
    Left,
    Menu,
    Panel,
    Question,
    Status,
    T,
    Tone,
    Visit,
    menu_lines,
)
from kiosk.text import inert


class Transcript(Visit):
    def __init__(
        self,
        read_line: Callable[[], Awaitable[str | None]],
        output: TextIO,
        demo: bool,
        unseen: Callable[[], AbstractContextManager[None]] = nullcontext,
    ) -> None:
        super().__init__(demo)
        self._read_line = read_line
        self._output = output
        self._unseen = unseen

    def set_status(self, status: Status) -> None:
        if status.notices and status.notices != self.status.notices:
            with suppress(InputEnded):  # the dialog finds that out for itself
                self.say(f"[{'. '.join(status.notices)}]")
        super().set_status(status)

    def begin(self, title: str, play_money: bool = False) -> None:
        self.say("", f"== {title} ==  PLAY MONEY" if play_money else f"== {title} ==")

    def say(
        self, *lines: str, tone: Tone = Tone.NEWS, while_true: Callable[[], bool] | None = None
    ) -> None:
        self._write("".join(f"{line}\n" for line in lines))

    def celebrate(self, banner: str) -> None:
        """A transcript has no pictures."""

    def show(self, panel: Panel) -> None:
        """A transcript has only the dialog's own words."""

    def show_paper(self, lines: list[str]) -> None:
        if lines:
            self.say("---------- DEMO paper ----------", *lines, "-" * 32)

    async def ask(self, question: Question) -> str:
        is_private = question.secret or question.takes_scans
        with self._unseen() if is_private else nullcontext():
            self._write(question.prompt)
            answer = await self._read_answer()
        self.note_activity()
        self.say(inert(question.once_answered(answer)).replace(HIDDEN, "*"))
        if answer == MENU:
            raise Left
        self._require_welcome()
        return answer

    async def choose(self, menu: Menu) -> str:
        self.begin(menu.title)
        if menu.is_home and self.demo:
            self.say("DEMO: the printer is simulated, and no ticket is real.")
        self.say(*menu.panel().facts, *menu_lines(menu.choices()), f"{self.status.words}.")
        return await self.ask(menu.question)

    async def wait(self, words: str, work: Awaitable[T], keep_keys: bool = False) -> T:
        return await work

    async def _read_answer(self) -> str:
        while (line := await self._read_line()) is not None:
            if answer := line.strip() + (OVERFLOW if len(line) > LONGEST_LINE else ""):
                return answer
        self.say("")
        raise InputEnded

    def _write(self, text: str) -> None:
        try:
            self._output.write(text)
            self._output.flush()
        except OSError as error:  # nobody is reading any more
            raise InputEnded from error
