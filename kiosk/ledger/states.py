"""The life of a ticket."""

from enum import StrEnum


class State(StrEnum):
    PRINTING = "printing"  # recorded, and on its way to the printer
    PRINTED = "printed"  # the printer said so
    SENT = "sent"  # delivered with no fault seen, to a printer that can't say more
    UNCONFIRMED = "unconfirmed"  # a customer may hold it, so it is valid
    VOID = "void"


NEXT_STATES: dict[State, set[State]] = {
    State.PRINTING: {State.PRINTED, State.SENT, State.UNCONFIRMED},
    State.UNCONFIRMED: {State.PRINTED, State.VOID},
    State.PRINTED: {State.VOID},
    State.SENT: {State.VOID},
    State.VOID: set(),
}
