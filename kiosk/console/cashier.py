"""The customer's side of the till: what it takes, their credit, and refunds of what is left."""

import asyncio
import logging
from collections.abc import Iterator
from contextlib import suppress

from drivers.link import now
from kiosk.console.quick_pick import ACTOR
from kiosk.console.visit import Tone, Visit
from kiosk.errors import KioskError, LedgerFault, Refused
from kiosk.ledger.cash import refunds
from kiosk.ledger.cash.refunds import Refund
from kiosk.ledger.store import KIOSK, Ledger
from kiosk.ledger.terminal import terminal_state
from kiosk.lottery.money import currency_sign, decimal
from kiosk.selling.seller import Seller
from kiosk.selling.till import Till
from kiosk.wording.tickets import credit_words

log = logging.getLogger(__name__)

_AFTER_THE_SCREEN_SECONDS = 0.1  # which clears itself at the same time-out
_RETRY_SECONDS = 1.0


class Cashier:
    def __init__(
        self,
        visit: Visit,
        seller: Seller,
        till: Till,
        ledger: Ledger,
        idle_seconds: float,
        hint: str = "",
    ) -> None:
        """`hint` says how to pay where that isn't plain, as in the demo."""
        self._hint = hint
        self.till = till
        self._visit = visit
        self._seller = seller
        self._ledger = ledger
        self._idle_seconds = idle_seconds
        self._cash: int | None = None  # in the credit, when it was last known
        self._has_cash = asyncio.Event()
        seller.on_change(self._notice_credit)
        self._notice_credit()

    def notices(self) -> tuple[str, ...]:
        """For the foot of the screen."""
        return (*self._facts(), *filter(None, [self._hint]))

    async def refund(self) -> None:
        visit = self._visit
        visit.begin("Refund")
        payback = await visit.wait("Printing your slip...", self._seller.refund_cash(ACTOR))
        if not payback:
            visit.say("There is no cash to refund.")
            return
        amount = self._seller.status.terms.money(payback.refund.cents)
        visit.show_paper(payback.paper)
        if payback.is_out:
            visit.say(f"Please take your slip for {amount}.", "Staff will pay it, or use it here.")
        else:
            visit.say(
                f"Sorry, no slip came out. We owe you {amount}, and that is on record.",
                f"Tell staff: refund {payback.refund.number}.",
                tone=Tone.URGENT,
            )

    async def redeem(self, refund: Refund) -> None:
        visit, seller = self._visit, self._seller
        amount = seller.status.terms.money(refund.cents)
        try:
            refunds.require_owed(refund)
            if not seller.status.sells_for_money:
                words = f"No tickets just now, so keep your slip for {amount}. Staff can pay it"
                raise Refused(words, words)
            await asyncio.to_thread(
                refunds.return_to_credit, self._ledger, refund, self.till.max_credit, ACTOR
            )
        except Refused as refusal:
            visit.say(f"{refusal.for_public}.")
        else:
            seller.reread_credit()
            visit.say(f"{amount} is back in your credit. That slip is now used up.")

    async def refund_when_left(self) -> None:
        """For ever. Once a refund is due, no key puts it off: that may be the next customer's."""
        while await self._has_cash.wait():
            leaves_at = self._visit.active_at + self._idle_seconds + _AFTER_THE_SCREEN_SECONDS
            if now() < leaves_at:
                await asyncio.sleep(leaves_at - now())
                continue
            while not await self._refund_unasked():
                await asyncio.sleep(_RETRY_SECONDS)
            await asyncio.sleep(_RETRY_SECONDS)

    def _facts(self) -> Iterator[str]:
        sales, till = self._seller.status, self.till.status
        if sales.is_known:
            yield f"Credit: {credit_words(sales.credit, sales.terms)}"
        if len(till.out_of_order) > 1:
            yield "Coins and notes are out of order"
            yield "Please pay staff"
            return
        sign = currency_sign(sales.terms.currency)
        for name, values in (("Coins", till.coins), ("Notes", till.notes)):
            if name.lower() in till.out_of_order:
                yield f"{name} are out of order"
            elif values:
                yield f"{name} {sign}{', '.join(decimal(v).removesuffix('.00') for v in values)}"
        yield "No change given" if till.coins or till.notes else "No money is taken just now"

    async def _refund_unasked(self) -> bool:
        try:
            payback = await self._seller.refund_cash(KIOSK)
        except Exception as error:
            if not isinstance(error, KioskError):  # which the status shows already
                log.exception("A refund failed")
            return False
        if payback:  # whoever reads this may be a stranger, so it has no number and no amount
            self._visit.show_paper(payback.paper)
            fate = "printed as a refund slip" if payback.is_out else "recorded. Staff will pay it"
            self._visit.say(
                f"Unspent cash was {fate}.", while_true=self._visit.for_seconds(self._idle_seconds)
            )
        return True

    def _notice_credit(self) -> None:
        if not (status := self._seller.status).is_known:
            return
        before, self._cash = self._cash, status.credit.cash
        if self._cash and (self._is_recent() if before is None else self._cash != before):
            self._visit.note_activity()
        (self._has_cash.set if self._cash else self._has_cash.clear)()

    def _is_recent(self) -> bool:
        """Whether credit from before this start may belong to someone who is still here."""
        with suppress(LedgerFault):
            age = self._ledger.now().timestamp() - terminal_state(self._ledger).cash_moved_at
            return 0 <= age < self._idle_seconds
        return False
