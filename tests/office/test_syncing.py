"""Uploads, news, and time offline. Several of these are faults that others' users report."""

import json
from datetime import timedelta

import pytest

from kiosk.errors import Refused
from kiosk.ledger import chain, journal, pausing
from kiosk.ledger.joined.contact import Contact, OutOfTouch
from kiosk.ledger.notices import billboard_for, past_results
from kiosk.ledger.offers import current_offer
from kiosk.ledger.office import admission, intake
from kiosk.ledger.office.fleet import terminal_reports
from kiosk.link.messages import Unavailable
from kiosk.link.sync import Syncer
from kiosk.wording.office import contact_words
from tests.support.lottery import WEEKLY


def billboard_at(terminal):
    ledger = terminal.ledger
    return billboard_for(ledger, current_offer(ledger, terminal.lottery.terms, ledger.now(), False))


def test_the_office_keeps_a_terminals_journal_line_for_line(lottery, monkeypatch):
    monkeypatch.setattr(journal, "PAGE_ROWS", 70)
    (bar,) = lottery.terminals("bar")
    for _ in range(80):
        bar.sells()
    bar.syncs()
    kept = intake.lines_from(lottery.books, lottery.member("bar"), 1)
    assert list(kept) == bar.paths.mirror.read_text().splitlines()
    assert max(map(len, lottery.paths.mirror.read_bytes().splitlines())) < 30_000


def test_a_retry_after_a_time_out_duplicates_nothing(lottery):
    (bar,) = lottery.terminals("bar")
    bar.sells()
    bar.wire.loses_next_answer(to="sync")
    with pytest.raises(Unavailable):
        bar.syncs()
    bar.sells()
    bar.syncs()
    for request in reversed(bar.wire.carried):
        assert lottery.service.answer(*request)[0] == 200
    assert (lottery.drawing().tickets, lottery.drawing().sales, lottery.alerts("bar")) == (
        2,
        400,
        [],
    )


def test_two_uploaders_send_one_queue_while_sales_go_on(lottery):
    (bar,) = lottery.terminals("bar")
    other = Syncer(
        bar.ledger, bar.office.__class__(bar.paths.key, lambda *_: wire), Contact(), dict
    )
    other._health = bar.syncer._health
    wire = bar.wire.__class__(lottery)
    papers = [bar.sells()]

    def meddle(deliver, route):
        if len(papers) < 4:
            papers.append(bar.sells())
            other.exchange()
        return deliver()

    bar.wire.meddle = meddle
    bar.syncs().syncs().syncs()
    assert (lottery.drawing().tickets, bar.backlog, lottery.alerts("bar")) == (4, 0, [])


def test_the_queue_drains_on_reconnecting_and_staff_see_it(lottery):
    (bar,) = lottery.terminals("bar")
    assert contact_words(bar.ledger, bar.contact) == "Office in touch"
    bar.loses_network()
    lottery.wait(3600)
    bar.sells()
    with pytest.raises(Unavailable):
        bar.syncs()
    assert contact_words(bar.ledger, bar.contact) == (
        "Office last heard Mon 1 Mar 09:00, 2 records to send"
    )
    assert [r.state for r in terminal_reports(lottery.books, lottery.now)] == ["silent"]
    bar.regains_network()
    (report,) = terminal_reports(lottery.books, lottery.now)
    assert (report.state, report.sighting.health.backlog, report.taken) == ("active", 0, 200)


def test_the_offices_log_follows_a_terminals_trouble_and_its_silence(lottery, caplog):
    (bar,) = lottery.terminals("bar")
    caplog.set_level("INFO")
    caplog.clear()
    sound = bar.syncer._health
    bar.syncer._health = lambda: sound().model_copy(update={"trouble": "Out of\npaper"})
    bar.syncs().syncs()
    for _ in range(5):
        lottery.wait(20)
    bar.syncer._health = sound
    bar.syncs()
    assert caplog.messages == [
        *("Terminal bar: Out of?paper", "Terminal bar has fallen silent"),
        *("Terminal bar is back", "Terminal bar: Its trouble is over."),
    ]


