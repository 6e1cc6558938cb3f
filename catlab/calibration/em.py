"""Marginal maximum likelihood by the EM algorithm (Bock and Aitkin, 1981).

Two things cut hundreds of cycles to tens. After each cycle the scale is reset, so that the people's
posteriors have mean 0 and SD 1 (parameter expansion: Liu, Rubin and Wu, 1998). And the next point
is extrapolated from the last few cycles (Anderson, 1965), unless that makes the fit worse.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from catlab._support.arrays import Floats
from catlab.calibration.curves import Curves, gradient, information
from catlab.calibration.expectation import Answers, Expected, Grid
from catlab.calibration.priors import Priors, pseudo_answers

TOLERANCE = 2e-5  # the largest change of a slope or an intercept in the last cycle
_SAFE_STEP, _LONGEST_STEP, _HALVINGS = 0.02, 2.0, 12
_REMEMBERED, _PATIENCE = 12, 40  # cycles


class Estimates(NamedTuple):
    groups: list[Curves]
    #: The population, on the scale of the fixed items. Rasch items fix only its unit.
    mean: float = 0.0
    sd: float = 1.0

    @property
    def roles(self) -> set[str]:
        return {group.role for group in self.groups}

    @property
    def size(self) -> int:
        """The number of estimated parameters."""
        population = ("fixed" in self.roles) + (self.roles != {"free"})
        return sum(group.values[:, group.own].size for group in self.groups) + population

    def vector(self) -> Floats:
        return np.concatenate([*(x.values.ravel() for x in self.groups), [self.mean, self.sd]])

    def at(self, vector: Floats) -> Estimates:
        *parts, (mean, sd) = np.split(vector, np.cumsum([x.values.size for x in self.groups]))
        pairs = zip(self.groups, parts, strict=True)
        return Estimates([x.at(part.reshape(x.values.shape)) for x, part in pairs], mean, sd)

    def moved(self, groups: list[Curves], shift: float, stretch: float) -> Estimates:
        mean = self.mean + self.sd * shift * ("fixed" in self.roles)
        return Estimates(groups, mean, self.sd * (stretch if self.roles != {"free"} else 1))


@dataclass(frozen=True)
class Solution:
    estimates: Estimates
    priors: Priors
    grid: Grid
    expected: Expected
    #: For each cycle: the log-likelihood at its start, and the largest change that it made.
    history: list[tuple[float, float]]
    #: For each group, each item's largest change in the last cycle.
    changes: list[Floats]

    @property
    def converged(self) -> bool:
        return self.history[-1][1] < TOLERANCE


def solve(answers: Answers, start: Estimates, priors: Priors, cycles: int) -> Solution:
    grid, now, history = Grid.of(), start, list[tuple[float, float]]()
    recent: list[tuple[Floats, Floats]] = []  # each cycle's result, and the change that it made
    best: Solution | None = None
    plain, to_beat = start, -np.inf
    while len(history) < cycles:
        terms = [group.terms(grid.nodes) for group in now.groups]
        expected = answers.expected([logs for logs, _ in terms], grid)
        if now is not plain and not _objective(now, terms, expected, priors, grid) > to_beat:
            now, recent = plain, recent[-1:]
            continue
        if (finer := grid.refined(np.sqrt(expected.variance.min()))) is not grid:
            grid, plain = finer, now
            continue
        priors = priors.following(now.groups)
        plain = _maximize(now, terms, expected, priors, grid)
        changes = [
            np.abs(x.values - y.values).max(axis=1)
            for x, y in zip(now.groups, plain.groups, strict=True)
        ]
        history.append((expected.log_likelihood, float(np.concatenate(changes).max())))
        best = Solution(now, priors, grid, expected, history, changes)
        if best.converged:
            break
        # Resetting the scale works against the priors a little, so a slight fall is no failure. But
        # extrapolation can stall where the changes are least. So a long fit allows no fall, and
        # takes some plain cycles now and then.
        late = len(history) > _PATIENCE
        to_beat = _objective(now, terms, expected, priors, grid) - 0.01 * (not late)
        kept = [] if late and len(history) % _PATIENCE < _REMEMBERED else recent[-_REMEMBERED:]
        recent = [*kept, (plain.vector(), plain.vector() - now.vector())]
        now = _extrapolate(plain, recent, priors)
    assert best is not None
    return best


Terms = Sequence[tuple[Floats, Floats]]


def _objective(
    now: Estimates, terms: Terms, expected: Expected, priors: Priors, grid: Grid
) -> float:
    total = expected.log_likelihood
    for group, (logs, _), counts in zip(now.groups, terms, expected.counts, strict=True):
        total += priors.log_density(group).sum()
        total += (pseudo_answers(group, counts, grid.weights) * logs).sum()
    return total


def _extrapolate(
    plain: Estimates, recent: list[tuple[Floats, Floats]], priors: Priors
) -> Estimates:
    """The blend of recent results whose blended changes come nearest to 0."""
    if len(recent) < 3:
        return plain
    results, changes = (np.array(part) for part in zip(*recent, strict=True))
    blend = np.linalg.lstsq(np.diff(changes, axis=0).T, changes[-1], rcond=1e-8)[0]
    jump = -blend @ np.diff(results, axis=0)
    ahead = plain.at(results[-1] + jump * _LONGEST_STEP / max(np.abs(jump).max(), _LONGEST_STEP))
    pairs = zip(plain.groups, ahead.groups, strict=True)
    return ahead if ahead.sd > 0 and all(_allowed(*x, priors).all() for x in pairs) else plain


def _allowed(group: Curves, moved: Curves, priors: Priors) -> np.ndarray:
    """A slope with a prior keeps its sign, and a graded item's intercepts keep their order."""
    allowed = (group.slope * moved.slope > 0) | ~priors.held[group.items]
    if group.family == "GRM":
        allowed &= (np.diff(moved.values[:, moved.intercepts]) < -1e-6).all(axis=1)
    return allowed


