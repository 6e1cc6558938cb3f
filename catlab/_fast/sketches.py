"""Every item's curves over ability, as mixtures of a few dozen shapes that all items share."""

import math
from collections.abc import Callable, Hashable
from typing import NamedTuple

import numpy as np

from catlab._fast import grids
from catlab._fast.batch import Batch
from catlab._fast.posterior import Posterior
from catlab._support import machine
from catlab._support.arrays import Bools, Floats, Ints

#: Turns a column of abilities, and some items, into curve × ability × item.
Tabulate = Callable[[Floats, Ints], Floats]

_MOST_NODES, _ITEMS_AT_ONCE, _BYTES_THAT_ALWAYS_FIT = 500, 150, 300_000_000
# A shape is left out of the rough, or the fine, mixtures if it matters less than this.
_ROUGH, _FINE = 1e-6, 2e-10
_SINGLE_ROUNDING = 2.0**-24


class Reading(NamedTuple):
    """The curves of a `Sketch`, read for each examinee: at one ability, say, or on average."""

    sketch: "Sketch"
    #: The same reading of each shape: examinee × shape.
    shapes: Floats
    curves: slice
    #: Limits on each examinee's error in `rough` and in `fine`; and on the readings themselves.
    error: Floats
    largest: Floats
    #: The sketch's `leading` amounts of these curves, for the items that `rough` covers.
    table: np.ndarray

    def at(self, places: Ints) -> "Reading":
        """The same, but `rough` covers only the items at these `places`."""
        return self._replace(table=self.table.take(places, axis=2))

    def rough(self, rows: slice) -> np.ndarray:
        """Curve × examinee × item, in single precision."""
        return self.shapes[rows, : self.table.shape[1]].astype(np.float32) @ self.table

    def fine(self, rows: Ints, places: Ints) -> Floats:
        """Curve × pair, for pairs of an examinee and an item."""
        amounts = self.sketch.amounts[self.curves].take(places, axis=1)
        return np.vecdot(amounts, self.shapes.take(rows, axis=0))


class Sketch:
    """The curves from `low` to `high`. The shapes are polynomials, found by SVD."""

    def __init__(self, tabulate: Tabulate, items: Ints, low: float, high: float, size: int) -> None:
        self.low, self.high = low, high
        angles = (np.arange(size) + 0.5) * np.pi / size  # Chebyshev's nodes
        self._nodes = (low + high) / 2 + (high - low) / 2 * np.cos(angles)
        self._barycentric = np.resize([1, -1], size) * np.sin(angles)
        # What a polynomial misses between its nodes is a few times its highest terms.
        highest_terms = np.cos(np.outer(angles, [size - 2, size - 1])) / size
        shapes, parts, self._missed = np.full((size, 1), size**-0.5), [], 1e-13
        for some in np.array_split(items, len(items) // _ITEMS_AT_ONCE + 1):
            table = tabulate(self._nodes[:, None], some).swapaxes(1, 2).copy()
            shapes, amounts, left_out = _fitted(shapes, table)
            parts.append(amounts)
            missed = 5 * left_out + 50 * np.abs(table @ highest_terms).max()
            self._missed = max(self._missed, missed)
        turn = _principal_axes(parts)
        #: Curve × item × shape.
        self.amounts = np.concatenate([part @ turn[: part.shape[2]] for part in parts], axis=1)
        self._shapes = shapes @ turn
        self._most = np.maximum(self.amounts.max(axis=1), -self.amounts.min(axis=1))
        kept = np.count_nonzero(self._most.max(axis=0) >= _ROUGH * self._most.max())
        self.leading = self.amounts[..., :kept].swapaxes(1, 2).astype(np.float32, order="C")
        # A rough reading loses the rounding of the first shapes, and the whole of the others.
        self._lost = np.where(np.arange(len(turn)) < kept, (kept + 8) * _SINGLE_ROUNDING, 1)

    @classmethod
    def of(
        cls, batch: Batch, items: Ints, name: Hashable, tabulate: Tabulate, over: Posterior
    ) -> "Sketch | None":
        """Built once, for wherever a posterior can lie. None if it would not pay, or not fit."""
        if not _pays(batch, items):
            return None
        model, length = batch.pool.model, grids.horizon(max(batch.longest or 0, batch.given))

        def build() -> Sketch | None:
            low, high = over.support(model, length)
            # A logistic curve has poles π / slope off the real line, which set this rate.
            size = math.ceil(4.5 * (high - low) * model.slope[items].max()) + 12
            room = 32 * size * len(items) * model.categories
            fits = room < _BYTES_THAT_ALWAYS_FIT or room < machine.free_memory()
            return cls(tabulate, items, low, high, size) if size <= _MOST_NODES and fits else None

        return batch.memo.cached(("sketch", name, over, length, items.tobytes()), build)

    def shapes(self, theta: Floats) -> Floats:
        """Ability × shape, for a column of abilities. Those out of range are moved to its ends."""
        gaps = theta.clip(self.low, self.high) - self._nodes
        gaps += 1e-200  # an ability can lie on a node
        weights = np.divide(self._barycentric, gaps, out=gaps)
        return weights @ self._shapes / weights.sum(axis=1, keepdims=True)

    def covers(self, theta: Floats) -> Bools:
        return (self.low <= theta) & (theta <= self.high)

    def read(
        self, shapes: Floats, curves: slice = slice(None), weight: Floats | float = 1
    ) -> Reading:
        """`shapes` is a weighted sum over abilities, and `weight` the sum of the weights' sizes."""
        most = self._most[curves].max(axis=0)
        lost, largest = np.stack([most * self._lost, most]) @ np.abs(shapes).T
        missed = np.broadcast_to(weight * self._missed, lost.shape)
        error = np.stack([lost + missed, missed])
        return Reading(self, shapes, curves, error, largest + missed, self.leading[curves])


def _pays(batch: Batch, items: Ints) -> bool:
    """Whether a block rates enough merits, at each step and in all, to repay a sketch."""
    choices = batch._size * (batch.longest or 30) * len(items) / len(batch.pool.b)
    wide = len(items) >= 200 and batch._size * len(items) >= 40_000
    return wide and choices >= max(1000, 3e6 / len(items))


def _fitted(shapes: Floats, table: Floats) -> tuple[Floats, Floats, float]:
    """The `shapes` with any more that the `table` needs, its amounts, and the most left out."""
    allowed = max(_FINE, 1e-12 * np.abs(table).max())  # well above the rounding of a large log
    while True:
        amounts = table @ shapes
        rest = amounts @ shapes.T
        rest -= table
        if (left_out := max(rest.max(), -rest.min())) <= allowed or shapes.shape[1] >= len(shapes):
            return shapes, amounts, left_out
        unfitted = rest[np.abs(rest).max(axis=2) > allowed]
        _, sizes, more = np.linalg.svd(unfitted, full_matrices=False)
        more = more[sizes > allowed / 2].T
        shapes = np.hstack([shapes, more - shapes @ (shapes.T @ more)])


def _principal_axes(parts: list[Floats]) -> Floats:
    """The rotation after which the first few shapes carry nearly all of these amounts."""
    gram = np.zeros((parts[-1].shape[2],) * 2)
    for part in parts:
        known = part.shape[2]  # earlier parts were fitted by fewer shapes
        gram[:known, :known] += part.reshape(-1, known).T @ part.reshape(-1, known)
    return np.linalg.eigh(gram)[1][:, ::-1].copy()
