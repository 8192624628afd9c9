"""The simulated ccTalk wire, with a coin acceptor and a note validator on it, and their faults."""

import math
from collections.abc import Callable
from enum import Enum
from random import Random

from drivers.cash.frames import BAUD, HOST, OVERHEAD, Header
from drivers.link import Wiring
from drivers.simulator.acceptors import CoinAcceptor, NoteValidator, Piece, SimulatedAcceptor
from drivers.simulator.timeline import Timeline

_BYTE_SECONDS = 10 / BAUD
_REPLY_SECONDS = 0.01
_GAP_SECONDS = 0.05
_NOISY_SHARE = 0.02  # of the bytes


class CashFault(Enum):
    COIN_JAM = "coin jam"
    NOTE_JAM = "note jam"
    STACKER_OUT = "stacker out"
    STACKER_FULL = "stacker full"
    NOISE = "noise on the wire"
    POWER_OFF = "power off"
    UNPLUGGED = "unplugged"


# The event that each logs, and the self-check's code while it lasts.
_CODES = {
    CashFault.COIN_JAM: (14, 39),
    CashFault.NOTE_JAM: (6, 39),
    CashFault.STACKER_OUT: (11, 44),
    CashFault.STACKER_FULL: (14, 45),
}


class SimulatedCashBus:
    wiring = Wiring.NO_HANDSHAKE
    unsent = 0

    def __init__(self, clock: Callable[[], float], country: str, random: Random) -> None:
        self.timeline = Timeline(clock)
        coins = [Piece(f"{country}{cents:03}A", cents) for cents in (10, 20, 50, 100, 200)]
        self.foreign_coin = Piece(f"{'CH' if country != 'CH' else 'EU'}200A", 0)
        coins_by_position = {
            **dict(enumerate(coins, 1)),
            15: self.foreign_coin,
            16: Piece("TK001A", 0),
        }
        notes = [Piece(f"{country}{units:04}A", units * 100) for units in (5, 10, 20, 50)]
        serial = random.randrange(2**23)
        self.coins = CoinAcceptor(self.timeline, "Coin Acceptor", coins_by_position, serial)
        self.notes = NoteValidator(
            self.timeline, "Bill Validator", dict(enumerate(notes, 1)), serial + 1
        )
        self.attached: list[SimulatedAcceptor] = [self.coins, self.notes]
        self.echoes = True
        self.faults: set[CashFault] = set()
        self.unplug_count = 0
        self.on_change: Callable[[], None] = lambda: None
        self._random = random
        self._heard = b""  # by the devices
        self._heard_at = -math.inf
        self._for_host = b""

    @property
    def in_box(self) -> int:
        self.timeline.catch_up()
        return sum(piece.cents for piece in self.coins.box + self.notes.box)

    # The host's side

    @property
    def is_unplugged(self) -> bool:
        return CashFault.UNPLUGGED in self.faults

    @property
    def next_event_at(self) -> float:
        return self.timeline.now if self._for_host else self.timeline.next_at

    def write(self, data: bytes) -> None:
        self.timeline.catch_up()
        self.carry(data, len(data) * _BYTE_SECONDS, self._to_devices)
        if self.echoes:
            self.carry(data, len(data) * _BYTE_SECONDS, self._to_host)

    def read(self) -> bytes:
        self.timeline.catch_up()
        arrived, self._for_host = self._for_host, b""
        return arrived

    def hang_up(self) -> None:
        self.read()

    # The operator's side

    def cause(self, fault: CashFault) -> None:
        self.timeline.catch_up()
        self.faults.add(fault)
        self.unplug_count += fault is CashFault.UNPLUGGED
        if fault is CashFault.POWER_OFF:
            self._restart()
        elif fault in _CODES:
            self._device_with(fault).log(0, _CODES[fault][0])
        self._note_faults()

    def mend(self, *faults: CashFault) -> None:
        """With no argument, mend everything."""
        self.timeline.catch_up()
        mended = self.faults & set(faults or CashFault)
        self.faults -= mended
        if CashFault.STACKER_OUT in mended:
            self.notes.log(0, 12)
        if CashFault.POWER_OFF in mended:
            self._restart()
        self._note_faults()

    # Inside

    def carry(self, data: bytes, seconds: float, deliver: Callable[[bytes], None]) -> None:
        """Everything on the wire passes through here."""
        if CashFault.NOISE in self.faults:
            chance = self._random
            data = bytes(
                b if chance.random() > _NOISY_SHARE else chance.randrange(256) for b in data
            )
        self.timeline.after(seconds, lambda: deliver(data))

    def _to_host(self, data: bytes) -> None:
        self._for_host += data

    def _to_devices(self, data: bytes) -> None:
        began_at = self.timeline.now - len(data) * _BYTE_SECONDS
        self._heard = (self._heard if began_at - self._heard_at < _GAP_SECONDS else b"") + data
        self._heard_at = self.timeline.now
        while len(self._heard) > 1 and len(self._heard) >= (size := self._heard[1] + OVERHEAD):
            frame, self._heard = self._heard[:size], self._heard[size:]
            for device in self.attached if CashFault.POWER_OFF not in self.faults else ():
                self._put_to(device, frame)

    def _put_to(self, device: SimulatedAcceptor, frame: bytes) -> None:
        header, data, checksum = frame[3], frame[4:-1], device.checksum
        is_sound = frame == checksum.frame(device.address, HOST, header, data)
        if is_sound and (answer := device.answer(header, data)) is not None:
            reply = checksum.frame(HOST, device.address, Header.ANSWER, answer)
            self.carry(reply, _REPLY_SECONDS + len(reply) * _BYTE_SECONDS, self._to_host)

    def _restart(self) -> None:
        self.coins.restart()
        self.notes.restart()

    def _device_with(self, fault: CashFault) -> SimulatedAcceptor:
        return self.coins if fault is CashFault.COIN_JAM else self.notes

    def _note_faults(self) -> None:
        self.coins.fault_code = self.notes.fault_code = 0
        for fault, (_, code) in _CODES.items():
            if fault in self.faults:
                self._device_with(fault).fault_code = code
        self.on_change()
