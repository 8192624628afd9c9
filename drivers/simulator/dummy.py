"""The dummy driver: a link straight into a simulated printer."""

import asyncio

from drivers.printer.link import Link, LinkLost, Port, Wiring
from drivers.simulator.machine import Fault, SimulatedPrinter
from drivers.simulator.model import Quirk


def dummy_port(printer: SimulatedPrinter, baud: int | None = None) -> Port:
    async def connect() -> Link:
        if Fault.UNPLUGGED in printer.faults:
            raise LinkLost("it is unplugged")
        return _DummyLink(printer)

    return Port("the dummy port", connect, baud)


class _DummyLink:
    def __init__(self, printer: SimulatedPrinter) -> None:
        self._printer = printer
        self._unplug_count = printer.unplug_count
        printer.hang_up()

    @property
    def unsent(self) -> int:
        return self._printer.unsent

    @property
    def wiring(self) -> Wiring:
        is_thin = Quirk.THREE_WIRES in self._printer.model.quirks
        return Wiring.THREE_WIRES if is_thin else Wiring.NO_HANDSHAKE

    def write(self, data: bytes) -> None:
        self._require_plug()
        self._printer.write(data)

    async def read(self, seconds: float) -> bytes:
        if not (data := self._printer.read()) and seconds > 0:
            next_event_in = self._printer.next_event_at - asyncio.get_running_loop().time()
            await asyncio.sleep(min(seconds, next_event_in))
            data = self._printer.read()
        self._require_plug()
        return data

    async def close(self) -> None:
        self._printer.hang_up()

    def _require_plug(self) -> None:
        if self._printer.unplug_count != self._unplug_count:
            raise LinkLost("it was unplugged")
