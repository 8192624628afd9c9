import pytest

from tests.support.lottery import Lottery
from tests.support.office import Office


@pytest.fixture
def open_lottery(tmp_path, new_database):
    """Whatever a test does to it, every ledger's audit must find nothing, unless it says so."""
    lotteries = []

    def open_lottery(**options):
        lotteries.append(Lottery(tmp_path / f"lottery{len(lotteries)}", new_database(), **options))
        return lotteries[-1]

    yield open_lottery
    for lottery in lotteries:
        findings = lottery.findings()
        lottery.shut_down()
        assert not findings


@pytest.fixture
def lottery(open_lottery):
    return open_lottery()


@pytest.fixture
def places():
    """Whatever is put here is killed when the test ends."""
    places = []
    yield places
    for place in places:
        place.stop()


@pytest.fixture
def office(tmp_path, places, new_database):
    places.append(Office(tmp_path / "office", new_database()))
    return places[-1].start()
