"""ccTalk frames, as bytes. Nothing here does any I/O.

simple:  to, length, from,    header, data..., check      all add up to 0 mod 256
CRC:     to, length, CRC low, header, data..., CRC high
"""

from binascii import crc_hqx
from collections.abc import Container
from enum import Enum, IntEnum
from typing import NamedTuple

HOST = 1
BAUD = 9600
OVERHEAD = 5  # a frame's bytes, apart from its data


class Header(IntEnum):
    ANSWER = 0  # with no data, an ACK
    NAK = 5
    BUSY = 6
    ENCRYPTION = 111
    GET_NOTE_MODE = 152
    SET_NOTE_MODE = 153
    ROUTE_NOTE = 154
    NOTE_SCALING = 156
    NOTE_ID = 157
    NOTE_EVENTS = 159
    COIN_ID = 184
    SET_MASTER_ENABLE = 228
    COIN_EVENTS = 229
    GET_ENABLES = 230
    SET_ENABLES = 231
    SELF_CHECK = 232
    SERIAL_NUMBER = 242
    PRODUCT = 244
    CATEGORY = 245
    MAKER = 246
    PING = 254


class Reply(NamedTuple):
    header: int
    data: bytes


class Checksum(Enum):
    SIMPLE = "simple checksum"
    CRC = "CRC"

    def frame(self, to: int, source: int, header: int, data: bytes = b"") -> bytes:
        if self is Checksum.SIMPLE:
            body = bytes([to, len(data), source, header]) + data
            return body + bytes([-sum(body) % 256])
        high, low = divmod(crc_hqx(bytes([to, len(data), header]) + data, 0), 256)
        return bytes([to, len(data), low, header]) + data + bytes([high])

    def find_reply(self, heard: bytes, source: int, sizes: Container[int]) -> Reply | None:
        """The first sound reply in all that was heard, whose data has one of these sizes.

        Frames have no start marker. Trying each start means that neither the echo nor a bad length
        byte can hide what follows.
        """
        start = -1
        while 0 <= (start := heard.find(HOST, start + 1)) <= len(heard) - OVERHEAD:
            size, header = heard[start + 1], heard[start + 3]
            is_refusal = header in (Header.NAK, Header.BUSY) and not size
            if is_refusal or (header == Header.ANSWER and size in sizes):
                data = heard[start + 4 : start + 4 + size]
                if heard.startswith(self.frame(HOST, source, header, data), start):
                    return Reply(header, data)
        return None
