import sqlite3

import pytest

from kiosk.errors import Refused, UsageError
from kiosk.ledger import claims, drawings, proposals, tickets
from kiosk.ledger.joined import membership
from kiosk.ledger.office import admission, members
from kiosk.ledger.office.events import MemberState
from kiosk.ledger.sales import Order, issue
from kiosk.link.keys import Key
from kiosk.link.messages import ShutOut, Unavailable
from kiosk.lottery import lanes
from kiosk.lottery.numbers import FIRST_SEED, LAST_SEED, seed_and_draws
from kiosk.lottery.prizes import Balls
from kiosk.lottery.terms import Prize, Terms
from tests.support.lottery import WEEKLY


def test_a_terminal_sells_at_once_under_the_offices_terms(lottery):
    (bar,) = lottery.terminals("bar")
    paper = bar.sells(draws=3)
    bar.syncs()
    verdict = lottery.checks(paper)
    assert (verdict.ticket.terminal, verdict.ticket.cents, verdict.terms.game) == (
        "bar",
        600,
        "2 of 6",
    )


def test_a_token_works_once(lottery):
    token = lottery.token_for("bar")
    lottery.new_terminal("bar").joins(token)
    with pytest.raises(Refused, match="has been used"):
        lottery.new_terminal("thief").joins(token)
    assert lottery.member("bar").state is MemberState.ACTIVE


def test_a_token_lasts_a_day_and_a_newer_one_ends_it(lottery):
    bar, old, token = (
        lottery.new_terminal("bar"),
        lottery.token_for("Bar"),
        lottery.token_for("bar"),
    )
    with pytest.raises(Refused, match="has made a newer one"):
        bar.joins(old)
    lottery.wait(86_401)
    with pytest.raises(Refused, match="expired"):
        bar.joins(token)


def test_joining_can_be_tried_again_after_a_lost_answer(lottery):
    bar, token = lottery.new_terminal("bar"), lottery.token_for("bar")
    bar.wire.loses_next_answer(to="join")
    with pytest.raises(Unavailable):
        bar.joins(token)
    bar.restarts()
    bar.joins(token).sells()
    assert len(members.select(lottery.books, "")) == 1


def test_a_bad_token_costs_a_terminal_nothing(lottery):
    (bar,) = lottery.terminals("bar")
    with pytest.raises(Refused):
        bar.joins(lottery.token_for("x").model_copy(update={"secret": "0" * 32}))
    bar.sells()
    assert bar.syncs().backlog == 0


def test_a_new_token_for_a_sound_terminal_changes_only_its_address(lottery):
    (bar,) = lottery.terminals("bar")
    before, paper = lottery.member("bar").id, bar.sells()
    bar.joins(lottery.token_for("bar").model_copy(update={"url": "https://moved"}))
    assert (lottery.member("bar").id, Key.load(bar.paths.key).url) == (before, "https://moved")
    assert not lottery.checks(paper).ticket.ruling


def test_a_token_survives_mail_but_not_a_slip(lottery):
    key = lottery.token_for("bar")
    token = key.as_token()
    assert Key.from_token(f'"{token[:60]}\r\n {token[60:].upper()}"\n') == key
    for spoilt in ("", token[:-3], token[:-20] + "a" * 20, "é" * 100, token * 1000):
        with pytest.raises(UsageError, match="not a whole token"):
            Key.from_token(spoilt)


@pytest.mark.parametrize("name", ["", " ", "x" * 17, "a\nb", "\x1b[2J", "\udcff"])
def test_a_name_must_fit_a_ticket(lottery, name):
    with pytest.raises(UsageError, match="1 to 16 plain"):
        lottery.token_for(name)


def test_a_dummy_printer_joins_only_a_demo(open_lottery):
    real = open_lottery()
    bar, token = real.new_terminal("bar"), real.token_for("bar")
    with pytest.raises(Refused, match="only a demo office"):
        bar.joins(token, is_demo=True)
    bar.joins(token)
    demo = open_lottery(is_demo=True).new_terminal("bar").joins(is_demo=True)
    assert membership.membership(demo.ledger).is_demo


def test_a_real_office_never_becomes_a_demo(lottery):
    lottery.terminals("bar")
    lottery._terms["is_demo"] = True
    with pytest.raises(Refused, match="This office is real"):
        lottery.starts()


def test_a_ledger_belongs_to_one_lottery(open_lottery):
    (bar,), other = open_lottery().terminals("bar"), open_lottery()
    bar.wire.lottery = other
    with pytest.raises(Refused, match="another office's lottery"):
        bar.joins(other.token_for("bar"))


def sell_alone(terminal, terms, code):
    terminal.ledger.prove_usable()
    code_hash, _ = tickets.hash_code(terminal.ledger, code)
    ticket, _ = issue(terminal.ledger, Order(1, terms, "test"), FIRST_SEED, code_hash, "T1", False)
    return ticket


