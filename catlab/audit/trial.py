"""Trying a pool on a sample, even when the pool cannot meet the design's rules."""

import dataclasses
from dataclasses import dataclass

import numpy as np
import pandas as pd

from catlab._support.validate import Shortage
from catlab.audit.samples import Sample
from catlab.design.design import Design
from catlab.items.pool import ItemPool
from catlab.results.run import Run

ANY_AREA = "any area"
_RUNNING_OUT = 0.05  # an area that fails more tests than this is too small for the design


@dataclass(frozen=True)
class Trial:
    """A run of the design, or of as much of it as the pool can meet."""

    run: Run
    sample: Sample
    asked: Design
    used: Design
    #: Why the design could not be run as asked, or "".
    refusal: str

    @classmethod
    def of(cls, pool: ItemPool, design: Design, sample: Sample) -> "Trial":
        refusal = ""
        for used in _ever_looser(design):
            try:
                run = sample.sit(pool, used)
                break
            except Shortage as shortage:
                refusal = refusal or _as_sentences(str(shortage))
        if not refusal and (share := _stranded(run)) > _RUNNING_OUT:
            refusal = f"An area runs out of items in {share:.0%} of tests."
        return cls(run, sample, design, used, refusal)

    @property
    def concessions(self) -> str:
        names = {
            "exposure": "without the exposure cap",
            "content": "without the blueprint",
            "stop": "with each test ending when the items run out",
        }
        ceded = [x for part, x in names.items() if vars(self.used)[part] != vars(self.asked)[part]]
        return " and ".join(ceded) or names["stop"] * bool(self.refusal)

    @property
    def needs_spares(self) -> bool:
        """Whether the pool fails a rule that more items of any kind would help it to meet."""
        blueprint_holds = self.used.content == self.asked.content
        return bool(self.refusal and (blueprint_holds or self.supply()["short_by"].any()))

    @property
    def balanced(self) -> bool:
        return "content" in self.asked.content_rule.counted

    @property
    def groups(self) -> np.ndarray:
        """The items that can stand in for each other: those of an area, if areas are balanced."""
        pool = self.run.pool
        return pool.areas if self.balanced else np.full(len(pool), ANY_AREA)

    def supply(self) -> pd.DataFrame:
        """For each area: `items`, `per_test`, `needed` = per_test / cap, and `short_by`."""
        design, groups = self.asked, self.groups
        table = pd.Series(groups).value_counts(sort=False).rename_axis("area").to_frame("items")
        taken = self.run.items["exposure"].groupby(groups).sum().round(9)
        if self.used.content != design.content and self.balanced:
            taken *= 0  # a run without the blueprint says nothing of what the blueprint takes
        fixed = design.select.preassembled
        shortest = min([design.stop.shortest, *((fixed and fixed.lengths) or ())])
        table["per_test"] = np.fmax(taken[table.index], self.per_area(shortest))
        needed = np.ceil(table["per_test"] / design.exposure_cap - 1e-9)
        if design.stop.max_items and _stranded(self.run) > _RUNNING_OUT:
            needed = np.fmax(needed, self.per_area(design.stop.max_items))
        table["needed"] = needed.astype(int)
        return table.assign(short_by=(table["needed"] - table["items"]).clip(lower=0))

    def per_area(self, length: int) -> pd.Series:
        """The fewest items that a test of this length takes from each of the `groups`."""
        least = self.asked.content_rule.per_area(self.run.pool, length) | {ANY_AREA: length}
        return pd.Series(least).reindex(pd.unique(self.groups), fill_value=0)


def _as_sentences(message: str) -> str:
    """A message that ends in a list, on one line, since a report puts it into a paragraph."""
    lead, *entries = message.split("\n- ")
    numbered = "; ".join(f"({number}) {x}" for number, x in enumerate(entries, 1))
    return f"{lead} {numbered.rstrip('.')}." if entries else message


def _stranded(run: Run) -> float:
    return float((run.examinees["stop_reason"] == "area_exhausted").mean())


def _ever_looser(design: Design) -> list[Design]:
    designs = [design]
    if design.exposure_cap < 1:
        designs.append(design.replace(exposure=None))
    if not design.content_rule.can_run_short:
        designs.append(designs[-1].replace(content=None))
    # The engine lets a test run out of items only if it is free to end early. No SE is this low.
    stop = dataclasses.replace(
        design.stop,
        min_items=1,
        se=1e-300,
        cut=None,
        confidence=None,
        indifference=None,
        information=None,
        rule=None,
    )
    return [*designs, designs[-1].replace(stop=stop)]
