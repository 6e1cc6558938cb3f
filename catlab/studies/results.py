"""A study's results, as tidy tables."""

import html
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from catlab import validate
from catlab.distributions import Distribution
from catlab.studies.study import Condition, Study, describe
from catlab.version import __version__

#: One condition's results as plain data: what a worker returns, and what is saved.
Outcome = dict[str, Any]


def measure(condition: Condition) -> Outcome:
    try:
        run = condition.simulate(keep_steps=False)
    except ValueError as error:
        raise ValueError(f"{describe(condition.levels)}: {error}") from None
    summary, population = run.summary(), condition.setting.population
    summary.loc["items"] = [len(run.pool), 0]
    outcome: Outcome = {"catlab": __version__, "D": run.pool.D, "by_ability": {}}
    outcome["measures"] = summary.reset_index().to_dict("list")
    if population.groups is not None or not isinstance(population.ability, Distribution):
        outcome["by_ability"] = run.by_ability(population.groups).reset_index().to_dict("list")
    return outcome


@dataclass(frozen=True, eq=False)
class Results:
    """Each table starts with a column per factor, then `replication`, its `seed`, and `D`."""

    study: Study
    version: str
    #: A row per condition, replication and measure: `measure`, `value`, `mc_error`.
    measures: pd.DataFrame
    #: A row per condition, replication and ability or group; empty if the population has neither.
    by_ability: pd.DataFrame

    @classmethod
    def gather(cls, study: Study, outcomes: Sequence[Outcome]) -> "Results":
        def stack(name: str) -> pd.DataFrame:
            tables = [
                pd.DataFrame(
                    one.levels
                    | {"replication": one.replication, "seed": one.seed, "D": outcome["D"]}
                    | outcome[name]
                )
                for one, outcome in zip(study.conditions(), outcomes, strict=True)
                if outcome[name]
            ]
            return pd.concat(tables, ignore_index=True) if tables else pd.DataFrame()

        return cls(study, outcomes[0]["catlab"], stack("measures"), stack("by_ability"))

    def mean(self, *measures: str) -> pd.DataFrame:
        """A row per condition and a column per measure, averaged over the replications."""
        return self._over_replications("mean", measures)

    def spread(self, *measures: str) -> pd.DataFrame:
        """The same table, with the SD between replications."""
        return self._over_replications("std", measures)

    def curves(self, measure: str) -> pd.DataFrame:
        """A row per ability or group and a column per condition, averaged over the replications."""
        rows = self.by_ability
        if rows.empty:
            raise ValueError("This study's population has no list of abilities, and no groups.")
        if measure not in rows:
            raise ValueError(
                f"There is no measure {measure!r}. {validate.suggestion(measure, rows)}"
            )
        factors = rows[list(self.study.factors)].astype(str)
        names = factors.agg(", ".join, axis=1) if self.study.factors else self.study.name
        place = "theta" if "theta" in rows else "group"
        table = rows.assign(condition=names).pivot_table(measure, place, "condition", sort=False)
        return table.rename_axis(columns=None)

    def _over_replications(self, statistic: str, wanted: Sequence[str]) -> pd.DataFrame:
        rows, known = self.measures, list(self.measures["measure"].unique())
        for name in (name for name in wanted if name not in known):
            raise ValueError(f"There is no measure {name!r}. {validate.suggestion(name, known)}")
        factors = list(self.study.factors) or ["study"]
        groups = rows.assign(**{} if self.study.factors else {"study": self.study.name})
        table = groups.groupby([*factors, "measure"], sort=False)["value"].agg(statistic)
        return table.unstack(sort=False)[list(wanted) or known].rename_axis(columns=None)

    def _headline(self) -> pd.DataFrame:
        return self.mean("ipui", "se", "bias", "mse", "length").round(3)

    def _caption(self) -> str:
        scaling = ", ".join(f"{D:g}" for D in self.measures["D"].unique())
        return f"{self.study!r}, D = {scaling}, catlab {self.version}"

    def __repr__(self) -> str:
        return f"{self._caption()}\n{self._headline()}"

    def _repr_html_(self) -> str:
        return f"<p>{html.escape(self._caption())}</p>{self._headline().to_html(max_rows=40)}"
