"""An office's pages in this process, and people who fill in their forms."""

import threading

from jinja2 import BytecodeCache
from webtest import TestApp

from kiosk.ledger.office import users
from kiosk.ledger.office.events import Role
from kiosk.office import passwords
from kiosk.office.web.app import create_app
from kiosk.office.web.context import Site
from tests.support.lottery import FINGERPRINT

PASSWORD = "seven green bottles"


class Website:
    def __init__(self, lottery, is_https=True):
        self.lottery, self.ledgers, own = lottery, [], threading.local()

        def books():
            if not hasattr(own, "ledger"):
                own.ledger = lottery.connection()
                self.ledgers.append(own.ledger)
            return own.ledger

        site = Site("Test lottery", books, "https://office", FINGERPRINT)
        self.app, self._scheme = create_app(site, b"key", is_https), "https" if is_https else "http"
        self.app.jinja_env.bytecode_cache = _InMemory()

    def close(self):
        for ledger in self.ledgers:
            ledger.close()

    def stranger(self, address="192.0.2.1"):
        return Visitor(self.app, {"wsgi.url_scheme": self._scheme, "REMOTE_ADDR": address})

    def user(self, role=Role.MANAGER, name=None):
        """Who has logged in."""
        name = name or role.value
        users.set_user(self.lottery.books, name, role, passwords.hashed(PASSWORD), "test")
        visitor = self.stranger()
        assert visitor.logs_in(name).request.path == "/"
        return visitor


class _InMemory(BytecodeCache):
    """Compiling the templates would be most of each test's time."""

    compiled = {}  # noqa: RUF012

    def load_bytecode(self, bucket):
        bucket.code = self.compiled.get(bucket.key)

    def dump_bytecode(self, bucket):
        self.compiled[bucket.key] = bucket.code


class Visitor(TestApp):
    __test__ = False

    def __init__(self, app, environ):
        super().__init__(app, environ, lint=False)

    def opens(self, path):
        return self.get(path).maybe_follow()

    def logs_in(self, name, password=PASSWORD, path="/login"):
        return press(self.opens(path), "Log in", name=name, password=password)

    def does(self, path, button, **typed):
        return press(self.opens(path), button, **typed)


def form_with(page, button, **typed):
    (form,) = {
        id(form): form
        for form in page.forms.values()
        if any(each.text.startswith(button) for each in form.html.select("button"))
    }.values()
    for name, value in typed.items():
        form[name] = value
    return form


def send(form):
    """Gives the page that the browser ends on."""
    answer = form.submit(status="*")
    return answer.maybe_follow(status="*")


def press(page, button, **typed):
    return send(form_with(page, button, **typed))


def words_on(page, selector="main"):
    return " ".join(" ".join(each.text for each in page.html.select(selector)).split())


def error_beside(page, field):
    return words_on(page, f"#{field}-notes .error")
