"""What the errors in a pool's estimated parameters do to its scores."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from catlab._support.arrays import Floats, Ints
from catlab.audit.evidence import Evidence
from catlab.audit.standards import CLEAR, as_outcome, noise_factor
from catlab.calibration.plausible import Plausible
from catlab.engine.truth import Truth
from catlab.items import span
from catlab.items.population import centre_and_sd
from catlab.results import outcomes
from catlab.results.run import Run

TRUTHS = 40
EXACT, WITH_ERROR = "with parameters taken as exact", "with parameter error"
#: Intervals that lose this much coverage, and end below that, are too narrow.
_LOSS, _ENOUGH = 0.01, 0.935


@dataclass(frozen=True)
class _UnderManyTruths:
    """Simulated examinees, each of whom answers by one of the `truths`."""

    theta: Floats
    truths: Sequence[Truth]
    which: Ints

    def closed(self, examinees: Ints) -> None:
        return None

    def __call__(self, batch: Any, items: Ints) -> Ints:
        draws, theta = batch.answer_draws(items), self.theta[batch.examinee]
        which, scores = self.which[batch.examinee], np.empty(len(items), np.int8)
        for number in np.unique(which):
            own = which == number
            scores[own] = self.truths[number].respond(theta[own], items[own], draws[own])
        return scores


class ParameterEffect:
    """The audit's examinees sit the test again, shared out among plausible true pools.

    So it costs one simulation. They keep their random numbers, and so the two are paired.
    """

    def __init__(self, found: Evidence, calibration_size: int | None) -> None:
        self._found, self.calibration_size, pool = found, calibration_size, found.run.pool
        centre, sd = centre_and_sd(found.trial.sample.population)
        # Nobody calibrates items on people of nearly one ability.
        sd = sd if sd > span.unit(pool) / 4 else span.unit(pool)
        self.plausible = Plausible(pool, calibration_size, centre, sd, found.seed)
        self._which = np.arange(len(found.run)) * TRUTHS // len(found.run)

    @cached_property
    def run(self) -> Run:
        trial, pool = self._found.trial, self._found.run.pool
        truths = [Truth(pool, self.plausible.draw()) for _ in range(TRUTHS)]
        source = _UnderManyTruths(trial.sample.theta, truths, self._which)
        return trial.sample.sit(pool, trial.used, source)

    @cached_property
    def table(self) -> pd.DataFrame:
        """The rows EXACT and WITH_ERROR, on the reporting scale, with Monte Carlo errors."""
        found, (exact, erring) = self._found, self._people
        factor = noise_factor(found.run)
        rows = {
            EXACT: as_outcome(exact.mean(), exact.sem() * factor),
            WITH_ERROR: as_outcome(erring.mean(), self._noise(erring) * factor),
        }
        name, value, error = found.reliability
        table = pd.DataFrame(rows).T
        # Reliability is 1 less the share of error variance, and that grows as the MSE does.
        counted = slice(None) if found.near_cut is None else found.near_cut
        before, rise = exact["mse"][counted].mean(), (erring - exact)[["mse"]][counted]
        growth, doubt = 1 + rise["mse"].mean() / before, self._noise(rise)["mse"] / before
        table[name] = [value, 1 - (1 - value) * growth]
        table[f"{name}_mc_error"] = [error, np.hypot(error * growth, (1 - value) * doubt)]
        return found.standards.table(dict(table.iterrows()), found.run)

    @property
    def matters(self) -> bool:
        """Whether the error clearly makes the 95% intervals too narrow."""
        exact, erring = self._people
        lost = (exact - erring)[["coverage"]]
        clear = lost["coverage"].mean() > max(_LOSS, CLEAR * self._noise(lost)["coverage"])
        return bool(clear and erring["coverage"].mean() < _ENOUGH)

    @cached_property
    def _people(self) -> list[pd.DataFrame]:
        def people(run: Run) -> pd.DataFrame:
            table, own = self._found.standards.people(run), run.examinees
            table["coverage"] = outcomes.covered(own["estimate"] - own["theta"], own["se"])
            varies = run.design.stop.shortest != run.design.stop.max_items
            decisions = [name for name in table if str(name).startswith("accuracy")]
            return table[["se", "mse", "coverage", *decisions, *["length"] * varies]]

        return [people(self._found.run), people(self.run)]

    def _noise(self, people: pd.DataFrame) -> pd.Series:
        """Of each mean. Those under one truth are alike, so the truths are the units."""
        return people.groupby(self._which[people.index]).mean().sem()
