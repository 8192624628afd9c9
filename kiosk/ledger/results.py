"""Looking up results, and the rollover that each passes on."""

from dataclasses import dataclass, replace
from datetime import date, datetime

from pydantic import TypeAdapter

from kiosk.ledger import drawings
from kiosk.ledger.books import Books
from kiosk.ledger.drawings import Drawing
from kiosk.lottery.pots import Rollover
from kiosk.lottery.prizes import Balls, Payout, Tally

_parse_numbers = TypeAdapter(list[int]).validate_json
_parse_rollover = TypeAdapter(Rollover).validate_json


@dataclass(frozen=True)
class Result:
    revision: int
    payout: Payout
    reason: str | None
    seq: int
    at: str
    last_day_to_claim: date | None

    @property
    def balls(self) -> Balls:
        return self.payout.balls

    def has_lapsed(self, now: datetime) -> bool:
        return self.last_day_to_claim is not None and now.date() > self.last_day_to_claim


def results_of(books: Books, drawing: Drawing) -> list[Result]:
    """Oldest first. The last one stands."""
    found = []
    with books.reading():
        for revision, numbers, bonus, tally, bonus_tally, rolled_in, reason, seq, at in books.rows(
            """SELECT revision, numbers, bonus, tally, bonus_tally, rolled_in, reason, seq, at
            FROM results WHERE drawing = ? ORDER BY revision""",
            drawing.id,
        ):
            balls = Balls(frozenset(_parse_numbers(numbers)), bonus)
            counts = Tally(_parse_numbers(tally), _parse_numbers(bonus_tally))
            payout = Payout(drawing.terms, balls, counts, drawing.sales, _parse_rollover(rolled_in))
            last_day = replace(drawing.terms, draw_at=drawing.draw_at).last_day_to_claim(
                datetime.fromisoformat(at)
            )
            found.append(Result(revision, payout, reason, seq, at, last_day))
    return found


def has_result(books: Books, drawing_id: int) -> bool:
    return bool(books.row("SELECT 1 FROM results WHERE drawing = ? LIMIT 1", drawing_id))


def standing_result(books: Books, drawing: Drawing) -> Result | None:
    return next(reversed(results_of(books, drawing)), None)


def rollover_into(books: Books, drawing_id: int) -> Rollover | None:
    """None while the drawing before has no result. One with no valid tickets is passed over."""
    with books.reading():
        previous = drawings.last_with_tickets(books, before=drawing_id)
        for unsealed in drawings.unsealed_drawings(books):  # its tickets may be still to come
            is_between = (previous.id if previous else 0) < unsealed.id < drawing_id
            if is_between and unsealed.is_shared and unsealed.terms.rolls_over:
                return None
        if not previous or not previous.terms.rolls_over:
            return {}
        result = standing_result(books, previous)
    return result.payout.rolled_out if result else None


def rollover_taken_from(books: Books, drawing: Drawing) -> Rollover | None:
    """What the next drawing's result was worked out with. No correction changes it after that."""
    with books.reading():
        following = drawings.first_with_tickets(books, after=drawing.id)
        result = standing_result(books, following) if following else None
    return result.payout.rolled_in if result and drawing.valid_tickets else None
