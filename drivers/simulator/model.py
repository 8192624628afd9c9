"""Which printer is being simulated: what it knows, and its quirks."""

from dataclasses import dataclass
from enum import Enum

from drivers.printer.profiles import Profile
from drivers.printer.protocol import REAL_TIME, Query
from drivers.printer.sheet import BUFFER_BYTES, USUAL_DPI
from drivers.printer.traits import Kind

SMALL_BUFFER_BYTES = 45


class Quirk(Enum):
    NO_CUTTER = "no-cutter"  # whatever the profile says
    CHINESE_MODE = "chinese-mode"  # garbles bytes over 0x7F until it is told otherwise
    THREE_WIRES = "three-wires"  # waits for ever for a DTR, if asked `GS I`, `GS r` or `GS ( H`
    EAGER_RESET = "eager-reset"  # `ESC @` acts as it arrives, and drops all that is unprinted
    SMALL_BUFFER = "small-buffer"  # and holds the line while that is full
    WRONG_BAUD = "wrong-baud"  # prints `?` for each byte


@dataclass(frozen=True)
class Model:
    """One that acknowledges by id is an Epson, and knows all of ESC/POS. The rest know less."""

    profile: Profile
    kind: Kind = Kind.BY_ID
    quirks: frozenset[Quirk] = frozenset()
    real_time_queries: tuple[Query, ...] = REAL_TIME

    @property
    def is_epson(self) -> bool:
        return self.kind is Kind.BY_ID

    @property
    def has_cutter(self) -> bool:
        return self.profile.cutter is not False and Quirk.NO_CUTTER not in self.quirks

    @property
    def dpi(self) -> int:
        return self.profile.dpi or USUAL_DPI

    @property
    def buffer_bytes(self) -> int:
        return SMALL_BUFFER_BYTES if Quirk.SMALL_BUFFER in self.quirks else BUFFER_BYTES

    def lacks(self, command: bytes) -> bool:
        """It then takes all but the command's first two bytes as text."""
        if command.startswith((b"\x1d(H", b"\x1dI", b"\x1da")):
            return not self.is_epson
        if command.startswith(b"\x1dP"):
            return not self.profile.barcodes
        return command.startswith(b"\x1dr") and not self.kind.acknowledges
