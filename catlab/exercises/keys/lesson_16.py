from typing import Any

import numpy as np

from catlab.exercises.checking import Key, multiple_choice
from catlab.exercises.keys.common import NO_D, chance


def _graded(theta: float, a: float, thresholds: Any, D: float) -> Any:
    return -np.diff(np.r_[1, chance(D * a * (theta - thresholds)), 0])


KEYS = {
    1: Key(
        lambda: 0.36,
        why="Perfect aim, and about a third of the reference item's worth.",
        hint="At its peak a 2PL item gives (D a)² / 4. Divide by the same for a = 2.",
        mistakes={
            "Information goes with the square of the slope.": lambda: 0.6,
            "That is its IPUI against its own peak.": lambda: 1.0,
            "D² belongs in both the top and the bottom, so it cancels.": lambda: 0.36 * 1.7**2,
        },
    ),
    2: Key(
        _graded,
        cases=[
            (0.5, 1.4, np.array([-1.0, 0.2, 1.5]), 1.7),
            (-1.0, 2.0, np.array([-0.5, 0.5]), 1.0),
        ],
        why="They add up to 1, because the differences telescope.",
        hint="Put 1 before the S-curves and 0 after, then subtract each from the one before.",
        mistakes={
            NO_D: lambda theta, a, thresholds, D: _graded(theta, a, thresholds, 1),
            "Those are the chances of at least each answer. Take their differences.": (
                lambda theta, a, thresholds, D: chance(D * a * (theta - thresholds))
            ),
            "The lowest and the highest answers are missing.": (
                lambda theta, a, thresholds, D: _graded(theta, a, thresholds, D)[1:-1]
            ),
        },
    ),
    3: multiple_choice(
        "a",
        a="The reference is a unit. It sets the level of the index, and never the order.",
        b="Where does the reference slope enter the formula? Is it the same for every pool?",
        c="Does the choice of a reference change which items are given?",
    ),
    4: multiple_choice(
        "b",
        a="The own-peak index measures aim. How much is left to gain there?",
        b="Its items land where they should, and say little when they do.",
        c="They answer different questions. Look at the first formula again.",
    ),
}
