"""The mean standard error of a population, in a form that a linear program can minimize."""

from typing import Any

import numpy as np
from scipy import sparse

from catlab._support.arrays import Bools, Floats
from catlab._support.prior_check import spread
from catlab.assembly.zero_one import Program, Solver
from catlab.items.distributions import Normal
from catlab.items.pool import ItemPool
from catlab.items.population import several_people
from catlab.items.span import reach, usual_range

_PEOPLE = 4000
_FEWEST_LEVELS, _MOST_LEVELS = 15, 41
_STEPS = np.array([0.04, 0.1, 0.2, 0.4, 0.8, 1.6, 3.2])
_TANGENTS = np.exp(np.r_[-_STEPS, 0, _STEPS])  # as multiples of the precision that is expected
#: The cost of a mean SE of one SD. It lifts an item's effect far above the solver's tolerances.
COST = 1e4


class Crowd:
    """A population as evenly spaced quantiles, gathered at a few `levels` of ability."""

    def __init__(self, population: Any, pool: ItemPool) -> None:
        if population is None and usual_range(pool) != (-4, 4):
            raise ValueError(
                f"This pool is not on the standard scale: its difficulties run from "
                f"{pool.b.min():.3g} to {pool.b.max():.3g}. Give the population, as in "
                "population=cl.Normal(50, 10)."
            )
        people = Normal() if population is None else several_people(population)
        theta = people.quantile((np.arange(_PEOPLE) + 0.5) / _PEOPLE)
        #: Of the normal prior with which they are scored. One that is too narrow ignores answers.
        self.centre = float(np.median(theta).round(9))
        self.sd = max(spread(theta), pool.logit / 2)
        require_on_scale("The population's middle", self.centre, pool)
        require_on_scale("The population's SD", self.sd, pool, is_distance=True)
        low, high = np.quantile(theta, [0.005, 0.995])
        count = int(np.clip(2 * (high - low) / pool.logit, _FEWEST_LEVELS, _MOST_LEVELS))
        bins = np.digitize(theta, np.linspace(low, high, count - 1))
        #: Each person's level.
        _, self.level, sizes = np.unique(bins, return_inverse=True, return_counts=True)
        self.levels = np.bincount(self.level, theta) / sizes
        self.shares = sizes / _PEOPLE


def require_on_scale(name: str, value: float, pool: ItemPool, *, is_distance: bool = False) -> None:
    ends = (*usual_range(pool), *reach(pool))
    if not min(ends) <= value + min(ends) * is_distance <= max(ends):
        raise ValueError(
            f"{name} is {value:z.3g}, which does not fit this pool: its difficulties run from "
            f"{pool.b.min():.3g} to {pool.b.max():.3g}. Give it on the pool's scale."
        )


class MeanSE:
    """Σ weight / √(1 + information), over each path and level of ability, in units of the SD.

    `information` is level × choice, times the prior's variance. `paths` marks the modules of each
    path, and `weights` (path × level) is the share of the population there. A form is one path.
    The sum is convex in the choices, so its tangents bound it from below (outer approximation).
    """

    def __init__(self, information: Floats, paths: Bools, weights: Floats, guess: Any) -> None:
        self._information, self._paths = information, paths
        self._terms = np.nonzero(weights)
        self._weights = weights[self._terms]
        self._points = self._precision(guess)[:, None] * _TANGENTS

    def __call__(self, choices: Any) -> float:
        return float(self._weights @ self._precision(choices) ** -0.5)

    def added_to(self, program: Program) -> Program:
        """The `program`, with this sum as its cost."""
        modules, levels = self._paths.shape[1], len(self._information)
        # A variable for each module's information at each level keeps the paths' rows short.
        program = program.with_rows(sparse.block_diag([self._information] * modules), 0, 0)
        program = program.with_columns(-sparse.eye_array(modules * levels))
        path, level = self._terms
        totals = sparse.kron(self._paths, sparse.eye_array(levels), "csr")[path * levels + level]
        before = sparse.csr_array((len(path), len(program.cost) - modules * levels))
        # A term's precision is spent on the pieces of a broken line, the steepest first.
        se, lengths = self._pieces()
        pieces = sparse.kron(sparse.eye_array(len(path)), np.ones((1, se.shape[1])))
        program = program.with_rows(sparse.hstack([before, totals]), least=-1)
        slopes = -COST * self._weights[:, None] * se**3 / 2
        program = program.with_columns(-pieces, slopes.ravel(), lengths.ravel())
        # The solver's gap is relative, so the lines' starting height must be in the cost.
        height = 1.5 * COST * self._weights @ se[:, 0]
        program = program.with_rows(np.zeros((1, 1)), 1, 1)
        return program.with_columns(np.ones((1, 1)), height)

    def minimum(self, solver: Solver, program: Program, gap: float, rounds: int) -> Bools | None:
        """The best whole choices. Each round adds tangents where the last answer lay."""
        found: list[Bools] = []
        for _ in range(rounds):
            choices = solver.whole(self.added_to(program), gap)
            if choices is None:
                break
            found.append(choices)
            precision, se = self._precision(choices)[:, None], self._points**-0.5
            below = self._weights @ (1.5 * se - precision * se**3 / 2).max(axis=1)
            if below >= (1 - gap) * self(choices):
                break
            self._points = np.c_[self._points, precision]
        return min(found, key=self, default=None)

    def _precision(self, choices: Any) -> Floats:
        return 1 + (self._paths @ (choices @ self._information.T))[self._terms]

    def _pieces(self) -> tuple[Floats, Floats]:
        """The SE where each tangent touches, and the length over which it is the highest one."""
        se = np.sort(self._points, axis=1) ** -0.5
        left, right = se[:, :-1], se[:, 1:]
        corners = 3 / (left**2 + left * right + right**2)
        return se, np.diff(corners, prepend=0, append=np.inf).clip(0)
