"""Finding what a selection rule would choose, while asking it as little as possible."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from catlab._fast.batch import Batch
from catlab._fast.screens import highest, highest_blend
from catlab._fast.shortlists import Shortlists
from catlab._support.arrays import Ints

_CELLS_AT_ONCE = 100_000
# Later in a test there are few twins, and among few items there is little to gain.
_LAST_TWINS, _MANY = 18, 150


class Offer(NamedTuple):
    """The items on offer at a step. Offers with one `name` hold the same items."""

    name: object
    items: Ints
    #: How many of them an examinee has had already.
    used: int


def choose(rule: Any, batch: Batch, offer: Offer, among: int) -> Ints:
    """The same as `rule.best(batch, offer.items, among)`, for a `Selection`."""
    memo, items = batch.memo, offer.items
    if curves := rule.curves(batch, items):
        lists = memo.cached(
            (rule, offer.name, curves.stage), lambda: Shortlists(curves, items, batch.pool.model)
        )
        rank = None if among == 1 else (batch.random("randomesque") * among).astype(np.intp)
        found = lists.choose(
            batch.estimate, memo.arrays["closed"], memo.rows, rank, among, offer.used
        )
        return _settled(found, rule, batch, items, among)
    if among > 1 or len(items) < _MANY:
        return _settled(None, rule, batch, items, among)
    shared: Ints | slice = slice(None)
    if rule.alike_for_twins and batch.given <= _LAST_TWINS:
        first, twin = memo.twins()
        distinct = np.sort(first)
        batch, shared = batch.where(distinct), distinct.searchsorted(first)[twin]
    screen = rule.screen(batch, items)
    return _settled(screen and highest(screen, batch, items), rule, batch, items, among)[shared]


def choose_blend(blend: Any, batch: Batch, items: Ints, among: int) -> Ints:
    """The same as `blend.best(batch, items, among)`, for `Progressive`'s blend of a rule."""
    share, found = blend.share(batch), None
    if 0 < share < 1 and among == 1 and len(items) >= _MANY:
        screen = blend.rule.screen(batch, items)
        if screen and not screen.loose:
            found = highest_blend(screen, batch, items, share, blend.purpose)
    return _settled(found, blend, batch, items, among)


def _settled(
    found: tuple[Ints, Ints] | None, rule: Any, batch: Batch, items: Ints, among: int
) -> Ints:
    """The items that a shortcut `found`, and the long way round for those it left unsure."""
    best = partial(rule.best, items=items, among=among)
    if found is None:
        return in_parts(best, batch, items)
    chosen, unsure = found
    if unsure.size:
        chosen[unsure] = in_parts(best, batch.where(unsure), items)
    return chosen


def in_parts(choose_for: Callable[[Batch], Ints], batch: Batch, items: Ints) -> Ints:
    """A few examinees at a time, so that the merits of all these `items` take little memory."""
    size = max(_CELLS_AT_ONCE // len(items), 64)
    starts = range(0, len(batch), size)
    return np.concatenate([choose_for(batch.where(slice(x, x + size))) for x in starts])
