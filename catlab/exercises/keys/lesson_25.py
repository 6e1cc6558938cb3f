from functools import cache
from typing import Any

import numpy as np

from catlab._support.resources import example
from catlab.calibration.calibrate import calibrate
from catlab.calibration.fit.pairs import local_dependence
from catlab.exercises.checking import Key, multiple_choice
from catlab.exercises.keys.common import logit, span
from catlab.io.responses import read_responses

_PATTERNS = [
    (np.array([0, 1, 1, 0, 1]), np.array([0.85, 0.7, 0.55, 0.4, 0.2])),
    (np.array([1, 1, 1, 0]), np.array([0.95, 0.8, 0.6, 0.25])),
]


def _three_answers(p1: float, p2: float) -> tuple[Any, Any]:
    """The residuals and their variances."""
    p = np.array([p1, p2, 0.5])
    return np.array([1, 0, 1]) - p, p * (1 - p)


def _outfit(residual: Any, variance: Any) -> Any:
    return np.mean(residual**2 / variance)


def _infit(residual: Any, variance: Any) -> Any:
    return np.sum(residual**2) / np.sum(variance)


def _surplus(u: Any, p: Any) -> Any:
    """The log-likelihood less its expected value."""
    return np.sum((u - p) * logit(p))


def _variance(p: Any) -> Any:
    return np.sum(p * (1 - p) * logit(p) ** 2)


@cache
def _pairs() -> Any:
    scores = read_responses(example("sweden_mathematics_2018.csv"))
    return local_dependence(calibrate(scores, "GPCM").pool, scores)


KEYS = {
    1: Key(
        lambda p1, p2: _outfit(*_three_answers(p1, p2)),
        draw={"p1": span(0.1, 0.4, 0.02), "p2": span(0.7, 0.9, 0.02)},
        why="Two of the three answers are unexpected, so the outfit is above 1.",
        hint="Divide each squared residual by its own P(1 − P). Then take the mean of the three.",
        mistakes={
            "That is the infit. For the outfit, divide first, and then take the mean.": (
                lambda p1, p2: _infit(*_three_answers(p1, p2))
            ),
            "That is the total of the three ratios. Take their mean.": (
                lambda p1, p2: 3 * _outfit(*_three_answers(p1, p2))
            ),
            "Divide each squared residual by its variance, P(1 − P).": (
                lambda p1, p2: _outfit(_three_answers(p1, p2)[0], 1)
            ),
            "The second answer is incorrect, so its residual is 0 − P.": (
                lambda p1, p2: _outfit(*_three_answers(p1, 1 - p2))
            ),
        },
    ),
    2: Key(
        lambda u, p: _surplus(u, p) / np.sqrt(_variance(p)),
        cases=_PATTERNS,
        why="An unexpected answer has a residual and a weight of opposite signs, so it lowers lz.",
        hint="The weights are np.log(p / (1 - p)). Add residual × weight over the items, and "
        "divide by the square root of the total of p · (1 − p) · weight².",
        mistakes={
            "The sign is reversed. The residual is u − p, and the weight is ln(p / (1 − p)).": (
                lambda u, p: -_surplus(u, p) / np.sqrt(_variance(p))
            ),
            "You divided by the variance. Divide by its square root.": (
                lambda u, p: _surplus(u, p) / _variance(p)
            ),
            "That is the numerator. Divide it by its standard deviation.": _surplus,
            "The denominator needs the squared weights too.": (
                lambda u, p: _surplus(u, p) / np.sqrt(np.sum(p * (1 - p)))
            ),
        },
    ),
    3: Key(
        lambda: _pairs()["q3_adjusted"].max(),
        why="It is above 0.2, so somebody should read these two items together.",
        hint='Calibrate with "GPCM". Give the pool and the scores to cl.local_dependence, and '
        "read the first row.",
        mistakes={
            "That is Q3 before the adjustment. Read the column q3_adjusted.": (
                lambda: _pairs()["q3"].max()
            ),
            "That is the second row. The first row has the position 0.": (
                lambda: _pairs()["q3_adjusted"].iloc[1]
            ),
        },
    ),
    4: multiple_choice(
        "c",
        a="A p-value depends on the sample size too. Which figure measures the size of the misfit?",
        b="Can a sample of 300 detect a small misfit? Does a large p-value prove that there is "
        "none?",
        c="The RMSEA of X is small, and 200,000 candidates make even that significant. With 300 "
        "candidates, the misfit of Y may be chance, or it may be large.",
    ),
    5: multiple_choice(
        "a",
        a="The copies violate local independence. They lower the reported SE, but they tell us "
        "nothing new about any candidate.",
        b="The reported SE falls with the square root of the information, so it need not halve. "
        "Is the added information real?",
        c="Each copy has the same answers as its original, so its ICC fits equally well. Which "
        "assumption is about pairs of items?",
    ),
}
