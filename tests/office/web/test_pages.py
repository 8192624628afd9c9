"""What the pages show, and what their forms do."""

import csv
import io
import json
import sqlite3
import threading
from contextlib import closing
from datetime import datetime, timedelta

import pytest
from webtest import Upload

from kiosk.ledger import journal
from kiosk.ledger.office import audits, winner_lists
from kiosk.ledger.office.events import Role
from kiosk.ledger.states import State
from kiosk.office.chores import run_audit
from kiosk.office.web.chart import chart_of
from tests.support.lottery import WEEKLY
from tests.support.web import error_beside, form_with, press, send, words_on

MARKUP = "<i>'\"&{{7*7}}"
FORMULA = "=1+1"


def table_in(download):
    assert download.body.startswith(b"\xef\xbb\xbf")
    return list(csv.DictReader(io.StringIO(download.body.decode("utf-8-sig"))))


def tells(terminal, **health):
    sound = terminal.syncer._health()
    terminal.syncer._health = lambda: sound.model_copy(update=health)
    terminal.syncs()


def every_page(visitor):
    """By following the links."""
    pages, waiting = {}, ["/"]
    while waiting:
        if (path := waiting.pop()) not in pages:
            pages[path] = page = visitor.opens(path)
            links = page.html.select("a[href^='/']") if page.content_type == "text/html" else []
            waiting += [link["href"] for link in links]
    return pages


def test_an_empty_office_says_what_to_do_next(manager):
    pages = every_page(manager)
    assert "Invite a terminal" in words_on(pages["/"])
    for path in ("/terminals", "/drawings", "/tickets", "/reports", "/results"):
        assert words_on(pages[path], ".empty"), path


@pytest.mark.parametrize("role", [Role.VIEWER, Role.CASHIER])
def test_no_link_leads_where_the_role_may_not_go(site, winner, role):
    pages = every_page(site.user(role))
    assert {"/drawings/1/winners", f"/tickets/{winner.number}"} < set(pages)
    assert ("/pay" in pages) == (role is Role.CASHIER)


def test_the_overview_starts_with_whatever_needs_a_person(open_site):
    site = open_site(drawing=WEEKLY)
    lottery = site.lottery
    bar, shop, hut = lottery.terminals("bar", "shop", "hut")
    bar.sells()
    lottery.all_sync()
    assert words_on(site.user().opens("/live"), "p").startswith("Nothing needs a person")
    lottery.go_to("2027-03-01 20:50")
    lottery.all_sync()
    lottery.go_to("2027-03-01 21:05")
    torn = bar.syncs().sells(3, State.UNCONFIRMED)
    tells(bar, trouble="The printer is out of paper.")
    tells(shop, is_box_full=True)

    page = site.user().opens("/")
    assert [words_on(page, f".concerns li:nth-child({n}) p")[:45] for n in range(1, 6)] == [
        "Drawing 1 needs its result. Nobody can be pai",
        "bar: The printer is out of paper.",
        "hut: It is silent, last heard 15 minutes ago.",
        "shop: Its cash box is full. Empty it, and rec",
        f"Ticket {torn.number} was interrupted. It takes part"[:45],
    ]
    figures = words_on(page, ".figure > *")
    assert "Jackpot $1,000.00 Sales $6.001 ticket Closes in 6 days 23 hours" in figures
    assert words_on(page, "rect title") == "Mon 1 Mar 21:00: $6.00"
    assert "hut" in words_on(page.goto("/terminals?troubled"), "tbody")
    hut.syncs()
    assert "hut" not in words_on(page.goto("/terminals?troubled"), "tbody")


@pytest.mark.parametrize("hours", [0.1, 7, 50, 24 * 7, 24 * 40, 24 * 300])
def test_a_chart_has_every_sale_in_a_fair_number_of_bars(hours):
    start = datetime(2027, 3, 1, 9, 10).astimezone()
    sales = [(start + timedelta(hours=hours * n / 99), 100 + n) for n in range(100)]
    chart = chart_of(sales, sales[-1][0])
    assert sum(bar.cents for bar in chart.bars) == sum(cents for _, cents in sales)
    assert 12 <= len(chart.bars) <= 48
    assert chart.top / 2 < max(bar.cents for bar in chart.bars) <= chart.top


