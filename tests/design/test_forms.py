"""Fixed forms, alone and as the opening of an adaptive test."""

import re

import numpy as np
import pytest

import catlab as cl

POOL = cl.generate_pool(60, a=cl.Uniform(0.5, 1.5), content=["x", "y", "z"], D=1.7, seed=1)
THETA = cl.Normal().sample(50, seed=1)
FORM = [17, 3, 40, 8, 25, 9]


def design(select, length=6, **parts):
    return cl.Design(select=select, **{"stop": cl.Stop(max_items=length)} | parts)


def opening(items):
    return cl.Switch(cl.FixedForm(items), cl.MaxInformation(), when=cl.AfterItems(len(items)))


def given(run, column="item"):
    return run.steps[column].to_numpy().reshape(len(run), -1)


def test_a_form_is_given_in_order_and_scored_as_its_answers_are():
    run = cl.simulate(POOL, design(cl.FixedForm(FORM)), THETA, seed=1)
    assert (given(run) == FORM).all()
    scored = cl.score(POOL.subset(FORM), given(run, "response"), cl.EAP())
    assert run.examinees["estimate"].to_numpy() == pytest.approx(scored["estimate"].to_numpy())
    assert run.items["exposure"].tolist() == [float(item in FORM) for item in range(60)]


def test_each_item_is_judged_at_the_estimate_just_before_it():
    run = cl.simulate(POOL, design(cl.FixedForm(FORM)), THETA, seed=1)
    before = np.c_[np.zeros(len(run)), given(run, "estimate")[:, :-1]]
    p = 1 / (1 + np.exp(-1.7 * POOL.a[FORM] * (before - POOL.b[FORM])))
    assert run.examinees["ipui"].to_numpy() == pytest.approx((4 * p * (1 - p)).mean(axis=1))


def test_a_form_ends_by_the_stopping_rule_or_with_its_last_item():
    run = cl.simulate(POOL, design(cl.FixedForm(FORM), stop=cl.Stop(se=0.55)), THETA, seed=1)
    people = run.examinees
    assert set(people["stop_reason"]) == {"se", "end_of_form"} and people["length"].min() < 6
    assert ((people["se"] > 0.55) == (people["stop_reason"] == "end_of_form")).all()
    assert (people.loc[people["se"] > 0.55, "length"] == 6).all()


def test_a_replay_leaves_out_unanswered_items():
    answers = np.ones((3, 60))
    answers[0, 3], answers[1, 9] = np.nan, np.nan
    run = cl.simulate(POOL, design(cl.FixedForm(FORM)), responses=answers)
    tests = run.steps.groupby("examinee")["item"].agg(list).tolist()
    assert tests == [[17, 40, 8, 25, 9], FORM[:5], FORM]
    assert run.examinees["stop_reason"].tolist() == ["end_of_form"] * 2 + ["max_items"]


def test_a_given_first_item_counts_in_the_estimate_that_chooses_the_second():
    run = cl.simulate(POOL, design(opening([17])), THETA, seed=1)
    first = cl.score(POOL.subset([17]), given(run, "response")[:, :1], cl.EAP())["estimate"]
    information = POOL.information(first)
    information[:, 17] = 0
    assert (given(run)[:, 0] == 17).all()
    assert (given(run)[:, 1] == information.argmax(axis=1)).all()


@pytest.mark.parametrize("exposure", [None, cl.Randomesque(4), cl.Progressive()])
@pytest.mark.parametrize(
    "content", [cl.KingsburyZara(), cl.ShadowTest([{"each": "content", "most": 3}])]
)
def test_an_opening_counts_toward_the_content_rule(content, exposure):
    first = np.flatnonzero(POOL.content == "z")[[4, 0, 7]].tolist()
    parts = {"content": content, "exposure": exposure}
    tests = given(cl.simulate(POOL, design(opening(first), 9, **parts), THETA, seed=1))
    assert (tests[:, :3] == first).all()
    assert all(((POOL.content[tests] == area).sum(axis=1) == 3).all() for area in "xyz")


def test_the_adaptive_rule_takes_over_when_the_form_ends_first():
    rule = cl.Switch(cl.FixedForm([17, 3]), cl.MaxInformation(), when=cl.Mixed())
    run = cl.simulate(POOL, design(rule), responses=np.ones(60))
    assert run.steps["item"].tolist()[:2] == [17, 3] and len(run.steps) == 6


UNTIL_MIXED = cl.Switch(cl.FixedForm(FORM), cl.MaxInformation(), when=cl.Mixed())
NO_17 = cl.ShadowTest([{"attribute": "item", "value": 17, "most": 0}])


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: cl.Switch(cl.MaxInformation(), cl.FixedForm([1]), cl.Mixed()), "the first rule"),
        (lambda: cl.FixedForm([]), "has no items"),
        (lambda: cl.FixedForm({1, 2}), "a list of item ids in order"),
        (lambda: cl.FixedForm("item1"), "a list of item ids in order"),
        (lambda: cl.FixedForm([True, False]), "An item id is a number or text"),
        (lambda: cl.FixedForm([1, 2, "1"]), "item '1' twice"),
        (lambda: design(cl.FixedForm([1, 600]), 1), "no item '600'"),
        (lambda: design(cl.FixedForm(FORM), 7), "the form has 6"),
        (lambda: design(cl.FixedForm(FORM), content=cl.KingsburyZara()), "cl.assemble_form"),
        (lambda: design(cl.FixedForm(FORM), exposure=cl.Randomesque(2)), "Leave exposure out"),
        (lambda: design(UNTIL_MIXED, exposure=cl.Randomesque(2)), "can only open the test"),
        (lambda: design(opening([17]), exposure=cl.SympsonHetter(0.5)), "opening item 17"),
        (lambda: design(opening([17]), content=NO_17), "No test that opens with the items [17]"),
        (
            lambda: cl.Switch(cl.FixedForm([1]), cl.MaxInformation(), when=cl.AfterItems(3)),
            "AfterItems(1)",
        ),
    ],
)
def test_what_cannot_work_is_refused(build, message):
    with pytest.raises(ValueError, match=re.escape(message)):
        cl.simulate(POOL, build(), [0])
