"""Twins who share a row, against a row for each examinee."""

import numpy as np
import pandas as pd
import pytest
from helpers import answers, bank, fixed, mixed_bank

import catlab as cl
from catlab._fast import sharing

THETA = np.linspace(-4, 4, 300)
POOL = bank(60)


def shares_rows(monkeypatch, pool, design, **source):
    """Whether any rows were shared. Either way, the results must be those of no sharing."""
    copied, copy = [], sharing.SharedBlock._copies_of
    monkeypatch.setattr(sharing.SharedBlock, "_copies_of", lambda *x: copied.append(1) or copy(*x))
    runs = []
    for fewest in (5, np.inf):
        monkeypatch.setattr(sharing, "_FEWEST_TWINS", fewest)
        runs.append(cl.simulate(pool, design, THETA, seed=1, **source))
    for table in ("steps", "examinees", "items"):
        pd.testing.assert_frame_equal(*(getattr(x, table) for x in runs), atol=1e-8, rtol=0)
    return bool(copied)


@pytest.mark.parametrize(
    ("pool", "design"),
    [
        (POOL, fixed(3)),
        (POOL, fixed(40)),
        (POOL, fixed(8, estimate=cl.MAP(), select=cl.LikelihoodWeighted())),
        (POOL, cl.Design(stop=cl.Stop(se=0.5, cut=0, indifference=0.5, max_items=12))),
        (bank(4), cl.Design(stop=cl.Stop(se=0.01))),
        (mixed_bank(30), fixed(6)),
    ],
    ids=["short", "long", "other parts", "early stops", "pool exhausted", "polytomous"],
)
def test_twins_get_the_tests_that_they_would_get_apart(monkeypatch, pool, design):
    assert shares_rows(monkeypatch, pool, design)


@pytest.mark.parametrize("missing", [False, True])
def test_a_replay_is_shared_only_if_it_is_complete(monkeypatch, missing):
    matrix = answers(POOL, THETA).astype(float)
    if missing:
        matrix[1::2, ::2] = np.nan
    assert shares_rows(monkeypatch, POOL, fixed(6), responses=matrix) != missing


class Jittered(cl.EAP):
    def estimate(self, batch):
        theta, se = super().estimate(batch)
        return theta + batch.random("jitter"), se


class AmongThree(cl.MaxInformation):
    def choose(self, batch, offer, among=1):
        return super().choose(batch, offer, 3)


@pytest.mark.parametrize(
    "design",
    [
        fixed(4, start=cl.Normal()),
        fixed(4, exposure=cl.Randomesque(3)),
        fixed(4, estimate=Jittered()),
        fixed(4, select=AmongThree()),
        cl.Design(stop=cl.Stop(max_items=4, rule=lambda batch: batch.examinee % 2 == 0)),
    ],
    ids=["start", "exposure", "estimator", "selection", "stop"],
)
def test_no_row_is_shared_where_twins_may_be_treated_differently(monkeypatch, design):
    assert not shares_rows(monkeypatch, POOL, design)