def test_an_idle_exchange_writes_nothing(lottery):
    (bar,) = lottery.terminals("bar")
    before = journal.last_line(bar.ledger), journal.last_line(lottery.books)
    for _ in range(20):
        lottery.wait(60)
        bar.syncs()
    assert (journal.last_line(bar.ledger), journal.last_line(lottery.books)) == before


def test_no_other_terminals_ticket_comes_down(lottery):
    bar, shop = lottery.terminals("bar", "shop")
    paper, heard = shop.sells_row(1, 2), []
    bar.wire.meddle = lambda deliver, route: heard.append(deliver()) or heard[-1]
    lottery.closes()
    lottery.draws(1, 2)
    bar.syncs()
    sold = next(
        e for e in map(json.loads, shop.paths.mirror.open()) if e["body"]["kind"] == "ticket"
    )
    assert b"1000" in b"".join(body for _, body in heard)
    for telltale in (sold["body"]["code_hash"], str(paper.number), "shop"):
        assert not any(telltale.encode() in body for _, body in heard)


def test_a_terminal_shows_the_whole_lotterys_jackpot_and_results(open_lottery):
    lottery = open_lottery(prizes={"2": {"pot": "50%", "rollover": True}})
    bar, shop = lottery.terminals("bar", "shop")
    for _ in range(3):
        shop.sells_row(3, 4)
    shop.syncs()
    bar.syncer.exchange(record_contact=True)
    assert billboard_at(bar).jackpot.cents == 300
    lottery.closes()
    lottery.draws(1, 2)
    (new,) = lottery.terminals("new")
    for terminal in (bar.syncs(), new):
        assert (billboard_at(terminal).offer.drawing, billboard_at(terminal).jackpot.cents) == (
            2,
            300,
        )
    lottery.draws(3, 4, reason="Typed wrongly")
    ((_, result),) = past_results(bar.syncs().ledger)
    assert (result.revision, result.payout.total, billboard_at(bar).jackpot.cents) == (2, 300, 0)


def test_offline_a_terminal_promises_no_rollover_that_may_have_been_won(open_lottery):
    prizes = {"2": {"pot": "100.00", "rollover": True}}
    lottery = open_lottery(prizes=prizes, drawing={"schedule": "*-*-* 21:00"}, offline_hours=48)
    bar, shop = lottery.terminals("bar", "shop")
    shop.sells_row(3, 4)
    shop.syncs()
    lottery.go_to("2027-03-01 21:00")
    lottery.draws(1, 2)
    assert billboard_at(bar.syncs()).jackpot.cents == 200_00
    lottery.go_to("2027-03-02 22:00")
    assert (billboard_at(bar).jackpot.cents, billboard_at(bar).jackpot.may_be_more) == (
        100_00,
        True,
    )


def test_much_news_comes_in_several_answers(open_lottery):
    lottery = open_lottery(drawing={"schedule": "hourly"})
    (bar,) = lottery.terminals("bar")
    lottery.wait(30 * 3600)
    assert bar.syncs().sells().drawing == 31


@pytest.mark.parametrize("restarts", [False, True])
def test_a_terminal_sells_for_its_offline_hours_and_no_longer(open_lottery, restarts):
    lottery = open_lottery(offline_hours=8)
    (bar,) = lottery.terminals("bar")
    lottery.wait(3600)
    bar.syncs().loses_network()
    lottery.all_sync()
    lottery.wait(8 * 3600 - 60)
    if restarts:
        bar.reboots()
    bar.sells()
    lottery.wait(60)
    with pytest.raises(OutOfTouch, match="for 8 hours"):
        bar.sells()
    bar.regains_network()
    bar.sells()


def test_with_no_offline_hours_it_sells_only_while_in_touch(open_lottery):
    lottery = open_lottery(offline_hours=0)
    (bar,) = lottery.terminals("bar")
    bar.sells()
    lottery.wait(31)
    with pytest.raises(OutOfTouch):
        bar.sells()
    bar.syncs().sells()
    bar.loses_network()
    lottery.all_sync()
    with pytest.raises(OutOfTouch, match="only while it is in touch"):
        bar.sells()


