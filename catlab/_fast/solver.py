"""Assembling the best test under limits on the counts and the sums of its items."""

import functools
import hashlib
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from catlab._fast.branching import Brancher
from catlab._support.arrays import Bools, Floats, Ints

MOST_SECONDS = 20.0  # for one test, which usually takes a hundredth of a second
_SPAN = 1e5  # merits are stretched to this range, far above the solver's tolerances of about 1e-6

#: The solver's answers, by a digest of the problem. Examinees in the same state share them.
Solved = dict[bytes, Ints]
_MOST_REMEMBERED = 50_000
_MOSTLY = 0.75  # if more of the items than this have enemies, those rows count like any other


class SetSizes(NamedTuple):
    """Each item's set, or −1; and how many items a test takes from a set that it holds."""

    set_of: Ints
    least: Ints
    most: Ints

    def links(self) -> Any:
        """Sparse rows over the items and then the sets, each of which must be at most 0."""
        from scipy import sparse

        items, sets = np.flatnonzero(self.set_of >= 0), len(self.least)
        each = sparse.eye_array(len(self.set_of), format="csr")[items]
        own = sparse.eye_array(sets, format="csr")[self.set_of[items]]
        least, most = (sparse.diags_array(x.astype(float)) for x in (self.least, self.most))
        # The last rows follow from the others, but make the linear program nearly exact.
        return sparse.block_array([[-own.T @ each, least], [own.T @ each, -most], [each, -own]])


class Limits(NamedTuple):
    """least ≤ weights · x ≤ most, for each row. x is 1 for an item, or then a set, in the test."""

    weights: Floats
    least: Floats
    most: Floats
    sets: SetSizes | None = None

    @property
    def columns(self) -> int:
        return self.weights.shape[1]

    def only(self, rows: list[int]) -> "Limits":
        return Limits(self.weights[rows], self.least[rows], self.most[rows], self.sets)

    def constraint(self) -> tuple[Any, Floats, Floats]:
        """All of it, as `scipy.optimize.milp` takes it."""
        from scipy import sparse

        rows = sparse.csc_array(self.weights, dtype=float)
        if self.sets is None:
            return rows, self.least, self.most
        zeros = np.zeros((links := self.sets.links()).shape[0])
        least, most = np.r_[self.least, zeros - np.inf], np.r_[self.most, zeros]
        return sparse.vstack([rows, links], format="csc"), least, most

    def patterns(self) -> tuple[Floats, Ints]:
        """The distinct columns of the weights (row × pattern), and each item's."""
        counts = np.isin(self.weights, (0, 1)).all()
        short = np.packbits(self.weights > 0, axis=0) if counts else self.weights
        packed = np.ascontiguousarray(short.T)
        keys = packed.view(f"V{packed[0].nbytes}").ravel()
        _, first, pattern = np.unique(keys, return_index=True, return_inverse=True)
        return self.weights[:, first], pattern

    def can_hold(self, cap: float = 1.0) -> bool:
        """Whether a test meets every row or, with a `cap` below 1, exposures up to it can."""
        if self.sets is None:
            patterns, pattern = self.patterns()
            limits, supply = (
                self._replace(weights=patterns),
                cap * np.bincount(pattern).astype(float),
            )
        else:
            limits, supply = self, np.where(np.arange(self.columns) < len(self.sets.set_of), cap, 1)
        return optimum(np.zeros(len(supply)), limits.constraint(), supply, cap >= 1) is not None

    def conflict(self, cap: float = 1.0) -> list[int]:
        """Of rows that cannot all hold, some that still cannot, with none to spare."""
        # The last row, the length, is tried last: conflicts that involve it are the plainest.
        *rows, last = range(len(self.least))
        size = len(rows) + 1
        while size > 1:  # long runs of rows go first, which saves most of the solves
            size = (size + 1) // 2
            for run in [rows[first : first + size] for first in range(0, len(rows), size)]:
                rest = [row for row in rows if row not in run]
                if not self.only([*rest, last]).can_hold(cap):
                    rows = rest
        return rows if rows and not self.only(rows).can_hold(cap) else [*rows, last]


