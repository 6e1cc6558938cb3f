"""The right answers, from a file: a row for each item, or a column for each item."""

import io
import os
import re
from itertools import zip_longest
from typing import Any

import pandas as pd

from catlab._support.text import first_few
from catlab.io import cells, tables
from catlab.io.answer_table import ROLE_NAMES, UNKNOWN, places_of, whole
from catlab.io.questions import Unsettled
from catlab.io.source import load
from catlab.io.workbooks import Rows

#: The names, folded, of a column that may hold the key. The first are preferred.
KEY_NAMES = ("key", "answerkey", "correctanswer", "txgabarito", "answer", "correct")
_ITEM_NAMES = (*ROLE_NAMES["item"], "(item|question)(no|nr|number)|id|name|number|no|nr")
# "None" is the right answer to many a question.
_NO_KEY = cells.BLANKS - {"none", "null"}


def is_source(key: Any) -> bool:
    """Whether this stands for a file or a table, and not for the answers themselves."""
    if isinstance(key, str):
        return os.path.isfile(key) or bool(re.search(r"^[^,]*[/\\]|\.[A-Za-z]{3,4}$", key))  # noqa: PTH113
    return isinstance(key, os.PathLike | io.BufferedIOBase | pd.DataFrame)


def read_key(source: Any, ids: pd.Index) -> dict[Any, Any] | list[Any]:
    """By id, or as a list if the file has no ids. `ids` show which way round the file lies."""
    file = load(source)
    name = "The key" if isinstance(source, pd.DataFrame) else file.name

    spellings = {cells.caseless(str(label)) for label in ids.tolist()}

    def known(row: list[str]) -> int:
        return sum(whole(cells.caseless(cell)) in spellings for cell in row)

    def recognize(row: list[str]) -> int:
        if _column(row, KEY_NAMES) is not None and _column(row, _ITEM_NAMES) is not None:
            return 99_999
        return known(row) or len(row) > 1 == max(map(len, row))

    try:
        layout, rows = tables.find_rows(file, recognize)
    except Unsettled:  # its answer, sheet=, would be taken for the sheet of the answers
        raise ValueError(f"Several sheets of {name} could be the key. Save it alone.") from None
    if tables.find_header(rows, recognize)[0] == 99_999:
        return _by_id(name, _named_columns(tables.table_from(name, layout, rows, recognize)), ids)
    grid = _trimmed(rows)
    one_pair = len(grid[0]) == 2 and known(grid[0][:1]) and not known(grid[0][1:])
    if len(grid[0]) == 1 or (len(grid) == 1 and not one_pair):
        # With no ids, a blank holds the place of an item that has no key.
        line = [cell for row in grid for cell in row]
        if known([cell for cell in line if len(cell) > 1 and not cell.isdecimal()]) > len(line) / 2:
            raise ValueError(f"{name} holds the items' ids, and no right answers. Add them.")
        spaced = [cells.tidy(x) for row in rows for x in row or [""]]
        return _in_order(spaced if len(line) < len(spaced) == len(ids) else line, len(ids))
    if len(grid) == 2 and (len(grid[0]) > 2 or known(grid[0]) == 2):
        grid = [list(pair) for pair in zip(*grid, strict=True)]
    if len(grid[0]) != 2:
        raise ValueError(
            f"{name} is not plainly a key: its first row is {first_few(grid[0])}. Give it the "
            "columns item and key, or a row of ids above one row of right answers."
        )
    headed = not known(grid[0][:1]) and (not grid[0][0] or _is_heading([x[1] for x in grid]))
    return _by_id(name, grid[headed:], ids)


def _column(names: list[str], patterns: tuple[str, ...]) -> int | None:
    words = list(map(cells.folded, names))
    return next(
        (n for x in patterns for n, word in enumerate(words) if re.fullmatch(x, word)), None
    )


def _named_columns(table: tables.Table) -> Rows:
    item, key = (_column(table.columns, names) or 0 for names in (_ITEM_NAMES, KEY_NAMES))
    for name in table.columns:
        if name != table.columns[key] and tables.heading(name) == table.columns[key]:
            raise ValueError(f"{table.file} has two columns named {table.columns[key]}. Keep one.")
    return table.frame.iloc[:, [item, key]].to_numpy().tolist()


def _trimmed(rows: Rows) -> Rows:
    """A rectangle, without titles above it or empty rows and columns."""
    filled = [list(map(cells.tidy, row)) for row in rows if tables.holds_data(row)] or [[""]]
    top = next((n for n, row in enumerate(filled) if sum(map(bool, row)) > 1), 0)
    columns = [x for x in zip_longest(*filled[top:], fillvalue="") if any(x)] or [("",)]
    return [list(row) for row in zip(*columns, strict=True)]


def _is_heading(answers: list[str]) -> bool:
    """Whether the first is a word, above letters or numbers."""
    first, *rest = answers
    short = all(len(x) <= 2 or x.lower() in _NO_KEY for x in rest)
    return cells.folded(first) in KEY_NAMES or (bool(rest) and short and len(first) > 2)


def _in_order(answers: list[str], count: int) -> list[Any]:
    # pandas heads a column that has no name with 0.
    if _is_heading(answers) or (answers[0] == "0" and len(answers) == count + 1):
        answers = answers[1:]
    if len(answers) == 1 < count:
        answers = list(answers[0].replace(" ", ""))
    return list(map(_right, answers))


def _by_id(file: str, pairs: Rows, ids: pd.Index) -> dict[Any, Any]:
    labels, found = ids.tolist(), dict[Any, Any]()
    for place, (item, answer) in zip(places_of([x[0] for x in pairs], ids), pairs, strict=True):
        right = _right(answer)
        if not item and right:
            raise ValueError(f"{file} has the key {right!r} for no item. Add its id, or delete it.")
        earlier = found.setdefault(item if place == UNKNOWN else labels[place], right)
        if cells.caseless(earlier) != cells.caseless(right):
            raise ValueError(
                f"{file} has two keys for item {item!r}: {earlier!r} and {right!r}. Keep one."
            )
    if not any(found.values()):
        raise ValueError(f"{file} holds no right answers. Fill in its column of keys.")
    return {item: right for item, right in found.items() if right}


def _right(text: str) -> str:
    return "" if text.lower() in _NO_KEY else text
