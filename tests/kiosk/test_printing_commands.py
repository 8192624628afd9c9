"""`print`, `preview`, `doctor` and the rest, with the dummy and through the real serial driver."""

import os
import re
import signal
import subprocess
import sys
import termios
from datetime import UTC, datetime
from random import Random
from unittest.mock import Mock, patch

import pytest
from PIL import Image

from drivers.printer.traits import Kind
from drivers.simulator.machine import Fault
from drivers.simulator.model import Quirk
from tests.kiosk.test_paper import BODY
from tests.support.commands import kiosk, kiosk_process, start_kiosk
from tests.support.rig import codes_on, numbers_on, wait_until


def test_preview_gives_the_body_byte_for_byte_and_records_nothing(state_dir):
    assert kiosk_process("preview", 14463651663).out == BODY
    for command, exit_code in (("tickets", 0), ("report", 0), ("audit", 1), ("close", 1)):
        assert kiosk(command).exit_code == exit_code
    assert not state_dir.exists()


def test_preview_draws_a_picture(tmp_path):
    assert kiosk("preview", 14463651663, "--png", tmp_path / "t.png").exit_code == 0
    with Image.open(tmp_path / "t.png") as picture:
        _, first_ink, _, _ = picture.point(lambda shade: 255 - shade).getbbox()
    assert first_ink // 30 == 5
    assert kiosk("preview", 1, "--png", tmp_path / "no" / "t.png").exit_code == 2


def test_the_demo_changes_game_freely_and_remembers_each_tickets_own(monkeypatch):
    first = kiosk("print", 3).out
    for name, value in {"MAX_VAL": "30", "NUM_NUMS": "4", "MAX_ROWS": "10"}.items():
        monkeypatch.setenv(name, value)
    second = kiosk("print", 10, "--json").record
    assert (second["drawing"], second["number"] % 10) == (2, 0)
    assert [len(row) for row in second["rows"]] == [4] * 10
    assert first.startswith(kiosk("preview", *numbers_on([first])).out)


def test_a_real_ledger_refuses_other_terms_until_the_drawing_is_closed(rig, monkeypatch):
    kiosk("print", 1)
    monkeypatch.setenv("MAX_VAL", "30")
    done = kiosk("print", 1)
    assert done.exit_code == 2
    assert "MAX_VAL 53, not 30" in done.err
    assert "kiosk close" in done.err
    kiosk("close")
    assert kiosk("print", 1, "--json").record["drawing"] == 2
    assert len(rig.numbers) == 2


def test_the_console_on_pipes():
    typed = b"\xef\xbb\xbf1\r\n\n\xff\n3" + b" " * 10**6 + b"x\n 3 \n2\n*"
    done = kiosk_process(stdin=typed)
    ticket = kiosk("tickets", "--json").record
    assert done.exit_code == 0
    assert done.out.count("Number of draws must be from 1 to 5") == 2
    assert kiosk("preview", ticket["number"]).out in done.out
    assert done.out.endswith("Your choice: \n")


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["print", 6], "Number of draws must be from 1 to 5"),
        (["print", "x"], "Number of draws must be from 1 to 5"),
        (["print", 1, "--count", 0], "from 1 to 100000"),
        (["preview", "9" * 5000], "must be a whole number"),
        (["--config", "missing.toml", "print", 1], "missing.toml"),
        (["print", 1, "--config", "missing.toml"], "missing.toml"),
        (["sell"], "invalid choice"),
    ],
)
def test_bad_usage_is_one_message_and_no_ticket(arguments, complaint, state_dir):
    done = kiosk(*arguments)
    assert (done.exit_code, done.out, done.err.count("\n")) == (2, "", 1)
    assert complaint in done.err
    assert not state_dir.exists()


def test_a_reader_who_stops_early_gets_no_traceback_and_no_invitation_to_retry():
    kiosk("print", 5, "--count", 40)
    for command, exit_code in ((["tickets", "--json"], 1), (["print", 1], 4)):
        with start_kiosk(*command) as process:
            process.stdout.close()
            assert "Traceback" not in process.stderr.read()
        assert process.returncode == exit_code


def test_a_full_temporary_folder_stops_nothing():
    script = """import errno, sys, tempfile
def full(*_, **__): raise OSError(errno.ENOSPC, "No space left on device")
tempfile._get_default_tempdir = full
from kiosk.cli.main import main
sys.exit(main(["print", "1"]))"""
    assert "LOTTERY TICKET" in subprocess.check_output([sys.executable, "-c", script], text=True)


