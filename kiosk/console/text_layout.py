"""A scene's words, fitted to a width and a height."""

import re
import textwrap
from collections.abc import Iterable
from functools import lru_cache
from itertools import zip_longest

from drivers.console.canvas import Style
from kiosk.console.scene import Scene
from kiosk.console.visit import Choice, Tone, menu_lines

Styled = list[tuple[str, Style]]

GAP: Styled = [("", Style.PLAIN)]
_SHORT_NEWS = 4  # lines
_STYLES = {
    Tone.NEWS: Style.ACCENT,
    Tone.DETAIL: Style.PLAIN,
    Tone.URGENT: Style.ALERT,
    Tone.WIN: Style.WIN,
}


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
    table = styled(_in_columns(choices, columns), Style.STRONG)
    menus = (_in_full(choices, brief, columns), brief)
    above = [styled(menu, Style.STRONG) + ending for menu in menus] + [table + ending]
    below = [fresh + GAP + table + GAP + prompt, fresh + GAP + table + prompt] if fresh else []
    layouts = below if is_page(scene) else above + below
    return next((layout for layout in layouts if len(layout) <= rows), fresh + table + prompt)


def is_page(scene: Scene) -> bool:
    """Whether so much was said that it comes before the menu."""
    return bool(scene.menu) and len(scene.fresh) > _SHORT_NEWS


def one_screen(scene: Scene, columns: int, rows: int) -> Styled:
    """Of more than fits: the page that Enter has led to or, in a conversation, its end."""
    words, fresh = dialog_lines(scene, columns, rows), news(scene, columns)
    if len(words) <= rows or not (scene.question.has_pages and fresh):
        return words[-rows:]
    prompt = prompt_lines(scene, columns)
    height = max(rows - len(prompt) - 1, 1)
    pages = [fresh[start : start + height] for start in range(0, len(fresh), height)]
    turns = ["Enter shows more"] * (len(pages) - 1)
    if scene.menu:
        pages.append(styled(_in_columns(scene.menu.choices(), columns), Style.STRONG))
        turns.append("Enter shows the menu")
    turns.append("Enter goes back")
    page = scene.page % len(pages)
    turn = f"Page {page + 1} of {len(pages)}. {turns[page]}."
    return [*pages[page], (turn, Style.FRAME), *prompt][-rows:]


def news(scene: Scene, columns: int) -> Styled:
    return [
        piece for line in scene.fresh for piece in wrapped([line.text], _STYLES[line.tone], columns)
    ]


def prompt_lines(scene: Scene, columns: int) -> Styled:
    line = f"{scene.question.prompt}{scene.typed}_"
    # A bracket that has to move down does so whole.
    return wrapped(
        re.split(r" (?=\()", line) if len(line) > columns else [line], Style.STRONG, columns
    )


def _in_full(choices: list[Choice], brief: list[str], columns: int) -> list[str]:
    """With notes beside the choices or, where those don't fit, under the first."""
    if max(map(len, lines := menu_lines(choices))) <= columns:
        return lines
    notes = [f"   {piece}" for note in choices[0].notes for piece in _wrap(note, columns - 3)]
    return [brief[0], *notes, *brief[1:]]


def _in_columns(choices: list[Choice], columns: int) -> list[str]:
    """As few lines as the width allows, to be read downwards."""
    entries = [f"{choice.key} {choice.label}" for choice in choices]
    for height in range(1, len(entries) + 1):
        stacks = [entries[start : start + height] for start in range(0, len(entries), height)]
        padded = [[entry.ljust(max(map(len, stack))) for entry in stack] for stack in stacks]
        lines = ["  ".join(row).rstrip() for row in zip_longest(*padded, fillvalue="")]
        if max(map(len, lines)) <= columns:
            break
    return lines


def styled(lines: Iterable[str], style: Style) -> Styled:
    return [(line, style) for line in lines]


def wrapped(lines: Iterable[str], style: Style, columns: int) -> Styled:
    # A solid block, rather than ragged strips.
    width = columns if style in (Style.ALERT, Style.WIN) else 0
    return [(piece.ljust(width), style) for line in lines for piece in _wrap(line, columns)]


@lru_cache(maxsize=256)
def _wrap(text: str, columns: int) -> list[str]:
    indent = "    " if text.startswith(" ") and columns > 8 else ""
    width = max(columns, 1)
    return textwrap.wrap(text, width, subsequent_indent=indent, break_on_hyphens=False) or [""]
