"""`kiosk report`: the totals of drawings, or of a period."""

from argparse import Namespace

from kiosk.cli import output
from kiosk.cli.printing import print_slip
from kiosk.cli.setup import Setup
from kiosk.errors import UsageError
from kiosk.ledger import drawings
from kiosk.ledger.books import Books
from kiosk.ledger.events import Slip
from kiosk.ledger.period import period_of
from kiosk.ledger.report import report_on
from kiosk.wording import records
from kiosk.wording.reports import period_lines, report_lines

_COLUMNS = {
    "drawing": 7,
    "date": 10,
    **dict.fromkeys(("sales", "prizes_due", "lapsed", "rollover_out", "left"), 12),
}


def report(setup: Setup, arguments: Namespace) -> int:
    is_period = bool(arguments.first_day or arguments.last_day)
    if is_period and arguments.drawing:
        raise UsageError("Give either a drawing, or a period with --from and --to.")
    if arguments.print and not (is_period or arguments.drawing):
        raise UsageError("--print needs a drawing, or a period with --from and --to.")
    books = setup.ledgers.for_writing() if arguments.print else setup.ledgers.for_reading()
    slip = (_write_period if is_period else _write_drawings)(setup, books, arguments)
    if arguments.print:
        print_slip(setup, Slip.REPORT, slip)
    return 0


def _write_drawings(setup: Setup, books: Books, arguments: Namespace) -> list[str]:
    """Gives the last one's lines."""
    with books.reading():
        ids = (
            [arguments.drawing]
            if arguments.drawing
            else [d.id for d in drawings.every_drawing(books)]
        )
        now = setup.ledgers.now(books)
        reports = [report_on(books, drawing, now) for drawing in ids]
    blocks = [list(report_lines(each)) for each in reports] or [["Nothing has been sold yet."]]
    listed = map(records.report_record, reports)
    if not output.wrote_as_data(arguments, records.REPORT_FIELDS, listed):
        print("\n\n".join(map("\n".join, blocks)))
    return blocks[-1]


def _write_period(setup: Setup, books: Books, arguments: Namespace) -> list[str]:
    """Gives the totals' lines."""
    period = period_of(books, arguments.first_day, arguments.last_day, setup.ledgers.now(books))
    listed, totals = records.period_records(period), list(period_lines(period))
    if not output.wrote_as_data(arguments, records.PERIOD_FIELDS, listed):
        output.write_table(_COLUMNS, (row | {"sales": row["value"]} for row in listed), str.rjust)
        output.write_lines(["", *totals])
    return totals
