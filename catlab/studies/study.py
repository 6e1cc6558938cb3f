"""A study: one setting, the factors that vary it, and how often each condition is repeated."""

from __future__ import annotations

import dataclasses
import itertools
import math
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from functools import cached_property, reduce
from typing import Any

import numpy as np

from catlab._support import randomness, validate
from catlab._support.arrays import Floats
from catlab._support.settings import checked, part, setting, store
from catlab._support.validate import like
from catlab.design.design import A_DESIGN, Design
from catlab.engine.simulate import simulate
from catlab.items.pool import ItemPool
from catlab.results.run import Run
from catlab.studies.recalibration import CalibratedPool, believed_pool, require_truth
from catlab.studies.recipes import A_POPULATION, PoolRecipe, Population, drawn

MOST_RUNS = 100_000
#: Values by dotted path, such as {"design.stop.max_items": 30}.
Changes = Mapping[str, Any]
_RESULT_COLUMNS = {
    "replication", "seed", "D", "optimum", "measure", "value", "mc_error", "theta", "group",
    "catlab",
}  # fmt: skip


@part
class Vary:
    """A factor of a `Study` that sets one value to each of some numbers in turn.

    Lesson 7 runs a study with such a factor.

    Parameters
    ----------
    path : str
        Where the value is, with dots: "pool.size" or "design.stop.max_items".
    values : list of float
        The levels of the factor.

    Examples
    --------
    >>> cl.Vary("pool.size", [50, 100]).values
    (50, 100)
    """

    path: str = setting(like(str, '"pool.size"'))
    values: Sequence[float]

    def _check_together(self) -> None:
        numbers = validate.numbers(f"The values of {self.path}", self.values)
        if not 0 < len(numbers) == len(set(numbers)):
            raise ValueError(f"The values of {self.path} must be one or more different numbers.")
        store(self, values=tuple(map(int if (numbers % 1 == 0).all() else float, numbers)))


_A_POOL = "cl.RandomPool(250, D=1.7) or an ItemPool"


@checked
class Setting:
    """A pool, a design and a population: all that one simulation needs but a seed."""

    _: KW_ONLY
    pool: PoolRecipe | CalibratedPool | ItemPool = setting(
        like(PoolRecipe | CalibratedPool | ItemPool, _A_POOL)
    )
    design: Design = setting(A_DESIGN)
    population: Population = setting(A_POPULATION)
    true_pool: PoolRecipe | ItemPool | None = setting(
        like(PoolRecipe | ItemPool, _A_POOL), default=None
    )


@dataclass(frozen=True, eq=False)
class Condition:
    """One replication of one condition. Its pools and `theta` are drawn on first use."""

    levels: dict[str, Any]
    replication: int
    setting: Setting
    seed: int
    pool_seed: int
    population_seed: int

    @property
    def design(self) -> Design:
        return self.setting.design

    @cached_property
    def pool(self) -> ItemPool:
        return believed_pool(self.setting.pool, self.true_pool, self.pool_seed, self.design)

    @cached_property
    def true_pool(self) -> ItemPool | None:
        return drawn(self.setting.true_pool, self.pool_seed, self.design)

    @cached_property
    def theta(self) -> Floats:
        return self.setting.population.draw(self.population_seed)

    def simulate(self, *, keep_steps: bool = True) -> Run:
        return simulate(
            self.pool,
            self.design,
            self.theta,
            true_pool=self.true_pool,
            seed=self.seed,
            keep_steps=keep_steps,
        )


def _factors(name: str, value: Any) -> dict[str, Any]:
    return dict(validate.kind(name, value, Mapping, '{"size": cl.Vary("pool.size", [50, 100])}'))


def _redraw(name: str, value: Any) -> tuple[str, ...]:
    if not isinstance(value, list | tuple) or any(x not in ("pool", "population") for x in value):
        raise ValueError(f'{name} must list "pool", "population" or both, not {value!r}.')
    return tuple(value)


