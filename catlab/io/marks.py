"""What each person marked on each item, as small numbers that stand for the distinct texts.

Each distinct text of an item is then judged once, however many people gave it.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from catlab._support import validate
from catlab._support.arrays import Ints
from catlab._support.text import first_few
from catlab.engine.responses import NOT_GIVEN, checked_scores
from catlab.io.limits import MOST_CELLS
from catlab.io.scoring_keys import cell_text

#: The highest score that an item may have.
TOP_SCORE = 100
_CELLS_AT_A_TIME = 1_000_000
_MOST_WORDS = 1_000_000

#: The marks that occur on an item, each with its text.
Words = tuple[tuple[int, str], ...]


@dataclass(frozen=True)
class Marks:
    file: str
    items: pd.Index
    people: pd.Index
    #: Person × item. NOT_GIVEN is an empty cell of a wide table, or a row that a long one lacks.
    grid: Ints
    words: list[Words]
    #: Each person's row in a wide table. A long one has none.
    rows: pd.Index | None

    def locate(self, item: int, mark: int) -> str:
        """The start of a sentence about the first such answer."""
        row = int((self.grid[:, item] == mark).argmax())
        place = "For person" if self.rows is None else "In row"
        label = (self.people if self.rows is None else self.rows).tolist()[row]
        text = dict(self.words[item])[mark]
        return f"{place} {label!r}, the answer to item {self.items.tolist()[item]!r} is {text!r}"


def of_columns(frame: pd.DataFrame, places: list[int]) -> tuple[Ints, list[Words]]:
    """The grid and the words of some columns. A plain score is its own mark, and needs no text."""
    grid: Ints = np.empty((len(frame), len(places)), np.int8)
    found: dict[int, Words] = {}
    kinds = [kind.kind for kind in frame.dtypes.tolist()]
    numeric = [n for n, place in enumerate(places) if kinds[place] in "biuf"]
    for part in chunks(len(numeric), len(frame)):
        own = numeric[part]
        block = frame.iloc[:, _run([places[n] for n in own])]
        values = block.to_numpy()
        if values.dtype == object:  # pandas' own types, or a mixture with booleans
            values = block.to_numpy(float, na_value=np.nan)
        if not values.flags.forc:  # a strip of a wide matrix: gather it once, not in every pass
            values = np.asfortranarray(values)
        scores, wrong = checked_scores(values, np.array(TOP_SCORE, np.int8))
        grid[:, _run(own)] = scores
        plain = ~np.asarray(wrong.any(axis=0))
        top = scores.max(axis=0)[plain].max(initial=0)
        used = np.array([(scores == score).any(axis=0) for score in range(top + 1)]).T.tolist()
        spelled = {
            x: tuple((k, str(k)) for k, y in enumerate(x) if y) for x in set(map(tuple, used))
        }
        found |= {n: spelled[tuple(x)] for n, x, ok in zip(own, used, plain, strict=True) if ok}
    count = 0
    for n in (n for n in range(len(places)) if n not in found):
        marks, distinct = _distinct(frame.iloc[:, places[n]])
        if (count := count + len(distinct)) > _MOST_WORDS:
            names = [frame.columns[places[k]] for k, x in found.items() if len(x) > TOP_SCORE]
            raise ValueError(
                f"The columns {first_few([*names, frame.columns[places[n]]])} hold too many "
                "different values to be answers. Leave them out with ignore=[...]."
            )
        grid = grid.astype(np.promote_types(grid.dtype, _holding(len(distinct))), copy=False)
        grid[:, n], found[n] = marks, tuple(enumerate(map(cell_text, distinct.tolist())))
    return grid, [found[n] for n in range(len(places))]


def of_rows(
    person: Ints, item: Ints, responses: pd.Series, shape: tuple[int, int]
) -> tuple[Ints, list[Words], Ints]:
    """The grid and the words of a row for each answer, and the rows that others contradict."""
    validate.count("People × items", shape[0] * shape[1], most=MOST_CELLS)
    marks, distinct = _distinct(responses)
    texts = [*map(cell_text, distinct.tolist()), ""]
    marks[marks < 0] = len(texts) - 1
    grid = np.full(shape, NOT_GIVEN, _holding(len(texts)))
    grid[person, item] = marks
    words: list[list[tuple[int, str]]] = [[] for _ in range(shape[1])]
    for pair in np.sort(pd.unique(item * len(texts) + marks)).tolist():
        place, mark = divmod(pair, len(texts))
        words[place].append((mark, texts[mark]))
    return grid, list(map(tuple, words)), np.flatnonzero(grid[person, item] != marks)


def translated(grid: Ints, meanings: list[dict[int, int]], *, reuse: bool = False) -> Ints:
    """Each mark replaced by its meaning for its item, or NOT_GIVEN. `reuse` overwrites `grid`."""
    if reuse and grid.dtype == np.int8 and all(k == x for own in meanings for k, x in own.items()):
        return grid
    width = max(max(own, default=0) for own in meanings) + 2
    kind = _holding(max(max(own.values(), default=0) for own in meanings))
    table = np.full((len(meanings), width), NOT_GIVEN, kind)
    for row, own in zip(table, meanings, strict=True):
        row[1:][list(own)] = list(own.values())
    starts = np.arange(len(meanings)) * width + 1
    result = grid if reuse and grid.dtype == kind else np.empty(grid.shape, kind)
    for part in chunks(*grid.shape):
        result[part] = table.take(grid[part] + starts)
    return result


def chunks(count: int, cells_in_each: int) -> Iterator[slice]:
    step = max(_CELLS_AT_A_TIME // cells_in_each, 1)
    return (slice(start, start + step) for start in range(0, count, step))


def _distinct(column: pd.Series) -> tuple[np.ndarray, Any]:
    try:
        return column.factorize()
    except TypeError:
        raise ValueError(
            f"The column {column.name} holds lists or the like. Give one answer in each cell."
        ) from None


def _holding(most: int) -> np.dtype:
    return np.min_scalar_type(-most - 1)


def _run(places: list[int]) -> slice | list[int]:
    """Rising places as a slice if they have no gap, since that copies nothing."""
    return slice(places[0], places[-1] + 1) if places[-1] - places[0] < len(places) else places
