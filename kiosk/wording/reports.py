"""The totals of a drawing, and of a period."""

from collections.abc import Iterator

from kiosk.ledger.period import Period
from kiosk.ledger.report import Report
from kiosk.ledger.states import State
from kiosk.lottery.money import percentage
from kiosk.text import counted, day, day_and_time, inert
from kiosk.wording.cash import cash_period_lines
from kiosk.wording.columns import amount_lines, figure_line


def report_lines(report: Report) -> Iterator[str]:
    drawing, terms, settlement = report.drawing, report.drawing.terms, report.settlement
    yield f"Drawing {drawing.id}, {terms.game}, {'closed' if drawing.seal else 'open'}"
    if report.is_part:
        yield "This terminal's part alone"
    if drawing.draw_at:
        yield f"Draw {day_and_time(drawing.draw_at, year=True)}"
    counts = {"Issued": report.issued, **{f"  {state}": report.states[state] for state in State}}
    counts |= {"Valid tickets": report.valid, "Valid rows": report.valid_rows}
    yield from (figure_line(label, f"{count:,}") for label, count in counts.items())
    before = {
        "Value": drawing.sales,
        "Refunded": report.refunded or None,
        "Back to credit": report.credited or None,
        "Rollover in": report.rollover_in or None,
        "  kept": report.rollover_kept or None,
    }
    yield from amount_lines(before, terms.currency)
    if settlement:
        for award in settlement.payout.awards:
            won = f"{award.winners:,} x {terms.money(award.each)}"
            yield figure_line(f"Match {award.prize.tier}", won)
        prizes = {
            "Prizes due": settlement.payout.total,
            "  paid": settlement.paid,
            "  lapsed" if report.lapsed else "  unpaid": settlement.unpaid,
            "  overpaid": settlement.overpaid,
            "Pot remainder": settlement.payout.remainder,
        }
        yield from amount_lines(prizes, terms.currency)
    after = {
        "Rollover out": report.rollover_out or None,
        "  by correction": (settlement.rollover_difference or None) if settlement else None,
        "Left": report.left if terms.prizes and not report.is_part else None,
    }
    yield from amount_lines(after, terms.currency)
    if (strays := report.strays).tickets:
        yield figure_line("Late or set aside", f"{strays.tickets:,}")
        due = {"  refunded": strays.refunded, "  to be refunded": strays.cents - strays.refunded}
        yield from amount_lines(due, terms.currency)
    yield from _notes(report)


def _notes(report: Report) -> Iterator[str]:
    if report.drawing.seal:
        yield f"Seal {report.drawing.seal}"
    for result in reversed(report.results):
        yield f"{'Result' if result is report.results[-1] else 'Replaced'} {result.balls}"
        if result.reason:
            yield f"  {inert(result.reason)} ({result.at})"
    if report.results and (last_day := report.results[-1].last_day_to_claim):
        yield f"Claims end {day(last_day)}"


def period_lines(period: Period) -> Iterator[str]:
    yield f"Totals of {counted(len(period.reports), 'drawing')}"
    ends = {"from": period.first_day, "to": period.last_day}
    yield " ".join(f"{word} {end}" for word, end in ends.items() if end)
    yield ""
    drawings = {
        "Sales": period.sales,
        "  not yet drawn": period.undrawn or None,
        "  for the office": period.sold_for_office or None,
        "Refunded voids": period.refunded + period.credited,
        "Rollover in": period.rollover_in,
        "Prizes due": period.prizes_due,
        "  paid": period.prizes_paid,
        "  still owed": period.unpaid - period.lapsed,
        "  lapsed": period.lapsed,
        "  overpaid": period.overpaid or None,
        "Rollover out": period.rollover_out,
        "Left for the cause": period.left,
    }
    if period.sold_for_office == period.sales != 0:
        drawings = dict(list(drawings.items())[:4])  # the prizes are in the office's books
    yield from amount_lines(drawings, period.currency)
    if period.left_share is not None:
        yield figure_line("  share of sales", percentage(period.left_share))
    yield from ("", "At the till on these days")
    till = {
        "Money taken": period.taken,
        "Handed back": period.handed_back,
        "Prizes paid": period.paid_out,
        "Balance": period.taken - period.handed_back - period.paid_out,
    }
    yield from amount_lines(till, period.currency)
    if period.cash:
        yield from ("", *cash_period_lines(period.cash, period.currency))
