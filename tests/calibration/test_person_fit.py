"""Person fit, against the published formulas and in simulation."""

import numpy as np
import pandas as pd
import pytest
from fit_cases import MODELS, answered, blanked, made_up
from helpers import mixed_bank

import catlab as cl


@pytest.mark.parametrize("estimator", [cl.WL(), cl.ML(), cl.MAP()])
def test_lz_and_snijders_correction_are_the_published_ones(estimator):
    rng = np.random.default_rng(1)
    pool = made_up("3PL", 40, rng)
    scores = answered(pool, np.linspace(-0.5, 1, 10), rng)
    table = cl.person_fit(pool, scores, estimator)
    np.testing.assert_allclose(table["estimate"], cl.score(pool, scores, estimator)["estimate"])
    for x, row in zip(scores, table.itertuples(), strict=True):
        below, p, above = pool.probability(row.estimate + np.array([-1e-4, 0, 1e-4]))
        q, slope, bend = 1 - p, (above - below) / 2e-4, (above - 2 * p + below) / 1e-8
        w, r = np.log(p / q), slope / (p * q)
        excess = (x * np.log(p) + (1 - x) * np.log(q) - p * np.log(p) - q * np.log(q)).sum()
        assert row.lz == pytest.approx(excess / np.sqrt(p * q @ w**2))
        r0 = {cl.WL: r @ bend / (2 * r @ slope), cl.ML: 0, cl.MAP: -row.estimate}[type(estimator)]
        c = slope @ w / (slope @ r)
        corrected = (excess + c * r0) / np.sqrt(p * q @ (w - c * r) ** 2)
        assert row.lz_star == pytest.approx(corrected, abs=1e-4)


def test_lz_with_more_scores_and_blanks():
    pool, rng = mixed_bank(30), np.random.default_rng(1)
    scores = blanked(answered(pool, rng.normal(size=8), rng), 0.1, rng)
    for x, row in zip(
        scores, cl.person_fit(pool, scores, adaptive=False).itertuples(), strict=True
    ):
        excess = variance = 0
        for item in np.flatnonzero(~np.isnan(x)):
            p = pool.category_probabilities(row.estimate)[item, : pool.model.top[item] + 1]
            excess += np.log(p[int(x[item])]) - p @ np.log(p)
            variance += p @ np.log(p) ** 2 - (p @ np.log(p)) ** 2
        assert row.lz == pytest.approx(excess / np.sqrt(variance))


@pytest.mark.parametrize("model", MODELS)
def test_about_5_percent_of_honest_people_are_flagged_and_most_who_cheat(model):
    rng = np.random.default_rng(1)
    truth = made_up(model, 40, rng)
    scores = answered(truth, rng.normal(size=2000), rng)
    pool = cl.calibrate(scores, model).pool
    table = cl.person_fit(pool, scores)
    assert (table["p"] < 0.05).mean() == pytest.approx(0.05, abs=0.015)
    assert table["lz_star"].std() == pytest.approx(1, abs=0.05)
    weak = answered(truth, np.full(200, -1.0), rng)
    weak[:, np.argsort(truth.b)[-8:]] = truth.model.top[0]
    assert (cl.person_fit(pool, weak)["p"] < 0.05).mean() > 0.8


def test_people_keep_their_labels_and_order_whatever_they_answered():
    pool = cl.ItemPool(b=[-1, 0, 1], D=1.7)
    rows = [[np.nan] * 3, [1, 1, 1], [1, np.nan, np.nan], [0, 1, 1]]
    table = cl.person_fit(pool, pd.DataFrame(rows, list("dcbb")), adaptive=False)
    assert table.index.tolist() == list("dcbb")
    assert table["answers"].tolist() == [0, 3, 1, 3]
    assert table["p"].notna().tolist() == [False, True, False, True]
    assert "no lz* for 2 of the people" in repr(table)
