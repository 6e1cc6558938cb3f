"""Reasons to distrust a whole calibration, in sentences."""

from __future__ import annotations

import numpy as np
from scipy.special import xlogy

from catlab._support.text import first_few
from catlab.calibration.em import TOLERANCE
from catlab.calibration.job import Job
from catlab.calibration.priors import STEEPEST
from catlab.engine.responses import NOT_GIVEN

_LEAST_RELIABILITY, _MANY_AGAINST = 0.5, 0.25


def failure(job: Job) -> str:
    """Why the estimates must not be used, or ""."""
    solution = job.solution
    if _is_like_noise(job) and solution.expected.mean.var() < _LEAST_RELIABILITY:
        return (
            "The answers show no common ability: people who do well on one item do not clearly do "
            "well on the others. Check the key and the scoring, and whether some items are worded "
            "in reverse. If all is right, you need more people."
        )
    if any(x.role == "rasch" and x.slope[0] > STEEPEST for x in solution.estimates.groups):
        return (
            f"With a = 1, the Rasch items are too steep to believe: the people's SD would be "
            f"{solution.estimates.sd:.3g}. Check whether the items repeat one another."
        )
    if solution.converged:
        return ""
    changes = np.concatenate(solution.changes)
    moving = job.fitted[np.argsort(-changes)[: np.count_nonzero(changes >= TOLERANCE)]]
    other = "" if solution.priors.enabled else " Or turn the priors on."
    return (
        f"The estimates were still changing after cycle {len(solution.history):,}, most of all for "
        f"the items {first_few(job.sheets.items[moving[:3]].tolist())}. Allow more cycles, use a "
        f"simpler model, or leave those items out.{other}"
    )


def undetermined(method: str) -> str:
    other = ' Or use the "observed" information.' if method == "cross-product" else ""
    return (
        "The answers do not determine the parameters: different values fit them equally well. "
        f"Use a simpler model, more people or more items.{other}"
    )


def left_out(job: Job) -> list[str]:
    named = [f"{job.sheets.items[x.column]} ({x.problem})" for x in job.problems if x.left_out]
    return [f"These items are left out: {first_few(named)}."] if named else []


def cautions(job: Job) -> list[str]:
    found = [f"{named} The table of problems says what to do." for named in left_out(job)]
    against = job.found_reversed + sum(x.problem == "negative slope" for x in job.problems)
    if job.fixed is None and against > max(_MANY_AGAINST * len(job.models), 1):
        found.append(
            f"{against:,} items run against the others, so the scale may point the wrong way. If "
            "some items are worded in reverse, name those in the option reverse."
        )
    if (sets := _unlinked_sets(job)) > 1:
        found.append(
            f"The items fall into {sets} sets, and nobody answered items of two sets. The sets are "
            "on one scale only if their people are equally able, as when forms are handed out at "
            "random."
        )
    if _is_like_noise(job):
        found.append(
            "The answers say very little about the slopes. That happens with few people, or with "
            "an adaptive test that gave everyone a chance near one half. Use the Rasch model, or "
            "hold some known items fixed."
        )
    return found


def _is_like_noise(job: Job) -> bool:
    """Whether the model hardly beats one in which every item is a coin with its own chances.

    Fitted to such coins, k free slopes gain about k in log-likelihood.
    """
    estimates, counts = job.solution.estimates, job.counts[job.fitted]
    if "fixed" in estimates.roles:
        return False
    slopes = max(sum(len(group.items) for group in estimates.groups if group.role == "free"), 1)
    coins = xlogy(counts, counts / counts.sum(axis=1, keepdims=True)).sum()
    return bool(job.solution.expected.log_likelihood - coins < slopes + 2 * np.sqrt(slopes))


def _unlinked_sets(job: Job) -> int:
    """How many sets the items fall into, with no person or fixed scale to join two of them."""
    given = (job.sheets.scores != NOT_GIVEN).take(job.fitted, axis=1)
    if given.all(axis=1).any():
        return 1
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    people, items = np.nonzero(given)
    fixed, size = np.flatnonzero(job.places[job.fitted] >= 0), given.shape[1]
    ends = np.append(given.argmax(axis=1)[people], fixed[:-1]), np.append(items, fixed[1:])
    links = coo_array((np.ones(len(ends[0]), bool), ends), (size, size))
    return int(connected_components(links, directed=False)[0])
