"""A keyboard's evdev events, as the keys of a US layout."""

import string

from evdev import ecodes

from drivers.console.keys import BACKSPACE, ENTER, MENU, RETURN, SHIFTED_DIGITS
from drivers.console.scans import ScanReader

_PRESSED, _REPEATED = 1, 2
_STUCK_SECONDS = 0.5

_NAVIGATION = ("INSERT", "END", "DOWN", "PAGEDOWN", "LEFT", None, "RIGHT", "HOME", "UP", "PAGEUP")
_KEYS_BY_NAME = {
    **{row + digit: digit for row in ("", "KP", "NUMERIC_") for digit in string.digits},
    **{name: str(digit) for digit, name in enumerate(_NAVIGATION) if name},
    **{letter.upper(): letter for letter in string.ascii_lowercase},
    "ENTER": RETURN,
    "KPENTER": RETURN,
    "NUMERIC_POUND": RETURN,
    "BACKSPACE": BACKSPACE,
    "KPASTERISK": MENU,
    "NUMERIC_STAR": MENU,
    "SPACE": " ",
    "MINUS": "-",
    "KPMINUS": "-",
    "DOT": ".",
    "KPDOT": ".",
    "DELETE": ".",
    "KPPLUS": "+",
    "KPSLASH": "/",
}
KEYS = {ecodes.ecodes[f"KEY_{name}"]: key for name, key in _KEYS_BY_NAME.items()}
# Among these are a phone-style pad's * and #.
_WITH_SHIFT = KEYS | {ecodes.ecodes[f"KEY_{d}"]: key for d, key in enumerate(SHIFTED_DIGITS)}
_WITH_CONTROL = {ecodes.KEY_J: ENTER, ecodes.KEY_M: RETURN}
_SHIFTS = {ecodes.KEY_LEFTSHIFT, ecodes.KEY_RIGHTSHIFT}
_CONTROLS = {ecodes.KEY_LEFTCTRL, ecodes.KEY_RIGHTCTRL}
_ALTS = {ecodes.KEY_LEFTALT, ecodes.KEY_RIGHTALT}
_MODIFIERS = _SHIFTS | _CONTROLS | _ALTS


class KeyTranslator:
    def __init__(self, reader: ScanReader) -> None:
        self._reader = reader
        self._modifiers: set[int] = set()
        self._alt_code = ""
        self._last_event_at = 0.0

    def take(self, code: int, value: int, at: float) -> None:
        if value == _REPEATED:
            return
        if abs(at - self._last_event_at) > _STUCK_SECONDS:
            self._modifiers &= _SHIFTS  # a stuck Ctrl or Alt must not put the keypad out of use
        self._last_event_at = at
        if code in _MODIFIERS:
            (self._modifiers.add if value == _PRESSED else self._modifiers.discard)(code)
            self._reader.feed(self._finish_alt_code() if code in _ALTS else "", at)
        elif value == _PRESSED and (self._modifiers or code in KEYS):
            self._reader.feed(self._key_for(code), at)

    def _key_for(self, code: int) -> str:
        if self._modifiers & _CONTROLS:
            return _WITH_CONTROL.get(code, "")
        if self._modifiers & _ALTS:
            self._alt_code = self._alt_code[-4:] + KEYS.get(code, "?")
            return ""
        return (_WITH_SHIFT if self._modifiers & _SHIFTS else KEYS).get(code, "")

    def _finish_alt_code(self) -> str:
        """Some scanners type each character as its number, such as Alt+052 for 4."""
        digits, self._alt_code = self._alt_code, ""
        key = chr(int(digits)) if digits.isdigit() and int(digits) < 0x7F else ""
        return key if key.isprintable() or key in (RETURN, ENTER) else ""
