from typing import Any

import numpy as np
import pandas as pd

from catlab.exercises.checking import Key, multiple_choice

_PEOPLE = pd.DataFrame(
    {
        "theta": [0.1, 2.4, -1.0, 2.8],
        "estimate": [0.3, 3.6, -1.2, 3.5],
        "se": [0.25, 0.7, 0.24, 0.4],
    }
)


def _errors(people: pd.DataFrame) -> Any:
    return people["estimate"] - people["theta"]


KEYS = {
    1: Key(
        lambda: np.sqrt(1 / (1 + 12 * 0.16)),
        why="A sound test, and a correlation that looks dismal. The grouping did that.",
        hint="Put the MSE that the SE implies into the formula for r.",
        mistakes={
            "The MSE is the SE squared.": lambda: np.sqrt(1 / (1 + 12 * 0.4)),
            "That is r². Take the square root.": lambda: 1 / (1 + 12 * 0.16),
            "That is for a whole population with SD 1. A group's variance is 1/12.": (
                lambda: np.sqrt(1 / 1.16)
            ),
        },
    ),
    2: Key(
        lambda people: np.mean(_errors(people) ** 2) / np.mean(people["se"] ** 2),
        cases=[(_PEOPLE,)],
        why="Run it on any simulation before you believe the rest.",
        hint="The mean squared error, over the mean of the squared SEs.",
        mistakes={
            "The SE is an SD and the MSE a variance. Square the SEs.": (
                lambda people: np.mean(_errors(people) ** 2) / people["se"].mean()
            ),
            "Square each SE before you average.": (
                lambda people: np.mean(_errors(people) ** 2) / people["se"].mean() ** 2
            ),
            "The variance of the errors leaves out their bias. Use the mean square.": (
                lambda people: np.var(_errors(people)) / np.mean(people["se"] ** 2)
            ),
        },
    ),
    3: multiple_choice(
        "b",
        a="That is the chance in one group. What is the chance that all 24 behave?",
        b="1 − 0.95²⁴ is 0.71. That is why catlab widens its intervals to hold together.",
        c="Work out 0.95 to the 24th power first.",
    ),
    4: multiple_choice(
        "c",
        a="Do we know that? We never saw the software.",
        b="We chose the adjustment because it matched. Could that have failed to be a replication?",
        c="It gives the failure, the lead and its standing, and others can check each.",
    ),
}
