"""The tables by which a pool is judged."""

from __future__ import annotations

from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from catlab._support.arrays import Bools
from catlab.audit.fixed_items import subject
from catlab.audit.set_use import SetUse
from catlab.audit.standards import Standards, noise_factor
from catlab.audit.trial import Trial
from catlab.audit.weak_spots import badly_served, service, weak_spots
from catlab.items import span
from catlab.results import outcomes
from catlab.results.run import Run

_USUAL_CAP = 0.2  # the dissertation's mark of an overexposed item


class Evidence:
    """Abilities and errors in these tables are on the reporting `scale`; those in `run` are not."""

    def __init__(self, trial: Trial, standards: Standards) -> None:
        self.trial, self.run, self.standards = trial, trial.run, standards
        self.floor, self.tolerance = standards.floor, standards.tolerance
        self.seed, self.scale = standards.seed, standards.scale
        self.cuts = tuple(round(self.scale.score(cut), 9) for cut in standards.cuts)
        #: As it is given: None, a number, or several.
        self.cut = self.cuts[0] if len(self.cuts) == 1 else self.cuts or None
        self.cap = trial.asked.exposure_cap
        self.overexposed_above = self.cap if self.cap < 1 else _USUAL_CAP
        self.subject, self._unit = subject(trial.asked), span.unit(self.run.pool)
        self.set_use = SetUse.of(trial, standards.separate_items)

    @cached_property
    def supply(self) -> pd.DataFrame:
        """For each area: `items`, `per_test`, `needed` and `short_by`."""
        return self.trial.supply()

    @property
    def weak_spots(self) -> pd.DataFrame:
        """For each weak spot: its `area`, what it `needs`, `low`, `high` and its `share`."""
        return self._bad_service[0]

    @property
    def badly_served(self) -> float:
        """The share of examinees who are served badly over the whole test."""
        return self._bad_service[1]

    @property
    def feasible(self) -> bool:
        """Whether the pool can meet the design's blueprint, length and exposure cap."""
        return not self.trial.refusal

    @property
    def concessions(self) -> str:
        """How the simulation departed from the design, or ""."""
        return self.trial.concessions

    @property
    def ignores_sets(self) -> bool:
        """Whether the pool seems to have item sets, such as passages, that the test breaks up."""
        return bool(self.set_use and self.set_use.ignored)

    @property
    def sets(self) -> pd.DataFrame | None:
        """Each item `set`, the most used first: `items`, `exposure`, and items `per_test`."""
        return None if self.set_use is None else self.set_use.table

    @property
    def paths(self) -> pd.DataFrame:
        """A panel's `run.paths`, on the reporting scale."""
        paths = self.run.paths
        return self.scale.table(paths).assign(estimate=self.scale.score(paths["estimate"]))

    @cached_property
    def items(self) -> pd.DataFrame:
        """Each item's `exposure` and `status`: "overexposed", "never used" or "in use".

        `exposure_in_a_band` is its highest within any band of `exposure_by_ability`.
        """
        pool, exposure = self.run.pool, self.run.items["exposure"]
        status = np.select(
            [exposure > self._exposure_limit(len(self.run)), exposure == 0],
            ["overexposed", "never used"],
            "in use",
        )
        return pd.DataFrame(
            {
                "item": pool.ids,
                "area": pool.areas,
                "a": pool.a,
                "b": pool.b,
                "exposure": exposure,
                "status": status,
                "exposure_in_a_band": self._band_exposure.max(axis=0).to_numpy(),
            }
        )

    @cached_property
    def measures(self) -> pd.DataFrame:
        """`run.summary()`, with the audit's own: `under_floor`, `ran_out` and more."""
        people, cuts, table = self.run.examinees, self.standards.cuts, self.run.summary()
        theta = people["theta"].to_numpy()
        own = self._per_examinee
        more: dict[Any, Any] = {name: own[name] for name in own if name not in table.index}
        if cuts:
            more |= outcomes.decisions(theta, people["estimate"].to_numpy(), cuts)
            more["consistency"] = self._same_level_twice(cuts)
        if self.near_cut is not None:
            more["reliability_near_cut"] = self._reliability_with(people["se"][self.near_cut])
        for name, values in more.items():
            table.loc[str(name)] = pd.Series(values, dtype=float).agg(["mean", "sem"]).to_numpy()
        table["mc_error"] *= noise_factor(self.run)
        return self.scale.table(table.T).T

    @cached_property
    def near_cut(self) -> Bools | None:
        """Marks on the examinees near the decision that the test is built for, if there is one.

        Such a test need not be precise far from it.
        """
        theta, target = self.run.examinees["theta"].to_numpy(), self.standards.fixed_target
        places = self.trial.asked.stop.cuts or (() if target is None else (target,))
        return self.standards.is_near(theta, places) if places and np.ptp(theta) else None

    @cached_property
    def reliability(self) -> tuple[str, float, float]:
        """The reliability that is checked: its name, its value and its Monte Carlo error."""
        people = self.run.examinees
        name = "reliability" if self.near_cut is None else "reliability_near_cut"
        if people["theta"].nunique() > 1:
            value, error = np.nan_to_num(self.measures.loc[[name]].to_numpy()[0])
        else:  # nobody differs, so a population of the usual SD stands in
            value, error = (1 - np.square(people["se"] / self._unit)).agg(["mean", "sem"])
        return name, value, error

    @cached_property
    def by_cut(self) -> pd.DataFrame:
        """For each `cut`: `accuracy`, its two errors, and `consistency` over two sittings."""
        theta, estimate = (self.run.examinees[name].to_numpy() for name in ("theta", "estimate"))
        rows = []
        for cut in self.standards.cuts:
            marks = pd.DataFrame(outcomes.decisions(theta, estimate, (cut,))).mean()
            row = {"cut": cut, "at_or_above": np.mean(theta >= cut)}
            row |= dict(marks[["accuracy", "pass_wrong", "fail_wrong"]])
            rows.append(row | {"consistency": self._same_level_twice((cut,)).mean()})
        return self.scale.table(pd.DataFrame(rows))

    @cached_property
    def confusion(self) -> pd.DataFrame:
        """Shares of all examinees, by true level and reported level."""
        people, cuts = self.run.examinees, self.standards.cuts
        if not cuts:
            return pd.DataFrame()
        names = self.standards.bands(self.run, cuts).cat.categories
        due = outcomes.true_level(people["theta"].to_numpy(), cuts)
        counts = np.zeros((len(names), len(names)))
        np.add.at(counts, (due, outcomes.level(people["estimate"].to_numpy(), cuts)), 1)
        table = pd.DataFrame(counts / len(people), names, names)
        return table.rename_axis(index="true level", columns="reported level")

    @cached_property
    def exposure_by_ability(self) -> pd.DataFrame:
        """For each band: the highest exposure, and how many items pass the cap, and 80%."""
        rates = self._band_exposure
        sizes = self._wide_bands.value_counts()[rates.index]
        limit = self._exposure_limit(sizes)
        return pd.DataFrame(
            {
                "examinees": sizes,
                "exposure_max": rates.max(axis=1),
                "over_cap": rates.gt(limit, axis=0).sum(axis=1),
                "over_80": rates.gt(np.maximum(limit, 0.8), axis=0).sum(axis=1),
            }
        )

    @cached_property
    def by_band(self) -> pd.DataFrame:
        """Means in the same few wide bands."""
        return self._means(self._per_examinee, self._wide_bands)

    @cached_property
    def by_ability(self) -> pd.DataFrame:
        """Means in narrow bands of true ability. The thin ends join the outermost bands."""
        return self._means(self._per_examinee, self._bands)

    @cached_property
    def by_area_and_ability(self) -> pd.DataFrame:
        """The mean `ipui` of an area's items in each band, where ten or more were given."""
        steps = self.run.steps[["ipui"]].assign(
            area=pd.Categorical(self.run.pool.areas)[self.run.item_positions],
            theta=self._bands.to_numpy()[self.run.steps["examinee"]],
        )
        groups = steps.groupby(["area", "theta"], observed=True)["ipui"]
        cells = groups.agg(ipui="mean", given="size")
        enough = cells["given"] >= min(10, cells["given"].max())
        return cells[enough].reset_index().astype({"area": str})

    @cached_property
    def by_area(self) -> pd.DataFrame:
        """`ipui` is the mean over examinees; `se` is the median that an area alone would give."""
        steps, items, pool = self.run.steps, self.run.item_positions, self.run.pool
        theta = self.run.examinees["theta"].to_numpy()[steps["examinee"]]
        area = pd.Series(pd.Categorical(pool.areas)[items])
        told = pd.Series(pool.model.information(theta, items))
        totals = told.groupby([area, steps["examinee"]], observed=True).sum()
        own = steps["ipui"].groupby([area, steps["examinee"]], observed=True).mean()
        stock = self.items.groupby("area", sort=False)
        return pd.DataFrame(
            {
                "items": stock.size(),
                "per_test": stock["exposure"].sum(),
                "ipui": own.groupby(level=0, observed=True).mean(),
                "se": totals.groupby(level=0, observed=True).median() ** -0.5 * self.scale.sd,
                "overexposed": stock["status"].agg(lambda x: (x == "overexposed").sum()),
                "never_used": stock["status"].agg(lambda x: (x == "never used").sum()),
            },
            index=stock.size().index,
        )

    @cached_property
    def by_position(self) -> pd.DataFrame:
        """The mean `ipui` and `se` at each position in the test."""
        return self._means(self.run.steps[["position", "ipui", "se"]], "position")

    def _means(self, table: pd.DataFrame, by: Any) -> pd.DataFrame:
        groups = table.groupby(by, observed=True)
        return self.scale.table(groups.size().to_frame("examinees").join(groups.mean()))

    def _same_level_twice(self, cuts: outcomes.Cuts) -> np.ndarray:
        first, second = (run.examinees["estimate"].to_numpy() for run in (self.run, self._again))
        return outcomes.level(first, cuts) == outcomes.level(second, cuts)

    def _exposure_limit(self, examinees: Any) -> Any:
        # An item held at the cap passes it a little: by chance here, and in its calibration.
        limit, capped = self.overexposed_above, self.run.design.exposure_cap < 1
        return limit + capped * (0.05 * limit + 3 * np.sqrt(limit * (1 - limit) / examinees))

    def _reliability_with(self, se: pd.Series) -> pd.Series:
        """Each examinee's share in the reliability that the test would have with these SEs."""
        spread = self.run.examinees["theta"].var()
        shrinks = self.run.design.estimate.shrinks
        return 1 - se**2 / (spread if shrinks else spread + np.square(se).mean())

    @cached_property
    def _bad_service(self) -> tuple[pd.DataFrame, float]:
        """Both at once, so that the large table of steps need not be kept."""
        steps = service(self.trial)
        spots = weak_spots(steps, self.run.examinees["theta"], self.floor, self._unit)
        # Those whose test ends within a fixed opening have no row.
        bad = badly_served(steps, self.floor, ["examinee"])["bad"]
        return self.scale.table(spots), float(bad.sum() / len(self.run))

    @cached_property
    def _again(self) -> Run:
        """A second sitting: the same examinees, with new answers."""
        sample = self.trial.sample
        return replace(sample, seed=sample.seed + 2).sit(self.run.pool, self.trial.used)

    @cached_property
    def _per_examinee(self) -> pd.DataFrame:
        people = self.run.examinees
        error = people["estimate"] - people["theta"]
        return self.standards.people(self.run).assign(
            bias=error, coverage=outcomes.covered(error, people["se"])
        )

    @cached_property
    def _wide_bands(self) -> pd.Series:
        return self.standards.bands(self.run, getattr(self.trial.asked.exposure, "bands", None))

    @cached_property
    def _band_exposure(self) -> pd.DataFrame:
        bands, size = self._wide_bands.cat.remove_unused_categories(), len(self.run.pool)
        codes, names = bands.cat.codes.to_numpy(np.intp), bands.cat.categories.rename("ability")
        cells = codes[self.run.steps["examinee"]] * size + self.run.item_positions
        uses = np.bincount(cells, minlength=len(names) * size).reshape(-1, size)
        return pd.DataFrame(uses / np.bincount(codes)[:, None], names)

    @cached_property
    def _bands(self) -> pd.Series:
        theta = self.run.examinees["theta"] / self._unit
        width = float(2.0 ** np.round(np.log2(max(theta.std(), 0.2) / 2)))
        middle = (theta.clip(*theta.quantile([0.005, 0.995])) / width).round() * width
        return self.scale.score(middle * self._unit).round(6) + 0.0
