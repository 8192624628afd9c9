"""A link through libusb, for USB printers that the kernel gives no device file."""

import asyncio
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any

import usb.core
import usb.util

from drivers.link import LinkLost, Port, Wiring

PRINTER_CLASS = 7
VENDOR_CLASS = 0xFF
_SLICE_MS = 50
_EMPTY_READ_PAUSE = 0.005


def libusb_port(usb_id: str) -> Port:
    return Port(usb_id, partial(asyncio.to_thread, _LibusbLink, usb_id))


@contextmanager
def _usb_errors() -> Iterator[None]:
    try:
        yield
    except usb.core.NoBackendError as error:
        raise LinkLost("libusb is missing; install libusb-1.0-0") from error
    except usb.core.USBError as error:
        raise LinkLost(str(error.strerror).lower()) from error


def _bulk_endpoint(interface: Any, direction: int) -> Any:
    """Endpoint numbers differ by model, so they are looked up."""
    for endpoint in interface:
        if (
            usb.util.endpoint_type(endpoint.bmAttributes) == usb.util.ENDPOINT_TYPE_BULK
            and usb.util.endpoint_direction(endpoint.bEndpointAddress) == direction
        ):
            return endpoint
    return None


def _best_interface(device: Any) -> Any:
    usable = [
        interface
        for interface in device[0]
        if interface.bInterfaceClass in (PRINTER_CLASS, VENDOR_CLASS)
        and _bulk_endpoint(interface, usb.util.ENDPOINT_OUT)
    ]
    if not usable:
        raise LinkLost("that USB device is no printer")
    return max(
        usable,
        key=lambda interface: (
            interface.bInterfaceClass == PRINTER_CLASS,
            bool(_bulk_endpoint(interface, usb.util.ENDPOINT_IN)),
        ),
    )


class _LibusbLink:
    """libusb can't be waited on, so `read` moves bytes both ways in a thread, in short slices."""

    wiring = Wiring.NO_HANDSHAKE

    def __init__(self, usb_id: str) -> None:
        vendor, product = (int(half, 16) for half in usb_id.split(":"))
        self._outbox = bytearray()
        self._in_use = threading.Lock()
        with _usb_errors():
            self._device = usb.core.find(idVendor=vendor, idProduct=product)
            if self._device is None:
                raise LinkLost("no USB device has that id")
            interface = _best_interface(self._device)
            self._number = interface.bInterfaceNumber
            self._out = _bulk_endpoint(interface, usb.util.ENDPOINT_OUT)
            self._in = _bulk_endpoint(interface, usb.util.ENDPOINT_IN)
            try:
                self._claim(interface)
            except usb.core.USBError:
                self._release()
                raise

    def _claim(self, interface: Any) -> None:
        if self._device.is_kernel_driver_active(self._number):
            self._device.detach_kernel_driver(self._number)
        usb.util.claim_interface(self._device, self._number)
        if interface.bAlternateSetting:
            interface.set_altsetting()

    @property
    def unsent(self) -> int:
        return len(self._outbox)

    def write(self, data: bytes) -> None:
        self._outbox += data

    async def read(self, seconds: float) -> bytes:
        return await asyncio.to_thread(self._exchange, seconds)

    def _exchange(self, seconds: float) -> bytes:
        milliseconds = max(1, min(_SLICE_MS, round(seconds * 1000)))  # libusb's 0 means for ever
        with self._in_use, _usb_errors():
            if self._outbox:
                with suppress(usb.core.USBTimeoutError):
                    # A stalled write returns a short count; the rest waits for the next slice.
                    del self._outbox[: self._out.write(bytes(self._outbox), _SLICE_MS)]
            if self._in is None:
                self._device.is_kernel_driver_active(self._number)  # fails once it is unplugged
                time.sleep(milliseconds / 1000)
                return b""
            with suppress(usb.core.USBTimeoutError):
                if data := bytes(self._in.read(self._in.wMaxPacketSize, milliseconds)):
                    return data
                time.sleep(min(seconds, _EMPTY_READ_PAUSE))
            return b""

    async def close(self) -> None:
        await asyncio.to_thread(self._release)

    def _release(self) -> None:
        with self._in_use:
            with suppress(usb.core.USBError):  # it may be gone, or have no kernel driver
                usb.util.release_interface(self._device, self._number)
                # Even if a killed owner took it, not we: or /dev/usb/lp0 is gone until a replug.
                self._device.attach_kernel_driver(self._number)
            usb.util.dispose_resources(self._device)
