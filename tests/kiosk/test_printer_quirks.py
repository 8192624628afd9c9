"""Printers that are not a USB Epson, each with the default settings."""

import asyncio
from itertools import combinations

import pytest

from drivers.printer.conditions import Condition
from drivers.printer.protocol import REAL_TIME, Query
from drivers.printer.traits import Kind
from drivers.simulator.machine import Fault
from drivers.simulator.model import Quirk
from kiosk.errors import NotReady
from kiosk.ledger.events import Slip
from kiosk.ledger.states import State
from tests.support.rig import codes_on, numbers_on

SUBSETS = [subset for size in (1, 2, 3) for subset in combinations(REAL_TIME, size)]


def inspection(shop):
    return shop.run(shop.seller.inspect_printer())


def dots_in(piece):
    return sum(imprint.dots for imprint in piece.imprints)


@pytest.mark.parametrize("kind", Kind)
def test_with_no_cutter_each_customer_tears_off_their_own_code(open_shop, kind):
    shop = open_shop(kind=kind, quirks=[Quirk.NO_CUTTER])
    for _ in range(2):
        number, paper = shop.order().ticket.number, shop.printer.paper.pull()
        assert (numbers_on(paper), len(codes_on(paper))) == ([number], 1)
        assert paper[-1].startswith("|||||")


@pytest.mark.parametrize(
    ("kind", "printer", "blank_lines"),
    [
        (Kind.BY_ID, {}, 0),
        (Kind.IN_ORDER, {}, 8),
        (Kind.IN_ORDER, {"cut": True}, 0),
        (Kind.IN_ORDER, {"profile": "CT-S651"}, 0),
    ],
)
def test_only_a_doubt_about_the_cutter_costs_paper(open_shop, kind, printer, blank_lines):
    shop = open_shop(kind=kind, printer=printer)
    assert shop.piece_of(shop.order(3).ticket)[16:] == [""] * blank_lines
    assert ("printer.cut = true" in inspection(shop).words) == bool(blank_lines)


def test_forms_keep_their_length_despite_that_doubt(open_shop):
    shop = open_shop(kind=Kind.IN_ORDER, ticket={"form_lines": 24})
    shop.order()
    assert dots_in(shop.printer.paper.cut_off[0]) == 24 * 30
    assert "leave 30 mm blank" in inspection(shop).warnings[0]


@pytest.mark.parametrize("kind", [Kind.BY_ID, Kind.IN_ORDER])
@pytest.mark.parametrize("mid_ticket", [False, True])
def test_a_night_without_paper_leaves_room_and_ends_at_once(open_shop, kind, mid_ticket):
    shop = open_shop(kind=kind)
    shop.order()
    if mid_ticket:
        shop.printer.run_out_after(8)
        shop.order()
    shop.printer.cause(Fault.PAPER_OUT)
    shop.skip_hours(12)
    assert shop.printer.bytes_buffered < 3600
    assert shop.seller.status.printer is Condition.PAPER_OUT
    shop.printer.mend()
    assert shop.seconds_until_selling() <= 2
    assert shop.order().ticket.state is State.PRINTED
    assert {ticket.state for ticket in shop.tickets} == {State.PRINTED}


@pytest.mark.parametrize("hours", [1, 3])
def test_a_printer_that_can_only_be_polled_is_back_within_seconds(open_shop, hours):
    shop = open_shop(kind=Kind.STATUS_ONLY)
    shop.printer.cause(Fault.PAPER_OUT)
    shop.skip_hours(hours)
    assert (shop.printer.bytes_buffered < 3000) == (hours == 1)
    assert shop.seller.status.printer is Condition.PAPER_OUT
    shop.printer.mend()
    assert shop.seconds_until_selling() <= 7
    assert shop.came_out_whole(shop.order().ticket)


@pytest.mark.parametrize("kind", [Kind.BY_ID, Kind.STATUS_ONLY])
def test_a_cutter_jammed_all_night_can_still_be_told_to_go_on(open_shop, kind):
    shop = open_shop(kind=kind)
    shop.order()
    shop.printer.cause(Fault.CUTTER_JAM)
    shop.skip_hours(12)
    shop.printer.cause(Fault.COVER_OPEN)
    shop.wait(10)
    shop.printer.mend()
    if kind is Kind.BY_ID:  # the other can't speak up, so it waits for an order
        assert shop.seconds_until_selling() <= 2
    assert shop.came_out_whole(shop.order().ticket)


