"""The dummy driver: a link straight into a simulated device."""

import asyncio

from drivers.link import Link, LinkLost, Port, Wiring, now
from drivers.simulator.device import SimulatedDevice


def dummy_port(device: SimulatedDevice, baud: int | None = None) -> Port:
    async def connect() -> Link:
        if device.is_unplugged:
            raise LinkLost("it is unplugged")
        return _DummyLink(device)

    return Port("the dummy port", connect, baud)


class _DummyLink:
    def __init__(self, device: SimulatedDevice) -> None:
        self._device = device
        self._unplug_count = device.unplug_count
        device.hang_up()

    @property
    def unsent(self) -> int:
        return self._device.unsent

    @property
    def wiring(self) -> Wiring:
        return self._device.wiring

    def write(self, data: bytes) -> None:
        self._require_plug()
        self._device.write(data)

    async def read(self, seconds: float) -> bytes:
        if not (data := self._device.read()) and seconds > 0:
            next_event_in = self._device.next_event_at - now()
            await asyncio.sleep(min(seconds, next_event_in))
            data = self._device.read()
        self._require_plug()
        return data

    async def close(self) -> None:
        self._device.hang_up()

    def _require_plug(self) -> None:
        if self._device.unplug_count != self._unplug_count:
            raise LinkLost("it was unplugged")
