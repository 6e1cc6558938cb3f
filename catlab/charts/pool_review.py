"""Charts of a pool's audit."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import altair as alt
import numpy as np
import pandas as pd

from catlab.audit.advice import Prescription
from catlab.audit.diagnosis import Diagnosis
from catlab.audit.retirement import Retirement
from catlab.charts.basic import beside, curves
from catlab.charts.layers import Range, assemble, axis, ipui_range, layer, nominal, series
from catlab.charts.theme import BLUE, ORANGE
from catlab.items.pool import ItemPool
from catlab.items.reporting_scale import ReportingScale
from catlab.items.span import unit

_MOST_AREAS, _BIN = 30, 0.25
_ALSO_GAINED = {
    "se_near_cut": ("Standard error near a cut score\nLower is better", "Mean standard error"),
    "accuracy": ("Correct decisions\nWith Monte Carlo error", "Share at the correct level"),
    "length": ("Test length\nLower is better", "Mean number of items"),
}


def pool_map(
    pool: ItemPool,
    *,
    old: int | None = None,
    title: str = "The pool",
    x_range: Range = None,
    scale: ReportingScale | None = None,
) -> alt.LayerChart:
    """Draw how many items each content area has at each difficulty.

    Each area has a row, and each circle shows a number of items. Items outside the axis are counted
    in the outermost circles. Only the 30 largest areas are shown. Lesson 10 uses it.

    Parameters
    ----------
    pool : ItemPool
        The item pool.
    old : int, optional
        The number of existing items. The items after these are marked as new.
    title : str
        The title.
    x_range : (float, float), optional
        The ends of the difficulty axis, on the reporting scale if there is one. By default they
        follow the pool.
    scale : ReportingScale, optional
        Show the difficulties on this scale.

    Returns
    -------
    altair.LayerChart
        The chart. Make it the last line of a cell to show it.

    Examples
    --------
    >>> areas = ["algebra", "geometry"]
    >>> pool = cl.generate_pool(60, b=cl.Normal(0, 1), content=areas, D=1.7, seed=1)
    >>> charts.pool_map(pool, old=50)
    alt.LayerChart(...)
    """
    names = ["In the pool"] if old is None else ["In the pool", "New"]
    scale = scale or ReportingScale()
    b, one = scale.score(pool.b), unit(pool) * scale.sd
    low, high = x_range or np.quantile(b, [0.005, 0.995]) + one * np.array([-0.5, 0.5])
    width = _BIN * one * np.ceil((high - low) / (12 * one))
    items = pd.DataFrame(
        {
            "area": pool.areas,
            "x": (b.clip(low + width, high - width) / width).round() * width,
            "series": np.where(np.arange(len(pool)) < (old or len(pool)), names[0], "New"),
        }
    )
    counts, rows = _by_area(items.value_counts(sort=False).reset_index(), pool)
    x_title = "Difficulty b" if scale.is_theta else f"Difficulty, as a {scale.name}"
    place: dict[str, Any] = {"x": axis("x", x_title, (low, high)), "y": rows}
    if old is not None:
        place["yOffset"] = nominal("series", scale={"domain": names})
    size = axis("count", "", range=[300, 640], zero=False) | {"legend": None}
    color = series(names, [BLUE, ORANGE])
    white = {"color": "white", "fontSize": 12, "fontWeight": "bold"}
    layers = [
        layer(counts, "circle", {"opacity": 1, "clip": False}, size=size, color=color, **place),
        layer(counts, "text", white, text="count", **place),
    ]
    spans = pd.Series(b).groupby(pool.areas, sort=False).agg(["min", "max"])[:6]
    story = "; ".join(f"{area} from {a:z.1f} to {b:z.1f}" for area, a, b in spans.itertuples())
    heading = f"{title}\n{len(pool):,} items, D = {pool.D:g}. Each number counts items"
    if (b < low).any() or (b > high).any():
        heading += "\nThe circles at the ends also count the items beyond the axis"
    chart = assemble(layers, heading, f"Difficulties: {story}.")
    chart.height = counts["area"].nunique() * (30 * len(names) + 8)
    return chart


def weak_map(diagnosis: Diagnosis) -> alt.LayerChart:
    """Draw the mean IPUI of each content area at each true ability.

    A darker cell has a lower IPUI. The values are those of `diagnosis.by_area_and_ability`, so a
    cell is empty if fewer than ten items were given in it. Only the 30 largest areas are shown.
    Lesson 19 uses it.

    Parameters
    ----------
    diagnosis : Diagnosis
        The result of `diagnose`.

    Returns
    -------
    altair.LayerChart
        The chart. Make it the last line of a cell to show it.

    Examples
    --------
    >>> areas = ["algebra", "geometry"]
    >>> pool = cl.generate_pool(60, b=cl.Normal(0, 1), content=areas, D=1.7, seed=1)
    >>> design = cl.Design(stop=cl.Stop(max_items=10))
    >>> diagnosis = cl.diagnose(pool, design, cl.Normal(0, 1), examinees=300, seed=1)
    >>> charts.weak_map(diagnosis)
    alt.LayerChart(...)
    """
    run = diagnosis.run
    cells, rows = _by_area(diagnosis.by_area_and_ability, run.pool)
    across = {
        "field": "theta",
        "type": "ordinal",
        "title": _true_ability(diagnosis),
        "axis": {"labelAngle": 0, "format": ".4~g", "labelOverlap": True, "labelSeparation": 4},
    }
    shade = axis("ipui", "IPUI", (0, 1), scheme="viridis", clamp=True) | {"legend": None}
    ink = {"condition": {"test": "datum.ipui < 0.62", "value": "white"}, "value": "black"}
    figures = {"field": "ipui", "type": "quantitative", "format": ".2f"}
    # On a phone the cells are narrower than their figures, which then stand on end.
    upright = {"fontSize": 13, "angle": {"expr": "bandwidth('x') < 30 ? 270 : 0"}}
    layers = [
        layer(cells, "rect", {"stroke": "white"}, x=across, y=rows, color=shade),
        layer(cells, "text", upright, x=across, y=rows, color=ink, text=figures),
    ]
    worst = cells.iloc[cells["ipui"].argmin()]
    story = f"It is lowest, {worst['ipui']:.2f}, for {worst['area']} at ability {worst['theta']:g}."
    title = f"IPUI by content area and ability\nOptimum: {run.design.optimum}. Purple is lowest"
    chart = assemble(layers, title, story)
    chart.height = 36 * cells["area"].nunique()
    return chart


def ipui_and_se(
    diagnoses: Diagnosis | Mapping[str, Diagnosis], by: str = "ability"
) -> alt.ConcatChart:
    """Draw the mean IPUI beside the mean standard error, with a line for each pool.

    The IPUI threshold is marked. By ability, any cut scores are marked too. The report of `catlab
    audit` shows this chart, and lesson 19 is about such audits.

    Parameters
    ----------
    diagnoses : Diagnosis or dict
        One result of `diagnose`, or several by name.
    by : str
        The horizontal axis: "ability" for the true ability, or "position" for the position in the
        test.

    Returns
    -------
    altair.ConcatChart
        The charts, side by side. Make them the last line of a cell to show them.

    Examples
    --------
    >>> pool = cl.generate_pool(60, b=cl.Normal(0, 1), D=1.7, seed=1)
    >>> design = cl.Design(stop=cl.Stop(max_items=10))
    >>> diagnosis = cl.diagnose(pool, design, cl.Normal(0, 1), examinees=300, seed=1)
    >>> charts.ipui_and_se(diagnosis, by="position")
    alt.ConcatChart(...)
    """
    if by not in ("ability", "position"):
        raise ValueError(f'by must be "ability" or "position", not {by!r}.')
    found = diagnoses if isinstance(diagnoses, Mapping) else {"This pool": diagnoses}
    tables = {name: getattr(diagnosis, f"by_{by}") for name, diagnosis in found.items()}
    table = pd.concat(tables, axis=1).sort_index().swaplevel(axis=1)
    first = next(iter(found.values()))
    x_title = _true_ability(first) if by == "ability" else "Position in the test"
    cuts = {f"cut {cut:g}": cut for cut in first.cuts} if by == "ability" else None
    return beside(*_pair(table, first.run.design.optimum, f"by {by}", x_title, first.floor, cuts))


def gain(prescription: Prescription) -> alt.ConcatChart:
    """Draw the mean IPUI and the mean standard error against the number of new items.

    The items are added in the order of the item-writing plan. There are further charts for the
    standard error near a cut score, the share of correct decisions and the test length, if these
    change. Lesson 19 uses it.

    Parameters
    ----------
    prescription : Prescription
        The result of `prescribe`.

    Returns
    -------
    altair.ConcatChart
        The charts, side by side. Make them the last line of a cell to show them.

    Examples
    --------
    >>> easy = cl.generate_pool(40, b=cl.Normal(-1.5, 0.5), D=1.7, seed=1)
    >>> design = cl.Design(stop=cl.Stop(max_items=10))
    >>> plan = cl.prescribe(easy, design, cl.Normal(0, 1), items=6, examinees=300, seed=1)
    >>> charts.gain(plan)
    alt.ConcatChart(...)
    """
    table = prescription.gain
    pair = _pair(table, table.attrs["optimum"], "as items are added", "New items")
    extra = [
        curves(table.index, {name: table[name]}, title=title, x_title="New items", y_title=label)
        for name, (title, label) in _ALSO_GAINED.items()
        if name in table and table[name].nunique() > 1
    ]
    return beside(*pair, *extra)


def retirement(spared: Retirement) -> alt.ConcatChart:
    """Draw IPUI and the standard error by true ability, with and without the spare items.

    Where the two lines are close, retiring the items changes little. The report of `catlab audit`
    shows this chart, and lesson 19 is about retiring items.

    Parameters
    ----------
    spared : Retirement
        The result of `retire`.

    Returns
    -------
    altair.ConcatChart
        The charts, side by side. Make them the last line of a cell to show them.

    Examples
    --------
    >>> pool = cl.generate_pool(150, b=cl.Normal(0, 1.5), D=1.7, seed=1)
    >>> design = cl.Design(stop=cl.Stop(max_items=5))
    >>> spare = cl.retire(pool, design, cl.Normal(0, 1), loss=0.05, examinees=300, seed=1)
    >>> charts.retirement(spare)
    alt.ConcatChart(...)
    """
    table = spared.by_ability.pivot(index="theta", columns="pool")
    return beside(*_pair(table, spared.before.design.optimum, "by ability", _true_ability(spared)))


def exposure(diagnosis: Diagnosis) -> alt.LayerChart:
    """Draw the exposure rate of the items, from the most used to the least used.

    An item's exposure rate is the share of examinees who see it. If the design has an exposure cap,
    a dashed line marks it. Lesson 9 is about exposure control.

    Parameters
    ----------
    diagnosis : Diagnosis
        The result of `diagnose`.

    Returns
    -------
    altair.LayerChart
        The chart. Make it the last line of a cell to show it.

    Examples
    --------
    >>> pool = cl.generate_pool(60, b=cl.Normal(0, 1), D=1.7, seed=1)
    >>> design = cl.Design(stop=cl.Stop(max_items=10))
    >>> diagnosis = cl.diagnose(pool, design, cl.Normal(0, 1), examinees=300, seed=1)
    >>> charts.exposure(diagnosis)
    alt.LayerChart(...)
    """
    rates = np.sort(diagnosis.items["exposure"])[::-1]
    ranks = np.unique(
        np.r_[np.arange(min(len(rates), 100)), np.linspace(0, len(rates) - 1, 300).astype(int)]
    )
    return curves(
        ranks + 1,
        {"Exposure": rates[ranks]},
        title="How often each item is given",
        x_title="Items, from the most used",
        y_title="Share of examinees who see it",
        y_range=(0, 1.03),
        y_marks={"cap": diagnosis.cap} if diagnosis.cap < 1 else None,
    )


def _true_ability(result: Diagnosis | Retirement) -> str:
    return "True ability θ" if result.scale.is_theta else f"True {result.scale.name}"


def _pair(
    table: pd.DataFrame,
    optimum: object,
    by: str,
    x_title: str,
    floor: float | None = None,
    marks: Mapping[str, float] | None = None,
) -> tuple[alt.LayerChart, alt.LayerChart]:
    """Charts of the table's "ipui" and "se", each of which is a column, or one for each pool."""
    ipui, se = (pd.DataFrame(table[name]) for name in ("ipui", "se"))
    highest = np.nan_to_num(se.to_numpy(), posinf=0).max()
    return (
        curves(
            table.index,
            dict(ipui.items()),
            title=f"IPUI {by}\nHigher is better",
            x_title=x_title,
            y_title=f"Mean IPUI ({optimum})",
            y_range=None if floor is None else ipui_range(ipui),
            y_marks=None if floor is None else {"threshold": floor},
        ),
        curves(
            table.index,
            dict(se.items()),
            title=f"Standard error {by}\nLower is better",
            x_title=x_title,
            y_title="Mean standard error",
            x_marks=marks,
            y_range=None if floor is None else (0, 1.1 * highest),
        ),
    )


def _by_area(table: pd.DataFrame, pool: ItemPool) -> tuple[pd.DataFrame, dict[str, Any]]:
    """The rows of the largest areas, and a channel with a line for each."""
    sizes = pd.Series(pool.areas).value_counts(sort=False)
    shown = sizes.index[sizes.rank(ascending=False, method="first") <= _MOST_AREAS].tolist()
    title = f"The {_MOST_AREAS} largest areas" if len(sizes) > _MOST_AREAS else None
    ranked = table.assign(order=table["area"].map(dict(zip(shown, range(len(shown)), strict=True))))
    channel = nominal("area", title=title, sort={"field": "order", "op": "min"})
    return ranked.dropna(subset="order"), channel
