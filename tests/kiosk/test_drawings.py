"""Closing, results, winners and payments."""

import csv
import io
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from decimal import Decimal
from pathlib import Path
from random import Random
from threading import Barrier

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from drivers.clock import SystemClock
from kiosk.errors import Refused
from kiosk.ledger import claims, sales
from kiosk.ledger.paths import LedgerPaths
from kiosk.ledger.sqlite_ledger import SqliteLedger
from kiosk.lottery.codes import new_code
from kiosk.lottery.numbers import rows_of
from tests.support.commands import kiosk
from tests.support.rig import codes_on
from tests.support.shop import Shop

CLUB = """MAX_VAL = 30
NUM_NUMS = 4
[sales]
row_price = "2.00"
[prizes]
3 = "5.00"
4 = { pot = "100.00" }
"""


@pytest.fixture
def club(configure, rig, monkeypatch):
    configure(CLUB)
    seeds = iter(range(1798904084, 2**32, 1000))  # the first gives 7 16 18 22 and 6 14 18 21
    monkeypatch.setattr("random.SystemRandom.randint", lambda *_: next(seeds))
    return rig


def test_a_clubs_whole_week(club, configure, state_dir, tmp_path):
    winner, spoilt, loser = kiosk("print", 2, "--count", 3, "--json").records
    winning_code, spoilt_code, losing_code = codes_on(club.lines)
    assert kiosk("void", spoilt["number"], "--reason", "Torn").exit_code == 0
    assert kiosk("check", spoilt_code).exit_code == 1
    assert kiosk("check", winning_code, "--json").record["prize"] is None
    assert "still open" in kiosk("result", 1, 7, 16, 18, 22, "--yes").err

    sealed = kiosk("close", "--json", "--print").record
    assert (sealed["tickets"], sealed["voids"]) == (3, 1)
    assert sealed["seal"] in "".join(club.pieces[-1].lines)
    assert kiosk("close").exit_code == 1
    assert "is closed" in kiosk("void", loser["number"], "--reason", "Late").err
    assert "no result yet" in kiosk("pay", winning_code, "--yes").err

    configure(CLUB.replace("100.00", "7.00"))  # next week's pot is no concern of this drawing
    assert kiosk("print", 1, "--json").record["drawing"] == 2
    assert "--yes" in kiosk("result", 1, 7, 16, 18, 22).err
    assert kiosk("result", 1, "22,07", "16-18", "--yes").exit_code == 0
    won = kiosk("winners", 1, "--json").record
    assert (won["number"], won["matches"], won["prize"]) == (winner["number"], [4, 1], "100.00")

    assert kiosk("pay", winning_code).exit_code == 1
    assert kiosk("pay", "--yes", stdin=f"{winning_code}\r\n").exit_code == 0
    for code, why in (
        (winning_code, "already paid"),
        (spoilt_code, "void"),
        (losing_code, "nothing"),
    ):
        refused = kiosk("pay", code, "--yes")
        assert (refused.exit_code, why in refused.err) == (1, True)

    report = kiosk("report", 1, "--json").record
    expected = {"issued": 3, "void": 1, "value": "8.00", "prizes_paid": "100.00", "unpaid": "0.00"}
    assert expected.items() <= report.items()
    audit = kiosk("audit")
    assert (audit.exit_code, sealed["seal"] in audit.out) == (0, True)

    backup, before = tmp_path / "backup.db", kiosk("tickets", "--json").records
    assert kiosk("backup", backup).exit_code == 0
    assert "replaces nothing" in kiosk("backup", backup).err
    later = kiosk("print", 1, "--json").record
    for path in state_dir.glob("ledger.db*"):
        path.unlink()
    assert kiosk("restore", backup, "--yes").exit_code == 0
    assert kiosk("audit").exit_code == 0
    assert kiosk("tickets", "--json").records == [*before, later]
    assert f"Ticket {later['number']} printed" in (state_dir / "ledger.log").read_text()
    assert "already paid" in kiosk("pay", winning_code, "--yes").err
    assert kiosk("print", 1).exit_code == 0


def test_a_correction_needs_a_reason_lists_payments_and_shows_everywhere(club):
    number = kiosk("print", 2, "--json").record["number"]
    kiosk("close")
    kiosk("result", 1, "7 16 18 22", "--yes")
    kiosk("pay", *codes_on(club.lines), "--yes")
    assert "needs --reason" in kiosk("result", 1, "7 16 18 23", "--yes").err
    corrected = kiosk("result", 1, "7 16 18 23", "--yes", "--reason", "Misheard")
    assert f"ticket {number}, $100.00; it now wins $5.00" in corrected.out
    report = kiosk("report", "--json").record
    due, paid, over, unpaid = (
        Decimal(report[k]) for k in ("prizes_due", "prizes_paid", "overpaid", "unpaid")
    )
    assert (due, paid, over, unpaid) == (5, 100, 95, 0)
    for command in (["report"], ["report", "--csv"], ["audit"]):
        done = kiosk(*command)
        assert (done.exit_code, "Misheard" in done.out) == (0, True)


