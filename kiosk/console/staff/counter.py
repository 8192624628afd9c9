"""Dealing with a customer: selling, credit, voids and prizes."""

from functools import partial

from kiosk.console.checking import ask_code, ask_ticket_number, with_number_if_needed
from kiosk.console.quick_pick import hand_ticket_over, price_lines
from kiosk.console.staff.desk import ACTOR, Cancelled, Desk
from kiosk.console.visit import Question, Tone
from kiosk.errors import Refused
from kiosk.ledger import claims, credit, sales, tickets
from kiosk.ledger.cash import refunds
from kiosk.ledger.cash.refunds import RefundClaim
from kiosk.ledger.claims import Claim
from kiosk.ledger.requests import ReasonNeeded
from kiosk.ledger.sales import Order
from kiosk.ledger.tickets import Ticket
from kiosk.link import teller
from kiosk.text import counted
from kiosk.wording.cash import refund_claim_lines
from kiosk.wording.tickets import cause_words, claim_lines, credit_words, void_lines

_LISTED = 8
_USUAL_TICKETS = 4  # credit for more full ones than this is more likely a typing slip


async def sell(desk: Desk) -> None:
    await desk.refresh()
    if obstacle := desk.seller.status.for_staff:
        raise Refused(obstacle)
    policy, terms = desk.seller.policy, desk.terms
    desk.visit.say(*price_lines(terms, range(1, policy.max_rows + 1)))
    rows = await desk.visit.ask_number(
        Question("Rows: ", f"1-{policy.max_rows}  0 cancel", longest_shown=2),
        range(policy.max_rows + 1),
        f"A ticket has 1 to {counted(policy.max_rows, 'row')}.",
    )
    if not rows:
        raise Cancelled
    price = terms.price_of(rows)
    take = f"Take {terms.money(price)}, and print" if price else "Print"
    await desk.require_yes(f"{take} {counted(rows, 'row')}?")
    order = Order(rows, policy.terms, ACTOR, quoted=price)
    hand_ticket_over(desk.visit, await desk.visit.wait("Printing...", desk.seller.sell(order)))
    await desk.hand_over()


async def add_credit(desk: Desk) -> None:
    rows = await desk.visit.ask_number(
        Question("Rows paid for: ", "0 cancel"),
        range(-credit.MOST_ROWS, credit.MOST_ROWS + 1),
        "Type a number of rows.",
    )
    if not rows:
        raise Cancelled
    await desk.refresh()
    terms = desk.terms
    if rows > _USUAL_TICKETS * desk.seller.policy.max_rows:
        worth = f", worth {terms.money(terms.price_of(rows))}" if terms.row_price else ""
        await desk.require_yes(f"That is a lot. Add {counted(rows, 'row')}{worth}?")
    now = await desk.work(credit.add_rows, rows, terms, ACTOR)
    await desk.hand_over(f"Credit is now {credit_words(now, terms)}.")


async def list_recent(desk: Desk) -> None:
    _list(desk, await desk.work(tickets.recent_tickets, _LISTED), "No tickets yet.")


async def list_interrupted(desk: Desk) -> None:
    found = await desk.work(tickets.interrupted_tickets, _LISTED)
    _list(desk, found, "No ticket has been interrupted.")


def _list(desk: Desk, newest_first: list[Ticket], when_empty: str) -> None:
    for ticket in reversed(newest_first):
        note = f"  {cause_words(ticket.interruption)}" if ticket.interruption else ""
        desk.visit.say(f"{ticket.number} {ticket.issued_at:%m-%d %H:%M} {ticket.state}{note}")
    if not newest_first:
        desk.visit.say(when_empty)


async def void(desk: Desk) -> None:
    number = await ask_ticket_number(desk.visit)
    await desk.work(sales.voidable, number)
    reason = await desk.pick_reason("Did not print properly", "Sold by mistake", "Refunded")
    to_credit = desk.seller.policy.needs_credit(desk.terms) and bool(
        await desk.pick("Refund: ", ("Hand the money back", "Return it to the credit"))
    )
    await desk.require_yes(f"Void ticket {number} for good?")
    voided, terms = await desk.work(sales.void, number, reason, ACTOR, to_credit)
    await desk.hand_over(*void_lines(voided, terms))


async def pay(desk: Desk) -> None:
    code = await ask_code(desk.visit)
    claim_with = partial(teller.claim, desk.ledger, desk.office, code)
    try:
        claim = await with_number_if_needed(desk.visit, partial(claim_with, None))
    except ReasonNeeded as lapsed:
        desk.visit.say(f"{lapsed.for_public}. To pay it all the same, say why.", tone=Tone.URGENT)
        reason = await desk.pick_reason("It was claimed in time", "The organisers agreed")
        claim = await with_number_if_needed(desk.visit, partial(claim_with, reason))
    if isinstance(claim, RefundClaim):
        await settle_refund(desk, claim)
    else:
        await _settle(desk, claim, code)


async def pay_by_number(desk: Desk) -> None:
    desk.visit.say("Only for a ticket that was interrupted, and has no code.")
    number = await ask_ticket_number(desk.visit)
    reason = await desk.pick_reason("Has the stub", "Known to staff as its buyer")
    await _settle(desk, await desk.work(claims.claim_by_number, number, reason))


async def _settle(desk: Desk, claim: Claim, code: str = "") -> None:
    amount = claim.verdict.terms.money(claim.cents)
    desk.visit.say(*claim_lines(claim, await desk.now()))
    await desk.require_yes(f"Pay {amount}?")
    await desk.work(teller.pay, desk.office, claim, code, ACTOR)
    await desk.hand_over(f"Recorded. Hand over {amount} for ticket {claim.verdict.ticket.number}.")


async def settle_refund(desk: Desk, claim: RefundClaim) -> None:
    amount = desk.terms.money(claim.refund.cents)
    desk.visit.say(*refund_claim_lines(claim, desk.terms.currency))
    await desk.require_yes(f"Pay {amount}?")
    await desk.work(refunds.pay, claim, ACTOR)
    await desk.hand_over(f"Recorded. Hand over {amount} for refund {claim.refund.number}.")
