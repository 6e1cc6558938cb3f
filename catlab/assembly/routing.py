"""Who takes which module of a panel, found by a rehearsal with simulated examinees."""

from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from catlab._support import randomness
from catlab._support.arrays import Floats, Ints
from catlab.assembly.mean_se import Crowd
from catlab.items.mixed import log_chances
from catlab.items.pool import ItemPool

#: A cut may move this far, in equal shares, from where it would part the examinees equally.
LEEWAY = 0.25
_GRID = np.linspace(-4.5, 4.5, 73)  # in the population's SDs


class Routes(NamedTuple):
    #: Stage × examinee: the module taken.
    taken: Ints
    #: For each stage after the first: the estimates on which it was chosen, and its cuts.
    estimates: list[Floats]
    cuts: list[Any]


class Rehearsal:
    """The `crowd` takes drafts of a panel, with the same luck each time, and is scored by EAP."""

    def __init__(self, pool: ItemPool, crowd: Crowd, lengths: list[int]) -> None:
        self._pool, self._crowd = pool, crowd
        self._grid = crowd.centre + crowd.sd * _GRID
        draws = randomness.generator(0, "rehearsal")
        self._luck = [draws.random((len(crowd.level), length)) for length in lengths]

    def routes(self, stages: list[list[Ints]], routing: str) -> Routes:
        people = len(self._crowd.level)
        routes = Routes(np.zeros((len(stages), people), dtype=np.intp), [], [])
        log_posterior, score = np.tile(-(_GRID**2) / 2, (people, 1)), np.zeros(people)
        for stage, (modules, following) in enumerate(pairwise(stages)):
            for module, items in enumerate(modules):
                who = np.flatnonzero(routes.taken[stage] == module)
                points, log_likelihood = self._answers(who, items, self._luck[stage][who])
                score[who] += points
                log_posterior[who] += log_likelihood
            weight = np.exp(log_posterior - log_posterior.max(axis=1, keepdims=True))
            # Rounded, so that equal records tie on any machine.
            estimates = (weight @ self._grid / weight.sum(axis=1)).round(9)
            taken, cuts = self._route(following, estimates, routing)
            if routing == "number right":
                taken, cuts = _by_score(score, routes.taken[stage], len(modules), taken, len(cuts))
            routes.taken[stage + 1] = taken
            routes.estimates.append(estimates)
            routes.cuts.append(cuts)
        return routes

    def _answers(self, who: Ints, items: Ints, luck: Floats) -> tuple[Floats, Floats]:
        """Each examinee's score on the `items`, and log-likelihood on the grid."""
        model, crowd = self._pool.model, self._crowd
        below = np.exp(log_chances(model, crowd.levels[:, None], items)).cumsum(axis=2)
        scores = (below[crowd.level[who]] < luck[..., None]).sum(axis=2).clip(0, model.top[items])
        logs = log_chances(model, self._grid[:, None], items).clip(-700).reshape(len(_GRID), -1)
        marks = np.eye(model.categories)[scores].reshape(len(who), logs.shape[1])
        return scores.sum(axis=1), marks @ logs.T

    def _route(self, modules: list[Ints], estimates: Floats, routing: str) -> tuple[Ints, Any]:
        values, places, people = np.unique(estimates, return_inverse=True, return_counts=True)
        curves = np.array(
            [self._pool.model.information(values[:, None], x).sum(axis=1) for x in modules]
        )
        if routing == "information":
            return curves.argmax(axis=0)[places], None
        # A cut lies between two estimates, where the easier module stops being the better one.
        between = np.r_[(values[:-1] + values[1:]) / 2, values[-1] + self._crowd.sd]
        below, cuts = len(modules) * people.cumsum() / len(estimates), []
        leeway = LEEWAY if routing == "estimate" else LEEWAY / 2  # whole scores move a cut further
        for number, lead in enumerate(-np.diff(curves, axis=0), 1):
            away = np.abs(below - number)
            allowed = away <= max(leeway, away.min())
            cuts.append(between[np.where(allowed, (people * lead).cumsum(), -np.inf).argmax()])
        digits = 3 - int(np.floor(np.log10(self._crowd.sd) + 0.5))
        cuts = (np.sort(cuts).round(digits) + 0.0).tolist()
        return np.searchsorted(cuts, estimates, side="right"), cuts


def _by_score(
    score: Floats, before: Ints, modules: int, wanted: Ints, cuts: int
) -> tuple[Ints, list[list[int]]]:
    """Cuts for each of the `modules` before, that send up about as many as the estimate would."""
    taken, table = np.zeros_like(wanted), []
    totals = np.arange(score.max() + 2)
    for module in range(modules):
        who = before == module
        under_total = np.searchsorted(np.sort(score[who]), totals)
        under_cut = np.searchsorted(np.sort(wanted[who]), np.arange(1, cuts + 1))
        table.append(np.abs(under_total - under_cut[:, None]).argmin(axis=1).tolist())
        taken[who] = np.searchsorted(table[-1], score[who], side="right")
    return taken, table
