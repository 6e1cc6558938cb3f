"""The item-eligibility method: an exposure cap that is learned from the tests so far."""

import math
from collections.abc import Hashable
from typing import Any

import numpy as np

from catlab._fast import blocks
from catlab._support import randomness
from catlab._support.arrays import Bools, Floats, Ints
from catlab._support.validate import Shortage
from catlab.design.design import Design
from catlab.engine.loop import sit
from catlab.items.pool import ItemPool
from catlab.results.run import Records

_FIRST_GROUP, _GROWTH = 4, 0.1
_SETTLING = 0.3  # of a run, which counts for nothing in the chances that it hands on
#: An item may pass the cap by this share of it, or by two tests, where a blueprint needs the item.
_WORST_EXCESS = 0.075


def learns(pool: ItemPool, design: Design) -> bool:
    """Whether the design's cap is kept by this method, and not by Sympson–Hetter's calibration."""
    control = design.exposure
    if control is None or control.cap == 1:
        return False
    return control.learns or design.content_rule.needs_solver(pool, design.stop)


def learns_in_run(pool: ItemPool, design: Design) -> bool:
    """Whether the tests themselves set the cap's chances, with no calibration before."""
    control = design.exposure
    return bool(control and not (control.population or control.bands) and learns(pool, design))


def administer_learning(
    pool: ItemPool,
    design: Design,
    source: Any,
    size: int,
    seed: int,
    keep_steps: bool = True,
    band: Ints | None = None,
) -> tuple[Records, Floats]:
    """Run `size` tests under the cap. Also gives the availability that they settled on.

    The examinees come in small groups, in random order, so that the order of the abilities does
    not matter. With each examinee's `band`, from 0, the cap holds within every band.
    """
    cap, cache = design.exposure_cap, dict[Hashable, Any]()
    order = randomness.generator(seed, "eligibility").permutation(size)
    ledger = _Ledger(cap, len(pool), np.zeros(size, dtype=np.intp) if band is None else band)
    largest, done, parts, numbers = len(blocks(pool, size)[-1]), 0, [], []
    settled, weight = np.zeros(len(pool)), 0
    while done < size:
        # Small at first, to learn quickly; and small at last, to land on the cap.
        count = min(max(_FIRST_GROUP, _GROWTH * done), (size - done) * max(cap, 0.1) / 2, largest)
        group = np.sort(order[done : done + math.ceil(count)])
        rates = ledger.availability(group)
        if done + len(group) > size * _SETTLING:
            settled, weight = settled + len(group) * rates, weight + len(group)
        rates = rates * ledger.has_room(group)
        records = sit(pool, design, source, group, seed, cache, rates).records()
        ledger.add(group, rates, records)
        done += len(group)
        numbers.append(group)
        parts.append(records if keep_steps else records._replace(steps={}))
    ledger.require_held(pool)
    return _in_order(parts, np.concatenate(numbers)), settled / weight


class _Ledger:
    """How often each item has been eligible, and given: band × item."""

    def __init__(self, cap: float, items: int, band: Ints) -> None:
        self._cap, self._band, self._sizes = cap, band, np.bincount(band)[:, None]
        self._uses, self._eligible = np.zeros((2, len(self._sizes), items))
        # In a replay, a person may have too few answers to be tested at all.
        self._seen, self._tested = np.zeros((2, len(self._sizes), 1))

    def availability(self, group: Ints) -> Floats:
        """van der Linden and Veldkamp (2004): min(1, cap · times eligible / times given)."""
        cap, uses = self._cap, self._uses
        # What an item has had above its share is made up for within the next three groups.
        excess = (uses - cap * self._tested) / (3 * len(group) / len(self._sizes))
        wanted = np.clip(cap - excess, cap / 10, cap) * self._eligible
        rates = np.divide(wanted, uses, out=np.ones_like(uses), where=uses > 0)
        return rates.min(axis=0).clip(0, 1)

    def has_room(self, group: Ints) -> Bools:
        """The items that even the whole `group` could not carry past the cap."""
        coming = self._count(group)
        return ((self._uses + coming <= self._quota) | (coming == 0)).all(axis=0)

    def add(self, group: Ints, rates: Floats, records: Records) -> None:
        length = records.examinees["length"]
        np.add.at(self._uses, (self._band[group].repeat(length), records.steps["item"]), 1)
        self._seen += self._count(group)
        self._tested += (tested := self._count(group[length > 0]))
        self._eligible += rates * tested

    def require_held(self, pool: ItemPool) -> None:
        excess = self._uses - self._quota - np.maximum(_WORST_EXCESS * self._quota, 2)
        if excess.max() > 0:
            band, item = np.unravel_index(excess.argmax(), excess.shape)
            raise Shortage(
                f"An exposure cap of {self._cap:g} cannot hold: item {pool.ids.tolist()[item]!r} "
                f"was still needed in {self._uses[band, item] / self._tested[band, 0]:.1%} of the "
                f"tests{' in one band of ability' * (len(self._sizes) > 1)}, as too few others can "
                "take its place. Add items like it, loosen the blueprint or raise the cap."
            )

    @property
    def _quota(self) -> Floats:
        """The cap as a number of tests, of those that the whole run is expected to have."""
        to_come = (self._sizes - self._seen) * (self._tested + 1) / (self._seen + 1)
        return np.floor(self._cap * (self._tested + to_come) + 1e-9).clip(1)

    def _count(self, examinees: Ints) -> Ints:
        return np.bincount(self._band[examinees], minlength=len(self._sizes))[:, None]


def _in_order(parts: list[Records], numbers: Ints) -> Records:
    """The records of all the groups, by the examinees' `numbers`."""
    examinees, steps = (
        {name: np.concatenate([table[name] for table in tables]) for name in tables[0]}
        for tables in ([part.examinees for part in parts], [part.steps for part in parts])
    )
    by_step, by_examinee = (
        numbers.repeat(examinees["length"]).argsort(stable=True),
        numbers.argsort(),
    )
    return Records(
        {name: column[by_examinee] for name, column in examinees.items()},
        {name: column[by_step] for name, column in steps.items()},
        np.sum([part.uses for part in parts], axis=0),
    )
