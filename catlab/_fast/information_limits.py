"""The outermost abilities at which each test still has a given amount of information."""

from dataclasses import dataclass

import numpy as np

from catlab._fast import grids
from catlab._fast.peaks import climb
from catlab._fast.tables import AnswerTable
from catlab._support.arrays import Floats, Ints
from catlab.items.mixed import Model


class InformationLimits:
    def __init__(self, model: Model, bounds: tuple[float, float]) -> None:
        self._model, nodes = model, grids.scan_nodes(model, *bounds)
        self._table = AnswerTable(model, nodes, lambda x, theta: x.derivatives(theta)[2], np.add)

    def of(self, items: Ints, least: Floats) -> tuple[Floats, Floats]:
        """The lowest and highest ability with the `least` information, and the information there.

        `items` is position × test, and the others are 2 × test.
        """
        nodes, size = self._table.nodes, items.shape[1]
        totals = self._table.blank(size)
        self._table.apply(totals, items.T * self._model.categories)
        lowest = (totals >= least[0, :, None]).argmax(axis=1)
        highest = len(nodes) - 1 - (totals[:, ::-1] >= least[1, :, None]).argmax(axis=1)
        low, high = nodes.take(np.r_[lowest - 1, highest] + np.arange(2)[:, None], mode="clip")
        edge = _Edge(self._model, np.tile(items, 2), np.repeat([-1.0, 1.0], size), least.ravel())
        theta, information = climb(edge, low, high, (low + high) / 2)
        # Tests of the same items must tie, and a sum's last digit can follow its place in a block.
        grain = 1e-10 / edge.steepest
        theta = (theta / grain).round() * grain
        return theta.reshape(2, -1), information.reshape(2, -1)


@dataclass
class _Edge:
    """Has a peak where a test's information, going out on this `side`, falls to `least`."""

    model: Model
    items: Ints
    side: Floats
    least: Floats

    @property
    def steepest(self) -> float:
        return self.model.slope.max()

    def of(self, tests: Ints) -> "_Edge":
        return _Edge(self.model, self.items[:, tests], self.side[tests], self.least[tests])

    def derivatives(self, theta: Floats) -> tuple[Floats, Floats, Floats]:
        # In logs the information is nearly a straight line, which Newton's method solves at once.
        nudge = 1e-5 / self.steepest
        both = self.model.information(theta + np.array([0, nudge])[:, None, None], self.items[None])
        here, beside = np.maximum(both.sum(axis=1), 1e-300)
        return (
            self.side * np.log(here / self.least),
            self.side * np.log(here / beside) / nudge,
            here,
        )
