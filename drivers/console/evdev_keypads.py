"""Keys straight from every attached keyboard, which the rest of the system then never sees.

Read through the terminal, a keyboard could switch consoles, reboot or freeze the screen.
"""

import asyncio
import fcntl
import logging
import os
import termios
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from evdev import InputDevice, ecodes

from drivers.console.evdev_keys import KEYS, KeyTranslator
from drivers.console.scans import ScanReader

log = logging.getLogger(__name__)

_INPUT_FOLDER = Path("/dev/input")
_SCAN_SECONDS = 1.0
_KDSKBMODE, _K_OFF = 0x4B45, 4


def deafen_console(terminal: int) -> None:
    """Stop the console taking keys, which covers a keyboard in the second before we grab it.

    It stays so after we exit: between restarts nobody else should get the keys either.
    """
    fcntl.ioctl(terminal, _KDSKBMODE, _K_OFF)
    termios.tcflow(terminal, termios.TCOOFF)  # this pair undoes a Scroll Lock pressed during boot
    termios.tcflow(terminal, termios.TCOON)


class Keypads:
    def __init__(self, new_reader: Callable[[], ScanReader]) -> None:
        self._new_reader = new_reader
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
        loop, unplugged = asyncio.get_running_loop(), asyncio.Event()
        translator = KeyTranslator(self._new_reader())

        def take_events() -> None:  # in the callback itself, which runs before a burst's timer
            try:
                for event in device.read():
                    if event.type == ecodes.EV_KEY:
                        translator.take(event.code, event.value, event.timestamp())
            except BlockingIOError:
                pass
            except OSError:
                unplugged.set()

        loop.add_reader(device.fd, take_events)
        try:
            await unplugged.wait()
            log.warning("Keypad unplugged: %s", device.name)
        finally:
            loop.remove_reader(device.fd)
            device.close()


def _grab_if_keyboard(path: str) -> "InputDevice[str] | None":
    device = InputDevice(path)
    if KEYS.keys().isdisjoint(device.capabilities().get(ecodes.EV_KEY, ())):
        device.close()
        return None
    device.grab()
    return device
