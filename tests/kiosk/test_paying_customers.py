"""Paying at the keypad, refunds, and the cash box as staff see it."""

import re
from contextlib import closing

import pytest

from drivers.simulator.cash_bus import CashFault
from drivers.simulator.machine import Fault
from kiosk.errors import Refused
from kiosk.ledger import credit, pausing
from kiosk.ledger.backup import back_up
from kiosk.ledger.cash import refunds
from kiosk.ledger.credit import Credit, credit_of
from kiosk.lottery.codes import in_fours
from tests.support.books import remove
from tests.support.commands import kiosk, start_kiosk
from tests.support.console import PIN, Console, staff_console
from tests.support.rig import CashRig, codes_on, wait_until
from tests.support.terminal import Terminal

PRICED = '[sales]\nrow_price = "2.00"\ncurrency = "€"\n'


@pytest.fixture
def console(booth):
    return Console(booth)


@pytest.fixture
def command(booth, monkeypatch):
    """`kiosk`, on the booth's ledger."""
    settings = {"STATE_DIR": booth.setup.settings.state_dir, "SALES__ROW_PRICE": 2}
    settings |= {"PRINTER__DRIVER": "serial", "PRINTER__DEVICE": "none", "SALES__CURRENCY": "€"}
    for name, value in settings.items():
        monkeypatch.setenv(f"KIOSK_{name}", str(value))
    return kiosk


def slip_code(booth):
    return booth.printer.codes[-1]


@pytest.mark.parametrize("size", [(80, 25), (40, 15)])
def test_a_coin_and_a_note_buy_three_rows_and_a_slip_for_the_rest(booth, size):
    console = Console(booth, *size)
    for words in ("No change given", "Coins €0.10, 0.20, 0.50, 1, 2", "Notes €5, 10, 20, 50"):
        assert words in console.text
    assert "Refund" not in console.text
    booth.pay(200)
    assert "Credit: €2.00 (1 row)" in console.text
    booth.pay(500)
    assert "Credit: €7.00 (3 rows)" in console.text
    console.enter(1, 3)
    assert "€1.00 is left. Press 0" in console.text
    console.enter(0)
    assert "take your slip for €1.00" in console.text

    ticket, slip = (piece.lines for piece in booth.printer.paper.cut_off)
    assert ("Price €6.00" in ticket, slip[0]) == (True, "NOT A TICKET")
    assert {"REFUND SLIP 1", "We owe you €1.00"} < set(slip)
    assert slip[-2] == f"Code {in_fours(slip_code(booth))}"
    box = booth.box
    assert (box.total, box.credit, box.owed, booth.findings()) == (700, Credit(), 100, [])
    assert slip_code(booth) not in booth.setup.paths.mirror.read_text()


def test_a_customer_may_choose_first_and_pay_slowly(booth, console):
    console.enter(1, 2)
    assert "That is €4.00. Pay the rest" in console.text
    for _ in range(4):
        booth.wait(45)
        booth.pay(100)
    console.enter(2)
    assert (len(booth.last_ticket.rows), booth.box.credit, booth.box.owed) == (2, Credit(), 0)


def test_cash_left_behind_becomes_a_slip_after_a_warning(booth, console):
    booth.pay(200)
    booth.wait(55)
    assert "your cash is refunded in" in console.text
    console.press("7")
    booth.wait(55)
    assert booth.box.owed == 0
    booth.wait(7)
    assert (booth.box.owed, "Credit: €0.00" in console.text) == (200, True)
    assert "We owe you €2.00" in booth.printer.paper.lines


def test_only_cash_is_refunded_and_it_is_spent_first(booth, console):
    credit.add_money(booth.ledger, 400, booth.terms, "test")
    booth.wait(100)
    console.enter(0)
    assert (booth.box.owed, "Please choose one of" in console.text) == (0, True)
    booth.pay(200, 100)
    console.enter(1, 1, 0)
    assert (booth.box.owed, booth.box.credit) == (100, Credit(400))


