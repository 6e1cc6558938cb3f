from catlab.efficiency import relative_efficiency
from catlab.exercises.checking import Key, multiple_choice
from catlab.pool import ItemPool

_SHORT, _LONG = ItemPool(b=[-1, 0, 1], D=1.7), ItemPool(b=[0.5, 1, 1, 1.5, 2], D=1.7)

KEYS = {
    1: Key(
        lambda: (0.25 / 0.20) ** 2,
        why="The old form would need 62 or 63 items to match. A small gain in SE is a large one "
        "in items.",
        hint="Turn each SE into information first: I = 1 / SE².",
        mistakes={
            "That is a ratio of SEs. Information is 1 / SE², so square it.": lambda: 1.25,
            "That is the old form against the new. Turn it over.": lambda: 0.64,
            "That is a ratio of SEs, and the better form should come out above 1.": lambda: 0.8,
        },
    ),
    2: Key(
        lambda test, rival, theta: len(test) / relative_efficiency(test, rival, theta),
        cases=[(_SHORT, _LONG, 1.0), (_LONG, _SHORT, -0.5)],
        why="Half the efficiency means twice the items.",
        hint="Find the information per item of test. How many of those make up the rival's total?",
        mistakes={
            "A less efficient test needs more items, so divide by the ratio.": (
                lambda test, rival, theta: len(test) * relative_efficiency(test, rival, theta)
            ),
            "That is the factor by which test must grow. Multiply by its length.": (
                lambda test, rival, theta: relative_efficiency(rival, test, theta)
            ),
            "It is test that grows, so start from its length, not the rival's.": (
                lambda test, rival, theta: len(rival) / relative_efficiency(test, rival, theta)
            ),
        },
    ),
    3: multiple_choice(
        "b",
        a="The difference in information stays. Does the ratio? Try 2 / 4, then add 6 to both.",
        b="Shared items dilute the difference. The crossing points stay where they were.",
        c="The two tests now have half their items in common. Are they more alike, or less?",
    ),
    4: multiple_choice(
        "a",
        a="Test 1 is far ahead at 2.5, but on the strength of one item. Write more hard items.",
        b="Its peak is near the middle of the scale. Where is the decision made?",
        c="The ratio says only that it beats Test 2. Look at the table of SEs.",
    ),
}
