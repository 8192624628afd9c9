import json
import random
import sqlite3
from contextlib import closing
from hashlib import sha256

import pytest

from kiosk.lottery.fairness import Sample, chi_square_tail
from kiosk.lottery.numbers import rows_of
from tests.support.commands import kiosk
from tests.support.rig import codes_on

FORGED = 30000000011


@pytest.fixture
def database(state_dir, configure):
    configure('[prizes]\n6 = "10"')
    numbers = [t["number"] for t in kiosk("print", 1, "--count", 4, "--json").records]
    kiosk("void", numbers[2], "--reason", "Torn")
    kiosk("close")
    kiosk("result", 1, *rows_of(numbers[0], 53, 6)[0], "--yes")
    assert kiosk("audit").exit_code == 0
    with closing(sqlite3.connect(state_dir / "demo.db")) as database:
        yield database


@pytest.mark.parametrize(
    ("tampering", "finding"),
    [
        ("UPDATE tickets SET rows = '[[1,2,3,4,5,6]]' WHERE id = 2", "{2} has rows that don't"),
        ("UPDATE tickets SET rows = 'nonsense' WHERE id = 2", "{2} has rows that don't"),
        ("UPDATE tickets SET code_hash = x'00' WHERE id = 2", "breaks at ticket {2}"),
        (
            "UPDATE tickets SET number = {forged}, rows = '{rows}' WHERE id = 2",
            "{2} was sealed, but is gone",
        ),
        (
            "INSERT INTO tickets VALUES (9, {forged}, 1, '{rows}', x'01', '', '', '')",
            "{forged} was added",
        ),
        ("DELETE FROM tickets WHERE id = 2", "{2} was sealed, but is gone"),
        (
            "DELETE FROM tickets WHERE id = 2; DELETE FROM seal_links WHERE id = 2",
            "breaks at ticket {3}",
        ),
        ("DELETE FROM voids", "{3} was sealed as void"),
        ("DELETE FROM voids; DELETE FROM seal_links WHERE id = 5", "don't give the seal"),
        ("INSERT INTO voids VALUES (1, '', '', '')", "voiding of ticket {1} was added"),
        ("UPDATE drawings SET terms = replace(terms, '1000', '9000')", "breaks at ticket {1}"),
        ("UPDATE drawings SET terms = '[]'", "can't be read"),
        ("UPDATE results SET tally = '[0,0,0,0,0,0,9]'", "count of winning rows"),
        ("INSERT INTO payments VALUES (2, 1, 1000, '', '')", "{2} was paid $10.00"),
    ],
    ids=lambda text: text[:40],
)
def test_tampering_by_sql_is_found_and_named(database, tampering, finding):
    numbers = [
        0,
        *(number for (number,) in database.execute("SELECT number FROM tickets ORDER BY id")),
    ]
    rows = json.dumps(rows_of(FORGED, 53, 6)).replace(" ", "")
    database.executescript(tampering.format(forged=FORGED, rows=rows))
    done = kiosk("audit")
    assert done.exit_code == 1
    assert finding.format(*numbers, forged=FORGED) in done.out


def test_a_drawing_removed_whole_is_found(database):
    kiosk("print", 1)
    database.executescript(
        """DELETE FROM results; DELETE FROM closings; DELETE FROM voids;
        DELETE FROM prints WHERE ticket <= 4; DELETE FROM seal_links WHERE drawing = 1;
        DELETE FROM tickets WHERE drawing = 1; DELETE FROM drawings WHERE id = 1"""
    )
    done = kiosk("audit")
    assert (done.exit_code, done.out.count("FINDING")) == (1, 1)
    assert "The drawing before drawing 2 is gone." in done.out


@pytest.mark.parametrize("rows", ["[[1,2,3,4,5,6]]", "nonsense"])
def test_a_ticket_edited_into_a_winner_is_not_paid(configure, state_dir, rows):
    configure('[prizes]\n6 = "10"')
    (code,) = codes_on([kiosk("print", 1).out])
    kiosk("close")
    kiosk("result", 1, "1 2 3 4 5 6", "--yes")
    with closing(sqlite3.connect(state_dir / "demo.db")) as database, database:
        database.execute("UPDATE tickets SET rows = ?", [rows])
    done = kiosk("pay", code, "--yes")
    assert (done.exit_code, "record" in done.err) == (1, True)


def test_the_seal_is_what_the_docs_say(database):
    (terms,) = database.execute("SELECT terms FROM drawings").fetchone()
    sold = database.execute(
        "SELECT number, rows, lower(hex(code_hash)) FROM tickets ORDER BY id"
    ).fetchall()
    entries = [f"lottery-kiosk seal 1 drawing 1 {terms}"]
    entries += ["ticket {} {} {}".format(*ticket) for ticket in sold] + [f"void {sold[2][0]}"]
    digest = b""
    for entry in entries:
        digest = sha256(digest + entry.encode()).digest()
    assert kiosk("report", "--json").record["seal"] == f"v1:{digest.hex()}"


def test_a_small_ledger_is_too_few_to_judge(database):
    assert "too few rows to judge (4 of the 265 needed)" in kiosk("audit").out


def test_audit_fails_a_generator_that_never_picks_max_val(monkeypatch):
    monkeypatch.setattr(
        "kiosk.lottery.numbers.scaled", lambda value, highest: 1 + value % (highest - 1)
    )
    kiosk("print", 5, "--count", 30)
    done = kiosk("audit")
    assert done.exit_code == 1
    assert "53 never came up in 150 rows" in done.out


@pytest.mark.parametrize(
    ("statistic", "freedom", "chance"),
    [(3.841, 1, 0.05), (9.210, 2, 0.01), (20.515, 5, 0.001), (124.342, 100, 0.05)],
)
def test_the_chi_square_tail_matches_published_tables(statistic, freedom, chance):
    assert chi_square_tail(statistic, freedom) == pytest.approx(chance, rel=1e-3)


@pytest.mark.parametrize("game", [(53, 6), (30, 4), (80, 20), (2, 1), (7, 6), (6, 6), (9999, 64)])
def test_the_real_generator_passes_under_clock_seeds(game):
    sample = Sample(*game)
    for seed in range(1_800_000_000, 1_800_000_000 + 1000):
        sample.add(rows_of(seed * 10 + 5, *game))
    assert sample.faults() == []
    assert "too few" not in sample.summary


def test_fair_samples_average_their_degrees_of_freedom_and_a_lean_is_caught():
    chance = random.Random(1)

    def sample_from(numbers, rows):
        sample = Sample(30, 10)
        sample.add([chance.sample(numbers, 10) for _ in range(rows)])
        return sample

    fair = [sample_from(range(1, 31), 100).chi_square for _ in range(200)]
    assert sum(fair) / 200 == pytest.approx(29, rel=0.05)
    (fault,) = sample_from([n for n in range(1, 31) if n != 15], 500).faults()
    assert "too uneven" in fault
