"""The diagram of a shadow test, against a list of every possible test."""

from itertools import combinations, product

import numpy as np
import pytest

import catlab as cl
from catlab.charts import diagrams
from catlab.charts.picture import Picture

SECONDS = np.array([90, 30, 60, 45, 75, 20, 50])
RULES = [{"each": "content", "least": 1}, {"sum": "seconds", "most": 160}]


def small_pool(seed):
    pool = cl.generate_pool(7, a=cl.Uniform(0.7, 2), D=1.7, seed=seed)
    return pool.replace(content=list("xxxxyyy"), attributes={"seconds": SECONDS})


def states(chart):
    boxes = chart.layer[0].data["values"]
    return np.reshape([box["text"].split("\n")[2] for box in boxes], (-1, 7))


@pytest.mark.parametrize(("seed", "answers"), list(enumerate(product([0, 1], repeat=2))))
def test_each_row_is_the_best_valid_test_that_holds_the_items_given(seed, answers):
    pool, given, responses = small_pool(seed), [], np.full(7, np.nan)
    tests = map(list, combinations(range(7), 3))
    valid = [x for x in tests if len(set(pool.content[x])) == 2 and SECONDS[x].sum() <= 160]
    chart, estimate = diagrams.shadow_tests(pool, RULES, answers), 0.0
    for row, answer in zip(states(chart), [*answers, 0], strict=True):
        information = pool.information(estimate)
        possible = [x for x in valid if set(given) <= set(x)]
        best = possible[information[possible].sum(axis=1).argmax()]
        item = max(set(best) - set(given), key=information.__getitem__)
        assert np.flatnonzero(row != "").tolist() == best
        assert np.flatnonzero(row == "given").tolist() == sorted(given)
        assert np.flatnonzero(row == "next").tolist() == [item]
        told = f"{estimate:z.2f}: the shadow test is {best[0]}, {best[1]} and {best[2]}, and item"
        assert f"{told} {item} is next." in chart.description
        given.append(item)
        responses[item] = answer
        estimate = cl.score(pool, responses)["estimate"].item()


def test_equal_items_still_give_a_plan_that_holds_the_next_item():
    chart = diagrams.shadow_tests(cl.ItemPool(b=np.zeros(7), D=1), [], [1, 0])
    assert (states(chart) != "").sum(axis=1).tolist() == [3, 3, 3]
    assert "After an incorrect answer" in Picture(chart.to_dict()).alt


def test_what_cannot_be_drawn_is_refused():
    with pytest.raises(ValueError, match="the limit is 7"):
        diagrams.shadow_tests(cl.generate_pool(8, D=1, seed=1), [], [1])
    for blueprint in [[{"order": "seconds"}], cl.ShadowTest(sets=cl.ItemSets("content"))]:
        with pytest.raises(ValueError, match="item sets or an order"):
            diagrams.shadow_tests(small_pool(1), blueprint, [1])
    with pytest.raises(ValueError, match="2"):
        diagrams.shadow_tests(small_pool(1), RULES, [2])
