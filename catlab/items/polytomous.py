"""Items with ordered scores 0, 1, ..., m.

Category arrays have the category first. Items with fewer categories are padded with infinite
thresholds, which no examinee passes.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cached_property
from itertools import accumulate

import numpy as np

from catlab._support.arrays import Floats, Ints
from catlab.items.logistic import held_exp

CELLS_IN_CACHE = 10_000  # abilities × items, each with all its categories


class Ordered(ABC):
    def __init__(self, slope: Floats, thresholds: Sequence[Sequence[float]]) -> None:
        self.slope, self.top = slope, np.array([len(own) for own in thresholds])
        self.thresholds = np.full((self.top.max(), len(slope)), np.inf)
        for item, own in enumerate(thresholds):
            self.thresholds[: len(own), item] = own

    @property
    @abstractmethod
    def steepness(self) -> Floats:
        """The slope of a 2PL item whose likelihood bends as sharply as this one's can."""

    @property
    @abstractmethod
    def most_curvature(self) -> Floats: ...

    @abstractmethod
    def log_chances(self, theta: Floats, items: Ints) -> Floats: ...

    @abstractmethod
    def terms(self, theta: Floats, items: Ints) -> tuple[Floats, Floats, Floats]:
        """Each category's chance, and the slope and downward curvature of its log."""

    def probability(self, theta: Floats, items: Ints) -> Floats:
        chance = self.terms(theta, items)[0]
        return (_scores(chance) * chance).sum(axis=0) / self.top[items]

    def information(self, theta: Floats, items: Ints) -> Floats:
        chance, score, _ = self.terms(theta, items)
        return (chance * score * score).sum(axis=0)

    def respond(self, theta: Floats, items: Ints, draws: Floats) -> Ints:
        at_least = accumulate(self.terms(theta, items)[0][:0:-1])
        return np.sum([draws < chance for chance in at_least], axis=0)

    def strongest_pull(self, theta: Floats, items: Ints, direction: int) -> Floats:
        extreme = self.top[items] * (direction > 0)
        return direction * category(self.terms(theta, items)[1], extreme)

    def most_information(self, low: Floats, high: Floats, items: Ints) -> Floats:
        # In either model the log of the information curves down by at most steepness² / 2, which
        # limits how far it can rise between the two ends.
        ends = np.maximum(*(self.information(end.clip(-1e9, 1e9), items) for end in (low, high)))
        rise = held_exp(np.square(self.steepness[items] * np.minimum(high - low, 1e9) / 4))
        return np.minimum(np.maximum(ends, 1e-130) * rise, self.peak_information[items] * 1.000001)

    @cached_property
    def peak_information(self) -> Floats:
        return self.information(self.peak, np.arange(len(self.slope)))

    @cached_property
    def peak(self) -> Floats:
        items = np.arange(len(self.slope))
        return np.concatenate([self._peaks(part) for part in pieces(items, 16)])

    def _peaks(self, items: Ints) -> Floats:
        """Information can have a peak near every threshold: zoom in on each, and on their span."""
        steps, reach, each = self.thresholds[:, items], 2 / self.slope[items], np.arange(len(items))
        steps = np.where(np.isfinite(steps), steps, steps[0])
        windows = [(step, reach) for step in steps]
        windows.append(((steps.min(0) + steps.max(0)) / 2, np.ptp(steps, axis=0) / 2 + reach))
        peaks = []
        for centre, half in windows:
            for points in (33, *[9] * 10):
                trials = centre + half * np.linspace(-1, 1, points)[:, None]
                centre = trials[self.information(trials, items[None]).argmax(axis=0), each]
                half = half * 2 / (points - 1)
            peaks.append(centre)
        found = np.array(peaks)
        return found[self.information(found, items[None]).argmax(axis=0), each]


class Graded(Ordered):
    """Samejima's graded response model: P(X ≥ k) = 1 / (1 + exp(−slope · (θ − b_k)))."""

    @cached_property
    def steepness(self) -> Floats:
        return self.slope * np.sqrt(2)

    @property
    def most_curvature(self) -> Floats:
        return np.square(self.steepness) / 4

    @cached_property
    def _edges(self) -> Floats:
        return np.pad(self.thresholds, ((1, 1), (0, 0)), constant_values=(-np.inf, np.inf))

    @cached_property
    def _gaps(self) -> Floats:
        # P(X = k) = P(X ≥ k) · P(X ≤ k) · gap, a product that loses no digits in the tails.
        with np.errstate(invalid="ignore"):
            return np.nan_to_num(-np.expm1(-self.slope * np.diff(self._edges, axis=0)))

    def log_chances(self, theta: Floats, items: Ints) -> Floats:
        logit = self.slope[items] * (self._edges.take(items, axis=1) - theta)
        with np.errstate(divide="ignore"):
            return (
                np.log(self._gaps.take(items, axis=1))
                - np.logaddexp(0, logit[:-1])
                - np.logaddexp(0, -logit[1:])
            )

    def terms(self, theta: Floats, items: Ints) -> tuple[Floats, Floats, Floats]:
        slope = self.slope[items]
        odds = held_exp(slope * (self._edges.take(items, axis=1) - theta))
        above = 1 / (1 + odds)
        below = odds * above
        bend = above * below * slope**2
        chance = above[:-1] * below[1:] * self._gaps.take(items, axis=1)
        return chance, slope * (below[:-1] - above[1:]), bend[:-1] + bend[1:]


class PartialCredit(Ordered):
    """Muraki's generalized partial credit model: P(X = k) ∝ exp(Σ_{v ≤ k} slope · (θ − b_v))."""

    @cached_property
    def steepness(self) -> Floats:
        return self.slope * self.top

    @property
    def most_curvature(self) -> Floats:
        return self.peak_information  # whatever the answer, the curvature is the information

    @cached_property
    def _sums(self) -> Floats:
        return np.pad(self.thresholds.cumsum(axis=0), ((1, 0), (0, 0)))

    def log_chances(self, theta: Floats, items: Ints) -> Floats:
        sums = self._sums.take(items, axis=1)
        logit = self.slope[items] * (_scores(sums) * theta - sums)
        logit -= logit.max(axis=0)
        return logit - np.log(np.exp(logit).sum(axis=0))

    def terms(self, theta: Floats, items: Ints) -> tuple[Floats, Floats, Floats]:
        sums = self._sums.take(items, axis=1)
        logit = self.slope[items] * (_scores(sums) * theta - sums)
        chance = held_exp(logit - logit.max(axis=0)) * np.isfinite(sums)
        chance /= chance.sum(axis=0)
        # Counted from the nearest score, k − E[X] keeps its digits when that one is nearly certain.
        score = _scores(chance) - (_scores(chance) * chance).sum(axis=0).round()
        score -= (score * chance).sum(axis=0)
        score *= self.slope[items]
        return chance, score, np.broadcast_to((chance * score * score).sum(axis=0), chance.shape)


FAMILIES: dict[str, type[Graded | PartialCredit]] = {"GRM": Graded, "GPCM": PartialCredit}


def pieces(items: Ints, cells_each: int) -> list[Ints]:
    size = max(CELLS_IN_CACHE // cells_each, 1)
    return [items[first : first + size] for first in range(0, len(items), size)]


def _scores(like: Floats) -> Floats:
    return np.arange(len(like), dtype=float).reshape(-1, *[1] * (like.ndim - 1))


def category(values: Floats, chosen: Ints) -> Floats:
    return np.take_along_axis(values, chosen[None], axis=0)[0]
