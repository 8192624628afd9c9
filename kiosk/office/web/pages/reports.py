"""A period's books, by drawing and by terminal."""

from datetime import date

from flask import Blueprint, render_template, request
from flask.typing import ResponseReturnValue
from werkzeug.datastructures import MultiDict
from wtforms import DateField
from wtforms.validators import Optional

from kiosk.errors import UsageError
from kiosk.ledger.office import fleet
from kiosk.ledger.office.events import Role
from kiosk.ledger.office.fleet import TerminalSales
from kiosk.ledger.period import Period, period_of, usual_periods
from kiosk.office.web.access import page
from kiosk.office.web.context import books
from kiosk.office.web.forms import Form
from kiosk.office.web.listing import Pager, csv_file
from kiosk.wording import records

group = Blueprint("reports", __name__)

_PRINTED_ROWS = 10**9


class PeriodForm(Form):
    first = DateField("From", [Optional()])
    last = DateField("To", [Optional()])


@page(group, "/reports", Role.VIEWER)
def show() -> str:
    form, period, usual = _form(), None, usual_periods(books().now().date())
    if form.validate():
        with form.refusal_at(form.last):
            period = _period(form)
    if not period:
        return render_template("reports.html", form=form, period=None, usual=usual)
    length = {"length": _PRINTED_ROWS} if "whole" in request.args else {}
    drawing_pages = Pager(len(period.reports), key="page", **length)
    terminal_pages = Pager(fleet.terminal_count(books()), key="terminals", **length)
    return render_template(
        "reports.html",
        form=form,
        period=period,
        usual=usual,
        reports=period.reports[drawing_pages.skipped :][: drawing_pages.length],
        terminals=_by_terminal(period, terminal_pages.skipped, terminal_pages.length),
        drawing_pages=drawing_pages,
        terminal_pages=terminal_pages,
        dates={"first": form.first.data or "", "last": form.last.data or ""},
    )


@page(group, "/reports/<any(drawings, terminals):kind>.csv", Role.VIEWER)
def as_file(kind: str) -> ResponseReturnValue:
    if not (form := _form()).validate():
        raise UsageError("A date is written as YYYY-MM-DD.")
    period = _period(form)
    if kind == "drawings":
        return csv_file(kind, records.PERIOD_FIELDS, records.period_records(period))
    listed = map(records.terminal_sales_record, _by_terminal(period, 0, _PRINTED_ROWS))
    return csv_file(kind, records.TERMINAL_SALES_FIELDS, listed)


def _form() -> PeriodForm:
    """With no dates at all, this year's drawings, those still to come included."""
    year = books().now().year
    dates = {"first": f"{year}-01-01", "last": f"{year}-12-31"}
    is_given = dates.keys() & request.args.keys()
    return PeriodForm(request.args if is_given else MultiDict(dates), meta={"csrf": False})


def _period(form: PeriodForm) -> Period:
    return period_of(books(), form.first.data, form.last.data, books().now())


def _by_terminal(period: Period, skipped: int, count: int) -> list[TerminalSales]:
    numbers = [report.drawing.id for report in period.reports]
    days = (period.first_day or date.min, period.last_day or date.max)
    return fleet.sales_by_terminal(books(), numbers, days, skipped, count)
