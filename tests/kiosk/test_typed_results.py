"""Winning numbers, however they arrive."""

import pytest

from kiosk.errors import UsageError
from kiosk.lottery.announcement import parse_announcement
from kiosk.lottery.terms import Terms
from tests.support.commands import kiosk

GAME = Terms(53, 6)
NUMBERS = [3, 10, 28, 32, 37, 53]


@pytest.mark.parametrize(
    "typed",
    [
        "03 10 28 32 37 53",
        "3,10, 28,32 , 37,53",
        "3,10 28-32 37 53",
        "3-10-28-32-37-53",
        "03 \N{EN DASH} 10 \N{EN DASH} 28 \N{EN DASH} 32 \N{EM DASH} 37 \N{MINUS SIGN} 53",
        "3, 10, 28, 32, 37 and 53.",
        "3, 10, 28, 32, 37, and 53",
        "\ufeff03\r\n10\r\n28\r\n\r\n32\r\n37\r\n53\r\n",
        "\t03\t10\t28\t32\t37\t53",
        "03\xa010\xa028\u200b32\u200937 53",
        "03 \N{BULLET} 10 \N{BULLET} 28 \N{BULLET} 32 \N{BULLET} 37 \N{BULLET} 53",
        "3|10|28|32|37|53",
        "3/10/28/32/37/53",
        "3.10.28.32.37.53",
        "[3] [10] [28] [32] [37] [53]",
        "031028323753",
        "\uff13 10 28 32 37 53",
        "Winning numbers 3 10 28 32 37 53",
        "Saturday's Lotto result: 3 10 28 32 37 53",
        "05/30/18,3,10,28,32,37,53",
        "2027-01-02 03 10 28 32 37 53",
    ],
)
def test_numbers_as_people_paste_them(typed):
    announced = parse_announcement(typed, GAME)
    assert (announced.numbers, announced.set_apart) == (NUMBERS, [])


@pytest.mark.parametrize(
    "ending", [" - 19", " + 19", " (19)", " Bonus: 19", " bonus ball 19", "\n19", " | 19", " PB 19"]
)
def test_a_ball_that_is_set_apart_is_never_a_main_number(ending):
    announced = parse_announcement(f"03 10 28 32 37 53{ending}", GAME)
    assert (announced.numbers, announced.set_apart) == (NUMBERS, [19])
    with pytest.raises(UsageError, match=r"not 5\. 19 is set apart"):
        parse_announcement(f"08 13 25 38 41{ending}", GAME)


@pytest.mark.parametrize(
    ("typed", "complaint"),
    [
        ("1 2 3", "needs 6 numbers, not 3"),
        ("", "not 0"),
        ("3 10 28 32 37 53 19", "not 7"),
        ("8-13-25-38-41 42", "set apart"),
        ("8-13-25-38-41 - 42", "set apart"),
        ("8, 13 25 38 41 - 42", "set apart"),
        ("8 13 25 38 - 4 11", "4 11 is set apart"),
        ("1 2 3 4 5 54", "54 is not"),
        ("1 2 3 4 5 05", "twice"),
        ("1 2 3 -4 5 6", "-4 is not"),
        ("-1 2 3 4 5 6", "-1 is not"),
        ("Dec 5 10 28 32 37 53", '"Dec" is not a number'),
        ("3 10 28 32 37 x2", "set apart"),
        ("3 10 28 32 37 5e", '"e" is not'),
        ("4920813536702413", "^A number of 16 digits is not"),
        ("1 " * 5000, "over 2,000"),
    ],
    ids=lambda value: value[:24],
)
def test_what_is_not_a_result(typed, complaint):
    with pytest.raises(UsageError, match=complaint):
        parse_announcement(typed, GAME)


@pytest.mark.parametrize(
    ("ending", "given", "outcome"),
    [
        ("", 19, 19),
        (" + 19", None, 19),
        (" extra 19", 19, 19),
        (" Bonus 19 x2", None, 19),
        (" x2", 19, 19),
        (" - 2x", None, "given with --bonus"),
        (" Power Play 3", None, "given with --bonus"),
        (" 19", None, "Give the bonus ball with --bonus"),
        (" + 19", 20, "not 19 20"),
        ("", 53, "is a main number"),
        ("", 54, "from 1 to 53"),
    ],
)
def test_the_bonus_ball(ending, given, outcome):
    def bonus():
        terms = Terms(53, 6, bonus=True)
        return parse_announcement(f"03 10 28 32 37 53{ending}", terms).balls(terms, given).bonus

    if isinstance(outcome, int):
        assert bonus() == outcome
    else:
        with pytest.raises(UsageError, match=outcome):
            bonus()


def test_a_ball_is_not_taken_for_the_drawing():
    for _ in range(4):
        kiosk("print", 1)
        kiosk("close")
    for words in ("03 10 28 32 37 53 19", "3 10 28 32 37 53 19", "4 08 13 25 38 41 - 42"):
        assert kiosk("result", *words.split(), "--yes").exit_code == 2
    assert [report["result"] for report in kiosk("report", "--json").records] == [None] * 4

    assert "Take care" in kiosk("result", 4, 10, 28, 32, 37, 53, 19).err
    assert kiosk("result", "03", "10 28 32 37 53 19", "--yes").exit_code == 0
    pasted = kiosk("result", 4, "03", 10, 28, 32, 37, 53, "-", 19, "--yes")
    assert (pasted.out, "Leaving out 19" in pasted.err) == ("Drawing 4: 3 10 28 32 37 53\n", True)
