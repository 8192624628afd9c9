"""A simulated device on a pseudo-terminal, where it passes for one on a serial port."""

import asyncio
import math
import os
import tty
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from drivers.simulator.device import SimulatedDevice


class PtyPort:
    """`path` links to the terminal. Like a USB adapter's, it goes while unplugged."""

    def __init__(
        self, device: SimulatedDevice, path: Path, on_activity: Callable[[], None] = lambda: None
    ) -> None:
        self._device = device
        self._path = path
        self._on_activity = on_activity
        self._loop = asyncio.get_running_loop()
        self._ends: tuple[int, int] | None = None
        self._timer: asyncio.TimerHandle | None = None
        self._plug_in()
        device.on_change = self._serve

    def close(self) -> None:
        if self._timer:
            self._timer.cancel()
        self._unplug()

    def _plug_in(self) -> None:
        # Our own hold on the host's end keeps the terminal alive between its users.
        self._ends = device_end, host_end = os.openpty()
        tty.setraw(host_end)
        os.set_blocking(device_end, False)
        self._path.symlink_to(os.ttyname(host_end))
        self._loop.add_reader(device_end, self._receive, device_end)

    def _unplug(self) -> None:
        if self._ends:
            self._path.unlink(missing_ok=True)
            self._loop.remove_reader(self._ends[0])
            for end in self._ends:
                os.close(end)
            self._ends = None

    def _receive(self, device_end: int) -> None:
        with suppress(BlockingIOError):  # the host may have flushed it
            self._device.write(os.read(device_end, 4096))
        self._serve()

    def _serve(self) -> None:
        replies = self._device.read()
        if self._device.is_unplugged:
            self._unplug()
        elif not self._ends:
            self._plug_in()
        elif replies:
            with suppress(BlockingIOError):  # nobody is listening
                os.write(self._ends[0], replies)
        self._on_activity()
        if self._timer:
            self._timer.cancel()
        if (due := self._device.next_event_at) < math.inf:
            self._timer = self._loop.call_at(due, self._serve)
