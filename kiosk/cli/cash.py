"""`kiosk cash`: the cash box, and emptying it."""

from argparse import Namespace

from kiosk.cli import output
from kiosk.cli.setup import Setup
from kiosk.ledger.cash.box import cash_box, record_emptying
from kiosk.wording import records
from kiosk.wording.cash import box_lines, emptying_receipt


def cash(setup: Setup, arguments: Namespace) -> int:
    if arguments.counted is not None:
        return _empty(setup, arguments)
    books = setup.ledgers.for_reading()
    box, currency = cash_box(books), setup.offer(books).terms.currency
    if arguments.json:
        output.write_json([records.cash_record(box)])
    else:
        output.write_lines(box_lines(box, currency, most=None))
    return 0


def _empty(setup: Setup, arguments: Namespace) -> int:
    ledger = setup.ledgers.for_writing()
    currency = setup.offer(ledger).terms.currency
    before = record_emptying(ledger, arguments.counted, setup.actor)
    with output.after_change("The emptying is recorded."):
        if arguments.json:
            output.write_json([records.cash_record(cash_box(ledger))])
        else:
            output.write_lines(emptying_receipt(before, arguments.counted, currency, most=None))
    return 0
