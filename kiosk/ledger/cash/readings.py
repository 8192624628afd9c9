"""Recording what a coin acceptor or a note validator has taken."""

from collections.abc import Sequence

from kiosk.ledger.books import Books
from kiosk.ledger.events import AcceptorRead, AcceptorState, CashIncident, CashTaken, Medium
from kiosk.ledger.store import KIOSK, Ledger


def last_reading(books: Books, medium: Medium) -> AcceptorState | None:
    def state(reading: str, serial: int, boot: str, buffer: str) -> AcceptorState:
        return AcceptorState(
            reading=reading, medium=medium, serial=serial, boot=boot, buffer=buffer
        )

    query = "SELECT reading, serial, boot, buffer FROM acceptors WHERE medium = ?"
    return next(iter(books.select(state, query, medium)), None)


def record_reading(
    ledger: Ledger, state: AcceptorState, pieces: list[int], incidents: Sequence[CashIncident]
) -> None:
    """One commit holds the money and the buffer that showed it. Repeating it is harmless."""
    with ledger.writing():
        if last_reading(ledger, state.medium) == state:
            return
        for incident in incidents:
            ledger.record(incident, KIOSK)
        seen = state.model_dump()
        ledger.record(CashTaken(**seen, pieces=pieces) if pieces else AcceptorRead(**seen), KIOSK)
