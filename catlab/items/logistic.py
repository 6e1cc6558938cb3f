"""The logistic item model, 1PL to 4PL. The engine sees items only through this interface.

Methods take `items`, positions in the pool, and broadcast them against `theta`.
"""

from functools import cached_property

import numpy as np

from catlab._support.arrays import Floats, Ints

# exp(300) can be squared without overflow, and no probability changes visibly beyond it.
LARGEST_LOGIT = 300.0


def held_exp(logit: Floats) -> Floats:
    """exp(logit), held within range. It overwrites `logit`."""
    return np.exp(logit.clip(-LARGEST_LOGIT, LARGEST_LOGIT, out=logit), out=logit)


class Logistic:
    """P(θ) = c + (d − c) / (1 + exp(−slope · (θ − b))), where slope = D · a."""

    categories = 2

    def __init__(self, slope: Floats, b: Floats, c: Floats, d: Floats) -> None:
        self.slope, self.b, self.c, self.d = slope, b, c, d
        #: Each item's highest score; and the places where some curve bends, with its slope.
        self.top, self.landmarks = np.ones(len(b), dtype=np.intp), (b, slope)
        self._slips = bool((d < 1).any())
        self.has_asymptotes = bool(c.any()) or self._slips
        #: Roughly what an answer's likelihood costs to compute, against a 2PL item's.
        self.effort = 1 + self.has_asymptotes
        # The chance of a wrong answer is a logistic curve too, mirrored. So each answer, at its
        # code 2 · item + response, is a curve that climbs from a floor to a top.
        by_answer = [(-slope, slope), (b, b)]
        if self.has_asymptotes:
            by_answer += [(1 - d, c), (1 - c, d)]
        self._answer_curves = [np.column_stack(pair).ravel() for pair in by_answer]

    def probability(self, theta: Floats, items: Ints) -> Floats:
        odds_against = held_exp(self.slope[items] * (self.b[items] - theta))
        if not self.has_asymptotes:
            return 1 / (1 + odds_against)
        return (self.d[items] + self.c[items] * odds_against) / (1 + odds_against)

    def information(self, theta: Floats, items: Ints) -> Floats:
        """I = P′² / (P (1 − P)), written with the odds so that no digits cancel in the tails."""
        slope = self.slope.take(items)
        logit = (self.b.take(items) - theta) * slope
        if not self.has_asymptotes:  # slope² P (1 − P)
            odds = held_exp(-np.abs(logit))
            return odds * np.square(slope / (1 + odds))
        odds, c = held_exp(logit), self.c.take(items)
        if not self._slips:  # the 3PL, where more cancels
            return odds / (1 + c * odds) * np.square(slope / (1 + odds)) * (1 - c)
        d = self.d.take(items)
        # P′, P and 1 − P, each times 1 + odds. That factor cancels.
        rise = slope * (d - c) * odds / (1 + odds)
        right, wrong = d + c * odds, 1 - d + (1 - c) * odds
        return rise * rise / (right * wrong)

    def respond(self, theta: Floats, items: Ints, draws: Floats) -> Ints:
        """Turn uniform draws into answers."""
        return (draws < self.probability(theta, items)).astype(np.int8)

    def answers(self, codes: Ints) -> "Answers":
        """The likelihood terms of answers coded as `categories · item + response`."""
        return Answers(*(curve.take(codes) for curve in self._answer_curves))

    @cached_property
    def peak(self) -> Floats:
        """The ability at which each item is most informative."""
        if not self.has_asymptotes:
            return self.b
        # Information has one peak in x = (P − c) / (d − c); halve the range that holds it.
        x, span = np.full(len(self.b), 0.5), self.d - self.c
        for halving in range(2, 50):
            right, wrong = self.c + span * x, 1 - self.d + span * (1 - x)
            x += np.sign(2 / x - 2 / (1 - x) - span / right + span / wrong) / 2**halving
        return self.b + np.log(x / (1 - x)) / self.slope

    @cached_property
    def peak_information(self) -> Floats:
        return self.information(self.peak, np.arange(len(self.b)))

    @property
    def most_curvature(self) -> Floats:
        """A limit on the downward curvature of each item's log-likelihood."""
        return np.square(self.slope) / 4

    def most_information(self, low: Floats, high: Floats, items: Ints) -> Floats:
        """The most that each item offers at any ability from `low` to `high`."""
        return self.information(self.peak[items].clip(low, high), items)

    def strongest_pull(self, theta: Floats, items: Ints, direction: int) -> Floats:
        """A limit on each item's log-likelihood slope in `direction` (±1), at θ and beyond."""
        slope = self.slope[items]
        return slope / (1 + held_exp(direction * slope * (theta - self.b[items])))


class Answers:
    """Given answers as functions of ability. Each array is (answers of a test) × (tests)."""

    def __init__(self, slope: Floats, b: Floats, *asymptotes: Floats) -> None:
        self.slope, self.b, self.asymptotes = slope, b, asymptotes

    @property
    def steepest(self) -> float:
        """About the largest slope here: that of the latest answers."""
        return np.abs(self.slope[-1]).max()

    def of(self, tests: Ints) -> "Answers":
        return Answers(*(x.take(tests, axis=1) for x in (self.slope, self.b, *self.asymptotes)))

    def log_likelihood(self, theta: Floats) -> Floats:
        logit = self.slope * (self.b - theta)
        # Past the largest logit, a chance with no floor goes on falling in a straight line.
        beyond = np.maximum(logit - LARGEST_LOGIT, 0) if logit.max(initial=0) > LARGEST_LOGIT else 0
        odds = held_exp(logit)
        if not self.asymptotes:
            return -(np.log1p(odds) + beyond).sum(axis=0)
        floor, top = self.asymptotes
        return (np.log((top + floor * odds) / (1 + odds)) - beyond * (floor == 0)).sum(axis=0)

    def derivatives(self, theta: Floats) -> tuple[Floats, Floats, Floats]:
        """The log-likelihood's slope, its downward curvature, and the test information.

        With P the chance of the answer given: Σ P′ / P, Σ (P′ / P)² − P″ / P, Σ P′² / (P (1 − P)).
        """
        odds = held_exp((self.b - theta) * self.slope)
        climb = self.slope / (odds + 1)
        pull = climb * odds
        if not self.asymptotes:
            information = _sum_of_products(pull, climb)
            return pull.sum(axis=0), information, information
        floor, top = self.asymptotes
        # This is the engine's inner loop, so arrays are used again once they are finished with.
        bend = np.subtract(climb, pull, out=climb)
        rise = np.multiply(pull, top - floor, out=pull)  # P′ times 1 + odds
        score = rise / (floor * odds + top)  # P′ / P
        other = np.divide(rise, odds * (1 - floor) + (1 - top), out=rise)  # P′ / (1 − P)
        curvature = _sum_of_products(score, np.add(bend, score, out=bend))
        return score.sum(axis=0), curvature, _sum_of_products(score, other)

    def skew(self, theta: Floats) -> Floats:
        """Warm's J = Σ P′ P″ / (P (1 − P))."""
        apart = Answers(*(x[None] for x in (self.slope, self.b, *self.asymptotes)))
        bend = self.slope * np.tanh(self.slope * (self.b - theta) / 2)
        return _sum_of_products(apart.derivatives(theta)[2], bend)


def _sum_of_products(first: Floats, second: Floats) -> Floats:
    return np.einsum("k...,k...->...", first, second)
