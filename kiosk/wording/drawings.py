"""Drawings: what is on offer, the close, and what a result pays."""

from collections.abc import Iterable, Iterator
from datetime import datetime

from kiosk.ledger.drawings import Drawing
from kiosk.ledger.notices import Billboard
from kiosk.ledger.proposals import Proposal
from kiosk.ledger.report import Settlement
from kiosk.ledger.results import Result
from kiosk.lottery.money import percentage
from kiosk.lottery.prizes import Payout
from kiosk.lottery.seal import Part
from kiosk.lottery.terms import Prize, Terms
from kiosk.text import counted, day, day_and_time, inert


def price_words(terms: Terms) -> str | None:
    if not terms.row_price:
        return None if terms.row_price is None else "Free to play"
    bargains = (
        f"{rows} for {terms.money(cents)}"
        for rows, cents in terms.bundles
        if terms.price_of(rows) == cents < rows * terms.row_price
    )
    return ", ".join([f"{terms.money(terms.row_price)} a row", *bargains])


def coming_lines(billboard: Billboard) -> Iterator[str]:
    terms = billboard.offer.terms
    if billboard.jackpot:
        yield f"Jackpot {jackpot_words(billboard)}"
    if billboard.is_to_come and terms.draw_at:
        has_begun = billboard.offer.is_shut and not billboard.offer.reopens_at
        yield f"{'Draw' if has_begun else 'Next draw'} {day_and_time(terms.draw_at)}"


def prize_table_lines(billboard: Billboard) -> Iterator[str]:
    terms = billboard.offer.terms
    for prize in reversed(terms.prizes):
        is_jackpot = billboard.jackpot and prize == terms.prizes[-1]
        amount = jackpot_words(billboard) if is_jackpot else prize_words(prize, terms)
        yield f"Match {prize.tier}: {amount}"
    if shared := [prize.tier for prize in reversed(terms.prizes) if prize.shared]:
        yield f"Rows that match {_either(shared)} share that prize."
    if rolling := [prize.tier for prize in reversed(terms.prizes) if prize.rolls_over]:
        yield f"Match {_either(rolling)} rolls over if nobody wins."
    if terms.claim_days is not None:
        yield f"Claim within {counted(terms.claim_days, 'day')}."


def _either(tiers: list[str]) -> str:
    return " or ".join(filter(None, [", ".join(tiers[:-1]), tiers[-1]]))


def jackpot_words(billboard: Billboard) -> str:
    terms, jackpot = billboard.offer.terms, billboard.jackpot
    if not jackpot or not jackpot.cents:
        return prize_words(terms.prizes[-1], terms)
    return f"{'at least ' if jackpot.may_be_more else ''}{terms.money(jackpot.cents)}"


def prize_words(prize: Prize, terms: Terms) -> str:
    if prize.percent is None:
        return f"{'at least ' if prize.rolls_over else ''}{terms.money(prize.bounded(prize.cents))}"
    fund = "sales" if terms.prize_fund is None else "the prize fund"
    bounds = {"at least": prize.at_least, "at most": prize.at_most}
    limits = (f", {words} {terms.money(cents)}" for words, cents in bounds.items() if cents)
    return f"{percentage(prize.percent)} of {fund}{''.join(limits)}"


def title_of(drawing: Drawing) -> str:
    return f"Drawing {drawing.id}, {day(drawing.day)}"


def closing_lines(closed: Drawing, parts: Iterable[Part] = ()) -> list[str]:
    draw_at = closed.draw_at
    return [
        f"Drawing {closed.id} closed",
        inert(f"{closed.closed_at}"),
        *([f"Draw {day_and_time(draw_at, year=True)}"] if draw_at else []),
        f"{counted(closed.tickets, 'ticket')}, {closed.voids:,} void",
        *(inert(f"Without the rest of {p.terminal}: {p.without}") for p in parts if p.without),
        inert(f"Seal {closed.seal}"),
    ]


def early_close_warning(drawing: Drawing, now: datetime) -> str | None:
    if not (draw_at := drawing.terms.draw_at) or drawing.terms.is_past_cutoff(now):
        return None
    return (
        f"Drawing {drawing.id} would close by itself. Its draw stays on "
        f"{day_and_time(draw_at, year=True)}, and new tickets will be for the one after that."
    )


def awaited_lines(drawing: Drawing | None) -> list[str]:
    return [title_of(drawing), "  The result is not in yet."] if drawing else []


def result_lines(drawing: Drawing, result: Result) -> Iterator[str]:
    yield title_of(drawing)
    yield f"  Numbers: {result.balls}{' (corrected)' if result.revision > 1 else ''}"
    yield from (f"  {line}" for line in award_lines(result.payout))


def award_lines(payout: Payout) -> Iterator[str]:
    money = payout.terms.money
    for award in payout.awards:
        if award.winners:
            outcome = f"{award.winners:,} x {money(award.each)}"
        elif any(payout.tally.rows) and award.prize.tier in payout.rolled_out:
            outcome = f"{money(award.pot)} rolls over"
        else:
            outcome = "no winner"
        yield f"Match {award.prize.tier}: {outcome}"


def preview_lines(proposal: Proposal) -> Iterator[str]:
    drawing, payout = proposal.drawing, proposal.payout
    money = drawing.terms.money
    yield title_of(drawing)
    yield f"Numbers: {payout.balls}"
    if payout.awards:
        yield from award_lines(payout)
        yield f"Prizes {money(payout.total)}, from sales of {money(drawing.sales)}"
    else:
        best = [(n, rows) for n, rows in enumerate(payout.tally.rows) if n and rows][::-1]
        yield from (f"Match {n}: {counted(rows, 'row')}" for n, rows in best[:3])
    yield from correction_lines(proposal)


def correction_lines(proposal: Proposal) -> Iterator[str]:
    if proposal.replaces and proposal.settlement_replaced:
        yield f"This corrects the result {proposal.replaces.balls}."
        if proposal.payout.awards:
            yield from _cost_lines(proposal.settlement_replaced, proposal.settlement)


def _cost_lines(before: Settlement, after: Settlement) -> Iterator[str]:
    money = after.payout.terms.money
    yield f"Prizes due were {money(before.payout.total)}."
    if after.overpaid:
        yield f"{money(after.overpaid)} that was paid is no longer won."
    if after.rollover_difference:
        yield (
            "The next drawing has its result, so the rollover stays "
            f"{money(after.rollover_out)}, not {money(sum(after.payout.rolled_out.values()))}."
        )
    elif after.rollover_out != before.rollover_out:
        yield f"The rollover goes from {money(before.rollover_out)} to {money(after.rollover_out)}."
    extra = after.cost - before.cost
    yield f"In all, it {'saves' if extra < 0 else 'costs'} {money(abs(extra))}."
