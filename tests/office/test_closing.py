import json
from datetime import datetime
from hashlib import sha256

import pytest

from kiosk.errors import Refused, UsageError
from kiosk.ledger import drawings
from kiosk.ledger.office import admission, closing, parts
from kiosk.ledger.office.events import Ruling
from kiosk.ledger.office.fleet import terminal_reports
from kiosk.ledger.office.payouts import NotReceived
from kiosk.ledger.report import report_on
from kiosk.ledger.states import State
from tests.support.lottery import WEEKLY


@pytest.fixture
def weekly(open_lottery):
    return open_lottery(drawing=WEEKLY)


def postpone(lottery, until):
    closing.postpone(lottery.books, 1, datetime.fromisoformat(until).astimezone(), "Storm", "test")


def test_a_pot_is_shared_between_terminals(lottery):
    bar, shop = lottery.terminals("bar", "shop")
    shop.loses_network()
    tickets = [bar.sells_row(1, 2), shop.sells_row(1, 2)]
    assert lottery.closes() == ["shop"]
    with pytest.raises(Refused, match="Drawing 1 is waiting for shop, last heard at 09:00"):
        lottery.draws(1, 2)

    shop.regains_network()
    lottery.draws(1, 2)
    assert [bar.checks(ticket).prize for ticket in tickets] == [500_00, 500_00]


def test_the_seal_is_as_the_docs_describe_it(lottery):
    shop, bar, _, foyer = lottery.terminals("shop", "bar", "idle", "foyer")
    bar.voids(bar.sells(2))
    bar.sells(), shop.sells(), foyer.loses_network()
    lottery.closes(without=["foyer"], reason="Flooded")

    def chained(digest, *entries):
        for entry in entries:
            digest = sha256(digest + entry.encode()).digest()
        return digest

    start = chained(b"", f"lottery-kiosk seal 1 drawing 1 {lottery.terms.to_json()}")
    entries = ["seal 2"]
    for terminal, without in ((bar, None), (foyer, "Flooded"), (shop, None)):
        bodies = [json.loads(line)["body"] for line in terminal.paths.mirror.open()]
        words = {"ticket": "ticket {number} {rows} {code_hash}", "void": "void {number}"}
        own = [words[body["kind"]].format(**body) for body in bodies if body["kind"] in words]
        counts = [sum(entry.startswith(kind) for entry in own) for kind in words]
        part = [terminal.name, lottery.member(terminal.name).id, *counts]
        part += [chained(start, *own).hex(), without]
        entries.append(f"part {json.dumps(part, separators=(',', ':'))}")
    assert lottery.drawing().seal == f"v2:{chained(start, *entries).hex()}"
    assert drawings.find_drawing(bar.syncs().ledger, 1).seal == lottery.drawing().seal


def test_once_its_part_is_sealed_a_terminal_never_sells_or_voids_in_it(weekly):
    bar, _ = weekly.terminals("bar", "shop")
    paper = bar.sells()
    weekly.go_to("2027-03-01 20:45")
    bar.syncs()
    bar.clock.set("2027-03-01 12:00")
    bar.clock.has_sync = True
    bar.reboots()
    assert bar.sells().drawing == 2
    with pytest.raises(Refused, match="drawing 1 is closed"):
        bar.voids(paper)


def test_a_till_with_orders_unsent_is_waited_for_until_its_mirror_is_carried_in(weekly):
    bar, shop = weekly.terminals("bar", "shop")
    shop.loses_network()
    paper = shop.sells()
    weekly.go_to("2027-03-01 20:46")
    weekly.all_sync()
    assert (weekly.waiting_for(), weekly.drawing().seal) == (["shop"], None)
    assert weekly.imports(shop).new == 3
    assert weekly.drawing().seal
    assert weekly.imports(shop).new == 0
    shop.regains_network()
    assert (bar.checks(paper).ticket.ruling, weekly.alerts("shop")) == (None, [])


