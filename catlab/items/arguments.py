"""The arguments of a pool, checked and brought to one value for each item."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from catlab._support import validate
from catlab._support.arrays import Bools


def is_single(value: Any) -> bool:
    return isinstance(value, str) or not isinstance(value, Iterable)


def listed(values: Any) -> list[Any]:
    return [values] if is_single(values) else list(values)


def per_item(name: str, values: np.ndarray, size: int, one_for_all: bool) -> np.ndarray:
    if one_for_all:
        return values.repeat(size)
    if len(values) != size:
        raise ValueError(f"{name} has {len(values)} values for {size} items. Give one per item.")
    return values


def item_labels(name: str, values: Any, size: int) -> np.ndarray:
    labels = pd.Series(listed(values)).to_numpy(dtype=object, copy=True)
    return per_item(name, labels, size, is_single(values))


def item_marks(name: str, marks: Any, size: int) -> Bools:
    given = np.array(marks, ndmin=1)
    if given.dtype != bool:
        raise ValueError(f"{name} takes True or False for each item, not {marks!r:.60}.")
    return per_item(name, given, size, np.ndim(marks) == 0)


def item_ids(ids: Iterable[Any] | None, size: int) -> pd.Index:
    if ids is None:
        return pd.RangeIndex(size)
    index = pd.Index(item_labels("ids", ids, size).tolist())
    if index.hasnans:
        raise ValueError(f"The id at index {index.isna().argmax()} is missing. Give it one.")
    for repeated in index[index.map(str).duplicated()].tolist():
        raise ValueError(f"The id {repeated!r} is used twice. Give each item its own.")
    return index


def all_steps(thresholds: Any) -> list[tuple[float, ...]]:
    rows = listed(thresholds.to_numpy() if isinstance(thresholds, pd.DataFrame) else thresholds)
    if isinstance(thresholds, dict) or any(is_single(row) and not pd.isna(row) for row in rows):
        raise ValueError("thresholds needs a list for each item, such as [[-1, 0, 1], [0, 2]].")
    return [_steps(row) for row in rows]


def _steps(thresholds: Any) -> tuple[float, ...]:
    """One item's thresholds. A table pads its shorter rows with NaN, which is dropped."""
    steps = [] if thresholds is None else listed(thresholds)
    while steps and pd.isna(steps[-1]):
        steps.pop()
    if not steps:
        return ()
    validate.count("The number of an item's thresholds", len(steps), least=0, most=100)
    return tuple(validate.numbers("An item's thresholds", steps).tolist())


def locations(b: Any, thresholds: list[tuple[float, ...]] | None) -> Any:
    if thresholds is None:
        return b
    given: list[Any] = [b] * len(thresholds) if is_single(b) else listed(b)
    if len(given) != len(thresholds):
        raise ValueError(
            f"thresholds has {len(thresholds)} entries for {len(given)} items. "
            "Give each item its own, or ()."
        )
    for index, (own, steps) in enumerate(zip(given, thresholds, strict=True)):
        if steps and not pd.isna(own) and not np.isclose(own, np.mean(steps)):
            raise ValueError(f"At index {index}, b is not the mean of the thresholds. Make it NaN.")
    return [np.mean(steps) if steps else own for own, steps in zip(given, thresholds, strict=True)]
