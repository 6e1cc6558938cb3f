"""Choosing new items by what they would have done for a simulated sample.

A candidate would take the place of one item in an examinee's test: the one, of its own area, that
it beats by most. That costs milliseconds where a simulation costs a second. It ignores that a new
item changes the later estimates, so the caller simulates again after every few choices.
"""

from collections.abc import Collection, Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import ndtr

from catlab._support.arrays import Bools, Floats, Ints
from catlab.audit.requests import Requests
from catlab.audit.trial import ANY_AREA, Trial
from catlab.audit.typical import new_items
from catlab.items import span
from catlab.items.pool import ItemPool

_STEP = 0.25  # no writer aims more finely
# With a smaller lead in information, or fewer items, an area may only have been lucky.
_FAR_BETTER, _ENOUGH_TO_JUDGE = 1.5, 10
_FEWEST_TAKERS = 0.01  # an item for fewer examinees than this is fitted to the sample's accidents
# Of the present loss. Far from a cut, the normal curve overstates the chance of a wrong decision.
_LEAST_GAIN = {"ipui": 2e-5, "se": 2e-5, "accuracy": 2e-4}


class Addition(NamedTuple):
    #: Among the candidates.
    place: int
    gain: float
    #: Whether the design cannot run without it.
    owed: bool


class Goal(NamedTuple):
    """What a plan should improve: "ipui", "se", or "accuracy" at the cuts."""

    measure: str
    cuts: tuple[float, ...] = ()

    def weights(self, requests: Requests) -> Floats:
        """For each step, the share of all examinees' loss that a unit of its value would remove."""
        if self.measure == "ipui":
            return 1 / (requests.length * (requests.examinee[-1] + 1))
        se = requests.se
        if self.measure == "se":  # SE = I^(−½) falls by SE³ / 2
            loss, fall = se, se**3 / 2
        else:  # a decision is wrong with chance Φ(−z), z = |θ − cut| √I; it falls by φ(z) z SE² / 2
            z = np.abs(requests.grid[requests.theta] - np.array(self.cuts)[:, None]) / se
            loss = ndtr(-z).sum(axis=0)
            fall = (np.exp(-z * z / 2) * z).sum(axis=0) * se**2 / np.sqrt(8 * np.pi)
        return fall / max((loss / requests.length).sum(), 1e-9)


def candidates(pool: ItemPool, typical: pd.DataFrame, balanced: bool, theta: Floats) -> ItemPool:
    """Typical items at every difficulty that these examinees could use."""
    unit = span.unit(pool)
    low, high = np.quantile(theta, [0.001, 0.999]) + np.array([-1.5, 1.5]) * unit
    step = _STEP * unit * np.ceil((high - low) / (15 * unit))
    b = step * np.arange(np.ceil(low / step), np.floor(high / step) + 1) + 0.0
    if balanced:
        areas = typical.index.repeat(len(b)).tolist()
        return new_items(typical, areas, np.tile(b, len(typical)), pool.D)
    # Any area would do, so ask the one whose writers have most often reached that difficulty.
    nearness = pd.DataFrame(1 / (1 + np.square(2 * (pool.b[:, None] - b) / unit)) ** 2)
    areas = list(map(str, nearness.groupby(pool.areas).sum().idxmax()))
    best, also = _far_better_area(pool, typical, areas)
    return new_items(typical, areas + [best] * also.sum(), np.r_[b, b[also]], pool.D)


def _far_better_area(pool: ItemPool, typical: pd.DataFrame, areas: list[str]) -> tuple[str, Bools]:
    """The area whose typical item tells most, and which of the `areas` fall far short of it."""
    each = new_items(typical, typical.index.tolist(), np.zeros(len(typical)), pool.D)
    peak = pd.Series(each.peak_information, typical.index)
    proven = peak * (pd.Series(pool.areas).value_counts()[peak.index] >= _ENOUGH_TO_JUDGE)
    return str(proven.idxmax()), proven.max() >= _FAR_BETTER * peak[areas].to_numpy()


def best_additions(
    trial: Trial, offered: ItemPool, goal: Goal, barred: Collection[int]
) -> Iterator[Addition]:
    """The best first, for as long as they help. Shortages of items are made good first."""
    requests, groups, supply = Requests.of(trial), trial.groups, trial.supply()
    theirs = offered.areas if trial.balanced else np.full(len(offered), ANY_AREA)
    asked, weights = supply.index[supply["needed"] > 0], goal.weights(requests)
    by_area = {
        area: _AreaCandidates(
            trial, requests, groups == area, offered, np.flatnonzero(theirs == area), goal, weights
        )
        for area in (asked if len(asked) else supply.index)
    }
    for own in by_area.values():
        own.bar(barred)
    owed, needs_spares = supply["short_by"].to_dict(), trial.needs_spares
    while True:
        area = max(owed, key=owed.__getitem__)
        helpful = max(by_area.values(), key=lambda own: own.gain.max())
        if owed[area] > 0:
            owed[area] -= 1
            yield by_area[area].take(int(by_area[area].pressure.argmax()), owed=True)
        elif helpful.gain.max() > _LEAST_GAIN[goal.measure]:
            yield helpful.take(int(helpful.gain.argmax()))
        elif needs_spares:
            scarce = max(by_area.values(), key=lambda own: own.pressure.max())
            yield scarce.take(int(scarce.pressure.argmax()))
        else:
            return