def test_a_number_whose_rows_won_but_was_never_sold_gets_nothing(club):
    kiosk("print", 1)
    kiosk("close")
    unsold = 30000000011
    kiosk("result", 1, *rows_of(unsold, 30, 4)[0], "--yes")
    assert kiosk("winners", 1, "--json").records == []
    assert kiosk("tickets", unsold).exit_code == 1
    assert kiosk("pay", unsold, "--yes").exit_code == 2
    assert kiosk("pay", new_code(Random(1)), "--yes").exit_code == 1


def test_free_text_is_neither_a_formula_nor_an_escape_code(club, state_dir):
    number = kiosk("print", 1, "--json").record["number"]
    reason = '=cmd|"x";\x1b[2J\x9b\nDROP TABLE tickets\udcff'
    assert kiosk("void", number, "--reason", reason).exit_code == 0
    (row,) = csv.DictReader(io.StringIO(kiosk("tickets", "--csv").out))
    assert row["void_reason"] == '\'=cmd|"x";?[2J??DROP TABLE tickets?'
    for text in (
        kiosk("tickets").out,
        kiosk("tickets", "--json").out,
        (state_dir / "ledger.log").read_text(),
    ):
        assert all(line.isprintable() and not line.startswith("DROP") for line in text.split("\n"))
    assert kiosk("void", number, "--reason", " ").exit_code == 2


def test_pin_credit_and_pause_from_the_command_line(club, state_dir):
    assert kiosk("pin", stdin="12\n").exit_code == 2
    assert kiosk("pin", stdin="918273645\n").exit_code == 0
    assert b"918273645" not in (state_dir / "ledger.db").read_bytes()
    assert [kiosk("credit", rows).exit_code for rows in (5, -6, 0)] == [0, 1, 2]
    kiosk("pause")
    assert "paused" in kiosk("print", 1).err
    kiosk("resume")
    assert kiosk("print", 3).exit_code == 0
    assert kiosk("credit", -1).out == "Credit is now $8.00 (4 rows).\n"


def test_of_several_payments_at_once_exactly_one_succeeds(club, state_dir):
    kiosk("print", 1)
    kiosk("close")
    kiosk("result", 1, "7 16 18 22", "--yes")
    (code,), together = codes_on(club.lines), Barrier(6)

    def pay(_):
        with closing(SqliteLedger(LedgerPaths(state_dir / "ledger.db"), SystemClock())) as ledger:
            claim = claims.claim_by_code(ledger, code)
            together.wait()
            try:
                claims.pay(ledger, claim, "test")
            except Refused:
                return False
            return True

    with ThreadPoolExecutor(6) as pool:
        assert sum(pool.map(pay, range(6))) == 1


@settings(max_examples=25)
@given(
    orders=st.lists(st.tuples(st.integers(1, 5), st.booleans()), min_size=1, max_size=15),
    winning=st.sets(st.integers(1, 7), min_size=3, max_size=3),
    prizes=st.dictionaries(
        st.integers(0, 3), st.tuples(st.integers(0, 10_000), st.booleans()), min_size=1
    ),
)
def test_winners_agree_with_a_brute_force_count(orders, winning, prizes):
    amounts = {
        m: {"pot": Decimal(c) / 100} if pot else Decimal(c) / 100 for m, (c, pot) in prizes.items()
    }
    with tempfile.TemporaryDirectory() as folder:
        shop = Shop(Path(folder), paced=False, max_val=7, num_nums=3, prizes=amounts)
        rows = []
        for draws, is_void in orders:
            ticket = shop.order(draws).ticket
            if is_void:
                sales.void(shop.ledger, ticket.number, "test", "test")
            else:
                rows += [(ticket.number, sum(n in winning for n in row)) for row in ticket.rows]
        shop.draw(winning)
        report = shop.report(1)
        found = {v.ticket.number: v.prize for v in claims.winners(shop.ledger, report.drawing)}
        shop.close()

    expected, on_offer = {}, 0
    for matches, (cents, is_pot) in prizes.items():
        numbers = [number for number, count in rows if count == matches]
        on_offer += cents * (bool(numbers) if is_pot else len(numbers))
        for number in numbers:
            expected[number] = expected.get(number, 0) + (
                cents // len(numbers) if is_pot else cents
            )
    assert found == {number: cents for number, cents in expected.items() if cents}
    payout = report.settlement.payout
    assert payout.total == sum(found.values()) == on_offer - payout.remainder
    assert report.valid_rows == len(rows)
