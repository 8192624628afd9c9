"""The ledger's objects as records, with the fields that scripts rely on."""

from datetime import date, datetime

from kiosk.ledger.cash.box import CashBox
from kiosk.ledger.claims import Verdict
from kiosk.ledger.drawings import Drawing
from kiosk.ledger.notices import Billboard
from kiosk.ledger.office.fleet import TerminalSales
from kiosk.ledger.period import Period
from kiosk.ledger.report import Report
from kiosk.ledger.results import Result
from kiosk.ledger.states import State
from kiosk.ledger.tickets import Ticket
from kiosk.lottery.money import decimal
from kiosk.lottery.seal import Part
from kiosk.lottery.terms import Terms
from kiosk.wording.cash import incident_words
from kiosk.wording.cells import Record
from kiosk.wording.tickets import cause_words, state_word

TICKET_FIELDS = (
    *("number", "rows", "state", "drawing", "terminal", "issued_at"),
    *("interruption", "void_reason", "paid", "paid_at"),
)
VERDICT_FIELDS = (*TICKET_FIELDS, "matches", "prize", "claim_by", "lapsed", "refund")
REPORT_FIELDS = (
    *("drawing", "game", "currency", "opened_at", "closed_at", "seal", "issued", *State),
    *("valid", "valid_rows", "value", "result", "corrections"),
    *("prizes_due", "prizes_paid", "unpaid", "overpaid", "pot_remainder"),
    *("refunded", "credited", "date", "draw_at", "bonus", "claim_by", "lapsed"),
    *("rollover_in", "rollover_kept", "rollover_out", "rollover_difference", "left"),
    *("late", "late_value", "late_refunded"),
)
_CASH_TOTALS = ("inserted", "counted", "short", "in_box", "owed")
PERIOD_FIELDS = (
    *REPORT_FIELDS,
    *("from", "to", "undrawn", "left_percent", "taken", "handed_back", "paid_out"),
    *(*_CASH_TOTALS, "incidents"),
)
TERMINAL_SALES_FIELDS = ("terminal", "valid", "void", "value", "paid_out")
_RESULT_FIELDS = (
    *("drawing", "game", "currency", "date", "draw_at", "result", "bonus", "prizes"),
    *("jackpot", "at_least", "claim_by"),
)


def _amount(cents: int | None) -> str | None:
    return None if cents is None else decimal(cents)


def _iso(when: date | None) -> str | None:
    return when.isoformat() if when else None


def ticket_record(ticket: Ticket) -> Record:
    return {field: getattr(ticket, field) for field in TICKET_FIELDS} | {
        "state": state_word(ticket),
        "issued_at": ticket.issued_at.isoformat(),
        "interruption": ticket.interruption and cause_words(ticket.interruption),
        "paid": _amount(ticket.paid),
    }


def verdict_record(verdict: Verdict, now: datetime) -> Record:
    return ticket_record(verdict.ticket) | {
        "matches": verdict.matches,
        "prize": _amount(verdict.prize),
        "claim_by": _iso(verdict.last_day_to_claim),
        "lapsed": verdict.has_lapsed(now),
        "refund": _amount(verdict.refund),
    }


def closing_record(closed: Drawing) -> Record:
    counts = {"tickets": closed.tickets, "voids": closed.voids}
    return {"drawing": closed.id, **counts, "seal": closed.seal, "closed_at": closed.closed_at}


def shared_closing_record(closed: Drawing, parts: list[Part]) -> Record:
    return closing_record(closed) | {"parts": [part._asdict() for part in parts]}


def terminal_sales_record(sold: TerminalSales) -> Record:
    money = {"value": decimal(sold.sales), "paid_out": decimal(sold.paid_out)}
    return {"terminal": sold.name, "valid": sold.tickets, "void": sold.voids, **money}


