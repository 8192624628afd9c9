"""The ledger's records in words, the same at the keypad, on the command line and on a slip."""

from collections.abc import Iterator

from kiosk.ledger.drawings import Closing
from kiosk.ledger.report import Report
from kiosk.ledger.results import Verdict
from kiosk.ledger.states import State
from kiosk.text import counted, inert, spaced


def verdict_lines(verdict: Verdict) -> Iterator[str]:
    ticket, winning = verdict.ticket, verdict.winning or []
    yield f"Ticket {ticket.number}, drawing {ticket.drawing}"
    width = len(str(verdict.terms.max_val))
    for index, row in enumerate(ticket.rows):
        marked = "".join(f"[{n:{width}}]" if n in winning else f" {n:{width}} " for n in row)
        yield f"{marked}  {verdict.matches[index]} matched" if verdict.matches else marked.rstrip()
    if ticket.state is State.VOID:
        yield "This ticket is void."
    elif verdict.prize is None:
        yield "The drawing is still to come. Keep your ticket."
    else:
        yield f"Winning numbers: {spaced(winning)}"
        yield f"Prize: {verdict.terms.money(verdict.prize)}" if verdict.prize else "No prize."
    if ticket.paid is not None:
        yield f"Already paid: {verdict.terms.money(ticket.paid)} at {ticket.paid_at}"


def payment_lines(verdict: Verdict) -> Iterator[str]:
    yield from verdict_lines(verdict)
    if cause := verdict.ticket.interruption:
        yield f"Take care: this ticket was interrupted. {cause}."
        yield "Its two halves may be with different people. Ask for both."


def closing_lines(closing: Closing) -> list[str]:
    return [
        f"Drawing {closing.drawing} closed",
        closing.closed_at,
        f"{counted(closing.tickets, 'ticket')}, {closing.voids:,} void",
        f"Seal {closing.seal}",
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
