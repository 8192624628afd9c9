"""A drawing's totals. They account for every cent:

issued = void + valid
prizes due = paid - overpaid + unpaid, and once it is too late to claim, the unpaid have lapsed
sales + rollover in = prizes due - lapsed + overpaid + rollover out + left
"""

from collections import Counter
from dataclasses import dataclass, field, replace
from datetime import datetime

from kiosk.ledger import tickets
from kiosk.ledger.books import Books
from kiosk.ledger.drawings import Drawing, find_drawing
from kiosk.ledger.events import Tender
from kiosk.ledger.results import Result, results_of, rollover_into, rollover_taken_from
from kiosk.ledger.states import State
from kiosk.ledger.terminal import terminal_state
from kiosk.lottery.prizes import Payout


@dataclass(frozen=True)
class Settlement:
    """What a result costs, given what was paid, and passed on, under any before it."""

    payout: Payout
    paid: int
    overpaid: int
    rollover_out: int

    @property
    def unpaid(self) -> int:
        return self.payout.total - self.paid + self.overpaid

    @property
    def rollover_difference(self) -> int:
        """How much more was passed on than this result calls for."""
        return self.rollover_out - sum(self.payout.rolled_out.values())

    @property
    def cost(self) -> int:
        return self.payout.total + self.overpaid + self.rollover_out


@dataclass(frozen=True)
class Strays:
    """Tickets that reached an office but take no part, and are not void."""

    tickets: int = 0
    cents: int = 0
    refunded: int = 0


@dataclass(frozen=True)
class Report:
    drawing: Drawing
    states: Counter[State]
    valid_rows: int
    refunded: int  # what the void tickets cost, if it was handed back
    credited: int  # or if it returned to the credit
    results: list[Result]
    settlement: Settlement | None
    lapsed: int
    rollover_in: int | None  # None while an earlier drawing waits for its result
    is_part: bool = False  # a terminal's share. Its prizes are the office's to account for
    strays: Strays = field(default_factory=Strays)

    @property
    def issued(self) -> int:
        return self.states.total()

    @property
    def valid(self) -> int:
        return self.issued - self.states[State.VOID]

    @property
    def rollover_out(self) -> int | None:
        if not self.valid:
            return self.rollover_in if self.drawing.seal else None
        return self.settlement.rollover_out if self.settlement else None

    @property
    def rollover_kept(self) -> int:
        """What came in, but found no pot in this drawing's prize table."""
        has_pot = any(prize.shared for prize in self.drawing.terms.prizes)
        return 0 if has_pot or not self.valid else self.rollover_in or 0

    @property
    def left(self) -> int | None:
        """What the operator keeps or, below zero, adds. None until the drawing is settled."""
        if not self.valid:
            return 0 if self.drawing.seal else None
        if not self.settlement:
            return None
        return self.drawing.sales + (self.rollover_in or 0) - self.settlement.cost + self.lapsed


def report_on(books: Books, drawing_id: int, now: datetime) -> Report:
    with books.reading():
        drawing = find_drawing(books, drawing_id)
        states: Counter[State] = Counter()
        refunds: Counter[str | None] = Counter()
        valid_rows = 0
        for name, refund, count, rows, cents in books.rows(
            f"""SELECT {tickets.STATE} AS state, refund, count(*), sum(number - seed * 10),
            sum(cents) FROM tickets WHERE drawing = ? GROUP BY state, refund""",
            drawing.id,
        ):
            states[State(name)] += count
            refunds[refund] += cents
            valid_rows += 0 if refund else rows
        results, state = results_of(books, drawing), terminal_state(books)
        if drawing.is_shared and not state.is_office:
            own = replace(
                drawing, tickets=states.total(), voids=states[State.VOID], sales=refunds[None]
            )
            voids = refunds[Tender.MONEY], refunds[Tender.CREDIT]
            return Report(own, states, valid_rows, *voids, results, None, 0, None, is_part=True)
        (strays,) = books.select(
            Strays,
            """SELECT count(*), coalesce(sum(cents), 0), coalesce(sum(paid), 0) FROM strays
            WHERE drawing = ? AND void_reason IS NULL""",
            drawing.id,
        )
        settlement = settlement_of(books, drawing, results[-1].payout) if results else None
        is_drawn = results and drawing.valid_tickets
        rolled_in = results[-1].payout.rolled_in if is_drawn else rollover_into(books, drawing.id)
    return Report(
        drawing,
        states,
        valid_rows,
        refunded=refunds[Tender.MONEY],
        credited=refunds[Tender.CREDIT],
        results=results,
        settlement=settlement,
        lapsed=settlement.unpaid if settlement and results[-1].has_lapsed(now) else 0,
        rollover_in=None if rolled_in is None else sum(rolled_in.values()),
        strays=strays,
    )


def settlement_of(books: Books, drawing: Drawing, payout: Payout) -> Settlement:
    paid = overpaid = 0
    for ticket in tickets.paid_tickets(books, drawing.id):
        paid += ticket.paid or 0
        overpaid += max(0, (ticket.paid or 0) - payout.prize_for(ticket.rows))
    taken = rollover_taken_from(books, drawing)
    passed_on = payout.rolled_out if taken is None else taken
    return Settlement(payout, paid, overpaid, sum(passed_on.values()))
