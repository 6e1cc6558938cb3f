"""A seed's case, and what its teacher may know about it."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import pandas as pd

from catlab._support import validate
from catlab.design.content import KingsburyZara
from catlab.design.design import Design
from catlab.design.estimation import EAP
from catlab.design.exposure import Randomesque
from catlab.design.stopping import Stop
from catlab.engine.simulate import simulate
from catlab.exercises.project import tables
from catlab.exercises.project.brief import Brief
from catlab.exercises.project.drawing import D, Flaw, Setting, Stream, draw_items, draw_setting
from catlab.exercises.project.limits import Figures, limits_for, repairs
from catlab.exercises.project.result import Result
from catlab.exercises.project.trials import DesignOrMaker, as_planned, design_for, trial
from catlab.items.distributions import Normal
from catlab.items.pool import ItemPool
from catlab.results.run import Run

DELIVERIES, EXAMINEES = 20, 500
_SAMPLE = 3000
_PRACTICE = "practice G"


@dataclass(frozen=True, repr=False, eq=False)
class Case:
    """An item pool and a board's brief. Get one from `case`. Lesson 29 uses it.

    Attributes
    ----------
    name : str
        Such as "Case 7".
    pool : ItemPool
        The present items.
    brief : Brief
        The population, the budget and the requirements.
    """

    name: str
    pool: ItemPool
    brief: Brief

    def simulate(self, design: Design) -> Run:
        """Give a `design` to 3,000 examinees of the brief's population, with the present pool.

        The run is for a diagnosis. A design that does not keep the brief's shares is refused,
        because it can avoid the weak areas, and so hide their flaws.
        """
        run = self._run(self.pool, design)
        if self.brief.measure(run)["unbalanced"]:
            raise ValueError(
                "This design does not keep the shares of this case's brief, so it can hide the "
                f"pool's flaws. Give it content=cl.KingsburyZara({self.brief.shares})."
            )
        return run

    def by_area(self, design: Design) -> pd.DataFrame:
        """A row for each area of the present pool, from the run that `simulate` makes of `design`.

        "Their mean a" is that of the items near the cut score, and NaN if there are none. "IPUI"
        is the mean efficiency of the items that were given from the area.
        """
        return tables.area_table(self.simulate(design), self.brief)

    def compare(
        self, designs: Mapping[str, Design], order: pd.DataFrame | None = None
    ) -> pd.DataFrame:
        """The board's limits, and a column of values for each of the named `designs`.

        The examinees are those of `simulate`. With an item-writing plan, `order`, its items are
        added to the pool at exactly their planned difficulties.
        """
        validate.kind("designs", designs, Mapping, '{"Present pool": design}')
        pool = self.pool if order is None else as_planned(self.pool, self.brief, order)
        runs = {name: self._run(pool, design) for name, design in designs.items()}
        return tables.beside_limits(runs, self.brief)

    def order_from(self, rows: Sequence[Sequence[Any]]) -> pd.DataFrame:
        """An item-writing plan. Each of the `rows` has an area, a difficulty and a count.

        Examples
        --------
        >>> from catlab.exercises import project
        >>> project.practice_case().order_from([["law", 0.5, 4]])
          content    b  count
        0     law  0.5      4
        """
        order = tables.order_table(rows, self.brief)
        as_planned(self.pool, self.brief, order)
        return order

    def _run(self, pool: ItemPool, design: Design) -> Run:
        theta = self.brief.population.sample(_SAMPLE, seed=1)
        return simulate(pool, design_for(pool, design), theta, seed=1)

    def rehearse(
        self,
        order: pd.DataFrame,
        design: DesignOrMaker,
        *,
        deliveries: int = DELIVERIES,
        seed: int = 1,
    ) -> Result:
        """Try a plan as the board will, but on examinees of your own.

        Parameters
        ----------
        order : pandas.DataFrame
            The item-writing plan, with the columns `content`, `b` and `count`.
        design : Design or function
            The rules of the test. A fixed or multistage test is assembled after the items have
            been delivered: give a function that takes the larger pool and returns the design::

                def my_form(pool):
                    shares = cl.KingsburyZara(mine.brief.shares)
                    items = cl.assemble_form(pool, 16, mine.brief.population, blueprint=shares)
                    return cl.Design(select=cl.FixedForm(items), stop=cl.Stop(max_items=16))

                mine.rehearse(my_order, my_form)
        deliveries : int
            How often the new items are written, from 5 to 200. Each time, they have new errors in
            their difficulties, and 500 new examinees take the test.
        seed : int
            The same seed gives the same result. The board's examinees are never used.

        Returns
        -------
        Result
            A verdict on each requirement, with feedback.
        """
        deliveries = validate.count("deliveries", deliveries, least=5, most=200)
        label = f"rehearsal {validate.count('seed', seed, least=0)}"
        return self._trial("rehearsal", label, order, design, deliveries)

    def score(self, order: pd.DataFrame, design: DesignOrMaker) -> Result:
        """The board's verdict on an `order` and a `design`, which are as in `rehearse`.

        The board uses hidden examinees and deliveries, which are the same in every call.
        """
        return self._trial("the board's verdict", "hidden", order, design, DELIVERIES)

    def _trial(
        self, kind: str, label: str, order: pd.DataFrame, design: DesignOrMaker, deliveries: int
    ) -> Result:
        title, stream = f"{self.name}, {kind}", Stream(f"{self.name} {label}")
        return trial(title, self.pool, self.brief, order, design, stream, deliveries, EXAMINEES)

    def __repr__(self) -> str:
        return f"{self.name}: a pool of {len(self.pool)} items\n{self.brief}"


class Notes(NamedTuple):
    """For the teacher: a case's planted `flaws`, and the `order` and `design` of one good plan."""

    flaws: list[Flaw]
    order: pd.DataFrame
    design: Design

    def __repr__(self) -> str:
        lines = (f"{count} in {area} at {b:zg}" for area, b, count in self.order.to_numpy(object))
        plan = f"One good plan, with {self.design.exposure}: {'; '.join(lines)}."
        return "\n".join([*(flaw.words for flaw in self.flaws), plan])


