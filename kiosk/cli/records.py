"""The ledger's objects as records, with the fields that scripts rely on."""

from kiosk.cli.output import Record
from kiosk.ledger.claims import Verdict
from kiosk.ledger.drawings import Drawing
from kiosk.ledger.report import Report
from kiosk.ledger.states import State
from kiosk.ledger.tickets import Ticket
from kiosk.lottery.terms import decimal
from kiosk.text import spaced
from kiosk.wording import cause_words

TICKET_FIELDS = (
    *("number", "rows", "state", "drawing", "terminal", "issued_at"),
    *("interruption", "void_reason", "paid", "paid_at"),
)
VERDICT_FIELDS = (*TICKET_FIELDS, "matches", "prize")
REPORT_FIELDS = (
    *("drawing", "game", "currency", "opened_at", "closed_at", "seal", "issued", *State),
    *("valid", "valid_rows", "value", "result", "corrections"),
    *("prizes_due", "prizes_paid", "unpaid", "overpaid", "pot_remainder"),
    *("refunded", "credited"),
)


def _amount(cents: int | None) -> str | None:
    return None if cents is None else decimal(cents)


def ticket_record(ticket: Ticket) -> Record:
    return {field: getattr(ticket, field) for field in TICKET_FIELDS} | {
        "issued_at": ticket.issued_at.isoformat(),
        "interruption": ticket.interruption and cause_words(ticket.interruption),
        "paid": _amount(ticket.paid),
    }


def verdict_record(verdict: Verdict) -> Record:
    won = {"matches": verdict.matches, "prize": _amount(verdict.prize)}
    return ticket_record(verdict.ticket) | won


def closing_record(closed: Drawing) -> Record:
    counts = {"tickets": closed.tickets, "voids": closed.voids}
    return {"drawing": closed.id, **counts, "seal": closed.seal, "closed_at": closed.closed_at}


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
        "refunded": decimal(report.refunded),
        "credited": decimal(report.credited),
    }
