"""How much a change of pool improves the test, from the same examinees before and after it."""

import dataclasses
from typing import NamedTuple

import numpy as np
import pandas as pd

from catlab.audit.diagnosis import Diagnosis
from catlab.audit.standards import CLEAR, Standards
from catlab.audit.trial import Trial
from catlab.results.run import Run

_MORE_IS_BETTER = ("ipui", "accuracy")
#: The least gain that anyone would notice: as a fraction of the present figure, or as it stands.
_FRACTIONS = {"se": 0.03, "se_near_cut": 0.03, "length": 0.03}
_VISIBLE = 0.001  # a smaller fraction does not show in a report's figures
_AMOUNTS = {"missed_se": 0.02, "ran_out": 0.02}


def gains(before: pd.DataFrame, after: pd.DataFrame) -> pd.DataFrame:
    """Each examinee's improvement in each of `Standards.people`."""
    return (before - after) * [-1 if x.startswith(_MORE_IS_BETTER) else 1 for x in before.columns]


class Improvement:
    def __init__(self, standards: Standards, before: Run, after: Run, goal: str) -> None:
        self._standards, self._goal, self._bands = standards, goal, standards.bands(before)
        self._people = {"now": standards.people(before), "as ordered": standards.people(after)}
        self._each, self._now = gains(*self._people.values()), self._people["now"].mean()
        self.gains = self._each.mean()
        #: The measures that improve by more than simulation noise.
        self.clear = set(self.gains.index[self.gains > CLEAR * self._each.sem() + 1e-9])
        #: The SE that matters.
        self.precision = "se_near_cut" if goal == "accuracy" else "se"

    @property
    def measure(self) -> str:
        """The one that shows the gain best. A test that stops at an SE gains in length instead."""
        if self._goal != "se" and (self._goal in self.clear or self._goal == "ipui"):
            return self._goal
        return str((self.gains / self._now)[[self.precision, "length"]].idxmax())

    @property
    def helps(self) -> bool:
        """Whether there is a clear gain, however small, in what the plan aims at."""
        aims = ["ipui"] if self._goal == "ipui" else [self.precision, "length"]
        return any(x in self.clear and self.gains[x] > _VISIBLE * self._now[x] for x in aims)

    @property
    def gains_precision(self) -> bool:
        """Whether the gain is in the SE, and not mainly in shorter tests."""
        return self.precision in self.clear and self.measure != "length"

    @property
    def noticeable(self) -> bool:
        least = pd.Series(_AMOUNTS | {x: y * self._now.get(x, 0) for x, y in _FRACTIONS.items()})
        # Better targeting is a means: it counts through what it does to the scores.
        counted = self.clear & {self.precision, "length", *_AMOUNTS}
        return any(self.gains[x] >= least[x] for x in counted)

    def by_ability(self) -> pd.DataFrame:
        tables = {}
        for name, people in self._people.items():
            shown = people.filter(["ipui", "se", "length", "missed_se", "accuracy"])
            groups = shown.groupby(self._bands, observed=True)
            tables[name] = (groups.size() / len(people)).to_frame("share").join(groups.mean())
        table = pd.concat(tables, names=["pool"]).swaplevel()
        return self._standards.scale.table(table.sort_index(level=0, sort_remaining=False))

    def best_band(self) -> tuple[str, str] | None:
        """The band of ability, and the measure, with the largest clear gain for its size."""
        names = ["ipui"] if self._goal == "ipui" else ["se", "length"]
        groups = self._each[names].groupby(self._bands, observed=True)
        now = self._people["now"][names].groupby(self._bands, observed=True).mean()
        clear = (groups.mean() / now).where(groups.mean() > CLEAR * groups.sem() + 1e-9)
        found = pd.Series(clear.stack()).dropna()
        return None if found.empty or len(clear) < 2 else found.index[int(found.argmax())]


class Longer(NamedTuple):
    """The shortest test that is `as_precise`; or else the longest that could be tried."""

    length: int
    as_precise: bool
    outcome: pd.Series | None
    #: The checks that it would newly fail.
    fails: tuple[str, ...] = ()


def longer_test(found: Diagnosis, measure: str, wanted: pd.Series) -> Longer:
    """Raise the longest test, to twice its length at most, until the present pool does as well."""
    before, standards = found.trial, found.standards
    stop, tried, refused = before.asked.stop, dict[int, Trial](), set[int]()
    now = min(stop.max_items or 0, len(before.run.pool))
    outcomes = {now: standards.outcome(before.run)}
    # Tests of `low` items are too short. Those of `high` are as precise, or cannot be given.
    low, high = now, min(2 * now, len(before.run.pool)) + 1
    while high - low > 1:
        guess = _likely_length({x: row[measure] for x, row in outcomes.items()}, wanted[measure])
        if guess >= high and high in refused:
            guess = (low + high) // 2
        length = int(np.clip(guess, low + 1, high - 1))
        design = before.asked.replace(stop=dataclasses.replace(stop, max_items=length))
        try:
            run = before.sample.sit(before.run.pool, design)
        except ValueError:  # too few items, or a blueprint that limits the length
            refused.add(high := length)
            continue
        tried[length] = dataclasses.replace(before, run=run, asked=design, used=design)
        outcomes[length] = standards.outcome(run)
        low, high = (length, high) if outcomes[length][measure] > wanted[measure] else (low, length)
    if high not in tried:
        return Longer(low, False, outcomes[low] if low in tried else None)
    fails = [name for name in found.of(tried[high]).failed if name not in found.failed]
    return Longer(high, True, outcomes[high], tuple(fails))


def _likely_length(se: dict[int, float], wanted: float) -> float:
    """Information, 1 / SE², grows about evenly with the length: follow the last two trials."""
    known = [(0, 0.0), *((length, value**-2) for length, value in se.items())]
    (earlier, had), (last, has) = known[-2:]
    growth = (has - had) / (last - earlier)
    return np.ceil(last + (wanted**-2 - has) / growth) if growth > 0 else np.inf
