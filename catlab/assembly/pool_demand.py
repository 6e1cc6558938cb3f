"""A quick model of what any part of a bank is worth to a design, fitted to one simulation.

A run shows how often a step at each ability takes the best item there, the second best, and so
on. That is the *demand*. Other items are then valued as if the demand stayed the same::

    worth = Σ over abilities and ranks of demand(ability, rank) · merit of the item of that rank
"""

from __future__ import annotations

import numpy as np

from catlab._support.arrays import Bools, Floats, Ints
from catlab.design.optimum import Optimum
from catlab.items.pool import ItemPool
from catlab.results.run import Run

_BATCHES = 120  # a large pool is filled in this many steps, not item by item


class Demand:
    """The worth of any choice from a `pool`. Items stand in for each other within their `cells`.

    An item's merit is its IPUI under the `optimum` or, without one, its information.
    """

    def __init__(self, pool: ItemPool, cells: Ints, grid: Floats, optimum: Optimum | None) -> None:
        self._pool, self._cells, self._grid, self._optimum = pool, cells, grid, optimum
        merit, everything = pool.information(grid), np.arange(len(pool))
        if optimum is not None:
            merit = np.array(
                [
                    optimum.ratio(pool, everything, np.full(len(pool), theta), told)
                    for theta, told in zip(grid, merit, strict=True)
                ]
            )
        # Rounded, so that the last digits of one machine's exp() do not settle a tie.
        merit = (merit / merit.max()).round(9)
        self._members = [np.flatnonzero(cells == cell) for cell in range(cells.max() + 1)]
        #: For each cell, ability × rank: the items from the best down, and each one's lead.
        self._ranked, self._leads = [], []
        for items in self._members:
            order = np.argsort(-merit[:, items], axis=1, kind="stable")
            self._ranked.append(items[order])
            self._leads.append(-np.diff(np.take_along_axis(merit, items[order], 1), append=0))
        self._demand = [np.zeros((len(grid), len(items) + 1)) for items in self._members]

    def learn(self, run: Run, share: float = 1.0) -> None:
        """Give this `share` of the demand to what a `run` of some of the items shows."""
        places, people, steps = self._pool.positions(run.pool.ids), run.examinees, run.steps
        item, length = places[run.item_positions], people["length"].to_numpy()
        if self._optimum is not None:
            weight = self._optimum.weight(steps["position"].to_numpy()) / length.repeat(length)
        else:  # what a unit of information takes off an SE; hopeless cases must not outvote all
            se = people["se"].clip(upper=3 * people["se"].median()).fillna(0).to_numpy()
            weight = (se**3 * np.sqrt(length)).repeat(length)
        grid, had = self._grid, np.isin(np.arange(len(self._pool)), places)
        point = np.searchsorted((grid[1:] + grid[:-1]) / 2, steps["estimate_before"])
        width = max(0.5, 8 / np.sqrt(len(run)))  # in grid points; few examinees leave gaps
        blur = np.exp(-0.5 * (np.subtract.outer(*[np.arange(len(grid))] * 2) / width) ** 2)
        rank = np.zeros((len(grid), len(self._pool)), dtype=np.intp)
        for cell, (ranked, demand) in enumerate(zip(self._ranked, self._demand, strict=True)):
            np.put_along_axis(rank, ranked, had[ranked].cumsum(axis=1) - 1, axis=1)
            own, seen = self._cells[item] == cell, np.zeros(demand.shape)
            np.add.at(seen, (point[own], rank[point[own], item[own]]), weight[own] / weight.sum())
            # A deep rank is never wanted more than a shallow one.
            seen = -np.sort(-(blur / blur.sum(axis=0)) @ seen, axis=1)
            seen += 1e-4 * seen[:, :1] / np.arange(1, seen.shape[1] + 1)  # spares go where needed
            demand += share * (seen - demand)

    def worth(self, chosen: Bools) -> float:
        total = 0.0
        for ranked, leads, demand in zip(self._ranked, self._leads, self._demand, strict=True):
            met = demand.cumsum(axis=1) - demand
            total += (np.take_along_axis(met, chosen[ranked].cumsum(axis=1), 1) * leads).sum()
        return round(total, 12)

    def gains(self, chosen: Bools, cell: int) -> Floats:
        """What each item of a `cell` would add to the worth, if it joined the `chosen`."""
        ranked, demand = self._ranked[cell], self._demand[cell]
        ahead = chosen[ranked].cumsum(axis=1)
        ahead += np.arange(len(demand))[:, None] * demand.shape[1]
        gain = (demand.take(ahead) * self._leads[cell])[:, ::-1].cumsum(axis=1)[:, ::-1]
        return np.bincount(ranked.ravel(), gain.ravel())[self._members[cell]].astype(float)

    def stakes(self, chosen: Bools, units: Ints) -> Floats:
        """For each of the `units`, the mean of its items' `gains`."""
        gain = np.zeros(len(units))
        for cell, items in enumerate(self._members):
            gain[items] = self.gains(chosen, cell)
        return (np.bincount(units, gain) / np.bincount(units)).round(14)

    def filled(self, chosen: Bools, units: Ints, size: int) -> Bools:
        """The `chosen` items and the `units` that add most, up to `size` items."""
        chosen, sizes, gain = chosen.copy(), np.bincount(units), np.zeros(len(units))
        changed = np.arange(len(self._members))
        while True:
            for cell in changed.tolist():
                gain[self._members[cell]] = self.gains(chosen, cell)
            each, room = (np.bincount(units, gain) / sizes).round(14), size - chosen.sum()
            fits = np.flatnonzero((np.bincount(units, chosen) == 0) & (sizes <= room))
            if not fits.size:
                return chosen
            best = fits[np.argsort(-each[fits], kind="stable")[: -(-size // _BATCHES)]]
            added = np.isin(units, best[sizes[best].cumsum() <= room])
            chosen, changed = chosen | added, np.unique(self._cells[added])

    def improved(
        self,
        chosen: Bools,
        fixed: Bools,
        units: Ints,
        size: int,
        tries: int,
        rng: np.random.Generator,
    ) -> Bools:
        """Put back a few units that are not `fixed`, fill up again, and keep what is worth more."""
        chosen = self.filled(chosen, units, size)
        worth = self.worth(chosen)
        for _ in range(tries):
            free = np.unique(units[chosen & ~fixed])
            out = rng.permutation(free)[: max(2, len(free) // 12)]
            other = self.filled(chosen & ~np.isin(units, out), units, size)
            if (found := self.worth(other)) > worth:
                chosen, worth = other, found
        return chosen
