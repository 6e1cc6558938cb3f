from itertools import combinations

from catlab.exercises.checking import Key, multiple_choice
from catlab.exercises.keys.common import span

_INFORMATION = {1: 0.31, 2: 0.92, 3: 0.74, 4: 0.63, 5: 0.15, 6: 0.48}
_SECONDS = {1: 50, 2: 80, 3: 50, 4: 45, 5: 20, 6: 40}


def _best(*, seconds: int = 150, enemies: bool = True, holds_first: bool = True) -> float:
    return max(
        sum(_INFORMATION[item] for item in test)
        for test in combinations(_INFORMATION, 3)
        if sum(_SECONDS[item] for item in test) <= seconds
        and not (enemies and {3, 4} <= set(test))
        and (1 in test or not holds_first)
    )


KEYS = {
    1: Key(
        lambda eligible, used, limit: limit * eligible / used,
        draw={"eligible": span(120, 170, 5), "used": span(61, 90, 1), "limit": [0.2, 0.25, 0.3]},
        share=True,
        why="When the item is eligible, it is given at the rate used / eligible. The probability "
        "times that rate must equal the cap.",
        hint="First find how often the item is given when it is eligible. Divide the cap by that.",
        mistakes={
            "That is how often the item is given when it is eligible. Divide the cap by it.": (
                lambda eligible, used, limit: used / eligible
            ),
            "You multiplied the cap by the rate at which the item is given. Divide instead.": (
                lambda eligible, used, limit: limit * used / eligible
            ),
            "Count only the examinees for whom the item was eligible, and not all 200.": (
                lambda eligible, used, limit: limit * 200 / used
            ),
        },
    ),
    2: Key(
        lambda: _best(),
        why="The shadow test is Items 1, 3 and 6. The most informative item, Item 2, would leave "
        "time only for Item 5.",
        hint="Which pairs of Items 2 to 6 need at most 100 seconds, and are not enemy items?",
        mistakes={
            "That test takes the most informative item first. Another valid test has a higher "
            "total.": lambda: _INFORMATION[1] + _INFORMATION[2] + _INFORMATION[5],
            "Items 3 and 4 are enemy items.": lambda: _best(enemies=False),
            "That test needs more than 150 seconds. Count the time of Item 1 too.": (
                lambda: _best(seconds=200)
            ),
            "A shadow test must contain the items already given.": lambda: _best(holds_first=False),
            "You found the right items. Add the information of Item 1, which is in the shadow test "
            "too.": lambda: _best() - _INFORMATION[1],
        },
    ),
    3: multiple_choice(
        "b",
        a="Do related answers tell us more about ability than independent answers, or less?",
        b="Related answers partly repeat each other, but the model counts each one in full.",
        c="The item sets decide which items are given. Do they change the model that scores them?",
    ),
    4: multiple_choice(
        "c",
        a="IPUI is calculated at the interim estimates, so it needs no true abilities.",
        b="The mean IPUI of many examinees can compare pools. How did she choose this pool?",
        c="The winner was chosen partly for its Monte Carlo error. Test it on fresh examinees.",
    ),
}