@pytest.mark.parametrize(("seconds_down", "is_kept"), [(5, True), (600, False)])
def test_after_a_restart_cash_waits_only_for_someone_who_may_be_there(booth, seconds_down, is_kept):
    booth.pay(200)
    booth.crash()
    booth.wait(seconds_down)
    booth.start()
    Console(booth)
    booth.wait(3)
    assert (booth.box.credit.cents, booth.box.owed) == ((200, 0) if is_kept else (0, 200))


def test_games_and_the_staff_menu_take_no_money_and_leave_the_credit_alone(booth):
    booth.pay(200)
    console = staff_console(booth)
    booth.pay(100)
    console.enter(0, 2, 50)
    booth.pay(100, 500)
    assert ("€2.00" in console.text, booth.bus.in_box) == (False, 200)
    console.press("*")
    booth.until_open()
    assert credit_of(booth.ledger) == Credit(200, cash=200)


def test_a_slip_is_scanned_back_into_credit_once(booth, console):
    booth.pay(500)
    console.enter(0)
    code = slip_code(booth)
    console.enter(code)
    assert ("€5.00 is back in your credit" in console.text, booth.box.owed) == (True, 0)
    console.enter(5, code)
    assert "Refund 1 went back into credit." in console.text
    console.enter(1, 2, 0)
    assert (booth.box.owed, booth.box.credit, booth.findings()) == (100, Credit(), [])


def test_a_slip_is_left_whole_when_it_could_not_be_spent(open_booth):
    booth = open_booth(cash={"max_credit": "6"})
    console = Console(booth)
    booth.pay(500)
    console.enter(0)
    booth.pay(200)
    console.enter(slip_code(booth))
    assert "too much credit" in console.text
    pausing.pause(booth.ledger, "test")
    booth.wait(2)
    console.enter(slip_code(booth))
    assert ("keep your slip for €5.00" in console.text, booth.box.owed) == (True, 500)
    console.enter(0)  # a pause stops no refund
    assert "We owe you €2.00" in booth.printer.paper.lines


@pytest.mark.parametrize("asks", [True, False])
def test_with_no_paper_the_debt_stays_for_staff_and_not_for_the_next_customer(
    booth, console, command, asks
):
    booth.pay(200)
    booth.printer.cause(Fault.PAPER_OUT)
    console.enter(0) if asks else booth.wait(62)
    assert ("We owe you €2.00" in console.text, "refund 1" in console.text) == (asks, asks)
    booth.printer.mend()
    booth.until_open()
    assert (booth.box.credit, booth.printer.codes) == (Credit(), [])
    assert "Refunds with no slip: 1\n  Refund 1: €2.00" in command("cash").out
    assert command("pay", "--refund", 1, "--yes").exit_code == 2
    assert (
        command("pay", "--refund", 1, "--reason", "x", "--yes").out == "Paid €2.00 for refund 1.\n"
    )
    assert command("pay", "--refund", 1, "--reason", "x", "--yes").exit_code == 1


def test_a_slip_that_comes_out_late_is_for_staff_alone_and_is_paid_once(booth, console, command):
    booth.pay(200)
    booth.printer.cause_after(Fault.PAPER_OUT, 60)
    console.enter(0)
    booth.wait(3)
    assert "Tell staff: refund 1" in console.text
    booth.printer.mend()
    booth.until_open()
    console.enter(slip_code(booth))
    assert ("take this slip to staff" in console.text, booth.box.owed) == (True, 200)
    paid = command("pay", slip_code(booth), "--yes")
    assert (paid.exit_code, "may not have reached its owner" in paid.err) == (0, True)
    assert "already paid" in command("pay", "--refund", 1, "--reason", "x", "--yes").err


def test_a_kill_at_any_step_of_a_refund_owes_the_money_exactly_once(booth):
    for steps in range(1, 60, 4):
        booth.pay(100)
        booth.loop.create_task(booth.seller.refund_cash("test"))
        booth.loop.run_steps(steps)
        booth.restart()
        booth.until_open()
        booth.refund()
        assert (booth.box.owed, booth.box.credit) == (booth.bus.in_box, Credit())
    with_slips = {refunds.with_code(booth.ledger, code).number for code in booth.printer.codes}
    without = {refund.number for refund in booth.box.without_slip}
    assert (with_slips | without, bool(without)) == (set(range(1, 16)), True)


