"""What anyone may see. Nothing here tells of any ticket or terminal."""

from flask import Blueprint, render_template

from kiosk.ledger import drawings, results
from kiosk.ledger.office import programme
from kiosk.office.web.access import ANYONE, page
from kiosk.office.web.context import books
from kiosk.office.web.listing import Pager

group = Blueprint("public", __name__)


@page(group, "/results", ANYONE)
def show_results() -> str:
    ledger = books()
    pager = Pager(drawings.public_count(ledger), length=10)
    sealed = drawings.page_of_public(ledger, pager.skipped, pager.length)
    return render_template(
        "results.html",
        billboard=programme.billboard(ledger),
        past=[(drawing, results.standing_result(ledger, drawing)) for drawing in sealed],
        pager=pager,
    )
