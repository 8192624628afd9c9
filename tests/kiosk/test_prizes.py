"""Prices, pots and rollovers, as pure rules."""

import math
from collections import Counter
from fractions import Fraction
from itertools import combinations, product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from config.schema import Settings
from kiosk.cli.terms import terms_in
from kiosk.lottery.pots import Jackpot, jackpot_of
from kiosk.lottery.prizes import Balls, Payout, Tally
from kiosk.lottery.terms import Prize, Terms

# The UK Lotto's results, from a fan's archive that credits the operator, Camelot. In pounds: sales,
# the rollover, any guarantee, rows with three matches, and each pot's winners and share.
PUBLISHED = {
    "1996-01-06": (
        *(127_824_795, 23_966_033, None, 2_282_389),
        [(3, 14_002_870), (53, 104_746), (1_524, 2_276), (100_140, 76)],
    ),
    "1996-03-23": (
        *(69_251_936, 0, None, 1_596_881),
        [(9, 877_907), (98, 24_807), (1_962, 774), (100_195, 33)],
    ),
    "1997-02-05": (
        *(32_978_341, 0, 9_999_999, 550_093),
        [(3, 3_333_333), (6, 249_048), (333, 2_804), (27_056, 75)],
    ),
    "1997-02-19": (
        *(28_494_520, 0, 7_000_000, 527_181),
        [(1, 7_000_000), (14, 86_293), (568, 1_329), (30_188, 55)],
    ),
    "1997-05-14": (
        *(25_631_554, 0, None, 492_454),
        [(7, 491_003), (14, 75_538), (739, 894), (31_313, 46)],
    ),
}
BALLS = Balls(frozenset({1, 2, 3}))


def terms(prizes, **sales):
    return terms_in(Settings(max_val=9, num_nums=3, sales={"row_price": 1, **sales}, prizes=prizes))


def payout(terms, rows_by_matches, sales=0, rolled_in=None):
    return Payout(terms, BALLS, Tally(rows_by_matches, []), sales, rolled_in or {})


@pytest.mark.parametrize("day", PUBLISHED)
def test_published_shares_come_out_exactly(day):
    sales, rollover, guarantee, threes, tiers = PUBLISHED[day]
    settings = Settings(
        max_val=49,
        drawing={"bonus": True},
        sales={"row_price": "1", "prize_fund": "45%", "round_to": "1"},
        prizes={
            "6": {"pot": "52%", "rollover": True, "at_least": guarantee},
            "5+bonus": {"pot": "16%"},
            "5": {"pot": "10%"},
            "4": {"pot": "22%"},
            "3": "10",
        },
    )
    six, five_and_bonus, five, four = (winners for winners, _ in tiers)
    tally = Tally(
        [0, 0, 0, threes, four, five + five_and_bonus, six], [0, 0, 0, 999, 99, five_and_bonus, 0]
    )
    balls = Balls(frozenset(range(1, 7)), 7)
    worked_out = Payout(terms_in(settings), balls, tally, sales * 100, {"6": rollover * 100})
    expected = [(winners, share * 100) for winners, share in [*tiers, (threes, 10)]]
    assert [(award.winners, award.each) for award in worked_out.awards] == expected


def test_an_order_costs_the_cheapest_mix():
    club = terms({}, row_price=2, bundles={3: 5})
    assert [club.price_of(rows) for rows in range(1, 8)] == [200, 400, 500, 700, 900, 1000, 1200]
    assert terms({}, row_price=3, bundles={3: 7, 4: 9}).price_of(6) == 1400  # not four and two
    assert (club.price_of(100_000), club.rows_for(166_667_00)) == (166_667_00, 100_000)


