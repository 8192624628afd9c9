"""The keypad's credit: money or, where tickets have no price, rows."""

import logging
from dataclasses import dataclass

from kiosk.errors import Refused, UsageError
from kiosk.ledger.accounts import Account, balance
from kiosk.ledger.books import Books
from kiosk.ledger.events import CreditChanged, Tender
from kiosk.ledger.store import Ledger
from kiosk.ledger.terminal import terminal_state
from kiosk.lottery.terms import Terms
from kiosk.text import counted

log = logging.getLogger(__name__)

MOST_ROWS = 100_000


@dataclass(frozen=True)
class Credit:
    """Only one of the two can be spent under any terms. Neither is ever turned into the other."""

    cents: int = 0
    rows: int = 0
    cash: int = 0  # the part of `cents` that came as coins and notes, and so can be refunded

    def rows_covered(self, terms: Terms) -> int:
        return terms.rows_for(self.cents) if terms.row_price else self.rows

    def covers(self, rows: int, terms: Terms) -> bool:
        """With bundles, it may cover three rows but not two."""
        return terms.price_of(rows) <= self.cents if terms.row_price else rows <= self.rows


def credit_tender(terms: Terms) -> Tender:
    return Tender.CREDIT if terms.row_price else Tender.ROW_CREDIT


def credit_of(books: Books) -> Credit:
    with books.reading():
        state = terminal_state(books)
        return Credit(balance(books, Account.CREDIT), state.credit_rows, state.cash_credit)


def require_credit_for(books: Books, rows: int, terms: Terms) -> None:
    credit = credit_of(books)
    if not credit.covers(rows, terms):
        covered = credit.rows_covered(terms)
        words = f"There is credit for {'only ' if covered < rows else ''}{counted(covered, 'row')}"
        raise Refused(f"{words}.", words)


def add_rows(ledger: Ledger, rows: int, terms: Terms, actor: str) -> Credit:
    """Add what those rows cost under `terms`. Below zero, take it back."""
    if terms.row_price:
        return add_money(ledger, terms.price_of(abs(rows)) * (1 if rows > 0 else -1), terms, actor)
    with ledger.writing():
        require_credit_for(ledger, -rows, terms)
        credit = _change(ledger, CreditChanged(rows=rows), terms, actor)
    log.info("Credit changed by %s: %+d rows, now %d", actor, rows, credit.rows)
    return credit


def add_money(ledger: Ledger, cents: int, terms: Terms, actor: str) -> Credit:
    if cents > 0 and not terms.row_price:
        raise UsageError("Tickets have no price, so credit is in rows. Use `kiosk credit ROWS`.")
    with ledger.writing():
        if (held := credit_of(ledger).cents) + cents < 0:
            raise Refused(f"There is only {terms.money(held)} of credit.")
        credit = _change(ledger, CreditChanged(cents=cents), terms, actor)
    change = f"{'added' if cents > 0 else 'taken back'} by {actor}: {terms.money(abs(cents))}"
    log.info("Credit %s, now %s", change, terms.money(credit.cents))
    return credit


def _change(ledger: Ledger, change: CreditChanged, terms: Terms, actor: str) -> Credit:
    ledger.record(change, actor)
    credit = credit_of(ledger)
    if max(change.cents, change.rows) > 0 and credit.rows_covered(terms) > MOST_ROWS:
        raise UsageError(f"Credit can't go above {MOST_ROWS:,} rows.")
    return credit
