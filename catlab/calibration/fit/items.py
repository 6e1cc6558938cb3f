"""The table of item fit."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd

from catlab._support import machine, validate
from catlab._support.arrays import Floats
from catlab._support.text import first_few
from catlab.calibration.fit import s_x2
from catlab.calibration.fit.adaptive import why_adaptive
from catlab.calibration.fit.drift import drift
from catlab.calibration.fit.sample import Sample, ratio
from catlab.calibration.fit.table import fit_table
from catlab.items.pool import ItemPool

_CLASSICAL = ("classical_difficulty", "item_rest")


def item_fit(
    pool: ItemPool,
    responses: Any,
    *,
    adaptive: bool | None = None,
    estimated: bool | None = None,
    ignore_unknown: bool = False,
) -> pd.DataFrame:
    """Check how well each item's curve describes the answers to it.

    The items keep the pool's parameters, and the people's mean and SD are estimated. With E and V
    the mean and the variance of a score x at an ability::

        outfit = mean of (x − E)² / V        infit = Σ (x − E)² / Σ V
        S-X² = Σ (observed − expected)² / expected
        RMSEA = √(max(S-X² / df − 1, 0) / (people − 1))

    Infit and outfit are averaged over each person's posterior, so they centre on 1 in a test of any
    length. S-X² counts the people with each total and each score on the item. The drift is the
    change of b that fits best, measured against the items that have not moved. Lesson 25 teaches
    it.

    Parameters
    ----------
    pool : ItemPool
        The items. Any standard errors are added to that of the drift.
    responses : table
        Person × item, as for `score`, with NaN where an item was not given. Or a row for each
        answer, such as `run.steps` or the result of `read_log`.
    adaptive : bool, optional
        Whether people's items depended on their answers. If so, the classical statistics and S-X²
        do not hold, and are NaN. By default this is judged from who was given what.
    estimated : bool, optional
        Whether the pool was calibrated on these same answers. If so, S-X² loses a degree of freedom
        for each parameter. By default this is judged from how little the items drift.
    ignore_unknown : bool
        Pass over the answers to items that are not in the pool, such as those that a calibration
        left out.

    Returns
    -------
    DataFrame
        A row for each item, in pool order: `item`, `answers`, `classical_difficulty` (the mean
        share of the top score), `item_rest` (the correlation with the rest of the test), `infit`,
        `outfit`, `s_x2`, `s_x2_df`, `s_x2_p`, `s_x2_rmsea`, `s_x2_people`, `drift` (above 0 if the
        item is now harder), `drift_se` and `drift_p`. Notes under the table say why a column is
        empty. They are in `.attrs`, with `adaptive`, `estimated` and the `population`.

    Examples
    --------
    >>> answers = cl.read_responses(cl.example("sweden_mathematics_2018.csv"))
    >>> table = cl.item_fit(cl.calibrate(answers, "GPCM").pool, answers)
    >>> table[["item", "infit", "s_x2", "s_x2_df", "s_x2_p"]].head(2).round(2)
      item  infit   s_x2  s_x2_df  s_x2_p
    0  M01   1.00  34.87     43.0    0.81
    1  M02   1.01  55.24     43.0    0.10
    """
    validate.kind("estimated", estimated, bool | None, "True")
    sample = Sample(pool, responses, ignore_unknown)
    with machine.tuned():
        why, moved = why_adaptive(sample, adaptive), drift(sample)
        estimated = moved.estimated if estimated is None else estimated
        classical: dict[str, Any]
        by_total: dict[str, Any]
        if why:
            classical, by_total = (dict.fromkeys(x, np.nan) for x in (_CLASSICAL, s_x2.COLUMNS))
            reason = f"The classical statistics and S-X² are not given, because {why}."
            notes = dict.fromkeys([*classical, *by_total], reason)
        else:
            classical, by_total = _classical(sample), s_x2.s_x2(sample, estimated)
            notes = _s_x2_notes(sample, by_total)
    if estimated:
        same = "The pool was fitted to these answers, so they cannot show drift."
        notes |= dict.fromkeys(moved.columns, same)
    first = {"item": pool.ids, "answers": sample.counts}
    return fit_table(
        first | classical | _mean_squares(sample) | by_total | moved.columns,
        D=pool.D,
        adaptive=bool(why),
        estimated=estimated,
        population=sample.population,
        notes=notes,
    )


def _classical(sample: Sample) -> dict[str, Any]:
    """The rest score is a share of the points on offer, so that a blank does not lower it."""
    tops, own, who = sample.pool.model.top, sample.given.astype(float), sample.who
    offered = tops[sample.items]
    rest = ratio(np.bincount(who, own)[who] - own, np.bincount(who, offered)[who] - offered)
    paired = np.isfinite(rest)
    people, rest = sample.item_sums(paired.astype(float)), np.nan_to_num(rest)
    x, y = ((z - ratio(sample.item_sums(z * paired), people)[sample.items]) for z in (own, rest))
    xy, xx, yy = (sample.item_sums(product * paired) for product in (x * y, x * x, y * y))
    share = ratio(sample.item_sums(own), sample.counts * tops)
    return dict(zip(_CLASSICAL, (share, ratio(xy, np.sqrt(xx * yy))), strict=True))


def _mean_squares(sample: Sample) -> dict[str, Floats]:
    infit, outfit = np.full((2, len(sample.pool)), np.nan)
    groups, expected = sample.solution.estimates.groups, sample.solution.expected
    for group, logs, counts in zip(groups, sample.logs, expected.counts, strict=True):
        # The floor matters only at nodes so far out that their counts are themselves a floor.
        chances, scores = np.exp(np.maximum(logs, -40)), np.arange(group.top + 1)[:, None]
        squares = np.square(scores - (chances * scores).sum(axis=1, keepdims=True))
        variance = (chances * squares).sum(axis=1, keepdims=True)
        seen, due, scaled = (
            (counts * x).sum(axis=(1, 2)) for x in (squares, variance, squares / variance)
        )
        infit[group.items], outfit[group.items] = seen / due, scaled / sample.counts[group.items]
    return {"infit": infit, "outfit": outfit}


def _s_x2_notes(sample: Sample, found: dict[str, Floats]) -> dict[str, str]:
    used, lacking = found["s_x2_people"], np.isnan(found["s_x2"]) & (sample.counts > 0)
    notes = []
    left_out = 1 - used.sum() / sample.counts.sum()
    if left_out > 0 and len(sample.given) < len(sample.scores) * np.count_nonzero(sample.counts):
        notes.append(
            f"S-X² compares people who answered exactly the same items, in groups of "
            f"{s_x2.FORM_PEOPLE} or more. That leaves out {100 * left_out:.3g}% of the answers. If "
            "people saw the items that they left blank, those may be scored 0."
        )
    if lacking.any():
        notes.append(
            f"There are too few people or totals for the S-X² of "
            f"{first_few(sample.pool.ids[lacking].tolist())}."
        )
    return dict.fromkeys(s_x2.COLUMNS, " ".join(notes)) if notes else {}
