"""A multistage test's panel, and where its examinees went."""

from __future__ import annotations

from collections import Counter
from itertools import pairwise
from typing import Any

import altair as alt
import numpy as np

from catlab._support.arrays import Floats
from catlab.charts.diagrams.parts import PALE, PIXELS, WIDTH, labels
from catlab.charts.layers import assemble, layer
from catlab.charts.theme import BLUE, GREY, SKY
from catlab.design.panel import Panel
from catlab.results.run import Run

#: A module is its stage and its number there. A route leads from one module to the next.
Module = tuple[int, int]
Route = tuple[Module, Module]

MOST_MODULES, LEAST_LABELLED = 10, 0.01
# In pixels.
_MARGIN, _NARROWEST, _WIDEST, _TALL, _GAP, _THICKEST = 22, 71, 120, 62, 120, 26
_LABEL = np.array([34, 18])
_BOX = {"fill": PALE, "stroke": BLUE, "strokeWidth": 1.5, "cornerRadius": 8, "clip": False}
#: Where a label may stand along its line, from the most wanted place to the least.
_PLACES = np.array([0.5, 0.34, 0.66, 0.25, 0.75, 0.14, 0.86])


def panel_diagram(panel_or_run: Panel | Run, title: str | None = None) -> alt.LayerChart:
    """Draw a multistage test's panel, with its stages from top to bottom.

    Each box is a module, and the first of a stage is on the left. For a run, the diagram shows the
    share of all examinees in each module and on each route. A thicker line is a larger share, and
    a route that nobody took has no line. A route has a label if its share is at least 1% and there
    is room; `run.paths` has all the numbers. Lesson 27 uses it.

    Parameters
    ----------
    panel_or_run : Panel or Run
        A panel with at most 10 modules in a stage, or a run of a `Multistage` test with one.
    title : str, optional
        The title. Text after a line break becomes the subtitle.

    Returns
    -------
    altair.LayerChart
        The diagram. Make it the last line of a cell to show it.

    Examples
    --------
    >>> pool = cl.ItemPool(b=[0, -1, 1], ids=["start", "easy", "hard"], D=1.7)
    >>> panel = cl.Panel([[["start"]], [["easy"], ["hard"]]])
    >>> design = cl.Design(select=cl.Multistage(panel), stop=cl.Stop(max_items=2))
    >>> charts.panel_diagram(cl.simulate(pool, design, [-1, 0, 1], seed=1))
    alt.LayerChart(...)
    """
    panel, shares, routes = _use_of(panel_or_run)
    if max(panel.shape) > MOST_MODULES:
        raise ValueError(
            f"A diagram has room for {MOST_MODULES} modules in a stage, not {max(panel.shape)}. "
            "Use the tables panel.to_frame(), run.modules and run.paths."
        )
    width = max(WIDTH, _MARGIN + _NARROWEST * max(panel.shape))
    pitch = min((width - _MARGIN) / max(panel.shape), _WIDEST)
    sizes = {
        (stage, number): f"{len(items)} item{'s' * (len(items) > 1)}"
        for stage, modules in enumerate(panel.stages, 1)
        for number, items in enumerate(modules, 1)
    }
    centres = {
        (stage, number): np.array([
            (width + _MARGIN) / 2 + pitch * (number - (panel.shape[stage - 1] + 1) / 2),
            _TALL / 2 + (stage - 1) * (_TALL + _GAP),
        ])
        for stage, number in sizes
    }  # fmt: skip
    layers = [*_routes(routes, centres), *_modules(sizes, shares, centres, pitch - 5)]

    heading = f"Panel of {'-'.join(map(str, panel.shape))} modules\nRouted by {panel.routing}"
    notes = ["Percentages are shares of all examinees"] * bool(shares)
    if any(share < 1 - 1e-9 for share in _totals(shares)):
        notes.append("Some tests ended before the last stage")
    text = "\n".join([heading if title is None else title, *notes])
    height = len(panel.shape) * (_TALL + _GAP) - _GAP
    chart = assemble(layers, text, _story(sizes, shares, routes))
    return chart.properties(width=width, height=height)


def _use_of(source: Panel | Run) -> tuple[Panel, dict[Module, float], dict[Route, float]]:
    """The panel, and the share in each module and on each route. A panel alone has no shares."""
    if isinstance(source, Panel):
        return source, {}, dict.fromkeys(_open_routes(source), 0.0)
    if not isinstance(source, Run):
        raise ValueError(
            "panel_diagram draws a cl.Panel, or the run of a multistage test from cl.simulate, "
            f"not {repr(source)[:60]}."
        )
    paths, counts = source.paths, Counter[Route]()
    for path, examinees in zip(paths["path"], paths["examinees"], strict=True):
        for route in pairwise(enumerate(map(int, path.split("-")), 1)):
            counts[route] += examinees
    shares: Any = source.modules.set_index(["stage", "module"])["share"].to_dict()
    routes = {route: counts[route] / paths["examinees"].sum() for route in sorted(counts)}
    fixed: Any = source.design.select.preassembled
    return fixed.panel, shares, routes


