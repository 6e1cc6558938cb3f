import numpy as np

from catlab.exercises.checking import Key, multiple_choice

KEYS = {
    1: multiple_choice(
        "b",
        a="She would on a paper test. What does this test do after each right answer?",
        b="The items follow her up until each is a toss-up. Her strength shows in how hard they "
        "are, not in how many she gets.",
        c="She starts with a run of right answers. Where do the items settle after that?",
    ),
    2: Key(
        lambda: 0.8 + 1.96 * 0.4,
        why="The band runs from 0.016 to 1.584, which is still a wide range of people.",
        hint="The band reaches 1.96 SEs above the estimate.",
        mistakes={
            "That is one SE above the estimate. A 95% band reaches 1.96 of them.": lambda: 1.2,
            "That is the band's reach. Add it to the estimate.": lambda: 1.96 * 0.4,
            "That is the bottom of the band.": lambda: 0.8 - 1.96 * 0.4,
            "You squared the SE. It is an SD already, not a variance.": lambda: 0.8 + 1.96 * 0.16,
        },
    ),
    3: Key(
        lambda p: np.mean(4 * p * (1 - p)),
        cases=[(np.array([0.5, 0.8, 0.99]),), (np.array([0.1, 0.9]),)],
        why="That is the whole index, for items like these. Lesson 4 shows where it comes from.",
        hint="Work out 4 * p * (1 - p) for the items, then take np.mean of that.",
        mistakes={
            "Those are the items' worths. IPUI is one number, their mean.": lambda p: (
                4 * p * (1 - p)
            ),
            "Take the mean, not the sum.": lambda p: np.sum(4 * p * (1 - p)),
            "The 4 is missing. It makes a toss-up worth 1.": lambda p: np.mean(p * (1 - p)),
            "Find each item's worth before you average. One item too hard and one too easy do not "
            "make a good one.": lambda p: 4 * p.mean() * (1 - p.mean()),
        },
    ),
    4: multiple_choice(
        "c",
        a="Give the simulated student ability 3.5 and 30 items. Is her IPUI high?",
        b="Careful students get low IPUIs too. Look at the triangles when the bars are short.",
        c="IPUI grades the fit of the items. Ben could be the strongest in the room.",
    ),
}
