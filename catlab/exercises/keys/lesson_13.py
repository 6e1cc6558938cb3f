from typing import Any

import numpy as np

from catlab.exercises.checking import Key, multiple_choice

_THETA = np.array([-3, -2, -1, -0.5, -0.25, 0, 0.25, 0.5, 1, 2, 3])
_CURVE = 1 - 0.05 * _THETA**2


def _weights(theta: Any, mean: float, sd: float) -> Any:
    return np.exp(-(((theta - mean) / sd) ** 2) / 2)


def _average(theta: Any, curve: Any, mean: float, sd: float) -> Any:
    weights = _weights(theta, mean, sd)
    return np.trapezoid(weights * curve, theta) / np.trapezoid(weights, theta)


KEYS = {
    1: Key(
        lambda: 0.9 * 0.99 + 0.08 * 0.8 + 0.02 * 0.6,
        why="A comfortable figure, although one candidate in ten is at 0.8 or worse.",
        hint="Multiply each group's IPUI by its share of the candidates, and add.",
        mistakes={"The groups differ in size. Weight them.": lambda: (0.99 + 0.8 + 0.6) / 3},
    ),
    2: Key(
        _average,
        cases=[(_THETA, _CURVE, 0.0, 1.5), (_THETA, _CURVE, 1.0, 0.8)],
        why="It works for any mean over people: try the curves for length and accuracy.",
        hint="Use np.trapezoid(..., theta) on the weighted curve, and on the weights.",
        mistakes={
            "A plain weighted mean overcounts the closely spaced abilities. Integrate.": (
                lambda theta, curve, mean, sd: np.average(curve, weights=_weights(theta, mean, sd))
            ),
            "The variance is where the SD belongs.": (
                lambda theta, curve, mean, sd: _average(theta, curve, mean, sd**2)
            ),
            "Divide by the integral of the weights.": (
                lambda theta, curve, mean, sd: np.trapezoid(
                    _weights(theta, mean, sd) * curve, theta
                )
            ),
        },
    ),
    3: multiple_choice(
        "b",
        a="The wave comes from stopping just after a lucky or unlucky run. Can that still happen?",
        b="A fixed length cannot pick its moment to stop.",
        c="All six pools have the same wave, the ideal ones too.",
    ),
    4: multiple_choice(
        "c",
        a="How many candidates are there, and is their result in doubt?",
        b="Most of the scale has few candidates and no close calls. Which items are used most?",
        c="The lowest point of a chart is not always the most urgent one.",
    ),
}
