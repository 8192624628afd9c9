"""The machine's own Chromium, driven by Playwright."""

import shutil
from contextlib import contextmanager

SCREENS = {
    "desktop": {"viewport": {"width": 1200, "height": 800}},
    "phone": {"viewport": {"width": 360, "height": 740}, "is_mobile": True, "has_touch": True},
}


@contextmanager
def chromium():
    from playwright.sync_api import sync_playwright

    program = shutil.which("chromium") or shutil.which("chromium-browser")
    assert program, "Install Chromium."
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program)
        try:
            yield browser
        finally:
            browser.close()


def fill_in(page, button, typed=None):
    """Fields go by their labels."""
    for label, text in (typed or {}).items():
        page.get_by_label(label, exact=True).fill(str(text))
    with page.expect_navigation():
        page.get_by_role("button", name=button).click()


def follow(page, link):
    with page.expect_navigation():
        page.get_by_role("link", name=link, exact=True).first.click()
