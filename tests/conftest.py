import gc
import os
from contextlib import ExitStack, closing
from functools import cache, partial
from unittest.mock import patch

import pytest
from hypothesis import HealthCheck, settings

from kiosk.cli.arguments.parser import build_parser
from tests.support.booth import Booth
from tests.support.commands import start_kiosk
from tests.support.environment import isolated
from tests.support.rig import Rig, wait_until
from tests.support.shop import Shop

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # or each real process compiles the product again
gc.set_threshold(50_000)  # or the suite's many objects are walked again and again


def pytest_addoption(parser):
    parser.addoption("--postgres", action="store_true", help="keep the books in PostgreSQL")


def pytest_collection_modifyitems(config, items):
    """With --postgres, the tests that can use it. Without, those that don't need it."""
    if config.getoption("postgres"):
        wanted = [item for item in items if _can_use_postgres(item)]
    else:
        wanted = [item for item in items if "postgres" not in item.fixturenames]
    config.hook.pytest_deselected(items=[item for item in items if item not in wanted])
    items[:] = wanted


def _can_use_postgres(item):
    has_books = {"new_database", "postgres"}.intersection(item.fixturenames)
    return has_books and not item.get_closest_marker("ledger_file")


@pytest.fixture(scope="session")
def postgres():
    from tests.support.postgres import Postgres

    with closing(Postgres()) as server:
        yield server


@pytest.fixture
def new_database(request):
    """Makes the URL of an empty one, or gives None for SQLite."""
    if request.config.getoption("postgres"):
        return request.getfixturevalue("postgres").new_url
    return lambda: None


@pytest.fixture(autouse=True)
def private_environment(tmp_path):
    with isolated(tmp_path / "state"):
        yield


@pytest.fixture(autouse=True)
def quick_pins(monkeypatch):
    """A PIN's hash is slow on purpose. Real processes still make a slow one."""
    monkeypatch.setattr("kiosk.ledger.pin._COST", 2)


@pytest.fixture(autouse=True, scope="session")
def one_parser():
    """Building it is half the time of a command that runs in this process."""
    with patch("kiosk.cli.main.build_parser", cache(build_parser)):
        yield


@pytest.fixture
def state_dir(tmp_path):
    return tmp_path / "state" / "lottery-kiosk"


@pytest.fixture
def open_shop(tmp_path, new_database):
    shops = []

    def open_shop(kind_of_shop=Shop, **options):
        shops.append(kind_of_shop(tmp_path / f"shop{len(shops)}", url=new_database(), **options))
        return shops[-1]

    yield open_shop
    for shop in shops:
        shop.close()


@pytest.fixture
def shop(open_shop):
    return open_shop()


@pytest.fixture
def open_booth(open_shop):
    return partial(open_shop, Booth)


@pytest.fixture
def booth(open_booth):
    return open_booth()


@pytest.fixture
def open_rig(tmp_path, monkeypatch):
    """A simulated printer on a pseudo-terminal, which every `kiosk` command then uses."""
    rigs = []

    def open_rig(**options):
        rigs.append(Rig(tmp_path / f"printer{len(rigs)}", **options))
        for name, value in rigs[-1].environment.items():
            monkeypatch.setenv(name, value)
        return rigs[-1]

    yield open_rig
    for rig in rigs:
        rig.close()


@pytest.fixture
def rig(open_rig):
    return open_rig()


@pytest.fixture
def configure(tmp_path, monkeypatch):
    def configure(text):
        path = tmp_path / "kiosk.toml"
        path.write_text(text, encoding="utf-8")
        monkeypatch.setenv("KIOSK_CONFIG", str(path))
        return path

    return configure


@pytest.fixture
def start_console():
    """The real console, on pipes. It is killed when the test ends."""
    with ExitStack() as stack:

        def start_console(sees="Printer ready"):
            console = stack.enter_context(start_kiosk("run"))
            stack.callback(console.kill)
            wait_until(lambda: sees in console.stdout.readline(), pause=0)
            return console

        yield start_console