def test_a_close_waits_then_takes_a_mirror_or_goes_without(lottery, manager):
    bar, shop, hut = lottery.terminals("bar", "shop", "hut")
    carried, _, _ = shop.sells(), bar.sells(), hut.sells()
    shop.loses_network(), hut.loses_network()
    manager.does("/drawings/1/close", "End its sales")
    lottery.all_sync()
    assert words_on(manager.opens("/drawings/1/awaited"), "tbody th") == "hut shop"
    assert "waiting for hut" in words_on(manager.get("/drawings/1/result", status=409))

    page = manager.does("/terminals/import", "Import", mirror=Upload("a.jsonl", b"\x89PNG"))
    assert "/tmp" not in error_beside(page, "mirror") != ""
    mirror = b"\xef\xbb\xbf" + shop.paths.mirror.read_bytes().replace(b"\n", b"\r\n")
    assert "Took in" in words_on(press(page, "Import", mirror=Upload("a.jsonl", mirror)))
    page = manager.does("/drawings/1/close", "Seal it", without=["hut", "shop"])
    assert "Say why" in error_beside(page, "reason")
    page = press(page, "Seal it", reason="Flooded").click("^Seal$")
    seal = lottery.drawing().seal
    assert (words_on(page, ".token"), "Without the rest: Flooded" in page) == (seal, True)
    assert json.loads(page.click("Download").body)["seal"] == seal
    assert not lottery.checks(carried).refund


def test_a_draw_is_postponed(open_site):
    site = open_site(drawing=WEEKLY)
    site.lottery.terminals("bar")
    page = site.user().does("/drawings/1/postpone", "Post", until="2027-02-01T10:00", reason="Snow")
    assert error_beside(page, "until")
    assert form_with(page, "Post")["reason"].value == "Snow"
    assert "postponed to Tue 2 Mar" in words_on(press(page, "Post", until="2027-03-02T10:00"))


def test_a_result_is_typed_twice_previewed_and_corrected(lottery, manager):
    (bar,) = lottery.terminals("bar")
    first, second = bar.sells_row(1, 2), bar.sells_row(3, 4)
    lottery.closes()
    page = manager.does("/drawings/1/result", "See", numbers="1 99", numbers_again="1 2")
    assert "1 to 6" in error_beside(page, "numbers")
    page = press(page, "See", numbers="1, 3")
    assert error_beside(page, "numbers_again") == "That is 1 2, but above it is 1 3."
    page = press(page, "See", numbers="2 1")
    assert "Prizes come to $1,000.00, from sales of $4.00" in words_on(page)
    assert not lottery.checks(first).result
    page = press(page, "Record")
    assert words_on(page.click("Winners"), "tbody th") == str(first.number)
    lottery.pays(first)

    page = press(page.click("Correct"), "See", numbers="3 4", numbers_again="3 4")
    assert error_beside(page, "reason") == "Say why."
    page = press(page, "See", reason="Misread")
    assert "$1000.00" in words_on(page, ".notice.warn")
    page = press(page, "Record")
    assert "Corrected from 1 2" in words_on(page)
    assert words_on(page.click("Winners"), "tbody th") == str(second.number)


def test_a_ticket_has_its_history_and_its_code_reaches_no_url(site, winner, caplog):
    caplog.set_level("INFO")
    cashier = site.user(Role.CASHIER)
    assert "goes on the Pay page" in error_beside(
        cashier.does("/tickets", "Find", number=winner.code), "number"
    )
    mistyped = winner.code[:-1] + str(9 - int(winner.code[-1]))
    page = cashier.does("/pay", "Look", code=mistyped)
    assert error_beside(page, "code")
    assert form_with(page, "Look")["code"].value == mistyped
    confirming = press(page, "Look", code=f" {winner.code[:8]}-{winner.code[8:]}")
    receipt = press(confirming, "Pay")
    history = cashier.does("/tickets", "Find", number=winner.number)
    assert words_on(history, ".history strong") == "Sold at bar Sealed Drawn: Paid $1,000.00"
    assert "by web (cashier)" in words_on(history)
    for text in (confirming.text, receipt.text, receipt.request.url, history.text, caplog.text):
        assert winner.code not in text
    again = cashier.does("/pay", "Look", code=winner.code)
    assert "already paid" in error_beside(again, "code")
    assert not form_with(again, "Look")["code"].value, "or the next scan would be added to it"


