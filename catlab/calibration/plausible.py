"""What the true parameters of a calibrated pool may be."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd

from catlab._support import randomness, validate
from catlab._support.arrays import Floats
from catlab.calibration.plausible_items import SLOPE
from catlab.calibration.plausible_likelihood import likelihoods
from catlab.calibration.plausible_posterior import posteriors
from catlab.items.distributions import Normal
from catlab.items.pool import A_POOL, ItemPool
from catlab.items.span import usual_range

FEWEST_ANSWERS, MOST_ANSWERS = 20, 10**9


def plausible_pool(
    pool: ItemPool,
    sample_size: Any = None,
    *,
    population: Normal | None = None,
    seed: int | None = None,
) -> ItemPool:
    """Draw what the true parameters may be, given a pool of estimates.

    Pass the result to `simulate` as `true_pool`, to see how large the actual error of a test is.
    Each seed gives another truth, so average over several.

    Estimates are spread more widely than true values: the steepest items are the most
    overestimated. So the draws are not centred on the estimates. For one parameter, such as log a,
    with the mean μ and the true variance τ² across the pool, a draw is about::

        μ + B · (estimate − μ) + a normal error of variance B · SE²,   B = τ² / (τ² + SE²)

    This is empirical Bayes: μ and τ are estimated from the pool. All parameters of an item are
    drawn together, because their errors are correlated. The scale is uncertain too, since the
    people of the calibration did not have exactly the population's mean and SD.

    An a or a c that has no standard error, and that a third of the items share, is kept, as in the
    Rasch model. So is every d, and every parameter whose standard error is 0. Without a
    `sample_size`, so is every item that has no standard errors; such items also fix the scale.
    Lesson 26 teaches it.

    Parameters
    ----------
    pool : ItemPool
        The estimates, perhaps with their `standard_errors`.
    sample_size : int or list of int, optional
        How many people answered each item in the calibration, at least 20: one number, or one for
        each item. A pool without standard errors needs it. If an item has standard errors, they
        decide its own error; `sample_size` then decides the error of the scale, and that of the
        other items.
    population : Normal, optional
        The abilities of those people. The default is N(0, 1). A pool on another scale needs it.
    seed : int, optional
        The same seed gives the same pool.

    Returns
    -------
    ItemPool
        The same items, with other parameters and no standard errors.

    Examples
    --------
    >>> pool = cl.generate_pool(300, a=cl.Uniform(0.4, 2), D=1, seed=1)
    >>> truth = cl.plausible_pool(pool, sample_size=100, seed=1)
    >>> steep = pool.a > 1.8
    >>> bool(truth.a[steep].mean() < pool.a[steep].mean())
    True
    """
    A_POOL("pool", pool)
    if sample_size is None and pool.standard_errors is None:
        raise ValueError(
            "This pool has no standard errors. Say how many people answered each item in its "
            "calibration, such as sample_size=500."
        )
    if population is None and usual_range(pool) != (-4, 4):
        raise ValueError(
            f"The difficulties run from {pool.b.min():.3g} to {pool.b.max():.3g}, so the people of "
            "the calibration were not N(0, 1). Describe them: population=cl.Normal(mean, sd)."
        )
    people = validate.kind(
        "population", Normal() if population is None else population, Normal, "cl.Normal(0, 1)"
    )
    if people.bounds is not None:
        raise ValueError(f"population has the bounds {people.bounds}. Give only its mean and SD.")
    return Plausible(pool, sample_size, people.mean, people.sd, seed).draw()


class Plausible:
    """The posterior of a pool's parameters, from which many truths can be drawn."""

    def __init__(
        self, pool: ItemPool, sample_size: Any, mean: float, sd: float, seed: int | None
    ) -> None:
        self._rng = randomness.generator(seed, "plausible pool")
        self._pool, self._mean, self._sd = pool, mean, sd
        sizes = _sizes(pool, sample_size)
        groups, of_scale = likelihoods(pool, sizes, mean, sd)
        self._posteriors = posteriors(groups, self._rng) if groups else []
        #: For each item, the number of answers: given, or implied. NaN if it is taken as exact.
        self.answers = np.full(len(pool), np.nan)
        for group in groups:
            self.answers[group.items.curves.items] = group.answers
        # The implied numbers are noisy, so their largest would be too large.
        people = np.quantile(self.answers, 0.75) if sample_size is None else sizes.max()
        self._scale_sds = np.sqrt(of_scale / people) if of_scale.any() else of_scale

    @property
    def scale_is_known(self) -> bool:
        return not self._scale_sds.any()

    def draw(self) -> ItemPool:
        rng, pool = self._rng, self._pool
        shift, log_stretch = rng.normal(0, self._scale_sds)
        a, b, c = pool.a.copy(), pool.b.copy(), pool.c.copy()
        steps: list[Any] = list(pool.thresholds or [()] * len(pool))
        for posterior in self._posteriors:
            curves = posterior.draw(rng).moved(shift, np.exp(log_stretch))
            own, free = curves.items, posterior.items.free
            places = self._mean + self._sd * curves.thresholds
            b[own] = places.mean(axis=1)
            if free[SLOPE]:
                a[own] = curves.slope / (pool.D * self._sd)
            if curves.family == "3PL" and free[-1]:
                c[own] = np.minimum(curves.c, 0.99 * curves.d)
            if curves.family in ("GRM", "GPCM"):
                for item, row in zip(own, places.tolist(), strict=True):
                    steps[item] = row
        thresholds = steps if pool.thresholds else None
        return pool.replace(a=a, b=b, c=c, thresholds=thresholds, standard_errors=None)


def _sizes(pool: ItemPool, sample_size: Any) -> Floats:
    if sample_size is None:
        return np.full(len(pool), np.nan)
    if np.ndim(sample_size) == 0:
        return np.full(len(pool), float(checked_size("sample_size", sample_size)))
    sizes = np.array([checked_size("Each sample_size", x) for x in sample_size], dtype=float)
    if len(sizes) != len(pool):
        raise ValueError(
            f"sample_size has {len(sizes)} values for {len(pool)} items. Give one per item, or one "
            "for all."
        )
    by_id = isinstance(sample_size, pd.Series) and not isinstance(sample_size.index, pd.RangeIndex)
    return sizes[pool.positions(sample_size.index).argsort()] if by_id else sizes


def checked_size(name: str, size: Any) -> int:
    return validate.count(name, size, least=FEWEST_ANSWERS, most=MOST_ANSWERS)
