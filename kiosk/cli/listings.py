"""Commands that read the ledger. None keeps it open for a reader who is slow."""

from argparse import Namespace

from kiosk.cli import output, records
from kiosk.cli.prompts import code_from
from kiosk.cli.setup import Setup
from kiosk.errors import Refused
from kiosk.ledger import claims, drawings, tickets
from kiosk.ledger.report import report_on
from kiosk.ledger.states import State
from kiosk.wording import report_lines, verdict_lines


def list_tickets(setup: Setup, arguments: Namespace) -> int:
    books = setup.ledgers.for_reading()
    one = arguments.number and [tickets.with_number(books, arguments.number)]
    listed = map(records.ticket_record, one or tickets.every_ticket(books))
    if not output.wrote_as_data(arguments, records.TICKET_FIELDS, listed):
        widths = {"number": 11, "state": 11, "drawing": 7, "issued_at": 25, "rows": 0}
        output.write_table(widths, map(_with_notes, listed))
    return 0


def _with_notes(record: output.Record) -> output.Record:
    labels = {"interruption": "interrupted", "void_reason": "void", "paid": "paid"}
    notes = [f"({label}: {record[field]})" for field, label in labels.items() if record[field]]
    return record | {"rows": "  ".join([output.cell(record["rows"]), *notes])}


def list_winners(setup: Setup, arguments: Namespace) -> int:
    books = setup.ledgers.for_reading()
    winners = claims.winners(books, drawings.find_drawing(books, arguments.drawing))
    listed = map(records.verdict_record, winners)
    if not output.wrote_as_data(arguments, records.VERDICT_FIELDS, listed):
        widths = {"number": 11, "prize": 10, "paid": 10, "matches": 0}
        output.write_table(widths, map(_flagged, listed))
    return 0


def _flagged(record: output.Record) -> output.Record:
    if record["state"] is not State.UNCONFIRMED:
        return record
    flag = "(unconfirmed: it may have no code; see `kiosk pay --number`)"
    return record | {"matches": f"{output.cell(record['matches'])}  {flag}"}


def report(setup: Setup, arguments: Namespace) -> int:
    books = setup.ledgers.for_reading()
    with books.reading():
        ids = (
            [arguments.drawing]
            if arguments.drawing
            else [drawing.id for drawing in drawings.every_drawing(books)]
        )
        reports = [report_on(books, drawing) for drawing in ids]
    if not output.wrote_as_data(
        arguments, records.REPORT_FIELDS, map(records.report_record, reports)
    ):
        blocks = ["\n".join(report_lines(each)) for each in reports]
        print("\n\n".join(blocks) or "Nothing has been sold yet.")
    return 0


def check(setup: Setup, arguments: Namespace) -> int:
    verdict = claims.check(setup.ledgers.for_reading(), code_from(arguments.code))
    if arguments.json:
        output.write_json([records.verdict_record(verdict)])
    else:
        output.write_lines(verdict_lines(verdict))
    return Refused.exit_code if verdict.ticket.state is State.VOID else 0
