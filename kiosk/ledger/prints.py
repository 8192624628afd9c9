"""What became of the last thing sent to the printer. Only one is ever under way."""

from dataclasses import dataclass

from kiosk.ledger.states import NEXT_STATES, State
from kiosk.ledger.store import Ledger


@dataclass(frozen=True)
class Print:
    ticket_id: int | None  # a report or ruler has none
    number: int | None
    state: State
    cause: str | None

    @property
    def was_interrupted(self) -> bool:
        return self.cause is not None


def last_print(ledger: Ledger) -> Print | None:
    row = ledger.row(
        """SELECT ticket, number, state, cause FROM prints
        LEFT JOIN tickets ON tickets.id = ticket ORDER BY prints.id DESC LIMIT 1"""
    )
    return Print(row[0], row[1], State(row[2]), row[3]) if row else None


def left_a_stub(ledger: Ledger) -> bool:
    last = last_print(ledger)
    return bool(last and last.state is State.UNCONFIRMED)


def begin_print(ledger: Ledger, ticket_id: int | None = None) -> None:
    ledger.add_event("prints", ticket=ticket_id, state=State.PRINTING)


def advance_print(ledger: Ledger, state: State, cause: str | None = None) -> Print | None:
    """Move the last print on to `state`, if its life allows that."""
    with ledger.writing():
        last = last_print(ledger)
        if not last or state not in NEXT_STATES[last.state]:
            return None
        ledger.add_event("prints", ticket=last.ticket_id, state=state, cause=cause)
    return Print(last.ticket_id, last.number, state, cause)