class Assembler:
    """Finds the test with the greatest total merit. The last row of `limits` is the test's length.

    Every shortcut is exact, and an examinee's test depends on that examinee's state alone.
    """

    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self._by_item = np.ascontiguousarray(limits.weights.T, dtype=float)
        #: The rows that count items. The others are sums.
        self._counts = np.isin(limits.weights, (0, 1)).all(axis=1)
        self._enemies = self._counts & (limits.least <= 0) & (limits.most <= 1)
        if limits.weights[self._enemies].any(axis=0).mean() > _MOSTLY:
            self._enemies[:] = False
        self._peaceful = ~limits.weights[self._enemies].any(axis=0)
        #: An item's pattern is its weights in the rows other than the enemy sets.
        others = limits._replace(weights=limits.weights * ~self._enemies[:, None])
        self._patterns, self._pattern = others.patterns()
        self._weights = limits.weights.T.astype(np.float32 if self._counts.all() else float)
        shared = self._weights.T @ self._weights
        sizes = shared.diagonal()
        crossing = (shared > 0) & (shared < np.minimum.outer(sizes, sizes))
        nested: list[int] = []
        for row in np.flatnonzero(self._counts).tolist():
            if not crossing[row, nested].any():
                nested.append(row)
        #: Rows of which any two are disjoint or one holds the other, smallest first.
        self._nested = sorted(nested, key=sizes.__getitem__)
        self.needs_solver = len(nested) < len(sizes)

    def complete(self, merit: Floats, given: Bools, open_: Bools, solved: Solved) -> Bools:
        """The open items that best complete each test; none if it cannot be completed.

        All are examinee × item. As few items of merit −inf are taken as the rows allow.
        """
        rank = _ranks(merit, open_)
        tests = self._greedy(rank, given, open_)
        counts = tests @ self._weights
        broken = (counts < self._limits.least) | (counts > self._limits.most)
        # The best test under the nested rows is the best of all if it meets the others too.
        # If there is none under the nested rows, there is none at all.
        tests &= open_ & ~broken.any(axis=1, keepdims=True)
        if (hard := broken.any(axis=1) & ~broken[:, self._nested].any(axis=1)).any():
            tests[hard] = self._solve(merit[hard], rank[hard], given[hard], open_[hard], solved)
        return tests

    def _greedy(self, rank: Ints, given: Bools, open_: Bools) -> Bools:
        """The best tests under the nested rows alone, where any exist.

        From the inside out, each row takes its best spare items until it has its least, and
        discards those that would carry it past its most.
        """
        members, least, most = self._limits[:3]
        least, most = np.ceil(least), np.floor(most)  # a sum of ones and zeros is a count too
        taken, spare = given.copy(), open_.copy()
        starts = np.arange(len(rank))[:, None] * rank.shape[1]
        for row in self._nested:
            items = np.flatnonzero(members[row])
            cells = starts + items[rank.take(items, axis=1).argsort()]
            free = spare.take(cells)
            count = free.cumsum(axis=1) + taken[:, items].sum(axis=1, keepdims=True)
            taken.put(cells[free & (count <= least[row])], True)
            spare.put(cells[(count <= least[row]) | (count > most[row])], False)
        return taken

    def _solve(
        self, merit: Floats, rank: Ints, given: Bools, open_: Bools, solved: Solved
    ) -> Bools:
        # Not a matrix product, whose last digits would depend on the other examinees.
        held = np.array([self._by_item[own].sum(axis=0) for own in given])
        least, most = self._limits.least - held, self._limits.most - held
        contenders, rest = self._contenders(rank, open_, least, most), np.zeros_like(given)
        for i in np.flatnonzero(contenders.any(axis=1) & (most[:, self._counts] >= 0).all(axis=1)):
            items = contenders[i].nonzero()[0]
            problem = items, merit[i, items], least[i], most[i]
            rest[i, remembered(solved, self._best_of, *problem)] = True
        return rest

    def _best_of(self, items: Ints, merit: Floats, least: Floats, most: Floats) -> Ints:
        merit, weights = stretched(merit, most[-1]), self._by_item.take(items, axis=0)
        binding = ~self._counts | (least > 0) | (weights.sum(axis=0) > most)
        binding[-1] = True
        weights, least, most = weights.compress(binding, axis=1), least[binding], most[binding]
        if (test := self._brancher.best(merit, weights, least, most)) is not None:
            return items[test]
        shares = optimum(merit, (weights.T, least, most), 1.0, whole=True)
        return items[:0] if shares is None else items[shares > 0.5]

    @functools.cached_property
    def _brancher(self) -> Brancher:
        return Brancher(counts_only=bool(self._counts.all()))

    def _contenders(self, rank: Ints, open_: Bools, least: Floats, most: Floats) -> Bools:
        """The open items, less those behind more items of their pattern than a test can take."""
        room = np.full((len(rank), self._patterns.shape[1]), np.inf)
        for row in np.flatnonzero(self._counts & ~self._enemies):
            # Outside a row, there is room only for what the row does not need.
            inside, outside = most[:, [row]], most[:, -1:] - least[:, [row]]
            np.minimum(room, np.where(self._patterns[row], inside, outside), out=room)
        pattern = np.sort(self._pattern)
        order = (self._pattern * rank.shape[1] + rank).argsort()
        # Only an item with no enemies can always take the place of a worse one.
        able = np.take_along_axis(open_ & self._peaceful, order, axis=1)
        ahead = able.cumsum(axis=1) - able
        ahead -= ahead[:, np.searchsorted(pattern, pattern)]
        kept = np.empty_like(open_)
        np.put_along_axis(kept, order, ahead < room[:, pattern], axis=1)
        return kept & open_


