"""Putting the pages together, with what guards them all."""

import logging
from typing import Any

from flask import Flask, Response, current_app, request
from flask.sessions import SecureCookieSessionInterface
from flask.typing import ResponseReturnValue
from flask_login import LoginManager
from flask_wtf.csrf import CSRFError, CSRFProtect
from jinja2 import StrictUndefined
from werkzeug.exceptions import HTTPException
from werkzeug.routing import IntegerConverter

from kiosk import __version__
from kiosk.errors import KioskError, LedgerFault
from kiosk.ledger.office.programme import require_terms
from kiosk.office.web import access, display
from kiosk.office.web.context import Site, books
from kiosk.office.web.pages import (
    closing,
    drawings,
    login,
    overview,
    paying,
    public,
    reports,
    terminals,
    tickets,
    upkeep,
    users,
)

log = logging.getLogger(__name__)

LARGEST_FORM = 500_000  # bytes
LARGEST_UPLOAD = 2_000_000_000
UPLOAD_PATH = "/terminals/import"

_GROUPS = (
    public,
    login,
    overview,
    terminals,
    drawings,
    closing,
    tickets,
    paying,
    reports,
    upkeep,
    users,
)
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; style-src 'self'; script-src 'self'; "
    "img-src 'self'; connect-src 'self'; form-action 'self'; frame-ancestors 'none'; "
    "base-uri 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cross-Origin-Opener-Policy": "same-origin",
}
_EXPLANATIONS = {
    403: "Your role doesn't allow that. A manager can do it, or change your role.",
    404: "There is no such page.",
    413: "That is too large, so nothing was done.",
    500: "The office met an internal error. Its log says more.",
    503: "The office can't use its books just now. Its log says why.",
}


class _Cookies(SecureCookieSessionInterface):
    """Plain HTTP is served only to this machine, where a browser may refuse a secure cookie."""

    def get_cookie_secure(self, app: Flask) -> bool:
        return request.is_secure

    def get_cookie_name(self, app: Flask) -> str:
        return "__Host-office" if app.config["IS_HTTPS"] else "office"


class _Number(IntegerConverter):
    regex = "[0-9]{1,15}"  # which fits any database


def create_app(site: Site, secret_key: bytes, is_https: bool) -> Flask:
    app = Flask(__name__)
    app.secret_key, app.session_interface, app.extensions["site"] = secret_key, _Cookies(), site
    app.config.update(
        IS_HTTPS=is_https,
        SESSION_COOKIE_SAMESITE="Strict",
        MAX_CONTENT_LENGTH=LARGEST_UPLOAD,
        SEND_FILE_MAX_AGE_DEFAULT=86_400,
        WTF_CSRF_TIME_LIMIT=None,  # it ends with its session
        WTF_CSRF_SSL_STRICT=False,  # which would need the referrer
    )
    app.url_map.converters["int"] = _Number
    app.jinja_env.undefined = StrictUndefined
    app.jinja_env.trim_blocks = app.jinja_env.lstrip_blocks = True
    app.jinja_env.filters.update(display.FILTERS)
    app.jinja_env.globals.update(
        may=access.may, is_demo=_is_demo, lottery_name=site.name, release=__version__
    )

    logins = LoginManager(app)
    logins.session_protection = None
    logins.user_loader(access.load_login)
    app.before_request(access.keep_gate)  # first, so that a stranger's upload is never read
    CSRFProtect(app)
    app.after_request(_with_headers)
    app.register_error_handler(Exception, _error_page)
    for module in _GROUPS:
        app.register_blueprint(module.group)
    return app


def _is_demo() -> bool:
    return require_terms(books()).is_demo


def _with_headers(response: Response) -> Response:
    response.headers.update(_HEADERS)
    if request.endpoint != "static":
        response.headers["Cache-Control"] = "no-store"
    return response


def _error_page(error: Any) -> ResponseReturnValue:
    if isinstance(error, CSRFError):
        status, words = 400, "That form had expired, so nothing was done. Open its page again."
    elif isinstance(error, HTTPException):
        status = error.code or 500
        words = _EXPLANATIONS.get(status, "The office can't make sense of that request.")
    elif isinstance(error, KioskError) and not isinstance(error, LedgerFault):
        status, words = 409, str(error)
    else:
        status = 503 if isinstance(error, LedgerFault) else 500
        log.error("A page failed: %s", error, exc_info=status == 500)
        words = _EXPLANATIONS[status]
    # Without asking who is logged in, since the books may be what failed.
    return current_app.jinja_env.get_template("error.html").render(
        words=words, status=status
    ), status
