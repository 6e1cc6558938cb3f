import numpy as np

from catlab.exercises.checking import Key, multiple_choice

_THETA = np.array([-0.8, -0.1, -0.05, 0.1, 0.2, 0.4, 0.9, 1.3])
_ESTIMATE = np.array([-0.6, 0.2, -0.3, -0.1, -0.2, 0.6, 0.7, 1.1])

KEYS = {
    1: Key(
        lambda: 1.645 * 0.27,
        why="Anyone whose estimate is within 0.44 of the cut must go on.",
        hint="The interval reaches z SEs down from the estimate. Which z leaves 5% in each tail?",
        mistakes={
            "1.96 is for a 95% interval.": lambda: 1.96 * 0.27,
            "1.28 is one-sided. A two-sided 90% interval leaves 5% in each tail.": (
                lambda: 1.2816 * 0.27
            ),
            "That uses the variance. The SE is an SD already.": lambda: 1.645 * 0.27**2,
        },
    ),
    2: Key(
        lambda theta, estimate, cut: np.mean(theta[estimate > cut] < cut),
        cases=[(_THETA, _ESTIMATE, 0.0), (_THETA, _ESTIMATE, 0.5)],
        why="It differs from the table's pass_wrong, which is a share of all candidates.",
        hint="Keep the true abilities of those whose estimate is above the cut. Which are below?",
        mistakes={
            "That is a share of all candidates. Divide by those who passed.": (
                lambda theta, estimate, cut: np.mean((estimate > cut) & (theta < cut))
            ),
            "That is the share of the unqualified who pass, which is another question.": (
                lambda theta, estimate, cut: np.mean(estimate[theta < cut] > cut)
            ),
        },
    ),
    3: multiple_choice(
        "a",
        a="Fewer people are near the cut. A high accuracy can just mean an easy crowd to judge.",
        b="Who takes the long tests, and who gets the wrong decisions? Are there more of them now?",
        c="For a given ability, yes. But both are means over the candidates who come.",
    ),
    4: multiple_choice(
        "c",
        a="Many shapes give the same means. The exposure table suggests that this one is wrong.",
        b="Where did our pool's and population's settings come from?",
        c="A fit is not a test. The tables that were not fitted are the better check.",
    ),
}
