import tomllib
from decimal import Decimal
from pathlib import Path

import pytest

from config.loader import ALLOWED, SettingsError, load_settings
from config.lottery import Pot
from config.schema import Settings

SAMPLE = Path(__file__).parents[2] / "config" / "kiosk.toml"
PRICED = "[sales]\nrow_price = 2\n"
SERIAL = '[printer]\ndriver = "serial"\ndevice = "/dev/ttyS0"\n'
CLEAN = """MAX_VAL = 30
seed_source = "clock"
[ticket]
footer = ["Bonne journée"]
[dice]
MAX_ROLL = 8
[drawing]
schedule = "Wed,Sat 21:00"
bonus = true
[prizes]
3 = "5.00"
"5+bonus" = "7.00"
6 = { pot = "10" }
"""


def complaint():
    with pytest.raises(SettingsError) as error:
        load_settings()
    return str(error.value)


def test_the_sample_file_holds_the_defaults():
    assert load_settings(SAMPLE) == Settings()


@pytest.mark.parametrize("page", [SAMPLE, SAMPLE.parents[1] / "docs" / "reference.md"])
def test_every_setting_is_described(page):
    text = page.read_text().lower()
    assert [key for key in ALLOWED if key[-1] not in text] == []


def test_the_sample_files_examples_work_when_uncommented(configure):
    lines = [
        line.removeprefix("# ") if " = " in line else line
        for line in SAMPLE.read_text().splitlines()
    ]
    configure("\n".join(lines))
    assert load_settings().prizes["6"] == Pot(pot="52%", rollover=True, at_least=1000)
    assert tomllib.loads("\n".join(lines))["ticket"]["form_lines"] == 24


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeff" + CLEAN,
        "# " + "." * 500 + "\n" + CLEAN,
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\n\n  "),
        CLEAN.replace("MAX", "max")
        .replace("clock", "CLOCK")
        .replace("pot", "Pot")
        .replace("[dice]", "[DICE]"),
        CLEAN.replace("30", '"30"').replace('"5.00"', "5.0").replace('"10"', "10"),
        CLEAN.replace("5+bonus", "5 + Bonus").replace('"Wed,Sat 21:00"', '["Wed, Sat  21:00 "]'),
        CLEAN.replace("é", "e\u0301").replace(" ", "\u00a0"),
    ],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(configure, saved):
    clean = load_settings(configure(CLEAN))
    assert (clean.max_val, clean.dice.max_roll) == (30, 8)
    assert load_settings(configure(saved)) == clean


def test_the_environment_beats_the_file_one_key_at_a_time(configure, monkeypatch):
    configure("MAX_VAL = 30\nMAX_ROWS = 2\nNUM_NUMS = 4\n[printer]\nbaud = 19200\ncolumns = 32")
    monkeypatch.setenv("MAX_VAL", "40")
    monkeypatch.setenv("MAX_ROWS", "3")
    monkeypatch.setenv("KIOSK_MAX_ROWS", "7")
    monkeypatch.setenv("KIOSK_PRINTER__BAUD", "38400")
    monkeypatch.setenv("KIOSK_CONSOLE__GAMES", "Dice, high-low")
    monkeypatch.setenv("KIOSK_TICKET__FOOTER", '["a", "b"]')
    monkeypatch.setenv("KIOSK_PRIZES__4__POT", "9.50")
    monkeypatch.setenv("KIOSK_PRIZES__4__ROLLOVER", "True")
    monkeypatch.setenv("KIOSK_SALES__ROW_PRICE", "2")
    monkeypatch.setenv("KIOSK_SALES__BUNDLES__3", "5")
    settings = load_settings()
    assert (settings.prizes["4"].rollover, settings.sales.bundles) == (True, {3: 5})
    assert (settings.max_val, settings.max_rows, settings.num_nums) == (40, 7, 4)
    assert (settings.printer.baud, settings.printer.columns) == (38400, 32)
    assert (settings.console.games, settings.ticket.footer) == (("dice", "high-low"), ("a", "b"))
    assert settings.prizes["4"].pot == Decimal("9.50")


