"""Telling a barcode scanner's keys from a person's, so that a scan is read whole.

A scanner is a keyboard that types in one burst, often with a prefix and a suffix, and some of its
keys mean Enter, menu or quit. So a key waits until its burst ends, unless it is plainly harmless:
the first few digits, which a scan wipes again, and an Enter for a line that this keyboard began.
"""

import asyncio
import math
import re
from abc import ABC, abstractmethod
from collections.abc import Callable

from drivers.console.keys import ENTER, MENU, RETURN, SHIFTED_DIGITS

_GAP_SECONDS = 0.06  # scanners leave up to 40 ms between keys, and few people under 80
_GAP_IN_A_SCAN_SECONDS = 0.2  # a wireless one may stumble
_QUICKER_THAN_FINGERS_SECONDS = 0.015
_MOST_KEYS_ROLLED = 3  # as by a keypad's 000 key
_LONGEST_BURST = 10_000

_HARMLESS = re.compile(rf"[0-9]{{0,{_MOST_KEYS_ROLLED}}}")
_SHIFTED = f"[{re.escape(SHIFTED_DIGITS)}]"
# More digits than a PIN or a ticket number has. A French layout types them with Shift.
_LONG_NUMBER = re.compile(f"[0-9]{{13,}}|{_SHIFTED}{{13,}}")
_ALT_CODES = re.compile("(?:00?[0-9]{2}){13,}")  # a terminal passes Alt+052 on as 052
_ON_NO_KEYPAD = set(SHIFTED_DIGITS) - {MENU, "#"}
_UNSHIFT = str.maketrans(SHIFTED_DIGITS, "0123456789")
_ENTERS = str.maketrans({RETURN: ENTER, "#": ENTER})


class ScanReader(ABC):
    """For one keyboard. Its keys go to `press`, and each scan, as text, to `scan`."""

    def __init__(self, press: Callable[[str], None], scan: Callable[[str], None]) -> None:
        self._press = press
        self._scan = scan
        self._burst = ""
        self._passed = 0  # how much of the burst has gone to `press` already
        self._has_begun_a_line = False
        self._fed_at = -math.inf
        self._timer: asyncio.TimerHandle | None = None

    def feed(self, keys: str, at: float) -> None:
        """With no keys, this says that the keyboard is still busy."""
        pause, self._fed_at = abs(at - self._fed_at), at
        if pause > self._gap:
            self._end_burst()
        self._take(keys, pause)
        self._burst = self._burst[:_LONGEST_BURST]
        if _HARMLESS.fullmatch(self._burst):
            self._pass(self._burst)
            self._passed = len(self._burst)
        if self._timer:
            self._timer.cancel()
        self._timer = asyncio.get_running_loop().call_later(self._gap, self._end_burst)

    @abstractmethod
    def _take(self, keys: str, pause: float) -> None:
        """Add to the burst, or pass on what needn't wait."""

    @abstractmethod
    def _sort(self, burst: str) -> None: ...

    @property
    def _gap(self) -> float:
        has_odd_key = not _ON_NO_KEYPAD.isdisjoint(self._burst)
        is_scan = has_odd_key or len(self._burst) > _MOST_KEYS_ROLLED + 1
        is_ended = self._burst.endswith((RETURN, ENTER))
        return _GAP_IN_A_SCAN_SECONDS if is_scan and not is_ended else _GAP_SECONDS

    def _is_plain_return(self, keys: str) -> bool:
        return keys == RETURN and self._has_begun_a_line

    def _end_burst(self) -> None:
        burst, self._burst = self._burst, ""
        self._sort(burst)

    def _pass(self, keys: str) -> None:
        keys, self._passed = keys[self._passed :].translate(_ENTERS), 0
        if keys:
            self._has_begun_a_line = not keys.endswith((ENTER, MENU))
            self._press(keys)

    def _pass_scan(self, keys: str) -> None:
        self._passed, self._has_begun_a_line = 0, False
        self._scan(_LONG_NUMBER.sub(lambda number: _as_digits(number[0]), keys))


class DeviceScanReader(ScanReader):
    """Nothing is pasted into a device, so any burst that fingers couldn't make is a scan."""

    _is_too_quick = False

    def _take(self, keys: str, pause: float) -> None:
        if not self._burst and (keys == "\b" or self._is_plain_return(keys)):
            self._pass(keys)
            return
        if self._burst and keys in (RETURN, ENTER):
            self._is_too_quick |= pause < _QUICKER_THAN_FINGERS_SECONDS
        self._burst += keys

    def _sort(self, burst: str) -> None:
        is_scan, self._is_too_quick = self._is_too_quick or len(burst) > _MOST_KEYS_ROLLED, False
        if is_scan:
            self._pass_scan(burst)
        else:
            self._pass(burst)


class TerminalScanReader(ScanReader):
    """People paste whole dialogs into a terminal, so only a line with a long number is a scan."""

    def _take(self, keys: str, pause: float) -> None:
        self._burst += keys
        lines = self._burst[: max(map(self._burst.rfind, "\r\n\b")) + 1]
        may_be_prefix = not lines.strip("\r\n") and not self._is_plain_return(lines)
        if not may_be_prefix and not _LONG_NUMBER.search(lines):
            self._burst = self._burst.removeprefix(lines)
            self._pass(lines)

    def _sort(self, burst: str) -> None:
        follows_scan = False
        for line in re.findall(r"[\r\n]*[^\r\n]*[\r\n]*", burst):
            is_suffix = follows_scan and not re.search(r"(?<![0-9])[0-9]+[\r\n]", line)
            if _LONG_NUMBER.search(line):
                follows_scan = True
                self._pass_scan(line)
            elif not is_suffix:
                follows_scan = False
                self._pass(line)


def _as_digits(number: str) -> str:
    if _ALT_CODES.fullmatch(number):
        return re.sub("00?([0-9]{2})", lambda code: chr(int(code[1])), number)
    return number.translate(_UNSHIFT)
