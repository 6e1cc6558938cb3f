"""A study's results, as tidy tables."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from catlab._support import validate
from catlab._support.pages import paragraphs
from catlab._support.version import __version__
from catlab.studies.paired import BETTER, judge
from catlab.studies.study import Condition, Study, describe, value_at

#: One condition's results as plain data: what a worker returns, and what is saved.
Outcome = dict[str, Any]
Columns = dict[str, list[Any]]


def measure(condition: Condition) -> Outcome:
    try:
        run = condition.simulate(keep_steps=False)
    except ValueError as error:
        raise ValueError(f"{describe(condition.levels)}: {error}") from None
    summary, population = run.summary(), condition.setting.population
    summary.loc["items"] = [len(run.pool), 0]
    outcome: Outcome = {"catlab": __version__, **run.scale, "by_ability": {}}
    outcome["measures"] = summary.reset_index().to_dict("list")
    if population.reported_by:
        outcome["by_ability"] = run.by_ability(population.groups).reset_index().to_dict("list")
    return outcome


def _long(wide: Columns) -> Columns:
    """A row per ability and measure, so that no measure's name can collide with a factor's."""
    place, *names = (name for name in wide if not name.endswith("_mc_error"))
    unknown = [float("nan")] * len(wide[place])
    return {
        place: wide[place] * len(names),
        "measure": [name for name in names for _ in unknown],
        "value": [value for name in names for value in wide[name]],
        "mc_error": [error for name in names for error in wide.get(f"{name}_mc_error", unknown)],
    }


def require_measures(wanted: Sequence[str], known: Sequence[str]) -> None:
    for name in (name for name in wanted if name not in known):
        raise ValueError(f"There is no measure {name!r}. {validate.suggestion(name, known)}")


def _known_measures(rows: pd.DataFrame, wanted: Sequence[str]) -> list[str]:
    """The measures in `rows`, which must include the wanted ones."""
    known = list(rows["measure"].unique())
    require_measures(wanted, known)
    return known


@dataclass(frozen=True, eq=False)
class Results:
    """The results of a study. `run_study` and `read_results` return it.

    A condition is one combination of the factors' levels. A replication is one repeat of all the
    conditions, with new random numbers. The methods summarize the replications.

    Lesson 7 uses it.

    Parameters
    ----------
    study, version, measures, by_ability : see Attributes
        `run_study` fills them in.

    Attributes
    ----------
    study : Study
        The study that was run.
    version : str
        The version of catlab that ran it.
    measures : DataFrame
        A row for each condition, replication and measure. There is a column for each factor. Then
        come `replication`, `seed`, `D`, `optimum`, `measure`, `value` and `mc_error` (the Monte
        Carlo error).
    by_ability : DataFrame
        The same, for each true ability (`theta`) or ability `group`. It is empty if the population
        has neither a list of abilities nor groups.

    Examples
    --------
    >>> study = cl.Study(
    ...     pool=cl.RandomPool(50, D=1.7),
    ...     design=cl.Design(stop=cl.Stop(max_items=5)),
    ...     population=cl.Population(100),
    ...     factors={"test_length": cl.Vary("design.stop.max_items", [5, 10])},
    ... )
    >>> results = cl.run_study(study, progress=False)
    >>> results.mean("length", "items")
                 length  items
    test_length
    5               5.0   50.0
    10             10.0   50.0
    """

    study: Study
    version: str
    measures: pd.DataFrame
    by_ability: pd.DataFrame

    @classmethod
    def gather(cls, study: Study, outcomes: Sequence[Outcome | None]) -> Results:
        """Build the tables of a `study` from its `outcomes`, with None for each unfinished one."""
        pairs = zip(study.conditions(), outcomes, strict=True)
        finished = [(one, outcome) for one, outcome in pairs if outcome]

        def stack(name: str, shape: Callable[[Columns], Columns]) -> pd.DataFrame:
            tables = [
                pd.DataFrame(
                    one.levels
                    | {"replication": one.replication, "seed": one.seed, "D": outcome["D"]}
                    | {"optimum": outcome["optimum"]}
                    | shape(outcome[name])
                )
                for one, outcome in finished
                if outcome[name]
            ]
            return pd.concat(tables, ignore_index=True) if tables else pd.DataFrame()

        version = finished[0][1]["catlab"]
        return cls(study, version, stack("measures", dict), stack("by_ability", _long))

    @property
    def optimum(self) -> str:
        """The name of the optimum that IPUI was measured against. Several are joined by "or"."""
        return " or ".join(self.measures["optimum"].unique())

    def mean(self, *measures: str) -> pd.DataFrame:
        """The mean over the replications, with a row for each condition.

        There is a column for each of the named `measures`, such as "ipui" and "se". If you name
        none, all are given.
        """
        return self._over_replications("mean", measures)

    def spread(self, *measures: str) -> pd.DataFrame:
        """The standard deviation between the replications, with a row for each condition.

        There is a column for each of the named `measures`. If you name none, all are given.
        """
        return self._over_replications("std", measures)

    def curves(self, measure: str, statistic: str = "mean") -> pd.DataFrame:
        """One `measure`, with a row for each ability or group and a column for each condition.

        The `statistic` is "mean" for the mean over the replications, or "std" for the standard
        deviation between them.
        """
        rows, place = self._ability_rows()
        _known_measures(rows, [measure])
        rows = rows[rows["measure"] == measure]
        levels = rows[list(self.study.factors)].astype(str).itertuples(index=False)
        names = [", ".join(level) for level in levels] or [self.study.name] * len(rows)
        values = rows.groupby([place, pd.Series(names, rows.index)], sort=False)["value"]
        return self._labelled(values.agg(statistic).unstack(sort=False))

    def profile(self, **levels: Any) -> pd.DataFrame:
        """The measures of one condition for each ability or group, as means over the replications.

        `levels` names a level of each factor, as in `results.profile(pool_size=100)`.
        """
        rows, place = self._ability_rows()
        for name, level in self.study.condition(**levels).levels.items():
            rows = rows[rows[name] == level]
        if rows.empty:
            raise ValueError(f"The study was not run at {levels}. Choose one of its levels.")
        table = rows.groupby([place, "measure"], sort=False)["value"].mean().unstack(sort=False)
        table.attrs = rows[["D", "optimum"]].iloc[0].to_dict()
        return table

    def differences(
        self, factor: str, *measures: str, by_ability: bool = False, confidence: float = 0.95
    ) -> pd.DataFrame:
        """Compare each level of a factor with its first level.

        The two levels are subtracted replication by replication. The study needs at least 3
        replications. The t intervals allow for everything that a replication draws again.

        Parameters
        ----------
        factor : str
            The name of the factor.
        *measures : str
            Any of "mse", "se", "length", "ipui", "accuracy", "fidelity" and "bias". If you name
            none, all that can be compared are given.
        by_ability : bool, default False
            Compare at each ability, or in each ability group.
        confidence : float, default 0.95
            The confidence level of all the intervals together (Bonferroni's rule).

        Returns
        -------
        DataFrame
            `difference` is the level in `design` minus the first level, in `against`. `low` and
            `high` are the ends of its interval. `winner` is empty if the interval includes 0.
        """
        against = next(iter(self.study.levels(factor)))
        validate.count(
            "For intervals, the number of replications", self.study.replications, least=3
        )
        rows, *place = self._ability_rows() if by_ability else (self.measures,)
        known = [name for name in BETTER if name in set(rows["measure"])]
        for name in (name for name in measures if name not in known):
            raise ValueError(f"{name!r} cannot be compared. {validate.suggestion(name, known)}")
        keys = [*(name for name in self.study.factors if name != factor), *place, "measure"]
        if set(keys) & {"design", "against", "pairs", "difference", "low", "high", "winner"}:
            raise ValueError(
                "Another factor has the name of one of this table's columns. Rename it."
            )
        for name, path in (("ipui", "design.optimum"), ("accuracy", "design.stop.cut")):
            if name in known and self._varies_with(factor, path):
                if name in measures:
                    raise ValueError(f"{name} cannot be compared: {factor!r} changes {path}.")
                known.remove(name)
        rows = rows[rows["measure"].isin(measures or known)]
        first = rows[rows[factor] == against].set_index([*keys, "replication"])["value"]
        gaps = rows[rows[factor] != against].join(first.rename("_first"), on=[*keys, "replication"])
        gaps = gaps.assign(
            design=gaps[factor], against=against, value=gaps["value"] - gaps["_first"]
        )
        groups = gaps.groupby(["design", "against", *keys], sort=False)["value"]
        table = groups.agg(pairs="count", difference="mean", error="sem").reset_index()
        return self._labelled(judge(table, confidence, least=3))

    def _varies_with(self, factor: str, path: str) -> bool:
        seen: dict[tuple[Any, ...], Any] = {}
        for one in self.study.set({"replications": 1}).conditions():
            others = tuple(level for name, level in one.levels.items() if name != factor)
            if seen.setdefault(others, value := value_at(one.setting, path)) != value:
                return True
        return False

    def _labelled(self, table: pd.DataFrame) -> pd.DataFrame:
        scaling = self.measures["D"].unique().tolist()
        table.attrs = {"D": scaling[0] if len(scaling) == 1 else scaling, "optimum": self.optimum}
        return table

    def _ability_rows(self) -> tuple[pd.DataFrame, str]:
        if self.by_ability.empty:
            raise ValueError("This study's population has no list of abilities, and no groups.")
        return self.by_ability, "theta" if "theta" in self.by_ability else "group"

    def _over_replications(self, statistic: str, wanted: Sequence[str]) -> pd.DataFrame:
        rows, known = self.measures, _known_measures(self.measures, wanted)
        factors = list(self.study.factors) or ["study"]
        groups = rows.assign(**{} if self.study.factors else {"study": self.study.name})
        table = groups.groupby([*factors, "measure"], sort=False)["value"].agg(statistic)
        wide = table.unstack(sort=False).rename_axis(columns=None)
        return self._labelled(wide[list(wanted) or known])

    def _headline(self) -> pd.DataFrame:
        if any(one.setting.true_pool for one in self.study.conditions()):
            return self.mean("ipui", "se", "rmse", "coverage", "bias", "length").round(3)
        return self.mean("ipui", "se", "bias", "mse", "length").round(3)

    def _caption(self) -> str:
        scaling = ", ".join(f"{D:g}" for D in self.measures["D"].unique())
        caption = f"{self.study!r}, D = {scaling}, IPUI ({self.optimum}), catlab {self.version}"
        finished = len(self.measures.drop_duplicates([*self.study.factors, "replication"]))
        if finished < len(self.study):
            caption += f". Only {finished} of {len(self.study)} simulations are finished"
        return caption

    def __repr__(self) -> str:
        return f"{self._caption()}\n{self._headline()}"

    def _repr_html_(self) -> str:
        return f"{paragraphs([self._caption()])}{self._headline().to_html(max_rows=40)}"
