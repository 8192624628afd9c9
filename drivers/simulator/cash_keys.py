"""Keys that feed and break the simulated cash devices. None is a key of the kiosk's own."""

from collections.abc import Callable

from drivers.simulator.acceptors import Piece
from drivers.simulator.cash_bus import CashFault, SimulatedCashBus

_COINS = {"a": 20, "b": 50, "c": 100, "d": 200}
_NOTES = {"f": 500, "g": 1000, "h": 2000}
_FAULTS = {
    "j": CashFault.COIN_JAM,
    "k": CashFault.NOTE_JAM,
    "t": CashFault.STACKER_OUT,
    "l": CashFault.STACKER_FULL,
    "z": CashFault.NOISE,
    "p": CashFault.POWER_OFF,
    "u": CashFault.UNPLUGGED,
}
_PULLED_BACK = 17

HINT = "d coin, f note, ? more"
HELP = (
    f"Coins: {', '.join(f'{key} {cents / 100:.2f}' for key, cents in _COINS.items())}, x foreign",
    f"Notes: {', '.join(f'{key} {cents // 100}' for key, cents in _NOTES.items())}",
    "Mishaps: w a coin goes uncounted, r one is on a string",
    f"Faults, on and off: {', '.join(f'{key} {fault.value}' for key, fault in _FAULTS.items())}",
    "m mends everything, and i looks in the box",
)


class CashKeys:
    def __init__(self, bus: SimulatedCashBus, tell: Callable[..., None]) -> None:
        """`tell` is given lines for whoever is at the keys."""
        self._bus = bus
        self._tell = tell
        bus.coins.on_return = bus.notes.on_return = self._tell_of_return

    def press(self, key: str) -> bool:
        """Whether the key is one of these."""
        bus, coins, key = self._bus, self._bus.coins, key.lower()
        if key in _COINS:
            coins.insert(coins.piece_worth(_COINS[key]))
        elif key in _NOTES:
            bus.notes.insert(bus.notes.piece_worth(_NOTES[key]))
        elif key == "x":
            coins.insert(bus.foreign_coin)
        elif key == "w":
            coins.swallow(coins.piece_worth(100))
            self._tell("1.00 went in uncounted")
        elif key == "r":
            coins.log(0, _PULLED_BACK)
            self._tell("a coin was pulled back up")
        elif key == "?":
            self._tell(*HELP)
        elif key == "i":
            self._tell(f"the box holds {bus.in_box / 100:.2f}")
        elif key in (*_FAULTS, "m"):
            self._switch(_FAULTS.get(key))
        else:
            return False
        bus.on_change()
        return True

    def _switch(self, fault: CashFault | None) -> None:
        bus = self._bus
        if not fault:
            bus.mend()
        else:
            (bus.mend if fault in bus.faults else bus.cause)(fault)
        self._tell(", ".join(sorted(fault.value for fault in bus.faults)) or "no faults")

    def _tell_of_return(self, piece: Piece) -> None:
        self._tell(f"{f'{piece.cents / 100:.2f}' if piece.cents else 'a foreign coin'} came back")
