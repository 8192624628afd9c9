"""Ordering a ticket."""

from kiosk.console.visit import Panel, Question, Visit
from kiosk.errors import KioskError, Uncertain
from kiosk.ledger.sales import Order
from kiosk.selling.print_service import Sale
from kiosk.selling.seller import Seller
from kiosk.wording import credit_words

ACTOR = "keypad"


def facts(seller: Seller) -> list[str]:
    terms = seller.policy.terms
    odds = terms.combinations
    lines = [f"{terms.num_nums} of {terms.max_val}"]
    if terms.row_price is not None:
        lines[0] += f", {terms.money(terms.row_price)} a draw"
    lines.append(f"Odds of all {terms.num_nums}: 1 in {odds:{',' if odds < 10**15 else '.2e'}}")
    if seller.policy.needs_credit:
        lines.append(f"Credit: {credit_words(seller.status.credit, terms, 'draw')}")
    return lines


async def quick_pick(visit: Visit, seller: Seller) -> None:
    policy = seller.policy
    visit.begin("Quick pick")
    if _refusal(seller):  # it may have been put right this very second
        await visit.wait("Checking the printer...", seller.refresh(), keep_keys=True)
    if refusal := _refusal(seller):
        visit.say(refusal, urgent=True)
        return

    visit.show(Panel(facts(seller)))
    draws = await visit.ask_number(
        Question(f"How many draws, 1 to {policy.max_rows}? ", f"1-{policy.max_rows}  0 cancel", 2),
        range(policy.max_rows + 1),
        policy.draws_rule,
    )
    if not draws:
        visit.say("Cancelled. No ticket was printed.")
        return
    order = Order(draws, policy.terms, ACTOR, policy.needs_credit)
    try:
        sale = await visit.wait("Printing your ticket...", seller.sell(order))
    except Uncertain as error:
        visit.say(
            f"{error.public_sentence} Your order may have been recorded.",
            "Keep any paper that came out, and fetch staff.",
            urgent=True,
        )
    except KioskError as error:
        visit.say(f"No ticket was issued. {error.public_sentence}", urgent=True)
    else:
        _hand_over(visit, sale)


def _refusal(seller: Seller) -> str | None:
    if seller.status.obstacle:
        return f"Sorry, no tickets just now. {seller.status.obstacle}. Please fetch staff."
    credit = seller.status.credit
    if seller.policy.needs_credit and not credit.rows_covered(seller.policy.terms):
        return f"There is {'too little' if credit.cents else 'no'} credit. Please pay staff first."
    return None


def _hand_over(visit: Visit, sale: Sale) -> None:
    number = sale.ticket.number
    visit.show_paper(sale.paper)
    if sale.fault:
        visit.say(
            "Your ticket may not have come out.",
            "Keep any paper that did, and fetch staff.",
            f"Tell them: ticket {number}.",
            urgent=True,
        )
    else:
        visit.say(f"Please take ticket {number}.", "Good luck!")
