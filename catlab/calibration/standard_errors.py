"""Standard errors of the estimates, from the information matrix of all of them together."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from catlab._support.arrays import Floats, Ints
from catlab.calibration.curves import Curves, gradient, information
from catlab.calibration.em import Solution, population_directions
from catlab.calibration.expectation import Answers
from catlab.calibration.priors import pseudo_answers

METHODS = ("observed", "cross-product")
# With this many answers to each item for every parameter, the quicker method is as good.
_ANSWERS_PER_PARAMETER = 20
_DEGREES = 4
_NUDGE = 1e-4


class Unknowns(NamedTuple):
    """Where a group's parameters stand among all that is estimated."""

    #: Item × unknown: places in the matrix. The population's mean and SD are its last two.
    places: Ints
    #: Item × parameter × unknown: how the item's values follow those unknowns.
    basis: Floats


class Errors(NamedTuple):
    #: For each group, item × parameter: of the slope, each threshold, any c, and the thresholds' mean.
    #: All are on the scale of z, held still.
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
    if failed or (root.diagonal() ** 2 < 1e-6 * diagonal).any():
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
    # For each group, item × score × node × unknown.
    rates = [
        np.einsum("jpkq,jpr->jkqr", derivatives, own.basis, order="C")
        for (_, derivatives), own in zip(terms, unknowns, strict=True)
    ]
    for rows, _, weights, _ in answers.posteriors([logs for logs, _ in terms], grid):
        by_item = np.ascontiguousarray(answers.scores[rows].T)
        for weighted in _polynomials(weights, grid.nodes) if observed else [weights]:
            _add_products(matrix, weighted, by_item, groups, unknowns, rates, answers.sparse)
    if observed:
        matrix *= -1
    for group, (_, derivatives), counts, own in zip(
        groups, terms, solution.expected.counts, unknowns, strict=True
    ):
        pseudo = pseudo_answers(group, counts, grid.weights)
        block = solution.priors.pull(group)[1] + (
            _curvature(group, counts + pseudo, grid.nodes)
            if observed
            else information(derivatives, pseudo)
        )
        cells = own.places[:, :, None], own.places[:, None]
        np.add.at(matrix, cells, own.basis.swapaxes(1, 2) @ block @ own.basis)
    return matrix


def _curvature(group: Curves, counts: Floats, nodes: Floats) -> Floats:
    """Item × parameter × parameter: minus the second derivatives, with abilities known."""
    count = group.values.shape[1]
    slopes = [
        gradient(group.at(group.values + nudge).terms(nodes)[1], counts)
        for nudge in _NUDGE * np.vstack([-np.eye(count), np.eye(count)])
    ]
    return np.subtract(slopes[:count], slopes[count:]).swapaxes(0, 1) / (2 * _NUDGE)


def _polynomials(weights: Floats, nodes: Floats) -> Iterator[Floats]:
    """Each person's weights times their orthonormal polynomials of degree 1, 2, ... (Stieltjes)."""
    earlier, latest, norm = np.zeros_like(weights), np.ones_like(weights), np.zeros((1, 1))
    weighted = weights
    for _ in range(_DEGREES):
        centre = (weighted * latest) @ nodes
        earlier, latest = latest, (nodes - centre[:, None]) * latest - norm * earlier
        weighted = weights * latest
        norm = np.sqrt(np.einsum("iq,iq->i", weighted, latest))[:, None]
        latest /= norm
        weighted /= norm
        yield weighted


def _add_products(
    matrix: Floats,
    weighted: Floats,
    by_item: Ints,
    groups: list[Curves],
    unknowns: list[Unknowns],
    rates: list[Floats],
    sparse: bool,
) -> None:
    """Add S′S, where S is person × unknown: each gradient, summed over the `weighted` nodes."""
    from scipy.sparse import coo_array

    people, places, values = [], [], []
    for group, own, rate in zip(groups, unknowns, rates, strict=True):
        for item, column in enumerate(group.items):
            for score in range(group.top + 1):
                who = np.flatnonzero(by_item[column] == score)
                people.append(who.repeat(own.places.shape[1]))
                places.append(np.tile(own.places[item], len(who)))
                values.append((weighted.take(who, axis=0) @ rate[item, score]).ravel())
    cells = np.concatenate(people), np.concatenate(places)
    table = coo_array((np.concatenate(values), cells), (len(weighted), len(matrix)))
    if sparse:
        product = (table.T.tocsr() @ table.tocsr()).tocoo()
        matrix[product.coords] += product.data
    else:
        dense = table.toarray()
        matrix += dense.T @ dense
