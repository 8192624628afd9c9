"""libusb against a stand-in device. The virtual machine's tests use the real library."""

import asyncio
from types import SimpleNamespace
from unittest.mock import Mock

import pytest
import usb.core

from drivers.link import LinkLost
from drivers.printer.discovery import Candidate, likely_printers
from drivers.printer.libusb_link import libusb_port


class Interface(list):
    bInterfaceClass, bInterfaceNumber, bAlternateSetting = 7, 0, 0  # noqa: N815


@pytest.fixture
def device(monkeypatch):
    device = Mock(taken=bytearray(), room=1000)

    def write(data, _):
        if not device.room:
            raise usb.core.USBTimeoutError("timeout")
        part, device.room = data[: device.room], max(device.room - len(data), 0)
        device.taken += part
        return len(part)

    endpoints = [
        SimpleNamespace(bEndpointAddress=0x03, bmAttributes=2, write=write),
        Mock(bEndpointAddress=0x85, bmAttributes=2, read=device.read),
    ]
    device.read.return_value = b"\x12"
    device.__getitem__ = lambda *_: [Interface(endpoints)]
    monkeypatch.setattr("usb.core.find", lambda **_: device)
    return device


def test_a_stalled_write_is_finished_later_and_the_device_is_handed_back(device):
    async def main():
        link = await libusb_port("04b8:0202").open()
        device.room = 4
        link.write(b"0123456789")
        assert [await link.read(0), await link.read(0), link.unsent] == [b"\x12", b"\x12", 6]
        device.room = 100
        await link.read(0)
        assert (device.taken, link.unsent) == (b"0123456789", 0)
        device.attach_kernel_driver.assert_not_called()
        await link.close()

    asyncio.run(main())
    device.attach_kernel_driver.assert_called_once_with(0)


def test_an_unplug_loses_the_link(device):
    async def main():
        link = await libusb_port("04b8:0202").open()
        device.read.side_effect = usb.core.USBError("No such device")
        await link.read(0)

    with pytest.raises(LinkLost, match="no such device"):
        asyncio.run(main())


def test_likely_printers_are_listed_by_their_stable_names(tmp_path):
    for name, text in {
        "dev/usb/lp0": "",
        "dev/usb/lp1": "",
        "dev/ttyUSB0": "",
        "dev/serial/by-id/keep": "",
        "sys/1-1/idVendor": "04b8\n",
        "sys/1-1/idProduct": "0202\n",
        "sys/1-1/1-1:1.0/bInterfaceClass": "ff\n",
        "sys/bus/usb/devices/keep": "",
    }.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        if not name.endswith("keep"):
            (tmp_path / name).write_text(text)
    (tmp_path / "dev/receipt-printer").symlink_to("usb/lp1")
    (tmp_path / "dev/serial/by-id/usb-FTDI").symlink_to(tmp_path / "dev/ttyUSB0")
    (tmp_path / "sys/bus/usb/devices/1-1:1.0").symlink_to(tmp_path / "sys/1-1/1-1:1.0")
    assert likely_printers(tmp_path) == [
        Candidate("usb", f"{tmp_path}/dev/receipt-printer"),
        Candidate("usb", f"{tmp_path}/dev/usb/lp0"),
        Candidate("serial", f"{tmp_path}/dev/serial/by-id/usb-FTDI"),
        Candidate("usb", "04b8:0202"),
    ]
