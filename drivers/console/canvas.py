"""A screenful of styled text, independent of any terminal."""

from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Protocol


class Style(Enum):
    PLAIN = auto()
    STRONG = auto()
    ACCENT = auto()
    FRAME = auto()
    GOOD = auto()
    BAR = auto()
    ALERT = auto()
    WIN = auto()
    PAPER = auto()


@dataclass
class Canvas:
    """Later text covers earlier text."""

    columns: int
    rows: int
    runs: list[tuple[int, int, str, Style]] = field(default_factory=list)

    def put(self, row: int, column: int, text: str, style: Style = Style.PLAIN) -> None:
        if 0 <= row < self.rows and 0 <= column < self.columns and text:
            self.runs.append((row, column, text[: self.columns - column], style))


class Screen(Protocol):
    def blank_canvas(self) -> Canvas: ...

    def show(self, canvas: Canvas) -> None: ...
