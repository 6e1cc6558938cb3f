from typing import Any

import numpy as np

from catlab.exercises.checking import Key, multiple_choice
from catlab.exercises.keys.common import NO_D, worth


def _with_16th(efficiency: float) -> float:
    return (15 * 0.561 + efficiency) / 16


def _ipui(b: Any, estimates: Any, start: float, D: float) -> Any:
    return worth(D * (np.append(start, estimates[:-1]) - b)).mean()


KEYS = {
    1: Key(
        lambda: _with_16th(worth(1.7 * (1.865 - 0.1))),
        why="Each further item from this pool would pull the mean down again.",
        hint="Judge item 16 at the estimate after item 15, then average it with the other 15.",
        mistakes={
            NO_D: lambda: _with_16th(worth(1.865 - 0.1)),
            "That is the estimate before item 15. Item 16 is chosen for the one after it.": (
                lambda: _with_16th(worth(1.7 * (2.185 - 0.1)))
            ),
            "That is item 16 alone. Now average over all 16.": lambda: worth(1.7 * 1.765),
            "0.561 stands for 15 items, so it weighs 15 times as much as the new one.": (
                lambda: (0.561 + worth(1.7 * 1.765)) / 2
            ),
        },
        tolerance=0.001,
    ),
    2: Key(
        _ipui,
        cases=[
            (np.array([0.1, 1.2, 1.5, 0.9]), np.array([1.4, 2.2, 1.3, 1.7]), 0.0, 1.7),
            (np.array([0.0, -0.4, -0.2]), np.array([-1.6, -2.1, -0.9]), -1.0, 1.0),
        ],
        why="The shift by one place is the whole difficulty, and a common bug in real logs.",
        hint="Build the estimates before each item: start, then all the estimates but the last.",
        mistakes={
            "You judged each item at the estimate after it. Shift by one place, and begin with "
            "start.": lambda b, estimates, start, D: worth(D * (estimates - b)).mean(),
            NO_D: lambda b, estimates, start, D: _ipui(b, estimates, start, 1),
            "Not every test starts at 0. Use start.": lambda b, e, start, D: _ipui(b, e, 0, D),
            "You judged every item at the final estimate, as the SE does.": (
                lambda b, estimates, start, D: worth(D * (estimates[-1] - b)).mean()
            ),
        },
    ),
    3: multiple_choice(
        "b",
        a="Bar 10 uses the estimate made before answer 10 was known.",
        b="An answer changes the estimates from there on, and so the bars after it.",
        c="That is true of the SE, which looks back from the final estimate. Does IPUI?",
    ),
    4: multiple_choice(
        "c",
        a="New items could raise the fit from 0.99 to 1 at most. What would that do to the SE?",
        b="An item that nobody is given affects nobody's test.",
        c="The items fit; there are just too few in each test. No new ones need be written.",
    ),
}
