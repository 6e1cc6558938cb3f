"""One step of a shadow test: assemble the rest of the test, and give its best item."""

from collections.abc import Sequence

import numpy as np

from catlab._fast import Assembler, Batch, SetAssembler
from catlab._support.arrays import Bools, Floats, Ints
from catlab.design.blueprint import Blueprint
from catlab.design.selection import Selection, best_of, merits_by

#: Unless sets are `exact`: the estimate's rounding in logits, and the merit that a test may lose.
ROUNDING, GAP = 0.25, 0.02
_PLANNED = "shadow test"


class Shadows:
    """The shadow tests of one blueprint, pool and length."""

    def __init__(self, blueprint: Blueprint, length: int, exact: bool) -> None:
        self._set_of, self._rank, self._exact = blueprint.set_of, blueprint.rank, exact
        limits = blueprint.limits(length)
        self._assembler = (
            SetAssembler(limits, GAP * (not exact)) if limits.sets else Assembler(limits)
        )
        self.needs_solver = self._assembler.needs_solver
        self._everything, self._solved = np.arange(len(self._set_of)), dict[bytes, Ints]()

    def first(self, merit: Floats, opening: Sequence[int] = ()) -> Bools:
        """The items of the best test that holds the `opening`; none if there is no such test."""
        wanted, none = np.isin(self._everything, opening), np.zeros((1, len(merit)), dtype=bool)
        test = self._assembler.complete(np.where(wanted, np.inf, merit)[None], none, ~none, {})[0]
        return test & test[wanted].all()

    def next_items(self, tests: Batch, rule: Selection, among: int) -> Ints:
        given = self._given(tests)
        open_, current = self._open_items(tests, ~tests.closed(self._everything))
        merit = np.where(open_, merits_by(rule, tests, self._everything), -np.inf)
        if self._exact:
            rest = self._assembler.complete(merit, given, open_, self._solved)
        else:
            rest = self._between_sets(tests, rule, merit, given, open_ & ~current, current & open_)
        rest &= current | ~(rest & current).any(axis=1, keepdims=True)  # a set is finished first
        if self._rank is not None:
            rest &= self._rank == np.where(rest, self._rank, len(self._rank)).min(axis=1)[:, None]
        merit[~rest] = -np.inf
        # The blueprint comes first: items that the rule shuns are given if only they remain.
        merit[rest & (merit.max(axis=1, keepdims=True) == -np.inf)] = 0
        return best_of(merit, tests, self._everything, among)

    def cheapest(self, tests: Batch, cost: Floats) -> Bools:
        """An item of infinite `cost` is closed."""
        open_, _ = self._open_items(tests, np.isfinite(cost))
        return self._assembler.complete(-cost, self._given(tests), open_, {})

    def _given(self, tests: Batch) -> Bools:
        given = np.zeros((len(tests), len(self._everything)), dtype=bool)
        np.put_along_axis(given, tests.items, True, axis=1)
        return given

    def _open_items(self, tests: Batch, open_: Bools) -> tuple[Bools, Bools]:
        """The `open_` items that each test may still hold, and those of the set that it is in."""
        current = np.zeros_like(open_)
        if tests.given and self._rank is not None:
            open_ &= self._rank >= self._rank[tests.items[:, -1:]]
        if tests.given and self._set_of.max() >= 0:
            begun = np.zeros((len(tests), self._set_of.max() + 2), dtype=bool)
            np.put_along_axis(begun, self._set_of[tests.items], True, axis=1)
            in_a_set = self._set_of >= 0
            current = in_a_set & (self._set_of == self._set_of[tests.items[:, -1:]])
            open_ &= current | ~(in_a_set & begun[:, self._set_of])
        return open_, current

    def _between_sets(
        self, tests: Batch, rule: Selection, merit: Floats, given: Bools, open_: Bools, left: Bools
    ) -> Bools:
        """The last shadow tests, or new ones where none of their items is `left` in the set."""
        arrays, rows = tests.memo.arrays, tests.memo.rows
        if _PLANNED not in arrays:
            arrays[_PLANNED] = np.zeros_like(arrays["closed"])
        due = ~(arrays[_PLANNED][rows] & left).any(axis=1)
        # Equal estimates give equal problems, which are solved once.
        if due.any() and (curves := rule.curves(tests, self._everything)):
            step = ROUNDING * tests.pool.logit
            near = (tests.estimate / step).round() * step
            merit = np.where(open_, curves.at(near[:, None], self._everything), -np.inf)
        planned = self._assembler.complete(merit[due], given[due], open_[due], self._solved)
        arrays[_PLANNED][rows[due]] = planned
        return arrays[_PLANNED][rows] & ~given
