"""Old disks and clones, at either end."""

import shutil

import pytest

from kiosk.errors import LedgerFault, Refused
from kiosk.ledger import drawings, pausing
from kiosk.ledger.backup import back_up
from kiosk.ledger.events import SalesPaused
from kiosk.ledger.office import parts, recovery
from kiosk.ledger.office.events import Alert, MemberState, Ruling
from kiosk.ledger.office.recovery import Witnessed
from kiosk.ledger.paths import LedgerPaths
from kiosk.ledger.restore.restoration import prepared
from kiosk.link.messages import ShutOut
from tests.support.books import remove
from tests.support.lottery import WEEKLY


def resume(lottery, on_sale=None):
    return recovery.resume(lottery.books, "test", on_sale)


def close_as(lottery, witnessed, without=(), reason=None):
    return recovery.close_as_witnessed(lottery.books, 1, witnessed, "test", list(without), reason)


@pytest.mark.parametrize("has_stirred", [False, True])
def test_a_terminal_with_an_old_disk_fetches_its_events_back(lottery, has_stirred):
    (bar,) = lottery.terminals("bar")
    first, disk = bar.sells(), bar.copy_of_disk()
    second = bar.sells()
    bar.syncs().gets_disk(disk)
    for _ in range(9 * has_stirred):
        bar.ledger.record(SalesPaused(), "test")
    third = bar.syncs().sells()
    assert bar.numbers == [first.number, second.number, third.number]
    assert (lottery.closes(), lottery.drawing().tickets) == ([], 3)
    assert lottery.alerts("bar") == [Alert.RESTORED]


def test_a_terminal_restored_from_a_backup_sells_nothing_until_it_has_asked(lottery, tmp_path):
    (bar,) = lottery.terminals("bar")
    back_up(bar.ledger, tmp_path / "backup.db")
    paper = bar.sells()
    bar.syncs().ledger.close()
    remove(bar.paths.database.parent, "ledger.db*", "ledger.jsonl")
    with prepared(bar.paths, tmp_path / "backup.db", None) as restoration:
        restoration.put_in_place(lottery.now, "test")
    bar.restarts()
    for attempt in (bar.sells, lambda: pausing.resume(bar.ledger, "test")):
        with pytest.raises(Refused, match="until the office has given back"):
            attempt()
    assert bar.syncs().numbers == [paper.number]
    bar.sells()


def test_an_old_disk_doesnt_part_from_a_mirrors_copy_that_has_more(lottery, tmp_path):
    (bar,) = lottery.terminals("bar")
    disk, paper = bar.copy_of_disk(), bar.sells()
    shutil.copy(bar.paths.mirror, tmp_path)
    bar.paths = LedgerPaths(bar.paths.database, tmp_path)
    with pytest.raises(LedgerFault, match="its mirror's copy has"):
        bar.gets_disk(disk).syncs()
    with prepared(bar.paths, None, None) as restoration:
        restoration.put_in_place(lottery.now, "test")
    bar.syncs()
    assert lottery.checks(paper).ticket.ruling is None


@pytest.mark.parametrize("has_heard", [False, True])
def test_a_clone_is_set_aside_and_both_are_stopped(lottery, has_heard):
    bar, shop = lottery.terminals("bar", "shop")
    clone = lottery.new_terminal("bar").gets_disk(bar.copy_of_disk())
    if has_heard:
        clone.syncs()
        bar.syncs()
    first, second, mistake = bar.sells_row(1, 2), clone.sells_row(1, 2), clone.sells()
    clone.voids(mistake)
    bar.syncs(), clone.syncs(), bar.syncs()
    clone.restarts()
    clone.syncs()
    assert lottery.member("bar").state is MemberState.CLONED
    assert Alert.CLONED in lottery.alerts("bar")
    for terminal in (bar, clone):
        with pytest.raises(Refused, match="two different records"):
            terminal.sells()
    assert lottery.closes() == []
    lottery.draws(1, 2)
    with pytest.raises(Refused, match="can pay nothing"):
        clone.pays(first)
    assert (shop.pays(first), shop.pays(second), shop.checks(mistake).owed) == (1000_00, 200, 0)
    assert lottery.books.row("SELECT count(*) FROM strays") == (2,)


def test_a_stopped_terminal_sells_again_with_a_new_token(lottery):
    (bar,) = lottery.terminals("bar")
    disk, first = bar.copy_of_disk(), bar.sells()
    bar.syncs().gets_disk(disk)
    second = bar.sells()
    third = bar.joins().sells() if bar.syncs() else None
    with pytest.raises(Refused, match="is closed"):
        bar.voids(second)
    assert lottery.closes() == []
    found = [lottery.checks(paper).ticket.ruling for paper in (first, second, third)]
    assert found == [None, Ruling.CLONE, None]
    assert Alert.PART_DIFFERS not in lottery.alerts("bar")


def test_an_office_restored_from_its_mirror_is_whole_but_frozen(lottery):
    bar, shop = lottery.terminals("bar", "shop")
    paid, unpaid = bar.sells_row(1, 2), shop.sells_row(1, 2)
    lottery.closes()
    lottery.draws(1, 2)
    lottery.pays(paid)
    lottery.loses_its_disk()
    later = bar.syncs().sells()
    bar.syncs()
    assert lottery.checks(later).ticket.drawing == 2
    attempts = (
        lambda: bar.pays(unpaid),
        lambda: lottery.draws(3, 4, reason="Misread"),
        lambda: lottery.terminals("foyer"),
    )
    for attempt in attempts:
        with pytest.raises(Refused, match="office resume"):
            attempt()
    assert resume(lottery) == []
    assert bar.pays(unpaid) == 500_00
    with pytest.raises(Refused, match="already paid"):
        bar.pays(paid)


