"""Content balancing."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import count, islice
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from catlab._fast import Batch, Offer
from catlab._support import validate
from catlab._support.arrays import Bools, Floats, Ints
from catlab._support.settings import part, setting
from catlab.design.selection import Selection
from catlab.design.stopping import Stop
from catlab.items.pool import MOST_ITEMS, ItemPool

#: From tests and each item's cost in each, the items that complete them at the least cost.
Cheapest = Callable[[Batch, Floats], Bools]


class Content:
    """A rule for what a test must contain. This one, the base of the others, allows anything."""

    #: Whether a test can begin although the pool could not finish it.
    can_run_short: ClassVar[bool] = True

    @property
    def words(self) -> str:
        return "none"

    @property
    def effort(self) -> int:
        """Roughly what a step costs, against the usual. It sizes blocks, and decides on workers."""
        return 1

    @property
    def counted(self) -> set[str]:
        """The attributes of an item that the rule looks at."""
        return set()

    @property
    def summed(self) -> set[str]:
        """The attributes whose total over a test the rule limits."""
        return set()

    @property
    def set_attribute(self) -> str | None:
        """The attribute that names each item's set, if the rule delivers sets."""
        return None

    @property
    def named_items(self) -> list[Any]:
        """The ids without which the rule makes no sense."""
        return []

    def per_area(self, pool: ItemPool, length: int) -> dict[str, int]:
        """The fewest items that a test of this `length` takes from areas of the `pool`."""
        return {}

    def set_of(self, pool: ItemPool) -> Ints:
        """The number of the set in which each item of the `pool` is delivered, or −1."""
        return np.full(len(pool), -1)

    def together(self, pool: ItemPool) -> Ints:
        """A number for each item of the `pool`, shared by those that are of no use apart."""
        return np.arange(len(pool))

    def subset(self, pool: ItemPool, kept: Bools) -> ItemPool:
        """The `kept` items of the `pool`, in an order in which the rule means the same."""
        return pool.subset(kept)

    def within(self, pool: ItemPool, part: ItemPool) -> Content:
        """The same rule for a `part` of the `pool`, with no mention of the other items."""
        return self

    def needs_solver(self, pool: ItemPool, stop: Stop) -> bool:
        """Whether tests from the `pool` that end by `stop` need an integer program."""
        return False

    def offers(self, pool: ItemPool, opening: Sequence[int] = ()) -> Iterator[Offer]:
        """The items of the `pool` that are on offer at each position of a test, without end.

        The test begins with the items at the places `opening`.
        """
        everything = np.arange(len(pool))
        return (Offer(None, everything, used) for used in count())

    def usable(self, pool: ItemPool) -> Ints:
        """The items of the `pool` that can ever be on offer."""
        return np.arange(len(pool))

    def check(
        self, pool: ItemPool, stop: Stop, cap: float = 1.0, opening: Sequence[int] = ()
    ) -> None:
        """Refuse a `pool` too small for tests that end by `stop`, under the exposure `cap`.

        The tests begin with the items at the places `opening`.
        """
        validate.supply(len(pool), stop.shortest, cap, "the pool")

    def choose(self, batch: Batch, offer: Offer, rule: Selection, stop: Stop, among: int) -> Ints:
        """The next item for each examinee of the `batch`; NO_ITEM if there can be none.

        It is one of the `among` best in the `offer`, by the selection `rule`, for tests that end by
        `stop`.
        """
        return rule.choose(batch, offer, among)

    def cheapest(self, batch: Batch, stop: Stop) -> Cheapest | None:
        """If the tests of the `batch`, which end by `stop`, need the solver: its cheapest tests."""
        return None


def _shares(_name: str, given: Any) -> dict[Any, float]:
    if not hasattr(given, "items"):
        raise ValueError(
            f"targets must be like {{'algebra': 0.6, 'geometry': 0.4}}, not {given!r}."
        )
    targets = {
        area: validate.number(f"The target for {area!r}", share) for area, share in given.items()
    }
    total = sum(targets.values())
    if abs(total - 100) <= 1.01:
        targets, total = {area: share / 100 for area, share in targets.items()}, total / 100
    if abs(total - 1) > 0.0101 or min(targets.values()) < 0:
        raise ValueError(
            f"Targets must be shares of 0 or more that add up to 1, or to 100; {targets} "
            f"adds up to {total:g}."
        )
    return targets


