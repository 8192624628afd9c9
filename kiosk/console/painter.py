"""Where each part of a scene goes, at each size of screen."""

from dataclasses import dataclass

from drivers.console.canvas import Canvas, Style
from kiosk.console import art
from kiosk.console.scene import Scene
from kiosk.console.text_layout import (
    GAP,
    Styled,
    dialog_lines,
    news,
    packed,
    prompt_lines,
    styled,
    wrapped,
)
from kiosk.console.visit import Status

_STAGE_COLUMNS, _STAGE_ROWS = 80, 25
_BAND_ROWS = 7  # the pictures above the words
_DISPLAY_WIDTH = 34
_WIDEST_PAPER = 48  # that leaves room for the menu beside it
_NARROWEST_BAND = 40
_HINT = ["", "Type a number,", "then press Enter", "", ""]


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
    columns = max(min(canvas.columns, _STAGE_COLUMNS) - 2, 8)
    left = max(canvas.columns - columns, 0) // 2
    foot = _status_lines(scene, status, columns)
    _bar(canvas, 0, left, columns, scene.title, _flags(scene, demo, columns))
    _Area(canvas, canvas.rows - 1 - len(foot), left, len(foot), columns).write(foot)
    _bar(canvas, canvas.rows - 1, left, columns, _keys(scene, columns), "")

    free = canvas.rows - 2 - len(foot)
    rows = max(min(free, _STAGE_ROWS), 1)
    stage = _Area(canvas, 1 + max(free - rows, 0) // 2, left, rows, columns)
    if columns >= 74 and rows >= 20 and all(len(line) <= _WIDEST_PAPER for line in scene.paper):
        _paint_roomy(stage, scene)
    else:
        _paint_small(stage, scene)


def _paint_roomy(stage: _Area, scene: Scene) -> None:
    if scene.paper:
        stage.columns -= _paint_paper(stage, scene.paper) + 2
    stage.top, stage.rows = stage.top + 1, stage.rows - 1
    below_band = stage.rows - _BAND_ROWS - 1
    words = dialog_lines(
        scene, stage.columns + (not scene.menu), below_band
    )  # dice has a line of 79
    if len(words) > below_band or stage.columns < _NARROWEST_BAND:  # words come before pictures
        stage.write(dialog_lines(scene, stage.columns, stage.rows)[-stage.rows :])
        return
    stage.write(words, _BAND_ROWS + 1)

    if not scene.paper:
        _paint_panel(stage, scene)
        _paint_display(stage, scene, stage.columns - _DISPLAY_WIDTH - 2)
    elif scene.entry:  # beside the paper there is room for only one of them
        _paint_display(stage, scene, 0)
    else:
        _paint_panel(stage, scene)


def _paint_panel(stage: _Area, scene: Scene) -> None:
    picture = styled(scene.panel.art, Style.ACCENT)
    facts = wrapped(scene.panel.facts, Style.STRONG, stage.columns - _DISPLAY_WIDTH - 4)
    band = (picture + (GAP if picture and facts else []) + facts)[:_BAND_ROWS]
    stage.write(band, (_BAND_ROWS - len(band) + 1) // 2)


def _paint_display(stage: _Area, scene: Scene, column: int) -> None:
    """What is being typed, in large digits."""
    groups = scene.typed.split()
    hint = _HINT if scene.question.keys and not groups else [""] * len(_HINT)
    stage.write(styled(art.boxed(hint, _DISPLAY_WIDTH), Style.FRAME), 0, column)
    if groups:
        digits = (row.center(_DISPLAY_WIDTH) for row in art.large(groups[-1], _DISPLAY_WIDTH - 2))
        stage.write(styled(digits, Style.STRONG), 1, column + 1)


def _paint_paper(stage: _Area, paper: list[str]) -> int:
    """Returns the width that it took."""
    width = max(30, *map(len, paper)) + 2
    lines = [" DEMO paper ".center(width - 2, "─"), *_shortened(paper, stage.rows - 1)]
    sheet = styled((f" {line}".ljust(width) for line in lines), Style.PAPER)
    stage.write(sheet, (stage.rows - len(sheet)) // 2, stage.columns - width)
    return width


def _paint_small(stage: _Area, scene: Scene) -> None:
    facts = styled(packed(scene.panel.facts, stage.columns), Style.STRONG)
    rows = max(stage.rows - len(facts), 1)
    if scene.paper and not scene.entry:
        words = news(scene, stage.columns)[:1] + prompt_lines(scene, stage.columns)
        paper = _shortened(scene.paper, max(rows - len(words), 2))
        words = styled((line.ljust(stage.columns) for line in paper), Style.PAPER) + words
    else:
        words = dialog_lines(scene, stage.columns, rows)
    stage.write(facts + words[-rows:])


def _shortened(paper: list[str], rows: int) -> list[str]:
    """Blank lines go first, and then the middle, which keeps both the number and the code."""
    if len(paper) > rows:
        paper = [line for line in paper if line]
    return paper if len(paper) <= rows else [*paper[: max(rows - 3, 0)], "...", *paper[-2:]]


def _status_lines(scene: Scene, status: Status, columns: int) -> Styled:
    if scene.seconds_left is not None:
        remedy = "Press any key" if scene.any_key_stays else "Type your answer"
        warning = f"Still there? {remedy}, or this ends in {scene.seconds_left} s."
        return wrapped([warning], Style.ALERT, columns)
    return wrapped([status.words], Style.ALERT if status.is_fault else Style.GOOD, columns)


def _flags(scene: Scene, demo: bool, columns: int) -> str:
    demo_words = "DEMO: no ticket is real" if columns > 60 and not scene.play_money else "DEMO"
    flags = {"PLAY MONEY": scene.play_money, demo_words: demo}
    return "  ".join(words for words, applies in flags.items() if applies)


def _keys(scene: Scene, columns: int) -> str:
    if not scene.question.keys:
        return "Please wait"
    leave = "* clear" if scene.at_home else "* menu"
    full = f"{scene.question.keys}   Enter or # confirm   Backspace correct   {leave}"
    return full if len(full) <= columns else f"{scene.question.keys}  Enter OK  Bksp  {leave}"


def _bar(canvas: Canvas, row: int, left: int, columns: int, start: str, end: str) -> None:
    text = start.ljust(columns - len(end)) + end
    canvas.put(row, 0, (" " * left + text).ljust(canvas.columns), Style.BAR)