def test_a_jam_that_comes_while_the_head_cools_is_not_taken_for_heat(shop):
    for fault in (Fault.HOT_HEAD, Fault.CUTTER_JAM):
        shop.printer.cause(fault)
        shop.wait(3)
    shop.printer.mend()
    assert shop.seconds_until_selling() <= 5


def test_a_printer_that_was_off_all_night_is_back_within_seconds(shop):
    shop.order()
    shop.printer.cause(Fault.POWER_OFF)
    shop.skip_hours(12)
    shop.printer.mend()
    assert shop.seconds_until_selling() <= 6


def test_a_power_cycle_between_two_polls_confirms_no_ticket(open_shop):
    shop = open_shop(kind=Kind.IN_ORDER)
    shop.wait(2)
    shop.printer.run_out_after(8)
    shop.order()
    shop.printer._reply(b"\x00")  # one that acknowledges what it has parsed, ahead of its paper
    shop.skip_hours(3)
    shop.printer.cause(Fault.POWER_OFF)
    shop.printer.mend()
    shop.run(shop.seller.refresh())
    assert (shop.seller.status.obstacle, shop.last_ticket.state) == (None, State.UNCONFIRMED)


def test_a_wrong_baud_rate_wastes_little_paper_and_ever_less(open_shop):
    shop = open_shop(quirks=[Quirk.WRONG_BAUD])
    shop.wait(60)
    assert len(shop.printer.paper.lines) <= 5
    shop.skip_hours(4)
    lines = len(shop.printer.paper.lines)
    shop.skip_hours(20)
    assert lines < 90
    assert len(shop.printer.paper.lines) - lines <= 4


def test_three_wires_are_never_asked_what_would_hang_the_printer(open_shop):
    shop = open_shop(quirks=[Quirk.THREE_WIRES])
    shop.printer.cause(Fault.COVER_OPEN)
    shop.wait(3)
    shop.printer.mend()
    for _ in range(2):
        ticket = shop.order().ticket
        assert (ticket.state, shop.came_out_whole(ticket)) == (State.SENT, True)
    assert "three wires" in inspection(shop).warnings[0]


def test_a_cable_that_only_looks_full_stops_sales_until_a_power_cycle(open_shop, monkeypatch):
    monkeypatch.setattr("drivers.link.Wiring.lets_it_reply", True)
    shop = open_shop(quirks=[Quirk.THREE_WIRES])
    shop.printer.cause(Fault.COVER_OPEN)
    shop.wait(3)
    shop.printer.mend()
    for _ in range(2):
        with pytest.raises(NotReady, match="null-modem"):
            shop.order()
        shop.restart()
    shop.printer.cause(Fault.POWER_OFF)
    shop.printer.mend()
    assert shop.came_out_whole(shop.order().ticket)
    assert "printer-hung" in inspection(shop).warnings[1]


def test_nothing_follows_a_question_of_identity_until_it_is_answered(open_shop):
    shop, writes = open_shop(), []
    shop.printer.before_write = lambda data: writes.append((data, shop.printer.next_event_at))
    shop.wait(0.9)
    questions = [at for at, (data, _) in enumerate(writes) if b"\x1dI" in data]
    assert len(questions) == 3
    for at in questions:
        assert (len(writes[at][0]), writes[at + 1][1]) == (3, float("inf"))


@pytest.mark.parametrize("queries", SUBSETS, ids=lambda s: "+".join(q.name for q in s))
def test_any_subset_of_the_status_queries_is_used(open_shop, queries):
    shop = open_shop(queries=queries)
    assert shop.order().ticket.state is State.PRINTED
    seen_by = {
        Fault.PAPER_OUT: {Query.PRINTER, Query.OFFLINE_CAUSE, Query.PAPER},
        Fault.COVER_OPEN: {Query.PRINTER, Query.OFFLINE_CAUSE},
        Fault.CUTTER_JAM: {Query.ERROR_CAUSE},
        Fault.POWER_OFF: set(REAL_TIME),
    }
    for fault in (fault for fault in seen_by if seen_by[fault] & set(queries)):
        shop.printer.cause(fault)
        with pytest.raises(NotReady) as refusal:
            shop.order()
        if fault is Fault.PAPER_OUT and {Query.OFFLINE_CAUSE, Query.PAPER} & set(queries):
            assert "out of paper" in str(refusal.value)
        shop.printer.mend()
        assert shop.seconds_until_selling() <= 4
        assert shop.order().ticket.state is State.PRINTED


