"""New items like those that a pool's writers have produced so far."""

from __future__ import annotations

import difflib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from catlab._support import validate
from catlab._support.arrays import Floats
from catlab.design.content import Content
from catlab.design.design import Design
from catlab.design.finder import Finder
from catlab.io import cells
from catlab.io.writing_plans import areas_meant, read_order
from catlab.items.pool import MOST_ITEMS, ItemPool

#: A plan's own columns, which never stand for an attribute of the pool.
PLAN_COLUMNS = {
    "bank", "content", "b", "count", "priority", "a", "c", "gain", "beyond_range", "examples",
    "b_as_score",
}  # fmt: skip


def typical_items(pool: ItemPool, groups: np.ndarray | None = None) -> pd.DataFrame:
    """For each area, the commonest kind of item, with its median a, c and d, placed at b = 0."""
    frame, groups, rows = pool.to_frame(), pool.areas if groups is None else groups, {}
    models, thresholds, content = (frame[x].to_numpy() for x in ("model", "thresholds", "content"))
    kinds = np.array(
        [f"{x} {len(steps)}" if steps else "" for x, steps in zip(models, thresholds, strict=True)]
    )
    parameters = np.array([pool.a, pool.c, pool.d])
    for area in pd.unique(groups).tolist():
        items = np.flatnonzero(groups == area)
        usual = items[kinds[items] == _mode(kinds[items])]
        steps = np.median(np.array(thresholds[usual].tolist()) - pool.b[usual, None], axis=0)
        rows[area] = dict(zip("acd", np.median(parameters[:, usual], axis=1), strict=True)) | {
            "model": _mode(models[usual]),
            "thresholds": tuple((steps - steps.sum() / max(len(steps), 1)).tolist()),
            "content": content[usual[0]],
        }
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("area")


def _mode(names: np.ndarray) -> str:
    """The commonest name; in a tie, the first in the alphabet."""
    distinct, counts = np.unique(names, return_counts=True)
    return str(distinct[counts.argmax()])


def new_items(typical: pd.DataFrame, areas: Sequence[str], b: Floats, D: float) -> ItemPool:
    """An item for each area and difficulty."""
    rows = typical.loc[list(areas)].reset_index(drop=True)
    steps = [tuple(place + np.array(own)) for place, own in zip(b, rows["thresholds"], strict=True)]
    return ItemPool(
        b,
        D=D,
        a=rows["a"],
        c=rows["c"],
        d=rows["d"],
        content=None if rows["content"].isna().all() else rows["content"],
        thresholds=steps,
        models=rows["model"],
    )


def usual_attributes(pool: ItemPool, design: Design, order: pd.DataFrame) -> dict[str, list[Any]]:
    """For each line of a plan, its area's commonest value of what else the blueprint counts."""
    if order.empty:
        return {}
    usual = _commonest(pool, design, areas_meant(order["content"], pd.Index(pd.unique(pool.areas))))
    return {name: values for name, values in usual.items() if name not in PLAN_COLUMNS}


def counted_attributes(pool: ItemPool, design: Design) -> list[str]:
    """Those of the pool's attributes that the design's blueprint counts."""
    counted = set(map(Finder(pool).column, design.content_rule.counted))
    return [name for name in pool.attributes if name in counted]


def _commonest(pool: ItemPool, design: Design, areas: Any) -> dict[str, list[Any]]:
    return {
        name: pd.Series(pool.attributes[name])
        .groupby(pool.areas)
        .agg(lambda x: x.mode(dropna=False)[0])[areas]
        .tolist()
        for name in counted_attributes(pool, design)
    }


def _require_only_a_note(column: str, unstated: dict[str, Any]) -> None:
    """A plan may hold its user's notes, but nothing that is meant to shape the items."""
    if column.casefold() in ("d", "model", "thresholds"):
        raise ValueError(
            f"A plan cannot set {column!r}: new items take it from their area. Remove the column, "
            "or make the items with cl.ItemPool and add them with pool.extend."
        )
    for close in difflib.get_close_matches(column.casefold(), unstated, n=1, cutoff=0.85):
        raise ValueError(
            f"The plan's column {column!r} is not an attribute of the pool. Did you mean "
            f"{unstated[close]!r}? Give it that name, or one that is clearly different."
        )


