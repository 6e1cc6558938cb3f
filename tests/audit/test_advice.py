"""The audit's advice holds when it is followed, and its sentences are true of its tables."""

import dataclasses
import re

import numpy as np
import pandas as pd
import pytest
from helpers import bank, fixed, mixed_bank, real_file
from hypothesis import example, given, settings
from hypothesis import strategies as st
from pytest import approx

import catlab as cl

N, AREAS = cl.Normal(0, 1), ["x", "y"]
STOPS = [
    cl.Stop(max_items=12),
    cl.Stop(se=0.35, min_items=4, max_items=20),
    cl.Stop(cut=[-0.5, 0.8], min_items=5, max_items=18),
]

CAPPED_LWI = cl.Design(
    select=cl.LikelihoodWeighted(), estimate=cl.ML(), exposure=cl.SympsonHetter(0.45), stop=STOPS[1]
)
BALANCED_LWI = CAPPED_LWI.replace(content=cl.KingsburyZara(), exposure=cl.Randomesque(3))


@st.composite
def cases(draw):
    seed, model = draw(st.integers(0, 999)), draw(st.sampled_from(["1PL", "2PL", "3PL", "mixed"]))
    size, b = draw(st.sampled_from([70, 160])), cl.Normal(draw(st.sampled_from([-0.7, 0, 1])), 0.9)
    options = {"b": b, "content": AREAS, "seed": seed}
    pool = mixed_bank(size, **options) if model == "mixed" else bank(size, model, **options)
    design = cl.Design(
        select=draw(st.sampled_from([cl.MaxInformation(), cl.LikelihoodWeighted()])),
        estimate=draw(st.sampled_from([cl.EAP(), cl.ML()])),
        content=draw(st.sampled_from([None, cl.KingsburyZara()])),
        exposure=draw(st.sampled_from([None, cl.Randomesque(3), cl.SympsonHetter(0.45)])),
        stop=draw(st.sampled_from(STOPS)),
    )
    return pool, design, seed


def assert_as_promised(promised, pool, design, before):
    """A fresh simulation agrees within the stated error, and fails no check that clearly held."""
    fresh = cl.diagnose(pool, design, N, examinees=6000, seed=12345)
    for name in promised.index.intersection(["ipui", "se", "length", "missed_se", "accuracy"]):
        value, error = fresh.measures.loc[name]
        assert (
            abs(value - promised[name]) <= 4 * np.hypot(error, promised[f"{name}_mc_error"]) + 1e-9
        )
    clearly = fresh.checks.query("not met and not close").index
    assert fresh.feasible
    assert before.checks.query("met and not close").index.intersection(clearly).empty
    return fresh


@settings(max_examples=14)
@given(cases())
@example((mixed_bank(70, 409, b=cl.Normal(0, 0.9), content=AREAS), CAPPED_LWI, 409))
@example((bank(70, "2PL", 171, b=cl.Normal(0, 0.9), content=AREAS), BALANCED_LWI, 171))
def test_a_plan_keeps_its_promise(case):
    pool, design, seed = case
    plan = cl.prescribe(pool, design, N, 10, examinees=2000, seed=seed)
    mended = cl.add_items(pool, plan.order)
    assert mended == plan.pool
    fresh = assert_as_promised(
        plan.verification.loc["as ordered"], mended, design, plan.diagnoses[0]
    )
    assert (fresh.items["exposure"][len(pool) :] > 0).all()
    if plan.longer and plan.longer.as_precise:
        longer = design.replace(stop=dataclasses.replace(design.stop, max_items=plan.longer.length))
        se, error = cl.diagnose(pool, longer, N, examinees=6000, seed=1).measures.loc["se"]
        promised = plan.verification.loc["longer test"]
        assert se == approx(promised["se"], abs=4 * np.hypot(error, promised["se_mc_error"]))


@settings(max_examples=12)
@given(cases())
def test_a_retirement_keeps_its_promise(case):
    pool, design, seed = case
    spare = cl.retire(pool, design, N, examinees=2000, seed=seed)
    before = cl.diagnose(pool, design, N, examinees=2000, seed=seed)
    assert_as_promised(spare.verification.loc["without them"], spare.pool, design, before)
    assert len(spare.pool) >= design.stop.max_items
    if design.exposure_cap < 1:
        design = design.replace(exposure=cl.SympsonHetter(design.exposure_cap, N))
    theta = np.repeat([-3, -1.5, 0, 1.5, 3], 1500)
    now, then = (cl.simulate(x, design, theta, seed=7).by_ability() for x in (pool, spare.pool))
    noise = 3 * np.hypot(now["se_mc_error"], then["se_mc_error"])
    assert (then["se"] <= 1.04 * now["se"] + noise).all()


