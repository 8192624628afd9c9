"""Who may open what, logging in, and how a session ends."""

import re
from concurrent.futures import ThreadPoolExecutor

import pytest

from kiosk.ledger import journal
from kiosk.ledger.office import sessions, users
from kiosk.ledger.office.events import Role
from tests.support.web import PASSWORD, error_beside, form_with, press, send, words_on

# By the least role that may use it. A route that isn't here fails the walk.
ROUTES = {
    None: "GET /results, GET /login, POST /login, GET /static/<filename>",
    Role.VIEWER: """GET /, GET /live, GET /account, POST /account, POST /logout,
        GET /terminals, GET /terminals/<member>, GET /drawings, GET /drawings/<number>,
        GET /drawings/<number>/awaited, GET /drawings/<number>/seal,
        GET /drawings/<number>/seal.json, GET /drawings/<number>/winners,
        GET /drawings/<number>/winners/listed, GET /drawings/<number>/winners.csv,
        GET /tickets, POST /tickets, GET /tickets/<number>, GET /reports, GET /reports/<kind>.csv,
        GET /audit, GET /audit/progress""",
    Role.CASHIER: "GET /pay, POST /pay, POST /pay/confirm, GET /payments/<payment>",
    Role.MANAGER: """POST /pause, GET /resume, POST /resume, POST /clock,
        GET /terminals/invite, POST /terminals/invite, GET /terminals/import,
        POST /terminals/import, POST /terminals/<member>/<change>, POST /terminals/<member>/clear,
        POST /terminals/<member>/revoke, GET /drawings/<number>/close,
        POST /drawings/<number>/close, GET /drawings/<number>/postpone,
        POST /drawings/<number>/postpone, GET /drawings/<number>/result,
        POST /drawings/<number>/result, POST /drawings/<number>/result/confirm,
        POST /tickets/<number>/pay, POST /audit/start, POST /backup, GET /users, POST /users,
        GET /users/<number>, POST /users/<number>, POST /users/<number>/remove""",
}
LEAST_ROLE = {route.strip(): role for role, text in ROUTES.items() for route in text.split(",")}


def every_request(site, winner):
    """Each route, with a path to something that exists. Logging out comes last."""
    lottery = site.lottery
    lottery.pays(winner)
    values = {
        "/drawings/<number>": "/drawings/1",
        "/tickets/<number>": f"/tickets/{winner.number}",
        "/users/<number>": f"/users/{users.named(lottery.books, 'spare').id}",
        "<member>": lottery.member("bar").id,
        "<payment>": lottery.books.row("SELECT id FROM payments")[0],
        "<filename>": "office.css",
        "<kind>": "terminals",
        "<change>": "pause",
    }
    for rule in sorted(site.app.url_map.iter_rules(), key=lambda rule: rule.rule == "/logout"):
        pattern = path = re.sub("<[^>]*:", "<", rule.rule)
        for name, value in values.items():
            path = path.replace(name, str(value))
        for method in sorted(rule.methods - {"HEAD", "OPTIONS"}):
            yield f"{method} {pattern}", method, path


@pytest.mark.parametrize("role", [None, *Role])
def test_every_route_as_a_stranger_and_as_each_role(site, winner, role):
    site.user(Role.VIEWER, "spare")
    visitor, walked = site.user(role) if role else site.stranger(), set()
    token = form_with(visitor.get("/login"), "Log in")["csrf_token"].value
    for route, method, path in every_request(site, winner):
        least, before = LEAST_ROLE[route], journal.last_seq(site.lottery.books)
        send_it = visitor.get if method == "GET" else visitor.post
        answer = send_it(path, {"csrf_token": token} if method == "POST" else {}, status="*")
        is_sent_to_log_in = answer.status_int == 302 and "/login" in answer.location
        if least and not (role and role.includes(least)):
            assert answer.status_int == 403 if role else is_sent_to_log_in, route
        else:
            assert answer.status_int in (200, 205, 303, 409), route
        is_change = method == "POST" and role is Role.MANAGER
        assert is_change or journal.last_seq(site.lottery.books) == before, route
        assert "default-src 'none'" in answer.headers["Content-Security-Policy"], route
        assert path.startswith("/static") or answer.headers["Cache-Control"] == "no-store", route
        walked.add(route)
    assert walked == set(LEAST_ROLE)


def test_no_post_works_without_its_forms_token(site, winner, manager):
    site.user(Role.VIEWER, "spare")
    others = form_with(site.stranger().get("/login"), "Log in")["csrf_token"].value
    posts = [path for _, method, path in every_request(site, winner) if method == "POST"]
    before = journal.last_seq(site.lottery.books)
    for path in posts:
        assert "had expired" in manager.post(path, status=400)
        manager.post(path, {"csrf_token": others}, status=400)
    assert (len(posts) > 20, journal.last_seq(site.lottery.books)) == (True, before)


def test_a_route_that_names_no_role_is_shut_to_all(site):
    site.app.add_url_rule("/forgotten", view_func=lambda: "secret")
    site.stranger().get("/forgotten", status=302)
    site.user().get("/forgotten", status=403)


