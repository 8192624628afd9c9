"""The six rules of a ticket's life, under every fault at every byte, and under any mixture."""

import random
import tempfile
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    rule,
    run_state_machine_as_test,
)

from drivers.printer.traits import Kind
from drivers.simulator.machine import Fault
from kiosk.errors import NotReady
from kiosk.ledger.states import State
from tests.support.shop import Shop


def bytes_in_a_sale(shop):
    shop.order(1)
    before = shop.printer.bytes_received
    shop.order(1)
    return shop.printer.bytes_received - before


def assert_the_next_ticket_is_clean(shop):
    sale = shop.order(1)
    assert sale.fault is None
    # A mute printer can't tell us of a stub, so that much of rule 6 is out of reach.
    clean = shop.printer.model.kind is not Kind.MUTE
    assert shop.came_out_whole(sale.ticket, on_clean_paper=clean), "rule 6"


@pytest.mark.parametrize("kind", Kind)
@pytest.mark.parametrize("fault", Fault)
@pytest.mark.parametrize("stride", [37, pytest.param(1, marks=pytest.mark.soak)])
def test_a_fault_all_through_a_ticket(open_shop, kind, fault, stride):
    shop = open_shop(kind=kind, max_rows=1)
    total = bytes_in_a_sale(shop)
    assert total > 180
    # A lost link leaves the printer in mid-command, so there the bytes differ most.
    for byte in range(total, -1, -min(stride, 7) if fault is Fault.UNPLUGGED else -stride):
        shop.printer.paper.tear_off()
        since = shop.last_ticket.seq
        shop.printer.cause_after(fault, byte)
        with suppress(NotReady):
            shop.order(1)
        shop.assert_rules_hold(since)
        shop.run(shop.seller.refresh())
        if kind is Kind.MUTE and fault is Fault.CUTTER_JAM:
            shop.printer.mend()
            shop.printer.cause(Fault.POWER_OFF)  # unaware of the jam, we never tell it to go on
        shop.printer.mend()
        if kind is Kind.MUTE:
            shop.wait(1)  # as it can't say when it has caught up
        assert shop.seconds_until_selling() <= (2 if kind.acknowledges else 3.5)
        assert_the_next_ticket_is_clean(shop)
        shop.assert_rules_hold(since)


@pytest.mark.parametrize("kind", Kind)
@pytest.mark.parametrize("stride", [53, pytest.param(7, marks=pytest.mark.soak)])
def test_a_crash_at_every_moment(open_shop, kind, stride):
    shop = open_shop(kind=kind)
    for milliseconds in range(0, 900, stride):
        shop.start_order(1)
        shop.wait(milliseconds / 1000)
        shop.restart()
        shop.wait(1.5)
        assert_the_next_ticket_is_clean(shop)
    shop.assert_rules_hold()
    states = {ticket.state for ticket in shop.tickets}
    assert State.UNCONFIRMED in states
    assert State.PRINTING not in states


class ADayInTheShop(RuleBasedStateMachine):
    shop = None

    @initialize(kind=st.sampled_from([Kind.BY_ID, Kind.IN_ORDER, Kind.STATUS_ONLY]))
    def open(self, kind):
        self.folder = tempfile.TemporaryDirectory()
        self.shop = Shop(Path(self.folder.name), kind, printer={"flow_control": "rtscts"})

    @rule(draws=st.integers(1, 5))
    def order(self, draws):
        with suppress(NotReady):
            self.shop.order(draws)

    @rule(seed=st.integers())
    def mend_then_order_into_a_fault(self, seed):
        chance = random.Random(seed)  # evenly, where hypothesis would favour the first few
        self.mend_and_wait(2)
        self.shop.printer.cause_after(chance.choice(list(Fault)), chance.randrange(350))
        self.order(chance.randint(1, 5))

    @rule(lines=st.integers(0, 20))
    def order_on_the_end_of_the_roll(self, lines):
        self.shop.printer.run_out_after(lines)
        self.order(5)

    @rule(fault=st.sampled_from(Fault))
    def break_something(self, fault):
        self.shop.printer.cause(fault)
        if fault is Fault.POWER_OFF:
            self.shop.wait(2)  # no printer restarts at once

    @rule(seconds=st.sampled_from([0, 0.1, 0.4, 3]))
    def mend_and_wait(self, seconds):
        self.shop.printer.mend()
        self.shop.wait(seconds)

    @rule(seconds=st.floats(0, 0.6))
    def crash_during_an_order(self, seconds):
        order = self.shop.start_order()
        self.shop.wait(seconds)
        if order.done():
            order.exception()
        self.shop.restart()

    @invariant()
    def the_rules_hold(self):
        if self.shop:
            self.shop.assert_rules_hold()

    def teardown(self):
        if self.shop:
            self.mend_and_wait(10)
            assert_the_next_ticket_is_clean(self.shop)
            self.shop.close()
            self.folder.cleanup()


TestADayInTheShop = ADayInTheShop.TestCase
TestADayInTheShop.settings = settings(max_examples=15, stateful_step_count=20)


@pytest.mark.soak
def test_many_days_in_the_shop():
    run_state_machine_as_test(ADayInTheShop, settings=settings(max_examples=2000))
