"""How much drift the bank's own estimation error would show."""

from __future__ import annotations

import numpy as np
import pandas as pd

from catlab._support.arrays import Floats
from catlab.calibration.curves import Curves, information
from catlab.calibration.fit.sample import Sample
from catlab.items.span import usual_range


def shift_variance(sample: Sample) -> Floats:
    """For each item, the variance of the shift that errors in its parameters amount to.

    That is not se_b². A hard item's b is uncertain mostly because its slope is, and the two errors
    cancel where most people are. Banks do not record that correlation, so it is taken from the
    information that a calibration has: on N(0, 1), or on these people if the scale is another.
    """
    pool, solution, variance = sample.pool, sample.solution, np.zeros(len(sample.pool))
    if (errors := pool.standard_errors) is None:
        return variance
    grid, found = solution.grid, solution.estimates
    standard = usual_range(pool) == (-4, 4)
    nodes = (grid.nodes - found.mean) / found.sd if standard else grid.nodes
    for group, counts in zip(found.groups, solution.expected.counts, strict=True):
        own = _errors(group, errors.iloc[group.items], pool.a[group.items], found.sd)
        here = _information(group, grid.nodes, counts.sum(axis=1, keepdims=True))
        along = here[:, group.intercepts].sum(axis=1)
        effect = own * along / along[:, group.intercepts].sum(axis=1, keepdims=True)
        correlation = _correlation(group, _information(group, nodes, grid.weights), own)
        variance[group.items] = np.einsum("jp,jpr,jr->j", effect, correlation, effect) * found.sd**2
        if "se_b" in errors:  # an item with thresholds may have only this one
            only = group.items[~own[:, group.intercepts].any(axis=1)]
            variance[only] += np.nan_to_num(errors["se_b"].to_numpy()[only]) ** 2
    return variance


def _errors(group: Curves, errors: pd.DataFrame, a: Floats, sd: float) -> Floats:
    """Item × parameter: of log a, of each threshold in z, and of any logit c. 0 where unknown."""
    steps = [f"se_b{k}" for k in range(1, group.top + 1)] if group.top > 1 else ["se_b"]
    units = {"se_a": a} | dict.fromkeys(steps, np.full(len(a), sd))
    if group.family == "3PL":
        units["se_c"] = group.c * (1 - group.c)
    values = errors.reindex(columns=list(units)).to_numpy(float)
    return np.nan_to_num(values) / np.column_stack(list(units.values()))


def _information(group: Curves, nodes: Floats, people: Floats) -> Floats:
    """About the parameters of `_errors`, from this many `people` at each node."""
    logs, rates = group.terms(nodes)
    steps = slice(group.top + 1)
    rates[:, 0] = np.einsum("jpkq,jp->jkq", rates[:, steps], group.values[:, steps])
    rates[:, group.intercepts] *= -group.slope[:, None, None, None]
    return information(rates, people * np.exp(logs))


def _correlation(group: Curves, matrix: Floats, errors: Floats) -> Floats:
    """Of the errors of the parameters that have any."""
    size = group.top + 1
    estimated, unit = errors[:, :size] > 0, np.eye(size)
    inner = matrix[:, :size, :size] * estimated[:, None] * estimated[:, :, None]
    inverse = np.linalg.pinv(inner + unit * ~estimated[:, None], hermitian=True)
    covariance = np.zeros_like(matrix)
    covariance[:, :size, :size] = inverse
    if group.family == "3PL":
        # A prior of unknown strength held c. Whatever it was, a and b follow c in the same way,
        # and what is left of their errors gives the size of the sample.
        follow = -(inverse @ (matrix[:, :size, -1] * estimated)[..., None])[..., 0]
        with_c = np.column_stack([follow, np.ones(len(follow))]) * errors[:, -1:]
        left = np.maximum(errors**2 - with_c**2, errors**2 / 20)[:, :size]
        scale = (left / np.maximum(inverse.diagonal(axis1=1, axis2=2), 1e-100)).max(axis=1)
        covariance = covariance * scale[:, None, None] + with_c[:, None] * with_c[:, :, None]
    sd = np.sqrt(np.maximum(covariance.diagonal(axis1=1, axis2=2), 1e-100))
    return covariance / (sd[:, None] * sd[:, :, None])
