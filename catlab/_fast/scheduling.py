"""Dividing a run into blocks of examinees, and joining their results within the free memory."""

import math
from collections.abc import Callable, Iterable

import numpy as np

from catlab._fast.batch import Block
from catlab._support import machine
from catlab._support.arrays import Ints
from catlab.items.pool import ItemPool

_BLOCK = 12_000
#: The memory that results take, with their share of the tables made from them.
_BYTES_PER_EXAMINEE, _BYTES_PER_STEP = 60, 70

Table = dict[str, np.ndarray]


def blocks(pool: ItemPool, examinees: int, effort: int = 3) -> list[range]:
    """Runs of examinees small enough to stay in cache. They never depend on the workers.

    Item eligibility sizes its groups by the default `effort`, so seeded results rest on it.
    """
    # A huge pool widens every examinee's row, and so do the fine grids of very steep items.
    bulk = max(1.0, len(pool.b) / 3000, pool.model.slope.max() / 7.5, effort / 1.5)
    count = math.ceil(examinees / max(int(_BLOCK / bulk), 16))
    return [range(examinees * k // count, examinees * (k + 1) // count) for k in range(count)]


def joined(parts: Iterable[tuple[Table, Table, Ints]], size: int) -> tuple[Table, Table, Ints]:
    """The examinees, steps and uses of consecutive blocks, as those of one run of this `size`."""
    examinees, steps, uses, done, kept = [], [], np.array(0), 0, 0
    for own_examinees, own_steps, own_uses in parts:
        done, kept = done + len(own_examinees["length"]), kept + len(own_steps.get("item", ()))
        # The first tests show how long the rest will be, so a run that cannot fit ends early.
        require_room(size, kept / done, done)
        examinees.append(own_examinees)
        steps.append(own_steps)
        uses = uses + own_uses
    return _stacked(examinees), _stacked(steps), uses


def require_room(size: int, steps_each: float, done: int = 0) -> None:
    # What is gathered is copied once more at the end, into whole tables.
    each = _BYTES_PER_EXAMINEE + _BYTES_PER_STEP * steps_each
    kept = f", with about {size * steps_each:,.0f} steps kept," if steps_each else ""
    remedy = "Pass keep_steps=False, or use" if steps_each else "Use"
    machine.require_memory(
        each * (2 * size - done), f"A run of {size:,} examinees{kept}", f"{remedy} fewer examinees."
    )


def watched(answer: Callable[[Block, Ints], Ints]) -> Callable[[Block, Ints], Ints]:
    """The same answers, but with no max_items a test can run through a huge pool."""

    def answer_if_it_fits(batch: Block, items: Ints) -> Ints:
        if batch.given % 256 == 0:
            machine.require_memory(
                2 * _BYTES_PER_STEP * len(batch) * batch.given,
                f"Going on with tests of over {batch.given:,} items",
                "Give a lower max_items, or use fewer examinees.",
            )
        return answer(batch, items)

    return answer_if_it_fits


def _stacked(tables: list[Table]) -> Table:
    if len(tables) == 1:
        return tables[0]
    # Columns are released along the way, to save memory.
    return {name: np.concatenate([t.pop(name) for t in tables]) for name in list(tables[0])}
