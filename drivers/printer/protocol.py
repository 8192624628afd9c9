"""The ESC/POS questions that python-escpos has no safe way to ask, and how to read the answers."""

from dataclasses import dataclass
from enum import Enum, IntEnum

from drivers.printer.conditions import Condition

# A printer cut off in mid-command takes whatever comes next as its arguments. NULs are harmless
# ones, and this many outlast the longest command that we send.
FILLER = bytes(20)
RESET = b"\x1b@"
ASK_MAKER = b"\x1dIB"  # GS I 66
ASK_IN_ORDER = b"\x1dr\x01"  # GS r 1: answered once everything before it is parsed
RETRY_CUT = b"\x10\x05\x01"  # DLE ENQ 1: go on from the line that failed, repeating nothing


def ask_by_id(mark: bytes) -> bytes:
    """GS ( H: the printer repeats the four-byte mark once everything before it is printed."""
    return b"\x1d(H\x06\x0000" + mark


class Kind(Enum):
    """How a printer tells us that a job is done."""

    BY_ID = "acknowledges each ticket by its id"
    IN_ORDER = "acknowledges each ticket in order"
    STATUS_ONLY = "reports its status but can't acknowledge a ticket"
    MUTE = "is never asked anything"


class Query(IntEnum):
    """DLE EOT n: answered at once, even offline, but the answer doesn't name its question."""

    PRINTER = 1
    OFFLINE_CAUSE = 2
    ERROR_CAUSE = 3
    PAPER = 4

    @property
    def command(self) -> bytes:
        return bytes([0x10, 0x04, self])


# Worst first: an open cover also reads as no paper, and every fault also reads as offline.
_SIGNS = (
    (Query.OFFLINE_CAUSE, 0x04, Condition.COVER_OPEN),
    (Query.ERROR_CAUSE, 0x08, Condition.CUTTER_JAM),
    (Query.PAPER, 0x60, Condition.PAPER_OUT),
    (Query.OFFLINE_CAUSE, 0x20, Condition.PAPER_OUT),
    (Query.ERROR_CAUSE, 0x24, Condition.ERROR),
    (Query.ERROR_CAUSE, 0x40, Condition.HOT),
    (Query.PRINTER, 0x08, Condition.OFFLINE),
    (Query.PAPER, 0x0C, Condition.PAPER_LOW),
)


def diagnose(answers: dict[Query, int]) -> Condition:
    found = (condition for query, bits, condition in _SIGNS if answers.get(query, 0) & bits)
    return next(found, Condition.READY)


@dataclass(frozen=True)
class Status:
    bits: int


@dataclass(frozen=True)
class InOrder:
    pass


@dataclass(frozen=True)
class Mark:
    mark: bytes


@dataclass(frozen=True)
class Maker:
    name: bytes


Reply = Status | InOrder | Mark | Maker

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
            return None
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
            return InOrder()
        if byte & 0x93 == 0x10:
            self._automatic_status_left = 3
        elif byte in _BLOCK_HEADERS:
            self._block.append(byte)
        return None


def _read_block(block: bytes) -> Reply | None:
    if block.startswith(b"\x37\x22"):
        return Mark(block[2:])
    return Maker(block[1:]) if block[0] == 0x5F else None
