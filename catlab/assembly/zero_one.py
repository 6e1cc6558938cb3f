"""Linear programs that choose items, solved by HiGHS on a shortlist of the promising ones."""

from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from catlab._support.arrays import Bools, Floats, Ints

_MOST_NODES = 50  # of a search tree. Unlike a time limit, it ends alike on every machine
_MOST_SECONDS = 120.0  # past this the problem is refused; no half-finished answer is used
_GOOD_ENOUGH = 0.01  # a shortlist grows if its answer is this far from the bound for the whole pool
# Machines differ in the last digits of a curve, and those would send the search another way.
_DIGITS = 6


class Program(NamedTuple):
    """Minimize `cost` · x, with `least` ≤ `matrix` x ≤ `most` and 0 ≤ x ≤ `upper`."""

    matrix: Any
    least: Floats
    most: Floats
    cost: Floats
    upper: Floats

    @classmethod
    def of(cls, choices: int) -> "Program":
        nothing = np.empty(0)
        return cls(
            sparse.csc_array((0, choices)), nothing, nothing, np.zeros(choices), np.ones(choices)
        )

    def with_rows(self, rows: Any, least: Any = -np.inf, most: Any = np.inf) -> "Program":
        """With more `rows`, which may leave out the last columns."""
        rows = _rounded(rows)
        rows.resize(rows.shape[0], len(self.cost))
        return self._replace(
            matrix=sparse.vstack([self.matrix, rows.tocsc()], format="csc"),
            least=np.r_[self.least, np.broadcast_to(np.round(least, _DIGITS), rows.shape[0])],
            most=np.r_[self.most, np.broadcast_to(np.round(most, _DIGITS), rows.shape[0])],
        )

    def with_columns(self, entries: Any, cost: Any = 0.0, upper: Any = np.inf) -> "Program":
        """With more variables, which have these `entries` in the last rows."""
        above = sparse.csc_array((len(self.least) - entries.shape[0], entries.shape[1]))
        columns = sparse.vstack([above, _rounded(entries).tocsc()], format="csc")
        return self._replace(
            matrix=sparse.hstack([self.matrix, columns], format="csc"),
            cost=np.r_[self.cost, np.broadcast_to(np.round(cost, _DIGITS), entries.shape[1])],
            upper=np.r_[self.upper, np.broadcast_to(upper, entries.shape[1])],
        )

    def only(self, columns: Ints) -> tuple["Program", Bools]:
        """The program with the other variables at 0, and the rows that still matter."""
        matrix = self.matrix[:, columns].tocsr()
        rows = (np.diff(matrix.indptr) > 0) | (self.least > 0) | (self.most < 0)
        kept = self.least[rows], self.most[rows], self.cost[columns], self.upper[columns]
        return Program(matrix[rows], *kept), rows


def _rounded(entries: Any) -> Any:
    matrix = sparse.coo_array(entries, dtype=float, copy=True)
    matrix.data = matrix.data.round(_DIGITS)
    return matrix


