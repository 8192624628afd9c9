"""The settings that decide what may be sold."""

from dataclasses import dataclass

from kiosk.errors import UsageError
from kiosk.ledger.offers import Offer
from kiosk.ledger.sales import Order
from kiosk.lottery.terms import Terms


@dataclass(frozen=True)
class Policy:
    terms: Terms  # for the next drawing to open
    max_rows: int
    demo: bool
    require_credit: bool | None
    takes_cash: bool
    seed_from_clock: bool
    sell_when_low: bool
    unmarked_forms: bool  # the printer can't find the top of a form again by itself

    @property
    def draws_rule(self) -> str:
        return f"Number of draws must be from 1 to {self.max_rows}"

    def needs_credit(self, on_sale: Terms) -> bool:
        return bool(on_sale.row_price) if self.require_credit is None else self.require_credit

    def require_fitting(self, order: Order) -> None:
        if not 1 <= order.draws <= self.max_rows:
            raise UsageError(self.draws_rule)

    def require_fit_to_join(self) -> None:
        if self.seed_from_clock:
            raise UsageError(
                'seed_source = "clock" would give two terminals the same numbers. A terminal that '
                'joins an office needs "random".'
            )

    def require_agreement(self, order: Order, offer: Offer) -> None:
        """A command's settings may differ from the kiosk's only where neither would apply."""
        if offer.is_shared:
            return
        theirs = order.terms
        is_other_game = theirs.game != self.terms.game and not offer.terms.schedule
        if (offer.is_new or is_other_game) and (differences := self.terms.differences(theirs)):
            raise UsageError(
                f"The running kiosk sells with {differences}. Use its settings, or restart it "
                "with the new ones."
            )
