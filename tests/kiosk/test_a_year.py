"""A year of the club's lotto through the keypad alone, against sums that the test keeps itself.

All that the test knows of the kiosk is its screen and its paper.
"""

import random
import re
from dataclasses import dataclass, field
from datetime import date, datetime, time, timedelta

from kiosk.ledger import pin
from tests.support.clock import use_time_zone
from tests.support.console import PIN, Console
from tests.support.recipes import recipe
from tests.support.rig import codes_on, numbers_on

FIRST_MONDAY = date(2027, 3, 8)
PRICES = {1: 2_00, 2: 4_00, 3: 5_00, 4: 7_00, 5: 9_00, 6: 10_00}
NO_SALES, SWITCHED_OFF, WRONG_RESULT, NEVER_CLAIMED = 5, 12, 20, 8
JACKPOT_WON = (WRONG_RESULT, 40)


@dataclass
class Paper:
    code: str
    rows: list
    paid: int = 0


@dataclass
class Week:
    monday: date
    rollover_in: int
    papers: list = field(default_factory=list)
    refunds: int = 0
    numbers: frozenset = frozenset()

    @property
    def jackpot(self):
        return min(self.rollover_in + 200_00, 20_000_00) if self.rollover_in else 2000_00

    @property
    def rollover_out(self):
        if not self.papers:
            return self.rollover_in
        return 0 if self.rows_matching(4, self.papers) else self.jackpot

    def rows_matching(self, count, papers):
        return sum(len(self.numbers & set(row)) == count for p in papers for row in p.rows)

    def prize_of(self, paper):
        return sum(
            pot // self.rows_matching(count, self.papers) * rows
            for count, pot in ((3, 100_00), (4, self.jackpot))
            if (rows := self.rows_matching(count, [paper]))
        )

    def totals(self, today):
        sales = sum(PRICES[len(paper.rows)] for paper in self.papers)
        due = sum(map(self.prize_of, self.papers))
        unpaid = sum(max(self.prize_of(paper) - paper.paid, 0) for paper in self.papers)
        overpaid = sum(max(paper.paid - self.prize_of(paper), 0) for paper in self.papers)
        lapsed = unpaid if today > self.monday + timedelta(days=90) else 0
        growth = self.rollover_out - self.rollover_in
        return {
            "Sales": sales,
            "Refunded voids": self.refunds,
            "Prizes due": due,
            "paid": sum(paper.paid for paper in self.papers),
            "still owed": unpaid - lapsed,
            "lapsed": lapsed,
            "overpaid": overpaid,
            "Left for the cause": sales - due + lapsed - overpaid - growth,
        }


