"""Printer faults, one story at a time. Many have been reported from the field."""

import asyncio

import pytest

from drivers.printer.conditions import Condition
from drivers.printer.traits import Kind
from drivers.simulator.machine import Fault
from kiosk.errors import NotReady, Refused
from kiosk.ledger import sales
from kiosk.ledger.events import Slip
from kiosk.ledger.states import State

ACKNOWLEDGING = [Kind.BY_ID, Kind.IN_ORDER]
ANSWERING = [*ACKNOWLEDGING, Kind.STATUS_ONLY]
NAMES = {
    Fault.PAPER_OUT: Condition.PAPER_OUT,
    Fault.PAPER_LOW: Condition.PAPER_LOW,
    Fault.COVER_OPEN: Condition.COVER_OPEN,
    Fault.CUTTER_JAM: Condition.CUTTER_JAM,
    Fault.HOT_HEAD: Condition.HOT,
    Fault.SILENCE: Condition.SILENT,
    Fault.POWER_OFF: Condition.SILENT,
    Fault.UNPLUGGED: Condition.UNPLUGGED,
    Fault.HELD_LINE: Condition.HELD,
}


@pytest.mark.parametrize("kind", Kind)
def test_each_kind_is_found_out_without_marking_the_paper(open_shop, kind):
    shop = open_shop(kind=kind)
    assert kind.value in shop.run(shop.seller.inspect_printer()).words
    assert shop.printer.paper.lines == []
    sale = shop.order()
    assert sale.ticket.state is (State.PRINTED if kind in ACKNOWLEDGING else State.SENT)
    assert sale.fault is None
    assert shop.came_out_whole(sale.ticket)


@pytest.mark.parametrize("kind", ANSWERING)
@pytest.mark.parametrize("fault", Fault)
def test_a_fault_is_named_stops_sales_and_is_over_within_two_seconds(open_shop, kind, fault):
    shop = open_shop(kind=kind)
    for moment in range(8):
        shop.wait(1)
        shop.printer.cause(fault)
        shop.wait(2.5 + moment * 0.13)
        assert shop.seller.status.obstacle == NAMES[fault].value
        with pytest.raises(NotReady, match=NAMES[fault].remedy[:20]):
            shop.order()
        shop.wait(moment * 0.11)
        shop.printer.mend()
        assert shop.seconds_until_selling() <= 2
    assert (shop.tickets, shop.printer.paper.lines) == ([], [])


def test_five_orders_with_no_paper_are_refused_and_nothing_prints_on_refill(shop):
    shop.printer.cause(Fault.PAPER_OUT)
    for _ in range(5):
        with pytest.raises(NotReady):
            shop.order()
    shop.printer.mend()
    shop.wait(10)
    assert (shop.tickets, shop.printer.paper.lines) == ([], [])


@pytest.mark.parametrize("kind", ACKNOWLEDGING)
@pytest.mark.parametrize("lines", range(16))
def test_a_refill_finishes_the_ticket_without_printing_it_twice(open_shop, kind, lines):
    shop = open_shop(kind=kind)
    shop.printer.run_out_after(lines)
    assert "out of paper" in shop.order(3).fault
    shop.wait(3600 if (kind, lines) == (Kind.BY_ID, 8) else 5)
    assert shop.last_ticket.state is State.UNCONFIRMED

    shop.printer.mend()
    assert shop.seconds_until_selling() <= 2
    assert shop.printer.ticket_numbers == [shop.last_ticket.number]
    assert shop.last_ticket.state is State.PRINTED
    assert shop.last_ticket.interruption == "paper_out"


@pytest.mark.parametrize("kind", ACKNOWLEDGING)
@pytest.mark.parametrize("loss", ["power", "restart"])
def test_an_acknowledgement_counts_only_for_its_own_ticket_and_connection(open_shop, kind, loss):
    shop = open_shop(kind=kind)
    shop.printer.run_out_after(8)
    shop.order()
    shop.printer.cause(Fault.POWER_OFF) if loss == "power" else shop.restart()
    shop.wait(3)
    shop.printer.mend()
    assert shop.seconds_until_selling() <= 3
    shop.printer.run_out_after(8)
    shop.order()
    assert [ticket.state for ticket in shop.tickets] == [State.UNCONFIRMED] * 2


@pytest.mark.parametrize("kind", ACKNOWLEDGING)
def test_the_tail_of_a_held_ticket_proves_nothing_after_a_power_cycle(open_shop, kind):
    shop = open_shop(kind=kind, printer={"flow_control": "rtscts"})
    shop.wait(1)
    shop.printer.run_out_after(3)
    shop.printer.cause_after(Fault.HELD_LINE, 100)
    shop.order()
    shop.printer.cause(Fault.POWER_OFF)
    shop.printer.mend()
    shop.wait(5)
    shop.assert_rules_hold()
    assert shop.printer.codes
    assert shop.last_ticket.state is State.UNCONFIRMED


