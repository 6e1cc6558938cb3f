"""Weak priors, for the estimates that would otherwise run away."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from catlab._support.arrays import Bools, Floats, Ints
from catlab.calibration.curves import Curves

GUESS_MEAN, GUESS_SD = -1.4, 0.5  # of logit c: c is 0.2, and 95% likely to be 0.08 to 0.4
_LEAST_GUESS = -7.0  # with no prior, logit c may head for −∞; it is stopped at c = 0.001
SLOPE_SD = 0.75  # of log a, around its mean over the items
LOCATION_SD = 3.0  # of b, in SDs of the population
#: An item needs this many answers, and this many outside its commonest score, to go without.
MANY_ANSWERS, MANY_OTHERS = 500, 10
#: A slope or a 3PL item's location beyond these, on the scale of z, is running away.
STEEPEST, FARTHEST = 7.0, 6.0
#: What is added to a score that nobody got.
PSEUDO_ANSWERS = 0.5


@dataclass(frozen=True)
class Priors:
    enabled: bool
    #: For each column of the answers: whether its slope and location have a prior.
    held: Bools
    typical_log_slope: float = 0.0

    def following(self, groups: Sequence[Curves]) -> Priors:
        """These priors, centred on the items as they now are, and holding any that run away."""
        if not self.enabled:
            return self
        held = self.held.copy()
        for group in (group for group in groups if group.role == "free"):
            held[group.items] |= runs_away(group, groups)
            if group.family == "3PL":
                held[group.items] |= np.abs(group.thresholds[:, 0]) > FARTHEST
        slopes = np.abs(np.concatenate([group.slope for group in groups]))
        # An item with no slope to speak of must not drag the centre down without limit.
        typical = np.log(np.maximum(slopes, 0.1 * np.median(slopes))).mean()
        return replace(self, held=held, typical_log_slope=float(typical))

    def distances(self, group: Curves) -> tuple[Floats, Floats]:
        """How many SDs each item is from each prior's mean, and the derivatives of that.

        Item × prior, and item × prior × parameter. The log prior is −½ Σ distance².
        """
        distance = np.zeros((len(group.items), 3))
        rate = np.zeros((*distance.shape, group.values.shape[1]))
        if group.role != "free":
            return distance, rate
        if group.family == "3PL":
            gap = group.values[:, -1] - (GUESS_MEAN if self.enabled else _LEAST_GUESS)
            rate[:, 0, -1] = (self.enabled | (gap < 0)) / GUESS_SD
            distance[:, 0] = gap * rate[:, 0, -1]
        held = self.held[group.items]
        slope, location = group.slope[held], group.thresholds[held].mean(axis=1)
        distance[held, 1] = (np.log(np.abs(slope)) - self.typical_log_slope) / SLOPE_SD
        rate[held, 1, 0] = 1 / (slope * SLOPE_SD)
        distance[held, 2] = location / LOCATION_SD
        rate[held, 2, 0] = -location / (slope * LOCATION_SD)
        rate[held, 2, group.intercepts] = -1 / (slope[:, None] * group.top * LOCATION_SD)
        return distance, rate

    def log_density(self, group: Curves) -> Floats:
        return -np.square(self.distances(group)[0]).sum(axis=1) / 2

    def pull(self, group: Curves) -> tuple[Floats, Floats]:
        """The log prior's gradient, and its Gauss–Newton precision."""
        distance, rate = self.distances(group)
        return -np.einsum("jr,jrp->jp", distance, rate), rate.swapaxes(1, 2) @ rate


def runs_away(group: Curves, groups: Sequence[Curves]) -> Bools:
    """Ratings can all be steep, as on a health scale in a wide sample. Then the limit rises."""
    usual = np.median(np.abs(np.concatenate([each.slope for each in groups])))
    limit = np.clip(3 * usual, STEEPEST, 2 * STEEPEST) if group.top > 1 else STEEPEST
    return np.abs(group.slope) > limit


def needs_prior(counts: Ints) -> Bools:
    """For each item, from the number of people at each score."""
    total = counts.sum(axis=1)
    return (total < MANY_ANSWERS) | (total - counts.max(axis=1) < MANY_OTHERS)


def pseudo_answers(group: Curves, counts: Floats, weights: Floats) -> Floats:
    """Item × score × node: part of a person, of no particular ability, for each empty score."""
    empty = (counts.sum(axis=2, keepdims=True) == 0) & (group.role != "fixed")
    return PSEUDO_ANSWERS * empty * weights
