"""A file of answers to a pool: which of the pool's items its ids mean, and their scores."""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping, Sequence
from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from catlab._support import validate
from catlab._support.arrays import Ints
from catlab._support.text import first_few
from catlab.io import bare_matrix, cells
from catlab.io.answer_table import UNKNOWN, AnswerTable, checked_columns, places_of, role_counter
from catlab.io.limits import MOST_CELLS
from catlab.io.questions import Question, Unsettled
from catlab.io.scores import Coding
from catlab.io.source import Source, load
from catlab.io.tables import Recognizer, Table, find_rows, heading, table_from
from catlab.items.pool import ItemPool


class AnswerFile(AnswerTable):
    def __init__(
        self,
        source: Any,
        pool: ItemPool,
        *,
        header: bool | None = None,
        first_item: int | None = None,
        columns: Mapping[str, Any] | None = None,
        where: Mapping[str, Any] | None = None,
        ignore_unknown: bool = False,
        sheet: str | None = None,
        encoding: str | None = None,
        **coding: Any,
    ) -> None:
        validate.kind("pool", pool, ItemPool, "cl.read_pool('bank.csv', D=1.7)")
        named = checked_columns(columns, header)
        if first_item not in (None, 0, 1) or (
            first_item is not None and pool.ids.dtype.kind != "i"
        ):
            raise ValueError("first_item is 0 or 1, and is for a bank that has no ids of its own.")
        self.pool = pool
        self._first_item, self._ignore_unknown = first_item, ignore_unknown
        known = dict.fromkeys(cells.caseless(str(label)) for label in pool.ids)
        count_roles = role_counter(named)

        def recognize(row: list[str]) -> int:
            roles = count_roles(row)
            ids = len(known.keys() & set(map(cells.caseless, row)))
            return 99_999 + roles if roles >= 3 else ids + roles

        file = load(source, sheet=sheet, encoding=encoding)
        self._coding = Coding(file.name, pool, **coding)
        table, bare = self._find_table(file, known, recognize, True if named else header)
        super().__init__(table.where(where), named, bare=bare)

    def _find_table(
        self, file: Source, ids: Collection[str], recognize: Recognizer, header: bool | None
    ) -> tuple[Table, bool]:
        """The table, and whether it is a bare matrix, with no header."""
        is_answer = cache(self._coding.is_answer)

        def fits(row: list[str]) -> int:
            """A file with no header shows its separator by its rows of answers."""
            return recognize(row) or (
                len(row) >= len(ids) and bare_matrix.looks_like_answers(row, is_answer)
            )

        layout, rows = find_rows(file, fits)
        top = None if header else bare_matrix.first_person(rows, ids, is_answer, recognize)
        if header is False and top is None:
            top = next(place for place, row in enumerate(rows) if any(row))
        if top is None or (
            header is None
            and bare_matrix.is_header(file.name, list(map(cells.tidy, rows[top])), ids, is_answer)
        ):
            return table_from(file.name, layout, rows, recognize), False
        return bare_matrix.table(file.name, layout, rows, top, self.pool.ids), True

    def wide(self) -> pd.DataFrame:
        table, person = self.table, self.role("person")
        self.require_wide()
        names = [name for name in table.columns if name != person]
        places = np.arange(len(names)) if self.bare else self._places(list(map(heading, names)))
        others = [name for name, place in zip(names, places, strict=True) if place == UNKNOWN]
        if len(others) == len(names):
            raise ValueError(
                f"None of the columns of {table.file} ({first_few(names)}) is an item of the pool "
                f"({first_few(self.pool.ids.tolist())}). Head each column with its item's id, or, "
                "for a row per answer, name the person, item and response columns. If the file has "
                "no header, give header=False."
            )
        if person is None and "person" not in self.columns:
            person = next((x for x in others if self.names_people(x)), None)
        strays = [x for x in others if x != person and self._coding.could_be_scores(table.frame[x])]
        if len(names) - len(others) < len(self.pool):  # else no id can have been mistyped
            self._allow_unknown(strays)
        names, places = [name for name in names if name not in others], places[places != UNKNOWN]
        for twice in self.pool.ids[places[pd.Index(places).duplicated()]]:
            raise ValueError(f"{table.file} has two columns for item {twice!r}. Keep one.")
        scores = self._coding.scores(table.frame[names], places[None])
        frame = pd.DataFrame(scores, columns=self.pool.ids[places])
        if person is None:
            return frame
        frame.index = pd.Index(self.filled(table.frame[person]).tolist(), name="person")
        if frame.index.is_unique:
            return frame
        kept = ~pd.DataFrame(scores).assign(person=frame.index).duplicated().to_numpy()
        for twice in frame.index[kept][frame.index[kept].duplicated()]:
            raise ValueError(f"{table.file} has two different rows for {twice!r}. Keep one.")
        return frame[kept]

    def rows(self) -> pd.DataFrame:
        """`person`, the item's `place` in the pool and the `response`, by row number."""
        person, item, response = self.long_columns()
        frame = self.table.frame
        codes, ids = pd.factorize(frame[item])
        self.table.refuse_errors(frame[item])
        places = self._places(ids.tolist())
        if (places == UNKNOWN).all():
            raise ValueError(
                f"None of the ids in {item} ({first_few(ids.tolist())}) is in the pool "
                f"({first_few(self.pool.ids.tolist())}). Is it the right column, and the right "
                "bank?"
            )
        self._allow_unknown(ids[places == UNKNOWN].tolist())
        known = places[codes] != UNKNOWN
        rows = pd.DataFrame({"person": self.filled(frame[person]), "place": places[codes]})[known]
        given = frame[[response]][known]
        rows["response"] = self._coding.scores(given, rows[["place"]].to_numpy()).ravel()
        return rows

    def require_once(self, rows: pd.DataFrame, twice: str) -> None:
        for row in rows.index[rows.duplicated(["person", "place"])]:
            item = self.pool.ids.tolist()[rows["place"][row]]
            raise ValueError(
                f"{self.at(row)}: {rows['person'][row]!r} {twice} item {item!r}. Keep one row, or "
                "choose a sitting with where."
            )

    def matrix(self, blank: float = np.nan) -> pd.DataFrame:
        """`blank` is the score of a row that has no response."""
        rows = self.rows().drop_duplicates()
        self.require_once(rows, "has two different answers to")
        row, people = rows["person"].factorize()
        places, column = np.unique(rows["place"], return_inverse=True)
        validate.count("People × items", len(people) * len(places), most=MOST_CELLS)
        scores = np.full((len(people), len(places)), np.nan)
        scores[row, column] = rows["response"].fillna(blank)
        return pd.DataFrame(scores, pd.Index(people.tolist(), name="person"), self.pool.ids[places])

    def _places(self, ids: Sequence[str]) -> Ints:
        numbered = self.pool.ids.dtype.kind == "i"
        return places_of(self._counted_from_0(ids) if numbered else ids, self.pool.ids)

    def _counted_from_0(self, ids: Sequence[str]) -> list[str]:
        """catlab numbers a bank without ids from 0. R numbers it from 1, as 1, V1 or X1."""
        found = [re.fullmatch(r"(?i)(?:[vxiq]|item)?[ ._]?(\d{1,9})(?:\.0)?", text) for text in ids]
        numbers = {int(match[1]) for match in found if match}
        first = self._first_item
        if first is None and (not numbers or 0 in numbers or self.pool.ids.min() > 0):
            return list(ids)
        if first is None:
            cause = "The pool's items are numbered from 0, and this file has no item 0."
            answers = {f"the file counts them from {n}": {"first_item": n} for n in (1, 0)}
            raise Unsettled(self.table.file, [Question(cause, answers)])
        return [str(int(m[1]) - first) if m else text for m, text in zip(found, ids, strict=True)]

    def _allow_unknown(self, ids: list[str]) -> None:
        if ids and not self._ignore_unknown:
            cause = (
                f"The pool ({first_few(self.pool.ids.tolist(), 3)}) has no item "
                f"{first_few(list(map(repr, ids)))}. Correct any that are mistyped."
            )
            answers = {"they are not in this pool: pass over them": {"ignore_unknown": True}}
            raise Unsettled(self.table.file, [Question(cause, answers)])
