"""What to print, and the measures of the paper that it goes on."""

from dataclasses import dataclass, field

USUAL_DPI = 203
DOTS_PER_MM = 8
LINE_DOTS = 30
BLADE_MM = 15  # from the print head to the cutter
TEAR_BAR_MM = 30  # and to the tear bar, on any printer that we know of
BARCODE_LINES = 2  # whole lines, so that a ticket can fill a form exactly
BUFFER_BYTES = 4096


@dataclass(frozen=True)
class Sheet:
    lines: list[str]
    barcode: str = ""  # digits, printed under the lines
    lines_after: list[str] = field(default_factory=list)  # such as a form's padding

    @property
    def length(self) -> int:
        return len(self.lines) + BARCODE_LINES * bool(self.barcode) + len(self.lines_after)


@dataclass(frozen=True)
class Job:
    """A sheet, encoded."""

    data: bytes
    millimetres: float
