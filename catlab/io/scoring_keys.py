"""Scores for answers that are words or letters: by a list of codes, or by a key."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from catlab._support import validate
from catlab._support.arrays import Ints
from catlab._support.text import first_few
from catlab.io import cells, key_files
from catlab.items.pool import ItemPool, label_text

#: The places of the items that have these ids. It refuses an id that no item has.
Positions = Callable[[Iterable[Any]], Ints]


@dataclass(frozen=True)
class Codes:
    """Each possible answer with its score."""

    scores: tuple[tuple[str, int], ...]

    @classmethod
    def given(cls, codes: Any) -> "Codes":
        pairs = (
            codes.items()
            if isinstance(codes, Mapping)
            else ((x, n) for n, x in enumerate(_listed("codes", codes)))
        )
        made = cls(
            tuple(
                (label_text(x), validate.count(f"The score of {x!r}", n, least=0)) for x, n in pairs
            )
        )
        if len(made._lookup) < max(len(made.scores), 2):
            raise ValueError(f"codes needs two or more different answers, not {codes!r}.")
        return made

    @property
    def fault(self) -> str:
        return f"not one of the codes ({first_few([word for word, _ in self.scores], 12)})"

    def score(self, text: str) -> float:
        # A code comes first: "None" is an answer on many questionnaires.
        return self._lookup.get(_spelling(text), np.nan if _is_blank(text) else np.inf)

    @cached_property
    def _lookup(self) -> dict[Any, float]:
        return {_spelling(word): score for word, score in self.scores}


@dataclass(frozen=True)
class Key:
    """The right answer scores 1. Any other of its kind (a letter, a number, text) scores 0."""

    right: str

    @property
    def fault(self) -> str:
        return f"not a {_kind(self.right)} like its key, {self.right!r}"

    def score(self, text: str) -> float:
        if _spelling(text) == _spelling(self.right):
            return 1
        if _is_blank(text):
            return np.nan
        return (
            0 if _kind(self.right) in ("text", _kind(text)) and not cells.is_error(text) else np.inf
        )


Scorer = Codes | Key


def scorers(pool: ItemPool, codes: Any, key: Any) -> dict[int, Scorer]:
    """By place in the pool. A key comes before codes that are for all items."""
    found = coded_items(codes, pool.ids, pool.positions)
    if isinstance(codes, str | list | tuple) and len(found[0].scores) <= pool.model.top.max():  # type: ignore[union-attr]
        raise ValueError(
            f"codes names too few answers: some items have {pool.model.top.max() + 1} scores. List "
            "every answer from the lowest to the highest, or give each its score: "
            "{'Never': 0, ...}."
        )
    if isinstance(key, str) and "," not in key:
        named = [x for x in pool.attributes if cells.folded(x) == cells.folded(key)]
        key = pool.attributes[named[0]] if named else key
    other_way = "or the name of the bank's column that holds them."
    for place, own in keyed_items(key_given(key, pool.ids), pool.ids, pool.positions, other_way):
        if pool.model.top[place] > 1:
            raise _no_key(pool.ids.tolist()[place], own.right)
        found[place] = own
    return found


def is_by_item(codes: Any) -> bool:
    return isinstance(codes, Mapping) and all(isinstance(x, Iterable) for x in codes.values())


def coded_items(codes: Any, ids: pd.Index, positions: Positions) -> dict[int, Scorer]:
    if is_by_item(codes):
        return dict(zip(positions(codes).tolist(), map(Codes.given, codes.values()), strict=True))
    return {} if codes is None else dict.fromkeys(range(len(ids)), Codes.given(codes))


def key_given(key: Any, ids: pd.Index) -> dict[Any, Any] | list[Any]:
    """A key in any of its forms, as the right answers by id, or in the order of the items."""
    if key is None:
        return {}
    if isinstance(key, Mapping | pd.Series):
        return dict(key)
    if key_files.is_source(key):
        return key_files.read_key(key, ids)
    if isinstance(key, str) and "," not in key:
        return list(key.replace(" ", ""))
    return _listed("key", key)


def keyed_items(
    key: dict[Any, Any] | list[Any], ids: pd.Index, positions: Positions, other_way: str
) -> list[tuple[int, Key]]:
    """The items that have a right answer. `other_way` ends the advice on a list's length."""
    if isinstance(key, list) and len(key) != len(ids):
        raise ValueError(
            f"key has {len(key)} answers for {len(ids)} items. Give one for each item, or "
            f"{{item: answer}}, {other_way}"
        )
    places = positions(key).tolist() if isinstance(key, dict) and key else range(len(key))
    texts = map(cell_text, key.values() if isinstance(key, dict) else key)
    found = [(place, Key(text)) for place, text in zip(places, texts, strict=True) if text]
    for place, own in found:
        if cells.is_error(own.right):
            raise _no_key(ids.tolist()[place], own.right)
    return found


def cell_text(value: Any) -> str:
    """A value from Python, as a file would spell it."""
    if isinstance(value, bytes):
        value = value.decode(errors="replace")
    return "" if value is pd.NA else cells.tidy(label_text(value))


def option_name(text: str) -> str:
    """One spelling for all the answers that a key takes for the same: "b" is "B", "2.0" is "2"."""
    return label_text(_spelling(text)).upper()


def _no_key(item: Any, text: str) -> ValueError:
    return ValueError(
        f"Item {item!r} cannot have the key {text!r}. A key is the right answer to a "
        "right-or-wrong item. Leave it blank for other items."
    )


def _listed(name: str, values: Any) -> list[Any]:
    if isinstance(values, str):
        return [part.strip() for part in values.split(",")]
    validate.kind(name, values, list | tuple | range | np.ndarray, "['A', 'B', 'C']")
    return list(values)


def _spelling(text: str) -> Any:
    number = cells.number(text)
    return number if np.isfinite(number) else cells.caseless(text).replace("’", "'")


def _is_blank(text: str) -> bool:
    return bool(np.isnan(cells.number(text)))


def _kind(text: str) -> str:
    if np.isfinite(cells.number(text)):
        return "number"
    return "letter" if len(text) == 1 and text.isalpha() else "text"
