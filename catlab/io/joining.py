"""A second table about a bank's items, matched to it by id."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import pandas as pd

from catlab._support.text import first_few
from catlab.io import tables
from catlab.io.columns import label_roles, stated_roles
from catlab.io.names import recognizer
from catlab.io.source import load
from catlab.io.tables import Table
from catlab.items.pool import MOST_ITEMS

MOST_ROWS = 5 * MOST_ITEMS  # an item may be repeated, once for each form that it is on


def with_attributes(table: Table, source: Any, named: Mapping[str, Any]) -> Table:
    other = tables.find_table(
        load(source, most_rows=MOST_ROWS), recognizer({"item": named.get("item")})
    )
    own, theirs = (id_column(t, named.get("item")) for t in (table, other))
    extra = other.frame.loc[matching_rows(table, own, other, theirs)].drop(columns=theirs)
    extra = extra.set_axis(table.frame.index).rename(
        columns=lambda name: f"{name} (attributes)" if name in table.frame else name
    )
    return replace(table, frame=table.frame.join(extra))


def id_column(table: Table, name: Any) -> str | None:
    """The column of ids: the one with this `name`, if the user gave one."""
    return label_roles(table, stated_roles(table, {"item": name} if name else {})).get("item")


def matching_rows(table: Table, own: str | None, other: Table, theirs: str | None) -> pd.Index:
    """The row of `other` for each row of `table`. `own` and `theirs` are their columns of ids."""
    if own is None or theirs is None:
        raise ValueError(f"{table.file} and {other.file} each need a column of ids to be joined.")
    ids = other.frame.drop_duplicates()[theirs]
    for twice in ids[ids.duplicated()]:
        raise ValueError(f"{other.file} has two different rows for item {twice!r}. Keep one.")
    places = pd.Index(ids).get_indexer(pd.Index(table.frame[own]))
    if lacking := table.frame[own][places < 0].tolist():
        raise ValueError(f"{other.file} has no row for {first_few(lacking)}. Add them.")
    return ids.index[places]
