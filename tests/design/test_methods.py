"""The further selection, estimation, stopping and exposure methods, and IPUI's optima."""

import numpy as np
import pandas as pd
import pytest
from helpers import bank, fixed, mixed_bank, pattern, reference
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx
from scipy.optimize import brentq
from scipy.stats import norm

import catlab as cl
from catlab._support import workers

THETA, WITHIN_4 = cl.Normal().sample(400, seed=1), (-4, 4)
GRID = np.linspace(-4, 4, 2001)


@pytest.mark.parametrize(
    ("name", "rule", "weight"),
    [
        ("bOpt", cl.MatchDifficulty(), None),
        ("MEPV", cl.MinExpectedVariance(bounds=WITHIN_4, at_estimate=True), None),
        ("MPWI", cl.PosteriorWeighted(bounds=WITHIN_4), norm.pdf(GRID)),
        ("KL", cl.KullbackLeibler(), 1),
        ("KLP", cl.PosteriorKullbackLeibler(bounds=WITHIN_4), norm.pdf(GRID)),
    ],
)
def test_criteria_agree_with_catr(name, rule, weight):
    data = reference("catr_next_item")
    for state in data["states"]:
        pool, expected = cl.ItemPool(**data["bank"], D=state["D"]), state["criteria"][name]
        row = pattern(pool, state["items"], state["responses"])
        merit = cl.merits(pool, row, rule, state["theta"])
        # catR minimizes the first two, and does not normalize the integrals.
        scale = (
            -1
            if weight is None
            else np.trapezoid(np.exp(cl.log_likelihood(pool, row, GRID)) * weight, GRID)
        )
        values = pd.Series(expected["values"], dtype=float).dropna()
        assert (merit * scale).to_numpy() == approx(values.to_numpy(), abs=5e-4 * values.max())
        assert merit.idxmax() == expected["next_item"]
        if name == "MEPV":
            predictive = cl.merits(
                pool, row, cl.MinExpectedVariance(bounds=WITHIN_4), state["theta"]
            )
            assert predictive.idxmax() == expected["next_item_posterior_predictive"]


def test_warm_agrees_with_catr():
    data = reference("catr_estimates")
    for case in data["patterns"]:
        for records in case["by_D"]:
            pool = cl.ItemPool(**data["bank"], D=records["D"])
            ours = cl.score(
                pool, pattern(pool, case["items"], case["responses"]), cl.WL(WITHIN_4)
            ).iloc[0]
            assert ours["estimate"] == approx(records["WL"]["exact_theta"], abs=1e-6)
            assert ours["se"] == approx(records["WL"]["exact_se"], rel=1e-5)


def test_warm_and_kl_on_polytomous_items():
    pool, row = mixed_bank(6), np.array([1, 3, 0, 0, 2, 1])

    def equation(theta, h=1e-4):
        low, p, high = pool.category_probabilities([theta - h, theta, theta + h])
        first, second, p = (high - low) / (2 * h), (high - 2 * p + low) / h**2, np.maximum(p, 1e-30)
        return (first / p)[range(6), row].sum() + (first * second / p).sum() / (
            2 * (first**2 / p).sum()
        )

    assert cl.score(pool, row, cl.WL())["estimate"][0] == approx(brentq(equation, -3, 3), abs=1e-5)
    here, there = (np.maximum(pool.category_probabilities(x), 1e-300) for x in (0.3, GRID))
    divergence = np.trapezoid((here * np.log(here / there)).sum(axis=2), GRID, axis=0) / 8
    assert cl.merits(pool, [np.nan] * 6, cl.KullbackLeibler(), 0.3).to_numpy() == approx(
        divergence, rel=1e-4
    )


def first_item(pool, **parts):
    return cl.LiveTest(pool, fixed(1, **parts)).item


