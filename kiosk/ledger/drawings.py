"""Drawings: each opens with its first sale, gathers a seal, and is closed by staff."""

import logging
from collections.abc import Callable
from dataclasses import dataclass

from kiosk.errors import Refused, UsageError
from kiosk.ledger.store import Ledger
from kiosk.lottery import seal
from kiosk.lottery.terms import Terms
from kiosk.text import counted

log = logging.getLogger(__name__)

_SELECT = """SELECT id, terms, opened_at, closings.at, seal
    FROM drawings LEFT JOIN closings ON drawing = id"""


@dataclass(frozen=True)
class Drawing:
    id: int
    terms_json: str
    opened_at: str
    closed_at: str | None
    seal: str | None

    @property
    def terms(self) -> Terms:
        return Terms.from_json(self.terms_json)


@dataclass(frozen=True)
class Closing:
    drawing: int
    tickets: int
    voids: int
    seal: str
    closed_at: str


def every_drawing(ledger: Ledger) -> list[Drawing]:
    return [Drawing(*row) for row in ledger.rows(f"{_SELECT} ORDER BY id")]


def latest_drawings(ledger: Ledger, count: int) -> list[Drawing]:
    return [Drawing(*row) for row in ledger.rows(f"{_SELECT} ORDER BY id DESC LIMIT ?", count)]


def find_drawing(ledger: Ledger, drawing: int) -> Drawing:
    if row := ledger.row(f"{_SELECT} WHERE id = ?", drawing):
        return Drawing(*row)
    raise Refused(f"There is no drawing {drawing}. `kiosk report` lists them.")


def open_drawing(ledger: Ledger) -> Drawing | None:
    return next((drawing for drawing in latest_drawings(ledger, 1) if not drawing.seal), None)


def require_same_terms(drawing: Drawing, terms: Terms) -> None:
    if differences := drawing.terms.differences(terms):
        raise UsageError(
            f"Drawing {drawing.id} is being sold with {differences}. Put the settings back, "
            "or end the drawing with `kiosk close`.",
            "The settings differ from the open drawing's",
        )


def drawing_for_sale(ledger: Ledger, terms: Terms, demo: bool) -> Drawing:
    drawing = open_drawing(ledger)
    if drawing and demo and drawing.terms != terms:
        close_drawing(ledger, "demo")
    elif drawing:
        require_same_terms(drawing, terms)
        return drawing
    opened = ledger.add("drawings", terms=terms.to_json(), opened_at=ledger.now().isoformat())
    return find_drawing(ledger, opened)


def extend_seal(
    ledger: Ledger, drawing: Drawing, kind: str, number: int, step: Callable[[bytes], bytes]
) -> None:
    digest, tickets, voids = _last_link(ledger, drawing)
    ledger.add(
        "seal_links",
        drawing=drawing.id,
        kind=kind,
        number=number,
        digest=step(digest),
        tickets=tickets + (kind == "ticket"),
        voids=voids + (kind == "void"),
    )


def close_drawing(ledger: Ledger, actor: str) -> Closing:
    with ledger.writing():
        if not (drawing := open_drawing(ledger)):
            raise Refused("No drawing is open. The next sale opens one.")
        digest, tickets, voids = _last_link(ledger, drawing)
        closing = Closing(
            drawing.id, tickets, voids, seal.written(digest), ledger.now().isoformat()
        )
        ledger.add(
            "closings",
            drawing=drawing.id,
            seal=closing.seal,
            tickets=tickets,
            voids=voids,
            at=closing.closed_at,
            actor=actor,
        )
    sold = counted(tickets, "ticket")
    log.info("Drawing %d closed by %s with %s, seal %s", drawing.id, actor, sold, closing.seal)
    return closing


def _last_link(ledger: Ledger, drawing: Drawing) -> tuple[bytes, int, int]:
    query = "SELECT digest, tickets, voids FROM seal_links WHERE drawing = ? ORDER BY id DESC"
    return ledger.row(query, drawing.id) or (seal.begin(drawing.id, drawing.terms_json), 0, 0)