def _maximize(
    now: Estimates, terms: Terms, expected: Expected, priors: Priors, grid: Grid
) -> Estimates:
    """The M step: a scoring step for each item, then one for the population, then a new scale."""
    groups, rise, bend = [], np.zeros(2), np.zeros((2, 2))
    for group, (logs, derivatives), counts in zip(now.groups, terms, expected.counts, strict=True):
        counts = counts + pseudo_answers(group, counts, grid.weights)
        score, fisher = scoring_terms(logs, derivatives, counts)
        better = _improve(group, logs, counts, score, fisher, priors, grid)
        groups.append(better)
        if group.role != "free":
            score = score - np.einsum("jpr,jr->jp", fisher, better.values - group.values)
            along = population_directions(group)
            rise += np.einsum("jp,jps->s", score, along)
            bend += (along.swapaxes(1, 2) @ fisher @ along).sum(axis=0)
    step = np.linalg.lstsq(bend, rise)[0]
    step *= 0.3 / max(np.abs(step).max(), 0.3)
    groups = [x.at(x.values + population_directions(x) @ step) for x in groups]
    now = now.moved(groups, step[0], 1 + step[1])
    mean, sd = expected.mean.mean(), np.sqrt(expected.mean.var() + expected.variance.mean())
    return now.moved([group.moved(mean, sd) for group in groups], mean, sd)


def scoring_terms(logs: Floats, derivatives: Floats, counts: Floats) -> tuple[Floats, Floats]:
    """Each item's gradient and Fisher information, as if the people at each node were known."""
    by_model = counts.sum(axis=1, keepdims=True) * np.exp(logs)
    return gradient(derivatives, counts), information(derivatives, by_model)


def population_directions(group: Curves) -> Floats:
    """How `values` follow the population's mean and SD. Only what is not estimated does."""
    return group.directions() * [group.role == "fixed", group.role != "free"]


def _improve(
    group: Curves,
    logs: Floats,
    counts: Floats,
    score: Floats,
    fisher: Floats,
    priors: Priors,
    grid: Grid,
) -> Curves:
    """One step of Fisher scoring, halved for each item that it would make worse."""
    if group.role == "fixed":
        return group
    own, (pull, precision) = group.own, priors.pull(group)
    curvature = (fisher + precision)[:, own, own]
    curvature += 1e-8 * np.eye(curvature.shape[1])
    step = np.zeros_like(group.values)
    step[:, own] = np.linalg.solve(curvature, (score + pull)[:, own, None])[..., 0]
    step *= _LONGEST_STEP / np.maximum(np.abs(step).max(axis=1, keepdims=True), _LONGEST_STEP)
    trial = group.at(group.values + step)
    if np.abs(step).max() < _SAFE_STEP and _allowed(group, trial, priors).all():
        return trial
    before = np.einsum("jkq,jkq->j", counts, logs) + priors.log_density(group)
    for _ in range(_HALVINGS):
        trial = group.at(group.values + step)
        after = np.einsum("jkq,jkq->j", counts, trial.log_chances(grid.nodes))
        with np.errstate(divide="ignore", invalid="ignore"):  # a slope may land on 0
            worse = ~(after + priors.log_density(trial) > before - 1e-8)
        worse |= ~_allowed(group, trial, priors)
        if not worse.any():
            return trial
        step[worse] /= 2
    return group.at(group.values + step * ~worse[:, None])
