"""The E step: each person's posterior on a grid, and the expected counts that follow."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from catlab._support.arrays import Floats, Ints
from catlab.calibration.curves import Curves
from catlab.engine.responses import NOT_GIVEN

_REACH = 6.0  # SDs. A normal population has two people in a billion beyond it.
WIDEST_STEP, _FINEST_STEP = 0.2, 0.01
_SPARSE = 0.15  # the share of cells with an answer, under which sparse products are quicker
_NEGLIGIBLE = -80.0  # keeps weights out of the subnormal numbers, which are slow


class Grid(NamedTuple):
    """Equal steps on the standard normal population."""

    nodes: Floats
    weights: Floats

    @classmethod
    def of(cls, step: float = WIDEST_STEP) -> Grid:
        nodes = np.linspace(-_REACH, _REACH, 2 * int(np.ceil(_REACH / step - 1e-9)) + 1)
        density = np.exp(-(nodes**2) / 2)
        return cls(nodes, density / density.sum())

    def refined(self, narrowest: float) -> Grid:
        """This grid, or a finer one if it is too coarse for a posterior with this SD.

        Steps of 1.2 SDs integrate a bell to about 2e-6. On a grid far too coarse a posterior looks
        narrower than it is, so the step is at most halved.
        """
        step = self.nodes[1] - self.nodes[0]
        if step <= max(1.2 * narrowest, 1.01 * _FINEST_STEP):
            return self
        return Grid.of(max(1.1 * narrowest, step / 2, _FINEST_STEP))


class Expected(NamedTuple):
    log_likelihood: float
    #: For each group of items: item × score × node.
    counts: list[Floats]
    #: Each person's posterior mean and variance of z.
    mean: Floats
    variance: Floats


class Answers:
    """A matrix of scores, ready to be multiplied by a table with a row for every possible answer.

    Columns that are in none of the `groups` are passed over.
    """

    def __init__(self, scores: Ints, groups: Sequence[Curves]) -> None:
        self.scores, self._items = scores, np.concatenate([group.items for group in groups])
        sizes = np.concatenate([np.full(len(group.items), group.top + 1) for group in groups])
        self._first, self._width = sizes.cumsum() - sizes, sizes.sum()
        self._ends = np.cumsum([len(group.items) * (group.top + 1) for group in groups])
        self.sparse = bool(np.count_nonzero(scores != NOT_GIVEN) < _SPARSE * scores.size)
        size = 16_384 if self.sparse else 2048
        parts = (slice(first, first + size) for first in range(0, len(scores), size))
        self._blocks = [(rows, self._marks(scores[rows][:, self._items])) for rows in parts]

    def _marks(self, scores: Ints) -> Any:
        """Person × possible answer: 1 where it was given."""
        rows, columns = np.nonzero(scores != NOT_GIVEN)
        cells, shape = (
            (rows, self._first[columns] + scores[rows, columns]),
            (len(scores), self._width),
        )
        if self.sparse:
            from scipy.sparse import csr_array  # `import catlab` stays quick

            return csr_array((np.ones(len(rows), bool), cells), shape)
        marks = np.zeros(shape, bool)
        marks[cells] = True
        return marks

    def posteriors(
        self, logs: Sequence[Floats], grid: Grid
    ) -> Iterator[tuple[slice, Any, Floats, Floats]]:
        """For each block of people: their rows, marks, posteriors and marginal log-likelihoods.

        `logs` holds each group's `log_chances`.
        """
        table = np.concatenate([own.reshape(-1, len(grid.nodes)) for own in logs])
        for rows, stored in self._blocks:
            marks = stored.astype(float)
            joint = marks @ table
            joint += np.log(grid.weights)
            highest = joint.max(axis=1, keepdims=True)
            joint -= highest
            weights = np.exp(np.maximum(joint, _NEGLIGIBLE, out=joint), out=joint)
            total = weights.sum(axis=1, keepdims=True)
            weights /= total
            yield rows, marks, weights, (highest + np.log(total)).ravel()

    def expected(self, logs: Sequence[Floats], grid: Grid) -> Expected:
        counts, moments = np.zeros((self._width, len(grid.nodes))), np.empty((len(self.scores), 2))
        powers, total = np.column_stack([grid.nodes, grid.nodes**2]), 0.0
        for rows, marks, weights, log_likelihoods in self.posteriors(logs, grid):
            counts += marks.T @ weights
            moments[rows] = weights @ powers
            total += log_likelihoods.sum()
        parts = np.split(counts, self._ends[:-1])
        by_group = [part.reshape(own.shape) for part, own in zip(parts, logs, strict=True)]
        mean, square = moments.T
        return Expected(float(total), by_group, mean, np.maximum(square - mean**2, 0))
