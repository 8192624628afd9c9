"""Sheets into ESC/POS bytes. This is the only module that imports python-escpos."""

import importlib.util
import io
import json
import logging
import os
import sys
import tempfile
from contextlib import redirect_stdout

from drivers.printer.profiles import Profile, code_page, database
from drivers.printer.protocol import FILLER, RESET
from drivers.printer.sheet import BARCODE_LINES, BLADE_MM, DOTS_PER_MM, LINE_DOTS, Job, Sheet

_LEAVE_CHINESE_MODE = b"\x1c."  # FS .
_FEED_TO_BLACK_MARK = b"\x1d\x0c"  # GS FF
_TEAR_BAR_MM = 30
# Nearly every printer has these, whereas the library would take its euro from a Greek page.
_COMMON_PAGES = ("CP437", "CP858")


def _import_escpos() -> None:
    """Load the library's list of printers without its side effects.

    It configures logging, needs room in a temporary folder that it then leaves behind, and spends
    most of the kiosk's start-up parsing every model's profile as YAML. We hand it only the profile
    that it insists on, from memory.
    """
    spec = importlib.util.find_spec("escpos.capabilities")
    assert spec
    assert spec.loader
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    trimmed = json.dumps(database() | {"profiles": {"default": database()["profiles"]["default"]}})
    vars(module)["open"] = lambda _, mode="r": io.StringIO(trimmed) if mode == "r" else io.BytesIO()
    os.environ.pop("ESCPOS_CAPABILITIES_PICKLE_DIR", None)
    handlers, mkdtemp = list(logging.root.handlers), tempfile.mkdtemp
    vars(tempfile)["mkdtemp"] = lambda: os.devnull  # in which it will find no cache
    try:
        spec.loader.exec_module(module)
    finally:
        tempfile.mkdtemp, logging.root.handlers = mkdtemp, handlers


_import_escpos()

from escpos.magicencode import Encoder as CodePageEncoder  # noqa: E402
from escpos.printer import Dummy  # noqa: E402


class Unprintable(ValueError):
    """The text holds a character that the printer lacks, or would take as a command."""


class Encoder:
    def __init__(
        self, profile: Profile, line_spacing: int | None = None, black_mark: bool = False
    ) -> None:
        self._profile = profile
        self._line_spacing = line_spacing
        self._line_dots = line_spacing or LINE_DOTS
        self._black_mark = black_mark
        self._slots: dict[str, int] = {}  # the code pages, in order of preference
        for slot, page in sorted(
            profile.code_pages.items(), key=lambda p: (p[1] not in _COMMON_PAGES, p[0])
        ):
            self._slots.setdefault(page, slot)

    def encode(self, sheet: Sheet, clear_stub: bool = False) -> Job:
        """`clear_stub` first ends whatever an interrupted job left, and cuts it off."""
        pages = CodePageEncoder(self._pages_for("".join(sheet.lines)))
        printer = Dummy(magic_encode_args={"encoder": pages})
        if clear_stub:
            printer._raw(FILLER + RESET)
            self._finish(printer)
        printer.hw("INIT")
        if self._line_spacing:
            printer.line_spacing(self._line_spacing)
        text = "".join(f"{line}\n" for line in sheet.lines)
        if text.isascii():  # the same on every code page, so none need be selected
            printer._raw(text.encode())
        else:
            printer._raw(_LEAVE_CHINESE_MODE)
            printer.text(text)
        if sheet.barcode:
            height = BARCODE_LINES * self._line_dots
            with redirect_stdout(io.StringIO()):  # it announces its choice of renderer
                printer.barcode(sheet.barcode, "ITF", height, 2, "OFF", function_type="B")
        printer._raw(b"\n" * sheet.padding)
        self._finish(printer)

        finish_mm = BLADE_MM if self._profile.cutter else _TEAR_BAR_MM
        printed_mm = sheet.length * self._line_dots / DOTS_PER_MM
        # The interrupted job may still be printing ahead of this one.
        return Job(printer.output, (printed_mm + finish_mm) * (1 + clear_stub))

    def _finish(self, printer: Dummy) -> None:
        if self._black_mark:
            printer._raw(_FEED_TO_BLACK_MARK)
        if self._profile.cutter:
            printer.cut(feed=False)  # feeds just to the blade; the default wastes six lines
        elif not self._black_mark:  # line feeds, since some of these printers ignore ESC J
            printer._raw(b"\n" * -(-_TEAR_BAR_MM * DOTS_PER_MM // self._line_dots))

    def printable(self, text: str) -> str:
        """The text with `?` for each character that `encode` would refuse."""
        return "".join(character if self._page_with(character) else "?" for character in text)

    def _page_with(self, character: str) -> str | None:
        if not character.isprintable():
            return None
        having = (
            page for page in self._slots if character.isascii() or character in code_page(page)
        )
        return next(having, None)

    def _pages_for(self, text: str) -> dict[str, int]:
        pages = {}
        for character in sorted(set(text) | {" "}):
            if not (page := self._page_with(character)):
                raise Unprintable(f'"{character}"')
            pages[page] = self._slots[page]
        return pages
