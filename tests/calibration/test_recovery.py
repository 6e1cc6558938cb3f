"""Known parameters come back, and their intervals hold them."""

import numpy as np
import pandas as pd
import pytest
from helpers import bank, fixed, mixed_bank, scores_of
from hypothesis import given, settings
from hypothesis import strategies as st

import catlab as cl

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def truth_for(model, size, seed):
    rng = np.random.default_rng(seed)
    a = 1 if model == "Rasch" else rng.uniform(0.8, 2, size)
    if model in ("GRM", "GPCM"):
        steps = rng.normal(0, 0.5, (size, 1)) + np.array([-1, 0, 1])
        return cl.ItemPool(a=a, thresholds=steps, models=model, D=1)
    c = 1 / (1 + np.exp(-rng.normal(-1.4, 0.5, size))) if model == "3PL" else 0
    return cl.ItemPool(b=rng.normal(0, 0.9, size), a=a, c=c, D=1)


def z_scores(fit, truth, least=0):
    """Each estimate's error, in its standard errors."""
    steps = pd.DataFrame(truth.thresholds or []).rename(columns=lambda k: f"b{k + 1}")
    true = truth.to_frame()[["a", "b", "c"]].join(steps)
    items = fit.items[fit.items["answers"] > least]
    return pd.DataFrame({x: (items[x] - true[x]) / items[f"se_{x}"] for x in true}).stack().dropna()


@pytest.mark.parametrize("people", [250, 1500])
@pytest.mark.parametrize("model", ["Rasch", "2PL", "3PL", "GRM", "GPCM"])
def test_intervals_cover_about_95_percent(model, people):
    found = []
    for seed in range(20):
        truth = truth_for(model, 25, seed)
        scores = scores_of(truth, cl.Normal(0, 1).sample(people, seed), seed)
        found.append(z_scores(cl.calibrate(scores, model), truth))
    z = pd.concat(found)
    assert 0.93 < (z.abs() < 1.96).mean() < 0.97
    assert abs(z.mean()) < 0.15


@pytest.mark.parametrize(
    ("model", "select"),
    [("2PL", cl.MaxInformation()), ("2PL", cl.MatchDifficulty()), ("Rasch", cl.MaxInformation())],
)
def test_an_adaptive_tests_own_answers_give_its_items_back(model, select):
    truth = bank(200, "1PL" if model == "Rasch" else "2PL", b=cl.Normal(0, 1))
    run = cl.simulate(truth, fixed(20, select=select), cl.Normal().sample(8000, 1), seed=1)
    wide = run.steps.pivot(index="examinee", columns="item", values="response")
    fit = cl.calibrate(wide.reindex(columns=truth.ids), model, D=1.7)
    assert 0.85 < z_scores(fit, truth, least=200).std() < 1.2
    assert fit.items.query("answers > 200")["in_pool"].all()
    long = cl.calibrate(run.steps, model, D=1.7)
    assert long.log_likelihood == pytest.approx(fit.log_likelihood, abs=1e-3)


@pytest.mark.parametrize(("mean", "sd"), [(0, 1), (50, 10)])
def test_fixed_items_put_new_ones_on_their_scale(mean, sd):
    standard = truth_for("2PL", 40, 1)
    truth = standard.replace(a=standard.a / sd, b=mean + sd * standard.b)
    scores = scores_of(truth, cl.Normal(mean + 0.8 * sd, 0.7 * sd).sample(4000, 1))
    anchors = truth.subset(range(5, 20))
    fit = cl.calibrate(scores, fixed=anchors)
    assert fit.population.mean == pytest.approx(mean + 0.8 * sd, abs=0.05 * sd)
    assert fit.population.sd == pytest.approx(0.7 * sd, abs=0.05 * sd)
    assert z_scores(fit, truth).abs().max() < 3.5
    assert fit.pool.ids.tolist() == list(range(40))
    assert fit.pool.subset(anchors.ids) == anchors


def test_a_fixed_pool_of_any_items_gives_the_population_and_comes_back_whole():
    ids = [f"Q{n}" for n in range(24)]
    pool = mixed_bank(24, content=["x", "y"]).replace(ids=ids, reverse_keyed=np.arange(24) % 5 == 0)
    pool = pool.replace(d=np.where(pool.c > 0, 0.95, 1))
    scores = pd.DataFrame(scores_of(pool, cl.Normal(-0.5, 1.3).sample(3000, 1)), columns=ids)
    fit = cl.calibrate(scores.iloc[:, :20].rename(columns=str.lower), fixed=pool)
    assert (fit.population.mean, fit.population.sd) == pytest.approx((-0.5, 1.3), abs=0.07)
    assert fit.pool == pool
    assert fit.parameters == 2
    wider = cl.calibrate(scores.assign(new=scores["Q6"] * scores["Q9"]), fixed=pool)
    assert wider.pool.ids.tolist() == [*ids, "new"]
    assert wider.pool.areas[-1] == "New items"


@settings(max_examples=8, deadline=None, derandomize=True)
@given(st.integers(0, 10**6), st.sampled_from([0, 0.3, 0.87]))
def test_the_order_of_people_and_items_changes_nothing(seed, blank):
    truth, rng = mixed_bank(30, seed), np.random.default_rng(seed)
    scores = pd.DataFrame(scores_of(truth, rng.normal(size=1200), seed, blank))
    shuffled = scores.iloc[rng.permutation(1200), rng.permutation(30)]
    first, second = (cl.calibrate(x, "3PL+GPCM", keep=True) for x in (scores, shuffled))
    assert first.converged
    tables = (fit.items.set_index("item").sort_index() for fit in (first, second))
    pd.testing.assert_frame_equal(*tables, atol=2e-3, rtol=2e-3)


def test_the_grid_follows_a_long_steep_test():
    truth = cl.ItemPool(b=np.linspace(-2, 2, 400), a=2.5, D=1)
    fit = cl.calibrate(scores_of(truth, cl.Normal().sample(1500, 1)), "2PL")
    assert np.median(fit.pool.a) == pytest.approx(2.5, rel=0.04)
    assert int(fit.notes()[-1].split("use ")[1].split()[0]) > 130


def test_a_hard_3pl_item_that_its_prior_holds_does_not_make_the_fit_singular():
    """The prior's own curvature matters there; its Gauss–Newton form is not enough."""
    a, b, c = cl.Uniform(0.5, 1.5), cl.Uniform(-2.5, 2.5), cl.Uniform(0.05, 0.3)
    truth = cl.generate_pool(200, a=a, b=b, c=c, D=1.7, seed=2030)
    assert len(cl.CalibratedPool(250).draw(truth, 2030)) == 200
