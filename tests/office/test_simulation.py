"""An office and a dozen terminals, with everything going wrong at random from one seed."""

import random
from collections import Counter
from contextlib import suppress
from datetime import timedelta
from itertools import pairwise

import pytest

from kiosk.errors import KioskError, Refused, Uncertain
from kiosk.ledger import claims, drawings, results, sales, tickets
from kiosk.ledger.accounts import Account, balance
from kiosk.ledger.joined import asks
from kiosk.ledger.office import closing as closings
from kiosk.ledger.office import intake, judge, parts, payouts, recovery, uploads
from kiosk.ledger.office.events import BLAMELESS, MemberState, Ruling
from kiosk.ledger.office.recovery import Witnessed
from kiosk.ledger.states import State
from kiosk.link import fetching, teller
from kiosk.link.messages import Unavailable
from kiosk.lottery.numbers import seed_and_draws
from tests.support.lottery import Lottery

BALLS = (1, 2)  # of every draw, which the thief learns only then
SETTINGS = {
    "drawing": {"schedule": "*-*-* 0/2:00", "break_minutes": 15},
    "prizes": {"1": "1.00", "2": {"pot": "50.00", "rollover": True}},
    "offline_hours": 3,
}


class Killed(BaseException):
    pass


class World:
    def __init__(self, lottery, seed):
        self.lottery, self.random = lottery, random.Random(seed)
        self.honest = lottery.terminals(*(f"shop{n}" for n in range(11)))
        (self.thief,) = lottery.terminals("thief")
        self.is_calm = False
        self.papers = {}  # each with the terminal that sold it
        self.lost = set()  # with a disk, before anything else held them
        self.forged = set()
        self.at_the_draw = {}  # by drawing: the numbers that the office had counted
        self.witnessed = {}
        self.handed_over = Counter()
        self.delayed, self.disks, self.clones = [], {}, []
        self.happened = Counter()
        self.backup = lottery.backs_up()
        for terminal in lottery.everyone:
            self._make_faulty(terminal)

    def run(self, steps):
        actions = {
            self.sell: 30,
            self.sync: 30,
            self.pass_time: 12,
            self.pay: 10,
            self.manage: 6,
            self.deliver_late: 4,
            self.void: 3,
            self.cut_or_mend: 4,
            self.steal: 3,
            self.reboot: 2,
            self.stop_or_start_office: 1.5,
            self.copy_disk: 2,
            self.put_old_disk_back: 1,
            self.clone: 0.4,
            self.restore_office: 0.5,
        }
        for action in self.random.choices(list(actions), list(actions.values()), k=steps):
            terminal = self.random.choice(self.honest + self.clones)
            try:
                action(terminal)
                self.happened[action.__name__] += 1
            except Killed:
                terminal.restarts()
            except (Refused, Uncertain):
                self.happened["refusal"] += 1
        self.calm_down()
        self.check()

    # What happens.

    def _make_faulty(self, terminal):
        def meddle(deliver, route):
            faults = ["none"] * 14 + ["drop", "lose", "repeat", "delay", "kill", "kill office"]
            fault = "none" if self.is_calm else self.random.choice(faults)
            if fault == "delay":
                self.delayed.append(deliver)
            if fault == "kill office":
                self._kill_office_before_its_commit(deliver)
            if fault in ("drop", "delay", "kill office"):
                raise Unavailable(fault)
            answer = deliver()
            if fault == "kill":
                raise Killed
            if fault == "lose":
                raise Unavailable(fault)
            return deliver() if fault == "repeat" else answer

        terminal.wire.meddle = meddle

    def _kill_office_before_its_commit(self, deliver):
        ledger = self.lottery.service.ledger

        def record_and_die(*arguments):
            type(ledger).record_all(ledger, *arguments)
            raise Killed

        ledger.record_all = record_and_die
        with suppress(Killed):
            deliver()
        self.lottery.starts()

    def sell(self, terminal):
        ending = self.random.choice([State.PRINTED] * 9 + [State.UNCONFIRMED])
        self.papers[terminal.sells(self.random.randint(1, 3), ending)] = terminal

    def sync(self, terminal):
        terminal.syncs()

    def void(self, terminal):
        for paper in [paper for paper, seller in self.papers.items() if seller is terminal][-1:]:
            terminal.voids(paper)

    def pay(self, terminal):
        for paper in self.random.sample(list(self.papers), min(len(self.papers), 3)):
            with suppress(Refused):
                self.handed_over[paper] += terminal.pays(paper)

    def pass_time(self, _):
        self.lottery.wait(self.random.randint(1, 1500), self._hold_draw)
        for terminal in self.random.sample(self.honest, 5):
            try:
                with suppress(KioskError):
                    terminal.syncs()
            except Killed:
                terminal.restarts()

    def _hold_draw(self, number):
        """With no seal, the organisers may go ahead all the same, or put it off."""
        drawing = self.lottery.drawing(number)
        if number not in self.at_the_draw and (drawing.seal or self.random.random() < 0.5):
            self.at_the_draw[number] = self._counted_in(number)

    def _counted_in(self, drawing):
        return {number for number, _ in tickets.valid_rows(self.lottery.books, drawing)}

    def manage(self, _):
        lottery = self.lottery
        for drawing in drawings.every_drawing(lottery.books):
            is_due = closings.is_past_draw(lottery.books, drawing)
            if is_due and not drawing.seal and drawing.id in self.at_the_draw:
                closings.close(lottery.books, drawing.id, "test", [], None)
            elif is_due and not drawing.seal:
                until = lottery.now + timedelta(minutes=20)
                closings.postpone(lottery.books, drawing.id, until, "Not held", "test")
            elif is_due and not results.standing_result(lottery.books, drawing):
                self.at_the_draw.setdefault(drawing.id, self._counted_in(drawing.id))
                lottery.draws(*BALLS, drawing=drawing.id)

    def deliver_late(self, _):
        if self.delayed and self.lottery.service:
            self.delayed.pop(self.random.randrange(len(self.delayed)))()

    def cut_or_mend(self, terminal):
        terminal.wire.is_cut = not terminal.wire.is_cut and self.random.random() < 0.5

    def steal(self, _):
        """Make a winner for a draw that is over, and send it."""
        known = {drawing.id for drawing in drawings.every_drawing(self.thief.ledger)}
        for drawing in sorted(known.intersection(self.at_the_draw))[-1:]:
            self.forged.add(self.thief.forges(list(BALLS), drawing))
        try:
            self.thief.syncs()
        except Killed:
            self.thief.restarts()

    def reboot(self, terminal):
        terminal.clock.set(self.lottery.now + timedelta(minutes=self.random.randint(-200, 200)))
        terminal.reboots()

    def stop_or_start_office(self, _):
        if self.lottery.service:
            self.lottery.stops()
            self.pass_time(_), self.pass_time(_), self.pass_time(_)
        self.lottery.starts()

    def copy_disk(self, terminal):
        # One made between asking for a payment and handing it over could ask again.
        if not terminal.ledger.row("SELECT 1 FROM asks WHERE is_open = 1"):
            self.disks[terminal] = terminal.copy_of_disk()

    def put_old_disk_back(self, _):
        if not self.disks:
            return
        terminal = self.random.choice(list(self.disks))
        if self.random.random() < 0.5:
            self.lottery.imports(terminal)
        self.lost |= {
            p for p, seller in self.papers.items() if seller is terminal and not self._has(p)
        }
        terminal.gets_disk(self.disks.pop(terminal))
        self.backup = self.lottery.backs_up()  # so that no record is lost at both ends

    def clone(self, terminal):
        if not terminal.ledger.row("SELECT 1 FROM asks WHERE is_open = 1"):
            twin = self.lottery.new_terminal(terminal.name).gets_disk(terminal.copy_of_disk())
            self._make_faulty(twin)
            self.clones.append(twin)

    def _has(self, paper):
        books = self.lottery.books
        query = "SELECT 1 FROM held WHERE number = ?"
        with suppress(tickets.UnknownTicket):
            return bool(books.row(query, paper.number) or tickets.with_code(books, paper.code))
        return False

    def restore_office(self, _):
        """By the manual: let the terminals call, resume, and close what is in doubt."""
        lottery = self.lottery
        before = drawings.every_drawing(lottery.books)
        seals = {
            d.id: Witnessed(d.seal, parts.parts_of(lottery.books, d.id)) for d in before if d.seal
        }
        # A backup can't give again what is no terminal's: a clone's place, or a put-off draw.
        is_lossy = not self.clones and all(
            lottery.member(t.name).state is MemberState.ACTIVE for t in self.honest
        )
        is_lossy &= all(d.seal or not closings.is_past_draw(lottery.books, d) for d in before)
        is_lossy &= not any(d.postponed_to and d.postponed_to > lottery.now for d in before)
        is_lossy &= all(
            b.terms.draw_at - a.terms.draw_at == timedelta(hours=2) for a, b in pairwise(before)
        )
        lottery.loses_its_disk(self.backup if is_lossy else None)
        self.delayed.clear()
        self._all_call()
        for number in recovery.resume(lottery.books, "test", None):
            recovery.close_as_witnessed(lottery.books, number, seals.get(number), "test", [], None)
        self.happened["lossy restore"] += is_lossy

    def _all_call(self):
        was_calm, self.is_calm = self.is_calm, True
        for terminal in self.lottery.everyone:
            terminal.wire.is_cut = False
        self.steal(None)
        self.lottery.all_sync()
        self.is_calm = was_calm

    def calm_down(self):
        self.is_calm = True
        self.lottery.starts()
        for _ in range(5):
            self._all_call()
            with suppress(Refused):
                self.manage(None)
            self.lottery.wait(3600, self._hold_draw)
        self._all_call()

    # What must hold.

    def check(self):
        lottery = self.lottery
        kept = [paper for paper in self.papers if paper not in self.lost]
        verdicts = {paper: lottery.checks(paper) for paper in kept}
        for paper, verdict in verdicts.items():
            ticket = verdict.ticket
            assert ticket.ruling in {None, *BLAMELESS}, "an honest ticket breaks no rule"
            is_sealed = not ticket.ruling and lottery.drawing(paper.drawing).seal
            assert is_sealed or ticket.state is State.VOID or verdict.refund == paper.cents
            self.happened[ticket.ruling or "sealed"] += 1
        seeds = [
            seed_and_draws(paper.number)[0] for paper in kept if not verdicts[paper].ticket.ruling
        ]
        assert len(seeds) == len(set(seeds)), "no seed is used twice"
        for drawing, counted in self.at_the_draw.items():
            assert self._counted_in(drawing) <= counted, "nothing that came after the draw is in it"
        assert not any(lottery.checks(paper).prize for paper in self.forged)
        self._check_payments(verdicts)
        lottery.everyone.remove(self.thief)
        self.thief.ledger.close()
        assert not lottery.findings(), "the books balance"

    def _check_payments(self, verdicts):
        lottery, books = self.lottery, self.lottery.books
        for paper in self.papers:  # staff try again wherever an answer was lost
            for terminal in lottery.everyone:
                if asks.unanswered(terminal.ledger, paper.code):
                    with suppress(Refused, Uncertain):
                        self.handed_over[paper] += terminal.pays(paper)
        stranded = self._agreed_at_unsound_terminals()
        for paper in verdicts:
            verdict = lottery.checks(paper)
            assert self.handed_over[paper] <= (verdict.prize or verdict.refund or 0), "paid once"
            if verdict.ticket.paid and paper.number not in stranded:
                assert self.handed_over[paper] == verdict.ticket.paid, "and what is agreed is paid"
        self.happened["paid"] = sum(map(bool, self.handed_over.values()))
        sold = sum(drawing.sales for drawing in drawings.every_drawing(books))
        assert balance(books, Account.SPENT) == sold

    def _agreed_at_unsound_terminals(self):
        """One that lost its disk, or was stopped, can't ask again. The office shows staff which."""
        query = """SELECT number FROM payments JOIN members ON members.id = member
            WHERE state != 'active'
            OR member IN (SELECT member FROM alerts WHERE alert = 'restored')"""
        return set(self.lottery.books.select(int, query))


