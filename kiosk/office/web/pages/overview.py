"""The first page: whatever needs a person, and then the drawing on sale."""

from typing import Any

from flask import Blueprint, render_template
from flask.typing import ResponseReturnValue
from wtforms import IntegerField
from wtforms.validators import NumberRange, Optional

from kiosk.ledger import drawings, notices, pausing, timekeeping
from kiosk.ledger.office import fleet, parts, programme, recovery
from kiosk.ledger.office.concerns import concerns_of
from kiosk.ledger.office.events import Role
from kiosk.ledger.terminal import terminal_state
from kiosk.office.web.access import page
from kiosk.office.web.chart import chart_of
from kiosk.office.web.context import books, user
from kiosk.office.web.forms import Form, done

group = Blueprint("overview", __name__)


class ResumeForm(Form):
    drawing = IntegerField(
        "The first drawing that has surely not been drawn",
        [Optional(), NumberRange(1, 10**9)],
        description="Leave it empty to go by the schedule and the terminals.",
    )


@page(group, "/", Role.VIEWER)
def show() -> str:
    return render_template("overview.html", **_figures())


@page(group, "/live", Role.VIEWER, renews_itself=True)
def live() -> str:
    return render_template("overview_live.html", **_figures())


def _figures() -> dict[str, Any]:
    ledger = books()
    billboard, now = programme.billboard(ledger), ledger.now()
    drawing = drawings.drawing_if_any(ledger, billboard.offer.drawing)
    sales = parts.sales_over_time(ledger, drawing.id) if drawing else []
    return {
        "now": now,
        "concerns": concerns_of(ledger),
        "billboard": billboard,
        "drawing": drawing,
        "chart": chart_of(sales, now) if sales else None,
        "terminal_count": fleet.terminal_count(ledger),
        "latest": next(notices.past_results(ledger, 1), None),
    }


@page(group, "/pause", Role.MANAGER, "POST")
def pause() -> ResponseReturnValue:
    pausing.pause(books(), user().actor)
    return done("Each terminal stops selling when it next hears from the office.", "overview.show")


@page(group, "/resume", Role.MANAGER, "GET POST")
def resume() -> ResponseReturnValue:
    form = ResumeForm()
    if form.validate_on_submit():
        with form.refusal_at(form.drawing):
            recovery.resume(books(), user().actor, form.drawing.data)
            return done("The office is no longer paused or frozen.", "overview.show")
    return render_template("resume.html", form=form, state=terminal_state(books()))


@page(group, "/clock", Role.MANAGER, "POST")
def confirm_clock() -> ResponseReturnValue:
    timekeeping.confirm_clock(books(), user().actor)
    return done("The clock is confirmed until the machine restarts.", "overview.show")
