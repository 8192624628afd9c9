"""Recording a result or a correction: first proposed, with what it would pay, and then agreed."""

import logging
from dataclasses import dataclass

from kiosk.errors import Refused
from kiosk.ledger import drawings, tickets
from kiosk.ledger.books import Books
from kiosk.ledger.drawings import Drawing
from kiosk.ledger.events import ResultRecorded
from kiosk.ledger.pausing import require_not_frozen
from kiosk.ledger.report import Settlement, settlement_of
from kiosk.ledger.requests import checked_reason
from kiosk.ledger.results import Result, rollover_into, standing_result
from kiosk.ledger.store import Ledger
from kiosk.lottery.pots import Rollover
from kiosk.lottery.prizes import Balls, Payout, Tally
from kiosk.text import day_and_time

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Proposal:
    """A result that has been checked and counted, but not yet recorded."""

    drawing: Drawing
    settlement: Settlement
    reason: str | None
    replaces: Result | None
    settlement_replaced: Settlement | None

    @property
    def payout(self) -> Payout:
        return self.settlement.payout


def ready_for_result(ledger: Ledger, drawing_id: int) -> Drawing:
    with ledger.reading():
        drawing = drawings.find_drawing(ledger, drawing_id)
        if drawing.is_shared:
            drawings.require_own_lottery(ledger)
            require_not_frozen(ledger)
        standing = standing_result(ledger, drawing)
        if not standing and (draw_at := drawing.draw_at) and ledger.now() < draw_at:
            raise Refused(
                f"Drawing {drawing.id} is drawn on {day_and_time(draw_at, year=True)}, and can "
                "have no result before that."
            )
        _rollover_for(ledger, drawings.closed_drawing(ledger, drawing_id), standing)
    return drawing


def propose_result(ledger: Ledger, drawing_id: int, balls: Balls, reason: str | None) -> Proposal:
    drawing = ready_for_result(ledger, drawing_id)
    standing = standing_result(ledger, drawing)
    if standing and standing.balls == balls:
        raise Refused(f"Drawing {drawing.id} already has that result.")
    if standing and reason is None:
        raise Refused(
            f"Drawing {drawing.id} already has the result {standing.balls}. "
            "A correction needs --reason."
        )
    reason = None if reason is None else checked_reason(reason)
    # A closed drawing can't change, so it is counted outside any write, and holds up no sale.
    tally, rolled_in = tally_of(ledger, drawing, balls), _rollover_for(ledger, drawing, standing)
    payout = Payout(drawing.terms, balls, tally, drawing.sales, rolled_in)
    replaced = settlement_of(ledger, drawing, standing.payout) if standing else None
    return Proposal(drawing, settlement_of(ledger, drawing, payout), reason, standing, replaced)


def tally_of(books: Books, drawing: Drawing, balls: Balls) -> Tally:
    return Tally.of(balls, (rows for _, rows in tickets.valid_rows(books, drawing.id)))


def record_result(ledger: Ledger, proposal: Proposal, actor: str) -> None:
    drawing, payout = proposal.drawing, proposal.payout
    with ledger.writing():
        require_not_frozen(ledger)
        standing = standing_result(ledger, drawing)
        if standing != proposal.replaces:
            raise Refused(f"Someone else has just recorded a result for drawing {drawing.id}.")
        if _rollover_for(ledger, drawing, standing) != payout.rolled_in:
            raise Refused("The rollover has just been corrected. Give the result again.")
        recorded = ResultRecorded(
            drawing=drawing.id,
            revision=standing.revision + 1 if standing else 1,
            numbers=payout.balls.numbers,
            bonus=payout.balls.bonus,
            tally=payout.tally.rows,
            bonus_tally=payout.tally.with_bonus,
            rolled_in=payout.rolled_in,
            reason=proposal.reason,
        )
        ledger.record(recorded, actor)
    because = f" ({proposal.reason})" if proposal.reason else ""
    log.info("Result of drawing %d recorded by %s: %s%s", drawing.id, actor, payout.balls, because)


def _rollover_for(books: Books, drawing: Drawing, standing: Result | None) -> Rollover:
    if standing:
        return standing.payout.rolled_in
    if not drawing.valid_tickets:  # the next drawing takes it from the one before this
        return {}
    for earlier in drawings.unsealed_drawings(books):  # its tickets may be still to come
        if 0 < earlier.id < drawing.id and earlier.terms.rolls_over:
            raise Refused(f"Drawing {earlier.id} needs its seal first, as its pots roll over.")
    if (rollover := rollover_into(books, drawing.id)) is None:
        previous = drawings.last_with_tickets(books, before=drawing.id)
        raise Refused(
            f"Drawing {previous and previous.id} needs its result first, as its pots roll over."
        )
    return rollover