def test_terminals_send_again_what_a_backup_lacks(lottery):
    bar, shop = lottery.terminals("bar", "shop")
    backup = lottery.backs_up()
    bar.sells(), shop.voids(shop.sells())
    lottery.all_sync()
    lottery.loses_its_disk(backup)
    bar.syncs().sells()
    with pytest.raises(Refused, match="Not every terminal has called"):
        resume(lottery)
    lottery.all_sync()
    assert resume(lottery) == []
    assert (lottery.closes(), lottery.drawing().tickets, lottery.drawing().voids) == ([], 3, 1)
    assert lottery.alerts("bar") == []


def test_a_terminal_that_the_backup_lacks_joins_again_and_loses_nothing(lottery):
    lottery.terminals("bar")
    backup = lottery.backs_up()
    (shop,) = lottery.terminals("shop")
    paper = shop.sells()
    lottery.loses_its_disk(backup)
    with pytest.raises(ShutOut, match="doesn't know this terminal"):
        shop.syncs()
    resume(lottery, on_sale=1)
    shop.joins().sells()
    assert (lottery.closes(), lottery.checks(paper).ticket.ruling) == ([], None)


def loses_a_draw(lottery, thief_is_missing):
    bar, thief = lottery.terminals("bar", "thief")
    backup = lottery.backs_up()
    winner = bar.sells_row(1, 2)
    thief.sells()
    lottery.all_sync()
    thief.wire.is_cut = thief_is_missing
    if lottery.terms.schedule:
        lottery.go_to("2027-03-01 20:50")
        bar.syncs()
        lottery.go_to("2027-03-01 21:00") if thief_is_missing else thief.syncs()
        lottery.go_to("2027-03-01 21:30")
    else:
        lottery.closes(**{"without": ["thief"], "reason": "Gone"} if thief_is_missing else {})
    lottery.draws(1, 2)
    bar.pays(winner)
    witnessed = Witnessed(drawings.find_drawing(bar.syncs().ledger, 1).seal)
    listed = Witnessed(witnessed.seal, parts.parts_of(lottery.books, 1))
    lottery.loses_its_disk(backup)
    forged = thief.forges([1, 2])
    lottery.everyone.remove(thief)
    thief.regains_network(), bar.syncs(), thief.ledger.close()
    if not lottery.terms.schedule:
        with pytest.raises(Refused, match="Terminals have closed a drawing"):
            resume(lottery)
    assert resume(lottery, None if lottery.terms.schedule else 2) == [1]
    with pytest.raises(Refused, match="only what matches its seal"):
        lottery.closes()
    return bar, winner, forged, witnessed, listed


@pytest.mark.parametrize("drawing", [{}, WEEKLY])
@pytest.mark.parametrize("thief_is_missing", [False, True])
def test_after_a_lost_draw_only_what_matches_its_seal_counts(
    open_lottery, drawing, thief_is_missing
):
    lottery = open_lottery(drawing=drawing)
    bar, winner, forged, witnessed, listed = loses_a_draw(lottery, thief_is_missing)
    assert Alert.AHEAD in lottery.alerts("bar")
    if thief_is_missing:
        with pytest.raises(Refused, match="doesn't give that seal"):
            close_as(lottery, witnessed)
    assert close_as(lottery, listed if thief_is_missing else witnessed).seal == witnessed.seal
    lottery.draws(1, 2)
    assert (lottery.checks(forged).prize, lottery.checks(winner).prize > 0) == (None, True)
    with pytest.raises(Refused, match="Only a manager"):
        bar.pays(winner)
    assert bar.syncs().sells().drawing == 2


def test_a_list_of_parts_must_give_the_seal_and_be_met(lottery):
    _, winner, _, _, listed = loses_a_draw(lottery, thief_is_missing=True)
    altered = [listed.parts[0], listed.parts[1]._replace(digest="00")]
    with pytest.raises(Refused, match="don't give that seal"):
        close_as(lottery, Witnessed(listed.seal, altered))
    from kiosk.lottery.seal import over_parts

    unmet = Witnessed(over_parts(lottery.drawing().digest, altered), altered)
    with pytest.raises(Refused, match="What thief sent is not what the seal holds"):
        close_as(lottery, unmet)
    assert close_as(lottery, unmet, ["thief"], "Its records are gone").tickets == 1
    assert lottery.checks(winner).ticket.ruling is None


def test_with_the_seal_lost_too_everything_sent_again_is_refunded(lottery):
    _, winner, forged, _, _ = loses_a_draw(lottery, thief_is_missing=True)
    assert close_as(lottery, None).tickets == 0
    assert [lottery.checks(paper).refund for paper in (winner, forged)] == [200, 200]


def test_an_office_and_a_terminal_dont_take_each_others_records(lottery):
    (bar,) = lottery.terminals("bar")
    elsewhere = lottery.folder / "elsewhere" / "any.db"
    for is_office, mirror in ((True, bar.paths.mirror), (False, lottery.paths.mirror)):
        with pytest.raises(Refused, match="can't go here"):
            prepared(LedgerPaths(elsewhere, is_office=is_office), mirror, None).__enter__()
