"""Diagnosis, prescription and retirement, on pools whose faults are known."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from helpers import AREAS, bank, fixed, flawed, mixed_bank

import catlab as cl
from catlab.audit.full_audit import Audit
from catlab.audit.samples import Sample

NORMAL = cl.Normal(0, 1)
BALANCED = fixed(18, content=cl.KingsburyZara())
CAPPED = BALANCED.replace(exposure=cl.SympsonHetter(0.25))


def on_strangers(pool, design):
    return (
        cl.simulate(pool, design, NORMAL.sample(10_000, 99), seed=99)
        .examinees[["ipui", "se"]]
        .mean()
    )


@pytest.mark.parametrize("model", ["1PL", "3PL"])
def test_planted_flaws_are_found_and_named(model):
    found = cl.diagnose(flawed(model), CAPPED, NORMAL, seed=1)
    assert not (found.feasible or found.sound)
    assert found.supply.loc["Statistics"].tolist() == [20, 6, 24, 4]
    assert found.supply["short_by"].sum() == 4
    assert "“Statistics” has too few items" in found.faults()[0]
    assert "6 / 0.25 = 24" in found.faults()[0]
    assert any("“Geometry” lacks harder items" in fault for fault in found.faults())
    assert not any("Algebra" in fault for fault in found.faults())
    assert found.weak_spots["share"].is_monotonic_decreasing
    assert "without the exposure cap" in found.overview()


@pytest.mark.parametrize("model", ["1PL", "2PL", "3PL"])
@pytest.mark.parametrize("design", [BALANCED, BALANCED.replace(estimate=cl.ML()), fixed(18)])
def test_a_sound_pool_is_called_sound(model, design):
    found = cl.diagnose(bank(450, model, content=AREAS), design, NORMAL, seed=1)
    assert (found.sound, found.faults()) == (True, [])
    assert "is sound" in found.findings()[0]


def test_a_gap_in_the_middle_is_one_spot():
    pool = bank(300, "1PL")
    spot = cl.diagnose(
        pool.subset(np.abs(pool.b) > 1.2), fixed(15), NORMAL, seed=1
    ).weak_spots.iloc[0]
    assert spot["needs"] == "more"
    assert -1.2 < spot["low"] < 0 < spot["high"] < 1.2


def test_the_tables_agree_with_the_run():
    found = cl.diagnose(flawed("3PL"), BALANCED, NORMAL, floor=0.8, cut=0.5, examinees=3000, seed=2)
    people, value = found.run.examinees, found.measures["value"]
    right = (people["estimate"] > 0.5) == (people["theta"] > 0.5)
    assert value["under_floor"] == pytest.approx((people["ipui"] < 0.8).mean())
    assert value["accuracy"] == pytest.approx(right.mean())
    assert value["coverage"] == pytest.approx(0.95, abs=0.015)  # the prior is the population
    assert found.by_ability["examinees"].sum() == 3000
    for table, weights in (
        (found.by_ability, "examinees"),
        (found.by_area, "per_test"),
        (found.by_position, "examinees"),
    ):
        assert np.average(table["ipui"], weights=table[weights]) == pytest.approx(found.run.ipui)
    exposure = found.run.items["exposure"]
    assert found.by_area[["overexposed", "never_used"]].sum().tolist() == [
        (exposure > 0.2).sum(),
        (exposure == 0).sum(),
    ]


def test_an_area_too_small_for_the_test_is_a_finding_and_is_ordered_first():
    pool = bank(90, "1PL", content=AREAS)
    pool = pool.subset((pool.content != "Algebra") | ((pool.content == "Algebra").cumsum() <= 2))
    assert "a test takes 6, and it has 2" in cl.diagnose(pool, BALANCED, NORMAL, seed=1).faults()[0]
    ordered = cl.prescribe(pool, BALANCED, NORMAL, 4, seed=1)
    assert set(ordered.order["content"]) == {"Algebra"}
    assert ordered.verification.loc["with every rule", "length"] == 18
    assert cl.retire(pool, BALANCED, NORMAL, seed=1).items.empty


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_thirty_items_mend_plan_1(seed):
    plan = cl.load_study("three_plans").set({"seed": seed}).condition(plan="Plan 1")
    ordered = cl.prescribe(plan.pool, plan.design, NORMAL.sample(2000, seed), items=30, seed=seed)
    assert list(ordered.order)[:3] == ["content", "b", "count"]
    assert (ordered.order["count"].sum(), len(ordered.pool), len(plan.pool)) == (30, 120, 90)
    assert ordered.before.ipui == pytest.approx(0.7, abs=0.04)
    assert on_strangers(ordered.pool, plan.design)["ipui"] >= 0.945
    assert ordered.gain["ipui"].is_monotonic_increasing
    assert (
        ordered.before.ipui < ordered.verification.loc["with misses", "ipui"] < ordered.after.ipui
    )
    assert sorted(cl.add_items(plan.pool, ordered.order).b) == sorted(ordered.pool.b)


@pytest.mark.parametrize("model", ["2PL", "3PL"])
def test_an_order_buys_more_precision_than_untargeted_items_of_the_same_quality(model):
    pool = bank(120, model, b=cl.Normal(-0.8, 0.7), content=AREAS)
    ordered = cl.prescribe(pool, BALANCED, NORMAL, 12, seed=1)
    blind = pd.DataFrame({"content": AREAS * 4, "b": NORMAL.sample(12, 1), "count": 1})
    se = [on_strangers(x, BALANCED)["se"] for x in (ordered.pool, cl.add_items(pool, blind), pool)]
    assert se == sorted(se)
    new, old = (
        ordered.pool.to_frame()[120:],
        pool.to_frame().groupby("content")[["a", "c"]].median(),
    )
    np.testing.assert_allclose(new[["a", "c"]], old.loc[new["content"]])


def test_an_order_for_both_planted_flaws():
    ordered = cl.prescribe(flawed("1PL"), CAPPED, NORMAL, 12, examinees=2000, seed=1)
    counts = ordered.order.groupby("content")["count"].sum()
    assert counts["Statistics"] >= 4
    assert (ordered.order.query("content == 'Geometry'")["b"] > 0.3).all()
    assert ordered.verification.loc["with every rule", "exposure_max"] < 0.29


def test_the_fewest_items_for_a_target():
    plan = cl.load_study("three_plans").condition(plan="Plan 1")

    def order(**target):
        return cl.prescribe(plan.pool, plan.design, NORMAL, seed=1, **target)

    for target, measure in (({"target_ipui": 0.9}, "ipui"), ({"target_se": 0.36}, "se")):
        found = order(**target)
        fewer = found.pool.subset(found.pool.ids[:-4])
        means = [on_strangers(pool, plan.design)[measure] for pool in (found.pool, fewer)]
        assert found.reached
        assert min(means) <= next(iter(target.values())) <= max(means)
    assert order(target_ipui=0.5).order.empty
    assert order(target_ipui=0.95, items=5).order["count"].sum() == 5
    assert "No plan was found" in order(target_se=0.1).findings()[0]


def test_new_items_of_a_rating_scale_are_ratings():
    steps = [np.array([-1, 0, 1]) + b for b in np.linspace(1, 2, 15)]
    pool = cl.ItemPool(thresholds=steps, a=2.5, models="GRM", ids=list("abcdefghijklmno"), D=1)
    ordered = cl.prescribe(pool, fixed(5), NORMAL, 3, examinees=1000, seed=1)
    assert ordered.pool.ids[-3:].tolist() == ["new 1", "new 2", "new 3"]
    assert np.diff(ordered.pool.thresholds[-1]) == pytest.approx([1, 1])
    assert (ordered.order["b"] < 0.5).all()


def test_new_items_fit_a_blueprint_of_other_attributes():
    pool = bank(60, "1PL", b=cl.Normal(-1, 0.5)).replace(
        attributes={"type": ["mc", "mc", "open"] * 20}
    )
    rows = [{"attribute": "type", "value": "mc", "least": 4, "most": 4}]
    ordered = cl.prescribe(
        pool, fixed(5, content=cl.ShadowTest(rows)), NORMAL, 4, examinees=200, seed=1
    )
    assert ordered.pool.attributes["type"][60:].tolist() == ["mc"] * 4
    assert ordered.after.ipui > ordered.before.ipui + 0.1


@pytest.mark.parametrize(
    "pool", [bank(400, "1PL", content=AREAS), mixed_bank(150, content=["Algebra", "Geometry"])]
)
def test_retirement_keeps_its_promise(pool):
    spare = cl.retire(pool, BALANCED, NORMAL, loss=0.01, tolerance=0.2, examinees=2000, seed=1)
    before, after = (on_strangers(x, BALANCED) for x in (pool, spare.pool))
    assert len(spare.items) > len(pool) / 4
    assert set(spare.items["item"]) | set(spare.pool.ids) == set(pool.ids)
    assert before["ipui"] - after["ipui"] <= 0.01
    assert after["se"] / before["se"] <= 1.01


def test_retirement_does_not_turn_a_minor_gap_into_a_fault():
    # Dropping weak items raises the usual quality, against which weak spots are judged.
    pool = mixed_bank(150, content=["Algebra", "Geometry"])
    spare = cl.retire(pool, BALANCED, NORMAL, examinees=2000, seed=1)
    assert len(spare.items)
    for each in (pool, spare.pool):
        assert cl.diagnose(each, BALANCED, NORMAL, examinees=2000, seed=1).sound


def test_retirement_takes_twins_and_keeps_the_rare():
    pool = cl.ItemPool(b=[0] * 40 + [-2, -1.5, -1, 1, 1.5, 2], D=1.7)
    spare = cl.retire(pool, fixed(5), NORMAL, loss=0.002, seed=1)
    assert set(spare.items["b"]) == {0}
    assert len(spare.items) >= 33


def test_one_seed_one_result_and_tiny_inputs():
    pool, design = cl.ItemPool(b=[0], D=1), fixed(1, start=[0.5])
    first, second = (cl.prescribe(pool, design, [1.0], 2, seed=3) for _ in range(2))
    assert repr(first) == repr(second)
    assert cl.diagnose(pool, design, [1.0], seed=1).by_ability.index.tolist() == [1]
    assert cl.retire(pool, design, [1.0], seed=1).items.empty


@pytest.mark.parametrize(
    ("call", "options", "message"),
    [
        (cl.prescribe, {}, "Give items="),
        (cl.prescribe, {"items": 10**6}, "the limit is 2,000"),
        (cl.prescribe, {"target_se": 0.3, "target_ipui": 0.9}, "not both"),
        (cl.prescribe, {"items": 1, "miss": -1}, "cannot be -1"),
        (cl.diagnose, {"floor": 70}, "between 0 and 1"),
        (cl.diagnose, {"cut": 1}, "the design's is 0"),
        (cl.retire, {"examinees": 5}, "at least 100"),
    ],
)
def test_bad_settings(call, options, message):
    with pytest.raises(ValueError, match=message):
        call(bank(20), cl.Design(stop=cl.Stop(max_items=5, cut=0)), NORMAL, **options)


def even(low, high, size, **options):
    return cl.ItemPool(np.linspace(low, high, size), D=1.7, **options)


def diagnose(pool, design, population=NORMAL):
    return cl.diagnose(pool, design, population, examinees=1000, seed=1)


def test_a_target_counts_only_with_every_rule_in_force():
    design = fixed(15, exposure=cl.SympsonHetter(0.2))
    for items, words in ((10, "15 more are needed"), (28, "meets every rule")):
        ordered = cl.prescribe(
            even(-2, 2, 50), design, NORMAL, items, target_ipui=0.95, examinees=500, seed=1
        )
        assert ordered.after.ipui > 0.95  # without the cap
        assert not ordered.reached
        assert words in ordered.findings()[1]


def test_a_prior_that_hides_the_fault_is_a_fault():
    found = diagnose(even(-2, 2, 200), fixed(15), cl.Normal(2.5, 1))
    assert "cannot be trusted" in found.verdict()


@pytest.mark.parametrize("rule", [cl.InformationAtCut(1), cl.TargetSuccess(0.8)])
def test_items_are_judged_where_the_rule_aims(rule):
    found = diagnose(even(-5, 5, 1000), fixed(15, select=rule))
    assert (found.run.examinees["ipui"] < 0.7).mean() > 0.3
    assert (found.sound, found.measures["value"]["under_floor"]) == (True, 0)
    assert "judged at the rule's target" in found.overview()


@pytest.mark.parametrize(
    ("parts", "cause"),
    [
        ({"select": cl.RandomSelection()}, "The cause is the selection rule"),
        ({"optimum": cl.ReferenceItem(2)}, "not a lack of items"),
    ],
)
def test_a_full_pool_is_not_blamed_for_the_rule(parts, cause):
    found = diagnose(even(-5, 5, 1000), fixed(15, **parts))
    assert (found.sound, found.weak_spots.empty) == (False, True)
    assert "too many examinees are under the IPUI threshold" in found.verdict()
    assert cause in found.faults()[-1]


def test_a_test_aimed_at_a_cut_asks_for_items_there():
    design = fixed(15, select=cl.InformationAtCut(1.5), optimum=cl.AtCut(1.5))
    assert set(diagnose(even(-0.3, 0.3, 100), design).weak_spots["needs"]) == {"harder"}


def test_a_blueprint_that_an_area_cannot_fill():
    pool = even(-3, 3, 103, content=["x"] * 100 + ["y"] * 3)
    design = fixed(10, content=cl.ShadowTest([{"attribute": "content", "value": "y", "least": 5}]))
    ordered = cl.prescribe(pool, design, NORMAL, 2, examinees=100, seed=1)
    assert set(ordered.order["content"]) == {"y"}
    assert "meets every rule" in repr(ordered)
    with pytest.raises(ValueError, match="no attribute 'dpeth'"):
        diagnose(
            pool, fixed(10, content=cl.ShadowTest([{"attribute": "dpeth", "value": 1, "least": 1}]))
        )


def test_an_area_that_cuts_every_test_short():
    pool = even(-3, 3, 101, content=["x"] * 100 + ["y"])
    design = cl.Design(content=cl.KingsburyZara(), stop=cl.Stop(max_items=30, se=0.3))
    found = diagnose(pool, design)
    assert (found.feasible, found.supply["short_by"].tolist()) == (False, [0, 14])
    assert cl.retire(pool, design, NORMAL, examinees=500, seed=1).items.empty


def test_enemies_stay_in_the_pool_and_the_rest_can_retire():
    design = fixed(5, content=cl.ShadowTest([], enemies=[{0, 1}]))
    spare = cl.retire(even(-3, 3, 100), design, NORMAL, examinees=200, seed=1)
    assert len(spare.items) > 30
    assert {0, 1} <= set(spare.pool.ids)
    assert "The design names 2 items" in repr(spare)


def test_under_a_cap_what_is_reported_has_the_full_calibration():
    pool = bank(150, "3PL", 4, b=cl.Normal(-0.7, 0.8), content=AREAS)
    plan = cl.prescribe(pool, CAPPED, NORMAL, 12, examinees=1000, seed=1)
    spare = cl.retire(pool, CAPPED, NORMAL, examinees=1000, seed=1)
    assert len(plan.pool) > len(pool) > len(spare.pool)
    for run in (plan.after, spare.after):
        tuned = Sample.draw(NORMAL, 1000, 1, "unused").tuning
        again = replace(plan.diagnoses[0].trial.sample, tuning=tuned).sit(run.pool, CAPPED)
        pd.testing.assert_frame_equal(again.steps, run.steps)


@pytest.mark.parametrize("size", [None, 500])
def test_an_audit_gives_what_plan_and_retirement_give_alone(size):
    reading = cl.inspect_bank(flawed("2PL").to_frame()[["a", "b", "content"]], D=1.7)
    pool, shared = reading.pool, {"examinees": 1000, "seed": 3}
    whole = Audit(reading, BALANCED, NORMAL, new_items=9, calibration_size=size, **shared)
    plan = cl.prescribe(pool, BALANCED, NORMAL, 9, **shared)
    spare = cl.retire(pool, BALANCED, NORMAL, **shared)
    pd.testing.assert_frame_equal(whole.prescription.order, plan.order)
    pd.testing.assert_frame_equal(whole.prescription.verification, plan.verification)
    pd.testing.assert_frame_equal(whole.retirement.items, spare.items)
