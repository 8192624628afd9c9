"""What has come out of the simulated printer."""

from dataclasses import dataclass, field

from drivers.printer.sheet import DOTS_PER_MM

_TEAR_BAR_DOTS = 29 * DOTS_PER_MM


@dataclass(frozen=True)
class Line:
    text: str
    dots: int


@dataclass(frozen=True)
class Barcode:
    digits: str
    dots: int
    module: int
    centred: bool

    @property
    def text(self) -> str:
        return f"||||| {self.digits} |||||"

    @property
    def width(self) -> int:
        """In dots. ITF gives a digit three narrow and two wide bars, a wide one being 2.5."""
        return round(self.module * (8 * len(self.digits) + 8.5))


Imprint = Line | Barcode


@dataclass
class Piece:
    """A length of paper between two cuts."""

    imprints: list[Imprint] = field(default_factory=list)
    cut_at: float | None = None

    @property
    def lines(self) -> list[str]:
        return [imprint.text for imprint in self.imprints]


class Paper:
    def __init__(self) -> None:
        self.cut_off: list[Piece] = []
        self.attached = Piece()

    @property
    def lines(self) -> list[str]:
        return [line for piece in (*self.cut_off, self.attached) for line in piece.lines]

    def cut(self, at: float) -> None:
        self.attached.cut_at = at
        self.cut_off.append(self.attached)
        self.attached = Piece()

    def tear_off(self) -> list[str]:
        """Take away everything so far."""
        lines = self.lines
        self.cut_off, self.attached = [], Piece()
        return lines

    def pull(self) -> list[str]:
        """What a customer gets: all that was cut off, or else what is past the tear bar."""
        if self.cut_off:
            pieces, self.cut_off = self.cut_off, []
            return [line for piece in pieces for line in piece.lines]
        imprints, taken = self.attached.imprints, []
        while sum(imprint.dots for imprint in imprints[1:]) >= _TEAR_BAR_DOTS:
            taken.append(imprints.pop(0).text)
        return taken
