"""Dealing a pool's items into parts whose totals agree, on everything that makes them parallel."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import combinations

import numpy as np
import pandas as pd

from catlab._support.arrays import Floats, Ints
from catlab.assembly.pool_needs import Needs
from catlab.results.run import Run

#: How deep tests reach into a pool, in test lengths, and the weight of each depth.
_DEPTHS = {0.15: 0.2, 0.4: 0.4, 1.0: 1.0, 2.5: 0.5}
_TOTAL = 1.5  # the weight of the total information
_FIRM = 1.0  # the weight of a count that single items can always even out
_LOOKED_AT, _SWAPS = 200, 4000


def features(needs: Needs, run: Run, grid: Floats, parts: int) -> Floats:
    """Unit × feature. Each is scaled so that a gap between two parts is about a relative one.

    A `run` of the whole pool shows how many items of each kind a test takes.
    """
    pool, cells, sets = needs.pool, needs.cells(), needs.rule.set_of(needs.pool)
    told, spread = pool.information(grid), parts / needs.design.exposure_cap
    taken = np.bincount(cells, run.items["exposure"])
    rows = [_TOTAL * told / told.sum(axis=1, keepdims=True).clip(1e-300)]
    rows += _of_the_best(told, cells, taken * spread, parts)
    if (used := sets[run.item_positions]).max() >= 0:  # a test takes the best few sets, too
        visits = len(set(zip(run.steps["examinee"][used >= 0], used[used >= 0], strict=True)))
        each, members = round((used >= 0).sum() / visits), pd.Series(sets).groupby(sets).indices
        members.pop(-1, None)
        merit = np.array([np.sort(told[:, x])[:, -each:].sum(axis=1) for x in members.values()]).T
        first = [x[0] for x in members.values()]
        wanted = np.array([visits / len(run) * spread])
        for by_set in _of_the_best(merit, np.zeros(len(first), dtype=np.intp), wanted, parts):
            rows.append(np.zeros(told.shape))
            rows[-1][:, first] = by_set
    by_item = pd.DataFrame(parts * np.vstack([*rows, _counts(needs, parts)]).T)
    return by_item.groupby(needs.units).sum().to_numpy()


def _of_the_best(told: Floats, cells: Ints, taken: Floats, parts: int) -> list[Floats]:
    """Equal total information is not enough, since a test takes only the best n at its ability.

    Their information is n · t + Σ (I − t)₊, where t is that of the last one `taken`. So parts with
    the same sums of (I − t)₊ measure alike.
    """
    rows, typical = [], np.exp(-0.5 * np.linspace(-1.5, 1.5, len(told)) ** 2)[:, None]
    for depth, weight in _DEPTHS.items():
        last, best = np.full(told.shape, np.inf), np.zeros((len(told), 1))
        for cell in np.flatnonzero(taken):
            own = cells == cell
            ranked = -np.sort(-told[:, own], axis=1)[:, : max(round(depth * taken[cell]), parts)]
            last[:, own] = ranked[:, -1:]
            best += ranked.sum(axis=1, keepdims=True)
        rows.append(weight * typical * (told - last).clip(0) / best.clip(1e-300))
    return rows


def _counts(needs: Needs, parts: int) -> Floats:
    """Row × item: all items, each area, and what the blueprint counts."""
    size, kinds = len(needs.pool), pd.factorize(needs.pool.areas)[0]
    areas = np.vstack([np.ones(size), kinds == np.arange(kinds.max() + 1)[:, None]])
    tallies = np.vstack([areas, needs.tallies()])
    totals = np.abs(tallies).sum(axis=1, keepdims=True).clip(1e-300)
    # Counts are whole, so a rare kind cannot be shared closely, and must not outweigh the rest.
    holders = np.count_nonzero(tallies, axis=1, keepdims=True)
    counts = 0.5 * tallies / totals * np.sqrt(holders / size)
    if (needs.sizes == 1).sum() > size / 2:
        counts[: len(areas)] = _FIRM * areas / parts
    return counts


def dealt(needs: Needs, parts: int, rng: np.random.Generator) -> Ints:
    """A first part for each unit: in turn within each area, from the largest units down."""
    first = np.unique(needs.units, return_index=True)[1]
    area = pd.factorize(needs.pool.areas)[0][first]
    order = np.lexsort((rng.random(len(first)), -needs.sizes, area))
    return np.argsort(order) % parts


def imbalance(values: Floats, part: Ints, parts: int) -> float:
    sums = (part == np.arange(parts)[:, None]) @ values
    return round(float(((sums - sums.mean(axis=0)) ** 2).sum()), 12)


def balanced(values: Floats, part: Ints, parts: int, rng: np.random.Generator) -> Ints:
    """Make the best swap or move between two parts, again and again, until none helps."""
    part, values = part.copy(), np.vstack([values, np.zeros(values.shape[1])])
    sums = (part == np.arange(parts)[:, None]) @ values[:-1]
    pairs, idle = list(combinations(range(parts), 2)), 0
    patience = len(pairs) if len(part) <= _LOOKED_AT * parts else max(len(pairs), 10)
    for turn in range(_SWAPS):
        if turn % len(pairs) == 0:
            order = rng.permutation(len(pairs))
        one, other = pairs[order[turn % len(pairs)]]
        # The last row is no unit at all. To swap with it is to move.
        ours, theirs = (
            np.r_[rng.permutation(np.flatnonzero(part == x))[:_LOOKED_AT], len(part)]
            for x in (one, other)
        )
        x, y, gap = values[ours], values[theirs], sums[one] - sums[other]
        change = ((x - gap) * x).sum(axis=1)[:, None] + ((y + gap) * y).sum(axis=1) - 2 * x @ y.T
        change[0, -1] += np.inf if len(ours) == 2 else 0  # no part is left empty
        change[-1, 0] += np.inf if len(theirs) == 2 else 0
        # Rounded, so that the last digits of one machine's sums do not settle a tie.
        i, j = np.unravel_index(change.round(11).argmin(), change.shape)
        idle = 0 if change[i, j] < -1e-9 else idle + 1
        if idle >= patience:
            break
        if not idle:
            sums[one] += y[j] - x[i]
            sums[other] -= y[j] - x[i]
            for unit, to in ((ours[i], other), (theirs[j], one)):
                if unit < len(part):
                    part[unit] = to
    return part


def splits(needs: Needs, values: Floats, parts: int, rng: np.random.Generator) -> Iterator[Ints]:
    """Balanced splits, each from a new start or by shaking the best so far."""
    units = len(values)
    best, least = dealt(needs, parts, rng), np.inf
    for turn in range(int(np.clip(24_000 / (units * parts), 1, 300))):
        start = best.copy()
        if turn:
            shaken = rng.permutation(units)[: max(8, units // 10)]
            start[shaken] = rng.permutation(start[shaken])
        yield (found := balanced(values, start, parts, rng))
        if (loss := imbalance(values, found, parts)) < least:
            best, least = found, loss
