import ctypes
import json
import platform
from itertools import islice
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kiosk.errors import UsageError
from kiosk.lottery.codes import check_digit, new_code, parse_code
from kiosk.lottery.numbers import rows_of, seed_and_draws, ticket_number
from kiosk.lottery.rand import rand

VECTORS = json.loads(Path(__file__).with_name("rand-vectors.json").read_text())
seeds = st.integers(0, 2**32 - 1)


@pytest.mark.parametrize("vector", VECTORS["rand"], ids=lambda vector: vector["seed"])
def test_rand_matches_recorded_glibc(vector):
    assert list(islice(rand(vector["seed"]), 5)) == vector["first"]


@pytest.mark.parametrize("vector", VECTORS["tickets"], ids=lambda vector: vector["number"])
def test_a_number_gives_its_recorded_rows(vector):
    assert rows_of(vector["number"], vector["MAX_VAL"], vector["NUM_NUMS"]) == vector["rows"]


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="needs glibc")
@given(seeds)
def test_rand_matches_this_machines_glibc(seed):
    libc = ctypes.CDLL("libc.so.6")
    libc.srand(ctypes.c_uint(seed))
    assert list(islice(rand(seed), 700)) == [libc.rand() for _ in range(700)]


@given(seeds, st.integers(1, 10))
def test_a_number_gives_back_its_seed_and_draws(seed, draws):
    assert seed_and_draws(ticket_number(seed, draws)) == (seed, draws)


def test_an_impossible_row_is_refused_rather_than_sought_for_ever():
    with pytest.raises(ValueError, match="can't hold"):
        rows_of(11, max_val=3, num_nums=4)


def test_the_check_digit_is_luhns():
    assert check_digit("7992739871") == "3"
    assert parse_code(" 4111-1111 1111 1111\n") == "4111111111111111"


@given(st.randoms(use_true_random=False), st.integers(0, 15), st.integers(1, 9))
def test_any_one_wrong_digit_is_a_slip(chance, place, error):
    code = parse_code(new_code(chance))
    with pytest.raises(UsageError, match="slip"):
        parse_code(f"{code[:place]}{(int(code[place]) + error) % 10}{code[place + 1 :]}")
