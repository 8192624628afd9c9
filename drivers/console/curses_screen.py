"""The terminal's screen, through curses."""

import curses
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from drivers.console.canvas import Canvas, Style

_DEFAULT = -1
# Foreground, background, and the attribute that stands in on a terminal without colour.
_LOOKS = {
    Style.PLAIN: (_DEFAULT, _DEFAULT, curses.A_NORMAL),
    Style.STRONG: (_DEFAULT, _DEFAULT, curses.A_BOLD),
    Style.ACCENT: (curses.COLOR_YELLOW, _DEFAULT, curses.A_BOLD),
    Style.FRAME: (curses.COLOR_CYAN, _DEFAULT, curses.A_NORMAL),
    Style.GOOD: (curses.COLOR_GREEN, _DEFAULT, curses.A_BOLD),
    Style.BAR: (curses.COLOR_WHITE, curses.COLOR_BLUE, curses.A_BOLD),
    Style.ALERT: (curses.COLOR_WHITE, curses.COLOR_RED, curses.A_BOLD),
    Style.WIN: (curses.COLOR_BLACK, curses.COLOR_GREEN, curses.A_NORMAL),
    Style.PAPER: (curses.COLOR_BLACK, curses.COLOR_WHITE, curses.A_NORMAL),
}
_IN_ASCII = str.maketrans("█─│┌┐└┘•", "#-|++++*")


class UnusableTerminal(Exception):
    pass


@contextmanager
def curses_screen() -> Iterator["CursesScreen"]:
    try:
        curses.setupterm()  # `initscr` would exit the process on an unknown TERM
    except curses.error as error:
        raise UnusableTerminal from error
    if not curses.tigetstr("cup"):
        raise UnusableTerminal
    window = curses.initscr()
    try:
        yield CursesScreen(window)
    finally:
        with suppress(curses.error):  # the terminal may be gone
            curses.flushinp()  # or keys typed at the kiosk would reach the shell
            curses.endwin()


class CursesScreen:
    def __init__(self, window: curses.window) -> None:
        self._window = window
        self._unicode = window.encoding.lower() == "utf-8"
        curses.raw()  # Ctrl-C, Ctrl-Z, Ctrl-S and the like become mere bytes
        curses.noecho()
        window.idcok(False)  # shifting characters leaves gaps in a coloured bar on some terminals
        curses.typeahead(-1)  # or curses stops drawing whenever a key is waiting
        with suppress(curses.error):
            curses.curs_set(0)
        self._attributes = {style: _attribute(style) for style in Style}

    def blank_canvas(self) -> Canvas:
        rows, columns = self._window.getmaxyx()
        return Canvas(columns, rows)

    def follow_resize(self) -> None:
        with suppress(OSError, curses.error):
            columns, rows = os.get_terminal_size(sys.stdout.fileno())
            curses.resizeterm(rows, columns)
        self._window.clear()

    def show(self, canvas: Canvas) -> None:
        self._window.erase()
        for row, column, text, style in canvas.runs:
            if not self._unicode:
                text = text.translate(_IN_ASCII).encode("ascii", "replace").decode()
            with suppress(curses.error):  # raised after a write to the very last cell
                self._window.addstr(row, column, text, self._attributes[style])
        with suppress(curses.error):
            self._window.refresh()


def _attribute(style: Style) -> int:
    foreground, background, attribute = _LOOKS[style]
    try:
        curses.start_color()
        curses.use_default_colors()
        curses.init_pair(style.value, foreground, background)
    except (curses.error, ValueError):
        return attribute | curses.A_REVERSE * (background != _DEFAULT)
    return attribute | curses.color_pair(style.value)
