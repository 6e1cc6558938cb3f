"""The table in a file, a DataFrame or an array of answers, when no pool says what its ids are."""

from __future__ import annotations

import io
import os
import re
from collections.abc import Mapping
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from catlab._support import validate
from catlab.io import bare_matrix, cells, tables
from catlab.io.answer_table import role_counter
from catlab.io.bare_matrix import IsAnswer
from catlab.io.limits import MOST_CELLS
from catlab.io.questions import Question, Unsettled
from catlab.io.scoring_keys import cell_text
from catlab.io.source import Source
from catlab.io.tables import Recognizer, Table
from catlab.io.workbooks import Rows

_LIKE_AN_ID = re.compile(r"[^\W\d_][\w.-]*\d\w?")
#: A first row that counts 1, 2, 3, ... or A, B, C, ... this far is no person's answers.
_PLAIN_COUNT = 7
_ROWS_AT_A_TIME = 100_000


def is_file(source: Any) -> bool:
    return isinstance(source, str | os.PathLike | io.IOBase)


def from_file(
    file: Source, columns: Mapping[str, Any], header: bool | None, is_answer: IsAnswer
) -> tuple[Table, bool]:
    """The table, and whether it is a bare matrix, with no header."""
    roles = role_counter(columns)

    def names(row: list[str]) -> int:
        ids = sum(bool(_LIKE_AN_ID.fullmatch(cell)) for cell in row)
        return roles(row) + (ids if ids > sum(map(bool, row)) / 2 else 0)

    def fits(row: list[str]) -> int:
        if (found := roles(row)) >= 3:
            return 99_999 + found
        answers = len(row) > 1 and bare_matrix.looks_like_answers(row, is_answer)
        return max(names(row), sum(map(is_answer, filter(None, row))) if answers else 0)

    layout, rows = tables.find_rows(file, fits)
    first = [list(map(cells.tidy, row)) for row in rows[: tables.HEADER_WITHIN]]
    widest = max(sum(map(bool, row)) for row in first)

    def heads(row: list[str]) -> int:
        """The first wide row, unless a later one plainly holds names."""
        if (found := roles(row)) >= 3:
            return 99_999 + found
        return max(names(row), 1) if sum(map(bool, row)) >= 0.6 * widest else 0

    top = None
    if not header and not columns:
        top = bare_matrix.first_person(rows, ["id"] * widest, is_answer, lambda x: names(x) > 1)
        if header is False and top is None:
            top = tables.find_header(rows, lambda _: 0)[1]
    if top is None or (header is None and _is_header(file.name, first[top:], is_answer, roles)):
        table, bare = _headed(file.name, layout, rows, heads), False
    else:
        width = max(_filled_width(row) for row in rows[top:])
        table, bare = bare_matrix.table(file.name, layout, rows, top, pd.RangeIndex(width)), True
    notes = ["The file has no header, so its items are numbered from 0."] * bare
    notes += [f"The answers are from the {layout}."] * (len(file.sheets or ()) > 1)
    return replace(table, notes=tuple(notes)), bare


def as_frame(source: Any, columns: Mapping[str, Any]) -> pd.DataFrame:
    """A DataFrame, an array or a list of rows as a DataFrame, with no copy of its cells."""
    if type(source).__module__.startswith("scipy.sparse"):
        raise ValueError(
            "In a sparse matrix, 0 could be a wrong answer or an item that was not given. Give an "
            "array with NaN for not given, or a table with the columns person, item and response."
        )
    if isinstance(source, list | tuple):
        if len({len(row) if np.ndim(row) == 1 else -1 for row in source}) > 1:
            raise ValueError(
                "The rows of answers differ in length. Mark items that were not given with NaN."
            )
        source = pd.DataFrame(source) if source and np.ndim(source[0]) == 1 else np.array(source)
    example = "'answers.csv', a DataFrame, or an array with a row for each person"
    validate.kind("The answers", source, pd.DataFrame | np.ndarray, example)
    if source.ndim != 2 or not source.size:
        raise ValueError(
            f"The answers have shape {source.shape}. They need a row for each person and a column "
            "for each item."
        )
    frame = source if isinstance(source, pd.DataFrame) else pd.DataFrame(source, copy=False)
    if frame.columns.nlevels > 1:
        raise ValueError("The table has several levels of column names. Keep only the items' ids.")
    levels = [str(x) for x in frame.index.names if x is not None and x not in frame.columns]
    # A long table may keep its people or items in its index.
    roles = role_counter(columns)
    if levels and roles(levels) and roles([*levels, *map(str, frame.columns)]) >= 3:
        return frame.reset_index(levels)
    return frame