def test_field_cases():
    three = cl.ItemPool(b=[-2, 0, 2], D=1)
    assert [first_item(three, select=cl.Stratified(1), start=x) for x in (-2, 2)] == [0, 2]
    assert (
        first_item(cl.ItemPool(b=[-0.481, 0, 0.481], c=0.5, D=1), select=cl.MatchDifficulty()) == 1
    )
    assert first_item(three, select=cl.InformationAtCut(1.8), start=-2) == 2
    pool = bank(100, content={"x": 0.2, "y": 0.8})
    design = fixed(12, content=cl.KingsburyZara(), exposure=cl.SympsonHetter(0.25))
    with pytest.raises(ValueError, match=r"6 of the 20 items in the area 'x', so 6 / 0.25 = 24"):
        cl.simulate(pool, design, THETA)


def test_strata_rise_in_slope_and_each_covers_the_scale():
    pool = cl.ItemPool(b=np.linspace(-3, 3, 120), a=np.tile([1.5, 0.5, 1.0], 40), D=1.7)
    steps = cl.simulate(pool, fixed(6, select=cl.Stratified(3)), THETA, seed=1).steps
    assert (pool.a[steps["item"]].reshape(-1, 6) == [0.5, 0.5, 1, 1, 1.5, 1.5]).all()
    assert np.abs(pool.b[steps["item"]] - steps["estimate_before"]).max() < 0.25


@pytest.mark.parametrize("c", [0, 0.2])
def test_a_target_success_rate(c):
    pool = cl.ItemPool(b=np.linspace(-6, 6, 3000), c=c, D=1.7)
    run = cl.simulate(
        pool, fixed(20, select=cl.TargetSuccess(0.8), optimum=cl.AtSuccess(0.8)), THETA, seed=1
    )
    chance = pool.model.probability(
        run.steps["estimate_before"].to_numpy(), run.steps["item"].to_numpy()
    )
    assert chance == approx(0.8, abs=0.015)
    assert run.ipui > 0.999


def test_sprt_and_information_stop_at_the_first_chance():
    pool = bank(60)
    stop = cl.Stop(cut=0.2, indifference=0.3, confidence=0.9, information=0.3)
    run = cl.simulate(pool, cl.Design(stop=stop), THETA[:60], seed=1)
    assert set(run.examinees["stop_reason"]) == {"sprt", "information"}
    for examinee, reason in run.examinees["stop_reason"].items():
        row, due = np.full(60, np.nan), []
        for step in run.path(examinee).itertuples():
            row[step.item] = step.response
            ratio = np.diff(cl.log_likelihood(pool, row, [-0.1, 0.5]))[0] * np.sign(
                step.estimate - 0.2
            )
            spent = pool.information(step.estimate)[np.isnan(row)].max() < 0.3
            due.append("sprt" if ratio >= np.log(19) else "information" * int(spent))
        assert due == [""] * (len(due) - 1) + [reason]


@pytest.mark.parametrize(
    ("pool", "design"),
    [
        (bank(300), fixed(20, exposure=cl.SympsonHetter(0.2))),
        (
            bank(90, content=list("xyz")),
            fixed(18, content=cl.KingsburyZara(), exposure=cl.SympsonHetter(0.25)),
        ),
        (
            bank(200, "2PL"),
            cl.Design(exposure=cl.SympsonHetter(0.3), stop=cl.Stop(se=0.3, max_items=30)),
        ),
    ],
)
def test_sympson_hetter_holds_its_cap_on_fresh_examinees(pool, design):
    run = cl.simulate(pool, design, cl.Normal(0.5, 1).sample(20_000, 2), seed=2)
    assert run.items["exposure"].max() == approx(design.exposure.cap, abs=0.02)
    assert set(run.examinees["stop_reason"]) <= {"max_items", "se"}


def test_sympson_hetter_refusals():
    with pytest.raises(ValueError, match="population="):
        cl.LiveTest(bank(50), fixed(5, exposure=cl.SympsonHetter(0.3)))
    with pytest.raises(ValueError, match="cannot hold: one item is still seen by"):
        cl.simulate(
            bank(20),
            cl.Design(exposure=cl.SympsonHetter(0.1), stop=cl.Stop(se=0.6, max_items=6)),
            THETA,
        )