def test_a_printed_slip_is_paid_only_on_its_code_and_only_once(booth, command):
    booth.pay(200)
    booth.refund()
    code = slip_code(booth)
    checked = command("check", code)
    assert (checked.exit_code, "a refund slip" in checked.err, "€2.00" in checked.err) == (1, 1, 1)
    assert "only on its code" in command("pay", "--refund", 1, "--reason", "x", "--yes").err
    stale = refunds.RefundClaim(refunds.with_number(booth.ledger, 1))
    assert command("pay", code, "--yes").exit_code == 0
    assert "already paid" in command("pay", code, "--yes").err
    with pytest.raises(Refused, match="already paid"):
        refunds.pay(booth.ledger, stale, "a second clerk")
    money = "taken 2.00 = spent 0.00 + credit 0.00 + owed 0.00 + handed back 2.00"
    assert money in command("audit").out


def test_after_lost_records_an_older_slip_needs_staff(booth, tmp_path):
    booth.pay(200)
    booth.refund()
    back_up(booth.ledger, tmp_path / "backup.db")
    booth.crash()
    booth.ledger.close()
    remove(booth.setup.paths.database.parent, "ledger.db*", "ledger.jsonl")
    booth.restore(tmp_path / "backup.db")
    booth.start()
    with pytest.raises(Refused, match="only staff"):
        refunds.return_to_credit(booth.ledger, refunds.with_number(booth.ledger, 1), 5000, "test")


def test_when_the_devices_fail_the_screen_says_so_and_staff_still_sell(booth):
    booth.bus.cause(CashFault.POWER_OFF)
    booth.wait(3)
    console = staff_console(booth)
    assert "has stopped answering. Check its power" in console.text
    console.enter(9, 2, 1)
    assert booth.last_ticket.state == "printed"
    assert "Coins and notes are out of order Please pay staff" in console.text
    console.enter(1)
    assert "Please pay staff first" in console.text


@pytest.mark.parametrize("typed", [["7.5"], ["7", "50"], ["x", "-1", "7.50"]])
def test_staff_empty_the_box_at_the_keypad(booth, typed):
    booth.pay(200, 500)
    booth.coins.swallow(booth.coins.piece_worth(50))
    booth.wait(1)
    console = staff_console(booth)
    assert "1 cash incident" in console.text
    console.enter(16)
    for words in ("1 x €5.00 note €5.00", "In the box €7.00", "may have kept money"):
        assert words in console.text
    console.enter(1, *typed)
    assert "Expected €7.00 Counted €7.50 Over €0.50" in console.text
    console.enter(1, 1)
    assert (booth.box.total, booth.incidents, booth.box.last_emptying.counted) == (0, [], 750)
    assert "Over €0.50" in " ".join(" ".join(booth.printer.paper.lines).split())


def test_staff_pay_refunds_at_the_keypad(booth):
    booth.pay(200)
    booth.refund()
    booth.pay(100)
    booth.printer.cause(Fault.COVER_OPEN)
    booth.refund()
    console = staff_console(booth)
    console.enter(4, slip_code(booth), 1)
    assert "Hand over €2.00 for refund 1" in console.text
    console.enter(9, PIN, 16, 2, 2, 1, 1)
    assert ("Hand over €1.00 for refund 2" in console.text, booth.box.owed) == (True, 0)


