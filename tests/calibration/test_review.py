"""The summary of a calibration raises no false alarms, and misses no plain fault."""

import numpy as np
import pandas as pd
import pytest
from helpers import scores_of

import catlab as cl
from catlab.calibration.review import Review
from catlab.io.answer_sheets import read_sheets

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def review(scores, model="2PL"):
    sheets = read_sheets(scores)
    return Review(cl.calibrate(sheets, model), sheets, None)


@pytest.mark.parametrize(("items", "people", "blank"), [(100, 150, 0), (200, 3000, 0.85)])
def test_independent_items_are_not_called_dependent_even_if_very_easy(items, people, blank):
    pool = cl.generate_pool(items, a=cl.Uniform(0.5, 1.5), b=cl.Normal(0, 1.3), D=1.7, seed=1)
    found = review(scores_of(pool, cl.Normal().sample(people, 1), blank=blank))
    assert found.pairs["q3_adjusted"].max() > 0.3  # by chance
    assert found.dependent.empty


def test_a_near_copy_is_found_in_a_small_sample():
    pool = cl.generate_pool(30, D=1, seed=1)
    scores = pd.DataFrame(scores_of(pool, cl.Normal().sample(150, 1))).add_prefix("Q")
    scores.loc[:110, "Q1"] = scores["Q0"]
    assert review(scores, "Rasch").dependent[["item", "other"]].to_numpy().tolist() == [
        ["Q0", "Q1"]
    ]


def test_the_rasch_model_is_called_poor_for_unequal_slopes():
    pool = cl.ItemPool(np.linspace(-1, 1, 20), a=np.resize([0.4, 1.2, 2.5, 1.2], 20), D=1)
    scores = scores_of(pool, cl.Normal().sample(2000, 1))
    assert "describes these items poorly" in " ".join(review(scores, "Rasch").faults())
    assert review(scores).faults() == []
