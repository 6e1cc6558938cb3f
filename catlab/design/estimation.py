"""Ability estimators: the base class, and those that use a prior."""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import Any, ClassVar, NamedTuple

import numpy as np

from catlab import _fast
from catlab._fast import Batch, Posterior
from catlab._support import validate
from catlab._support.arrays import Bools, Floats, Ints
from catlab._support.settings import checked, part, setting
from catlab._support.validate import Unstated


class Estimates(NamedTuple):
    theta: Floats
    se: Floats
    at_bound: Bools


class Estimator(ABC):
    """The base class of ability estimators. To write your own, define `estimate`.

    `help(cl.Batch)` lists what an estimator can see. In a test it is called after every answer.
    `score` calls it only once, with all the answers and with NaN for the earlier estimates.
    Lesson 3 teaches the usual estimators.

    Attributes
    ----------
    shrinks : bool
        Whether estimates are pulled toward a prior. It decides the formula for reliability. It is
        True unless your class sets it.
    prior, bounds : pair of float, or None
        The mean and SD of a normal prior, and the range of the estimates, if your class has them.
        The rest of the design takes its defaults from them. Give other settings other names.

    Examples
    --------
    The posterior mean under a flat prior from −3 to 3:

    >>> class FlatPrior(cl.Estimator):
    ...     def estimate(self, batch):
    ...         grid = np.linspace(-3, 3, 61)
    ...         weight = np.exp(batch.log_likelihood(grid))
    ...         weight /= weight.sum(axis=1, keepdims=True)
    ...         mean = weight @ grid
    ...         return mean, np.sqrt(weight @ grid**2 - mean**2)
    >>> pool = cl.ItemPool(b=[-1, 0, 1], D=1.7)
    >>> cl.score(pool, [1, 1, 0], FlatPrior()).round(2)
       estimate   se  at_bound
    0      0.67  0.9     False
    """

    shrinks: ClassVar[bool] = True
    #: True lets examinees with the same answers share one estimate. It is not inherited.
    alike_for_twins: ClassVar[bool] = False

    @abstractmethod
    def estimate(self, batch: Batch) -> tuple[Any, ...]:
        """Two arrays: the estimate and the standard error of each examinee of the `batch`.

        A third array may mark the estimates that lie on a bound.
        """

    def final(self, batch: Batch) -> tuple[Ints, Estimates] | None:
        """The rows of a finished `batch` whose score is not their last estimate, and the scores."""
        return None

    def __call__(self, batch: Batch) -> Estimates:
        """`estimate`, checked: a user's estimator may have mistakes."""
        found, size = self.estimate(batch), len(batch)
        if not isinstance(found, tuple) or [*map(np.shape, found)][:2] != [(size,)] * 2:
            raise ValueError(
                f"{type(self).__name__}.estimate must return two arrays, (estimate, se), each with "
                f"one number for each of the batch's {size} examinees."
            )
        theta, se = (np.array(values, dtype=float) for values in found[:2])
        if batch.given and not (np.isfinite(theta).all() and se.min() >= 0):
            raise ValueError(
                f"After {batch.given} answers, {type(self).__name__} gave an estimate that is not "
                "finite, or an SE that is NaN or negative. Does it allow for a record that is all "
                "right, or all wrong? If it builds on batch.estimate, use cl.trace, not cl.score."
            )
        return Estimates(theta, se, np.full(size, found[2] if len(found) > 2 else False, bool))


@checked
class NormalPrior:
    """The settings of a part that uses the prior N(mean, sd)."""

    mean: float = setting(validate.number, default=Unstated(0), name="The prior's mean")
    sd: float = setting(validate.scale, default=Unstated(1), name="The prior's sd")

    @property
    def prior(self) -> tuple[float, float]:
        return self.mean, self.sd


@checked
class BoundedPrior(NormalPrior):
    """The same, truncated to any `bounds`."""

    bounds: tuple[float, float] | None = setting(validate.interval, default=None, finite=False)

    @property
    def posterior(self) -> Posterior:
        return Posterior(self.mean, self.sd, self.bounds)


@part
class EAP(BoundedPrior, Estimator):
    """Expected a posteriori: the mean of the posterior. It is the default estimator.

    With L the likelihood of the answers, and g a normal prior::

        θ̂ = ∫ θ L(θ) g(θ) dθ / ∫ L(θ) g(θ) dθ

    The standard error is the SD of the posterior. Lesson 3 teaches it.

    Parameters
    ----------
    mean, sd : float
        Of the prior: your population's mean and SD. If the pool and the examinees are on another
        scale, such as T-scores, you must state them.
    bounds : pair of float, optional
        The prior is cut off outside this range. By default it is not cut off.

    Examples
    --------
    >>> pool = cl.ItemPool(b=[-1, 0, 1], D=1.7)
    >>> cl.score(pool, [1, 1, 0], cl.EAP()).round(2)
       estimate    se  at_bound
    0      0.36  0.66     False
    """

    words = "expected a posteriori (EAP)"
    alike_for_twins = True

    def estimate(self, batch: Batch) -> tuple[Floats, Floats]:
        shift, variance = self.posterior.moments(batch)
        return self.mean + shift, np.sqrt(np.maximum(variance, 0))


@part
class MAP(BoundedPrior, Estimator):
    """Maximum a posteriori: the highest point of the posterior.

    With L the likelihood of the answers, and g a normal prior::

        θ̂ = argmax L(θ) g(θ)
        SE = 1 / √(Σ I(θ̂) + 1 / sd²)

    Lesson 3 teaches it.

    Parameters
    ----------
    mean, sd : float
        Of the prior: your population's mean and SD.
    bounds : pair of float, optional
        The estimate stays within this range.

    Examples
    --------
    >>> pool = cl.ItemPool(b=[-1, 0, 1], D=1.7)
    >>> cl.score(pool, [1, 1, 0], cl.MAP()).round(2)
       estimate    se  at_bound
    0      0.34  0.64     False
    """

    words = "maximum a posteriori (MAP)"
    alike_for_twins = True

    def estimate(self, batch: Batch) -> Estimates:
        theta, information, at_bound = _fast.highest_point(batch, self.posterior)
        return Estimates(theta, standard_error(information + self.sd**-2), at_bound)


def standard_error(information: Floats) -> Floats:
    return 1 / np.sqrt(np.maximum(information, 1e-300))