def _open_routes(panel: Panel) -> list[Route]:
    """Every route, except those to a module that lies between two equal cut points."""
    routes = []
    for stage, shape in enumerate(pairwise(panel.shape), 2):
        is_open = np.ones(shape, dtype=bool)
        if panel.cuts is not None:
            is_open[:, 1:-1] = np.diff(panel.cuts_into(stage)) > 0
        pairs = (np.argwhere(is_open) + 1).tolist()
        routes += [((stage - 1, start), (stage, end)) for start, end in pairs]
    return routes


def _modules(
    sizes: dict[Module, str],
    shares: dict[Module, float],
    centres: dict[Module, Floats],
    wide: float,
) -> list[alt.Chart]:
    boxes, names, lengths, used, stages = [], [], [], [], {}
    for module, (x, y) in centres.items():
        boxes.append(
            {"x": x - wide / 2, "x2": x + wide / 2, "y": y - _TALL / 2, "y2": y + _TALL / 2}
        )
        top = y - (18 if shares else 9)
        names.append((x, top, f"Module {module[1]}"))
        lengths.append((x, top + 17, sizes[module]))
        used += [(x, top + 37, _percent(shares[module]))] if shares else []
        stages[module[0]] = (8, y, f"Stage {module[0]}")
    return [
        layer(boxes, "rect", _BOX, x2="x2", y2="y2", **PIXELS),
        labels(names + lengths, PIXELS, fontSize=14),
        labels(used, PIXELS, fontSize=16, fontWeight="bold"),
        labels(list(stages.values()), PIXELS, angle=270, fontWeight="bold"),
    ]


def _routes(routes: dict[Route, float], centres: dict[Module, Floats]) -> list[alt.Chart]:
    down = np.array([0, _TALL / 2])
    ends = {
        route: np.array([centres[route[0]] + down, centres[route[1]] - down]) for route in routes
    }
    lines = [
        dict(zip(("x", "y", "x2", "y2"), ends[route].ravel(), strict=True))
        | {"thickness": max(_THICKEST * share, 1 if share else 1.5)}
        for route, share in routes.items()
    ]
    spots = _label_spots(routes, ends)
    corners = [[*(spot - _LABEL / 2), *(spot + _LABEL / 2)] for spot in spots.values()]
    plates = [dict(zip(("x", "y", "x2", "y2"), corner, strict=True)) for corner in corners]
    thickness = {"field": "thickness", "type": "quantitative", "scale": None}
    stroke = {"color": SKY if any(routes.values()) else GREY, "strokeCap": "round"}
    plate = {"fill": "white", "stroke": BLUE, "strokeWidth": 0.5, "cornerRadius": 4}
    texts = [(x, y + 1, _percent(routes[route])) for route, (x, y) in spots.items()]
    return [
        layer(lines, "rule", stroke, x2="x2", y2="y2", strokeWidth=thickness, **PIXELS),
        layer(plates, "rect", plate, x2="x2", y2="y2", **PIXELS),
        labels(texts, PIXELS, fontSize=14),
    ]


def _label_spots(routes: dict[Route, float], ends: dict[Route, Floats]) -> dict[Route, Floats]:
    """The largest shares choose first. A label covers no other, and as few lines as it can."""
    spots: dict[Route, Floats] = {}
    labelled = [route for route in routes if routes[route] >= LEAST_LABELLED]
    along = {x: ends[x][0] + _PLACES[:, None] * (ends[x][1] - ends[x][0]) for x in labelled}
    for route in sorted(labelled, key=lambda route: -routes[route]):
        own = along[route]
        beside = [along[other] for other in labelled if other[0][0] == route[0][0]]
        covered = np.clip(_LABEL[0] / 2 + 3 - np.abs(np.array(beside) - own)[..., 0], 0, None)
        for spot in own[np.argsort(covered.sum(axis=0).round(), kind="stable")]:
            if all((np.abs(spot - taken) > _LABEL).any() for taken in spots.values()):
                spots[route] = spot
                break
    return spots


def _totals(shares: dict[Module, float]) -> list[float]:
    stages = {stage for stage, _ in shares}
    return [sum(x for module, x in shares.items() if module[0] == stage) for stage in stages]


def _percent(share: float) -> str:
    """Rounding must not turn a few examinees into none, or most into all."""
    return "<1%" if 0 < share < 0.01 else ">99%" if 0.99 < share < 1 else f"{share:.0%}"


def _story(
    sizes: dict[Module, str], shares: dict[Module, float], routes: dict[Route, float]
) -> str:
    sentences = []
    for module, size in sizes.items():
        onward = [
            f"module {end[1]}" + f" ({_percent(share)})" * bool(shares)
            for (start, end), share in routes.items()
            if start == module
        ]
        use = f", {_percent(shares[module])} of examinees" if shares else ""
        then = f", then {' or '.join(onward)}" * bool(onward)
        sentences.append(f"Stage {module[0]}, module {module[1]}: {size}{use}{then}.")
    return " ".join(sentences)
