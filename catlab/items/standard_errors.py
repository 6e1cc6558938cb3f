"""The standard errors of a pool's parameters: their names, and the checks on them."""

import re
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from catlab._support import validate
from catlab._support.arrays import Floats, Ints
from catlab.items.arguments import per_item

_NAME = re.compile(r"se_(?:[abcd]|b([1-9][0-9]*))")


def is_error_name(name: object) -> bool:
    """Whether `name` is se_a, se_b, se_c, se_d, or a threshold's se_b1, se_b2, ..."""
    return bool(_NAME.fullmatch(str(name)))


def threshold_of(name: str) -> int:
    """The k of se_bk, or 0 for the standard error of a, b, c or d."""
    return int(name[len("se_b") :] or 0)


def checked_errors(given: Any, ids: pd.Index, labels: Any, counts: Ints) -> dict[str, Floats]:
    """The columns that hold some value, in their usual order.

    `labels` are those of the pool's other pandas arguments. `counts` are of each item's thresholds.
    """
    if given is None:
        return {}
    if not isinstance(given, Mapping | pd.DataFrame):
        raise ValueError(
            'standard_errors takes a dict or a DataFrame, such as {"se_b": [0.1, 0.2]}, '
            f"not {given!r:.60}."
        )
    columns: dict[str, Floats] = {}
    for name, values in given.items():
        if not is_error_name(name):
            raise ValueError(
                f"standard_errors has a column {name!r}. Keep only se_a, se_b, se_c, se_d, and "
                "se_b1, se_b2, ... for thresholds."
            )
        if name in columns:
            raise ValueError(f"standard_errors has the column {name!r} twice. Keep one.")
        columns[str(name)] = _column(str(name), _in_pool_order(values, ids, labels), ids, counts)
    order = sorted(columns, key=lambda name: (threshold_of(name), name))
    return {name: columns[name] for name in order if not np.isnan(columns[name]).all()}


def _in_pool_order(values: Any, ids: pd.Index, labels: Any) -> Any:
    """Rows labelled as b is follow b. Those labelled by id, as a pool's own are, follow the ids."""
    if not isinstance(values, pd.Series):
        return values
    if (like_b := validate.aligned(values, labels)) is not values:
        return like_b
    rows = values.index
    if isinstance(rows, pd.RangeIndex) and rows.equals(pd.RangeIndex(len(rows))):
        return values  # pandas' own row numbers say nothing about ids
    by_text, texts = values.set_axis(rows.map(str)), ids.map(str)
    found = texts.isin(by_text.index)
    if rows.dtype.kind != "i" and found.any() and not found.all():
        raise ValueError(
            f"standard_errors has no row for the item {texts[~found][0]!r}. Add one, with NaN if "
            "they are unknown."
        )
    return validate.aligned(by_text, texts)


def _column(name: str, values: Any, ids: pd.Index, counts: Ints) -> Floats:
    try:
        cells = np.array(values, dtype=object, ndmin=1)
        numbers = np.where(pd.isna(cells), np.nan, cells).astype(float)
    except (TypeError, ValueError) as error:
        raise ValueError(f"{name} must hold numbers, or NaN where unknown: {error}.") from None
    if numbers.ndim != 1:
        raise ValueError(f"{name} must be a flat list of numbers, not of shape {numbers.shape}.")
    one_for_all = np.ndim(values) == 0
    column = per_item(name, numbers, len(ids), one_for_all)
    for i in np.flatnonzero((column < 0) | np.isinf(column)):
        raise ValueError(
            f"Item {ids.tolist()[i]!r} has {name} = {column[i]:g}. A standard error is finite and "
            "not negative. Correct it, or give NaN if it is unknown."
        )
    lacking = counts < threshold_of(name)
    if one_for_all and not lacking.all():
        column[lacking] = np.nan
    for i in np.flatnonzero(lacking & ~np.isnan(column)):
        raise ValueError(
            f"Item {ids.tolist()[i]!r} has {name} = {column[i]:g}, but no threshold "
            f"{threshold_of(name)}. Give NaN there; se_b is for an item without thresholds."
        )
    return column
