"""The ESC/POS questions that python-escpos has no safe way to ask, and how to read the answers."""

from dataclasses import dataclass
from enum import Enum

from drivers.printer.conditions import Condition

# A printer cut off in mid-command takes whatever comes next as its arguments. NULs are harmless
# ones, and this many outlast the longest command that we send.
FILLER = bytes(20)
RESET = b"\x1b@"
# These four are answered in turn. Under DTR/DSR handshaking, the printer first waits for our DTR.
ASK_TYPE = b"\x1dI\x02"  # GS I 2
ASK_MAKER = b"\x1dIB"  # GS I 66
ASK_MODEL = b"\x1dIC"  # GS I 67
ASK_IN_ORDER = b"\x1dr\x01"  # GS r 1: answered once everything before it is parsed
# GS a: send a status now and at each stop or start, until RESET, whatever the modem lines say.
AUTOMATIC_STATUS_ON = b"\x1da\x06"
RETRY_CUT = b"\x10\x05\x01"  # DLE ENQ 1: go on from the line that failed, repeating nothing


def ask_by_id(mark: bytes) -> bytes:
    """GS ( H: the printer repeats the four-byte mark once everything before it is printed."""
    return b"\x1d(H\x06\x0000" + mark


class Query(Enum):
    """A request for one byte of status. The answer doesn't name its question."""

    PRINTER = b"\x10\x04\x01"  # DLE EOT n
    OFFLINE_CAUSE = b"\x10\x04\x02"
    ERROR_CAUSE = b"\x10\x04\x03"
    PAPER = b"\x10\x04\x04"
    SENSOR = ASK_IN_ORDER
    OLD_SENSOR = b"\x1bv\x00"  # ESC v, which takes an argument on some panel printers


# Answered at once, even offline.
REAL_TIME = (Query.PRINTER, Query.OFFLINE_CAUSE, Query.ERROR_CAUSE, Query.PAPER)
# Answered in turn, and by most printers not at all while they are stopped.
QUEUED = (Query.SENSOR, Query.OLD_SENSOR)

# Worst first: an open cover also reads as no paper, and every fault also reads as offline.
_SIGNS = (
    (Query.OFFLINE_CAUSE, 0x04, Condition.COVER_OPEN),
    (Query.ERROR_CAUSE, 0x08, Condition.CUTTER_JAM),
    (Query.PAPER, 0x60, Condition.PAPER_OUT),
    (Query.OFFLINE_CAUSE, 0x20, Condition.PAPER_OUT),
    (Query.SENSOR, 0x0C, Condition.PAPER_OUT),
    (Query.OLD_SENSOR, 0x04, Condition.PAPER_OUT),
    (Query.ERROR_CAUSE, 0x24, Condition.ERROR),
    (Query.ERROR_CAUSE, 0x40, Condition.HOT),
    (Query.OFFLINE_CAUSE, 0x40, Condition.ERROR),
    (Query.PRINTER, 0x08, Condition.OFFLINE),
    (Query.PAPER, 0x0C, Condition.PAPER_LOW),
    (Query.SENSOR, 0x03, Condition.PAPER_LOW),
)


def diagnose(answers: dict[Query, int]) -> Condition:
    found = (condition for query, bits, condition in _SIGNS if answers.get(query, 0) & bits)
    return next(found, Condition.READY)


@dataclass(frozen=True)
class Status:
    bits: int


@dataclass(frozen=True)
class InOrder:
    bits: int


@dataclass(frozen=True)
class AutomaticStatus:
    """Only ever a cue to poll, so its bits aren't kept."""


@dataclass(frozen=True)
class Mark:
    mark: bytes


@dataclass(frozen=True)
class Name:
    name: bytes


Reply = Status | InOrder | AutomaticStatus | Mark | Name

_FLOW_CONTROL = (0x11, 0x13)
_BLOCK_HEADERS = (0x37, 0x5F, 0x35, 0x3B, 0x3D)
_LONGEST_BLOCK = 82


class ReplyParser:
    """Splits the one stream that all replies share. What it doesn't need, it drops."""

    def __init__(self) -> None:
        self._block = bytearray()
        self._automatic_status_left = 0

    def feed(self, data: bytes) -> list[Reply]:
        return [reply for byte in data if (reply := self._take(byte))]

    def _take(self, byte: int) -> Reply | None:
        if byte in _FLOW_CONTROL:
            return None
        if self._automatic_status_left and byte & 0x90 == 0:
            self._automatic_status_left -= 1
            return None if self._automatic_status_left else AutomaticStatus()
        self._automatic_status_left = 0

        if self._block:
            if 0x20 <= byte < 0x7F and len(self._block) < _LONGEST_BLOCK:
                self._block.append(byte)
                return None
            block = bytes(self._block)
            self._block.clear()
            if byte == 0:
                return _read_block(block)
            # The header was noise, so this byte starts afresh.

        if byte & 0x93 == 0x12:
            return Status(byte)
        if byte & 0x90 == 0:
            return InOrder(byte)
        if byte & 0x93 == 0x10:
            self._automatic_status_left = 3
        elif byte in _BLOCK_HEADERS:
            self._block.append(byte)
        return None


def _read_block(block: bytes) -> Reply | None:
    if block.startswith(b"\x37\x22"):
        return Mark(block[2:])
    return Name(block[1:]) if block[0] == 0x5F else None