@given(
    st.integers(1, 500),
    st.dictionaries(st.integers(2, 10), st.integers(1, 3000), max_size=3),
    st.integers(0, 130),
)
def test_no_mix_is_cheaper_and_credit_buys_all_it_can(single, bundles, rows):
    priced = Terms(9, 3, single, bundles=tuple(bundles.items()))
    mixes = product(*(range(rows // size + 1) for size in bundles))
    costs = [
        sum(n * cents for n, cents in zip(mix, bundles.values(), strict=True)) + rest * single
        for mix in mixes
        if (rest := rows - sum(n * size for n, size in zip(mix, bundles, strict=True))) >= 0
    ]
    assert priced.price_of(rows) == min(costs)
    most = priced.rows_for(min(costs))
    assert (
        priced.price_of(most) <= min(costs) < min(priced.price_of(most + n) for n in range(1, 12))
    )


@pytest.mark.parametrize(
    ("pot", "pots"),
    [
        ({"pot": 10}, [10, 10, 10, 10]),
        ({"pot": 10, "rollover": True}, [10, 20, 30, 10]),
        ({"pot": 10, "rollover": 3, "at_most": 15}, [10, 13, 15, 10]),
        ({"pot": "50%", "rollover": True}, [4, 8, 12, 4]),
        ({"pot": "50%", "rollover": True, "at_least": 7}, [7, 11, 15, 7]),
    ],
)
def test_a_pot_that_is_won_in_the_third_week(pot, pots):
    rollover, found = {}, []
    for winners in (0, 0, 1, 0):
        week = payout(terms({3: pot}), [8 - winners, 0, 0, winners], 800, rollover)
        rollover = week.rolled_out
        found.append(week.awards[0].pot // 100)
    assert found == pots


def test_a_fund_that_the_fixed_prizes_empty_leaves_the_pots_at_nothing():
    table = terms({2: 10, 3: {"pot": "100%"}}, prize_fund="50%")
    assert [award.each for award in payout(table, [0, 0, 6, 1], 100_00).awards] == [0, 10_00]


def test_a_dropped_tiers_rollover_moves_to_the_top_pot():
    table = terms({1: {"pot": 1}, 2: 5, 3: {"pot": 100, "rollover": 10}})
    awards = payout(table, [1, 0, 0, 0], rolled_in={"2": 7_00, "3": 120_00}).awards
    assert [award.pot for award in awards] == [137_00, 0, 1_00]


def test_a_jackpot_raised_by_hand_starts_from_there():
    table = terms({3: {"pot": 5000, "rollover": 100}})
    assert jackpot_of(table, 0, {"3": 1200_00}) == Jackpot(5000_00, may_be_more=False)


def test_the_advertised_jackpot_is_one_that_will_be_paid():
    table = terms({2: 10, 3: {"pot": "80%", "rollover": True}}, prize_fund="50%")
    assert jackpot_of(table, 100_00, {"3": 7_00}) == Jackpot(7_00, may_be_more=True)
    assert jackpot_of(terms({3: {"pot": "50%"}}), 100_00, {}) == Jackpot(50_00, may_be_more=True)


def test_terms_without_the_newer_rules_are_sealed_as_they_always_were():
    assert terms({3: {"pot": 10}}).to_json() == (
        '{"currency":"$","max_val":9,"num_nums":3,'
        '"prizes":[{"cents":1000,"matches":3,"shared":true}],"row_price":100}'
    )


ROWS = [list(row) for row in combinations(range(1, 8), 3)]
TIERS = [(matches, bonus) for matches in range(4) for bonus in (False, True)][:-1]
amounts = st.integers(0, 50_00)


@st.composite
def prize_tables(draw):
    prizes = []
    for matches, bonus in sorted(draw(st.sets(st.sampled_from(TIERS), min_size=1))):
        if draw(st.booleans()):
            prizes.append(Prize(matches, draw(amounts), bonus=bonus))
            continue
        percent, rolls_over = draw(st.none() | st.integers(0, 14_00)), draw(st.booleans())
        growth = draw(st.none() | amounts) if rolls_over and percent is None else None
        least = draw(st.none() | amounts)
        most = draw(st.none() | amounts.map(lambda cents, least=least: cents + (least or 0)))
        cents = draw(amounts) if percent is None else 0
        prizes.append(Prize(matches, cents, True, bonus, percent, rolls_over, growth, least, most))
    return Terms(
        *(7, 3, draw(st.integers(1, 999)), "$", tuple(prizes)),
        prize_fund=draw(st.none() | st.integers(0, 100_00)),
        round_to=draw(st.sampled_from([1, 5, 100])),
        bonus=True,
    )


@given(st.lists(st.tuples(prize_tables(), st.lists(st.sampled_from(ROWS))), min_size=1, max_size=5))
def test_no_prize_table_creates_or_loses_a_cent(weeks):
    """The test moves real money between jars, and the rules must describe where it ends up."""
    balls, rollover = Balls(frozenset({1, 2, 3}), 4), {}
    jars, operator, customers = Counter(), 0, 0
    for table, rows in weeks:
        assert Terms.from_json(table.to_json()) == table
        sales = table.price_of(len(rows))
        week = Payout(table, balls, Tally.of(balls, [rows]), sales, rollover)
        customers, operator, before = customers - sales, operator + sales, operator
        prizes = {(prize.matches, prize.bonus): prize for prize in table.prizes}
        tier_of = [
            prizes.get((len(balls.main & set(row)), 4 in row))
            or prizes.get((len(balls.main & set(row)), False))
            for row in rows
        ]
        worth = {prize: prize.cents for prize in table.prizes if not prize.shared}
        fixed, fund = sum(worth.get(prize, 0) for prize in tier_of), Fraction(sales)
        if table.prize_fund is not None:
            fund = max(Fraction(sales * table.prize_fund, 100_00) - fixed, 0)
        operator -= fixed

        pots = [prize for prize in table.prizes if prize.shared and rows]
        strays = sum(jars.pop(t) for t in list(jars) if rows and t not in [p.tier for p in pots])
        operator += 0 if pots else strays
        for prize in pots:
            held = jars.pop(prize.tier, 0)
            fresh = (
                prize.cents if prize.percent is None else math.floor(fund * prize.percent / 10**4)
            )
            if held and prize.growth is not None:
                fresh = max(prize.growth, prize.cents - held)
            held += strays if prize is pots[-1] else 0
            most = math.inf if prize.at_most is None else prize.at_most
            pot = sorted([prize.at_least or 0, held + fresh, most])[1]
            operator -= pot - held
            if winners := tier_of.count(prize):
                worth[prize] = pot // (winners * table.round_to) * table.round_to
                operator += pot - winners * worth[prize]
            elif prize.rolls_over and pot:
                jars[prize.tier] = pot
            else:
                operator += pot

        won = [worth.get(prize, 0) for prize in tier_of]
        customers += sum(won)
        assert customers + operator + jars.total() == 0
        assert [week.prize_for([row]) for row in rows] == won
        assert (week.total, week.rolled_out) == (sum(won), dict(jars))
        assert sales + sum(rollover.values()) == week.total + jars.total() + operator - before
        rollover = week.rolled_out