def test_a_manager_pays_an_interrupted_ticket_on_its_number(lottery, manager):
    (bar,) = lottery.terminals("bar")
    torn = bar.sells(1, State.UNCONFIRMED)
    lottery.closes()
    lottery.draws(*lottery.checks(torn).ticket.rows[0])
    page = manager.does(f"/tickets/{torn.number}", "Go on", reason="Both halves shown")
    assert "Ask for both" in words_on(page)
    assert "Both halves shown" in words_on(press(page, "Pay").click(f"ticket {torn.number}"))


def test_a_revoked_terminals_late_ticket_is_for_a_manager_alone(site, lottery, manager):
    (bar,) = lottery.terminals("bar")
    late = bar.sells()
    manager.does(f"/terminals/{lottery.member('bar').id}", "Revoke", reason="Stolen")
    lottery.imports(bar)
    page = site.user(Role.CASHIER).does("/pay", "Look", code=late.code)
    assert "Only a manager" in error_beside(page, "code")
    assert "$2.00" in words_on(press(manager.does("/pay", "Look", code=late.code), "Pay"))


def test_pausing_one_terminal_or_all(lottery, manager):
    bar, shop = lottery.terminals("bar", "shop")

    def selling():
        return [t.name for t in (bar, shop) if not t.syncs().is_held]

    page = press(manager.opens("/terminals").click("bar"), "Pause its")
    assert selling() == ["shop"]
    press(page, "Resume its")
    page = manager.does("/", "Pause all")
    assert selling() == []
    press(page.click("Resume"), "Resume")
    assert selling() == ["bar", "shop"]


def test_reports_add_up_on_the_page_and_in_csv(lottery, manager, winner):
    lottery.everyone[0].pays(winner)
    lottery.terminals("shop")[0].sells(3)
    lottery.all_sync()
    page = manager.opens("/reports")
    assert "Sales$10.00" in words_on(page, ".lines div")
    by_terminal = table_in(page.click(href="terminals.csv"))
    assert [(t["terminal"], t["value"], t["paid_out"]) for t in by_terminal] == [
        ("bar", "4.00", "1000.00"),
        ("shop", "6.00", "0.00"),
    ]
    assert [d["value"] for d in table_in(page.click(href="drawings.csv"))][:2] == ["4.00", "6.00"]
    assert "No drawing falls" in words_on(press(page, "Show", first="", last="2026-12-31"))
    assert error_beside(press(page, "Show", first="2027-05-01", last="2027-04-01"), "last")
    assert error_beside(press(page, "Show", first="May"), "first")


def test_what_people_and_terminals_send_stays_text(site, lottery):
    manager = site.user(name=MARKUP)
    marked, formula = lottery.terminals(MARKUP, FORMULA)
    marked.voids(marked.sells())
    formula.sells_row(1, 2)
    tells(marked, trouble=f"`{MARKUP}` {MARKUP}\x1b[2J", release=MARKUP)
    manager.does(f"/terminals/{lottery.member(MARKUP).id}", "Revoke", reason=MARKUP)
    tells(formula, trouble=f"`{MARKUP}` {MARKUP}\x1b[2J")
    lottery.closes()
    lottery.draws(3, 4)
    lottery.draws(1, 2, reason=MARKUP)
    pages = every_page(manager)
    for path, page in pages.items():
        assert "\x1b" not in page.text, path
        if page.content_type == "text/html":
            assert not page.html.select("i"), path
        if page.content_type == "text/csv":
            assert not [v for row in table_in(page) for v in row.values() if v == FORMULA], path
    assert f"{MARKUP} {MARKUP}" in words_on(pages["/"])
    assert f"'{FORMULA}" in pages["/drawings/1/winners.csv"].text


