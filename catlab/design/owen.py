"""Owen's Bayesian procedure: the posterior is replaced by a normal curve after every answer."""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.special import log_ndtr, ndtr

from catlab._fast import Batch, Posterior, Screen, owen_screen
from catlab._support.arrays import Floats, Ints
from catlab._support.settings import part
from catlab.design.averaging import with_prior
from catlab.design.estimation import Estimator, NormalPrior
from catlab.design.selection import Scale, Selection
from catlab.items.logistic import Logistic

# Owen's items are normal ogives. The one nearest to a logistic item has slope D · a / 1.7.
_LOGISTIC_PER_NORMAL = 1.7
_LOG_ROOT_TWO_PI = np.log(2 * np.pi) / 2


@part
class Owen(NormalPrior, Estimator):
    """Owen's Bayesian estimate: after every answer, a normal curve replaces the posterior.

    The curve has mean μ and variance σ². φ is the normal density, and Φ the normal distribution
    function. Each answer does this::

        s² = σ² + (1.7 / (D a))²,  z = (μ − b) / s,  P = c + (d − c) Φ(z)
        g = (d − c) φ(z) / P  if right,  or  −(d − c) φ(z) / (1 − P)  if wrong
        μ ← μ + g σ² / s
        σ² ← σ² (1 − g (g + z) σ² / s²)

    The result depends on the order of the items. It is for right-or-wrong items only. Lesson 12
    uses it.

    Parameters
    ----------
    mean, sd : float
        Of the normal prior: the curve before the first answer.

    Examples
    --------
    >>> pool = cl.ItemPool(b=[-1, 0, 1], D=1.7)
    >>> cl.score(pool, [1, 1, 0], cl.Owen()).round(2)
       estimate    se  at_bound
    0      0.38  0.67     False
    """

    words = "Owen's Bayesian approximation"

    def estimate(self, batch: Batch) -> tuple[Floats, Floats]:
        mean, variance = _belief(self, batch)
        return mean, np.sqrt(variance)


@part
class OwenSelection(NormalPrior, Selection):
    """The item that is expected to leave the least variance under `Owen`.

    In the symbols of `Owen`, the merit is the expected fall in variance::

        merit = ((d − c) φ(z) σ² / s)² / (P (1 − P))

    For the first item, the design's start is used in place of the mean. Lesson 12 is about a test
    that uses Owen's procedure.

    Parameters
    ----------
    mean, sd : float
        Of the normal prior. If you leave one out, it is the estimator's; with ML or WL, N(0, 1).

    Examples
    --------
    >>> pool = cl.ItemPool(b=[0, 0.5, 2], D=1.7)
    >>> cl.merits(pool, [1, np.nan, np.nan], cl.OwenSelection(), 0.5).round(2).tolist()
    [0.18, 0.11]
    """

    words = "Owen's Bayesian rule"
    alike_for_twins = True

    def on_scale(self, scale: Scale) -> Selection:
        return with_prior(self, scale)

    def merit(self, batch: Batch, items: Ints) -> Floats:
        mean, variance = self._curve(batch)[:, :, None]
        model = batch.pool.require_dichotomous(self)
        return np.square(variance) * _reduction(model, mean, variance, items)

    def screen(self, batch: Batch, items: Ints) -> Screen | None:
        reduction = partial(_reduction, batch.pool.require_dichotomous(self))
        prior = Posterior(self.mean, self.sd)
        return owen_screen(reduction, prior, self._curve(batch), batch, items)

    def _curve(self, batch: Batch) -> Floats:
        """The mean and variance by which the next item is chosen: 2 × examinee."""
        belief = _belief(self, batch)
        return belief if batch.given else np.stack([batch.estimate, belief[1]])


def _reduction(model: Logistic, mean: Floats, variance: Floats, items: Ints) -> Floats:
    """The expected fall in variance, over σ⁴."""
    spread = _spread(variance, model.slope[items])
    z = ((mean - model.b[items]) / spread).clip(-25, 25)
    c, d = model.c[items], model.d[items]
    tail = (d - c) * ndtr(-np.abs(z))
    both = np.where(z > 0, (d - tail) * (1 - d + tail), (c + tail) * (1 - c - tail))
    return np.square((d - c) / spread) * np.exp(-z * z) / (2 * np.pi * both)


def _belief(user: NormalPrior, batch: Batch) -> Floats:
    """The posterior's mean and variance: 2 × examinee."""
    owner, model = ("Owen", *user.prior), batch.pool.require_dichotomous(user)
    update = batch.memo.cached(owner, lambda: _Update(model, user.mean, user.sd**2))
    return batch.memo.running_total(owner, update).T


def _spread(variance: Floats, slope: Floats) -> Floats:
    return np.sqrt(variance + np.square(_LOGISTIC_PER_NORMAL / np.abs(slope).clip(1e-150)))


@dataclass(frozen=True)
class _Update:
    model: Logistic
    mean: float
    variance: float

    def blank(self, size: int) -> Floats:
        return np.tile([self.mean, self.variance], (size, 1))

    def apply(self, totals: Floats, codes: Ints) -> None:
        for step in codes.T:
            self._update(totals, step)

    def _update(self, totals: Floats, codes: Ints) -> None:
        answers, (mean, variance) = self.model.answers(codes), totals.T
        floor, top = answers.asymptotes or (0.0, 1.0)
        side = np.sign(answers.slope)
        spread = _spread(variance, answers.slope)
        z = side * (mean - answers.b) / spread
        with np.errstate(divide="ignore"):  # in logs, so that a very unlikely answer is no 0 / 0
            log_chance = np.logaddexp(np.log(floor / (top - floor)), log_ndtr(z))
        surprise = np.exp(-z * z / 2 - _LOG_ROOT_TWO_PI - log_chance)
        mean += side * surprise * variance / spread
        variance *= 1 - np.minimum(surprise * (surprise + z), 1) * variance / spread**2
