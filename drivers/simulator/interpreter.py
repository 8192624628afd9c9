"""What ESC/POS bytes mean to a printer: a line to print, a cut, or a question to answer."""

import re
from dataclasses import dataclass

from drivers.printer.profiles import code_page
from drivers.printer.sheet import BLADE_MM, DOTS_PER_MM, LINE_DOTS
from drivers.simulator.model import Model, Quirk
from drivers.simulator.paper import Barcode, Imprint, Line
from drivers.simulator.syntax import Extent, extent_of

CHARACTER_DOTS = 12
_PICTURE = "[picture]"
_EPSON_PAGES = {0: "CP437", 2: "CP850", 16: "CP1252", 19: "CP858"}


@dataclass(frozen=True)
class Step:
    """One thing that the mechanism does."""

    imprint: Imprint | None = None
    feed_dots: int = 0
    cut: bool = False
    to_black_mark: bool = False
    reply: bytes = b""
    automatic_status: bool | None = None  # turns it on or off


class Interpreter:
    def __init__(self, model: Model) -> None:
        self._model = model
        self._profile = model.profile
        self._payload_left = 0
        self._reset()

    def _reset(self) -> None:
        self._text = ""
        self._spacing = LINE_DOTS
        self._feed_units = self._default_feed_units
        self._centred = False
        self._wide = False
        self._page = self._profile.code_pages.get(0, "")
        self._chinese = Quirk.CHINESE_MODE in self._model.quirks
        self._bar_height = 162
        self._bar_module = 3

    @property
    def _default_feed_units(self) -> int:
        """To an inch. An Epson's are half a dot."""
        return self._model.dpi * (2 if self._model.is_epson else 1)

    def next_steps(self, buffer: bytearray) -> list[Step]:
        """Use up the buffer as far as the next steps. A half-received command stays in it."""
        while self.pass_over_payload(buffer):
            if lacked := self._model.lacks(bytes(buffer[:3])):
                head, payload = Extent(2)
            else:
                head, payload = extent_of(buffer)
            if head > len(buffer):
                break
            command, self._payload_left = bytes(buffer[:head]), payload
            del buffer[:head]
            if not lacked and (steps := self._obey(command)):
                return steps
        return []

    def pass_over_payload(self, buffer: bytearray) -> bool:
        """Gives whether anything follows it."""
        taken = min(self._payload_left, len(buffer))
        del buffer[:taken]
        self._payload_left -= taken
        return bool(buffer)

    def _obey(self, command: bytes) -> list[Step]:
        if command[0] >= 0x20:
            return self._add_text(command)
        if command == b"\n":
            return [self._line()]
        self._set_mode(command)
        last = command[-1]
        match command[:2]:
            case b"\x1b@":
                self._reset()
                return [Step(automatic_status=False)]
            case b"\x1bd":
                return [self._line() for _ in range(last)]
            case b"\x1bJ":
                return [*([self._line()] if self._text else []), Step(feed_dots=self._dots(last))]
            case b"\x1b*":
                self._text = _PICTURE
            case b"\x1dv":
                return [Step(Line(_PICTURE, int.from_bytes(command[6:8], "little")))]
            case b"\x1dk":
                return self._barcode(command[2], command[4:] if command[2] >= 65 else command[3:-1])
            case b"\x1d\x0c":
                return [Step(to_black_mark=True)]
            case b"\x1dV" if self._model.has_cutter and not self._text:
                feed = BLADE_MM * DOTS_PER_MM + self._dots(last) if len(command) == 4 else 0
                return [Step(feed_dots=feed, cut=True)]
            case b"\x1da":
                return [Step(automatic_status=bool(last))]
            case b"\x1d(" if re.match(rb"(?s)L..0[\x022]|k..[0-6]Q", command[2:]):
                return [Step(Line(_PICTURE, self._spacing))]  # a stored one, or a 2D code
        return [Step(reply=reply)] if (reply := self._reply_to(command)) else []

    def _set_mode(self, command: bytes) -> None:
        last = command[-1]
        match command[:2]:
            case b"\x1b2":
                self._spacing = LINE_DOTS
            case b"\x1b3":
                self._spacing = self._dots(last)
            case b"\x1dP":
                self._feed_units = last or self._default_feed_units
            case b"\x1ba":
                self._centred = last in (1, 49)
            case b"\x1b!":
                self._wide = bool(last & 0x20)
            case b"\x1bt":
                pages = _EPSON_PAGES if self._profile.has_star_pages else self._profile.code_pages
                self._page = pages.get(last, "")
            case b"\x1b\x1d" if self._profile.has_star_pages and command[2:3] == b"t":
                self._page = self._profile.code_pages.get(last, "")
            case b"\x1c.":
                self._chinese = False
            case b"\x1dh":
                self._bar_height = last
            case b"\x1dw":
                self._bar_module = last

    def _reply_to(self, command: bytes) -> bytes:
        if re.fullmatch(rb"\x1d\(H\x06\x0000[ -~]{4}", command):
            return b"\x37\x22" + command[-4:] + b"\x00"
        replies = {
            b"\x1dI\x02": b"\x02" if self._model.has_cutter else b"\x00",
            b"\x1dIB": b"_EPSON\x00",
            b"\x1dIC": b"_TM-T88V\x00" if self._model.dpi == 180 else b"_TM-T20\x00",
            b"\x1dr\x01": b"\x00",
            b"\x1bv": b"\x00",
        }
        return replies.get(command, b"")

    def _dots(self, feed_units: int) -> int:
        return feed_units * self._model.dpi // self._feed_units

    def _add_text(self, data: bytes) -> list[Step]:
        page = "" if self._chinese else code_page(self._page)
        upper_half = page.ljust(0x80, "\N{REPLACEMENT CHARACTER}")
        text = "".join(chr(byte) if byte < 0x80 else upper_half[byte - 0x80] for byte in data)
        self._text += " ".join(text) + " " if self._wide else text
        steps = []
        while len(self._text) > self._profile.columns:
            steps.append(self._line())
        return steps

    def _line(self) -> Step:
        columns = self._profile.columns
        text, self._text = self._text[:columns], self._text[columns:]
        return Step(Line(text.center(columns).rstrip() if self._centred else text, self._spacing))

    def _barcode(self, symbology: int, data: bytes) -> list[Step]:
        """Like a real printer, this drops in silence a barcode that it can't print."""
        is_itf = symbology in (5, 70) and data.isdigit() and len(data) % 2 == 0
        if not is_itf or not self._profile.barcodes or self._text:
            return []
        barcode = Barcode(data.decode(), self._bar_height, self._bar_module, self._centred)
        return [Step(barcode)] if barcode.width <= self._profile.columns * CHARACTER_DOTS else []
