import random

import pytest

from kiosk.lottery.fairness import Sample, chi_square_tail
from kiosk.lottery.numbers import rows_of
from tests.support.commands import kiosk


def test_a_small_ledger_is_too_few_to_judge():
    kiosk("print", 1, "--count", 4)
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
