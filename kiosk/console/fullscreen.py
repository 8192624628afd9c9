"""The front end for a terminal: keys become answers, and the scene is redrawn as it changes."""

import asyncio
import math
from collections import deque
from collections.abc import Awaitable
from contextlib import suppress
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
    Visit,
)

_WARNING_SECONDS = 10
_MOST_WAITING_KEYS = 10_000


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
        self._keys: deque[str] = deque(maxlen=_MOST_WAITING_KEYS)
        self._key_came = asyncio.Event()
        self._waiting = False
        self._wants_to_leave = False
        self._redraw_due = False

    def press(self, keys: str) -> None:
        self._keys.extend(keys)
        self._key_came.set()
        if self._waiting:
            self.scene.entry = reduce(_edited, keys, self.scene.entry)
            self.redraw()

    def redraw(self) -> None:
        """Once, when the dialog next pauses, however many things changed."""
        if not self._redraw_due:
            self._redraw_due = True
            asyncio.get_running_loop().call_soon(self._draw)

    def set_status(self, status: Status) -> None:
        super().set_status(status)
        self.redraw()

    def begin(self, title: str, play_money: bool = False) -> None:
        self.scene = Scene(title, play_money)

    def say(self, *lines: str, urgent: bool = False) -> None:
        self.scene.fresh += [Line(text, urgent) for text in lines]

    def show(self, panel: Panel) -> None:
        self.scene.panel = panel

    def show_paper(self, lines: list[str]) -> None:
        self.scene.paper = lines

    async def ask(self, question: Question) -> str:
        scene = self.scene
        scene.question, scene.entry = question, ""
        # At the main menu a `*` from during a wait would only wipe a warning before it was seen.
        if self._wants_to_leave and not scene.at_home:
            self._keys.appendleft(MENU)
        self._wants_to_leave = False
        while True:
            try:
                key = await self._next_key()
                if key == MENU:
                    raise Left
            except Left:
                self.scene = Scene()  # the next customer sees nothing of this one
                raise
            answer, scene.entry = scene.entry.strip(), _edited(scene.entry, key)
            if key == ENTER and answer:
                scene.close_exchange(question.prompt + question.once_answered(answer))
                return answer

    async def choose(self, menu: Menu) -> str:
        self.scene = self.scene.followed_by(menu)
        return await self.ask(menu.question)

    async def wait(self, words: str, work: Awaitable[T], keep_keys: bool = False) -> T:
        self.scene.question = Question(f"{words} ", keys="", longest_shown=4)
        self.scene.entry, self._waiting = "", True
        self.redraw()
        try:
            return await work
        finally:
            self._waiting = False
            if not keep_keys:
                self._wants_to_leave = MENU in self._keys
                self._keys.clear()

    async def _next_key(self) -> str:
        deadline = asyncio.get_running_loop().time() + self._idle_seconds
        warning_seconds = min(_WARNING_SECONDS, self._idle_seconds / 2)
        at_home = self.scene.at_home
        while not self._keys:
            left = deadline - asyncio.get_running_loop().time()
            if left <= 0:
                raise Left
            warning = left <= warning_seconds and not at_home
            self.scene.seconds_left = math.ceil(left) if warning else None
            self.redraw()
            self._key_came.clear()
            with suppress(TimeoutError):
                pause = min(left, 1) if warning else left if at_home else left - warning_seconds
                async with asyncio.timeout(pause):
                    await self._key_came.wait()
        self.scene.seconds_left = None
        return self._keys.popleft()

    def _draw(self) -> None:
        self._redraw_due = False
        canvas = self._screen.blank_canvas()
        paint(canvas, self.scene, self.status, self.demo)
        self._screen.show(canvas)