def test_sympson_hetter_with_shadow_tests():
    pool = bank(24, content=["x", "y"])
    rows = [{"attribute": "content", "value": "x", "least": 2, "most": 2}]
    design = fixed(4, content=cl.ShadowTest(rows), exposure=cl.SympsonHetter(0.4))
    run = cl.simulate(pool, design, cl.Normal().sample(8000, 2), seed=2)
    assert run.items["exposure"].max() == approx(0.4, abs=0.02)
    assert ((pool.content[run.steps["item"]] == "x").reshape(-1, 4).sum(axis=1) == 2).all()
    crossing = design.replace(content=cl.ShadowTest(rows, [{0, 1}]))
    run = cl.simulate(pool, crossing, cl.Normal().sample(200, 2), seed=2)
    assert run.items["exposure"].max() == approx(0.4)


def test_progressive_starts_blind_and_ends_sharp():
    pool = bank(50, "1PL")
    steps = cl.simulate(pool, fixed(10, exposure=cl.Progressive()), np.zeros(5000), seed=1).steps
    assert steps.query("position == 1")["item"].value_counts().between(60, 140).sum() == 50
    assert steps.groupby("position")["ipui"].mean()[[1, 2, 4, 10]].is_monotonic_increasing
    with pytest.raises(ValueError, match="Give max_items"):
        cl.simulate(pool, cl.Design(exposure=cl.Progressive(), stop=cl.Stop(se=0.3)), THETA)


def test_your_own_rule_with_workers(monkeypatch):
    monkeypatch.setattr(workers, "SECONDS_WORTH_A_WORKER", 1e-9)

    @cl.Rule
    def best_in_x(choice):
        return np.where(
            choice.attribute("content") == "x", choice.information(choice.estimate), -np.inf
        )

    pool, theta = bank(60, content=["x", "y"]), cl.Normal().sample(7000, 1)
    own = cl.simulate(pool, fixed(6, select=best_in_x), theta, seed=1, workers=2).steps
    assert own["item"].equals(
        cl.simulate(pool.subset(pool.content == "x"), fixed(6), theta, seed=1).steps["item"]
    )
    for function, message in [(lambda x: x.estimate, "shape"), (lambda x: x.b * np.nan, "NaN")]:
        with pytest.raises(ValueError, match=message):
            cl.simulate(pool, fixed(2, select=cl.Rule(function)), THETA)


def test_the_optima_by_their_formulas():
    pool, items, answers = bank(5, "2PL"), [3, 0, 4, 1], [1, 0, 0, 1]
    before = cl.trace(pool, items, answers).steps["estimate_before"].to_numpy()
    a, b = pool.a[items], pool.b[items]

    def fit(theta):
        return np.cosh(1.7 * a * (theta - b) / 2) ** -2

    expected = {
        cl.OwnPeak(): fit(before).mean(),
        cl.ReferenceItem(0.5): np.mean(fit(before) * a**2 / 0.25),
        cl.AtCut(0.4): fit(0.4).mean(),
        cl.AtSuccess(0.7): fit(before - np.log(0.7 / 0.3) / (1.7 * a)).mean(),
        cl.Weighted(): np.average(fit(before), weights=[1, 2, 3, 4]),
        cl.Weighted([0, 1], cl.AtCut(0.4)): fit(0.4)[1:].mean(),
    }
    for optimum, value in expected.items():
        run = cl.trace(pool, items, answers, optimum=optimum)
        assert [run.ipui, run.path()["running_ipui"].iloc[-1]] == approx([value, value])
        assert run.steps.attrs["optimum"] == str(optimum)
        assert str(optimum) in repr(run.summary())
        assert str(optimum) in cl.charts.ipui_by_step(run).description


def test_difficulty_only_agrees_with_irt():
    data = reference("irt_qip_traces")
    for case in (case for case in data["traces"] if case["estimator"] == "eap"):
        pool = cl.ItemPool(**{k: v for k, v in data["banks"][case["bank"]].items() if k != "model"})
        run = cl.trace(pool, case["items"], case["responses"], optimum=cl.DifficultyOnly())
        assert run.steps["ipui"].to_numpy() == approx(case["qip"], abs=1e-7)


