"""Twins, who have had the same items and given the same answers, share one row of a block.

If a design has no chance in it, everyone gets the same first item. After k right or wrong answers
there are at most 2ᵏ different tests, however many examinees there are.
"""

import copy

import numpy as np

from catlab._fast.batch import Block
from catlab._support.arrays import Ints

_FEWEST_TWINS = 400  # with fewer, keeping track of them costs more than it saves
#: The arrays that say who an examinee is. While rows are shared, these are for `everyone`.
_IDENTITY = ("examinee", "place", "key")


class SharedBlock(Block):
    """A block in which, from `share` until `separate`, each row stands for a set of twins."""

    #: The row of each examinee, while rows are shared.
    _row_of: Ints | None = None

    def share(self) -> None:
        """Let one row stand for everyone, if they all begin alike."""
        if self._size > _FEWEST_TWINS and np.ptp(self.start) == 0 and not self.closed_items.any():
            self._row_of, self._rows = np.zeros(self._size, dtype=np.intp), slice(0, 1)

    @property
    def everyone(self) -> Block:
        """The examinees one by one, only to say who they are and to draw their answers."""
        if self._row_of is None:
            return self
        view = copy.copy(self)
        view._rows = slice(0, self._size)
        return view

    def for_everyone(self, values: np.ndarray) -> np.ndarray:
        """A value for each examinee, from one for each row."""
        return values if self._row_of is None else values.take(self._row_of)

    def record(self, items: Ints, responses: Ints) -> None:
        """Add an answer for each of `everyone`. Twins who answer differently part."""
        if (row_of := self._row_of) is not None:
            # One twin keeps the row. Those with another answer get a copy for each such answer.
            leaving = np.flatnonzero(responses != responses[self._one_each(row_of)][row_of])
            scores = self.pool.model.categories
            way = row_of[leaving] * scores + responses[leaving]
            taken = np.flatnonzero(np.bincount(way))
            new_row = np.empty(len(self) * scores, dtype=np.intp)
            new_row[taken] = self._copies_of(taken // scores)
            row_of[leaving] = new_row[way]
            one_each = self._one_each(row_of)
            items, responses = items[one_each], responses[one_each]
        super().record(items, responses)

    def separate(self, reasons: Ints) -> Ints:
        """Give everyone their own row, once a test has `reasons` to end or few twins are left.

        It returns the reasons of the rows as they are then.
        """
        row_of = self._row_of
        if row_of is None or (self._size - len(self) > _FEWEST_TWINS and not reasons.any()):
            return reasons
        leaving = np.flatnonzero(self._one_each(row_of)[row_of] != np.arange(self._size))
        reasons = np.append(reasons, reasons[row_of[leaving]])
        row_of[leaving] = self._copies_of(row_of[leaving])
        examinee = self._one_each(row_of)
        for name in _IDENTITY:
            self._arrays[name] = self._arrays[name][examinee]
        self._row_of = None
        return reasons

    def _one_each(self, row_of: Ints) -> Ints:
        """For each row, one of the examinees that it stands for."""
        examinee = np.empty(len(self), dtype=np.intp)
        examinee[row_of] = np.arange(self._size)
        return examinee

    def _copies_of(self, rows: Ints) -> Ints:
        """Copy these `rows` into new ones, and say which those are."""
        first, end = len(self), len(self) + len(rows)
        for name in self._arrays.keys() - _IDENTITY:
            array = self._in_use(name)
            array[first:end] = array[rows]
        self._rows = slice(0, end)
        return np.arange(first, end)
