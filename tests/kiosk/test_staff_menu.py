"""A drawing from the keypad, and what the public sees meanwhile."""

import pytest

from drivers.simulator.machine import Fault
from kiosk.ledger import credit, drawings, pin
from kiosk.ledger.credit import credit_of
from tests.support.console import PIN, Console, staff_console
from tests.support.recipes import recipe

SIZES = [(80, 25), (40, 15)]


@pytest.fixture
def club(open_shop):
    return open_shop(**recipe("club"))


def every_page(console):
    texts = [console.text]
    while "Enter shows" in console.text:
        console.enter("")
        texts.append(console.text)
    return " ".join(texts)


@pytest.mark.parametrize("size", SIZES)
def test_the_menu_leads_with_the_lottery(club, size):
    console = Console(club, *size)
    assert "Riverside Club Lotto" in console.lines[0]
    for text in ("Jackpot €2000.00", "Next draw Mon 1 Mar 21:00", "€2.00 a row, 3 for €5.00"):
        assert console.text.index(text) < console.text.index("Quick pick")
    assert ("█" in console.text) == (size == (80, 25))
    console.enter(2)
    assert ("€1000" in console.text, "$" in console.text) == (True, False)


def test_only_what_the_credit_covers_is_offered(club):
    credit.add_money(club.ledger, 8_00, club.terms, "test")
    console = Console(club)
    console.enter(1)
    assert "not a week" in console.text
    assert "3 rows €5.00 4 rows €7.00 How many draws, 1 to 4?" in console.text
    console.enter(7)
    assert "Number of draws must be from 1 to 6" in console.text
    console.enter(4)
    assert (club.last_ticket.cents, credit_of(club.ledger).cents) == (7_00, 1_00)


def test_a_price_of_nothing_is_free_play(open_shop):
    console = Console(open_shop(sales={"row_price": "0"}))
    assert ("Free to play" in console.text, "Credit" in console.text) == (True, False)
    console.enter(1, 3)
    assert len(console.shop.tickets) == 1


def test_a_message_goes_when_it_stops_being_true(club):
    console = Console(club)
    club.printer.cause(Fault.COVER_OPEN)
    club.wait(2)
    console.enter(1)
    assert "no tickets just now" in console.text
    club.printer.mend()
    club.wait(2)
    assert "no tickets" not in console.text
    console.enter(1)
    assert "There is no credit" in console.text
    credit.add_rows(club.ledger, 1, club.terms, "test")
    pin.set_pin(club.ledger, PIN, "test")
    club.wait(2)
    assert "no credit" not in console.text
    console.enter(9, 1111, 9, 1111, 9, 1111, 9)
    assert "Too many wrong PINs" in console.text
    club.wait(30)
    assert "Too many" not in console.text


def test_staff_sell_in_three_entries_and_the_customers_credit_is_untouched(club):
    credit.add_rows(club.ledger, 3, club.terms, "test")
    console = staff_console(club)
    console.enter(9, 4)
    assert ("Take €7.00, and print 4 rows?" in console.text, club.tickets) == (True, [])
    console.enter(1)
    assert (club.last_ticket.cents, credit_of(club.ledger).cents) == (7_00, 5_00)
    assert console.at_home


def test_an_unusually_large_credit_is_confirmed(club):
    console = staff_console(club)
    console.enter(5, 300)
    assert "Add 300 rows, worth €500.00?" in console.text
    console.enter(0, 5, 30, 1)
    assert (credit_of(club.ledger).cents, "Credit is now" in console.text) == (50_00, True)
    club.wait(20)
    assert "Credit is now" not in console.text


def test_a_pin_typed_again_at_the_staff_menu_does_not_show(club):
    console = staff_console(club)
    console.press("24")
    assert "Your choice: ••_" in console.text
    console.press("\b\b12")
    assert "Your choice: 12_" in console.text


@pytest.mark.parametrize("size", SIZES)
def test_a_drawing_with_a_bonus_ball_from_its_close_to_its_payment(open_shop, size):
    prizes = {"2": "5", "2+bonus": "50", "3": {"pot": "100"}}
    shop = open_shop(max_val=40, num_nums=3, drawing={"bonus": True}, prizes=prizes)
    (a, b, bonus), (code,) = shop.order(1).ticket.rows[0], shop.printer.codes
    other = min({1, 2, 3, 4} - {a, b, bonus})
    console = staff_console(shop, *size)
    console.enter(11)
    assert "none needs a result" in console.text
    console.enter(10, 1, 1)
    assert drawings.find_drawing(shop.ledger, 1).seal in "".join(shop.printer.paper.lines)

    console.enter(11, 1, a, b, other, bonus)
    assert f"Number 1 of 3: {a}" not in console.text
    console.enter(a, b, bonus, other)
    assert ("Nothing was recorded" in console.text, shop.report(1).results) == (True, [])
    console.enter(11, 1, a, a, 41, "x", b, other, bonus, other, b, a, bonus)
    assert "Match 2+bonus: 1 x $50.00 Match 2: no winner" in console.text
    assert shop.report(1).results == []
    console.enter(1, 12, 1, 1)
    assert any(line.endswith("$50.00 owed") for line in shop.printer.paper.lines)

    console.enter("*6")
    assert f"bonus {bonus} Match 3: no winner" in console.text
    assert "Match 3: $100.00" in every_page(console)
    console.enter(code)
    assert "YOU WIN $50.00! Take your ticket to staff" in console.text
    assert "2+bonus matched" in console.text
    assert "Quick pick" in every_page(console)
    console.enter(9, PIN, 4, code, 1, code)
    assert ("YOU WIN" in console.text, "Already paid: $50.00" in console.text) == (False, True)
    assert shop.findings() == []


def test_a_close_names_unconfirmed_tickets_and_one_is_paid_by_its_number(open_shop):
    shop = open_shop(max_val=1, num_nums=1, prizes={1: "5"})
    shop.printer.cause_after(Fault.POWER_OFF, 100)
    number = shop.order(1).ticket.number
    console = staff_console(shop)
    console.enter(10, 1, 1)
    assert (str(number) in console.text, shop.report(1).drawing.seal) == (True, None)
    console.enter(1)
    shop.wait(5)
    assert "The seal was not printed" in console.text
    console.enter(11, 1, 1, 1, 1, 15, number, 1, 1)
    assert (shop.last_ticket.paid, shop.findings()) == (5_00, [])


def test_staff_close_the_drawing_that_they_chose_or_none(club):
    club.order()
    console = staff_console(club)
    console.enter(10, 1)
    assert "would close by itself" in console.text
    drawings.close_drawing(club.ledger, "command line")
    club.order()
    console.enter(1)
    assert ("has just been closed" in console.text, club.report(2).drawing.seal) == (True, None)