def simulate(folder, url, seed, steps):
    lottery = Lottery(folder / str(seed), url, seed=seed, **SETTINGS)
    try:
        world = World(lottery, seed)
        world.run(steps)
    finally:
        lottery.shut_down()
    return world.happened


def test_the_rules_hold_whatever_goes_wrong(tmp_path, new_database):
    happened = simulate(tmp_path, new_database(), seed=2, steps=300)
    assert min(happened[what] for what in ("sealed", Ruling.LATE, "paid", "steal")) > 0, happened


@pytest.mark.soak
def test_the_rules_hold_for_many_seeds(tmp_path):
    happened = sum((simulate(tmp_path, None, seed, 600) for seed in range(100, 160)), Counter())
    print(dict(happened))
    assert min(happened[what] for what in (Ruling.CLONE, "lossy restore", "put_old_disk_back")) > 0


def counting_late_tickets(real):
    return lambda *arguments: None if (ruling := real(*arguments)) is Ruling.LATE else ruling


# Each takes the real thing, and gives a broken one.
GUARDS = {
    "lanes": (sales, "seed_in_lanes", lambda _: lambda books, rng: rng.randrange(2**30, 2**32)),
    "the seal": (judge._Judge, "_fault_of", counting_late_tickets),
    "the hold": (judge, "is_on_hold", lambda _: lambda *_: False),
    "the head": (uploads, "_has", lambda _: lambda *_: True),
    "setting a clone apart": (intake, "set_apart", lambda _: lambda *_: None),
    "fetching back": (fetching, "fetch_back", lambda _: lambda *_: None),
    "doubt after a restore": (recovery, "DrawingDoubted", lambda _: closings.DrawingShut),
    "paying once": (claims.Verdict, "owed", lambda _: property(lambda v: v.prize or v.refund or 0)),
    "saving a payment's id": (teller.asks, "save", lambda _: lambda *_: None),
    "hearsay": (payouts, "_told_of", lambda _: lambda *_: None),
}


@pytest.mark.soak
@pytest.mark.parametrize("guard", GUARDS)
def test_it_fails_when_a_guard_is_broken(tmp_path, monkeypatch, guard):
    owner, name, broken = GUARDS[guard]
    monkeypatch.setattr(owner, name, broken(getattr(owner, name)))
    with pytest.raises((AssertionError, tickets.UnknownTicket)) as failure:
        [simulate(tmp_path, None, seed, 600) for seed in range(100, 130)]
    print(f"{guard}: {str(failure.value).splitlines()[0][:70]}")
