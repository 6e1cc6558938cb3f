"""How much drift the bank's own estimation error would show."""

from __future__ import annotations

import numpy as np

from catlab._support.arrays import Floats
from catlab.calibration.fit.sample import Sample
from catlab.calibration.plausible_items import LOCATION
from catlab.calibration.plausible_likelihood import likelihoods
from catlab.items.span import usual_range


def shift_variance(sample: Sample) -> Floats:
    """For each item, the variance of the shift that errors in its parameters amount to.

    That is not se_b². A hard item's b is uncertain mostly because its slope is, and the two errors
    cancel where most people are. Banks do not record that correlation, so it is taken from the
    information that a calibration has: on N(0, 1), or on these people if the scale is another.
    """
    pool, solution, variance = sample.pool, sample.solution, np.zeros(len(sample.pool))
    if pool.standard_errors is None:
        return variance
    now = sample.population
    mean, sd = (0.0, 1.0) if usual_range(pool) == (-4, 4) else (now.mean, now.sd)
    nodes = (sample.theta(solution.grid.nodes) - mean) / sd
    takers = np.tile(solution.grid.weights, (len(pool), 1))
    for item, counts in sample.by_item(solution.expected.counts).items():
        takers[item] = counts.sum(axis=0)
    no_sizes = np.full(len(pool), np.nan)
    for likelihood in likelihoods(pool, no_sizes, mean, sd, scale_apart=False)[0]:
        own, free = likelihood.items.curves.items, likelihood.items.free
        here = likelihood.items.information_from(nodes, takers[own])
        effect = (here[:, LOCATION] / here[:, LOCATION, LOCATION, None])[:, free]
        variance[own] = np.einsum("jp,jpr,jr->j", effect, likelihood.covariance(), effect) * sd**2
    return variance
