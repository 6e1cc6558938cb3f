"""Local dependence between pairs of items."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd

from catlab._support import machine, validate
from catlab.calibration.fit.adaptive import refuse_adaptive
from catlab.calibration.fit.residuals import Layout
from catlab.calibration.fit.sample import Sample, ratio
from catlab.items.pool import ItemPool


def local_dependence(
    pool: ItemPool,
    responses: Any,
    *,
    min_people: int = 30,
    adaptive: bool | None = None,
    ignore_unknown: bool = False,
) -> pd.DataFrame:
    """Find pairs of items whose answers go together more than ability explains.

    Q3 (Yen, 1984) is the correlation of two items' residuals, over the people who answered both::

        residual = score − expected score at the person's EAP estimate
        adjusted Q3 = Q3 − the mean Q3 of all pairs

    Q3 is a little below 0 for independent items, and the adjusted Q3 is about 0. As a rule of
    thumb, an adjusted Q3 above 0.2 needs attention. Lesson 25 teaches it.

    Parameters
    ----------
    pool : ItemPool
        The items.
    responses : table
        Person × item, or a row for each answer, as for `item_fit`.
    min_people : int
        Pairs that fewer people answered are left out.
    adaptive : bool, optional
        Whether people's items depended on their answers. If so, Q3 is refused.
        By default this is judged from who was given what.
    ignore_unknown : bool
        Pass over the answers to items that are not in the pool.

    Returns
    -------
    DataFrame
        A row for each pair, largest first: `item`, `other`, `people`, `q3`, `q3_adjusted`, and
        `se`, the size of chance differences. That is 1 / √people, or more if Q3 rests on a few
        large residuals. The mean is in `.attrs["mean_q3"]`.

    Examples
    --------
    >>> answers = cl.read_responses(cl.example("sweden_mathematics_2018.csv"))
    >>> pool = cl.calibrate(answers, "GPCM").pool
    >>> cl.local_dependence(pool, answers).head(2).round(2)
      item other  people    q3  q3_adjusted    se
    0  M23   M25    1008  0.20         0.23  0.03
    1  M10   M16    1008  0.11         0.14  0.04
    """
    least = validate.count("min_people", min_people, least=3)
    sample = Sample(pool, responses, ignore_unknown)
    with machine.tuned():
        refuse_adaptive(sample, adaptive, "Q3 is not given")
        layout = Layout(sample)
        left = layout.residuals(sample.scores, sample.theta(sample.solution.expected.mean))
        ones, x, squares = map(layout.matrix, (layout.given.astype(float), left, left**2))
        people, sums = layout.products(ones, ones), layout.products(x, ones)
        spread = layout.products(squares, ones) - ratio(sums**2, people)
        joint = layout.products(x, x) - ratio(sums * sums.T, people)
        noise = np.sqrt(layout.products(squares, squares))
    # On two very easy items, one person who fails both can make a large correlation.
    q3, noise = ratio(np.array([joint, noise]), np.sqrt(np.maximum(spread * spread.T, 0)))
    first, second = np.nonzero(np.triu((people >= least) & np.isfinite(q3), 1))
    if not first.size:
        raise ValueError(
            f"No two items were both answered by {least:,} people; the most is "
            f"{np.triu(people, 1).max():,.0f}. Lower min_people, or collect more answers."
        )
    order = np.argsort(-q3[first, second], kind="stable")
    pairs, ids = (first[order], second[order]), pool.ids[layout.places]
    mean = float(np.average(q3[pairs], weights=people[pairs]))
    columns = {"item": ids[pairs[0]], "other": ids[pairs[1]], "people": people[pairs].astype(int)}
    se = np.maximum(people[pairs] ** -0.5, noise[pairs])
    columns |= {"q3": q3[pairs], "q3_adjusted": q3[pairs] - mean, "se": se}
    table = pd.DataFrame(columns)
    table.attrs |= {"D": pool.D, "mean_q3": mean}
    return table
