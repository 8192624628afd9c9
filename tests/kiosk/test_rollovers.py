"""Rollovers from one drawing to the next, through the ledger and the commands."""

import csv
import io
import time
from datetime import date, datetime, timedelta
from decimal import Decimal

import pytest

from config.loader import load_settings
from drivers.clock import SystemClock
from kiosk.errors import Refused
from kiosk.ledger import claims, drawings, proposals, sales
from kiosk.lottery.prizes import Balls
from kiosk.wording.drawings import coming_lines, preview_lines
from tests.support.commands import kiosk
from tests.support.recipes import RECIPES
from tests.support.rig import codes_on

GAME = {"max_val": 999, "num_nums": 1, "sales": {"row_price": "2"}}
GROWING = {1: {"pot": "100", "rollover": "10"}}


@pytest.fixture
def lotto(open_shop):
    return open_shop(paced=False, prizes=GROWING, **GAME)


def week(shop):
    """Sells one row and closes. Gives numbers that it would win with, and lose with."""
    (row,) = shop.order(1).ticket.rows
    drawings.close_drawing(shop.ledger, "test")
    return row, [row[0] % 999 + 1]


def jackpot(shop):
    shop.wait(1.5)
    return next(coming_lines(shop.seller.status.billboard))


def test_results_go_in_order_and_until_then_the_jackpot_is_at_least(lotto):
    (_, first), (_, second) = week(lotto), week(lotto)
    assert jackpot(lotto) == "Jackpot at least $100.00"
    with pytest.raises(Refused, match="Drawing 1 needs its result first"):
        lotto.draw(second, 2)
    lotto.draw(first, 1)
    lotto.draw(second, 2)
    assert jackpot(lotto) == "Jackpot $120.00"


@pytest.mark.parametrize("is_drawn", [False, True])
def test_a_drawing_with_no_valid_tickets_passes_the_rollover_on_unchanged(lotto, is_drawn):
    lotto.draw(week(lotto)[1])
    sales.void(lotto.ledger, lotto.order().ticket.number, "Torn", "test")
    drawings.close_drawing(lotto.ledger, "test")
    if is_drawn:
        lotto.draw([1], 2)
    lotto.draw(week(lotto)[0], 3)
    figures = [(r.rollover_in, r.rollover_out, r.left) for r in map(lotto.report, (1, 2, 3))]
    assert figures == [(0, 100_00, -98_00), (100_00, 100_00, 0), (100_00, 0, -8_00)]
    assert lotto.findings() == []


def test_a_correction_changes_the_rollover_only_until_the_next_result(lotto):
    (winning, losing), (next_winning, next_losing) = week(lotto), week(lotto)
    lotto.draw(winning)
    claims.pay(lotto.ledger, claims.claim_by_code(lotto.ledger, lotto.printer.codes[0]), "test")

    def correct_to(numbers):
        proposal = proposals.propose_result(lotto.ledger, 1, Balls(frozenset(numbers)), "Misheard")
        proposals.record_result(lotto.ledger, proposal, "test")
        return " ".join(preview_lines(proposal))

    assert (
        "$100.00 that was paid is no longer won. The rollover goes from $0.00 to $100.00. "
        "In all, it costs $100.00."
    ) in correct_to(losing)
    lotto.draw(next_losing, 2)
    assert "the rollover stays $100.00, not $0.00. In all, it costs $0.00." in correct_to(winning)
    first = lotto.report(1)
    assert (first.settlement.rollover_difference, first.left) == (100_00, -198_00)
    assert jackpot(lotto) == "Jackpot $120.00"
    lotto.draw(next_winning, 2, "Misheard")
    assert (lotto.report(2).settlement.payout.total, lotto.findings()) == (110_00, [])


def test_a_result_agreed_before_its_rollover_was_corrected_is_refused(lotto):
    (winning, losing), _ = week(lotto), week(lotto)
    lotto.draw(losing)
    agreed = proposals.propose_result(lotto.ledger, 2, Balls(frozenset({1})), None)
    lotto.draw(winning, reason="Misheard")
    with pytest.raises(Refused, match="rollover has just been corrected"):
        proposals.record_result(lotto.ledger, agreed, "test")


def test_a_rollover_with_no_pot_to_go_to_shows_as_kept(lotto):
    lotto.draw(week(lotto)[1])
    lotto.restart(prizes={1: "5"})
    lotto.draw(week(lotto)[1], 2)
    report = lotto.report(2)
    assert (report.rollover_kept, report.rollover_out, report.left) == (100_00, 0, 102_00)


@pytest.fixture
def set_time(monkeypatch):
    """For commands. The machine's clock is then synchronised."""

    def set_time(text):
        ahead = timedelta(seconds=datetime.fromisoformat(text).timestamp() - time.time())
        monkeypatch.setattr(SystemClock, "now", lambda _: (datetime.now() + ahead).astimezone())

    monkeypatch.setattr(SystemClock, "is_synchronised", lambda _: True)
    return set_time


@pytest.mark.parametrize("path", sorted(RECIPES.iterdir()), ids=lambda path: path.stem)
def test_each_recipe_runs_a_drawing(path, rig, configure, set_time):
    settings = load_settings(configure(path.read_text()))
    set_time("2027-06-01 12:00")
    assert [c["check"] for c in kiosk("doctor", "--json").records if c["warning"]] == []
    row = kiosk("print", settings.max_rows, "--json").record["rows"][0]
    set_time("2027-06-08 12:00")
    bonus = ["--bonus", min({*range(1, 8)} - {*row})] if settings.drawing.bonus else []
    assert kiosk("result", 1, " ".join(map(str, row)), *bonus, "--yes").exit_code == 0
    least = {"club": 2000, "one-night": 2, "state": 10**6}[path.stem]
    assert Decimal(kiosk("check", *codes_on(rig.lines), "--json").record["prize"]) >= least
    assert kiosk("audit").exit_code == 0


