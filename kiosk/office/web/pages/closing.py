"""Ending a drawing: its close, putting off its draw, and its result."""

from flask import Blueprint, render_template
from flask.typing import ResponseReturnValue
from wtforms import (
    DateTimeLocalField,
    Field,
    IntegerField,
    SelectMultipleField,
    StringField,
    TextAreaField,
)
from wtforms.validators import DataRequired, InputRequired

from kiosk.errors import Refused, UsageError
from kiosk.ledger import proposals, results
from kiosk.ledger.office import closing, parts, recovery
from kiosk.ledger.office.concerns import stage_of
from kiosk.ledger.office.events import Role
from kiosk.lottery.announcement import parse_announcement
from kiosk.lottery.prizes import Balls
from kiosk.lottery.terms import Terms
from kiosk.office.web.access import page
from kiosk.office.web.context import books, user
from kiosk.office.web.forms import Form, confirmed, done, reason_field, signed
from kiosk.office.web.listing import PAGE_LENGTH
from kiosk.office.web.pages.drawings import drawing_numbered
from kiosk.wording.drawings import correction_lines, early_close_warning

group = Blueprint("closing", __name__)


class CloseForm(Form):
    without = SelectMultipleField("Go without", validate_choice=False)
    reason = reason_field(hint="It goes into the seal.", is_required=False)
    seal = TextAreaField(
        "Its old seal",
        description="The seal, or all that is in its file. Type “lost” to refund every ticket "
        "that was sent again.",
    )


class PostponeForm(Form):
    until = DateTimeLocalField("New time", [InputRequired("Give a date and a time.")])
    reason = reason_field()


class ResultForm(Form):
    numbers = StringField("Winning numbers", [DataRequired("Type the numbers.")])
    bonus = IntegerField("Bonus ball", [InputRequired("Type the bonus ball.")])
    numbers_again = StringField(
        "The numbers again",
        [DataRequired("Type them again.")],
        description="From the draw's own record, not from the box above.",
    )
    bonus_again = IntegerField("The bonus ball again", [InputRequired("Type it again.")])
    reason = reason_field("Why it is corrected")


@page(group, "/drawings/<int:number>/close", Role.MANAGER, "GET POST")
def close(number: int) -> ResponseReturnValue:
    form, ledger, drawing = CloseForm(), books(), drawing_numbered(number)
    if drawing.seal:
        return done(f"Drawing {number} is sealed.", "drawings.show", number=number)
    if form.validate_on_submit():
        without, reason = form.without.data or [], (form.reason.data or "").strip() or None
        excused = (user().actor, without, reason if without else None)
        if without and not reason:
            form.refuse(form.reason, "Say why the seal should go without.")
        else:
            with form.refusal_at(form.seal if drawing.is_in_doubt else None):
                if drawing.is_in_doubt:
                    witnessed = recovery.witnessed_in(form.seal.data or "")
                    drawing = recovery.close_as_witnessed(ledger, number, witnessed, *excused)
                else:
                    drawing = closing.close(ledger, number, *excused)
                words = "is sealed" if drawing.seal else "has ended its sales"
                return done(f"Drawing {number} {words}.", "drawings.show", number=number)
    form.without.choices = [m.name for m in parts.waiting_for(ledger, number, PAGE_LENGTH)]
    return render_template(
        "close.html",
        form=form,
        drawing=drawing,
        stage=stage_of(ledger, drawing),
        warning=early_close_warning(drawing, ledger.now()),
    )


@page(group, "/drawings/<int:number>/postpone", Role.MANAGER, "GET POST")
def postpone(number: int) -> ResponseReturnValue:
    form, drawing = PostponeForm(), drawing_numbered(number)
    if form.validate_on_submit():
        with form.refusal_at(form.until):
            if not 1 < form.until.data.year < 9999:
                raise UsageError("That is no possible time for a draw.")
            until = form.until.data.astimezone()
            if drawing.postponed_to != until:  # or it was sent twice
                closing.postpone(books(), number, until, form.reason.data, user().actor)
            return done(f"Drawing {number} is postponed.", "drawings.show", number=number)
    return render_template("postpone.html", form=form, drawing=drawing)


@page(group, "/drawings/<int:number>/result", Role.MANAGER, "GET POST")
def enter_result(number: int) -> ResponseReturnValue:
    ledger, form = books(), ResultForm()
    drawing = proposals.ready_for_result(ledger, drawing_numbered(number).id)
    standing = results.standing_result(ledger, drawing)
    if not drawing.terms.bonus:
        del form.bonus, form.bonus_again
    if not standing:
        del form.reason
    if form.validate_on_submit():
        first = _balls_in(form, form.numbers, form.bonus, drawing.terms)
        second = _balls_in(form, form.numbers_again, form.bonus_again, drawing.terms)
        if first and second and first != second:
            form.refuse(form.numbers_again, f"That is {second}, but above it is {first}.")
        elif first and second:
            with form.refusal_at(form.numbers):
                reason = form.reason.data if standing else None
                proposal = proposals.propose_result(ledger, number, first, reason)
                shown = signed(
                    f"result {number}",
                    numbers=first.numbers,
                    bonus=first.bonus,
                    reason=reason,
                    replaces=standing and standing.revision,
                    total=proposal.payout.total,
                )
                notes = list(correction_lines(proposal))
                return render_template("preview.html", proposal=proposal, notes=notes, shown=shown)
    return render_template("result.html", form=form, drawing=drawing, standing=standing)


def _balls_in(form: Form, numbers: Field, bonus: Field | None, terms: Terms) -> Balls | None:
    with form.refusal_at(numbers):
        announced = parse_announcement(numbers.data, terms)
        with form.refusal_at(bonus):
            return announced.balls(terms, bonus.data if bonus else None)
    return None


@page(group, "/drawings/<int:number>/result/confirm", Role.MANAGER, "POST")
def record_result(number: int) -> ResponseReturnValue:
    ledger, shown, drawing = books(), confirmed(f"result {number}"), drawing_numbered(number)
    balls = Balls(frozenset(shown["numbers"]), shown["bonus"])
    try:
        proposal = proposals.propose_result(ledger, number, balls, shown["reason"])
        replaces = proposal.replaces and proposal.replaces.revision
        if (replaces, proposal.payout.total) != (shown["replaces"], shown["total"]):
            raise Refused("Someone else has changed a result meanwhile. Enter this one again.")
        proposals.record_result(ledger, proposal, user().actor)
    except Refused:
        standing = results.standing_result(ledger, drawing)
        if not standing or standing.balls != balls:  # else it was only sent twice
            raise
    return done(f"The result of drawing {number} is recorded.", "drawings.show", number=number)
