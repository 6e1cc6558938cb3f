"""The item-eligibility method."""

import numpy as np
import pytest

import catlab as cl
from catlab._support.validate import Shortage
from catlab.engine.loop import Simulated
from catlab.engine.simulate import administer

POOL = cl.generate_pool(60, a=cl.Uniform(0.5, 1.5), content=["x", "y"], D=1.7, seed=1).replace(
    attributes={"depth": np.arange(60) % 3, "passage": np.arange(60) // 4}
)
CROSSING = [{"each": "content", "least": 2}, {"each": "depth", "least": 1}]


def run_of(exposure, theta, content=None, **options):
    design = cl.Design(exposure=exposure, content=content, stop=cl.Stop(max_items=4))
    return cl.simulate(POOL, design, theta, seed=1, **options)


@pytest.mark.parametrize(
    "content",
    [
        cl.KingsburyZara(),
        cl.ShadowTest(CROSSING),
        cl.ShadowTest(CROSSING, sets=cl.ItemSets("passage", count=2, items=2)),
    ],
    ids=["areas", "solver", "sets"],
)
def test_the_cap_holds_and_so_does_the_content_rule(content):
    theta, slow = cl.Normal().sample(60, 1), content.effort > 1
    run = run_of((cl.SympsonHetter if slow else cl.ItemEligibility)(0.2), theta, content)
    assert run.items["exposure"].max() == pytest.approx(0.2)
    tests = run.steps["item"].to_numpy().reshape(60, 4)
    assert ((POOL.content[tests] == "x").sum(axis=1) == 2).all()
    assert not slow or all(len(set(items % 3)) == 3 for items in tests)


def test_each_examinee_keeps_their_own_steps_and_answers():
    theta = cl.Normal().sample(300, 1)
    capped, free = run_of(cl.ItemEligibility(0.2), theta), run_of(None, theta)
    both = capped.steps.merge(free.steps, on=["examinee", "item"])
    assert len(both) > 300 and (both["response_x"] == both["response_y"]).all()
    last = capped.steps.groupby("examinee")["estimate"].last()
    assert last.tolist() == capped.examinees["estimate"].tolist()
    lean = run_of(cl.ItemEligibility(0.2), theta, keep_steps=False, workers=2)
    assert lean.examinees.equals(capped.examinees)


def test_it_measures_as_well_as_sympson_hetter_in_any_order_of_abilities():
    theta = np.sort(cl.Normal().sample(4000, 1))
    learned, calibrated = (run_of(x(0.2), theta) for x in (cl.ItemEligibility, cl.SympsonHetter))
    for part in np.split(np.arange(4000), 4):
        ours, theirs = (run.examinees["se"][part].mean() for run in (learned, calibrated))
        assert ours == pytest.approx(theirs, rel=0.02)


@pytest.fixture
def as_with_the_solver(monkeypatch):
    monkeypatch.setattr("catlab.design.content.Content.needs_solver", lambda *_: True)


@pytest.mark.usefixtures("as_with_the_solver")
@pytest.mark.parametrize("bands", [None, [-1.0, 1.0]])
def test_chances_learned_in_advance_hold_on_fresh_examinees(bands, monkeypatch):
    monkeypatch.setattr("catlab.engine.sympson_hetter._SLOW_USES", 1000)
    theta = cl.Normal().sample(20_000, 2)
    run = run_of(cl.ItemEligibility(0.25, cl.Normal(), bands), theta)
    band = np.searchsorted(bands or [], theta)
    uses = run.steps.groupby([band[run.steps["examinee"]], "item"]).size().unstack()
    assert uses.div(np.bincount(band), axis=0).max(axis=None) == pytest.approx(0.25, abs=0.025)


def test_people_who_get_no_test_do_not_loosen_the_cap():
    answers = np.random.default_rng(1).integers(2, size=(600, 60)).astype(float)
    answers[:300] = np.nan
    run = run_of(cl.ItemEligibility(0.2), None, responses=answers)
    assert run.items["exposure"].max() == pytest.approx(0.2, abs=0.01)


@pytest.mark.usefixtures("as_with_the_solver")
def test_live_tests_share_what_was_learned(monkeypatch):
    run = run_of(cl.ItemEligibility(0.25, cl.Normal()), [0])
    cl.LiveTest(POOL, run.design, seed=2)
    monkeypatch.delattr("catlab.engine.live.availability")
    assert cl.LiveTest(POOL, run.design, seed=1).item == run.steps["item"][0]


def test_a_cap_that_the_tests_cannot_keep_is_refused():
    design = cl.Design(exposure=cl.ItemEligibility(0.2), stop=cl.Stop(se=0.01, max_items=30))
    with pytest.raises(Shortage, match="was still needed in"):
        cl.simulate(POOL, design, cl.Normal().sample(100, 1), seed=1)


def test_withheld_items_that_a_blueprint_needs_are_drawn_evenly_and_not_by_merit():
    scarce = POOL.attributes["depth"] == 0
    design = cl.Design(content=cl.ShadowTest(CROSSING), stop=cl.Stop(max_items=4))
    rates, people = np.where(scarce, 1e-6, 0.8), Simulated(np.zeros(100))
    given = administer(POOL, design, people, 100, 1, rates).steps["item"]
    uses = np.bincount(given, minlength=len(POOL))[scarce]
    assert uses.sum() == 100  # the one that each test needs
    assert uses.max() < 14  # 5 are expected, with an SD of 2.2
