from functools import cache
from typing import Any

import numpy as np

from catlab._support.resources import example
from catlab.calibration.calibrate import calibrate
from catlab.exercises.checking import Key, multiple_choice
from catlab.exercises.keys.common import logistic, span

_GRID, _PRIOR = np.array([-1, 0, 1]), np.array([0.25, 0.5, 0.25])
_COUNTS = [
    (np.array([20.0, 50.0, 30.0]), np.array([9.0, 36.0, 27.0]), np.array([0.27, 0.5, 0.73])),
    (np.array([5.0, 40.0, 55.0, 8.0]), np.array([0.5, 6.0, 22.0, 5.0]), np.linspace(0.2, 0.8, 4)),
]


def _likelihood(b1: float, b2: float) -> Any:
    return logistic(_GRID - b1) * logistic(b2 - _GRID)


def _step(n: Any, r: Any, p: Any) -> Any:
    return np.sum(r - n * p) / np.sum(n * p * (1 - p))


@cache
def _m06() -> Any:
    return (
        calibrate(example("sweden_mathematics_2018.csv"), "GPCM").items.set_index("item").loc["M06"]
    )


def _above(errors: float) -> Any:
    return _m06()["a"] + errors * _m06()["se_a"]


KEYS = {
    1: Key(
        lambda b1, b2: _PRIOR @ _likelihood(b1, b2),
        draw={"b1": span(-1.5, -0.3, 0.1), "b2": span(0.3, 1.5, 0.1)},
        share=True,
        why="It is the mean of the three likelihoods, with the prior as the weights.",
        hint="At each ability, multiply P of item 1 by 1 − P of item 2, and then by the prior. "
        "Add the three products.",
        mistakes={
            "That is the likelihood at the ability 0. Use all three abilities.": (
                lambda b1, b2: _likelihood(b1, b2)[1]
            ),
            "Multiply each likelihood by its prior before you add.": (
                lambda b1, b2: _likelihood(b1, b2).sum()
            ),
            "You gave the three abilities equal weights. Use the prior as the weights.": (
                lambda b1, b2: _likelihood(b1, b2).mean()
            ),
            "The second answer is incorrect, so its probability is 1 − P.": (
                lambda b1, b2: _PRIOR @ (logistic(_GRID - b1) * logistic(_GRID - b2))
            ),
            "You averaged each item separately. Multiply the two probabilities at each ability "
            "first, because both answers come from one candidate.": (
                lambda b1, b2: (_PRIOR @ logistic(_GRID - b1)) * (_PRIOR @ logistic(b2 - _GRID))
            ),
        },
    ),
    2: Key(
        _step,
        cases=_COUNTS,
        why="The change is 0 when the curve predicts as many correct answers as were given.",
        hint="Add r − n · p over the abilities. Divide by the total of n · p · (1 − p).",
        mistakes={
            "The sign is reversed. More correct answers than predicted must raise the "
            "intercept.": lambda n, r, p: -_step(n, r, p),
            "That is the slope of the log-likelihood. Divide it by the information.": (
                lambda n, r, p: np.sum(r - n * p)
            ),
            "The information needs n too: every candidate adds p · (1 − p).": (
                lambda n, r, p: np.sum(r - n * p) / np.sum(p * (1 - p))
            ),
            "Add over the abilities first, and then divide the two totals.": (
                lambda n, r, p: np.sum((r - n * p) / (n * p * (1 - p)))
            ),
        },
    ),
    3: Key(
        lambda: _above(1.96),
        tolerance=0.015,
        why="EM works as before. The E step now counts the students with each score.",
        hint='Calibrate with "GPCM", and find the row of M06 in the table items. Add 1.96 times '
        "se_a to a.",
        mistakes={
            "That is the estimate itself. Add 1.96 SEs.": lambda: _above(0),
            "That is one SE above the estimate. A 95% interval needs 1.96 SEs.": (
                lambda: _above(1)
            ),
            "That is the lower end of the interval.": lambda: _above(-1.96),
        },
    ),
    4: multiple_choice(
        "b",
        a="Does the marginal likelihood use any information about a candidate except the answers?",
        b="The candidate never saw those items, so the blanks say nothing about ability. Scoring "
        "them 0 would make the items appear much too hard.",
        c="Every candidate has blanks in this design. Who would remain?",
    ),
    5: multiple_choice(
        "c",
        a="With 2,000 answers, is the SE of a difficulty large enough to explain a change of 0.3 "
        "in all items?",
        b="Both calibrations use D = 1. What else decides the meaning of 0 on each scale?",
        c="Each calibration gives its own candidates a mean of 0. If this year's candidates have "
        "a higher ability, the same items get lower difficulties.",
    ),
}
