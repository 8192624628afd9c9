"""A scene's words, fitted to a width and a height."""

import textwrap
from collections.abc import Iterable
from functools import lru_cache

from drivers.console.canvas import Style
from kiosk.console.scene import Scene
from kiosk.console.visit import Choice, menu_lines

Styled = list[tuple[str, Style]]

GAP: Styled = [("", Style.PLAIN)]


def dialog_lines(scene: Scene, columns: int, rows: int) -> Styled:
    """The menu or the conversation, down to the prompt. What is new is kept even past `rows`."""
    fresh, prompt = news(scene, columns), prompt_lines(scene, columns)
    if not scene.menu:
        earlier = wrapped(scene.earlier, Style.PLAIN, columns)
        spare = max(rows - len(fresh) - len(prompt), 0)
        return earlier[max(len(earlier) - spare, 0) :] + fresh + prompt

    choices = scene.menu.choices()
    brief = [f"{choice.key}  {choice.label}" for choice in choices]
    ending = GAP + (fresh + GAP if fresh else []) + prompt
    in_a_row = styled(packed([f"{c.key} {c.label}" for c in choices], columns), Style.STRONG)
    layouts = (
        styled(_in_full(choices, brief, columns), Style.STRONG) + ending,
        styled(brief, Style.STRONG) + ending,
        fresh + GAP + in_a_row + prompt,
    )
    fitting = (layout for layout in layouts if len(layout) <= rows)
    return next(fitting, fresh + in_a_row + prompt)


def news(scene: Scene, columns: int) -> Styled:
    return [
        piece
        for line in scene.fresh
        for piece in wrapped([line.text], Style.ALERT if line.urgent else Style.ACCENT, columns)
    ]


def prompt_lines(scene: Scene, columns: int) -> Styled:
    return wrapped([f"{scene.question.prompt}{scene.typed}_"], Style.STRONG, columns)


def _in_full(choices: list[Choice], brief: list[str], columns: int) -> list[str]:
    """With notes beside the choices or, where those don't fit, under the first."""
    if max(map(len, lines := menu_lines(choices))) <= columns:
        return lines
    notes = [f"   {piece}" for note in choices[0].notes for piece in _wrap(note, columns - 3)]
    return [brief[0], *notes, *brief[1:]]


def packed(phrases: list[str], columns: int) -> list[str]:
    """As many to a line as fit whole."""
    lines: list[str] = []
    for phrase in phrases:
        if lines and len(lines[-1]) + 3 + len(phrase) <= columns:
            lines[-1] += f"   {phrase}"
        else:
            lines.append(phrase)
    return lines


def styled(lines: Iterable[str], style: Style) -> Styled:
    return [(line, style) for line in lines]


def wrapped(lines: Iterable[str], style: Style, columns: int) -> Styled:
    width = columns if style is Style.ALERT else 0  # a solid block, rather than ragged strips
    return [(piece.ljust(width), style) for line in lines for piece in _wrap(line, columns)]


@lru_cache(maxsize=256)
def _wrap(text: str, columns: int) -> list[str]:
    return textwrap.wrap(text, max(columns, 1), break_on_hyphens=False) or [""]
