"""Answers that follow other item parameters than those which the test believes."""

import numpy as np

from catlab._support import validate
from catlab._support.arrays import Floats, Ints
from catlab.items.pool import A_POOL, ItemPool


class Truth:
    """The items of `true_pool`, at their places in `pool`."""

    def __init__(self, pool: ItemPool, true_pool: ItemPool) -> None:
        A_POOL("true_pool", true_pool)
        self._model, self._places = true_pool.model, _places(pool, true_pool)
        self._top = pool.model.top
        for item in np.flatnonzero(self._model.top[self._places] != self._top):
            raise ValueError(
                f"Item {pool.ids.tolist()[item]!r} has scores 0 to {self._top[item]} in the pool, "
                f"and 0 to {self._model.top[self._places[item]]} in true_pool. Give it as many "
                "scores in both."
            )
        # One pool's key gives the recorded answer, and the other's turns that into a score.
        self._turned = true_pool.reverse_keyed[self._places] != pool.reverse_keyed

    def respond(self, theta: Floats, items: Ints, draws: Floats) -> Ints:
        """As an item model's `respond`."""
        scores = self._model.respond(theta, self._places[items], draws)
        return np.where(self._turned[items], self._top[items] - scores, scores).astype(np.int8)


def _places(pool: ItemPool, true_pool: ItemPool) -> Ints:
    if pool.ids.equals(true_pool.ids):
        return np.arange(len(pool))
    try:
        return true_pool.positions(pool.ids)
    except ValueError:
        known = set(map(str, true_pool.ids))
        lacking = [label for label in map(str, pool.ids) if label not in known]
        raise ValueError(
            f"true_pool lacks {len(lacking):,} of the pool's items, such as {lacking[0]!r}. Items "
            "are matched by id, so give every item of the pool its true parameters. "
            + validate.suggestion(lacking[0], true_pool.ids.tolist())
        ) from None
