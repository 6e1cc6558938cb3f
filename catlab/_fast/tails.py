"""Fewer nodes in the tails of a grid, where every posterior is smooth and falling."""

import numpy as np

from catlab._support.arrays import Floats

#: The steps over which a tail's extra spacing grows e-fold, and the most it is at the last peak.
#: Faster growth is too abrupt. Slower growth, or more at the peak, coarsens the middle too.
_GROWTH, _MOST_WIDER = 5, 0.4


def thinned(
    even: Floats, peaks: Floats, mean: float, sd: float, steepest: float
) -> tuple[Floats, Floats]:
    """Nodes and weights as exact as the `even` ones, for posteriors that peak within `peaks`.

    Equal steps in u stay exact under a smooth change of variable. Here it is θ = u + an
    exponential at each end, and the weights are the step times dθ/du.
    """
    step = even[1] - even[0]
    # At the furthest peaks the answers pull no harder than the prior does, which limits the
    # curvature there. So the steps can be wider by that much, and go on widening.
    curvature = (steepest * np.abs(peaks - mean) + 1) / sd**2 + steepest**2
    wider = np.clip(0.75 / np.sqrt(curvature) / step - 1, 0, _MOST_WIDER)
    beyond = np.array([peaks[0] - even, even - peaks[1]]) / (_GROWTH * step)
    below, above = wider[:, None] * np.exp(np.minimum(beyond, 50))
    nodes = even + _GROWTH * step * (above - below)
    kept = slice(max(nodes.searchsorted(even[0]) - 1, 0), nodes.searchsorted(even[-1]) + 1)
    return nodes[kept], step * (1 + below + above)[kept]
