"""Empirical Bayes: the true parameters are normal across the pool, and each item has a posterior.

Estimates are spread more widely than the truth, so the posteriors pull them in. That is what makes
the steepest items, which an adaptive test likes best, truly flatter than they seem.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from catlab._support.arrays import Floats
from catlab.calibration.curves import Curves
from catlab.calibration.plausible_items import LOCATION, SLOPE, Estimated
from catlab.calibration.plausible_likelihood import Likelihood
from catlab.calibration.priors import GUESS_SD

_ROUGH_CYCLES, _CYCLES, _LONGEST_STEP = 4, 20, 0.7
#: Candidates for each item, and how much more widely they are drawn than its rough posterior.
_CANDIDATES, _WIDER = 96, 1.2
#: A few items cannot show their own spread, so this many made-up ones of a usual spread join them.
_MADE_UP = 4
_SLOPE_SD, _LOCATION_SD, _GAP_SD = 0.3, 1.2, 0.6


class Posterior(NamedTuple):
    items: Estimated
    #: Item × candidate × free coordinate; and the chance of each candidate.
    candidates: Floats
    chances: Floats

    def draw(self, rng: np.random.Generator) -> Curves:
        rows = np.arange(len(self.chances))
        passed = self.chances.cumsum(axis=1)[:, :-1] < rng.random((len(rows), 1))
        return self.items.at(self.candidates[rows, passed.sum(axis=1)])


class _Spread:
    """The normal distribution of the free coordinates across some items."""

    def __init__(self, items: Estimated, usual_slope: float) -> None:
        usual = np.median(items.point, axis=0)
        sds, least = np.full(len(usual), _GAP_SD), np.zeros(len(usual))
        usual[SLOPE], sds[SLOPE], sds[LOCATION] = usual_slope, _SLOPE_SD, _LOCATION_SD
        if items.curves.family == "3PL":
            # Estimates of c mostly repeat their prior. That they agree does not make c known.
            sds[-1] = least[-1] = GUESS_SD
        self._usual, self._least = usual[items.free], least[items.free] ** 2
        self._variances = sds[items.free] ** 2
        self.mean, self.precision = self._usual, np.diag(1 / self._variances)

    def learn(self, means: Floats, within: Floats) -> None:
        """An EM step, from each item's posterior mean and the sum of their covariances."""
        count = len(means) + _MADE_UP
        self.mean = (means.sum(axis=0) + _MADE_UP * self._usual) / count
        between = (means - self.mean).T @ (means - self.mean)
        covariance = (between + within + _MADE_UP * np.diag(self._variances)) / count
        covariance += np.diag((self._least - covariance.diagonal()).clip(0))
        self.precision = np.linalg.inv(covariance)

    def log_density(self, points: Floats) -> Floats:
        away = points - self.mean
        return -np.einsum("...f,...f->...", away @ self.precision, away) / 2


def posteriors(groups: Sequence[Likelihood], rng: np.random.Generator) -> list[Posterior]:
    slope = float(np.median(np.concatenate([group.items.point[:, SLOPE] for group in groups])))
    return [_weighed(group, _Spread(group.items, slope), rng) for group in groups]


def _weighed(likelihood: Likelihood, spread: _Spread, rng: np.random.Generator) -> Posterior:
    """Importance sampling. The posteriors are skewed: their modes alone make slopes too steep."""
    mode, within = _rough(likelihood, spread)
    noise = rng.standard_normal((len(mode), _CANDIDATES // 2, mode.shape[1]))
    noise = np.concatenate([noise, -noise], axis=1)
    candidates = mode[:, None] + _WIDER * noise @ np.linalg.cholesky(within).swapaxes(1, 2)
    logs = np.column_stack([likelihood.log(points) for points in candidates.swapaxes(0, 1)])
    logs = np.nan_to_num(logs, nan=-1e300) + np.square(noise).sum(axis=2) / 2
    for _ in range(_CYCLES):
        chances = softmax(logs + spread.log_density(candidates), axis=1)
        means = (chances[:, None] @ candidates)[:, 0]
        away = ((candidates - means[:, None]) * np.sqrt(chances)[..., None]).reshape(
            chances.size, -1
        )
        spread.learn(means, away.T @ away)
    return Posterior(likelihood.items, candidates, chances)


def _rough(likelihood: Likelihood, spread: _Spread) -> tuple[Floats, Floats]:
    """Each posterior's mode and covariance, by Fisher scoring."""
    mode = likelihood.estimates
    for cycle in range(_ROUGH_CYCLES + 1):
        score, fisher = likelihood.scoring_terms(mode)
        within = np.linalg.inv(fisher + spread.precision)
        step = np.einsum("jfg,jg->jf", within, score - (mode - spread.mean) @ spread.precision)
        if cycle:  # a wild estimate has a flat likelihood, so its first step may be long
            step /= np.maximum(np.abs(step).max(axis=1, keepdims=True) / _LONGEST_STEP, 1)
        mode = mode + step
        if cycle:
            spread.learn(mode, within.sum(axis=0))
    return mode, within
