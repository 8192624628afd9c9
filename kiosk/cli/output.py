"""Records as a table, JSON or CSV, a row at a time, and the ledger's objects as records."""

import csv
import json
import os
import sys
from argparse import Namespace
from collections.abc import Iterable
from typing import Any

from kiosk.ledger.report import Report
from kiosk.ledger.results import Verdict
from kiosk.ledger.states import State
from kiosk.ledger.tickets import Ticket
from kiosk.lottery.terms import decimal
from kiosk.text import inert, spaced

Record = dict[str, Any]

TICKET_FIELDS = (
    *("number", "rows", "state", "drawing", "terminal", "issued_at"),
    *("interruption", "void_reason", "paid", "paid_at"),
)
VERDICT_FIELDS = (*TICKET_FIELDS, "matches", "prize")
REPORT_FIELDS = (
    *("drawing", "game", "currency", "opened_at", "closed_at", "seal", "issued", *State),
    *("valid", "valid_rows", "value", "result", "corrections"),
    *("prizes_due", "prizes_paid", "unpaid", "overpaid", "pot_remainder"),
)


def note(*lines: str) -> None:
    for line in lines:
        print(line, file=sys.stderr)


def discard_stdout() -> None:
    """After a failed write, or Python would try again at exit and print a traceback."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def write_lines(lines: Iterable[str]) -> None:
    sys.stdout.writelines(f"{line}\n" for line in lines)


def write_json(records: Iterable[Record]) -> None:
    write_lines(map(json.dumps, records))


def wrote_as_data(arguments: Namespace, fields: tuple[str, ...], records: Iterable[Record]) -> bool:
    """Write the records if JSON or CSV was asked for."""
    if arguments.json:
        write_json(records)
    elif arguments.csv:
        writer = csv.writer(sys.stdout)
        writer.writerow(fields)
        writer.writerows([_csv_cell(record[field]) for field in fields] for record in records)
    return bool(arguments.json or arguments.csv)


def write_table(widths: dict[str, int], records: Iterable[Record]) -> None:
    """Widths are fixed, so that the first row needn't wait for the millionth."""

    def line(cells: Iterable[str]) -> str:
        return "  ".join(map(str.ljust, cells, widths.values())).rstrip()

    print(line(field.replace("_", " ").capitalize() for field in widths))
    write_lines(line(cell(record[field]) for field in widths) for record in records)


def cell(value: Any) -> str:
    if not isinstance(value, list):
        return "" if value is None else inert(str(value))
    if value and isinstance(value[0], list):  # rows, in one go since exports are long
        return str(value)[2:-2].replace("], [", " / ").replace(",", "")
    return inert(spaced(value))


def _csv_cell(value: Any) -> Any:
    if value is None or isinstance(value, int):
        return value
    text = cell(value)
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text  # not a formula


def _amount(cents: int | None) -> str | None:
    return None if cents is None else decimal(cents)


def ticket_record(ticket: Ticket) -> Record:
    return {field: getattr(ticket, field) for field in TICKET_FIELDS} | {
        "issued_at": ticket.issued_at.isoformat(),
        "paid": _amount(ticket.paid),
    }


def verdict_record(verdict: Verdict) -> Record:
    won = {"matches": verdict.matches, "prize": _amount(verdict.prize)}
    return ticket_record(verdict.ticket) | won


def report_record(report: Report) -> Record:
    drawing, terms = report.drawing, report.drawing.terms
    standing = report.results[-1] if report.results else None
    return {
        "drawing": drawing.id,
        "game": f"{terms.num_nums} of {terms.max_val}",
        "currency": terms.currency,
        "opened_at": drawing.opened_at,
        "closed_at": drawing.closed_at,
        "seal": drawing.seal,
        "issued": report.issued,
        **{state.value: report.states[state] for state in State},
        "valid": report.valid,
        "valid_rows": report.valid_rows,
        "value": decimal(report.value),
        "result": standing and standing.numbers,
        "corrections": [f"{r.reason} ({spaced(r.numbers)}, {r.at})" for r in report.results[1:]],
        "prizes_due": _amount(report.prizes_due),
        "prizes_paid": decimal(report.prizes_paid),
        "unpaid": _amount(report.unpaid),
        "overpaid": decimal(report.overpaid),
        "pot_remainder": standing and decimal(standing.payout.remainder),
    }
