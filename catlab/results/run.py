"""The result of a simulation, a replay, a trace or a live test."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from catlab._fast import in_pieces
from catlab._support import pages, validate
from catlab._support.arrays import Floats, Ints
from catlab._support.randomness import GROUPS, group_of
from catlab.design.design import Design
from catlab.design.multistage import PATH
from catlab.design.optimum import Optimum
from catlab.design.stopping import Reason
from catlab.items.pool import ItemPool
from catlab.results.outcomes import ability_groups, by_ability, summarize
from catlab.results.paths import by_module, by_path, path_names

_STEP_COLUMNS = ("response", "estimate_before", "estimate", "se", "information", "ipui", "at_bound")


class Records(NamedTuple):
    """The raw results of some examinees, as arrays."""

    examinees: dict[str, np.ndarray]
    #: By examinee, then position. Empty where steps are not kept.
    steps: dict[str, np.ndarray]
    #: How often each item was given: group × item.
    uses: Ints

    @classmethod
    def of(
        cls,
        pool: ItemPool,
        optimum: Optimum,
        numbers: Ints,
        steps: dict[str, np.ndarray],
        length: Ints,
        reasons: Ints,
    ) -> Records:
        """Add IPUI and the final scores to the steps of the examinees with these `numbers`."""
        size, ends, tested = len(length), length.cumsum(), length > 0
        item, before, row = steps["item"], steps["estimate_before"], np.arange(size).repeat(length)
        # Eq. 3.4 to 3.6 of Gönülateş (2015): each item counts at the estimate made before it.
        steps["information"] = in_pieces(pool.model.information, before, item)
        steps["ipui"] = weighted = optimum.ratio(pool, item, before, steps["information"])
        weight = optimum.weight(np.arange(1, length.max() + 1))
        if (weight != 1).any():
            weighted = weighted * weight[np.arange(len(row)) - (ends - length)[row]]
        total_weight = np.append(0, weight.cumsum())[length]
        ipui = np.bincount(row, weighted, size) / np.where(total_weight > 0, total_weight, np.nan)

        examinees = {"length": length, "stop_reason": reasons.copy(), "ipui": ipui}
        for name, blank in (("estimate", np.nan), ("se", np.nan), ("at_bound", False)):
            examinees[name] = np.full(size, blank)
            examinees[name][tested] = steps[name][ends[tested] - 1]
        cells = group_of(numbers)[row] * len(pool.b) + item
        uses = np.bincount(cells, minlength=GROUPS * len(pool.b)).reshape(GROUPS, -1)
        return cls(examinees, steps, uses)


class Run:
    """The result of a simulation, a replay, a trace or a live test.

    You get one from `simulate`, `trace`, `trace_log` or `LiveTest.run`; you do not build it
    yourself. It has three tables, `examinees`, `steps` and `items`, and a `summary()`. Every table
    carries `D` and `optimum` in its `.attrs`. Lesson 4 uses `steps` and teaches IPUI. Lesson 6 uses
    `summary()`.

    Parameters
    ----------
    pool : ItemPool
        The items. It is kept as `run.pool`, and so are the next two.
    design : Design
        The rules of the test.
    seed : int or None
        The seed; it was drawn fresh if you gave none.
    theta : array or None
        The true abilities, if they are known.
    records : Records
        The engine's raw results.
    people : Index, optional
        The labels of recorded examinees.

    Examples
    --------
    >>> pool = cl.ItemPool(b=[-1, 0, 1], D=1.7)
    >>> run = cl.simulate(pool, cl.Design(stop=cl.Stop(max_items=2)), responses=[1, 1, 0])
    >>> run.steps[["position", "item", "response", "estimate", "ipui"]].round(2)
       position  item  response  estimate  ipui
    0         1     1         1      0.56  1.00
    1         2     2         0      0.25  0.87
    """

    def __init__(
        self,
        pool: ItemPool,
        design: Design,
        seed: int | None,
        theta: Floats | None,
        records: Records,
        people: pd.Index | None = None,
    ) -> None:
        self._people = people
        self.pool, self.design, self.seed, self._records = pool, design, seed, records
        self._theta = np.full(len(self), np.nan) if theta is None else theta

    def __len__(self) -> int:
        return len(self._records.examinees["length"])

    @cached_property
    def examinees(self) -> pd.DataFrame:
        """A row per examinee.

        The columns are `theta`, `estimate`, `se`, `length`, `ipui`, `stop_reason` and `at_bound`.
        `theta` is NaN if it is unknown. Recorded tests that have labels also get `person`, and
        multistage tests `path`, the number of the module in each stage, such as "1-3-2".
        `stop_reason` is "max_items", "se", "cut", "sprt", "information", "rule", "pool_exhausted",
        "area_exhausted", "end_of_form" (of a form or a panel), "end_of_record" (a trace) or
        "unfinished" (a live test).
        """
        records = self._records.examinees
        reasons = pd.Index([reason.name for reason in Reason]).take(records["stop_reason"])
        named = self._people is not None and not self._people.equals(pd.RangeIndex(len(self)))
        return self._table(
            **({"person": self._people} if named else {}),
            theta=self._theta.copy(),
            **{name: records[name].copy() for name in ("estimate", "se", "length", "ipui")},
            stop_reason=reasons,
            at_bound=records["at_bound"].copy(),
            **({PATH: path_names(records[PATH])} if PATH in records else {}),
        )

    @cached_property
    def steps(self) -> pd.DataFrame:
        """A row per item given.

        The columns are `examinee` (from 0), `position` (from 1), `item`, `response`,
        `estimate_before`, `estimate`, `se`, `information`, `ipui` and `at_bound`. `information` and
        `ipui` are taken at `estimate_before`.
        """
        steps, length = self._kept_steps(), self._records.examinees["length"]
        if self.pool.reverse_keyed.any():
            steps = steps | {"response": self.pool.rekeyed(steps["response"], steps["item"])}
        return self._table(
            examinee=np.arange(len(self)).repeat(length),
            position=np.arange(1, length.sum() + 1) - (length.cumsum() - length).repeat(length),
            item=self.pool.ids.take(steps["item"]),
            **{name: steps[name] for name in _STEP_COLUMNS},
        )

    @property
    def item_positions(self) -> Ints:
        """The item of each row of `steps`, as a place in the pool."""
        return self._kept_steps()["item"].astype(np.intp)

    @cached_property
    def items(self) -> pd.DataFrame:
        """A row per item, in pool order. `exposure` is the share of tests that held it."""
        tests = max(np.count_nonzero(self._records.examinees["length"]), 1)
        return self._table(item=self.pool.ids, exposure=self._records.uses.sum(axis=0) / tests)

    @property
    def paths(self) -> pd.DataFrame:
        """A row for each `path` through a multistage test that someone took.

        It has the number of `examinees`, their `share`, and their mean `estimate`, `se` and `ipui`.
        """
        self._panel()
        return self._table(**by_path(self.examinees))

    @property
    def modules(self) -> pd.DataFrame:
        """A row for each module of a multistage test: `stage`, `module`, `items` and `share`.

        `share` is the share of tests that entered the module.
        """
        return self._table(**by_module(self._panel(), self._records.examinees[PATH]))

    def _panel(self) -> Any:
        fixed = self.design.select.preassembled
        if not fixed or PATH not in self._records.examinees:
            raise ValueError(
                "Only a multistage test has paths and modules: use select=cl.Multistage(panel). "
                "For the steps of one examinee, use run.path(0)."
            )
        return fixed.panel

    @property
    def ipui(self) -> float:
        """The pool's IPUI: the mean over examinees, each counting once."""
        return float(pd.Series(self._records.examinees["ipui"]).mean())

    @property
    def scale(self) -> dict[Any, Any]:
        """The scaling constant and IPUI's optimum, which every table carries in `.attrs`."""
        return {"D": self.pool.D, "optimum": str(self.design.optimum)}

    @property
    def bound_note(self) -> str:
        """How the final estimates on a bound were treated, or "" if there are none."""
        count = np.count_nonzero(self._records.examinees["at_bound"])
        note = (
            f"{count:,} ended on the estimator's bound, and count in every measure with the "
            "estimate and SE that they have there, except that reliability leaves out those SEs"
        )
        return note if count else ""

    def path(self, examinee: int = 0) -> pd.DataFrame:
        """The steps of one `examinee`, with each item's difficulty `b` and the `running_ipui`."""
        if examinee not in range(len(self)):
            raise ValueError(f"There is no examinee {examinee!r}. Choose 0 to {len(self) - 1}.")
        examinee, length = int(examinee), self._records.examinees["length"]
        first = length[:examinee].sum()
        rows = slice(first, first + length[examinee])
        path = self.steps.iloc[rows].drop(columns="examinee").reset_index(drop=True)
        path.insert(2, "b", self.pool.b[self._records.steps["item"][rows]])
        weight = pd.Series(self.design.optimum.weight(path["position"].to_numpy()))
        return path.assign(running_ipui=(path["ipui"] * weight).cumsum() / weight.cumsum())

    def flagged(self, floor: float) -> pd.DataFrame:
        """The examinees whose IPUI is under `floor`, lowest first.

        `items_were` says which way most of the loss lies: "too easy" or "too hard".
        """
        floor, steps = validate.number("floor", floor, positive=True), self.steps
        gap = self.pool.peak[self.item_positions] - steps["estimate_before"]
        lean = np.bincount(steps["examinee"], np.sign(gap) * (1 - steps["ipui"]).clip(0), len(self))
        table = self.examinees.assign(items_were=np.where(lean < 0, "too easy", "too hard"))
        return table[table["ipui"] < floor].sort_values("ipui").rename_axis("examinee")

    def summary(self) -> pd.DataFrame:
        """A row per measure: its `value`, and the Monte Carlo error of that value (`mc_error`).

        `se` is the error that the test reports. `rmse` is the actual error, and `coverage` is the
        share of 95% intervals that hold the true ability.
        """
        table = self._summarized(with_errors=True)
        table.attrs = self.scale | ({"at_bound": self.bound_note} if self.bound_note else {})
        title = f"D = {self.pool.D:g}, {self.design.optimum}"
        if self.bound_note:
            title += "; estimates at a bound are included, but not their SEs in reliability"
        return table.rename_axis(columns=title)

    def by_ability(self, edges: Sequence[float] | None = None) -> pd.DataFrame:
        """Means, their Monte Carlo errors and IPUI's percentiles, for each true ability.

        With `edges`, for each group of abilities between them, and with its `fidelity`. If few
        abilities repeat, you must give `edges`.
        """
        groups = ability_groups(self.examinees["theta"], edges)
        table = by_ability(self.examinees, self.design.stop.cuts, groups)
        table.attrs = self.scale
        return table

    def __repr__(self) -> str:
        seed = "" if self.seed is None else f", seed {self.seed}"
        return (
            f"Run: {len(self):,} examinee{'s' * (len(self) > 1)}, pool of {len(self.pool):,}, "
            f"D = {self.pool.D:g}{seed}, IPUI {self.ipui:.3f} ({self.design.optimum})"
            + (f"; {self.bound_note}" if self.bound_note else "")
        )

    def _repr_html_(self) -> str:
        table = self.summary().dropna(subset="value").round(4)
        return f"{pages.paragraphs([repr(self)])}{table.to_html(border=0, na_rep='')}"

    def _summarized(self, with_errors: bool) -> pd.DataFrame:
        (examinees, _, uses), design = self._records, self.design
        shrinks, cuts = design.estimate.shrinks, design.stop.cuts
        return summarize(self._theta, examinees, uses, shrinks, cuts, with_errors)

    def _kept_steps(self) -> dict[str, np.ndarray]:
        if not self._records.steps:
            raise ValueError("This run kept no steps. Simulate again without keep_steps=False.")
        return self._records.steps

    def _table(self, **columns: Any) -> pd.DataFrame:
        table = pd.DataFrame(columns, copy=False)
        table.attrs = self.scale
        return table


def values_of(run: Run) -> pd.Series:
    """`run.summary()["value"]`, without the errors, which take most of its time."""
    return run._summarized(with_errors=False)["value"]
