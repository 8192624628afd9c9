"""A drawing's totals.

They reconcile: issued = void + valid, and prizes_due = prizes_paid - overpaid + unpaid.
"""

from collections import Counter
from dataclasses import dataclass

from kiosk.ledger import tickets
from kiosk.ledger.books import Books
from kiosk.ledger.drawings import Drawing, find_drawing
from kiosk.ledger.events import Tender
from kiosk.ledger.results import Result, results_of
from kiosk.ledger.states import State


@dataclass(frozen=True)
class Report:
    drawing: Drawing
    states: Counter[State]
    valid_rows: int
    value: int  # what the valid tickets cost
    refunded: int  # what the void ones cost, if it was handed back
    credited: int  # or if it returned to the credit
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
    def prizes_due(self) -> int | None:
        return self.results[-1].payout.total if self.results else None

    @property
    def unpaid(self) -> int | None:
        due = self.prizes_due
        return None if due is None else due - self.prizes_paid + self.overpaid


def report_on(books: Books, drawing_id: int) -> Report:
    with books.reading():
        drawing = find_drawing(books, drawing_id)
        states: Counter[State] = Counter()
        cents_by_refund: Counter[str | None] = Counter()
        valid_rows = 0
        for state, refund, count, rows, cents in books.rows(
            f"""SELECT {tickets.STATE} AS state, refund, count(*), sum(number - seed * 10),
            sum(cents) FROM tickets WHERE drawing = ? GROUP BY state, refund""",
            drawing.id,
        ):
            states[State(state)] += count
            cents_by_refund[refund] += cents
            valid_rows += 0 if refund else rows
        results = results_of(books, drawing)
        paid = overpaid = 0
        for ticket in tickets.paid_tickets(books, drawing.id) if results else ():
            cents = ticket.paid or 0
            paid += cents
            overpaid += max(0, cents - results[-1].payout.score(ticket.rows)[1])
    value, refunded, credited = (
        cents_by_refund[key] for key in (None, Tender.MONEY, Tender.CREDIT)
    )
    return Report(drawing, states, valid_rows, value, refunded, credited, results, paid, overpaid)
