"""A grid with thin tails, against a fine and even one."""

import numpy as np
import pytest
from pytest import approx

import catlab as cl
from catlab._fast import Posterior, grids

POOLS = {
    "hard": cl.ItemPool(b=[3] * 32, a=1.5, D=1.7),
    "easy, with guessing": cl.ItemPool(b=[-2] * 32, a=1.5, c=0.2, D=1.7),
    "flat": cl.ItemPool(b=[2] * 32, a=0.5, D=1),
    "steep": cl.ItemPool(b=[1] * 32, a=5, D=1.7),
    "one far out": cl.ItemPool(b=[0] * 31 + [5], a=[1.5] * 31 + [2], D=1.7),
}


@pytest.mark.parametrize("pool", POOLS.values(), ids=POOLS)
@pytest.mark.parametrize(("mean", "sd"), [(0, 1), (2, 0.3), (-1, 3)])
def test_every_number_right_is_scored_as_on_a_fine_grid(pool, mean, sd):
    grid, rows = np.linspace(-30, 30, 6001), np.tri(33, 32, -1)
    logit = pool.D * pool.a * (grid[:, None] - pool.b)
    right = np.logaddexp(logit, np.log(pool.c.clip(1e-300))) - np.logaddexp(0, logit)
    wrong = np.log(1 - pool.c) - np.logaddexp(0, logit)
    logs = rows @ right.T + (1 - rows) @ wrong.T - ((grid - mean) / sd) ** 2 / 2
    weight = np.exp(logs - logs.max(axis=1, keepdims=True))
    weight /= weight.sum(axis=1, keepdims=True)
    estimate = weight @ grid
    scored = cl.score(pool, rows, cl.EAP(mean, sd))
    assert scored["estimate"].to_numpy() == approx(estimate, abs=1e-8)
    assert scored["se"].to_numpy() == approx(np.sqrt(weight @ grid**2 - estimate**2), abs=1e-8)


def test_the_tails_are_thinned():
    model, posterior = POOLS["hard"].model, Posterior(0, 1)
    even = grids.quadrature(model, 32, *posterior.support(model, 32), sd=1, cut=False)[0]
    assert len(posterior._grid(model, 32)[0].nodes) < 0.7 * len(even)