def test_the_cash_command_and_the_periods_report(booth, command):
    booth.pay(200, 200, 500)
    booth.order(3, on_credit=True)
    booth.coins.log(0, 17)
    booth.refund()
    booth.until_open()
    booth.pay(50)
    box = command("cash", "--json").record
    assert (box["in_box"], box["credit"], box["owed"]) == ("9.50", "0.50", "3.00")
    assert {"medium": "coins", "value": "2.00", "count": 2} in box["pieces"]
    assert [incident["kind"] for incident in box["incidents"]] == ["fraud"]
    assert command("cash", "--counted", "-1").exit_code == 2
    emptied = command("cash", "--counted", "9", "--json").record
    assert (emptied["in_box"], emptied["expected"], emptied["difference"]) == (
        "0.00",
        "9.50",
        "-0.50",
    )

    booth.go_to("2199-03-02 09:00")
    booth.pay(100)
    fields = ("inserted", "counted", "short", "in_box", "owed", "incidents")
    for period, expected in (
        (["--to", "2199-03-01"], ["9.50", "9.00", "0.50", "0.00", "3.00", 1]),
        (["--from", "2199-03-02"], ["1.00", "0.00", "0.00", "1.00", "3.00", 0]),
    ):
        total = command("report", *period, "--json").records[-1]
        assert [total[field] for field in fields] == expected
    report = " ".join(command("report", "--from", "2000-01-01").out.split())
    for words in ("Put in €10.50", "Short €0.50", "counted €9.00, expected €9.50", "fraud"):
        assert words in report
    assert "inserted 10.50 = in box 1.00 + counted 9.00 + short 0.50" in command("audit").out


def test_without_cash_nothing_speaks_of_it(shop):
    shop.order()
    console = staff_console(shop)
    kiosk("print", 1)
    said = [
        kiosk(*words).out for words in (["audit"], ["doctor"], ["report", "--to", "2199-01-01"])
    ]
    assert not re.search(r"(?i)\b(cash|coins?|owed 0)\b", " ".join([console.text, *said]))
    assert "never had a coin acceptor" in kiosk("cash", "--counted", 5).err


@pytest.mark.parametrize(
    ("settings", "exit_code", "words"),
    [
        (
            'country = "eu"',
            0,
            "simple checksum) takes 0.10 0.20 0.50 1.00 2.00, and refuses CH200A",
        ),
        ('country = "EU"\n[printer]\nstatus = false', 0, "taken even when there is no paper"),
        ('country = "GB"', 1, "has no money of cash.country (it has CH, EU, not GB). Change"),
    ],
)
def test_doctor_reports_what_is_on_the_line(configure, tmp_path, settings, exit_code, words):
    with closing(CashRig(tmp_path / "cash")) as cash:
        cash.device.attached.pop()
        configure(f'{PRICED}[cash]\ndevice = "{cash.path}"\n{settings}')
        done = kiosk("doctor")
        assert (done.exit_code, words in done.out, cash.would_take(200)) == (exit_code, True, False)


def test_the_demo_opens_no_real_port(configure):
    configure(f'{PRICED}[cash]\ndevice = "/dev/null"\ncountry = "EU"')
    assert "the demo takes no real money" in kiosk("doctor").out


@pytest.mark.processes
def test_the_real_program_sells_for_the_simulators_money(configure, rig, tmp_path):
    configure(f'{PRICED}[cash]\ndevice = "{tmp_path / "cash"}"\ncountry = "EU"')
    with start_kiosk("simulate", tmp_path / "cash", "--cash") as simulator:
        try:
            simulator.stderr.readline()
            with Terminal() as terminal:
                terminal.sees("Coins €0.10", "Notes €5")
                print("xdf", file=simulator.stdin, flush=True)
                assert re.search("ok +cash +The coin acceptor", kiosk("doctor").out)
                terminal.sees("Credit: €7.00")
                terminal.press("1\r3\r")
                terminal.sees("€1.00 is left")
                terminal.press("0\r")
                terminal.sees("take your slip")
                terminal.process.terminate()
                assert terminal.exit_code() == 0
            said = simulator.communicate("iq")[1]
        finally:
            simulator.kill()
    assert ("a foreign coin came back" in said, "the box holds 7.00" in said) == (True, True)
    assert kiosk("pay", codes_on(rig.lines)[1], "--yes").out == "Paid €1.00 for refund 1.\n"
    assert kiosk("cash", "--json").record["in_box"] == "7.00"


def test_the_dummy_takes_coins_from_the_keyboard(configure, start_console):
    configure(f'{PRICED}[cash]\ndevice = "Dummy"')
    console = start_console("Coins €0.10")
    print("d", file=console.stdin, flush=True)
    wait_until(lambda: "Credit: €2.00" in console.stdout.readline(), pause=0)
    assert "Please take ticket" in console.communicate("1\n1\n")[0]
