"""Ledgers of release 1. The dumps stand for those in the field, so they are never made again."""

import fcntl
import json
import shutil
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing
from itertools import count
from pathlib import Path

import pytest

from tests.support.books import query, remove, run_sql
from tests.support.commands import kiosk, kiosk_process

RELEASE_1 = Path(__file__).with_name("release-1")
ANSWERS = json.loads((RELEASE_1 / "answers.json").read_text())
CODES = {int(number): code for number, code in ANSWERS["codes"].items()}
OVERPAID, PAID, UNPAID, NO_CODE = 25269285973, 41555818523, 27566991063, 31539541131


def load(name, path, in_use=True):
    path.parent.mkdir(parents=True, exist_ok=True)
    run_sql(path, (RELEASE_1 / name).read_text())
    if in_use:
        run_sql(path, "PRAGMA journal_mode = WAL")
    return path


def format_of(path):
    return query(path, "PRAGMA user_version")[0][0]


@pytest.fixture
def old(rig, state_dir, configure):
    configure((RELEASE_1 / "kiosk.toml").read_text())
    return load("ledger.sql", state_dir / "ledger.db")


def assert_reads_as_it_did():
    for command in ("tickets", "winners 2", "report"):
        records = kiosk(*command.split(), "--json").records
        for now, then in zip(records, ANSWERS[command], strict=True):
            assert then.items() <= now.items()
    audit = kiosk("audit")
    assert audit.exit_code == 0
    assert all(report["seal"] in audit.out for report in ANSWERS["report"][:2])


def test_every_field_reads_the_same_before_and_after_the_upgrade(old, state_dir):
    untouched = old.read_bytes()
    assert_reads_as_it_did()
    assert old.read_bytes() == untouched
    assert kiosk("resume").exit_code == 0
    assert format_of(old) == 2
    assert_reads_as_it_did()
    kept = state_dir / "ledger.format-1.db"
    assert (format_of(kept), query(kept, "SELECT count(*) FROM tickets")) == (1, [(16,)])
    remove(state_dir, "ledger.db*")
    kiosk("restore", "--yes")
    assert_reads_as_it_did()


def test_a_drawing_without_prizes_now_lists_its_best_tickets(old):
    assert ANSWERS["winners 1"] == []
    best = kiosk("winners", 1, "--json").record
    assert (best["number"], best["matches"][0], best["prize"]) == (18273738032, 3, None)


def test_codes_payments_credit_the_pin_and_a_half_sold_drawing_carry_on(old, rig):
    for number, code in CODES.items():
        assert f"Ticket {number}," in kiosk("check", code).out
    for number in (PAID, OVERPAID):
        assert "already paid" in kiosk("pay", CODES[number], "--yes").err
    assert kiosk("pay", CODES[UNPAID], "--yes").out == f"Paid €5.00 for ticket {UNPAID}.\n"
    assert kiosk("pay", "--number", NO_CODE, "--reason", "Stub", "--yes").exit_code == 0

    screen = kiosk_process(stdin=b"1\n3\n9\n2468\n").out
    for words in ("Credit: €8.00 (4 rows)", "Credit: €2.00 (1 row)", "Recent tickets"):
        assert words in screen
    *_, killed, new = kiosk("tickets", "--json").records
    assert (killed["state"], new["drawing"]) == ("unconfirmed", 3)
    assert rig.pieces[0].lines == []  # the killed print's stub is cut off
    assert kiosk("close", "--json").record["tickets"] == 5
    assert kiosk("audit").exit_code == 0


@pytest.mark.parametrize(
    ("is_open", "price", "credit"),
    [(True, "9", "€10.00 (5 rows)"), (False, "9", "€45.00 (5 rows)"), (False, None, "5 rows")],
)
def test_credit_becomes_money_at_the_open_drawings_price_or_else_the_settings(
    old, configure, is_open, price, credit
):
    if not is_open:
        run_sql(old, "INSERT INTO closings SELECT 3, seal, 4, 1, at, actor FROM closings LIMIT 1")
    configure('[sales]\ncurrency = "€"\n' + (f"row_price = {price}" if price else ""))
    assert kiosk("credit", 1).out == f"Credit is now {credit}.\n"


def test_the_first_demo_ledger_still_opens_whole(state_dir):
    load("demo.sql", state_dir / "demo.db", in_use=False)
    states = [ticket["state"] for ticket in kiosk("tickets", "--json").records]
    assert states == ["printed", "void", "printed"]
    assert kiosk("print", 1).exit_code == 0
    assert kiosk("check", "7653914491164544", "--json").record["paid"] == "20.00"
    assert kiosk("audit").exit_code == 0


