"""Paying a prize or a refund: look it up, confirm what is shown, and hand it over."""

from dataclasses import replace

from flask import Blueprint, abort, redirect, render_template, url_for
from flask.typing import ResponseReturnValue
from wtforms import IntegerField, StringField
from wtforms.validators import DataRequired, NumberRange, Optional

from kiosk.ledger import claims, drawings, tickets
from kiosk.ledger.claims import Claim
from kiosk.ledger.office import history
from kiosk.ledger.office.events import Role
from kiosk.ledger.requests import ReasonNeeded
from kiosk.ledger.tickets import AmbiguousCode, Ticket
from kiosk.lottery.codes import parse_code
from kiosk.lottery.numbers import LAST_NUMBER
from kiosk.office.web.access import may, page
from kiosk.office.web.context import books, user
from kiosk.office.web.forms import Form, confirmed, reason_field, signed
from kiosk.office.web.pages.tickets import ByNumberForm, page_of
from kiosk.wording.tickets import caution_lines

group = Blueprint("paying", __name__)


class PayForm(Form):
    code = StringField(
        "Code",
        [DataRequired("Type or scan the code.")],
        description="The 16 digits at the foot of the ticket.",
    )
    number = IntegerField("Ticket number", [Optional(), NumberRange(1, LAST_NUMBER)])
    reason = reason_field("Why it is paid all the same", is_required=False)


@page(group, "/pay", Role.CASHIER, "GET POST")
def by_code() -> str:
    form, ledger, verdict = PayForm(), books(), None
    if form.validate_on_submit():
        with form.refusal_at(form.code):
            try:
                ticket = claims.with_code(ledger, parse_code(form.code.data), form.number.data)
                assert isinstance(ticket, Ticket)  # an office has no refund slips
                verdict = claims.verdict_on(ledger, ticket)
                return _to_confirm(_claim_on(ticket, (form.reason.data or "").strip() or None))
            except AmbiguousCode:
                form.refuse(form.number, "Two tickets have that code. Type the number too.")
            except ReasonNeeded as needed:
                form.refuse(form.reason, f"{needed.for_public}. To pay it, say why.")
    return render_template("pay.html", form=form, verdict=verdict)


@page(group, "/tickets/<int:number>/pay", Role.MANAGER, "POST")
def by_number(number: int) -> str:
    form = ByNumberForm()
    if form.validate_on_submit():
        with form.refusal_at(form.reason):
            return _to_confirm(claims.claim_by_number(books(), number, form.reason.data))
    return page_of(number, form)


def _claim_on(ticket: Ticket, reason: str | None, by_number: bool = False) -> Claim:
    return claims.claim_on(books(), ticket, reason, by_number, is_by_manager=may(Role.MANAGER))


def _to_confirm(claim: Claim) -> str:
    ticket = claim.verdict.ticket
    shown = signed(
        "payment",
        id=claim.id,
        ticket=[ticket.number, ticket.id, ticket.is_stray],
        cents=claim.cents,
        by_number=claim.by_number,
        reason=claim.reason,
    )
    cautions = list(caution_lines(claim))
    return render_template("confirm_payment.html", claim=claim, cautions=cautions, shown=shown)


@page(group, "/pay/confirm", Role.CASHIER, "POST")
def confirm() -> ResponseReturnValue:
    ledger, shown = books(), confirmed("payment")
    with ledger.writing():
        if not history.payment_with(ledger, shown["id"]):  # or it was sent twice
            found = tickets.all_numbered(ledger, shown["ticket"][0])
            ticket = next(
                (t for t in found if [t.number, t.id, t.is_stray] == shown["ticket"]), None
            )
            claim = _claim_on(ticket or abort(404), shown["reason"], shown["by_number"])
            claims.require_as_shown(claim, shown["cents"])
            claims.pay(ledger, replace(claim, id=shown["id"]), user().actor)
    return redirect(url_for("paying.receipt", payment=shown["id"]), 303)


@page(group, "/payments/<payment>", Role.CASHIER)
def receipt(payment: str) -> str:
    found = (payment.isalnum() and history.payment_with(books(), payment)) or abort(404)
    currency = drawings.find_drawing(books(), found.drawing).terms.currency
    return render_template("receipt.html", payment=found, currency=currency)
