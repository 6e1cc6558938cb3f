from typing import Any

import numpy as np

from catlab.exercises.checking import Key, multiple_choice
from catlab.exercises.keys.common import efficiency, logistic, span

#: The difficulties of a test's items, and the estimate after each.
_TESTS = [
    (np.array([-1.5, 0.0, 1.0]), np.array([-0.7, -1.2, -1.3])),
    (np.array([-1.0, -0.5, 2.0, 0.5]), np.array([0.3, 0.6, 1.5, 1.8])),
]


def _gaps(estimate: float, b: float) -> Any:
    return estimate - np.array([b, b + 1])


def _module_information(estimate: float, b: float) -> Any:
    return np.sum(efficiency(_gaps(estimate, b))) / 4


def _before(after: Any) -> Any:
    return np.r_[0, after[:-1]]


KEYS = {
    1: Key(
        _module_information,
        draw={"estimate": span(-0.9, -0.1, 0.05), "b": span(0.2, 1.0, 0.1)},
        why="Routing by information compares this total with that of each other module.",
        hint="For each item, P = 1 / (1 + exp(−(estimate − difficulty))). Add the two values of "
        "P(1 − P).",
        mistakes={
            "That is the mean of the two items. A module's information is their total.": (
                lambda estimate, b: _module_information(estimate, b) / 2
            ),
            "That is the total of the probabilities. An item's information is P(1 − P).": (
                lambda estimate, b: np.sum(logistic(_gaps(estimate, b)))
            ),
            "That is the total of the efficiencies, 4P(1 − P). Leave out the 4.": (
                lambda estimate, b: 4 * _module_information(estimate, b)
            ),
            "That is the information at the starting value, 0. Use the interim estimate.": (
                lambda estimate, b: _module_information(0, b)
            ),
        },
    ),
    2: Key(
        lambda b, after: np.mean(efficiency(_before(after) - b)),
        cases=_TESTS,
        share=True,
        why="The same function serves a form, a panel and an adaptive test.",
        hint="The estimates before the items are np.append(0, after[:-1]). Calculate 4P(1 − P) at "
        "those estimates, and take the mean.",
        mistakes={
            "You judged each item at the estimate after it. Use the estimate before it.": (
                lambda b, after: np.mean(efficiency(after - b))
            ),
            "You judged every item at the starting value. That is right only for the first item.": (
                lambda b, after: np.mean(efficiency(b))
            ),
            "You judged every item at the final estimate. Use the estimate just before each.": (
                lambda b, after: np.mean(efficiency(after[-1] - b))
            ),
            "That is the mean information. Multiply it by 4 to get the mean efficiency.": (
                lambda b, after: np.mean(efficiency(_before(after) - b)) / 4
            ),
        },
    ),
    3: multiple_choice(
        "a",
        a="Any two tests of 36 items from this pool share at least 32. With so little choice, "
        "adapting can change little.",
        b="The test soon uses all the items near the estimate. Which items must it give after "
        "that?",
        c="The SE depends on which items are given, and not on their order. How many of the items "
        "can differ between the two tests?",
    ),
    4: multiple_choice(
        "b",
        a="A panel may be judged on the same examinees as any other test. What does IPUI compare "
        "each item with?",
        b="By default, each item is compared with its own peak. A weak item at the right "
        "difficulty has an efficiency of 1, but little information.",
        c="With thousands of examinees, the Monte Carlo error of a mean IPUI is far below 0.04. "
        "Does a higher IPUI always mean a lower SE?",
    ),
}
