"""The answers that a check of fit is given, as a matrix of scores in pool order."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd

from catlab._support import validate
from catlab._support.arrays import Ints
from catlab._support.text import first_few
from catlab.engine.responses import NOT_GIVEN, response_codes, response_matrix
from catlab.io.limits import MOST_CELLS
from catlab.items.pool import A_POOL, ItemPool, label_text

_PERSON = ("person", "examinee")


def scores_of(pool: ItemPool, responses: Any, ignore_unknown: bool) -> tuple[Ints, pd.Index]:
    """Person × item, with reverse-keyed items reversed; and the people's labels."""
    A_POOL("pool", pool)
    validate.kind("ignore_unknown", ignore_unknown, bool, "True")
    if not isinstance(responses, pd.DataFrame):
        scores = response_matrix(pool, responses)
        return scores, pd.RangeIndex(len(scores))
    if {"item", "response"} <= set(responses.columns):
        known = _known(pool, responses["item"], ignore_unknown)
        return _from_rows(pool, responses if known.all() else responses[known])
    # Columns 0, 1, 2, ... may be a bare matrix, which `response_matrix` takes in pool order.
    if not responses.columns.equals(pd.RangeIndex(len(pool))):
        known = _known(pool, responses.columns, ignore_unknown)
        responses = responses if known.all() else responses.loc[:, known]
    return response_matrix(pool, responses), responses.index


def _known(pool: ItemPool, labels: Any, ignore_unknown: bool) -> np.ndarray:
    codes, names = pd.factorize(labels, use_na_sentinel=False)
    known = pd.Index(map(label_text, names)).isin([label_text(x) for x in pool.ids])
    if not known.any():
        raise ValueError(
            f"None of the answers' items ({first_few(names.tolist())}) is in the pool "
            f"({first_few(pool.ids.tolist())}). Name each item by its id."
        )
    if not (known.all() or ignore_unknown):
        raise ValueError(
            f"The pool has no item {first_few([repr(str(x)) for x in names[~known]])}. Correct "
            "any that are mistyped. To pass over them, as for items that a calibration left out, "
            "give ignore_unknown=True."
        )
    return known[codes]


def _from_rows(pool: ItemPool, rows: pd.DataFrame) -> tuple[Ints, pd.Index]:
    """A log, or a run's steps."""
    name = next((name for name in _PERSON if name in rows), None)
    if name is None or rows[name].isna().any():
        raise ValueError(
            "A table with a row for each answer must say whose each is. Give it a column named "
            "person or examinee, with no blanks."
        )
    who, people = pd.factorize(rows[name])
    codes, ids = pd.factorize(rows["item"])
    items = pool.positions(ids)[codes]
    validate.count("People × items", len(people) * len(pool), most=10 * MOST_CELLS)

    def locate(row: int) -> str:
        return f"Person {str(people[who[row]])!r}, item {str(pool.ids[items[row]])!r}"

    for twice in np.flatnonzero(pd.Index(who * len(pool) + items).duplicated()):
        raise ValueError(f"{locate(int(twice))}: there are two rows. Keep one.")
    scores = np.full((len(people), len(pool)), NOT_GIVEN, np.int8)
    given = response_codes(rows["response"].to_numpy(), pool.model.top[items], locate)
    scores[who, items] = pool.rekeyed(given, items)
    return scores, pd.Index(people, name=name)