@settings(max_examples=120)
@given(
    seed=st.integers(0, 10**6),
    mixed=st.booleans(),
    design=st.builds(
        cl.Design,
        select=st.sampled_from(
            [
                cl.MaxInformation(),
                cl.PosteriorWeighted(),
                cl.KullbackLeibler(),
                cl.PosteriorKullbackLeibler(),
                cl.MinExpectedVariance(),
                cl.MatchDifficulty(),
                cl.Stratified(),
                cl.InformationAtCut(0),
                cl.TargetSuccess(0.7),
                cl.OwenSelection(),
                cl.Rule(lambda x: x.random() * x.a),
            ]
        ),
        estimate=st.sampled_from([cl.EAP(), cl.MAP(), cl.ML(), cl.WL(), cl.ML(cl.WL()), cl.Owen()]),
        content=st.sampled_from(
            [
                None,
                cl.KingsburyZara(),
                cl.ShadowTest([{"attribute": "content", "value": "x", "least": 2, "most": 2}]),
            ]
        ),
        exposure=st.sampled_from([None, cl.Randomesque(3), cl.Progressive()]),
        stop=st.sampled_from(
            [
                cl.Stop(max_items=6),
                cl.Stop(cut=0, indifference=0.5, max_items=6),
                cl.Stop(information=0.4, max_items=6),
            ]
        ),
    ),
)
def test_every_part_combines_or_is_refused_with_the_reason(seed, mixed, design):
    pool = (mixed_bank if mixed else bank)(30, seed=seed, content=["x", "y"])
    if mixed and {design.select, design.estimate} & {
        cl.TargetSuccess(0.7),
        cl.OwenSelection(),
        cl.Owen(),
    }:
        with pytest.raises(ValueError, match=r"only for right-or-wrong items|need a fixed length"):
            cl.simulate(pool, design, THETA[:40], seed=seed)
        return
    if isinstance(design.content, cl.ShadowTest) and design.stop.shortest < 6:
        with pytest.raises(ValueError, match="need a fixed length"):
            cl.simulate(pool, design, THETA[:40], seed=seed)
        return
    steps, again = (cl.simulate(pool, design, THETA[:40], seed=seed).steps for _ in range(2))
    assert steps.equals(again)
    assert not steps.duplicated(["examinee", "item"]).any()
    assert steps["ipui"].between(0, 1).all()
    assert np.isfinite(steps[["estimate", "se"]]).all(axis=None)
    if isinstance(design.content, cl.ShadowTest):
        assert ((pool.content[steps["item"]] == "x").reshape(-1, 6).sum(axis=1) == 2).all()
    elif design.content:
        assert ((pool.content[steps["item"]] == "x") == (steps["position"] % 2 == 1)).all()


@pytest.mark.parametrize(
    ("message", "parts"),
    [
        ("at or beyond c or d", {"select": cl.TargetSuccess(0.05)}),
        ("strata are too many", {"select": cl.Stratified(9)}),
        (r"\+inf", {"select": cl.Rule(lambda x: x.a * x.se)}),
        ("weights for those", {"optimum": cl.Weighted([0, 0, 0, 0, 0, 1])}),
    ],
)
def test_settings_that_would_do_nothing_sensible_are_refused(message, parts):
    with pytest.raises(ValueError, match=message):
        cl.simulate(bank(40, c=0.2), fixed(5, **parts), THETA)


def test_the_information_stop_ignores_areas_that_are_left_out():
    pool, stop = bank(60, content=["x", "y"]), cl.Stop(information=0.3, max_items=30)
    design = cl.Design(content=cl.KingsburyZara({"x": 1, "y": 0}), stop=stop)
    steps = cl.simulate(pool, design, THETA, seed=1).steps
    assert steps.query("position > 1")["information"].min() >= 0.3


def test_a_rules_random_numbers_are_new_at_each_call():
    rule = cl.Rule(lambda x: x.random() - x.random())
    assert cl.simulate(bank(20), fixed(1, select=rule), THETA, seed=1).steps["item"].nunique() == 20
