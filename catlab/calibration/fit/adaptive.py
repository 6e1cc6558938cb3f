"""Whether the items that people were given depend on their ability."""

from __future__ import annotations

import numpy as np

from catlab._support import randomness, validate
from catlab.calibration.fit.sample import NoPopulation, Sample

_MOST_PEOPLE, _SHUFFLES = 5000, 199
#: In SDs: how far the people who took an item typically are from everyone. The first does no harm,
#: as with a few blanks. The second is what a sample must be large enough to rule out.
_HARMLESS, _PLAIN = 0.05, 0.3
_NEARLY_ALL = 0.9  # of the pool
_UNCLEAR = "there are too few answers to tell whether the test was adaptive"
_OVERRULE = "If it was not, give adaptive=False"


def why_adaptive(sample: Sample, adaptive: bool | None) -> str:
    """The reason to treat the answers as adaptive, to follow "because"; or ""."""
    if validate.kind("adaptive", adaptive, bool | None, "True") is not None:
        return "the test was adaptive" if adaptive else ""
    people = len(sample.scores)
    if len(sample.given) == sample.scores.size:
        return ""
    try:
        found, by_chance = _unevenness(sample)
    except NoPopulation:
        whole = len(sample.given) >= _NEARLY_ALL * people * len(sample.pool)
        return "" if whole else f"{_UNCLEAR}. {_OVERRULE}"
    if found <= _HARMLESS**2:
        return ""
    if found > by_chance.max():
        return (
            "people of different ability were given different items, as in an adaptive test. If "
            "their items did not depend on their answers, give adaptive=False"
        )
    return f"{_UNCLEAR}. {_OVERRULE}" if by_chance.max() - by_chance.mean() > _PLAIN**2 else ""


def refuse_adaptive(sample: Sample, adaptive: bool | None, refusal: str) -> None:
    _ = sample.solution  # too few answers are the first thing to complain of
    if why := why_adaptive(sample, adaptive):
        raise ValueError(
            f"{refusal}, because {why}. Infit, outfit and drift do hold for adaptive tests."
        )


def _unevenness(sample: Sample) -> tuple[float, np.ndarray]:
    """The mean square distance of an item's takers from everyone; and that with people shuffled.

    Posterior moments average the same under any form that is handed out at random, however short
    or hard. The second moment shows a test whose length depends on the answers.
    """
    expected, rng = sample.solution.expected, randomness.generator(0, "adaptive")
    rows = rng.permutation(len(sample.scores))[:_MOST_PEOPLE]
    given = sample.scores[rows] >= 0
    given = given[:, given.any(axis=0)]
    takers = given.sum(axis=0)
    partly = takers < len(rows)  # an item that everyone took adds nothing
    marks = given[:, partly].astype(np.float32)
    orders = np.tile(np.arange(len(rows)), (_SHUFFLES + 1, 1))
    orders[1:] = rng.permuted(orders[1:], axis=1)
    squares = np.zeros(len(orders))
    for moment in (expected.mean, (expected.mean**2 + expected.variance) / np.sqrt(2)):
        centred = (moment[rows] - moment[rows].mean()).astype(np.float32)
        squares += np.square(centred[orders] @ marks) @ (1 / takers[partly])
    return squares[0] / takers.sum(), squares[1:] / takers.sum()