def test_the_docs_show_the_clubs_recipe_as_it_is():
    page = (RECIPES.parent / "drawings.md").read_text()
    assert (RECIPES / "club.toml").read_text().split("\n", 1)[1] in page


def test_a_month_from_the_command_line(rig, configure, set_time, monkeypatch):
    seeds = iter(range(1798904084, 2**32, 1000))
    monkeypatch.setattr("random.SystemRandom.randint", lambda *_: next(seeds))
    club = (RECIPES / "club.toml").read_text()
    configure(club)
    set_time("2027-02-27 12:00")
    first, _, spoilt = kiosk("print", 3, "--count", 3, "--json").records
    kiosk("void", spoilt["number"], "--reason", "Torn")
    configure(club.replace('"2000.00"', '"3000.00"'))
    assert "take effect with the next, after its cutoff" in kiosk("doctor").out
    assert kiosk("results").out.startswith("Jackpot €2000.00\nNext draw Mon 1 Mar 21:00\n")

    assert "no result before that" in kiosk("result", 1, "1 2 3 4", "--yes").err

    set_time("2027-03-01 20:50")
    assert "reopen Mon 1 Mar 21:00" in kiosk("print", 1).err
    assert kiosk("seal", 1, "--json").record["tickets"] == 3
    set_time("2027-03-02 12:00")
    assert "Drawing 1, Mon 1 Mar 2027\n  The result is not in yet." in kiosk("results").out
    numbers = " ".join(map(str, [*first["rows"][0][:3], 32]))
    assert "no bonus ball" in kiosk("result", 1, numbers, "--bonus", 1, "--yes").err
    asked = kiosk("result", 1, numbers).err
    assert "Mon 1 Mar 2027" in asked
    assert "Match 4: €2000.00 rolls over\nMatch 3: 1 x €100.00" in asked
    kiosk("result", 1, numbers, "--yes")
    kiosk("print", 1)
    coming, past = kiosk("results", "--json").records
    assert (coming["date"], coming["jackpot"], coming["at_least"]) == (
        "2027-03-08",
        "3000.00",
        False,
    )
    assert past["prizes"][1] == {"tier": "3", "winners": 1, "each": "100.00"}

    set_time("2027-06-01 12:00")
    code = codes_on(rig.lines)[0]
    assert "This prize lapsed after Sun 30 May 2027" in kiosk("check", code).out
    assert ("lapsed" in kiosk("winners", 1).out, kiosk("pay", code, "--yes").exit_code) == (True, 1)
    march = ["report", "--from", "2027-03-01", "--to", "2027-03-31"]
    *weeks, total = csv.DictReader(io.StringIO(kiosk(*march, "--csv").out))
    assert [(w["drawing"], w["left"]) for w in weeks] == [("1", "-1990.00"), ("2", "")]
    expected = {"value": "12.00", "undrawn": "2.00", "refunded": "5.00", "lapsed": "100.00"}
    expected |= {"rollover_out": "2000.00", "left": "-1990.00", "taken": "2.00", "valid": "3"}
    assert expected.items() <= total.items()
    assert kiosk("pay", code, "--reason", "Posted in time", "--yes").exit_code == 0
    table = kiosk(*march, "--print").out
    assert "total" in table
    assert "Left for the cause   -€2090.00" in set(table.splitlines()) & set(rig.pieces[-1].lines)
    assert rig.pieces[-1].lines[1:3] == ["Riverside Club Lotto", "Terminal T1"]
    assert rig.pieces[-1].lines[3].startswith("2027-06-01 12:00")


@pytest.mark.parametrize(
    "arguments",
    ["--from 2027-02-30", "--from 2027-03-02 --to 2027-03-01", f"1 --to {date.max}", "--print"],
)
def test_a_bad_period_is_refused(arguments):
    assert kiosk("report", *arguments.split()).exit_code == 2


def test_the_clock_is_confirmed_for_one_boot_from_the_command_line(configure, monkeypatch):
    monkeypatch.setattr("drivers.clock._sources", lambda _: (None, False))
    configure('[drawing]\nschedule = "2199-01-01"')
    for boot in ("1", "2"):
        monkeypatch.setenv("BOOT_ID", boot)
        assert ("in doubt" in kiosk("clock").out, kiosk("print", 1).exit_code) == (True, 1)
        assert "FAIL clock" in kiosk("doctor").out
        kiosk("clock", "--confirm")
        assert ("by staff" in kiosk("clock").out, kiosk("print", 1).exit_code) == (True, 0)


def test_a_running_kiosk_with_older_settings_sells_out_its_drawing(rig, configure, start_console):
    configure("[sales]\nrow_price = 1")
    start_console()
    kiosk("print", 1)
    configure("[sales]\nrow_price = 2")
    assert kiosk("print", 1).exit_code == 0
    assert "The running kiosk has sales.row_price 1.00, not 2.00. Restart it" in kiosk("doctor").out
    assert kiosk("report", "--json").record["value"] == "2.00"
    kiosk("close")
    assert kiosk("print", 1).exit_code == 2
