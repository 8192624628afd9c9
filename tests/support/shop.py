"""The whole selling side on a virtual clock, with a watch kept on the rules of a ticket's life."""

import asyncio
import random
from collections import Counter
from dataclasses import replace

from config.schema import Settings
from drivers.printer.protocol import REAL_TIME
from drivers.printer.traits import Kind
from drivers.simulator.dummy import dummy_port
from drivers.simulator.machine import Fault, SimulatedPrinter
from drivers.simulator.model import Model
from kiosk.cli.setup import Setup
from kiosk.ledger import drawings, proposals, tickets
from kiosk.ledger.audit.replay import audit
from kiosk.ledger.report import report_on
from kiosk.ledger.restore.restoration import prepared
from kiosk.ledger.sales import Order
from kiosk.ledger.sqlite_ledger import SqliteLedger
from kiosk.ledger.states import State
from kiosk.lottery.prizes import Balls
from kiosk.office.postgres import PostgresLedger
from tests.support.clock import VirtualClock
from tests.support.rig import codes_on, numbers_on
from tests.support.virtual_time import VirtualLoop


class WatchedPrinter(SimulatedPrinter):
    before_write = staticmethod(lambda data: None)

    lost_power_while_held = False

    def cause(self, fault):
        super().cause(fault)
        self.lost_power_while_held |= {Fault.POWER_OFF, Fault.HELD_LINE} <= self.faults

    def write(self, data):
        self.before_write(data)
        super().write(data)

    @property
    def ticket_numbers(self):
        return numbers_on(self.paper.lines)

    @property
    def codes(self):
        return codes_on(self.paper.lines)


class UnsyncedLedger(SqliteLedger):
    """Spares the disk. Real kills and power cuts test what syncing is for."""

    def _open(self):
        before, file = self._file, super()._open()
        if file is not before:
            file.database.execute("PRAGMA synchronous = OFF")
        return file


