"""The real program on a pseudo-terminal, as a person at the keypad sees it."""

import re
import signal
import termios

import pytest

from drivers.simulator.machine import Fault
from tests.support.commands import kiosk
from tests.support.terminal import Terminal


def test_the_demo_sells_cancels_resizes_and_restores_the_terminal():
    with Terminal() as terminal:
        terminal.sees("DEMO", "1 in 22,957,480", "Printer ready")
        terminal.press("1\r0\r")
        terminal.sees("Cancelled")
        terminal.press("1\r3\r")
        terminal.sees("Please take ticket", "DEMO - NOT A REAL TICKET")
        ticket = kiosk("tickets", "--json").record
        terminal.sees(f"Ticket number: {ticket['number']}", " ".join(map(str, ticket["rows"][2])))
        terminal.resize(40, 15)
        terminal.sees(f"Ticket number: {ticket['number']}", "Your choice: _", "Enter OK")
        terminal.press("\x03")
        assert terminal.exit_code() == 0
        assert termios.tcgetattr(terminal.far_end) == terminal.modes_before
        assert b"%d printed" % ticket["number"] not in terminal.everything_shown  # the log line


def test_the_demo_shows_every_number_of_a_wide_ticket(configure):
    configure("MAX_VAL = 80\nNUM_NUMS = 20\n[printer]\ncolumns = 48")
    with Terminal() as terminal:
        terminal.press("1\r2\r")
        terminal.sees("Please take", "DEMO paper")
        for row in kiosk("tickets", "--json").record["rows"]:
            terminal.sees(*(" ".join(map(str, row[at : at + 9])) for at in (0, 9, 18)))


def test_a_locked_kiosk_with_numlock_off_a_real_driver_and_a_fault(rig):
    with Terminal("run", "--locked") as terminal:
        terminal.sees("Printer ready")
        terminal.press(b"\x03\x1a\x04\x13\x1c\xff\xfe\x7f\x7f\x1b[99;9Z")
        terminal.press(b"\x1b[4~\r\x1b[6~#")
        terminal.sees("Please take ticket")
        assert [number % 10 for number in rig.numbers] == [3]
        assert "DEMO" not in terminal.text
        assert b"Code" not in terminal.everything_shown
        rig.cause(Fault.COVER_OPEN)
        terminal.sees("cover is open")
        rig.mend()
        terminal.sees("Printer ready")
        terminal.process.send_signal(signal.SIGTERM)
        assert terminal.exit_code() == 0


def test_a_player_is_timed_out_after_a_warning(configure):
    configure("[console]\nidle_seconds = 1")
    with Terminal() as terminal:
        terminal.answers("Your choice:", 2)
        terminal.sees("PLAY MONEY", "Still there?")
        terminal.sees("Your choice:")


def test_high_low_won_then_lost():
    with Terminal("play", "high-low", "--seed", 1) as terminal:  # secrets 85 and 40
        terminal.answers("Please enter a bet:", 100)
        terminal.answers("Guess 1:", 50)
        terminal.sees("Range 51 to 100", "Guesses left 5", "Balance $1000", "PLAY MONEY")
        terminal.answers("Guess 2:", 85)
        terminal.sees("You just won $50", "1 yes 0 no")
        terminal.press("1\r1050\r" + "1\r" * 6)
        terminal.sees("the correct answer was 40", "Thanks for playing.")
        assert terminal.exit_code() == 0


def test_dice_won_then_lost_on_a_small_monochrome_terminal():
    with Terminal("play", "dice", "--seed", 1, columns=40, rows=15, term="vt100") as terminal:
        terminal.sees("you got: 6")
        terminal.press("3\r")
        terminal.sees("congratulations!")
        terminal.press("0\r6\r")
        terminal.sees("you got: 5", "too high")


@pytest.mark.parametrize(
    ("keys", "ending"), [("1\r394\r", "You spent $2 to win $500"), ("1\r" * 10, "You're BROKE!")]
)
def test_the_mini_lottery_won_and_lost(keys, ending):
    with Terminal("play", "mini-lottery", "--seed", 1) as terminal:
        terminal.sees("This is bet # 1")
        terminal.press(keys)
        terminal.sees("Game over !!!", ending)


def test_a_lost_terminal_ends_the_program_cleanly():
    with Terminal("run", "--locked") as terminal:
        terminal.sees("Your choice:")
        terminal.hang_up()
        assert terminal.exit_code() == 0


def test_a_terminal_that_cannot_move_its_cursor_gets_the_transcript_and_echoes_no_pin():
    kiosk("pin", stdin="2468")
    with Terminal(term="dumb") as terminal:
        terminal.sees("== Lottery kiosk ==", "Your choice:")
        terminal.press("9\r")
        terminal.sees("Your choice: 9", "PIN:")
        terminal.press("2468\r")
        terminal.sees("Recent tickets")
        assert b"2468" not in terminal.everything_shown
        terminal.press("*\r")
        terminal.sees("Your choice: * * == Lottery kiosk ==")
        terminal.press("\x04")
        assert terminal.exit_code() == 0
        assert termios.tcgetattr(terminal.far_end) == terminal.modes_before


def test_a_person_confirms_a_payment_and_the_code_is_not_shown(configure):
    configure('MAX_VAL = 1\nNUM_NUMS = 1\n[prizes]\n1 = "5"')
    code = re.search(r"\d{16}", kiosk("print", 1).out)[0]
    kiosk("close")
    kiosk("result", 1, 1, "--yes")
    for answer, exit_code in (("n", 1), ("y", 0)):
        with Terminal("pay") as terminal:
            terminal.sees("Code (not shown):")
            terminal.press(f"{code}\r")
            terminal.sees("Pay $5.00? [y/N]")
            terminal.press(f"{answer}\r")
            assert terminal.exit_code() == exit_code
            assert code not in terminal.text
