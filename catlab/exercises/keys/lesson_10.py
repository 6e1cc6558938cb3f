import numpy as np
import pandas as pd

from catlab.exercises.checking import Key, multiple_choice
from catlab.exercises.keys.common import NO_D, worth

_GAPS = np.array([2.0, 1.0, 0.0])
_STEPS = pd.DataFrame(
    {
        "area": ["arithmetic", "algebra", "arithmetic", "algebra", "arithmetic", "algebra"],
        "estimate_before": [0.0, 1.2, 1.9, 0.8, 1.1, 1.3],
        "estimate": [1.2, 1.9, 0.8, 1.1, 1.3, 0.4],
        "ipui": [0.85, 0.70, 0.06, 0.90, 0.22, 0.55],
    }
)

KEYS = {
    1: Key(
        lambda: worth(1.7 * _GAPS).mean(),
        why="A third of her test is nearly wasted, and no amount of trigonometry can mend that.",
        hint="Find 4 P (1 − P) for gaps of 2, 1 and 0, and average the three.",
        mistakes={
            NO_D: lambda: worth(_GAPS).mean(),
            "That is the efficiency of the average item. Average the efficiencies.": (
                lambda: worth(1.7)
            ),
        },
    ),
    2: Key(
        lambda s, area, above: s["ipui"][
            (s["area"] == area) & (s["estimate_before"] > above)
        ].mean(),
        cases=[(_STEPS, "arithmetic", 1.0), (_STEPS, "algebra", 0.5)],
        why="That is one stretch of one line in the chart of requests.",
        hint="Combine two conditions with &, each in brackets, then average the ipui column.",
        mistakes={
            "That uses the estimate after the item. The request was made before it.": (
                lambda s, area, above: s["ipui"][
                    (s["area"] == area) & (s["estimate"] > above)
                ].mean()
            ),
            "That mixes the areas.": (
                lambda s, area, above: s["ipui"][s["estimate_before"] > above].mean()
            ),
            "That is the whole area, at any estimate.": (
                lambda s, area, above: s["ipui"][s["area"] == area].mean()
            ),
        },
    ),
    3: multiple_choice(
        "b",
        a="A third of the choice, but also only a third of the test to fill from it.",
        b="Balancing is cheap in itself. It is costly when area and difficulty go together.",
        c="A rule can only take options away from MFI. Could that improve the fit of an item?",
    ),
    4: multiple_choice(
        "a",
        a="What a score means comes first. Keep the balance, and repair the pool.",
        b="Think of which areas a student of ability −1.5 would be asked about.",
        c="All three plans give 15 items. What differs is what those items are about.",
    ),
}