def test_earlier_tickets_stay_checkable_and_payable_where_they_were_sold(lottery):
    bar, token = lottery.new_terminal("bar"), lottery.token_for("bar")
    terms = Terms(9, 3, 100, prizes=(Prize(3, 7000, shared=True, rolls_over=True),))
    codes = ["1" * 16, "2" * 16]
    old = sell_alone(bar, terms, codes[0])
    with pytest.raises(Refused, match="Drawing 1 is still open here"):
        bar.joins(token)
    drawings.close_drawing(bar.ledger, "test")
    winner = sell_alone(bar, terms, codes[1])
    drawings.close_drawing(bar.ledger, "test")
    new = bar.joins(token).sells()
    loser = set(range(1, 10)) - set(old.rows[0])
    for drawing, balls in ((-1, list(loser)[:3]), (-2, winner.rows[0])):
        proposal = proposals.propose_result(bar.ledger, drawing, Balls(frozenset(balls)), None)
        proposals.record_result(bar.ledger, proposal, "test")

    bar.loses_network()
    assert bar.pays(new.__class__(winner.number, codes[1], 2, 100)) == 140_00
    bar.regains_network()
    assert (new.drawing, lottery.drawing().tickets, lottery.alerts("bar")) == (1, 1, [])
    with pytest.raises(tickets.UnknownTicket):
        claims.check(lottery.books, codes[1])


def test_a_code_hashed_before_joining_is_not_sold_after_it(lottery):
    bar = lottery.new_terminal("bar")
    bar.ledger.prove_usable()
    code_hash, member = tickets.hash_code(bar.ledger, "1" * 16)
    bar.joins()
    with pytest.raises(Refused, match="just joined"):
        issue(bar.ledger, Order(1, lottery.terms, "test"), FIRST_SEED, code_hash, "", False, member)


def test_a_terminal_neither_closes_nor_draws(lottery):
    (bar,) = lottery.terminals("bar")
    bar.sells()
    with pytest.raises(Refused, match="only the office"):
        drawings.close_drawing(bar.ledger, "test")
    lottery.closes()
    with pytest.raises(Refused, match="only the office"):
        proposals.propose_result(bar.syncs().ledger, 1, Balls(frozenset({1, 2})), None)


def test_a_replacement_takes_the_name_and_the_dead_ones_mirror_still_counts(lottery):
    (dead,) = lottery.terminals("bar")
    unsent = dead.sells()
    (new,) = lottery.terminals("BAR")
    with pytest.raises(ShutOut, match="replaced"):
        dead.syncs()
    assert lottery.imports(dead).new
    papers = [unsent, new.sells()]
    assert lottery.closes() == []
    assert [lottery.checks(paper).ticket.ruling for paper in papers] == [None, None]
    assert lottery.drawing().tickets == 2


def test_a_terminal_that_joins_in_the_break_is_not_waited_for(open_lottery):
    lottery = open_lottery(drawing=WEEKLY)
    lottery.terminals("bar")
    lottery.go_to("2027-03-01 20:50")
    (late,) = lottery.terminals("late")
    assert lottery.waiting_for() == ["bar"]
    with pytest.raises(Refused, match="Sales reopen"):
        late.sells()
    lottery.go_to("2027-03-01 21:00")
    assert late.sells().drawing == 2


def test_lanes_share_out_every_seed():
    assert (
        sum(len(lanes.seeds_in(lane)) for lane in range(lanes.LANES)) == LAST_SEED - FIRST_SEED + 1
    )
    for lane in (0, 1, 2559, 2560, lanes.LANES - 1):
        seeds = lanes.seeds_in(lane)
        assert FIRST_SEED <= seeds[0] < seeds[-1] <= LAST_SEED
        assert lanes.lane_of(seeds[0]) == lanes.lane_of(seeds[-1]) == lane


def test_a_sale_picks_again_and_a_half_used_lane_brings_another(lottery, monkeypatch):
    monkeypatch.setattr(membership, "seeds_in", lambda lane: lanes.seeds_in(lane)[:8])
    monkeypatch.setattr(admission, "SEEDS_IN_A_LANE", 8)
    (bar,) = lottery.terminals("bar")
    for _ in range(8):
        bar.sells()
    with pytest.raises(Refused, match="no ticket numbers left"):
        bar.sells()
    for _ in range(12):
        bar.syncs().sells()
    seeds = [seed_and_draws(number)[0] for number in bar.syncs().numbers]
    assert len(set(seeds)) == lottery.drawing().tickets == 20
    assert len({lanes.lane_of(seed) for seed in seeds}) >= 3


def test_a_lane_is_never_given_out_again(lottery, monkeypatch):
    monkeypatch.setattr(admission, "LANES", 2)
    lottery.terminals("bar", "shop")
    admission.revoke(lottery.books, "bar", "Stolen", "test")
    with pytest.raises(Refused, match="lanes have been given out"):
        lottery.terminals("foyer")


def test_no_secret_is_in_a_mirror_or_a_backup(lottery):
    token = lottery.token_for("bar")
    bar = lottery.new_terminal("bar").joins(token)
    paper, credential = bar.sells(), Key.load(bar.paths.key).secret
    bar.syncs()
    dump = "".join(sqlite3.connect(lottery.backs_up()).iterdump())
    kept = dump + lottery.paths.mirror.read_text() + bar.paths.mirror.read_text()
    assert str(paper.number) in dump
    assert not any(secret in kept for secret in (token.secret, credential, paper.code))
    assert bar.paths.key.stat().st_mode & 0o777 == 0o600
