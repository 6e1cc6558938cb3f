"""The result of a calibration."""

from __future__ import annotations

import numpy as np
import pandas as pd

from catlab._support import pages
from catlab._support.text import listed
from catlab.calibration import doubts, estimates, priors
from catlab.calibration.job import Job
from catlab.calibration.standard_errors import quickest_method, standard_errors
from catlab.items.distributions import Normal
from catlab.items.pool import ItemPool


class Calibration:
    """Item parameters that were estimated from answers, with their standard errors.

    `calibrate` makes it; you do not need to call this class yourself. Lesson 24 teaches it.

    Parameters
    ----------
    job : Job
        The finished work.
    se_method : str or None
        How to compute the standard errors.

    Attributes
    ----------
    pool : ItemPool
        The usable items, with their standard errors. It also holds every item of a fixed pool. A
        calibration that has not converged has no pool, and asking for it raises an error.
    items : pandas.DataFrame
        A row for each item of the answers: `item`, `model`, the number of `answers`, `a`, `b`, `c`,
        any thresholds `b1`, `b2`, ..., their standard errors `se_a`, `se_b`, ..., and `in_pool`.
        With thresholds, `b` is their mean.
    problems : pandas.DataFrame
        A row for each item that needs attention: `item`, `problem`, `in_pool` and `advice`.
    converged : bool
        Whether the estimates have stopped changing, at a point that the answers determine.
    log_likelihood : float
        The marginal log-likelihood of the answers to the pool's items, without the priors.
    parameters : int
        The number of estimated parameters, k.
    aic, bic : float
        −2 log L + 2 k, and −2 log L + k log(people). Lower is better, among fits whose pools hold
        the same items.
    population : Normal
        The people's abilities, on the scale of the items.
    people : int
        The number of people who gave any answer.
    cycles : pandas.DataFrame
        For each EM `cycle`: the `log_likelihood` at its start, and the largest `change` it made.
    se_method : str
        "observed" or "cross-product".
    warning : str
        What must not be overlooked, or "".

    Examples
    --------
    >>> fit = cl.calibrate(cl.example("sweden_mathematics_2018.csv"), "GRM")
    >>> fit.converged, len(fit.pool), fit.people
    (True, 28, 1008)
    """

    def __init__(self, job: Job, se_method: str | None) -> None:
        solution, found = job.solution, job.solution.estimates
        self.se_method = se_method or quickest_method(solution)
        failure = doubts.failure(job)
        errors = None if failure else standard_errors(job.answers, solution, self.se_method)
        if errors is None and not failure and not se_method and self.se_method != "observed":
            self.se_method = "observed"  # the cross-product is singular if two columns are alike
            errors = standard_errors(job.answers, solution, self.se_method)
        if errors is None and not failure:
            failure = doubts.undetermined(self.se_method)
        self.converged, self.items = not failure, estimates.item_table(job, errors)
        self.log_likelihood, self.parameters = solution.expected.log_likelihood, found.size
        self.population = Normal(float(found.mean), float(found.sd))
        self.people = int(np.count_nonzero(job.sheets.scores.max(axis=1) >= 0))
        self.aic = 2 * self.parameters - 2 * self.log_likelihood
        self.bic = float(np.log(self.people)) * self.parameters - 2 * self.log_likelihood
        self.cycles = pd.DataFrame(solution.history, columns=["log_likelihood", "change"])
        self.cycles.insert(0, "cycle", self.cycles.index + 1)
        ids = job.sheets.items
        rows = [(ids[x.column], x.problem, not x.left_out, x.advice) for x in job.problems]
        self.problems = pd.DataFrame(rows, columns=["item", "problem", "in_pool", "advice"])
        self.warning = " ".join(
            [failure, *doubts.left_out(job)] if failure else doubts.cautions(job)
        )
        self._pool = estimates.pool_of(job, self.items) if self.converged else None
        self._notes = [
            *job.sheets.notes,
            *_scale(job, None if errors is None else errors.population * found.sd),
            *_priors(job),
            f"The standard errors are from the {self.se_method} information. The integrals use "
            f"{len(solution.grid.nodes)} points, from −6 to 6 SDs of the population.",
        ]

    @property
    def pool(self) -> ItemPool:
        if self._pool is None:
            raise ValueError(f"This calibration has no pool. {self.warning}")
        return self._pool

    def notes(self) -> list[str]:
        """How the answers were read, what sets the scale, and which priors were used."""
        return list(self._notes)

    def __repr__(self) -> str:
        models = self.items["model"].value_counts()
        state = "converged" if self.converged else "NOT CONVERGED"
        kept = int(self.problems["in_pool"].sum())
        care = f" {kept:,} of the pool's items need care: see problems." if kept else ""
        return (
            f"Calibration: {listed([f'{n:,} {model}' for model, n in models.items()])} items, "
            f"{self.people:,} people, D = {self.items.attrs['D']:g}, log-likelihood "
            f"{self.log_likelihood:,.1f}, {state}. {self.warning}".strip()
            + care
        )

    def _repr_html_(self) -> str:
        shown = self.items.dropna(axis=1, how="all").round(3)
        table = shown.to_html(index=False, max_rows=10, border=0, na_rep="")
        return f"{pages.paragraphs([repr(self)])}{table}"


def _scale(job: Job, errors: np.ndarray | None) -> list[str]:
    found = job.solution.estimates
    mean, sd = (f"{x:.3f}".replace("-", "−") for x in (found.mean, found.sd))
    if errors is not None:
        mean, sd = f"{mean} (SE {errors[0]:.3f})", f"{sd} (SE {errors[1]:.3f})"
    if job.fixed is None:
        if "rasch" in found.roles:
            return [f"The scale gives these people a mean of 0. Their SD is estimated at {sd}."]
        return ["The scale gives these people a mean of 0 and an SD of 1."]
    anchors = sum(len(group.items) for group in found.groups if group.role == "fixed")
    notes = [
        f"The scale is that of the fixed pool, through {anchors:,} of its items. On it, these "
        f"people have a mean of {mean} and an SD of {sd}. The standard errors take the fixed "
        "parameters as true."
    ]
    if job.fixed.content is not None and (job.places < 0).any():
        notes.append(f'The new items are in the area "{estimates.NO_AREA}". Give each its own.')
    return notes


def _priors(job: Job) -> list[str]:
    used, free = job.solution.priors, [x for x in job.solution.estimates.groups if x.role == "free"]
    held, notes = sum(int(used.held[group.items].sum()) for group in free), []
    if used.enabled and any(group.family == "3PL" for group in free):
        mean = f"{priors.GUESS_MEAN:g}".replace("-", "−")
        notes.append(f"Each 3PL item has a prior: logit c ~ N({mean}, SD {priors.GUESS_SD:g}).")
    if held:
        notes.append(
            f"Items with too few answers, or with estimates that ran away ({held:,} in all), have "
            f"weak priors: log a ~ N(the items' mean, SD {priors.SLOPE_SD:g}), and b ~ N(the "
            f"people's mean, SD {priors.LOCATION_SD:g} times theirs)."
        )
    if any(problem.problem == "empty score" for problem in job.problems):
        notes.append(f"A score that nobody got counts as {priors.PSEUDO_ANSWERS:g} of a person.")
    return notes or ["No prior was used."]
