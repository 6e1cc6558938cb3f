"""Charts that show where a pool is weak (Figures 5.30 to 5.37 of Gönülateş, 2015)."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import altair as alt
import numpy as np
import pandas as pd

from catlab._support import validate
from catlab.charts.basic import curves, histograms
from catlab.charts.layers import Range, assemble, axis, guides, ipui_range, layer, series
from catlab.charts.theme import BLUE, INK, MEASURE_TITLES, SKY
from catlab.items.pool import ItemPool
from catlab.results import outcomes
from catlab.results.run import Run
from catlab.studies.results import Results

_TRUE_ABILITY, _INTERIM = "True ability θ", "Estimate before the item"
_BIN = 0.25


def pool_by_area(
    pool: ItemPool, *, title: str = "The pool", x_range: Range = None
) -> alt.LayerChart:
    """Draw a histogram of the item difficulties in each content area.

    The histograms lie on top of each other, so `pool_map` is easier to read when there are many
    areas. Lesson 10 is about finding the difficulties that an area lacks.

    Parameters
    ----------
    pool : ItemPool
        The item pool.
    title : str
        The title.
    x_range : (float, float), optional
        The ends of the horizontal axis. By default they follow the data.

    Returns
    -------
    altair.LayerChart
        The chart. Make it the last line of a cell to show it.

    Examples
    --------
    >>> areas = ["algebra", "geometry"]
    >>> pool = cl.generate_pool(60, b=cl.Normal(0, 1), content=areas, D=1.7, seed=1)
    >>> charts.pool_by_area(pool)
    alt.LayerChart(...)
    """
    samples = dict(list(pd.Series(pool.b).groupby(pool.areas, sort=False)))
    heading = f"{title}\n{len(pool):,} items, D = {pool.D:g}"
    return histograms(samples, title=heading, x_title="Difficulty b", x_range=x_range, counts=True)


def by_ability(
    source: Results | Mapping[str, Run] | Run,
    measure: str = "ipui",
    *,
    title: str | None = None,
    x_title: str = _TRUE_ABILITY,
    x_range: Range = None,
    y_range: Range = None,
) -> alt.LayerChart:
    """Draw a measure against true ability, with a line for each run or condition.

    Each point describes the examinees of one true ability, or of one ability group in a study. If
    there are many different true abilities in a run, they are rounded to the nearest 0.5. Lesson 10
    uses it.

    Parameters
    ----------
    source : Run, dict or Results
        One run, several runs by name, or the results of a study. The true abilities must be known.
    measure : str
        "ipui", "se", "bias", "mse" or "length". With a cut score there is also "accuracy", and in a
        study with ability groups there is "fidelity".
    title : str, optional
        The title. By default it names the measure.
    x_title : str
        The label of the horizontal axis.
    x_range : (float, float), optional
        Show only the abilities in this range. It cannot be used for a study with ability groups.
    y_range : (float, float), optional
        The ends of the vertical axis. By default they follow the data.

    Returns
    -------
    altair.LayerChart
        The chart. Make it the last line of a cell to show it.

    Examples
    --------
    >>> pool = cl.generate_pool(60, b=cl.Normal(0, 1), D=1.7, seed=1)
    >>> design = cl.Design(stop=cl.Stop(max_items=10))
    >>> run = cl.simulate(pool, design, np.repeat([-2, -1, 0, 1, 2], 40), seed=1)
    >>> charts.by_ability(run, "se")
    alt.LayerChart(...)
    """
    if measure not in MEASURE_TITLES:
        raise ValueError(
            f"There is no measure {measure!r}. {validate.suggestion(measure, MEASURE_TITLES)}"
        )
    if isinstance(source, Results):
        table, optimum = source.curves(measure), source.optimum
    else:
        runs = source if isinstance(source, Mapping) else {"This run": source}
        table = pd.DataFrame({name: _mean_by_ability(run, measure) for name, run in runs.items()})
        optimum = " or ".join(dict.fromkeys(str(run.design.optimum) for run in runs.values()))
    if x_range is not None:
        if table.index.name == "group":
            raise ValueError("x_range needs a list of abilities, and this study has groups.")
        table = table.loc[x_range[0] : x_range[1]]
    return curves(
        table.index,
        dict(table.items()),
        title=title or f"{MEASURE_TITLES[measure]} by ability",
        x_title=x_title,
        y_title=MEASURE_TITLES[measure] + (f" ({optimum})" if measure == "ipui" else ""),
        y_range=y_range,
    )


def ipui_spread(
    source: Run | pd.DataFrame,
    *,
    title: str = "IPUI of each examinee",
    x_title: str = _TRUE_ABILITY,
    floor: float | None = None,
) -> alt.LayerChart:
    """Draw the median and the spread of the examinees' IPUI at each true ability.

    The darker area runs from the 25th to the 75th percentile, and the lighter area from the 10th to
    the 90th. If there are many different true abilities in a run, they are rounded to the nearest
    0.5. Lesson 10 uses it.

    Parameters
    ----------
    source : Run or pandas.DataFrame
        A run with true abilities, or the table from `results.profile()` of a study.
    title : str
        The title. Text after a line break becomes the subtitle.
    x_title : str
        The label of the horizontal axis.
    floor : float, optional
        An IPUI threshold, which is drawn as a horizontal line.

    Returns
    -------
    altair.LayerChart
        The chart. Make it the last line of a cell to show it.

    Examples
    --------
    >>> pool = cl.generate_pool(60, b=cl.Normal(0, 1), D=1.7, seed=1)
    >>> design = cl.Design(stop=cl.Stop(max_items=10))
    >>> run = cl.simulate(pool, design, np.repeat([-2, -1, 0, 1, 2], 40), seed=1)
    >>> charts.ipui_spread(run, floor=0.7)
    alt.LayerChart(...)
    """
    table = _by_ability(source) if isinstance(source, Run) else source
    optimum = (source.scale if isinstance(source, Run) else source.attrs).get("optimum", "as given")
    x = axis("x", x_title, table.index[[0, -1]].tolist())
    y = axis("y", f"IPUI ({optimum})", ipui_range(table["ipui_p90"]))
    color = series(["Median", "Middle half", "Middle 80%"], [BLUE, SKY, "#CFE8F7"])

    def band(name: str, low: str, high: str) -> alt.Chart:
        data = {"x": table.index, "y": table[low].to_numpy(), "top": table[high].to_numpy()}
        return layer(data | {"series": name}, "area", x=x, y=y, y2="top", color=color)

    median = {"x": table.index, "y": table["ipui_p50"].to_numpy(), "series": "Median"}
    layers = [
        band("Middle 80%", "ipui_p10", "ipui_p90"),
        band("Middle half", "ipui_p25", "ipui_p75"),
        layer(median, "line", x=x, y=y, color=color),
        *guides("y", None if floor is None else {"IPUI threshold": floor}),
    ]
    worst = table["ipui_p50"].idxmin()
    story = f"The median is lowest at ability {worst:z.1f}: {table['ipui_p50'].min():.2f}."
    return assemble(layers, title, story)


def ipui_by_position(
    run: Run,
    abilities: Sequence[float] = (-2, 0, 2),
    *,
    title: str = "IPUI by position in the test",
) -> alt.LayerChart:
    """Draw the mean IPUI at each position in the test, for a few true abilities.

    A line that falls along the test means that the suitable items have been used up. If there are
    many different true abilities in a run, they are rounded to the nearest 0.5. Lesson 10 uses it.

    Parameters
    ----------
    run : Run
        The result of `simulate`, with true abilities.
    abilities : list of float
        A line is drawn for each, from the examinees with the nearest true ability.
    title : str
        The title. Text after a line break becomes the subtitle.

    Returns
    -------
    altair.LayerChart
        The chart. Make it the last line of a cell to show it.

    Examples
    --------
    >>> pool = cl.generate_pool(60, b=cl.Normal(0, 1), D=1.7, seed=1)
    >>> design = cl.Design(stop=cl.Stop(max_items=10))
    >>> run = cl.simulate(pool, design, np.repeat([-2, -1, 0, 1, 2], 40), seed=1)
    >>> charts.ipui_by_position(run, abilities=[0, 2])
    alt.LayerChart(...)
    """
    steps, level = run.steps, _levels(run)
    lines = {}
    for ability in abilities:
        nearest = level[np.abs(level - ability).argmin()]
        theirs = steps[(level == nearest)[steps["examinee"]]]
        lines[f"θ = {nearest:z.3g}"] = theirs.groupby("position")["ipui"].mean()
    return _item_ipui(pd.DataFrame(lines), run, title, "Position in the test")


def ipui_by_estimate(run: Run, *, title: str = "IPUI by estimate and area") -> alt.LayerChart:
    """Draw the mean IPUI of each content area against the current estimate.

    Each item that was given counts at the estimate at which it was selected, rounded to the nearest
    0.25. A low part of a line shows where that area has no items of suitable difficulty. Lesson 10
    uses it.

    Parameters
    ----------
    run : Run
        The result of `simulate`.
    title : str
        The title. Text after a line break becomes the subtitle.

    Returns
    -------
    altair.LayerChart
        The chart. Make it the last line of a cell to show it.

    Examples
    --------
    >>> areas = ["algebra", "geometry"]
    >>> pool = cl.generate_pool(60, b=cl.Normal(0, 1), content=areas, D=1.7, seed=1)
    >>> design = cl.Design(stop=cl.Stop(max_items=10))
    >>> run = cl.simulate(pool, design, np.repeat([-2, -1, 0, 1, 2], 40), seed=1)
    >>> charts.ipui_by_estimate(run)
    alt.LayerChart(...)
    """
    steps = _binned_steps(run)
    table = steps.pivot_table("ipui", "x", "area", observed=True)
    areas = [area for area in dict.fromkeys(run.pool.areas) if area in table]
    return _item_ipui(table[areas], run, title, _INTERIM)


def difficulty_by_estimate(
    run: Run, *, title: str = "Estimate and difficulty given"
) -> alt.LayerChart:
    """Draw the difficulty of the items given against the estimate at which they were selected.

    Both are rounded to the nearest 0.25. The colour of a square is the mean IPUI of its items. On
    the dashed diagonal, the difficulty equals the estimate. Lesson 10 uses it.

    Parameters
    ----------
    run : Run
        The result of `simulate`.
    title : str
        The title. Text after a line break becomes the subtitle.

    Returns
    -------
    altair.LayerChart
        The chart. Make it the last line of a cell to show it.

    Examples
    --------
    >>> pool = cl.generate_pool(60, b=cl.Normal(0, 1), D=1.7, seed=1)
    >>> design = cl.Design(stop=cl.Stop(max_items=10))
    >>> run = cl.simulate(pool, design, np.repeat([-2, -1, 0, 1, 2], 40), seed=1)
    >>> charts.difficulty_by_estimate(run)
    alt.LayerChart(...)
    """
    cells = _binned_steps(run).groupby(["x", "y"], as_index=False)["ipui"].mean()
    ends = [min(cells["x"].min(), cells["y"].min()), max(cells["x"].max(), cells["y"].max())]
    limits = ends[0] - _BIN, ends[1] + _BIN
    x, y = axis("x", _INTERIM, limits), axis("y", "Difficulty of the item given", limits)
    shade = axis(
        "ipui",
        f"Item efficiency ({run.design.optimum})",
        ipui_range(cells["ipui"]),
        scheme="viridis",
    ) | {"legend": {"titleLimit": 340}}
    squares = cells.assign(x=cells["x"] - _BIN / 2, y=cells["y"] - _BIN / 2)
    squares = squares.assign(x2=squares["x"] + _BIN, y2=squares["y"] + _BIN)
    dashed = {"color": INK, "size": 1.5, "strokeDash": [5, 4]}
    layers = [
        layer(squares, "rect", x=x, y=y, x2="x2", y2="y2", color=shade),
        layer({"x": limits, "y": limits}, "line", dashed, x=x, y=y),
    ]
    story = (
        f"Estimates ran from {cells['x'].min():z.1f} to {cells['x'].max():z.1f}, and the items "
        f"given from {cells['y'].min():z.1f} to {cells['y'].max():z.1f}."
    )
    return assemble(layers, title, story)


def _item_ipui(table: pd.DataFrame, run: Run, title: str, x_title: str) -> alt.LayerChart:
    lines, y_title = dict(table.items()), f"Item efficiency ({run.design.optimum})"
    return curves(
        table.index, lines, title=title, x_title=x_title, y_title=y_title, y_range=ipui_range(table)
    )


def _binned_steps(run: Run) -> pd.DataFrame:
    steps, items = run.steps, run.item_positions
    places = {"x": steps["estimate_before"].to_numpy(), "y": run.pool.b[items]}
    binned = {name: (values / _BIN).round() * _BIN for name, values in places.items()}
    area = pd.Categorical(run.pool.areas).take(items)
    return pd.DataFrame({**binned, "area": area, "ipui": steps["ipui"]})


def _levels(run: Run) -> np.ndarray:
    """Each examinee's true ability; to the nearest half unless there are few different ones."""
    theta = run.examinees["theta"].to_numpy()
    if np.isnan(theta).any():
        raise ValueError("This chart needs true abilities. Pass theta along with the responses.")
    return theta if len(pd.unique(theta)) <= min(200, len(theta) / 2) else (2 * theta).round() / 2


def _mean_by_ability(run: Run, measure: str) -> pd.Series:
    values = outcomes.per_examinee(run.examinees, run.design.stop.cuts)
    if measure not in values:
        needs = "a design with a cut score" if measure == "accuracy" else "a study with groups"
        raise ValueError(f"{measure!r} needs {needs}. This run has {', '.join(values.columns)}.")
    return values[measure].groupby(_levels(run)).mean().rename_axis("theta")


def _by_ability(run: Run) -> pd.DataFrame:
    return outcomes.by_ability(
        run.examinees, run.design.stop.cuts, pd.Series(_levels(run), name="theta")
    )