def from_frame(frame: pd.DataFrame) -> Table:
    """Its columns are named by text and its rows by place, but its cells keep their types."""
    texts = (cell_text(label) for label in frame.columns.tolist())
    own = [f"column {n}" if is_unnamed(text) else text for n, text in enumerate(texts, 1)]
    names = pd.Index(own, dtype=object)
    for twice in names[names.duplicated()]:
        raise ValueError(f"The table has two columns named {twice!r}. Keep one.")
    named = frame.copy(deep=False)
    named.columns, named.index = names, pd.RangeIndex(len(frame))
    return Table("The table", "table", named)


def is_unnamed(label: str) -> bool:
    """Whether this stands for a column with no name, as catlab or `pd.read_csv` calls one."""
    return not label or label.startswith("Unnamed: ") or tables.is_nameless(label)


def rows_where(table: Table, where: Any) -> Table:
    """`Table.where`, for cells of any type."""
    if where is None:
        return table
    validate.kind("where", where, Mapping, "{'grade': 8}")
    texts = table.frame[list(map(table.column, where))].astype(object).map(cell_text)
    kept = replace(table, frame=texts).where(where).frame.index
    return replace(table, frame=table.frame.loc[kept])


def _headed(file: str, layout: str, rows: Rows, heads: Recognizer) -> Table:
    """The table under a header. A long one is made in parts, and uses up `rows`, to save memory."""
    header = list(map(cells.tidy, rows[tables.find_header(rows, heads)[1]]))
    first = tables.table_from(file, layout, rows[:_ROWS_AT_A_TIME], heads)
    if len(rows) <= _ROWS_AT_A_TIME:
        return first
    if first.columns != header:  # what a nameless column is depends on all its cells
        return tables.table_from(file, layout, rows, heads)
    validate.count(f"The number of cells in {file}", len(rows) * len(header), most=MOST_CELLS)
    parts = []
    for start in reversed(range(_ROWS_AT_A_TIME, len(rows), _ROWS_AT_A_TIME)):
        if body := {n: x for n, x in enumerate(rows[start:], start + 1) if tables.holds_data(x)}:
            parts.append(tables.checked(file, layout, header, body).frame)
        del rows[start:]
    return replace(first, frame=pd.concat([first.frame, *reversed(parts)]))


def _filled_width(row: list[str]) -> int:
    return next((n for n in range(len(row), 0, -1) if row[n - 1].strip()), 0)


def _is_header(file: str, rows: Rows, is_answer: IsAnswer, roles: Recognizer) -> bool:
    """For a first row that looks like answers: items may be numbered or lettered, too."""
    row = rows[0]
    lettered = [any(len(cell) == 1 and cell.isalpha() for cell in own) for own in rows]
    if roles(row) or (lettered[0] and len(rows) > 1 and not any(lettered[1:])):
        return True
    filled = [cells.caseless(cell) for cell in row if cell]
    places = np.flatnonzero(list(map(bool, row)))
    labels = list(filter(is_answer, filled))
    ranks = [ord(x) if len(x) == 1 and x.isalpha() else cells.number(x) for x in labels]
    if len(labels) >= _PLAIN_COUNT and all(high - low == 1 for low, high in pairwise(ranks)):
        return True
    if len(set(filled)) < len(filled) or np.ptp(places) >= len(filled) or len(filled) == 1:
        return False  # no header has a repeated name, or a gap
    answers = {"it names the items": {"header": True}, "it holds answers": {"header": False}}
    raise Unsettled(file, [Question("The first row could be a header or a person.", answers)])
