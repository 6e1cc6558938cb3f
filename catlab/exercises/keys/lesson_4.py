import numpy as np

from catlab.exercises.checking import Key, multiple_choice
from catlab.exercises.keys.common import NO_D, worth

KEYS = {
    1: Key(
        lambda: worth(1.7 * 0.8),
        why="Neither the answer nor the new estimate enters into it.",
        hint="Find P at the estimate for which the item was chosen, then 4 P (1 − P).",
        mistakes={
            "That uses the estimate after the item. Judge it at the one before.": (
                lambda: worth(1.7 * 0.3)
            ),
            "D² cancels in the ratio, but D is still inside P. " + NO_D: lambda: worth(0.8),
            "That is the information. Divide by a perfect item's, D²/4.": (
                lambda: worth(1.7 * 0.8) * 1.7**2 / 4
            ),
        },
    ),
    2: Key(
        lambda tests: np.mean([test.mean() for test in tests]),
        cases=[([np.array([1.0, 0.9]), np.array([1.0, 0.6, 0.4, 0.2, 0.1]), np.array([0.98])],)],
        why="One person, one vote, however long the test.",
        hint="Take the mean of each array, then the mean of those means.",
        mistakes={
            "That pools all the steps, so long tests count more. Average each test first.": (
                lambda tests: np.concatenate(tests).mean()
            ),
            "Those are the examinees' IPUIs, Eq. 3.5. One more average to go.": (
                lambda tests: [test.mean() for test in tests]
            ),
        },
    ),
    3: multiple_choice(
        "a",
        a="IPUI sees only the items that are given. It detects what a pool lacks, not what it "
        "has to spare.",
        b="The name suggests so, but look at Eq. 3.5. Where would an unused item enter?",
        c="Only if the new items are chosen. Whose estimate comes near −8?",
    ),
    4: multiple_choice(
        "c",
        a="Look again at the weak and the strong pool. Which has the higher mark?",
        b="It can happen, as with the weak and the strong pool, but it is no rule.",
        c="Well-aimed weak items can lose to roughly aimed strong ones.",
    ),
}