def test_a_relative_state_folder_is_beside_the_file(configure):
    path = configure('state_dir = "books"')
    assert load_settings().state_dir == path.parent / "books"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("MAX_ROWS = 11", "MAX_ROWS = 11 is not allowed. Use a whole number from 1 to 10."),
        ("MAX_VAL = true", "MAX_VAL = true is not a number"),
        ("MAX_VAL = 5", "NUM_NUMS (6) is above MAX_VAL (5)"),
        ("MAX_VALL = 5", "Did you mean MAX_VAL?"),
        ("MAX_VAL = 50\nmax_val = 51", "MAX_VAL is set twice"),
        ("[printer]\nbuad = 1", "Did you mean printer.baud?"),
        ("[printer]\nMAX_VAL = 40", "It goes above the first [section]."),
        ('[printer]\ndriver = "serial"', "needs printer.device"),
        ('[printer]\ndriver = "lpt"', 'Use "dummy", "serial" or "usb".'),
        ("printer = 3", "Use a [printer] section."),
        ('[ticket]\nfooter = ["a\\u001b@"]', "holds a control character"),
        ('[sales]\nrow_price = "1,50"', "is not an amount of money"),
        ("[sales]\nrow_price = 0.005", "is not an amount of money"),
        ('[cash]\ndevice = "dummy"', "tickets have no price. Set sales.row_price"),
        (f'{PRICED}[cash]\ndevice = "/dev/ttyUSB1"', "needs cash.country"),
        ('[cash]\ncountry = "Ireland"', 'Use two letters, such as "EU"'),
        (f'{PRICED}[cash]\ndevice = "dummy"\nmax_credit = 1', "(1) buys no row"),
        (f'{PRICED}require_credit = false\n[cash]\ndevice = "dummy"', "gives tickets away"),
        (f'{PRICED}{SERIAL}[cash]\ndevice = "dummy"', "real tickets for pretend money"),
        (f'{PRICED}{SERIAL}[cash]\ndevice = "/dev/ttyS0"\ncountry = "EU"', "the printer's port"),
        ('[prizes]\n7 = "1"', "prizes.7 can't be won"),
        ('[prizes]\n3 = "1"\n03 = "2"', "prizes.03"),
        ('[prizes]\n3 = { pott = "1" }', '{ pot = "1000.00" }'),
        (
            '[prizes]\n"5+bonus" = "1"',
            "prizes.5+bonus can't be won with no bonus ball. Use bonus =",
        ),
        ('drawing.bonus = true\n[prizes]\n"6+bonus" = "1"', "Use counts of matches from 0 to 5"),
        ('MAX_VAL = 8\n[prizes]\n3 = "1"', "Use counts of matches from 4 to 6"),
        ('[prizes]\n"5+x" = "1"', "prizes.5+x is not a prize. Use a count of matches, such as 3"),
        ('[prizes]\n3 = "5%"', 'prizes.3 = "5%" is not an amount of money'),
        ("[prizes]\n3 = { rollover = true }", '{ pot = "1000.00" }'),
        ('[prizes]\n3 = { pot = "101%" }', 'prizes.3.pot = "101%" is not a percentage'),
        ('[prizes]\n3 = { pot = 1, rollover = "yes" }', 'prizes.3.rollover = "yes" is not'),
        ('[prizes]\n3 = { pot = "5%" }', "prizes.3 is a part of the sales, but rows cost nothing"),
        ("[prizes]\n3 = { pot = 5, at_least = 3, at_most = 2 }", "at_least above at_most"),
        (PRICED + '[prizes]\n3 = { pot = "5%", rollover = 1 }', "can't grow by an amount"),
        (PRICED + '[prizes]\n3.pot = "50%"\n4.pot = "50.01%"', "3 and prizes.4 come to 100.01%"),
        ('[sales]\nbundles = { 3 = "5" }', "sales.bundles.3 needs a sales.row_price"),
        (PRICED + 'bundles = { 6 = "5" }', "from 2 rows to MAX_ROWS (5)"),
        (PRICED + "bundles = { 3 = 0 }", "sales.bundles.3 needs a price"),
        (PRICED + 'bundles = { three = "5" }', "is no bundle. Use a number of rows"),
        (PRICED + "prize_fund = 45", "sales.prize_fund = 45 is not a percentage"),
        (PRICED + "round_to = 0", 'sales.round_to = "0" is not allowed'),
        (
            'drawing.schedule = "Monday 9pm"',
            '(wrong number of fields). Use "Mon 21:00"',
        ),
        ('drawing.schedule = ["Mon 21:00", "*-02-30 21:00"]', '= "*-02-30 21:00" never comes'),
        ('drawing.schedule = "Mon 21:00 Europe"', "drawing.schedule"),
        ("drawing.schedule = 2027-06-05 21:00:00", "drawing.schedule"),
        ('drawing.schedule = "*:0/15"', "so nothing could be sold"),
        ("MAX_VAL = 6\ndrawing.bonus = true", "needs a ball to spare"),
        ("[high_low]\nlowest = 200", "high_low.lowest is above"),
        ("terminal = T1", "not valid TOML"),
        ("a" + ".a" * 45_000 + " = 1", "line 1 has over 100 parts between dots"),
        ("x = { " + '" "' + '." "' * 20_000 + " = 1 }", "over 100 parts"),
        ('state_dir = "a\\u0000b"', "is no possible path"),
        ('mirror_dir = "~\\u0000"', "is no possible path"),
        ('[printer]\ndevice = "\\u0000"', "holds a control character"),
        ("MAX_VAL = 5\0", "not valid TOML"),
        ('state_dir = "a"\nmirror_dir = "./a/"', "mirror_dir is state_dir"),
        ("#" * 200_000, "100,000 characters at most"),
    ],
    ids=lambda text: repr(text[:30]),
)
def test_a_bad_file_is_explained(configure, text, expected):
    path = configure(text)
    assert complaint().startswith(f"{path}: ")
    assert expected in complaint()


@pytest.mark.parametrize(
    ("name", "value", "expected"),
    [
        ("NUM_NUMS", "abc", "from 1 to 64"),
        ("KIOSK_PRINTER__BAUD", "fast", "printer.baud"),
        ("KIOSK_PRINTER_DEVICE", "x", "Did you mean KIOSK_PRINTER__DEVICE?"),
        ("KIOSK_TICKET__FOOTER", "[oops", "is not a list"),
        ("KIOSK_PRINTER", "serial", "[printer] section"),
    ],
)
def test_a_bad_variable_is_named(monkeypatch, name, value, expected):
    monkeypatch.setenv(name, value)
    assert complaint().startswith(f"{name}: ")
    assert expected in complaint()


def test_a_missing_or_undecodable_file_is_an_error(configure):
    path = configure("")
    path.write_text(CLEAN, encoding="utf-16")
    assert "Save it as UTF-8" in complaint()
    path.unlink()
    assert "No such file" in complaint()
