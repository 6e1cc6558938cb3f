"""Plausible true parameters, against the truth behind a simulated calibration."""

import numpy as np
import pandas as pd
import pytest
from helpers import AREAS, bank, mixed_bank
from pytest import approx

import catlab as cl
from catlab.calibration.plausible import Plausible, plausible_pool
from catlab.studies.recalibration import CalibratedPool


def draws(pool, size=None, count=200):
    plausible = Plausible(pool, size, 0, 1, seed=1)
    return [plausible.draw() for _ in range(count)]


@pytest.mark.parametrize("priors", [False, True])
def test_the_steepest_estimates_are_pulled_in_as_far_as_they_are_wrong(priors):
    actual, drawn = [], []
    for seed in range(6):
        rng = np.random.default_rng(seed)
        truth = cl.ItemPool(rng.normal(0, 1, 200), a=rng.lognormal(0, 0.25, 200), D=1)
        pool = CalibratedPool(150, priors=priors).draw(truth, seed)
        steep = pool.a > np.quantile(pool.a, 0.8)

        def excess(true, pool=pool, steep=steep):
            wrong = np.log(pool.a / true.a)
            return wrong[steep].mean() - wrong.mean()  # without the error of the scale

        actual.append(excess(truth.subset(pool.ids)))
        drawn += map(excess, draws(pool, count=10))
        assert np.median(Plausible(pool, None, 0, 1, 1).answers) == approx(150, rel=0.15)
    assert np.mean(actual) > 0.15
    assert np.mean(drawn) == approx(np.mean(actual), abs=0.04)


def test_small_errors_are_drawn_at_their_size_and_go_together():
    pool = bank(40, "2PL").replace(standard_errors={"se_a": 0.03, "se_b": 0.02})
    truths = draws(pool, count=400)
    assert np.std([x.a for x in truths], axis=0).mean() == approx(0.03, rel=0.15)
    assert np.std([x.b for x in truths], axis=0).mean() == approx(0.02, rel=0.15)
    a, b = (np.array([getattr(x, name) for x in draws(pool, 10**6)]) for name in "ab")
    hardest, easiest = pool.b.argmax(), pool.b.argmin()
    assert np.corrcoef(a[:, hardest], b[:, hardest])[0, 1] < -0.5
    assert np.corrcoef(a[:, easiest], b[:, easiest])[0, 1] > 0.5


def test_a_huge_sample_leaves_any_pool_as_it_is():
    pool = mixed_bank(30, content=AREAS).replace(reverse_keyed=np.arange(30) < 3)
    truth, kept = plausible_pool(pool, 10**9, seed=1), ["item", "model", "content", "reverse_keyed"]
    theta = [-2, 0, 2]
    assert truth.category_probabilities(theta) == approx(
        pool.category_probabilities(theta), abs=1e-3
    )
    assert truth.to_frame()[kept].equals(pool.to_frame()[kept])
    assert truth == plausible_pool(pool, 10**9, seed=1) != plausible_pool(pool, 10**9, seed=2)


def test_what_was_set_is_kept_and_the_scale_has_its_own_error():
    rasch = bank(200, "1PL", c=0.2)
    truths = draws(rasch, 100)
    assert all((x.a == 1).all() and (x.c == 0.2).all() for x in truths)
    assert np.std([x.b.mean() for x in truths]) == approx(0.1, rel=0.2)


def test_standard_errors_come_first_and_a_size_covers_the_rest():
    pool = bank(60, "2PL").replace(standard_errors={"se_b": np.resize([0.02, np.nan, 0], 60)})

    def spread(size):
        return np.std([x.b for x in draws(pool, size)], axis=0).reshape(-1, 3).mean(axis=0)

    assert spread(None) == approx([0.02, 0, 0], abs=0.003)
    assert spread(100) == approx([0.02, 0.2, 0], rel=0.4, abs=1e-9)
    whole = pool.replace(standard_errors={"se_b": 0.02})
    assert np.std([x.b.mean() for x in draws(whole, 100)]) == approx(0.1, rel=0.2)


def test_a_size_for_each_item_follows_its_id():
    pool = bank(6, "2PL").replace(ids=list("abcdef"))
    sizes = [50, 60, 70, 5000, 6000, 7000]
    by_id = pd.Series(sizes, pool.ids).iloc[[2, 0, 1, 5, 3, 4]]
    assert plausible_pool(pool, by_id, seed=1) == plausible_pool(pool, sizes, seed=1)


def test_another_scale_gives_the_same_draw():
    pool = bank(50, "2PL")
    moved = pool.replace(b=500 + 100 * pool.b, a=pool.a * 1.7 / 100, D=1)
    there = plausible_pool(moved, 200, population=cl.Normal(500, 100), seed=1)
    assert (there.b - 500) / 100 == approx(plausible_pool(pool, 200, seed=1).b, abs=1e-3)
    with pytest.raises(ValueError, match="Describe them: population="):
        plausible_pool(moved, 200)


@pytest.mark.parametrize("errors", [None, {"se_a": 50, "se_b": 1e4}, {"se_b": 1e-9}, {"se_c": 0.1}])
@pytest.mark.parametrize("size", [1, 2, 8])
def test_wild_estimates_and_tiny_pools(errors, size):
    b, a = [0, 60, -1, 0.5, -9, 1, 0, 2], [1, 0.01, 40, 1.2, 2, 0.8, 1e-4, 1.1]
    c, d = [0, 0, 0, 1e-9, 0.2, 0.6, 0, 0.1], [1, 1, 1, 1, 1, 0.62, 1, 1]
    pool = cl.ItemPool(b, a=a, c=c, d=d, D=1, standard_errors=errors).subset(range(size))
    with np.errstate(all="raise", under="ignore"):
        assert all(len(x) == size for x in draws(pool, 20, count=20))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "no standard errors. Say how many people"),
        ({"sample_size": 5}, "at least 20, not 5"),
        ({"sample_size": "many"}, "not 'many'"),
        ({"sample_size": [100, 100]}, "2 values for 9 items"),
        ({"sample_size": 100, "population": cl.Uniform(0, 1)}, "population must be"),
    ],
)
def test_refusals(options, message):
    with pytest.raises(ValueError, match=message):
        plausible_pool(bank(9), **options)
