"""Checks on user input. Each error names the value and the remedy."""

import difflib
import math
from collections.abc import Callable, Collection, Iterable
from numbers import Real
from types import UnionType
from typing import Any

import numpy as np
import pandas as pd

from catlab._support.arrays import Floats
from catlab._support.text import counted


class Shortage(ValueError):
    """The design makes sense, but this pool has too few items for it."""


class Unstated(float):
    """A default that is right on the standard scale. On another it is replaced, or refused."""


def unstated(value: Any) -> bool:
    """Whether a number, or a pair of them, was left at its default."""
    return isinstance(value[0] if isinstance(value, tuple) and value else value, Unstated)


def number(name: str, value: Any, *, positive: bool = False) -> float:
    if isinstance(value, Unstated):
        return value
    if isinstance(value, bool) or not isinstance(value, Real) or not math.isfinite(value):
        raise ValueError(f"{name} must be a finite number, not {value!r}.")
    if positive and value <= 0:
        raise ValueError(f"{name} must be above 0, not {value}.")
    return float(value)


def scale(name: str, value: Any) -> float:
    """A positive number that can be squared, and divided by."""
    if not 1e-100 <= number(name, value, positive=True) <= 1e100:
        raise ValueError(f"{name} must lie between 1e-100 and 1e100, not {value}.")
    return number(name, value)


def share(name: str, value: Any) -> float:
    if not 0 < number(name, value) < 1:
        raise ValueError(f"{name} must lie between 0 and 1, such as 0.9 or 0.25, not {value}.")
    return float(value)


def count(name: str, value: Any, *, least: int = 1, most: int | None = None) -> int:
    whole = not isinstance(value, bool) and isinstance(value, Real) and value % 1 == 0
    if not whole or value < least:
        raise ValueError(f"{name} must be a whole number of at least {least}, not {value!r}.")
    if most is not None and value > most:
        raise ValueError(f"{name} is {int(value):,}; the limit is {most:,}. Ask for fewer.")
    return int(value)


def numbers(name: str, values: Any) -> Floats:
    """A fresh one-dimensional array of finite numbers; a single number counts as one."""
    try:
        array = np.array(values, dtype=float, ndmin=1)
    except (TypeError, ValueError) as error:
        raise ValueError(f"{name} must hold numbers only: {error}.") from None
    if array.ndim != 1:
        raise ValueError(f"{name} must be a flat list of numbers, not of shape {array.shape}.")
    bad = np.flatnonzero(~np.isfinite(array))
    if bad.size:
        raise ValueError(
            f"{name} is {array[bad[0]]} at index {bad[0]}. Correct that entry or leave it out."
        )
    return array


def aligned(values: Any, labels: Any) -> Any:
    """pandas rows in the order of `labels`, if those are their labels; anything else as it is."""
    if (
        isinstance(values, pd.Series | pd.DataFrame)
        and isinstance(labels, pd.Index)
        and labels.is_unique
    ):
        same = len(values) == len(labels) and labels.isin(values.index).all()
        return values.reindex(labels) if same else values
    return values


def names(given: Iterable[str], known: Collection[str], owner: str) -> None:
    for name in (name for name in given if name not in known):
        hint = suggestion(name, known) or "It takes no settings."
        raise ValueError(f"{owner} has no setting {name!r}. {hint}")


def rising(name: str, values: Any) -> tuple[float, ...]:
    array = numbers(name, values)
    if not array.size or (np.diff(array) <= 0).any():
        raise ValueError(f"{name} must be numbers in rising order, not {values!r}.")
    return tuple(array.tolist())


def cuts(values: Any) -> tuple[float, ...]:
    """One cut score or several, from the lowest up."""
    found = sorted(number("cut", value) for value in np.array(values, dtype=object).flat)
    count("The number of cut scores", len(found), most=20)
    if len(set(found)) < len(found):
        raise ValueError(f"A cut score is given twice in {found}. Keep one.")
    return tuple(found)


def interval(name: str, bounds: Any, *, finite: bool = True) -> tuple[float, float]:
    try:
        low, high = (end if isinstance(end, Unstated) else float(end) for end in bounds)
    except (TypeError, ValueError):
        raise ValueError(f"{name} must be a pair such as (-4, 4), not {bounds!r}.") from None
    if not low < high:
        raise ValueError(f"{name} must be (low, high) with low below high, not {bounds!r}.")
    if finite and not math.isfinite(high - low):
        raise ValueError(f"{name} must be finite, such as (-4, 4), not {bounds!r}.")
    return low, high


def kind(name: str, value: Any, expected: type | UnionType, example: str) -> Any:
    if not isinstance(value, expected):
        found = f"the class {value.__name__}" if isinstance(value, type) else repr(value)[:60]
        called = isinstance(value, type) and issubclass(value, expected)
        remedy = f" Write {value.__name__}()." if called else ""
        raise ValueError(f"{name} must be something like {example}, not {found}.{remedy}")
    return value


def like(expected: type | UnionType, example: str, held_as: str = "") -> Callable[[str, Any], Any]:
    """`kind`, as the check of a setting. A result that holds one `held_as` is a common slip."""

    def check(name: str, value: Any) -> Any:
        if held_as and not isinstance(value, expected) and held_as in dir(value):
            raise ValueError(f"{name} must not be a {type(value).__name__}. Use its .{held_as}.")
        return kind(name, value, expected, example)

    return check


def function(name: str, value: Any, example: str) -> Any:
    if isinstance(value, type) or not callable(value):
        raise ValueError(f"{name} must be {example}, not {value!r}.")
    return value


def supply(items: int, per_test: int, cap: float, source: str) -> None:
    """Refuse if `items` cannot give every test `per_test` of them, under the exposure cap."""
    if per_test > items:
        raise Shortage(
            f"Every test needs {counted(per_test)}, but {source} has {items}. "
            "Add items, or ask for fewer."
        )
    if (needed := math.ceil(per_test / cap - 1e-9)) > items:
        raise Shortage(
            f"An exposure cap of {cap:g} cannot hold: every test takes {per_test} of the {items} "
            f"items in {source}, so {per_test} / {cap:g} = {needed} are needed. Add items, or "
            f"raise the cap: these alone need {math.ceil(1000 * per_test / items) / 1000:.3f}."
        )


def suggestion(word: object, known: Iterable[object]) -> str:
    """The end of an error message about an unknown name."""
    choices = {str(name).lower(): name for name in known}
    close = difflib.get_close_matches(str(word).lower(), choices, n=1)
    if close:
        return f"Did you mean {choices[close[0]]!r}?"
    shown = [repr(name) for name in list(choices.values())[:12]]
    return f"Choose from: {', '.join(shown)}{', ...' * (len(choices) > 12)}." if choices else ""
