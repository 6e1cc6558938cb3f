"""Two designs side by side, on one pool and one sample of examinees."""

from __future__ import annotations

import functools
from typing import Any

import ipywidgets as W
import pandas as pd

from catlab import charts
from catlab.charts.theme import BLUE, MEASURE_TITLES, ORANGE
from catlab.design.averaging import LikelihoodWeighted
from catlab.design.criteria import MatchDifficulty, RandomSelection
from catlab.design.design import Design
from catlab.design.estimation import EAP, MAP
from catlab.design.exposure import Randomesque
from catlab.design.likelihood import ML
from catlab.design.selection import MaxInformation
from catlab.design.stopping import Stop
from catlab.engine.simulate import simulate
from catlab.items.distributions import Normal, Uniform
from catlab.items.generate import generate_pool
from catlab.results.run import Run
from catlab.studies.comparison import Comparison, side_by_side
from catlab.widgets.controls import choice, slider
from catlab.widgets.live import Live

#: Few enough that both designs can be simulated afresh as a slider moves.
EXAMINEES = 400
#: Their number is halved at each of these that the two designs' `_effort` passes.
_EFFORTS = (100, 150)
_ITEMS: dict[str, Any] = {"1PL": {}, "3PL": {"a": Uniform(0.5, 1.5), "c": Uniform(0, 0.25)}}
_RULES = {
    "Most information": MaxInformation(),
    "Likelihood-weighted": LikelihoodWeighted(),
    "Nearest difficulty": MatchDifficulty(),
    "At random": RandomSelection(),
}
_ESTIMATORS: dict[str, Any] = {"EAP": EAP(), "MAP": MAP(), "ML": ML()}
_EXPOSURE = {"Not controlled": None} | {
    f"One of the best {k}": Randomesque(k) for k in (3, 5, 10, 20)
}
_TARGETS = {"Never": None} | {f"At SE {se}": se for se in (0.5, 0.4, 0.3, 0.25)}
_COLUMNS = {
    **{name: MEASURE_TITLES[name] for name in ("ipui", "se", "mse", "length")},
    "overlap": "Overlap between tests",
}
_SIDES = {"A": BLUE, "B": ORANGE}  # the colours of their lines


class DesignPlayground(Live):
    """A dashboard that compares two designs on one pool and the same examinees.

    The controls change each design, the pool and the mean ability. Each design is simulated on
    the same 400 examinees. Long tests by slow methods get 200 or 100, to keep the page quick.
    `catlab app` has a page for it. Lesson 14 is about comparing designs.

    Parameters
    ----------
    seed : int
        The seed of the pool, the examinees and their answers.

    Attributes
    ----------
    comparison : Comparison
        The comparison that is shown. Its designs are named "A" and "B".

    Examples
    --------
    >>> playground = widgets.DesignPlayground()
    >>> playground.comparison.means()["length"].tolist()
    [20.0, 20.0]
    """

    comparison: Comparison

    def __init__(self, seed: int = 1) -> None:
        self.seed = seed
        super().__init__(
            self._compare,
            size=slider("Pool size", 150, 50, 400, 25),
            mean=slider("Mean ability", 0.0, -2, 2, 0.25),
            model=_menu("Items", _ITEMS),
            **_design_controls("A", "Not controlled"),
            **_design_controls("B", "One of the best 10"),
        )

    def _panel(self) -> W.Widget:
        def column(title: str, colour: str, controls: list[Any]) -> W.VBox:
            for control in controls:
                control.style.description_width, control.layout.width = "100px", "auto"
                control.layout.margin = "2px"
            heading = W.HTML(f'<b style="font-size:18px">{title}</b>')
            layout = {
                "flex": "1 1 280px",
                "min_width": "0",
                "margin": "6px",
                "border_top": f"4px solid {colour}",
            }
            return W.VBox([heading, *controls], layout=layout)

        def controls_of(side: str) -> list[Any]:
            return [control for name, control in self.controls.items() if name.endswith(side)]

        shared = [self.controls[name] for name in ("size", "mean", "model")]
        columns = [column(f"Design {x}", colour, controls_of(x)) for x, colour in _SIDES.items()]
        return W.HBox(
            [*columns, column("For both", "#8A8A8A", shared)], layout={"flex_flow": "row wrap"}
        )

    def _compare(self, size: int, mean: float, model: str, **chosen: Any) -> tuple[Any, ...]:
        designs = {
            side: Design(
                select=_RULES[chosen[f"select_{side}"]],
                estimate=_ESTIMATORS[chosen[f"estimate_{side}"]],
                exposure=_EXPOSURE[chosen[f"exposure_{side}"]],
                stop=Stop(max_items=chosen[f"length_{side}"], se=_TARGETS[chosen[f"se_{side}"]]),
            )
            for side in _SIDES
        }
        effort = sum(map(_effort, designs.values()))
        examinees = EXAMINEES // 2 ** sum(effort > limit for limit in _EFFORTS)
        shared = size, mean, model, examinees, self.seed
        self.comparison = comparison = side_by_side(
            {side: _run(design, *shared) for side, design in designs.items()}
        )
        runs = {f"Design {side}": run for side, run in comparison.runs.items()}
        table: pd.DataFrame = comparison.means()[list(_COLUMNS)].rename(columns=_COLUMNS)
        fewer = (
            f"These designs are slow to simulate, so they get {examinees} examinees in place of "
            f"{EXAMINEES}. The figures of both then change, and have a larger Monte Carlo error."
        )
        return (
            *comparison.findings(),
            charts.beside(
                charts.by_ability(
                    runs, "ipui", title="How well the items are targeted", y_range=(0, 1.02)
                ),
                charts.by_ability(runs, "se", title="How precise the scores are"),
            ),
            table.set_axis(list(runs)).T.round(3),
            f"Both designs meet the same {examinees} simulated examinees, so the ends of the "
            f"curves are based on few examinees. D = {comparison.runs['A'].pool.D:g}.",
            *[fewer] * (examinees < EXAMINEES),
        )


def _effort(design: Design) -> int:
    """The test's length, counted again for a slow rule, and again for a slow estimator."""
    slow = isinstance(design.select, LikelihoodWeighted), not isinstance(design.estimate, EAP)
    return (design.stop.max_items or 0) * (1 + sum(slow))


@functools.lru_cache(len(_SIDES))  # most controls change one design only
def _run(design: Design, size: int, mean: float, model: str, examinees: int, seed: int) -> Run:
    pool = generate_pool(size, b=Normal(0, 1), D=1.7, seed=seed, **_ITEMS[model])
    theta = Normal(mean, 1).sample(examinees, seed)
    return simulate(pool, design, theta, seed=seed, keep_steps=False)


def _menu(label: str, options: dict[str, Any], value: str | None = None) -> W.ValueWidget:
    """Always a menu, however few the options, so that the columns line up."""
    return choice(label, list(options), value, menu=True)


def _design_controls(side: str, exposure: str) -> dict[str, W.ValueWidget]:
    controls = {
        "select": _menu("Select by", _RULES),
        "estimate": _menu("Estimate by", _ESTIMATORS),
        "exposure": _menu("Exposure", _EXPOSURE, exposure),
        "length": slider("Most items", 20, 5, 40),
        "se": _menu("Stop early", _TARGETS),
    }
    return {f"{name}_{side}": control for name, control in controls.items()}
