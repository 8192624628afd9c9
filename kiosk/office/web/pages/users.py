"""Who may use these pages, and for what."""

from flask import Blueprint, abort, render_template
from flask.typing import ResponseReturnValue
from wtforms import PasswordField, RadioField, SelectChoice, StringField
from wtforms.validators import DataRequired

from kiosk.ledger.office import users
from kiosk.ledger.office.events import Role
from kiosk.ledger.office.users import User
from kiosk.office import passwords
from kiosk.office.web.access import page
from kiosk.office.web.context import books, user
from kiosk.office.web.forms import Form, done
from kiosk.office.web.listing import Pager

group = Blueprint("users", __name__)

_ROLES = [
    SelectChoice(Role.VIEWER, "Viewer: only reads"),
    SelectChoice(Role.CASHIER, "Cashier: also pays"),
    SelectChoice(Role.MANAGER, "Manager: does everything"),
]


class NewUserForm(Form):
    name = StringField("Name", [DataRequired("Give a name.")])
    role = RadioField("Role", choices=_ROLES, coerce=Role, default=Role.VIEWER)
    password = PasswordField("Password", description=f"At least {passwords.SHORTEST} characters.")


class UserForm(Form):
    role = RadioField("Role", choices=_ROLES, coerce=Role)
    password = PasswordField("New password", description="Leave it empty to keep the present one.")


@page(group, "/users", Role.MANAGER, "GET POST")
def list_all() -> ResponseReturnValue:
    form, ledger = NewUserForm(), books()
    if form.validate_on_submit():
        with form.refusal_at(form.password):
            password_hash = passwords.hashed(form.password.data or "")
            with form.refusal_at(form.name):
                new = users.add_user(
                    ledger, form.name.data, form.role.data, password_hash, user().actor
                )
                return done(f"{new.name} is added, as a {new.role}.", "users.list_all")
    pager = Pager(users.user_count(ledger))
    listed = users.page_of_users(ledger, pager.skipped, pager.length)
    return render_template("users.html", form=form, users=listed, pager=pager)


@page(group, "/users/<int:number>", Role.MANAGER, "GET POST")
def change(number: int) -> ResponseReturnValue:
    found = _user(number)
    form = UserForm(role=found.role)
    if form.validate_on_submit():
        with form.refusal_at(form.password):
            password_hash = passwords.hashed(form.password.data) if form.password.data else None
            with form.refusal_at(form.role):
                users.change_user(books(), number, form.role.data, password_hash, user().actor)
                return done(f"{found.name} is a {form.role.data}.", "users.list_all")
    return render_template("user.html", form=form, shown=found)


@page(group, "/users/<int:number>/remove", Role.MANAGER, "POST")
def remove(number: int) -> ResponseReturnValue:
    if found := users.with_id(books(), number):  # or it was sent twice
        users.remove_user(books(), found.name, user().actor)
    return done("That user is removed, and logged out.", "users.list_all")


def _user(number: int) -> User:
    return users.with_id(books(), number) or abort(404)
