"""A period's totals, for a committee or a return.

A drawing counts whole, on its date. The till counts money on the day that it moved.
"""

from collections import Counter
from dataclasses import dataclass
from datetime import date, datetime, timedelta

from kiosk.errors import UsageError
from kiosk.ledger.accounts import Account, movements
from kiosk.ledger.books import Books
from kiosk.ledger.cash.box import CashPeriod, cash_period
from kiosk.ledger.drawings import every_drawing
from kiosk.ledger.report import Report, Settlement, report_on
from kiosk.lottery.money import WHOLE


@dataclass(frozen=True)
class Period:
    """sales + rollover in = undrawn + prizes due - lapsed + overpaid + rollover out + left"""

    first_day: date | None
    last_day: date | None
    reports: list[Report]
    moved: Counter[str]  # into each account, on these days
    cash: CashPeriod | None  # None if the kiosk had never taken any

    @property
    def currency(self) -> str:
        """None is shown where the drawings don't agree on one."""
        signs = {report.drawing.terms.currency for report in self.reports}
        return signs.pop() if len(signs) == 1 else ""

    @property
    def sales(self) -> int:
        return sum(report.drawing.sales for report in self.reports)

    @property
    def undrawn(self) -> int:
        """The sales of drawings that have no result yet."""
        return sum(
            report.drawing.sales
            for report in self.reports
            if report.left is None and not report.is_part
        )

    @property
    def sold_for_office(self) -> int:
        """The sales of a joined terminal, whose prizes are in the office's books."""
        return sum(report.drawing.sales for report in self.reports if report.is_part)

    @property
    def refunded(self) -> int:
        return sum(report.refunded for report in self.reports)

    @property
    def credited(self) -> int:
        return sum(report.credited for report in self.reports)

    @property
    def prizes_due(self) -> int:
        return sum(settlement.payout.total for settlement in self._settlements)

    @property
    def prizes_paid(self) -> int:
        return sum(settlement.paid for settlement in self._settlements)

    @property
    def unpaid(self) -> int:
        return sum(settlement.unpaid for settlement in self._settlements)

    @property
    def overpaid(self) -> int:
        return sum(settlement.overpaid for settlement in self._settlements)

    @property
    def lapsed(self) -> int:
        return sum(report.lapsed for report in self.reports)

    @property
    def rollover_in(self) -> int:
        return (self.reports[0].rollover_in or 0) if self.reports else 0

    @property
    def rollover_out(self) -> int:
        settled = (report for report in self.reports if report.left is not None)
        growth = sum((report.rollover_out or 0) - (report.rollover_in or 0) for report in settled)
        return self.rollover_in + growth

    @property
    def left(self) -> int:
        return sum(report.left or 0 for report in self.reports)

    @property
    def left_share(self) -> int | None:
        """Of the drawn sales, in hundredths of a percent, rounded down."""
        drawn = self.sales - self.undrawn - self.sold_for_office
        return self.left * WHOLE // drawn if drawn else None

    @property
    def taken(self) -> int:
        return -self.moved[Account.TAKEN]

    @property
    def handed_back(self) -> int:
        return self.moved[Account.HANDED_BACK]

    @property
    def paid_out(self) -> int:
        return self.moved[Account.PRIZES_PAID]

    @property
    def _settlements(self) -> list[Settlement]:
        return [report.settlement for report in self.reports if report.settlement]


def period_of(books: Books, first_day: date | None, last_day: date | None, now: datetime) -> Period:
    """Both days are in it. Either may be left open."""
    first, last = first_day or date.min, last_day or date.max
    if first > last:
        raise UsageError(f"The period starts on {first}, which is after its end, {last}.")
    with books.reading():
        within = [drawing for drawing in every_drawing(books) if first <= drawing.day <= last]
        reports = [report_on(books, drawing.id, now) for drawing in within]
        moved = movements(books, first, last)
        cash = cash_period(books, first, last)
    return Period(first_day, last_day, reports, moved, cash)


def usual_periods(today: date) -> dict[str, tuple[date, date]]:
    end_of_last_month = today.replace(day=1) - timedelta(days=1)
    return {
        "This month so far": (today.replace(day=1), today),
        "Last month": (end_of_last_month.replace(day=1), end_of_last_month),
        "This year so far": (date(today.year, 1, 1), today),
        "Last year": (date(today.year - 1, 1, 1), date(today.year - 1, 12, 31)),
    }
