"""What is on the screen, and where it goes at each size."""

import textwrap
from collections import deque
from dataclasses import dataclass, field
from functools import lru_cache

from drivers.console.canvas import Canvas, Style
from kiosk.console import art
from kiosk.console.visit import Menu, Panel, Question, Status, menu_lines

STAGE_COLUMNS, STAGE_ROWS = 80, 25
_BAND_ROWS = 7
_DISPLAY_WIDTH = 34
_WIDEST_PAPER = 40

Styled = list[tuple[str, Style]]


@dataclass(frozen=True)
class Line:
    text: str
    urgent: bool = False


@dataclass
class Scene:
    title: str = ""
    play_money: bool = False
    panel: Panel = field(default_factory=Panel)
    menu: Menu | None = None
    earlier: deque[str] = field(default_factory=lambda: deque(maxlen=STAGE_ROWS))
    fresh: list[Line] = field(default_factory=list)  # said since the last answer
    paper: list[str] = field(default_factory=list)
    question: Question = field(default_factory=lambda: Question(""))
    entry: str = ""
    seconds_left: int | None = None

    def close_exchange(self, answered: str) -> None:
        self.earlier += [*(line.text for line in self.fresh), answered]
        self.fresh, self.paper = [], []


@dataclass
class _Area:
    canvas: Canvas
    top: int
    left: int
    rows: int
    columns: int

    def write(self, lines: Styled, row: int = 0, column: int = 0) -> None:
        for offset, (text, style) in enumerate(lines, self.top + row):
            self.canvas.put(offset, self.left + column, text, style)