class Club:
    def __init__(self, shop):
        self.shop, self.chance = shop, random.Random(4)
        pin.set_pin(shop.ledger, PIN, "installer")
        self.console = Console(shop)
        self.box = 0

    def at(self, day, hour, minute=0):
        self.today = day
        self.shop.go_to(datetime.combine(day, time(hour, minute)))

    def staff(self, *entries):
        self.console.enter("*9", PIN, *entries)

    def tear_off(self):
        self.shop.wait(2)
        return self.shop.printer.paper.tear_off()

    def sell(self, week):
        count = self.chance.randint(1, 6)
        if self.chance.random() < 0.5:
            self.staff(9, count, 1)
        else:
            self.staff(5, count, 1, count)
        lines = self.tear_off()
        assert f"Draw Mon {week.monday} 21:00" in lines
        assert f"Claim by {week.monday + timedelta(days=90)}" in lines
        assert f"Price €{PRICES[count] // 100}.00" in lines
        rows = [list(map(int, line.split())) for line in lines if re.fullmatch("[ 0-9]{20}", line)]
        if week.papers and self.chance.random() < 0.2:
            self.staff(3, *numbers_on(lines), 2, 1, 1)
            week.refunds += PRICES[count]
        else:
            week.papers.append(Paper(*codes_on(lines), rows))
            self.box += PRICES[count]

    def enter_result(self, week, numbers, *reason):
        week.numbers = frozenset(numbers)
        self.staff(11, 1, *reason, *numbers, *reversed(numbers))
        due = sum(map(week.prize_of, week.papers))
        assert f"Prizes €{due / 100:.2f}," in self.console.text
        self.console.enter(1)

    def three_of(self, row):
        return [*row[:3], self.chance.choice([n for n in range(1, 33) if n not in row])]

    def pay_winners(self, week):
        for paper in week.papers:
            owed = week.prize_of(paper) - paper.paid
            self.console.enter("*5", paper.code)
            assert (f"YOU WIN €{owed / 100:.2f}" in self.console.text) == (owed > 0)
            if owed > 0:
                self.staff(4, paper.code, 1)
                paper.paid += owed
                self.box -= owed

    def assert_books(self, weeks, first, last):
        self.staff(13, 5, f"{first:%Y%m%d}", f"{last:%Y%m%d}", 1)
        amounts = (re.fullmatch(r" *(.+?) +(-?)€?(\d+)\.(\d\d)", line) for line in self.tear_off())
        slip = {"overpaid": 0} | {a[1]: int("".join(a.groups()[1:])) for a in amounts if a}
        each = [week.totals(self.today) for week in weeks]
        expected = {label: sum(totals[label] for totals in each) for label in each[0]}
        if weeks[0].papers:
            expected |= {
                "Rollover in": weeks[0].rollover_in,
                "Rollover out": weeks[-1].rollover_out,
            }
        assert {label: slip[label] for label in expected} == expected
        return slip

    def switch_off_until(self, day):
        """The machine has no battery clock, so it wakes at the time when it stopped."""
        shop, stopped_at = self.shop, self.shop.clock.now()
        shop.crash()
        shop.clock.reboot()
        shop.start()
        self.console = Console(shop)
        self.console.enter(1)
        assert "no tickets just now" in self.console.text
        self.staff(14, 0, f"{day:%Y%m%d}", "1000", 1)
        self.today = day
        assert shop.ledger.now() - stopped_at > timedelta(days=7)


def test_a_year_of_the_clubs_lotto(open_shop):
    use_time_zone("Europe/Dublin")
    shop = open_shop(paced=False, **recipe("club"))
    shop.clock.has_battery = False
    club, weeks = Club(shop), []
    club.staff(14, 1)
    for index in range(52):
        monday = FIRST_MONDAY + timedelta(weeks=index)
        weeks.append(week := Week(monday, weeks[-1].rollover_out if weeks else 0))
        if index == SWITCHED_OFF + 1:
            continue
        club.at(monday - timedelta(days=3), 18)
        club.console.enter("*")
        assert f"Jackpot €{week.jackpot // 100}.00" in club.console.text
        for _ in range(0 if index == NO_SALES else 3):
            club.sell(week)
        if index == SWITCHED_OFF:
            club.switch_off_until(monday + timedelta(days=8))
        else:
            club.at(monday, 20, 46)
            club.console.enter("*1")
            assert f"Sales reopen Mon {monday.day} {monday:%b} 21:00" in club.console.text
            club.at(monday, 21)

        if week.papers:
            row = week.papers[0].rows[0]
            if index == WRONG_RESULT:
                club.enter_result(week, club.three_of(week.papers[1].rows[0]))
                club.pay_winners(week)
                club.enter_result(week, row, 1)
            elif index in JACKPOT_WON:
                club.enter_result(week, row)
            elif index % 4:
                club.enter_result(week, club.chance.sample(range(1, 33), 4))
            else:
                club.enter_result(week, club.three_of(row))
        if index != NEVER_CLAIMED:
            club.pay_winners(week)
        club.assert_books([week], monday, monday)

    club.console.enter("*5", weeks[NEVER_CLAIMED].papers[0].code)
    assert ("lapsed" in club.console.text, "YOU WIN" in club.console.text) == (True, False)
    year = club.assert_books(weeks, date(2027, 1, 1), club.today)
    assert min(year["lapsed"], year["overpaid"], year["Refunded voids"]) > 0
    assert (year["Balance"], shop.findings()) == (club.box, [])

    club.staff(4, weeks[NEVER_CLAIMED].papers[0].code, 2, 1)
    weeks[NEVER_CLAIMED].papers[0].paid = 100_00
    assert club.assert_books(weeks, date(2027, 1, 1), club.today)["lapsed"] == 0
