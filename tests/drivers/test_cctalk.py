"""The protocol's core, and the simulator, against known frames and each other."""

from fractions import Fraction
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from drivers.cash.buffer import Buffer, News, Pair
from drivers.cash.denominations import cents_in, scaling_in
from drivers.cash.frames import HOST, Checksum, Header, Reply
from drivers.cash.media import COINS, NOTES, Signal
from drivers.simulator.acceptors import Piece
from drivers.simulator.cash_bus import SimulatedCashBus

SIMPLE, CRC = Checksum
EXCHANGES = {
    "ping": (SIMPLE, "2 0 1 254 255", "1 0 2 0 253"),
    "serial": (SIMPLE, "2 0 1 242 11", "1 3 2 0 78 97 188 143"),
    "coin id": (SIMPLE, "2 1 1 184 1 67", "1 6 2 0 71 66 50 48 48 65 155"),
    "coins": (SIMPLE, "2 0 1 229 24", "1 11 2 0 4 0 1 5 5 1 5 1 5 0 0 215"),
    "scaling": (SIMPLE, "40 2 1 156 69 85 159", "1 3 40 0 100 0 2 110"),
    "escrow": (SIMPLE, "40 0 1 159 56", "1 11 40 0 1 3 1 0 0 0 0 0 0 0 0 199"),
    "stack": (SIMPLE, "40 1 1 154 1 59", "1 0 40 0 215"),
    "stacked": (SIMPLE, "40 0 1 159 56", "1 11 40 0 2 3 0 3 1 0 0 0 0 0 0 195"),
    "CRC ping": (CRC, "40 0 182 254 33", "1 0 48 0 55"),
    "CRC coins": (CRC, "2 0 235 229 195", "1 11 115 0 2 3 1 1 1 0 0 0 0 0 0 186"),
}
EMPTY = Buffer.of(bytes(11))


def frames(name):
    return [bytes(map(int, frame.split())) for frame in EXCHANGES[name][1:]]


def answer_in(name):
    question, reply = frames(name)
    return EXCHANGES[name][0].find_reply(question + reply, question[0], range(12)).data


def after(buffer, *events):
    for event in events:
        buffer = Buffer(buffer.counter % 255 + 1, (Pair(*event), *buffer.pairs[:4]))
    return buffer


@pytest.mark.parametrize("name", EXCHANGES)
def test_known_frames_are_written_and_read(name):
    checksum, (question, reply) = EXCHANGES[name][0], frames(name)
    assert checksum.frame(question[0], HOST, question[3], question[4:-1]) == question
    for heard in (reply, question + reply, b"\1\xc8\2" + reply, question[:-1] + reply + b"\1"):
        assert checksum.find_reply(heard, question[0], [reply[1]]) == Reply(0, reply[4:-1])
    assert checksum.find_reply(question, question[0], range(12)) is None
    assert checksum.find_reply(reply, question[0], [reply[1] + 1]) is None


@pytest.mark.parametrize("name", EXCHANGES)
def test_no_reply_with_one_bad_or_missing_byte_is_believed(name):
    checksum, (question, reply) = EXCHANGES[name][0], frames(name)
    for place, byte in enumerate(reply):
        for other in [b"", *(bytes([value]) for value in range(256) if value != byte)]:
            heard = question + reply[:place] + other + reply[place + 1 :]
            assert checksum.find_reply(heard, question[0], [reply[1]]) is None


def test_known_answers_mean_what_they_should():
    assert int.from_bytes(answer_in("serial"), "little") == 12345678
    assert cents_in(answer_in("coin id").decode(), "GB") == 200
    assert cents_in("EU0020A", "EU", scaling_in(answer_in("scaling"))) == 2000
    for name, positions in (("coins", [1, 1, 5]), ("CRC coins", [1, 3])):
        news = Buffer.of(answer_in(name)).since(EMPTY)
        assert [pair.position for pair in news.pairs if COINS.is_credit(pair)] == positions
    held, stacked = Buffer.of(answer_in("escrow")), Buffer.of(answer_in("stacked"))
    assert (NOTES.escrow_in(held), NOTES.escrow_in(stacked)) == (3, None)
    assert not any(map(NOTES.is_credit, held.since(EMPTY).pairs))
    assert list(map(NOTES.is_credit, stacked.since(held).pairs)) == [True]


