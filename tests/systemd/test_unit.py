"""What can be checked without installing anything. tests/vm has the rest."""

import re
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from config.loader import load_settings
from drivers.simulator.machine import Fault
from tests.support.commands import KIOSK, start_kiosk
from tests.support.rig import wait_until
from tests.support.terminal import Terminal

FOLDER = Path(__file__).parents[2] / "systemd"
UNIT = FOLDER / "lottery-kiosk.service"
UNITS = {
    "kiosk": UNIT.read_text(),
    "joined": UNIT.read_text() + (FOLDER / "joined.conf").read_text(),
    "office": (FOLDER / "office" / "lottery-office.service").read_text(),
}
needs_analyze = pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="no systemd-analyze")


def analyze(*arguments):
    return subprocess.run(["systemd-analyze", *map(str, arguments)], capture_output=True, text=True)


@needs_analyze
@pytest.mark.parametrize("unit", UNITS)
@pytest.mark.parametrize(("key", "passes"), [("RestartSec", True), ("RestartSecs", False)])
def test_the_unit_verifies_and_a_misspelt_one_would_not(tmp_path, unit, key, passes):
    text = re.sub(r"/opt/lottery-\S+", shutil.which("true"), UNITS[unit])
    (tmp_path / UNIT.name).write_text(text.replace("RestartSec", key))
    done = analyze("verify", "--recursive-errors=no", tmp_path / UNIT.name)
    assert (done.returncode == 0) == passes, done.stderr


@needs_analyze
@pytest.mark.parametrize(("unit", "most"), [("kiosk", 1.0), ("joined", 1.5), ("office", 1.2)])
def test_the_units_exposure_stays_low(tmp_path, unit, most):
    (tmp_path / UNIT.name).write_text(UNITS[unit])
    report = analyze("security", "--offline=true", tmp_path / UNIT.name).stdout
    assert float(re.search(r"exposure level .*: (\d+\.\d)", report)[1]) <= most


def test_the_scripts_parse():
    programs = (FOLDER / name for name in ("prepare-console", "allow-network", "kiosk"))
    for script in [*FOLDER.rglob("*.sh"), *programs]:
        assert subprocess.run(["bash", "-n", script]).returncode == 0


def test_the_offices_first_settings_work_with_every_example_taken_up(configure):
    text = (FOLDER / "office" / "office.toml").read_text()
    assert not load_settings(configure(text)).office.is_postgres
    assert load_settings(configure(re.sub(r"(?m)^# (\w+ = )", r"\1", text))).office.is_postgres


def test_a_new_installation_gets_settings_that_work(configure):
    sed = ["sed", "-f", FOLDER / "first-settings.sed", FOLDER.parent / "config" / "kiosk.toml"]
    settings = load_settings(configure(subprocess.check_output(sed, text=True)))
    assert (settings.printer.driver, settings.printer.device) == ("usb", "/dev/receipt-printer")
    assert (str(settings.state_dir), settings.journal) == ("/var/lib/lottery-kiosk", True)
    assert not settings.cash.device


@pytest.mark.parametrize("flaw", [None, "settings", "PIL", "usb"])
@pytest.mark.processes
def test_the_installers_rehearsal_fails_where_the_service_would(tmp_path, configure, flaw):
    venv = tmp_path / "venv"
    (venv / "bin").mkdir(parents=True)
    if flaw in ("PIL", "usb"):
        (tmp_path / f"{flaw}.py").write_text("raise ImportError('no such library')")
    for name, command in {"python": "-", "kiosk": '-m kiosk "$@"'}.items():
        (venv / "bin" / name).write_text(f"PYTHONPATH={tmp_path} {sys.executable} {command}")
        (venv / "bin" / name).chmod(0o755)
    footer = '["彩"]' if flaw == "settings" else "[]"
    settings = configure(f'[printer]\ndriver = "usb"\ndevice = "x"\n[ticket]\nfooter = {footer}')
    done = subprocess.run([FOLDER / "rehearse", venv, settings], capture_output=True, text=True)
    assert (done.returncode == 0) == (flaw is None), done.stderr
    assert not flaw or re.search("no such library|can't print", done.stderr)


def test_systemd_hears_ready_the_watchdog_the_printers_state_and_the_stop(rig, monkeypatch):
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as manager:
        manager.bind("")  # the kernel picks an abstract name
        manager.settimeout(15)
        monkeypatch.setenv("NOTIFY_SOCKET", "@" + manager.getsockname()[1:].decode())
        monkeypatch.setenv("WATCHDOG_USEC", "300000")

        def hears(text):
            wait_until(lambda: text in manager.recv(999).decode(), pause=0)

        rig.cause(Fault.UNPLUGGED)
        with start_kiosk("run", "--locked") as daemon:
            hears("READY=1\nSTATUS=Sales stopped. The printer is not connected")
            hears("WATCHDOG=1")
            rig.mend()
            hears("STATUS=Printer ready")
            daemon.terminate()
            hears("STOPPING=1")
            assert daemon.wait(15) == 0


def test_bad_settings_reach_the_screen_as_well_as_the_log(configure, tmp_path):
    configure("MAX_ROWS = 11")
    redirected = ["sh", "-c", f'"$@" 2>{tmp_path}/log', "sh", *KIOSK]
    with Terminal("run", "--locked", command=redirected) as terminal:
        terminal.sees("MAX_ROWS = 11 is not allowed")
        assert terminal.exit_code() == 2
    assert "MAX_ROWS = 11" in (tmp_path / "log").read_text()