def _ranks(merit: Floats, open_: Bools) -> Ints:
    """Each item's place by merit. Equal merits rank in pool order."""
    loss = np.where(open_, -merit, np.nan)  # closed items come last, and tie with none
    order, ordered = loss.argsort(), np.sort(loss)
    tied = (ordered[:, 1:] == ordered[:, :-1]).any(axis=1)
    order[tied] = loss[tied].argsort(stable=True)  # many times slower
    rank = np.empty(order.shape, dtype=np.int32)
    np.put_along_axis(rank, order, np.arange(order.shape[1]), axis=1)
    return rank


def remembered(solved: Solved, solve: Callable[..., Ints], *problem: np.ndarray) -> Ints:
    key = hashlib.blake2b(b"".join(part.tobytes() for part in problem)).digest()
    if key in solved:
        return solved[key]
    answer = solve(*problem)
    if len(solved) < _MOST_REMEMBERED:
        solved[key] = answer
    return answer


def stretched(merit: Floats, places: float) -> Floats:
    """Merits from 0 to `_SPAN` that rank tests as before. An infinite one outweighs them all."""
    low, high = merit.min(), merit.max()
    if -np.inf < low < high < np.inf:
        return _SPAN * ((merit - low) / (high - low))
    finite = np.isfinite(merit)
    low, high = (merit[finite].min(), merit[finite].max()) if finite.any() else (0.0, 0.0)
    return _SPAN * np.where(
        finite, (merit - low) / (high - low or 1), np.sign(merit) * (places + 1)
    )


def optimum(
    merit: Floats, rows: tuple[Any, ...], supply: Floats | float, whole: bool, gap: float = 0.0
) -> Floats | None:
    """How much of each column to take, up to its `supply`; None if the `rows` cannot hold.

    The total merit is within a share `gap` of the greatest.
    """
    from scipy.optimize import milp  # slow to import, and nested rows do without it

    result = milp(
        -merit,
        integrality=int(whole),
        bounds=(0, supply),
        constraints=rows,
        options={"mip_rel_gap": gap, "presolve": whole, "time_limit": MOST_SECONDS},
    )
    # The best test found in the time would depend on the machine, so none is accepted.
    if result.status not in (0, 2):  # neither solved nor shown to be infeasible
        why = f"within {MOST_SECONDS:g} seconds" if result.status == 1 else f"({result.message})"
        raise ValueError(
            f"The solver could not settle a shadow test {why}. Widen the rows' limits, or use "
            "fewer that cut across each other."
        )
    return result.x
