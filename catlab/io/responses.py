"""Reading answers: a row per person, a row per answer, or a live programme's log."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd

from catlab._support import validate
from catlab.io import log_order
from catlab.io.answer_file import AnswerFile
from catlab.io.answer_sheets import read_sheets
from catlab.io.options import options_of
from catlab.io.questions import Question, Unsettled
from catlab.io.scores import Coding, blank_is_wrong
from catlab.items.pool import ItemPool

_NEED_A_POOL = ("top_code", "first_item", "ignore_unknown")
_NEED_NO_POOL = ("ignore", "keep", "key_row")


@options_of(Coding, AnswerFile, read_sheets, owner="The reader")
def read_responses(source: Any, pool: ItemPool | None = None, **options: Any) -> pd.DataFrame:
    """Read recorded answers from a file, as a table of scores.

    The file may be wide: a row for each person, and a column for each item id. It may be long: a
    row for each answer, with columns such as person, item and response. A wide file with no header
    needs a column for each item, in the order of the pool. An empty cell, "NA" or "." means that
    the item was not given. Pass the result to `score`, or to `simulate` as `responses`.

    Without a pool, every column but the person's is an item. You are asked about any that seems to
    be something else, such as an age or a total, and about codes such as 9 that may mean no answer.

    Lesson 18 teaches it.

    Parameters
    ----------
    source : str, Path, binary file or DataFrame
        The file's path, a file that was opened in binary mode, or a table. Without a pool, it may
        also be an array or a list of rows.
    pool : ItemPool, optional
        The items that were answered. Leave it out if they are not calibrated yet.
    first_code : int, optional
        The code of the lowest answer: 0 or 1. Without it, codes count from 0, and you are asked
        if they seem to count from 1.
    top_code : int, optional
        The questionnaire's highest code, if the calibration merged the highest categories of some
        items. An answer that is too high for its item, up to this code, gets the item's top score.
    codes : list or dict, optional
        Scores for answers in words: `["Never", "Sometimes", "Often"]` from lowest to highest, or
        `{word: score}`. For codes that differ between items, give `{item: codes}`.
    key : dict, list, str, Path or DataFrame, optional
        The right answers: `{item: "B"}`; a list or a string such as "BAD", in the order of the pool
        or else of the columns; a file or table with the columns item and key; or the name of the
        pool's attribute that holds them. The right answer scores 1, and a wrong one 0. Items that
        have no key hold scores.
    missing : list, optional
        More codes that mean the same as an empty cell, such as `[9, "x"]`.
    unanswered : str, optional
        "wrong" scores an empty cell 0. With "skip", the default, the item was not given. In a long
        file, an item that has no row for a person was not given in either case.
    header : bool, optional
        True if the first row names the items, and False if it is a person. It is needed only if
        the file does not make this clear.
    first_item : int, optional
        For a pool with no ids of its own: 1 if the file numbers the items from 1, or 0 if from 0.
    columns : dict, optional
        The columns of the person, the item and the response, if they have unusual names. An
        example is `{"response": "mark"}`.
    where : dict, optional
        Keep only the rows with these values, such as `{"year": 2027}`.
    ignore_unknown : bool, default False
        Skip the answers to items that are not in the pool.
    sheet : str, optional
        The sheet to read, if the workbook has several.
    encoding : str, optional
        The encoding of a text file that is neither Unicode nor Western, such as "cp1251".
    ignore : list, optional
        Without a pool: the columns or items to leave out, such as `["age", "total"]`.
    keep : list or True, optional
        Without a pool: items to read as they are, though their names or scores are unusual. True
        means all of them.
    key_row : bool, optional
        Without a pool: True if the row that is named "key" holds the right answers, and False if it
        is a person.

    Returns
    -------
    DataFrame
        A row for each person, and a column for each item in the file (with a pool, of the pool).
        Scores count from 0. NaN means that the item was not given.

    Examples
    --------
    >>> pool = cl.ItemPool(b=[-1, 1], ids=["x", "y"], D=1.7)
    >>> table = pd.DataFrame({"person": ["Ann", "Bo"], "x": ["B", "C"], "y": ["A", ""]})
    >>> cl.read_responses(table, pool, key={"x": "B", "y": "A"})
              x    y
    person
    Ann     1.0  1.0
    Bo      0.0  NaN
    >>> cl.read_responses(table, key="BA", unanswered="wrong")
              x    y
    person
    Ann     1.0  1.0
    Bo      0.0  0.0
    """
    for name in _NEED_A_POOL if pool is None else _NEED_NO_POOL:
        if _is_set(options.pop(name, None), name):
            raise ValueError(
                f"{name} needs a pool. Give one, or leave {name} out."
                if pool is None
                else f"{name} is for answers with no pool. A pool says which columns are items, so "
                f"leave {name} out."
            )
    if pool is None:
        return read_sheets(source, **options).to_frame()
    blank = 0 if blank_is_wrong(options.pop("unanswered", None)) else np.nan
    file = AnswerFile(source, pool, **options)
    return file.matrix(blank) if file.long else file.wide().fillna(blank)


def _is_set(value: Any, name: str) -> bool:
    if value is False:
        return name == "key_row"
    return value is not None and np.size(value) > 0


@options_of(Coding, AnswerFile, owner="The reader")
def read_log(
    source: Any,
    pool: ItemPool,
    *,
    unanswered: str | None = None,
    day_first: bool | None = None,
    **options: Any,
) -> pd.DataFrame:
    """Read the log of real adaptive tests: each person's items and answers, in order.

    The file has a row for each answer, with columns such as person, item and response. The order
    comes from a column such as position or timestamp. If there is none, it is the order of the
    rows. Pass the result to `trace_log`.

    Lesson 18 teaches it.

    Parameters
    ----------
    source : str, Path, binary file or DataFrame
        The file's path, a file that was opened in binary mode, or a table.
    pool : ItemPool
        The items of the tests.
    unanswered : str, optional
        What to do with an item that was given and has no answer. "wrong" scores it 0, and "skip"
        leaves it out. It is required if the log has such items.
    day_first : bool, optional
        True if 01/02/2027 is in February, and False if it is in January. It is required if the
        order of the items depends on it.
    first_code, top_code : int, optional
        The codes of the lowest and the highest answer. See `read_responses`.
    codes, key, missing : list or dict, optional
        Scores for words, the right answers, and codes for no answer. See `read_responses`.
    header : bool, optional
        A log must have a header, so leave this out.
    first_item : int, optional
        For a pool with no ids of its own: 1 if the file numbers the items from 1, or 0 if from 0.
    columns : dict, optional
        The columns of the person, the item, the response and the position, if they have unusual
        names. `{"position": None}` says that the rows are in order.
    where : dict, optional
        Keep only the rows with these values, such as `{"year": 2027}`.
    ignore_unknown : bool, default False
        Skip the answers to items that are not in the pool.
    sheet : str, optional
        The sheet to read, if the workbook has several.
    encoding : str, optional
        The encoding of a text file that is neither Unicode nor Western, such as "cp1251".

    Returns
    -------
    DataFrame
        The columns `person`, `item` and `response`. Each person's rows stand together, in the
        order in which the items were given. Scores count from 0.

    Examples
    --------
    >>> pool = cl.ItemPool(b=[-1, 1], ids=["x", "y"], D=1.7)
    >>> rows = {"person": "Ann", "position": [2, 1], "item": ["x", "y"], "response": [1, 0]}
    >>> cl.read_log(pd.DataFrame(rows), pool)
      person item  response
    0    Ann    y         0
    1    Ann    x         1
    """
    blank_is_wrong(unanswered)
    validate.kind("day_first", day_first, bool | None, "True")
    file = AnswerFile(source, pool, **options)
    log = file.rows()
    repeats = log.index[log.duplicated(keep=False)]
    log = log.drop(repeats[file.table.frame.loc[repeats].duplicated()])
    file.require_once(log, "has two rows for")
    log["position"] = log_order.positions(file, log["person"], day_first)
    blank = log["response"].isna()
    if blank.any() and unanswered is None:
        cause = f"{blank.sum():,} items were given and not answered, first in row {blank.idxmax()}."
        answers = {"count them wrong": {"unanswered": "wrong"}, "skip them": {"unanswered": "skip"}}
        raise Unsettled(file.table.file, [Question(cause, answers)])
    log = log[~blank] if unanswered == "skip" else log.fillna({"response": 0})
    log = log.assign(first=log["person"].factorize()[0], item=pool.ids[log["place"].to_numpy()])
    log = log.sort_values(["first", "position"], kind="stable")
    return log[["person", "item", "response"]].astype({"response": int}).reset_index(drop=True)
