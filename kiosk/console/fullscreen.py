"""The front end for a terminal: keys become answers, and the scene is redrawn as it changes."""

import asyncio
import math
from collections import deque
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import reduce

from drivers.console.canvas import Screen
from drivers.console.keys import BACKSPACE, ENTER, MENU
from kiosk.console.painter import paint
from kiosk.console.scene import Line, Scene
from kiosk.console.visit import (
    LONGEST_LINE,
    OVERFLOW,
    Left,
    Menu,
    Panel,
    Question,
    Status,
    T,
    Tone,
    Visit,
)
from kiosk.lottery.codes import code_in_scan

_WARNING_SECONDS = 10
_MOST_WAITING_KEYS = 10_000


@dataclass(frozen=True)
class _Scan:
    code: str | None  # None if it was no ticket's barcode


def _now() -> float:
    return asyncio.get_running_loop().time()


def _edited(entry: str, key: str) -> str:
    if key in (ENTER, MENU):
        return ""
    if key == BACKSPACE:
        return entry[:-1]
    return entry + key if len(entry) < LONGEST_LINE else entry[:LONGEST_LINE] + OVERFLOW


class FullScreen(Visit):
    def __init__(self, screen: Screen, idle_seconds: float, demo: bool) -> None:
        super().__init__(demo)
        self.scene = Scene()
        self._screen = screen
        self._idle_seconds = idle_seconds
        self._keys: deque[str | _Scan] = deque(maxlen=_MOST_WAITING_KEYS)
        self._key_came = asyncio.Event()
        self._waiting = False
        self._wants_to_leave = False
        self._redraw_due = False

    def press(self, keys: str) -> None:
        self.note_activity()
        self._keys.extend(keys)
        self._key_came.set()
        if self._waiting:
            self.scene.entry = reduce(_edited, keys, self.scene.entry)
            self.redraw()

    def scan(self, text: str) -> None:
        self.note_activity()
        self._keys.append(_Scan(code_in_scan(text)))
        self._key_came.set()
        if self._waiting:
            self.scene.entry = ""
            self.redraw()

    def redraw(self) -> None:
        """Once, when the dialog next pauses, however many things changed."""
        if not self._redraw_due:
            self._redraw_due = True
            asyncio.get_running_loop().call_soon(self._draw)

    def set_status(self, status: Status) -> None:
        super().set_status(status)
        self._key_came.set()  # which has the time-out worked out again
        self.redraw()

    def begin(self, title: str, play_money: bool = False) -> None:
        self.scene = Scene(title, play_money)

    def for_seconds(self, seconds: float) -> Callable[[], bool]:
        if seconds < self._idle_seconds:  # by when the screen is cleared anyway
            asyncio.get_running_loop().call_later(seconds + 0.01, self.redraw)
        return super().for_seconds(seconds)

    def say(
        self, *lines: str, tone: Tone = Tone.NEWS, while_true: Callable[[], bool] | None = None
    ) -> None:
        self.scene.fresh += [Line(text, tone, while_true) for text in lines]
        self.redraw()

    def celebrate(self, banner: str) -> None:
        self.scene.celebration = banner

    def show(self, panel: Panel) -> None:
        self.scene.panel = panel

    def show_paper(self, lines: list[str]) -> None:
        self.scene.paper = lines

    async def ask(self, question: Question) -> str:
        scene = self.scene
        scene.question, scene.entry, scene.page = question, "", 0
        # At the main menu a `*` from during a wait would only wipe a warning before it was seen.
        if self._wants_to_leave and not scene.at_home:
            self._keys.appendleft(MENU)
        self._wants_to_leave = False
        try:
            answer = await self._read_answer(question)
            self._require_welcome()
        except Left:
            self.scene = Scene()  # the next customer sees nothing of this one
            raise
        scene.close_exchange(question.prompt + question.once_answered(answer))
        return answer

    async def choose(self, menu: Menu) -> str:
        self.scene = self.scene.followed_by(menu)
        return await self.ask(menu.question)

    async def wait(self, words: str, work: Awaitable[T], keep_keys: bool = False) -> T:
        self.scene.question = Question(f"{words} ", keys="", longest_shown=1)
        self.scene.entry, self._waiting = "", True
        self.redraw()
        try:
            return await work
        finally:
            self._waiting = False
            self.note_activity()
            if not keep_keys:
                self._wants_to_leave = MENU in self._keys
                self._keys.clear()

    async def _read_answer(self, question: Question) -> str:
        scene, longest_entry, deadline = self.scene, 0, _now() + self._idle_seconds
        scene.any_key_stays = not self._staff_may_stay
        while (key := await self._next_key(deadline)) != MENU:
            if isinstance(key, _Scan):
                scene.entry = ""
                if key.code and question.takes_scans:
                    return key.code
                self._refuse(key)
            else:
                answer, scene.entry = scene.entry.strip(), _edited(scene.entry, key)
                if key == ENTER and answer:
                    return answer
                scene.page += key == ENTER
            # Only headway with an answer keeps the staff's menu open.
            if scene.any_key_stays or len(scene.entry) > longest_entry:
                deadline = _now() + self._idle_seconds
            longest_entry = max(longest_entry, len(scene.entry))
        raise Left

    def _refuse(self, scan: _Scan) -> None:
        words = "That is not a ticket's barcode."
        if scan.code:
            words = "To check a ticket, press * and scan it again."
        if Line(words) not in self.scene.fresh:
            self.say(words)

    async def _next_key(self, deadline: float) -> str | _Scan:
        warning_seconds = min(_WARNING_SECONDS, self._idle_seconds / 2)
        while not self._keys:
            self._require_welcome()
            is_quiet = self.scene.at_home and not self.status.holds_cash
            if self.scene.any_key_stays:
                deadline = max(deadline, self.active_at + self._idle_seconds)
            left = deadline - _now()
            if left <= 0:
                raise Left
            warning = left <= warning_seconds and not is_quiet
            self.scene.seconds_left = math.ceil(left) if warning else None
            self.redraw()
            self._key_came.clear()
            with suppress(TimeoutError):
                pause = left if warning or is_quiet else left - warning_seconds
                is_ticking = warning or self._staff_may_stay
                async with asyncio.timeout(min(pause, 1) if is_ticking else pause):
                    await self._key_came.wait()
        self.scene.seconds_left = None
        return self._keys.popleft()

    def _draw(self) -> None:
        self._redraw_due = False
        self.scene.drop_what_is_untrue()
        canvas = self._screen.blank_canvas()
        paint(canvas, self.scene, self.status, self.demo)
        self._screen.show(canvas)
