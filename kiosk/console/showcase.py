"""What the public sees of the lottery: the head of the menu, and the page of results."""

import asyncio

from kiosk.console import art, quick_pick
from kiosk.console.visit import Panel, Tone, Visit
from kiosk.ledger.books import Books
from kiosk.ledger.notices import awaited_drawing, past_results
from kiosk.selling.seller import Seller
from kiosk.text import day
from kiosk.wording.drawings import (
    awaited_lines,
    coming_lines,
    price_words,
    prize_table_lines,
    result_lines,
)

_RESULTS_SHOWN = 5


def headline(seller: Seller) -> Panel:
    billboard, credit = seller.status.billboard, seller.status.credit
    terms, jackpot = billboard.offer.terms, billboard.jackpot
    if credit.cash and seller.policy.takes_cash:
        facts = [f"You have {terms.money(credit.cents)}", *filter(None, [price_words(terms)])]
        return Panel(facts, banner=art.as_banner(credit.cents, terms.currency))
    facts = [*coming_lines(billboard), *filter(None, [price_words(terms)])]
    facts += quick_pick.credit_facts(seller)
    if jackpot and jackpot.cents:
        return Panel(facts, banner=art.as_banner(jackpot.cents, terms.currency))
    emblem = f"{terms.num_nums}/{terms.max_val}"
    return Panel(facts, banner=emblem) if facts else Panel(art=art.large(emblem, 38))


async def show_results(visit: Visit, seller: Seller, books: Books) -> None:
    visit.begin("Results and prizes")
    await quick_pick.catch_up(visit, seller)
    past = await asyncio.to_thread(lambda: list(past_results(books, _RESULTS_SHOWN)))
    awaited = await asyncio.to_thread(awaited_drawing, books)
    latest = [*awaited_lines(awaited), *(result_lines(*past[0]) if past else [])]
    visit.say(*latest or ["No results yet."])
    if earlier := [f"  {day(drawing.day, False)}: {result.balls}" for drawing, result in past[1:]]:
        visit.say("", "Earlier", *earlier, tone=Tone.DETAIL)
    if table := [f"  {line}" for line in prize_table_lines(seller.status.billboard)]:
        visit.say("", "Prizes", *table, tone=Tone.DETAIL)
