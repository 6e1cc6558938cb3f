"""Branch and bound, against trying every test."""

import itertools

import numpy as np
import pytest
from scipy import sparse

from catlab._fast.branching import Brancher
from catlab._fast.set_solver import _could_match

TESTS = np.array([np.isin(range(12), x) for x in itertools.combinations(range(12), 4)])


def problems(unit, count):
    rng = np.random.default_rng(1)
    for _ in range(count):
        sums, marks = rng.integers(1, 60, (12, 2)) * unit, rng.random((12, 2)) < 0.4
        least = np.array([-np.inf, rng.integers(100, 190) * unit, 1, 0, 4])
        most = np.array([rng.integers(50, 130) * unit, np.inf, 2, 1, 4])
        yield rng.random(12) * 1e5, np.c_[sums, marks, np.ones(12)], least, most


@pytest.mark.parametrize("unit", [1, 1e6])
def test_it_finds_the_best_test_or_shows_that_there_is_none(unit):
    brancher, found = Brancher(counts_only=False), set()
    for merit, weights, least, most in problems(unit, 60):
        valid = TESTS[((TESTS @ weights >= least) & (TESTS @ weights <= most)).all(axis=1)]
        best = valid[(valid @ merit).argmax()] if len(valid) else np.zeros(12, dtype=bool)
        assert brancher.best(merit, weights, least, most).tolist() == best.tolist()
        found.add(bool(len(valid)))
    assert found == {True, False}


def test_ties_do_not_depend_on_earlier_programs():
    used = Brancher(counts_only=False)
    for merit, *rows in problems(1, 30):
        tied = merit.round(-5)
        assert (used.best(tied, *rows) == Brancher(counts_only=False).best(tied, *rows)).all()


def test_reduced_costs_rule_out_no_column_of_a_test_that_is_as_good():
    ruled_out = 0
    tests = np.array(list(itertools.product([0, 1], repeat=10)))
    for seed in range(20):
        rng = np.random.default_rng(seed)
        gain, weights = 1000 * rng.random(10), np.r_[rng.integers(1, 9, (1, 10)), np.ones((1, 10))]
        least, most = np.array([-np.inf, 4]), np.array([np.median(weights[0]) * 4, 4])
        sums = tests @ weights.T
        allowed = tests[((least <= sums) & (sums <= most)).all(axis=1)]
        five = allowed[(allowed @ gain).argsort()[-5:]]
        useful = _could_match(gain, (sparse.csc_array(weights), least, most), five[0] @ gain)
        assert (five <= useful).all()
        ruled_out += (useful == 0).sum()
    assert ruled_out > 0
