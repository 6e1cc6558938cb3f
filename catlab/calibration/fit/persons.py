"""The table of person fit."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd
from scipy.special import ndtr

from catlab._support import machine
from catlab._support.arrays import Floats, Ints
from catlab.calibration.fit.adaptive import why_adaptive
from catlab.calibration.fit.sample import Sample, ratio
from catlab.calibration.fit.table import fit_table
from catlab.design.estimation import Estimator
from catlab.design.likelihood import WL
from catlab.engine.responses import NOT_GIVEN
from catlab.engine.score import score
from catlab.items.mixed import log_chances
from catlab.items.pool import ItemPool

_CELLS, _ANSWERS = 20_000_000, 30_000  # at a time: of the matrix, and of the answers in it
_NUDGE = 1e-6  # logits
_WARM = WL()


def person_fit(
    pool: ItemPool,
    responses: Any,
    estimate: Estimator = _WARM,
    *,
    adaptive: bool | None = None,
    ignore_unknown: bool = False,
) -> pd.DataFrame:
    """Check whether each person's answers are as likely as the model expects.

    lz (Drasgow, Levine and Williams, 1985) standardizes the log-likelihood l of a person's answers,
    at their estimate. A low value means surprises, such as hard items right and easy ones wrong::

        lz = (l − E[l]) / √Var[l]
        lz* = (l − E[l] − c l′) / √(Var[l] − c² I),  where c = Cov[l, l′] / I

    l′ is the slope of l, and I is the test information. The estimate is fitted to the same answers,
    so lz varies too little. lz* (Snijders, 2001) allows for that. Lesson 25 teaches it.

    Parameters
    ----------
    pool : ItemPool
        The items.
    responses : table
        Person × item, or a row for each answer, as for `item_fit`.
    estimate : Estimator
        The default is `WL()`, which needs no prior and is finite for a perfect score.
    adaptive : bool, optional
        Whether people's items depended on their answers. If so, lz, lz* and p are NaN.
        By default this is judged from who was given what.
    ignore_unknown : bool
        Pass over the answers to items that are not in the pool.

    Returns
    -------
    DataFrame
        A row for each person: the number of `answers`, the `estimate`, `lz`, `lz_star`, and `p`,
        the chance of so low an lz*. Notes under the table, and in `.attrs`, say why a value is NaN.

    Examples
    --------
    >>> pool = cl.ItemPool(b=[-2, -1, 0, 1, 2], D=1)
    >>> cl.person_fit(pool, [[1, 1, 1, 0, 0], [0, 0, 1, 1, 1]]).round(2)
       answers  estimate    lz  lz_star     p
    0        5      0.54  1.00     1.01  0.84
    1        5      0.54 -4.42    -4.51  0.00
    """
    sample = Sample(pool, responses, ignore_unknown)
    theta, notes = _estimates(sample, estimate), {}
    with machine.tuned():
        why = why_adaptive(sample, adaptive)
        lz, corrected = np.full((2, len(theta)), np.nan) if why else _standardized(sample, theta)
    columns = {"lz": lz, "lz_star": corrected, "p": ndtr(corrected)}
    found = pd.DataFrame({"estimate": theta} | columns, sample.rows)
    found.insert(0, "answers", np.bincount(sample.who))
    found = found.reindex(range(len(sample.labels))).set_axis(sample.labels)
    found["answers"] = found["answers"].fillna(0).astype(int)
    if why:
        notes = dict.fromkeys(columns, f"lz and lz* are not given, because {why}.")
    elif lacking := found["p"].isna().sum():
        note = (
            f"There is no lz* for {lacking:,} of the people: their items are too few or too alike."
        )
        notes = {"lz_star": note, "p": note}
    return fit_table(found, D=pool.D, adaptive=bool(why), notes=notes)


def _estimates(sample: Sample, estimate: Estimator) -> Floats:
    pool, parts = sample.pool, []
    for scores in np.array_split(sample.scores, 1 + sample.scores.size // _CELLS):
        recorded = pool.rekeyed(scores, np.arange(len(pool))).astype(np.float32)
        recorded[scores == NOT_GIVEN] = np.nan
        parts.append(score(pool, recorded, estimate)["estimate"].to_numpy())
    return np.concatenate(parts)


def _standardized(sample: Sample, theta: Floats) -> tuple[Floats, Floats]:
    """lz and lz*. Snijders' r₀ is −l′ at the estimate, whichever estimator gave it."""
    sums = np.zeros((5, len(theta)))
    for first in range(0, len(sample.who), _ANSWERS):
        part = slice(first, first + _ANSWERS)
        who = sample.who[part]
        terms = _terms(sample.pool, theta[who], sample.items[part], sample.given[part])
        for total, term in zip(sums, terms, strict=True):
            total[who[0] : who[-1] + 1] += np.bincount(who - who[0], term)
    w, r, ww, wr, rr = sums
    c = ratio(wr, rr)
    variance = ww - c * wr
    variance[~(variance > 1e-9 * ww + 1e-18)] = 0  # what is left is rounding error
    return ratio(w, np.sqrt(ww)), ratio(w - c * r, np.sqrt(variance))


def _terms(pool: ItemPool, theta: Floats, items: Ints, scores: Ints) -> list[Floats]:
    """For each answer: its centred log chance w and that chance's slope r; and their moments."""
    logs, ahead = (
        np.maximum(log_chances(pool.model, x[None], items)[0].T, -700)  # no score is at −inf
        for x in (theta, theta + _NUDGE * pool.logit)
    )
    chances, r = np.exp(logs), (ahead - logs) / _NUDGE
    w, r = (x - (chances * x).sum(axis=0) for x in (logs, r))
    moments = ((chances * product).sum(axis=0) for product in (w * w, w * r, r * r))
    given = scores, np.arange(len(scores))
    return [w[given], r[given], *moments]
