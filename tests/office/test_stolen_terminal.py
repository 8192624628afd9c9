"""Whatever a terminal sends, it can add only its own events, and blocks nothing."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kiosk.errors import Refused
from kiosk.ledger import chain, journal, results, tickets
from kiosk.ledger.audit.replay import audit
from kiosk.ledger.office import intake, judge, members, programme
from kiosk.ledger.office.events import Alert, Ruling
from kiosk.link.keys import Key
from kiosk.link.messages import SyncRequest
from kiosk.lottery.numbers import rows_of, ticket_number
from kiosk.lottery.seal import rows_as_json
from tests.support.books import chained


class Thief:
    """Has a terminal's credential and its journal, and writes what it likes."""

    def __init__(self, lottery):
        self.lottery = lottery
        (self.terminal,) = lottery.terminals("stolen")
        lottery.everyone.remove(self.terminal)
        self.credential = Key.load(self.terminal.paths.key).secret
        self.events = list(map(json.loads, self.terminal.paths.mirror.open()))

    def ticket(self, **changes):
        """The body of a sound one, unless it is changed."""
        self.paper = self.terminal.forges()
        return json.loads(journal.last_line(self.terminal.ledger))["body"] | changes

    def sends(self, *bodies, spoil=lambda lines: lines, **fields):
        self.events += [self.events[0] | {"body": body} | fields for body in bodies]
        return self.sends_lines(spoil(chained(self.events)[-len(bodies) :]))

    def sends_lines(self, lines):
        head = self.lottery.member("stolen").head
        request = {"last_seq": 0, "news_after": {}, "health": None, "lines": lines}
        status, answer = self.asks("sync", request | {"after": head.model_dump()})
        assert status != 200 or answer["head"]["seq"] == head.seq + len(lines), "nothing blocks"
        return status

    def asks(self, route, request):
        body = request if isinstance(request, bytes) else json.dumps(request).encode()
        status, answer = self.lottery.service.answer(route, self.credential, body)
        return status, json.loads(answer)


@pytest.fixture
def thief(lottery):
    thief = Thief(lottery)
    yield thief
    thief.terminal.ledger.close()


def rulings(lottery):
    return [stray.ruling for stray in tickets.every_stray(lottery.books)]


@pytest.mark.parametrize(
    ("changes", "ruling"),
    [
        ({"rows": "[[1,2],[1,3],[1,4]]"}, Ruling.WRONG_ROWS),
        ({"rows": "\x00'; DROP TABLE tickets"}, Ruling.WRONG_ROWS),
        ({"cents": 1}, Ruling.WRONG_PRICE),
        ({"cents": 10**18}, Ruling.WRONG_PRICE),
    ],
)
def test_a_ticket_that_breaks_a_rule_is_kept_but_not_counted(lottery, thief, changes, ruling):
    (bar,) = lottery.terminals("bar")
    bad, paper = thief.ticket(**changes), thief.paper
    thief.sends(bad, thief.ticket())
    assert (rulings(lottery), lottery.drawing().tickets) == ([ruling], 1)
    assert lottery.alerts("stolen") == [Alert.RULE_BROKEN]
    with pytest.raises(Refused, match="Only a manager"):
        bar.pays(paper)
    assert lottery.pays(paper) <= 200


