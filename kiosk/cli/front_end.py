"""Joining a dialog to this process's terminal or pipes, and knowing when to stop."""

import asyncio
import os
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress

from drivers.console.curses_screen import UnusableTerminal, curses_screen
from drivers.console.keypads import LineReader, read_terminal
from drivers.console.keys import QUIT
from drivers.console.scans import DeviceScanReader, TerminalScanReader
from kiosk.cli.loop import stop_on_signals, until_first_ends
from kiosk.console.fullscreen import FullScreen
from kiosk.console.transcript import Transcript
from kiosk.console.visit import LONGEST_LINE, Visit
from kiosk.errors import UsageError

_STDIN, _STDOUT, _STDERR = 0, 1, 2


class FrontEnd:
    def __init__(self, visit: Visit, locked: bool, evdev: bool) -> None:
        self.visit = visit
        self.divert: Callable[[str], bool] = lambda key: False  # true if it has taken the key
        self._locked = locked
        self._evdev = evdev
        self._stop = stop_on_signals(interrupt=not locked)

    @property
    def is_live(self) -> bool:
        return isinstance(self.visit, FullScreen)

    @property
    def last_words(self) -> list[str]:
        """What would vanish with the full screen."""
        visit = self.visit
        return [line.text for line in visit.scene.fresh] if isinstance(visit, FullScreen) else []

    async def run(self) -> None:
        """Pass keys on, until a signal, Ctrl-C or the loss of the terminal."""
        works = [self._until_stopped()]
        if isinstance(screen := self.visit, FullScreen):

            def press(keys: str) -> None:
                if QUIT in keys and not self._locked:
                    self._stop.set()
                else:
                    screen.press("".join(k for k in keys if k != QUIT and not self.divert(k)))

            works.append(read_terminal(_STDIN, TerminalScanReader(press, screen.scan)))
            if self._evdev:
                from drivers.console.evdev_keypads import Keypads

                works.append(Keypads(lambda: DeviceScanReader(press, screen.scan)).run())
        await until_first_ends(*works)

    async def _until_stopped(self) -> None:
        await self._stop.wait()


@contextmanager
def front_end(
    idle_seconds: float, demo: bool, locked: bool = False, evdev: bool = False
) -> Iterator[FrontEnd]:
    """Full-screen on a terminal that can do it, and otherwise a transcript."""
    if evdev:
        _deafen_console()
    with ExitStack() as stack:
        lines = LineReader(_STDIN, limit=4 * LONGEST_LINE)

        async def read_line() -> str | None:
            while (line := await lines.read_line()) and front.divert(line.strip()):
                pass
            return line

        visit: Visit = Transcript(read_line, sys.stdout, demo, lines.unseen)
        if os.isatty(_STDIN) and os.isatty(_STDOUT):
            with suppress(UnusableTerminal):
                screen = stack.enter_context(curses_screen())
                stack.enter_context(_stderr_off_screen())
                visit = full_screen = FullScreen(screen, idle_seconds, demo)

                def resized() -> None:
                    screen.follow_resize()
                    full_screen.redraw()

                asyncio.get_running_loop().add_signal_handler(signal.SIGWINCH, resized)
        front = FrontEnd(visit, locked, evdev)
        yield front


def _deafen_console() -> None:
    try:
        from drivers.console.evdev_keypads import deafen_console

        deafen_console(_STDIN)
    except ImportError as error:
        raise UsageError("--evdev needs the package's evdev extra.") from error
    except OSError as error:
        raise UsageError("--evdev works only on a Linux console, such as tty1.") from error


@contextmanager
def _stderr_off_screen() -> Iterator[None]:
    """Libraries written in C print there, past the reach of logging."""
    saved = os.dup(_STDERR)
    if os.isatty(_STDERR):
        with open(os.devnull, "wb") as nowhere:
            os.dup2(nowhere.fileno(), _STDERR)
    try:
        yield
    finally:
        os.dup2(saved, _STDERR)
        os.close(saved)
