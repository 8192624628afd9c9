"""What to print, and the measures of the paper that it goes on."""

from dataclasses import dataclass

DOTS_PER_MM = 8
LINE_DOTS = 30
BLADE_MM = 15  # from the print head to the cutter
BARCODE_LINES = 2  # whole lines, so that a ticket can fill a form exactly
BUFFER_BYTES = 4096


@dataclass(frozen=True)
class Sheet:
    lines: list[str]
    barcode: str = ""  # digits, printed under the lines
    padding: int = 0  # blank lines after that

    @property
    def length(self) -> int:
        return len(self.lines) + BARCODE_LINES * bool(self.barcode) + self.padding


@dataclass(frozen=True)
class Job:
    """A sheet, encoded."""

    data: bytes
    millimetres: float
