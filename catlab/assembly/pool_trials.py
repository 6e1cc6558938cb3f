"""Trying pools on simulated examinees, and showing what came out."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from catlab._support import pages, randomness, validate
from catlab._support.arrays import Floats
from catlab.assembly.mean_se import require_on_scale
from catlab.design.design import Design
from catlab.engine.eligibility import learns_in_run
from catlab.engine.sample_sizes import usual_size
from catlab.engine.simulate import simulate
from catlab.items.distributions import Distribution
from catlab.items.pool import ItemPool
from catlab.items.population import Listed, centre_and_sd, several_people
from catlab.results.outcomes import per_examinee
from catlab.results.run import Run

EXAMINEES, FEWEST, MOST = 4000, 20, 1_000_000
#: A difference is clear when it is this many times its Monte Carlo error.
CLEAR = 2.0
_MEASURES = ("ipui", "se", "mse", "length", "accuracy")


@dataclass(frozen=True)
class Trials:
    """Where the examinees come from. Pools tried for one purpose meet the same people."""

    population: Distribution
    examinees: int
    seed: int

    @classmethod
    def of(
        cls, pool: ItemPool, design: Design, population: Any, examinees: Any, seed: int | None
    ) -> Trials:
        people = several_people(population)
        require_on_scale("The population's middle", centre_and_sd(people)[0], pool)
        given = len(people.theta) if isinstance(people, Listed) else None
        if isinstance(design.start, tuple) and given != len(design.start):
            raise ValueError(
                f"start has a value for each of {len(design.start):,} examinees. Give their "
                "abilities as the population, or use one start."
            )
        if examinees is None:
            examinees = usual_size(pool, design) or EXAMINEES
        examinees = validate.count("examinees", examinees, least=FEWEST, most=MOST)
        return cls(people, examinees, randomness.given_or_fresh(seed))

    def grid(self, pool: ItemPool, reach: float, points: int) -> Floats:
        """Abilities out to `reach` SDs on either side of the population's middle."""
        centre, sd = centre_and_sd(self.population)
        sd = max(sd, pool.logit / 2)  # estimates scatter, however alike the people are
        return (centre + sd * np.linspace(-reach, reach, points)).round(9) + 0.0

    def run(self, pool: ItemPool, design: Design, purpose: str, share: float = 1.0) -> Run:
        """Test the people drawn for this `purpose`: a `share` of the usual number."""
        size, people = max(int(share * self.examinees), FEWEST), self.population
        seed = randomness.key(self.seed, purpose) >> 1
        if isinstance(people, Listed):
            order = randomness.generator(seed, "people").permutation(len(people.theta))
            places = np.resize(order, size)
            theta = people.theta[places]
            if isinstance(design.start, tuple):
                design = design.replace(start=np.take(design.start, places))
        else:
            theta = people.sample(size, seed)
            if design.exposure is not None and not learns_in_run(pool, design):
                design = design.replace(exposure=design.exposure.calibrated_on(people))
        return simulate(pool, design, theta, seed=seed)


def verification(pools: Mapping[str, ItemPool], runs: Mapping[str, Run]) -> pd.DataFrame:
    """A row for each of the `pools`. One that has no run has its size, and nothing else."""
    rows: dict[str, dict[str, Any]] = {}
    for name, pool in pools.items():
        row = rows[name] = dict[str, Any](items=len(pool))
        if name in runs:
            values = per_examinee(runs[name].examinees, runs[name].design.stop.cuts)
            for measure in (x for x in _MEASURES if x in values):
                row[measure] = values[measure].mean()
                row[f"{measure}_mc_error"] = values[measure].sem()
            row["ran_out"] = ran_out(runs[name])
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("pool")


def ran_out(run: Run) -> float:
    """The share of tests that ended for want of items."""
    return float(run.examinees["stop_reason"].isin(["pool_exhausted", "area_exhausted"]).mean())


def excess(run: Run, baseline: Run, measure: str) -> tuple[float, float]:
    """By what share a mean is above that of the same people's `baseline`; and the error of it."""
    ours, theirs = run.examinees[measure], baseline.examinees[measure]
    return float(ours.mean() / theirs.mean() - 1), float((ours - theirs).sem() / theirs.mean())


def as_text(sentences: list[str], table: pd.DataFrame) -> str:
    return "\n".join([*sentences, "", _with_errors(table).to_string()])


def as_html(sentences: list[str], table: pd.DataFrame) -> str:
    return f"{pages.paragraphs(sentences)}{_with_errors(table).to_html(border=0)}"


def _with_errors(table: pd.DataFrame) -> pd.DataFrame:
    """Each mean with its Monte Carlo error beside it, as text."""

    def cell(value: float, error: float) -> str:
        if np.isnan(value):
            return "not run"
        return f"{value:.4f} ± {error:.4f}" if error else f"{value:.4g}"

    shown = table[["items"]].rename_axis(None)
    for name in (x for x in _MEASURES if x in table):
        shown[name] = list(map(cell, table[name], table[f"{name}_mc_error"]))
    return shown
