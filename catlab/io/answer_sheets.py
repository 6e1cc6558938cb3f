"""Answers that have no pool yet: what calibration starts from."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from math import isfinite, isnan
from typing import Any

import numpy as np
import pandas as pd

from catlab._support import validate
from catlab._support.arrays import Ints
from catlab._support.text import first_few
from catlab.engine.responses import NOT_GIVEN
from catlab.io import cells, scoring_keys, sheet_layout
from catlab.io.answer_table import checked_columns
from catlab.io.bare_matrix import IsAnswer
from catlab.io.marks import TOP_SCORE, Marks, chunks, translated
from catlab.io.questions import Question, Unsettled
from catlab.io.scores import Spelling, blank_is_wrong
from catlab.io.scoring_keys import Codes, Key, Scorer, option_name
from catlab.io.sheet_doubts import Doubts, Values
from catlab.io.sheet_marks import SheetTable, positions, without_rows
from catlab.io.source import load

#: A blank response, until `unanswered` is applied. A row that a long table lacks is not one.
_BLANK = -2


@dataclass(frozen=True)
class AnswerSheets:
    #: The ids, in the order of the file. Those of a bare matrix are 0, 1, 2, ...
    items: pd.Index
    people: pd.Index
    #: Person × item, counted from 0, with NOT_GIVEN where there is no answer.
    scores: Ints
    #: With a key: person × item, places in `options`; NOT_GIVEN if blank, or the item has no key.
    choices: Ints | None
    options: tuple[str, ...]
    #: The right option of each item that has one, spelled as in `options`.
    key: dict[Any, str]
    #: The cells that were blank or held a code in `missing`, before `unanswered` was applied.
    blanks: int
    #: What was decided, in sentences.
    notes: tuple[str, ...]

    def to_frame(self) -> pd.DataFrame:
        """The scores as floats, with NaN where there is no answer."""
        scores = np.where(self.scores == NOT_GIVEN, np.nan, self.scores)
        return pd.DataFrame(scores, self.people, self.items, copy=False)


def read_sheets(
    source: Any,
    *,
    key: Any = None,
    unanswered: str | None = None,
    ignore: Any = (),
    keep: Any = (),
    key_row: bool | None = None,
    first_code: int | None = None,
    codes: Any = None,
    missing: Any = (),
    header: bool | None = None,
    columns: Mapping[str, Any] | None = None,
    where: Mapping[str, Any] | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
) -> AnswerSheets:
    """Read answers with no pool. `read_responses` describes the options."""
    wrong, spelling = blank_is_wrong(unanswered), Spelling(first_code, missing)
    validate.kind("key_row", key_row, bool | None, "True")
    left_out, insisted = ids_given(ignore), [] if isinstance(keep, bool) else ids_given(keep)
    for both in (x for x in insisted if x in left_out):
        raise ValueError(f"Both ignore and keep name {both!r}. Take it out of one.")
    is_answer = _answer_test(spelling, codes)
    table = _table(source, is_answer, columns, where, header=header, sheet=sheet, encoding=encoding)
    marks = table.marks(left_out, insisted, is_answer)
    marks, keys = _with_key_row(table, marks, _keys(table, marks, key), key_row)
    scorers: dict[int, Scorer] = scoring_keys.coded_items(
        codes, marks.items, lambda ids: positions(ids, marks.items, "codes", marks.file)
    )
    scorers |= keys
    if first_code is not None and len(scorers) == len(marks.items):
        raise ValueError(
            "first_code is for scores, and every item has a key or codes. Leave it out."
        )
    kept = positions(insisted, marks.items, "keep", marks.file).tolist() if insisted else []
    doubts = Doubts(
        marks, spelling, scorers, range(len(marks.items)) if keep is True else kept, left_out
    )
    doubts.settle()
    if not any(own.used for own in doubts.values):
        raise ValueError(
            f"{marks.file} holds no answers: every cell is blank. Is it the right file?"
        )
    options, choices = _choices(marks, keys, doubts.values)
    firsts = [0 if n in scorers else first_code or 0 for n in range(len(marks.items))]
    scores, blanks = _scores(marks, doubts.values, firsts, wrong=wrong)
    doubts.settle_totals(scores)
    ids = marks.items.tolist()
    if empty := [label for label, own in zip(ids, doubts.values, strict=True) if not own.used]:
        table.notes.append(f"Nobody answered {first_few(empty)}.")
    if blanks:
        taken = "were scored 0" if wrong else "count as not given, and not as wrong"
        table.notes.append(
            f"The blanks ({blanks:,}, or {blanks / scores.size:.1%} of the cells) {taken}."
        )
    right = {ids[n]: option_name(keys[n].right) for n in sorted(keys)}
    notes = tuple(table.notes)
    return AnswerSheets(marks.items, marks.people, scores, choices, options, right, blanks, notes)


def ids_given(given: Any) -> list[Any]:
    if given is None:
        return []
    return list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]


def _answer_test(spelling: Spelling, codes: Any) -> IsAnswer:
    """Whether a text could be an answer to some item, or stand for none."""
    each = codes.values() if scoring_keys.is_by_item(codes) else [] if codes is None else [codes]
    scorers = set(map(Codes.given, each))

    @cache
    def is_answer(text: str) -> bool:
        value = spelling.value(text)
        if isnan(value) or (len(text) == 1 and text.isalpha()):
            return True
        plain = value % 1 == 0 and (abs(value) <= TOP_SCORE or abs(value) == 999)
        return plain or any(isfinite(scorer.score(text)) for scorer in scorers)

    return is_answer


def _table(
    source: Any, is_answer: IsAnswer, columns: Any, where: Any, **of_file: Any
) -> SheetTable:
    header = of_file["header"]
    named = checked_columns(columns, header)
    if sheet_layout.is_file(source):
        file = load(source, sheet=of_file["sheet"], encoding=of_file["encoding"])
        table, bare = sheet_layout.from_file(file, named, header, is_answer)
        return SheetTable(table.where(where), named, None, bare=bare)
    for name in (name for name, value in of_file.items() if value is not None):
        raise ValueError(f"{name} is for a file, not for a table or an array. Leave it out.")
    frame = sheet_layout.as_frame(source, named)
    table = sheet_layout.rows_where(sheet_layout.from_frame(frame), where)
    return SheetTable(table, named, frame, bare=not named and frame.columns.dtype.kind == "i")


def _keys(table: SheetTable, marks: Marks, key: Any) -> dict[int, Key]:
    if key is None:
        return {}
    # The key may well cover items that are left out.
    every = pd.Index([*marks.items.tolist(), *table.ignored])
    given = scoring_keys.key_given(key, every)
    if isinstance(given, list) and marks.rows is None:
        raise ValueError(
            f"{marks.file} has a row for each answer, so its items have no order. Give the key as "
            "{item: answer}, or as a file with the columns item and key."
        )
    found = scoring_keys.keyed_items(
        given,
        marks.items if isinstance(given, list) else every,
        lambda ids: positions(ids, every, "the key", marks.file),
        f"or leave out columns with ignore=[...]. They are {first_few(marks.items.tolist(), 12)}.",
    )
    keys = dict(found)
    for place in (place for place, own in found if keys[place] != own):
        raise ValueError(f"key has two answers for item {every.tolist()[place]!r}. Keep one.")
    if not found:
        raise ValueError("key holds no right answers. Leave it out if the answers are scores.")
    return {place: own for place, own in keys.items() if place < len(marks.items)}


def _with_key_row(
    table: SheetTable, marks: Marks, keys: dict[int, Key], key_row: bool | None
) -> tuple[Marks, dict[int, Key]]:
    """Takes out a row that holds the right answers, as a scanner writes one."""
    row = table.key_row
    if row is None and key_row:
        raise ValueError(
            f"No row of {marks.file} is named 'key'. Name it so, or leave out key_row."
        )
    if row is None or key_row is False:
        return marks, keys
    texts = (dict(words).get(x, "") for words, x in zip(marks.words, marks.grid[row], strict=True))
    own = {n: Key(text) for n, text in enumerate(texts) if not isnan(cells.number(text))}
    differing = [n for n in keys if n not in own or keys[n].score(own[n].right) != 1]
    name = marks.people.tolist()[row]
    if key_row is None and (differing or not keys):
        answers = {"it holds the key": {"key_row": True}, "it is a person": {"key_row": False}}
        raise Unsettled(
            marks.file, [Question(f"The row of {name!r} is named like a key.", answers)]
        )
    if differing:
        raise ValueError(
            f"{marks.file}: the row of {name!r} and key differ on "
            f"{first_few(marks.items[differing].tolist())}. Correct one, or leave out key."
        )
    table.notes.append(f"The row of {name!r} holds the key, and is not a person.")
    return without_rows(marks, np.delete(np.arange(len(marks.people)), row)), keys or own


def _choices(
    marks: Marks, keys: dict[int, Key], values: list[Values]
) -> tuple[tuple[str, ...], Ints | None]:
    if not keys:
        return (), None
    chosen = [
        {k: option_name(x) for k, x in words if not isnan(own.numbers[k])} if n in keys else {}
        for n, (words, own) in enumerate(zip(marks.words, values, strict=True))
    ]
    names = {x for own in chosen for x in own.values()} | {
        option_name(x.right) for x in keys.values()
    }
    options = sorted(
        names, key=lambda x: (cells.number(x) if isfinite(cells.number(x)) else np.inf, x)
    )
    place = {name: n for n, name in enumerate(options)}
    meanings = [{mark: place[name] for mark, name in own.items()} for own in chosen]
    return tuple(options), translated(marks.grid, meanings)


def _scores(
    marks: Marks, values: list[Values], firsts: list[int], *, wrong: bool
) -> tuple[Ints, int]:
    """The scores, which take the place of the marks in memory, and the number of blanks."""
    blank, count = _BLANK if marks.rows is None else NOT_GIVEN, 0
    meanings = [
        {mark: blank if isnan(x) else int(x) - first for mark, x in own.numbers.items()}
        for own, first in zip(values, firsts, strict=True)
    ]
    scores = translated(marks.grid, meanings, reuse=True)
    for part in chunks(*scores.shape):
        empty = scores[part] == blank
        count += int(np.count_nonzero(empty))
        if wrong or blank != NOT_GIVEN:
            scores[part][empty] = 0 if wrong else NOT_GIVEN
    return scores, count
