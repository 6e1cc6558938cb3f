"""Finding each examinee's best items, without looking at the whole pool where that is safe."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from catlab._support.arrays import Bools, Floats, Ints
from catlab.items.mixed import Model

NO_ITEM = -1
_FEW_CELLS = 20_000  # so few merits are quicker to compute than to avoid
_FEW_PLACES, _BITS = 12, 64
_SPLIT = 8  # the bands into which a coarser band is divided
_NEIGHBOURS = 8  # the bands ranked together; it must divide their number


def nth_best(merit: Floats, items: Ints, rank: Ints | None) -> tuple[Ints, Floats]:
    """The item of each row with the given rank (None or 0 is the best), and its merit.

    Equal merits rank in pool order. `items` is one row in that order, or a row per examinee.
    """
    rows = np.arange(len(merit))
    items = np.broadcast_to(items, merit.shape)
    level = merit.max(axis=1) if rank is None else _sorted(merit)[rows, -1 - rank]
    equal = merit == level[:, None]
    chosen = (
        (items * equal).max(axis=1) if merit.shape[1] < 64 else items[rows, equal.argmax(axis=1)]
    )
    if np.count_nonzero(equal) > len(merit):
        tied = np.flatnonzero(equal.sum(axis=1) > 1)
        in_order = np.sort(np.where(equal[tied], items[tied], np.iinfo(items.dtype).max), axis=1)
        better = (merit[tied] > level[tied, None]).sum(axis=1)
        chosen[tied] = in_order[np.arange(len(tied)), 0 if rank is None else rank[tied] - better]
    return np.where(level > -np.inf, chosen, NO_ITEM), level


def _sorted(merit: Floats) -> Floats:
    rows = merit.copy()  # unlike `np.sort`, this lays each row out in one piece
    rows.sort(axis=1)
    return rows


class Curves(NamedTuple):
    """Each item's merit as a curve over ability."""

    #: `at(theta, items)`, broadcast against each other.
    at: Callable[[Floats, Ints], Floats]
    #: `ceiling(low, high, items)`: no less than the merit anywhere from `low` to `high`.
    ceiling: Callable[[Floats, Floats, Ints], Floats]
    #: The curves stay the same for as long as this does.
    stage: int = 0

    @classmethod
    def peaking(cls, at: Callable[[Floats, Ints], Floats], peak: Floats) -> "Curves":
        """Curves that fall away on both sides of each item's `peak`."""
        return cls(at, lambda low, high, items: at(peak[items].clip(low, high), items))