def test_retirement_leaves_enough_for_the_longest_test():
    pool = cl.generate_pool(200, D=1, seed=1)
    stop = cl.Stop(cut=0, min_items=20, max_items=100)
    design = cl.Design(select=cl.InformationAtCut(0), stop=stop)
    spare = cl.retire(pool, design, N, examinees=2000, seed=1)
    assert 100 <= len(spare.pool) < 130
    run = cl.simulate(spare.pool, design, N.sample(2000, 2), seed=2)
    assert not run.examinees["stop_reason"].str.endswith("exhausted").any()


def test_the_fatigue_bank():
    pool = cl.read_pool(real_file("testdesign_itempool_fatigue_95.csv"))
    design = cl.Design(stop=cl.Stop(se=0.3, min_items=4, max_items=12))
    spare = cl.retire(pool, design, N, seed=1)
    now, then = (
        (cl.simulate(x, design, np.full(4000, 3), seed=2).examinees["se"] > 0.3).mean()
        for x in (pool, spare.pool)
    )
    assert len(spare.items) > 20
    assert then < now + 0.04
    plan = cl.prescribe(pool, design, N, 20, seed=1)
    run = cl.simulate(plan.pool, design, N.sample(5000, 2), seed=2)
    assert (run.items["exposure"][95:] > 0).all()
    assert plan.order["beyond_range"].tolist() == (plan.order["b"] < pool.b.min()).tolist()
    assert f"only {len(plan.pool) - 95} that would help" in repr(plan)


def test_a_bank_that_new_items_will_hardly_help():
    pool = cl.read_pool(real_file("naep_2009_science_g8_pool.csv"), D=1.7, steps="b-d")
    plan = cl.prescribe(pool, fixed(30, content=cl.KingsburyZara()), N, 20, seed=1)
    assert not plan.worthwhile
    assert "will hardly help" in plan.findings()[0]
    assert "Those who gain most" in repr(plan)


@pytest.mark.parametrize("cut", [1.31, [-1.2, 1.31]])
def test_with_cuts_the_plan_aims_at_decisions(cut):
    pool, design = bank(100, "2PL", b=cl.Normal(0, 0.4)), fixed(12)
    plan = cl.prescribe(pool, design, N, 12, cut=cut, seed=1)
    nearest = np.abs(plan.order["b"].to_numpy()[:, None] - np.ravel(cut))
    assert (nearest.min(axis=1) < 0.6).all()
    assert len(set(nearest.argmin(axis=1))) == np.size(cut)
    now, then = plan.verification["accuracy"][:2]
    assert (plan.gain_in, plan.order["gain"].sum()) == ("accuracy", approx(then - now))
    assert f"correct decisions goes from {now:.1%} to {then:.1%}" in repr(plan)
    fresh = [
        cl.diagnose(x, design, N, cut=cut, seed=2).measures["value"]["accuracy"]
        for x in (pool, plan.pool)
    ]
    assert fresh[1] > fresh[0] + 0.003


def test_the_plan_is_one_that_writers_can_use():
    pool = bank(90, "3PL", b=cl.Normal(0.8, 0.6), content=AREAS)
    design = fixed(12, content=cl.KingsburyZara())
    plan = cl.prescribe(pool, design, N, 16, seed=1)
    lines, frame = plan.order, pool.to_frame()
    assert lines["priority"].tolist() == list(range(1, len(lines) + 1))
    assert (lines["gain"] / lines["count"]).is_monotonic_decreasing
    for line in lines.itertuples():
        own = frame[frame["content"] == line.content]
        assert (line.a, line.c) == approx(own[["a", "c"]].median().tolist())
        assert line.examples.split("; ")[0] == str((own["b"] - line.b).abs().idxmin())
        assert line.beyond_range == (line.b < own["b"].min())
    # The gain of the first lines, simulated by themselves, is about what they were credited with.
    theta = N.sample(8000, 3)
    se = [
        cl.simulate(cl.add_items(pool, lines[:n]), design, theta, seed=3).examinees["se"].mean()
        for n in (0, 2, len(lines))
    ]
    credited = lines["gain"][:2].sum() / lines["gain"].sum()
    assert (se[0] - se[1]) / (se[0] - se[2]) == approx(credited, abs=0.12)
    assert cl.add_items(pool, lines.assign(a=2.0)).a[90:].tolist() == [2] * 16

    first, *shares = re.search(
        r"first (\d+) items .* (\d+)% of the improvement in IPUI and (\d+)% of the "
        "improvement in the st",
        repr(plan),
    ).groups()
    gained = plan.gain[["ipui", "se"]] - plan.gain[["ipui", "se"]].iloc[0]
    assert (
        list(map(int, shares)) == (100 * gained.loc[int(first)] / gained.iloc[-1]).round().tolist()
    )


