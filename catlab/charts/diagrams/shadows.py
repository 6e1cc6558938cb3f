"""A test under a blueprint: the items given, the items planned, and how the plan changes."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import altair as alt
import numpy as np

from catlab._support import validate
from catlab._support.text import listed
from catlab.charts.diagrams.parts import PALE, PIXELS, WIDTH, labels
from catlab.charts.layers import assemble, layer, nominal
from catlab.charts.theme import AMBER, BLUE, INK
from catlab.design.design import Design
from catlab.design.shadow import ShadowTest
from catlab.design.stopping import Stop
from catlab.engine.live import LiveTest
from catlab.items.pool import ItemPool

_MOST_ITEMS = 7  # more would not be legible on a phone
_CAPTION, _BOX, _ROW = 56, 62, 124  # in pixels
#: Each state's fill, outline and text.
_LOOKS = {
    "given": (BLUE, BLUE, "white"),
    "next": (AMBER, INK, INK),
    "planned": (PALE, BLUE, INK),
    "": ("white", "#C8C8C8", "#666666"),
}


def shadow_tests(pool: ItemPool, blueprint: Any, answers: Sequence[int]) -> alt.LayerChart:
    """Draw the shadow test before each item of one short test.

    The test selects by maximum information and estimates by EAP. Lesson 28 uses it.

    Parameters
    ----------
    pool : ItemPool
        Up to seven items, with short ids.
    blueprint : DataFrame, list of dict or ShadowTest
        The rules, as for `cl.ShadowTest`, without item sets or an order.
    answers : list of int
        The score on each item but the last, in the order in which they are given.

    Returns
    -------
    altair.LayerChart
        The diagram. Make it the last line of a cell to show it.

    Examples
    --------
    >>> pool = cl.generate_pool(6, content=["algebra", "geometry"], D=1.7, seed=1)
    >>> charts.diagrams.shadow_tests(pool, [{"each": "content", "least": 1}], [1, 0])
    alt.LayerChart(...)
    """
    validate.count("The number of items to draw", len(pool), most=_MOST_ITEMS)
    shadow, length = ShadowTest(blueprint), len(answers) + 1
    if shadow.sets or any("order" in row for row in shadow.blueprint):
        raise ValueError("The diagram cannot show item sets or an order. Leave those rows out.")
    test = LiveTest(pool, Design(content=shadow, stop=Stop(max_items=length)), seed=0)
    given, event = np.zeros(len(pool), dtype=bool), "At the start"
    boxes, captions, story = [], [], []
    for step in range(length):
        information, now = pool.information(test.estimate), pool.ids == test.item
        # The next item is held too, so that the plan is the engine's even where two plans tie.
        plan = shadow.best_test(pool, np.where(given | now, np.inf, information), length)
        planned = np.isin(np.arange(len(pool)), plan)
        states = np.select([given, now, planned], ["given", "next", "planned"], "")
        situation = f"{event}, the estimate is {test.estimate:z.2f}"
        captions.append((1, step * _ROW + 12, f"Shadow test {step + 1}", situation))
        boxes += _row(pool, states, information, step * _ROW + _CAPTION)
        ids = listed([str(item) for item in pool.ids[planned]])
        story.append(f"{situation}: the shadow test is {ids}, and item {test.item} is next.")
        if step < len(answers):
            given, event = given | now, _after(pool, now, answers[step])
            test.answer(answers[step])
    own = {name: nominal(name, scale=None) for name in ("fill", "stroke")}
    frame = {"strokeWidth": 1.5, "cornerRadius": 6, "clip": False}
    text = {"baseline": "top", "fontSize": 13, "lineBreak": "\n", "lineHeight": 18, "clip": False}
    inside = [box | {"x": (box["x"] + box["x2"]) / 2, "y": box["y"] + 6} for box in boxes]
    left = {"align": "left", "baseline": "top"}
    layers = [
        layer(boxes, "rect", frame, x2="x2", y2="y2", **own, **PIXELS),
        layer(inside, "text", text, text="text", color=nominal("ink", scale=None), **PIXELS),
        labels([(x, y, name) for x, y, name, _ in captions], PIXELS, fontWeight="bold", **left),
        labels([(x, y + 20, words) for x, y, _, words in captions], PIXELS, **left),
    ]
    title = "The plan before each item\nA box shows an item's information at the estimate"
    return assemble(layers, title, " ".join(story)).properties(
        width=WIDTH, height=(length - 1) * _ROW + _CAPTION + _BOX
    )


def _row(pool: ItemPool, states: Any, information: Any, top: int) -> list[dict[str, Any]]:
    width = WIDTH / len(pool)
    return [
        {"x": i * width + 1, "x2": (i + 1) * width - 2, "y": top, "y2": top + _BOX}
        | dict(zip(("fill", "stroke", "ink"), _LOOKS[state], strict=True))
        | {"text": f"Item {item}\n{value:.2f}\n{state}"}
        for i, (item, value, state) in enumerate(zip(pool.ids, information, states, strict=True))
    ]


def _after(pool: ItemPool, item: Any, score: int) -> str:
    if pool.model.top[item][0] > 1:
        return f"After a score of {score}"
    return "After a correct answer" if score else "After an incorrect answer"
