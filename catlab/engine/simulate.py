"""Many examinees at once, with simulated or replayed answers."""

from __future__ import annotations

import contextlib
import functools
from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from catlab import _fast
from catlab._support import prior_check, randomness, validate
from catlab._support.arrays import Floats, Ints
from catlab._support.workers import share_out
from catlab.design.design import A_DESIGN, Design
from catlab.engine.eligibility import administer_learning, learns_in_run
from catlab.engine.loop import Replayed, Simulated, on_scale, opening_of, sit
from catlab.engine.responses import given_answers, response_matrix
from catlab.engine.sympson_hetter import availability
from catlab.engine.truth import Truth
from catlab.items.distributions import Distribution
from catlab.items.pool import A_POOL, ItemPool
from catlab.items.span import scores_are_far
from catlab.results.run import Records, Run

MOST_EXAMINEES = 20_000_000


def simulate(
    pool: ItemPool,
    design: Design,
    theta: ArrayLike | None = None,
    *,
    responses: Any = None,
    true_pool: ItemPool | None = None,
    seed: int | None = None,
    workers: int = 1,
    keep_steps: bool = True,
) -> Run:
    """Give the adaptive test to simulated examinees, or replay it on recorded answers.

    Each examinee goes through the same loop: select an item, answer it, estimate the ability, and
    stop or go on. A simulated answer is right with the probability P(θ) of the item model.
    Lesson 3 teaches the loop, and `catlab.textbook` has it for one examinee. Lesson 26 teaches
    `true_pool`.

    Parameters
    ----------
    pool : ItemPool
        The items.
    design : Design
        The rules of the test.
    theta : list of float, optional
        The true ability of each examinee. With `responses`, you may leave it out.
    responses : table, optional
        Recorded answers, examinee × item, with NaN where an item was not given. Each person then
        gets only items that they answered. A matrix is in pool order. A DataFrame's columns are
        matched to the item ids, and its row labels come back as `person` in `run.examinees`.
    true_pool : ItemPool, optional
        The items as they really are. Answers then follow these parameters, while the test selects,
        scores and measures IPUI by those of `pool`. Items are matched by id; it may have more of
        them, and another model or D. In `run.summary()`, compare the reported `se` with the actual
        error `rmse`, and see the `coverage` of 95% intervals. An exposure cap is calibrated on
        these answers, so it still holds.
    seed : int, optional
        The same seed gives the same result. Without one, a new one is kept in `run.seed`.
    workers : int
        The most processes to use. The result never depends on it.
    keep_steps : bool
        False saves the memory of `run.steps`.

    Returns
    -------
    Run
        Tables of the examinees, the steps and the items.

    Examples
    --------
    >>> pool, theta = cl.generate_pool(100, D=1.7, seed=1), cl.Normal(0, 1).sample(500, seed=1)
    >>> run = cl.simulate(pool, cl.Design(stop=cl.Stop(max_items=20)), theta, seed=1)
    >>> round(run.ipui, 2)
    0.98
    """
    A_POOL("pool", pool)
    A_DESIGN("design", design)
    truth = checked_truth(pool, true_pool, responses)
    theta = validate.aligned(theta, getattr(responses, "index", None))
    abilities = None if theta is None else validate.numbers("theta", theta)
    recorded = None if responses is None else response_matrix(pool, responses)
    source, size = _examinees(abilities, recorded, truth)
    require_supply(
        pool, design, validate.count("The number of examinees", size, most=MOST_EXAMINEES)
    )
    require_prior(
        pool, design, abilities, None if recorded is None else lambda: given_answers(recorded)
    )
    workers, seed = validate.count("workers", workers), randomness.given_or_fresh(seed)
    _fast.require_room(size, design.stop.shortest * keep_steps)
    control = design.exposure
    if control and learns_in_run(pool, design):
        records = administer_learning(pool, design, source, size, seed, keep_steps)[0]
    else:
        rates = availability(pool, design, abilities, seed, recorded, truth) if control else None
        records = administer(pool, design, source, size, seed, rates, workers, keep_steps)
    people = responses.index if isinstance(responses, pd.DataFrame) else None
    return Run(pool, design, seed, abilities, records, people)