@pytest.mark.parametrize("kind", [Kind.IN_ORDER, Kind.STATUS_ONLY])
def test_a_panel_printer_that_only_answers_in_turn_and_falls_mute_without_paper(open_shop, kind):
    shop = open_shop(kind=kind, queries=())
    assert shop.order().ticket.state is State.SENT
    shop.printer.run_out_after(8)
    assert shop.order().ticket.state is State.UNCONFIRMED
    with pytest.raises(NotReady):
        shop.order()
    shop.printer.mend()
    assert shop.seconds_until_selling() <= 6
    assert shop.came_out_whole(shop.order().ticket)


@pytest.mark.parametrize("kind", [Kind.STATUS_ONLY, Kind.MUTE])
@pytest.mark.parametrize(("baud", "draws"), [(9600, 1), (9600, 5), (300, 1)])
def test_a_slow_impact_printer_gives_every_ticket(open_shop, kind, baud, draws):
    shop = open_shop(kind=kind, quirks=[Quirk.EAGER_RESET], speed=20, baud=baud)
    sold = shop.run(asyncio.gather(*(shop.start_order(draws) for _ in range(3))))
    assert [shop.came_out_whole(sale.ticket) for sale in sold] == [True] * 3


def test_after_a_refill_it_finishes_one_ticket_before_the_next_can_reset_it(open_shop):
    shop = open_shop(kind=Kind.STATUS_ONLY, quirks=[Quirk.EAGER_RESET], speed=20)
    shop.printer.run_out_after(2)
    first = shop.order().ticket
    shop.printer.mend()
    second = shop.order().ticket
    assert shop.came_out_whole(first)
    assert shop.came_out_whole(second)
    assert len(shop.printer.paper.cut_off) == 3  # the cut for a stub survives too


@pytest.mark.parametrize("kind", Kind)
@pytest.mark.parametrize("baud", [None, 9600])
def test_a_printer_that_takes_data_at_the_pace_of_its_paper(open_shop, kind, baud):
    printer = {"flow_control": "rtscts"} if baud else {}
    shop = open_shop(kind=kind, quirks=[Quirk.SMALL_BUFFER], speed=20, baud=baud, printer=printer)
    for _ in range(2):
        sale = shop.order(5)
        assert (sale.fault, shop.came_out_whole(sale.ticket)) == (None, True)


def test_a_usb_write_that_takes_a_while_is_no_fault_but_one_that_never_ends_is(open_shop):
    shop = open_shop(kind=Kind.MUTE, baud=None)
    shop.printer.cause_after(Fault.HELD_LINE, 30)
    shop.loop.call_later(0.4, shop.printer.mend)
    assert shop.came_out_whole(shop.order().ticket)
    assert shop.last_ticket.state is State.SENT
    shop.printer.cause_after(Fault.HELD_LINE, 30)
    assert "not taking data" in shop.order().fault


@pytest.mark.parametrize(
    ("kind", "profile", "dpi"),
    [
        (Kind.BY_ID, "default", 203),
        (Kind.BY_ID, "default", 180),
        (Kind.IN_ORDER, "TM-T88III", 180),
        (Kind.IN_ORDER, "POS-5890", 203),
    ],
)
def test_lines_barcode_and_ruler_share_one_unit(open_shop, kind, profile, dpi):
    ticket = {"form_lines": 24, "line_spacing": 60}
    shop = open_shop(kind=kind, dpi=dpi, printer={"profile": profile}, ticket=ticket)
    shop.order()
    shop.run(shop.seller.print_slip(Slip.RULER, [], "test"))
    imprints = [
        imprint
        for piece in (*shop.printer.paper.cut_off, shop.printer.paper.attached)
        for imprint in piece.imprints
    ]
    assert imprints[0].text == ""
    assert {i.dots for i in imprints if "|||" not in i.text} == {60}
    assert [i.dots for i in imprints if "|||" in i.text] == [120, 120] * shop.setup.layout.barcode


@pytest.mark.parametrize("profile", ["NT-80-V-UL", "SP2000", "TSP600", "TUP500"])
def test_profiles_that_the_library_has_wrong(open_shop, profile):
    sales = {"row_price": "1", "currency": "€"}
    shop = open_shop(printer={"profile": profile}, sales=sales, ticket={"footer": ["£5"]})
    assert {"Price €3.00", "£5"} <= set(shop.piece_of(shop.order().ticket))
