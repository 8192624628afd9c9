"""Who may open what. A page that doesn't say is shut to everyone."""

from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass
from functools import wraps
from typing import Any

from flask import Blueprint, abort, current_app, redirect, request, url_for
from flask.typing import ResponseReturnValue
from flask_login import current_user

from kiosk.ledger.office import sessions
from kiosk.ledger.office.events import Role
from kiosk.office.web.context import Login, books, user

View = Callable[..., ResponseReturnValue]

ANYONE = None
AFRESH = 205  # the status by which a part that renews itself has its whole page loaded again


@dataclass(frozen=True)
class Access:
    role: Role | None
    renews_itself: bool


def page(
    group: Blueprint,
    path: str,
    role: Role | None,
    methods: str = "GET",
    renews_itself: bool = False,
    may_write: bool = False,
) -> Callable[[View], View]:
    """Add a route. Unless it `may_write`, a GET is one read of the books."""

    def add(view: View) -> View:
        @wraps(view)
        def within_a_read(**values: Any) -> ResponseReturnValue:
            is_read = request.method != "POST" and not may_write
            with books().reading() if is_read else nullcontext():
                return view(**values)

        vars(within_a_read)["access"] = Access(role, renews_itself)
        group.add_url_rule(path, view_func=within_a_read, methods=methods.split())
        return view

    return add


def may(role: str) -> bool:
    return bool(current_user.is_authenticated) and user().role.includes(Role(role))


def load_login(token: str) -> Login | None:
    access = _access()
    found = sessions.user_in(books(), token, is_activity=bool(access and not access.renews_itself))
    return Login(token, found) if found else None


def keep_gate() -> ResponseReturnValue | None:
    if request.endpoint == "static":
        return None
    access, is_known = _access(), current_user.is_authenticated
    if not request.endpoint or (access and access.role is ANYONE):
        return None
    if not is_known:
        is_worth_returning_to = request.method == "GET" and request.path != "/"
        return redirect(
            url_for("login.log_in", next=request.path if is_worth_returning_to else None)
        )
    if not (access and access.role and may(access.role)):
        abort(403)
    return None


def _access() -> Access | None:
    return getattr(current_app.view_functions.get(request.endpoint or ""), "access", None)