def report_record(report: Report) -> Record:
    drawing, terms = report.drawing, report.drawing.terms
    standing, settled = report.results[-1] if report.results else None, report.settlement
    return {
        "drawing": drawing.id,
        "game": terms.game,
        "currency": terms.currency,
        "opened_at": drawing.opened_at,
        "closed_at": drawing.closed_at,
        "seal": drawing.seal,
        "issued": report.issued,
        **{state.value: report.states[state] for state in State},
        "valid": report.valid,
        "valid_rows": report.valid_rows,
        "value": decimal(drawing.sales),
        "result": standing and standing.balls.numbers,
        "corrections": [f"{r.reason} ({r.balls}, {r.at})" for r in report.results[1:]],
        "prizes_due": settled and decimal(settled.payout.total),
        "prizes_paid": decimal(settled.paid if settled else 0),
        "unpaid": settled and decimal(settled.unpaid),
        "overpaid": decimal(settled.overpaid if settled else 0),
        "pot_remainder": settled and decimal(settled.payout.remainder),
        "refunded": decimal(report.refunded),
        "credited": decimal(report.credited),
        "date": _iso(drawing.day),
        "draw_at": _iso(drawing.draw_at),
        "bonus": standing and standing.balls.bonus,
        "claim_by": _iso(standing.last_day_to_claim if standing else terms.last_day_to_claim()),
        "lapsed": decimal(report.lapsed),
        "rollover_in": _amount(report.rollover_in),
        "rollover_kept": decimal(report.rollover_kept),
        "rollover_out": _amount(report.rollover_out),
        "rollover_difference": decimal(settled.rollover_difference if settled else 0),
        "left": _amount(report.left),
        "late": report.strays.tickets,
        "late_value": decimal(report.strays.cents),
        "late_refunded": decimal(report.strays.refunded),
    }


def period_records(period: Period) -> list[Record]:
    """One for each drawing, and last their total."""
    blank: Record = dict.fromkeys(PERIOD_FIELDS)
    drawings = [blank | report_record(each) for each in period.reports]
    counts = ("issued", *map(str, State), "valid", "valid_rows", "late")
    totals = (
        *("refunded", "credited"),
        *("undrawn", "prizes_due", "prizes_paid", "unpaid", "overpaid", "lapsed"),
        *("rollover_in", "rollover_out", "left", "taken", "handed_back", "paid_out"),
    )
    total = {
        "drawing": "total",
        "currency": period.currency,
        "from": _iso(period.first_day),
        "to": _iso(period.last_day),
        "value": decimal(period.sales),
        "left_percent": _amount(period.left_share),
        **{field: sum(record[field] for record in drawings) for field in counts},
        **{field: decimal(getattr(period, field)) for field in totals},
    }
    if cash := period.cash:
        total |= {field: decimal(getattr(cash, field)) for field in _CASH_TOTALS}
        total["incidents"] = len(cash.incidents)
    return [*drawings, blank | total]


def cash_record(box: CashBox) -> Record:
    emptied = box.last_emptying
    return {
        "in_box": decimal(box.total),
        "credit": decimal(box.credit.cents),
        "owed": decimal(box.owed),
        "pieces": [
            {"medium": medium, "value": decimal(cents), "count": count}
            for medium, cents, count in box.piles
        ],
        "incidents": [
            {"at": _iso(at), "medium": what.medium, "kind": what.incident, "detail": what.detail}
            | {"amount": _amount(what.cents), "words": incident_words(what, "")}
            for at, what in box.incidents
        ],
        "without_slip": [
            {"refund": refund.number, "amount": decimal(refund.cents), "at": _iso(refund.issued_at)}
            for refund in box.without_slip
        ],
        "emptied_at": emptied and _iso(emptied.at),
        "expected": emptied and decimal(emptied.expected),
        "counted": emptied and decimal(emptied.counted),
        "difference": emptied and decimal(emptied.difference),
    }


def coming_record(billboard: Billboard) -> Record:
    terms, jackpot = billboard.offer.terms, billboard.jackpot
    return _drawing_fields(billboard.offer.drawing, terms) | {
        "date": _iso(terms.draw_at and terms.draw_at.date()),
        "jackpot": jackpot and decimal(jackpot.cents),
        "at_least": jackpot and jackpot.may_be_more,
        "claim_by": _iso(terms.last_day_to_claim()),
    }


def result_record(drawing: Drawing, result: Result) -> Record:
    awards = result.payout.awards
    return _drawing_fields(drawing.id, drawing.terms) | {
        "date": _iso(drawing.day),
        "result": result.balls.numbers,
        "bonus": result.balls.bonus,
        "prizes": [
            {"tier": award.prize.tier, "winners": award.winners, "each": decimal(award.each)}
            for award in awards
        ],
        "jackpot": decimal(awards[0].pot or awards[0].each) if awards else None,
        "claim_by": _iso(result.last_day_to_claim),
    }


def _drawing_fields(number: int, terms: Terms) -> Record:
    known = {"game": terms.game, "currency": terms.currency, "draw_at": _iso(terms.draw_at)}
    return dict.fromkeys(_RESULT_FIELDS) | {"drawing": number} | known
