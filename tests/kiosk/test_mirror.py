"""Keeping the mirror, and its copy on a stick that comes and goes."""

import errno
import os

import pytest

from kiosk.errors import LedgerFault
from kiosk.ledger import pin
from kiosk.ledger.mirror import Mirror
from tests.support.books import journal_of
from tests.support.commands import kiosk
from tests.support.console import Console


@pytest.mark.parametrize(
    "spoil",
    [
        lambda path: path.unlink(),
        lambda path: os.truncate(path, 0),
        lambda path: os.truncate(path, path.stat().st_size - 300),
        lambda path: os.truncate(path, path.stat().st_size + 4096),  # as a power cut may leave it
    ],
)
def test_a_mirror_that_lags_or_is_torn_is_caught_up(shop, spoil):
    shop.order()
    paths = shop.setup.paths
    spoil(paths.mirror)
    shop.wait(2)
    assert not shop.ledger.mirror_lags()
    shop.order()
    assert paths.mirror.read_text().splitlines() == journal_of(paths.database)


def test_nothing_is_sold_that_the_mirror_could_not_hold(shop):
    shop.order()
    mirror = shop.setup.paths.mirror
    mirror.unlink()
    mirror.mkdir()
    with pytest.raises(LedgerFault, match=r"ledger\.jsonl"):
        shop.order()
    mirror.rmdir()
    assert shop.seconds_until_selling() <= 2
    assert len(shop.tickets) == 1


@pytest.mark.parametrize("trouble", ["missing", "full"])
def test_a_stick_in_trouble_stops_no_sale_is_reported_and_catches_up(
    open_shop, tmp_path, monkeypatch, caplog, trouble
):
    stick, catch_up = tmp_path / "stick", Mirror.catch_up
    stick.mkdir()
    shop = open_shop(mirror_dir=stick)
    shop.loop.create_task(shop.seller.keep_mirror())
    pin.set_pin(shop.ledger, "2468", "test")
    shop.wait(3)

    def fill_up(mirror, books):
        catch_up(mirror, books)
        if mirror.path.parent == stick:
            os.truncate(mirror.path, 500)
            raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        if trouble == "full":
            patch.setattr(Mirror, "catch_up", fill_up)
        else:
            stick.rename(tmp_path / "pocket")
        console = Console(shop)
        console.enter(1, 1, 1, 2)
        shop.wait(10)
        assert len(shop.tickets) == 2
        assert "mirror" not in console.text
        console.enter(9, 2468)
        assert ("has no room" if trouble == "full" else "has no folder") in console.text
        assert caplog.text.count("The mirror's copy") == 1
    if trouble == "missing":
        (tmp_path / "pocket").rename(stick)
    shop.wait(3)
    assert (stick / "ledger.jsonl").read_text() == shop.setup.paths.mirror.read_text()
    assert shop.seller.mirror_keeper.trouble is None


@pytest.mark.parametrize("beside_a_console", [False, True])
def test_commands_keep_the_copy_and_say_when_they_cannot(
    rig, configure, tmp_path, state_dir, start_console, beside_a_console
):
    configure('mirror_dir = "stick"')
    if beside_a_console:
        start_console()
    done = kiosk("print", 1)
    assert (done.exit_code, "has no folder" in done.err) == (0, True)
    doctor = kiosk("doctor")
    assert (doctor.exit_code, "warn mirror" in doctor.out) == (0, True)
    (tmp_path / "stick").mkdir()
    assert kiosk("close").err == ""
    assert (tmp_path / "stick/ledger.jsonl").read_text() == (state_dir / "ledger.jsonl").read_text()


@pytest.mark.parametrize("planted", ["another ledger", "an edited copy", "a link", "a pipe"])
def test_what_a_stranger_left_on_the_stick_is_neither_obeyed_nor_harmed(
    rig, configure, tmp_path, state_dir, monkeypatch, planted
):
    with monkeypatch.context() as patch:
        patch.setenv("KIOSK_STATE_DIR", str(tmp_path / "other"))
        kiosk("pause")
    kiosk("print", 1)
    theirs, copy = tmp_path / "other" / "ledger.jsonl", tmp_path / "ledger.jsonl"
    if planted == "a link":
        theirs.write_text("precious")
    if planted == "an edited copy":
        ours = (state_dir / "ledger.jsonl").read_text()
        theirs.write_text(ours + ours.splitlines(True)[-1].replace('"seq":4', '"seq":5'))
    before = theirs.read_text()
    plant = {"a pipe": lambda _: os.mkfifo(copy), "a link": copy.symlink_to}
    plant.get(planted, copy.hardlink_to)(theirs)
    configure('mirror_dir = "."')
    done = kiosk("print", 1)
    assert (done.exit_code, "The mirror's copy" in done.err) == (0, True)
    assert theirs.read_text() == before


def test_the_demo_keeps_off_the_stick(configure, tmp_path):
    (tmp_path / "stick").mkdir()
    configure('mirror_dir = "stick"')
    assert kiosk("print", 1).exit_code == 0
    assert list((tmp_path / "stick").iterdir()) == []
