"""The settings that decide what may be sold."""

from dataclasses import dataclass

from kiosk.errors import UsageError
from kiosk.ledger.sales import Order
from kiosk.lottery.terms import Terms


@dataclass(frozen=True)
class Policy:
    terms: Terms
    max_rows: int
    demo: bool
    needs_credit: bool
    seed_from_clock: bool
    sell_when_low: bool
    unmarked_forms: bool  # the printer can't find the top of a form again by itself

    @property
    def draws_rule(self) -> str:
        return f"Number of draws must be from 1 to {self.max_rows}"

    def require_fitting(self, order: Order) -> None:
        if not 1 <= order.draws <= self.max_rows:
            raise UsageError(self.draws_rule)
        if differences := self.terms.differences(order.terms):
            raise UsageError(
                f"The running kiosk sells with {differences}. Use its settings, or end the "
                "drawing with `kiosk close` and restart it with the new ones."
            )
