"""A drawing's totals.

They reconcile: issued = void + valid, and prizes_due = prizes_paid - overpaid + unpaid.
"""

from collections import Counter
from dataclasses import dataclass

from kiosk.ledger import tickets
from kiosk.ledger.drawings import Drawing, find_drawing
from kiosk.ledger.results import Result, results_of
from kiosk.ledger.states import State
from kiosk.ledger.store import Ledger


@dataclass(frozen=True)
class Report:
    drawing: Drawing
    states: Counter[State]
    valid_rows: int
    results: list[Result]
    prizes_paid: int
    overpaid: int  # paid under a result that was then corrected

    @property
    def issued(self) -> int:
        return self.states.total()

    @property
    def valid(self) -> int:
        return self.issued - self.states[State.VOID]

    @property
    def value(self) -> int:
        return self.valid_rows * (self.drawing.terms.row_price or 0)

    @property
    def prizes_due(self) -> int | None:
        return self.results[-1].payout.total if self.results else None

    @property
    def unpaid(self) -> int | None:
        due = self.prizes_due
        return None if due is None else due - self.prizes_paid + self.overpaid


def report_on(ledger: Ledger, drawing_id: int) -> Report:
    with ledger.reading():
        drawing = find_drawing(ledger, drawing_id)
        states: Counter[State] = Counter()
        valid_rows = 0
        for state, count, rows in ledger.rows(
            f"""SELECT {tickets.STATE} AS state, count(*), sum((number - 1) % 10 + 1)
            FROM tickets t WHERE drawing = ? GROUP BY state""",
            drawing.id,
        ):
            states[State(state)] = count
            valid_rows += rows * (state != State.VOID)
        results = results_of(ledger, drawing)
        paid = overpaid = 0
        for ticket in tickets.paid_tickets(ledger, drawing.id) if results else ():
            cents = ticket.paid or 0
            paid += cents
            overpaid += max(0, cents - results[-1].payout.score(ticket.rows)[1])
    return Report(drawing, states, valid_rows, results, paid, overpaid)