@part
class KingsburyZara(Content):
    """Content balancing: each item comes from the area that is furthest below its target.

    Before each item::

        area = argmax (target share − share of the test so far)

    The selection rule then chooses within that area. A tie goes to the area listed first, so all
    examinees meet the areas in the same order. Lesson 10 teaches it.

    Parameters
    ----------
    targets : dict, optional
        The share, or the percentage, of every area of the pool. A share of 0 leaves an area out. By
        default the shares are equal.

    Examples
    --------
    >>> pool = cl.generate_pool(40, content=["algebra", "geometry"], D=1.7, seed=1)
    >>> balance = cl.KingsburyZara({"algebra": 0.75, "geometry": 0.25})
    >>> run = cl.simulate(pool, cl.Design(content=balance, stop=cl.Stop(max_items=4)), [0], seed=1)
    >>> pool.content[run.steps["item"]].tolist()
    ['algebra', 'geometry', 'algebra', 'algebra']
    """

    targets: Mapping[Any, float] | None = setting(_shares, default=None)

    @property
    def words(self) -> str:
        return "Kingsbury–Zara: " + ("{targets}" if self.targets else "equal shares for all areas")

    def __hash__(self) -> int:
        return hash(frozenset((self.targets or {}).items()))

    def shares(self, pool: ItemPool) -> dict[Any, float]:
        """The target share of each of the `pool`'s areas."""
        if pool.content is None:
            raise ValueError(
                "Content balancing needs areas, and this pool has none. Give its file a column "
                "named content, or give the pool content=[...]."
            )
        areas = dict.fromkeys(pool.content, 1.0)
        targets = self.targets or areas
        for area in (area for area in targets if area not in areas and targets[area]):
            raise ValueError(
                f"The pool has no items in area {area!r}. {validate.suggestion(area, areas)}"
            )
        for area in (area for area in areas if area not in targets):
            raise ValueError(
                f"The pool's area {area!r} has no target. Give it a share, or 0 to leave it out."
            )
        total = sum(targets.values())
        return {area: share / total for area, share in targets.items() if share}

    def offers(self, pool: ItemPool, opening: Sequence[int] = ()) -> Iterator[Offer]:
        shares = self.shares(pool)
        areas, targets = list(shares), np.array(list(shares.values()))
        members = [np.flatnonzero(pool.content == area) for area in areas]
        counts = np.zeros(len(areas), dtype=int)
        for item in opening:
            own = [number for number, items in enumerate(members) if item in items]
            if not own:
                raise ValueError(
                    f"The opening item {pool.ids.tolist()[item]!r} is in an area whose target is "
                    "0. Give the area a share, or open with another item."
                )
            yield Offer(areas[own[0]], members[own[0]], int(counts[own[0]]))
            counts[own[0]] += 1
        while True:
            # Rounded, so that shares which tie on paper tie here too.
            due = np.argmax((targets - counts / max(counts.sum(), 1)).round(12))
            yield Offer(areas[due], members[due], int(counts[due]))
            counts[due] += 1

    def subset(self, pool: ItemPool, kept: Bools) -> ItemPool:
        # Equal shares are dealt in the order in which the areas first appear.
        places, rank = np.flatnonzero(kept), pd.factorize(pool.areas)[0][kept]
        firsts = places[np.unique(rank, return_index=True)[1]]
        if self.targets or (np.diff(firsts) > 0).all():
            return pool.subset(kept)
        return pool.subset(pool.ids[np.r_[firsts, np.setdiff1d(places, firsts)]])

    def usable(self, pool: ItemPool) -> Ints:
        return np.flatnonzero(sum(pool.content == area for area in self.shares(pool)))

    @property
    def counted(self) -> set[str]:
        return {"content"}

    def per_area(self, pool: ItemPool, length: int) -> dict[str, int]:
        offers = islice(self.offers(pool), min(length, MOST_ITEMS))
        return Counter(str(offer.name) for offer in offers)

    def check(
        self, pool: ItemPool, stop: Stop, cap: float = 1.0, opening: Sequence[int] = ()
    ) -> None:
        if stop.shortest > len(pool):  # too long to deal out, area by area
            self.shares(pool)
            super().check(pool, stop)
        last = {offer.name: offer for offer in islice(self.offers(pool, opening), stop.shortest)}
        for area, items, used in last.values():
            validate.supply(len(items), used + 1, cap, f"the area {area!r}")