def paint(canvas: Canvas, scene: Scene, status: Status, demo: bool) -> None:
    """A larger screen gets the same stage, in its middle."""
    columns = max(min(canvas.columns, STAGE_COLUMNS) - 2, 8)
    left = max(canvas.columns - columns, 0) // 2
    foot = _status_lines(scene, status, columns)
    _bar(canvas, 0, left, columns, scene.title, "  ".join(_flags(scene, demo, columns)))
    _Area(canvas, canvas.rows - 1 - len(foot), left, len(foot), columns).write(foot)
    _bar(canvas, canvas.rows - 1, left, columns, _keys(scene, columns), "")

    free = canvas.rows - 2 - len(foot)
    rows = min(free, STAGE_ROWS)
    stage = _Area(canvas, 1 + (free - rows) // 2, left, rows, columns)
    if columns >= 74 and rows >= 20:
        _paint_roomy(stage, scene)
    else:
        _paint_small(stage, scene)


def _paint_roomy(stage: _Area, scene: Scene) -> None:
    if scene.paper:
        stage.columns -= _paint_paper(stage, scene.paper) + 2
    stage.top, stage.rows = stage.top + 1, stage.rows - 2
    below_band = stage.rows - _BAND_ROWS - 1
    talk = _talk(scene, stage.columns, below_band)
    if len(talk) > below_band:  # words matter more than pictures
        stage.write(_talk(scene, stage.columns, stage.rows)[-stage.rows :])
        return
    stage.write(talk, _BAND_ROWS + 1)

    typed = scene.question.while_typing(scene.entry).split()
    digits = art.large(typed[-1] if typed else "", _DISPLAY_WIDTH - 2)
    if not scene.paper:
        _paint_display(stage, digits, stage.columns - _DISPLAY_WIDTH - 2)
    elif typed:
        _paint_display(stage, digits, 0)
        return
    picture = _styled(scene.panel.art, Style.ACCENT)
    facts = _wrapped(scene.panel.facts, Style.STRONG, stage.columns - _DISPLAY_WIDTH - 4)
    band = (picture + [("", Style.PLAIN)] * (0 < len(picture) < 5) + facts)[:_BAND_ROWS]
    stage.write(band, (_BAND_ROWS - len(band)) // 2)


def _paint_display(stage: _Area, digits: list[str], column: int) -> None:
    stage.write(_styled(art.boxed([""] * len(digits), _DISPLAY_WIDTH), Style.FRAME), 0, column)
    stage.write([(row.center(_DISPLAY_WIDTH), Style.STRONG) for row in digits], 1, column + 1)


def _paint_paper(stage: _Area, paper: list[str]) -> int:
    """Returns the width that it took."""
    width = min(max(30, *map(len, paper)), _WIDEST_PAPER) + 2
    lines = ["DEMO paper".center(width - 2, "─"), *_shortened(paper, stage.rows - 1)]
    sheet = [(f" {line}".ljust(width)[:width], Style.PAPER) for line in lines]
    stage.write(sheet, (stage.rows - len(sheet)) // 2, stage.columns - width)
    return width


def _paint_small(stage: _Area, scene: Scene) -> None:
    facts = _wrapped(
        ["  ".join(scene.panel.facts)] if scene.panel.facts else [], Style.ACCENT, stage.columns
    )
    rows = max(stage.rows - len(facts), 1)
    if scene.paper:
        talk = _talk(scene, stage.columns, 0)[-3:]
        paper = _shortened(scene.paper, max(rows - len(talk), 2))
        talk = [(line.ljust(stage.columns), Style.PAPER) for line in paper] + talk
    else:
        talk = _talk(scene, stage.columns, rows)
    stage.write(facts + talk[-rows:])


def _shortened(paper: list[str], rows: int) -> list[str]:
    """Blank lines go first, and then the middle, which keeps both the number and the code."""
    if len(paper) > rows:
        paper = [line for line in paper if line]
    return paper if len(paper) <= rows else [*paper[: max(rows - 3, 0)], "...", *paper[-2:]]


def _talk(scene: Scene, columns: int, rows: int) -> Styled:
    """The menu or the conversation, down to the prompt. What is new is kept even past `rows`."""
    typed = scene.question.while_typing(scene.entry)
    talk = [
        piece
        for line in scene.fresh
        for piece in _wrapped([line.text], Style.ALERT if line.urgent else Style.ACCENT, columns)
    ]
    prompt = _wrapped([f"{scene.question.prompt}{typed}_"], Style.STRONG, columns)
    if not scene.menu:
        earlier = _wrapped(list(scene.earlier), Style.PLAIN, columns)
        spare = max(rows - len(talk) - len(prompt), 0)
        return earlier[max(len(earlier) - spare, 0) :] + talk + prompt

    choices, gap = scene.menu.choices(), _styled([""], Style.PLAIN)
    listed = menu_lines(choices)
    if max(map(len, listed)) > columns:
        listed = [f"{choice.key}  {choice.label}" for choice in choices]
        listed[1:1] = [f"   {note}" for note in choices[0].notes if not talk]
    # Underscores keep each choice in one piece through the wrapping.
    packed = "   ".join(f"{choice.key} {choice.label}".replace(" ", "_") for choice in choices)
    menu = _wrapped(listed, Style.PLAIN, columns)
    layouts = (
        menu + gap + talk + gap * bool(talk) + prompt,
        menu + talk + prompt,
        talk + [(text.replace("_", " "), Style.PLAIN) for text in _wrap(packed, columns)] + prompt,
    )
    return next((layout for layout in layouts if len(layout) <= rows), layouts[-1])


def _status_lines(scene: Scene, status: Status, columns: int) -> Styled:
    if scene.seconds_left is not None:
        warning = f"Still there? Press any key, or this ends in {scene.seconds_left} s."
        return _wrapped([warning], Style.ALERT, columns)
    return _wrapped([status.words], Style.ALERT if status.is_fault else Style.GOOD, columns)


def _flags(scene: Scene, demo: bool, columns: int) -> list[str]:
    demo_words = "DEMO: no ticket is real" if columns > 60 and not scene.play_money else "DEMO"
    return ["PLAY MONEY"] * scene.play_money + [demo_words] * demo


def _keys(scene: Scene, columns: int) -> str:
    if not scene.question.keys:
        return "Please wait"
    leave = "* clear" if scene.menu and scene.menu.is_home else "* menu"
    full = f"{scene.question.keys}   Enter or # confirm   Backspace correct   {leave}"
    return full if len(full) <= columns else f"{scene.question.keys}  Enter OK  Bksp  {leave}"


def _bar(canvas: Canvas, row: int, left: int, columns: int, start: str, end: str) -> None:
    text = start.ljust(columns - len(end)) + end
    canvas.put(row, 0, (" " * left + text).ljust(canvas.columns), Style.BAR)


def _styled(lines: list[str], style: Style) -> Styled:
    return [(line, style) for line in lines]


def _wrapped(lines: list[str], style: Style, columns: int) -> Styled:
    return [(piece, style) for line in lines for piece in _wrap(line, columns)]


@lru_cache(maxsize=256)
def _wrap(text: str, columns: int) -> list[str]:
    return textwrap.wrap(text, max(columns, 1), break_on_hyphens=False) or [""]
