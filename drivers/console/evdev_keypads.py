"""Keys straight from every attached keyboard, which the rest of the system then never sees.

Read through the terminal, a keyboard could switch consoles, reboot or freeze the screen.
"""

import asyncio
import fcntl
import logging
import os
import string
import termios
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from evdev import InputDevice, ecodes

from drivers.console.keys import BACKSPACE, ENTER, MENU

log = logging.getLogger(__name__)

_INPUT_FOLDER = Path("/dev/input")
_SCAN_SECONDS = 1.0
_KDSKBMODE, _K_OFF = 0x4B45, 4
_RELEASED, _PRESSED = 0, 1  # 2 is auto-repeat

_NAVIGATION = ("INSERT", "END", "DOWN", "PAGEDOWN", "LEFT", None, "RIGHT", "HOME", "UP", "PAGEUP")
_KEYS_BY_NAME = {
    **{row + digit: digit for row in ("", "KP", "NUMERIC_") for digit in string.digits},
    **{name: str(digit) for digit, name in enumerate(_NAVIGATION) if name},
    **{letter.upper(): letter for letter in string.ascii_lowercase},
    "ENTER": ENTER,
    "KPENTER": ENTER,
    "NUMERIC_POUND": ENTER,
    "BACKSPACE": BACKSPACE,
    "KPASTERISK": MENU,
    "NUMERIC_STAR": MENU,
    "SPACE": " ",
    "MINUS": "-",
    "KPMINUS": "-",
    "DOT": ".",
    "KPDOT": ".",
    "DELETE": ".",
    "KPPLUS": "+",
    "KPSLASH": "/",
}
_KEYS = {ecodes.ecodes[f"KEY_{name}"]: key for name, key in _KEYS_BY_NAME.items()}
_SHIFTED = _KEYS | {ecodes.KEY_8: MENU, ecodes.KEY_3: ENTER}  # a phone-style pad's * and #
_SHIFTS = (ecodes.KEY_LEFTSHIFT, ecodes.KEY_RIGHTSHIFT)


def deafen_console(terminal: int) -> None:
    """Stop the console taking keys, which covers a keyboard in the second before we grab it.

    It stays so after we exit: between restarts nobody else should get the keys either.
    """
    fcntl.ioctl(terminal, _KDSKBMODE, _K_OFF)
    termios.tcflow(terminal, termios.TCOOFF)  # this pair undoes a Scroll Lock pressed during boot
    termios.tcflow(terminal, termios.TCOON)


class KeyTranslator:
    """One keyboard's events, as keys."""

    def __init__(self) -> None:
        self._shifted = False

    def key_for(self, code: int, value: int) -> str:
        if code in _SHIFTS:
            self._shifted = value != _RELEASED
        return (_SHIFTED if self._shifted else _KEYS).get(code, "") if value == _PRESSED else ""


class Keypads:
    def __init__(self, press: Callable[[str], None]) -> None:
        self._press = press
        self._examined: set[tuple[str, int]] = set()

    async def run(self) -> None:
        async with asyncio.TaskGroup() as readers:
            while True:
                present = self._nodes()
                self._examined &= present
                for node in present - self._examined:
                    with suppress(OSError):  # udev may not have set its group yet; try next time
                        if device := await asyncio.to_thread(_grab_if_keyboard, node[0]):
                            readers.create_task(self._read(device))
                        self._examined.add(node)
                await asyncio.sleep(_SCAN_SECONDS)

    def _nodes(self) -> set[tuple[str, int]]:
        """With inodes, since a replugged keypad usually gets its old name back."""
        with suppress(FileNotFoundError), os.scandir(_INPUT_FOLDER) as entries:
            return {(e.path, e.inode()) for e in entries if e.name.startswith("event")}
        return set()

    async def _read(self, device: "InputDevice[str]") -> None:
        log.info("Keypad connected: %s", device.name)
        translator = KeyTranslator()
        try:
            async for event in device.async_read_loop():
                if event.type == ecodes.EV_KEY and (
                    key := translator.key_for(event.code, event.value)
                ):
                    self._press(key)
        except OSError:
            log.warning("Keypad unplugged: %s", device.name)
        finally:
            device.close()


def _grab_if_keyboard(path: str) -> "InputDevice[str] | None":
    device = InputDevice(path)
    if _KEYS.keys().isdisjoint(device.capabilities().get(ecodes.EV_KEY, ())):
        device.close()
        return None
    device.grab()
    return device
