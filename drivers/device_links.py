"""Links over a device file: a serial port, or the kernel's USB printer driver."""

import asyncio
import errno
import os
import select
import stat
import termios
from contextlib import suppress
from functools import partial

import serial

from drivers.link import Link, LinkLost, Port, Wiring

_PARITIES = {"none": serial.PARITY_NONE, "even": serial.PARITY_EVEN, "odd": serial.PARITY_ODD}
_USB_MAJOR = 180
_PSEUDO_TERMINAL_MAJORS = range(136, 144)
_EMPTY_READ_PAUSE = 0.005


def serial_port(device: str, baud: int, parity: str, flow_control: str) -> Port:
    def connect() -> Link:
        _require_device(device)
        try:
            port = serial.Serial(
                device,
                baud,
                parity=_PARITIES[parity],
                rtscts=flow_control == "rtscts",
                xonxoff=flow_control == "xonxoff",
                exclusive=True,
            )
            # A printer switched on or off breaks the line, which would arrive as a NUL: the very
            # byte with which some printers acknowledge a ticket.
            modes = termios.tcgetattr(port.fileno())
            modes[0] |= termios.IGNBRK | termios.IGNPAR | termios.INPCK
            termios.tcsetattr(port.fileno(), termios.TCSANOW, modes)
        except (OSError, termios.error, ValueError) as error:
            raise _lost(error) from error
        return _SerialLink(port)

    return Port(device, partial(asyncio.to_thread, connect), baud, flow_control != "none")


def usblp_port(device: str) -> Port:
    def connect() -> Link:
        # Any other device, such as /dev/null, would swallow tickets without complaint.
        if os.major(_require_device(device).st_rdev) != _USB_MAJOR:
            raise LinkLost('it is no USB printer; a serial port needs printer.driver = "serial"')
        try:
            return _UsblpLink(os.open(device, os.O_RDWR | os.O_NONBLOCK | os.O_NOCTTY))
        except OSError as error:
            raise _lost(error) from error

    return Port(device, partial(asyncio.to_thread, connect))


def _require_device(device: str) -> os.stat_result:
    try:
        status = os.stat(device)
    except OSError as error:
        raise _lost(error) from error
    if not stat.S_ISCHR(status.st_mode):
        raise LinkLost("it is a file or folder, not a device")
    return status


def _lost(error: Exception) -> LinkLost:
    number = getattr(error, "errno", None)
    if number in (errno.EBUSY, errno.EWOULDBLOCK):
        return LinkLost("another program has it open")
    if number == errno.EACCES:
        return LinkLost("permission denied; this user needs the group dialout or lp")
    return LinkLost(os.strerror(number).lower() if number else str(error))


class _DeviceLink:
    """Writes go straight to the descriptor: pyserial's own `write` spins while a line is held."""

    def __init__(self, descriptor: int) -> None:
        self._descriptor = descriptor
        self._outbox = bytearray()

    def write(self, data: bytes) -> None:
        self._outbox += data
        self._push()

    async def read(self, seconds: float) -> bytes:
        if seconds > 0:
            await self._wait(seconds)
        self._push()
        try:
            if not select.select([self._descriptor], [], [], 0)[0]:
                return b""
            return os.read(self._descriptor, 4096) or await self._after_empty_read(seconds)
        except BlockingIOError:
            return b""
        except OSError as error:
            raise _lost(error) from error

    async def _after_empty_read(self, seconds: float) -> bytes:
        raise LinkLost("it was unplugged")

    def _push(self) -> None:
        try:
            if self._outbox:
                del self._outbox[: os.write(self._descriptor, self._outbox)]
        except BlockingIOError:
            pass
        except OSError as error:
            raise _lost(error) from error

    async def _wait(self, seconds: float) -> None:
        loop = asyncio.get_running_loop()
        ready = asyncio.Event()
        timer = loop.call_later(seconds, ready.set)
        loop.add_reader(self._descriptor, ready.set)
        if self._outbox:
            loop.add_writer(self._descriptor, ready.set)
        try:
            await ready.wait()
        finally:
            timer.cancel()
            loop.remove_reader(self._descriptor)
            loop.remove_writer(self._descriptor)


class _SerialLink(_DeviceLink):
    def __init__(self, port: serial.Serial) -> None:
        super().__init__(port.fileno())
        self._port = port

    @property
    def unsent(self) -> int:
        try:
            return len(self._outbox) + self._port.out_waiting
        except OSError as error:
            raise _lost(error) from error

    @property
    def wiring(self) -> Wiring:
        if self._port.xonxoff or self._port.rtscts:
            return Wiring.NO_HANDSHAKE
        try:  # not CTS, which can read as on where a board's UART has no such pin
            return Wiring.FULL_CABLE if self._port.dsr else Wiring.THREE_WIRES
        except OSError:  # the port can't tell. If it was unplugged, the next read says so
            is_pseudo = os.major(os.fstat(self._descriptor).st_rdev) in _PSEUDO_TERMINAL_MAJORS
            return Wiring.NO_HANDSHAKE if is_pseudo else Wiring.THREE_WIRES

    async def close(self) -> None:
        # Closing would wait on a held line, and send the rest of a ticket whenever it cleared.
        with suppress(LinkLost, termios.error):
            if self.unsent:
                self._port.reset_output_buffer()
        await asyncio.to_thread(self._port.close)


class _UsblpLink(_DeviceLink):
    wiring = Wiring.NO_HANDSHAKE

    @property
    def unsent(self) -> int:
        # usblp takes a write at once, and is unwritable until the printer has had all of it.
        is_writable = select.select([], [self._descriptor], [], 0)[1]
        return len(self._outbox) + (0 if is_writable else 1)

    async def _after_empty_read(self, seconds: float) -> bytes:
        # Some printers send empty packets without end. That is no unplug, and must not spin.
        await asyncio.sleep(min(seconds, _EMPTY_READ_PAUSE))
        return b""

    async def close(self) -> None:
        os.close(self._descriptor)
