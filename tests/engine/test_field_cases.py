"""Faults that users of other adaptive testing tools have met."""

import numpy as np
import pytest
from helpers import bank, fixed
from pytest import approx

import catlab as cl


def pool_of(b, **parameters):
    return cl.ItemPool(b=b, D=1, **parameters)


def first_item(pool, **parts):
    return cl.LiveTest(pool, fixed(1, **parts)).item


def test_estimates_are_not_held_to_the_range_of_the_bank():
    steps = cl.simulate(pool_of([2, 2.5, 3]), fixed(3), responses=[0, 0, 0]).steps
    assert (steps["estimate"] < steps["estimate_before"]).all()
    assert steps["estimate"].iloc[-1] == approx(-0.255, abs=5e-4)


def test_patterns_with_no_finite_maximum():
    pool, patterns = pool_of([-1, 0, 1], c=0.2), [[0, 0, 0], [1, 1, 1]]
    assert cl.score(pool, patterns)["estimate"].tolist() == approx([-0.959, 0.694], abs=5e-4)
    design = cl.Design(estimate=cl.ML(until_mixed=None), stop=cl.Stop(se=0.3))
    run = cl.simulate(pool, design, responses=patterns)
    assert run.examinees["estimate"].tolist() == [-10, 10]
    assert run.examinees["at_bound"].all()
    assert (run.examinees["stop_reason"] == "pool_exhausted").all()
    assert np.isfinite(run.steps[["estimate", "se", "ipui"]]).all(axis=None)
    assert "2 ended on the estimator's bound" in repr(run)


def test_the_se_does_not_collapse_after_one_answer():
    test = cl.LiveTest(pool_of([0, 1]), cl.Design(stop=cl.Stop(se=0.3)))
    test.answer(1)
    assert (test.estimate, test.se) == approx((0.413, 0.911), abs=5e-4)
    assert not test.finished


def test_eap_weights():
    scored = cl.score(pool_of([-2]), [0]).iloc[0]
    assert (scored["estimate"], scored["se"]) == approx((-0.745, 0.927), abs=5e-4)


@pytest.mark.parametrize("length", [30, 200])
def test_intervals_cover_on_long_tests_of_steep_items(length):
    pool = bank(400, "2PL", a=cl.Uniform(2, 4))
    people = cl.simulate(pool, fixed(length), cl.Normal().sample(3000, 1), seed=1).examinees
    covered = (people["estimate"] - people["theta"]).abs() < 1.96 * people["se"]
    assert covered.mean() == approx(0.95, abs=0.015)


def test_a_likelihood_too_small_for_a_float():
    # 1,500 right and 1,500 wrong at b = 0: symmetric, with variance near 1 / (3000 / 4 + 1).
    scored = cl.score(pool_of(np.zeros(3000)), np.arange(3000) < 1500).iloc[0]
    assert (scored["estimate"], scored["se"]) == approx((0, 751**-0.5), abs=5e-5)


def test_guessing_moves_the_most_informative_item():
    pool = pool_of([-0.481, 0, 0.481], c=0.5)
    assert pool.information(0) == approx([0.0902, 0.0833, 0.0653], abs=5e-5)
    assert first_item(pool) == 0


@pytest.mark.parametrize(
    "rule", [cl.MaxInformation(), cl.LikelihoodWeighted(), cl.RandomSelection()]
)
def test_no_item_is_given_twice_even_if_none_is_informative(rule):
    pool = pool_of([0, *[5000] * 20, *[-5000] * 20])
    steps = cl.simulate(pool, fixed(41, select=rule), np.zeros(300), seed=1).steps
    assert (steps.groupby("examinee")["item"].nunique() == 41).all()


def test_lwi_before_any_answer():
    pool = pool_of([0, 3], a=[1, 2])
    assert first_item(pool, select=cl.LikelihoodWeighted()) == 1
    assert first_item(pool, select=cl.LikelihoodWeighted(bounds=(-4, 1))) == 0
    assert first_item(pool) == 0


