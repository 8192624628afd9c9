"""The full-screen console on a virtual clock."""

import random

import pytest

from drivers.simulator.machine import Fault
from kiosk.console.games.catalogue import Game
from kiosk.ledger import chain, journal, pausing, pin
from kiosk.ledger.credit import Credit, credit_of
from kiosk.ledger.states import State
from kiosk.ledger.terminal import terminal_state
from kiosk.lottery.codes import new_code
from tests.support.console import PIN, Console, staff_console

CLUB = {"max_val": 30, "num_nums": 4, "prizes": {4: "20"}}


def test_the_menu_follows_the_settings(open_shop):
    shop = open_shop(**CLUB, sales={"row_price": "2"}, console={"games": ["dice"]})
    console = Console(shop)
    for text in (
        "4 of 30",
        "$2.00 a row",
        "1 in 27,405",
        "Credit: $0.00 (0 rows)",
        "3 Dice",
        "Printer ready",
    ):
        assert text in console.text
    console.enter(2)
    assert "Please choose one of 1, 3, 5, 6." in console.text
    console.enter(9)
    assert console.at_home


def test_bad_answers_are_asked_again_and_zero_cancels(open_shop):
    console = Console(open_shop(max_rows=3))
    console.enter(1)
    for answer in ("4", "-1", "2x", "1.5", "1 2", "3" + " " * 100 + "x"):
        console.enter(answer)
        assert "Number of draws must be from 1 to 3 How many" in console.text
    console.enter("00")
    assert console.at_home
    assert "Cancelled" in console.text
    assert console.shop.tickets == []


def test_keys_pressed_while_a_ticket_prints_are_echoed_but_order_nothing(shop):
    console = Console(shop)
    console.press("1\r3\r\r\r1\r3\r", then_wait=0.1)
    console.press("\r1\r2\r4", then_wait=0.01)
    assert "Printing your ticket... 4_" in console.text
    shop.wait(2)
    console.press("\r" * 50, then_wait=2)
    assert len(shop.tickets) == 1
    assert f"Please take ticket {shop.last_ticket.number}" in console.text


@pytest.mark.parametrize("size", [(80, 25), (40, 15)])
def test_an_interrupted_ticket_is_explained_and_the_games_go_on(shop, size):
    console = Console(shop, *size)
    shop.printer.run_out_after(8)
    console.press("1\r3\r", then_wait=0.1)
    console.press("*\r\r", then_wait=2)
    for text in (
        "may not have come out",
        "fetch staff",
        str(shop.last_ticket.number),
        "out of paper",
    ):
        assert text in console.text
    console.enter(1)
    assert "no tickets just now" in console.text
    console.enter(3)
    assert "PLAY MONEY" in console.text
    shop.printer.mend()
    shop.wait(2)
    assert "Printer ready" in console.text


def test_keys_are_echoed_at_once_while_the_printer_is_silent(shop):
    console = Console(shop)
    shop.printer.cause(Fault.POWER_OFF)
    for _ in range(20):
        console.press("7", then_wait=0.001)
        assert "Your choice: 7_" in console.text
        console.press("*", then_wait=0.1)


def test_a_player_who_walks_away_is_warned_then_forgotten(shop):
    console = Console(shop)
    console.enter(2, 1000, "x")
    shop.wait(45)
    assert "Still there?" not in console.text
    shop.wait(8)
    assert "Still there?" in console.text
    console.press("5", then_wait=49)
    assert "Guess 2: 5_" in console.text
    assert "Still there?" not in console.text
    shop.wait(12)
    assert console.at_home
    assert "Guess" not in console.text
    console.enter(2)
    assert "Balance $1000" in console.text


def test_a_bug_in_a_game_is_logged_and_sales_go_on(shop, caplog):
    async def faulty(visit, roll):
        raise ZeroDivisionError("secret detail")

    console = Console(shop, games=[Game(2, "Faulty", faulty)])
    console.enter(2)
    assert "something went wrong" in console.text
    assert "secret detail" in caplog.text
    assert "secret detail" not in console.text
    console.enter(1, 1)
    assert shop.last_ticket.state is State.PRINTED