def test_the_demo_says_that_it_is_and_keeps_away_from_a_real_ledger_unless_chosen(
    open_rig, monkeypatch
):
    for command in (["print", 1], ["tickets"], ["pause"], ["resume"], ["audit"]):
        assert "DEMO: this is the demo ledger" in kiosk(*command).err
    open_rig()
    assert kiosk("print", 1).err == ""
    monkeypatch.delenv("KIOSK_PRINTER__DRIVER")  # a second shell
    for command in (
        "close",
        "pause",
        "check 1",
        "backup b.db",
        "print 1",
        "run",
        "audit",
        "doctor",
    ):
        done = kiosk(*command.split())
        assert done.exit_code == 2
        assert "KIOSK_PRINTER__DEVICE. For the demo, set" in done.err + done.out
    assert kiosk("preview", 1).exit_code == 0
    monkeypatch.setenv("KIOSK_PRINTER__DRIVER", "dummy")
    assert kiosk("close", "--json").record["tickets"] == 1


def test_help_and_version():
    assert re.fullmatch(r"lottery-kiosk \d+\.\d+\.\d+\n", kiosk("--version").out)
    assert "exit codes" in kiosk("--help").out


@pytest.mark.parametrize("source", ["random", "clock"])
def test_a_frozen_clock_and_a_stuck_random_source_never_repeat_a_seed(monkeypatch, source):
    moment = datetime(2027, 3, 1, tzinfo=UTC)
    monkeypatch.setenv("KIOSK_SEED_SOURCE", source)
    monkeypatch.setattr("drivers.clock.datetime", Mock(now=lambda: moment))
    monkeypatch.setattr("random.SystemRandom.randint", lambda self, *ends: Random(0).randint(*ends))
    runs = [kiosk("print", draws, "--count", 2, "--json").records for draws in (1, 1, 2)]
    seeds = [ticket["number"] // 10 for run in runs for ticket in run]
    assert len(set(seeds)) == 6
    assert (seeds[0] == moment.timestamp()) == (source == "clock")


@pytest.mark.parametrize("kind", Kind)
def test_the_serial_driver_prints_the_same_paper_as_the_dummy(open_rig, monkeypatch, kind):
    demo = kiosk("print", 3).out.splitlines()
    rig = open_rig(kind=kind)
    monkeypatch.setenv("KIOSK_PRINTER__STATUS", str(kind is not Kind.MUTE))
    monkeypatch.setenv("KIOSK_PRINTER__MM_PER_SECOND", "1000")
    done = kiosk("print", 3, "--json")
    ticket, (piece,) = done.record, rig.pieces
    assert ticket["state"] == ("printed" if kind in (Kind.BY_ID, Kind.IN_ORDER) else "sent")
    assert piece.lines[:11] == kiosk("preview", ticket["number"]).out.splitlines()
    tear_feed = 0 if kind is Kind.BY_ID else 8  # only that one says that it has a cutter
    demo.remove("DEMO - NOT A REAL TICKET")
    assert list(map(len, piece.lines)) == list(map(len, demo)) + [0] * tear_feed
    assert [t["number"] for t in kiosk("tickets", "--json").records] == [ticket["number"]]


def test_serial_settings_reach_the_port(rig, configure):
    configure('[printer]\nbaud = 19200\nflow_control = "xonxoff"')
    assert kiosk("print", 1).exit_code == 0
    port = os.open(rig.path, os.O_RDWR | os.O_NOCTTY)
    input_modes, *_, speed, _ = termios.tcgetattr(port)
    os.close(port)
    assert speed == termios.B19200
    assert input_modes & termios.IXON


@pytest.mark.parametrize(
    ("has_dsr", "flow_control", "state"),
    [(False, "none", "sent"), (True, "none", "printed"), (False, "xonxoff", "printed")],
)
def test_the_modem_lines_decide_what_is_asked(open_rig, configure, has_dsr, flow_control, state):
    rig = open_rig(quirks=[Quirk.THREE_WIRES] if state == "sent" else [])
    configure(f'[printer]\nflow_control = "{flow_control}"\nmm_per_second = 1000')
    with patch("serial.Serial.dsr", has_dsr):
        assert (kiosk("print", 1, "--json").record["state"], len(rig.pieces)) == (state, 1)
        assert ("three wires" in kiosk("doctor").out) == (state == "sent")


def test_the_code_is_on_the_paper_and_nowhere_else(rig, state_dir):
    said = [kiosk("print", 1), kiosk("tickets"), kiosk("tickets", "--csv"), kiosk("audit")]
    (code,) = codes_on(rig.lines)
    said += [kiosk("check", code), kiosk("check", code, "--json")]
    assert [done.exit_code for done in said] == [0] * 6
    assert code not in str(said).replace(" ", "")
    for path in state_dir.iterdir():
        assert code.encode() not in path.read_bytes().replace(b" ", b"")
        assert path.stat().st_mode & 0o077 == 0


@pytest.mark.parametrize("driver", ["serial", "usb"])
def test_a_missing_device_or_a_plain_file_is_never_written(configure, tmp_path, driver):
    device = tmp_path / "lp0"
    configure(f'[printer]\ndriver = "{driver}"\ndevice = "{device}"')
    assert kiosk("print", 1).exit_code == 3
    assert not device.exists()
    device.touch()
    done = kiosk("print", 1)
    assert (done.exit_code, device.read_bytes()) == (3, b"")
    assert "not a device" in done.err
    assert kiosk("tickets", "--json").records == []


def test_a_printer_that_is_off_is_refused_with_advice(rig):
    rig.cause(Fault.POWER_OFF)
    for command in (["print", 1], ["doctor"], ["align"], ["close", "--print"]):
        done = kiosk(*command)
        assert done.exit_code == 3
        assert "printer.baud (9600)" in done.err + done.out


def test_a_batch_stops_at_the_first_fault_and_lists_what_was_issued(rig):
    rig.do(rig.printer.run_out_after, 14 * 2 + 8)
    done = kiosk("print", 1, "--count", 5, "--json")
    assert done.exit_code == 4
    assert [ticket["state"] for ticket in done.records] == ["printed", "printed", "unconfirmed"]
    assert "Issued 3 of 5" in done.err


def test_a_signal_in_mid_ticket_lets_it_finish(open_rig):
    rig = open_rig(baud=9600, mm_per_second=200)
    with start_kiosk("print", 5, "--count", 10) as process:
        wait_until(lambda: rig.numbers)
        process.send_signal(signal.SIGTERM)
        assert "of 10 tickets" in process.communicate(timeout=15)[1]
    states = [ticket["state"] for ticket in kiosk("tickets", "--json").records]
    assert states == ["printed"] * len(rig.pieces)


def test_doctor_passes_a_sound_kiosk_and_makes_no_ledger(rig, state_dir):
    checks = {check["check"]: check["ok"] for check in kiosk("doctor", "--json").records}
    assert all(checks[name] for name in ("settings", "ledger", "disk", "clock", "printer"))
    assert not (state_dir / "ledger.db").exists()
    assert rig.lines == []


def test_doctor_names_a_clock_set_back_and_loose_permissions(state_dir, monkeypatch):
    kiosk("print", 1)
    (state_dir / "demo.db").chmod(0o666)
    monkeypatch.setattr("drivers.clock.datetime", Mock(now=lambda: datetime(2020, 1, 1)))
    done = kiosk("doctor")
    assert done.exit_code == 1
    assert re.findall(r"FAIL (\w+)", done.out) == ["permissions", "clock"]


def test_doctor_lists_devices_even_when_the_settings_name_none(configure):
    configure('[printer]\ndriver = "usb"')
    done = kiosk("doctor")
    assert done.exit_code == 2
    assert re.match(r"FAIL settings .* needs printer.device.*\n +device ", done.out)


def test_a_currency_sign_survives_an_ascii_locale(configure, monkeypatch):
    configure('[sales]\nrow_price = 1\ncurrency = "€"')
    monkeypatch.setenv("PYTHONIOENCODING", "ascii")
    assert "Price ?1.00" in kiosk_process("print", 1).out


def test_the_ruler_is_plainly_no_ticket():
    ruler = kiosk("align").out.splitlines()
    assert ruler[5].index("^") == 3
    assert "NOT A TICKET" in ruler[1]
    assert kiosk("tickets", "--json").records == []


def test_simulate_prints_fails_and_mends_by_its_keys(tmp_path, configure):
    path = tmp_path / "printer"
    configure(f'[printer]\ndriver = "serial"\ndevice = "{path}"')

    def press(key, echo):
        print(key, file=simulator.stdin, flush=True)
        wait_until(lambda: echo in simulator.stderr.readline())

    with start_kiosk("simulate", path, "--png", tmp_path / "pictures") as simulator:
        wait_until(path.exists)
        press("c", "[cover open]")
        assert kiosk("print", 1).exit_code == 3
        press("m", "[no faults]")
        number = kiosk("print", 1, "--json").record["number"]
        assert numbers_on([simulator.communicate("q", timeout=15)[0]]) == [number]
    assert (tmp_path / "pictures" / "0001.png").exists()
    assert not path.is_symlink()
    path.write_text("precious")
    assert (kiosk("simulate", path).exit_code, path.read_text()) == (2, "precious")
