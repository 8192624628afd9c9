"""The PIN that guards the staff menu."""

import hashlib
import hmac
import logging
import math
import os
import re
from datetime import datetime

from kiosk.errors import Refused, UsageError
from kiosk.ledger.events import PinAccepted, PinSet, PinTried
from kiosk.ledger.store import Ledger
from kiosk.ledger.terminal import terminal_state
from kiosk.text import counted

log = logging.getLogger(__name__)

FREE_TRIES = 3
FIRST_LOCKOUT_SECONDS = 30
LONGEST_LOCKOUT_SECONDS = 900
_COST = 2**13


def set_pin(ledger: Ledger, pin: str, actor: str) -> None:
    if not re.fullmatch("[0-9]{4,12}", pin):
        raise UsageError("A PIN has 4 to 12 digits.")
    ledger.record(PinSet(hash=_hashed(pin, os.urandom(16), _COST)), actor)
    log.info("Staff PIN set by %s", actor)


def require_pin(ledger: Ledger, pin: str, actor: str) -> None:
    with ledger.writing():
        require_no_lockout(ledger)
        ledger.record(PinTried(), actor)  # first, so that pulling the plug saves no try
    with ledger.reading():
        stored = terminal_state(ledger).pin_hash or ""
        _, cost, salt, _ = stored.split(":")
        is_right = hmac.compare_digest(stored, _hashed(pin, bytes.fromhex(salt), int(cost)))
    if not is_right:
        log.warning("Wrong staff PIN")
        raise Refused("Wrong PIN.")
    ledger.record(PinAccepted(), actor)


def require_no_lockout(ledger: Ledger) -> None:
    with ledger.reading():
        state = terminal_state(ledger)
        if state.pin_tries < FREE_TRIES:
            return
        tried_at = datetime.fromisoformat(state.pin_tried_at or "")
        # A clock set far back must not lock staff out until it catches up.
        elapsed = abs((ledger.now() - tried_at).total_seconds())
    doublings = min(state.pin_tries - FREE_TRIES, 32)
    lockout = min(FIRST_LOCKOUT_SECONDS << doublings, LONGEST_LOCKOUT_SECONDS)
    if elapsed < lockout:
        wait = counted(math.ceil(lockout - elapsed), "second")
        raise Refused(f"Too many wrong PINs. Try again in {wait}.")


def _hashed(pin: str, salt: bytes, cost: int) -> str:
    digest = hashlib.scrypt(pin.encode(), salt=salt, n=cost, r=8, p=4, dklen=32)
    return f"scrypt:{cost}:{salt.hex()}:{digest.hex()}"
