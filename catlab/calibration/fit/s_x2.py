"""S-X² (Orlando and Thissen, 2000), in its form for any number of scores (Kang and Chen, 2008).

It compares an item's observed and expected scores among people with the same total. Totals can be
compared only between people who answered the same items, so each form has tables of its own.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import accumulate

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from catlab._support.arrays import Floats, Ints
from catlab.calibration.fit.sample import Sample, ratio
from catlab.items.pool import ItemPool

COLUMNS = ("s_x2", "s_x2_df", "s_x2_p", "s_x2_rmsea", "s_x2_people")
#: A form needs this many people, and this share of the answers to at least one of its items.
FORM_PEOPLE, _FORM_SHARE = 50, 0.02
_LEAST_EXPECTED = 1.0


def s_x2(sample: Sample, estimated: bool) -> dict[str, Floats]:
    """`estimated` says that the items were fitted to these answers."""
    total, free, people = np.zeros((3, len(sample.pool)))
    chances = sample.by_item([np.exp(logs) for logs in sample.logs])
    for rows, items in _forms(sample):
        scores, curves = sample.scores[rows][:, items], [chances[item] for item in items]
        totals, weights = scores.sum(axis=1), _population(sample, rows)
        rests = _without_each(curves, weights[None])
        for item, own, curve, rest in zip(items, scores.T, curves, rests, strict=True):
            size, cells = _pearson(*_tables(own, totals, curve, rest))
            total[item] += size
            free[item] += cells
        people[items] += len(rows)
    # Parameters that were fitted to more people than these take up only a part of their freedom.
    df = free - estimated * _parameters(sample.pool) * ratio(people, sample.counts)
    total, df = np.where(df >= 1, [total, df], np.nan)
    rmsea = np.sqrt(ratio(np.maximum(total / df - 1, 0), people - 1))
    return dict(
        zip(COLUMNS, (total, df, chdtrc(df, total), rmsea, people.astype(int)), strict=True)
    )


def _parameters(pool: ItemPool) -> Ints:
    """A slope or an asymptote that many items share was set, as in the Rasch model."""
    count = pool.model.top.copy()
    for values, absent in ((pool.a, 0), (pool.c, 0), (pool.d, 1)):
        _, which, sharing = np.unique(values, return_inverse=True, return_counts=True)
        count += (values != absent) & (sharing[which] < max(len(pool) / 4, 3))
    return count


def _forms(sample: Sample) -> Iterator[tuple[Ints, Ints]]:
    """The people and the items of each set of items that many people answered, and no others."""
    patterns = np.packbits(sample.scores >= 0, axis=1)
    form = pd.factorize(np.array([row.tobytes() for row in patterns], dtype=object))[0]
    for common in np.flatnonzero(np.bincount(form) >= FORM_PEOPLE):
        rows = np.flatnonzero(form == common)
        items = np.flatnonzero(sample.scores[rows[0]] >= 0)
        if len(items) > 1 and len(rows) >= _FORM_SHARE * sample.counts[items].min():
            yield rows, items


def _population(sample: Sample, rows: Ints) -> Floats:
    """Weights on the grid for these people, who may be abler than the rest."""
    expected, nodes = sample.solution.expected, sample.solution.grid.nodes
    variance = expected.mean[rows].var() + expected.variance[rows].mean()
    return np.exp(-np.square(nodes - expected.mean[rows].mean()) / (2 * variance))


def _without_each(curves: Sequence[Floats], totals: Floats) -> Iterator[Floats]:
    """For each item in turn, total × node: `totals` with all the other items added.

    Each half of the items is added once for all of the other half, which saves most of the work.
    """
    if len(curves) == 1:
        yield totals
        return
    halves = curves[: len(curves) // 2], curves[len(curves) // 2 :]
    for own, others in (halves, halves[::-1]):
        more = totals
        for curve in others:
            more = _add_item(more, curve)
        yield from _without_each(own, more)


def _add_item(totals: Floats, curve: Floats) -> Floats:
    """A step of Lord and Wingersky's (1984) recursion."""
    more = np.zeros((len(totals) + len(curve) - 1, totals.shape[1]))
    for score, chance in enumerate(curve):
        more[score : score + len(totals)] += totals * chance
    return more


def _tables(own: Ints, totals: Ints, curve: Floats, rest: Floats) -> tuple[Floats, Floats]:
    """Observed and expected counts, total × score, without the lowest and the highest total."""
    joint = np.zeros((len(rest) + len(curve) - 1, len(curve)))
    for score, chances in enumerate(curve @ rest.T):
        joint[score : score + len(rest), score] = chances
    observed = np.bincount(totals * len(curve) + own, minlength=joint.size).reshape(joint.shape)
    people = observed.sum(axis=1, keepdims=True)
    expected = people * ratio(joint, joint.sum(axis=1, keepdims=True))
    used = 1 + np.flatnonzero(expected[1:-1].sum(axis=1) > 0)
    return observed[used].astype(float), expected[used]


def _pearson(observed: Floats, expected: Floats) -> tuple[float, int]:
    """X² and the number of free cells, once no cell expects less than one person."""
    total, free = 0.0, 0
    for seen, due in _merged_rows(observed.tolist(), expected.tolist()):
        while len(due) > 1 and min(due) < _LEAST_EXPECTED:
            cell = due.index(min(due))
            other = _smaller_neighbour(due, cell)
            for row in (seen, due):
                row[other] += row[cell]
                del row[cell]
        total += sum((x - mean) ** 2 / mean for x, mean in zip(seen, due, strict=True))
        free += len(due) - 1
    return total, free


Rows = list[list[float]]


def _merged_rows(seen: Rows, due: Rows) -> Iterator[tuple[list[float], list[float]]]:
    """Neighbouring totals are merged in the order that R's mirt uses for right-or-wrong items."""
    people = [sum(row) for row in seen]

    def merge(row: int, into: int) -> None:
        people[into] += people[row]
        for table in (seen, due):
            table[into] = [x + y for x, y in zip(table[into], table[row], strict=True)]
        del people[row], seen[row], due[row]

    while len(people) > 1 and 1 in people:
        row = people.index(1)
        merge(row, row + 1 if row + 1 < len(people) else row - 1)
    row = 0
    while len(people) > 1 and row < len(people):
        # A row can stand if its scores split into two cells that each expect enough.
        if any(_LEAST_EXPECTED <= x <= people[row] - _LEAST_EXPECTED for x in accumulate(due[row])):
            row += 1
        else:
            merge(row, _smaller_neighbour(people, row))
    return zip(seen, due, strict=True)


def _smaller_neighbour(sizes: list[float], place: int) -> int:
    return min((x for x in (place - 1, place + 1) if 0 <= x < len(sizes)), key=sizes.__getitem__)
