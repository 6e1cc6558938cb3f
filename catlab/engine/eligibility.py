"""The item-eligibility method: an exposure cap that is learned from the tests so far."""

import math
from collections.abc import Hashable
from typing import Any

import numpy as np

from catlab._fast import blocks
from catlab._support import randomness
from catlab._support.arrays import Floats, Ints
from catlab._support.validate import Shortage
from catlab.design.design import Design
from catlab.engine.loop import sit
from catlab.items.pool import ItemPool
from catlab.results.run import Records

_FIRST_GROUP, _GROWTH = 4, 0.1
#: An item may pass the cap by this share of it, or by two tests, where a blueprint needs the item.
_WORST_EXCESS = 0.075


def learns(pool: ItemPool, design: Design) -> bool:
    """Whether the design's cap is kept by this method, and not by Sympson–Hetter's calibration."""
    control = design.exposure
    if control is None or control.cap == 1:
        return False
    return control.learns or design.content_rule.needs_solver(pool, design.stop)


def administer_learning(
    pool: ItemPool, design: Design, source: Any, size: int, seed: int, keep_steps: bool = True
) -> tuple[Records, Floats]:
    """Run `size` tests under the cap. Also gives the availability that they settled on.

    The examinees come in small groups, in random order, so that the order of the abilities does
    not matter. An item that the next group could carry past the cap is withheld from all of them.
    """
    cap, cache = design.exposure_cap, dict[Hashable, Any]()
    order = randomness.generator(seed, "eligibility").permutation(size)
    quota, largest = max(math.floor(cap * size + 1e-9), 1), len(blocks(pool, size)[-1])
    uses, eligible = np.zeros(len(pool)), np.zeros(len(pool))
    done, parts, numbers = 0, [], []
    while done < size:
        # Small at first, to learn quickly; and small at last, to land on the cap.
        count = min(max(_FIRST_GROUP, _GROWTH * done), (size - done) * max(cap, 0.1) / 2, largest)
        group = np.sort(order[done : done + math.ceil(count)])
        # What an item has had above its share is made up for within the next three groups.
        aim = np.clip(cap - (uses - cap * done) / (3 * len(group)), cap / 10, cap)
        rates = _availability(aim, uses, eligible) * (uses + len(group) <= quota)
        records = sit(pool, design, source, group, seed, cache, rates).records()
        uses += records.uses.sum(axis=0)
        eligible += rates * len(group)
        done += len(group)
        numbers.append(group)
        parts.append(records if keep_steps else records._replace(steps={}))
    if uses.max() > quota + max(_WORST_EXCESS * quota, 2):
        raise Shortage(
            f"An exposure cap of {cap:g} cannot hold: item {pool.ids.tolist()[uses.argmax()]!r} "
            f"was still needed in {uses.max() / size:.1%} of the tests, as too few others can "
            "take its place. Add items like it, loosen the blueprint or raise the cap."
        )
    return _in_order(parts, np.concatenate(numbers)), _availability(cap, uses, eligible)


def _availability(aim: Floats | float, uses: Floats, eligible: Floats) -> Floats:
    """van der Linden and Veldkamp (2004): min(1, aim · times eligible / times given)."""
    return np.minimum(1, np.divide(aim * eligible, uses, out=np.ones(len(uses)), where=uses > 0))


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
