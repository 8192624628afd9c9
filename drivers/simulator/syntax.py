"""Where each ESC/POS command ends, including the many that the simulator only passes over."""

import re
from typing import NamedTuple

_TEXT = re.compile(rb"[\x20-\xff]+")
_DLE, _ESC, _FS, _GS = b"\x10", b"\x1b", b"\x1c", b"\x1d"
_LONGEST_HEAD = 16
_LONGEST_LIST = 260


def _each(escape: bytes, names: bytes, length: int) -> dict[bytes, int]:
    return {escape + bytes([name]): length for name in names}


# Whole lengths, by the first two or three bytes. Any other command has no arguments.
_LENGTHS = {
    **_each(_DLE, b"\x04\x05", 3),
    **_each(_DLE + b"\x14", b"\x01\x02", 5),
    **_each(_DLE + b"\x14", b"\x03", 8),
    **_each(_DLE + b"\x14", b"\x07", 4),
    **_each(_DLE + b"\x14", b"\x08", 10),
    **_each(_ESC, b" !%+-3=?AEGJKMRTUVadertu{", 3),
    **_each(_ESC, b"$B\\cf", 4),
    **_each(_ESC, b"p", 5),
    **_each(_ESC, b"W", 10),
    **_each(_ESC + _GS, b"at", 4),  # Star's
    **_each(_FS, b"!-CW", 3),
    **_each(_FS, b"?Sp", 4),
    **_each(_FS, b"2", 76),
    **_each(_GS, b"!/BEHITVabfhjrw|", 3),
    **_each(_GS, b"$LPW\\", 4),
    **_each(_GS, b"^z", 5),
    **_each(_GS, b"g", 6),
    **_each(_GS + b"V", b"ABabgh", 4),
}


class Extent(NamedTuple):
    """A command's length in two parts. The payload may be far larger than a printer's buffer."""

    head: int
    payload: int = 0


def extent_of(buffer: bytearray) -> Extent:
    """Of the text or command that comes first. If that is incomplete, its head is out of reach."""
    if text := _TEXT.match(buffer):
        return Extent(text.end())
    if buffer[:1] not in (_DLE, _ESC, _FS, _GS):
        return Extent(1)
    head = bytes(buffer[:_LONGEST_HEAD]).ljust(_LONGEST_HEAD, b"\xff")

    def number(start: int, size: int = 2) -> int:
        return int.from_bytes(head[start : start + size], "little")

    match head[:2]:
        case b"\x1b(" | b"\x1c(" | b"\x1d(":
            return _split(5 + number(3))
        case b"\x1d8":
            return _split(7 + number(3, 4))
        case b"\x1dv" | b"\x1dQ":  # a raster picture
            return Extent(8, number(4) * number(6))
        case b"\x1b*":  # a strip of a picture, 8 or 24 dots high
            return Extent(5, number(3) * (3 if head[2] >= 32 else 1))
        case b"\x1d*":
            return Extent(4, head[2] * head[3] * 8)
        case b"\x1cq":  # right for one stored picture, which is usual
            return Extent(7, number(3) * number(5) * 8)
        case b"\x1b&":  # characters of the host's own, each with its width first
            end = 5
            for _ in range(head[3], head[4] + 1):
                end += 1 + (head[2] * buffer[end] if end < len(buffer) else 0)
            return Extent(end)
        case b"\x1dk" if head[2] >= 65:
            return Extent(4 + head[3])
        case b"\x1dk" | b"\x1bD":  # up to a NUL
            start = 3 if head.startswith(_GS) else 2
            return Extent(buffer.find(0, start, _LONGEST_LIST) + 1 or _LONGEST_LIST)
        case b"\x10\x14" | b"\x1b\x1d":
            return Extent(_LENGTHS.get(head[:3], 3))
    return Extent(_LENGTHS.get(head[:3]) or _LENGTHS.get(head[:2], 2))


def _split(length: int) -> Extent:
    return Extent(min(length, _LONGEST_HEAD + 1), max(length - _LONGEST_HEAD - 1, 0))