@part
class Study(Setting):
    """A simulation study: every combination of the factors' levels, repeated several times.

    Within a replication all conditions share one seed, so they meet the same people and answers as
    far as they can. `run_study` runs it. Lesson 7 teaches factors and replications.

    Parameters
    ----------
    pool : ItemPool, RandomPool, JoinedPool, IdealPool or CalibratedPool
        The items, or how to draw them.
    design : Design
        The rules of the test.
    population : Population
        The examinees.
    true_pool : ItemPool, RandomPool or JoinedPool, optional
        The items as they really are, as in `simulate`. It is drawn with the same random numbers as
        `pool`, and again whenever that is.
    name, description : str
        They appear with the results.
    factors : dict
        For each factor's name: a `Vary`, or named levels with their changes, such as
        {"short": {"design.stop.max_items": 10}, "long": {"design.stop.max_items": 30}}.
    replications : int
        How often each condition is run. Each replication has new answers.
    redraw : list of str
        What is drawn again in each replication: "pool", "population" or both.
    seed : int
        The same seed gives the same results.

    Examples
    --------
    >>> cl.Study(
    ...     pool=cl.RandomPool(50, D=1.7),
    ...     design=cl.Design(stop=cl.Stop(max_items=10)),
    ...     population=cl.Population(500),
    ...     factors={"size": cl.Vary("pool.size", [50, 100])},
    ... )
    Study 'study': 2 levels of size × 1 replication, 1,000 tests, seed 1
    """

    _: KW_ONLY
    name: str = setting(like(str, '"pool size"'), default="study")
    description: str = setting(like(str, '"What the study asks."'), default="")
    factors: Mapping[str, Vary | Mapping[str, Changes]] = setting(_factors, default_factory=dict)
    replications: int = setting(validate.count, default=1)
    redraw: Sequence[str] = setting(_redraw, default=("pool", "population"))
    seed: int = setting(validate.count, default=1, least=0)

    def _check_together(self) -> None:
        for name in self.factors.keys() & _RESULT_COLUMNS:
            raise ValueError(f"The results have a column {name!r} already. Rename that factor.")
        validate.count("The number of runs", len(self), most=MOST_RUNS)
        if len({one.population.reported_by for _, one in self._settings} - {None}) > 1:
            raise ValueError(
                "Some levels list abilities and others group them. Use one of the two."
            )

    def __len__(self) -> int:
        """The number of simulations: conditions × replications."""
        return self.replications * math.prod(len(self.levels(name)) for name in self.factors)

    def levels(self, factor: str) -> dict[Any, Changes]:
        """Each level of a `factor`, with the changes that it makes."""
        if factor not in self.factors:
            hint = validate.suggestion(factor, self.factors)
            raise ValueError(f"The study has no factor {factor!r}. {hint}")
        levels = self.factors[factor]
        if isinstance(levels, Vary):
            return {value: {levels.path: value} for value in levels.values}
        named = isinstance(levels, Mapping) and all(
            isinstance(name, str) and isinstance(changes, Mapping)
            for name, changes in levels.items()
        )
        if not named or not levels:
            raise ValueError(
                f"The factor {factor!r} needs a path and values, or named levels such as "
                '{"short": {"design.stop.max_items": 10}}.'
            )
        return dict(levels)

    def set(self, changes: Changes) -> Study:
        """A copy with `changes` at dotted paths, such as {"population.examinees": 500}."""
        changed = _changed(self, changes)
        for name in changed.factors:
            for level, theirs in changed.levels(name).items():
                for path, other in itertools.product(changes, theirs):
                    lost = _within(other, path) and value_at(changed, other) != value_at(
                        self, other
                    )
                    if lost or _within(path, other):
                        raise ValueError(
                            f"The factor {name!r} sets {other} at its level {level!r}, which would "
                            f"undo this change to {path}. Choose levels with .at({name}=[...])."
                        )
        return changed

    def at(self, **levels: Sequence[Any]) -> Study:
        """A copy with only these `levels` of the named factors. A `Vary` takes any numbers."""
        factors = dict(self.factors)
        for name, wanted in levels.items():
            known, factor = self.levels(name), factors[name]
            if isinstance(factor, Vary):
                factors[name] = Vary(factor.path, wanted)
                continue
            names = [str(level) for level in (wanted if np.ndim(wanted) else [wanted])]
            for level in (level for level in names if level not in known):
                hint = validate.suggestion(level, known)
                raise ValueError(f"The factor {name!r} has no level {level!r}. {hint}")
            factors[name] = {level: known[level] for level in names}
        return dataclasses.replace(self, factors=factors)

    def condition(self, replication: int = 1, **levels: Any) -> Condition:
        """One `replication` of one condition, to look inside. Name the `levels` of all factors."""
        narrowed = self.at(**{name: [level] for name, level in levels.items()})
        for name in (name for name in self.factors if len(narrowed.levels(name)) > 1):
            raise ValueError(
                f"Name a level of {name!r}. {validate.suggestion('', self.levels(name))}"
            )
        return narrowed._replicate(validate.count("replication", replication))[0]

    def conditions(self) -> list[Condition]:
        """Every simulation of the study, replication by replication."""
        return [one for number in range(self.replications) for one in self._replicate(number + 1)]

    def __repr__(self) -> str:
        sizes = [f"{len(self.levels(name))} levels of {name}" for name in self.factors]
        sizes.append(f"{self.replications} replication{'s' * (self.replications > 1)}")
        tests = self.replications * sum(one.population.size for _, one in self._settings)
        return f"Study {self.name!r}: {' × '.join(sizes)}, {tests:,} tests, seed {self.seed}"

    @cached_property
    def _settings(self) -> list[tuple[dict[str, Any], Setting]]:
        base = Setting(**{x.name: getattr(self, x.name) for x in dataclasses.fields(Setting)})
        settings = []
        for chosen in itertools.product(*(self.levels(name).items() for name in self.factors)):
            levels = dict(zip(self.factors, (level for level, _ in chosen), strict=True))
            pairs = [pair for _, changes in chosen for pair in changes.items()]
            try:
                for (_, one), (_, two) in itertools.combinations(chosen, 2):
                    for path, other in itertools.product(one, two):
                        if _within(path, other) or _within(other, path):
                            raise ValueError(
                                f"Two factors set the same path: {path} and {other}. Give each "
                                "factor settings of its own."
                            )
                changed = _changed(base, dict(pairs))
                require_truth(changed.pool, changed.true_pool)
                settings.append((levels, changed))
            except ValueError as error:
                raise ValueError(f"{describe(levels)}: {error}") from None
        return settings

    def _replicate(self, number: int) -> list[Condition]:
        seed = self.seed if number == 1 else randomness.key(self.seed, "replication", number) >> 16
        seeds = [seed if part in self.redraw else self.seed for part in ("pool", "population")]
        return [Condition(levels, number, one, seed, *seeds) for levels, one in self._settings]


