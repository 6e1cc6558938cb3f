"""Standard errors of the estimates, from the information matrix of all of them together."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from catlab._support.arrays import Floats, Ints
from catlab.calibration.curves import Curves, gradient, information
from catlab.calibration.em import Solution, population_directions
from catlab.calibration.expectation import Answers
from catlab.calibration.priors import Priors, pseudo_answers

METHODS = ("observed", "cross-product")
# With this many answers to each item for every parameter, the quicker method is as good.
_ANSWERS_PER_PARAMETER = 20
# A short test leaves wide posteriors, over which a gradient bends more.
_DEGREES, _DEGREES_IF_WIDE, _WIDE_VARIANCE = 4, 10, 0.2
_NUDGE = 1e-3


class Unknowns(NamedTuple):
    """Where a group's parameters stand among all that is estimated."""

    #: Item × unknown: places in the matrix. The population's mean and SD are its last two.
    places: Ints
    #: Item × parameter × unknown: how the item's values follow those unknowns.
    basis: Floats


#: A group, its unknowns, and the derivatives by those: score × unknown × item × node.
Part = tuple[Curves, Unknowns, Floats]


class Errors(NamedTuple):
    #: For each group, item × parameter, on the scale of z: the slope, each threshold, any c, and
    #: the mean of the thresholds.
    items: list[Floats]
    #: Of the population's mean and SD, in SDs.
    population: Floats


def quickest_method(solution: Solution) -> str:
    """The cross-product overstates the errors by about parameters / (2 · answers)."""
    fewest = min(counts.sum(axis=(1, 2)).min() for counts in solution.expected.counts)
    rich = round(fewest) >= _ANSWERS_PER_PARAMETER * solution.estimates.size
    return "cross-product" if rich and not solution.priors.held.any() else "observed"


def standard_errors(answers: Answers, solution: Solution, method: str) -> Errors | None:
    """None if the answers do not determine the parameters."""
    from scipy.linalg import lapack

    groups = solution.estimates.groups
    unknowns, size = _unknowns(groups)
    matrix = _information(answers, solution, unknowns, size, method)
    roles = solution.estimates.roles
    known = size - 2 + np.flatnonzero(["fixed" not in roles, roles == {"free"}])
    matrix[known, known] = 1
    diagonal = matrix.diagonal().copy()
    root, failed = lapack.dpotrf(matrix.T, overwrite_a=True)
    if failed or not (root.diagonal() ** 2 > 1e-6 * diagonal).all():
        return None
    upper = lapack.dpotri(root, overwrite_c=True)[0]
    upper[known, known] = 0
    errors = []
    for group, own in zip(groups, unknowns, strict=True):
        places = own.places[:, : group.values[:, group.own].shape[1]]
        places = np.hstack([places, np.tile([size - 2, size - 1], (len(places), 1))])
        rows, columns = places[:, :, None], places[:, None]
        covariance = upper[np.minimum(rows, columns), np.maximum(rows, columns)]
        rate = _reported_rates(group)
        errors.append(np.sqrt(np.einsum("jpr,jrs,jps->jp", rate, covariance, rate).clip(0)))
    return Errors(errors, np.sqrt(upper.diagonal()[-2:]))


def _reported_rates(group: Curves) -> Floats:
    """For the delta method: how a, the thresholds and c follow the item's own unknowns and the
    population's mean and SD."""
    count, steps = group.values.shape[1], np.arange(1, group.top + 1)
    rate = np.zeros((len(group.items), count, count + 2))
    rate[:, steps, 0] = -group.thresholds / group.slope[:, None]
    rate[:, steps, steps] = -1 / group.slope[:, None]
    rate[:, steps, -2] = group.role != "fixed"
    if group.role == "free":
        rate[:, 0, 0], rate[:, 0, -1], rate[:, steps, -1] = 1, -group.slope, group.thresholds
    if group.family == "3PL":
        rate[:, count - 1, count - 1] = group.c * (1 - group.c)
    rate = np.concatenate([rate, rate[:, steps].mean(axis=1, keepdims=True)], axis=1)
    return rate[:, :, [*range(count)[group.own], -2, -1]]


def _unknowns(groups: list[Curves]) -> tuple[list[Unknowns], int]:
    size, first, found = sum(x.values[:, x.own].size for x in groups) + 2, 0, []
    for group in groups:
        items, count = group.values[:, group.own].shape
        places = first + np.arange(items * count).reshape(items, count)
        basis = np.tile(np.eye(group.values.shape[1])[:, group.own], (items, 1, 1))
        if group.role != "free":
            places = np.hstack([places, np.tile([size - 2, size - 1], (items, 1))])
            basis = np.concatenate([basis, population_directions(group)], axis=2)
        found.append(Unknowns(places, basis))
        first += items * count
    return found, size


