"""What the kiosk notices of the board that it runs on."""

import time

import pytest

from drivers.clock import has_battery_clock
from drivers.printer.discovery import is_linux_console
from kiosk.cli.ledgers import local_time
from tests.support.commands import kiosk


def make(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)


def test_a_new_time_zone_is_followed(monkeypatch):
    for zone, hours in (("AAA-3", 3), ("BBB5", -5)):
        monkeypatch.setenv("TZ", zone)
        assert local_time().utcoffset().total_seconds() == hours * 3600
    monkeypatch.undo()
    time.tzset()


@pytest.mark.parametrize(
    ("files", "has_one"),
    [
        ({}, False),
        ({"name": "unreadable"}, False),
        ({"since_epoch": "1799000000\n"}, True),
        ({"since_epoch": "12\n", "battery_voltage": "0\n"}, False),
        ({"since_epoch": "1799000000\n", "battery_voltage": "2900000\n"}, True),
    ],
)
def test_a_battery_clock(tmp_path, files, has_one):
    make(tmp_path / "sys/class/rtc/rtc0", files)
    assert has_battery_clock(tmp_path) == has_one


def test_a_serial_port_is_a_console_under_any_of_its_names(tmp_path):
    make(tmp_path, {"sys/class/tty/console/active": "ttyAMA0 tty1\n", "run/systemd/units/x": ""})
    (tmp_path / "serial0").symlink_to("ttyAMA0")
    (tmp_path / "run/systemd/units/invocation:serial-getty@ttyS1.service").symlink_to("0123")
    ports = (tmp_path / "serial0", "/dev/ttyS1", "/dev/ttyS0")
    assert [is_linux_console(str(port), tmp_path) for port in ports] == [True, True, False]


@pytest.mark.parametrize("good", [None, "is_synchronised", "has_battery_clock"])
def test_doctor_warns_of_an_unkept_clock_and_a_console_port(rig, monkeypatch, good):
    for name in ("is_synchronised", "has_battery_clock"):
        monkeypatch.setattr(f"drivers.clock.{name}", lambda name=name: name == good)
    monkeypatch.setattr("kiosk.cli.doctor.is_linux_console", lambda _: not good)
    warned = [check["check"] for check in kiosk("doctor", "--json").records if check["warning"]]
    assert warned == ([] if good else ["clock", "port"])
