"""A calibration at work: its answers and models change as items are reversed or left out."""

from __future__ import annotations

from typing import Any

import numpy as np

from catlab._support import machine, validate
from catlab._support.arrays import Floats, Ints
from catlab._support.text import first_few
from catlab.calibration import anchors, problems, starting
from catlab.calibration.em import Estimates, Solution, solve
from catlab.calibration.expectation import Answers
from catlab.calibration.priors import Priors, needs_prior
from catlab.engine.responses import NOT_GIVEN
from catlab.io.answer_sheets import AnswerSheets
from catlab.items.pool import ItemPool

MOST_PARAMETERS = 15_000
CYCLES = 500
_LEAST_ITEMS, _ROUGH_CYCLES = 3, 30


class Job:
    answers: Answers
    solution: Solution

    def __init__(self, sheets: AnswerSheets, model: Any, D: float, fixed: ItemPool | None) -> None:
        self.sheets, self.D, self.fixed, self._scores = sheets, D, fixed, sheets.scores
        self.counts = starting.tally(sheets.scores)
        self._tops = starting.top_scores(self.counts)
        #: Each column's place in the fixed pool, or −1.
        self.places = np.full(len(sheets.items), -1)
        self.reversed, self._known = np.zeros(len(sheets.items), bool), Estimates([])
        if fixed is not None:
            self._hold(fixed)
        self._new = self.places < 0
        self.models = starting.models_for(model, sheets.items, self._tops, self._new)
        if fixed is not None and "Rasch" in self.models:
            anchors.require_unit_slopes(fixed)
        self._in_use = ~problems.unusable(self.counts)
        #: How many items were reversed because of their answers, and not on request.
        self.found_reversed = 0
        self.problems: list[problems.Problem] = []

    def reverse(self, columns: Ints) -> None:
        for known in self.sheets.items[columns[~self._new[columns]]]:
            raise ValueError(f"Item {str(known)!r} is fixed, and its pool says how it is keyed.")
        self.reversed[columns] = True
        self._turn(columns, self._tops[columns])

    def reverse_the_falling(self) -> None:
        """By a rough fit in which every slope may take either sign. Most items keep theirs."""
        rough = ["GPCM" if model else "" for model in self.models]
        self._fit(rough, False, _ROUGH_CYCLES)
        rise = np.where(self._new, problems.rises(self.solution), np.nan)
        if self.fixed is None and (rise < 0).sum() > (rise > 0).sum():
            rise = -rise
        self.reverse(np.flatnonzero(rise < -problems.CLEAR))
        self.found_reversed = int(self.reversed.sum())

    def run(self, priors: bool, cycles: int) -> None:
        """Fit, and fit again without the items that are left out, until there are none."""
        while True:
            self._fit(self.models, priors, cycles)
            rise = problems.rises(self.solution)
            anchors.require_rising(self.sheets.items, rise, ~self._new)
            gone = [problem for problem in self.problems if not self._in_use[problem.column]]
            self.problems = self._gravest_problems(rise, gone)
            left_out = [problem.column for problem in self.problems if problem.left_out]
            if not self._in_use[left_out].any():
                return
            self._in_use[left_out] = False

    @property
    def fitted(self) -> Ints:
        """The columns that are in the likelihood."""
        return np.concatenate([group.items for group in self.solution.estimates.groups])

    def _hold(self, pool: ItemPool) -> None:
        self.places = anchors.places_in(pool, self.sheets.items)
        anchors.require_same_key(pool, self.places, self.sheets)
        known, tops = self.places >= 0, pool.model.top[self.places]
        for column in np.flatnonzero(known & (self._tops > tops)).tolist():
            raise ValueError(
                f"Item {str(self.sheets.items[column])!r} has scores up to {self._tops[column]} in "
                f"the answers, and up to {tops[column]} in the fixed pool. Recode them, from 0."
            )
        answered = known & self.counts.any(axis=1)
        if not answered.any():
            raise ValueError("Nobody answered any item of the fixed pool, so it sets no scale.")
        self._known = starting.held_fixed(pool, np.where(answered, self.places, -1))
        turned = np.flatnonzero(known & pool.reverse_keyed[self.places])
        self._turn(turned, tops[turned])

    def _turn(self, columns: Ints, tops: Ints) -> None:
        if columns.size:
            self._scores, own = self._scores.copy(), self._scores[:, columns]
            self._scores[:, columns] = np.where(own == NOT_GIVEN, own, tops - own)

    def _fit(self, models: list[str], priors: bool, cycles: int) -> None:
        known, counts = self._known, self.counts.copy()
        for column in np.flatnonzero(self.reversed):
            counts[column, : self._tops[column] + 1] = self.counts[column, self._tops[column] :: -1]
        models = np.where(self._in_use, models, "").tolist()
        slope, takers = starting.targeting(self._scores, self._tops, counts)
        if not known.groups and "Rasch" in models:
            known = known._replace(sd=slope / self.D)
        slopes = np.where(np.equal(models, "Rasch"), self.D * known.sd, slope)
        new = starting.first_guesses(models, counts, self._tops, slopes, takers)
        start = known._replace(groups=[*known.groups, *new])
        self._check_size(start)
        self.answers = Answers(self._scores, start.groups)
        held = needs_prior(counts) & self._new & priors
        self.solution = solve(self.answers, start, Priors(priors, held), cycles)

    def _check_size(self, start: Estimates) -> None:
        usable = sum(len(group.items) for group in start.groups)
        if not self._known.groups and usable < _LEAST_ITEMS:
            found = {x.column: x.problem for x in problems.in_counts(self.counts, self._new)}
            found |= {x.column: x.problem for x in self.problems}
            others = [f"{self.sheets.items[x]} ({found[x]})" for x in found if not self._in_use[x]]
            why = f" These cannot be used: {first_few(others)}." if others else ""
            raise ValueError(
                f"A calibration needs {_LEAST_ITEMS} or more items whose scores vary, and rise "
                f"with ability. These answers have {usable}.{why} Check the scoring, and that "
                "there is a row for each person."
            )
        size = validate.count("The number of parameters", start.size, least=0, most=MOST_PARAMETERS)
        machine.require_memory(
            16 * size**2 + 5 * self.counts.sum(),
            f"Calibrating {usable:,} items",
            "Calibrate some items first, and hold them fixed for the rest.",
        )

    def _gravest_problems(
        self, rise: Floats, known: list[problems.Problem]
    ) -> list[problems.Problem]:
        """One for each item that has any."""
        found = [
            *known,
            *problems.wrong_keys(
                self.sheets, self.solution.expected.mean, rise, self.counts, self._new
            ),
            *problems.in_slopes(self.solution, rise, self.counts),
            *problems.in_reversal(self.reversed),
            *problems.in_counts(self.counts, self._new),
        ]
        gravest: dict[int, problems.Problem] = {}
        for problem in sorted(found, key=lambda problem: not problem.left_out):
            gravest.setdefault(problem.column, problem)
        return list(gravest.values())
