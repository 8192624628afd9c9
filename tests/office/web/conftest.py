from contextlib import ExitStack, closing

import pytest

from tests.support.web import Website


@pytest.fixture(autouse=True)
def quick_passwords(monkeypatch):
    """A password's hash is slow on purpose. Real processes still make a slow one."""
    monkeypatch.setattr("kiosk.office.passwords._METHOD", "scrypt:128:8:1")


@pytest.fixture
def open_site(open_lottery):
    with ExitStack() as stack:

        def open_site(is_https=True, **options):
            return stack.enter_context(closing(Website(open_lottery(**options), is_https)))

        yield open_site


@pytest.fixture
def site(open_site):
    return open_site()


@pytest.fixture
def lottery(site):
    return site.lottery


@pytest.fixture
def manager(site):
    return site.user()


@pytest.fixture
def winner(lottery):
    """The one ticket that won drawing 1, which a terminal called bar sold."""
    (bar,) = lottery.terminals("bar")
    paper = bar.sells_row(1, 2)
    bar.sells_row(3, 4)
    lottery.closes()
    lottery.draws(1, 2)
    return paper
