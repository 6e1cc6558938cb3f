"""Each of the engine's shortcuts, against the long way round."""

import numpy as np
import pytest
import scalar_cat
from helpers import answers, bank, fixed, mixed_bank
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

import catlab as cl
from catlab._fast import shortlists, tables
from catlab._fast.interpolation import Interpolated

THETA, GRID = np.linspace(-4, 4, 300), np.linspace(-12, 12, 24_001)


def with_and_without(monkeypatch, pool, design, **source):
    fast = cl.simulate(pool, design, seed=1, **source).steps
    monkeypatch.setattr(
        "catlab._fast.choose", lambda rule, x, offer, n: rule.best(x, offer.items, n)
    )
    return fast["item"].tolist(), cl.simulate(pool, design, seed=1, **source).steps["item"].tolist()


@pytest.mark.parametrize(
    "rule", [cl.MatchDifficulty(), cl.Stratified(3), cl.InformationAtCut(1), cl.TargetSuccess(0.25)]
)
@pytest.mark.parametrize(
    "parts", [{}, {"exposure": cl.Randomesque(4), "content": cl.KingsburyZara()}]
)
def test_shortlists_for_other_rules(monkeypatch, rule, parts):
    pool = bank(1500, "4PL", content=["x", "y"])
    pool = pool.replace(b=pool.b.round(2))
    design = fixed(15, select=rule, **parts)
    fast, slow = with_and_without(monkeypatch, pool, design, theta=THETA)
    assert fast == slow


@pytest.mark.parametrize(
    ("pool", "design"),
    [
        (bank(20_000, "1PL"), fixed(8, estimate=cl.ML())),
        (mixed_bank(900), fixed(12)),
        (bank(120), fixed(8, exposure=cl.SympsonHetter(0.15))),
        (bank(400), fixed(300)),
    ],
    ids=["dense", "polytomous", "items withheld", "long"],
)
def test_shortlists_in_hard_conditions(monkeypatch, pool, design):
    fast, slow = with_and_without(monkeypatch, pool, design, theta=THETA)
    assert fast == slow


@pytest.mark.parametrize(
    "rule", [cl.LikelihoodWeighted(), cl.KullbackLeibler(), cl.OwenSelection()]
)
def test_only_true_twins_share_a_choice(monkeypatch, rule):
    pool = bank(160)
    matrix = answers(pool, THETA).astype(float)
    matrix[::3, pool.a > 1.5] = np.nan
    design = fixed(7, select=rule, start=np.resize([0, 1.0], len(THETA)))
    fast, slow = with_and_without(monkeypatch, pool, design, responses=matrix)
    assert fast == slow


@given(seed=st.integers(0, 10**6), low=st.floats(-6, 6), width=st.floats(0.001, 2))
def test_no_item_rises_above_its_ceiling(seed, low, width):
    pool = mixed_bank(12, seed)
    ceiling = pool.model.most_information(np.array([low]), np.array([low + width]), np.arange(12))
    assert (pool.information(np.linspace(low, low + width, 201)) <= ceiling * (1 + 1e-12)).all()


@pytest.mark.parametrize("model", ["1PL", "4PL"])
@pytest.mark.parametrize("rule", [cl.ML(), cl.MAP(0.5, 2, (-3, 2))])
def test_a_long_test_agrees_with_the_scalar_cat(monkeypatch, model, rule):
    fitted, fit = [], Interpolated._fitted
    monkeypatch.setattr(Interpolated, "_fitted", lambda *given: fitted.append(1) or fit(*given))
    pool, design = bank(130, model), fixed(75, estimate=rule)
    matrix = answers(pool, [-5, -0.3, 2.5])
    run = cl.simulate(pool, design, responses=matrix)
    assert fitted
    for examinee, row in enumerate(matrix):
        items, estimates, ses = zip(*scalar_cat.take_test(pool, design, row), strict=True)
        path = run.path(examinee)
        assert tuple(path["item"]) == items
        np.testing.assert_allclose(path["estimate"], estimates, atol=1e-7, rtol=0)
        np.testing.assert_allclose(path["se"], ses, rtol=1e-6)


