"""Commands for the counter: voids, credit, the PIN, the clock, and pausing sales."""

import sys
from argparse import Namespace

from kiosk.cli import output
from kiosk.cli.prompts import ask_unseen
from kiosk.cli.setup import Setup
from kiosk.errors import UsageError
from kiosk.ledger import credit, pausing, pin, sales, timekeeping
from kiosk.ledger.clock import reason_to_believe
from kiosk.ledger.terminal import terminal_state
from kiosk.text import day_and_time
from kiosk.wording.tickets import credit_words, resumed_words, void_lines


def void(setup: Setup, arguments: Namespace) -> int:
    ledger = setup.ledgers.for_writing()
    voided, terms = sales.void(
        ledger, arguments.number, arguments.reason, setup.actor, arguments.credit
    )
    output.tell_of_change(*void_lines(voided, terms))
    return 0


def change_credit(setup: Setup, arguments: Namespace) -> int:
    if not (arguments.rows or arguments.amount):
        raise UsageError("Credit can't be changed by 0.")
    ledger, policy = setup.ledgers.for_writing(), setup.policy
    terms = setup.offer(ledger).terms
    if arguments.rows:
        now = credit.add_rows(ledger, arguments.rows, terms, setup.actor)
    else:
        now = credit.add_money(ledger, arguments.amount, terms, setup.actor)
    output.tell_of_change(f"Credit is now {credit_words(now, terms)}.")
    if not policy.needs_credit(terms):
        output.note("The keypad sells without credit until sales.require_credit is true.")
    return 0


def change_pin(setup: Setup, arguments: Namespace) -> int:
    ledger = setup.ledgers.for_writing()
    new_pin = ask_unseen("New PIN (4 to 12 digits): ")
    if sys.stdin.isatty() and ask_unseen("Again: ") != new_pin:
        raise UsageError("The two PINs differ. Nothing was changed.")
    pin.set_pin(ledger, new_pin, setup.actor)
    output.tell_of_change("The PIN is set. Staff press 9 at the menu.")
    return 0


def clock(setup: Setup, arguments: Namespace) -> int:
    if arguments.confirm:
        ledger = setup.ledgers.for_writing()
        now = timekeeping.confirm_clock(ledger, setup.actor)
        output.tell_of_change(f"Confirmed {day_and_time(now, year=True)}, until the next boot.")
        return 0
    books = setup.ledgers.for_reading()
    now = setup.ledgers.now(books)
    reason = reason_to_believe(terminal_state(books), setup.ledgers.clock, now)
    print(f"{day_and_time(now, year=True)}, {reason or 'in doubt'}.")
    return 0


def pause(setup: Setup, arguments: Namespace) -> int:
    pausing.pause(setup.ledgers.for_writing(), setup.actor)
    output.tell_of_change("Sales are paused.")
    return 0


def resume(setup: Setup, arguments: Namespace) -> int:
    drawing = pausing.resume(setup.ledgers.for_writing(), setup.actor, arguments.drawing)
    output.tell_of_change(resumed_words(drawing))
    return 0
