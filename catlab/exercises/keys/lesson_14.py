import numpy as np

from catlab.exercises.checking import Key, multiple_choice

_LENGTHS = np.array([18.0, 25, 21, 34, 19, 27]), np.array([17.0, 25, 19, 31, 20, 24])

KEYS = {
    1: Key(
        lambda: 0.44 / 0.6,
        why="Well below the 1.2 that MFI would credit it with. A narrow peak is a risky bet.",
        hint="Weight each information by its likelihood, and divide by the weights' sum.",
        mistakes={
            "That ranks items rightly, but our definition divides by the likelihoods' sum.": (
                lambda: 0.44
            ),
            "That is the information at the likelihood's peak, which is MFI.": lambda: 1.2,
            "That is a plain mean. Weight it by the likelihood.": lambda: 1.7 / 3,
        },
    ),
    2: Key(
        lambda x, y: np.std(y - x, ddof=1) / np.sqrt(len(x)),
        cases=[_LENGTHS],
        why="In our test data it is a fifth of the unpaired error. Pairing is free precision.",
        hint="Subtract person by person. Then take the SD of those differences over √n.",
        mistakes={
            "That treats the two as separate samples. Subtract person by person first.": (
                lambda x, y: np.sqrt((x.var(ddof=1) + y.var(ddof=1)) / len(x))
            ),
            "That is the SD of the differences. Divide by √n.": lambda x, y: np.std(y - x, ddof=1),
            "That is the variance of the mean. Take its square root.": (
                lambda x, y: np.var(y - x, ddof=1) / len(x)
            ),
            "Nearly: use ddof=1.": lambda x, y: np.std(y - x) / np.sqrt(len(x)),
        },
    ),
    3: multiple_choice(
        "c",
        a="LWI does not use the start. With a flat likelihood, which curve has more area?",
        b="With no answers the likelihood is 1 everywhere, and the integral is still defined.",
        c="The areas are 0.964 and 1.762. With no prior, LWI thinks 3 as likely as 0, which is why "
        "its range matters.",
    ),
    4: multiple_choice(
        "a",
        a="MFI maximizes the very thing that IPUI counts. Judge rules by error and length.",
        b="Worse at what? Its scores are as accurate, and its tests no longer.",
        c="The pool had the items. Did LWI ask for the ones that IPUI calls perfect?",
    ),
}