def test_checking_a_ticket_before_and_after_the_drawing(open_shop):
    shop = open_shop(**CLUB)
    ticket, (code,) = shop.order(2).ticket, shop.printer.codes
    console = Console(shop)
    console.enter(5)
    console.press(code[:10], then_wait=1)
    assert "Code: •••• •••• ••_" in console.text
    console.enter(code[10:])
    assert "still to come" in console.text

    shop.draw(ticket.rows[1])
    console.enter(code)  # scanned straight at the menu
    assert "".join(f"[{n:2}]" for n in ticket.rows[1]) + "  4 matched" in "".join(console.lines)
    assert "Prize: $20.00" in console.text
    assert shop.last_ticket.paid is None


def test_a_slip_is_free_but_guessing_is_throttled(shop):
    shop.order()
    (real,), console = shop.printer.codes, Console(shop)
    console.enter(5, *[real[:-1] + str((int(real[-1]) + 1) % 10)] * 5)
    assert "typing slip" in console.text
    for _ in range(3):
        console.enter(real, 5, new_code(shop.random))
        assert "No ticket with that code" in console.text
    console.enter(real)
    assert "Too many unknown codes" in console.text
    shop.wait(5)
    console.enter(real)
    assert "still to come" in console.text


def test_wrong_pins_are_masked_and_throttled_across_restarts(shop):
    pin.set_pin(shop.ledger, PIN, "test")
    console = Console(shop)
    for _ in range(3):
        console.enter(9)
        console.press("1357")
        assert "PIN: ••••_" in console.text
        console.enter("")
        assert "Wrong PIN" in console.text
    shop.restart()
    console = Console(shop)
    console.enter(9)
    assert "Too many wrong PINs" in console.text
    shop.wait(30)
    console.enter(9, PIN)
    assert "Recent tickets" in console.text
    shop.wait(61)
    assert console.at_home


def test_credit_is_added_by_staff_and_taken_with_the_ticket(open_shop):
    shop = open_shop(sales={"row_price": "1"})
    console = staff_console(shop)
    console.enter(5, 4, 1, 5)
    assert "credit for only 4 rows" in console.text
    console.press("1\r3\r", then_wait=0.1)
    shop.restart()
    assert (credit_of(shop.ledger), len(shop.tickets)) == (Credit(cents=100), 1)
    console = Console(shop)
    console.enter(1, 1, 1)
    assert "There is no credit" in console.text
    assert len(shop.tickets) == 2


def test_staff_find_and_void_an_interrupted_ticket(shop):
    shop.printer.cause_after(Fault.POWER_OFF, 200)
    number = shop.order().ticket.number
    console = staff_console(shop)
    for key in (1, 2):
        console.enter(key)
        assert f"{number} 03-01 09:00 unconfirmed The printer does not answer" in console.text
    console.enter(3, number + 10)
    assert "was sold here" in console.text
    console.enter(3, number, 1, 1)
    assert shop.last_ticket.void_reason == "Did not print properly"


def test_staff_pay_once_and_are_told_of_an_interruption(open_shop):
    shop = open_shop(**CLUB)
    shop.printer.run_out_after(8)
    ticket = shop.order(1).ticket
    shop.printer.mend()
    shop.draw(ticket.rows[0])
    console = staff_console(shop)
    console.enter(4, shop.printer.codes[0])
    assert "this ticket was interrupted" in console.text
    console.enter(0)
    assert shop.last_ticket.paid is None
    console.enter(4, shop.printer.codes[0], 1)
    assert shop.last_ticket.paid == 2000
    console.enter(9, PIN, 4, shop.printer.codes[0])
    assert "was already paid $20.00" in console.text


