"""A block's steps are made position by position. Results want them examinee by examinee."""

from typing import NamedTuple

import numpy as np

from catlab._support.arrays import Bools, Floats, Ints

_TYPES = (np.intp, np.int64, float, float, float, bool)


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
    length = np.zeros(size, dtype=np.intp)
    for step in history:
        length[step.row] += 1
    first, steps = length.cumsum() - length, {}
    places = [first[step.row] + position for position, step in enumerate(history)]
    for name, kind in zip(Step._fields[1:], _TYPES, strict=True):  # one by one, to stay in cache
        steps[name] = column = np.empty(length.sum(), dtype=kind)
        for own, step in zip(places, history, strict=True):
            column[own] = getattr(step, name)
    return steps, length
