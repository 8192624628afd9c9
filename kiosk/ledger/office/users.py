"""The people who may use the office's pages."""

import logging
import unicodedata
from dataclasses import dataclass, field

from kiosk.errors import Refused, UsageError
from kiosk.ledger.books import Books
from kiosk.ledger.office.events import Role, UserRemoved, UserSet
from kiosk.ledger.store import Ledger

log = logging.getLogger(__name__)

LONGEST_NAME = 40


@dataclass(frozen=True)
class User:
    id: int
    name: str
    role: Role
    password_hash: str = field(repr=False)
    password_seq: int

    @property
    def actor(self) -> str:
        return f"web ({self.name})"


def select(books: Books, clause: str, *values: object) -> list[User]:
    query = f"SELECT id, name, role, password_hash, password_seq FROM users {clause}"
    return [
        User(number, name, Role(role), *rest)
        for number, name, role, *rest in books.rows(query, *values)
    ]


def user_count(books: Books) -> int:
    return int(books.row("SELECT count(*) FROM users")[0])


def page_of_users(books: Books, skipped: int, count: int) -> list[User]:
    return select(books, "ORDER BY name_key LIMIT ? OFFSET ?", count, skipped)


def with_id(books: Books, user_id: int) -> User | None:
    return next(iter(select(books, "WHERE id = ?", user_id)), None)


def named(books: Books, name: str) -> User | None:
    found = (
        select(books, "WHERE name_key = ?", _tidied(name).casefold()) if name.isprintable() else []
    )
    return next(iter(found), None)


def checked_name(name: str) -> str:
    if not (1 <= len(name := _tidied(name)) <= LONGEST_NAME and name.isprintable()):
        raise UsageError(f"A user's name has 1 to {LONGEST_NAME} plain characters.")
    return name


def _tidied(name: str) -> str:
    return unicodedata.normalize("NFC", name.strip())


def add_user(ledger: Ledger, name: str, role: Role, password_hash: str, actor: str) -> User:
    with ledger.writing():
        if earlier := named(ledger, name):
            raise Refused(f"There is already a user {earlier.name}.")
        return set_user(ledger, name, role, password_hash, actor)


def change_user(
    ledger: Ledger, user_id: int, role: Role | None, password_hash: str | None, actor: str
) -> User:
    """What is None stays as it is."""
    with ledger.writing():
        if not (user := with_id(ledger, user_id)):
            raise Refused("That user has been removed.")
        return set_user(ledger, user.name, role or user.role, password_hash, actor)


def set_user(ledger: Ledger, name: str, role: Role, password_hash: str | None, actor: str) -> User:
    """A new password ends the user's sessions."""
    name = checked_name(name)
    with ledger.writing():
        if role is not Role.MANAGER:
            _require_another_manager(ledger, named(ledger, name))
        ledger.record(UserSet(name=name, role=role, password_hash=password_hash), actor)
        new = ", with a new password" if password_hash else ""
        ledger.log_once_committed(log.info, "User %s made a %s by %s%s", name, role, actor, new)
        user = named(ledger, name)
    assert user
    return user


def remove_user(ledger: Ledger, name: str, actor: str) -> None:
    with ledger.writing():
        if not (user := named(ledger, name)):
            raise Refused("There is no user of that name.")
        _require_another_manager(ledger, user)
        ledger.record(UserRemoved(name=user.name), actor)
    log.info("User %s removed by %s", user.name, actor)


def _require_another_manager(books: Books, user: User | None) -> None:
    if user and select(books, "WHERE role = ? LIMIT 2", Role.MANAGER) == [user]:
        raise Refused(f"{user.name} is the only manager. Make another one first.")
