"""Assembling the best test from items that come in sets."""

from typing import Any

import numpy as np

from catlab._fast.branching import is_whole
from catlab._fast.solver import Limits, Solved, optimum, remembered, stretched
from catlab._support.arrays import Bools, Floats, Ints


class SetAssembler:
    """As `Assembler`, but a test's total merit need only be within a share `gap` of the best."""

    needs_solver = True

    def __init__(self, limits: Limits, gap: float) -> None:
        assert limits.sets
        self._set_of, self._sets = limits.sets.set_of, len(limits.sets.least)
        self._rows, self._least, self._most = limits.constraint()
        self._length, self._gap = limits.most[-1], gap

    def complete(self, merit: Floats, given: Bools, open_: Bools, solved: Solved) -> Bools:
        rest = np.zeros_like(given)
        for i, state in enumerate(zip(merit, given, open_, strict=True)):
            rest[i, remembered(solved, self._solve, *state)] = True
        return rest

    def _solve(self, merit: Floats, given: Bools, open_: Bools) -> Ints:
        begun = self._sets_of(given)
        free = np.r_[open_, self._sets_of(open_) & ~begun]
        held = self._rows @ np.r_[given, begun].astype(float)
        items, columns = np.flatnonzero(open_), np.flatnonzero(free)
        if not len(items):
            return items
        gain = np.zeros(len(columns))
        # Rounded, or the last digits, in which machines differ, would steer a search with a gap.
        gain[: len(items)] = stretched(merit[items], self._length).round(2)
        rows = self._rows[:, columns], self._least - held, self._most - held
        shares = optimum(gain, rows, 1.0, whole=False)
        if shares is not None and not is_whole(shares):
            bound, found = gain @ shares, None
            if self._gap:
                # The linear program nearly always names the right sets, and bounds what is lost.
                named = self._sets_of(self._marks(items[shares[: len(items)] > 1e-6]))
                inside = np.r_[np.append(named, True)[self._set_of], named][columns]
                found = optimum(gain, rows, inside.astype(float), True, self._gap / 2)
            if found is None or gain @ found < bound - self._gap * abs(bound):
                useful = 1.0 if found is None else _could_match(gain, rows, float(gain @ found))
                found = optimum(gain, rows, useful, True, self._gap / 2)
            shares = found
        return items[:0] if shares is None else items[shares[: len(items)] > 0.5]

    def _marks(self, items: Ints) -> Bools:
        return np.bincount(items, minlength=len(self._set_of)) > 0

    def _sets_of(self, marks: Bools) -> Bools:
        """The sets that hold any of these items."""
        return np.bincount(self._set_of[marks & (self._set_of >= 0)], minlength=self._sets) > 0


def _could_match(gain: Floats, rows: tuple[Any, ...], total: float) -> Floats:
    """1 for each column that a test with this `total` or more could hold, and 0 for the rest.

    A test that holds a column falls short of the linear program by its reduced cost at least.
    """
    from scipy import optimize, sparse

    weights, least, most = rows
    both, limits = sparse.vstack([weights, -weights], format="csr"), np.r_[most, -least]
    stated = np.isfinite(limits)
    best = optimize.linprog(-gain, both[stated], limits[stated], bounds=(0, 1))
    if not best.success:
        return np.ones(len(gain))
    return (best.lower.marginals <= -best.fun - total + 1).astype(float)  # 1 allows for rounding
