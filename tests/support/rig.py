"""Simulated devices that run in real time, in a thread, for other processes to use."""

import asyncio
import random
import re
import selectors
import threading
import time

from drivers.printer.profiles import find_profile
from drivers.printer.traits import Kind
from drivers.simulator.cash_bus import SimulatedCashBus
from drivers.simulator.machine import SimulatedPrinter
from drivers.simulator.model import Model
from drivers.simulator.pty_port import PtyPort


def numbers_on(lines):
    return [int(number) for number in re.findall(r"Ticket number: (\d{11})", "\n".join(lines))]


def codes_on(lines):
    return [code.replace(" ", "") for code in re.findall(r"Code ([\d ]{19})", "\n".join(lines))]


def wait_until(condition, seconds=15, pause=0.01):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"still waiting after {seconds} s"
        time.sleep(pause)
    return result


class _Bench:
    def __init__(self, path, make_device):
        self.path = path
        self.loop = asyncio.SelectorEventLoop(selectors.SelectSelector())
        self.device = make_device(self.loop.time)
        self._thread = threading.Thread(target=self.loop.run_forever, daemon=True)
        self._thread.start()
        self._port = self.do(PtyPort, self.device, path) if path else None

    def do(self, action, *args):
        """The simulator belongs to its thread."""

        async def call():
            return action(*args)

        return asyncio.run_coroutine_threadsafe(call(), self.loop).result()

    def cause(self, fault):
        self.do(self.device.cause, fault)

    def mend(self):
        self.do(self.device.mend)

    def close(self):
        if self._port:
            self.do(self._port.close)
        self.loop.call_soon_threadsafe(self.loop.stop)
        self._thread.join()
        self.loop.close()


class Rig(_Bench):
    """A printer."""

    def __init__(self, path=None, profile="default", kind=Kind.BY_ID, quirks=(), **speeds):
        model = Model(find_profile(profile), kind, frozenset(quirks))
        super().__init__(path, lambda clock: SimulatedPrinter(clock, model, **speeds))
        self.printer = self.device

    @property
    def lines(self):
        return self.do(lambda: self.printer.paper.lines)

    @property
    def pieces(self):
        return self.do(lambda: list(self.printer.paper.cut_off))

    @property
    def numbers(self):
        return numbers_on(self.lines)

    @property
    def environment(self):
        return {"KIOSK_PRINTER__DRIVER": "serial", "KIOSK_PRINTER__DEVICE": str(self.path)}


class CashRig(_Bench):
    """A coin acceptor and a note validator, for euros."""

    def __init__(self, path=None):
        super().__init__(path, lambda clock: SimulatedCashBus(clock, "EU", random.Random(1)))

    def _slot_for(self, cents):
        slot = self.device.coins if cents < 500 else self.device.notes
        return slot, slot.piece_worth(cents)

    def would_take(self, cents):
        slot, piece = self._slot_for(cents)
        return self.do(slot.would_take, piece)

    def insert(self, cents):
        slot, piece = self._slot_for(cents)
        self.do(slot.insert, piece)

    @property
    def in_box(self):
        return self.do(lambda: self.device.in_box)

    @property
    def environment(self):
        return {"KIOSK_CASH__DEVICE": str(self.path), "KIOSK_CASH__COUNTRY": "EU"}
