"""What a design needs from any part of a bank, and the nearest parts that have it."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from catlab._support import validate
from catlab._support.arrays import Bools, Floats, Ints
from catlab._support.validate import Shortage
from catlab.design.design import A_DESIGN, Design
from catlab.design.sets import ItemSets, set_column
from catlab.design.shadow import ShadowTest
from catlab.engine.simulate import require_supply
from catlab.items.pool import A_POOL, ItemPool

_MOST_ROWS = 200  # of a blueprint, to balance
_NODES = 2000  # the solver's limit; unlike a time, it is the same on every machine
_SLACK = 0.85  # a cap that can only just hold is hard to calibrate


class Needs:
    """A `pool` and a `design`, as seen by a `user` that takes parts of the pool."""

    def __init__(self, pool: ItemPool, design: Design, user: str) -> None:
        self.pool, self.design = A_POOL("pool", pool), A_DESIGN("design", design)
        self.rule, named = design.content_rule, design.select.preassembled
        if named is not None and named.whole:
            raise ValueError(
                f"{user} is for adaptive tests. This design names every item that it gives, so "
                "the rest of a pool makes no difference. Use an adaptive rule such as "
                "cl.MaxInformation(), or choose items with cl.assemble_form or cl.assemble_panel."
            )
        self._starts = len(design.start) if isinstance(design.start, tuple) else 1
        require_supply(pool, design, self._starts)
        #: The items that the selection rule names.
        self.named: list[Any] = [] if named is None else list(named.items)
        #: A column of passages that the design does not use, or None.
        self.passages = None if (self.rule.set_of(pool) >= 0).any() else set_column(pool)
        groups = [self.rule.together(pool)]
        if self.passages is not None:
            groups.append(ShadowTest(sets=ItemSets(self.passages)).together(pool))
        #: For each item, the number of the unit with which it comes and goes.
        self.units = _joined(groups)
        self.sizes = np.bincount(self.units)
        stop = design.stop
        reached = self.rule.per_area(pool, stop.max_items or len(pool))
        #: The fewest items in each area: what the shortest test takes, or one if any test does.
        self._per_test = {area: min(n, 1) for area, n in reached.items()}
        self._per_test |= self.rule.per_area(pool, stop.shortest)
        limits = getattr(self.rule, "limits", None)
        self._blueprint = limits(pool, design.stop.shortest) if limits else None

    @property
    def notes(self) -> list[str]:
        if self.passages is None:
            return []
        return [
            f"The column {self.passages!r} looks like passages, so each was kept whole. The design "
            "has no sets, so these tests gave their items separately. To give them together, use "
            f"content=cl.ShadowTest(sets=cl.ItemSets({self.passages!r}))."
        ]

    @property
    def is_slow(self) -> bool:
        """Whether a simulation costs too much to be repeated often."""
        return self.design.exposure_cap < 1 or self.rule.effort > 1

    def part(self, chosen: Bools) -> ItemPool:
        return self.rule.subset(self.pool, chosen)

    def design_for(self, part: ItemPool) -> Design:
        """The design, without what names items outside this `part`. It may raise `Shortage`."""
        design = self.design
        try:
            if design.content is not None:
                design = design.replace(content=self.rule.within(self.pool, part))
            for area, least in self._per_test.items():  # equal shares would pass over a lost area
                validate.supply(int((part.areas == area).sum()), least, 1, f"the area {area!r}")
            require_supply(part, design, self._starts)
        except ValueError as error:  # the whole pool passed, so this part lacks something
            raise Shortage(str(error)) from None
        return design

    def can_run(self, chosen: Bools) -> bool:
        try:
            self.design_for(self.part(chosen))
        except Shortage:
            return False
        return True

    def cells(self) -> Ints:
        """Kinds of item that the design tells apart; not so many that most tests skip a kind."""
        frame = self.pool.to_frame().rename(columns=lambda name: str(name).lower())
        counted = {name.lower() for name in self.rule.counted} & set(frame)
        cells = np.zeros(len(frame), dtype=np.intp)
        if self._blueprint is None:
            return pd.factorize(self.pool.areas)[0] if "content" in counted else cells
        for name in sorted(counted, key=lambda name: (name != "content", name)):
            codes = pd.factorize(frame.loc[:, [name]].iloc[:, 0], use_na_sentinel=False)[0]
            finer = pd.factorize(cells * len(frame) + codes)[0]
            if finer.max() < self.design.stop.shortest:
                cells = finer
        return cells

    def tallies(self) -> Floats:
        """Row × item: what each item adds to the blueprint's counts and sums."""
        size = len(self.pool)
        if self._blueprint is None:
            return np.zeros((0, size))
        weights, sets = self._blueprint.weights, self.rule.set_of(self.pool)
        # Least first, then the largest. A row with negative weights ties items to each other.
        order = np.lexsort((-np.count_nonzero(weights, axis=1), self._blueprint.least <= 0))
        weights = weights[order[(weights >= 0).all(axis=1)[order]][:_MOST_ROWS]]
        rows, members = weights[:, :size].astype(float), sets[sets >= 0]
        rows[:, sets >= 0] += weights[:, size + members] / np.bincount(members)[members]
        return rows

    def nearest(self, wish: Floats, size: int | None = None, fixed: Bools | None = None) -> Bools:
        """Part × unit: the disjoint parts with the greatest total `wish` that can run the design.

        With a `size`, one part has that many items or as few less as can be, and holds the `fixed`
        units. Otherwise every unit is in a part. If there is no way, no unit is in any.
        """
        from scipy.optimize import milp

        parts, units = wish.shape
        for matrix, least, most, whole in self._conditions():
            extra = matrix.shape[1] - units
            choice = sparse.eye_array(units, units + extra)
            rows: list[tuple[Any, Any, Any]] = [
                (sparse.block_diag([matrix] * parts), np.tile(least, parts), np.tile(most, parts))
            ]
            if size is None:
                rows.append((sparse.hstack([choice] * parts), 1, 1))
            else:  # one more item outweighs any wish
                rows.append(((self.sizes @ choice)[None], 0, size))
            value = wish + (0 if size is None else 2 * np.abs(wish).max() * self.sizes * size)
            result = milp(
                -np.pad(value, ((0, 0), (0, extra))).ravel(),
                integrality=np.tile(np.r_[np.ones(units), whole], parts),
                bounds=(0 if fixed is None else np.r_[fixed, np.zeros(extra)], 1),
                constraints=rows,
                options={"node_limit": _NODES, "mip_rel_gap": 0.02 / (size or 1) ** 1.5},
            )
            if result.x is not None:
                return result.x.reshape(parts, -1)[:, :units] > 0.5
        return np.zeros(wish.shape, dtype=bool)

    def is_met(self, chosen: Bools) -> bool:
        """Whether these items are sure to be enough, with no need of the solver."""
        if self._blueprint is not None:
            return False
        rows, least = self._areas(self.design.stop.max_items or self.design.stop.shortest)
        return bool((rows @ chosen >= least).all())

    def _conditions(self) -> Iterator[tuple[Any, Floats, Floats, Floats]]:
        """Rows over the units and further variables, and which of those are whole numbers.

        The conditions that leave room to spare come first.
        """
        stop, cap = self.design.stop, self.design.exposure_cap
        if self._blueprint is None:
            for length in dict.fromkeys([stop.max_items or stop.shortest, stop.shortest]):
                rows, least = self._areas(length)
                yield (
                    sparse.csr_array(rows @ self._membership()),
                    least,
                    least + np.inf,
                    np.zeros(0),
                )
            return
        # A part must hold a whole test and, under a cap, exposures that meet the rows on average.
        matrix, least, most = self._blueprint.constraint()
        size, columns = len(self.pool), matrix.shape[1]
        link = sparse.vstack([matrix, sparse.eye_array(size, columns)])
        nothing = sparse.csr_array((len(least), len(self.sizes)))
        supply = sparse.vstack([nothing, -self._membership()])
        for caps in [[1.0]] if cap == 1 else [[1.0, _SLACK * cap], [1.0, cap]]:
            tests = sparse.block_diag([link] * len(caps))
            yield (
                sparse.hstack([sparse.vstack([x * supply for x in caps]), tests]),
                np.tile(np.r_[least, np.full(size, -np.inf)], len(caps)),
                np.tile(np.r_[most, np.zeros(size)], len(caps)),
                np.repeat(np.equal(caps, 1), columns),
            )

    def _areas(self, length: int) -> tuple[Floats, Floats]:
        """Row × item, and the fewest items in each row that tests of this length need."""
        usable = np.isin(np.arange(len(self.pool)), self.rule.usable(self.pool))
        taken = self._per_test | self.rule.per_area(self.pool, length)
        rows = np.array([usable, *(self.pool.areas == area for area in taken)], dtype=float)
        least = np.ceil(np.array([length, *taken.values()]) / self.design.exposure_cap - 1e-9)
        return rows, np.minimum(least, rows.sum(axis=1))

    def _membership(self) -> Any:
        items = np.arange(len(self.units))
        return sparse.csr_array((np.ones(len(items)), (items, self.units)))


def _joined(groupings: list[Ints]) -> Ints:
    """Numbers from 0 that are equal for items which any of the groupings puts together."""
    units = np.arange(len(groupings[0]))
    while True:
        before = units
        for groups in groupings:
            units = pd.Series(units).groupby(groups).transform("min").to_numpy()
        if (units == before).all():
            return pd.factorize(units)[0]
