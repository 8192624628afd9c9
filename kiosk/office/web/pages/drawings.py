"""Drawings, their seals and their winners."""

from flask import Blueprint, abort, jsonify, render_template
from flask.typing import ResponseReturnValue

from kiosk.ledger import claims, drawings, results
from kiosk.ledger.drawings import Drawing
from kiosk.ledger.office import parts, winner_lists
from kiosk.ledger.office.concerns import stage_of
from kiosk.ledger.office.events import Role
from kiosk.ledger.office.sightings import sightings
from kiosk.ledger.report import report_on
from kiosk.office.web.access import AFRESH, page
from kiosk.office.web.context import books
from kiosk.office.web.listing import PAGE_LENGTH, Pager, csv_file
from kiosk.wording import records

group = Blueprint("drawings", __name__)


def drawing_numbered(number: int) -> Drawing:
    return drawings.drawing_if_any(books(), number) or abort(404)


@page(group, "/drawings", Role.VIEWER)
def list_all() -> str:
    ledger = books()
    pager = Pager(drawings.last_drawing_number(ledger))
    listed = drawings.latest_drawings(ledger, pager.length, pager.skipped)
    rows = [(d, stage_of(ledger, d), results.standing_result(ledger, d)) for d in listed]
    return render_template("drawings.html", rows=rows, pager=pager)


@page(group, "/drawings/<int:number>", Role.VIEWER)
def show(number: int) -> str:
    ledger, drawing = books(), drawing_numbered(number)
    return render_template(
        "drawing.html",
        drawing=drawing,
        stage=stage_of(ledger, drawing),
        report=report_on(ledger, number, ledger.now()),
        awaited=_awaited(drawing),
        now=ledger.now(),
    )


@page(group, "/drawings/<int:number>/awaited", Role.VIEWER, renews_itself=True)
def awaited(number: int) -> ResponseReturnValue:
    drawing = drawing_numbered(number)
    if drawing.seal:
        return "", AFRESH
    return render_template("awaited.html", awaited=_awaited(drawing), now=books().now())


def _awaited(drawing: Drawing) -> list[tuple[object, object]]:
    ledger = books()
    is_waiting = not drawing.seal and not drawing.is_on_sale(ledger.now())
    missing = parts.waiting_for(ledger, drawing.id, PAGE_LENGTH) if is_waiting else []
    return [(member, sightings(ledger, member.id).get(member.id)) for member in missing]


@page(group, "/drawings/<int:number>/seal", Role.VIEWER)
def seal(number: int) -> str:
    drawing = drawings.closed_drawing(books(), drawing_numbered(number).id)
    pager = Pager(parts.part_count(books(), number))
    listed = parts.parts_of(books(), number, pager.skipped, pager.length)
    return render_template("seal.html", drawing=drawing, parts=listed, pager=pager)


@page(group, "/drawings/<int:number>/seal.json", Role.VIEWER)
def seal_file(number: int) -> ResponseReturnValue:
    drawing = drawings.closed_drawing(books(), drawing_numbered(number).id)
    record = records.shared_closing_record(drawing, parts.parts_of(books(), number))
    return jsonify(record), {"Content-Disposition": f'attachment; filename="seal-{number}.json"'}


@page(group, "/drawings/<int:number>/winners", Role.VIEWER, may_write=True)
def winners(number: int) -> str:
    ledger, drawing = books(), drawing_numbered(number)
    result = results.standing_result(ledger, drawing) or abort(404)
    is_quick = drawing.tickets <= winner_lists.QUICKLY_LISTED
    if is_quick and winner_lists.length_of(ledger, result) is None:
        winner_lists.make(ledger, drawing, result)
    with ledger.reading():
        length = winner_lists.length_of(ledger, result)
        pager = Pager(length or 0)
        return render_template(
            "winners.html",
            drawing=drawing,
            result=result,
            is_listed=length is not None,
            verdicts=winner_lists.page_of(ledger, drawing, result, pager.skipped, pager.length),
            now=ledger.now(),
            pager=pager,
        )


@page(group, "/drawings/<int:number>/winners/listed", Role.VIEWER, renews_itself=True)
def winners_listed(number: int) -> ResponseReturnValue:
    result = results.standing_result(books(), drawing_numbered(number)) or abort(404)
    return "", 200 if winner_lists.length_of(books(), result) is None else AFRESH


@page(group, "/drawings/<int:number>/winners.csv", Role.VIEWER)
def winners_file(number: int) -> ResponseReturnValue:
    now, found = books().now(), claims.winners(books(), drawing_numbered(number))
    listed = (records.verdict_record(verdict, now) for verdict in found)
    return csv_file(f"winners-{number}", records.VERDICT_FIELDS, listed)
