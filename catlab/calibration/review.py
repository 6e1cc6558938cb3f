"""A calibration with every check of its fit, in tables and in sentences."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import ndtri

from catlab._support.text import counted, first_few, listed
from catlab.calibration.anchors import places_in
from catlab.calibration.fit.dimensions import Dimensionality, dimensionality
from catlab.calibration.fit.items import item_fit
from catlab.calibration.fit.pairs import local_dependence
from catlab.calibration.fit.persons import person_fit
from catlab.calibration.result import Calibration
from catlab.engine.responses import NOT_GIVEN
from catlab.io.answer_sheets import AnswerSheets
from catlab.items.pool import ItemPool

#: The chance of naming any item or pair at all, if all fit.
LEVEL = 0.05
#: Rules of thumb for what matters: S-X²'s RMSEA × √df, which does not follow the test's length;
#: adjusted Q3; and drift, in SDs of the people.
MISFIT, Q3, DRIFT = 0.2, 0.2, 0.3
PERSON_LEVEL = 0.01
OPTIONAL_TABLES = ("item_pairs", "loadings")
_PAIRS_KEPT = 1000


class Review:
    def __init__(self, fit: Calibration, sheets: AnswerSheets, adaptive: bool | None) -> None:
        self.fit, self._adaptive = fit, adaptive
        kept = fit.items["in_pool"].to_numpy()
        #: The bank's items that are among the answers, in their order.
        self.pool: ItemPool = fit.pool.subset(fit.pool.ids[places_in(fit.pool, sheets.items[kept])])
        scores = sheets.scores[:, kept].astype(np.float32)
        scores[scores == NOT_GIVEN] = np.nan
        self.answers = pd.DataFrame(scores, sheets.people, self.pool.ids, copy=False)
        self.is_fixed = (fit.items["model"] == "fixed").to_numpy()[kept]
        #: Why a check could not be made.
        self.refusals: list[str] = []

    @cached_property
    def items(self) -> pd.DataFrame:
        estimated = bool(self.is_fixed.mean() < 0.5)
        table = item_fit(self.pool, self.answers, adaptive=self._adaptive, estimated=estimated)
        drift, source = table.filter(like="drift").columns, table[self.is_fixed]
        # New items were fitted to these answers, and are no yardstick. But in an adaptive test, the
        # items that a person got may depend on their answers to the new ones.
        if 0 < self.is_fixed.sum() < len(table) and not table.attrs["adaptive"]:
            anchors = self.pool.subset(self.is_fixed.tolist())
            source = self._tried(item_fit, anchors, self.answers[anchors.ids], adaptive=False)
        table[drift] = np.nan
        if source is not None:
            table.loc[self.is_fixed, drift] = source[drift].to_numpy()
        return table

    @property
    def is_adaptive(self) -> bool:
        return bool(self.items.attrs["adaptive"])

    @cached_property
    def people(self) -> pd.DataFrame:
        return person_fit(self.pool, self.answers, adaptive=self._adaptive)

    @cached_property
    def pairs(self) -> pd.DataFrame | None:
        return self._unless_adaptive(local_dependence)

    @cached_property
    def dimensions(self) -> Dimensionality | None:
        return self._unless_adaptive(dimensionality)

    def _unless_adaptive(self, check: Callable[..., Any]) -> Any:
        return (
            None
            if self.is_adaptive
            else self._tried(check, self.pool, self.answers, adaptive=False)
        )

    def _tried(self, check: Callable[..., Any], *given: Any, **options: Any) -> Any:
        try:
            return check(*given, **options)
        except ValueError as refusal:  # too few answers for this check
            self.refusals.append(str(refusal))
            return None

    @property
    def misfits(self) -> pd.DataFrame:
        """The items whose S-X² is beyond chance, with the largest effect first."""
        return _beyond_chance(self.items, "s_x2_p").sort_values("s_x2_rmsea", ascending=False)

    @property
    def poor(self) -> pd.DataFrame:
        return self.misfits.query("s_x2_rmsea * s_x2_df**0.5 >= @MISFIT")

    @property
    def drifted(self) -> pd.DataFrame:
        moved = _beyond_chance(self.items, "drift_p")
        return moved[moved["drift"].abs() > DRIFT * self.fit.population.sd]

    @property
    def dependent(self) -> pd.DataFrame:
        if self.pairs is None:
            return pd.DataFrame(columns=["item", "other"])
        chance = -ndtri(LEVEL / len(self.pairs)) * self.pairs["se"]
        return self.pairs[self.pairs["q3_adjusted"] > np.maximum(Q3, chance)]

    def verdict(self) -> str:
        new = self.fit.items[self.fit.items["model"] != "fixed"]
        usable, size = int(new["in_pool"].sum()), len(self.fit.pool)
        if not self.is_fixed.any():
            share = f"all {usable:,}" if usable == len(new) else f"{usable:,} of the {len(new):,}"
            return f"The bank holds {share} items, calibrated on {self.fit.people:,} people."
        added = (
            f" and {usable:,} of the {counted(len(new), 'new item', 'new items')}"
            if len(new)
            else ""
        )
        known = counted(size - usable, "fixed item", "fixed items")
        return f"The bank holds the {known}{added}. The answers are of {self.fit.people:,} people."

    def faults(self) -> list[str]:
        """What the user should act on before using the bank."""
        fit, serious = self.fit, self.poor
        found, care = [fit.warning] if fit.warning else [], fit.problems.query("in_pool")
        if len(care):
            named = [f"{x.item} ({x.problem})" for x in care.itertuples()]
            found.append(f"In the bank, but to be used with care: {first_few(named)}.")
        if len(serious):
            found.append(f"The model describes these items poorly: {_named(serious)}.")
        if len(self.drifted):
            found.append(
                f"These fixed items have drifted: {_named(self.drifted)}. They distort the scale "
                "of any new items. Take them out of the fixed bank, and calibrate again."
            )
        if len(self.dependent):
            pairs = [f"{x.item} with {x.other}" for x in self.dependent.itertuples()]
            found.append(
                f"These pairs of items depend on each other: {first_few(pairs)}. Read them. If one "
                "gives away or repeats the other, keep one, or add them into one item."
            )
        if self.dimensions and self.dimensions.verdict == "more than one dimension":
            found.append(
                "The items measure more than one ability, so one score leaves something out. "
                "If the second ability matters to you, calibrate each part of the test by itself."
            )
        return found + self._unchecked()

    def _unchecked(self) -> list[str]:
        """What the silence of the other sentences does not vouch for."""
        if self.is_adaptive:
            skipped = (
                "Only infit, outfit and drift were checked, since the answers are treated as "
                "adaptive."
            )
            groups = (
                " If instead different groups took different forms, the estimates are biased: "
                "calibrate one group first, and hold its items fixed for the next."
            )
            return [skipped + groups * (self._adaptive is None)]
        made = {
            "S-X²": self.items["s_x2"].notna().any(),
            "local dependence": self.pairs is not None,
            "dimensionality": self.dimensions is not None,
        }
        lacking = listed([name for name, done in made.items() if not done])
        return [f"The answers are too few or too scattered to check {lacking}."] if lacking else []

    def tables(self) -> dict[str, pd.DataFrame]:
        more = {} if self.pairs is None else {"item_pairs": self.pairs.head(_PAIRS_KEPT)}
        if self.dimensions:
            more["loadings"] = self.dimensions.loadings
        return more | {
            "estimates": self.fit.items,
            "problems": self.fit.problems,
            "item_fit": self.items,
            "person_fit": self.people.rename_axis("person").reset_index(),
        }


def _beyond_chance(table: pd.DataFrame, p: str) -> pd.DataFrame:
    """By Bonferroni's rule."""
    return table[table[p] < LEVEL / max(table[p].count(), 1)]


def _named(table: pd.DataFrame) -> str:
    return first_few(table["item"].tolist())