def _stated(pool: ItemPool, order: pd.DataFrame, design: Design | None) -> pd.DataFrame:
    """The plan's columns that are attributes of the pool, under the pool's names for them."""
    names = {str(name).casefold(): name for name in pool.attributes}
    own = {x: names.get(str(x).casefold()) for x in order if x not in PLAN_COLUMNS}
    unstated = {folded: name for folded, name in names.items() if name not in own.values()}
    for column in (x for x, name in own.items() if name is None):
        _require_only_a_note(str(column), unstated)
    stated = pd.DataFrame({name: order[x] for x, name in own.items() if name is not None})
    for name in stated:  # a file's cells are text
        if not any(isinstance(x, str) for x in pool.attributes[name]):
            text = all(isinstance(x, str) for x in stated[name])
            stated[name] = cells.attribute(stated[name]) if text else stated[name]
    rule = design.content_rule if design else Content()
    for name in map(Finder(pool).column, sorted({*rule.summed, rule.set_attribute or ""} - {""})):
        if name in pool.attributes and name not in stated:
            raise ValueError(
                f"The design needs each new item's {name}, and no usual value can stand in for "
                f"it. Add a column {name!r} to the plan."
            )
    return stated


def add_items(
    pool: ItemPool, order: pd.DataFrame | str | Path, design: Design | None = None
) -> ItemPool:
    """Add the items of an item-writing plan to a pool.

    Each new item has the difficulty that the plan gives. Otherwise it is a typical item of its
    content area: it has the area's most common model, and the median a, c and d of those items. The
    pool that you pass is not changed. Lesson 19 uses it.

    Parameters
    ----------
    pool : ItemPool
        The existing items.
    order : pandas.DataFrame or path
        The plan, with the columns `content`, `b` and `count`: a table such as `prescription.order`,
        or the file order.csv of an audit. If it has a column `a` or `c`, those values replace the
        typical ones. A column named like an attribute of the pool, such as its passage, gives the
        new items' values. An item with no passage stands alone.
    design : Design, optional
        Pass it if its blueprint counts other attributes of the items. Unless the plan gives these,
        a new item gets the most common value in its area. The plan must give the item's set, and
        any attribute whose sum is limited.

    Returns
    -------
    ItemPool
        The existing items, followed by the new ones.

    Examples
    --------
    >>> pool = cl.ItemPool(b=[-1, 0], content=["algebra", "geometry"], D=1.7)
    >>> plan = pd.DataFrame({"content": ["algebra"], "b": [1.5], "count": [2]})
    >>> cl.add_items(pool, plan).b.tolist()
    [-1.0, 0.0, 1.5, 1.5]
    """
    validate.kind("pool", pool, ItemPool, "cl.read_pool('bank.csv', D=1.7)")
    order = read_order(order) if isinstance(order, str | Path) else order
    validate.kind("order", order, pd.DataFrame, "prescription.order")
    if missing := {"content", "b", "count"} - set(order.columns):
        raise ValueError(
            f"An item-writing plan has the columns content, b and count. Add {sorted(missing)}."
        )
    if "bank" in order and order["bank"].nunique() > 1:
        raise ValueError("This plan is for several banks. Keep only the rows of this pool's bank.")
    counts = [validate.count("count", n, least=0, most=MOST_ITEMS) for n in order["count"]]
    if not any(counts):
        return pool
    typical = typical_items(pool)
    areas = np.repeat(areas_meant(order["content"], typical.index), counts)
    given = [name for name in ("b", "a", "c") if name in order]
    stated = {name: validate.numbers(name, order[name]).repeat(counts) for name in given}
    added = new_items(typical, areas.tolist(), stated.pop("b"), pool.D)
    if stated:
        added = added.replace(**stated)
    ids = None
    if pool.ids.dtype.kind != "i":
        names = pd.Index([f"new {number + 1}" for number in range(len(added) + len(pool))])
        ids = names.difference(pool.ids, sort=False)[: len(added)]
    attributes = _commonest(pool, design, areas) if design and pool.attributes else {}
    for name, values in _stated(pool, order, design).items():
        attributes[str(name)] = values.repeat(counts).tolist()
    return pool.extend(added.replace(ids=ids, attributes=attributes))
