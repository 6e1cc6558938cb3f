"""The axes, layers and frame from which every chart is built."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import altair as alt
import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from catlab.charts.theme import GREY, SKY

ABILITY = "Ability θ"
Range = Sequence[float] | None
_NEVER_CUT = 23  # so many of the widest letters fit in a legend
# Left alone, a log axis rules every digit and labels whichever happen to fit.
_LOG_TICKS = [digit * 10.0**power for power in range(-6, 8) for digit in (1, 2, 5)]


def axis(field: str, title: str, limits: Range = None, **scale: Any) -> dict[str, Any]:
    """A quantitative channel. Plain dictionaries keep a redraw quick."""
    scale = {"zero": False} | scale
    if limits is not None:
        scale |= {"domain": [float(end) for end in limits], "nice": False}
    channel = {"field": field, "type": "quantitative", "title": title, "scale": scale}
    if scale.get("type") == "log":
        channel["axis"] = {"values": _LOG_TICKS, "format": ",~r", "tickCount": len(_LOG_TICKS)}
    return channel


def ipui_range(values: Any) -> tuple[float, float]:
    """From 0 to 1, or further under an optimum that items can beat."""
    return 0, 1.02 * np.fmax.reduce(np.asarray(values, dtype=float), axis=None, initial=1)


def nominal(field: str, **settings: Any) -> dict[str, Any]:
    return {"field": field, "type": "nominal", **settings}


def names_axis(field: str, title: str, names: Iterable[Any]) -> dict[str, Any]:
    """A channel of named places, in their given order."""
    order = list(dict.fromkeys(map(str, names)))
    return nominal(field, title=title, sort=order, axis={"labelAngle": -35})


def series(names: Sequence[Any], looks: Sequence[Any], field: str = "series") -> dict[str, Any]:
    """A channel that gives each name its look, in order. One name alone needs no legend."""
    scale = {
        "domain": [str(name) for name in names],
        "range": [looks[i % len(looks)] for i in range(len(names))],
    }
    # As many to a row as fit under a half-width chart.
    columns = max(1, 46 // (max(len(str(name)) for name in names) + 5))
    fits = sum(len(str(name)) + 5 for name in names) <= 54
    legend = {"title": None, "columns": 0 if fits else columns} if len(names) > 1 else None
    if legend and max(map(len, scale["domain"])) <= _NEVER_CUT:
        legend["labelLimit"] = 0  # which spares measuring them
    return nominal(field, scale=scale, legend=legend)


def layer(
    data: Any, mark: str, style: Mapping[str, Any] | None = None, **channels: Any
) -> alt.Chart:
    """One layer. `data` is a DataFrame or its columns; a channel may be just a column's name."""
    channels = {name: {"field": x} if isinstance(x, str) else x for name, x in channels.items()}
    rows = pd.DataFrame(data).replace([np.inf, -np.inf], np.nan)
    values = rows.astype(object).where(rows.notna(), None).to_dict("records")
    look: Any = {"type": mark, "clip": True, **(style or {})}
    return alt.Chart({"values": values}, mark=look, encoding=alt.FacetedEncoding(**channels))


def guides(direction: str, marks: Mapping[str, float] | None) -> list[alt.Chart]:
    """Labelled reference lines, at positions on the "x" or the "y" axis."""
    layers, ordered = [], sorted((marks or {}).items(), key=lambda mark: mark[1])
    at: dict[str, Any] = {direction: {"field": "at", "type": "quantitative"}}
    for row, (label, place) in enumerate(ordered):
        if direction == "x":
            # The first of several is labelled on its left, clear of the other lines.
            left = row == 0 and len(ordered) > 1
            style = {"align": "right", "dx": -5} if left else {"align": "left", "dx": 5}
            other: dict[str, Any] = {"y": {"value": 10 + 17 * max(row - 1, 0)}}
        else:
            style, other = {"align": "right", "dy": -9}, {"x": {"value": "width"}}
        data, ink = {"at": [place], "label": [label]}, {"color": "#444444", "clip": False}
        layers.append(layer(data, "rule", {"color": GREY, "strokeDash": [5, 4], "size": 2}, **at))
        layers.append(layer(data, "text", ink | style, text="label", **at, **other))
    return layers


def shaded(at: ArrayLike, low: ArrayLike, high: ArrayLike, **channels: Any) -> alt.Chart:
    """A band from `low` to `high`."""
    data = {"x": np.asarray(at), "y": np.asarray(low), "top": np.asarray(high)}
    return layer(data, "area", {"color": SKY, "opacity": 0.28}, y2="top", **channels)


def assemble(layers: Sequence[alt.Chart], title: str, description: str) -> alt.LayerChart:
    return alt.LayerChart(layer=layers, **titled(title, description))


def titled(title: str, description: str, **style: Any) -> dict[str, Any]:
    """`description` is the alt text. A line break in `title` starts the subtitle."""
    heading, *subtitle = title.split("\n")
    titles = {"text": heading} | ({"subtitle": subtitle} if subtitle else {}) | style
    return {"title": titles, "description": f"{heading}. {description}"}


def stacked(x: ArrayLike, lines: Mapping[Any, ArrayLike]) -> pd.DataFrame:
    return pd.concat(
        pd.DataFrame({"x": np.asarray(x), "y": np.asarray(y), "series": str(name)})
        for name, y in lines.items()
    )
