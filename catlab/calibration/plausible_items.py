"""Estimated items, in coordinates that have no limits and can be normal across a pool.

The coordinates are the log of the slope; the location; the gaps between thresholds, whose logs
stand in for them in a graded item; and a 3PL item's logit c. Ability is standardized.
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from catlab._support.arrays import Bools, Floats
from catlab.calibration.curves import Curves, gradient, information

NODES = np.linspace(-4, 4, 21)
WEIGHTS = np.exp(-(NODES**2) / 2) / np.exp(-(NODES**2) / 2).sum()
SLOPE, LOCATION = 0, 1
_NUDGE = 1e-6


@dataclass(frozen=True)
class Estimated:
    """Items of one model, of which the same coordinates were estimated."""

    curves: Curves
    #: For each coordinate. The others are held as they are.
    free: Bools

    @cached_property
    def point(self) -> Floats:
        """Item × coordinate: the estimates."""
        curves, gaps = self.curves, np.diff(self.curves.thresholds)
        return np.column_stack(
            [
                np.log(curves.slope),
                curves.thresholds.mean(axis=1),
                np.log(gaps) if curves.family == "GRM" else gaps,
                curves.values[:, curves.top + 1 :],
            ]
        )

    def only(self, wanted: Bools) -> Estimated:
        all_ = self.curves
        some = replace(all_, items=all_.items[wanted], values=all_.values[wanted], d=all_.d[wanted])
        return Estimated(some, self.free)

    def at(self, free: Floats) -> Curves:
        """The items, with these values of the free coordinates."""
        point, top = self.point.copy(), self.curves.top
        point[:, self.free] = free
        slope, gaps = np.exp(point[:, [SLOPE]]), point[:, 2 : top + 1]
        gaps = np.exp(gaps) if self.curves.family == "GRM" else gaps
        steps = np.column_stack([np.zeros(len(point)), gaps.cumsum(axis=1)])
        steps += point[:, [LOCATION]] - steps.mean(axis=1, keepdims=True)
        return self.curves.at(np.hstack([slope, -slope * steps, point[:, top + 1 :]]))

    @cached_property
    def counts(self) -> Floats:
        """Item × score × node: one person of the population, who answers as the estimates say."""
        return np.exp(self.curves.log_chances(NODES)) * WEIGHTS

    def log_likelihood(self, free: Floats) -> Floats:
        """For each item, that of the `counts`."""
        return np.einsum("jkq,jkq->j", self.counts, self.at(free).log_chances(NODES))

    def scoring_terms(self, free: Floats) -> tuple[Floats, Floats]:
        """The gradient of that log-likelihood, and its Fisher information."""
        curves = self.at(free)
        logs, derivatives = curves.terms(NODES)
        rates = self._rates(free)
        score = np.einsum("jfp,jp->jf", rates, gradient(derivatives, self.counts))
        fisher = information(derivatives, np.exp(logs) * WEIGHTS)
        return score, rates @ fisher @ rates.swapaxes(1, 2)

    def information_from(self, nodes: Floats, people: Floats) -> Floats:
        """About every coordinate, at the estimates. `people` is item × node."""
        rates = replace(self, free=np.ones_like(self.free))._rates(self.point)
        logs, derivatives = self.curves.terms(nodes)
        return (
            rates @ information(derivatives, np.exp(logs) * people[:, None]) @ rates.swapaxes(1, 2)
        )

    def _rates(self, free: Floats) -> Floats:
        """Item × free coordinate × parameter: how the slope and the intercepts change."""
        start, nudges = self.at(free).values, _NUDGE * np.eye(free.shape[1])
        return np.stack([self.at(free + x).values - start for x in nudges], 1) / _NUDGE

    def parameter_rates(self) -> Floats:
        """Item × parameter × free coordinate: how the slope, each threshold and any c change."""

        def parameters(free: Floats) -> Floats:
            curves = self.at(free)
            return np.column_stack([curves.slope, curves.thresholds, curves.c])[:, : len(self.free)]

        start = self.point[:, self.free]
        nudges = _NUDGE * np.eye(start.shape[1])
        return np.stack([parameters(start + x) - parameters(start) for x in nudges], 2) / _NUDGE
