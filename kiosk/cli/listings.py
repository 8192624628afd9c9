"""Commands that read the ledger."""

from argparse import Namespace

from kiosk.cli import output
from kiosk.cli.prompts import code_from
from kiosk.cli.setup import Setup
from kiosk.errors import Refused
from kiosk.ledger import drawings, results, tickets
from kiosk.ledger.report import report_on
from kiosk.ledger.states import State
from kiosk.wording import report_lines, verdict_lines


def list_tickets(setup: Setup, arguments: Namespace) -> int:
    ledger = setup.ledger()
    with ledger.reading():
        one = arguments.number and [tickets.with_number(ledger, arguments.number)]
        records = map(output.ticket_record, one or tickets.every_ticket(ledger))
        if not output.wrote_as_data(arguments, output.TICKET_FIELDS, records):
            widths = {"number": 11, "state": 11, "drawing": 7, "issued_at": 25, "rows": 0}
            output.write_table(widths, map(_with_notes, records))
    return 0


def _with_notes(record: output.Record) -> output.Record:
    labels = {"interruption": "interrupted", "void_reason": "void", "paid": "paid"}
    notes = [f"({label}: {record[field]})" for field, label in labels.items() if record[field]]
    return record | {"rows": "  ".join([output.cell(record["rows"]), *notes])}


def list_winners(setup: Setup, arguments: Namespace) -> int:
    ledger = setup.ledger()
    with ledger.reading():
        winners = results.winners(ledger, drawings.find_drawing(ledger, arguments.drawing))
        records = map(output.verdict_record, winners)
        if not output.wrote_as_data(arguments, output.VERDICT_FIELDS, records):
            output.write_table({"number": 11, "prize": 10, "paid": 10, "matches": 0}, records)
    return 0


def report(setup: Setup, arguments: Namespace) -> int:
    ledger = setup.ledger()
    with ledger.reading():
        ids = (
            [arguments.drawing]
            if arguments.drawing
            else [d.id for d in drawings.every_drawing(ledger)]
        )
        reports = [report_on(ledger, drawing) for drawing in ids]
    if not output.wrote_as_data(
        arguments, output.REPORT_FIELDS, map(output.report_record, reports)
    ):
        blocks = ["\n".join(report_lines(each)) for each in reports]
        print("\n\n".join(blocks) or "Nothing has been sold yet.")
    return 0


def check(setup: Setup, arguments: Namespace) -> int:
    verdict = results.check(setup.ledger(), code_from(arguments.code))
    if arguments.json:
        output.write_json([output.verdict_record(verdict)])
    else:
        output.write_lines(verdict_lines(verdict))
    return Refused.exit_code if verdict.ticket.state is State.VOID else 0
