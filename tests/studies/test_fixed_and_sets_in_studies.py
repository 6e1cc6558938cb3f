"""Forms, panels, item sets and the learned cap in comparisons, studies and design files."""

import numpy as np
import pandas as pd
import pytest

import catlab as cl

POOL = cl.generate_pool(24, D=1.7, seed=1).replace(
    attributes={"passage": np.repeat(list("ABCDEF"), 4), "depth": [1, 2] * 12}
)
FOUR = cl.Design(stop=cl.Stop(max_items=4))
PANEL = cl.Panel(
    [[[0, 1]], [[2], [3]], [[4], [5], [6]]], "number right", cuts=[[1], [[1, 2], [2, 3]]]
)
ROWS = [
    {"name": "deep", "condition": "depth >= 2", "least": 1},
    {"sum": "depth", "most": 7.5},
    {"where": {"item": [0, 1]}, "take": "all or none"},
    {"order": "passage"},
]
OPENING = cl.Switch(cl.FixedForm([7]), cl.MaxInformation(), when=cl.AfterItems(1))
DESIGNS = {
    "form": FOUR.replace(select=cl.FixedForm([3, 1, 2, 0])),
    "panel": FOUR.replace(select=cl.Multistage(PANEL)),
    "opening": FOUR.replace(select=OPENING),
    "sets": FOUR.replace(content=cl.ShadowTest(ROWS, sets=cl.ItemSets("passage", 2, (1, 3)))),
    "learned": FOUR.replace(exposure=cl.ItemEligibility(0.5)),
}


@pytest.mark.parametrize("name", DESIGNS)
def test_a_design_comes_back_from_its_file(name, tmp_path):
    cl.save_design(DESIGNS[name], tmp_path / "design.toml")
    assert cl.load_design(tmp_path / "design.toml") == DESIGNS[name]


def test_a_comparison_has_the_runs_of_simulate():
    theta, designs = np.linspace(-2, 2, 50), {x: DESIGNS[x] for x in ("form", "panel", "opening")}
    compared = cl.compare(POOL, designs, theta, seed=1)
    for name, design in designs.items():
        alone = cl.simulate(POOL, design, theta, seed=1)
        pd.testing.assert_frame_equal(compared.runs[name].examinees, alone.examinees)
    assert compared.runs["panel"].paths["examinees"].sum() == 50


def test_a_study_of_them_all_resumes_from_its_own_file(tmp_path):
    levels = {name: {"design": design} for name, design in DESIGNS.items()}
    study = cl.Study(pool=POOL, design=FOUR, population=cl.Population(10), factors={"test": levels})
    first = cl.run_study(study, tmp_path, workers=1, progress=False)
    for finished in (tmp_path / "finished").iterdir():
        finished.unlink()
    again = cl.run_study(tmp_path / "specification.toml", tmp_path, workers=1, progress=False)
    pd.testing.assert_frame_equal(again.measures, first.measures)


def test_the_number_of_sets_can_be_a_factor():
    design = FOUR.replace(content=cl.ShadowTest(sets=cl.ItemSets("passage", 1, (1, 4))))
    factors = {"sets": cl.Vary("design.content.sets.count", [2, 4])}
    study = cl.Study(pool=POOL, design=design, population=cl.Population(2), factors=factors)
    for condition in study.conditions():
        steps = condition.simulate().steps
        passages = (steps["item"] // 4).groupby(steps["examinee"]).nunique()
        assert set(passages) == {condition.levels["sets"]}
