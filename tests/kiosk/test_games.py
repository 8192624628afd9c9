import asyncio
import io
from contextlib import suppress

from config.schema import Settings
from kiosk.console.games.catalogue import games_in
from kiosk.console.transcript import Transcript
from kiosk.console.visit import InputEnded
from tests.support.commands import kiosk, kiosk_process


def play(name, rolls, answers, **settings):
    """The transcript's lines. Every roll and every answer must be used."""
    rolls, answers, output = list(rolls), list(answers), io.StringIO()

    async def read_line():
        return str(answers.pop(0)) if answers else None

    (game,) = (game for game in games_in(Settings(**settings)) if game.name == name)
    with suppress(InputEnded):
        asyncio.run(game.play(Transcript(read_line, output, demo=False), lambda _: rolls.pop(0)))
    assert (rolls, answers) == ([], [])
    _, title, *lines = output.getvalue().splitlines()
    assert title.endswith("PLAY MONEY")
    return lines


def test_the_high_low_sample_run():
    answers = [500, 50, 75, 62, 67, 63, "y", "abc", -1, 285, "text", 100011, -1, 52, 80, 70, "n"]
    assert (
        play("high-low", [63, 78], answers)
        == """\
Welcome to the high-low betting game.
You have $1000 to begin with.
Valid guesses are numbers between 1 and 100.
Please enter a bet: 500
Guess 1: 50
Too low...
Guess 2: 75
Too high...
Guess 3: 62
Too low...
Guess 4: 67
Too high...
Guess 5: 63
Correct!
You just won $100
You have $1100
You have won 100% of the games you played
Play again? (1 = yes, 0 = no) y
Please enter a bet: abc
That isn't a valid bet!
Please enter a bet: -1
That isn't a valid bet!
Please enter a bet: 285
Guess 1: text
Too low...
Guesses run from 1 to 100.
Guess 2: 100011
Too low...
Guesses run from 1 to 100.
Guess 3: -1
Too low...
Guesses run from 1 to 100.
Guess 4: 52
Too low...
Guess 5: 80
Too high...
Guess 6: 70
Too low...
Sorry... the correct answer was 78
You lost $285
You have $815
You have won 50% of the games you played
Play again? (1 = yes, 0 = no) n
Thanks for playing.""".splitlines()
    )


def test_high_low_truncates_counts_a_win_of_nothing_and_stops_a_broke_player():
    answers = [1, 1, 5, "maybe", " YES ", 100, 1, 2, 5, 1, 1033, *[1] * 6]
    lines = play("high-low", [5, 5, 5], answers)
    assert {"You just won $0", "You just won $33"} <= set(lines)
    assert lines[-4:] == [
        "You have $0",
        "You have won 66% of the games you played",
        "You have no money left.",
        "Thanks for playing.",
    ]


def test_high_low_follows_its_settings():
    rules = {"balance": 7, "lowest": 10, "highest": 12, "guesses": 1}
    lines = play("high-low", [2], [8, "1.5", "1 2", "1_0", "٣", "", 7, 10], high_low=rules)
    assert lines.count("That isn't a valid bet!") == 5
    assert "Sorry... the correct answer was 11" in lines


GUESS = "What's your guess for the next roll? Enter an integer between 1 and 6: "
REFUSAL = "You guessed with an invalid number, please ensure your guess is between 1 and 6"
GO_ON = "Enter 1 to exit or any other integer to continue rolling "


def test_the_first_dice_sample_run():
    assert play("dice", [4, 4], [2, 1]) == [
        "Hello! Let's play a dice game. Let me do the first roll for you.",
        "In this roll, you got: 4",
        f"{GUESS}2",
        "In this roll, you got: 4",
        "The guess was too low",
        f"{GO_ON}1",
        "Sorry to see you go. Have a wonderful day!",
    ]


def test_the_second_dice_sample_run():
    assert play("dice", [3, 5, 6], [7, 0, 3, 2, 3, 1])[1:-1] == [
        "In this roll, you got: 3",
        *(f"{GUESS}7", REFUSAL, f"{GUESS}0", REFUSAL),
        *(f"{GUESS}3", "In this roll, you got: 5", "The guess was too low", f"{GO_ON}2"),
        *(f"{GUESS}3", "In this roll, you got: 6", "The guess was too low", f"{GO_ON}1"),
    ]


def test_dice_right_and_high_on_a_larger_die():
    lines = play("dice", [1, 20, 2], [20, "x", -5, 3, 1], dice={"max_roll": 20})
    assert {"You guessed correctly, congratulations!", "The guess was too high"} <= set(lines)
    assert f"{GO_ON}-5" in lines


def test_the_mini_lottery_won_on_the_third_bet():
    lines = play("mini-lottery", [1, 2, 412], [5, 5, 1000, "x", 412])
    assert lines[0] == "Welcome to the Mini-Lottery!!!"
    assert lines[-8:] == [
        "This is bet # 3",
        "Pick a number between 1 and 999 -> 1000",
        "Invalid number! Please try again -> x",
        "Invalid number! Please try again -> 412",
        "Number Drawn was: 412",
        "The numbers match! You win!",
        "Game over !!!",
        "You spent $3 to win $500",
    ]


def test_the_mini_lottery_ends_when_the_next_bet_cannot_be_paid():
    lines = play("mini-lottery", [1] * 3, [2] * 3, mini_lottery={"bet": 3})
    assert lines.count("Sorry, no match.") == 3
    assert lines[-2:] == ["Game over !!!", "Oops! You're BROKE! Better luck next time!"]


def test_a_seed_replays_the_c_generator():
    # After srand(1), rand() gives 1804289383 and 846930886, which scale to 6 and 3.
    done = kiosk_process("play", "Dice", "--seed", 1, stdin=b"3\n1\n")
    assert done.exit_code == 0
    assert "you got: 6" in done.out
    assert "You guessed correctly" in done.out


def test_a_game_that_is_turned_off_is_refused(configure):
    configure('[console]\ngames = ["dice"]')
    done = kiosk("play", "high-low")
    assert (done.exit_code, done.err) == (2, "high-low is turned off. Add it to console.games.\n")
