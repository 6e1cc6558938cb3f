"""How far each item's curve has moved along the scale of ability.

Each item has a score test for a shift, with the population's mean and SD estimated. Items that have
clearly moved would pull the population with them, and make the others seem to move the other way.
So their shifts are fitted, the clearest first, until the rest stand still. They are not dropped,
because in an adaptive test the later items depend on their answers.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from scipy.special import ndtr

from catlab._support.arrays import Floats
from catlab.calibration.curves import Curves
from catlab.calibration.em import Estimates
from catlab.calibration.fit.bank_error import shift_variance
from catlab.calibration.fit.sample import Sample, ratio

_CLEAR, _SETTLED = 3.0, 0.1  # standard errors
_ROUNDS = 15
_LONGEST_STEP = 1.5  # logits
_RIDGE = 0.1  # per squared logit: it keeps the shift finite if everyone now gets an item right


class Drift(NamedTuple):
    size: Floats
    se: Floats
    #: Whether the items stand too still for chance, as when they were fitted to these answers.
    estimated: bool

    @property
    def columns(self) -> dict[str, Floats]:
        chance = 2 * ndtr(-np.abs(self.size / self.se))
        return {"drift": self.size, "drift_se": self.se, "drift_p": chance}


class _Terms(NamedTuple):
    """For each item's shift in z, once the population has been allowed for."""

    score: Floats
    information: Floats
    #: Newton's step for the population's mean and SD, and how it follows each shift: item × 2.
    step: Floats
    follows: Floats


def drift(sample: Sample) -> Drift:
    pool, now = sample.pool, sample.solution.estimates
    slope, bank = pool.D * pool.a, shift_variance(sample)
    shifts, free = np.zeros(len(pool)), np.zeros(len(pool), bool)
    for _ in range(_ROUNDS):
        terms, ridge = _terms(sample, now), _RIDGE * slope**2 * free
        variance = ratio(1, terms.information / now.sd**2 + ridge)
        step, se = (terms.score / now.sd - ridge * shifts) * variance, np.sqrt(variance + bank)
        size, distance = shifts + step, np.nan_to_num(np.abs(step) / se)
        clear = _clearest(distance * ~free, np.count_nonzero(sample.counts) // 2 - free.sum())
        if not clear.size and distance[free].max(initial=0) < _SETTLED:
            break
        free[clear] = True
        step = np.nan_to_num(step * free).clip(-_LONGEST_STEP / slope, _LONGEST_STEP / slope)
        shifts += step
        shift, stretch = (terms.step + step / now.sd @ terms.follows).clip(-0.5, 0.5) + np.eye(2)[1]
        groups = [x.at(x.values + _later(x) * step[x.items, None] / now.sd) for x in now.groups]
        now = now.moved([group.moved(shift, stretch) for group in groups], shift, stretch)
    chi_squares = (size**2 / variance)[np.isfinite(size)]
    return Drift(size, se, bool(chi_squares.size and chi_squares.mean() < 0.1))


def _clearest(distance: Floats, room: int) -> np.ndarray:
    """Those far behind the clearest wait, since they may only be its echo."""
    order = np.argsort(-distance)[:room]
    return order[distance[order] > max(_CLEAR, distance.max() / 2)]


def _later(group: Curves) -> Floats:
    """Item × parameter: how the values change as the item gets harder by one SD."""
    return -group.directions()[:, :, 0]


def _terms(sample: Sample, now: Estimates) -> _Terms:
    """The information is that with known abilities, less the posterior variance of the score."""
    grid, size = sample.solution.grid, len(sample.pool)
    powers = np.column_stack([grid.nodes, grid.nodes**2 - 1])  # the scores for the mean and the SD
    logs, tables = [], []
    for group in now.groups:
        own, derivatives = group.terms(grid.nodes)
        rate = np.einsum("jpkq,jp->jkq", derivatives, _later(group))
        fisher = (np.exp(own) * rate**2).sum(axis=1, keepdims=True)
        logs.append(own)
        tables.append(np.stack([rate, fisher - rate**2, *(rate * x for x in powers.T)], axis=-1))
    by_item, score, information = sample.by_item(tables), np.zeros(size), np.zeros(size)
    shared, rise, bend = np.zeros((size, 2)), np.zeros(2), np.zeros((2, 2))
    for rows, _, weights, _ in sample.answers.posteriors(logs, grid):
        moments, columns = weights @ powers, np.ascontiguousarray(sample.scores[rows].T)
        rise += moments.sum(axis=0)
        bend += moments.T @ moments
        for item, table in by_item.items():
            for answer, values in enumerate(table):
                who = np.flatnonzero(columns[item] == answer)
                means = weights.take(who, axis=0) @ values
                rate, sums = means[:, 0], means.sum(axis=0)
                score[item] += sums[0]
                information[item] += sums[1] + rate @ rate
                shared[item] += rate @ moments.take(who, axis=0) - sums[2:]
    inverse = np.linalg.pinv(bend)
    follows = -shared @ inverse
    return _Terms(
        score + follows @ rise,
        information + np.einsum("js,js->j", follows, shared),
        inverse @ rise,
        follows,
    )
