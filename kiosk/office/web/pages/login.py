"""Logging in and out, and changing one's own password."""

import ipaddress
import logging
import re
import secrets
from contextlib import suppress

from flask import (
    Blueprint,
    current_app,
    flash,
    redirect,
    render_template,
    request,
    session,
    url_for,
)
from flask.typing import ResponseReturnValue
from flask_login import current_user, login_user, logout_user
from itsdangerous import BadData, URLSafeSerializer
from werkzeug import Response
from wtforms import PasswordField, StringField
from wtforms.validators import DataRequired, EqualTo

from kiosk.ledger.office import sessions, users
from kiosk.ledger.office.events import Role
from kiosk.ledger.office.users import User
from kiosk.office import passwords
from kiosk.office.web.access import ANYONE, page
from kiosk.office.web.context import Login, books, user
from kiosk.office.web.forms import Form, done

log = logging.getLogger(__name__)
group = Blueprint("login", __name__)

_BROWSER_COOKIE = "browser"
_YEAR_SECONDS = 365 * 86_400


class LoginForm(Form):
    name = StringField("Name", [DataRequired("Type your name.")])
    password = PasswordField("Password", [DataRequired("Type your password.")])


class PasswordForm(Form):
    present = PasswordField("Present password", [DataRequired("Type your present password.")])
    new = PasswordField("New password", description=f"At least {passwords.SHORTEST} characters.")
    again = PasswordField("New password again", [EqualTo("new", "The two differ.")])


@page(group, "/login", ANYONE, "GET POST")
def log_in() -> ResponseReturnValue:
    form, ledger = LoginForm(), books()
    if form.validate_on_submit():
        with form.refusal_at(form.password):
            origin = _origin(users.named(ledger, form.name.data))
            found = passwords.user_with(ledger, form.name.data, form.password.data, origin)
            log.info("%s logged in from %s", found.name, _address())
            wanted = request.args.get("next", "")
            is_ours = re.fullmatch(r"(/[\w-]+)+", wanted, re.ASCII)
            return _logged_in(found, redirect(wanted if is_ours else url_for("overview.show"), 303))
    return render_template("login.html", form=form, has_users=users.user_count(ledger))


@page(group, "/logout", Role.VIEWER, "POST")
def log_out() -> ResponseReturnValue:
    sessions.end(books(), current_user.id)
    logout_user()
    return done("You are logged out.", "login.log_in")


@page(group, "/account", Role.VIEWER, "GET POST")
def change_password() -> ResponseReturnValue:
    form, ledger, me = PasswordForm(), books(), user()
    if form.validate_on_submit():
        with form.refusal_at(form.present):
            passwords.user_with(ledger, me.name, form.present.data or "", _origin(me))
            with form.refusal_at(form.new):
                new_hash = passwords.hashed(form.new.data or "")
                changed = users.change_user(ledger, me.id, None, new_hash, me.actor)
                response = _logged_in(changed, redirect(url_for("overview.show"), 303))
                flash("Your password is changed, and you are logged out everywhere else.")
                return response
    return render_template("account.html", form=form)


def _logged_in(found: User, response: Response) -> Response:
    session.clear()
    login_user(Login(sessions.begin(books(), found), found))
    mark = _marker().dumps([found.password_seq, secrets.token_hex(4)])
    response.set_cookie(
        _BROWSER_COOKIE,
        mark,
        _YEAR_SECONDS,
        secure=request.is_secure,
        httponly=True,
        samesite="Strict",
    )
    return response


def _origin(claimed: User | None) -> str:
    with suppress(BadData):
        password_seq, browser = _marker().loads(request.cookies.get(_BROWSER_COOKIE, ""))
        if claimed and claimed.password_seq == password_seq:
            return f"known browser {browser}"
    return _address()


def _address() -> str:
    """With IPv6, its network, since one machine has very many addresses."""
    with suppress(ValueError):
        address = ipaddress.ip_address(request.remote_addr or "")
        if isinstance(address, ipaddress.IPv6Address):
            return str(address.ipv4_mapped or ipaddress.ip_network((address, 64), strict=False))
        return str(address)
    return "an unknown address"


def _marker() -> URLSafeSerializer:
    return URLSafeSerializer(current_app.config["SECRET_KEY"], _BROWSER_COOKIE)
