"""The terminals: how each is, and inviting, pausing, revoking and importing."""

import hmac
import tempfile
from pathlib import Path
from random import SystemRandom

from flask import Blueprint, abort, current_app, render_template, request
from flask.typing import ResponseReturnValue
from flask_wtf.file import FileField, FileRequired
from wtforms import BooleanField, HiddenField, StringField
from wtforms.validators import DataRequired

from kiosk.errors import UsageError
from kiosk.ledger.mirror import Mirror
from kiosk.ledger.office import admission, fleet, members, programme, uploads
from kiosk.ledger.office.events import Role
from kiosk.ledger.office.members import Member
from kiosk.link.keys import Key, new_secret
from kiosk.office.web.access import page
from kiosk.office.web.context import books, site, user
from kiosk.office.web.forms import Form, done, reason_field
from kiosk.office.web.listing import Pager
from kiosk.wording.office import NO_URL, import_words

group = Blueprint("terminals", __name__)


class InviteForm(Form):
    name = StringField(
        "Name",
        [DataRequired("Give it a name.")],
        description=f"Up to {admission.LONGEST_NAME} characters. It is printed on its tickets.",
    )
    replaces = BooleanField("Replace the terminal, or the unused token, that has this name")
    attempt = HiddenField(validators=[DataRequired()], default=new_secret)


class RevokeForm(Form):
    reason = reason_field(hint="It goes into the seal of each drawing that is still open.")


class ImportForm(Form):
    mirror = FileField(
        "Its mirror",
        [FileRequired("Choose a file.")],
        description="ledger.jsonl, from the terminal or its memory stick.",
    )


@page(group, "/terminals", Role.VIEWER)
def list_all() -> str:
    ledger, now, is_troubled = books(), books().now(), "troubled" in request.args
    total = fleet.count_needing_a_look(ledger, now) if is_troubled else fleet.terminal_count(ledger)
    pager, page_of = Pager(total), fleet.needing_a_look if is_troubled else fleet.terminal_reports
    return render_template(
        "terminals.html",
        reports=page_of(ledger, now, pager.skipped, pager.length),
        is_troubled=is_troubled,
        currency=programme.coming_terms(ledger).currency,
        now=now,
        pager=pager,
    )


@page(group, "/terminals/<int:member>", Role.VIEWER)
def show(member: int) -> str:
    return _page_of(_member(member), RevokeForm())


@page(group, "/terminals/invite", Role.MANAGER, "GET POST")
def invite() -> str:
    form = InviteForm()
    if form.validate_on_submit():
        with form.refusal_at(form.name):
            if not (url := site().terminals_url):
                raise UsageError(NO_URL)
            # The same form sent twice gives the same token, and nothing has to keep it.
            sent = ascii((form.attempt.data, form.name.data, user().id)).encode()
            secret = hmac.digest(current_app.config["SECRET_KEY"], sent, "sha256")[:16].hex()
            name = admission.invite(
                books(), form.name.data, secret, user().actor, form.replaces.data
            )
            token = Key(url=url, fingerprint=site().fingerprint, secret=secret).as_token()
            return render_template("token.html", name=name, token=token)
    return render_template("invite.html", form=form)


@page(group, "/terminals/<int:member>/<any(pause, resume):change>", Role.MANAGER, "POST")
def set_paused(member: int, change: str) -> ResponseReturnValue:
    name = admission.set_paused(books(), _member(member).name, change == "pause", user().actor).name
    words = f"{name} will {change} its sales when it next hears from the office."
    return done(words, "terminals.show", member=member)


@page(group, "/terminals/<int:member>/clear", Role.MANAGER, "POST")
def clear_alerts(member: int) -> ResponseReturnValue:
    members.clear_alerts(books(), _member(member).name, user().actor)
    return done("Its alerts are cleared.", "terminals.show", member=member)


@page(group, "/terminals/<int:member>/revoke", Role.MANAGER, "POST")
def revoke(member: int) -> ResponseReturnValue:
    form, found = RevokeForm(), _member(member)
    if form.validate_on_submit():
        with form.refusal_at(form.reason):
            if not found.state.is_retired:  # or a stale page would shut out its replacement
                admission.revoke(books(), found.name, form.reason.data, user().actor)
            words = f"{found.name} is shut out. Its tickets so far stand."
            return done(words, "terminals.show", member=member)
    return _page_of(found, form)


@page(group, "/terminals/import", Role.MANAGER, "GET POST")
def import_mirror() -> ResponseReturnValue:
    form = ImportForm()
    if form.validate_on_submit():
        with form.refusal_at(form.mirror), tempfile.NamedTemporaryFile() as file:
            form.mirror.data.save(file.name)
            imported = uploads.import_mirror(books(), Mirror(Path(file.name)).lines, SystemRandom())
            return done(import_words(imported), "terminals.show", member=imported.member.id)
    return render_template("import.html", form=form)


def _member(member: int) -> Member:
    return members.find_member(books(), member) or abort(404)


def _page_of(member: Member, form: RevokeForm) -> str:
    ledger = books()
    return render_template(
        "terminal.html",
        report=fleet.report_on(ledger, member, ledger.now()),
        currency=programme.coming_terms(ledger).currency,
        now=ledger.now(),
        form=form,
    )