def test_putting_the_clock_back_buys_no_time_offline(open_lottery):
    lottery = open_lottery(offline_hours=1)
    (bar,) = lottery.terminals("bar")
    lottery.wait(7200)
    bar.clock.set("2027-03-01 09:01")
    with pytest.raises(OutOfTouch):
        bar.sells()
    bar.clock.has_battery = False  # so it wakes at the time when it was switched off
    bar.reboots()
    with pytest.raises(Refused, match="clock may be wrong"):
        bar.sells()


@pytest.mark.parametrize("hours", [-500_000, -3, 3, 50_000])
def test_a_wrong_clock_neither_stops_an_upload_nor_moves_the_cutoff(open_lottery, hours):
    lottery = open_lottery(drawing=WEEKLY)
    bar = lottery.new_terminal("bar")
    bar.clock.set(lottery.now + timedelta(hours=hours))
    bar.joins()
    lottery.go_to("2027-03-01 20:44:55")
    paper = bar.sells()
    lottery.go_to("2027-03-01 20:45")
    with pytest.raises(Refused, match="Sales reopen"):
        bar.sells()
    bar.syncs()
    assert (lottery.checks(paper).ticket.issued_at.hour, lottery.drawing().tickets) == (20, 1)
    assert lottery.drawing().seal


def test_offline_it_goes_on_into_the_drawing_that_was_announced_early(open_lottery):
    lottery = open_lottery(drawing={"schedule": "*-*-* 21:00"}, offline_hours=100)
    (bar,) = lottery.terminals("bar")
    bar.loses_network()
    lottery.go_to("2027-03-01 21:00")
    assert bar.sells().drawing == 2
    lottery.go_to("2027-03-02 21:00")
    with pytest.raises(Refused, match="no further drawing"):
        bar.sells()


def test_new_terms_begin_with_the_next_drawing_to_be_announced(lottery):
    lottery.starts(sales={"row_price": "3.00"})
    (bar,) = lottery.terminals("bar")
    lottery.starts(sales={"row_price": "5.00"})
    assert bar.syncs().sells().cents == 300
    lottery.closes()
    assert bar.sells().cents == 500


def test_a_mistyped_schedule_can_be_put_right(open_lottery):
    lottery = open_lottery(drawing={"schedule": "2072-03-01 21:00"})
    (bar,) = lottery.terminals("bar")
    lottery.starts(drawing=WEEKLY)
    lottery.closes()
    lottery.wait(1)
    assert str(lottery.drawing(bar.syncs().sells().drawing).draw_at) == "2027-03-01 21:00:00+00:00"


def test_the_office_pauses_all_terminals_or_one(lottery):
    bar, shop = lottery.terminals("bar", "shop")
    admission.set_paused(lottery.books, "bar", True, "test")
    pausing.resume(bar.syncs().ledger, "its own staff")
    shop.syncs().sells()
    with pytest.raises(Refused, match="office has paused"):
        bar.sells()
    admission.set_paused(lottery.books, "bar", False, "test")
    bar.syncs().sells()
    pausing.pause(lottery.books, "test")
    with pytest.raises(Refused, match="office has paused"):
        shop.syncs().sells()


def test_an_office_that_doubts_its_clock_sells_and_seals_nothing(open_lottery):
    lottery = open_lottery(drawing=WEEKLY)
    (bar,) = lottery.terminals("bar")
    paper = bar.sells()
    lottery.clock.has_battery = False
    lottery.clock.set("2027-03-01 20:50")
    with pytest.raises(Refused, match="office's clock"):
        bar.syncs().sells()
    lottery.wait(5)
    assert (lottery.drawing().tickets, lottery.waiting_for()) == (0, ["bar"])
    lottery.clock.set("2027-03-01 10:00")
    lottery.clock.has_sync = True
    lottery.wait(1)
    assert lottery.checks(paper).ticket.ruling is None
    assert bar.syncs().sells().drawing == 1
    assert not any(chain.parse(line).body.kind == "part" for line in bar.paths.mirror.open())
