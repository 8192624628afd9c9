"""Credit, refunds and payments: each cent is somewhere, and moves once."""

import subprocess

import pytest

from kiosk.errors import Refused
from kiosk.ledger import claims
from kiosk.ledger.accounts import Account, balance
from tests.support.commands import KIOSK, kiosk, kiosk_process
from tests.support.rig import codes_on

PRICED = "[sales]\nrow_price = {}"
CERTAIN_WIN = 'MAX_VAL = 1\nNUM_NUMS = 1\n[sales]\nrow_price = 1\n[prizes]\n1 = "5"'
SMALL_GAME = {"max_val": 9, "num_nums": 3, "prizes": {2: "33.33", 3: "1000"}}


def test_credit_is_money_and_does_not_grow_with_the_price(configure):
    configure(PRICED.format(1))
    assert kiosk("credit", 5).out == "Credit is now $5.00 (5 rows).\n"
    configure(PRICED.format(10))
    assert "There is too little credit" in kiosk_process(stdin=b"1\n").out
    assert kiosk("credit", "--amount", "7.5").out == "Credit is now $12.50 (1 row).\n"
    screen = kiosk_process(stdin=b"1\n2\n1\n1\n").out
    assert "credit for only 1 row" in screen
    assert "Credit: $2.50 (0 rows)" in screen
    assert "only $2.50 of credit" in kiosk("credit", "--amount", "-2.51").err
    assert kiosk("credit", "--amount", "-2.50").exit_code == 0
    assert "taken 12.50 = spent 10.00 + credit 0.00 + handed back 2.50" in kiosk("audit").out


def test_rows_are_priced_by_the_drawing_on_sale(rig, configure):
    configure(PRICED.format(1))
    kiosk("print", 1)
    configure(PRICED.format(10))
    assert kiosk("credit", 2).out == "Credit is now $2.00 (2 rows).\n"


def test_with_no_price_credit_is_rows_which_a_later_price_does_not_turn_into_money(configure):
    configure("[sales]\nrequire_credit = true")
    assert kiosk("credit", 5).out == "Credit is now 5 rows.\n"
    assert kiosk("credit", "--amount", 5).exit_code == 2
    assert "Credit: 2 rows" in kiosk_process(stdin=b"1\n3\n").out
    number = kiosk("tickets", "--json").record["number"]
    assert "3 rows went back" in kiosk("void", number, "--reason", "Torn", "--credit").out
    configure(PRICED.format(10))
    assert "There is no credit" in kiosk_process(stdin=b"1\n").out
    assert "Credit of 5 rows can't be spent" in kiosk("doctor").out


@pytest.mark.parametrize(
    "arguments", ["", "0", "1 --amount 1", "--amount 0", "--amount 1,50", "--amount 100001"]
)
def test_bad_credit_changes_nothing(configure, arguments):
    configure(PRICED.format(1))
    assert kiosk("credit", *arguments.split()).exit_code == 2
    assert kiosk("credit", 1).out == "Credit is now $1.00 (1 row).\n"


@pytest.mark.parametrize(
    ("options", "refunded", "credited", "credit"),
    [([], "6.00", "0.00", "4.00"), (["--credit"], "0.00", "6.00", "10.00")],
)
def test_a_void_tickets_money_is_refunded_or_returns_to_credit(
    configure, options, refunded, credited, credit
):
    configure(PRICED.format(2))
    kiosk("credit", 5)
    kiosk_process(stdin=b"1\n3\n")
    kiosk("void", kiosk("tickets", "--json").record["number"], "--reason", "Torn", *options)
    report = kiosk("report", "--json").record
    assert (report["value"], report["refunded"], report["credited"]) == ("0.00", refunded, credited)
    assert f"10.00 = spent 0.00 + credit {credit} + handed back {refunded}" in kiosk("audit").out


def two_of(row):
    return [*row[:2], next(number for number in range(1, 10) if number not in row)]


def test_after_a_correction_the_rest_is_paid_once(open_shop):
    shop = open_shop(**SMALL_GAME)
    (row,), (code,) = shop.order(1).ticket.rows, shop.printer.codes
    shop.draw(two_of(row))
    claims.pay(shop.ledger, claims.claim_by_code(shop.ledger, code), "test")
    shop.draw(row, reason="Misheard")
    rest = claims.claim_by_code(shop.ledger, code)
    assert rest.verdict.owed == 966_67
    for _ in range(2):  # the same payment again is harmless
        claims.pay(shop.ledger, rest, "test")
    with pytest.raises(Refused, match=r"already paid \$1000\.00"):
        claims.claim_by_code(shop.ledger, code)
    assert shop.last_ticket.paid == balance(shop.ledger, Account.PRIZES_PAID) == 1000_00
    assert shop.findings() == []


def test_a_payment_agreed_before_a_correction_is_refused(open_shop):
    shop = open_shop(**SMALL_GAME)
    (row,) = shop.order(1).ticket.rows
    shop.draw(row)
    agreed = claims.claim_by_code(shop.ledger, *shop.printer.codes)
    shop.draw(two_of(row), reason="Misheard")
    with pytest.raises(Refused, match="just been corrected"):
        claims.pay(shop.ledger, agreed, "test")
    assert shop.last_ticket.paid is None


def test_with_no_prizes_nothing_says_no_prize_and_the_best_tickets_are_listed(configure):
    configure(PRICED.format(1))
    paper = kiosk("print", 2, "--count", 3).out
    best = kiosk("tickets", "--json").records[1]
    kiosk("close")
    kiosk("result", 1, *best["rows"][1], "--yes")
    winner = kiosk("winners", 1, "--json").record
    assert (winner["number"], winner["matches"][1], winner["prize"]) == (best["number"], 6, None)
    for code in codes_on([paper]):
        assert "No prize" not in kiosk("check", code).out
        assert "no [prizes]" in kiosk("pay", code, "--yes").err
    doctor = kiosk("doctor")
    assert (doctor.exit_code, "warn prizes" in doctor.out) == (0, True)


@pytest.mark.processes
def test_every_change_whose_output_fails_exits_with_4_and_is_made_once(rig, configure, tmp_path):
    def unheard(*command, stdin=b""):
        with open("/dev/full", "w") as full:
            arguments = [*KIOSK, *map(str, command)]
            return subprocess.run(arguments, input=stdin, stdout=full, stderr=full).returncode

    configure(CERTAIN_WIN)
    assert [unheard("credit", 5), unheard("print", 1), unheard("print", 2)] == [4] * 3
    assert unheard("void", rig.numbers[1], "--reason", "Torn") == 4
    assert [unheard("close"), unheard("close"), unheard("result", 1, 1, "--yes")] == [4, 1, 4]
    assert [unheard("pay", codes_on(rig.lines)[0], "--yes") for _ in range(2)] == [4, 1]
    assert [unheard("pause"), unheard("resume"), unheard("pin", stdin=b"2468")] == [4] * 3
    assert [unheard("backup", tmp_path / "copy.db"), unheard("restore", "--yes")] == [4, 1]
    audit = kiosk("audit").out
    assert "taken 8.00 = spent 1.00 + credit 5.00 + handed back 2.00. Prizes 5.00." in audit
    assert "restored" not in audit


def test_a_command_with_its_output_closed_still_works():
    assert subprocess.run(["sh", "-c", '"$@" >&- 2>&- <&-', "sh", *KIOSK, "pause"]).returncode == 0
    assert "paused" in kiosk("print", 1).err
