"""Every money command, mixed with kills, restores and printer faults, against a shoebox of sums."""

import os
import random
import shutil
from collections import Counter
from contextlib import closing, suppress
from dataclasses import replace

import pytest

from drivers.simulator.machine import Fault
from kiosk.errors import LedgerFault, NotReady, Refused
from kiosk.ledger import claims, credit, drawings, sales, tickets
from kiosk.ledger.accounts import Account, balance
from kiosk.ledger.backup import back_up
from kiosk.ledger.database import scratch_books
from kiosk.ledger.states import State
from kiosk.ledger.terminal import terminal_state
from tests.support.books import remove, tables_of
from tests.support.shop import Shop

PRICE, FOR_ONE, POT = 150, 500, 1000


class AWeekOfBooks:
    def __init__(self, folder, chance, happened):
        self.folder, self.chance, self.happened = folder, chance, happened
        prizes = {1: f"{FOR_ONE / 100}", 2: {"pot": f"{POT / 100}"}}
        self.shop = Shop(
            folder,
            max_val=4,
            num_nums=2,
            sales={"row_price": "1.50"},
            prizes=prizes,
        )
        self.shop.wait(1)
        self.ledger = self.shop.ledger
        self.backup = None
        # The test's own books, which know nothing of the ledger's.
        self.taken = self.credit = self.handed_back = 0
        self.valid = {}  # tickets by number
        self.known = set()
        self.winning = {}  # by drawing
        self.paid = Counter()

    def run(self, steps):
        actions = [self.change_credit, self.sell, self.sell, self.void, self.pay]
        actions += [
            self.draw_or_correct_then_pay,
            self.make_a_backup,
            self.lose_the_ledger_and_restore_it,
        ]
        for action in self.chance.choices(actions, k=steps):
            action()
            self.assert_the_accounts_are_the_shoeboxs()
            self.assert_the_mirror_rebuilds_the_ledger()
        self.shop.wait(2)
        assert self.shop.findings() == []
        assert State.PRINTING not in {ticket.state for ticket in self.shop.tickets}

    def toss(self):
        return self.chance.random() < 0.5

    def note_sale(self, on_credit):
        for ticket in self.shop.tickets:
            if ticket.number not in self.known:
                self.known.add(ticket.number)
                self.valid[ticket.number] = ticket
                cost = PRICE * len(ticket.rows)
                self.credit -= cost if on_credit else 0
                self.taken += 0 if on_credit else cost

    def prize_of(self, ticket):
        winning = self.winning[ticket.drawing]
        rivals = [t for t in self.valid.values() if t.drawing == ticket.drawing]
        sharers = sum(set(row) == winning for t in rivals for row in t.rows)
        worth = [0, FOR_ONE, POT // max(sharers, 1)]
        return sum(worth[len(winning & set(row))] for row in ticket.rows)

    def change_credit(self):
        cents, in_rows = self.chance.randint(-500, 2000) or 1, self.toss()
        rows = cents // 300 or 1
        cents = rows * PRICE if in_rows else cents
        add = credit.add_rows if in_rows else credit.add_money
        try:
            add(self.ledger, rows if in_rows else cents, self.shop.terms, "test")
        except Refused:
            assert self.credit + cents < 0
            return
        self.credit += cents
        self.taken += max(cents, 0)
        self.handed_back += max(-cents, 0)

    def sell(self):
        for _ in range(self.chance.randint(1, 3)):
            self.shop.printer.mend()
            self.shop.wait(2)
            on_credit, mishap = self.toss(), self.chance.choice([*"...", "fault", "kill"])
            if mishap == "fault":
                self.shop.printer.cause_after(
                    self.chance.choice(list(Fault)), self.chance.randrange(250)
                )
            order = self.shop.start_order(self.chance.randint(1, 3), on_credit=on_credit)
            self.shop.wait(self.chance.uniform(0, 0.5) if mishap == "kill" else 8)
            if order.done() or mishap != "kill":
                with suppress(NotReady, Refused):
                    self.shop.run(order)
            else:
                self.shop.restart()
                self.happened["kill"] += 1
            self.note_sale(on_credit)

    def void(self):
        to_credit = self.toss()
        if self.valid:
            ticket = self.chance.choice(list(self.valid.values())[-3:])
            with suppress(Refused):
                sales.void(self.ledger, ticket.number, "Torn", "test", to_credit)
                assert ticket.drawing not in self.winning
                del self.valid[ticket.number]
                self.credit += PRICE * len(ticket.rows) if to_credit else 0
                self.handed_back += 0 if to_credit else PRICE * len(ticket.rows)
                self.happened["void"] += 1

    def draw_or_correct_then_pay(self):
        if last := drawings.last_drawing_number(self.ledger):
            drawing, numbers = (
                self.chance.randint(max(last - 1, 1), last),
                self.chance.sample(range(1, 5), 2),
            )
            with suppress(Refused):  # it may have that result already
                self.shop.draw(numbers, drawing, "Misheard")
            self.winning[drawing] = set(numbers)
            self.pay()

    def pay(self):
        codes = {tickets.with_code(self.ledger, c).number: c for c in self.shop.printer.codes}
        for number in self.chance.sample(sorted(self.known), min(len(self.known), 4)):
            ticket = self.valid.get(number)
            is_drawn = ticket and ticket.drawing in self.winning
            owed = max(self.prize_of(ticket) - self.paid[number], 0) if is_drawn else 0
            try:
                if number in codes:
                    claim = claims.claim_by_code(self.ledger, codes[number])
                else:
                    claim = claims.claim_by_number(self.ledger, number, "Has the stub")
            except Refused:
                assert not owed
                continue
            assert claim.verdict.owed == owed
            claims.pay(self.ledger, claim, "test")
            self.happened[
                "rest" if self.paid[number] else "number" if claim.reason else "code"
            ] += 1
            self.paid[number] += owed

    def make_a_backup(self):
        self.backup = self.folder / f"backup-{len(os.listdir(self.folder))}.db"
        back_up(self.ledger, self.backup)

    def lose_the_ledger_and_restore_it(self):
        slip, restart = self.chance.choice(["empty", "remove", "wal"]), self.toss()
        before, path = self.tables_but_for_the_time(), self.shop.setup.paths.database
        if slip == "empty":
            os.truncate(path, 0)
        else:
            remove(path.parent, "ledger.db*" if slip == "remove" else "ledger.db-wal")
        with pytest.raises(LedgerFault):
            self.shop.order()
        if restart:
            self.shop.crash()
        assert self.shop.restore(self.backup).is_whole
        assert self.tables_but_for_the_time() == before
        if restart:
            self.shop.start()
        self.happened["restore"] += 1

    def tables_but_for_the_time(self):
        state = replace(terminal_state(self.ledger), latest_time=0)
        return tables_of(self.ledger) | {"terminal": state}

    def assert_the_accounts_are_the_shoeboxs(self):
        held = {account: balance(self.ledger, account) for account in Account}
        assert held == dict.fromkeys(Account, 0) | {
            Account.TAKEN: -self.taken,
            Account.CREDIT: self.credit,
            Account.SPENT: PRICE * sum(len(ticket.rows) for ticket in self.valid.values()),
            Account.HANDED_BACK: self.handed_back,
            Account.PRIZE_FUND: -self.paid.total(),
            Account.PRIZES_PAID: self.paid.total(),
        }
        assert sum(held.values()) == 0 <= self.credit
        assert set(self.shop.printer.ticket_numbers) <= self.known

    def assert_the_mirror_rebuilds_the_ledger(self):
        lines = self.shop.setup.paths.mirror.read_text().splitlines()
        with closing(scratch_books(lines)) as rebuilt:
            assert tables_of(rebuilt) == tables_of(self.ledger)


def run_weeks(folder, weeks):
    happened = Counter()
    for seed in range(weeks):
        week = AWeekOfBooks(folder / "week", random.Random(seed), happened)
        with closing(week.shop):
            week.run(steps=40)
        shutil.rmtree(week.folder)
    assert set(happened) == {"void", "code", "number", "rest", "restore", "kill"}
    return dict(happened)


def test_the_books_balance_whatever_happens(tmp_path):
    run_weeks(tmp_path, 5)


@pytest.mark.soak
def test_the_books_balance_through_many_weeks(tmp_path):
    print("\n500 weeks of books:", run_weeks(tmp_path, 500))
