"""Screens keep within their stated errors, and choose what the long way round does."""

import numpy as np
import pytest
from helpers import answers, bank, fixed, mixed_bank

import catlab as cl
from catlab._fast import Block, choosing, families, sketches

THETA = np.linspace(-4, 4, 40)
AVERAGING = [
    cl.LikelihoodWeighted(),
    cl.PosteriorWeighted(0.5, 1.2),
    cl.KullbackLeibler(bounds=(-3, 3)),
    cl.PosteriorKullbackLeibler(),
    cl.MinExpectedVariance(),
]
PARTS = [
    *({"select": rule} for rule in [*AVERAGING, cl.OwenSelection()]),
    {"exposure": cl.Progressive()},
    {"exposure": cl.Progressive(), "select": cl.MinExpectedVariance()},
    {"exposure": cl.Progressive(), "select": cl.OwenSelection()},
]


@pytest.fixture(autouse=True)
def always_screened(monkeypatch):
    monkeypatch.setattr(sketches, "_pays", lambda *_: True)
    monkeypatch.setattr(choosing, "_MANY", 1)


def both_ways(monkeypatch, pool, design, **source):
    fast = cl.simulate(pool, design, seed=1, **source).steps
    monkeypatch.setattr(sketches, "_pays", lambda *_: False)
    return fast["item"].tolist(), cl.simulate(pool, design, seed=1, **source).steps["item"].tolist()


def after(pool, given):
    """A batch that has answered the first items of the `pool`."""
    batch = Block(pool, np.arange(len(THETA)), 1, {}, 60)
    batch.begin(THETA / 2)
    if given:
        batch.record(np.tile(np.arange(given), (len(THETA), 1)), answers(pool, THETA)[:, :given])
        batch.update(*cl.EAP().estimate(batch))
    return batch


@pytest.mark.parametrize("given", [0, 3, 50])
@pytest.mark.parametrize("model", ["1PL", "4PL", "mixed"])
@pytest.mark.parametrize("rule", [*AVERAGING, cl.MaxInformation()], ids=repr)
def test_merits_lie_within_the_stated_errors(rule, model, given):
    pool = mixed_bank(60) if model == "mixed" else bank(60, model)
    batch, items = (
        after(pool.replace(a=pool.a / 3) if model == "mixed" else pool, given),
        np.arange(60),
    )
    screen, merit = rule.screen(batch, items), rule.merit(batch, items)
    if isinstance(rule, cl.MinExpectedVariance):
        merit = merit + rule.posterior.moments(batch)[1][:, None]
    fine = screen.fine(*np.indices(merit.shape).reshape(2, -1)).reshape(merit.shape)
    for form, error in zip((screen.rough(slice(None)), fine), screen.error, strict=True):
        assert (np.abs(form - merit).max(axis=1) <= error).all()
    assert (np.median(screen.error, axis=1) < [1e-2, 1e-6]).all()


@pytest.mark.parametrize("given", [0, 3, 50])
@pytest.mark.parametrize("model", ["1PL", "4PL"])
def test_owens_merit_stays_under_its_ceiling(model, given):
    batch, items = after(bank(60, model), given), np.arange(60)
    screen = cl.OwenSelection().screen(batch, items)
    merit = screen.fine(*np.indices((len(THETA), 60)).reshape(2, -1)).reshape(-1, 60)
    assert (merit <= screen.rough(slice(None)) + screen.error[0, :, None]).all()
    assert np.median(screen.error[0]) < 1e-3


@pytest.mark.parametrize("parts", PARTS, ids=repr)
def test_a_replay_with_copies_that_runs_out_of_items(monkeypatch, parts):
    pool = bank(40, "4PL")
    pool = cl.ItemPool(**{x: np.tile(getattr(pool, x), 2) for x in "abcd"}, D=1.7)
    matrix = answers(pool, THETA).astype(float)
    matrix[::3, 12:] = np.nan
    design = fixed(20, estimate=cl.ML(bounds=(-12, 12)), **parts)
    fast, slow = both_ways(monkeypatch, pool, design, responses=matrix)
    assert fast == slow


@pytest.mark.parametrize("parts", PARTS, ids=repr)
@pytest.mark.parametrize("shift", [0, 25], ids=["near", "out of reach"])
def test_a_balanced_test(monkeypatch, parts, shift):
    pool = bank(400, content=["x", "y"])
    design = fixed(8, content=cl.KingsburyZara(), start=0.1, **parts)
    fast, slow = both_ways(monkeypatch, pool.replace(b=pool.b + shift), design, theta=THETA)
    assert fast == slow


@pytest.fixture
def narrowings(monkeypatch):
    """Families in a small pool. Gives the size of each part of the pool that was rated alone."""
    for name, size in {"_FEWEST_ITEMS": 1, "_BAND": 40, "_FAMILY": 4, "_HEADS": 3}.items():
        monkeypatch.setattr(families, name, size)
    kept, at = [], sketches.Reading.at
    monkeypatch.setattr(sketches.Reading, "at", lambda x, y: kept.append(len(y)) or at(x, y))
    return kept


@pytest.mark.parametrize("model", ["4PL", "mixed", "copies"])
@pytest.mark.parametrize("rule", AVERAGING[:2], ids=repr)
def test_families_rule_out_no_best_item(monkeypatch, narrowings, rule, model):
    pool = mixed_bank(600) if model == "mixed" else bank(600, "4PL")
    if model == "copies":
        pool = cl.ItemPool(**{x: np.tile(getattr(pool, x)[:300], 2) for x in "abcd"}, D=1.7)
    pool = pool.replace(a=pool.a / 3) if model == "mixed" else pool
    matrix = answers(pool, THETA).astype(float)
    matrix[::3, ::4] = np.nan
    fast, slow = both_ways(monkeypatch, pool, fixed(12, select=rule), responses=matrix)
    assert fast == slow
    assert len(narrowings) > 12 + 3  # each of the 12 steps rates the heads


@pytest.mark.parametrize("exposure", [None, cl.Progressive()])
def test_a_subclass_keeps_its_own_merit(monkeypatch, exposure):
    class Least(cl.LikelihoodWeighted):
        def merit(self, batch, items):
            return -super().merit(batch, items)

    design = fixed(4, select=Least(), exposure=exposure)
    fast, slow = both_ways(monkeypatch, bank(60), design, theta=THETA)
    assert fast == slow