def administer(
    pool: ItemPool,
    design: Design,
    source: Any,
    size: int,
    seed: int,
    rates: Floats | None = None,
    workers: int = 1,
    keep_steps: bool = True,
) -> Records:
    """Run `size` tests to the end, a block at a time, taking the answers from `source`."""
    job = functools.partial(_each_block, pool, design, source, seed, rates, keep_steps)
    blocks = _fast.blocks(pool, size, _effort(design))
    steps = [least_steps(design, len(block)) for block in blocks]
    with contextlib.closing(share_out(job, blocks, steps, workers, in_order=True)) as parts:
        return Records(*_fast.joined(parts, size))


def _each_block(
    pool: ItemPool,
    design: Design,
    source: Any,
    seed: int,
    rates: Floats | None,
    keep_steps: bool,
    blocks: Sequence[range],
) -> Iterator[Records]:
    cache: dict[Hashable, Any] = {}
    for block in blocks:
        records = sit(pool, design, source, block, seed, cache, rates).records()
        yield records if keep_steps else records._replace(steps={})


def least_steps(design: Design, examinees: int) -> int:
    """The least work that these tests can be, counted in steps of a plain design."""
    # A step has a fixed cost, about that of a thousand examinees.
    return (examinees * _effort(design) + 1000) * design.stop.shortest


def checked_truth(
    pool: ItemPool, true_pool: ItemPool | None, responses: Any = None
) -> Truth | None:
    if true_pool is None:
        return None
    if responses is not None:
        raise ValueError(
            "true_pool makes simulated answers, and responses are recorded ones. Give one of them."
        )
    return Truth(pool, true_pool)


def require_supply(pool: ItemPool, design: Design, examinees: int) -> None:
    """Refuse, before any work is done, what this pool or these examinees rule out."""
    cap = design.exposure.cap if design.exposure else 1.0
    if fixed := design.select.preassembled:
        pool.positions(fixed.items)
    if design.content:
        design.content.check(pool, design.stop, cap, opening_of(design, pool))
    else:
        validate.supply(len(pool.b), design.stop.shortest, cap, "the pool")
    design.optimum.ratio(pool, np.arange(1), np.zeros(1), np.zeros(1))  # is it defined here?
    if isinstance(design.start, tuple) and len(design.start) != examinees:
        raise ValueError(
            f"start has {len(design.start)} values for {examinees} examinees. Give one each, "
            "or a single number."
        )


def require_prior(
    pool: ItemPool,
    design: Design,
    theta: Floats | None = None,
    answers: Callable[[], tuple[Ints, Ints]] | None = None,
) -> None:
    """Refuse a prior left at N(0, 1) if the pool and these people are on another scale.

    `answers` gives the items and the scores of recorded answers, and is called only in doubt.
    """
    far = None if answers is None else lambda: scores_are_far(pool, *answers())
    parts, start = (design.estimate, on_scale(design, pool)[1]), median_start(design.start)
    prior_check.require_prior(parts, pool.b, pool.logit, start, theta, far)


def median_start(start: Any) -> float:
    return float(
        np.median(start.quantile(np.array([0.5])) if isinstance(start, Distribution) else start)
    )


def _effort(design: Design) -> int:
    return design.content.effort if design.content else 1


def _examinees(
    theta: Floats | None, recorded: Ints | None, truth: Truth | None
) -> tuple[Simulated | Replayed, int]:
    if recorded is None:
        if theta is None:
            raise ValueError("Give theta (true abilities) to simulate, or responses= to replay.")
        return Simulated(theta, truth=truth), len(theta)
    if theta is not None and len(theta) != len(recorded):
        raise ValueError(
            f"theta has {len(theta)} abilities for {len(recorded)} rows of responses. "
            "Give one per row, or leave theta out."
        )
    return Replayed(recorded, np.arange(len(recorded))), len(recorded)
