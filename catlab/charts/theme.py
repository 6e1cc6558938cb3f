"""How every chart looks."""

from typing import Any

import altair as alt

from catlab.charts.picture import Picture

# Okabe and Ito's palette, which people with any common colour blindness can tell apart.
BLUE, ORANGE, GREEN, PURPLE, SKY, AMBER = (
    "#0072B2", "#D55E00", "#009E73", "#CC79A7", "#56B4E9", "#E69F00"
)  # fmt: skip
INK, GREY = "#222222", "#8A8A8A"
PALETTE = [BLUE, ORANGE, GREEN, PURPLE, SKY, AMBER, INK]
DASHES = [[1, 0], [8, 4], [2, 3], [10, 3, 2, 3], [4, 4], [14, 4]]
WIDE, HALF, HEIGHT = 680, 350, 260

MEASURE_TITLES = {
    "ipui": "Mean IPUI",
    "se": "Mean standard error",
    "bias": "Bias",
    "mse": "Mean squared error",
    "length": "Mean test length",
    "accuracy": "Share of correct decisions",
    "fidelity": "Correlation with true ability",
}

_TEXT = {"labelFontSize": 14, "titleFontSize": 15, "titleFontWeight": "normal"}
_CONFIG: Any = {
    "aria": False,  # the picture as a whole has alt text
    "background": "white",
    "font": "Arial, Liberation Sans, sans-serif",
    "view": {
        "continuousWidth": WIDE,
        "discreteWidth": WIDE,
        "continuousHeight": HEIGHT,
        "stroke": None,
    },
    "title": {"fontSize": 17, "subtitleFontSize": 14, "anchor": "start", "frame": "group"},
    "axis": {**_TEXT, "gridColor": "#E8E8E8", "tickCount": 6, "labelFlush": False},
    "axisQuantitative": {"labelLimit": 0},  # measuring numbers against a limit takes time
    "header": _TEXT,
    "legend": {**_TEXT, "orient": "bottom", "labelLimit": 340, "symbolSize": 200, "offset": 10},
    "line": {"strokeWidth": 3},
    "point": {"size": 90, "filled": True, "opacity": 1},
    "text": {"fontSize": 14},
    "mark": {"color": BLUE},
    "concat": {"spacing": 30},
    "range": {"category": PALETTE},
}


def enable() -> None:
    alt.theme.register("catlab", enable=True)(lambda: {"config": _CONFIG})
    alt.renderers.register("catlab", lambda spec, **_: Picture(spec).bundle())
    alt.renderers.enable("catlab")
