"""Issuing a ticket, and voiding one."""

import logging
from dataclasses import dataclass, field
from random import Random

from kiosk.errors import Refused
from kiosk.ledger import credit, drawings, offers, pausing, prints, tickets, timekeeping
from kiosk.ledger.events import Tender, TicketIssued, TicketVoided
from kiosk.ledger.facts import Hex
from kiosk.ledger.joined.membership import seed_in_lanes
from kiosk.ledger.requests import checked_reason, new_id
from kiosk.ledger.states import NEXT_STATES, State
from kiosk.ledger.store import Ledger
from kiosk.ledger.terminal import terminal_state
from kiosk.ledger.tickets import Ticket
from kiosk.lottery import seal
from kiosk.lottery.numbers import FIRST_SEED, LAST_SEED, rows_of, ticket_number
from kiosk.lottery.terms import Terms

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Order:
    draws: int
    terms: Terms  # the settings'. An open drawing's own come first
    actor: str
    on_credit: bool = False
    quoted: int | None = None  # the price that the customer agreed to
    id: Hex = field(default_factory=new_id)


def issue(
    ledger: Ledger,
    order: Order,
    seed: int,
    code_hash: bytes,
    terminal: str,
    demo: bool,
    member: int | None = None,
) -> tuple[Ticket, Terms]:
    """One commit holds the ticket, its `printing` state, its part of the seal and its money.

    `member` is what the terminal was when the code was hashed, since joining changes the salt.
    """
    with ledger.writing():
        if terminal_state(ledger).member != member:
            raise Refused("This terminal has just joined its office. Order again.", "Order again")
        pausing.require_not_paused(ledger)
        offer = offers.open_for_sale(ledger, order.terms, demo, order.actor)
        terms = offer.terms
        if order.quoted not in (None, terms.price_of(order.draws)):
            words = "The price has just changed"
            raise Refused(f"{words}, with the new drawing.", words)
        if order.on_credit:
            credit.require_credit_for(ledger, order.draws, terms)
        seed = seed_in_lanes(ledger, Random(seed)) if member else _unused_seed(ledger, seed)
        number = ticket_number(seed, order.draws)
        issued = TicketIssued(
            order=order.id,
            number=number,
            drawing=offer.drawing,
            rows=seal.rows_as_json(rows_of(number, terms.max_val, terms.num_nums)),
            code_hash=code_hash.hex(),
            terminal=terminal,
            cents=terms.price_of(order.draws),
            tender=credit.credit_tender(terms) if order.on_credit else Tender.MONEY,
        )
        ledger.record(issued, order.actor)
        return tickets.with_number(ledger, number), terms


def _unused_seed(ledger: Ledger, seed: int) -> int:
    """This seed or, if it is taken, the next that isn't."""
    if not FIRST_SEED <= seed <= LAST_SEED:  # an unset clock, or the end of the range
        seed = FIRST_SEED
    if not ledger.row("SELECT 1 FROM tickets WHERE seed = ?", seed):
        return seed
    (end_of_run,) = ledger.row(
        """SELECT seed FROM tickets t WHERE seed >= ?
        AND NOT EXISTS (SELECT 1 FROM tickets WHERE seed = t.seed + 1) ORDER BY seed LIMIT 1""",
        seed,
    )
    return _unused_seed(ledger, end_of_run + 1)


def voidable(ledger: Ledger, number: int) -> Ticket:
    """The ticket, once any print of it that was killed has been settled."""
    prints.settle_dead_prints(ledger)
    return _require_voidable(ledger, number)


def _require_voidable(ledger: Ledger, number: int) -> Ticket:
    ticket = tickets.with_number(ledger, number)
    if State.VOID not in NEXT_STATES[ticket.state]:
        why = "already void" if ticket.state is State.VOID else "still printing"
        raise Refused(f"Ticket {number} is {why}.")
    drawing = drawings.find_drawing(ledger, ticket.drawing)
    state = terminal_state(ledger)
    is_own_part_open = ticket.member == state.member and drawing.id >= state.lowest_next_drawing
    if not drawing.is_on_sale(ledger.now()) or (drawing.is_shared and not is_own_part_open):
        raise Refused(f"Ticket {number} can't be voided: drawing {ticket.drawing} is closed.")
    if drawing.terms.draw_at:
        timekeeping.require_believable(ledger)
    return ticket


def void(
    ledger: Ledger, number: int, reason: str, actor: str, to_credit: bool = False
) -> tuple[TicketVoided, Terms]:
    """Its price is recorded as handed back or, with `to_credit`, returns to the credit."""
    reason = checked_reason(reason)
    voidable(ledger, number)  # first, as a write would make a ledger where there is none
    with ledger.writing():
        ticket = _require_voidable(ledger, number)
        terms = drawings.find_drawing(ledger, ticket.drawing).terms
        voided = TicketVoided(
            number=number,
            drawing=ticket.drawing,
            reason=reason,
            cents=ticket.cents,
            refund=credit.credit_tender(terms) if to_credit else Tender.MONEY,
        )
        ledger.record(voided, actor)
    log.info("Ticket %d voided by %s, refund as %s: %s", number, actor, voided.refund, reason)
    return voided, terms