def test_nothing_is_upgraded_beside_release_1s_kiosk(old, state_dir, tmp_path):
    (state_dir / "ledger.sock").touch()
    with open(state_dir / "ledger.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        assert kiosk("preview", 1).exit_code == 0  # as the installer asks
        assert kiosk("backup", tmp_path / "backup.db").exit_code == 0
        assert_reads_as_it_did()
        for command in ("print 1", "credit 1", "close", "restore --yes"):
            done = kiosk(*command.split())
            assert (done.exit_code, "another kiosk is using it" in done.err) == (1, True)
    assert format_of(old) == format_of(tmp_path / "backup.db") == 1


def test_a_command_of_release_1_that_was_left_open_can_no_longer_write(old):
    with closing(sqlite3.connect(old, isolation_level=None)) as left_open:
        left_open.execute("SELECT * FROM tickets").fetchall()
        kiosk("pause")
        for table in ("voids", "payments", "results", "credits", "closings", "actions"):
            with pytest.raises(sqlite3.OperationalError):
                left_open.execute(f"INSERT INTO {table} (at, actor) VALUES ('', '')")


KILLED_AT_A_STEP = """
import os, signal, sys
from kiosk.cli import commands
from kiosk.cli.main import main
steps = iter(range(int(sys.argv[1])))
def count(frame, event, call):
    ours = event == "c_call" and "/kiosk/" in frame.f_code.co_filename
    if ours and call.__name__ in ("execute", "executemany", "commit", "backup", "fsync", "close"):
        if next(steps, None) is None:
            os.kill(os.getpid(), signal.SIGKILL)
sys.setprofile(count)
sys.exit(main(["resume"]))
"""


def kill_upgrades(old, tmp_path, stride):
    shutil.copytree(old.parent, tmp_path / "before")
    formats = set()
    for step in count(0, stride):
        shutil.rmtree(old.parent)
        shutil.copytree(tmp_path / "before", old.parent)
        done = subprocess.run([sys.executable, "-c", KILLED_AT_A_STEP, str(step)], stdout=-3)
        if done.returncode != -signal.SIGKILL:
            break
        formats.add(format_of(old))
        assert kiosk("resume").exit_code == 0
        assert_reads_as_it_did()
        assert [path.name for path in old.parent.glob("*.format-*")] == ["ledger.format-1.db"]
    assert (done.returncode, formats) == (0, {1, 2})
    return step


@pytest.mark.processes
def test_an_upgrade_survives_a_kill(old, tmp_path):
    kill_upgrades(old, tmp_path, stride=29)


@pytest.mark.soak
def test_an_upgrade_survives_a_kill_at_every_step(old, tmp_path):
    print(f"\nAn upgrade killed at each of {kill_upgrades(old, tmp_path, stride=1)} steps")


@pytest.mark.parametrize("upgraded", [False, True])
def test_an_old_backup_loses_nothing_that_the_ledger_or_its_mirror_has(
    old, state_dir, tmp_path, upgraded
):
    backup = load("backup.sql", tmp_path / "backup.db", in_use=False)
    if upgraded:
        kiosk("resume")
        remove(state_dir, "ledger.db*")
        shutil.copy(backup, old)  # as release 1's guide had it
        assert "lacks records that its mirror has" in kiosk("print", 1).err
    told = kiosk("restore", backup, "--yes").out
    assert [words for words in ("missing", "left out", "Only") if words in told] == []
    assert_reads_as_it_did()


def test_an_old_backup_alone_is_restored_and_left_as_it_was(old, state_dir, tmp_path):
    backup = load("backup.sql", tmp_path / "backup.db", in_use=False)
    untouched = backup.read_bytes()
    old.write_bytes(b"junk" * 5000)
    assert "is missing" in kiosk("restore", backup, "--yes").out
    assert kiosk("check", CODES[OVERPAID], "--json").record["paid"] == "105.00"
    assert (kiosk("audit").exit_code, backup.read_bytes()) == (0, untouched)


@pytest.mark.parametrize(
    ("tampering", "finding"),
    [
        ("UPDATE tickets SET rows = '[[1,2,3]]' WHERE id = 15", "has rows that don't come"),
        ("UPDATE tickets SET code_hash = x'00' WHERE id = 15", "seal of drawing 3 broke at ticket"),
        ("DELETE FROM seal_links WHERE number = 24441878975", "added outside the seal"),
        ("DELETE FROM tickets WHERE id = 15", "was sealed but gone"),
        ("DELETE FROM drawings WHERE id = 1", "drawing 1 was gone"),
        ("UPDATE credits SET balance = 99 WHERE id = 5", "credit was not what its changes"),
        ("UPDATE payments SET result = 1 WHERE cents = 10000", "not its own drawing's"),
        ("UPDATE payments SET result = 9", "belonged to nothing"),
    ],
)
def test_an_upgrade_hides_no_earlier_tampering(old, tampering, finding):
    run_sql(old, tampering)
    assert kiosk("pause").exit_code == 0
    done = kiosk("audit")
    assert (done.exit_code, finding in done.out) == (1, True)


def test_a_ledger_that_cannot_be_upgraded_is_left_whole_and_the_games_go_on(old):
    run_sql(old, "UPDATE drawings SET terms = '[]' WHERE id = 3")
    for command in (["preview", 1], ["print", 1]):
        assert "can't be upgraded" in kiosk(*command).err
    screen = kiosk_process(stdin=b"1\n3\n").out
    assert "The ledger is out of order" in screen
    assert "Let's play a dice game" in screen
    assert (format_of(old), query(old, "SELECT count(*) FROM tickets")) == (1, [(16,)])