def test_the_simulator_gives_the_known_replies():
    def holds(name):
        question, reply = frames(name)
        bus.write(question)
        clock[0] += 0.1
        return bus.read() == question + reply

    clock = [0]
    bus = SimulatedCashBus(lambda: clock[0], "EU", Random(1))
    bus.coins.serial, bus.coins.pieces[1] = 12345678, Piece("GB200A", 0)
    for event in ((1, 5), (1, 5), (5, 5), (0, 1)):
        bus.coins.log(*event)
    assert all(map(holds, ["ping", "serial", "coin id", "coins", "scaling"]))
    for header, data in ((Header.SET_NOTE_MODE, b"\3"), (231, b"\xff\xff"), (228, b"\1")):
        bus.notes.answer(header, data)
    bus.notes.insert(bus.notes.pieces[3])
    clock[0] += 1
    assert all(map(holds, ["escrow", "stack"]))
    clock[0] += 1
    assert (holds("stacked"), bus.in_box) == (True, 2000)
    bus.coins.checksum = bus.notes.checksum = CRC
    bus.coins.restart()
    bus.coins.log(1, 1)
    bus.coins.log(3, 1)
    assert all(map(holds, ["CRC ping", "CRC coins"]))
    assert not holds("ping")


@pytest.mark.parametrize(
    ("money_id", "cents"),
    [
        *(("EU200A", 200), ("EU005B", 5), ("EU2K5A", 2500), ("EU10KA", 10_000), ("EU1M0A", 10**6)),
        *(("GB050A", None), ("......", None), ("", None), ("EU000A", None), ("EU0.5A", None)),
        *(("EU2X0A", None), ("eu200a", None), ("EU200", None), ("EU\u0663\u0663\u0663A", None)),
    ],
)
def test_only_an_id_that_parses_and_is_ours_has_a_value(money_id, cents):
    assert cents_in(money_id, "EU") == cents


def test_a_token_or_a_note_of_unknown_scale_is_no_money():
    assert cents_in("TK100A", "TK") is None
    assert cents_in("EU0020A", "EU", scaling_in(bytes(3))) is None
    assert scaling_in(bytes([232, 3, 0])) == Fraction(100_000)


def test_every_code_is_a_signal_and_a_strange_one_is_not_routine():
    assert [COINS.signal_in(Pair(0, code)) for code in (1, 140, 14, 17, 6, 99)] == [
        *(Signal.ROUTINE, Signal.ROUTINE, Signal.SERVICE, Signal.FRAUD, Signal.KEPT, Signal.UNKNOWN)
    ]
    assert not NOTES.is_credit(Pair(3, 7))


def test_after_255_comes_1():
    before = Buffer(254, (Pair(1, 1), Pair(2, 1), Pair(3, 1), Pair(4, 1), Pair(5, 1)))
    now = after(before, (7, 1), (8, 1), (9, 1))
    assert (now.counter, now.since(before)) == (2, News(((7, 1), (8, 1), (9, 1))))
    assert len(after(now, (6, 1), (6, 1)).since(before).pairs) == 5


events = st.lists(st.tuples(st.integers(1, 2), st.just(1)), max_size=9)


@given(st.sampled_from([0, 1, 3, 100, 246, 250, 253, 255]), events, events, st.booleans())
def test_what_is_called_new_is_new_and_anything_missed_is_flagged(start, old, new, restarts):
    before = after(EMPTY, *[(3, 1)] * start, *old)
    news = after(EMPTY if restarts else before, *new).since(before)
    assert list(news.pairs) == new[len(new) - len(news.pairs) :]
    if not restarts and len(news.pairs) < len(new):
        assert news.lost or news.has_restarted
    if restarts and before.counter > len(new):
        assert news.lost or news.has_restarted


def test_a_reading_is_borne_out_only_by_one_that_shows_all_of_it():
    known = after(EMPTY, *[(1, 1)] * 9)
    true = after(known, (2, 1))
    garbled = Buffer(true.counter, (*true.pairs[:4], Pair(4, 1)))
    assert true.vouches_for(true, known)
    assert after(true, (2, 1)).vouches_for(true, known)
    assert not known.vouches_for(after(known, (1, 1)), known)
    assert not after(true, (2, 1)).vouches_for(garbled, known)
