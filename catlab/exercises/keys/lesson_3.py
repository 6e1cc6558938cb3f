from typing import Any

import numpy as np

from catlab.exercises.checking import Key, multiple_choice
from catlab.exercises.keys.common import NO_D, chance

_GRID = np.linspace(-5, 5, 201)


def _variance(grid: Any, posterior: Any) -> Any:
    return np.cov(grid, aweights=posterior, ddof=0)


KEYS = {
    1: Key(
        lambda: chance(1.7) * chance(0.85),
        why="Try other abilities: the likelihood peaks at −0.25, midway between the two items.",
        hint="Multiply P for the right answer by 1 − P for the wrong one.",
        mistakes={
            NO_D: lambda: chance(1) * chance(0.5),
            "The second answer was wrong, so it contributes 1 − P.": (
                lambda: chance(1.7) * chance(-0.85)
            ),
            "Both answers happened: multiply the chances.": lambda: chance(1.7) + chance(0.85),
        },
    ),
    2: Key(
        lambda grid, posterior: np.sqrt(_variance(grid, posterior)),
        cases=[
            (_GRID, np.exp(-((_GRID - 1) ** 2) / 0.5)),
            (_GRID, chance(1.7 * _GRID) * np.exp(-(_GRID**2) / 2)),
        ],
        why="It is an ordinary SD, with each ability counted by its posterior height.",
        hint="Use np.average(..., weights=posterior) twice: for the mean, then for the squared "
        "distances from it.",
        mistakes={
            "That is the variance. The SE is an SD, its square root.": _variance,
            "That is the EAP estimate itself. How far is the posterior spread around it?": (
                lambda grid, posterior: np.average(grid, weights=posterior)
            ),
            "Measure the distances from the posterior's mean, not from 0.": (
                lambda grid, posterior: np.sqrt(np.average(grid**2, weights=posterior))
            ),
            "That is the SD of the heights. We want the SD of ability, weighted by them.": (
                lambda grid, posterior: np.std(posterior)
            ),
        },
    ),
    3: multiple_choice(
        "c",
        a="Twice the items give twice the information. But SE is 1 / √information.",
        b="Later items fit a little better, but not that much. How much information is SE 0.2?",
        c="Information must go from 6.25 to 25. Each further gain in precision costs more.",
    ),
    4: multiple_choice(
        "b",
        a="A clearly weak candidate is failed early. Who keeps the interval across the cut?",
        b="The length shows how close the call was, and nothing about which way it went.",
        c="A clearly strong candidate is passed early. Who keeps the interval across the cut?",
    ),
}
