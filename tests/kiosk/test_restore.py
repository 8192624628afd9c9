"""Whatever happens to the ledger, what is on paper comes back while a mirror survives."""

import os
import shutil
from itertools import count

import pytest

from kiosk.errors import LedgerFault
from kiosk.ledger.states import State
from tests.support.books import forge, remove, tables_of
from tests.support.commands import kiosk
from tests.support.rig import codes_on
from tests.support.terminal import Terminal

CERTAIN_WIN = 'MAX_VAL = 1\nNUM_NUMS = 1\n[sales]\nrow_price = 1\n[prizes]\n1 = "5"'


def books_now():
    return [kiosk(command, "--json").records for command in ("tickets", "report")]


@pytest.fixture
def backup(rig, configure, tmp_path):
    """Made after drawing 1. Then its winner is paid, 2 is sold and closed, and 3 is begun."""
    configure(CERTAIN_WIN)
    for command in ("print 1", "close", "result 1 1 --yes", f"backup {tmp_path}/backup.db"):
        kiosk(*command.split())
    kiosk("pay", *codes_on(rig.lines), "--yes")
    for command in ("print 2", "close", "print 3", "credit 4"):
        kiosk(*command.split())
    return tmp_path / "backup.db"


@pytest.fixture
def stick(tmp_path, monkeypatch):
    monkeypatch.setenv("KIOSK_MIRROR_DIR", str(tmp_path / "stick"))
    (tmp_path / "stick").mkdir()
    return tmp_path / "stick"


@pytest.mark.parametrize(
    "slip",
    [
        ": > ledger.db",
        "rm ledger.db-wal",
        "rm ledger.db-wal ledger.db-shm",
        ": > ledger.db-wal",
        "rm ledger.db*",
        "cp ../../backup.db . && mv backup.db ledger.db",
    ],
)
@pytest.mark.processes
def test_a_slip_under_the_console_stops_sales_and_a_restore_brings_all_back(
    backup, rig, state_dir, start_console, slip
):
    console = start_console()
    for command in ("print 1", "close", "print 2"):
        kiosk(*command.split())
    before, on_paper = books_now(), rig.numbers
    os.system(f"cd {state_dir} && {slip}")
    print("1\n1", file=console.stdin, flush=True)
    answer = next(line for line in console.stdout if "The ledger" in line or "Please take" in line)
    assert "The ledger" in answer
    refused = kiosk("print", 1)
    assert (refused.exit_code, "`kiosk restore`" in refused.err) == (1, True)
    assert rig.numbers == on_paper

    assert kiosk("restore", "--yes").exit_code == 0
    assert books_now() == before
    assert kiosk("print", 1, "--json").record["drawing"] == 4  # through the same console
    assert (console.poll(), kiosk("audit").exit_code) == (None, 0)


def test_a_ticket_is_in_the_mirror_before_any_of_it_is_on_paper(shop):
    shop.order()
    shop.wait(1)
    order = shop.start_order()
    shop.wait(0.2)
    os.truncate(shop.setup.paths.database, 0)
    assert shop.run(order).fault
    with pytest.raises(LedgerFault, match="damaged"):
        shop.order()
    shop.restore()
    assert shop.seconds_until_selling() <= 2
    assert [ticket.number for ticket in shop.tickets] == shop.printer.ticket_numbers
    assert shop.last_ticket.state is State.PRINTED


def test_a_rebuilt_ledger_equals_the_original_and_nothing_is_deleted(shop):
    shop.draw(shop.order().ticket.rows[0])
    before, folder = tables_of(shop.ledger), shop.setup.paths.database.parent
    shop.restore()
    assert tables_of(shop.ledger) == before
    assert {"ledger.db", "ledger.jsonl"} <= {p.name for p in folder.glob("ledger.set-aside-*/*")}


@pytest.mark.parametrize("by_hand", [False, True])
def test_an_old_backup_loses_nothing_while_the_mirror_survives(backup, rig, state_dir, by_hand):
    before = books_now()
    remove(state_dir, "ledger.db*")
    if by_hand:
        shutil.copy(backup, state_dir / "ledger.db")
        for command in (["print", 1], ["pay", codes_on(rig.lines)[0], "--yes"], ["tickets"]):
            assert "lacks records that its mirror has" in kiosk(*command).err
    done = kiosk("restore", *([] if by_hand else [backup]), "--yes")
    assert (done.exit_code, "Only" in done.out, "missing" in done.out) == (0, False, False)
    assert books_now() == before
    assert "already paid" in kiosk("pay", codes_on(rig.lines)[0], "--yes").err
    assert kiosk("print", 1, "--json").record["drawing"] == 3
    assert kiosk("credit", -1).out == "Credit is now $3.00 (3 rows).\n"


