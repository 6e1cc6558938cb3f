"""The board's limits: a little above what one sensible plan reaches. Change nothing here.

The plan is simulated apart from the engine and the audit, so that improving those cannot alter a
case that has been handed out.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import expit, ndtri

from catlab.exercises.project.drawing import MISS, NEAR, D, Flaw, Setting, Stream

_DELIVERIES, _EXAMINEES = 8, 250
_SE_MARGIN, _CUT_MARGIN, _OVERLAP_MARGIN = 1.02, 1.035, 0.015
#: More exposure control lowers the overlap by 0.01 for about 0.6% of the SE.
_EXCHANGE = 0.6
#: More than Sympson–Hetter gains over randomesque, so that a better design does not replace a plan.
_LEAST_SHORTFALL = 0.025


class Figures(NamedTuple):
    se: float
    se_near_cut: float
    overlap: float


def limits_for(setting: Setting, items: pd.DataFrame, flaws: Sequence[Flaw]) -> Figures | None:
    """None if a plan that ignores the flaws would come near to meeting them."""
    good = reached(setting, items, repairs(setting, flaws))
    limits = Figures(
        math.ceil(1000 * _SE_MARGIN * good.se) / 1000,
        math.ceil(1000 * _CUT_MARGIN * good.se_near_cut) / 1000,
        math.ceil(1000 * (good.overlap + _OVERLAP_MARGIN)) / 1000,
    )
    even = reached(setting, items, spread_evenly(setting))
    shortfall = even.se / limits.se - 1 + _EXCHANGE * (even.overlap - limits.overlap)
    return limits if shortfall > _LEAST_SHORTFALL else None


def repairs(setting: Setting, flaws: Sequence[Flaw]) -> pd.DataFrame:
    """Half of the budget for each of the two serious flaws, over the middle of its range."""
    places = np.linspace(0.25, 0.75, setting.budget // 2)
    rows = [(x.area, x.low + (x.high - x.low) * at) for x in flaws[:2] for at in places]
    return _counted(rows)


def spread_evenly(setting: Setting) -> pd.DataFrame:
    """The areas in turn, from 1.5 SD below the population's mean to 1.5 SD above it."""
    b = setting.mean + setting.sd * np.linspace(-1.5, 1.5, setting.budget)
    return _counted(list(zip(np.resize(list(setting.shares), len(b)).tolist(), b, strict=True)))


def _counted(rows: list[tuple[str, float]]) -> pd.DataFrame:
    table = pd.DataFrame([(area, round(4 * b) / 4) for area, b in rows], columns=["content", "b"])
    return table.groupby(["content", "b"]).size().reset_index(name="count")


def reached(setting: Setting, items: pd.DataFrame, order: pd.DataFrame) -> Figures:
    """With content balancing, randomesque selection, and EAP with the population as its prior."""
    stream, size = Stream("limits"), _DELIVERIES * _EXAMINEES
    new = order.loc[order.index.repeat(order["count"])]
    new = new.assign(a=new["content"].map(items.groupby("content")["a"].median()))
    pool = pd.concat([items, new])
    slope, content = D * pool["a"].to_numpy(), pool["content"].to_numpy()
    b = np.tile(pool["b"].to_numpy(), (_DELIVERIES, 1))
    for item in range(len(items), len(pool)):
        b[:, item] += MISS * ndtri(stream.spread(_DELIVERIES))

    people, delivery = np.arange(size), np.arange(size) % _DELIVERIES
    theta = setting.mean + setting.sd * ndtri((people + 0.5) / size)
    z = np.linspace(-4.5, 4.5, 61)
    grid, weights = setting.mean + setting.sd * z, np.tile(np.exp(-z * z / 2), (size, 1))
    curves = expit(slope[:, None] * (grid - b[:, :, None]))
    estimate, given = np.full(size, setting.mean), np.zeros((size, len(pool)), dtype=bool)
    areas, shares = list(setting.shares), np.array(list(setting.shares.values()))
    counts = np.zeros(len(areas))
    for position in range(setting.length):
        due = np.argmax((shares - counts / max(position, 1)).round(9))
        own = np.flatnonzero(content == areas[due])
        p = expit(slope[own] * (estimate[:, None] - b[:, own][delivery]))
        # Rounded, so that equal items tie on every machine.
        merit = np.where(given[:, own], -1, (slope[own] ** 2 * p * (1 - p)).round(9))
        rank = (stream.shares(size) * min(setting.among, len(own) - counts[due])).astype(int)
        item = own[np.argsort(-merit, axis=1, kind="stable")[people, rank]]
        right = stream.shares(size) < expit(slope[item] * (theta - b[delivery, item]))
        weights *= np.where(right[:, None], curves[delivery, item], 1 - curves[delivery, item])
        weights /= weights.sum(axis=1, keepdims=True)
        estimate, given[people, item] = weights @ grid, True
        counts[due] += 1

    se = np.sqrt(weights @ grid**2 - estimate**2)
    uses = given.reshape(_EXAMINEES, _DELIVERIES, -1).sum(axis=0)
    pairs = _DELIVERIES * _EXAMINEES * (_EXAMINEES - 1)
    overlap = (uses * (uses - 1)).sum() / pairs / setting.length
    return Figures(se.mean(), se[np.abs(theta - setting.cut) <= NEAR].mean(), overlap)
