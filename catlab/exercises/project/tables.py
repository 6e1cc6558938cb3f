"""The tables of a case: the plan that a student types, and those that describe a run."""

from collections.abc import Mapping
from numbers import Real
from typing import Any

import pandas as pd

from catlab.exercises.project.brief import REQUIREMENTS, Brief
from catlab.results.run import Run


def order_table(rows: Any, brief: Brief) -> pd.DataFrame:
    example = f'["{next(iter(brief.shares))}", 0.5, 4]'
    if not isinstance(rows, list | tuple):
        raise ValueError(
            f"rows must be a list of rows, such as [{example}], not a {type(rows).__name__}."
        )
    for number, row in enumerate(rows, 1):
        if fault := _fault(row):
            raise ValueError(
                f"Row {number} is {row!r}. {fault} A row has an area, a difficulty and a number of "
                f"items, such as {example}."
            )
    return pd.DataFrame(list(rows), columns=["content", "b", "count"])


def _fault(row: Any) -> str | None:
    if not isinstance(row, list | tuple):
        return "Put each row in its own square brackets, inside those of rows."
    if len(row) > 3:
        return f"It has {len(row)} values. Did you write a decimal comma? Write 0.5, not 0,5."
    if len(row) < 3:
        return "A value or a comma is missing."
    if not isinstance(row[0], str):
        return "The area must come first, in quotation marks."
    if not all(isinstance(x, Real) for x in row[1:]):
        return "The last two values must be numbers, without quotation marks."
    return None


def beside_limits(runs: Mapping[str, Run], brief: Brief) -> pd.DataFrame:
    columns = [brief.limits.rename("Limit"), *(brief.measure(x).rename(n) for n, x in runs.items())]
    return pd.concat(columns, axis=1).loc[list(REQUIREMENTS)].rename(index=REQUIREMENTS)


def area_table(run: Run, brief: Brief) -> pd.DataFrame:
    pool = run.pool
    items = pd.DataFrame({"a": pool.a, "exposure": run.items["exposure"].to_numpy()})
    near = items["a"].where(brief.near_cut(pool.b)).groupby(pool.areas)
    table = {
        "Items": near.size(),
        "Items near the cut": near.count(),
        "Their mean a": near.mean(),
        "Highest exposure": items["exposure"].groupby(pool.areas).max(),
        "IPUI": run.steps["ipui"].groupby(pool.areas[run.item_positions]).mean(),
    }
    return pd.DataFrame(table)
