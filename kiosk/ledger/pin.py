"""The PIN that guards the staff menu."""

import hashlib
import hmac
import logging
import math
import os
import re
from collections.abc import Callable

from kiosk.errors import Refused, UsageError
from kiosk.ledger.events import PinAccepted, PinSet, PinTried
from kiosk.ledger.store import Ledger
from kiosk.ledger.terminal import terminal_state
from kiosk.text import counted

log = logging.getLogger(__name__)

FREE_TRIES = 3
FIRST_LOCKOUT_SECONDS = 30
LONGEST_LOCKOUT_SECONDS = 900
FORGIVEN_AFTER_SECONDS = 7200  # any sooner, and a guesser would gain by waiting for it
_COST = 2**13


class PinRefused(Refused):
    def __init__(self, words: str, seconds: float = math.inf) -> None:
        super().__init__(words)
        self.seconds = seconds  # for which the words stay true


def set_pin(ledger: Ledger, pin: str, actor: str) -> None:
    if not re.fullmatch("[0-9]{4,12}", pin):
        raise UsageError("A PIN has 4 to 12 digits.")
    ledger.record(PinSet(hash=_hashed(pin, os.urandom(16), _COST)), actor)
    log.info("Staff PIN set by %s", actor)


class PinGuard:
    """Checks PINs, and slows down whoever guesses.

    It goes by the machine's `uptime`, which unlike the time of day never jumps.
    """

    def __init__(self, ledger: Ledger, uptime: Callable[[], float]) -> None:
        self._ledger = ledger
        self._uptime = uptime
        self._began_at = uptime()
        self._tried_at: float | None = None

    def admit(self, pin: str, actor: str) -> str:
        """Gives the hash that it matched."""
        with self._ledger.writing():
            self.require_no_lockout()
            tries, _ = self._recent_tries()
            self._tried_at = self._uptime()
            # Recorded first, so that pulling the plug saves no try.
            self._ledger.record(PinTried(uptime=math.ceil(self._tried_at), afresh=not tries), actor)
            stored = terminal_state(self._ledger).pin_hash or ""
        _, cost, salt, _ = stored.split(":")
        if not hmac.compare_digest(stored, _hashed(pin, bytes.fromhex(salt), int(cost))):
            log.warning("Wrong staff PIN")
            raise PinRefused("Wrong PIN.")
        self._ledger.record(PinAccepted(), actor)
        return stored

    def require_no_lockout(self) -> None:
        tries, seconds_ago = self._recent_tries()
        if tries < FREE_TRIES:
            return
        lockout = min(FIRST_LOCKOUT_SECONDS << min(tries - FREE_TRIES, 32), LONGEST_LOCKOUT_SECONDS)
        if seconds_ago < lockout:
            wait = counted(math.ceil(lockout - seconds_ago), "second")
            raise PinRefused(f"Too many wrong PINs. Try again in {wait}.", lockout - seconds_ago)

    def _recent_tries(self) -> tuple[int, float]:
        """How many count, and the least time that can have passed since the last."""
        state, tried_at = terminal_state(self._ledger), self._tried_at
        if tried_at is None:  # it was before we began; if at a greater uptime, before this boot
            tried_at = state.pin_tried_uptime if state.pin_tried_uptime <= self._began_at + 1 else 0
        seconds_ago = self._uptime() - tried_at
        return state.pin_tries if seconds_ago < FORGIVEN_AFTER_SECONDS else 0, seconds_ago


def _hashed(pin: str, salt: bytes, cost: int) -> str:
    digest = hashlib.scrypt(pin.encode(), salt=salt, n=cost, r=8, p=4, dklen=32)
    return f"scrypt:{cost}:{salt.hex()}:{digest.hex()}"
