"""Shadow tests: a blueprint met exactly, by assembling a whole test before each item."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from catlab._fast import Batch, Limits, Offer, in_parts
from catlab._support import validate
from catlab._support.arrays import Floats, Ints
from catlab._support.settings import part, setting, store
from catlab._support.validate import Shortage
from catlab.design import blueprint_rows
from catlab.design.blueprint import Blueprint
from catlab.design.blueprint_rows import ALL_OR_NONE, read_enemies, read_rows
from catlab.design.content import Cheapest, Content
from catlab.design.selection import Selection
from catlab.design.sets import ItemSets
from catlab.design.shadow_step import Shadows
from catlab.design.stopping import Stop
from catlab.items.pool import ItemPool, label_text

_SET_ROWS = "cl.ItemSets('passage', count=6, items=(4, 6))"
_OWN_NAMES = {"content": "content", "item": "item", "id": "item"}


def _rows(name: str, given: Any) -> Any:
    return given if isinstance(given, ShadowTest) else read_rows(name, given)


@part
class ShadowTest(Content):
    """Meet a test blueprint exactly, by assembling a whole test before each item.

    The shadow test is the best whole test that holds the items given so far. Its best new item is
    given (van der Linden and Reese, 1998). With x = 1 for an item in the test, and 0 otherwise::

        maximize Σ merit · x,  with least ≤ Σ x ≤ most over the items of each row

    The test must have a fixed length. Lesson 28 teaches it.

    Parameters
    ----------
    blueprint : DataFrame, list of dict, or what `read_blueprint` returns
        A row has `least`, `most` or both, and perhaps a `name`. It counts the items that have an
        `attribute` with a `value` (one or a list), or that match `where`, which maps several
        attributes to values, or that meet a `condition` such as "depth >= 2". With `sum`, it limits
        the total of that attribute. docs/blueprints.md has the other columns: `each`, `of`, `take`
        and `order`.
    enemies : list of sets of item ids
        A test takes at most one item of each set.
    sets : ItemSets, optional
        Passages, or other sets of items that are delivered together.

    Examples
    --------
    >>> pool = cl.generate_pool(40, content=["algebra", "geometry"], D=1.7, seed=1)
    >>> rows = [{"attribute": "content", "value": "geometry", "least": 4, "most": 4}]
    >>> design = cl.Design(content=cl.ShadowTest(rows), stop=cl.Stop(max_items=5))
    >>> run = cl.simulate(pool, design, [0], seed=1)
    >>> pool.content[run.steps["item"]].tolist().count("geometry")
    4
    """

    blueprint: Any = setting(_rows, default=())
    enemies: Any = setting(read_enemies, default=())
    sets: ItemSets | None = setting(validate.like(ItemSets, _SET_ROWS), default=None)
    can_run_short = False

    def _check_together(self) -> None:
        if not isinstance(read := self.blueprint, ShadowTest):
            return
        if self.sets and read.sets and not _agree(self.sets, read.sets):
            raise ValueError(
                f"The blueprint asks for {read.sets.words}; sets asks for {self.sets.words}. "
                "Leave sets out, or pass only the blueprint's rows: blueprint.blueprint."
            )
        enemies, sets = read.enemies + self.enemies, self.sets or read.sets
        store(self, blueprint=read.blueprint, enemies=enemies, sets=sets)

    @property
    def effort(self) -> int:
        slow = self.sets or any("sum" in row for row in self.blueprint)
        return 1000 if slow else 100

    @property
    def words(self) -> str:
        parts = [*map(blueprint_rows.in_words, self.blueprint)]
        parts += [self.sets.words] if self.sets else []
        parts += [f"{len(self.enemies)} set(s) of enemy items"] if self.enemies else []
        return "shadow tests: " + "; ".join(parts).replace("{", "{{").replace("}", "}}")

    def __hash__(self) -> int:
        return hash(
            (*((row.get("least"), row.get("most")) for row in self.blueprint), self.enemies)
        )

    @property
    def counted(self) -> set[str]:
        names = {name for row in self.blueprint for name in blueprint_rows.attributes(row)}
        names |= {self.sets.attribute} if self.sets else set()
        return {_OWN_NAMES.get(name.casefold(), name) for name in names}

    @property
    def summed(self) -> set[str]:
        return {row["sum"] for row in self.blueprint if "sum" in row}

    @property
    def set_attribute(self) -> str | None:
        return self.sets.attribute if self.sets else None

    @property
    def named_items(self) -> list[Any]:
        named = (*self.enemies, *map(blueprint_rows.named_ids, self.blueprint))
        return [item for ids in named for item in ids]

    def per_area(self, pool: ItemPool, length: int) -> dict[str, int]:
        least: dict[str, int] = {}
        lines = self._on(pool).lines if "content" in self.counted else []
        for line in lines:
            areas = set(pool.areas[line.weights[: len(pool)] > 0])
            if len(areas) == 1 and "sum" not in line.row:
                area = str(areas.pop())
                least[area] = max(least.get(area, 0), int(line.least))
        return least

    def set_of(self, pool: ItemPool) -> Ints:
        return Blueprint((), (), self.sets, pool).set_of

    def together(self, pool: ItemPool) -> Ints:
        found = self._on(pool)
        group = np.where(found.set_of < 0, np.arange(len(pool)), len(pool) + found.set_of)
        for row in (row for row in self.blueprint if row.get("take") == ALL_OR_NONE):
            for _, marks in found.groups(row):
                group[np.isin(group, group[marks])] = group[marks.argmax()]
        return np.unique(group, return_inverse=True)[1]

    def within(self, pool: ItemPool, part: ItemPool) -> ShadowTest:
        whole, own = self._on(pool), Blueprint((), (), None, part)
        rows = (whole.trimmed(row, number, own) for number, row in enumerate(self.blueprint, 1))
        kept = set(map(label_text, part.ids.tolist()))
        enemies = ([item for item in ids if label_text(item) in kept] for ids in self.enemies)
        return ShadowTest([*filter(None, rows)], [x for x in enemies if len(x) > 1], self.sets)

    def needs_solver(self, pool: ItemPool, stop: Stop) -> bool:
        return self._shadows(pool, _length(stop)).needs_solver

    def limits(self, pool: ItemPool, length: int) -> Limits:
        """The limits on a test of this `length` from the `pool`, for an integer program."""
        return self._on(pool).limits(length)

    def best_test(self, pool: ItemPool, merit: Floats, length: int) -> Ints:
        """The places in the `pool` of the `length` items with the most `merit`, as `arranged`."""
        test = Shadows(self._on(pool), length, exact=True).first(merit)
        return self.arranged(pool, np.flatnonzero(test))

    def arranged(self, pool: ItemPool, places: Ints) -> Ints:
        """The `places` in the `pool`, moved only to keep sets together and any order."""
        found, places = self._on(pool), np.asarray(places)
        unit = np.where(found.set_of[places] < 0, -1 - places, found.set_of[places])
        _, first, which = np.unique(unit, return_index=True, return_inverse=True)
        rank = np.zeros(len(places)) if found.rank is None else found.rank[places]
        return places[np.lexsort((first[which], rank))]

    def check(
        self, pool: ItemPool, stop: Stop, cap: float = 1.0, opening: Sequence[int] = ()
    ) -> None:
        length, found = _length(stop), self._on(pool)
        found.require_length(length)
        super().check(pool, stop, cap)
        found.require_supplies(cap)
        shadows, no_merit = Shadows(found, length, exact=True), np.zeros(len(pool))
        if not shadows.first(no_merit).any():
            raise Shortage(
                "No test from this pool meets the blueprint. Loosen one of these, which cannot "
                f"all hold, or add items:{found.conflict(length)}"
            )
        if cap < 1 and not found.limits(length).can_hold(cap):
            raise Shortage(
                f"An exposure cap of {cap:g} cannot hold, as these leave too few items to share "
                f"the load. Loosen one, raise the cap or add items:{found.conflict(length, cap)}"
            )
        if opening and (found.rank is not None or (found.set_of[opening] >= 0).any()):
            raise ValueError(
                "A fixed opening could break the blueprint's order, or leave a set half given. "
                "Open with items that are in no set, under a blueprint with no order."
            )
        if opening and not shadows.first(no_merit, opening).any():
            raise ValueError(
                f"No test that opens with the items {pool.ids[opening].tolist()} meets the "
                "blueprint. Open with other items, or loosen the blueprint."
            )

    def choose(self, batch: Batch, offer: Offer, rule: Selection, stop: Stop, among: int) -> Ints:
        shadows = self._kept_for(batch, stop)
        return in_parts(lambda tests: shadows.next_items(tests, rule, among), batch, offer.items)

    def cheapest(self, batch: Batch, stop: Stop) -> Cheapest | None:
        shadows = self._kept_for(batch, stop)
        return shadows.cheapest if shadows.needs_solver else None

    def _kept_for(self, batch: Batch, stop: Stop) -> Shadows:
        return batch.memo.cached(
            (self, stop.max_items), lambda: self._shadows(batch.pool, _length(stop))
        )

    def _on(self, pool: ItemPool) -> Blueprint:
        return Blueprint(self.blueprint, self.enemies, self.sets, pool)

    def _shadows(self, pool: ItemPool, length: int) -> Shadows:
        return Shadows(self._on(pool), length, exact=not self.sets or self.sets.exact)


def _agree(ours: ItemSets, theirs: ItemSets) -> bool:
    same_name = ours.attribute.casefold() == theirs.attribute.casefold()
    return same_name and theirs.count in (None, ours.count) and theirs.items in (None, ours.items)


def _length(stop: Stop) -> int:
    if stop.max_items != stop.shortest:
        raise ValueError(
            f"Shadow tests need a fixed length, not {stop!r}: a test that ends early has "
            "only part of its shadow test, and could miss the blueprint. Use "
            "cl.Stop(max_items=...) alone, or balance content with cl.KingsburyZara."
        )
    return stop.shortest
