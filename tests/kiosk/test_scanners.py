"""A scan checks a ticket or answers a code prompt, whatever the scanner, and does nothing else."""

import pytest

from kiosk.ledger import credit, pin
from kiosk.ledger.credit import credit_of
from tests.support.commands import kiosk, kiosk_process
from tests.support.console import Console
from tests.support.keyboard import Keyboard, alt_codes, ecodes, french, plain
from tests.support.rig import codes_on
from tests.support.terminal import Terminal

CODE = "4920813536702413"  # with Shift, its 8 is the menu key and its 3s are Enter
SCANNERS = {
    "plain": [*plain(CODE), "ENTER"],
    "French": [*french(CODE), "ENTER"],
    "Alt codes": alt_codes(f"\x02{CODE}\r\n\x03"),
    "no ending": plain(CODE),
    "tab": [*plain(CODE), "TAB"],
    "down arrow": [*plain(CODE), "DOWN"],
    "STX and ETX": ["LEFTCTRL+B", *plain(CODE), "LEFTCTRL+C"],
    "line feeds": ["LEFTCTRL+J", *plain(CODE), "LEFTCTRL+M", "LEFTCTRL+J"],
    "Enter first": ["ENTER", *plain(CODE), "KPENTER"],
    "letters": ["LEFTSHIFT+F", *plain(CODE), "X", "ENTER", "Y"],
    "symbology": ["RIGHTBRACE", "LEFTSHIFT+I", *french(f"0{CODE}"), "ENTER"],
    "stars": ["KPASTERISK", *plain(CODE), "KPASTERISK"],
}
ON_A_TERMINAL = [
    f"{CODE}\r",
    CODE,
    f"{CODE}\t",
    f"\x02{CODE}\x03",
    f"\x02{CODE}\r\x04\r\n",
    f"\n{CODE}\n",
    f"]I0{CODE}\r\nZ",
    f"*{CODE}#",
    f"{CODE}\r\x1b[B",
    "$(@)*!#%#^&)@$!#\r",
    "".join(f"\x1b{digit}" for key in CODE for digit in f"{ord(key):03}") + "\r",
]


@pytest.fixture
def console(open_shop, monkeypatch):
    """One ticket is sold, and there is credit for a scan to spend."""
    shop = open_shop(sales={"row_price": "1"}, prizes={6: "20"})
    with monkeypatch.context() as patched:
        patched.setattr("kiosk.selling.seller.new_code", lambda _: CODE)
        shop.order(1)
    credit.add_rows(shop.ledger, 10, shop.terms, "test")
    return Console(shop)


def assert_checked_and_nothing_more(console):
    assert "still to come" in console.text
    assert (console.at_home, "Your choice: _" in console.text) == (True, True)
    assert (len(console.shop.tickets), console.was_told_to_quit) == (1, False)
    shown = {text for canvas in console.everything_shown for _, _, text, _ in canvas.runs}
    assert not any(f": {CODE[:2]}" in text for text in shown)


@pytest.mark.parametrize("scanner", SCANNERS)
def test_each_scanner_checks_a_ticket_and_buys_none(console, scanner):
    keypad, gun = Keyboard(console), Keyboard(console)
    for before, pause in (([], 0.001), (["KP5", "KPENTER"], 0.02), (["KP1"], 0.004)):
        keypad.type("KPASTERISK", *before, pause=0.08)
        gun.type(*SCANNERS[scanner], pause=pause)
        assert_checked_and_nothing_more(console)

    keypad.type("KP1", "KPENTER", "KP3", pause=0.08)
    gun.type(*SCANNERS[scanner])
    assert "press * and scan it again. How many draws, 1 to 5? _" in console.text
    assert credit_of(console.shop.ledger).cents == 1000


@pytest.mark.parametrize("scanned", ON_A_TERMINAL, ids=ascii)
def test_so_does_each_on_a_terminal(console, scanned):
    for pieces in ([scanned], scanned):
        console.press("*", then_wait=1)
        for piece in pieces:
            console.press(piece, then_wait=0.01)
        console.shop.wait(1)
        assert_checked_and_nothing_more(console)
    console.press("1\r3", then_wait=1)
    console.press(scanned, then_wait=1)
    assert ("1 to 5? _" in console.text, len(console.shop.tickets)) == (True, 1)


@pytest.mark.parametrize("other", [["1", "ENTER"], ["1", "ENTER", "5", "ENTER"], plain("00000001")])
def test_any_other_barcode_drives_no_menu(console, other):
    Keyboard(console).type(*other)
    assert (console.at_home, "not a ticket's barcode" in console.text) == (True, True)


def test_a_scan_answers_the_staffs_code_prompt_and_no_other(console):
    shop, gun = console.shop, Keyboard(console)
    pin.set_pin(shop.ledger, "2468", "test")
    shop.draw(shop.last_ticket.rows[0])
    shop.wait(2)
    for keys in ("9", "2468", "4"):
        console.enter(keys)
        gun.type(*SCANNERS["French"])
    gun.type(*SCANNERS["French"])
    assert ("Pay $20.00?" in console.text, shop.last_ticket.paid) == (True, None)


def test_quick_fingers_a_000_key_a_phone_pad_and_auto_repeat_are_no_scan(console):
    keypad = Keyboard(console)
    keypad.type("KP2", "KPENTER", "KP1", pause=0.04, then_wait=0.1)
    keypad.type("KP0", "KP0", "KP0", pause=0.004, then_wait=0.1)
    console.shop.loop.call_soon(keypad.translator.take, ecodes.KEY_KP0, 2, console.shop.loop.time())
    console.shop.wait(0.1)
    assert "bet: 1000_" in console.text
    keypad.type("LEFTSHIFT+8", "1", "LEFTSHIFT+3", "3", "LEFTSHIFT+3", pause=0.07)
    assert [ticket.number % 10 for ticket in console.shop.tickets] == [1, 3]


@pytest.mark.parametrize("stuck", [ecodes.KEY_LEFTCTRL, ecodes.KEY_LEFTALT])
def test_a_stuck_modifier_leaves_the_keypad_working(console, stuck):
    keypad = Keyboard(console)
    console.shop.loop.call_soon(keypad.translator.take, stuck, 1, console.shop.loop.time())
    console.shop.wait(1)
    keypad.type("KP7")
    assert "Your choice: 7_" in console.text


def test_the_real_console_outlives_a_scan_that_ends_with_ctrl_c():
    (code,) = codes_on([kiosk("print", 1).out])
    with Terminal() as terminal:
        terminal.sees("Printer ready")
        terminal.press(f"\x02{code}\x03")
        terminal.sees("still to come", "Your choice: _")
        terminal.press("\x03")
        assert terminal.exit_code() == 0
    assert "still to come" in kiosk_process(stdin=f"\x02A{code}\x03\r\n".encode()).out
    assert kiosk("check", stdin=f"]I0{code}\n").exit_code == 0
    assert kiosk("check", f"0{code}").exit_code == 2
