import pandas as pd

from catlab.exercises.checking import Key, multiple_choice

_PEOPLE = pd.DataFrame(
    {
        "theta": [0.2, 2.6, 3.4, 1.1, 2.1],
        "estimate": [0.5, 2.2, 3.9, 0.8, 2.4],
        "se": [0.28, 0.36, 0.62, 0.29, 0.33],
        "ipui": [0.99, 0.62, 0.35, 0.97, 0.78],
    }
)

KEYS = {
    1: Key(
        lambda: 0.274 / 100,
        why="So the examinees settle the second decimal. The pool's draw does not.",
        hint="The error of a mean is the SD divided by the square root of the sample size.",
        mistakes={
            "Divide by the square root of 10,000.": lambda: 0.274 / 10_000,
            "That uses the variance where the SD belongs.": lambda: 0.274**2 / 100,
            "That is the spread between people. A mean of 10,000 is far steadier.": lambda: 0.274,
        },
        tolerance=0.00005,
    ),
    2: Key(
        lambda people, floor: people["theta"][people["ipui"] < floor].mean(),
        cases=[(_PEOPLE, 0.8), (_PEOPLE, 0.7)],
        why="Try it on example.examinees. It points to the part of the scale that needs items.",
        hint='Select the rows with people["ipui"] < floor, and average their "theta".',
        mistakes={
            'That is their mean estimate. The true ability is "theta".': (
                lambda people, floor: people["estimate"][people["ipui"] < floor].mean()
            ),
            "Those are the people who were served well.": (
                lambda people, floor: people["theta"][people["ipui"] >= floor].mean()
            ),
            "That is how many they are. We want their mean ability.": (
                lambda people, floor: (people["ipui"] < floor).mean()
            ),
        },
    ),
    3: multiple_choice(
        "a",
        a="Items help where demand outruns supply, which need not be where most people are.",
        b="Everyone starts there, but needs only one item there, and the pool has plenty.",
        c="People near 1.5 are already served fairly well. Who has the lowest IPUI?",
    ),
    4: multiple_choice(
        "b",
        a="Nothing in the 1PL or the design tells up from down. What in the study is lopsided?",
        b="The gap is about one SD between pools. Another draw could reverse it.",
        c="The Monte Carlo error already allows for that, and it is a tenth of the gap.",
    ),
}
