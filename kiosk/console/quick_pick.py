"""Ordering a ticket."""

from collections.abc import Callable, Iterable
from dataclasses import replace

from kiosk.console.visit import Panel, Question, Tone, Visit
from kiosk.errors import ASK_STAFF, KioskError, Uncertain
from kiosk.ledger.sales import Order
from kiosk.lottery.terms import Terms
from kiosk.selling.print_service import Sale
from kiosk.selling.seller import Seller
from kiosk.text import counted, day_and_time, packed
from kiosk.wording.tickets import credit_words

ACTOR = "keypad"
_NARROWEST_SCREEN = 38


def game_facts(terms: Terms) -> tuple[str, ...]:
    odds = terms.combinations
    return (
        terms.game,
        f"Odds of all {terms.num_nums}: 1 in {odds:{',' if odds < 10**15 else '.2e'}}",
    )


def credit_facts(seller: Seller) -> list[str]:
    """With cash, it is at the foot of the screen instead."""
    status, policy = seller.status, seller.policy
    is_shown = status.is_known and policy.needs_credit(status.terms) and not policy.takes_cash
    return [f"Credit: {credit_words(status.credit, status.terms)}"] if is_shown else []


def price_lines(terms: Terms, row_counts: Iterable[int]) -> list[str]:
    prices = {counted(rows, "row"): terms.money(terms.price_of(rows)) for rows in row_counts}
    left, right = max(map(len, prices)), max(map(len, prices.values()))
    entries = (f"{rows:{left}} {price:>{right}}" for rows, price in prices.items())
    return packed(entries, _NARROWEST_SCREEN) if terms.row_price else []


async def catch_up(visit: Visit, seller: Seller, anyway: bool = False) -> None:
    """A key may come before the kiosk has first read its ledger."""
    if anyway or not seller.status.is_known:
        await visit.wait("One moment...", seller.refresh(), keep_keys=True)


async def quick_pick(visit: Visit, seller: Seller, payable: Callable[[], int]) -> None:
    """`payable` gives the credit that coins and notes could make up now."""
    visit.begin("Quick pick")
    # It may have changed this very second.
    await catch_up(visit, seller, bool(seller.status.obstacle) or not _offered(seller, 0))
    if seller.status.obstacle or not (offered := _offered(seller, payable())):
        _turn_away(visit, seller)
        return

    policy, terms = seller.policy, seller.status.terms
    visit.show(Panel([*game_facts(terms), *credit_facts(seller)]))
    when = f" on {day_and_time(terms.draw_at)}" if terms.draw_at else ""
    visit.say(
        f"A draw is one row of {counted(terms.num_nums, 'number')}, not a week. "
        f"All rows are in one drawing{when}.",
        tone=Tone.DETAIL,
    )
    visit.say(*price_lines(terms, offered))
    question = Question(f"How many draws, 1 to {offered[-1]}? ", f"1-{offered[-1]}  0 cancel", 2)
    while draws := await visit.ask_number(question, range(policy.max_rows + 1), policy.draws_rule):
        price, held = terms.price_of(draws), seller.status.credit.cents
        if not held < price <= payable():
            break
        visit.say(f"That is {terms.money(price)}. Pay the rest, then type {draws} again.")
    if not draws:
        visit.say("Cancelled. No ticket was printed.")
        return
    order = Order(
        draws, policy.terms, ACTOR, policy.needs_credit(terms), quoted=terms.price_of(draws)
    )
    try:
        sale = await visit.wait("Printing your ticket...", seller.sell(order))
    except Uncertain:
        visit.say(
            "Something went wrong. Your order may have been recorded.",
            "Keep any paper that came out, and fetch staff.",
            tone=Tone.URGENT,
        )
    except KioskError as error:
        visit.say("No ticket was issued.", tone=Tone.URGENT)
        visit.say(f"{error.for_public}.", tone=Tone.URGENT, while_true=seller.status_test())
    else:
        hand_ticket_over(visit, sale)
        if policy.takes_cash and (left := seller.status.credit.cash):
            words = f"{terms.money(left)} is left. Press 0 for a refund slip."
            visit.say(words, while_true=lambda: seller.status.credit.cash == left)


def _offered(seller: Seller, payable: int) -> list[int]:
    """The numbers of rows that the credit covers, or could be made to."""
    credit, terms = seller.status.credit, seller.status.terms
    credit = replace(credit, cents=max(credit.cents, payable))
    is_free = not seller.policy.needs_credit(terms)
    return [n for n in range(1, seller.policy.max_rows + 1) if is_free or credit.covers(n, terms)]


def _turn_away(visit: Visit, seller: Seller) -> None:
    status = seller.status
    if not status.obstacle:
        words = f"There is {'too little' if status.credit.cents else 'no'} credit."
        words += " Please pay staff first."
    else:
        words = f"Sorry, no tickets just now. {status.obstacle}."
        if status.is_fault and status.obstacle != ASK_STAFF:
            words += " Please fetch staff."
    tone = Tone.URGENT if status.is_fault else Tone.NEWS
    visit.say(words, tone=tone, while_true=seller.status_test())


def hand_ticket_over(visit: Visit, sale: Sale) -> None:
    number = sale.ticket.number
    visit.show_paper(sale.paper)
    if sale.fault:
        visit.say(
            "Your ticket may not have come out.",
            "Keep any paper that did, and fetch staff.",
            f"Tell them: ticket {number}.",
            tone=Tone.URGENT,
        )
    else:
        visit.say(f"Please take ticket {number}.", "Good luck!")