def test_the_stub_is_cut_off_by_the_next_order_and_not_by_the_boot(shop):
    shop.wait(1)
    shop.printer.cause_after(Fault.UNPLUGGED, 100)
    shop.order()
    sales.void(shop.ledger, shop.last_ticket.number, "torn", "test")
    shop.printer.mend()
    shop.restart()
    shop.wait(5)
    assert shop.printer.paper.cut_off == []
    assert shop.came_out_whole(shop.order().ticket)


def test_an_interrupted_report_is_cut_off_before_the_next_ticket(shop):
    shop.wait(1)
    shop.printer.cause_after(Fault.POWER_OFF, 60)
    with pytest.raises(NotReady):
        shop.run(shop.seller.print_slip(Slip.REPORT, ["Report"] * 20, "test"))
    shop.printer.mend()
    assert shop.came_out_whole(shop.order().ticket)


def test_status_is_the_present_state_even_with_old_answers_waiting(shop):
    shop.wait(0.5)
    shop.printer.write(b"\x10\x04\x01\x10\x04\x04\x10\x04\x01")
    shop.wait(0.1)
    shop.printer.cause(Fault.PAPER_OUT)
    with pytest.raises(NotReady, match="out of paper"):
        shop.order()


@pytest.mark.parametrize("kind", Kind)
def test_twenty_tickets_in_a_row_are_all_whole(open_shop, kind):
    shop = open_shop(kind=kind)
    sold = shop.run(asyncio.gather(*(shop.start_order(5) for _ in range(20))))
    assert shop.printer.ticket_numbers == [sale.ticket.number for sale in sold]
    assert all(shop.came_out_whole(sale.ticket) for sale in sold)


def test_low_paper_can_be_sold_through(open_shop):
    shop = open_shop(printer={"sell_when_low": True})
    shop.printer.cause(Fault.PAPER_LOW)
    assert shop.order().ticket.state is State.PRINTED
    assert shop.seller.status.words == "The printer's paper is low"


def test_a_printer_that_cools_down_in_time_alarms_nobody(shop):
    shop.wait(1)
    shop.printer.cause_after(Fault.HOT_HEAD, 100)
    shop.loop.call_later(2, shop.printer.mend)
    assert shop.order().ticket.state is State.PRINTED


def test_a_printer_that_answers_but_never_acknowledges_is_not_ready(shop):
    shop.wait(1)
    shop.printer.write(b"\x1d(A\xff\x0f")  # swallows the next four kilobytes
    assert "has not finished" in shop.order().fault
    with pytest.raises(NotReady):
        shop.order()


def test_a_printer_too_busy_to_be_identified_is_identified_later(open_shop):
    shop = open_shop()
    shop.printer.write(b"\n" * 100)
    shop.wait(5)
    assert shop.order().ticket.state is State.PRINTED


@pytest.mark.parametrize(("fault", "state"), [(None, "printed"), (Fault.HOT_HEAD, "unconfirmed")])
def test_a_stop_finishes_the_ticket_in_bounded_time_and_refuses_the_queue(open_shop, fault, state):
    shop = open_shop(printer={"mm_per_second": 10})
    shop.wait(1)
    if fault:
        shop.printer.cause_after(fault, 100)
    first, second = shop.start_order(), shop.start_order()
    shop.wait(0.1)
    shop.run(asyncio.wait_for(shop.seller.stop(), 11))
    assert first.result().ticket.state == shop.last_ticket.state == state
    assert isinstance(second.exception(), NotReady)


def test_a_ticket_cannot_be_voided_while_it_prints(shop):
    shop.wait(1)
    order = shop.start_order()
    shop.wait(0.1)
    with pytest.raises(Refused, match="still printing"):
        sales.void(shop.ledger, shop.last_ticket.number, "too soon", "test")
    shop.run(order)


def test_a_void_is_final_even_if_the_ticket_then_comes_out(shop):
    shop.printer.run_out_after(8)
    sales.void(shop.ledger, shop.order().ticket.number, "torn", "test")
    shop.printer.mend()
    shop.wait(3)
    assert shop.last_ticket.state is State.VOID


def test_an_order_whose_sender_has_left_is_not_filled(shop):
    order = sales.Order(1, shop.setup.policy.terms, "test")
    with pytest.raises(Refused, match="withdrawn"):
        shop.run(shop.seller.sell(order, abandoned=lambda: True))
    assert shop.tickets == []