@pytest.mark.parametrize("rule", [cl.ML(), cl.MAP(), cl.WL(), cl.ML(cl.WL(), (-2, 3))])
@pytest.mark.parametrize("pool", [bank(200, "4PL"), mixed_bank(200)], ids=["4PL", "mixed"])
def test_running_totals_give_the_peak_of_the_summed_answers(pool, rule):
    stop = cl.Stop(se=0.12, max_items=70)
    run = cl.simulate(pool, cl.Design(estimate=rule, stop=stop), 1.5 * THETA, seed=1)
    matrix = run.steps.pivot(index="examinee", columns="item", values="response")
    summed = cl.score(pool, matrix, rule)
    np.testing.assert_allclose(run.examinees["estimate"], summed["estimate"], atol=1e-7, rtol=0)
    np.testing.assert_allclose(run.examinees["se"], summed["se"], rtol=1e-6)


@pytest.mark.parametrize("rule", [cl.EAP(), cl.ML(), cl.MAP()])
@pytest.mark.parametrize("room", [10**7, 3000], ids=["whole table", "no room"])
@pytest.mark.parametrize("missing", [0, 0.95])
def test_scoring_a_large_matrix(monkeypatch, rule, room, missing):
    monkeypatch.setattr(tables, "_LARGEST_TABLE", room)
    pool = bank(200)
    matrix = answers(pool, THETA).astype(float)
    matrix[np.random.default_rng(1).random(matrix.shape) < missing] = np.nan
    scores = cl.score(pool, matrix, rule)
    for row in range(0, 300, 60):
        record = [(i, int(u)) for i, u in enumerate(matrix[row]) if not np.isnan(u)]
        theta, se = scalar_cat.estimate(pool, record, rule)
        assert scores["estimate"][row] == approx(theta, abs=1e-6)
        assert scores["se"][row] == approx(se, rel=1e-5)


@pytest.mark.parametrize("steps", [(0, 0, 0, 0), (2, 1, -1, -2), (-3, -1, 1, 3), (-6, 4, 4, 4)])
@pytest.mark.parametrize("length", [1, 32])
def test_the_grid_is_fine_enough_for_any_partial_credit_items(steps, length):
    pool = cl.ItemPool(thresholds=[steps] * length, a=1.5, models="GPCM", D=1.7)
    for row in (np.resize(scores, length) for scores in ([0], [2], [0, 4], [1, 2, 4])):
        logs = cl.log_likelihood(pool, row, GRID) - GRID**2 / 2
        weight = np.exp(logs - logs.max())
        mean = np.average(GRID, weights=weight)
        scored = cl.score(pool, row).iloc[0]
        assert scored["estimate"] == approx(mean, abs=2e-7)
        assert scored["se"] ** 2 == approx(np.average((GRID - mean) ** 2, weights=weight), rel=1e-6)


def test_expected_variance_by_its_definition():
    pool, row = mixed_bank(9), [1, 3, 0, *[np.nan] * 6]
    posterior = np.exp(cl.log_likelihood(pool, row, GRID) - (GRID - 0.5) ** 2 / 2)
    joint = pool.category_probabilities(GRID)[:, 3:] * (posterior / posterior.sum())[:, None, None]
    mean = np.tensordot(GRID, joint, 1) / np.maximum(joint.sum(axis=0), 1e-300)
    expected = (joint * (GRID[:, None, None] - mean) ** 2).sum(axis=(0, 2))
    merits = cl.merits(pool, row, cl.MinExpectedVariance(0.5), 0)
    assert -merits.to_numpy() == approx(expected, abs=1e-9)


@pytest.mark.parametrize(("size", "count"), [(3, 4), (30, 4), (52, 12), (61, 4), (30, 20)])
def test_the_first_open_places(size, count):
    closed = np.random.default_rng(1).random((200, size)) < np.linspace(0, 1, 200)[:, None]
    expected = [[*np.flatnonzero(~row), *[size] * count][:count] for row in closed]
    assert shortlists._first_open(closed, count).T.tolist() == expected
