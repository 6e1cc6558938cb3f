"""Looking up a pool's items by their attributes."""

import functools
from typing import Any

import numpy as np
import pandas as pd

from catlab._support import validate
from catlab._support.arrays import Bools, Floats, Ints
from catlab.items.pool import ItemPool, label_text


class Finder:
    """3, 3.0 and "3" are one value, as files blur them. A name may be in another letter case."""

    def __init__(self, pool: ItemPool) -> None:
        self._pool, self._frame = pool, pool.to_frame()
        self._coded = functools.cache(self._code)

    def column(self, name: str) -> Any:
        """The pool's own name for an attribute."""
        if name in self._frame:
            return name
        alike = [own for own in self._frame if str(own).casefold() == name.casefold()]
        if len(alike) == 1 or (not alike and name.casefold() == "id"):
            return alike[0] if alike else "item"
        hint = validate.suggestion(name, self._frame.columns)
        raise ValueError(f"The pool has no attribute {name!r}. {hint}")

    def having(self, name: str, values: list[Any]) -> Bools:
        """The items with any of the values. A value that no item has is taken for a slip."""
        if self.column(name) == "item":
            return np.isin(np.arange(len(self._pool)), self._pool.positions(values))
        codes, known = self._coded(name)
        code_of = {label_text(value): code for code, value in enumerate(known)}
        for value in (value for value in values if label_text(value) not in code_of):
            hint = validate.suggestion(value, known) or f"Give the pool's items a {name}."
            raise ValueError(f"No item has {name} = {value!r}. {hint}")
        return np.isin(codes, [code_of[label_text(value)] for value in values])

    def numbers(self, name: str) -> Floats:
        """The attribute as numbers, with NaN for a blank."""
        codes, known = self._coded(name)
        values = pd.to_numeric(pd.Series(known, dtype=object), errors="coerce").to_numpy(float)
        for code in np.flatnonzero(~np.isfinite(values)):
            raise ValueError(f"{name} must hold numbers, and an item has {known[code]!r}.")
        return np.append(values, np.nan)[codes]

    def blank(self, name: str) -> Bools:
        return self.codes(name) < 0

    def codes(self, name: str) -> Ints:
        """Each item's value as its place in `values`, or −1 for a blank."""
        return self._coded(name)[0]

    def values(self, name: str) -> list[Any]:
        """The distinct values, in the order in which the pool has them."""
        return self._coded(name)[1]

    def require_filled(self, name: str, among: Bools) -> None:
        for item in self._pool.ids[among & self.blank(name)].tolist():
            raise ValueError(f"Item {item!r} has no {name}. Give it one.")

    def _code(self, name: str) -> tuple[Ints, list[Any]]:
        column = self._frame[self.column(name)]
        texts = pd.Series([label_text(x) for x in column.tolist()]).mask(column.isna().to_numpy())
        codes = pd.factorize(texts.mask(texts.str.strip() == ""))[0]
        distinct, first = np.unique(codes, return_index=True)
        return codes, column.iloc[first[distinct >= 0]].tolist()


class LenientFinder:
    """For a condition, which may list values that no item has, beside some that items have."""

    def __init__(self, finder: Finder) -> None:
        self._finder, self.numbers, self.blank = finder, finder.numbers, finder.blank

    def having(self, name: str, values: list[Any]) -> Bools:
        known = {label_text(value) for value in self._finder.values(name)}
        present = [value for value in values if label_text(value) in known]
        strict = not present or self._finder.column(name) == "item"
        return self._finder.having(name, values if strict else present)
