from typing import Any

import numpy as np

from catlab.batch import Batch
from catlab.design.custom import Choice
from catlab.design.selection import Offer
from catlab.exercises.checking import Key, multiple_choice
from catlab.pool import ItemPool


def _example() -> Choice:
    pool = ItemPool(b=[-1.5, -0.5, 0, 1], a=[1, 2, 0.6, 1.2], c=0.15, D=1.7)
    batch = Batch(pool, np.arange(3), 0, {})
    batch.update(np.array([-1.0, 0.2, 1.5]), 0.5)
    return Choice(batch, Offer(None, np.arange(4), 0))


def _gap(choice: Choice) -> Any:
    return choice.probability(choice.estimate) - 0.7


KEYS = {
    1: Key(
        lambda: 24,
        why="And that leaves no room to adapt: all 24 would have to be used equally.",
        hint="The area's exposures must add up to 6, and none may pass 0.25.",
        mistakes={
            "Divide by the cap: each item can carry only that much of the load.": lambda: 1.5,
            "Four items can fill one place in the test. There are six places.": lambda: 4,
        },
    ),
    2: Key(
        lambda choice: -np.abs(_gap(choice)),
        cases=[(_example(),)],
        why="Race it with cl.Rule(...). It ignores slopes, so expect it to lose to MFI on error.",
        hint="choice.probability(choice.estimate) is examinee × item. How far is it from 0.7?",
        mistakes={
            "The highest merit wins, so this picks the furthest item. Negate it.": (
                lambda choice: np.abs(_gap(choice))
            ),
            "Without abs, the hardest item always wins.": lambda choice: -_gap(choice),
            "Return every item's merit. The engine picks among those that are open.": (
                lambda choice: np.abs(_gap(choice)).argmin(axis=1)
            ),
        },
    ),
    3: multiple_choice(
        "c",
        a="Exposure is k times how often an item is wanted. Which of the two has changed?",
        b="Which items will these candidates be asking for?",
        c="Few wanted them in the calibration, so they were left unguarded.",
    ),
    4: multiple_choice(
        "b",
        a="Each race may have a 5% chance of a false winner. You ran forty.",
        b="New examinees and new answers cannot know which rule you picked.",
        c="With the same seed, that fits the rule ever more closely to this crowd's luck.",
    ),
}
