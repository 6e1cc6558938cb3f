"""An item's observed scores, in groups of people of like ability."""

from __future__ import annotations

import numpy as np
import pandas as pd

from catlab._support.arrays import Floats
from catlab.calibration.fit.sample import Sample

_Z = 1.959964  # for 95%
_LEAST_IN_A_GROUP = 10


def observed_curve(sample: Sample, item: int, groups: int) -> pd.DataFrame:
    """A row for each group: `theta`, `people`, and the share `observed`, from `low` to `high`.

    People are grouped by their other answers, so that a right answer does not move them up. A group
    stands at the ability where the curve has the value that the model expects of the group. At the
    mean of its estimates it would miss a curve that bends, even if the model were true.
    """
    logs, nodes = sample.by_item(sample.logs)[item], sample.solution.grid.nodes
    shares = np.linspace(0, 1, len(logs))
    curves = np.column_stack([np.ones(len(nodes)), *(shares**k @ np.exp(logs) for k in (1, 2))])
    parts = []
    for rows, _, weights, _ in sample.answers.posteriors(sample.logs, sample.solution.grid):
        own = sample.scores[rows, item]
        weights, own = weights[own >= 0], own[own >= 0]
        without = weights * np.exp(np.minimum(-logs, 40))[own]
        sums = without @ np.column_stack([curves, nodes])
        parts.append(np.column_stack([shares[own], sums[:, 1:] / sums[:, :1]]))
    people = np.concatenate(parts)
    count = int(np.clip(len(people) // _LEAST_IN_A_GROUP, 1, groups))
    # Equal estimates stay together: rounding error would otherwise sort them by this very answer.
    z = people[:, -1].round(8)
    group = np.searchsorted(np.quantile(z, np.arange(1, count) / count), z)
    alike = pd.DataFrame(people[:, :-1]).groupby(group)
    (observed, expected, square), size = alike.mean().to_numpy().T, alike.size().to_numpy()
    # A score with steps varies less than a right-or-wrong one, as if there were more people.
    worth = np.maximum(expected * (1 - expected), 1e-12) / np.maximum(square - expected**2, 1e-12)
    low, high = _wilson(observed, size * worth)
    fine = sample.theta(np.linspace(nodes[0], nodes[-1], 1201))
    theta = np.interp(expected, sample.pool.model.probability(fine, np.array([item])), fine)
    if sample.pool.reverse_keyed[item]:
        observed, expected, low, high = 1 - observed, 1 - expected, 1 - high, 1 - low
    columns = {"theta": theta, "people": size, "observed": observed, "expected": expected}
    return pd.DataFrame(columns | {"low": low, "high": high})


def _wilson(share: Floats, people: Floats) -> tuple[Floats, Floats]:
    extra = _Z**2 / people
    half = np.sqrt(extra * share * (1 - share) + extra**2 / 4)
    return (share + extra / 2 - half) / (1 + extra), (share + extra / 2 + half) / (1 + extra)