@pytest.mark.parametrize(("options", "drawing"), [([], 1001), (["--drawing", 4], 4)])
@pytest.mark.parametrize("by_hand", [False, True])
def test_with_no_mirror_staff_are_told_and_no_drawing_number_is_reused(
    backup, rig, state_dir, by_hand, options, drawing
):
    shutil.rmtree(state_dir)
    if by_hand:
        state_dir.mkdir()
        shutil.copy(backup, state_dir / "ledger.db")
    else:
        told = kiosk("restore", backup, "--yes").out
        for words in ("Only", "ticket", "whatever happened after that is missing", "--drawing N"):
            assert words in told
    refused = kiosk("print", 1)
    assert (refused.exit_code, "without its records from after" in refused.err) == (1, True)
    assert "If it was paid since then" in kiosk("pay", codes_on(rig.lines)[0]).err
    assert "is past" in kiosk("resume", "--drawing", 1).err
    assert kiosk("resume", *options).out == f"Sales go on in drawing {drawing}.\n"
    assert kiosk("print", 1, "--json").record["drawing"] == drawing
    audit = kiosk("audit")
    assert (audit.exit_code, "without any records from after" in audit.out) == (0, True)


@pytest.mark.parametrize(("options", "sealed"), [([], True), (["--drawing", 3], False)])
def test_a_drawing_that_was_open_in_the_backup_goes_on_only_if_staff_say_so(
    backup, state_dir, tmp_path, options, sealed
):
    kiosk("backup", tmp_path / "later.db")
    shutil.rmtree(state_dir)
    kiosk("restore", tmp_path / "later.db", "--yes")
    kiosk("resume", *options)
    assert kiosk("print", 1, "--json").record["drawing"] == (1003 if sealed else 3)
    assert bool(kiosk("report", 3, "--json").record["seal"]) == sealed


def test_a_new_machine_is_restored_from_the_stick(stick, backup, rig, state_dir):
    before = books_now()
    shutil.rmtree(state_dir)
    assert "`kiosk restore`" in kiosk("print", 1).err
    done = kiosk("restore", "--yes")
    assert f"Only {stick}/ledger.jsonl holds these" in done.out
    assert f"ticket {rig.numbers[0]} paid 5.00" in done.out
    assert books_now() == before
    assert kiosk("print", 1).err == ""
    assert (stick / "ledger.jsonl").read_text() == (state_dir / "ledger.jsonl").read_text()


@pytest.mark.parametrize("stick_comes_late", [False, True])
@pytest.mark.processes
def test_an_old_image_of_the_whole_disk_is_shown_up_by_the_stick(
    stick, backup, rig, state_dir, tmp_path, stick_comes_late
):
    shutil.copytree(state_dir, tmp_path / "image")
    for command in ("close", "result 3 1 --yes", f"pay {codes_on(rig.lines)[2]} --yes"):
        assert kiosk(*command.split()).exit_code == 0
    before = books_now()
    shutil.copytree(tmp_path / "image", state_dir, dirs_exist_ok=True)
    if stick_comes_late:
        stick.rename(tmp_path / "pocket")
    with Terminal() as terminal:
        if stick_comes_late:
            terminal.sees("Printer ready")
            kiosk("resume")
            (tmp_path / "pocket").rename(stick)
        terminal.sees("Sales stopped. The ledger is out of order")
        assert "`kiosk restore`" in kiosk("close").err
        assert "paid 15.00" in kiosk("restore", "--yes").out
        terminal.sees("Printer ready")
    assert books_now() == before


def test_a_blank_ledger_gives_way_but_one_with_sales_does_not(backup, state_dir, tmp_path):
    before, copy = books_now(), shutil.copy(state_dir / "ledger.jsonl", tmp_path)
    shutil.rmtree(state_dir)
    kiosk("pin", stdin="2468")
    assert kiosk("restore", copy, "--yes").exit_code == 0
    assert books_now() == before

    shutil.rmtree(state_dir)
    number = kiosk("print", 1, "--json").record["number"]
    refused = kiosk("restore", copy, "--yes")
    assert (refused.exit_code, "another ledger's" in refused.err) == (1, True)
    assert kiosk("tickets", "--json").record["number"] == number


@pytest.mark.parametrize("has_sold_on", [False, True])
def test_a_mirror_that_turns_up_after_a_restore(backup, rig, state_dir, tmp_path, has_sold_on):
    before, copy = books_now(), shutil.copy(state_dir / "ledger.jsonl", tmp_path)
    shutil.rmtree(state_dir)
    kiosk("restore", backup, "--yes")
    kiosk("resume")
    if has_sold_on:
        kiosk("print", 1)
        before = books_now()
    told = kiosk("restore", copy, "--yes").out
    assert books_now() == before
    assert ("are left out" in told) == has_sold_on
    assert f"ticket {rig.numbers[1]} sold in drawing 2" in told


