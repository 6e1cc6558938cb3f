"""The charts of fit show misfit where there is some, and none where there is not."""

import numpy as np
import pandas as pd
import pytest
from helpers import answers, bank, fixed, mixed_bank

import catlab as cl
from catlab import charts
from catlab.charts.picture import Picture

THETA = cl.Normal(0.3, 1.1).sample(4000, seed=1)


def points(chart):
    return pd.DataFrame(chart.layer[-1].data["values"])


@pytest.mark.parametrize("pool", [bank(8, "1PL"), bank(8), mixed_bank(8)], ids=repr)
def test_the_intervals_cover_a_true_curve_even_in_a_short_test(pool):
    pool = pool.replace(reverse_keyed=np.arange(8) < 3)
    steps = cl.simulate(pool, fixed(8), THETA, seed=1).steps
    drawn = pd.concat(map(points, charts.item_fit(pool, steps, pool.ids).concat), keys=range(8))
    curve = pool.probability(drawn["theta"])[range(len(drawn)), drawn.index.get_level_values(0)]
    np.testing.assert_allclose(curve, drawn["expected"], atol=1e-4)
    covered = ((drawn["low"] <= curve) & (curve <= drawn["high"])).mean()
    assert covered > 0.95 - 3 * np.sqrt(0.0475 / len(drawn))
    assert drawn["people"].sum() == 8 * len(THETA)


def test_guessing_shows_and_an_id_stays_text():
    pool = cl.ItemPool(b=[1, *np.linspace(-2, 2, 19)], ids=["<b>x</b>", *range(19)], D=1.7)
    scores = answers(pool.replace(c=0.25 * (np.arange(20) == 0)), THETA)
    chart = charts.item_fit(pool, scores, "<b>x</b>", groups=8)
    lowest = points(chart).iloc[0]
    assert lowest["expected"] < 0.05 < lowest["low"] < 0.26 < lowest["high"] + 0.02
    picture = Picture(chart.to_dict())
    assert picture.alt.startswith("Item <b>x</b>: observed and fitted. Share of correct answers")
    assert "<b>" not in picture.html()


def test_what_cannot_be_drawn_is_refused():
    pool = bank(100)
    steps = cl.simulate(pool, fixed(5), THETA[:300], seed=1).steps
    unseen = next(item for item in pool.ids if item not in set(steps["item"]))
    cases = {"as in an adaptive test": steps["item"][0], "Nobody answered": unseen}
    for message, items in (cases | {"no item 'x'": "x", "the limit is 8": range(9)}).items():
        with pytest.raises(ValueError, match=message):
            charts.item_fit(pool, steps, items)


def test_the_eigenvalues_come_with_the_verdict():
    check = cl.dimensionality(bank(10), answers(bank(10), THETA[:500]))
    assert Picture(charts.dimensionality(check).to_dict()).alt.endswith("Verdict: one dimension.")
    with pytest.raises(ValueError, match=r"cl\.dimensionality"):
        charts.dimensionality(bank(10))