def test_a_mirror_reads_the_same_however_it_was_saved(lottery):
    (bar,) = lottery.terminals("bar")
    paper, clean = bar.sells(), bar.paths.mirror.read_bytes()
    bar.paths.mirror.write_bytes(b"\xef\xbb\xbf" + clean.replace(b"\n", b"\r\n\r\n") + b'{"orig')
    assert lottery.imports(bar).new == 2
    bar.paths.mirror.write_bytes(clean)
    assert lottery.checks(paper).ticket.state is State.PRINTED


def test_an_edited_or_foreign_mirror_is_refused_whole(open_lottery):
    lottery = open_lottery()
    (bar,), (stranger,) = lottery.terminals("bar"), open_lottery().terminals("bar")
    bar.sells(), bar.sells()
    clean = bar.paths.mirror.read_text()
    bar.paths.mirror.write_text('"cents":100'.join(clean.rsplit('"cents":200', 1)))
    with pytest.raises(Refused, match="see its line 7"):
        lottery.imports(bar)
    with pytest.raises(Refused, match="not the mirror of a terminal of this office"):
        lottery.imports(stranger)
    bar.paths.mirror.write_text(clean)
    assert lottery.drawing().tickets == 0


def test_without_a_terminal_what_it_had_sent_counts_and_the_rest_is_refunded_once(lottery):
    bar, shop = lottery.terminals("bar", "shop")
    sent = shop.sells_row(1, 2)
    shop.syncs().loses_network()
    unsent, mistake = shop.sells_row(1, 2), shop.sells()
    shop.voids(sent), shop.voids(mistake)
    with pytest.raises(UsageError, match="go together"):
        lottery.closes(without=["shop"])
    assert lottery.closes(without=["shop"], reason="No signal") == []
    assert [part.without for part in parts.parts_of(lottery.books, 1)] == ["No signal"]
    lottery.draws(1, 2)
    lottery.wait(100)
    with pytest.raises(NotReceived):
        bar.checks(unsent)

    shop.regains_network()
    assert bar.checks(sent).prize == 1000_00, "a late void doesn't count"
    assert (bar.checks(unsent).prize, bar.checks(unsent).refund) == (None, 200)
    assert bar.pays(unsent) == 200
    for paper, words in ((unsent, "already paid"), (mistake, "is void")):
        with pytest.raises(Refused, match=words):
            shop.pays(paper)
    takings = [(r.taken, r.paid_out) for r in terminal_reports(lottery.books, lottery.now)]
    assert takings == [(0, 200), (200, 0)]
    strays = report_on(lottery.books, 1, lottery.now).strays
    assert (strays.tickets, strays.cents, strays.refunded) == (1, 200, 200)


def test_offline_a_terminal_never_calls_a_late_ticket_a_winner(lottery):
    (bar,) = lottery.terminals("bar")
    counted = bar.sells_row(1, 2)
    bar.syncs().loses_network()
    late = bar.sells_row(1, 2)
    lottery.closes(without=["bar"], reason="No signal")
    lottery.draws(1, 2)
    bar.regains_network()
    bar.loses_network()
    assert [bar.checks(paper).prize for paper in (counted, late)] == [1000_00, None]


def test_at_the_draw_time_the_office_seals_without_whoever_is_missing(weekly):
    bar, thief = weekly.terminals("bar", "thief")
    thief.loses_network()
    bar.sells_row(3, 4)
    weekly.go_to("2027-03-01 20:59:59")
    weekly.all_sync()
    assert not weekly.drawing().seal
    weekly.wait(1)
    assert parts.parts_of(weekly.books, 1)[1].without == closing.MISSING_AT_THE_DRAW
    backdated = thief.forges([1, 2])
    thief.regains_network()
    weekly.draws(1, 2)
    assert (weekly.checks(backdated).ticket.ruling, weekly.drawing().tickets) == (Ruling.LATE, 1)
    weekly.everyone.remove(thief)


