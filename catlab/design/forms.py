"""A fixed form: the same items for everyone."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence, Set
from typing import Any

import numpy as np
import pandas as pd

from catlab._fast import Batch
from catlab._support.arrays import Floats, Ints
from catlab._support.settings import part, setting
from catlab.design.selection import Preassembled, Selection
from catlab.design.stopping import Reason
from catlab.items.pool import label_text


def ids_in_order(name: str, given: Any) -> tuple[Any, ...]:
    """Distinct item ids, as plain values."""
    unordered = isinstance(given, str | bytes | Set | Mapping | pd.DataFrame)
    if unordered or not np.iterable(given):
        raise ValueError(
            f"{name} must be a list of item ids in order, such as [4, 17, 9], "
            f"not {repr(given)[:60]}."
        )
    ids = tuple(x.item() if isinstance(x, np.generic) else x for x in given)
    if not ids:
        raise ValueError(f"{name} has no items. List at least one id.")
    for wrong in (x for x in ids if isinstance(x, bool) or not isinstance(x, str | int | float)):
        raise ValueError(f"{name} holds {repr(wrong)[:60]}. An item id is a number or text.")
    for text in (text for text, times in Counter(map(label_text, ids)).items() if times > 1):
        raise ValueError(f"{name} has item {text!r} twice. Keep one.")
    return ids


@part
class FixedForm(Selection):
    """A fixed form: everyone gets the same items, in the same order.

    The answers are still scored after each item, so IPUI and the stopping rules work as in an
    adaptive test. As the first rule of a `Switch`, it is a fixed opening. In a replay, an item that
    a person did not answer is left out. `assemble_form` chooses the items. Lesson 27 teaches it.

    Parameters
    ----------
    items : list of item ids
        The form, from its first item to its last.

    Examples
    --------
    >>> pool = cl.ItemPool(b=[-1, 0, 1], ids=["easy", "medium", "hard"], D=1.7)
    >>> design = cl.Design(select=cl.FixedForm(["easy", "hard"]), stop=cl.Stop(max_items=2))
    >>> cl.simulate(pool, design, [0], seed=1).steps["item"].tolist()
    ['easy', 'hard']

    A given first item, and then an adaptive test:

    >>> opening = cl.Switch(cl.FixedForm(["easy"]), cl.MaxInformation(), when=cl.AfterItems(1))
    >>> cl.LiveTest(pool, design.replace(select=opening)).item
    'easy'
    """

    items: Sequence[Any] = setting(ids_in_order, name="A form")

    @property
    def words(self) -> str:
        return f"a fixed form of {len(self.items)} item{'s' * (len(self.items) > 1)}"

    @property
    def preassembled(self) -> Preassembled:
        items = tuple(self.items)
        return Preassembled(items, opening=items, lengths=(len(items), len(items)))

    def merit(self, batch: Batch, items: Ints) -> Floats:
        merit = np.full(len(batch.pool), -np.inf)
        merit[self._places(batch)] = -np.arange(len(self.items))
        return merit[items][None]

    def stop_reasons(self, batch: Batch, reasons: Ints) -> Ints:
        over = batch.closed(np.sort(self._places(batch))).all(axis=1)
        return np.where(over & (reasons == 0), Reason.end_of_form, reasons)

    def _places(self, batch: Batch) -> Ints:
        return batch.memo.cached(self, lambda: batch.pool.positions(self.items))
