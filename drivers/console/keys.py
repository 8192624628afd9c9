"""Bytes from a terminal, as keys. A key is one character."""

import re

ENTER = "\n"
RETURN = "\r"  # this and `#` become ENTER, once they are known to be no part of a scan
BACKSPACE = "\b"
MENU = "*"
QUIT = "\x03"
UNKNOWN = "?"
SHIFTED_DIGITS = ")!@#$%^&*("

_ESCAPE = 0x1B
_CONTROLS = {0x0A: ENTER, 0x0D: RETURN, 0x08: BACKSPACE, 0x7F: BACKSPACE}
_CONTROLS |= {0x03: QUIT, 0x04: QUIT}

# What a keypad sends after ESC when NumLock is off, or in a terminal's application mode.
_SEQUENCES = {
    "[2~": "0",
    "[4~": "1",
    "[6~": "3",
    "[1~": "7",
    "[5~": "9",
    "[3~": ".",
    "[G": "5",
    **{lead + final: key for lead in "[O" for final, key in zip("FBDECHA", "1245678", strict=True)},
    **{"O" + chr(ord("p") + digit): str(digit) for digit in range(10)},
    "OM": RETURN,
    "Oj": MENU,
    "Ok": "+",
    "Om": "-",
    "On": ".",
    "Oo": "/",
}
_UNFINISHED = re.compile(r"|O[0-9]*|\[\[|\[[ -?]{0,30}")
_SEQUENCE_SECONDS = 0.25  # a sequence arrives in one burst, even at 300 baud


class KeyDecoder:
    def __init__(self) -> None:
        self._sequence: str | None = None
        self._last_byte_at = 0.0

    def feed(self, data: bytes, now: float) -> str:
        if now - self._last_byte_at > _SEQUENCE_SECONDS:
            self._sequence = None
        self._last_byte_at = now
        return "".join(map(self._take, data))

    def _take(self, byte: int) -> str:
        sequence, self._sequence = self._sequence, None
        character = chr(byte)
        if byte == _ESCAPE:
            self._sequence = ""
            return ""
        if byte in _CONTROLS:
            return _CONTROLS[byte]
        if byte > 0x7F:
            return UNKNOWN
        if byte < 0x20:
            return ""
        # After a lone Esc, or in a broken sequence, the keypad's own keys must still work.
        if sequence is None or character in (MENU, "#") or (not sequence and character.isdigit()):
            return character
        sequence += character
        if _UNFINISHED.fullmatch(sequence):
            self._sequence = sequence
        return _SEQUENCES.get(sequence, "")
