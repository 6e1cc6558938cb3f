import numpy as np

from catlab.exercises.checking import Key, multiple_choice

KEYS = {
    1: Key(
        lambda: 18,
        why="Twelve from the union, and two spares in each of three bins.",
        hint="Take the largest count in each bin, add that bin's spares, and sum over the bins.",
        mistakes={
            "That is the union alone. Add the spares.": lambda: 12,
            "Choosing among 3 needs 2 spares in a bin, not 3.": lambda: 21,
            "Every bin needs its own spares.": lambda: 14,
            "You added the examinees' needs. They can share items, so take the largest.": lambda: (
                24
            ),
        },
    ),
    2: Key(
        lambda counts: np.maximum.accumulate(counts).sum(axis=1),
        cases=[(np.array([[4, 1, 0], [2, 3, 1], [0, 2, 5], [3, 3, 1]]),)],
        why="The last examinee here adds nothing, which is what most later ones do.",
        hint="Take a running maximum down the rows, then sum each row.",
        mistakes={
            "That never reuses an item. Take the running maximum, not the running sum.": (
                lambda counts: counts.sum(axis=1).cumsum()
            ),
            "That is the longest test so far. Take the maximum bin by bin, before you sum.": (
                lambda counts: np.maximum.accumulate(counts.sum(axis=1))
            ),
            "That is the final size. We want the size after each examinee.": (
                lambda counts: counts.max(axis=0).sum()
            ),
        },
    ),
    3: multiple_choice(
        "c",
        a="Efficiency is not 1 minus the gap. Work out 4 P (1 − P).",
        b="Even with D = 1.7 it would be 0.65, and D = 1 makes the curves wider still.",
        c="0.856 at worst, and usually far better. That is why such wide bins are tolerable.",
    ),
    4: multiple_choice(
        "b",
        a="The method stocks only what somebody asked for. Who asked?",
        b="Ideal always means: for this design and these people.",
        c="Narrow bins make the fit better. How many items near 3 does the plain blueprint hold?",
    ),
}