class Shop:
    till = None

    def __init__(
        self,
        folder,
        kind=Kind.BY_ID,
        paced=True,
        quirks=(),
        queries=REAL_TIME,
        dpi=None,
        baud=9600,
        speed=200,
        url=None,
        **settings,
    ):
        """The kiosk is told the speed only if it is the usual one, and never the rest."""
        printer = {"driver": "serial", "device": "simulated", "status": kind is not Kind.MUTE}
        if speed == 200:
            printer["mm_per_second"] = 150
        settings["printer"] = printer | settings.get("printer", {})
        self.url = url
        self._settings = {"state_dir": folder, **settings}
        self.setup = Setup(Settings(**self._settings))
        self.loop = VirtualLoop()
        self.clock = VirtualClock(self.loop.time, self.setup.settings.drawing.trust_clock)
        self.random = random.Random(1)
        self.baud = baud if paced else None
        profile = replace(self.setup.profile, dpi=dpi or self.setup.profile.dpi)
        model = Model(profile, kind, frozenset(quirks), queries)
        self.printer = WatchedPrinter(self.loop.time, model, self.baud, speed if paced else None)
        self.printer.before_write = self._note_departure
        self.times_sent = Counter()
        self.sent_unrecorded = []
        self.ledger = self.open_ledger()  # an onlooker's, so it sees only what is committed
        self.start()

    def open_ledger(self):
        if self.url:
            return PostgresLedger(self.url, self.setup.paths, self.clock, hash_cost=2)
        return UnsyncedLedger(self.setup.paths, self.clock, hash_cost=2)

    def start(self):
        flow_control = self.setup.settings.printer.flow_control != "none"
        port = replace(dummy_port(self.printer, self.baud), flow_control=flow_control)
        self.sellers_ledger = self.open_ledger()
        self.seller = self.setup.seller_on(port, self.sellers_ledger, self.random)
        self.loop.create_task(self.seller.watch())

    def crash(self):
        tasks = asyncio.all_tasks(self.loop)
        self.sellers_ledger.close()
        for task in tasks:
            task.cancel()
        self.run(asyncio.wait(tasks))
        self.sellers_ledger.close()

    def restart(self, **new_settings):
        self.crash()
        if new_settings:
            self.setup.close()
            self._settings |= new_settings
            self.setup = Setup(Settings(**self._settings))
        self.start()

    def close(self):
        self.crash()
        self.ledger.close()
        self.setup.close()
        self.loop.close()
        assert not self.loop.errors, self.loop.errors

    def run(self, work):
        return self.loop.run_until_complete(work)

    def wait(self, seconds):
        self.run(asyncio.sleep(seconds))

    def skip_hours(self, hours):
        """Wait with only the printer watched, since the ledger would slow a long wait."""

        async def watch_printer():
            async with self.seller._turn:
                until = self.loop.time() + hours * 3600
                while self.loop.time() < until:
                    await self.seller._printer.check(at_once=False)
                    await asyncio.sleep(0.5)

        self.run(watch_printer())
        self.wait(1)

    def go_to(self, when):
        """Jump to a time, and let the kiosk notice."""
        self.clock.set(when)
        self.wait(1.5)

    def report(self, drawing):
        return report_on(self.ledger, drawing, self.ledger.now())

    @property
    def terms(self):
        return self.setup.policy.terms

    def start_order(self, draws=3, **details):
        return self.loop.create_task(self.seller.sell(Order(draws, self.terms, "test", **details)))

    def order(self, draws=3, **details):
        return self.run(self.start_order(draws, **details))

    def draw(self, numbers, drawing=1, reason=None, bonus=None):
        """Close the drawing, if it is open, and record its result."""
        if not drawings.find_drawing(self.ledger, drawing).seal:
            drawings.close_drawing(self.ledger, "test")
        proposal = proposals.propose_result(
            self.ledger, drawing, Balls(frozenset(numbers), bonus), reason
        )
        proposals.record_result(self.ledger, proposal, "test")

    def restore(self, named=None):
        with prepared(self.setup.paths, named, self.terms.row_price) as restoration:
            restoration.put_in_place(self.clock.now().replace(microsecond=0), "test")
        self.ledger.prove_usable()
        return restoration.rebuilt

    def findings(self):
        return [r.text for r in audit(self.ledger, [self.setup.paths.mirror]) if r.is_finding]

    def seconds_until_selling(self, limit=10):
        async def until_selling():
            while self.seller.status.obstacle:
                await asyncio.sleep(0.1)

        began = self.loop.time()
        self.run(asyncio.wait_for(until_selling(), limit))
        return round(self.loop.time() - began, 1)

    @property
    def tickets(self):
        return list(tickets.every_ticket(self.ledger))

    @property
    def last_ticket(self):
        return tickets.recent_tickets(self.ledger, 1)[0]

    def _note_departure(self, data):
        for number in numbers_on([data.decode("latin-1")]):
            self.times_sent[number] += 1
            if not tickets.is_sold(self.ledger, number):
                self.sent_unrecorded.append(number)

    def piece_of(self, ticket):
        """The lines of the cut piece that bears this ticket's number."""
        pieces = self.printer.paper.cut_off
        return next((p.lines for p in pieces if ticket.number in numbers_on(p.lines)), [])

    def came_out_whole(self, ticket, on_clean_paper=True):
        lines, body = self.piece_of(ticket), self.setup.layout.body(ticket.number, ticket.rows)
        lines = "\n".join(lines).rstrip().split("\n")  # without a form's padding
        if not on_clean_paper:
            lines = lines[-len(body) - 5 :]
        codes = codes_on(lines[-2:-1])
        return lines[: len(body)] == body and bool(codes) and codes[0] in lines[-1]

    def assert_rules_hold(self, since=0):
        """For the tickets after the one with this seq, and the paper not yet torn off."""
        recorded = tickets.recent_tickets(self.ledger, 2) if since else self.tickets
        recorded = [ticket for ticket in recorded if ticket.seq > since]
        on_paper = Counter(self.printer.ticket_numbers)
        assert not self.sent_unrecorded, "rule 1: recorded before it is sent"
        assert set(on_paper) <= {ticket.number for ticket in recorded}, "rule 1"
        for ticket in recorded:
            assert self.times_sent[ticket.number] <= 1, "rule 2: sent once"
            assert on_paper[ticket.number] <= 1, "rule 2: printed once"
            if ticket.state is State.PRINTED:
                assert self.printer.model.kind.acknowledges, "rule 3: it can't say so"
                assert self.came_out_whole(ticket), "rules 3 and 6: printed means whole"
            assert ticket.state is not State.VOID, "rule 4: only staff void"
        for code in self.printer.codes:
            ticket = tickets.with_code(self.ledger, code)
            body = "\n".join(self.setup.layout.body(ticket.number, ticket.rows)).lstrip()
            if body not in "\n".join(self.printer.paper.lines):
                # The one way to a code without its rows: the tail outlives the printer's buffer.
                assert self.printer.lost_power_while_held, "rule 5: the code comes last"
                assert ticket.state is State.UNCONFIRMED, "rule 5: and the record warns of it"
