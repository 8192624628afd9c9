"""The ledger's records in words, the same at the keypad, on the command line and on a slip."""

from collections.abc import Iterator

from drivers.printer.conditions import Condition
from kiosk.errors import INTERNAL_ERROR
from kiosk.ledger import events
from kiosk.ledger.claims import Claim, Verdict
from kiosk.ledger.credit import Credit
from kiosk.ledger.drawings import Drawing
from kiosk.ledger.events import Event, Tender
from kiosk.ledger.report import Report
from kiosk.ledger.states import Cause, State
from kiosk.lottery.numbers import seed_and_draws
from kiosk.lottery.terms import Terms, decimal
from kiosk.text import counted, inert, spaced

_CAUSES: dict[str, str] = {condition.code: condition.value for condition in Condition} | {
    Cause.KIOSK_STOPPED: "The kiosk stopped while printing",
    Cause.LEDGER_FAILED: "The ledger failed",
    Cause.INTERNAL_ERROR: INTERNAL_ERROR,
}


def cause_words(code: str) -> str:
    return _CAUSES.get(code, "The cause is not known")


def credit_words(credit: Credit, terms: Terms, noun: str = "row") -> str:
    rows = counted(credit.rows_covered(terms), noun)
    return f"{terms.money(credit.cents)} ({rows})" if terms.row_price else rows


def resumed_words(drawing: int | None) -> str:
    return f"Sales go on in drawing {drawing}." if drawing else "Sales are no longer paused."


def void_lines(voided: events.TicketVoided, terms: Terms) -> Iterator[str]:
    yield f"Ticket {voided.number} is void."
    if voided.refund is Tender.ROW_CREDIT:
        yield f"{counted(seed_and_draws(voided.number)[1], 'row')} went back to the credit."
    elif voided.refund is Tender.CREDIT:
        yield f"{terms.money(voided.cents)} went back to the credit."
    elif voided.cents:
        yield f"Hand back {terms.money(voided.cents)}: it is recorded as refunded."


def verdict_lines(verdict: Verdict) -> Iterator[str]:
    ticket, money = verdict.ticket, verdict.terms.money
    winning = verdict.result.numbers if verdict.result else []
    yield f"Ticket {ticket.number}, drawing {ticket.drawing}"
    width = len(str(verdict.terms.max_val))
    for index, row in enumerate(ticket.rows):
        marked = "".join(f"[{n:{width}}]" if n in winning else f" {n:{width}} " for n in row)
        yield f"{marked}  {verdict.matches[index]} matched" if verdict.matches else marked.rstrip()
    if ticket.state is State.VOID:
        yield "This ticket is void."
    elif not winning:
        yield "The drawing is still to come. Keep your ticket."
    else:
        yield f"Winning numbers: {spaced(winning)}"
        if verdict.prize is None:
            yield "Ask staff about prizes."
        else:
            yield f"Prize: {money(verdict.prize)}" if verdict.prize else "No prize."
    if ticket.paid is not None:
        yield f"Already paid: {money(ticket.paid)} at {ticket.paid_at}"
        if verdict.owed:
            yield f"Still owed: {money(verdict.owed)}"


def claim_lines(claim: Claim) -> Iterator[str]:
    yield from verdict_lines(claim.verdict)
    if cause := claim.verdict.ticket.interruption:
        yield f"Take care: this ticket was interrupted. {cause_words(cause)}."
        yield "Its two halves may be with different people. Ask for both."
    if claim.missing_since:
        yield f"Take care: the records from after {claim.missing_since} were lost."
        yield "If it was paid since then, the ledger can't know. Look through the paid tickets."


def closing_lines(closed: Drawing) -> list[str]:
    return [
        f"Drawing {closed.id} closed",
        inert(f"{closed.closed_at}"),
        f"{counted(closed.tickets, 'ticket')}, {closed.voids:,} void",
        inert(f"Seal {closed.seal}"),
    ]


def report_lines(report: Report) -> list[str]:
    drawing, terms = report.drawing, report.drawing.terms
    figures = {
        "Issued": f"{report.issued:,}",
        **{f"  {state}": f"{report.states[state]:,}" for state in State},
        "Valid tickets": f"{report.valid:,}",
        "Valid rows": f"{report.valid_rows:,}",
        "Value": terms.money(report.value),
    }
    voids = {"Refunded": report.refunded, "Back to credit": report.credited}
    figures |= {label: terms.money(cents) for label, cents in voids.items() if cents}
    notes = [f"Seal {drawing.seal}"] if drawing.seal else []
    if report.results:
        payout = report.results[-1].payout
        for prize in terms.prizes:
            each = terms.money(payout.row_prizes[prize.matches])
            figures[f"Match {prize.matches}"] = f"{payout.tally[prize.matches]:,} x {each}"
        amounts = {"Prizes due": payout.total, "  paid": report.prizes_paid}
        amounts |= {"  unpaid": report.unpaid or 0, "  overpaid": report.overpaid}
        amounts |= {"Pot remainder": payout.remainder}
        figures |= {label: terms.money(cents) for label, cents in amounts.items()}
    for index, result in enumerate(report.results):
        label = "Corrected to" if index else "Result"
        notes.append(f"{label} {spaced(result.numbers)}")
        if result.reason:
            notes.append(f"  {inert(result.reason)} ({result.at})")
    state = "closed" if drawing.seal else "open"
    return [
        f"Drawing {drawing.id}, {terms.num_nums} of {terms.max_val}, {state}",
        *(f"{label:14}{figure:>16}" for label, figure in figures.items()),
        *notes,
    ]


def event_line(event: Event) -> str:
    match body := event.body:
        case events.TicketIssued():
            what = f"ticket {body.number} sold in drawing {body.drawing}"
        case events.TicketVoided():
            what = f"ticket {body.number} voided"
        case events.DrawingOpened():
            what = f"drawing {body.drawing} opened with {body.terms}"
        case events.DrawingClosed():
            what = f"drawing {body.drawing} closed, seal {body.seal}"
        case events.ResultRecorded():
            what = f"result of drawing {body.drawing}: {spaced(body.numbers)}"
        case events.PrizePaid():
            what = f"ticket {body.number} paid {decimal(body.cents)}"
        case events.CreditChanged():
            changes = {decimal(body.cents): body.cents, counted(body.rows, "row"): body.rows}
            what = f"credit changed by {' and '.join(text for text, n in changes.items() if n)}"
        case _:
            what = body.kind.replace("_", " ")
    return inert(f"{event.at}  {what} ({event.actor})")
