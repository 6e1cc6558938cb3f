import pandas as pd

from catlab.exercises.checking import Key, multiple_choice

_STEPS = pd.DataFrame({"examinee": [0, 0, 1, 1, 2, 2, 3, 3], "item": [4, 1, 4, 1, 4, 7, 4, 2]})


def _exposure(steps: pd.DataFrame) -> pd.Series:
    return steps["item"].value_counts() / steps["examinee"].nunique()


KEYS = {
    1: Key(
        lambda: 18 / 24,
        why="On average, two of these people share one and a half of their two items.",
        hint="Add n (n − 1) over the three items. Divide by N (N − 1) K, with N = 4 and K = 2.",
        mistakes={
            "That is the number of items shared. Divide by the test length.": lambda: 18 / 12,
            "That pairs each person with themselves too. Use n (n − 1).": lambda: 26 / 32,
            "That is the mean exposure. Overlap counts pairs of people.": lambda: 8 / 12,
        },
    ),
    2: Key(
        lambda steps, size, limit: (_exposure(steps) > limit).sum() / size,
        cases=[(_STEPS, 10, 0.3), (_STEPS, 20, 0.2)],
        why="The package has the exposures ready in run.items, unused items included.",
        hint="Count each item, divide by the number of examinees, and count those above the limit.",
        mistakes={
            "That is a share of the items that were used. Divide by the whole pool.": (
                lambda steps, size, limit: (_exposure(steps) > limit).mean()
            ),
            "Exposure is per examinee, not per step.": lambda steps, size, limit: (
                (steps["item"].value_counts(normalize=True) > limit).sum() / size
            ),
            "That is their number. Now make it a share of the pool.": (
                lambda steps, size, limit: (_exposure(steps) > limit).sum()
            ),
        },
    ),
    3: multiple_choice(
        "a",
        a="The exposures must average 0.24. A cap of 0.20 needs at least 300 items.",
        b="Before choosing a rule, work out the mean exposure: length over pool size.",
        c="Random selection makes all the exposures equal. Equal to what?",
    ),
    4: multiple_choice(
        "c",
        a="Accuracy is the SE's business. By what percentage did that change?",
        b="They judge the items at different estimates, and one takes a square root.",
        c="And the next thing to report is what was bought: the fall in exposure and overlap.",
    ),
}
