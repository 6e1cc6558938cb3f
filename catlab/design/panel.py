"""A multistage test's panel: its modules, and the routes between them."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from catlab._support import pages, validate
from catlab._support.arrays import Floats
from catlab._support.settings import part, setting, store
from catlab.design.forms import ids_in_order
from catlab.items.pool import label_text

ROUTINGS = ("information", "estimate", "number right")
MOST_STAGES, MOST_MODULES = 50, 100
_EXAMPLE = "[[[1, 2]], [[3, 4], [5, 6]]], which has one module and then two"


def _is_list(value: Any) -> bool:
    return isinstance(value, list | tuple | range | pd.Index | pd.Series) or np.ndim(value) > 0


def _stages(_name: str, given: Any) -> tuple[tuple[tuple[Any, ...], ...], ...]:
    if isinstance(given, pd.DataFrame):
        given = _from_table(given)
    if not _is_list(given) or not all(_is_list(x) and all(map(_is_list, x)) for x in given):
        raise ValueError(
            f"A panel is a list of stages, a stage is a list of modules, and a module is a list of "
            f"item ids, as in {_EXAMPLE}. This is {repr(given)[:60]}."
        )
    validate.count("The number of stages", len(given), most=MOST_STAGES)
    stages, stage_of = [], dict[str, int]()
    for number, stage in enumerate(given, 1):
        validate.count(f"The number of modules in stage {number}", len(stage), most=MOST_MODULES)
        named = ((f"Module {k} of stage {number}", ids) for k, ids in enumerate(stage, 1))
        stages.append(tuple(ids_in_order(*pair) for pair in named))
        for text in (label_text(item) for module in stages[-1] for item in module):
            if stage_of.setdefault(text, number) != number:
                raise ValueError(
                    f"Item {text!r} is in stages {stage_of[text]} and {number}, so a test could "
                    "meet it twice. Keep it in one stage."
                )
    return tuple(stages)


def _from_table(table: pd.DataFrame) -> list[list[list[Any]]]:
    needed = ["stage", "module", "item"]
    if not set(needed) <= set(table) or table[needed].isna().any(axis=None):
        raise ValueError("A panel's table needs the columns stage, module and item, with no blank.")
    for name in (name for name in needed[:2] if not pd.api.types.is_numeric_dtype(table[name])):
        raise ValueError(f"Number each {name} from 1, so that their order is clear.")
    table = table.sort_values("position", kind="stable") if "position" in table else table
    return [
        [module["item"].tolist() for _, module in stage.groupby("module")]
        for _, stage in table.groupby("stage")
    ]


def _routing(name: str, value: Any) -> str:
    if not isinstance(value, str) or value not in ROUTINGS:
        raise ValueError(f"There is no {name} {value!r}. {validate.suggestion(value, ROUTINGS)}")
    return value


@part
class Panel:
    """The modules of a multistage test, stage by stage, and the rule that routes between them.

    An examinee takes one module of each stage. `Multistage` gives the test, and `assemble_panel`
    builds a panel from a pool. Lesson 27 teaches it.

    Parameters
    ----------
    stages : list or DataFrame
        A list of stages. A stage is a list of modules, from the easiest to the hardest, and a
        module is a list of item ids. Or a table with the columns `stage`, `module` and `item`. The
        modules of one stage may share items, and may differ in length.
    routing : str
        "information": the module with the most information at the current estimate. "estimate": by
        cut points on that estimate. "number right": by cut points on the total score so far.
    cuts : list, optional
        For each stage after the first, the cut points between its modules, from the lowest up. A
        value at or above a cut point goes to the harder module. Where they depend on the module
        before, give a list of cut points for each module of the stage before.

    Examples
    --------
    Those with both of the first two items right get items 5 and 6:

    >>> panel = cl.Panel([[[1, 2]], [[3, 4], [5, 6]]], routing="number right", cuts=[[2]])
    >>> panel
    Panel: 1-2 modules, 6 items, tests of 4, routed by number right
    """

    stages: Any = setting(_stages)
    routing: str = setting(_routing, default="information")
    cuts: Sequence[Any] | None = None

    def _check_together(self) -> None:
        if self.routing == "information":
            if self.cuts is not None:
                raise ValueError(
                    'Routing by information uses no cuts. Say what they are cuts on: routing="'
                    'estimate" or routing="number right".'
                )
            return
        if self.shape[0] > 1:
            raise ValueError(
                f"Routing by {self.routing} needs answers, so the first stage must have one "
                f'module, not {self.shape[0]}. Or use routing="information".'
            )
        if self.cuts is None or not _is_list(self.cuts) or len(self.cuts) != len(self.stages) - 1:
            raise ValueError(
                f"Routing by {self.routing} needs cuts: a list of cut points for each of the "
                f"{len(self.stages) - 1} stage(s) after the first, not {repr(self.cuts)[:60]}."
            )
        steps = enumerate(zip(self.cuts, pairwise(self.shape), strict=True), 2)
        store(self, cuts=tuple(_cuts_into(stage, own, *pair) for stage, (own, pair) in steps))

    @property
    def shape(self) -> tuple[int, ...]:
        """The number of modules in each stage."""
        return tuple(map(len, self.stages))

    @property
    def items(self) -> tuple[Any, ...]:
        """The id of every item, once."""
        return tuple(dict.fromkeys(x for stage in self.stages for ids in stage for x in ids))

    @property
    def lengths(self) -> tuple[int, int]:
        """The number of items on the shortest path, and on the longest."""
        sizes = [[len(module) for module in stage] for stage in self.stages]
        return sum(map(min, sizes)), sum(map(max, sizes))

    def cuts_into(self, stage: int) -> Floats:
        """The cut points into a `stage`, counted from 1: module of the stage before × cut point."""
        if self.cuts is None or stage not in range(2, len(self.stages) + 1):
            raise ValueError(f"This panel has no cut points into stage {stage!r}.")
        before, modules = self.shape[stage - 2 : stage]
        return np.broadcast_to(np.array(self.cuts[stage - 2], float), (before, modules - 1))

    def to_frame(self) -> pd.DataFrame:
        """A row for each item of each module: `stage`, `module`, `position` and `item`."""
        rows = [
            (stage, module, position, item)
            for stage, modules in enumerate(self.stages, 1)
            for module, items in enumerate(modules, 1)
            for position, item in enumerate(items, 1)
        ]
        return pd.DataFrame(rows, columns=["stage", "module", "position", "item"])

    @property
    def words(self) -> str:
        shortest, longest = self.lengths
        length = f"{shortest} to " * (shortest < longest) + str(longest)
        return (
            f"{'-'.join(map(str, self.shape))} modules, {len(self.items)} items, "
            f"tests of {length}, routed by {self.routing}"
        )

    def __repr__(self) -> str:
        return f"Panel: {self.words}"

    def _repr_html_(self) -> str:
        modules = self.to_frame().groupby(["stage", "module"])["item"]
        table = modules.agg(items=lambda ids: ", ".join(map(str, ids))).reset_index()
        cuts = [] if self.cuts is None else [f"Cut points, from stage 2 on: {self.cuts}"]
        return pages.paragraphs([repr(self), *cuts]) + table.to_html(index=False, border=0)


def _cuts_into(stage: int, given: Any, before: int, modules: int) -> tuple[Any, ...]:
    name = f"The cuts into stage {stage}"
    by_module = _is_list(given) and any(map(_is_list, given))
    lists = [
        validate.numbers(name, own) if np.size(own) else np.empty(0)
        for own in (given if by_module else [given])
    ]
    if (by_module and len(lists) != before) or any(len(own) != modules - 1 for own in lists):
        raise ValueError(
            f"Stage {stage} has {modules} module(s), so it needs {modules - 1} cut point(s), or "
            f"{before} list(s) of as many: one for each module before it. It has {given!r}."
        )
    if any((np.diff(own) < 0).any() for own in lists):
        raise ValueError(f"{name} must go from the lowest up, not {given!r}.")
    cuts = tuple(tuple(own.tolist()) for own in lists)
    return cuts if by_module else cuts[0]
