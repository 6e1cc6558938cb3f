"""Charts of how answers fit a pool."""

from __future__ import annotations

from typing import Any

import altair as alt
import numpy as np

from catlab._support import machine, validate
from catlab.calibration.fit.adaptive import refuse_adaptive
from catlab.calibration.fit.dimensions import LEVEL, Dimensionality
from catlab.calibration.fit.observed import observed_curve
from catlab.calibration.fit.sample import Sample
from catlab.charts.basic import beside
from catlab.charts.layers import ABILITY, assemble, axis, layer, series, stacked
from catlab.charts.theme import BLUE, DASHES, GREY, ORANGE
from catlab.items.arguments import is_single, listed
from catlab.items.pool import ItemPool

_MOST_ITEMS = 8
_REACH = 3.0  # SDs of the population


def item_fit(
    pool: ItemPool,
    responses: Any,
    items: Any,
    *,
    groups: int = 12,
    adaptive: bool | None = None,
    ignore_unknown: bool = False,
) -> alt.LayerChart | alt.ConcatChart:
    """Draw the share of people who got an item right, against its fitted curve.

    People are put in groups of equal size by their answers to the other items. Each group is a
    point with a 95% interval. It stands where the curve has the value that the model expects of the
    group, so the distance from the curve is observed − expected. For an item with more than two
    scores, the share is of the top score. Lesson 25 uses it.

    Parameters
    ----------
    pool : ItemPool
        All the items of the test.
    responses : table
        Person × item, or a row for each answer, as for `cl.item_fit`.
    items : id or list of ids
        The item to draw, or up to 8 items.
    groups : int
        The number of groups. There are fewer if a group would have under 10 people.
    adaptive : bool, optional
        Whether people's items depended on their answers. If so, the chart is refused. By default
        this is judged from who was given what.
    ignore_unknown : bool
        Pass over the answers to items that are not in the pool.

    Returns
    -------
    altair.LayerChart or altair.ConcatChart
        A chart for each item. Make it the last line of a cell to show it.

    Examples
    --------
    >>> answers = cl.read_responses(cl.example("sweden_mathematics_2018.csv"))
    >>> charts.item_fit(cl.calibrate(answers, "GPCM").pool, answers, "M06")
    alt.LayerChart(...)
    """
    count = validate.count("groups", groups, least=2, most=100)
    sample = Sample(pool, responses, ignore_unknown)
    places = pool.positions([items] if is_single(items) else listed(items))
    validate.count("The number of items to draw", len(places), most=_MOST_ITEMS)
    for unseen in pool.ids[places[sample.counts[places] == 0]]:
        raise ValueError(f"Nobody answered item {str(unseen)!r}. Choose another item.")
    with machine.tuned():
        refuse_adaptive(sample, adaptive, "The observed curve is not drawn")
        panels = [_one_item(sample, place, count) for place in places.tolist()]
    return panels[0] if len(panels) == 1 else beside(*panels)


def _one_item(sample: Sample, item: int, groups: int) -> alt.LayerChart:
    pool, points = sample.pool, observed_curve(sample, item, groups)
    z = np.append((points["theta"] - sample.population.mean) / sample.population.sd, 0)
    theta = sample.theta(np.linspace(min(-_REACH, z.min() - 0.2), max(_REACH, z.max() + 0.2), 61))
    curve = pool.subset(pool.ids[[item]]).probability(theta)[:, 0]
    share = "Share of the top score" if pool.model.top[item] > 1 else "Share of correct answers"
    x, names = (
        axis("theta", ABILITY, (theta[0], theta[-1])),
        ["Fitted curve", "Observed, with 95% interval"],
    )
    place = {"x": x, "color": series(names, [BLUE, ORANGE])}
    seen, y = points.assign(series=names[1]), axis("observed", share, (0, 1))
    layers = [
        layer({"theta": theta, "observed": curve, "series": names[0]}, "line", y=y, **place),
        layer(seen, "rule", {"size": 2}, y=axis("low", share, (0, 1)), y2="high", **place),
        layer(seen, "point", {"size": 55, "clip": False}, y=y, **place),
    ]
    missed = (points["expected"] < points["low"]) | (points["expected"] > points["high"])
    worst = points.iloc[(points["observed"] - points["expected"]).abs().argmax()]
    return assemble(
        layers,
        f"Item {' '.join(str(pool.ids[item]).split())}: observed and fitted\n"
        f"{sample.counts[item]:,} people, grouped by their other answers",
        f"{share} against {ABILITY}. The curve is outside {missed.sum()} of {len(points)} "
        f"intervals. The largest gap is at θ = {worst['theta']:z.1f}: {worst['observed']:.2f} "
        f"observed, and {worst['expected']:.2f} fitted.",
    )


def dimensionality(check: Dimensionality) -> alt.LayerChart:
    """Draw the eigenvalues of the residuals, beside those that one dimension would give.

    The ability that the test measures is already taken out. So with one dimension, even the first
    eigenvalue stays under the limit. Lesson 25 uses it.

    Parameters
    ----------
    check : Dimensionality
        The result of `cl.dimensionality`.

    Returns
    -------
    altair.LayerChart
        The chart. Make it the last line of a cell to show it.

    Examples
    --------
    >>> answers = cl.read_responses(cl.example("sweden_mathematics_2018.csv"))
    >>> charts.dimensionality(cl.dimensionality(cl.calibrate(answers, "GPCM").pool, answers))
    alt.LayerChart(...)
    """
    validate.kind("check", check, Dimensionality, "cl.dimensionality(pool, responses)")
    table, first = check.eigenvalues, check.eigenvalues.iloc[0]
    names = ["Observed", "One dimension: mean", f"One dimension: {1 - LEVEL:.0%} limit"]
    columns = (table[name] for name in ("observed", "simulated", "limit"))
    data = stacked(table["component"], dict(zip(names, columns, strict=True)))
    color = series(names, [ORANGE, BLUE, GREY])
    color["legend"]["symbolSize"] = 700  # long enough to show the dashes
    x = axis("x", "Component of the residuals", (0.7, len(table) + 0.3))
    place = {"x": x | {"axis": {"values": table["component"].tolist(), "format": ".0f"}}}
    place["y"] = axis("y", "Eigenvalue")
    dashes = series(names, DASHES) | {"legend": color["legend"]}
    layers = [
        layer(data, "line", color=color, strokeDash=dashes, **place),
        layer(data[data["series"] == names[0]], "point", {"color": ORANGE, "clip": False}, **place),
    ]
    return assemble(
        layers,
        f"What is left after one ability\nVerdict: {check.verdict}",
        f"Eigenvalue against component. The first is {first['observed']:.2f}, where one dimension "
        f"gives {first['simulated']:.2f}. Verdict: {check.verdict}.",
    )
