"""Local dependence and dimensionality."""

import numpy as np
import pandas as pd
import pytest
from fit_cases import MODELS, answered, blanked, booklets, made_up, two_abilities
from helpers import mixed_bank

import catlab as cl


@pytest.fixture
def rng():
    return np.random.default_rng(1)


@pytest.mark.parametrize("blank", [0, 0.2, 0.88])
def test_q3_is_the_correlation_of_the_residuals(blank, rng):
    pool = mixed_bank(30)
    scores = blanked(answered(pool, rng.normal(size=2500), rng), blank, rng)
    table = cl.local_dependence(pool, scores, min_people=35)
    people = cl.item_fit(pool, scores).attrs["population"]
    theta = cl.score(pool, scores, cl.EAP(people.mean, people.sd))["estimate"]
    slow = pd.DataFrame(scores - pool.model.top * pool.probability(theta)).corr(min_periods=35)
    assert len(table) == (slow.count().sum() - 30) / 2
    np.testing.assert_allclose(
        table["q3"], slow.to_numpy()[table["item"], table["other"]], atol=1e-4
    )
    assert table["q3"].is_monotonic_decreasing
    assert table["q3_adjusted"] @ table["people"] == pytest.approx(0, abs=1e-6)


def test_an_item_that_gives_another_away_comes_first(rng):
    pool = made_up("2PL", 25, rng)
    scores = answered(pool, rng.normal(size=2000), rng)
    scores[:800, 7] = scores[:800, 3]
    table = cl.local_dependence(cl.calibrate(scores, "2PL").pool, scores)
    assert table.loc[0, ["item", "other"]].tolist() == [3, 7]
    assert table["q3_adjusted"][0] > 0.2 > table["q3_adjusted"][1]
    with pytest.raises(ValueError, match="the most is 2,000"):
        cl.local_dependence(pool, scores, min_people=5000)


def test_one_dimension_raises_no_alarm(rng):
    checks = []
    for seed, model in enumerate(MODELS * 4):
        theta = rng.normal(size=600) if seed % 2 else (rng.gamma(4, size=600) - 4) / 2
        scores = answered(made_up(model, 18, rng), theta, rng)
        scores = booklets(scores, rng) if seed >= 10 else scores
        pool = cl.calibrate(scores, model).pool
        checks.append(cl.dimensionality(pool, scores, seed=seed, adaptive=False))
    assert sum(check.p < 0.05 for check in checks) <= 3
    assert sum(check.verdict != "one dimension" for check in checks) <= 1
    assert "more than one dimension" not in [check.verdict for check in checks]


@pytest.mark.parametrize("model", MODELS)
def test_a_second_ability_is_found_with_its_items(model, rng):
    scores = two_abilities(made_up(model, 24, rng), 2000, 0.5, rng)
    check = cl.dimensionality(cl.calibrate(scores, model).pool, scores)
    assert check.verdict == "more than one dimension"
    assert abs(np.corrcoef(check.loadings["loading"], np.arange(24) < 12)[0, 1]) > 0.85


def test_a_second_ability_is_found_in_sparse_answers(rng):
    pool = made_up("2PL", 120, rng)
    scores = blanked(two_abilities(pool, 3000, 0.5, rng), 0.87, rng)
    check = cl.dimensionality(pool, scores, max_people=2500)
    assert (check.verdict, check.people) == ("more than one dimension", 2500)


def test_a_slight_second_ability_is_called_minor_and_the_seed_repeats(rng):
    pool = made_up("2PL", 24, rng)
    scores = two_abilities(pool, 6000, 0.9, rng)
    first, again, other = (cl.dimensionality(pool, scores, seed=seed) for seed in (1, 1, 2))
    assert first.verdict == "a minor second dimension"
    assert first.verdict in first._repr_html_()
    assert first.p == again.p != other.p
