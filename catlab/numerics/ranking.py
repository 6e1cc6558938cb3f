"""Finding each examinee's best items, without looking at the whole pool where that is safe."""

import numpy as np

from catlab.arrays import Bools, Floats, Ints
from catlab.polytomous import Model

NO_ITEM = -1
_BANDS_PER_SPREAD = 128  # finer bands take longer to rank; coarser ones settle fewer picks


def pick(merit: Floats, items: Ints, rank: Ints | None) -> tuple[Ints, Floats]:
    """The item of each row with the given rank (None or 0 is the best), and its merit.

    Equal merits rank in pool order.
    """
    rows = np.arange(len(merit))
    items = np.broadcast_to(items, merit.shape)
    level = merit.max(axis=1) if rank is None else np.sort(merit, axis=1)[rows, -1 - rank]
    equal = merit == level[:, None]
    chosen = (
        (items * equal).max(axis=1) if merit.shape[1] < 8 else items[rows, equal.argmax(axis=1)]
    )
    if np.count_nonzero(equal) > len(merit):
        tied = np.flatnonzero(equal.sum(axis=1) > 1)
        in_order = np.sort(np.where(equal[tied], items[tied], np.iinfo(items.dtype).max), axis=1)
        better = (merit[tied] > level[tied, None]).sum(axis=1)
        chosen[tied] = in_order[np.arange(len(tied)), 0 if rank is None else rank[tied] - better]
    return np.where(level > -np.inf, chosen, NO_ITEM), level


class Shortlists:
    """For each narrow band of ability, the items in order of the most information they offer there.

    A step computes the information of the first few unused items only. If the winner beats the
    ceiling of the next item on the list, no item in the pool can beat it.
    """

    def __init__(self, model: Model, items: Ints, depth: int) -> None:
        self._model, self._items, self.depth = model, items, min(depth, len(items))
        low, self._centre, high = np.quantile(model.peak[items], [0.16, 0.5, 0.84])
        self._scale = max(high - low, 2 / np.median(model.slope[items]))
        # Bands are even near the items and widen geometrically away from them.
        self._middle = 4 * _BANDS_PER_SPREAD
        steps = np.arange(-self._middle, self._middle + 1) / _BANDS_PER_SPREAD
        self._edges = self._centre + self._scale * np.sinh(steps)
        self._edges[[0, -1]] = -np.inf, np.inf
        bands = len(steps) - 1
        self._ranked = np.zeros(bands, dtype=bool)
        self._lists = np.zeros((bands, self.depth + 1), dtype=np.intp)
        self._ceilings = np.empty((bands, self.depth + 1))

    def choose(
        self,
        theta: Floats,
        blocked: Bools,
        rows: Ints,
        rank: Ints | None,
        *,
        among: int,
        used: int,
        width: int,
    ) -> tuple[Ints, Bools]:
        """The item of the given rank among the first `width` open ones, and whether it is certain.

        `blocked[rows]` marks the items that each examinee cannot get, about `used` of them.
        Ranks were drawn from `among`, so they hold only where that many items are open.
        """
        band = self._bands(theta)
        reach = min(used + width, self.depth)
        listed = self._lists[:, :reach][band]
        listed += (rows * blocked.shape[1])[:, None]
        # Sorting moves the open places to the front; `reach` stands for all the rest.
        places = np.full((len(theta), max(reach, width) + 1), reach, dtype=np.int32)
        np.maximum(
            blocked.ravel().take(listed) * np.int32(reach),
            np.arange(reach, dtype=np.int32),
            out=places[:, :reach],
        )
        places.sort(axis=1)
        front = np.ascontiguousarray(places[:, : width + 1].T)
        entries = front + band * (self.depth + 1)
        candidates = self._lists.ravel().take(entries[:-1])
        information = self._model.information(theta, candidates)
        information[front[:-1] == reach] = -np.inf
        chosen, level = pick(information.T, candidates.T, rank)
        unbeaten = level > self._ceilings.ravel().take(entries[-1]) * (1 + 1e-12)
        return chosen, unbeaten & (front[among - 1] < reach)

    def _bands(self, theta: Floats) -> Ints:
        place = np.arcsinh((theta - self._centre) / self._scale) * _BANDS_PER_SPREAD + self._middle
        band = place.clip(0, len(self._ranked) - 1).astype(np.intp)
        fresh = np.flatnonzero((np.bincount(band, minlength=len(self._ranked)) > 0) & ~self._ranked)
        chunk = 50_000 // len(self._items) + 1
        for first in range(0, len(fresh), chunk):
            self._rank(fresh[first : first + chunk])
        return band

    def _rank(self, bands: Ints) -> None:
        low, high = self._edges[bands, None], self._edges[bands + 1, None]
        ceilings = self._model.most_information(low, high, self._items)
        kept = min(self.depth + 1, len(self._items))
        best = np.argpartition(-ceilings, kept - 1, axis=1)[:, :kept]
        ceilings = np.take_along_axis(ceilings, best, axis=1)
        order = np.argsort(-ceilings, axis=1)
        self._lists[bands, :kept] = self._items[np.take_along_axis(best, order, axis=1)]
        self._ceilings[bands, :kept] = np.take_along_axis(ceilings, order, axis=1)
        self._ceilings[bands, kept:] = -np.inf
        self._ranked[bands] = True
