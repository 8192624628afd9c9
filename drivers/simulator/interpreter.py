"""What ESC/POS bytes mean to a printer: a line to print, a cut, or a question to answer."""

import re
from dataclasses import dataclass

from drivers.printer.profiles import Profile, code_page
from drivers.printer.protocol import Kind
from drivers.printer.sheet import BLADE_MM, DOTS_PER_MM, LINE_DOTS
from drivers.simulator.paper import Barcode, Imprint, Line

CHARACTER_DOTS = 12
_TEXT = re.compile(rb"[\x20-\xff]+")
_ESCAPES = b"\x10\x1b\x1c\x1d"
_ONE_ARGUMENT = {
    *(b"\x10" + bytes([name]) for name in b"\x04\x05"),
    *(b"\x1b" + bytes([name]) for name in b"!-3EJMadt{"),
    *(b"\x1d" + bytes([name]) for name in b"!BHIVabfhrw"),
}


@dataclass(frozen=True)
class Step:
    """One thing that the mechanism does."""

    imprint: Imprint | None = None
    feed_dots: int = 0
    cut: bool = False
    to_black_mark: bool = False
    reply: bytes = b""


class Interpreter:
    def __init__(self, profile: Profile, kind: Kind, chinese_mode: bool = False) -> None:
        self._profile = profile
        self._kind = kind
        self._starts_in_chinese = chinese_mode
        self._reset()

    def _reset(self) -> None:
        self._text = ""
        self._spacing = LINE_DOTS
        self._centred = False
        self._wide = False
        self._page = 0
        self._chinese = self._starts_in_chinese
        self._bar_height = 162
        self._bar_module = 3

    def next_steps(self, buffer: bytearray) -> list[Step]:
        """Use up the buffer as far as the next steps. A half-received command stays in it."""
        while buffer and (length := self._length(buffer)) <= len(buffer):
            command = bytes(buffer[:length])
            del buffer[:length]
            if steps := self._obey(command):
                return steps
        return []

    def _length(self, buffer: bytearray) -> int:
        if text := _TEXT.match(buffer):
            return text.end()
        if buffer[0] not in _ESCAPES:
            return 1
        head = bytes(buffer[:5]).ljust(5, b"\xff")  # so that a short buffer reads as incomplete
        if not self._knows(head[:2]):
            return 2  # its arguments will be taken as text
        if head.startswith(b"\x1d("):
            return 5 + int.from_bytes(head[3:5], "little")
        if head.startswith(b"\x1dk"):
            if head[2] >= 65:
                return 4 + head[3]
            return buffer.find(0, 3) + 1 or len(buffer) + 1
        if head.startswith((b"\x1dVA", b"\x1dVB")):
            return 4
        return 3 if head[:2] in _ONE_ARGUMENT else 2

    def _knows(self, name: bytes) -> bool:
        if name in (b"\x1d(", b"\x1dI"):
            return self._kind is Kind.BY_ID
        return name != b"\x1dr" or self._kind in (Kind.BY_ID, Kind.IN_ORDER)

    def _obey(self, command: bytes) -> list[Step]:
        if command[0] >= 0x20:
            return self._add_text(command)
        if command == b"\n":
            return [self._line()]
        last = command[-1]
        match command[:2]:
            case name if not self._knows(name):
                pass
            case b"\x1b@":
                self._reset()
            case b"\x1b2":
                self._spacing = LINE_DOTS
            case b"\x1b3":
                self._spacing = last
            case b"\x1ba":
                self._centred = last in (1, 49)
            case b"\x1b!":
                self._wide = bool(last & 0x20)
            case b"\x1bt":
                self._page = last
            case b"\x1bd":
                return [self._line() for _ in range(last)]
            case b"\x1c.":
                self._chinese = False
            case b"\x1dh":
                self._bar_height = last
            case b"\x1dw":
                self._bar_module = last
            case b"\x1dk":
                return self._barcode(command[2], command[4:] if command[2] >= 65 else command[3:-1])
            case b"\x1d\x0c":
                return [Step(to_black_mark=True)]
            case b"\x1dV" if self._profile.cutter and not self._text:
                feed = BLADE_MM * DOTS_PER_MM + last if len(command) == 4 else 0
                return [Step(feed_dots=feed, cut=True)]
            case b"\x1dI" if last == 66:
                return [Step(reply=b"_EPSON\x00")]
            case b"\x1dr" if last == 1:
                return [Step(reply=b"\x00")]
            case b"\x1d(" if re.fullmatch(rb"H\x06\x0000[ -~]{4}", command[2:]):
                return [Step(reply=b"\x37\x22" + command[-4:] + b"\x00")]
        return []

    def _add_text(self, data: bytes) -> list[Step]:
        page = "" if self._chinese else code_page(self._profile.code_pages.get(self._page, ""))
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
