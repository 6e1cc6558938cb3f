from typing import Any

import numpy as np

from catlab.exercises.checking import Key, multiple_choice
from catlab.exercises.keys.common import efficiency, span

_MEAN, _VARIANCE = 1.1, 0.25
_LINKS = [
    (np.array([-0.5, 0.3, 1.1]), np.array([-1.4, -0.4, 0.6]), 0.9),
    (np.array([-1.9, -0.8, -0.2, 1.3]), np.array([-0.7, 0.1, 0.3, 1.5]), -0.6),
]


def _weight(se: float) -> float:
    return (_VARIANCE - se**2) / _VARIANCE


def _shrunk(estimate: float, weight: float) -> float:
    return _MEAN + weight * (estimate - _MEAN)


def _linked(in_pool: Any, in_group: Any, b: float) -> Any:
    return np.mean(in_pool) + np.std(in_pool) / np.std(in_group) * (b - np.mean(in_group))


KEYS = {
    1: Key(
        lambda estimate, se: _shrunk(estimate, _weight(se)),
        draw={"estimate": span(1.7, 2.5, 0.1), "se": span(0.2, 0.32, 0.02)},
        tolerance=0.006,
        why="A part of the distance from the mean is error, so we keep only the share w of it.",
        hint="First find w = (0.25 − SE²) / 0.25. Then add w · (estimate − 1.1) to 1.1.",
        mistakes={
            "That is the weight w. Multiply it by the distance from the mean, and add the mean.": (
                lambda estimate, se: _weight(se)
            ),
            "You kept the share that is error. Keep the share that is real, 1 − SE² / 0.25.": (
                lambda estimate, se: _shrunk(estimate, 1 - _weight(se))
            ),
            "Shrink towards the mean of the items, and not towards 0.": (
                lambda estimate, se: _weight(se) * estimate
            ),
            "Square the SE before you subtract it from the variance.": (
                lambda estimate, se: _shrunk(estimate, 1 - se / _VARIANCE)
            ),
        },
    ),
    2: Key(
        _linked,
        cases=_LINKS,
        why="The line that gives the anchor items their known mean and SD serves every other item.",
        hint="A is the SD of in_pool divided by the SD of in_group. B is the mean of in_pool, "
        "minus A times the mean of in_group. Return A · b + B.",
        mistakes={
            "That links in the other direction. The result must be on the scale of the pool.": (
                lambda in_pool, in_group, b: _linked(in_group, in_pool, b)
            ),
            "That corrects only the zero. The unit differs too, so you need A.": (
                lambda in_pool, in_group, b: b + np.mean(in_pool) - np.mean(in_group)
            ),
            "In B, multiply the mean of in_group by A before you subtract it.": (
                lambda in_pool, in_group, b: (
                    np.std(in_pool) / np.std(in_group) * b + np.mean(in_pool) - np.mean(in_group)
                )
            ),
        },
    ),
    3: Key(
        lambda: 1.4**2 * efficiency(1.4 * 0.3) / 2**2,
        share=True,
        why="The efficiency is still above 0.95. Almost all of the difference comes from a.",
        hint="The information is a² · P · (1 − P). Calculate it at θ = 0.5 with the true "
        "parameters, and divide by its value with the estimates.",
        mistakes={
            "That is the item's efficiency under the true parameters. It compares the item with "
            "its own true peak, which is lower than the test believes.": (
                lambda: efficiency(1.4 * 0.3)
            ),
            "That compares the two peaks. The true difficulty is not 0.5, so P is not 0.5.": (
                lambda: (1.4 / 2) ** 2
            ),
            "The information contains the square of a.": lambda: 1.4 * efficiency(1.4 * 0.3) / 2,
            "Divide the true information by the believed information, and not the reverse.": (
                lambda: 2**2 / (1.4**2 * efficiency(1.4 * 0.3))
            ),
        },
    ),
    4: multiple_choice(
        "a",
        a="Drift is measured against the items that have not moved. Easier items and higher "
        "abilities give exactly the same answers, so evidence from outside the test is needed.",
        b="The answers depend on θ − b. What happens to it if every θ rises by 0.4 instead?",
        c="IPUI uses the parameters in the pool. Does anything tell it that they have changed?",
    ),
    5: multiple_choice(
        "b",
        a="The same abilities make a comparison more exact. Which parameters produced the answers?",
        b="Without true_pool, the answers follow the estimates, so the simulation has no parameter "
        "error. She can use cl.diagnose, or a true_pool from cl.plausible_pool.",
        c="With 4,000 examinees, the Monte Carlo error of a coverage is about 0.003. Which "
        "parameters produced the answers?",
    ),
}
