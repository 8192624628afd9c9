"""One device that has answered: what it is, and the commands that it takes.

It is never reset, since that would wipe the record of money that the books may still lack.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from fractions import Fraction

from drivers.cash import buffer
from drivers.cash.buffer import Buffer
from drivers.cash.bus import Bus, Unanswered
from drivers.cash.denominations import cents_in, scaling_in
from drivers.cash.frames import Checksum, Header
from drivers.cash.media import Medium

_ACK = range(1)
_TEXT = range(1, 253)
_SERIAL = range(3, 5)
_MASK = range(1, 32)
_ESCROW_BIT = 2
_RETURN, _STACK = b"\0", b"\1"
_NO_IDS = (b"." * 6, b"." * 7)
_ROUTE_FAILED = b"\xff"
_MOST_VERSIONS = 4


@dataclass
class Identity:
    name: str = ""  # its maker and product
    serial: int = 0
    ids: dict[int, str] = field(default_factory=dict)  # by position
    values: dict[int, int] = field(default_factory=dict)  # cents, for the ids that count as money


class Acceptor:
    """Any command raises `Unanswered` if the device has gone."""

    def __init__(self, bus: Bus, medium: Medium, checksum: Checksum) -> None:
        self.checksum = checksum
        self.identity = Identity()
        self._bus = bus
        self._medium = medium
        self._serial: bytes | None = None
        self._mask_size = 0
        self._note_mode = b""

    async def category(self) -> str:
        return _text(await self._ask(Header.CATEGORY, sizes=_TEXT))

    async def identify(self, country: str) -> None:
        identity = self.identity
        self._mask_size = len(await self._ask_twice(Header.GET_ENABLES, b"", _MASK) or bytes(2))
        await self.set_enables([])
        self._serial = await self._ask_twice(Header.SERIAL_NUMBER, b"", _SERIAL)
        identity.serial = int.from_bytes(self._serial or b"", "little")
        names = [
            await self._ask_if_known(header, _TEXT) for header in (Header.MAKER, Header.PRODUCT)
        ]
        identity.name = " ".join(map(_text, names)).strip()
        cents_each = await self._prepare_notes(country) if self._medium.has_escrow else Fraction(1)
        for position in range(1, 8 * self._mask_size + 1):
            try:
                answer = await self._ask_twice(
                    self._medium.id_header, bytes([position]), range(6, 8)
                )
            except Unanswered:
                if self._bus.is_noisy:
                    raise
                await self._ask(Header.PING)  # it may have fewer positions than its mask has bits
                break
            identity.ids[position] = _text(answer)
            if cents := cents_in(identity.ids[position], country, cents_each):
                identity.values[position] = cents

    async def read_buffer(self, surely_its_own: bool) -> Buffer:
        """A reply with a CRC doesn't name its sender, so a late one may be the other device's.

        But replies keep their order, and the one after this device's serial number is its own.
        """
        is_in_doubt = surely_its_own and self.checksum is Checksum.CRC
        if is_in_doubt and self._serial != await self._ask(Header.SERIAL_NUMBER, sizes=_SERIAL):
            raise Unanswered
        sizes = range(buffer.SIZE, buffer.SIZE + 1)
        if not (answer := await self._ask(self._medium.events_header, sizes=sizes)):
            raise Unanswered
        return Buffer.of(answer)

    async def enables(self) -> bytes | None:
        return await self._ask(Header.GET_ENABLES, sizes=_MASK)

    async def set_enables(self, positions: Iterable[int]) -> None:
        mask = sum(1 << position - 1 for position in positions)
        if mask and self._note_mode:  # a restart forgets this too
            await self._ask(Header.SET_NOTE_MODE, self._note_mode)
        await self._ask(Header.SET_ENABLES, mask.to_bytes(self._mask_size, "little"))
        await self._ask(Header.SET_MASTER_ENABLE, bytes([bool(mask)]))

    async def route(self, stack: bool) -> bool:
        """Whether the command was taken. Only the buffer says what became of the note."""
        answer = await self._ask(Header.ROUTE_NOTE, _STACK if stack else _RETURN, range(2))
        return answer not in (None, _ROUTE_FAILED)

    async def self_check(self) -> int:
        """0 if it is well, or can't say."""
        answer = await self._ask_if_known(Header.SELF_CHECK, range(1, 3))
        return answer[0] if answer else 0

    async def _prepare_notes(self, country: str) -> Fraction:
        """Gives the scaling, which is 0 for a country that it doesn't know."""
        if mode := await self._ask_if_known(Header.GET_NOTE_MODE, range(1, 2)):
            self._note_mode = bytes([mode[0] | _ESCROW_BIT])
        scaling = await self._ask_twice(Header.NOTE_SCALING, country.encode(), range(3, 4))
        return scaling_in(scaling or bytes(3))

    async def _ask(self, header: Header, data: bytes = b"", sizes: range = _ACK) -> bytes | None:
        return await self._bus.ask(self._medium.address, self.checksum, header, data, sizes)

    async def _ask_if_known(self, header: Header, sizes: range) -> bytes | None:
        """A device may meet a command that it lacks with silence."""
        try:
            return await self._ask(header, sizes=sizes)
        except Unanswered:
            await self._ask(Header.PING)
            return None

    async def _ask_twice(self, header: Header, data: bytes, sizes: range) -> bytes | None:
        """For what money depends on. One garbled frame in 256 passes a simple checksum."""
        answers: list[bytes | None] = []
        while (answer := await self._ask(header, data, sizes)) not in (*_NO_IDS, *answers):
            answers.append(answer)
            if len(answers) == _MOST_VERSIONS:
                raise Unanswered
        return answer


def _text(answer: bytes | None) -> str:
    return re.sub(rb"[^ -~]", b"?", (answer or b"").strip(b"\0 ")).decode()
