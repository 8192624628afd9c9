"""The states that a printer can be in, in plain words."""

from enum import Enum


class Condition(Enum):
    CHECKING = "Checking the printer"
    READY = "Printer ready"
    PAPER_LOW = "The printer's paper is low"
    PAPER_OUT = "The printer is out of paper"
    COVER_OPEN = "The printer's cover is open"
    CUTTER_JAM = "The printer's cutter is jammed"
    HOT = "The printer is cooling down"
    ERROR = "The printer reports an error"
    OFFLINE = "The printer is offline"
    SILENT = "The printer does not answer"
    HELD = "The printer is not taking data"
    STALLED = "The printer has not finished its last job"
    HUNG = "The printer is waiting for a signal that its cable lacks"
    UNPLUGGED = "The printer is not connected"

    @property
    def code(self) -> str:
        """What the ledger stores, so a condition's name must never change."""
        return self.name.lower()

    @property
    def online(self) -> bool:
        return self in (Condition.READY, Condition.PAPER_LOW)

    @property
    def is_unanswered(self) -> bool:
        return self in (Condition.SILENT, Condition.HELD)

    @property
    def ends_by_itself(self) -> bool:
        """Whether it is a stop after which the printer goes on, once mended, without being told."""
        return self in (Condition.PAPER_OUT, Condition.COVER_OPEN, Condition.HOT, Condition.OFFLINE)

    @property
    def remedy(self) -> str:
        return _REMEDIES.get(self, "")


_REMEDIES = {
    Condition.PAPER_LOW: "Load a new roll, or set printer.sell_when_low = true.",
    Condition.PAPER_OUT: "Load a new roll.",
    Condition.COVER_OPEN: "Close it until it clicks.",
    Condition.CUTTER_JAM: "Open the cover, clear the cutter and close the cover.",
    Condition.HOT: "Wait: it goes on by itself.",
    Condition.ERROR: "Switch it off and on. If the error stays, it needs repair.",
    Condition.OFFLINE: "Check its paper and cover, and that its feed button is free.",
    Condition.SILENT: "Check its power and cable. If it cannot report status, set "
    "printer.status = false.",
    Condition.HELD: "Check its power, paper and cover, and printer.flow_control. After a jam, "
    "switch it off and on.",
    Condition.STALLED: "Check its paper, or switch it off and on.",
    Condition.HUNG: "Switch it off and on. To end this for good, use a full null-modem cable, or "
    'set the printer to XON/XOFF and printer.flow_control = "xonxoff".',
    Condition.UNPLUGGED: "Check its power and cable, and printer.device.",
}
