"""A block's steps are made position by position. Results want them examinee by examinee."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from catlab._support.arrays import Bools, Floats, Ints

_STEPS_AT_ONCE = 16_000
#: It gives each column its type, even if nobody has answered.
_NO_STEP = [np.empty(0, x) for x in (np.intp, np.intp, np.int64, float, float, float, bool)]


class Step(NamedTuple):
    """One position of the test, for everyone who reached it."""

    row: Ints
    item: Ints
    response: Ints
    estimate_before: Floats
    estimate: Floats
    se: Floats
    at_bound: Bools

    def revise(self, rows: Ints, estimate: Floats, se: Floats, at_bound: Bools) -> None:
        order = self.row.argsort()
        places = order[self.row.searchsorted(rows, sorter=order)]
        self.estimate[places], self.se[places], self.at_bound[places] = estimate, se, at_bound


def by_examinee(history: list[Step], size: int) -> tuple[dict[str, np.ndarray], Ints]:
    """The columns of all the steps, by examinee and then position; and each test's length."""
    rows, *columns = zip(_NO_STEP, *history, strict=True)
    length = np.bincount(np.concatenate(rows), minlength=size)
    first, order = length.cumsum() - length, np.empty(length.sum(), dtype=np.intp)
    places = np.concatenate([first[own] + position for position, own in enumerate(rows, -1)])
    order[places] = np.arange(len(order))
    ordered = (np.concatenate(column).take(order) for column in columns)
    return dict(zip(Step._fields[1:], ordered, strict=True)), length


def in_pieces(function: Callable[..., Floats], *columns: np.ndarray) -> Floats:
    """A function of each step. Pieces of the columns stay in cache, and the whole would not."""
    pieces = (np.array_split(column, len(column) // _STEPS_AT_ONCE + 1) for column in columns)
    return np.concatenate([*map(function, *pieces)])
