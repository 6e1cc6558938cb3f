from typing import Any

import numpy as np

from catlab.exercises.checking import Key, multiple_choice
from catlab.exercises.keys.common import NO_D, chance, worth


def _information(theta: float, a: Any, b: Any, D: float) -> Any:
    return (D * a) ** 2 / 4 * worth(D * a * (theta - b))


KEYS = {
    1: Key(
        lambda: 0.25 + 0.75 * chance(1.7 * 0.8 * 1.5),
        why="She is 1.5 above the item, so it is easy for her, though far from certain.",
        hint="Work from the inside: θ − b, then times D · a, then the S, then the floor c.",
        mistakes={
            NO_D: lambda: 0.25 + 0.75 * chance(0.8 * 1.5),
            "That is the chance without guessing. Add the floor c.": lambda: chance(2.04),
            "Mind the sign: θ − b is 1 − (−0.5).": lambda: 0.25 + 0.75 * chance(1.7 * 0.8 * 0.5),
            "The exponent needs its minus sign.": lambda: 0.25 + 0.75 * chance(-2.04),
            "A chance cannot pass 1. Scale the S by 1 − c.": lambda: 0.25 + chance(2.04),
        },
    ),
    2: Key(
        lambda t, a, b, D: _information(t, a, b, D).sum() ** -0.5,
        cases=[
            (0.5, np.array([0.8, 1.5, 1.1]), np.array([-1.0, 0.2, 1.4]), 1.7),
            (-1.0, np.array([2.0, 0.6]), np.array([-0.7, 0.0]), 1.0),
        ],
        why="Information adds over items. Standard errors do not.",
        hint="Each item gives (D * a)**2 * p * (1 - p). Sum those, then take 1 / np.sqrt.",
        mistakes={
            "It looks as if D was left out. It belongs with a, both in p and in the "
            "information.": lambda t, a, b, D: _information(t, a, b, 1).sum() ** -0.5,
            "D is in your p, but the information needs D² as well.": (
                lambda t, a, b, D: D * _information(t, a, b, D).sum() ** -0.5
            ),
            "That is the variance. The SE is its square root.": (
                lambda t, a, b, D: 1 / _information(t, a, b, D).sum()
            ),
            "That is the test information. Now turn it into an SE.": (
                lambda t, a, b, D: _information(t, a, b, D).sum()
            ),
            "Add up the items' information first.": lambda t, a, b, D: (
                _information(t, a, b, D) ** -0.5
            ),
        },
    ),
    3: multiple_choice(
        "c",
        a="It is at its own peak, but how high is that peak? The slope is squared.",
        b="Compute D² a² P (1 − P) for both. One is several times the other.",
        c="0.420 against 0.0625. So where slopes differ, an adaptive test can rightly follow a "
        "right answer with an easier item.",
    ),
    4: multiple_choice(
        "a",
        a="The items seem steeper than they are, so the test claims a precision it does not have.",
        b="Move the D slider from 1 to 1.7. Does the peak information rise or fall?",
        c="The convention is free when items are calibrated. After that, D · a is a fact.",
    ),
}