class Solver:
    """Solves a series of like programs, whose first variables are the choices: 0 or 1.

    `merit` is a first guess at each choice's worth (module × choice). `groups` gives, for an item
    of a set, the set's own choice, and for any other choice itself. An answer has `size` items.
    """

    def __init__(self, merit: Floats, groups: Ints, size: int) -> None:
        self._shape, self._size = merit.shape, size
        self._groups = (groups + (groups.max() + 1) * np.arange(len(merit))[:, None]).ravel()
        heads = (groups == np.arange(len(groups))) & (np.bincount(groups)[groups] > 1)
        self._is_set = np.tile(heads, len(merit))
        #: What it would cost to take each choice. The lowest are shortlisted.
        self._price = np.argsort(np.argsort(-merit, kind="stable")).ravel().astype(float)
        self._used = self._sure = np.zeros(merit.size, dtype=bool)
        self._bound = -np.inf

    def relaxed(self, program: Program) -> Floats | None:
        """The best choices if parts of items are allowed; None if the rows cannot hold.

        This is column generation: whatever would lower the cost joins the shortlist.
        """
        size, choices = 4 * self._size, len(self._used)
        listed = self._shortlist(size)
        while True:
            columns = self._columns(listed, program)
            small, rows = program.only(columns)
            result = _linear(small)
            if result.status != 0:  # HiGHS may call an infeasible program "unknown"
                if listed.all():
                    return None
                size *= 3
                listed |= self._shortlist(size)
                continue
            duals = np.zeros(len(rows))
            duals[rows] = result.eqlin.marginals
            self._price = (program.cost - duals @ program.matrix)[:choices]
            if not (self._price[~listed] < -1e-7 * abs(result.fun)).any():
                break
            wanted = np.argsort(np.where(listed, np.inf, self._price), kind="stable")[:size]
            listed[wanted] = True
            listed = self._with_groups(listed)
        shares = np.zeros(choices)
        shares[listed] = result.x[: listed.sum()]
        self._used, self._sure, self._bound = shares > 1e-9, shares > 1 - 1e-9, result.fun
        return shares.reshape(self._shape)

    def whole(self, program: Program, gap: float) -> Bools | None:
        """The best choices, to within a relative `gap`; None if none were found.

        Call `relaxed` first: it ranks the choices for the shortlist.
        """
        # Most often it is enough to keep what a relaxed answer took whole, and settle the rest.
        listed, kept, bound = self._shortlist(self._size // 2), self._sure, self._bound
        if self._is_set.any():
            settled = self._whole_sets(program, self._shortlist(4 * self._size), gap)
            if settled is None:
                return None
            listed, kept, bound = settled
        best, lowest = self._attempt(program, listed, kept, min(gap / 2, _GOOD_ENOUGH / 2))
        size, searches, near = self._size + 20, 0, gap
        while lowest - bound > near * abs(bound):
            listed = self._shortlist(size)
            found, cost = self._attempt(program, listed, np.zeros_like(listed), gap)
            if cost < lowest:
                best, lowest = found, cost
            size, searches, near = 4 * size, searches + (best is not None), max(gap, _GOOD_ENOUGH)
            if listed.all() or searches == 2:
                break
        return None if best is None else best.reshape(self._shape)

    def _whole_sets(
        self, program: Program, listed: Bools, gap: float
    ) -> tuple[Bools, Bools, float] | None:
        """Choose sets, while parts of items are allowed: what is left open, the sets, the cost."""
        small, _ = program.only(self._columns(listed, program))
        result = _integer(small, self._is_set[listed], np.zeros(listed.sum(), dtype=bool), gap)
        if result.x is None:
            return None if listed.all() else self._whole_sets(program, np.ones_like(listed), gap)
        kept = np.zeros_like(listed)
        kept[listed] = self._is_set[listed] & (result.x[: listed.sum()] > 0.5)
        return listed & ~self._with_groups(self._is_set & ~kept), kept, result.fun

    def _attempt(
        self, program: Program, listed: Bools, kept: Bools, gap: float
    ) -> tuple[Bools | None, float]:
        """The best of the `listed` choices that include those `kept`, and their cost."""
        small, _ = program.only(self._columns(listed, program))
        result = _integer(small, listed[listed], kept[listed], gap)
        if result.x is None:
            return None, np.inf
        found = np.zeros_like(listed)
        found[listed] = result.x[: listed.sum()] > 0.5
        self._used |= found
        return found, result.fun

    def _shortlist(self, size: int) -> Bools:
        """The choices in use, and `size` more."""
        listed = self._used.copy()
        listed[np.argsort(np.where(listed, np.inf, self._price), kind="stable")[:size]] = True
        return self._with_groups(listed)

    def _with_groups(self, listed: Bools) -> Bools:
        return np.isin(self._groups, self._groups[listed])

    def _columns(self, listed: Bools, program: Program) -> Ints:
        return np.r_[np.flatnonzero(listed), len(listed) : len(program.cost)]


def _linear(program: Program) -> Any:
    from scipy.optimize import linprog  # slow to import; unlike milp, it gives the rows' prices

    rows = len(program.least)
    result = linprog(
        np.r_[program.cost, np.zeros(rows)],
        A_eq=sparse.hstack([program.matrix, -sparse.eye_array(rows)]),
        b_eq=np.zeros(rows),
        bounds=np.c_[
            np.r_[np.zeros(len(program.cost)), program.least], np.r_[program.upper, program.most]
        ],
        method="highs-ds",
        options={"time_limit": _MOST_SECONDS},
    )
    return _in_time(result)


def _integer(program: Program, whole: Bools, kept: Bools, gap: float) -> Any:
    from scipy.optimize import milp

    others = len(program.cost) - len(kept)
    limits = {"mip_rel_gap": gap, "node_limit": _MOST_NODES, "time_limit": _MOST_SECONDS}
    result = milp(
        program.cost,
        integrality=np.r_[whole, np.zeros(others)],
        bounds=(np.r_[kept, np.zeros(others)], program.upper),
        constraints=(program.matrix, program.least, program.most),
        options=limits | {"presolve": bool(kept.any() or not whole.all())},
    )
    return _in_time(result)


def _in_time(result: Any) -> Any:
    if "time limit" in result.message.lower():
        raise ValueError(
            f"The solver could not settle this test within {_MOST_SECONDS:g} seconds. Widen the "
            "blueprint's limits, or use fewer rows or modules."
        )
    return result
