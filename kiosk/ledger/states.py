"""The life of a ticket: its states, and every step between them."""

from enum import StrEnum


class State(StrEnum):
    PRINTING = "printing"  # recorded, and on its way to the printer
    PRINTED = "printed"  # the printer said so
    SENT = "sent"  # delivered with no fault seen, to a printer that can't say more
    UNCONFIRMED = "unconfirmed"  # a customer may hold it, so it is valid
    VOID = "void"


class Cause(StrEnum):
    """Why a print is unconfirmed, when the printer is not to blame. Its conditions are the rest."""

    KIOSK_STOPPED = "kiosk_stopped"
    LEDGER_FAILED = "ledger_failed"
    INTERNAL_ERROR = "internal_error"


NEXT_STATES: dict[State, set[State]] = {
    State.PRINTING: {State.PRINTED, State.SENT, State.UNCONFIRMED},
    State.UNCONFIRMED: {State.PRINTED, State.VOID},
    State.PRINTED: {State.VOID},
    State.SENT: {State.VOID},
    State.VOID: set(),
}


class IllegalStep(Exception):
    pass


def require_step(before: State | None, after: State) -> None:
    if before is None or after not in NEXT_STATES[before]:
        raise IllegalStep(f"a print can't go from {before} to {after}")