def test_the_start_picks_the_first_item():
    assert first_item(pool_of([-2, 0, 2]), start=-2) == 0


def test_no_hidden_stop_rule():
    run = cl.simulate(bank(100, "2PL", a=3), fixed(30), [-1, 0, 1], seed=1)
    assert run.examinees["length"].tolist() == [30] * 3


def test_early_examinees_are_not_favoured():
    run = cl.simulate(bank(80), fixed(10, exposure=cl.Randomesque(8)), np.zeros(8000), seed=1)
    early, late = np.split(run.examinees["se"].to_numpy(), 2)
    assert abs(early.mean() - late.mean()) < 4 * early.std() * np.sqrt(2 / 4000)


def test_a_second_run_equals_the_first():
    pool, design = bank(60), fixed(10, exposure=cl.Randomesque(3), start=cl.Uniform(-1, 1))
    first, second = (cl.simulate(pool, design, [-1, 0, 1], seed=7) for _ in range(2))
    assert first.steps.equals(second.steps)
    assert pool == bank(60)
    assert design == fixed(10, exposure=cl.Randomesque(3), start=cl.Uniform(-1, 1))


def test_the_scaling_constant_is_required_and_stated():
    assert pool_of([0]).probability(1) == approx([0.7311], abs=5e-5)
    pool = cl.ItemPool(b=[0], D=1.7)
    assert pool.probability(1) == approx([0.8455], abs=5e-5)
    with pytest.raises(ValueError, match=r"D=1 .* D=1\.7"):
        cl.ItemPool(b=[0])
    run = cl.simulate(pool, fixed(1), [0], seed=1)
    assert all("D = 1.7" in repr(shown) for shown in (pool, run, run.summary()))
    tables = (pool.to_frame(), run.examinees, run.steps, run.items, cl.score(pool, [1]))
    assert all(table.attrs["D"] == 1.7 for table in tables)


def test_answers_of_mixed_type():
    pool = pool_of([0, 0, 0], ids=["p", "q", "r"])
    assert cl.score(pool, [["1", 0.0, None]]).equals(cl.score(pool, [[1, 0, np.nan]]))
    with pytest.raises(ValueError, match="Row 0, item 'r': the answer 'A'"):
        cl.score(pool, [["1", 0.0, "A"]])


def test_one_item_and_one_examinee():
    pool = pool_of(0.0)
    run = cl.simulate(pool, fixed(1), 0.0, seed=1)
    assert pool.information([0]).shape == (1, 1)
    assert len(run.examinees) == len(run.steps) == len(run.items) == 1
    assert run.summary().loc["ipui", "value"] == 1


def test_an_easier_item_can_be_the_more_informative():
    assert pool_of([0, -1], a=[0.5, 2]).information(0) == approx([0.0625, 0.420], abs=5e-4)


def test_shares_as_percentages():
    pool = bank(90, content=["x", "y", "z"])
    shares, percentages = (
        cl.simulate(pool, fixed(20, content=cl.KingsburyZara(targets)), [0, 1], seed=1).steps
        for targets in ({"x": 0.9, "y": 0.05, "z": 0.05}, {"x": 90, "y": 5, "z": 5})
    )
    assert percentages.equals(shares)


def test_a_balanced_test_of_endless_length():
    pool, design = bank(30, content=["x", "y"]), fixed(10**9, content=cl.KingsburyZara())
    with pytest.raises(ValueError, match="needs 1,000,000,000 items, but the pool has 30"):
        cl.simulate(pool, design, [0])
    open_ended = design.replace(stop=cl.Stop(max_items=10**9, se=0.01))
    assert cl.simulate(pool, open_ended, [0]).examinees["length"][0] == 30
    assert not cl.diagnose(pool, design, cl.Normal(), examinees=100, seed=1).feasible
