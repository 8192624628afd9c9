"""A simulated coin acceptor and note validator. Each piece ends up in a box, or comes back."""

import math
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto
from typing import ClassVar

from drivers.cash.frames import Checksum, Header
from drivers.simulator.timeline import Timeline

FALL_SECONDS = 0.05
READ_SECONDS = 0.4
STACK_SECONDS = 0.6
ESCROW_SECONDS = 30
_ESCROW_BIT = 2


@dataclass(frozen=True)
class Piece:
    id: str
    cents: int  # what it is worth here


class SimulatedAcceptor:
    address: ClassVar[int]
    _EMPTY_ID: ClassVar[str]

    def __init__(
        self, timeline: Timeline, category: str, pieces: dict[int, Piece], serial: int
    ) -> None:
        self.category = category
        self.pieces = pieces  # by position
        self.serial = serial
        self.checksum = Checksum.SIMPLE
        self.mask_size = 2
        self.is_encrypted = False
        self.has_watchdog = True
        self.box: list[Piece] = []
        self.returned: list[Piece] = []
        self.on_return: Callable[[Piece], None] = lambda piece: None
        self.fault_code = 0  # its self-check's
        self._timeline = timeline
        self._polled_at = -math.inf
        self._forget()

    def _forget(self) -> None:
        self.counter = 0
        self._events = deque([(0, 0)] * 5, maxlen=5)
        self._mask = 0
        self._is_enabled = False

    def restart(self) -> None:
        self._timeline.catch_up()
        self._forget()

    def log(self, position: int, code: int) -> None:
        self._timeline.catch_up()
        self.counter = self.counter % 255 + 1
        self._events.appendleft((position, code))

    def piece_worth(self, cents: int) -> Piece:
        return next(piece for piece in self.pieces.values() if piece.cents == cents)

    def would_take(self, piece: Piece) -> bool:
        self._timeline.catch_up()
        position = self._position_of(piece)
        return self._is_enabled and not self.fault_code and bool(self._mask << 1 >> position & 1)

    def answer(self, header: int, data: bytes) -> bytes | None:
        """None for a command that it doesn't know."""
        match header:
            case Header.ENCRYPTION:
                return bytes([self.is_encrypted]) + bytes(16)
            case _ if self.is_encrypted:
                return None
            case Header.CATEGORY | Header.MAKER | Header.PRODUCT:
                names = {Header.MAKER: "Simulated", Header.PRODUCT: f"CC{self.address}"}
                return names.get(Header(header), self.category).encode()
            case Header.SERIAL_NUMBER:
                return self.serial.to_bytes(3 if self.serial < 2**24 else 4, "little")
            case Header.GET_ENABLES:
                return self._mask.to_bytes(self.mask_size, "little")
            case Header.SELF_CHECK:
                return bytes([self.fault_code])
            case Header.SET_ENABLES:
                self._mask = int.from_bytes(data[: self.mask_size], "little")
            case Header.SET_MASTER_ENABLE:
                self._is_enabled = data == b"\1"
            case Header.PING:
                pass
            case _:
                return None
        return b""

    def _buffer(self) -> bytes:
        self._polled_at = self._timeline.now
        return bytes([self.counter, *(byte for event in self._events for byte in event)])

    def _id_at(self, position: int) -> bytes:
        return (piece.id if (piece := self.pieces.get(position)) else self._EMPTY_ID).encode()

    def _position_of(self, piece: Piece) -> int:
        return next((at for at, known in self.pieces.items() if known == piece), 0)

    def _give_back(self, piece: Piece) -> None:
        self.returned.append(piece)
        self.on_return(piece)


class CoinAcceptor(SimulatedAcceptor):
    address = 2
    _EMPTY_ID = "......"
    _WATCHDOG_SECONDS = 1

    def insert(self, coin: Piece) -> None:
        """Its gate opens or not at once. It is counted a moment later, whatever is said by then."""
        if self.would_take(coin):
            self._timeline.after(FALL_SECONDS, lambda: self._land(coin))
        else:
            self.log(0, 2 if self._position_of(coin) else 1)
            self._give_back(coin)

    def would_take(self, piece: Piece) -> bool:
        is_enabled = super().would_take(piece)
        is_unwatched = self._timeline.now > self._polled_at + self._WATCHDOG_SECONDS
        return is_enabled and not (self.has_watchdog and is_unwatched)

    def swallow(self, coin: Piece) -> None:
        """It slips past the sensor, into the box."""
        self.log(0, 6)
        self.box.append(coin)

    def answer(self, header: int, data: bytes) -> bytes | None:
        if header == Header.COIN_EVENTS and not self.is_encrypted:
            return self._buffer()
        if header == Header.COIN_ID and data and not self.is_encrypted:
            return self._id_at(data[0])
        return super().answer(header, data)

    def _land(self, coin: Piece) -> None:
        self.box.append(coin)
        self.log(self._position_of(coin), 1)


