"""A seed's case, and what its teacher may know about it."""

from __future__ import annotations

import functools
import itertools
from dataclasses import dataclass
from typing import NamedTuple

import pandas as pd

from catlab._support import validate
from catlab.design.content import KingsburyZara
from catlab.design.design import Design
from catlab.design.estimation import EAP
from catlab.design.exposure import Randomesque
from catlab.design.stopping import Stop
from catlab.exercises.project.brief import Brief
from catlab.exercises.project.drawing import D, Flaw, Setting, Stream, draw_items, draw_setting
from catlab.exercises.project.limits import Figures, limits_for, repairs
from catlab.exercises.project.result import Result
from catlab.exercises.project.trials import DesignOrMaker, trial
from catlab.items.distributions import Normal
from catlab.items.pool import ItemPool

DELIVERIES, EXAMINEES = 20, 500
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
            been delivered: give a function that takes the larger pool and returns the design.
        deliveries : int
            How often the new items are written, from 5 to 200. Each time, they have new errors in
            their difficulties, and 500 new examinees take the test.
        seed : int
            The same seed gives the same result. No seed gives the board's examinees.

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
    """The case that lesson 29 solves as an example. No seed gives it."""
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
    return Case(
        name, pool, Brief(x.purpose, population, x.cut, shares, x.length, x.budget, *limits)
    )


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
