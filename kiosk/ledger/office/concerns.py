"""Whatever at an office is waiting for a person."""

from dataclasses import dataclass
from enum import StrEnum

from kiosk.ledger import drawings, results, tickets, timekeeping
from kiosk.ledger.drawings import Drawing
from kiosk.ledger.office import closing, fleet, programme
from kiosk.ledger.office.fleet import TerminalReport
from kiosk.ledger.store import Ledger
from kiosk.ledger.terminal import terminal_state
from kiosk.ledger.tickets import Ticket

_MOST_OF_A_KIND = 5


class Stage(StrEnum):
    """Of a shared drawing."""

    ANNOUNCED = "announced"
    ON_SALE = "on_sale"
    CLOSING = "closing"  # it waits for terminals
    OVERDUE = "overdue"  # past its draw, with no seal
    IN_DOUBT = "in_doubt"
    SEALED = "sealed"  # and its draw is to come
    RESULT_DUE = "result_due"
    EMPTY = "empty"
    DRAWN = "drawn"


def stage_of(ledger: Ledger, drawing: Drawing) -> Stage:
    now = ledger.now()
    if drawing.seal:
        if results.has_result(ledger, drawing.id):
            return Stage.DRAWN
        if not drawing.valid_tickets:
            return Stage.EMPTY
        return Stage.SEALED if drawing.draw_at and now < drawing.draw_at else Stage.RESULT_DUE
    if drawing.is_in_doubt:
        return Stage.IN_DOUBT
    if not drawing.is_on_sale(now):
        return Stage.OVERDUE if closing.is_past_draw(ledger, drawing) else Stage.CLOSING
    before = drawings.drawing_if_any(ledger, drawing.id - 1)
    return Stage.ANNOUNCED if before and before.is_on_sale(now) else Stage.ON_SALE


@dataclass(frozen=True)
class Concerns:
    is_frozen: bool
    has_lost_records: bool
    is_paused: bool
    doubts_clock: bool
    drawings: list[tuple[Drawing, Stage]]
    terminals: list[TerminalReport]
    more_terminals: int
    interrupted: list[Ticket]  # that can still be voided

    def __bool__(self) -> bool:
        return any(vars(self).values())


def concerns_of(ledger: Ledger) -> Concerns:
    with ledger.reading():
        state, unsealed, now = (
            terminal_state(ledger),
            drawings.unsealed_drawings(ledger),
            ledger.now(),
        )
        staged = [(d, stage_of(ledger, d)) for d in (*drawings.undrawn_drawings(ledger), *unsealed)]
        pressing = (Stage.CLOSING, Stage.OVERDUE, Stage.IN_DOUBT, Stage.RESULT_DUE)
        total = fleet.count_needing_a_look(ledger, now)
        terminals = fleet.needing_a_look(ledger, now, 0, _MOST_OF_A_KIND) if total else []
        on_sale = {drawing.id for drawing in unsealed if drawing.is_on_sale(now)}
        return Concerns(
            is_frozen=bool(state.is_frozen),
            has_lost_records=bool(state.drawing_unsure),
            is_paused=bool(state.paused),
            doubts_clock=not timekeeping.is_believable(ledger) and _is_scheduled(ledger),
            drawings=[each for each in staged if each[1] in pressing][:_MOST_OF_A_KIND],
            terminals=terminals,
            more_terminals=total - len(terminals),
            interrupted=[
                ticket
                for ticket in tickets.latest_unconfirmed(ledger, _MOST_OF_A_KIND)
                if ticket.drawing in on_sale
            ],
        )


def _is_scheduled(ledger: Ledger) -> bool:
    return bool(programme.coming_terms(ledger).schedule)
