"""A real office and a real browser, from an invitation to a payment."""

import re
from functools import partial
from pathlib import Path

import pytest

from tests.support.browser import SCREENS, chromium, fill_in, follow
from tests.support.office import Office, Terminal, free_port
from tests.support.web import PASSWORD

pytestmark = pytest.mark.browser

AXE = Path("build/axe/node_modules/axe-core/axe.min.js")


class Inspector:
    """It keeps whatever is wrong with any page that it is shown."""

    def __init__(self, page, url):
        self.page, self.faults, self.seen = page, [], set()
        page.on("console", lambda line: line.type == "error" and self.faults.append(line.text))
        page.on("pageerror", self.faults.append)
        page.on("request", lambda r: r.url.startswith(url) or self.faults.append(r.url))

    def sees(self, words):
        self.page.locator("main").get_by_text(words).first.wait_for()
        self.page.wait_for_load_state()
        self.page.evaluate(AXE.read_text())
        title, found = self.page.title(), self.page.evaluate("axe.run()")["violations"]
        self.faults += [(title, v["id"], [node["html"] for node in v["nodes"]]) for v in found]
        if self.page.evaluate("document.body.scrollWidth") > self.page.viewport_size["width"]:
            self.faults.append((title, "is wider than the screen"))
        self.seen.add(title)


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def office(tmp_path):
    address = f"127.0.0.1:{free_port()}"
    office = Office(tmp_path / "office", more=f'web_listen = "{address}"')
    office.pages_url = f"http://{address}"
    yield office.start()
    office.stop()


@pytest.mark.parametrize("screen", SCREENS)
def test_a_drawing_from_invitation_to_payment(browser, office, screen, tmp_path):
    page = browser.new_context(**SCREENS[screen]).new_page()
    inspector = Inspector(page, office.pages_url)
    sees, press, go_to = inspector.sees, partial(fill_in, page), partial(follow, page)

    page.goto(office.pages_url)
    sees("There are no users yet")
    assert office.run("user", "treasurer", "--role", "manager", stdin=PASSWORD).exit_code == 0
    go_to("Then log in")
    press("Log in", {"Name": "treasurer", "Password": "a slip"})
    sees("don't go together")
    page.keyboard.type(f"{PASSWORD}\n")
    sees("No terminal has joined yet")

    # As real processes, since Playwright has this thread's event loop.
    bar, shop = terminals = [Terminal(tmp_path / name, prefix=["env"]) for name in ("bar", "shop")]
    for terminal in terminals:
        go_to("Terminals")
        go_to("Invite a terminal")
        sees("It is printed on its tickets")
        press("Make its token", {"Name": terminal.folder.name})
        sees("It works once")
        terminal.does("join", page.locator("#token").inner_text())
    go_to("Overview")
    sees("Nothing has been sold")
    code, _ = bar.sells(), shop.sells(3)
    bar.does("sync"), shop.does("sync")
    sees("$8.00")  # with no reload

    go_to("Drawing 1")
    go_to("Close")
    sees("ends its sales for good")
    press("End its sales")
    bar.does("sync")
    sees("Waiting for")
    go_to("Terminals")
    sees("Tickets today")
    go_to("shop")
    sees("For one that was stolen")
    go_to("Terminals")
    go_to("Import a mirror")
    sees("Its mirror")
    go_to("Drawings")
    sees("Closing")
    go_to("Drawing 1")
    shop.does("sync")
    sees("Result due")  # with no reload
    go_to("Seal")
    sees("Give this to a witness")

    go_to("Overview")
    go_to("Enter it")
    press("See what it pays", {"Winning numbers": "1 2", "The numbers again": "2"})
    sees("2 numbers")
    assert page.get_by_label("Winning numbers").input_value() == "1 2"
    press("See what it pays", {"The numbers again": "2 1"})
    sees("Prizes come to $100.00")
    press("Record it")
    sees("The result of drawing 1 is recorded")
    go_to("Winners")
    sees("$75.00")

    go_to("Pay")
    sees("16 digits")
    page.keyboard.type(f"{code[:9]}\n")  # as a scanner does
    page.get_by_role("alert").wait_for()
    sees("16 digits")
    page.keyboard.type(f"{code}\n")
    sees("Pay $25.00?")
    page.get_by_role("button", name="Pay $25.00").dblclick()
    sees("Hand this over")
    page.reload()
    page.get_by_role("link", name=re.compile("^ticket")).click()
    sees("Paid $25.00 by web (treasurer)")
    assert office.run("report", 1, "--json").record["prizes_paid"] == "25.00"

    go_to("Tickets")
    sees("Ticket number")
    go_to("Reports")
    sees("Left for the cause")
    with page.expect_download() as download:
        page.get_by_role("link", name="CSV by terminal").click()
    assert "shop,1,0,6.00" in download.value.path().read_text()
    go_to("Audit")
    press("Run an audit")
    sees("No findings")  # with no reload
    go_to("Users")
    sees("Add a user")
    go_to("treasurer")
    sees("Present password")
    press("Log out")
    go_to("Results")
    sees("Seal v2:")
    assert len(inspector.seen) > 18
    assert not inspector.faults, "\n".join(map(str, inspector.faults))


def test_the_overview_says_when_the_office_has_gone(browser, office):
    office.run("user", "treasurer", "--role", "viewer", stdin=PASSWORD)
    page = browser.new_page()
    page.goto(office.pages_url)
    fill_in(page, "Log in", {"Name": "treasurer", "Password": PASSWORD})
    warning = page.get_by_text("is not answering")
    assert warning.is_hidden()
    office.stop()
    warning.wait_for()
    office.start()
    warning.wait_for(state="hidden")
    assert page.get_by_role("heading", name="Overview").is_visible()
