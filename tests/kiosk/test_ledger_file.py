"""A ledger that can't be trusted stops sales, and is never replaced."""

import os
import sqlite3
from types import SimpleNamespace

import pytest

from kiosk.errors import LedgerFault
from kiosk.ledger import pausing
from kiosk.ledger.backup import back_up
from kiosk.ledger.states import State
from tests.support.books import query, remove, run_sql
from tests.support.commands import kiosk, kiosk_process
from tests.support.console import Console


def from_a_newer_release(path):
    run_sql(path, "PRAGMA user_version = 3")


@pytest.mark.parametrize(
    ("spoil", "complaint"),
    [
        (lambda path: path.write_bytes(b""), "empty, damaged or no ledger"),
        (lambda path: path.write_bytes(b"junk" * 5000), "is damaged"),
        (lambda path: path.write_bytes(path.read_bytes()[:4096] + b"\xff" * 99_000), "is damaged"),
        (lambda path: path.write_bytes(path.read_bytes()[:-4096] + b"\xff" * 4096), "is damaged"),
        (from_a_newer_release, "from a newer release"),
    ],
)
def test_a_spoilt_ledger_is_refused_untouched(rig, state_dir, spoil, complaint):
    kiosk("print", 1)
    path = state_dir / "ledger.db"
    spoil(path)
    spoilt = path.read_bytes()
    for command in (["print", 1], ["audit"], ["doctor"], ["backup", state_dir / "copy.db"]):
        done = kiosk(*command)
        assert done.exit_code == 1
        assert complaint in done.err + done.out
    assert (path.read_bytes(), len(rig.numbers)) == (spoilt, 1)


def test_the_console_says_so_and_the_games_go_on(state_dir):
    state_dir.mkdir(parents=True)
    (state_dir / "demo.db").write_bytes(b"junk" * 5000)
    done = kiosk_process(stdin=b"1\n3\n")
    assert "Sorry, no tickets just now. The ledger is out of order." in done.out
    assert "Let's play a dice game" in done.out


def test_a_read_only_ledger_stops_sales_until_it_can_be_written(shop, monkeypatch):
    shop.order()
    connect = sqlite3.connect
    with monkeypatch.context() as patch:  # permissions wouldn't stop root
        patch.setattr(
            "sqlite3.connect", lambda at, *a, **k: connect(at.replace("=rw", "=ro"), *a, **k)
        )
        shop.restart()
        console = Console(shop)
        assert "Sales stopped. The ledger is out of order" in console.text
        assert "is read-only" in shop.seller.status.staff_words
        with pytest.raises(LedgerFault):
            shop.order()
    assert shop.seconds_until_selling() <= 2
    shop.order()
    assert len(shop.printer.ticket_numbers) == 2


def test_a_ledger_that_cannot_grow_issues_nothing_it_cannot_record(shop):
    shop.order()
    shop.sellers_ledger.row("PRAGMA max_page_count = 1")  # SQLite's own "disk full"
    try:
        while not (complaint := shop.order().fault):
            pass
    except LedgerFault as fault:
        complaint = str(fault)
    assert "disk is full" in complaint
    shop.wait(2)
    shop.assert_rules_hold()
    assert shop.printer.ticket_numbers == [ticket.number for ticket in shop.tickets]


def test_sales_stop_before_the_disk_is_quite_full(shop, monkeypatch):
    monkeypatch.setattr("shutil.disk_usage", lambda _: SimpleNamespace(free=100_000))
    with pytest.raises(LedgerFault, match="disk is full"):
        shop.order()
    assert shop.printer.paper.lines == []


def test_a_confirmation_that_could_not_be_recorded_is_recorded_later(shop):
    order = shop.start_order()
    shop.wait(0.5)
    path = shop.setup.paths.database
    path.rename(path.with_name("away"))
    assert shop.run(order).fault
    path.with_name("away").rename(path)
    assert shop.seconds_until_selling() <= 2
    assert shop.last_ticket.state is State.PRINTED


def test_a_ledger_deleted_under_a_running_kiosk_is_not_sold_into_or_made_anew(shop):
    shop.order()
    shop.setup.paths.database.unlink()
    for _ in range(2):
        with pytest.raises(LedgerFault):
            shop.order()
    assert not shop.setup.paths.database.exists()


def test_a_ledger_replaced_under_a_running_kiosk_is_not_sold_into(shop, tmp_path):
    shop.order()
    back_up(shop.ledger, tmp_path / "copy.db")
    (tmp_path / "copy.db").rename(shop.setup.paths.database)
    with pytest.raises(LedgerFault, match="replaced while in use"):
        shop.order()
    assert len(shop.printer.ticket_numbers) == 1


@pytest.mark.parametrize("version", [1, 3])
def test_the_format_is_checked_in_every_write(shop, version):
    shop.order()
    run_sql(shop.setup.paths.database, f"PRAGMA user_version = {version}")
    for write in (shop.order, shop.ledger.prove_usable, lambda: pausing.pause(shop.ledger, "test")):
        with pytest.raises(LedgerFault):
            write()
    assert query(shop.setup.paths.database, "PRAGMA user_version") == [(version,)]


@pytest.mark.parametrize("command", ["print 1", "credit 1", "tickets", "audit", "doctor", "close"])
def test_a_deleted_ledger_is_never_started_afresh(rig, state_dir, command):
    kiosk("print", 1)
    remove(state_dir, "ledger.db*")
    done = kiosk(*command.split())
    assert (done.exit_code, "`kiosk restore`" in done.err + done.out) == (1, True)
    assert not (state_dir / "ledger.db").exists()


def test_an_audit_of_nothing_is_refused():
    done = kiosk("audit")
    assert (done.exit_code, done.out, "kiosk restore" in done.err) == (1, "", True)


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a file away")
def test_root_leaves_only_files_that_the_folders_owner_can_open(state_dir):
    state_dir.mkdir(parents=True)
    os.chown(state_dir, 4321, 4321)
    for command in (["print", 1], ["close"], ["restore", "--yes"]):
        assert kiosk(*command).exit_code == 0
    assert {path.stat().st_uid for path in state_dir.rglob("*")} == {4321}


def test_a_backup_is_of_one_moment_though_sales_go_on(shop, monkeypatch, tmp_path):
    def sell_between_steps(_):
        assert len(shop.tickets) < 100, "the copy keeps starting again"
        shop.order()

    shop.order()
    monkeypatch.setattr("kiosk.ledger.backup._PAGES_AT_A_TIME", 5)
    monkeypatch.setattr("kiosk.ledger.backup.sync", sell_between_steps)
    back_up(shop.ledger, tmp_path / "copy.db")
    assert query(tmp_path / "copy.db", "SELECT count(*) FROM tickets") == [(1,)]
    assert len(shop.tickets) > 3