def test_the_first_start_says_how_to_make_a_manager(site):
    page = site.stranger().opens("/")
    assert "kiosk office user NAME --role manager" in words_on(page)
    assert not page.forms


def test_cookies_are_strict(site, manager):
    visitor = site.stranger()
    form = form_with(visitor.get("/login"), "Log in", name="MANAGER ", password=PASSWORD)
    cookies = form.submit(status=303).headers.getall("Set-Cookie")
    assert any(cookie.startswith("__Host-") for cookie in cookies)
    for cookie in cookies:
        assert {"Secure", "HttpOnly", "SameSite=Strict"} <= set(cookie.split("; "))


@pytest.mark.parametrize(
    ("wanted", "reached"),
    [("/terminals", "/terminals"), ("//example.org", "/"), ("/\\example.org", "/"), ("x:y", "/")],
)
def test_a_login_leads_only_to_a_page_of_the_offices(site, manager, wanted, reached):
    form = form_with(site.stranger().get("/login", {"next": wanted}), "Log in", name="manager")
    form["password"] = PASSWORD
    assert form.submit().headers["Location"] == reached


def test_a_guesser_is_slowed_and_locks_nobody_out(site, manager, caplog):
    guesser = site.stranger()
    for _ in range(5):
        page = guesser.logs_in("manager", "a guess")
        assert "don't go together" in error_beside(page, "password")
    assert "Try again in 30 seconds" in error_beside(guesser.logs_in("manager"), "password")
    assert site.stranger("192.0.2.2").logs_in("manager").request.path == "/"
    manager.does("/", "Log out")
    assert manager.logs_in("manager").request.path == "/", "a known browser at the same address"
    site.lottery.wait(30)
    assert guesser.logs_in("manager").request.path == "/"
    assert ("Wrong password for manager" in caplog.text, "a guess" in caplog.text) == (True, False)


def test_guesses_at_once_or_at_many_names_or_from_one_network_are_all_counted(site, manager):
    forms = [
        form_with(site.stranger(f"2001:db8::{n}").get("/login"), "Log in", name="manager")
        for n in range(12)
    ]
    for form in forms:
        form["password"] = "a guess"
    with ThreadPoolExecutor(4) as threads:
        errors = [error_beside(page, "password") for page in threads.map(send, forms)]
    assert sum("don't go together" in error for error in errors) == 5
    form = form_with(site.stranger("192.0.2.9").get("/login"), "Log in", password="a guess")
    for n in range(51):
        form["name"] = f"name {n}"
        page = send(form)
    assert "Too many wrong tries" in error_beside(page, "password")


def is_logged_in(visitor, path="/"):
    return visitor.get(path).status_int == 200


def test_a_session_ends_when_idle_though_its_page_renews_itself(site, manager):
    site.lottery.wait(sessions.IDLE_SECONDS - 10)
    assert is_logged_in(manager, "/live")
    site.lottery.wait(20)
    assert not is_logged_in(manager)


def test_a_session_in_use_ends_after_twelve_hours(site, manager):
    for _ in range(12):
        site.lottery.wait(3590)
        assert is_logged_in(manager)
    site.lottery.wait(200)
    assert not is_logged_in(manager)


def test_a_copied_cookie_dies_with_its_session(site, manager):
    thief = site.stranger()
    for cookie in manager.cookiejar:
        thief.cookiejar.set_cookie(cookie)
    assert is_logged_in(thief)
    manager.does("/", "Log out")
    assert not is_logged_in(thief)


def test_a_manager_adds_changes_and_removes_a_user(site, manager):
    page = manager.does("/users", "Add", name="Till 1", role="cashier", password="short")
    assert "8 to 200" in error_beside(page, "password")
    page = press(page, "Add", password=PASSWORD)
    assert "Till 1 is added, as a cashier" in words_on(page)
    again = press(page, "Add", name="TILL 1", password=PASSWORD)
    assert "already a user Till 1" in error_beside(again, "name")
    cashier = site.stranger()
    cashier.logs_in("till 1")
    cashier.get("/pay", status=200)

    press(page.click("Till 1"), "Save", role="viewer")
    cashier.get("/pay", status=403)
    press(page.click("Till 1"), "Remove")
    assert not is_logged_in(cashier)
    site.user(Role.VIEWER, "Till 1")
    assert not is_logged_in(cashier), "a new user of the same name"


def test_the_last_manager_stays(manager):
    page = manager.opens("/users").click("manager", href="/users/")
    assert "only manager" in error_beside(press(page, "Save", role="viewer"), "role")
    assert "only manager" in words_on(press(page, "Remove"))


def test_a_new_password_ends_the_other_sessions(site, manager):
    other, new = site.stranger(), {"new": "a longer phrase", "again": "a longer phrase"}
    other.logs_in("manager")
    assert error_beside(manager.does("/account", "Change", present="wrong", **new), "present")
    assert "is changed" in words_on(manager.does("/account", "Change", present=PASSWORD, **new))
    assert (is_logged_in(manager), is_logged_in(other)) == (True, False)
    assert other.logs_in("manager", new["new"]).request.path == "/"
