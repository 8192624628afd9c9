"""The staff's switches: credit, pausing sales, and the PIN that guards them at the keypad."""

import hashlib
import hmac
import logging
import math
import os
import re
from datetime import datetime
from enum import StrEnum

from kiosk.errors import Refused, UsageError
from kiosk.ledger.store import Ledger
from kiosk.text import counted

log = logging.getLogger(__name__)

MOST_CREDIT = 100_000
FREE_PIN_TRIES = 3
FIRST_LOCKOUT_SECONDS = 30
LONGEST_LOCKOUT_SECONDS = 900
_PIN_COST = 2**13


class Action(StrEnum):
    PAUSE = "pause"
    RESUME = "resume"
    PIN_SET = "pin set"
    PIN_TRIED = "pin tried"
    PIN_ACCEPTED = "pin accepted"
    SLIP = "slip"


def record(ledger: Ledger, action: Action, actor: str, detail: str = "") -> None:
    ledger.add_event("actions", kind=action, detail=detail, actor=actor)


def _latest(ledger: Ledger, action: Action) -> int:
    return int(ledger.row("SELECT coalesce(max(id), 0) FROM actions WHERE kind = ?", action)[0])


def credit(ledger: Ledger) -> int:
    row = ledger.row("SELECT balance FROM credits ORDER BY id DESC LIMIT 1")
    return int(row[0]) if row else 0


def change_credit(ledger: Ledger, change: int, actor: str, ticket_id: int | None = None) -> int:
    with ledger.writing():
        balance = credit(ledger) + change
        if balance < 0:
            raise Refused(f"There is credit for only {counted(balance - change, 'row')}.")
        if balance > MOST_CREDIT:
            raise UsageError(f"Credit can't go above {MOST_CREDIT:,} rows.")
        ledger.add_event("credits", change=change, balance=balance, ticket=ticket_id, actor=actor)
    if ticket_id is None:
        log.info("Credit changed by %s: %+d rows, now %d", actor, change, balance)
    return balance


def is_paused(ledger: Ledger) -> bool:
    return _latest(ledger, Action.PAUSE) > _latest(ledger, Action.RESUME)


def require_not_paused(ledger: Ledger) -> None:
    if is_paused(ledger):
        raise Refused(
            "Sales are paused. Resume them in the staff menu, or with `kiosk resume`.",
            "Staff have paused them",
        )


def set_paused(ledger: Ledger, paused: bool, actor: str) -> None:
    record(ledger, Action.PAUSE if paused else Action.RESUME, actor)
    log.info("Sales %s by %s", "paused" if paused else "resumed", actor)


def has_pin(ledger: Ledger) -> bool:
    return bool(_latest(ledger, Action.PIN_SET))


def set_pin(ledger: Ledger, pin: str, actor: str) -> None:
    if not re.fullmatch("[0-9]{4,12}", pin):
        raise UsageError("A PIN has 4 to 12 digits.")
    salt = os.urandom(16)
    digest = _hash_pin(pin, salt, _PIN_COST)
    record(ledger, Action.PIN_SET, actor, f"scrypt:{_PIN_COST}:{salt.hex()}:{digest}")
    log.info("Staff PIN set by %s", actor)


def require_pin(ledger: Ledger, pin: str, actor: str) -> None:
    with ledger.writing():
        require_no_lockout(ledger)
        record(ledger, Action.PIN_TRIED, actor)  # first, so that pulling the plug saves no try
    (stored,) = ledger.row(
        "SELECT detail FROM actions WHERE id = ?", _latest(ledger, Action.PIN_SET)
    )
    _, cost, salt, digest = stored.split(":")
    if not hmac.compare_digest(digest, _hash_pin(pin, bytes.fromhex(salt), int(cost))):
        log.warning("Wrong staff PIN")
        raise Refused("Wrong PIN.")
    record(ledger, Action.PIN_ACCEPTED, actor)


def require_no_lockout(ledger: Ledger) -> None:
    since = max(_latest(ledger, Action.PIN_SET), _latest(ledger, Action.PIN_ACCEPTED))
    tries, _, last_at = ledger.row(
        "SELECT count(*), max(id), at FROM actions WHERE kind = ? AND id > ?",
        Action.PIN_TRIED,
        since,
    )
    if tries < FREE_PIN_TRIES:
        return
    lockout = min(FIRST_LOCKOUT_SECONDS * 2 ** (tries - FREE_PIN_TRIES), LONGEST_LOCKOUT_SECONDS)
    # A clock set far back must not lock staff out until it catches up.
    elapsed = abs((ledger.now() - datetime.fromisoformat(last_at)).total_seconds())
    if elapsed < lockout:
        wait = counted(math.ceil(lockout - elapsed), "second")
        raise Refused(f"Too many wrong PINs. Try again in {wait}.")


def _hash_pin(pin: str, salt: bytes, cost: int) -> str:
    return hashlib.scrypt(pin.encode(), salt=salt, n=cost, r=8, p=4, dklen=32).hex()
