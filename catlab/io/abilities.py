"""Reading a population's abilities."""

from __future__ import annotations

import re
import sys
from typing import Any

import numpy as np
import pandas as pd

from catlab._support.text import first_few
from catlab.io import cells, winsteps
from catlab.io.options import options_of
from catlab.io.questions import Question, Unsettled
from catlab.io.source import load
from catlab.io.tables import Table, find_table, heading

# Not "Min" or "Max", which are also people's names.
SUMMARIES = "(grand)?totals?|sum|mean|average|median|sd|std|minimum|maximum|count"


@options_of(load)
def read_abilities(source: Any, column: str | None = None, **options: Any) -> np.ndarray:
    """Read the abilities of a sample of examinees from a file.

    It reads the file's only column, or the column named theta, ability, estimate or measure. From a
    Winsteps person file (PFILE), it leaves out the persons who were not measured, and prints how
    many they are.

    Lesson 18 is about reading your own files.

    Parameters
    ----------
    source : str, Path, binary file or DataFrame
        The file's path, a file that was opened in binary mode, or a table.
    column : str, optional
        The name of the column that holds the abilities.
    sheet : str, optional
        The sheet to read, if the workbook has several.
    encoding : str, optional
        The encoding of a text file that is neither Unicode nor Western, such as "cp1251".

    Returns
    -------
    ndarray
        The abilities, in the order of the rows.

    Examples
    --------
    >>> pd.DataFrame({"person": ["Ann", "Bo"], "theta": [0.5, -1.2]}).to_csv("class.csv")
    >>> cl.read_abilities("class.csv").tolist()
    [0.5, -1.2]
    """
    known = "theta|θ|ability|estimate|measure|thetahat|eap|f1" if column is None else None

    def fits(name: str) -> bool:
        text = cells.folded(name)
        return bool(re.fullmatch(known, text)) if known else text == cells.folded(column)

    file = load(source, **options)
    table = winsteps.fixed_columns(file) or find_table(file, lambda row: sum(map(fits, row)))
    named = [table.column(column)] if column else list(filter(fits, table.columns)) or table.columns
    if len(table.columns) > 1 and np.isfinite(cells.numbers(list(map(heading, named)))).all():
        raise ValueError(f"{table.file} has no header. Write theta above the abilities.")
    if len(named) > 1:
        answers = {name: {"column": name} for name in named[:12]}
        raise Unsettled(table.file, [Question("Several columns could be the abilities.", answers)])
    given = table.frame[named[0]]
    if set(map(cells.folded, table.columns)) >= winsteps.MARKS:
        given = _measured(table, given)
    labels = table.frame.iloc[:, 0]  # a label that repeats, such as "Average", is a group's name
    for row, label in labels[~labels.duplicated(keep=False)].iloc[-8:].items():
        if re.fullmatch(SUMMARIES, cells.folded(label)):
            raise ValueError(
                f"{table.file}, row {row}: {label!r} is a summary, not a person. Delete the "
                "summary rows."
            )
    values, heading_value = cells.numbers(given), cells.number(named[0])
    for row in given.index[~np.isfinite(values)]:
        raise ValueError(
            f"{table.file}, row {row}: {given[row]!r} is not an ability. Mend the row."
        )
    return np.r_[heading_value, values] if np.isfinite(heading_value) else values  # no header


def _measured(table: Table, given: pd.Series) -> pd.Series:
    absent = winsteps.unmeasured(table)
    if absent.all():
        raise ValueError(f"Winsteps measured nobody in {table.file}. Check its analysis.")
    if absent.any():
        print(
            f"{table.file}: left out {absent.sum():,} of {len(given):,} persons, whom Winsteps did "
            f"not measure (row {first_few(given.index[absent].tolist())}).",
            file=sys.stderr,
        )
    return given[~absent]
