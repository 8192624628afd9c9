"""The cash box: what is in it, emptying it, and refunds that have no slip."""

from kiosk.console.staff.counter import settle_refund
from kiosk.console.staff.desk import ACTOR, Desk
from kiosk.console.visit import Question
from kiosk.errors import Refused
from kiosk.ledger.cash import refunds
from kiosk.ledger.cash.box import cash_box, record_emptying
from kiosk.ledger.events import Slip
from kiosk.lottery.money import cents_in
from kiosk.wording.cash import box_lines, emptying_lines, emptying_receipt

_AMOUNT = Question("Counted: ", "Such as 12.50", longest_shown=10)
_CENTS = Question("And cents: ", "0-99", longest_shown=2)


async def cash(desk: Desk) -> None:
    lines = list(box_lines(await desk.work(cash_box), desk.terms.currency))
    desk.visit.say(*lines)
    options = ("Empty the box", "Pay a refund that has no slip", "Print this")
    match await desk.pick("Your choice: ", options, has_pages=True):
        case 0:
            await _empty(desk)
        case 1:
            await _pay_by_number(desk)
        case _:
            await desk.print(Slip.REPORT, lines)


async def _empty(desk: Desk) -> None:
    visit, currency = desk.visit, desk.terms.currency
    visit.begin("Staff: Empty the box")
    visit.say("Take out all the coins and notes, and count them.")
    counted = await _ask_amount(desk)
    visit.say(*emptying_lines((await desk.work(cash_box)).total, counted, currency))
    await desk.require_yes("Record that?")
    before = await desk.work(record_emptying, counted, ACTOR)
    visit.say("Recorded. The box now counts as empty.")
    await desk.offer_to_print(Slip.REPORT, emptying_receipt(before, counted, currency))


async def _ask_amount(desk: Desk) -> int:
    """Some keypads have no point."""
    while (cents := cents_in(typed := await desk.visit.ask(_AMOUNT))) is None or cents < 0:
        desk.visit.say("Type an amount, such as 12.50.")
    if "." in typed:
        return cents
    return cents + await desk.visit.ask_number(_CENTS, range(100), "Type 0 to 99.")


async def _pay_by_number(desk: Desk) -> None:
    if not await desk.work(refunds.owed_without_slip):
        raise Refused("Every refund that is owed has a slip. Pay one on its code, with key 4.")
    number = await desk.visit.ask_number(Question("Refund number: "), range(1, 10**7))
    reason = await desk.pick_reason("Knows the amount and time", "Known to staff as its owner")
    await settle_refund(desk, await desk.work(refunds.claim_by_number, number, reason))