def test_one_rule_gets_one_audit_however_it_is_written():
    pool = cl.generate_pool(120, b=cl.Normal(1, 0.25), D=1.7, seed=1)
    at_cut = cl.InformationAtCut(1)
    rules = at_cut, cl.Switch(at_cut, at_cut, cl.Mixed()), cl.Rule(lambda x: x.information(1.0))
    designs = [fixed(15, select=rule) for rule in rules]
    found = [cl.diagnose(pool, design, N, seed=1) for design in designs]
    assert found[0].sound
    assert len(set(map(repr, found))) == 1
    assert found[0].standards.fixed_target == approx(1, abs=0.02)
    orders = [cl.prescribe(pool.replace(b=pool.b - 1), x, N, 6, seed=1).order for x in designs]
    assert set(orders[0]["b"]) <= {0.75, 1, 1.25}
    for order in orders[1:]:
        pd.testing.assert_frame_equal(order, orders[0])


@pytest.mark.parametrize("rule", [cl.Stratified(), cl.RandomSelection()])
@pytest.mark.parametrize("seed", [1, 2])
def test_a_plan_that_does_not_help_is_withdrawn(rule, seed):
    rng = np.random.default_rng(seed)
    pool = cl.ItemPool(rng.normal(0, 1, 200), a=rng.lognormal(0, 0.3, 200), D=1.7)
    plan = cl.prescribe(pool, fixed(20, select=rule), N, 20, examinees=1500, seed=1)
    assert plan.order.empty or plan.verification["se"].iloc[1] < plan.verification["se"].iloc[0]
    assert (plan.after.items["exposure"][200:] > 0).all()


def test_a_plan_for_decisions_says_what_it_leaves_unmended():
    pool = bank(150, "2PL", b=cl.Normal(1.5, 0.4))
    plan = cl.prescribe(pool, fixed(8), N, 10, cut=1.5, examinees=2000, seed=1)
    assert not plan.diagnoses[1].sound
    assert "considered only decisions" in repr(plan)


def test_a_shortage_that_the_plan_cannot_mend_is_named():
    pool = bank(60, "1PL").replace(attributes={"depth": [3] * 4 + [1] * 56})
    design = fixed(10, content=cl.ShadowTest([{"attribute": "depth", "value": 3, "least": 6}]))
    plan = cl.prescribe(pool, design, N, 5, examinees=200, seed=1)
    assert "needs 6 items, but the blueprint's row 1 (depth = 3) has 4" in plan.findings()[0]


@pytest.mark.parametrize(("theta", "stop"), [([0.0], cl.Stop(max_items=10)), (N, cl.Stop(se=0.9))])
def test_useless_scores_are_never_sound(theta, stop):
    pool = cl.generate_pool(200, a=0.3, D=1.7, seed=1)
    assert cl.diagnose(pool, cl.Design(stop=stop), theta, seed=1).failed == ["reliability"]


def test_a_rule_that_fits_only_its_own_pool_is_still_diagnosed():
    pool = bank(200, "1PL")
    own = cl.Rule(lambda x: -abs(pool.peak - x.estimate))
    assert cl.diagnose(pool, fixed(15, select=own), N, seed=1).sound
    with pytest.raises(ValueError, match="the choice's own a, b and peak"):
        cl.prescribe(pool, fixed(15, select=own), N, 5, seed=1)
    narrow = cl.generate_pool(100, b=cl.Normal(1, 0.25), D=1.7, seed=1)
    at_cut = cl.Rule(lambda _: -abs(narrow.b - 1))
    assert cl.diagnose(narrow, fixed(20, select=at_cut), N, seed=1).sound


