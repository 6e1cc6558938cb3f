"""Parts that a user writes, with nothing but the public names."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import pytest
from helpers import answers, bank, fixed, mixed_bank

import catlab as cl
from catlab._support import settings, workers

POOL, THETA = bank(200, content=["x", "y"]), np.linspace(-3, 3, 300)
GRID = np.linspace(-8, 8, 801)


@dataclass(frozen=True)
class Informative(cl.Selection):
    shift: float = 0

    def merit(self, batch, items):
        return batch.pool.information(batch.estimate + self.shift)[:, items]


@dataclass(frozen=True)
class PosteriorMean(cl.Estimator):
    def estimate(self, batch):
        weight = np.exp(batch.log_likelihood(GRID) - GRID**2 / 2)
        weight /= weight.sum(axis=1, keepdims=True)
        return weight @ GRID, np.sqrt(weight @ GRID**2 - (weight @ GRID) ** 2)


@dataclass(frozen=True)
class Precise(cl.StoppingRule):
    se: float = 0.4

    def is_met(self, batch):
        return batch.se <= self.se


OWN = cl.Design(
    select=Informative(), estimate=PosteriorMean(), stop=cl.Stop(rule=Precise(), max_items=12)
)


@pytest.fixture
def registered(monkeypatch):
    for kind in (Informative, PosteriorMean, Precise):
        monkeypatch.setitem(settings.KINDS, kind.__name__, kind)  # undone after the test
        cl.register(kind)


@pytest.mark.parametrize("pool", [POOL, mixed_bank(60, content=["x", "y"])], ids=["3PL", "mixed"])
@pytest.mark.parametrize(
    "parts",
    [
        {},
        {"content": cl.KingsburyZara(), "exposure": cl.Randomesque(3)},
        {"exposure": cl.Progressive()},
    ],
)
def test_own_parts_give_what_the_built_in_ones_do(pool, parts):
    usual = cl.Design(stop=cl.Stop(se=0.4, max_items=12), **parts)
    ours, theirs = (cl.simulate(pool, x, THETA, seed=1) for x in (usual, OWN.replace(**parts)))
    pd.testing.assert_frame_equal(ours.steps, theirs.steps, atol=1e-7)
    reasons = ours.examinees["stop_reason"].replace("se", "rule")
    assert theirs.examinees["stop_reason"].tolist() == reasons.tolist()


def test_own_parts_score_and_run_live_and_in_workers(monkeypatch):
    matrix = answers(POOL, THETA[::30])
    pd.testing.assert_frame_equal(
        cl.score(POOL, matrix, PosteriorMean()), cl.score(POOL, matrix), atol=1e-7
    )
    test = cl.LiveTest(POOL, OWN.replace(stop=Precise()))
    while not test.finished:
        test.answer(matrix[4, test.item])
    assert test.se <= 0.4 < test.run.steps["se"].iloc[-2]

    monkeypatch.setattr("catlab._fast.scheduling._BLOCK", 4000)  # a block for each worker
    alone = cl.simulate(POOL, OWN.replace(estimate=cl.EAP()), np.resize(THETA, 6001), seed=1)
    monkeypatch.setattr(workers, "_workers", lambda _, most: min(most, 2))
    shared = cl.simulate(POOL, alone.design, np.resize(THETA, 6001), seed=1, workers=2)
    assert shared.steps.equals(alone.steps)


def test_a_rule_sees_each_test_so_far():
    seen = []

    def note(batch):
        columns = batch.items, batch.responses, batch.estimate_before, batch.estimate
        seen.extend(zip(batch.examinee.tolist(), *(x.tolist() for x in columns), strict=True))
        return batch.responses.sum(axis=1) >= 20  # tests end at different lengths

    run = cl.simulate(POOL, cl.Design(stop=cl.Stop(rule=note, max_items=40)), THETA[::10], seed=1)
    assert len(seen) == len(run.steps)
    for examinee, items, responses, before, estimate in seen:
        path = run.path(examinee)[: len(items)]
        assert (items, responses) == (path["item"].tolist(), path["response"].tolist())
        assert [before, estimate] == path[["estimate_before", "estimate"]].iloc[-1].tolist()


def test_a_function_sees_the_items_and_answers_so_far():
    @cl.Rule
    def same_area_after_a_wrong_answer(choice):
        if choice.position == 1:
            return choice.random()
        assert choice.given().shape == choice.responses.shape
        same = choice.attribute("content") == choice.given("content")[:, -1:]
        return same == (choice.responses[:, -1:] == 0)

    steps = cl.simulate(POOL, fixed(2, select=same_area_after_a_wrong_answer), THETA, seed=1).steps
    first, second = POOL.content[steps["item"]].reshape(-1, 2).T
    assert ((first == second) == (steps["response"][::2] == 0)).all()


@pytest.mark.parametrize("parent", [cl.MaxInformation, cl.RandomSelection, cl.LikelihoodWeighted])
def test_a_new_merit_is_not_lost_to_its_parents_shortcuts(parent):
    class ByNumber(parent):
        def merit(self, batch, items):
            return -abs(items - batch.examinee[:, None] % 200)

    steps = cl.simulate(POOL, fixed(1, select=ByNumber()), THETA, seed=1).steps
    assert steps["item"].tolist() == (np.arange(300) % 200).tolist()


def test_a_stopping_rule_waits_for_min_items():
    stop = cl.Stop(rule=lambda batch: batch.se > 0, min_items=4)
    assert set(cl.simulate(POOL, cl.Design(stop=stop), THETA).examinees["length"]) == {4}


def estimator(function):
    return type("Mine", (cl.Estimator,), {"estimate": lambda _, batch: function(batch)})()


@pytest.mark.parametrize(
    ("message", "parts"),
    [
        ("Mine.estimate must return two arrays", {"estimate": estimator(lambda x: x.estimate)}),
        ("two arrays", {"estimate": estimator(lambda x: (0.0, 1.0))}),
        ("not finite", {"estimate": estimator(lambda x: (x.se, x.se))}),
        ("True or False", {"stop": cl.Stop(rule=lambda x: x.se)}),
        (r"shape \(2, 1\)", {"stop": cl.Stop(rule=lambda x: x.responses == 1)}),
        ("write axis=1", {"stop": cl.Stop(rule=lambda x: x.responses.sum() > 3)}),
        ("axis=1", {"select": cl.Switch(Informative(), Informative(), lambda x: x.given > 1)}),
        ("returned None", {"select": cl.Rule(lambda x: None)}),
        (r"cl\.Rule", {"select": lambda x: x.b}),
        (r"Write Informative\(\)", {"select": Informative}),
        ("'best' is a method", {"select": type("Mine", (Informative,), {"best": 0.5})()}),
        ("'prior' is a pair", {"estimate": type("Mine", (PosteriorMean,), {"prior": "flat"})()}),
        ("read-only", {"stop": cl.Stop(rule=lambda x: x.estimate.fill(0))}),
    ],
)
def test_a_mistake_in_a_part_is_named(message, parts):
    with pytest.raises(ValueError, match=message):
        cl.simulate(POOL, fixed(3).replace(**parts), [0, 1])


@pytest.mark.parametrize("examinees", [5, 8])
def test_examinees_are_never_paired_with_items(examinees):
    rule = cl.Rule(lambda x: x.b - x.estimate[:, 0])
    with pytest.raises(ValueError, match=r"(?s)broadcast.*\[:, None\]"):
        cl.simulate(bank(8), fixed(2, select=rule), np.zeros(examinees))


def test_an_estimator_that_builds_on_its_last_estimate_cannot_score():
    stepping = estimator(lambda x: (x.estimate + x.responses[:, -1], np.ones(len(x))))
    assert cl.trace(POOL, [0, 1], [1, 1], stepping).examinees["estimate"].item() == 2
    with pytest.raises(ValueError, match=r"use cl\.trace"):
        cl.score(POOL.subset([0, 1]), [1, 1], stepping)


def test_a_part_that_would_not_come_back_is_not_saved(registered, tmp_path):
    with pytest.raises(ValueError, match="may be a dict"):
        cl.save_design(fixed(2, select=Informative({"x": 1})), tmp_path / "own.toml")
    settings.KINDS["Informative"] = type("Informative", (Informative,), {})
    with pytest.raises(ValueError, match="defined again"):
        cl.save_design(OWN, tmp_path / "own.toml")


def test_a_class_is_not_taken_for_a_rule():
    with pytest.raises(ValueError, match=r"such as MyRule\(\)"):
        cl.Stop(rule=Precise)


def test_only_registered_parts_are_saved(tmp_path):
    with pytest.raises(ValueError, match=r"@cl\.register"):
        cl.save_design(OWN, tmp_path / "own.toml")
    with pytest.raises(ValueError, match="Rename your class"):
        cl.register(dataclass(type("EAP", (), {"__module__": "mine"})))
    with pytest.raises(ValueError, match="Add @dataclass"):
        cl.register(type("Plain", (), {}))


def test_a_study_of_registered_parts_is_saved_and_resumed(registered, tmp_path, monkeypatch):
    study = cl.Study(
        pool=cl.RandomPool(50, D=1.7),
        design=OWN,
        population=cl.Population(100),
        factors={"shift": cl.Vary("design.select.shift", [0, 1])},
    )
    first = cl.run_study(study, tmp_path)
    assert cl.read_results(tmp_path).study == study
    assert cl.run_study(study, tmp_path).measures.equals(first.measures)
    monkeypatch.setattr(Precise, "is_met", lambda self, batch: batch.se <= 2 * self.se)
    with pytest.raises(ValueError, match="other code in Precise"):
        cl.run_study(study, tmp_path)


def test_an_audit_takes_own_parts():
    usual = cl.Design(stop=cl.Stop(rule=lambda batch: batch.se <= 0.4, max_items=12))
    ours, theirs = (cl.diagnose(POOL, x, cl.Normal(), examinees=300, seed=1) for x in (usual, OWN))
    assert ours.findings() == theirs.findings()
