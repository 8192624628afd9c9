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
from drivers.printer.protocol import AUTOMATIC_STATUS_ON, FILLER, RESET
from drivers.printer.sheet import (
    BARCODE_LINES,
    BLADE_MM,
    DOTS_PER_MM,
    LINE_DOTS,
    TEAR_BAR_MM,
    USUAL_DPI,
    Job,
    Sheet,
)
from drivers.printer.traits import Traits

_LEAVE_CHINESE_MODE = b"\x1c."  # FS .
_FEED_TO_BLACK_MARK = b"\x1d\x0c"  # GS FF
_CUT_WHERE_IT_IS = b"\x1dV\x01"  # GS V 1
_SET_FEED_UNIT = b"\x1dP\x00"  # GS P 0, then the units to an inch
_CHOOSE_PAGE, _CHOOSE_STAR_PAGE = b"\x1bt", b"\x1b\x1dt"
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
        self,
        profile: Profile,
        line_spacing: int | None = None,
        black_mark: bool = False,
        has_forms: bool = False,
    ) -> None:
        self._profile = profile
        self._line_spacing = line_spacing
        self._line_dots = line_spacing or LINE_DOTS
        self._black_mark = black_mark
        self._has_forms = has_forms
        self._slots: dict[str, int] = {}  # the code pages, in order of preference
        for slot, page in sorted(
            profile.code_pages.items(), key=lambda p: (p[1] not in _COMMON_PAGES, p[0])
        ):
            self._slots.setdefault(page, slot)

    def encode(self, sheet: Sheet, traits: Traits, clear_stub: bool = False) -> Job:
        """`clear_stub` first ends whatever an interrupted job left, and cuts it off."""
        printer = Dummy()
        # There is only ever one RESET, since on some printers it drops all that is unprinted.
        printer._raw(FILLER + RESET if clear_stub else RESET)
        if self._line_spacing:
            if self._profile.barcodes:  # their height is in dots. Plainer printers may lack GS P
                printer._raw(_SET_FEED_UNIT + bytes([traits.dpi or self._profile.dpi or USUAL_DPI]))
            printer.line_spacing(self._line_spacing)
        if clear_stub:
            self._finish(printer, traits)
        printer._raw(self._text(sheet.lines))
        if sheet.barcode:
            height = BARCODE_LINES * self._line_dots
            with redirect_stdout(io.StringIO()):  # it announces its choice of renderer
                printer.barcode(sheet.barcode, "ITF", height, 2, "OFF", function_type="B")
            if any(sheet.lines_after):
                printer.set(align="left")  # the barcode leaves centring on
        printer._raw(self._text(sheet.lines_after))
        if traits.has_automatic_status:
            printer._raw(AUTOMATIC_STATUS_ON)  # before the cut, which is what jams
        self._finish(printer, traits)

        finish_mm = TEAR_BAR_MM if self._feeds_to_tear_bar(traits) else BLADE_MM
        printed_mm = sheet.length * self._line_dots / DOTS_PER_MM
        # The interrupted job may still be printing ahead of this one.
        return Job(printer.output, (printed_mm + finish_mm) * (1 + clear_stub))

    def is_in_doubt_of_cutter(self, traits: Traits) -> bool:
        return self._profile.cutter is None and traits.has_cutter is None

    def may_leave_the_end_inside(self, traits: Traits) -> bool:
        return not (
            self._black_mark or self._is_sure_to_cut(traits) or self._feeds_to_tear_bar(traits)
        )

    def _is_sure_to_cut(self, traits: Traits) -> bool:
        """Whether the printer or the settings say that there is a cutter, and neither denies it."""
        opinions = (self._profile.cutter, traits.has_cutter)
        return True in opinions and False not in opinions

    def _feeds_to_tear_bar(self, traits: Traits) -> bool:
        if self._black_mark or self._is_sure_to_cut(traits):
            return False
        # A doubt about the cutter must not change the length of a form.
        return self._profile.cutter is False or not self._has_forms

    def _finish(self, printer: Dummy, traits: Traits) -> None:
        may_cut = self._profile.cutter is not False
        if self._black_mark:
            printer._raw(_FEED_TO_BLACK_MARK)
        if self._feeds_to_tear_bar(traits):  # by line feeds, as some of these printers ignore ESC J
            printer._raw(b"\n" * -(-TEAR_BAR_MM * DOTS_PER_MM // self._line_dots))
            printer._raw(_CUT_WHERE_IT_IS if may_cut else b"")  # that is past any blade too
        elif may_cut:
            printer.cut(feed=False)  # feeds just to the blade; the default wastes six lines

    def _text(self, lines: list[str]) -> bytes:
        pages = self._pages_for("".join(lines))
        text = "".join(f"{line}\n" for line in lines)
        if text.isascii():  # the same on every code page, so none need be selected
            return text.encode()
        printer = Dummy(magic_encode_args={"encoder": CodePageEncoder(pages)})
        printer.text(text)
        data: bytes = _LEAVE_CHINESE_MODE + printer.output
        return (
            data.replace(_CHOOSE_PAGE, _CHOOSE_STAR_PAGE) if self._profile.has_star_pages else data
        )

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
