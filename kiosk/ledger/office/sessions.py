"""Who is logged in. A session is kept here, not just in its cookie, so that it can be ended."""

import secrets

from kiosk.ledger.chain import hash_of
from kiosk.ledger.office import users
from kiosk.ledger.office.users import User
from kiosk.ledger.store import Ledger

IDLE_SECONDS = 3600
LONGEST_SECONDS = 12 * 3600
_RENEWED_AFTER_SECONDS = 60


def begin(ledger: Ledger, user: User) -> str:
    token = secrets.token_hex(16)
    with ledger.writing() as database:
        now = ledger.unix_now()
        database.execute("DELETE FROM sessions WHERE began_at < ?", (now - LONGEST_SECONDS,))
        row = (hash_of(token), user.password_seq, now, now)
        database.execute("INSERT INTO sessions VALUES (?, ?, ?, ?)", row)
    return token


def user_in(ledger: Ledger, token: str, is_activity: bool) -> User | None:
    """A page that renews itself is no activity, or it would never be logged out."""
    query = "SELECT password_seq, began_at, used_at FROM sessions WHERE token_hash = ?"
    with ledger.reading():
        if not (session := ledger.row(query, hash_of(token))):
            return None
        (password_seq, began_at, used_at), now = session, ledger.unix_now()
        found = users.select(ledger, "WHERE password_seq = ?", password_seq)
    if not found or abs(now - began_at) > LONGEST_SECONDS or now - used_at > IDLE_SECONDS:
        return None
    if is_activity and now - used_at > _RENEWED_AFTER_SECONDS:
        with ledger.writing() as database:
            query = "UPDATE sessions SET used_at = ? WHERE token_hash = ?"
            database.execute(query, (now, hash_of(token)))
    return found[0]


def end(ledger: Ledger, token: str) -> None:
    with ledger.writing() as database:
        database.execute("DELETE FROM sessions WHERE token_hash = ?", (hash_of(token),))
