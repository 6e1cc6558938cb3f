"""The first shortcut: many examinees take their tests in step, as the rows of arrays."""

from __future__ import annotations

from collections.abc import Hashable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from catlab._fast.memo import Memo
from catlab._support import randomness, validate
from catlab._support.arrays import Bools, Floats, Ints
from catlab.items.pool import ItemPool


class Batch:
    """The tests so far, as a selection rule, an estimator or a stopping rule sees them.

    For speed, catlab tests many examinees at once. They have all answered the same number of
    items, and each array has one row for each of them. A row may be another person at the next
    step, so keep no arrays between steps. The arrays cannot be changed. `log_likelihood(theta)`
    gives the likelihood of the answers, and `random(purpose)` seeded random numbers. Lesson 3
    teaches the steps of a test.

    Attributes
    ----------
    pool : ItemPool
        The pool.
    given : int
        How many items each examinee has answered.
    longest : int or None
        The design's `max_items`.
    items, responses : array, examinee × position
        The items given so far, as indexes in the pool, and the scores on them.
    estimate, se, estimate_before, start : array, one value for each examinee
        The current estimate and its standard error, the estimate before it, and the first one.
    examinee, mixed : array, one value for each examinee
        Their number in the run; and whether they have both right and wrong answers.

    Examples
    --------
    >>> def two_right(batch):
    ...     return batch.responses.sum(axis=1) >= 2
    >>> pool = cl.ItemPool(b=[0, 1, -1, 2], D=1.7)
    >>> design = cl.Design(stop=cl.Stop(rule=two_right))
    >>> cl.simulate(pool, design, responses=[1, 0, 1, 0]).steps["response"].tolist()
    [1, 0, 1]
    """

    pool: ItemPool
    given: int
    longest: int | None
    #: The arrays of the whole block, of which these examinees are the `_rows`.
    _arrays: dict[Hashable, np.ndarray]
    _rows: slice | Ints
    _cache: dict[Hashable, Any]
    _tallies: dict[Hashable, Any]
    _notes: dict[str, Ints]
    _size: int

    def __len__(self) -> int:
        rows = self._rows
        return rows.stop - rows.start if isinstance(rows, slice) else len(rows)

    @property
    def examinee(self) -> Ints:
        """Each row's number in the whole run, from 0."""
        return self._read("examinee")

    @property
    def items(self) -> Ints:
        """The items given so far, in order, as indexes in the pool: examinee × position."""
        return self._read("items", slice(self.given))

    @property
    def responses(self) -> Ints:
        """The scores on those items. That of a reverse-keyed item is reversed already."""
        return self._read("responses", slice(self.given))

    @property
    def start(self) -> Floats:
        """The starting abilities. NaN for answers that are scored with no test around them."""
        return self._read("start")

    @property
    def estimate(self) -> Floats:
        """The current estimates: the starting abilities until an item is answered."""
        return self._read("estimate")

    @property
    def estimate_before(self) -> Floats:
        """The estimates before the current ones."""
        return self._read("estimate_before")

    @property
    def se(self) -> Floats:
        """The current standard errors: infinite until an item is answered."""
        return self._read("se")

    @property
    def all_highest(self) -> Bools:
        """Whether every answer so far has the highest score."""
        return ~self._read("below_highest")

    @property
    def mixed(self) -> Bools:
        """Whether the answers so far are neither all lowest nor all highest."""
        return self._read("above_lowest") & self._read("below_highest")

    @property
    def memo(self) -> Memo:
        """What catlab's own parts remember, so as not to compute it again."""
        return Memo(self.pool, self.given, self._arrays, self._rows, self._cache, self._tallies)

    @property
    def places(self) -> Ints:
        """Each row's place among those who began together, which is its row in a `note`."""
        return self._read("place")

    def note(self, name: str, width: int) -> Ints:
        """A table of this `name` and `width` that catlab's own parts fill in, for the results."""
        if name not in self._notes:
            self._notes[name] = np.zeros((self._size, width), dtype=np.int16)
        return self._notes[name]

    def closed(self, items: Ints) -> Bools:
        """Whether each of these `items` (in pool order) cannot be given: examinee × item."""
        closed = self._read("closed")
        return closed if len(items) == closed.shape[1] else closed.take(items, axis=1)

    def log_likelihood(self, theta: ArrayLike) -> Floats:
        """The log of the probability of the answers so far, at each `theta`: examinee × ability."""
        return self.memo.log_likelihood(validate.numbers("theta", theta)).copy()

    def random(self, purpose: str, items: Ints | None = None) -> Floats:
        """A number from 0 to 1 for each examinee, or for each examinee and each of the `items`.

        It is fixed by the run's seed, the position in the test and the `purpose`, which is any
        text. Another purpose gives other numbers.
        """
        step, keys = np.uint64(randomness.key(purpose, self.given)), self._read("key")
        if items is None:
            return randomness.uniform(keys, step)
        return randomness.uniform(keys[:, None], self.pool.keys[items] + step)

    def where(self, chosen: Bools | Ints | slice) -> Batch:
        """Only the `chosen` examinees: a mask, rising row numbers, or a slice."""
        rows: Any = self._rows
        if isinstance(rows, slice) and isinstance(chosen, slice):  # which spares copies
            places = range(rows.start, rows.stop)[chosen]
            rows = slice(places.start, places.stop) if places.step == 1 else np.array(places)
        elif len(rows := self.memo.rows[chosen]) == len(self):
            return self
        view = Batch()
        vars(view).update(vars(self), _rows=rows)
        return view

    def _read(self, name: str, *columns: slice) -> Any:
        values = self._arrays[name][self._rows, *columns]
        values.flags.writeable = False
        return values


