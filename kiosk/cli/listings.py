"""Commands that read the ledger. None keeps it open for a reader who is slow."""

from argparse import Namespace
from collections.abc import Iterable
from functools import partial
from itertools import chain, starmap

from kiosk.cli import output
from kiosk.cli.prompts import code_from
from kiosk.cli.setup import Setup
from kiosk.errors import Refused
from kiosk.ledger import claims, drawings, tickets
from kiosk.ledger.cash.refunds import Refund, require_owed
from kiosk.ledger.notices import awaited_drawing, billboard_for, past_results
from kiosk.ledger.states import State
from kiosk.ledger.tickets import Ticket
from kiosk.link import teller
from kiosk.wording import records
from kiosk.wording.cash import refund_line
from kiosk.wording.cells import Record, cell
from kiosk.wording.drawings import awaited_lines, coming_lines, result_lines
from kiosk.wording.tickets import verdict_lines


def list_tickets(setup: Setup, arguments: Namespace) -> int:
    books = setup.ledgers.for_reading()
    if number := arguments.number:
        found: Iterable[Ticket] = tickets.all_numbered(books, number) or [
            tickets.with_number(books, number)
        ]
    else:
        found = chain(tickets.every_ticket(books), tickets.every_stray(books))
    listed = map(records.ticket_record, found)
    if not output.wrote_as_data(arguments, records.TICKET_FIELDS, listed):
        widths = {"number": 11, "state": 11, "drawing": 7, "issued_at": 25, "rows": 0}
        output.write_table(widths, map(_with_notes, listed))
    return 0


def _with_notes(record: Record) -> Record:
    labels = {"interruption": "interrupted", "void_reason": "void", "paid": "paid"}
    notes = [f"({label}: {record[field]})" for field, label in labels.items() if record[field]]
    return record | {"rows": "  ".join([cell(record["rows"]), *notes])}


def list_winners(setup: Setup, arguments: Namespace) -> int:
    books = setup.ledgers.for_reading()
    winners = claims.winners(books, drawings.find_drawing(books, arguments.drawing))
    listed = map(partial(records.verdict_record, now=setup.ledgers.now(books)), winners)
    if not output.wrote_as_data(arguments, records.VERDICT_FIELDS, listed):
        widths = {"number": 11, "prize": 10, "paid": 10, "matches": 0}
        output.write_table(widths, (_flagged(setup, record) for record in listed))
    return 0


def _flagged(setup: Setup, record: Record) -> Record:
    flags = ["(lapsed)"] if record["lapsed"] else []
    if record["state"] is State.UNCONFIRMED:
        flags.append(setup.worded("(unconfirmed: it may have no code; see `kiosk pay --number`)"))
    return record | {"matches": "  ".join([cell(record["matches"]), *flags])}


def list_results(setup: Setup, arguments: Namespace) -> int:
    books = setup.ledgers.for_reading()
    with books.reading():
        billboard, past = billboard_for(books, setup.offer(books)), list(past_results(books))
        awaited = awaited_drawing(books)
    if arguments.json:
        coming = [records.coming_record(billboard)] if billboard.is_to_come else []
        output.write_json([*coming, *starmap(records.result_record, past)])
        return 0
    blocks = [list(coming_lines(billboard)), awaited_lines(awaited)]
    blocks += [list(result_lines(*each)) for each in past] or [["No results yet."]]
    print("\n\n".join("\n".join(lines) for lines in blocks if lines))
    return 0


def check(setup: Setup, arguments: Namespace) -> int:
    books = setup.ledgers.for_reading()
    verdict = teller.check(books, setup.office, code_from(arguments.code), arguments.ticket)
    now = setup.ledgers.now(books)
    if isinstance(verdict, Refund):
        refund = refund_line(require_owed(verdict), setup.offer(books).terms.currency)
        raise Refused(f"That is no ticket, but a refund slip, which `kiosk pay` pays. {refund}.")
    if arguments.json:
        output.write_json([records.verdict_record(verdict, now)])
    else:
        output.write_lines(verdict_lines(verdict, now))
    return Refused.exit_code if verdict.ticket.state is State.VOID else 0
