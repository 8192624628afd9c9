"""Where each part of a scene goes, at each size of screen."""

from dataclasses import dataclass

from drivers.console.canvas import Canvas, Style
from kiosk.console import art
from kiosk.console.scene import Scene
from kiosk.console.text_layout import (
    GAP,
    Styled,
    dialog_lines,
    is_page,
    news,
    one_screen,
    prompt_lines,
    styled,
    wrapped,
)
from kiosk.console.visit import Panel, Status
from kiosk.text import packed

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
    bars = [text for text, _ in wrapped(packed(status.notices, columns), Style.BAR, columns)]
    bars.append(_keys(scene, columns))
    free = canvas.rows - 1 - len(foot) - len(bars)
    _Area(canvas, 1 + free, left, len(foot), columns).write(foot)
    for row, text in enumerate(bars, canvas.rows - len(bars)):
        _bar(canvas, row, left, columns, text, "")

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
    panel = scene.shown_panel
    banner = _banner(panel, stage.columns, Style.GOOD if scene.celebration else Style.ACCENT)
    band_rows = len(banner) or _BAND_ROWS
    below_band = stage.rows - band_rows - 1
    words = dialog_lines(scene, stage.columns + (not scene.menu), below_band)  # dice has 79
    if len(words) > below_band or stage.columns < _NARROWEST_BAND:  # words come before pictures
        _paint_words(stage, scene)
        return
    stage.write(words, band_rows + 1)

    if banner:
        stage.write(banner)
    elif not scene.paper:
        _paint_panel(stage, panel)
        _paint_display(stage, scene, stage.columns - _DISPLAY_WIDTH - 2)
    elif scene.entry:  # beside the paper there is room for only one of them
        _paint_display(stage, scene, 0)
    else:
        _paint_panel(stage, panel)


def _banner(panel: Panel, columns: int, style: Style) -> Styled:
    if not panel.banner:
        return []
    picture = art.large(panel.banner, columns) if art.fits(panel.banner, columns) else []
    facts = wrapped(packed(panel.facts, columns), Style.STRONG, columns)
    lines = styled(picture, style) + (GAP if picture and facts else []) + facts
    return [(text.center(columns), style) for text, style in lines]


def _paint_panel(stage: _Area, panel: Panel) -> None:
    picture = styled(panel.art, Style.ACCENT)
    facts = wrapped(panel.facts, Style.STRONG, stage.columns - _DISPLAY_WIDTH - 4)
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
    if not scene.paper or scene.entry:
        _paint_words(stage, scene)
        return
    words = news(scene, stage.columns)[:1] + prompt_lines(scene, stage.columns)
    paper = _shortened(scene.paper, max(stage.rows - len(words), 2))
    words = styled((line.ljust(stage.columns) for line in paper), Style.PAPER) + words
    stage.write(words[-stage.rows :])


def _paint_words(stage: _Area, scene: Scene) -> None:
    """With the panel's facts, unless they would crowd out something that is to be read."""
    columns = stage.columns
    style = Style.ACCENT if scene.at_home and not scene.fresh else Style.STRONG
    facts = wrapped(packed(scene.shown_panel.facts, columns), style, columns)
    rows = max(stage.rows - len(facts), 1)
    is_crowded = scene.question.has_pages and len(dialog_lines(scene, columns, rows)) > rows
    if is_crowded or is_page(scene):
        facts, rows = [], stage.rows
    stage.write(facts + one_screen(scene, columns, rows))


def _shortened(paper: list[str], rows: int) -> list[str]:
    """Blank lines go first, and then the middle, which keeps both the number and the code."""
    if len(paper) > rows:
        paper = [line for line in paper if line]
    return paper if len(paper) <= rows else [*paper[: max(rows - 3, 0)], "...", *paper[-2:]]


def _status_lines(scene: Scene, status: Status, columns: int) -> Styled:
    if scene.seconds_left is not None:
        remedy = "Press any key" if scene.any_key_stays else "Type your answer"
        ending = "your cash is refunded" if status.holds_cash else "this ends"
        warning = f"Still there? {remedy}, or {ending} in {scene.seconds_left} s."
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
    room = columns - len(end)
    text = start[: room - bool(end)].ljust(room) + end
    canvas.put(row, 0, (" " * left + text).ljust(canvas.columns), Style.BAR)
