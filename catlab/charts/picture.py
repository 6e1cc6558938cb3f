"""A chart drawn in the kernel, so that the browser has nothing to load."""

import base64
import copy
import functools
import io
import json
import textwrap
from collections.abc import Iterator
from typing import Any

import vl_convert
from PIL import Image

from catlab._support import static
from catlab._support.pages import render

Spec = dict[str, Any]
_IMAGE = (
    '<img src="data:image/svg+xml;base64,{{ svg }}" alt="{{ alt }}" class="catlab-chart" '
    'style="max-width:100%">'
)
_RESPONSIVE = (
    '<picture><source media="(max-width: 600px)" srcset="data:image/svg+xml;base64,{{ svg }}">'
    "{{ wide }}</picture>"
)
_PHONE = 340
# In pixels: the room beside a panel for its axis, and the narrowest and widest that read well.
_AXIS, _NARROWEST, _WIDEST = 85, 300, 900
_TURNED_HEIGHT = 460
_REMEMBERED = 32  # pictures: more than a lesson has, since a class's handouts share many of them


class Picture:
    """With a `width`, in pixels, the chart is laid out for a pane that wide."""

    def __init__(self, spec: Spec, width: int = 0) -> None:
        title = spec.get("title", "Chart")
        self.alt = str(
            spec.get("description") or (title["text"] if isinstance(title, dict) else title)
        )
        self.spec = _fitted(spec, width) if width else spec
        draw = _as_svg if static.is_on() else vl_convert.vegalite_to_svg
        self._svg = draw(json.dumps(self.spec))

    def __str__(self) -> str:
        return self.alt

    def html(self) -> str:
        return render(_IMAGE, svg=self._encoded(), alt=self.alt)

    def responsive(self) -> str:
        """Where size costs nothing, a phone gets a drawing of its own."""
        return render(_RESPONSIVE, svg=Picture(self.spec, _PHONE)._encoded(), wide=self.html())

    def _encoded(self) -> str:
        return base64.b64encode(self._svg.encode()).decode()

    def bundle(self) -> dict[str, str]:
        """For a notebook output. The PNG serves viewers that strip HTML."""
        if static.is_a_page():
            return {"text/html": self.responsive(), "text/plain": self.alt}
        png = {} if static.is_for_html() else {"image/png": _as_png(self._svg)}
        return {"text/html": self.html(), **png, "text/plain": self.alt}


@functools.lru_cache(_REMEMBERED)
def _as_svg(spec: str) -> str:
    return vl_convert.vegalite_to_svg(spec)


@functools.lru_cache(_REMEMBERED)
def _as_png(svg: str) -> str:
    drawn, small = io.BytesIO(vl_convert.svg_to_png(svg)), io.BytesIO()
    image = Image.open(drawn).convert("RGB")
    image.quantize(128, Image.Quantize.MAXCOVERAGE).save(small, "PNG")
    return base64.b64encode(small.getvalue()).decode()


def copied(spec: Spec) -> Spec:
    """A copy to change. The data, which is most of a chart, is shared."""
    return copy.deepcopy(spec, {id(spec.get("datasets")): spec.get("datasets")})


def panels(spec: Spec) -> list[Spec]:
    """The charts that stand side by side, or the one chart."""
    return spec.get("concat", [spec])


def units(panel: Spec) -> Iterator[Spec]:
    """The layers of a panel that draw marks."""
    if "mark" in panel:
        yield panel
    for layer in panel.get("layer", ()):
        yield from units(layer)


def _fitted(spec: Spec, width: int) -> Spec:
    """Text keeps its size. So titles wrap, and legends and panels go into fewer columns."""
    own_size = "width" in spec or {"row", "column", "facet"} & spec.get("encoding", {}).keys()
    if own_size:  # the user's choice, which the page only shrinks
        return spec
    spec = copied(spec)
    across = min(spec.get("columns", 2), len(panels(spec)), max(width // (_NARROWEST + _AXIS), 1))
    inner = min(max(width // across - _AXIS, 160), _WIDEST)
    if "concat" in spec:
        spec["columns"] = across
    elif "layer" in spec or "mark" in spec:  # whose axis may hold long names
        spec["autosize"], inner = {"type": "fit-x", "contains": "padding"}, inner + _AXIS
    for panel in (panel for panel in panels(spec) if any(units(panel))):
        panel["width"], room = inner, inner - (0 if "concat" in spec else _AXIS)
        if room < _NARROWEST + _AXIS and any(map(_has_a_number_in_each_cell, units(panel))):
            _turn(panel)
        if isinstance(title := panel.get("title"), dict):
            for name, letter in (("text", 9.0), ("subtitle", 6.8)):
                lines = [title[name]] if isinstance(title.get(name), str) else title.get(name, [])
                wrapped = [x for line in lines for x in textwrap.wrap(line, int(room / letter))]
                title |= {name: wrapped} if wrapped else {}
        for channel in (x for unit in units(panel) for x in unit.get("encoding", {}).values()):
            if isinstance(channel, dict) and "columns" in (channel.get("legend") or ()):
                names = channel.get("scale", {}).get("domain", ())
                sizes = [30 + 7 * len(str(name)) for name in names]
                channel["legend"]["columns"] = 0 if sum(sizes) < room else room // max(sizes) or 1
    return spec


def _has_a_number_in_each_cell(unit: Spec) -> bool:
    channels = unit.get("encoding", {})
    return "text" in channels and channels.get("y", {}).get("type") == "nominal"


def _turn(panel: Spec) -> None:
    """A few long rows become a few columns, since a narrow screen has height to spare."""
    panel["height"], across = _TURNED_HEIGHT, str.maketrans("xy", "yx")
    for unit in units(panel):
        channels = unit["encoding"] = {
            name.translate(across) if name[0] in "xy" else name: channel
            for name, channel in unit.get("encoding", {}).items()
        }
        if channels.get("x", {}).get("type") == "nominal":
            channels["x"]["axis"] = {"labelAngle": -90, "orient": "top"}
        if channels.get("color", {}).get("type") == "quantitative":
            channels["color"]["legend"] = None  # the numbers say the same