def test_staff_pause_sales_and_print_the_report(shop):
    shop.order()
    console = staff_console(shop)
    console.enter(7, 6, 0, 1)
    assert "Staff have paused them" in console.text
    assert "Drawing 1, 6 of 53, open" in shop.printer.paper.lines
    console.enter(9, PIN, 7, 1, 1)
    assert len(shop.tickets) == 2
    kinds = {chain.parse(line).body.kind for line in journal.lines_after(shop.ledger, 0)}
    assert {"paused", "slip", "resumed", "pin_accepted"} <= kinds


def test_a_key_does_what_its_label_says_though_a_command_got_there_first(shop):
    console = staff_console(shop)
    pausing.pause(shop.ledger, "command line")
    assert "Pause sales" in console.text
    console.enter(7)
    assert terminal_state(shop.ledger).paused
    pausing.resume(shop.ledger, "command line")
    assert "Resume sales" in console.text
    console.enter(7)
    assert not terminal_state(shop.ledger).paused


@pytest.mark.parametrize(
    ("key", "words", "left"),
    [(1, "Hand back $3.00", 200), (2, "$3.00 went back to the credit", 500)],
)
def test_staff_are_asked_where_a_void_tickets_money_goes(open_shop, key, words, left):
    shop = open_shop(sales={"row_price": "1"})
    console = staff_console(shop)
    console.enter(5, 5, 9, PIN)
    console.enter(3, shop.order(3, on_credit=True).ticket.number, 2, key, 1)
    assert words in console.text
    assert credit_of(shop.ledger).cents == left


def test_the_wait_after_a_wrong_pin_doubles_up_to_a_quarter_of_an_hour(shop):
    pin.set_pin(shop.ledger, PIN, "test")
    console = Console(shop)
    console.enter(9, 1111, 9, 1111)
    for seconds in (30, 60, 120, 240, 480, 900, 900):
        console.enter(9, 1111)
        assert "Wrong PIN" in console.text
        shop.wait(seconds - 4)
        console.enter(9)
        assert "Too many wrong PINs" in console.text
        shop.wait(4)


def test_a_star_pressed_while_a_slip_prints_still_leaves_the_staff_menu(shop):
    console = staff_console(shop)
    console.press("8\r", then_wait=0.1)
    console.press("*", then_wait=3)
    assert console.at_home


def hammer(shop, key_count, size):
    chance, console = random.Random(key_count), Console(shop, *size)
    pin.set_pin(shop.ledger, PIN, "test")
    noise = [
        b"\x1b",
        b"\x1b[",
        b"\x1b[4~",
        b"\x1b[[A",
        b"\xc3",
        b"\xd9\xa3",
        b"\x00",
        b"\x03",
        b"y",
    ]
    keys = [*(bytes([key]) for key in b"0112345679#*\x7f-. "), *[b"\r"] * 9, *noise]
    phrases = [b"*1\r2\r", b"*9\r" + PIN.encode() + b"\r", b"9" * 80]
    pressed = 0
    while pressed < key_count:
        burst = chance.choices(keys, k=chance.randint(1, 5))
        if chance.random() < 0.02:
            burst = [chance.choice(phrases)]
        pressed += len(burst)
        console.press(b"".join(burst), chance.choices([0.001, 0.2, 55, 70], [600, 300, 1, 1])[0])
        if chance.random() < 0.01:
            console.size = chance.choice([size, (chance.randint(1, 200), chance.randint(1, 60))])
        elif chance.random() < 0.03:
            console.size = size
            shop.wait(2)
            console.press("*")
            assert console.at_home
    shop.wait(2)
    assert not console.task.done()
    assert [ticket.number for ticket in shop.tickets] == shop.printer.ticket_numbers != []


@pytest.mark.parametrize("size", [(80, 25), (40, 15)])
def test_random_keys_and_waits_break_nothing(shop, caplog, size):
    hammer(shop, 5000 + size[0], size)
    assert "A dialog failed" not in caplog.text


@pytest.mark.soak
def test_a_million_random_keys_break_nothing(shop, caplog):
    hammer(shop, 1_000_000, (80, 25))
    assert "A dialog failed" not in caplog.text
    print(f"\n1,000,000 keys: {len(shop.tickets):,} tickets, the same in the ledger and on paper")
