"""How a study draws its pools and its examinees, anew in each replication."""

from __future__ import annotations

import functools
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

import numpy as np

from catlab._support import randomness, validate
from catlab._support.arrays import Floats
from catlab._support.settings import part, setting, store
from catlab.assembly.ideal_pools import bin_and_union, perfect_requests
from catlab.design.design import Design
from catlab.engine.simulate import MOST_EXAMINEES
from catlab.items.distributions import Distribution, Normal
from catlab.items.generate import STANDARD_NORMAL, Areas, generate_pool
from catlab.items.pool import ItemPool


def _labelled(seed: int, label: str | None) -> int:
    return seed if label is None else randomness.key(seed, label)


def _ability(name: str, value: Any) -> Any:
    return value if isinstance(value, Distribution) else validate.rising(name, value)


def _parts(name: str, pools: Any) -> tuple[RandomPool, ...]:
    if not isinstance(pools, list | tuple) or not pools:
        raise ValueError(f"{name} must be a list of at least one RandomPool.")
    return tuple(
        validate.kind("Each part", x, RandomPool, "cl.RandomPool(30, D=1.7)") for x in pools
    )


@part
class Population:
    """The examinees of a `Study`. By default they are drawn again in each replication.

    Lesson 15 uses it.

    Parameters
    ----------
    examinees : int
        How many; or how many at each ability, if `ability` is a list.
    ability : distribution or list of float
        Where the true abilities come from. With a list, results are also given for each ability.
    groups : list of float, optional
        Edges of ability. Results are then also given for each group between them.
    label : str, optional
        Populations that differ in their label are drawn independently.

    Examples
    --------
    >>> cl.Population(2, ability=[-1, 1]).draw(seed=1).tolist()
    [-1.0, -1.0, 1.0, 1.0]
    """

    examinees: int
    ability: Distribution | Sequence[float] = setting(_ability, default=STANDARD_NORMAL)
    groups: Sequence[float] | None = setting(validate.rising, default=None)
    label: str | None = None

    def _check_together(self) -> None:
        least = 1 if isinstance(self.ability, Distribution) else 2
        store(self, examinees=validate.count("examinees", self.examinees, least=least))
        validate.count("The number of examinees", self.size, most=MOST_EXAMINEES)

    @property
    def size(self) -> int:
        return self.examinees * (1 if isinstance(self.ability, Distribution) else len(self.ability))

    @property
    def reported_by(self) -> str | None:
        """The column by which a study's results are also given, if any."""
        if self.groups is not None:
            return "group"
        return None if isinstance(self.ability, Distribution) else "theta"

    def draw(self, seed: int) -> Floats:
        """The true abilities, for this `seed`."""
        if isinstance(self.ability, Distribution):
            return self.ability.sample(self.examinees, _labelled(seed, self.label))
        return np.repeat(self.ability, self.examinees)


A_POPULATION = validate.like(Population, "cl.Population(10_000)")


class PoolRecipe(ABC):
    @abstractmethod
    def draw(self, seed: int, design: Design) -> ItemPool:
        """A pool for this `seed` and `design`."""


def drawn(source: Any, seed: int, design: Design) -> Any:
    """A recipe's pool. Anything else is returned as it is."""
    return source.draw(seed, design) if isinstance(source, PoolRecipe) else source


@part
class RandomPool(PoolRecipe):
    """A pool for a `Study`, from `generate_pool`. By default each replication draws it again.

    Lesson 7 runs a study of such pools.

    Parameters
    ----------
    size : int
        The number of items.
    D : float
        The scaling constant, 1 or 1.7. You must state it.
    b, a, c, d : distribution or float
        Each item parameter: a distribution to draw from, or one value for all items.
    content : list or dict, optional
        The names of areas of equal size, or each area's share.
    label : str, optional
        Pools that differ in their label are drawn independently.

    Examples
    --------
    >>> len(cl.RandomPool(50, D=1.7).draw(seed=1, design=cl.Design(stop=cl.Stop(max_items=5))))
    50
    """

    size: int = setting(validate.count)
    D: float | None = None
    b: Distribution | float = STANDARD_NORMAL
    a: Distribution | float = 1.0
    c: Distribution | float = 0.0
    d: Distribution | float = 1.0
    content: Areas = None
    label: str | None = None

    def _check_together(self) -> None:
        self._generate(1, seed=0)  # so that a wrong argument is reported now

    def draw(self, seed: int, design: Design) -> ItemPool:
        return self._generate(self.size, _labelled(seed, self.label))

    def _generate(self, size: int, seed: int) -> ItemPool:
        return generate_pool(
            size, D=self.D, b=self.b, a=self.a, c=self.c, d=self.d, content=self.content, seed=seed
        )


@part
class JoinedPool(PoolRecipe):
    """Several random pools as one, for a `Study`: areas that differ in difficulty, for example.

    Lesson 10 is about a pool with such areas.

    Parameters
    ----------
    parts : list of RandomPool
        Each is drawn independently.

    Examples
    --------
    >>> easy = cl.RandomPool(20, D=1.7, b=cl.Normal(-1, 1), content="algebra")
    >>> hard = cl.RandomPool(30, D=1.7, b=cl.Normal(1, 1), content="geometry")
    >>> len(cl.JoinedPool([easy, hard]).draw(seed=1, design=cl.Design(stop=cl.Stop(max_items=5))))
    50
    """

    parts: Sequence[RandomPool] = setting(_parts)

    def draw(self, seed: int, design: Design) -> ItemPool:
        pools = (one.draw(randomness.key(seed, n), design) for n, one in enumerate(self.parts))
        return functools.reduce(ItemPool.extend, pools)


@part
class IdealPool(PoolRecipe):
    """An ideal pool for the design of a `Study`, by `perfect_requests` and `bin_and_union`.

    Lesson 11 teaches the method.

    Parameters
    ----------
    population : Population
        The examinees on whom the pool is built. They are not those who are tested with it.
    D : float
        The scaling constant, 1 or 1.7. You must state it.
    width : float, optional
        Of a bin. The default is 0.4 SD of `scale`.
    spares : int
        Items added to every bin of every area.
    a : float
        The discrimination of every item.
    scale : Normal, optional
        The curve on which the bins are laid out; see `bin_and_union`.

    Examples
    --------
    >>> recipe = cl.IdealPool(cl.Population(200), D=1.7)
    >>> len(recipe.draw(seed=1, design=cl.Design(stop=cl.Stop(max_items=5))))
    22
    """

    population: Population = setting(A_POPULATION)
    D: float | None = None
    width: float | None = setting(validate.number, default=None, positive=True)
    spares: int = setting(validate.count, default=0, least=0)
    a: float = 1.0
    scale: Normal | None = setting(validate.like(Normal, "cl.Normal(0, 1)"), default=None)

    def _check_together(self) -> None:
        ItemPool(b=[0], a=self.a, D=self.D)  # so that a missing D is reported now

    def draw(self, seed: int, design: Design) -> ItemPool:
        seed = randomness.key(seed, "ideal pool")
        requests = perfect_requests(
            design, self.population.draw(seed), D=self.D, a=self.a, seed=seed
        )
        return bin_and_union(requests, self.width, spares=self.spares, scale=self.scale).pool(seed)
