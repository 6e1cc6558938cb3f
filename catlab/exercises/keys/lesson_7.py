import pandas as pd

from catlab.exercises.checking import Key, multiple_choice

_IPUI = pd.Series([0.59, 0.83, 0.90, 0.95, 0.98], index=[20, 40, 60, 100, 200])

KEYS = {
    1: Key(
        lambda: 1 - 0.3**2 / 0.6**2,
        why="The same test would score about 0.92 in a general population. Reliability describes "
        "the group as much as the test.",
        hint="One minus the error variance over the variance of the estimates.",
        mistakes={
            "That is the shortcut 1 − SE², which needs an SD of 1.": lambda: 1 - 0.3**2,
            "Those are SDs where variances belong. Square both.": lambda: 1 - 0.3 / 0.6,
            "That is the share that is error. Reliability is the rest.": lambda: 0.25,
            "Square the SD of the estimates too.": lambda: 1 - 0.3**2 / 0.6,
        },
    ),
    2: Key(
        lambda ipui, target: ipui[ipui >= target].index.min(),
        cases=[(_IPUI, 0.91), (_IPUI, 0.90), (_IPUI, 0.97)],
        why="Try it on our results for 0.95 and for 0.99, and price the difference.",
        hint="Keep the entries with ipui >= target, and take the smallest of their .index.",
        mistakes={
            "That is the IPUI. The sizes are in the index.": (
                lambda ipui, target: ipui[ipui >= target].min()
            ),
            "The nearest value may fall short of the target.": (
                lambda ipui, target: (ipui - target).abs().idxmin()
            ),
            "Exactly reaching the target counts.": (
                lambda ipui, target: ipui[ipui > target].index.min()
            ),
        },
    ),
    3: multiple_choice(
        "b",
        a="Items are reused, so a crowd in the middle needs no more of them than one person does.",
        b="Each person needs twenty items nearby, however rare such people are. So a pool should "
        "be flatter than its population.",
        c="In the widget, who had the low IPUIs? What would they get from a wider pool?",
    ),
    4: multiple_choice(
        "a",
        a="No pool can take twenty items below 0.263, but this one can carry five more.",
        b="At 0.99 there is 1% left to gain from the pool. And see the floor in the SE chart.",
        c="That would help a few strong examinees. Could it move the mean SE by a tenth?",
    ),
}
