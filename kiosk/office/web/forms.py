"""What every form shares: a refusal shown beside what was typed, and a signed step to confirm."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from flask import current_app, flash, redirect, request, url_for
from flask_login import current_user
from flask_wtf import FlaskForm
from itsdangerous import BadData, URLSafeTimedSerializer
from werkzeug import Response
from wtforms import Field, StringField
from wtforms.validators import DataRequired, Length

from kiosk.errors import KioskError, LedgerFault, Refused
from kiosk.ledger.requests import LONGEST_REASON

_CONFIRMED_WITHIN_SECONDS = 900


class Form(FlaskForm):  # type: ignore[misc]
    @contextmanager
    def refusal_at(self, field: Field | None = None) -> Iterator[None]:
        """A refusal leaves the block, and shows beside that field, or above the whole form."""
        try:
            yield
        except LedgerFault:
            raise
        except KioskError as refusal:
            self.refuse(field, str(refusal))

    def refuse(self, field: Field | None, words: str) -> None:
        if field is None:
            self.form_errors.append(words)
        else:
            field.errors = [*field.errors, words]


def reason_field(label: str = "Reason", hint: str = "", is_required: bool = True) -> Field:
    needed = [DataRequired("Say why.")] if is_required else []
    return StringField(label, [*needed, Length(max=LONGEST_REASON)], description=hint)


def done(words: str, endpoint: str, **values: Any) -> Response:
    """Go on to a page that can safely be reloaded."""
    flash(words)
    return redirect(url_for(endpoint, **values), 303)


def signed(purpose: str, **facts: Any) -> str:
    """What was shown, for the form that confirms it. It is good in this session alone."""
    return _signer(purpose).dumps(facts)


def confirmed(purpose: str) -> dict[str, Any]:
    try:
        return dict(
            _signer(purpose).loads(request.form.get("shown", ""), _CONFIRMED_WITHIN_SECONDS)
        )
    except BadData:
        raise Refused("That waited too long to be confirmed, so nothing was done.") from None


def _signer(purpose: str) -> URLSafeTimedSerializer:
    return URLSafeTimedSerializer(current_app.config["SECRET_KEY"], f"{purpose} {current_user.id}")
