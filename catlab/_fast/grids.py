"""Grids of abilities, fitted to the pool so that accuracy never rests on a user's setting."""

import functools
import math

import numpy as np
from scipy.special import roots_legendre

from catlab._support.arrays import Floats
from catlab.items.mixed import Model

MOST_NODES = 200_000
_NEGLIGIBLE = 21.0  # a posterior is ignored where its log has fallen by this much
_legendre = functools.cache(roots_legendre)


def horizon(answers: int) -> int:
    """The test length to build a grid for. It doubles as a test outgrows it."""
    return max(32, 1 << (answers - 1).bit_length())


def posterior_range(model: Model, length: int, mean: float, sd: float, start: float) -> Floats:
    """The ranges around `start` that hold the peak, and the mass, after any `length` answers."""
    distances = sd * np.concatenate([np.arange(0, 10, 0.25), np.geomspace(10, 1e7, 100)])
    ends, items = [], np.arange(len(model.b))
    for direction in (-1, 1):
        theta = start + direction * distances
        # Most pools are settled within ten SDs; look further only if this one is not.
        for trials in (40, len(theta)):
            pull = _sum_of_largest(
                model.strongest_pull(theta[:trials, None], items, direction), length
            )
            decline = np.maximum(direction * (theta[:trials] - mean) / sd**2 - pull, 0)
            fallen = np.cumsum(decline[:-1] * np.diff(distances[:trials]))
            if fallen[-1] >= _NEGLIGIBLE:
                break
        else:
            raise _too_fine(model)
        ends.append(theta[1 + np.searchsorted(fallen, [1e-9, _NEGLIGIBLE])])
    return np.array(ends).T


def quadrature(
    model: Model, length: int, low: float, high: float, *, sd: float = math.inf, cut: bool
) -> tuple[Floats, Floats]:
    """Nodes and weights that integrate any likelihood of `length` answers, times a normal prior.

    Equal steps of about the narrowest possible posterior SD are exact to about 1e-8 when the
    integrand dies out at both ends. Where a bound `cut`s it off, Gauss–Legendre takes over.
    """
    curvature = _sum_of_largest(model.most_curvature, length) + sd**-2
    spacing = 0.9 / math.sqrt(curvature + model.slope.max() ** 2)
    size = (high - low) / spacing * (math.pi / 2 if cut else 1)
    if size > MOST_NODES:
        raise _too_fine(model)
    if not cut:
        nodes, step = np.linspace(low, high, math.ceil(size) + 1, retstep=True)
        return nodes, np.full(len(nodes), step)
    panels = int(size // 512) + 1
    points, weights = _legendre(max(48, math.ceil(size / panels)))
    width = (high - low) / panels
    nodes = low + width * (np.arange(panels)[:, None] + (points + 1) / 2)
    return nodes.ravel(), np.tile(weights * width / 2, panels)


def scan_nodes(model: Model, low: float, high: float, fineness: float = 1) -> Floats:
    """Nodes that keep a likelihood's peaks apart: close near steep items, sparse far from all."""
    places, slopes = model.landmarks
    nodes, scale = [low], 1 / slopes
    while nodes[-1] < high:
        if len(nodes) > MOST_NODES:
            raise _too_fine(model)
        step = np.maximum(0.5 * scale, 0.2 * np.abs(places - nodes[-1])).min() / fineness
        nodes.append(min(high, nodes[-1] + max(step, 1e-12 * (1 + abs(nodes[-1])))))
    return np.array(nodes)


def _sum_of_largest(values: Floats, count: int) -> Floats:
    skipped = max(values.shape[-1] - count, 0)
    return np.partition(values, skipped, axis=-1)[..., skipped:].sum(axis=-1)


def _too_fine(model: Model) -> ValueError:
    return ValueError(
        f"These items (steepest D · a = {model.slope.max():g}) would need over {MOST_NODES:,} "
        "ability points to estimate exactly. Check the slopes, the prior's sd and the bounds."
    )
