"""What the calibration's answers said about each item, rebuilt from what a bank keeps of them.

An item's likelihood is taken to be that of n people who answer exactly as its estimated curve says.
Unlike a table of standard errors, this knows how the errors in a, b and c go together.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from catlab._support.arrays import Bools, Floats
from catlab.calibration.curves import Curves, curves_of
from catlab.calibration.plausible_items import LOCATION, NODES, SLOPE, WEIGHTS, Estimated
from catlab.calibration.priors import FARTHEST, GUESS_SD, LOCATION_SD, MANY_ANSWERS, SLOPE_SD
from catlab.items.pool import ItemPool

_MOST_STRETCH, _EVIDENCE = 5.0, 1e-4
_MOST_ANSWERS = 1e10
#: A size does not show whether priors helped a small sample. This share of the weak ones is taken
#: out. It is under a half, since taking out too much makes the pool look better than it is.
_PERHAPS_SHRUNK = 1 / 3
#: So that an item which tells nothing about a coordinate still has a finite error in it.
_RIDGE = 1e-9


@dataclass(frozen=True)
class Likelihood:
    items: Estimated
    #: For each item, the number of answers: given, or implied by its standard errors.
    answers: Floats
    #: Item × free coordinate: how much wider the likelihood is than that of so many answers.
    stretch: Floats
    #: Item × free coordinate: its slope at the estimates, which is 0 unless a prior moved them.
    tilt: Floats

    @property
    def estimates(self) -> Floats:
        return self.items.point[:, self.items.free]

    def log(self, free: Floats) -> Floats:
        tilted = (self.tilt * (free - self.estimates)).sum(axis=1)
        return self.answers * self.items.log_likelihood(self._unstretched(free)) + tilted

    def scoring_terms(self, free: Floats) -> tuple[Floats, Floats]:
        score, fisher = self.items.scoring_terms(self._unstretched(free))
        weight = self.answers[:, None] / self.stretch
        return score * weight + self.tilt, fisher * weight[:, :, None] / self.stretch[:, None]

    def covariance(self) -> Floats:
        """Of the errors in the free coordinates. It takes the usual prior to have held c."""
        precision = self.scoring_terms(self.estimates)[1]
        if self.items.curves.family == "3PL" and self.items.free[-1]:
            precision[:, -1, -1] += GUESS_SD**-2
        return np.linalg.pinv(precision, hermitian=True).astype(float)

    def _unstretched(self, free: Floats) -> Floats:
        return self.estimates + (free - self.estimates) / self.stretch


def likelihoods(
    pool: ItemPool, sizes: Floats, mean: float, sd: float, *, scale_apart: bool = True
) -> tuple[list[Likelihood], Floats]:
    """Those of the items that are uncertain; and the variances, times the number of people, of the
    scale's origin and of the log of its unit. Unless `scale_apart`, those stay in each item's."""
    groups, widening = list(_uncertain(pool, sizes, mean, sd)), _widening(pool, mean, sd)
    # The sample set the origin and the unit, unless exact items or fixed slopes did.
    free = [all(items.free[x] for items, _ in groups) for x in (SLOPE, LOCATION)]
    afloat = free[LOCATION] and sum(len(given) for _, given in groups) == len(pool)
    of_scale, found = scale_apart * afloat * np.array([1, free[SLOPE] / 2]), []
    for items, given in groups:
        own, wider = items.curves.items, np.ones(given.shape)
        wider[:, SLOPE] = widening[own]
        if np.isnan(given).all():
            found.append(_from_size(items, sizes[own], wider[:, items.free]))
        else:
            found.append(_from_errors(items, given, wider[:, items.free], of_scale))
    return found, of_scale


def _uncertain(
    pool: ItemPool, sizes: Floats, mean: float, sd: float
) -> Iterator[tuple[Estimated, Floats]]:
    """Groups of like items and their errors. Each item has one above 0, or has none and a size."""
    for curves in curves_of(pool, mean, sd):
        given = _given_errors(pool, curves, sd)
        known, free = ~np.isnan(given).all(axis=1), _estimated(pool, curves, given)
        uncertain = np.where(known, (given > 0).any(axis=1), ~np.isnan(sizes[curves.items]))
        kinds = np.column_stack([known, free])
        for kind in np.unique(kinds[uncertain], axis=0):
            own = uncertain & (kinds == kind).all(axis=1)
            yield Estimated(curves, kind[1:]).only(own), given[own]


def with_errors(pool: ItemPool) -> Bools:
    """Marks on the items that have a standard error of a parameter that can be drawn."""
    marks = np.zeros(len(pool), bool)
    for curves in curves_of(pool):
        marks[curves.items] = ~np.isnan(_given_errors(pool, curves, 1)).all(axis=1)
    return marks


def _given_errors(pool: ItemPool, curves: Curves, sd: float) -> Floats:
    """Item × parameter: of the slope, each threshold and any c, for standardized ability."""
    steps = [f"se_b{k}" for k in range(1, curves.top + 1)]
    errors = pd.DataFrame(pool.standard_errors, pool.ids).iloc[curves.items]
    table = errors.reindex(columns=["se_a", *steps, "se_c", "se_b"]).to_numpy(float, copy=True)
    # b is the one threshold of a right-or-wrong item, and the mean of another's.
    own, from_b = table[:, 1:-2], table[:, -1:] * np.sqrt(curves.top)
    own[:] = np.where(np.isnan(own), from_b, own)
    table = table[:, :-1] * [pool.D * sd, *[1 / sd] * curves.top, 1]
    return table[:, : curves.values.shape[1]]


def _estimated(pool: ItemPool, curves: Curves, given: Floats) -> Bools:
    """Item × coordinate. An a or a c that many items share was set, as in the Rasch model."""

    def was_free(values: Floats, errors: Floats) -> Bools:
        _, which, counts = np.unique(values, return_inverse=True, return_counts=True)
        shared = counts[which] >= max(len(values) / 3, min(len(values), 3), 2)
        return np.where(np.isnan(errors), ~shared, errors > 0)

    free = np.ones(given.shape, bool)
    steps = slice(LOCATION, curves.top + 1)
    free[:, steps] = (given[:, steps] != 0).any(axis=1, keepdims=True)
    slope_errors = np.full(len(pool), np.nan)
    slope_errors[curves.items] = given[:, SLOPE]
    free[:, SLOPE] = was_free(pool.a, slope_errors)[curves.items]
    if curves.family == "3PL":
        free[:, -1] = was_free(pool.c[curves.items], given[:, -1])
    return free


def _from_size(items: Estimated, answers: Floats, widening: Floats) -> Likelihood:
    tilt = _tilt(items) * (answers[:, None] < MANY_ANSWERS) * _PERHAPS_SHRUNK
    return Likelihood(items, answers, widening, tilt)


def _from_errors(items: Estimated, given: Floats, widening: Floats, of_scale: Floats) -> Likelihood:
    """The number of answers that comes nearest to each item's errors; a stretch does the rest.

    Priors leave a pattern in the errors, so the usual ones are tried, and the best fit is kept.
    """
    errors = _Errors(items, given, widening, of_scale)
    guessing = (False, True) if items.curves.family == "3PL" and items.free[-1] else (False,)
    shrinking = (False, True) if items.free[SLOPE] else (False,)
    fits = [errors.fit(shrunk, guess) for shrunk in shrinking for guess in guessing]
    _, shrunk, answers, gaps = min(fits, key=lambda fit: fit[0])
    steps = slice(LOCATION, items.curves.top + 1)
    gaps[:, steps] = _mean(gaps[:, steps])[:, None]
    stretch = np.exp(np.nan_to_num(gaps)).clip(1 / _MOST_STRETCH, _MOST_STRETCH)
    return Likelihood(items, answers, widening * stretch[:, items.free], _tilt(items) * shrunk)


class _Errors:
    """The `given` standard errors of some items, beside those that a calibration would report."""

    def __init__(self, items: Estimated, given: Floats, widening: Floats, of_scale: Floats) -> None:
        self._items, self._rates = items, items.parameter_rates()
        self._given = np.where((given > 0) & self._rates.any(axis=2), given, np.nan)
        fisher = items.scoring_terms(items.point[:, items.free])[1]
        self._fisher = fisher / widening[:, :, None] / widening[:, None]
        self._fisher += _RIDGE * np.eye(fisher.shape[1])
        # Reported errors include that of the scale, which is drawn for all items together.
        curves, (origin, unit) = items.curves, of_scale
        shares = [unit * curves.slope**2, origin + unit * curves.thresholds**2, 0 * curves.c]
        self._of_scale = np.column_stack(shares)[:, : given.shape[1]]

    def fit(self, shrunk: bool, guessing: bool) -> tuple[float, bool, Floats, Floats]:
        """The misfit under these priors; each item's answers; and the log of given over fitted."""
        prior = _precisions(self._items) * shrunk
        prior[-1] += guessing / GUESS_SD**2
        answers, rates = np.full((len(self._given), 1), 1000.0), self._rates
        for _ in range(10 if prior.any() else 2):
            covariance = np.linalg.inv(answers[..., None] * self._fisher + np.diag(prior))
            variances = ((rates @ covariance) * rates).sum(axis=2) + self._of_scale / answers
            gaps = np.log(self._given / np.sqrt(variances))
            # Under its prior, the error in c says little about the number of answers.
            telling = _mean(gaps[:, :-1] if guessing else gaps)[:, None]
            answers = (answers * np.exp(-2 * telling)).clip(1, _MOST_ANSWERS)
        # To be chosen, a prior on the slopes must explain something.
        misfit = np.mean(_mean(np.abs(gaps))) + _EVIDENCE * shrunk
        return float(misfit), shrunk, answers[:, 0], gaps


def _precisions(items: Estimated) -> Floats:
    """Of the weak priors that `calibrate` puts on a slope and a location, by free coordinate."""
    precisions = np.zeros(len(items.free))
    precisions[[SLOPE, LOCATION]] = SLOPE_SD**-2, LOCATION_SD**-2
    return precisions[items.free] * items.free[SLOPE]


def _tilt(items: Estimated) -> Floats:
    """At an estimate made with those priors, the likelihood rises as fast as the prior falls."""
    away = items.point.clip(-FARTHEST, FARTHEST)
    away[:, SLOPE] -= away[:, SLOPE].mean()
    return away[:, items.free] * _precisions(items)


def _mean(values: Floats) -> Floats:
    """Of each row's numbers, or 0 if all are NaN."""
    return np.nansum(values, axis=1) / np.isfinite(values).sum(axis=1).clip(1)


def _widening(pool: ItemPool, mean: float, sd: float) -> Floats:
    """A slope is learnt from the other items' measure of ability, so its information is less by
    their reliability. Everyone is taken to have answered the whole pool."""
    told = WEIGHTS @ pool.information(mean + sd * NODES) * sd**2
    others = np.maximum(told.sum() - told, 0.5)
    return np.sqrt(1 + 1 / others)
