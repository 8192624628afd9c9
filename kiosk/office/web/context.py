"""What a page works with: this thread's books, the lottery's name, and who is asking."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import cast

from flask import current_app
from flask_login import UserMixin, current_user

from kiosk.ledger.office.users import User
from kiosk.ledger.store import Ledger


@dataclass(frozen=True)
class Site:
    name: str
    books: Callable[[], Ledger]  # the calling thread's own
    terminals_url: str | None
    fingerprint: str


class Login(UserMixin):  # type: ignore[misc]
    """A user in one session, as Flask-Login wants it."""

    def __init__(self, token: str, user: User) -> None:
        self.id = token
        self.user = user


def site() -> Site:
    return cast(Site, current_app.extensions["site"])


def books() -> Ledger:
    return site().books()


def user() -> User:
    return cast(User, current_user.user)
