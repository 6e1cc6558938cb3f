"""What a form, or every path through a panel, must contain."""

import warnings
from typing import Any

import numpy as np

from catlab._support import validate
from catlab._support.arrays import Bools, Floats
from catlab.design.content import Content, KingsburyZara
from catlab.design.sets import set_column
from catlab.design.shadow import ShadowTest
from catlab.design.stopping import Stop
from catlab.items.pool import ItemPool

MOST_LENGTH = 500


class Requirements:
    """A blueprint's rows for one test, over its choices: the pool's items, and then its sets."""

    def __init__(self, pool: ItemPool, length: int, blueprint: Any, enemies: Any) -> None:
        validate.supply(len(pool), length, 1.0, "the pool")
        self.pool, self._length = pool, length
        self.rule = _as_shadow_test(blueprint, enemies, pool, length)
        if self.rule.sets is None and (column := set_column(pool)):
            warnings.warn(
                f"The pool's column {column!r} seems to name passages, but the items are being "
                "chosen one by one. To keep each passage's items together, give "
                f"blueprint=cl.ShadowTest(sets=cl.ItemSets({column!r})).",
                stacklevel=4,  # the user's line, past the assembler and its decorator
            )
        limits = self.rule.limits(pool, length)
        self.matrix, self.least, self.most = limits.constraint()
        self.choices, self._sizes = limits.columns, limits.sets
        sets = self.rule.set_of(pool)
        #: Equal for a set's items and the set's own choice. Any other item has its own number.
        self.groups = np.arange(self.choices)
        self.groups[: len(pool)][sets >= 0] = len(pool) + sets[sets >= 0]

    def by_choice(self, values: Floats) -> Floats:
        """Rows of `values` by item, with 0 for each set."""
        return np.pad(values, [(0, 0), (0, self.choices - len(self.pool))])

    def delivered(self, chosen: Bools) -> list[Any]:
        """The ids of the `chosen` items: easy ones first, as far as sets and `order` allow."""
        places = np.flatnonzero(chosen[: len(self.pool)])
        places = places[np.argsort(self.pool.b[places], kind="stable")]
        return self.pool.ids[self.rule.arranged(self.pool, places)].tolist()

    def sets_in(self, length: int) -> tuple[int, int]:
        """The fewest and the most sets that can fill a module of this `length`."""
        if self._sizes is None:
            return 0, 0
        set_of, least, most = self._sizes
        possible = np.zeros((length + 1, length + 1), dtype=bool)  # sets × items
        possible[0, : (set_of < 0).sum() + 1] = True
        supply = np.bincount(set_of[set_of >= 0], minlength=len(least))
        for low, high in zip(least.clip(1), np.minimum(most, supply).clip(0, length), strict=True):
            before = possible.copy()
            for size in range(low, high + 1):
                possible[1:, size:] |= before[:-1, :-size]
        counts = np.flatnonzero(possible[:, length])
        if not counts.size:
            raise validate.Shortage(
                f"A module of {length} items cannot be filled with sets that give {least.min()} to "
                f"{most.max()} items each, and a set must lie within one module. Change lengths, "
                "or the number of items that a set gives."
            )
        return int(counts[0]), int(counts[-1])

    def explain(self) -> None:
        """Name the rows in conflict, if not even one test can meet them."""
        self.rule.check(self.pool, Stop(max_items=self._length))


def _as_shadow_test(blueprint: Any, enemies: Any, pool: ItemPool, length: int) -> ShadowTest:
    if isinstance(blueprint, KingsburyZara):  # it states its needs by area, not as rows
        blueprint = _area_rows(blueprint, pool, length)
    return ShadowTest(() if blueprint is None else blueprint, enemies)


def _area_rows(balance: Content, pool: ItemPool, length: int) -> list[dict[str, Any]]:
    balance.check(pool, Stop(max_items=length))
    return [
        {"attribute": "content", "value": area, "least": count, "most": count}
        for area, count in balance.per_area(pool, length).items()
    ]
