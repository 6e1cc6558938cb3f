"""A table of answers, with or without a pool: which columns hold the people, items and answers."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from catlab._support import validate
from catlab._support.arrays import Ints
from catlab._support.text import first_few
from catlab.io import cells
from catlab.io.questions import Question, Unsettled
from catlab.io.tables import Recognizer, Table, is_nameless

PEOPLE = "person|examinee|subject|student|respondent|candidate|participant|testtaker|user|case"
# For each role, patterns in order of preference. Two columns that fit one are a question.
ROLE_NAMES = {
    "person": (f"({PEOPLE})(id|no|number|code)", f"{PEOPLE}|id|pid"),
    "item": ("(item|question)(id|code|name|label)|coitem", "item|question"),
    "response": ("(item)?(response|resp|answer|score|scored|accuracy|(is)?correct|points|value)",),
    "position": (
        "(item|admin|presentation)?(position|pos|order|sequence|seq|trial|step)(no|num|number|index)?",
        "timestamp|datetime",
    ),
}
UNKNOWN = -1


class AnswerTable:
    def __init__(self, table: Table, columns: Mapping[str, Any], *, bare: bool) -> None:
        #: `bare` is a matrix with no header, and `columns` are the roles that the user named.
        self.table, self.columns, self.bare = table, columns, bare

    @property
    def long(self) -> bool:
        return self.role("item") is not None and self.role("response") is not None

    def at(self, row: Any) -> str:
        return f"{self.table.file}, row {row}"

    def role(self, role: str) -> str | None:
        if self.bare:
            return None
        if role in self.columns:
            return self.columns[role] and self.table.column(self.columns[role])
        for pattern in map(re.compile, ROLE_NAMES[role]):
            found = [name for name, word in self.folded.items() if pattern.fullmatch(word)]
            if len(found) > 1:
                answers = {name: {"columns": {role: name}} for name in found}
                cause = f"Several columns could be the {role}: {first_few(found)}."
                raise Unsettled(self.table.file, [Question(cause, answers)])
            if found:
                return found[0]
        return None

    @cached_property
    def folded(self) -> dict[str, str]:
        return {name: cells.folded(name) for name in self.table.columns}

    def long_columns(self) -> tuple[str, str, str]:
        """The columns of the person, the item and the response."""
        person, item, response = (self.role(role) for role in ("person", "item", "response"))
        if person is None or item is None or response is None:
            role = "person" if person is None else "item" if item is None else "response"
            raise ValueError(
                f"None of the columns of {self.table.file} ({first_few(self.table.columns, 12)}) "
                f"is plainly the {role}. Name it: columns={{'{role}': 'NAME'}}."
            )
        return person, item, response

    def require_wide(self) -> None:
        if self.columns.keys() - {"person"}:
            file = self.table.file
            raise ValueError(f"{file} needs both an item and a response column. Name them.")

    def filled(self, ids: pd.Series) -> pd.Series:
        """A column of ids as text, by row number, if it has no gap and no spreadsheet error."""
        for row in ids.index[ids == ""]:
            raise ValueError(f"{self.at(row)} has no {ids.name}. Fill it in, or delete the row.")
        self.table.refuse_errors(ids)
        return ids

    def names_people(self, column: str) -> bool:
        named = is_nameless(column) or self.folded[column].endswith(("id", "name"))
        return named and self.table.frame[column].is_unique


def checked_columns(columns: Any, header: Any) -> Mapping[str, Any]:
    validate.kind("columns", named := columns or {}, Mapping, "{'response': 'score'}")
    validate.kind("header", header, bool | None, "False, for a file that has none")
    validate.names(named, ROLE_NAMES, "columns")
    if named and header is False:
        raise ValueError("A file with no header has no names for columns. Leave one out.")
    return named


def role_counter(columns: Mapping[str, Any]) -> Recognizer:
    """Counts the cells of a row that name a role."""
    usual = [name for names in ROLE_NAMES.values() for name in names]
    pattern = re.compile("|".join([*usual, *(cells.folded(x) for x in columns.values() if x)]))
    return lambda row: sum(bool(pattern.fullmatch(cells.folded(name))) for name in row)


def places_of(ids: Sequence[str], known: Iterable[Any]) -> Ints:
    """Ids match exactly, or else in any letter case if that leaves no doubt. Others are UNKNOWN."""
    exact = {cells.tidy(str(label)): place for place, label in enumerate(known)}
    loose: dict[str, int] = {}
    for label, place in exact.items():
        key = cells.caseless(label)
        loose[key] = UNKNOWN if key in loose else place
    keys = [whole(cells.caseless(x)) for x in ids]
    return np.array(
        [exact.get(x, loose.get(key, UNKNOWN)) for x, key in zip(ids, keys, strict=True)], int
    )


def whole(text: str) -> str:
    """pandas writes whole numbers as 191.0 when their column has a gap."""
    return text[:-2] if text.endswith(".0") and text[:-2].isdecimal() else text
