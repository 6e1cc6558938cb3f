"""A pool and the answers to it, with the population that makes those answers most likely."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from catlab._support.arrays import Floats, Ints
from catlab.calibration.em import Solution, solve
from catlab.calibration.expectation import Answers
from catlab.calibration.fit.scores import scores_of
from catlab.calibration.priors import Priors
from catlab.calibration.starting import held_fixed
from catlab.engine.responses import NOT_GIVEN
from catlab.items.distributions import Normal
from catlab.items.pool import ItemPool

LEAST_PEOPLE, _LEAST_ITEMS = 20, 3
_CYCLES = 100


class NoPopulation(ValueError):
    """The answers do not say how abilities are spread."""


class Sample:
    """People who answered nothing are left out of `scores`. `rows` says where the others were."""

    def __init__(self, pool: ItemPool, responses: Any, ignore_unknown: bool) -> None:
        scores, self.labels = scores_of(pool, responses, ignore_unknown)
        self.pool, self.rows = pool, np.flatnonzero(scores.max(axis=1) != NOT_GIVEN)
        if not self.rows.size:
            raise ValueError("The responses hold no answer: every cell is NaN. Check the table.")
        self.scores = scores if len(self.rows) == len(scores) else scores[self.rows]
        #: For each answer, person by person: its row in `scores`, its item and its score.
        self.who, self.items = np.nonzero(self.scores != NOT_GIVEN)
        self.given = self.scores[self.who, self.items]
        #: The number of answers to each item.
        self.counts = np.bincount(self.items, minlength=len(pool))

    @cached_property
    def _fitted(self) -> tuple[Answers, Solution]:
        people, items = len(self.scores), np.count_nonzero(self.counts)
        if people < LEAST_PEOPLE or items < _LEAST_ITEMS:
            raise NoPopulation(
                f"This check needs answers from {LEAST_PEOPLE} or more people to {_LEAST_ITEMS} "
                f"or more items, and these are from {people:,} to {items:,}. Collect more, or "
                "check that there is a row for each person."
            )
        start = held_fixed(self.pool, np.where(self.counts, np.arange(len(self.pool)), -1))
        answers = Answers(self.scores, start.groups)
        solution = solve(answers, start, Priors(False, np.zeros(len(self.pool), bool)), _CYCLES)
        # Where the population has shrunk to a point, the answers tell nobody apart.
        if not solution.converged or solution.expected.mean.var() < 0.01:
            raise NoPopulation(
                "No normal population fits these answers: under this pool, the people do not "
                "differ in ability, or too many have a perfect score or none. Check the scoring, "
                "and that the answers are to this pool."
            )
        return answers, solution

    @property
    def answers(self) -> Answers:
        return self._fitted[0]

    @property
    def solution(self) -> Solution:
        """The items are fixed. Its abilities z are in SDs from the population's mean."""
        return self._fitted[1]

    @property
    def population(self) -> Normal:
        return Normal(float(self.solution.estimates.mean), float(self.solution.estimates.sd))

    @cached_property
    def logs(self) -> list[Floats]:
        """For each group of items: the log chances, item × score × node."""
        nodes = self.solution.grid.nodes
        return [group.log_chances(nodes) for group in self.solution.estimates.groups]

    def by_item(self, tables: Sequence[Floats]) -> dict[int, Floats]:
        """Each item's part of the groups' `tables`, by its place in the pool."""
        pairs = zip(self.solution.estimates.groups, tables, strict=True)
        return {
            j: x for own, table in pairs for j, x in zip(own.items.tolist(), table, strict=True)
        }

    def theta(self, z: Floats) -> Floats:
        return self.solution.estimates.mean + self.solution.estimates.sd * z

    def item_sums(self, values: Floats | Ints) -> Floats:
        """The sum over each item's answers, of a value for each answer."""
        return np.bincount(self.items, values, len(self.pool)).astype(float)


def ratio(top: Any, bottom: Any) -> Floats:
    """NaN where there is nothing to divide by."""
    return top / np.where(bottom > 0, bottom, np.nan)
