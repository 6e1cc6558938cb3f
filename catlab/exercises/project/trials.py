"""Trying a plan: the new items are delivered several times, each time to new examinees."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from catlab._support import validate
from catlab.audit.typical import add_items
from catlab.design.design import A_DESIGN, Design
from catlab.engine.simulate import simulate
from catlab.exercises.project.brief import Brief
from catlab.exercises.project.drawing import MISS, Stream
from catlab.exercises.project.result import RARELY, Result
from catlab.items.distributions import Normal
from catlab.items.pool import ItemPool

DesignOrMaker = Design | Callable[[ItemPool], Design]
_FARTHEST = 5


def trial(
    title: str,
    pool: ItemPool,
    brief: Brief,
    order: pd.DataFrame,
    design: DesignOrMaker,
    stream: Stream,
    deliveries: int,
    examinees: int,
) -> Result:
    planned = as_planned(pool, brief, order)
    new, rows, exposures = len(planned) - len(pool), [], []
    for _ in range(deliveries):
        # The examinees come first, so that two plans meet the same ones.
        own = Stream(str(stream.shares(1)[0]))
        theta, seed = brief.population.quantile(own.spread(examinees)), own.one_of(range(2**32))
        errors = Normal(0, MISS).quantile(own.shares(new).clip(1e-9))
        delivered = planned.replace(b=planned.b + np.r_[np.zeros(len(pool)), errors])
        run = simulate(delivered, design_for(delivered, design), theta, seed=seed)
        rows.append(brief.measure(run))
        exposures.append(run.items["exposure"].to_numpy()[len(pool) :])
    rare = int((np.mean(exposures, axis=0) < RARELY).sum())
    return Result(title, brief, pd.DataFrame(rows).rename_axis("delivery"), new, rare)


def as_planned(pool: ItemPool, brief: Brief, order: pd.DataFrame) -> ItemPool:
    validate.kind("The item-writing plan", order, pd.DataFrame, "mine.order_from(rows)")
    as_asked = add_items(pool, order)
    if (new := len(as_asked) - len(pool)) > brief.budget:
        raise ValueError(
            f"The plan has {new} new items, and the budget is {brief.budget}. Remove "
            f"{new - brief.budget} of them."
        )
    for b in (b for b in as_asked.b[len(pool) :] if abs(b) > _FARTHEST):
        raise ValueError(
            f"The plan asks for a difficulty of {b:g}. Choose between −{_FARTHEST} and {_FARTHEST}."
        )
    typical = add_items(pool, order[["content", "b", "count"]])
    if not np.allclose([as_asked.a, as_asked.c], [typical.a, typical.c], atol=0.01):
        raise ValueError(
            "Writers cannot choose a or c: a new item is a typical item of its area. Keep only "
            "the columns content, b and count."
        )
    return typical


def design_for(pool: ItemPool, design: DesignOrMaker) -> Design:
    made = design(pool) if callable(design) and not isinstance(design, type) else design
    chosen = A_DESIGN("design", made)
    if isinstance(chosen.start, tuple):
        raise ValueError(
            "The board has no earlier scores, so a design cannot have a start for each examinee. "
            "Give one number, such as the mean of the population."
        )
    try:
        chosen.content_rule.check(pool, chosen.stop)
    except ValueError as problem:
        raise ValueError(
            f"The design does not suit this case. Was it made from another brief? {problem}"
        ) from None
    return chosen
