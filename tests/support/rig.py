"""A simulated printer that runs in real time, in a thread, for other processes to print on."""

import asyncio
import re
import selectors
import threading
import time

from drivers.printer.profiles import find_profile
from drivers.printer.traits import Kind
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


class Rig:
    def __init__(self, path=None, profile="default", kind=Kind.BY_ID, quirks=(), **speeds):
        self.path = path
        self.loop = asyncio.SelectorEventLoop(selectors.SelectSelector())
        model = Model(find_profile(profile), kind, frozenset(quirks))
        self.printer = SimulatedPrinter(self.loop.time, model, **speeds)
        self._thread = threading.Thread(target=self.loop.run_forever, daemon=True)
        self._thread.start()
        self._port = self.do(PtyPort, self.printer, path) if path else None

    def do(self, action, *args):
        """The simulator belongs to its thread."""

        async def call():
            return action(*args)

        return asyncio.run_coroutine_threadsafe(call(), self.loop).result()

    def cause(self, fault):
        self.do(self.printer.cause, fault)

    def mend(self):
        self.do(self.printer.mend)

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

    def close(self):
        if self._port:
            self.do(self._port.close)
        self.loop.call_soon_threadsafe(self.loop.stop)
        self._thread.join()
        self.loop.close()
