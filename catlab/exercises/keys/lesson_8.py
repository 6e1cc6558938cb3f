import numpy as np

from catlab.exercises.checking import Key, multiple_choice

_EFFICIENCY = np.array(
    [[1, 1, 0.9, 0.9], [1, 0.9, 0.6, 0.2], [1, 0.5, 0.3, 0.1], [1, 1, 0.7, 0.4], [1, 0.7, 0.5, 0.5]]
)

KEYS = {
    1: Key(
        lambda: 2 * 0.809 - 0.926,
        why="The mean so far always lags behind: the newest items are worse than it admits.",
        hint="0.809 is the mean of 200 items, and the first 100 of them average 0.926.",
        mistakes={
            "That is the fall in the mean. What must the new items average to cause it?": (
                lambda: 0.926 - 0.809
            ),
            "0.809 already includes the first 100. Take them out of it.": (
                lambda: (0.926 + 0.809) / 2
            ),
        },
    ),
    2: Key(
        lambda steps, length, floor: np.mean(steps[:, :length].mean(axis=1) < floor),
        cases=[(_EFFICIENCY, 3, 0.8), (_EFFICIENCY, 2, 0.8), (_EFFICIENCY, 3, 0.65)],
        why="This is the figure to report beside the mean. Try it on our efficiency matrix.",
        hint="Slice the first `length` columns, average each row, and compare with the floor.",
        mistakes={
            "That looks at the last item alone. IPUI is the mean of all so far.": (
                lambda steps, length, floor: np.mean(steps[:, length - 1] < floor)
            ),
            "That is a share of items. Average each person's items first.": (
                lambda steps, length, floor: np.mean(steps[:, :length] < floor)
            ),
            "That uses the whole test. Keep the first `length` items.": (
                lambda steps, length, floor: np.mean(steps.mean(axis=1) < floor)
            ),
        },
    ),
    3: multiple_choice(
        "c",
        a="They are the same 400 items. At which estimate does the SE judge them?",
        b="ML maximizes a product over the items. Does a product depend on their order?",
        c="A test that uses the whole pool is not adaptive at all. Only the interim estimates, "
        "and with them IPUI, can differ.",
    ),
    4: multiple_choice(
        "b",
        a="IPUI is a rate per item. Look up the SE at 20 and at 70 items.",
        b="Both halves matter: better scores now, and a sign of where to write items next.",
        c="Set the widget to 70. Has everyone lost 0.03, or have a few lost much more?",
    ),
}
