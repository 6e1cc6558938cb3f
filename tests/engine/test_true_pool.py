"""Answers that follow other parameters than those which the test believes."""

import numpy as np
import pytest
from helpers import bank, fixed, mixed_bank
from pytest import approx

import catlab as cl

THETA = cl.Normal().sample(3000, 1)


def steps(pool, true_pool, design=fixed(8), **options):  # noqa: B008
    return cl.simulate(pool, design, THETA, true_pool=true_pool, seed=2, **options).steps


@pytest.mark.parametrize("exposure", [None, cl.SympsonHetter(0.3)])
def test_the_pool_as_its_own_truth_changes_nothing_in_any_order_or_scaling(exposure):
    more = mixed_bank(80).replace(reverse_keyed=np.arange(80) % 4 == 0)
    pool, design = more.subset(range(5, 65)), fixed(8, exposure=exposure)
    other = more.subset(more.ids[::-1])
    other = other.replace(a=other.a * 2, D=other.D / 2, ids=other.ids.map(str))
    plain = steps(pool, None, design)
    assert steps(pool, pool, design).equals(plain)
    assert steps(pool, other, design).equals(plain)


def test_the_truth_answers_and_the_pool_chooses_and_scores():
    pool, truth = bank(40, "2PL"), bank(40, "3PL", seed=2)
    whole = cl.simulate(truth, fixed(40), THETA, seed=2).steps
    matrix = whole.pivot(index="examinee", columns="item", values="response")
    replayed = cl.simulate(pool, fixed(8), THETA, responses=matrix, seed=2).steps
    assert steps(pool, truth).equals(replayed)


def test_an_item_with_the_wrong_key_gets_the_truths_recorded_answers():
    pool = mixed_bank(6)
    truth = pool.replace(reverse_keyed=[True, True, True, False, False, False])
    recorded = [
        steps(believed, truth, fixed(6)).pivot(index="examinee", columns="item", values="response")
        for believed in (pool, truth)
    ]
    assert recorded[0].equals(recorded[1])


def test_workers_change_nothing():
    pool, truth, theta = bank(200), bank(200, seed=2), cl.Normal().sample(80_000, 1)
    one, two = (
        cl.simulate(pool, fixed(20), theta, true_pool=truth, seed=1, workers=n, keep_steps=False)
        for n in (1, 2)
    )
    assert one.examinees.equals(two.examinees)


def test_a_cap_holds_when_the_items_are_much_easier_than_believed():
    pool, design = bank(200), fixed(10, exposure=cl.SympsonHetter(0.2))
    truth, theta = pool.replace(b=pool.b - 1.5), cl.Normal().sample(10_000, 1)
    run = cl.simulate(pool, design, theta, true_pool=truth, seed=1)
    assert run.items["exposure"].max() < 0.22


def test_the_summary_sets_the_actual_error_beside_the_reported_one():
    pool = bank(200, "2PL")
    run = cl.simulate(pool, fixed(15), THETA, true_pool=pool.replace(a=pool.a / 2), seed=1)
    value, error = run.summary()["value"], run.examinees.eval("estimate - theta")
    assert value["rmse"] == approx(np.sqrt(np.mean(error**2)))
    assert value["coverage"] == approx((error.abs() <= 1.959964 * run.examinees["se"]).mean())
    assert value["rmse"] > 1.5 * value["se"]
    assert run.summary()["mc_error"][["rmse", "coverage"]].between(0.002, 0.02).all()
    unknown = cl.simulate(pool, fixed(3), responses=np.eye(200)).summary()["value"]
    assert unknown[["rmse", "coverage"]].isna().all()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"true_pool": bank(7)}, "true_pool lacks 2 of the pool's items, such as '7'"),
        ({"true_pool": mixed_bank(9)}, "Item 1 has scores 0 to 1 in the pool, and 0 to 4 in true"),
        ({"true_pool": bank(9), "responses": np.ones((1, 9))}, "Give one of them"),
        ({"true_pool": "bank.csv"}, "true_pool must be something like"),
    ],
)
def test_refusals(options, message):
    with pytest.raises(ValueError, match=message):
        cl.simulate(bank(9), fixed(3), [0], **options)
