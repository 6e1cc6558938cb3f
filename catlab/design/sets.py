"""Sets of items that are delivered together, such as the questions on one reading passage."""

from __future__ import annotations

import re
from typing import Any

import numpy as np

from catlab._support import validate
from catlab._support.settings import part, setting
from catlab.design.blueprint_rows import agreeing, span_words
from catlab.design.finder import Finder
from catlab.items.pool import ItemPool

# Whole names, so that "stimulus_type" or "passage_words" is not taken for the set itself.
_SET_NAME = re.compile(
    r"(st|(reading)?(passage|testlet|stim|stimulus|itemset|set|scenario|vignette))"
    r"(id|no|nr|number|name|code|title)?"
)


def _span(name: str, value: Any) -> tuple[int, int]:
    ends = list(value) if isinstance(value, list | tuple | np.ndarray) else [value, value]
    if len(ends) != 2:
        raise ValueError(f"{name} must be a number, or (least, most), not {value!r}.")
    least = validate.count(name, ends[0], least=0)
    return least, validate.count(f"The most of {name}", ends[1], least=max(least, 1))


@part
class ItemSets:
    """Items that share a passage or another stimulus, and are delivered together.

    Give it to `ShadowTest` as its `sets`. A test finishes one set before it begins the next, and
    never returns to a set. With z = 1 for a set in the test, and x = 1 for an item in it::

        least · z ≤ Σ x ≤ most · z,  over the items of each set

    Lesson 28 teaches it.

    Parameters
    ----------
    attribute : str
        The pool's column that names each item's set. An item with a blank there stands alone.
    count : int or (least, most), optional
        The number of sets in a test. By default it is whatever the test's length allows.
    items : int or (least, most), optional
        The number of items that a test takes from each of its sets. By default it takes them all.
    exact : bool
        By default the shadow test is assembled only between sets, at the estimate rounded to a
        quarter of a logit, and to within 2% of the best total merit. True assembles the very best
        one before every item, which takes many times as long. The blueprint holds either way.

    Examples
    --------
    >>> passages = {"passage": np.repeat(["owls", "tides", "salt", "maps"], 5)}
    >>> pool = cl.generate_pool(20, D=1.7, seed=1).replace(attributes=passages)
    >>> content = cl.ShadowTest(sets=cl.ItemSets("passage", count=2, items=(2, 4)))
    >>> run = cl.simulate(pool, cl.Design(content=content, stop=cl.Stop(max_items=6)), [0], seed=1)
    >>> len(set(passages["passage"][run.steps["item"]]))
    2
    """

    attribute: str = setting(validate.like(str, "'passage', the name of a column of the pool"))
    count: Any = setting(_span, default=None)
    items: Any = setting(_span, default=None)
    exact: bool = setting(validate.like(bool, "True or False"), default=False)

    @property
    def words(self) -> str:
        count, items = ("" if x is None else span_words(*x) for x in (self.count, self.items))
        each = f"with {items} {agreeing(items, 'items')}" if items else "whole"
        return f"{count} {agreeing(count, 'sets')} by {self.attribute}, each {each}".lstrip()


def set_column(pool: ItemPool) -> str | None:
    """The name of an attribute that seems to put the pool's items into sets, if one does."""
    for name in pool.attributes:
        if _SET_NAME.fullmatch(re.sub(r"[\W_]", "", str(name).lower())):
            codes = Finder(pool).codes(name)
            if np.bincount(codes[codes >= 0], minlength=1).max() > 1:
                return str(name)
    return None