@pytest.mark.parametrize(
    ("stop", "failed", "words"),
    [
        (
            cl.Stop(se=0.3, max_items=20),
            ["missed_se", "reliability"],
            "too many tests miss the target",
        ),
        (cl.Stop(max_items=20), ["reliability"], "not reliable enough"),
    ],
)
def test_a_well_targeted_pool_of_weak_items_does_not_do_its_job(stop, failed, words):
    found = cl.diagnose(
        cl.generate_pool(300, a=0.3, D=1.7, seed=1), cl.Design(stop=stop), N, seed=1
    )
    assert found.run.ipui > 0.95
    assert (found.sound, found.failed) == (False, failed)
    assert found.verdict().startswith("No.")
    assert words in found.verdict()


def test_a_close_call_is_simulated_further_and_then_admitted():
    pool, design = bank(100, "1PL"), fixed(8)
    value = cl.diagnose(pool, design, N, examinees=20_000, seed=1).measures["value"]["reliability"]
    found = cl.diagnose(pool, design, N, reliability=value + 1e-4, seed=1)
    assert (len(found.run), found.close) == (20_000, True)
    assert "close to a limit" in found.verdict()
    assert len(cl.diagnose(pool, design, N, reliability=0.5, tolerance=0.2, seed=1).run) == 4000


def test_a_reporting_scale_changes_the_units_and_nothing_else():
    pool, scale = bank(80, b=cl.Normal(1, 0.6)), cl.ReportingScale(50, 10, "T-score")
    design, people = cl.Design(stop=cl.Stop(se=0.3, max_items=15)), cl.Normal(52, 10)
    plain = cl.diagnose(pool, design, cl.Normal(0.2, 1), cut=[-1, 1], examinees=2000, seed=1)
    scaled = cl.diagnose(pool, design, people, cut=[40, 60], scale=scale, examinees=2000, seed=1)
    for name, factor in (("se", 10), ("bias", 10), ("mse", 100), ("accuracy", 1), ("ipui", 1)):
        assert scaled.measures.loc[name].tolist() == approx(factor * plain.measures.loc[name])
    assert scaled.weak_spots["low"].tolist() == approx(50 + 10 * plain.weak_spots["low"])
    assert scaled.by_ability.index.tolist() == approx(50 + 10 * plain.by_ability.index)
    assert scaled.confusion.index.tolist() == ["below 40", "40 to 60", "60 and up"]
    assert "miss the target of 3" in scaled.overview()
    plans = [
        cl.prescribe(pool, fixed(15), people, target_se=3.3, scale=scale, examinees=1000, seed=1),
        cl.prescribe(pool, fixed(15), cl.Normal(0.2, 1), target_se=0.33, examinees=1000, seed=1),
    ]
    assert plans[0].reached
    assert plans[0].order["b"].tolist() == plans[1].order["b"].tolist() != []
    assert cl.ReportingScale.through({-3: 100, 3: 300}).score(1.5) == approx(250)
    with pytest.raises(ValueError, match="state your reporting scale"):
        cl.diagnose(pool, design, N, cut=60)


def test_a_pool_calibrated_on_t_scores():
    pool = cl.generate_pool(100, b=cl.Normal(58, 5), a=0.1, D=1.7, seed=1)
    design, people = fixed(12, estimate=cl.EAP(50, 10)), cl.Normal(50, 10)
    plan = cl.prescribe(pool, design, people, 10, seed=1)
    assert plan.diagnoses[0].weak_spots["needs"][0] == "easier"
    assert plan.order["b"].between(25, 50).all()
    assert 2 <= plan.miss <= 6
    with pytest.raises(ValueError, match="another scale"):
        cl.diagnose(pool, fixed(12), people)


def test_a_plan_ends_where_more_items_would_do_harm():
    # New items all get one level of the attribute, which the search does not see.
    pool = cl.generate_pool(90, b=cl.Normal(-1, 0.7), D=1.7, content=AREAS, seed=2)
    pool = pool.replace(attributes={"depth": [1, 2, 3] * 30})
    design = fixed(12, content=cl.ShadowTest([{"each": "depth", "least": 4, "most": 4}]))
    plan = cl.prescribe(pool, design, N, 30, examinees=1000, seed=1)
    assert plan.gain.index[-1] == plan.order["count"].sum() > 0
    assert plan.gain["ipui"].iloc[-1] > plan.gain["ipui"].max() - 0.002
    assert "A longer test from the present pool cannot meet the design." in plan.findings()