def was_down_at_the_draw(lottery):
    (bar,) = lottery.terminals("bar")
    paper = bar.sells_row(1, 2)
    lottery.go_to("2027-03-01 20:00")
    lottery.stops()
    lottery.go_to("2027-03-01 21:00:05")
    lottery.starts()
    later = bar.syncs().sells()
    bar.syncs()
    lottery.wait(60)
    assert (lottery.drawing().seal, lottery.drawing().tickets) == (None, 0)
    assert lottery.checks(later).ticket.drawing == 2, "the next drawing is not held up"
    with pytest.raises(NotReceived):
        lottery.checks(paper)
    return paper


def test_an_office_that_was_down_at_the_draw_refunds_the_rest_once_it_is_closed(weekly):
    paper = was_down_at_the_draw(weekly)
    assert weekly.closes() == []
    assert (weekly.checks(paper).refund, weekly.checks(paper).ticket.state) == (200, State.PRINTED)


def test_an_office_that_was_down_at_the_draw_counts_the_rest_if_that_is_postponed(weekly):
    paper = was_down_at_the_draw(weekly)
    with pytest.raises(UsageError, match="must be after"):
        postpone(weekly, "2027-03-01 21:00:30")
    postpone(weekly, "2027-03-02 21:00")
    assert weekly.drawing().seal
    with pytest.raises(Refused, match="is drawn on Tue 2 Mar"):
        weekly.draws(1, 2)
    with pytest.raises(Refused, match="is sealed"):
        postpone(weekly, "2027-03-03 21:00")
    weekly.go_to("2027-03-02 21:00")
    weekly.draws(1, 2)
    assert weekly.checks(paper).prize == 1000_00


def test_a_postponed_draw_waits_for_a_terminal_and_its_sales_stay_shut(weekly):
    bar, shop = weekly.terminals("bar", "shop")
    shop.loses_network()
    paper = shop.sells()
    weekly.go_to("2027-03-01 20:50")
    postpone(weekly, "2027-03-02 21:00")
    weekly.go_to("2027-03-02 08:00")
    assert (bar.syncs().sells().drawing, weekly.drawing().seal) == (2, None)
    shop.regains_network()
    assert weekly.drawing().seal
    assert weekly.checks(paper).ticket.ruling is None


def test_a_rollover_waits_for_the_seal_of_the_drawing_before(open_lottery):
    lottery = open_lottery(prizes={"2": {"pot": "100.00", "rollover": True}})
    bar, shop = lottery.terminals("bar", "shop")
    shop.loses_network()
    shop.sells_row(3, 4)
    lottery.closes()
    winner = bar.sells_row(1, 2)
    lottery.closes(2, without=["shop"], reason="No signal")
    with pytest.raises(Refused, match="Drawing 1 needs its seal first"):
        lottery.draws(1, 2, drawing=2)
    shop.regains_network()
    lottery.draws(1, 2)
    lottery.draws(1, 2, drawing=2)
    assert lottery.checks(winner).prize == 200_00


def test_closing_twice_doesnt_close_the_next_drawing_too(lottery):
    (bar,) = lottery.terminals("bar")
    bar.sells()
    lottery.closes()
    assert closing.drawing_to_close(lottery.books, None).id == 1
    lottery.draws(1, 2)
    assert closing.drawing_to_close(lottery.books, None).id == 2


def test_a_revoked_terminal_stops_and_its_tickets_so_far_stand(lottery):
    bar, stolen = lottery.terminals("bar", "stolen")
    sent = stolen.sells_row(1, 2)
    unsent = stolen.syncs().sells()
    admission.revoke(lottery.books, "stolen", "Taken in a break-in", "test")
    lottery.imports(stolen)
    assert lottery.closes() == []
    with pytest.raises(Refused, match="shut this terminal out"):
        stolen.sells()
    lottery.draws(1, 2)
    with pytest.raises(Refused, match="revoked"):
        stolen.pays(sent)
    with pytest.raises(Refused, match="Only a manager"):
        bar.pays(unsent)
    assert (bar.pays(sent), lottery.pays(unsent)) == (1000_00, 200)
