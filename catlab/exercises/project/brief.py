"""What the board asks for, and how one simulated test is measured against it."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import pandas as pd

from catlab._support import pages, validate
from catlab.design.estimation import EAP
from catlab.engine.score import score
from catlab.exercises.project.drawing import MISS, NEAR
from catlab.items.distributions import Normal
from catlab.results.run import Run

COST = 2000
#: Each has an upper limit.
REQUIREMENTS = {
    "length": "Longest test",
    "unbalanced": "Share of unbalanced tests",
    "se": "Mean SE",
    "se_near_cut": "Mean SE near the cut score",
    "overlap": "Test overlap rate",
}


@dataclass(frozen=True, repr=False)
class Brief:
    """The board's description of a test, with its requirements. Lesson 29 uses it.

    Attributes
    ----------
    purpose : str
        What the test is for.
    population : Normal
        The distribution of ability.
    cut : float
        The cut score.
    shares : dict
        Each content area's share of a test.
    length, budget : int
        The most items in a test, and the most new items.
    se, se_near_cut, overlap : float
        The limits for the mean SE, the mean SE near the cut score, and the test overlap rate.
    """

    purpose: str
    population: Normal
    cut: float
    _shares: tuple[tuple[str, float], ...]
    length: int
    budget: int
    se: float
    se_near_cut: float
    overlap: float
    #: The a and b of each item in the case's pool. Two cases may have the same areas.
    _items: frozenset[tuple[float, float]]

    @property
    def shares(self) -> dict[str, float]:
        """A copy, so that changing it for a design does not change the brief."""
        return dict(self._shares)

    @property
    def limits(self) -> pd.Series:
        """The largest value that each requirement allows."""
        limits = [self.length, 0, self.se, self.se_near_cut, self.overlap]
        return pd.Series(limits, list(REQUIREMENTS))

    def near_cut(self, theta: np.ndarray) -> np.ndarray:
        """True for each ability in `theta` that counts as near the cut score."""
        return np.abs(np.asarray(theta) - self.cut) <= NEAR

    def measure(self, run: Run) -> pd.Series:
        """The value of each requirement in one `run`, then its IPUI and its own mean SE.

        The two SEs are the board's: it scores the answers by EAP, with the population as prior.
        A run on the pool of another case is refused.
        """
        validate.kind("run", run, Run, "cl.simulate(pool, design, theta)")
        own = self._items.intersection(zip(run.pool.a, run.pool.b, strict=True))
        if 2 * len(own) < min(len(run.pool), len(self._items)):
            raise ValueError(
                "This run did not use the pool that belongs to this brief. Did you mix the "
                "practice case with your own? Take the pool and the brief from the same case."
            )
        people, exposure = run.examinees, run.items["exposure"].to_numpy()
        near, length = self.near_cut(people["theta"].to_numpy()), people["length"].to_numpy()
        if near.sum() < 2:
            raise ValueError(
                "This run has almost nobody near the cut score. Simulate more examinees from "
                "brief.population."
            )
        who, size = run.steps["examinee"].to_numpy(), len(run)
        areas = run.pool.areas[run.item_positions]
        excess = [
            np.bincount(who, areas == area, size) - share * length for area, share in self._shares
        ]
        se = self._own_se(run)
        values = {
            "length": length.max(),
            "unbalanced": np.mean(np.abs(excess).max(axis=0).round(9) >= 1),
            "se": se.mean(),
            "se_near_cut": se[near].mean(),
            "overlap": exposure @ (size * exposure - 1) / (size - 1) / length.mean(),
            "ipui": run.ipui,
            "reported_se": people["se"].mean(),
        }
        return pd.Series(values)

    def _own_se(self, run: Run) -> np.ndarray:
        estimator = EAP(self.population.mean, self.population.sd)
        if run.design.estimate == estimator:
            return run.examinees["se"].to_numpy()
        answers = np.full((len(run), len(run.pool)), np.nan)
        answers[run.steps["examinee"], run.item_positions] = run.steps["response"]
        return score(run.pool, answers, estimator)["se"].to_numpy()

    def _facts(self) -> dict[str, str]:
        def signed(number: float) -> str:
            return f"{number:z.1f}".replace("-", "−")

        shares = ", ".join(f"{area} {share:.0%}" for area, share in self._shares)
        return {
            "Purpose": self.purpose,
            "Population": f"Normal, with mean {signed(self.population.mean)} and SD "
            f"{self.population.sd:.1f}.",
            "Cut score": f"{signed(self.cut)}. Abilities from {signed(self.cut - NEAR)} to "
            f"{signed(self.cut + NEAR)} are near it.",
            "Budget": f"At most {self.budget} new items, at {COST:,} dollars each. The writers' "
            f"error in a difficulty has an SD of {MISS}.",
            "1. Length": f"At most {self.length} items.",
            "2. Content": f"In every test: {shares}. An area's count must differ from "
            "share × length by less than 1.",
            "3. Precision": f"A mean SE of at most {self.se:.3f}.",
            "4. Near the cut": f"A mean SE of at most {self.se_near_cut:.3f}.",
            "5. Security": f"A test overlap rate of at most {self.overlap:.3f}.",
        }

    def __repr__(self) -> str:
        return "\n".join(f"{name}: {words}" for name, words in self._facts().items())

    def _repr_html_(self) -> str:
        return pages.facts(self._facts(), "The board's brief")