class _Stage(Enum):
    READING = auto()
    ESCROW = auto()
    STACKING = auto()


class NoteValidator(SimulatedAcceptor):
    address = 40
    _EMPTY_ID = "......."
    _WATCHDOG_SECONDS = 5

    def __init__(
        self, timeline: Timeline, category: str, pieces: dict[int, Piece], serial: int
    ) -> None:
        self.reports_escrow_twice = False
        self._note: Piece | None = None
        self._stage = _Stage.READING
        self._moves = 0  # so that a timer from an earlier stage does nothing
        super().__init__(timeline, category, pieces, serial)

    def _forget(self) -> None:
        super()._forget()
        self._mode = 1
        if note := self._release():  # it clears its path, and tells nobody
            (self.box.append if self._stage is _Stage.STACKING else self._give_back)(note)

    @property
    def is_busy(self) -> bool:
        self._timeline.catch_up()
        return self._note is not None

    def insert(self, note: Piece) -> None:
        if self.is_busy or not self._is_enabled or self.fault_code:
            self._give_back(note)  # it isn't even drawn in
        else:
            self._note = note
            self._enter(_Stage.READING, READ_SECONDS, self._judge)

    def answer(self, header: int, data: bytes) -> bytes | None:
        match header:
            case _ if self.is_encrypted:
                return super().answer(header, data)
            case Header.NOTE_EVENTS:
                self._timeline.after(self._WATCHDOG_SECONDS, self._check_watchdog)
                return self._buffer()
            case Header.NOTE_ID if data:
                return self._id_at(data[0])
            case Header.NOTE_SCALING:
                is_known = any(note.id.encode().startswith(data) for note in self.pieces.values())
                return bytes([100, 0, 2]) if is_known else bytes(3)
            case Header.GET_NOTE_MODE:
                return bytes([self._mode])
            case Header.SET_NOTE_MODE if data:
                self._mode = data[0]
                return b""
            case Header.ROUTE_NOTE:
                return self._route(data)
        return super().answer(header, data)

    def _judge(self) -> None:
        assert self._note
        position = self._position_of(self._note)
        if not self.would_take(self._note):
            self._eject(4 if position else 2)
        elif self._mode & _ESCROW_BIT:
            for _ in range(1 + self.reports_escrow_twice):
                self.log(position, 1)
            self._enter(_Stage.ESCROW, ESCROW_SECONDS, self._eject)
        else:
            self._enter(_Stage.STACKING, STACK_SECONDS, self._stack)

    def _route(self, where: bytes) -> bytes:
        if not self._note or self._stage is not _Stage.ESCROW:
            return b"\xfe"
        if where == b"\1":
            self._enter(_Stage.STACKING, STACK_SECONDS, self._stack)
        elif where == b"\0":
            self._eject()
        return b""

    def _stack(self) -> None:
        if self.fault_code:
            self._eject()
        elif note := self._release():
            self.box.append(note)
            self.log(self._position_of(note), 0)

    def _eject(self, code: int = 1) -> None:
        if note := self._release():
            self.log(0, code)
            self._give_back(note)

    def _release(self) -> Piece | None:
        note, self._note, self._moves = self._note, None, self._moves + 1
        return note

    def _enter(self, stage: _Stage, seconds: float, then: Callable[[], None]) -> None:
        self._stage, move = stage, self._moves + 1
        self._moves = move
        self._timeline.after(seconds, lambda: then() if self._moves == move else None)

    def _check_watchdog(self) -> None:
        is_unwatched = self._timeline.now >= self._polled_at + self._WATCHDOG_SECONDS
        if self.has_watchdog and self._is_enabled and is_unwatched:
            self._is_enabled = False
            self.log(0, 0)