def describe(levels: Mapping[str, Any]) -> str:
    return "At " + ", ".join(f"{k} = {v}" for k, v in levels.items()) if levels else "In the study"


def value_at(part: Any, path: str) -> Any:
    """The setting at a dotted path, or None."""
    return reduce(lambda inner, name: getattr(inner, name, None), path.split("."), part)


def _within(path: str, other: str) -> bool:
    return f"{path}.".startswith(f"{other}.")


def _changed(part: Any, changes: Changes, place: str = "") -> Any:
    """`part` with all the changes made at once, so that no half-changed state is checked."""
    fields = (
        [field.name for field in dataclasses.fields(part)] if dataclasses.is_dataclass(part) else []
    )
    direct: dict[str, Any] = {}
    deeper: dict[str, dict[str, Any]] = {}
    for path, value in changes.items():
        name, _, rest = str(path).partition(".")
        if name not in fields:
            hint = validate.suggestion(name, fields) or f"Set {place[:-1]} as a whole instead."
            raise ValueError(f"There is no {place}{name}. {hint}")
        if rest:
            deeper.setdefault(name, {})[rest] = value
        else:
            direct[name] = value
    for name, inner in deeper.items():
        direct[name] = _changed(direct.get(name, getattr(part, name)), inner, f"{place}{name}.")
    return dataclasses.replace(part, **direct)
