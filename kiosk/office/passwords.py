"""Passwords, and logging in with one.

Wrong ones count against where they came from, never against the user. So a stranger can't lock
anybody out. A browser that has logged in before is counted by itself, in case it shares an address
with such a stranger.
"""

import logging
import unicodedata
from functools import cache

from werkzeug.security import check_password_hash, generate_password_hash

from kiosk.errors import Refused, UsageError
from kiosk.ledger.chain import hash_of
from kiosk.ledger.office import users
from kiosk.ledger.office.throttle import Throttle
from kiosk.ledger.office.users import User
from kiosk.ledger.store import Ledger
from kiosk.text import counted

log = logging.getLogger(__name__)

SHORTEST, LONGEST = 8, 200
FOR_ONE_NAME = Throttle(free_misses=5, seconds_each=30)
FOR_ALL_NAMES = Throttle(free_misses=50, seconds_each=3)
_METHOD = "scrypt"


def hashed(password: str) -> str:
    if not SHORTEST <= len(password) <= LONGEST:
        raise UsageError(f"A password has {SHORTEST} to {LONGEST} characters.")
    return generate_password_hash(_as_typed_anywhere(password), _METHOD)


def user_with(ledger: Ledger, name: str, password: str, origin: str) -> User:
    """`origin` is an address, or a browser that is known for this user."""
    user = users.named(ledger, name)
    debtors = {
        FOR_ONE_NAME: f"login {hash_of(ascii((origin, name.strip().casefold())))}",
        FOR_ALL_NAMES: f"logins from {origin}",
    }

    def require_few_misses() -> None:
        if wait := max(throttle.wait_for(ledger, debtor) for throttle, debtor in debtors.items()):
            raise Refused(f"Too many wrong tries. Try again in {counted(wait, 'second')}.")

    def charge(misses: int) -> None:
        for throttle, debtor in debtors.items():
            throttle.charge(ledger, debtor, misses)

    require_few_misses()
    with ledger.writing():  # charged first, so that many tries at once are all counted
        require_few_misses()
        charge(1)
    known = user.password_hash if user else _nobodys_hash()  # which takes as long to refuse
    if not (check_password_hash(known, _as_typed_anywhere(password)) and user):
        # Not a name that is nobody's, as that is often a password typed in the wrong box.
        log.warning("Wrong password for %s from %s", user.name if user else "no user", origin)
        raise Refused("That name and password don't go together.")
    with ledger.writing():
        charge(-1)
    return user


def _as_typed_anywhere(password: str) -> str:
    return unicodedata.normalize("NFKC", password.strip())


@cache
def _nobodys_hash() -> str:
    return generate_password_hash("", _METHOD)
