"""Tickets, and the money that goes with them."""

from collections.abc import Iterator, Sequence
from datetime import datetime

from drivers.printer.conditions import Condition
from kiosk.errors import INTERNAL_ERROR
from kiosk.ledger import events
from kiosk.ledger.claims import Claim, Verdict
from kiosk.ledger.credit import Credit
from kiosk.ledger.events import Tender
from kiosk.ledger.office.events import BLAMELESS, FLAWED, Ruling
from kiosk.ledger.states import Cause, State
from kiosk.ledger.tickets import Ticket
from kiosk.lottery.numbers import seed_and_draws
from kiosk.lottery.terms import Terms
from kiosk.text import counted, day, day_and_time, spaced

_CAUSES: dict[str, str] = {condition.code: condition.value for condition in Condition} | {
    Cause.KIOSK_STOPPED: "The kiosk stopped while printing",
    Cause.LEDGER_FAILED: "The ledger failed",
    Cause.INTERNAL_ERROR: INTERNAL_ERROR,
}
_RULINGS: dict[Ruling | None, str] = {
    Ruling.LATE: "late for the close",
    Ruling.CLONE: "from a copy of that terminal",
    Ruling.EARLIER_JOINING: "from before it joined again",
    Ruling.BROKEN_CHAIN: "altered",
    Ruling.WRONG_LANE: "numbered outside its lanes",
    Ruling.WRONG_ROWS: "not made from its number",
    Ruling.WRONG_PRICE: "at the wrong price",
    Ruling.SEED_REUSED: "numbered like an earlier one",
    Ruling.AFTER_OWN_SEAL: "from after it had sealed its part",
    Ruling.UNVOUCHED: "not known to be in the seal",
}


def cause_words(code: str) -> str:
    return _CAUSES.get(code, "The cause is not known")


def ruling_words(ruling: Ruling | None) -> str:
    return _RULINGS.get(ruling, "set aside")


def state_word(ticket: Ticket) -> str:
    if not ticket.is_stray or ticket.state is State.VOID:
        return ticket.state
    return "late" if ticket.ruling in BLAMELESS else "set_aside"


def credit_words(credit: Credit, terms: Terms) -> str:
    rows = counted(credit.rows_covered(terms), "row")
    return f"{terms.money(credit.cents)} ({rows})" if terms.row_price else rows


def resumed_words(drawing: int | None) -> str:
    return f"Sales go on in drawing {drawing}." if drawing else "Sales are no longer paused."


def void_lines(voided: events.TicketVoided, terms: Terms) -> Iterator[str]:
    yield f"Ticket {voided.number} is void."
    if voided.refund is Tender.ROW_CREDIT:
        yield f"{counted(seed_and_draws(voided.number)[1], 'row')} went back to the credit."
    elif voided.refund is Tender.CREDIT:
        yield f"{terms.money(voided.cents)} went back to the credit."
    elif voided.cents:
        yield f"Hand back {terms.money(voided.cents)}: it is recorded as refunded."


def verdict_lines(verdict: Verdict, now: datetime) -> Iterator[str]:
    ticket, money = verdict.ticket, verdict.terms.money
    yield f"Ticket {ticket.number}, drawing {abs(ticket.drawing)}"
    yield from (_row_line(row, verdict) for row in ticket.rows)
    if ticket.state is State.VOID:
        yield "This ticket is void."
    elif ticket.ruling is Ruling.UNVOUCHED:
        yield "It may have missed the close, and only the office can say. Keep your ticket."
    elif ticket.ruling:
        yield "It missed the close." if ticket.ruling in BLAMELESS else "It could not be entered."
        yield f"So it takes no part, and is refunded: {money(ticket.cents)}"
    elif verdict.is_offline and not verdict.result:
        yield "No result has reached this terminal, which is offline. Keep your ticket."
    elif not verdict.result:
        draw_at = verdict.terms.draw_at
        if draw_at and draw_at <= now:
            yield "The result is not in yet. Keep your ticket."
        else:
            when = f", on {day_and_time(draw_at)}" if draw_at else ""
            yield f"The drawing is still to come{when}. Keep your ticket."
    else:
        yield f"Winning numbers: {verdict.result.balls}"
        if verdict.prize is None:
            yield "Ask staff about prizes."
        else:
            yield f"Prize: {money(verdict.prize)}" if verdict.prize else "No prize."
    if ticket.paid is not None:
        yield f"Already paid: {money(ticket.paid)} at {ticket.paid_at}"
        if verdict.owed:
            yield f"Still owed: {money(verdict.owed)}"
    if verdict.is_offline and verdict.owed:
        yield "The office can't be reached, to say whether it has been paid."
    if verdict.owed and verdict.result and (last_day := verdict.last_day_to_claim):
        has_lapsed = verdict.has_lapsed(now)
        yield f"{'This prize lapsed after' if has_lapsed else 'Claim by'} {day(last_day)}."


def _row_line(row: Sequence[int], verdict: Verdict) -> str:
    """A match is in square brackets, and the bonus ball in round ones."""
    width = len(str(verdict.terms.max_val))
    if not verdict.result:
        return "".join(f" {number:{width}} " for number in row).rstrip()
    balls = verdict.result.balls
    marks = {balls.bonus: "()"} | dict.fromkeys(balls.main, "[]")
    marked = "".join(f"{number:{width}}".join(marks.get(number, "  ")) for number in row)
    bonus = "+bonus" if balls.bonus in row else ""
    return f"{marked}  {len(balls.main.intersection(row))}{bonus} matched"


def claim_lines(claim: Claim, now: datetime) -> Iterator[str]:
    ticket = claim.verdict.ticket
    if claim.is_agreed:
        amount = claim.verdict.terms.money(claim.cents)
        yield f"The office has already agreed to pay {amount} here, for ticket {ticket.number}."
        yield "Its answer was lost, so the money was not handed over."
        return
    yield from verdict_lines(claim.verdict, now)
    yield from caution_lines(claim)


def caution_lines(claim: Claim) -> Iterator[str]:
    ticket = claim.verdict.ticket
    if ticket.ruling in FLAWED:
        yield f"Take care: it came from {ticket.terminal}, {ruling_words(ticket.ruling)}."
    if claim.hearsay:
        yield f"Take care: {claim.hearsay}"
    if cause := ticket.interruption:
        yield f"Take care: this ticket was interrupted. {cause_words(cause)}."
        yield "Its two halves may be with different people. Ask for both."
    if claim.missing_since:
        yield f"Take care: the records from after {claim.missing_since} were lost."
        yield "If it was paid since then, the ledger can't know. Look through the paid tickets."


def winner_line(verdict: Verdict, now: datetime) -> str:
    if verdict.prize is None:
        return f"{verdict.ticket.number} matched {spaced(verdict.matches or [])}"
    state = "lapsed" if verdict.has_lapsed(now) else "owed" if verdict.owed else "paid"
    return f"{verdict.ticket.number} {verdict.terms.money(verdict.prize):>11} {state}"
