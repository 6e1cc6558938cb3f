"""What is left of each answer once ability is allowed for, and its products between items."""

from __future__ import annotations

from typing import Any

import numpy as np

from catlab._support import machine
from catlab._support.arrays import Floats, Ints
from catlab.calibration.fit.sample import Sample
from catlab.engine.responses import NOT_GIVEN


class Layout:
    """Who answered what, among some people. Its columns are the items that any of them answered."""

    def __init__(self, sample: Sample, rows: Ints | slice = slice(None)) -> None:
        given = sample.scores[rows] >= 0
        #: Each column's place in the pool.
        self.places = np.flatnonzero(given.any(axis=0))
        self._pool, self._sparse = sample.pool, sample.answers.sparse
        self.shape = len(given), len(self.places)
        machine.require_memory(
            80 * len(self.places) ** 2,
            f"Comparing the pairs of {len(self.places):,} items",
            "Pass a subset of the pool, with ignore_unknown=True.",
        )
        # Values are person × item where most were given, and otherwise one for each answer.
        if self._sparse:
            self.who, self.items = np.nonzero(given)
            self._columns = np.searchsorted(self.places, self.items)
            self._starts = np.concatenate([[0], given.sum(axis=1).cumsum()])
        else:
            self.who, self.items = np.arange(len(given))[:, None], self.places[None]
        self._cells = (self.who, self.items) if self._sparse else (slice(None), self.places)
        self.given = np.ascontiguousarray(given[self._cells])

    def answered(self, theta: Floats, rng: np.random.Generator) -> Ints:
        """Person × item for the whole pool: simulated scores on the items that were given."""
        drawn = self._pool.model.respond(theta[self.who], self.items, rng.random(self.given.shape))
        scores = np.full((len(theta), len(self._pool)), NOT_GIVEN, np.int8)
        scores[self._cells] = np.where(self.given, drawn, NOT_GIVEN)
        return scores

    def residuals(self, scores: Ints, theta: Floats) -> Floats:
        """`scores` is person × item for the whole pool. An item that was not given has 0."""
        model = self._pool.model
        expected = model.top[self.items] * model.probability(theta[self.who], self.items)
        return (scores[self._cells] - expected) * self.given

    def matrix(self, values: Floats) -> Any:
        """Person × column."""
        if not self._sparse:
            return values
        from scipy.sparse import csr_array  # `import catlab` stays quick

        return csr_array((values, self._columns, self._starts), self.shape)

    def products(self, first: Any, second: Any) -> Floats:
        """Column × column, for two results of `matrix`: sums over the people who answered both."""
        return (first.T.tocsr() @ second).toarray() if self._sparse else first.T @ second