class Block(Batch):
    """A batch as the loop holds it, with the methods that change it.

    `cache` holds what depends on the pool and design alone; the blocks of a run share it.
    """

    def __init__(
        self,
        pool: ItemPool,
        examinees: Ints,
        seed: int,
        cache: dict[Hashable, Any],
        longest: int | None = None,
    ) -> None:
        size = len(examinees)
        self.pool, self.given, self.longest = pool, 0, longest
        self._rows, self._cache, self._tallies = slice(0, size), cache, {}
        self._notes, self._size = {}, size
        # Every array here has a row per examinee, so that `drop` can treat them all alike.
        self._arrays = {
            "examinee": examinees.copy(),
            "place": np.arange(size),
            "key": randomness.examinee_keys(seed, examinees),
            "items": np.empty((size, 32), dtype=np.intp, order="F"),
            "responses": np.empty((size, 32), dtype=np.intp, order="F"),
            "start": np.full(size, np.nan),
            "estimate": np.zeros(size),
            "estimate_before": np.zeros(size),
            "se": np.full(size, np.inf),
            "above_lowest": np.zeros(size, dtype=bool),
            "below_highest": np.zeros(size, dtype=bool),
            "closed": np.zeros((size, len(pool.b)), dtype=bool),
        }

    @property
    def closed_items(self) -> Bools:
        """Examinee × item, to be changed in place."""
        return self._arrays["closed"]

    @property
    def notes(self) -> dict[str, Ints]:
        return {name: table.copy() for name, table in self._notes.items()}

    def answer_draws(self, items: Ints) -> Floats:
        """A number for each examinee's own item, the same at any position and in any design."""
        return randomness.uniform(self._arrays["key"], self.pool.keys[items])

    def begin(self, start: Floats | float) -> None:
        for name in ("start", "estimate", "estimate_before"):
            self._arrays[name][:] = start

    def record(self, items: Ints, responses: Ints) -> None:
        """Add an answer for each examinee, or several: examinee × answer."""
        arrays, rows, size = self._arrays, self._rows, len(self)
        items, responses = items.reshape(size, -1), responses.reshape(size, -1)
        steps = slice(self.given, self.given + items.shape[1])
        for name, values in (("items", items), ("responses", responses)):
            if steps.stop > arrays[name].shape[1]:
                longer = np.empty((len(arrays[name]), 2 * steps.stop), dtype=np.intp, order="F")
                longer[:, : self.given] = arrays[name][:, : self.given]
                arrays[name] = longer
            arrays[name][rows, steps] = values
        arrays["closed"].ravel()[items + len(self.pool.b) * np.arange(size)[:, None]] = True
        arrays["above_lowest"][rows] |= (responses > 0).any(axis=1)
        arrays["below_highest"][rows] |= (responses < self.pool.model.top[items]).any(axis=1)
        self.given = steps.stop

    def update(self, estimate: Floats | float, se: Floats | float) -> None:
        arrays, rows = self._arrays, self._rows
        arrays["estimate_before"][rows] = arrays["estimate"][rows]
        arrays["estimate"][rows], arrays["se"][rows] = estimate, se

    def drop(self, finished: Bools) -> None:
        """Remove finished examinees. The last rows fill their places, so little is copied."""
        left = len(self) - np.count_nonzero(finished)
        holes, movers = np.flatnonzero(finished[:left]), left + np.flatnonzero(~finished[left:])
        for name, array in self._arrays.items():
            used = self._in_use(name)
            used[holes] = used[movers]
            self._arrays[name] = array[:left]
        self._rows = slice(0, int(left))

    def _in_use(self, name: Hashable) -> np.ndarray:
        """An array, without its room for answers to come."""
        array = self._arrays[name]
        return array[:, : self.given] if name in ("items", "responses") else array
