"""Whether one ability accounts for the answers."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import stdtr, stdtrit

from catlab._support import machine, pages, randomness, validate
from catlab._support.arrays import Floats, Ints
from catlab.calibration.expectation import Answers
from catlab.calibration.fit.adaptive import refuse_adaptive
from catlab.calibration.fit.residuals import Layout
from catlab.calibration.fit.sample import LEAST_PEOPLE, Sample, ratio
from catlab.items.pool import ItemPool

LEVEL = 0.01
#: Two halves of a 2PL test show this excess if their abilities correlate about 0.75.
MINOR = 0.02
_COMPONENTS = 8


@dataclass(frozen=True, repr=False, eq=False)
class Dimensionality:
    """Whether one ability accounts for the answers.

    `dimensionality` makes it; you do not need to call this class yourself. Lesson 25 teaches it.

    Parameters
    ----------
    p : float
        The chance of so large a first eigenvalue, if there were one dimension.
    excess : float
        The effect size: the first eigenvalue less its simulated mean, divided by the test's length.
    eigenvalues : pandas.DataFrame
        For the first few: the `component`, the `observed` eigenvalue, the `simulated` mean, and the
        `limit` that one dimension passes 1% of the time.
    loadings : pandas.DataFrame
        Each `item` and its `loading` on the first component. The second dimension sets the items at
        one end against those at the other.
    people, seed : int
        How many people were used, and the seed of the simulation.

    Attributes
    ----------
    verdict : str
        "one dimension" if p is 0.01 or more. Otherwise "a minor second dimension" if the excess is
        under 0.02, and "more than one dimension" if not.

    Examples
    --------
    >>> answers = cl.read_responses(cl.example("sweden_mathematics_2018.csv"))
    >>> pool = cl.calibrate(answers, "GPCM").pool
    >>> cl.dimensionality(pool, answers).verdict
    'a minor second dimension'
    """

    p: float
    excess: float
    eigenvalues: pd.DataFrame
    loadings: pd.DataFrame
    people: int
    seed: int

    @property
    def verdict(self) -> str:
        if self.p >= LEVEL:
            return "one dimension"
        return "a minor second dimension" if self.excess < MINOR else "more than one dimension"

    def __repr__(self) -> str:
        first = self.eigenvalues.iloc[0]
        chance = "p < 0.001" if self.p < 0.001 else f"p = {self.p:.3f}"
        return (
            f"Dimensionality: {self.verdict}. For {self.people:,} people, the residuals' largest "
            f"eigenvalue is {first['observed']:.2f}, against {first['simulated']:.2f} with one "
            f"dimension ({chance}). The excess is {self.excess:z.1%} of the residual variance."
        )

    def _repr_html_(self) -> str:
        table = self.eigenvalues.round(2).to_html(index=False, border=0)
        return f"{pages.paragraphs([repr(self)])}{table}"


def dimensionality(
    pool: ItemPool,
    responses: Any,
    *,
    replications: int = 12,
    max_people: int = 20_000,
    seed: int = 0,
    adaptive: bool | None = None,
    ignore_unknown: bool = False,
) -> Dimensionality:
    """Check whether one ability accounts for the answers.

    With one dimension, the items' residuals are unrelated but for chance. So the largest eigenvalue
    λ of their correlations is compared with that of answers simulated from the pool::

        excess = (λ − mean simulated λ) / the number of items that a person answered

    The excess is the share of the residual variance that a second dimension holds. A large sample
    finds one that is too small to matter, so the verdict uses both. Lesson 25 teaches it.

    Parameters
    ----------
    pool : ItemPool
        The items.
    responses : table
        Person × item, or a row for each answer, as for `item_fit`.
    replications : int
        The number of simulated sets of answers.
    max_people : int
        Of more people than this, a random sample is used.
    seed : int
        The same seed gives the same result.
    adaptive : bool, optional
        Whether people's items depended on their answers. If so, the check is refused.
        By default this is judged from who was given what.
    ignore_unknown : bool
        Pass over the answers to items that are not in the pool.

    Returns
    -------
    Dimensionality
        With the `verdict`, `p`, the `excess`, the `eigenvalues` and the items' `loadings`.

    Examples
    --------
    >>> answers = cl.read_responses(cl.example("sweden_mathematics_2018.csv"))
    >>> pool = cl.calibrate(answers, "GPCM").pool
    >>> cl.dimensionality(pool, answers).eigenvalues.head(2).round(1)
       component  observed  simulated  limit
    0          1       1.5        1.4    1.5
    1          2       1.4        1.3    1.4
    """
    count = validate.count("replications", replications, least=5, most=10_000)
    most = validate.count("max_people", max_people, least=LEAST_PEOPLE)
    seed = validate.count("seed", seed, least=0)
    sample, rng = Sample(pool, responses, ignore_unknown), randomness.generator(seed, "dimensions")
    with machine.tuned():
        refuse_adaptive(sample, adaptive, "Dimensionality is not checked")
        rows = np.sort(rng.permutation(len(sample.scores))[:most])
        layout = Layout(sample, rows)
        left = _correlations(
            sample, layout, sample.scores[rows], sample.solution.expected.mean[rows]
        )
        values, vectors = np.linalg.eigh(left)
        shown = slice(None, -1 - min(_COMPONENTS, len(values) - 1), -1)
        copies = (_simulated(sample, layout, rows, rng) for _ in range(count))
        simulated = np.array([np.linalg.eigvalsh(copy)[shown] for copy in copies])
    # The observed value is compared as one more draw would be: by a prediction interval.
    mean, spread = simulated.mean(axis=0), simulated.std(axis=0, ddof=1) * np.sqrt(1 + 1 / count)
    eigenvalues = {"component": 1 + np.arange(len(mean)), "observed": values[shown]}
    eigenvalues |= {"simulated": mean, "limit": mean + stdtrit(count - 1, 1 - LEVEL) * spread}
    loadings, first = np.full(len(pool), np.nan), vectors[:, -1]
    loadings[layout.places] = first * np.sign(first[np.abs(first).argmax()]) * np.sqrt(values[-1])
    return Dimensionality(
        p=float(stdtr(count - 1, (mean[0] - values[-1]) / spread[0])),
        excess=float((values[-1] - mean[0]) / (layout.given.sum() / len(rows))),
        eigenvalues=pd.DataFrame(eigenvalues),
        loadings=pd.DataFrame({"item": pool.ids, "loading": loadings}),
        people=len(rows),
        seed=seed,
    )


def _simulated(sample: Sample, layout: Layout, rows: Ints, rng: np.random.Generator) -> Floats:
    """The same people take the same items again, each with an ability from their own posterior."""
    solution, expected = sample.solution, sample.solution.expected
    theta = sample.theta(rng.normal(expected.mean[rows], np.sqrt(expected.variance[rows])))
    scores = layout.answered(theta, rng)
    blocks = Answers(scores, solution.estimates.groups).posteriors(sample.logs, solution.grid)
    z = np.concatenate([weights @ solution.grid.nodes for _, _, weights, _ in blocks])
    return _correlations(sample, layout, scores, z)


def _correlations(sample: Sample, layout: Layout, scores: Ints, z: Floats) -> Floats:
    """Of the residuals. One that is missing counts as 0, so a rare pair adds little noise."""
    left = layout.matrix(layout.residuals(scores, sample.theta(z)))
    sums = left.sum(axis=0)
    joint = layout.products(left, left) - np.outer(sums, sums) / len(z)
    sd = np.sqrt(np.maximum(joint.diagonal(), 0))
    return np.nan_to_num(ratio(joint, np.outer(sd, sd)))