def _information(
    answers: Answers, solution: Solution, unknowns: list[Unknowns], size: int, method: str
) -> Floats:
    """Let s(z) be the gradient of a person's log-likelihood if their ability were known to be z.

    The cross-product is Σ E[s] E[s]′, over the posteriors. The observed information is that with
    known abilities, less Σ Var[s] (Louis, 1982). Var[s] is Σ E[s h] E[s h]′ over the polynomials h
    that are orthonormal under the posterior; s is smooth, so the first few degrees hold it all.
    """
    groups, grid, observed = solution.estimates.groups, solution.grid, method == "observed"
    terms, matrix = [group.terms(grid.nodes) for group in groups], np.zeros((size, size))
    parts = [
        (group, own, np.einsum("jpkq,jpr->krjq", derivatives, own.basis, order="C"))
        for group, own, (_, derivatives) in zip(groups, unknowns, terms, strict=True)
    ]
    degrees = _DEGREES_IF_WIDE if solution.expected.variance.mean() > _WIDE_VARIANCE else _DEGREES
    products = _sparse_products if answers.sparse else _dense_products
    for rows, _, weights, _ in answers.posteriors([logs for logs, _ in terms], grid):
        by_item = np.ascontiguousarray(answers.scores[rows].T)
        for weighted in _polynomials(weights, grid.nodes, degrees) if observed else [weights]:
            matrix += products(weighted, by_item, parts, size)
    if observed:
        matrix *= -1
    for group, (_, derivatives), counts, own in zip(
        groups, terms, solution.expected.counts, unknowns, strict=True
    ):
        pseudo = pseudo_answers(group, counts, grid.weights)
        if observed:
            block = _curvature(group, counts + pseudo, grid.nodes, solution.priors)
        else:
            block = information(derivatives, pseudo) + solution.priors.pull(group)[1]
        cells = own.places[:, :, None], own.places[:, None]
        np.add.at(matrix, cells, own.basis.swapaxes(1, 2) @ block @ own.basis)
    return matrix


def _curvature(group: Curves, counts: Floats, nodes: Floats, priors: Priors) -> Floats:
    """Item × parameter × parameter: the log posterior's downward curvature, abilities known."""
    count, nudge = group.values.shape[1], np.full((len(group.items), 1), _NUDGE)
    if group.family == "GRM":  # its intercepts must not pass each other
        gaps = -np.diff(group.values[:, group.intercepts])
        nudge = (gaps / 20).min(axis=1, keepdims=True, initial=_NUDGE)
    moved = (group.at(group.values + nudge * way) for way in (*-np.eye(count), *np.eye(count)))
    slopes = [
        (gradient(x.terms(nodes)[1], counts) + priors.pull(x)[0]) / (2 * nudge) for x in moved
    ]
    return np.subtract(slopes[:count], slopes[count:]).swapaxes(0, 1)


def _polynomials(weights: Floats, nodes: Floats, degrees: int) -> Iterator[Floats]:
    """Each person's weights times their orthonormal polynomials of degree 1, 2, ... (Stieltjes)."""
    earlier, latest, norm = np.zeros_like(weights), np.ones_like(weights), np.zeros((1, 1))
    weighted = weights
    for _ in range(degrees):
        centre = (weighted * latest) @ nodes
        earlier, latest = latest, (nodes - centre[:, None]) * latest - norm * earlier
        weighted = weights * latest
        norm = np.sqrt(np.einsum("iq,iq->i", weighted, latest))[:, None]
        latest /= norm
        weighted /= norm
        yield weighted


def _dense_products(weighted: Floats, scores: Ints, parts: list[Part], size: int) -> Floats:
    """S′S, where S is person × unknown: each gradient, summed over the `weighted` nodes."""
    table = np.zeros((size, len(weighted)))
    for group, own, rates in parts:
        given, count = scores[group.items], group.values[:, group.own].shape[1]
        sums = np.zeros((rates.shape[1], *given.shape))
        for score, rate in enumerate(rates):
            each = (rate.reshape(-1, rate.shape[2]) @ weighted.T).reshape(sums.shape)
            sums += np.multiply(each, given == score, out=each)
        table[own.places[:, :count].T] = sums[:count]
        if group.role != "free":
            table[-2:] += sums[count:].sum(axis=1)
    return table @ table.T


def _sparse_products(weighted: Floats, scores: Ints, parts: list[Part], size: int) -> Floats:
    """The same, where most people did not answer most items."""
    from scipy.sparse import coo_array

    people, places, values = [], [], []
    for group, own, rates in parts:
        for item, column in enumerate(group.items):
            for score, rate in enumerate(rates):
                who = np.flatnonzero(scores[column] == score)
                people.append(who.repeat(own.places.shape[1]))
                places.append(np.tile(own.places[item], len(who)))
                values.append((weighted.take(who, axis=0) @ rate[:, item].T).ravel())
    cells = np.concatenate(people), np.concatenate(places)
    table = coo_array((np.concatenate(values), cells), (len(weighted), size)).tocsr()
    return (table.T.tocsr() @ table).toarray()
