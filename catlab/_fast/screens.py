"""Choosing by a rough look at every item, and a close look at the few that could be the best."""

import copy
import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from catlab._fast.batch import Batch
from catlab._support.arrays import Bools, Floats, Ints

_CELLS_AT_ONCE, _LEAST_ROWS, _PAIRS_AT_ONCE = 250_000, 64, 2000
_MOST_CONTENDERS = 0.2  # as a share of the items; past this the long way is quicker


class Screen(NamedTuple):
    """A rule's merits, less any constant for each examinee, in a rough and a fine form."""

    #: `rough(rows)` is examinee × item, in single precision, for a slice of the examinees.
    rough: Callable[[slice], Floats]
    #: `fine(rows, places)` is for pairs of an examinee and an item's place in the offer.
    fine: Callable[[Ints, Ints], Floats]
    #: Limits on each examinee's error in the two: 2 × examinee. Infinite if nothing is known.
    error: Floats
    #: Whether `rough` is only a ceiling, which may lie any distance above the merit.
    loose: bool = False
    #: Gives a screen of fewer items, among which is everyone's best, and those items; or None.
    narrowed: Callable[[], "tuple[Screen, Ints] | None"] | None = None


class Contenders(NamedTuple):
    """Pairs of an examinee and an item, with their merits. No other item can be the best."""

    rows: Ints
    items: Ints
    merit: Floats
    #: A limit on each examinee's error in `merit`.
    error: Floats

    def winners(self, marks: Floats | Ints) -> tuple[Ints, Ints]:
        """Each examinee's best item, and the examinees for whom it is not certain.

        Items with equal `marks` are copies, of which the first in the pool wins.
        """
        best, chosen = np.full(len(self.error), -np.inf), np.full(len(self.error), len(marks))
        np.maximum.at(best, self.rows, self.merit)
        near = np.flatnonzero(self.merit >= (best - 2 * self.error)[self.rows])
        rows, items = self.rows[near], self.items[near]
        np.minimum.at(chosen, rows, items)
        unsure = best == -np.inf
        unsure[rows[marks[items] != marks[chosen[rows]]]] = True
        return chosen, np.flatnonzero(unsure)


def highest(screen: Screen, batch: Batch, items: Ints) -> tuple[Ints, Ints]:
    """Each examinee's best open item, and the examinees for whom it is not certain."""
    pairs = []
    screen, items = (screen.narrowed and screen.narrowed()) or (screen, items)
    for part in _parts(batch, items):
        rough = _where_open(screen.rough(part), batch.where(part).closed(items), -np.inf)
        error = screen.error[0, part]
        each, top = np.arange(len(rough)), rough.argmax(axis=1)
        usable = (rough[each, top] > -np.inf) & (error < np.inf)
        level = screen.fine(each + part.start, top) if screen.loose else rough[each, top]
        rows, places = _reaching(rough, np.where(usable, level - 2 * error, np.inf))
        few = np.bincount(rows)[rows] <= _MOST_CONTENDERS * len(items)
        pairs.append((rows[few] + part.start, places[few]))
    rows, places = np.hstack(pairs)
    merit, rivals = np.zeros(len(rows)), np.flatnonzero(np.bincount(rows)[rows] > 1)
    for first in range(0, len(rivals), _PAIRS_AT_ONCE):
        some = rivals[first : first + _PAIRS_AT_ONCE]
        merit[some] = screen.fine(rows[some], places[some])
    marks = batch.memo.cached("marks of copies", lambda: _marks(batch))
    return Contenders(rows, items[places], merit, screen.error[1]).winners(marks)


def highest_blend(
    screen: Screen, batch: Batch, items: Ints, share: float, purpose: str
) -> tuple[Ints, Ints]:
    """As `highest`, by (1 − share) R + share · M, where M is the merit scaled from 0 to 1.

    R is below 1, so only items of high merit can come near 1, and only they need an R.
    """
    found, errors = [(items[:0], items[:0], np.empty(0))], []
    for part in _parts(batch, items):
        tests = batch.where(part)
        rough = _where_open(screen.rough(part), tests.closed(items), np.nan)
        low = np.fmin.reduce(rough, axis=1).astype(float)
        span = np.fmax.reduce(rough, axis=1) - low
        left = np.flatnonzero(span > 8 * screen.error[0, part])
        error, best = np.zeros(len(tests)), np.zeros(len(tests))
        error[left] = 4 * share * screen.error[0, part][left] / span[left]
        # How far below 1 to look. It widens until it takes in the best blend so far.
        reach = 8 * math.sqrt(share * (1 - share) / len(items))
        while left.size:
            needed = np.minimum(1 - best[left] + 2 * error[left], reach)
            level = low[left] + span[left] * (1 - needed / share)
            rows, places = _reaching(rough if len(left) == len(tests) else rough[left], level)
            rows, offered = left[rows], items[places]
            blend = share * (rough[rows, places] - low[rows]) / span[rows]
            blend += (1 - share) * _draws(tests, purpose, rows, offered)
            np.maximum.at(best, rows, blend)
            near = np.flatnonzero(blend >= (best - 2 * error)[rows])
            found.append((rows[near] + part.start, offered[near], blend[near]))
            left = left[(1 - best[left] + 2 * error[left] > reach) & (reach < 2 * share)]
            reach *= 3
        errors.append(error)
    rows, offered, blend = map(np.concatenate, zip(*found, strict=True))
    no_copies = np.arange(len(batch.pool.b))  # each has its own R
    return Contenders(rows, offered, blend, np.concatenate(errors)).winners(no_copies)


def _parts(batch: Batch, items: Ints) -> list[slice]:
    count = math.ceil(len(batch) / max(_CELLS_AT_ONCE // len(items), _LEAST_ROWS))
    return [slice(len(batch) * k // count, len(batch) * (k + 1) // count) for k in range(count)]


def _where_open(rough: Floats, closed: Bools, otherwise: float) -> Floats:
    rough.reshape(-1, copy=False)[np.flatnonzero(closed)] = otherwise  # faster than by a mask
    return rough


def _reaching(rough: Floats, level: Floats) -> tuple[Ints, Ints]:
    """The row and the place of every cell that reaches its row's `level`."""
    rounded_down = np.nextafter(level.astype(np.float32), np.float32(-np.inf))
    return np.divmod(np.flatnonzero(rough >= rounded_down[:, None]), rough.shape[1])


def _marks(batch: Batch) -> Floats:
    """A number that every parameter of an item goes into."""
    model = batch.pool.model
    return model.b + model.information(model.b + 0.3 / model.slope, np.arange(len(model.b)))


def _draws(batch: Batch, purpose: str, rows: Ints, items: Ints) -> Floats:
    """`batch.random(purpose, items)`, for pairs of an examinee and an item."""
    pairs = copy.copy(batch)
    pairs._rows = batch.memo.rows[rows]
    return pairs.random(purpose, items[:, None])[:, 0]