def test_what_was_added_on_the_stick_is_listed_and_needs_a_yes(stick, backup, state_dir):
    def add_credit(events):
        events.append(events[-1] | {"body": {"kind": "credit", "cents": 99900, "rows": 0}})

    forge(stick / "ledger.jsonl", add_credit)
    ledger = (state_dir / "ledger.db").read_bytes()
    done = kiosk("restore")
    (listed,) = [line for line in done.out.splitlines() if line.startswith("  ")]
    assert (done.exit_code, "credit changed by 999.00" in listed) == (1, True)
    with Terminal("restore") as terminal:
        terminal.sees("999.00", "[y/N]")
        terminal.press("n\r")
        assert terminal.exit_code() == 1
    assert (state_dir / "ledger.db").read_bytes() == ledger
    assert not list(state_dir.glob("*draft*"))


def test_one_source_fills_a_hole_in_another(backup, state_dir):
    before, mirror = books_now(), state_dir / "ledger.jsonl"
    lines = mirror.read_text().splitlines(True)
    mirror.write_text("".join([lines[0], "\0" * 50, lines[2].replace("T1", "T2"), *lines[4:]]))
    remove(state_dir, "ledger.db*")
    alone = kiosk("restore").out
    assert "has 0 tickets" in alone
    assert "are left out" in alone
    assert "is missing" in alone
    assert "missing" not in kiosk("restore", backup, "--yes").out
    assert books_now() == before


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: "\ufeff" + text,
        lambda text: text.replace("\n", "\r\n"),
        lambda text: "\n" + text.replace("\n", "\n\n"),
        str.rstrip,
    ],
)
def test_a_mirror_as_people_save_it_reads_like_a_clean_one(backup, state_dir, tmp_path, saved):
    before, mirror = books_now(), state_dir / "ledger.jsonl"
    text = saved(mirror.read_text()).encode()
    mirror.write_bytes(text)
    assert [kiosk("pause").exit_code, kiosk("audit").exit_code] == [0, 0]
    (tmp_path / "COPY.TXT").write_bytes(text)
    shutil.rmtree(state_dir)
    assert "paused" not in kiosk("restore", tmp_path / "COPY.TXT", "--yes").out
    assert books_now() == before


def from_a_newer_release(path, mirror):
    shutil.copy(mirror, path)
    forge(path, lambda events: events.append(events[-1] | {"body": {"kind": "novel"}}))


@pytest.mark.parametrize(
    ("make", "complaint"),
    [
        (lambda path, _: None, "is not a file"),
        (lambda path, _: path.mkdir(), "is not a file"),
        (lambda path, _: path.touch(), "can't be used as a backup or a mirror"),
        (lambda path, _: path.write_bytes(os.urandom(200_000)), "can't be used as a backup"),
        (lambda path, _: path.write_bytes(b"SQLite format 3\0" * 999), "can't be used as a backup"),
        (from_a_newer_release, "upgrade lottery-kiosk"),
    ],
)
def test_a_useless_file_is_refused_and_nothing_changes(
    backup, state_dir, tmp_path, make, complaint
):
    make(tmp_path / "file", state_dir / "ledger.jsonl")
    done = kiosk("restore", tmp_path / "file", "--yes")
    assert (done.exit_code, complaint in done.err) == (1, True)
    assert not list(state_dir.glob("*set-aside*"))


def test_a_reformatted_mirror_is_refused_for_what_it_is(backup, state_dir, tmp_path):
    (tmp_path / "copy").write_text((state_dir / "ledger.jsonl").read_text().replace('":', '": '))
    shutil.rmtree(state_dir)
    assert "edited or reformatted" in kiosk("restore", tmp_path / "copy", "--yes").err


def test_with_nothing_to_restore_from_no_ledger_is_made(state_dir):
    assert "Name a backup" in kiosk("restore", "--yes").err
    assert not state_dir.exists()


def test_a_restore_cut_short_at_any_step_can_be_run_again(backup, state_dir, monkeypatch):
    before, rename = books_now(), os.rename
    for step in count():
        steps_left = iter(range(step))

        def rename_or_die(*names, steps_left=steps_left):
            if next(steps_left, None) is None:
                raise KeyboardInterrupt
            rename(*names)

        with monkeypatch.context() as patch:
            patch.setattr("os.rename", rename_or_die)
            if kiosk("restore", "--yes").exit_code == 0:
                break
        seen = kiosk("tickets", "--json")
        assert seen.exit_code == 1 or seen.records == before[0]
        assert "paused" not in kiosk("restore", "--yes").out
        assert books_now() == before
    assert step == 5