def test_it_can_neither_take_nor_void_anothers_ticket(lottery, thief):
    (bar,) = lottery.terminals("bar")
    sold = bar.sells(ending=None)
    bar.syncs()
    next_up = ticket_number(sold.number // 10 + 16_384, 1)
    thief.sends(
        thief.ticket(number=next_up, rows=rows_as_json(rows_of(next_up, 6, 2))),
        {
            "kind": "void",
            "number": sold.number,
            "drawing": 1,
            "reason": "",
            "cents": 200,
            "refund": "money",
        },
        {"kind": "print", "number": sold.number, "state": "unconfirmed"},
    )
    assert rulings(lottery) == [Ruling.WRONG_LANE]
    assert lottery.checks(sold).ticket.state == "printing"


def test_it_cant_sell_a_seed_twice_or_after_its_own_seal(lottery, thief):
    first = thief.ticket()
    sealed = {"kind": "part", "drawing": 1, "digest": "00"}
    thief.sends(first, first | {"code_hash": "00"}, sealed, thief.ticket())
    assert rulings(lottery) == [Ruling.SEED_REUSED, Ruling.AFTER_OWN_SEAL]
    assert set(lottery.alerts("stolen")) == {Alert.RULE_BROKEN, Alert.PART_DIFFERS}


def test_it_cant_set_terms_or_results_or_record_a_payment(lottery, thief):
    (bar,) = lottery.terminals("bar")
    paper, terms = bar.sells_row(1, 2), programme.terms_set(lottery.books)
    bar.syncs()
    thief.sends(
        terms.model_dump(mode="json") | {"offline_hours": 9},
        {"kind": "opened", "drawing": 2, "terms": terms.terms},
        {"kind": "closed", "drawing": 1, "seal": "v2:00"},
        {
            "kind": "result",
            "drawing": 1,
            "revision": 1,
            "numbers": [1, 2],
            "tally": [0, 0, 1],
            "reason": None,
        },
        {
            "kind": "paid",
            "payment": "00",
            "number": paper.number,
            "drawing": 1,
            "revision": 1,
            "cents": 5,
            "reason": None,
        },
        {"kind": "member", "member": lottery.member("bar").id, "state": "revoked"},
        {"kind": "paused"},
    )
    assert programme.terms_set(lottery.books) == terms
    assert (lottery.drawing().seal, results.results_of(lottery.books, lottery.drawing())) == (
        None,
        [],
    )
    assert (lottery.checks(paper).ticket.paid, bar.syncs().sells().drawing) == (None, 1)


def test_a_hash_or_a_number_is_no_claim(lottery, thief):
    sold = thief.ticket()
    thief.sends(sold)
    for code in (sold["code_hash"], str(sold["number"]), None):
        status, answer = thief.asks("check", {"code": code, "number": sold["number"]})
        assert (status, answer["error"]) == (400, "bad_request")
    assert thief.asks("check", {"code": "0" * 16, "number": sold["number"]})[0] == 404


def test_it_gets_back_only_its_own_events(lottery, thief):
    lottery.terminals("bar")[0].sells()
    lottery.all_sync()
    _, answer = thief.asks("events", {"first": 1, "count": 1000})
    assert {chain.parse(line).origin for line in answer["lines"]} == {thief.events[0]["origin"]}


def test_its_word_that_it_paid_leaves_the_prize_to_a_manager(lottery, thief):
    (bar,) = lottery.terminals("bar")
    winner = bar.sells_row(1, 2)
    lottery.closes(without=["stolen"], reason="Gone")
    lottery.draws(1, 2)
    thief.sends({"kind": "handed_over", "payment": "00", "number": winner.number, "cents": 9})
    with pytest.raises(Refused, match="Only a manager"):
        bar.pays(winner)
    with pytest.raises(Refused, match=r"stolen says that it paid 0\.09"):
        lottery.pays(winner)
    assert lottery.pays(winner, "That terminal was stolen") == 1000_00


def test_one_bad_record_doesnt_stop_those_behind_it(lottery, thief):
    def spoil(lines):
        return [
            lines[0].replace("thief", "other").replace('"kiosk"', '"x"'),
            lines[1],
            "\x00é",
            *lines[3:],
        ]

    thief.sends(*(thief.ticket() for _ in range(4)), spoil=spoil)
    thief.sends(thief.ticket(), at="2027-13-45T99:00:00+00:00")
    thief.sends(thief.ticket(number=1), thief.ticket(drawing=0), {"kind": "new"}, thief.ticket())
    assert (lottery.drawing().tickets, rulings(lottery)) == (3, [Ruling.BROKEN_CHAIN])
    assert "\x00é" in intake.lines_from(lottery.books, lottery.member("stolen"), 1)


def test_what_it_writes_stays_text(lottery, thief):
    sold = thief.ticket(terminal="\x1b[2Jbar")
    void = {"kind": "void", "number": sold["number"], "drawing": 1, "cents": 200, "refund": "money"}
    thief.sends(
        sold,
        {"kind": "print", "number": sold["number"], "state": "sent"},
        void | {"reason": "\x00\x1b%s?"},
    )
    ticket = lottery.checks(thief.paper).ticket
    assert (ticket.terminal, ticket.void_reason) == ("stolen", "??%s?")


@pytest.mark.parametrize(
    "body", [b"", b"[", b"\xff", b"[" * 100_000, b'{"last_seq":-1}', b'{"code":"1234567812345670"}']
)
@pytest.mark.parametrize("route", ["join", "sync", "events", "pay"])
def test_a_malformed_request_is_refused_without_being_repeated(thief, route, body):
    status, answer = thief.asks(route, body)
    assert (status, answer["error"]) == (400, "bad_request")
    assert "12345" not in answer["message"]


def test_too_many_or_too_long_lines_are_refused_whole(lottery, thief):
    head = lottery.member("stolen").head
    for lines in (["x"] * 1001, ["x" * 28_001], ["x", "\x00" * 27_000]):
        assert thief.sends_lines(lines) == 400
    assert lottery.member("stolen").head == head


def test_a_claim_to_be_ahead_only_raises_an_alert(lottery, thief):
    before = lottery.member("stolen")
    request = SyncRequest.model_validate(
        {"last_seq": 10**9, "health": None, "lines": ["x"]}
        | {"news_after": {"seq": 10**9, "hash": "00"}, "after": {"seq": 10**6, "hash": "00"}}
    )
    assert thief.asks("sync", request.model_dump())[0] == 200
    assert (lottery.member("stolen"), lottery.alerts("stolen")) == (before, [Alert.AHEAD])
    members.clear_alerts(lottery.books, "stolen", "test")
    assert lottery.alerts("stolen") == []


def test_a_manager_sees_sales_far_above_a_terminals_usual(lottery, thief):
    for count, alerts in ((20, []), (5, []), (5, []), (60, []), (181, [Alert.UNUSUAL_SALES])):
        thief.sends(*(thief.ticket() for _ in range(count)))
        assert lottery.alerts("stolen") == alerts
        lottery.wait(86_400)


def test_the_audit_finds_a_record_that_should_not_have_counted(open_lottery, monkeypatch):
    lottery = open_lottery()
    thief = Thief(lottery)
    lottery.closes(without=["stolen"], reason="Gone")
    with monkeypatch.context() as patch:
        patch.setattr(judge._Judge, "_fault_of", lambda *_: None)
        thief.sends(thief.ticket(), thief.ticket(cents=1))
    findings = " ".join(remark.text for remark in audit(lottery.books, []) if remark.is_finding)
    for words in ("stolen's that is late", "that is wrong price", "parts don't give its seal"):
        assert words in findings
    lottery.findings = list


@settings(max_examples=25)
@given(st.data())
def test_no_order_of_events_jams_the_office_or_its_audit(open_lottery, data):
    lottery = open_lottery()
    thief = Thief(lottery)
    sold = [thief.ticket() for _ in range(2)]
    number, drawing = st.sampled_from([t["number"] for t in sold]), st.integers(0, 3)
    body = st.one_of(
        st.builds(
            lambda t, d, h: t | {"drawing": d, "code_hash": h},
            st.sampled_from(sold),
            drawing,
            st.sampled_from(["00", "01"]),
        ),
        st.fixed_dictionaries(
            {
                "kind": st.just("print"),
                "number": number,
                "state": st.sampled_from(["printed", "unconfirmed", "void"]),
            }
        ),
        st.fixed_dictionaries(
            {
                "kind": st.just("void"),
                "number": number,
                "drawing": drawing,
                "reason": st.just(""),
                "cents": st.just(200),
                "refund": st.just("credit"),
            }
        ),
        st.fixed_dictionaries(
            {"kind": st.just("part"), "drawing": drawing, "digest": st.just("00")}
        ),
    )
    for closed in (1, 2, 3):
        assert thief.sends(*data.draw(st.lists(body, min_size=1, max_size=8))) == 200
        lottery.closes(closed, without=["stolen"], reason="Gone")
        lottery.wait(1)
    thief.terminal.ledger.close()
    assert not lottery.findings()