def test_a_target_that_is_just_met_is_said_to_be_met():
    pool, options = bank(100, b=cl.Normal(-1, 0.7)), {"examinees": 500, "seed": 1}
    now = cl.prescribe(pool, fixed(20), N, 0, **options).before.ipui
    plan = cl.prescribe(pool, fixed(20), N, target_ipui=round(now - 0.001, 4), **options)
    assert len(plan.order)
    assert plan.findings()[0].startswith("The present pool only just reaches")


def test_a_length_that_the_blueprint_forbids_is_not_blamed_on_the_pool():
    pool, rule = bank(100, b=cl.Normal(-1, 0.7)), cl.ShadowTest([{"least": 8, "most": 8}])
    with pytest.raises(ValueError, match="exactly 8 items in a test, and the test's length is 9"):
        cl.prescribe(pool, fixed(9, content=rule), N, 5)
    plan = cl.prescribe(pool, fixed(8, content=rule), N, 5, examinees=300, seed=1)
    assert (plan.longer.length, plan.longer.as_precise) == (8, False)


@pytest.mark.parametrize(
    ("column", "message"),
    [("d", "cannot set 'd'"), ("Model", "cannot set"), ("Pasage", "Did you mean 'passage'")],
)
def test_a_column_meant_for_the_new_items_is_not_passed_over(column, message):
    pool = cl.ItemPool(b=[0, 1], content="x", attributes={"passage": ["p", "q"]}, D=1.7)
    plan = pd.DataFrame({"content": ["x"], "b": [1.0], "count": [1], "writer": ["Bo"]})
    assert len(cl.add_items(pool, plan)) == 3
    with pytest.raises(ValueError, match=message):
        cl.add_items(pool, plan.assign(**{column: 0.9}))


@pytest.mark.parametrize("length", [10, 13])
def test_quotas_that_do_not_add_up_to_the_length_are_not_blamed_on_the_pool(length):
    pool = cl.generate_pool(60, D=1.7, content=["x", "y", "z"], seed=2)
    twice = cl.ShadowTest([{"each": "content", "least": 4, "most": 4}] * 2)
    design = fixed(length, content=twice)
    with pytest.raises(ValueError, match=f"makes exactly 12, and the test's length is {length}"):
        cl.prescribe(pool, design, N, 10, examinees=300, seed=1)


def test_with_a_cut_a_longer_test_is_said_to_be_judged_near_it():
    pool = cl.generate_pool(50, b=cl.Normal(-1, 1.2), a=cl.Uniform(0.6, 1.6), D=1.7, seed=43)
    plan = cl.prescribe(pool, fixed(10), N, 8, cut=1, examinees=2000, seed=1)
    se = plan.verification["se_near_cut"]
    assert plan.longer.as_precise == (se["longer test"] <= se["as ordered"])
    assert "a mean standard error near a cut score" in repr(plan)


def test_a_small_area_of_far_better_items_is_asked_for_more():
    weak = cl.generate_pool(150, a=cl.Uniform(0.5, 0.9), D=1.7, content=["weak"], seed=1)
    steep = cl.generate_pool(30, a=1.5, b=cl.Normal(-0.5, 0.6), D=1.7, content=["steep"], seed=2)
    pool = weak.extend(steep)
    plan = cl.prescribe(pool, fixed(15), N, 15, examinees=1000, seed=1)
    assert set(plan.order["content"]) == {"steep"}
    by_hand = pd.DataFrame({"content": "steep", "b": [0.5, 1, 1.5], "count": 5})
    planned, own = (
        cl.simulate(cl.add_items(pool, x), fixed(15), N.sample(4000, 5), seed=5).examinees["se"]
        for x in (plan.order, by_hand)
    )
    assert planned.mean() <= own.mean()


def test_a_plan_says_which_counted_attributes_it_did_not_choose():
    pool = cl.generate_pool(45, b=cl.Normal(-1, 0.7), D=1.7, seed=2)
    pool = pool.replace(attributes={"depth": [1, 2, 3] * 15, "author": "A"})
    design = fixed(6, content=cl.ShadowTest([{"each": "depth", "least": 2, "most": 2}]))
    plan = cl.prescribe(pool, design, N, 6, examinees=200, seed=1)
    assert "the most common depth of its area, and tried no other values" in repr(plan)
    met = cl.prescribe(pool, design, N, target_ipui=0.3, examinees=200, seed=1)
    assert met.findings() == ["The present pool already reaches an IPUI of 0.3."]
