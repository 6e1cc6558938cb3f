"""Averages over ability, weighted by each examinee's likelihood and a prior."""

import math
from collections.abc import Callable, Hashable
from dataclasses import dataclass

import numpy as np

from catlab._fast import grids, tails
from catlab._fast.batch import Batch
from catlab._fast.tables import AnswerTable, log_likelihoods
from catlab._support import machine
from catlab._support.arrays import Floats
from catlab.items.mixed import AnyAnswers, Model

_FAINT = 1e-250  # with more total mass than this, whatever underflowed cannot matter
_WIDEST = 5000  # logits of a typical item; only a very vague prior spreads over more


@dataclass(frozen=True)
class Posterior:
    """L(θ) g(θ) within `bounds`, where g is N(mean, sd), or flat if `sd` is infinite."""

    mean: float = 0.0
    sd: float = math.inf
    bounds: tuple[float, float] | None = None

    def support(self, model: Model, length: int) -> tuple[float, float]:
        """Where the posterior of any `length` answers can lie."""
        low, high = self._ranges(model, length)[1]
        return low, high

    def average(
        self, batch: Batch, name: Hashable, functions: Callable[[Floats], Floats]
    ) -> Floats:
        """The posterior mean of each function: examinee × function.

        `functions` turns a column of abilities into ability × function. It is called once per
        grid, and remembered under `name`.
        """
        length = grids.horizon(batch.given)
        chances, logs, weights = batch.memo.cached(
            (self, length), lambda: self._grid(batch.pool.model, length)
        )

        def log_prior() -> Floats:
            return -0.5 * np.square((logs.nodes - self.mean) / self.sd)

        def tabulate() -> tuple[Floats, Floats]:
            # Building the table takes several times its size.
            machine.require_memory(
                64 * len(weights) * functions(logs.nodes[:1, None]).size,
                f"Averaging over ability for a pool of {len(batch.pool.b):,} items",
                "Use fewer items, or select by cl.MaxInformation().",
            )
            # The column of ones gives the total mass.
            values = np.column_stack([np.ones(len(weights)), functions(logs.nodes[:, None])])
            values *= weights[:, None]
            return values, np.asfortranarray(values * np.exp(log_prior())[:, None])

        values, with_prior = batch.memo.cached((self, length, name), tabulate)
        # Multiplying chances is several times faster than adding logs and exponentiating. Only
        # very long or very unlikely tests underflow, and those are redone in logs.
        integrals = _product(batch.memo.running_total((self, "chances"), chances), with_prior)
        faint = np.flatnonzero(integrals[:, 0] < _FAINT)
        if faint.size:
            heights = batch.where(faint).memo.running_total((self, "logs"), logs) + log_prior()
            integrals[faint] = np.exp(heights - heights.max(axis=1, keepdims=True)) @ values
        integrals *= 1 / integrals[:, :1]
        return integrals[:, 1:]

    def moments(self, batch: Batch) -> tuple[Floats, Floats]:
        """The posterior mean of θ − `mean`, and the posterior variance."""
        shift, square = self.average(batch, "moments", lambda t: (t - self.mean) ** [1, 2]).T
        return shift, square - shift * shift

    def _ranges(self, model: Model, length: int) -> Floats:
        """Where the posterior's peak can lie, and where its mass can."""
        low, high = self.bounds or (-math.inf, math.inf)
        if math.isinf(self.sd):
            return np.array([[low, high]] * 2, dtype=float)
        start = min(max(self.mean, low), high)
        return grids.posterior_range(model, length, self.mean, self.sd, start).clip(low, high)

    def _too_vague(self, model: Model, width: float) -> bool:
        wider_than_the_pool = math.inf > self.sd > 10 * np.ptp(model.landmarks[0])
        return bool(wider_than_the_pool and width * np.median(model.slope) > _WIDEST)

    def _grid(self, model: Model, length: int) -> tuple[AnswerTable, AnswerTable, Floats]:
        peaks, (low, high) = self._ranges(model, length)
        if self._too_vague(model, high - low):
            raise ValueError(
                f"A prior with sd = {self.sd:g} is too wide for these items: the estimates could "
                f"lie anywhere from {low:.3g} to {high:.3g}. Give the SD of your population. For "
                "a flat prior, add bounds, such as bounds=(-4, 4)."
            )
        cut = self.bounds is not None and (low == self.bounds[0] or high == self.bounds[1])
        nodes, weights = grids.quadrature(model, length, low, high, sd=self.sd, cut=cut)
        if not cut:
            nodes, weights = tails.thinned(nodes, peaks, self.mean, self.sd, model.slope.max())
        return (
            AnswerTable(model, nodes, _chance, np.multiply),
            log_likelihoods(model, nodes),
            weights,
        )


def _product(left: Floats, right: Floats) -> Floats:
    if right.shape[1] > 3:
        return left @ right
    # For so few columns it is twice as fast to take each in turn, on rows that stay in cache.
    product, chunk = np.empty((right.shape[1], len(left), 1)), 30_000 // len(right) + 1
    for first in range(0, len(left), chunk):
        rows = slice(first, first + chunk)
        np.matmul(left[rows], right.T[:, :, None], out=product[:, rows])
    return product[..., 0].T


def _chance(answers: AnyAnswers, theta: Floats) -> Floats:
    return np.exp(answers.log_likelihood(theta))
