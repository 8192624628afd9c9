"""Issuing a ticket, and voiding one."""

import logging
from dataclasses import dataclass

from kiosk.errors import Refused, UsageError
from kiosk.ledger import drawings, prints, staff, tickets
from kiosk.ledger.states import NEXT_STATES, State
from kiosk.ledger.store import Ledger
from kiosk.ledger.tickets import Ticket
from kiosk.lottery import seal
from kiosk.lottery.numbers import FIRST_SEED, LAST_SEED, rows_of, ticket_number
from kiosk.lottery.terms import Terms

log = logging.getLogger(__name__)

LONGEST_REASON = 500


@dataclass(frozen=True)
class Order:
    draws: int
    terms: Terms
    actor: str
    on_credit: bool = False


def issue(
    ledger: Ledger, order: Order, seed: int, code_hash: bytes, terminal: str, demo: bool
) -> Ticket:
    """One commit holds the ticket, its `printing` state, its part of the seal and its credit."""
    with ledger.writing():
        staff.require_not_paused(ledger)
        drawing = drawings.drawing_for_sale(ledger, order.terms, demo)
        number = ticket_number(_unused_seed(ledger, seed), order.draws)
        rows = rows_of(number, order.terms.max_val, order.terms.num_nums)
        rows_json = seal.rows_as_json(rows)
        issued_at = ledger.now()
        ticket_id = ledger.add(
            "tickets",
            number=number,
            drawing=drawing.id,
            rows=rows_json,
            code_hash=code_hash,
            terminal=terminal,
            issued_at=issued_at.isoformat(),
            issued_by=order.actor,
        )
        prints.begin_print(ledger, ticket_id)
        drawings.extend_seal(
            ledger,
            drawing,
            "ticket",
            number,
            lambda digest: seal.with_ticket(digest, number, rows_json, code_hash),
        )
        if order.on_credit:
            staff.change_credit(ledger, -order.draws, order.actor, ticket_id)
    return Ticket(ticket_id, number, rows, State.PRINTING, drawing.id, terminal, issued_at)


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


def checked_reason(reason: str) -> str:
    if not 1 <= len(reason.strip()) <= LONGEST_REASON:
        raise UsageError(f"A reason has 1 to {LONGEST_REASON} characters.")
    return reason.strip().encode(errors="replace").decode()  # SQLite refuses stray bytes


def voidable(ledger: Ledger, number: int) -> Ticket:
    ticket = tickets.with_number(ledger, number)
    if State.VOID not in NEXT_STATES[ticket.state]:
        why = "already void" if ticket.state is State.VOID else "still printing"
        raise Refused(f"Ticket {number} is {why}.")
    if drawings.find_drawing(ledger, ticket.drawing).seal:
        raise Refused(f"Ticket {number} can't be voided: drawing {ticket.drawing} is closed.")
    return ticket


def void(ledger: Ledger, number: int, reason: str, actor: str) -> None:
    reason = checked_reason(reason)
    with ledger.writing():
        ticket = voidable(ledger, number)
        ledger.add_event("voids", ticket=ticket.id, reason=reason, actor=actor)
        drawing = drawings.find_drawing(ledger, ticket.drawing)
        drawings.extend_seal(
            ledger, drawing, "void", number, lambda digest: seal.with_void(digest, number)
        )
    log.info("Ticket %d voided by %s: %s", number, actor, reason)