def case(seed: int) -> Case:
    """Your case for the final project. The same seed gives the same case in every release.

    Lesson 29 uses it.

    Parameters
    ----------
    seed : int
        A whole number, 0 or more.

    Examples
    --------
    >>> from catlab.exercises import project
    >>> project.case(7).name
    'Case 7'
    """
    label = _label(seed)
    return _case(f"Case {label}", label)


def practice_case() -> Case:
    """The case that lesson 29 solves as an example. It differs from every student's case."""
    return _case("Practice case", _PRACTICE)


def notes(seed: int) -> Notes:
    """For the teacher of lesson 29: the solution to the case of this `seed`."""
    setting, _, flaws, _ = _drawn(_label(seed))
    design = Design(
        start=setting.mean,
        estimate=EAP(setting.mean, setting.sd),
        content=KingsburyZara(setting.shares),
        exposure=Randomesque(setting.among),
        stop=Stop(max_items=setting.length),
    )
    return Notes(list(flaws), repairs(setting, flaws), design)


def _label(seed: int) -> str:
    return str(validate.count("seed", seed, least=0))


def _case(name: str, label: str) -> Case:
    x, items, _, limits = _drawn(label)
    pool = ItemPool(b=items["b"], a=items["a"], content=items["content"], D=D)
    population, shares = Normal(x.mean, x.sd), tuple(x.shares.items())
    own = frozenset(zip(pool.a.tolist(), pool.b.tolist(), strict=True))
    brief = Brief(x.purpose, population, x.cut, shares, x.length, x.budget, *limits, own)
    return Case(name, pool, brief)


@functools.lru_cache(maxsize=64)
def _drawn(label: str) -> tuple[Setting, pd.DataFrame, list[Flaw], Figures]:
    """Drawn again until the flaws matter enough."""
    streams = (Stream(f"{label}, draw {attempt}") for attempt in itertools.count())
    while True:
        stream = next(streams)
        setting = draw_setting(stream)
        items, flaws = draw_items(stream, setting)
        if limits := limits_for(setting, items, flaws):
            return setting, items, flaws, limits
