"""How the tests used a pool's item sets, such as passages, and whether the design heeds them."""

from __future__ import annotations

import math
from functools import cached_property

import numpy as np
import pandas as pd

from catlab._support.arrays import Ints
from catlab._support.text import counted, listed
from catlab.audit.trial import Trial
from catlab.audit.wording import percent
from catlab.design.finder import Finder
from catlab.design.sets import set_column
from catlab.items.pool import label_text

#: The audit page's menu, and its choices.
MENU, TOGETHER, SEPARATE = "Item sets", "Given together", "Items are separate"
_USUAL_PER_SET = 5


class SetUse:
    """The sets of the pool's `column`, in the tests of a trial."""

    def __init__(self, trial: Trial, column: str, stated: bool, separate: bool) -> None:
        self._run, self.column, self._separate = trial.run, column, separate
        self._finder, fixed = Finder(trial.run.pool), trial.asked.select.preassembled
        self._named, steps = bool(fixed and fixed.whole), trial.run.steps
        self._asked = trial.asked
        self._in_force = trial.used.content == trial.asked.content
        self._set_of: Ints = self._finder.codes(column)
        given = steps[["examinee"]].assign(set=self._set_of[trial.run.item_positions])
        begins = (given != given.shift()).any(axis=1)
        self._visits = given[begins & (given["set"] >= 0)]
        #: The share of tests that take no account of the sets.
        self.ignored = float(not (stated or separate))
        if self.ignored and self._named:  # its author chose the sets, but must not return to one
            returns = self._visits[self._visits.duplicated()]
            self.ignored = returns["examinee"].nunique() / len(self._run)

    @classmethod
    def of(cls, trial: Trial, separate: bool) -> SetUse | None:
        """None if neither the design nor the pool has sets."""
        stated = trial.asked.content_rule.set_attribute
        column = stated or set_column(trial.run.pool)
        return None if column is None else cls(trial, column, bool(stated), separate)

    @cached_property
    def table(self) -> pd.DataFrame:
        """Each `set`: its `items`, its `exposure`, and the items `per_test` that has it."""
        names, inside = self._finder.values(self.column), self._set_of >= 0
        seen = np.bincount(self._visits.drop_duplicates()["set"], minlength=len(names))
        exposure = seen / len(self._run)
        taken = np.bincount(self._set_of[inside], self._run.items["exposure"][inside])
        columns = {
            "set": list(map(label_text, names)),
            "items": np.bincount(self._set_of[inside]),
            "exposure": exposure,
            "per_test": taken / np.where(seen > 0, exposure, np.nan),
        }
        table = pd.DataFrame(columns)
        return table.sort_values("exposure", ascending=False, kind="stable", ignore_index=True)

    def drawn_on(self) -> str:
        """How many sets a test had."""
        counts = np.bincount(self._visits.drop_duplicates()["examinee"], minlength=len(self._run))
        span = " to ".join(dict.fromkeys(map(str, (counts.min(), counts.max()))))
        return (
            f"Each simulated test drew on {span} of the "
            f"{counted(len(self.table), 'set', 'sets')} in the column “{self.column}”."
        )

    def doubt(self) -> str:
        """Why there is no verdict."""
        how = "leaves a set and returns to it" if self._named else "picks items one by one"
        return (
            f"The column “{self.column}” seems to put the items into sets, such as passages, but "
            f"this test {how}. So it may not be a test that anyone could deliver."
        )

    def remedies(self) -> dict[str, str]:
        """How to audit such a pool: in "python", by the "command" and on the "page"."""
        separate = "If the items really are separate,"
        if self._named:
            together = "Put the items of each set side by side, in one module if there are several."
            return {
                "python": f"{together} {separate} pass separate_items=True.",
                "command": "For catlab audit, that is --separate-items.",
            }
        name = self.column if self.column.isidentifier() else repr(self.column)
        stop = self._asked.stop
        length = stop.max_items or round(self._run.examinees["length"].mean())
        count, least, most = self._example(length)
        fixed = f" Such tests have one length, so use stop=cl.Stop(max_items={length})."
        clashing = {
            "--balance": self._asked.content is not None and self._asked.content_rule.effort == 1,
            "--se": stop.se is not None,
            "--confidence": bool(stop.cuts),
            "--min-length": 1 < stop.min_items < length,
        }
        flags = [flag for flag, given in clashing.items() if given]
        leave_out = f" Leave out {listed(flags)}." if flags else ""
        return {
            "python": (
                "In Python, give the design content=cl.read_blueprint(FILE), or content="
                f"cl.ShadowTest(sets=cl.ItemSets({self.column!r}, count={count}, "
                f"items=({least}, {most}))) with your own numbers."
                f"{fixed * (stop.shortest != stop.max_items)} {separate} pass separate_items=True."
            ),
            "command": (
                f"With catlab audit, give --blueprint FILE, or --sets {name} --set-count {count} "
                f"--set-items {least},{most} with your own numbers.{leave_out} "
                f"{separate} add --separate-items."
            ),
            "page": (
                f"On the audit page, set “{MENU}” to “{TOGETHER}” in step 2, and fill in the two "
                f"boxes under it. {separate} choose “{SEPARATE}”."
            ),
        }

    def _example(self, length: int) -> tuple[int, int, int]:
        """A number of sets, and the least and most items from each, that can fill a test."""
        sizes = np.sort(self.table["items"].to_numpy())[::-1]
        each = min(_USUAL_PER_SET, int(np.median(sizes)))
        count, most = min(math.ceil(length / each), len(sizes)), each + 1
        alone = (self._set_of < 0).sum()
        while sizes[:count].clip(max=most).sum() + alone < min(length, len(self._set_of)):
            count, most = (count, most + 1) if most < sizes[0] else (count + 1, most)
        return count, int(max(min(each - 1, length // count, sizes[count - 1]), 1)), most

    def findings(self) -> list[str]:
        """Sentences on the use of the sets, unless they are the fault."""
        if self.ignored:
            return []
        if self._separate:
            return [f"The items were stated to be separate. {self.drawn_on()}"]
        if not self._in_force:
            return [f"The rules on sets were not in force. {self.drawn_on()}"]
        top, cap = self.table.iloc[0], self._run.design.exposure_cap
        text = (
            f"{self.drawn_on()} The most used set, “{top['set']}”, is seen by "
            f"{percent(top['exposure'])} of examinees."
        )
        if idle := int((self.table["exposure"] == 0).sum()):
            text += f" {counted(idle, 'set was', 'sets were')} never given."
        if over := int((self.table["exposure"] > cap).sum()):
            text += (
                f" The exposure cap of {percent(cap)} is on items, not on sets: "
                f"{counted(over, 'set is', 'sets are')} seen by more examinees than that."
            )
        return [text]