class _AreaCandidates:
    """One area's requests, as examinee × slot, against that area's candidates."""

    def __init__(
        self,
        trial: Trial,
        requests: Requests,
        members: np.ndarray,
        offered: ItemPool,
        own: Ints,
        goal: Goal,
        weights: Floats,
    ) -> None:
        pool, grid = trial.run.pool, requests.grid
        self._own, self._cap = own, trial.used.exposure_cap * (requests.examinee[-1] + 1)
        self._enough = _FEWEST_TAKERS * (requests.examinee[-1] + 1)
        steps = np.flatnonzero(members[requests.item])
        rows = np.unique(requests.examinee[steps], return_inverse=True)[1]
        slots = np.arange(len(steps)) - np.searchsorted(rows, rows)
        size = rows.max(initial=0) + 1, slots.max(initial=0) + 1

        def laid_out(values: np.ndarray, blank: float = 0) -> np.ndarray:
            table = np.full(size, blank, values.dtype)
            table[rows, slots] = values
            return table

        items, wanted = requests.item[steps], requests.wanted[steps]
        information, peak = offered.model.information, offered.peak_information[own]
        on_grid = information(grid[:, None], own)
        self._merits = on_grid.astype(np.float32)
        self._wanted = laid_out(wanted)
        merit = pool.model.information(grid[wanted], items)
        self._merit = laid_out(merit.astype(np.float32), np.inf)
        at = (requests.estimate if goal.measure == "ipui" else requests.theta)[steps]
        value = pool.model.information(grid[at], items)
        self._values, weight = self._merits.astype(float), weights[steps]
        if goal.measure == "ipui":
            ratio = trial.used.optimum.ratio
            self._values = ratio(offered, own, grid[:, None], self._values) + 0 * self._values
            value = ratio(pool, items, grid[at], value)
        self._at, self._value, self._weight = laid_out(at), laid_out(value), laid_out(weight)
        shape = len(self._at), len(own)
        self._slot, self._gains = np.zeros(shape, int), np.zeros(shape)
        self._open = np.ones(len(own), dtype=bool)
        self._weigh(np.arange(len(self._at)))

        # Requests near each candidate, and the items that share them: for exposure, and for ties.
        asked = np.bincount(wanted if len(wanted) else requests.wanted, minlength=len(grid))
        self._demand = asked @ (on_grid / peak)
        self._overlap = information(offered.peak[own, None], own) / peak
        self._stock = (information(pool.peak[members, None], own) / peak).sum(axis=0)
        self._rng = np.random.default_rng(trial.run.seed)

    @property
    def pressure(self) -> Floats:
        return self._demand / (self._stock + 1)

    def bar(self, places: Collection[int]) -> None:
        self._open = ~np.isin(self._own, list(places))
        self.gain *= self._open

    def take(self, candidate: int, owed: bool = False) -> Addition:
        addition = Addition(int(self._own[candidate]), max(float(self.gain[candidate]), 0), owed)
        rows = np.flatnonzero(self._slot[:, candidate] >= 0)
        rows = rows[self._rng.random(len(rows)) * len(rows) < self._cap]
        slots = self._slot[rows, candidate]
        self._merit[rows, slots] = self._merits[self._wanted[rows, slots], candidate]
        self._value[rows, slots] = self._values[self._at[rows, slots], candidate]
        self._stock += self._overlap[candidate]
        self._weigh(rows)
        return addition

    def _weigh(self, rows: Ints) -> None:
        lead = self._merits[self._wanted[rows]] - self._merit[rows, :, None]
        slot, taken = lead.argmax(axis=1), lead.max(axis=1) > 0
        cells = rows[:, None], slot
        better = self._values[self._at[cells], np.arange(len(self._own))] - self._value[cells]
        self._slot[rows] = np.where(taken, slot, -1)
        self._gains[rows] = taken * better * self._weight[cells]
        takers = (self._slot >= 0).sum(axis=0)
        reach = np.minimum(self._cap / np.maximum(takers, 1), 1) * (takers >= self._enough)
        self.gain = self._gains.sum(axis=0) * reach * self._open
