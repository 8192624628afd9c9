"""Codes and PINs stay off the screen, and the staff menu stays the staff's."""

import re
from datetime import timedelta

import pytest

from kiosk.ledger import pausing, pin
from kiosk.ledger.credit import Credit, credit_of
from tests.kiosk.test_console import PIN, staff_console
from tests.support.commands import kiosk
from tests.support.console import Console

CODE = "4920813536702413"


def typing_shows_nothing_of(console, secret):
    """Two different secrets must look the same at each key, large digits and all."""
    looks = []
    for keys in (secret, "7" * len(secret)):
        looks.append([console.press(key) or console.lines for key in keys])
        console.press("\b" * len(secret))
    return looks[0] == looks[1]


def test_a_code_is_hidden_as_it_is_typed(shop):
    console = Console(shop)
    console.enter(5)
    assert typing_shows_nothing_of(console, CODE)
    console.press("*4")
    assert typing_shows_nothing_of(console, CODE[1:])


def test_a_pin_typed_at_the_menu_after_a_refusal_is_hidden(shop):
    pin.set_pin(shop.ledger, PIN, "test")
    console = Console(shop)
    for keys in ((9, 1111), (PIN,), (9, 1111, 9, 1111, 9)):
        console.enter(*keys)
        assert console.at_home
        assert typing_shows_nothing_of(console, PIN)
    console.enter(2, "*")
    assert not typing_shows_nothing_of(console, "1")


@pytest.mark.parametrize(
    "line", [CODE, "4920 8135 3670 2413", f"tickets 1 {CODE}", f"play {CODE}", "pin 4920"]
)
def test_a_usage_error_repeats_no_code_or_pin(line):
    done = kiosk(*line.split())
    assert done.exit_code == 2
    assert not re.search("[0-9]{4}", done.err)


@pytest.mark.parametrize("job", ["credit", "void", "pay", "resume"])
def test_the_staff_menu_closes_when_a_customer_takes_over(open_shop, job):
    shop = open_shop(sales={"row_price": "1"}, prizes={6: "20"})
    ticket = shop.order(1).ticket
    if job == "pay":
        shop.draw(ticket.rows[0])
    pausing.pause(shop.ledger, "test")
    console = staff_console(shop)
    keys, words = {
        "credit": ((5, 3), "Credit is now $3.00"),
        "void": ((3, ticket.number, 1, 1, 1), "Hand back"),
        "pay": ((4, shop.printer.codes[0], 1), "Hand over $20.00"),
        "resume": ((7,), "Sales"),
    }[job]
    console.enter(*keys)
    assert (console.at_home, words in console.text) == (True, True)


@pytest.mark.parametrize(("keys", "seconds"), [("\b", 60), ("1\b", 90), ("\r", 60), ("99\r", 600)])
def test_idle_keys_do_not_hold_the_staff_menu_open(shop, keys, seconds):
    console, began = staff_console(shop), shop.loop.time()
    while not console.at_home:
        assert shop.loop.time() - began <= seconds + 5
        console.press(keys, then_wait=5)
    assert shop.loop.time() - began >= 55


@pytest.mark.parametrize("notice", [0, 2])
def test_a_new_pin_closes_the_staff_menu(shop, notice):
    console = staff_console(shop)
    console.enter(5)
    pin.set_pin(shop.ledger, "1357", "test")
    shop.wait(notice)
    assert console.at_home == bool(notice)
    console.enter(1000)
    assert (console.at_home, credit_of(shop.ledger)) == (True, Credit())


class Machine:
    """A guard on a machine whose uptime the test moves."""

    def __init__(self, shop):
        self.ledger, self.uptime = shop.ledger, 50_000
        pin.set_pin(self.ledger, PIN, "test")
        self.restart()

    def restart(self):
        self.guard = pin.PinGuard(self.ledger, lambda: self.uptime)

    def tries(self, typed):
        try:
            self.guard.admit(typed, "test")
        except pin.PinRefused as refusal:
            return str(refusal)


@pytest.mark.parametrize("restart", [None, "kiosk", "machine"])
def test_a_clock_that_jumps_skips_no_wait_and_wrong_pins_expire(shop, restart):
    machine, clock = Machine(shop), shop.ledger.now
    assert [machine.tries("1111") for _ in range(3)] == ["Wrong PIN."] * 3
    if restart:
        machine.uptime = 10 if restart == "machine" else machine.uptime + 10
        machine.restart()
    for days in (1, -1):
        shop.ledger.now = lambda days=days: clock() + timedelta(days=days)
        assert "Too many" in machine.tries(PIN)
    machine.uptime += pin.FORGIVEN_AFTER_SECONDS
    assert machine.tries("1111") == "Wrong PIN."
    machine.restart()
    assert [machine.tries("1111"), machine.tries(PIN)] == ["Wrong PIN.", None]
    assert shop.findings() == []
