"""A panel's diagram shows where the examinees really went."""

from itertools import combinations

import numpy as np
import pytest

import catlab as cl
from catlab.charts import panel_diagram
from catlab.charts.picture import Picture

POOL = cl.ItemPool(b=[0, 0, -1, 1, -1, 1], D=1.7)
PANEL = cl.Panel([[[0, 1]], [[2], [3]], [[4], [5]]], "number right", cuts=[[1], [3]])
#: The paths are 1-1-1, 1-2-1, 1-2-2 and 1-2-2.
ANSWERS = [[0] * 6, [1, 0, 1, 1, 1, 1], [1] * 6, [1] * 6]


def replayed(answers, length=4):
    design = cl.Design(select=cl.Multistage(PANEL), stop=cl.Stop(max_items=length))
    return cl.simulate(POOL, design, responses=answers)


def marks(chart):
    """The lines, the plates under their labels, those labels, and the modules' boxes."""
    return [layer.data["values"] for layer in chart.layer[:4]]


def test_the_shares_are_those_counted_by_hand():
    chart = panel_diagram(replayed(ANSWERS))
    assert Picture(chart.to_dict()).alt == (
        "Panel of 1-2-2 modules. "
        "Stage 1, module 1: 2 items, 100% of examinees, then module 1 (25%) or module 2 (75%). "
        "Stage 2, module 1: 1 item, 25% of examinees, then module 1 (25%). "
        "Stage 2, module 2: 1 item, 75% of examinees, then module 1 (25%) or module 2 (50%). "
        "Stage 3, module 1: 1 item, 50% of examinees. Stage 3, module 2: 1 item, 50% of examinees."
    )
    thickness = np.array([line["thickness"] for line in marks(chart)[0]])
    assert thickness / thickness[0] == pytest.approx([1, 3, 1, 1, 2])
    assert "ended before" not in str(chart.title)


def test_tests_that_end_early_are_mentioned():
    chart = panel_diagram(replayed([*ANSWERS, [1, 1, 1, 1, np.nan, np.nan]]))
    assert "Some tests ended before the last stage" in str(chart.title)
    assert "Stage 3, module 2: 1 item, 40% of examinees" in chart.description


def test_a_few_examinees_are_not_rounded_to_none():
    story = panel_diagram(replayed([[0] * 6] + [[1] * 6] * 300)).description
    assert "then module 1 (<1%) or module 2 (>99%)" in story


def test_a_panel_alone_has_no_shares_and_no_route_between_equal_cuts():
    stages = [[[0]], [[1], [2]], [[3], [4], [5]]]
    panel = cl.Panel(stages, "estimate", cuts=[[0], [[0, 0], [-1, 1]]])
    story = Picture(panel_diagram(panel, title="<b>Mine</b>").to_dict()).alt
    assert story.startswith("<b>Mine</b>. ")
    assert "Stage 2, module 1: 1 item, then module 1 or module 3." in story
    assert "Stage 2, module 2: 1 item, then module 1 or module 2 or module 3." in story
    assert "%" not in story


@pytest.mark.parametrize("shape", [(1,), (1, 2), (1, 3, 3), (1, 5, 5, 5)])
def test_nothing_overlaps_and_each_label_is_on_its_line(shape):
    bands = [np.linspace(-2, 2, modules + 2)[1:-1] for modules in shape]
    pool, ids = cl.ItemPool(b=np.concatenate(bands).repeat(4), D=1.7), iter(range(100))
    panel = cl.Panel([[[next(ids) for _ in range(4)] for _ in band] for band in bands])
    design = cl.Design(select=cl.Multistage(panel), stop=cl.Stop(max_items=4 * len(shape)))
    chart = panel_diagram(cl.simulate(pool, design, cl.Normal(0, 1).sample(300, seed=1), seed=1))
    lines, plates, labels, boxes = marks(chart)
    assert Picture(chart.to_dict()).spec["width"] == 380
    assert all(0 <= box["x"] < box["x2"] <= 380 for box in plates + boxes)
    for one, other in combinations(plates + boxes, 2):
        assert any(one[f"{x}2"] <= other[x] or other[f"{x}2"] <= one[x] for x in "xy")
    for label in labels:
        y = label["y"] - 1
        under = [
            f"{line['thickness'] / 26:.0%}"
            for line in lines
            if line["y"] < y < line["y2"]
            and abs(np.interp(y, (line["y"], line["y2"]), (line["x"], line["x2"])) - label["x"]) < 1
        ]
        assert label["text"] in under or int(label["text"][:-1]) <= 4  # the thinnest are alike


def test_other_input_is_refused_with_the_remedy():
    with pytest.raises(ValueError, match=r"draws a cl\.Panel"):
        panel_diagram([[[1]]])
    with pytest.raises(ValueError, match="Only a multistage test"):
        panel_diagram(cl.simulate(POOL, cl.Design(stop=cl.Stop(max_items=2)), [0], seed=1))
    with pytest.raises(ValueError, match="room for 10 modules in a stage, not 11"):
        panel_diagram(cl.Panel([[[item] for item in range(11)]]))
