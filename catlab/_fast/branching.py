"""Small 0–1 programs, by a few linear programs. The full solver takes longer just to set up."""

import heapq

import numpy as np

from catlab._support.arrays import Bools, Floats

_MOST_BRANCHES = 150


class Brancher:
    """Branch and bound. An answer never depends on the programs that were solved before it."""

    def __init__(self, counts_only: bool) -> None:
        import highspy  # slow to import, and nested rows do without it

        self._highs, self._status = highspy.Highs(), highspy.HighsModelStatus
        self._highs.silent()
        self._highs.setOptionValue("presolve", "off")
        if counts_only:
            self._highs.setOptionValue("simplex_scale_strategy", 0)

    def best(self, merit: Floats, weights: Floats, least: Floats, most: Floats) -> Bools | None:
        """The items of the best test, or none if there is no test. None if it is too hard to say.

        `weights` is item × row.
        """
        size, cells = len(merit), np.flatnonzero(weights != 0).astype(np.int32)
        items, low, high = np.arange(size, dtype=np.int32), np.zeros(size), np.ones(size)
        # The three codes say: stored by item, minimize, no constant. Last, fractions are allowed.
        self._highs.passModel(
            size, len(least), len(cells), 1, 1, 0.0, -merit, low, high, least, most,
            cells.searchsorted(items * len(least)).astype(np.int32), cells % len(least),
            weights.take(cells), 0 * items,
        )  # fmt: skip
        untried, tried = [(low, high)], list[tuple[float, int, Floats, Floats, Floats]]()
        for turn in range(_MOST_BRANCHES):
            for side, (low, high) in enumerate(untried):
                if turn:
                    self._highs.changeColsBounds(size, items, low, high)
                self._highs.run()
                if (status := self._highs.getModelStatus()) == self._status.kOptimal:
                    shares = np.array(self._highs.getSolution().col_value)
                    heapq.heappush(tried, (-merit @ shares, -2 * turn - side, shares, low, high))
                elif status != self._status.kInfeasible:
                    return None
            if not tried:
                return np.zeros(size, dtype=bool)
            # No test beats the best with fractions allowed. If that has none, it is the answer.
            *_, shares, low, high = heapq.heappop(tried)
            if is_whole(shares):
                return shares > 0.5
            split = items == np.abs(shares - 0.5).argmin()
            untried = [(low, high - split), (low + split, high)]
        return None


def is_whole(shares: Floats) -> bool:
    return np.abs(shares - shares.round()).max() <= 1e-6