@pytest.mark.parametrize("junk", ["", "a\0", "9" * 30, "é" * 999, "0001-01-01T00:00"], ids=len)
def test_no_junk_in_any_form_or_query_is_an_internal_error(open_site, junk):
    site = open_site(drawing=WEEKLY)
    lottery = site.lottery
    lottery.terminals("bar")[0].sells()
    lottery.go_to("2027-03-01 20:50")
    lottery.all_sync()
    lottery.go_to("2027-03-01 21:05")
    manager, tried = site.user(), 0
    for path, page in every_page(manager).items():
        query = dict.fromkeys(("page", "terminals", "first", "last", "next"), junk[:100])
        assert manager.get(path.partition("?")[0], query, status="*").status_int < 500, path
        for form in set(page.forms.values()) if page.content_type == "text/html" else ():
            typed = form.html.select("input:not([type=hidden], [type=file], [type=radio])")
            for field in typed:
                form[field["name"]] = junk
            assert not typed or send(form).status_int < 500, path
            tried += bool(typed)
    assert tried >= 10


def test_the_public_page_tells_of_no_ticket_or_terminal(site, lottery, winner):
    page = site.stranger().get("/results")
    assert words_on(page, ".ball") == "1 2"
    assert ("$1,000.00" in page, lottery.drawing().seal in page) == (True, True)
    assert (str(winner.number) in page, "bar" in words_on(page)) == (False, False)
    assert "Set-Cookie" not in page.headers


def test_long_lists_are_paged(lottery, manager, monkeypatch):
    (bar,) = lottery.terminals("bar")
    numbers = {str(bar.sells_row(1, 2).number) for _ in range(30)}
    lottery.closes()
    lottery.draws(1, 2)
    monkeypatch.setattr(winner_lists, "QUICKLY_LISTED", 20)
    assert "being made" in words_on(manager.opens("/drawings/1/winners"))
    manager.get("/drawings/1/winners/listed", status=200)
    winner_lists.make_next_large_one(lottery.books)
    manager.get("/drawings/1/winners/listed", status=205)
    for path in ("/tickets", "/drawings/1/winners"):
        first = manager.opens(path)
        listed = [words_on(page, "tbody th").split() for page in (first, first.click("Next"))]
        assert (list(map(len, listed)), {*listed[0], *listed[1]}) == ([25, 5], numbers)
    assert len(table_in(manager.get("/drawings/1/winners.csv"))) == 30


def test_an_audit_shows_its_progress_and_then_what_it_found(lottery, manager, winner):
    def audited():
        assert "Under way: 0%" in words_on(manager.does("/audit", "Run an audit"))
        assert (audits.take_on(lottery.books), audits.take_on(lottery.books)) == (True, False)
        with closing(lottery.connection()) as auditors:
            run_audit(lottery.books, auditors, threading.Event())
        manager.get("/audit/progress", status=205)
        return words_on(manager.opens("/audit"))

    def add_to_sales(cents):
        with lottery.books.writing() as database:
            database.execute("UPDATE drawings SET sales = sales + ? WHERE id = 1", (cents,))

    assert "No findings" in audited()
    add_to_sales(1)
    assert "Drawing 1 differs from the journal" in audited()
    add_to_sales(-1)


def test_a_backup_has_the_whole_journal_and_a_manager_resumes_from_it(
    lottery, manager, winner, tmp_path
):
    (path := tmp_path / "downloaded.db").write_bytes(manager.does("/audit", "Download").body)
    with closing(sqlite3.connect(path)) as copy:
        assert copy.execute("SELECT count(*) FROM events").fetchone() == (
            journal.last_seq(lottery.books),
        )
    assert not list(lottery.paths.database.parent.glob("tmp*"))
    manager.app.extensions["site"].books().close()
    lottery.loses_its_disk(path)
    page = manager.logs_in("manager", path="/")
    assert "The office was restored" in words_on(page)
    lottery.all_sync()
    assert "no longer paused or frozen" in words_on(press(page.click("Resume"), "Resume"))
