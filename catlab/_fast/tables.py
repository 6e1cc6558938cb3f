"""Tables that turn each answer into a row of numbers, so that a test is a running total."""

from collections.abc import Callable
from typing import Any

import numpy as np

from catlab._support.arrays import Bools, Floats, Ints
from catlab.items.mixed import AnyAnswers, Model

_LARGEST_TABLE = 20_000_000  # numbers; past this, rows are computed each time
_SMALL_TABLE = 500_000  # numbers; filling it costs about as much as asking for rows 30 times
_CELLS_IN_CACHE, _MANY_ANSWERS, _EXAMINEES_PER_ROW = 30_000, 8, 1


class AnswerTable:
    """One function of ability, on a grid, for every possible answer to every item.

    `combine` (add or multiply) turns the rows of a test's answers into the test's own curve.
    A `term` may stack several `curves`, which then lie end to end in each row.
    """

    def __init__(
        self,
        model: Model,
        nodes: Floats,
        term: Callable[[AnyAnswers, Floats], Any],
        combine: np.ufunc,
        curves: int = 1,
    ) -> None:
        self.nodes, self.combine, self._model, self._term = nodes, combine, model, term
        # Tests use a small part of a large pool, so a row is computed when first needed.
        self._place = np.full(len(model.b) * model.categories, -1)
        self._width = curves * len(nodes)
        self._room = min(len(self._place), _LARGEST_TABLE // self._width)
        self._rows, self._filled = np.empty((self._room, self._width)), 0
        self._chunk = _CELLS_IN_CACHE // self._width + 1

    def blank(self, size: int) -> Floats:
        return np.full((size, self._width), self.combine.identity, dtype=float)

    def apply(self, totals: Floats, codes: Ints) -> None:
        """Combine each row of `totals`, in place, with the rows for its answers, `codes`."""
        if codes.shape[1] > _MANY_ANSWERS:
            present = np.bincount(codes.ravel()) > 0
            if np.count_nonzero(present) < 12 * codes.shape[1]:
                self._apply_at_once(totals, codes, present)
                return
        places = self._places(codes)
        for first in range(0, len(codes), self._chunk):
            part = slice(first, first + self._chunk)
            total = totals[part]
            for step in range(codes.shape[1]):
                self.combine(total, self._rows_of(codes[part, step], places[part, step]), out=total)

    def _apply_at_once(self, totals: Floats, codes: Ints, present: Bools) -> None:
        """Where many examinees answered much the same items, a matrix product is far quicker."""
        distinct = np.flatnonzero(present)
        counts = np.zeros((len(codes), len(distinct)))
        cells = (present.cumsum() - 1)[codes] + len(distinct) * np.arange(len(codes))[:, None]
        np.add.at(counts.ravel(), cells.ravel(), 1.0)
        chunk = 64 * self._chunk
        for first in range(0, len(distinct), chunk):
            part = slice(first, first + chunk)
            rows = self._rows_of(distinct[part], self._places(distinct[part]))
            if self.combine is np.add:
                totals += counts[:, part] @ rows
            else:
                totals *= np.exp(counts[:, part] @ np.log(np.maximum(rows, 1e-300)))

    def _rows_of(self, codes: Ints, places: Ints) -> Floats:
        if self._filled == self._room < len(self._place) and places.min() < 0:
            return self._compute(codes)
        return self._rows.take(places, axis=0)

    def _places(self, codes: Ints) -> Ints:
        """Where each code's row is kept; −1 if there is no room for it."""
        places = self._place[codes]
        if places.min() >= 0 or self._filled == self._room:
            return places
        # For many examinees, cheap rows cost less all at once than a few at each step.
        work = len(self._place) * self._model.effort
        small = work * self._width <= _SMALL_TABLE
        every = len(codes) >= _EXAMINEES_PER_ROW * work / (16 if small else 1)
        wanted = np.flatnonzero(self._place < 0) if every else np.unique(codes[places < 0])
        wanted = wanted[: self._room - self._filled]
        for first in range(0, len(wanted), self._chunk):
            part = wanted[first : first + self._chunk]
            free = np.arange(self._filled, self._filled + len(part))
            self._rows[free], self._place[part] = self._compute(part), free
            self._filled += len(part)
        return self._place[codes]

    def _compute(self, codes: Ints) -> Floats:
        terms = self._term(self._model.answers(codes[None, :, None]), self.nodes)
        return np.hstack(terms) if isinstance(terms, tuple) else terms


def log_likelihoods(model: Model, nodes: Floats) -> AnswerTable:
    return AnswerTable(model, nodes, lambda answers, theta: answers.log_likelihood(theta), np.add)
