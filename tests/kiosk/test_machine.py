"""What the kiosk notices of the board that it runs on."""

import time

import pytest

from drivers.clock import SystemClock, battery_time, is_synchronised
from drivers.printer.discovery import is_linux_console
from tests.support.commands import kiosk


def make(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)


def test_a_new_time_zone_is_followed(monkeypatch):
    for zone, hours in (("AAA-3", 3), ("BBB5", -5)):
        monkeypatch.setenv("TZ", zone)
        assert SystemClock().now().utcoffset().total_seconds() == hours * 3600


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
    assert battery_time(tmp_path) == (1799000000 if has_one else None)


def test_the_time_syncs_mark_is_enough(tmp_path):
    make(tmp_path, {"run/systemd/timesync/synchronized": ""})
    assert is_synchronised(tmp_path)


def test_a_serial_port_is_a_console_under_any_of_its_names(tmp_path):
    make(tmp_path, {"sys/class/tty/console/active": "ttyAMA0 tty1\n", "run/systemd/units/x": ""})
    (tmp_path / "serial0").symlink_to("ttyAMA0")
    (tmp_path / "run/systemd/units/invocation:serial-getty@ttyS1.service").symlink_to("0123")
    ports = (tmp_path / "serial0", "/dev/ttyS1", "/dev/ttyS0")
    assert [is_linux_console(str(port), tmp_path) for port in ports] == [True, True, False]


@pytest.mark.parametrize("good", [None, "is_synchronised", "battery_time"])
def test_doctor_warns_of_an_unkept_clock_and_a_console_port(rig, monkeypatch, good):
    for name in ("is_synchronised", "battery_time"):
        monkeypatch.setattr(SystemClock, name, lambda _, name=name: name == good and time.time())
    monkeypatch.setattr("kiosk.cli.checks.printer.is_linux_console", lambda _: not good)
    warned = [check["check"] for check in kiosk("doctor", "--json").records if check["warning"]]
    assert warned == ([] if good else ["clock", "port"])
