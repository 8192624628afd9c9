"""The accounts between which money moves, in whole cents.

Each amount leaves one account and enters another, so the balances always add up to nothing:
taken = spent + credit + owed + handed back, and inserted = in box + counted + short.
"""

from collections import Counter
from datetime import date
from enum import StrEnum
from typing import NamedTuple

from kiosk.ledger.books import Books


class Account(StrEnum):
    TAKEN = "taken"  # where customers' money comes from, so its balance is below zero
    CREDIT = "credit"
    SPENT = "spent"  # on tickets that are not void
    OWED = "owed"  # on refunds of cash
    REFUNDABLE = "refundable"  # at an office: for tickets that take no part
    HANDED_BACK = "handed_back"
    PRIZE_FUND = "prize_fund"  # where prizes come from, so likewise below zero
    PRIZES_PAID = "prizes_paid"
    INSERTED = "inserted"  # where the cash box's money comes from, so likewise below zero
    IN_BOX = "in_box"
    COUNTED = "counted"  # when it was emptied
    SHORT = "short"  # what should have been there then, and wasn't. Below zero, it was over


class Transfer(NamedTuple):
    source: Account
    target: Account
    cents: int


def balance(books: Books, account: Account) -> int:
    row = books.row("SELECT cents FROM accounts WHERE name = ?", account)
    return int(row[0]) if row else 0


def movements(books: Books, first_day: date, last_day: date) -> Counter[str]:
    """What each account gained on those days."""
    query = "SELECT name, sum(cents) FROM movements WHERE day BETWEEN ? AND ? GROUP BY name"
    return Counter(dict(books.rows(query, first_day.isoformat(), last_day.isoformat())))
