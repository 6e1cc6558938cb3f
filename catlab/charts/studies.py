"""Charts that set a rerun beside a published result."""

import altair as alt
import pandas as pd

from catlab.charts.basic import Range, assemble, axis, layer, series
from catlab.charts.theme import BLUE, ORANGE, SKY


def against_published(
    ours: pd.Series,
    published: pd.Series,
    *,
    title: str,
    x_title: str,
    y_title: str,
    spread: pd.Series | None = None,
    y_range: Range = None,
    log_x: bool = False,
) -> alt.LayerChart:
    """Our values as a line, the published ones as diamonds. Both are indexed by the condition.

    `spread` is shaded on either side of the line.
    """
    x = axis("x", x_title, type="log" if log_x else "linear", nice=False, padding=12)
    y = axis("y", y_title, y_range)
    names = ["This rerun", "Published"]
    color = series(names, [BLUE, ORANGE])
    shape = series(names, ["circle", "diamond"])
    line = {"x": ours.index, "y": ours.to_numpy(), "series": names[0]}
    points = {"x": published.index, "y": published.to_numpy(), "series": names[1]}
    layers = [
        layer(line, "line", x=x, y=y),
        layer(line, "point", {"size": 25}, x=x, y=y, color=color, shape=shape),
        layer(points, "point", {"size": 130}, x=x, y=y, color=color, shape=shape),
    ]
    if spread is not None:
        band = {"x": ours.index, "y": (ours - spread).to_numpy(), "top": (ours + spread).to_numpy()}
        style = {"color": SKY, "opacity": 0.3}
        layers.insert(0, layer(band, "area", style, x=x, y=y, y2={"field": "top"}))
    story = (
        f"{y_title} by {x_title}: ours runs from {ours.min():z.2f} to {ours.max():z.2f}, the "
        f"published from {published.min():z.2f} to {published.max():z.2f}."
    )
    return assemble(layers, title, story)
