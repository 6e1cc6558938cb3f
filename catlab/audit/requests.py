"""What each step of a run asked the pool for, and what it got."""

from dataclasses import dataclass

import numpy as np

from catlab._support.arrays import Floats, Ints
from catlab.audit.fixed_items import free_steps
from catlab.audit.targets import wanted_or_given
from catlab.audit.trial import Trial

_MOST_STEPS = 180_000  # more would slow the search, and not change its choices
_GRID = 400


@dataclass(frozen=True)
class Requests:
    """A row per step after any opening. Abilities are places on `grid`, to keep tables small."""

    grid: Floats
    examinee: Ints
    item: Ints
    #: Where the selection rule wanted information; the estimate; and the true ability.
    wanted: Ints
    estimate: Ints
    theta: Ints
    #: Of the step's examinee.
    se: Floats
    length: Ints

    @classmethod
    def of(cls, trial: Trial) -> "Requests":
        run, people = trial.run, trial.run.examinees
        enough = max(np.searchsorted(people["length"].cumsum(), _MOST_STEPS), 1)
        counted = (run.steps["examinee"].to_numpy() < enough) & free_steps(run)
        steps = run.steps[counted]
        examinee, estimate = steps["examinee"].to_numpy(), steps["estimate_before"].to_numpy()
        wanted = wanted_or_given(run)[counted]
        places = np.array([wanted, estimate, people["theta"].to_numpy()[examinee]])
        low, high = np.quantile(places, [0.0005, 0.9995]) + np.array([-1, 1]) * run.pool.logit
        bins = ((places - low) / (high - low) * (_GRID - 1)).round().clip(0, _GRID - 1).astype(int)
        # One hopeless estimate must not outvote everyone else.
        se = people["se"].clip(upper=3 * people["se"].median()).fillna(0).to_numpy()
        return cls(
            np.linspace(low, high, _GRID),
            examinee,
            run.item_positions[counted],
            bins[0],
            bins[1],
            bins[2],
            se[examinee],
            people["length"].to_numpy()[examinee],
        )
