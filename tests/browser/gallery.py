"""Picture every page of `make office`, large and small: python -m tests.browser.gallery FOLDER"""

import re
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

from tests.support.browser import SCREENS, chromium, fill_in
from tests.support.commands import KIOSK
from tests.support.environment import isolated
from tests.support.office import free_port
from tests.support.recipes import RECIPES

CLUB = RECIPES / "club.toml"


@contextmanager
def demo():
    """Gives its URL, its password, and the code of a ticket that was just sold."""
    variables = {
        "KIOSK_CONFIG": str(CLUB),
        "KIOSK_DRAWING__TRUST_CLOCK": "true",
        "KIOSK_OFFICE__LISTEN": f"127.0.0.1:{free_port()}",
        "KIOSK_OFFICE__WEB_LISTEN": f"127.0.0.1:{free_port()}",
    }
    command = [*KIOSK, "office", "serve", "--demo", "--simulate", "3"]
    with (
        tempfile.TemporaryDirectory() as folder,
        isolated(folder, **variables),
        subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server,
    ):
        try:
            words = next(line for line in server.stdout if line.startswith("Open")).split()
            sold = [next(line for line in server.stdout if "Code" in line) for _ in range(3)]
            yield words[1], words[-1], sold[0].partition("Code")[2].strip()
        finally:
            server.terminate()


def picture_all(page, url, password, code, prefix):
    def picture(name):
        page.screenshot(path=f"{prefix}-{name}.png", full_page=True)

    page.goto(url)
    picture("login")
    fill_in(page, "Log in", {"Name": "demo", "Password": password})
    waiting, kinds = ["/"], set()
    while waiting:
        path = waiting.pop(0)
        kind = re.sub(r"[0-9]{3,}", "n", path).strip("/").replace("/", "-") or "overview"
        if kind not in kinds and not re.search(r"[?.]", path):
            kinds.add(kind)
            page.goto(url + path)
            picture(kind)
            links = page.locator("a[href^='/']").all()
            waiting += [link.get_attribute("href") for link in links]
    page.goto(f"{url}/pay")
    fill_in(page, "Look it up", {"Code": code})
    picture("pay-refused")
    page.goto(url)
    page.get_by_role("link", name="Enter it").click()
    fill_in(page, "See what", {"Winning numbers": "3 9 17 30", "The numbers again": "3 9 17 31"})
    picture("result-refused")
    fill_in(page, "See what", {"The numbers again": "3 9 17 30"})
    picture("result-preview")
    page.goto(f"{url}/terminals/invite")
    fill_in(page, "Make", {"Name": prefix.name})
    picture("token")
    page.goto(f"{url}/audit")
    fill_in(page, "Run an audit")
    picture("audit-running")
    page.get_by_text("No findings").wait_for()
    picture("audit-done")
    page.emulate_media(media="print")
    page.goto(f"{url}/reports")
    picture("reports-printed")


if __name__ == "__main__":
    (folder := Path(sys.argv[1])).mkdir(parents=True, exist_ok=True)
    with demo() as login, chromium() as browser:
        for name, screen in SCREENS.items():
            picture_all(browser.new_context(**screen).new_page(), *login, folder / name)
