"""Finding a ticket, and its history."""

from flask import Blueprint, abort, redirect, render_template, url_for
from flask.typing import ResponseReturnValue
from wtforms import StringField
from wtforms.validators import DataRequired

from kiosk.errors import UsageError
from kiosk.ledger import claims, drawings, tickets
from kiosk.ledger.office.events import Role
from kiosk.ledger.office.history import history_of
from kiosk.lottery.codes import without_separators
from kiosk.lottery.numbers import LAST_NUMBER
from kiosk.office.web.access import page
from kiosk.office.web.context import books
from kiosk.office.web.forms import Form, reason_field
from kiosk.office.web.listing import Pager
from kiosk.text import whole_number

group = Blueprint("tickets", __name__)


class FindForm(Form):
    """It is posted, so that a code that is scanned into it by mistake reaches no URL."""

    number = StringField("Ticket number", [DataRequired("Type the number at the top of a ticket.")])


class ByNumberForm(Form):
    reason = reason_field("Why it is paid without its code")


@page(group, "/tickets", Role.VIEWER, "GET POST")
def find() -> ResponseReturnValue:
    form, ledger = FindForm(), books()
    if form.validate_on_submit():
        with form.refusal_at(form.number):
            number = whole_number(without_separators(form.number.data)) or 0
            if not 0 < number <= LAST_NUMBER:
                raise UsageError("A ticket's number has 11 digits. Its code goes on the Pay page.")
            if not tickets.all_numbered(ledger, number):
                raise UsageError(f"No ticket {number} has reached the office.")
            return redirect(url_for("tickets.show", number=number), 303)
    pager = Pager(tickets.last_id(ledger))
    listed = tickets.recent_tickets(ledger, pager.length, pager.skipped)
    terms = {d: drawings.find_drawing(ledger, d).terms for d in {t.drawing for t in listed}}
    return render_template("tickets.html", form=form, tickets=listed, terms=terms, pager=pager)


@page(group, "/tickets/<int:number>", Role.VIEWER)
def show(number: int) -> str:
    return page_of(number, ByNumberForm())


def page_of(number: int, form: ByNumberForm) -> str:
    ledger = books()
    stories = [
        (
            claims.verdict_on(ledger, t),
            drawings.find_drawing(ledger, t.drawing),
            history_of(ledger, t),
        )
        for t in tickets.all_numbered(ledger, number)[:10] or abort(404)
    ]
    return render_template(
        "ticket.html", number=number, stories=stories, form=form, now=ledger.now()
    )
