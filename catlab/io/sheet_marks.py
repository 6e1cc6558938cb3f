"""The people, the items and the marks in a wide or a long table of answers that has no pool."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from catlab._support import validate
from catlab._support.arrays import Ints
from catlab._support.text import first_few
from catlab.io import cells, marks
from catlab.io.abilities import SUMMARIES
from catlab.io.answer_table import UNKNOWN, AnswerTable, places_of, whole
from catlab.io.bare_matrix import IsAnswer
from catlab.io.key_files import KEY_NAMES
from catlab.io.marks import Marks
from catlab.io.scoring_keys import cell_text
from catlab.io.tables import Table, heading, is_nameless

#: With more people than this, a column in which no two agree is no item.
_FEW_PEOPLE = 10


class SheetTable(AnswerTable):
    """`given` is the DataFrame behind the table, if there is one. Its labels are kept."""

    def __init__(
        self, table: Table, columns: Mapping[str, Any], given: pd.DataFrame | None, *, bare: bool
    ) -> None:
        super().__init__(table, columns, bare=bare)
        self._given = given
        self.notes = list(table.notes)
        #: The ids that `ignore` left out, and the place of a person who is named like a key.
        self.ignored: list[Any] = []
        self.key_row: int | None = None

    def at(self, row: Any) -> str:
        return super().at(row if self._given is None else self._given.index[row])

    def marks(self, ignore: list[Any], keep: list[Any], is_answer: IsAnswer) -> Marks:
        if (ignore or keep) and not self.bare:
            # These are not to be taken for the person, the item or the response.
            names = self.table.columns
            meant = places_of([cell_text(x) for x in (*ignore, *keep)], names)
            for place in set(meant.tolist()) - {UNKNOWN}:
                del self.folded[names[place]]
        if self.long:
            return self._long(ignore)
        if self.role("item") is not None:
            self.long_columns()  # names what is lacking
        self.require_wide()
        return self._wide(ignore, is_answer)

    def _wide(self, ignore: list[Any], is_answer: IsAnswer) -> Marks:
        frame, names, person = self.table.frame, self.table.columns, self.role("person")
        naming = [x for x in self.folded if x != person and self._names_people(x, is_answer)]
        if person is None and "person" not in self.columns and naming:
            person = next((x for x in naming if not is_nameless(x)), naming[0])
        counters = [x for x in naming if x != person and is_nameless(x)]
        labels: pd.Index = pd.Index(names) if self._given is None else self._given.columns
        if self.bare and self._given is None:  # the person's column takes no number
            labels = pd.RangeIndex(len(names)) - int(person is not None)
        others = {names.index(x) for x in (person, *counters) if x is not None}
        left_out = self._left_out(ignore, labels)
        places = [n for n in range(len(names)) if n not in others and n not in left_out]
        for twice in {heading(names[n]) for n in places if heading(names[n]) != names[n]}:
            if twice in (names[n] for n in places):
                raise ValueError(
                    f"{self.table.file} has two columns for item {twice!r}. Keep one. If the file "
                    "has no header, give header=False."
                )
        rows = frame.index if self._given is None else self._given.index[frame.index]
        people = pd.RangeIndex(len(frame)) if self._given is None else rows
        if person is not None:
            which, ids = self._ids(person)
            people = ids[which].rename("person")
            self.notes.append(f"The people are named by {self._column_name(person)}.")
        self.notes += [f"Passed over {x}, which has no name and no repeats." for x in counters]
        self._require_items(places)
        grid, words = marks.of_columns(frame, places)
        items = labels if len(places) == len(labels) else labels[places]
        found = Marks(self.table.file, items.rename(None), people, grid, words, rows)
        kept: Ints = np.arange(len(people))
        if person is not None and not people.is_unique:
            kept = self._without_copies(found)
            found = without_rows(found, kept)
        self._find_key_row([found.people, *(frame.iloc[kept, n] for n in left_out)])
        return found

    def _long(self, ignore: list[Any]) -> Marks:
        roles = self.long_columns()
        (person, people), (item, items) = self._ids(roles[0]), self._ids(roles[1], items=True)
        responses, others = self.table.frame[roles[2]], self.table.columns
        self.notes.append(
            "Each row is an answer: the person is in {}, the item in {}, and the response in "
            "{}.".format(*roles)
        )
        if passed := [name for name in others if name not in roles]:
            self.notes.append(f"These columns were passed over: {first_few(passed, 12)}.")
        left_out = self._left_out([x for x in ignore if cell_text(x) not in passed], items)
        wanted = ~np.isin(np.arange(len(items)), list(left_out))
        self._require_items(np.flatnonzero(wanted))
        if left_out:
            rows = wanted[item]
            person, responses, items = person[rows], responses[rows], items[wanted]
            item = (wanted.cumsum() - 1)[item[rows]]
        grid, words, clashes = marks.of_rows(person, item, responses, (len(people), len(items)))
        for row in clashes:
            raise ValueError(
                f"{self.at(responses.index[row])}: {people.tolist()[person[row]]!r} has two "
                f"different answers to item {items.tolist()[item[row]]!r}. Keep one row, or "
                "choose a sitting with where."
            )
        self._find_key_row([people])
        return Marks(self.table.file, items, people.rename("person"), grid, words, None)

    def _ids(self, column: str, *, items: bool = False) -> tuple[Ints, pd.Index]:
        """The distinct ids in their order, and each row's place among them."""
        values = self.table.frame[column]
        which, ids = values.factorize(use_na_sentinel=False)
        if ids.dtype.kind not in "iu" or values.hasnans:
            texts = ["" if x is pd.NaT else cell_text(x) for x in ids.tolist()]
            first = values.index[np.unique(which, return_index=True)[1]]
            self.filled(pd.Series(texts, first, dtype=object, name=column))
        if not items:
            return which, pd.Index(ids.tolist())
        again, ids = pd.factorize(pd.Index(list(map(_item_id, ids.tolist()))))
        spellings: dict[str, Any] = {}
        for label in ids.tolist():
            if (other := spellings.setdefault(cells.caseless(str(label)), label)) != label:
                raise ValueError(
                    f"{self.table.file} has the items {other!r} and {label!r}. Spell them alike if "
                    "they are one item, and rename one if they are two."
                )
        return again[which], ids

    def _names_people(self, column: str, is_answer: IsAnswer) -> bool:
        if self.bare and (self._given is not None or column != self.table.frame.columns[0]):
            return False
        if not (self.table.frame[column].is_unique if self.bare else self.names_people(column)):
            return False
        # In a tiny table, the answers to an item named "acid" may all differ.
        values = self.table.frame[column]
        plain = len(values) > _FEW_PEOPLE or is_nameless(column)
        return plain or not all(is_answer(cell_text(x)) for x in values.tolist())

    def _column_name(self, column: str) -> str:
        if self.bare:
            return "the first column"
        return column if is_nameless(column) else f"the column {column}"

    def _left_out(self, ignore: list[Any], labels: pd.Index) -> set[int]:
        if not ignore:
            return set()
        places = sorted(set(positions(ignore, labels, "ignore", self.table.file).tolist()))
        self.ignored = labels[places].tolist()
        self.notes.append(f"Left out, as asked: {first_few(self.ignored, 12)}.")
        return set(places)

    def _require_items(self, places: Collection[Any]) -> None:
        if not len(places):
            raise ValueError(
                f"{self.table.file} has no items left. It needs a column for each item, or the "
                "columns person, item and response."
            )

    def _without_copies(self, found: Marks) -> Ints:
        """The rows that remain once exact copies are left out."""
        copies = pd.DataFrame(found.grid).assign(person=found.people).duplicated().to_numpy()
        people = found.people[~copies]
        for twice in people[people.duplicated()].tolist():
            raise ValueError(
                f"{found.file} has two different rows for {twice!r}. Keep one; or, if that is not "
                "a person, give columns={'person': None}."
            )
        self.notes.append(
            f"Rows that repeat a person and their answers: {copies.sum():,} left out."
        )
        return np.flatnonzero(~copies)

    def _find_key_row(self, columns: list[pd.Index | pd.Series]) -> None:
        """`columns` name the rows, and the first holds the people."""
        for number, column in enumerate(columns):
            if column.dtype.kind != "O":
                continue
            for place, label in enumerate(column.tolist()):
                if not isinstance(label, str) or label[-1:].isdecimal():
                    continue
                word = cells.folded(label)
                if word in KEY_NAMES and self.key_row is None:
                    self.key_row = place
                if number == 0 and place >= len(column) - 8 and re.fullmatch(SUMMARIES, word):
                    raise ValueError(
                        f"{self.table.file}: {label!r} is a summary, not a person. Delete its row."
                    )


def without_rows(found: Marks, kept: Ints) -> Marks:
    """Only the `kept` people, and only the words that they used."""
    grid = found.grid[kept]
    used = (set(np.unique(column).tolist()) for column in grid.T)
    words = [tuple(x for x in own if x[0] in y) for own, y in zip(found.words, used, strict=True)]
    rows = None if found.rows is None else found.rows[kept]
    return replace(found, people=found.people[kept], grid=grid, words=words, rows=rows)


def positions(ids: Iterable[Any], known: pd.Index, option: str, file: str) -> Ints:
    """Where the ids that an `option` names stand among the `known` ones."""
    texts = [cell_text(label) for label in ids]
    places = places_of(texts, map(cell_text, known.tolist()))
    if unknown := [repr(x) for x, place in zip(texts, places, strict=True) if place == UNKNOWN]:
        hint = validate.suggestion(texts[int(places.argmin())], known.tolist())
        raise ValueError(f"{file} has no item {first_few(unknown)}, which {option} names. {hint}")
    return places


def _item_id(label: Any) -> Any:
    if isinstance(label, float) and label % 1 == 0:
        return int(label)
    return whole(cells.tidy(label)) if isinstance(label, str) else label
