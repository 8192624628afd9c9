"""The accounts between which money moves, in whole cents.

Each amount leaves one account and enters another, so the balances always add up to nothing:
taken = spent + credit + handed back.
"""

from enum import StrEnum
from typing import NamedTuple

from kiosk.ledger.books import Books


class Account(StrEnum):
    TAKEN = "taken"  # where customers' money comes from, so its balance is below zero
    CREDIT = "credit"
    SPENT = "spent"  # on tickets that are not void
    HANDED_BACK = "handed_back"
    PRIZE_FUND = "prize_fund"  # where prizes come from, so likewise below zero
    PRIZES_PAID = "prizes_paid"


class Transfer(NamedTuple):
    source: Account
    target: Account
    cents: int


def balance(books: Books, account: Account) -> int:
    row = books.row("SELECT cents FROM accounts WHERE name = ?", account)
    return int(row[0]) if row else 0
