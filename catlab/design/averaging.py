"""Selection rules that average over ability, and do not trust the current estimate alone."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import numpy as np

from catlab._fast import (
    Batch,
    Posterior,
    Screen,
    divergence_screen,
    mean_information_screen,
    variance_screen,
)
from catlab._support import validate
from catlab._support.arrays import Floats, Ints
from catlab._support.prior_check import left_out
from catlab._support.settings import checked, part, setting
from catlab._support.validate import Unstated, like
from catlab.design.estimation import BoundedPrior
from catlab.design.selection import MaxInformation, Scale, Selection
from catlab.design.switch import AfterItems, Switch
from catlab.items.mixed import log_chances

#: What a rule averages over on the standard scale. Left unstated, it follows the test's scale.
USUAL_RANGE = (Unstated(-4), Unstated(4))
_TRUE_OR_FALSE = like(bool, "True or False")


@checked
class _Averaging(Selection):
    use_start: bool = setting(_TRUE_OR_FALSE, default=True, kw_only=True)

    def _opened(self, scale: Scale) -> Selection:
        """A start, if the design has one, picks the first item."""
        uses_start = scale.has_start and self.use_start
        return Switch(MaxInformation(), self, AfterItems(1)) if uses_start else self


@checked
class _OverRange(_Averaging):
    bounds: tuple[float, float] = setting(validate.interval, default=USUAL_RANGE)

    def on_scale(self, scale: Scale) -> Selection:
        bounds = scale.range if validate.unstated(self.bounds) else self.bounds
        return replace(self, bounds=bounds)._opened(scale)


@checked
class _OverPosterior(BoundedPrior, _Averaging):
    def on_scale(self, scale: Scale) -> Selection:
        return with_prior(self, scale)._opened(scale)


@part
class LikelihoodWeighted(_OverRange):
    """Likelihood-weighted information (LWI): an item's information, averaged over ability.

    Each ability counts as much as the likelihood L of the answers so far says it should::

        merit = ∫ L(θ) I(θ) dθ / ∫ L(θ) dθ

    The rule is from Veerkamp and Berger (1997). Lesson 14 teaches it.

    Parameters
    ----------
    bounds : pair of float
        The range of the integrals. It matters for the first few items. If you leave it out, it is
        the estimator's bounds, or its prior's mean ± 4 SD (−4 to 4 by default), or else the
        abilities that the pool can measure.
    use_start : bool
        If the design has a `start`, the first item is the most informative one there. With False,
        this rule picks that item too, and the start is only the estimate at which IPUI judges it.

    Examples
    --------
    After one right answer, the likelihood favours high abilities:

    >>> pool = cl.ItemPool(b=[0, 0.5, 2], D=1.7)
    >>> cl.merits(pool, [1, np.nan, np.nan], cl.LikelihoodWeighted(), 0.5).round(2).tolist()
    [0.27, 0.37]
    """

    words = "maximum likelihood-weighted information"
    alike_for_twins = True

    def merit(self, batch: Batch, items: Ints) -> Floats:
        return _mean_information(Posterior(bounds=self.bounds), batch, items)

    def screen(self, batch: Batch, items: Ints) -> Screen | None:
        return mean_information_screen(Posterior(bounds=self.bounds), batch, items)


@part
class PosteriorWeighted(_OverPosterior):
    """An item's information, averaged over the posterior.

    It is `LikelihoodWeighted` with a normal prior g as well::

        merit = ∫ L(θ) g(θ) I(θ) dθ / ∫ L(θ) g(θ) dθ

    Lesson 14 teaches the version without a prior.

    Parameters
    ----------
    mean, sd : float
        Of the prior. If you leave one out, it is the estimator's; with ML or WL, N(0, 1).
    bounds : pair of float, optional
        The prior is cut off outside this range.
    use_start : bool
        Whether the design's `start`, if it has one, picks the first item.

    Examples
    --------
    >>> pool = cl.ItemPool(b=[0, 0.5, 2], D=1.7)
    >>> cl.merits(pool, [1, np.nan, np.nan], cl.PosteriorWeighted(), 0.5).round(2).tolist()
    [0.53, 0.27]
    """

    words = "maximum posterior-weighted information"
    alike_for_twins = True

    def merit(self, batch: Batch, items: Ints) -> Floats:
        return _mean_information(self.posterior, batch, items)

    def screen(self, batch: Batch, items: Ints) -> Screen | None:
        return mean_information_screen(self.posterior, batch, items)


@part
class KullbackLeibler(_OverRange):
    """The item that best tells the current estimate from other likely abilities.

    With P_k the probability of score k, and L the likelihood::

        KL(θ̂ ‖ θ) = Σ_k P_k(θ̂) ln(P_k(θ̂) / P_k(θ))
        merit = ∫ L(θ) KL(θ̂ ‖ θ) dθ / ∫ L(θ) dθ

    Lesson 20 teaches it.

    Parameters
    ----------
    bounds : pair of float
        The range of the integrals. The default is as in `LikelihoodWeighted`.
    use_start : bool
        Whether the design's `start`, if it has one, picks the first item.

    Examples
    --------
    >>> pool = cl.ItemPool(b=[0, 0.5, 2], D=1.7)
    >>> cl.merits(pool, [1, np.nan, np.nan], cl.KullbackLeibler(), 0.5).round(2).tolist()
    [0.86, 0.82]
    """

    words = "maximum Kullback–Leibler information"
    alike_for_twins = True

    def merit(self, batch: Batch, items: Ints) -> Floats:
        return _mean_divergence(Posterior(bounds=self.bounds), batch, items)

    def screen(self, batch: Batch, items: Ints) -> Screen | None:
        return divergence_screen(Posterior(bounds=self.bounds), batch, items)


@part
class PosteriorKullbackLeibler(_OverPosterior):
    """`KullbackLeibler`, averaged over the posterior.

    With a normal prior g::

        merit = ∫ L(θ) g(θ) KL(θ̂ ‖ θ) dθ / ∫ L(θ) g(θ) dθ

    Lesson 20 teaches it.

    Parameters
    ----------
    mean, sd : float
        Of the prior. If you leave one out, it is the estimator's; with ML or WL, N(0, 1).
    bounds : pair of float, optional
        The prior is cut off outside this range.
    use_start : bool
        Whether the design's `start`, if it has one, picks the first item.

    Examples
    --------
    >>> pool = cl.ItemPool(b=[0, 0.5, 2], D=1.7)
    >>> cl.merits(pool, [1, np.nan, np.nan], cl.PosteriorKullbackLeibler(), 0.5).round(2).tolist()
    [0.21, 0.09]
    """

    words = "maximum Kullback–Leibler information"
    alike_for_twins = True

    def merit(self, batch: Batch, items: Ints) -> Floats:
        return _mean_divergence(self.posterior, batch, items)

    def screen(self, batch: Batch, items: Ints) -> Screen | None:
        return divergence_screen(self.posterior, batch, items)


@part
class MinExpectedVariance(_OverPosterior):
    """The item that is expected to leave the smallest posterior variance.

    With w_k the probability of score k on the item::

        merit = − Σ_k w_k Var(θ | the answers so far, and k)

    Lesson 20 teaches it.

    Parameters
    ----------
    mean, sd : float
        Of the normal prior. If you leave one out, it is the estimator's; with ML or WL, N(0, 1).
    bounds : pair of float, optional
        The prior is cut off outside this range.
    at_estimate : bool
        By default w_k is averaged over the posterior. With True it is taken at θ̂, as in R's catR.
    use_start : bool
        Whether the design's `start`, if it has one, picks the first item.

    Examples
    --------
    >>> pool = cl.ItemPool(b=[0, 0.5, 2], D=1.7)
    >>> cl.merits(pool, [1, np.nan, np.nan], cl.MinExpectedVariance(), 0.5).round(2).tolist()
    [-0.51, -0.57]
    """

    at_estimate: bool = setting(_TRUE_OR_FALSE, default=False)
    words = "minimum expected posterior variance"
    alike_for_twins = True

    def merit(self, batch: Batch, items: Ints) -> Floats:
        if self.at_estimate:
            chance, first, second = self._moments(batch, items, 3, slice(None))
            chance = np.maximum(chance, 1e-100)
            weight = np.exp(_logs(batch, items, batch.estimate[:, None])) / chance
            return -(weight * (second - first * first / chance)).sum(axis=1)
        # By the law of total variance, it is the variance now less that of the next mean. Score 0
        # is whatever the other scores leave, which spares the rest of the integrals.
        shift, variance = self.posterior.moments(batch)
        chance, first = self._moments(batch, items, 2, slice(1, None))
        first = first - shift[:, None, None] * chance
        explained = (first * first / np.maximum(chance, 1e-100)).sum(axis=1)
        explained += np.square(first.sum(axis=1)) / np.maximum(1 - chance.sum(axis=1), 1e-14)
        return explained - variance[:, None]

    def screen(self, batch: Batch, items: Ints) -> Screen | None:
        if self.at_estimate:
            return None
        return variance_screen(self.posterior, batch, items)

    def _moments(self, batch: Batch, items: Ints, powers: int, scores: slice) -> Floats:
        """The posterior mean of (θ − mean)ⁿ · P(score): n × examinee × score × item."""

        def products(theta: Floats) -> Floats:
            chances = np.exp(_logs(batch, items, theta)[:, scores]).reshape(len(theta), -1)
            return np.hstack([chances * (theta - self.mean) ** n for n in range(powers)])

        means = self.posterior.average(batch, ("moments", powers, items.tobytes()), products)
        return means.reshape(len(batch), powers, -1, len(items)).swapaxes(0, 1)


def with_prior(rule: Any, scale: Scale) -> Any:
    """The rule, with the estimator's `mean` and `sd` in place of any that it does not state."""
    given = dict(zip(("mean", "sd"), scale.prior or (), strict=False))
    return replace(rule, **{name: given[name] for name in left_out(rule) if name in given})


def _mean_information(weight: Posterior, batch: Batch, items: Ints) -> Floats:
    def information(theta: Floats) -> Floats:
        return batch.pool.model.information(theta, items)

    return weight.average(batch, ("information", items.tobytes()), information)


def _mean_divergence(weight: Posterior, batch: Batch, items: Ints) -> Floats:
    def logs(theta: Floats) -> Floats:
        # A finite floor, so that a category that an item lacks adds 0 · floor.
        return np.maximum(_logs(batch, items, theta), -1e6)

    here = logs(batch.estimate[:, None])
    around = weight.average(batch, ("logs", items.tobytes()), lambda t: logs(t).reshape(len(t), -1))
    return np.einsum("eki,eki->ei", np.exp(here), here - around.reshape(here.shape))


def _logs(batch: Batch, items: Ints, theta: Floats) -> Floats:
    """The log of each score's chance: ability × score × item."""
    return log_chances(batch.pool.model, theta, items).swapaxes(1, 2)