class Shortlists:
    """For each narrow band of ability, the items in order of the most merit they have there.

    A step computes the merit of the first few open items only. If the winner beats the ceiling
    of the next item on the list, no item in the pool can beat it.
    """

    def __init__(self, curves: Curves, items: Ints, model: Model) -> None:
        low, centre, high = np.quantile(model.b[items], [0.16, 0.5, 0.84])
        spread = max(high - low, 2 / np.median(model.slope[items]))
        self._curves, self._items, self._scale = curves, items, (centre, spread)
        self._bands: _Bands | None = None
        # How many rivals to rate, and how many items to expect closed though never given. Both
        # are learned as the run goes on. They decide the speed, never the choice.
        self._rivals, self._closed = 2, 0

    def choose(
        self, theta: Floats, closed: Bools, rows: Ints, rank: Ints | None, among: int, used: int
    ) -> tuple[Ints, Ints]:
        """The open item of each examinee's `rank`, and the examinees for whom it is not certain.

        `closed[rows]` marks the items that each examinee cannot get; `used` of them were given.
        Ranks were drawn from `among`, so they hold only where that many items are open.
        """
        items = len(self._items)
        chosen, unsure = np.empty(len(theta), dtype=np.intp), np.arange(len(theta))
        # Those whom a glance leaves unsure get a wider look, and then a wider one still.
        for look, wider in enumerate((0, among + 8, among + 60), 1):
            width = among + self._rivals + wider
            if len(unsure) * items < _FEW_CELLS or used + width >= items:
                break
            bands = self._bands_to(used + among + self._rivals + self._closed, among)
            reach = min(used + width + self._closed * look, bands.depth)
            chosen[unsure], certain, ran_out = self._among_first(
                bands, theta, closed, rows, rank, among, width, reach
            )
            if look == 1:
                self._learn(ran_out & ~certain, ~ran_out & ~certain)
            left = np.flatnonzero(~certain)
            unsure, theta, rows = unsure[left], theta[left], rows[left]
            rank = None if rank is None else rank[left]
        return chosen, unsure

    def _learn(self, too_short: Bools, too_close: Bools) -> None:
        """Look further down the lists, or rate more rivals, while many picks fail for it."""
        short, close = (float(np.count_nonzero(x)) / len(x) for x in (too_short, too_close))
        more_closed = 1 + int((self._closed + 8) * short) if short > 0.03 else -(short < 0.01)
        self._closed = min(max(self._closed + more_closed, 0), len(self._items))
        self._rivals = min(max(self._rivals + (close > 0.2) - (close < 0.05), 2), 60)

    def _bands_to(self, reach: int, among: int) -> "_Bands":
        """Bands whose lists go at least this far, with room for a second look."""
        size = len(self._items)
        if self._bands is None or self._bands.depth < min(reach + 16, size):
            depth = min(2 * (reach + among) + 80, size)
            # A dense pool needs narrow bands, as far as memory allows: a power of 2 from 128.
            per_spread = 1 << (min(size // 12, 2**18 // depth) | 127).bit_length()
            self._bands = _Bands(self._curves, self._items, *self._scale, per_spread, depth)
        return self._bands

    def _among_first(
        self,
        bands: "_Bands",
        theta: Floats,
        closed: Bools,
        rows: Ints,
        rank: Ints | None,
        among: int,
        width: int,
        reach: int,
    ) -> tuple[Ints, Bools, Bools]:
        """The pick among the first `width` open items; is it certain; did `reach` hold too few."""
        band = bands.holding(theta)
        heads = bands.lists[:, :reach]  # `take` is the quicker, but copies them all first
        listed = heads.take(band, axis=0) if len(band) > len(heads) else heads[band]
        listed += (rows * closed.shape[1])[:, None]
        front = _first_open(closed.ravel().take(listed), width + 1)
        entries = front + band * (bands.depth + 1)
        candidates = bands.lists.ravel().take(entries[:-1])
        merit = np.where(front[:-1] < reach, self._curves.at(theta, candidates), -np.inf)
        chosen, level = nth_best(merit.T, candidates.T, rank)
        unbeaten = level > bands.ceilings.ravel().take(entries[-1])
        return chosen, unbeaten & (front[among - 1] < reach), front[-2] == reach


def _first_open(closed: Bools, count: int) -> Ints:
    """The first `count` open places of each row, as count × row; past the end if it has fewer."""
    size = closed.shape[1]
    if count <= _FEW_PLACES and size + count <= _BITS:
        # The usual case: a row fits in the bits of one number, with a 1 for each closed place.
        padded = np.zeros((len(closed), _BITS), dtype=bool)
        padded[:, :size] = closed
        bits = np.packbits(padded, bitorder="little").view("<u8")
        found = np.empty((count, len(closed)), dtype=np.uint8)
        for first in found:
            carried = bits + 1  # which sets the lowest 0, and clears the 1s below it
            np.bitwise_count(bits & ~carried, out=first)
            bits |= carried
        return np.minimum(found, size, dtype=np.intp)
    cells, starts = np.append(np.flatnonzero(~closed), closed.size), np.arange(len(closed)) * size
    places = cells.take(cells.searchsorted(starts) + np.arange(count)[:, None], mode="clip")
    places -= starts
    return np.minimum(places, size, out=places)


class _Bands:
    """The first `depth` items of each band, by ceiling. A band is ranked when first needed.

    `ceilings[band, k]` holds for the item in place k and for all after it, listed or not.
    """

    def __init__(
        self, curves: Curves, items: Ints, centre: float, spread: float, per_spread: int, depth: int
    ) -> None:
        self._ceiling, self._items, self.depth = curves.ceiling, items, depth
        self._centre, self._spread, self._per_spread = centre, spread, per_spread
        # Bands are even near the items, and ever wider away from them. `holding` is the inverse.
        even = np.linspace(-1, 1, 8 * per_spread + 1)[1:-1]
        inner = centre + 4 * spread * even / np.sqrt(1 - even * even)
        self._edges = np.concatenate([[-np.inf], inner, [np.inf]])
        self._ranked = np.zeros(8 * per_spread, dtype=bool)
        self.lists = np.zeros((8 * per_spread, depth + 1), dtype=np.intp)
        self.ceilings = np.empty(self.lists.shape)
        # In a large pool, a band ranks only the leaders of a coarser band that contains it.
        coarse = per_spread // _SPLIT
        leaders = 3 * depth // 2 + len(items) // max(coarse, 1)
        self._coarser = None
        if 2 * leaders < len(items):
            self._coarser = _Bands(curves, items, centre, spread, coarse, leaders)

    def holding(self, theta: Floats) -> Ints:
        away = ((theta - self._centre) / (4 * self._spread)).clip(-1e4, 1e4)
        place = (away / np.sqrt(1 + away * away) + 1) * (4 * self._per_spread)
        return self._ready(place.astype(np.intp))

    def _ready(self, bands: Ints) -> Ints:
        if not (ranked := self._ranked[bands]).all():
            # With many examinees, the neighbours will be needed soon, and cost less now.
            group = _NEIGHBOURS if len(bands) > len(self._ranked) else 1
            fresh = (np.unique(bands[~ranked] // group)[:, None] * group + np.arange(group)).ravel()
            chunk = 30_000 // (self._coarser.depth if self._coarser else len(self._items)) + 1
            for first in range(0, len(fresh), chunk):
                self._rank(fresh[first : first + chunk])
        return bands

    def _rank(self, bands: Ints) -> None:
        items, others = self._items, np.array(-np.inf)
        if self._coarser:
            around = self._coarser._ready(bands // _SPLIT)
            items, others = self._coarser.lists[around, :-1], self._coarser.ceilings[around, -1:]
        shape = len(bands), items.shape[-1]
        ceilings = self._ceiling(self._edges[bands, None], self._edges[bands + 1, None], items)
        ceilings = np.broadcast_to(ceilings, shape)
        order = np.argsort(-ceilings, axis=1)[:, : self.depth + 1]
        rows, kept = np.arange(len(bands))[:, None], order.shape[1]
        self.lists[bands, :kept] = np.broadcast_to(items, shape)[rows, order]
        ceilings = ceilings[rows, order]
        self.ceilings[bands, :kept] = np.maximum(ceilings + 1e-12 * np.abs(ceilings), others)
        self.ceilings[bands, kept:] = -np.inf
        self._ranked[bands] = True
