"""A shop that takes coins and notes, with a watch kept on the cash box."""

import asyncio
import random

from drivers.cash.frames import BAUD
from drivers.simulator.cash_bus import SimulatedCashBus
from drivers.simulator.dummy import dummy_port
from kiosk.ledger.cash.box import cash_box, record_emptying
from tests.support.shop import Shop


class TamperedBus(SimulatedCashBus):
    """It counts the bytes that it carries, and `tamper` may do its worst with each burst."""

    carried = 0
    tamper = None

    def __init__(self, *args):
        super().__init__(*args)
        self.questions = []  # each as its time, address, header and data

    def write(self, data):
        super().write(data)
        self.questions = self.questions[-999:]
        self.questions.append((self.timeline.now, data[0], data[3], data[4:-1]))

    def carry(self, data, seconds, deliver):
        first, self.carried = self.carried, self.carried + len(data)
        for part, delay in self.tamper(data, first) if self.tamper else [(data, 0)]:
            super().carry(part, seconds + delay, deliver)


class Booth(Shop):
    def __init__(self, folder, prepare=lambda bus: None, **settings):
        """`prepare` sets the devices up before the kiosk first sees them."""
        self.bus, self._prepare = None, prepare
        settings["sales"] = {"row_price": "2.00", "currency": "€"} | settings.get("sales", {})
        settings["cash"] = {"device": "ccTalk", "country": "EU"} | settings.get("cash", {})
        super().__init__(folder, **settings)
        self.wait(4)

    def start(self):
        super().start()
        if not self.bus:
            self.bus = TamperedBus(self.loop.time, "EU", random.Random(1))
            self.coins, self.notes = self.bus.coins, self.bus.notes
            self._prepare(self.bus)
        self.tills_ledger = self.open_ledger()
        self.till = self.setup.till_on(dummy_port(self.bus, BAUD), self.seller, self.tills_ledger)
        self.loop.create_task(self.till.run())

    def crash(self):
        super().crash()
        self.tills_ledger.close()

    def _slot_for(self, cents):
        slot = self.coins if cents < 500 else self.notes
        return slot, slot.piece_worth(cents)

    def would_take(self, cents):
        slot, piece = self._slot_for(cents)
        return slot.would_take(piece)

    def insert(self, cents):
        slot, piece = self._slot_for(cents)
        slot.insert(piece)

    def pay(self, *amounts):
        for cents in amounts:
            self.insert(cents)
            self.wait(0.4 if cents < 500 else 2.5)

    def seconds_until(self, condition, limit=15):
        async def until():
            while not condition():
                await asyncio.sleep(0.01)

        began = self.loop.time()
        self.run(asyncio.wait_for(until(), limit))
        return self.loop.time() - began

    def until_open(self):
        def is_open():
            is_said_to_be = self.till.status.coins and self.till.status.notes
            return is_said_to_be and self.would_take(100) and self.would_take(500)

        return self.seconds_until(is_open)

    def refund(self):
        return self.run(self.seller.refund_cash("test"))

    @property
    def box(self):
        return cash_box(self.ledger)

    @property
    def incidents(self):
        return [(what.incident, what.detail, what.cents) for _, what in self.box.incidents]

    def assert_box_agrees(self):
        """Or that an incident covers what the books lack. They never have too much."""
        box, uncounted = self.box, self.bus.in_box - self.box.total
        assert uncounted >= 0, "something was credited twice, or without being taken"
        if uncounted:
            doubts = [what.cents for _, what in box.incidents]
            assert None in doubts or sum(doubts) >= uncounted, "and no incident covers it"

    def empty_box(self):
        record_emptying(self.ledger, self.bus.in_box, "test")
        self.coins.box.clear()
        self.notes.box.clear()
