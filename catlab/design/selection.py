"""Rules that choose the next item: the base class, and the default."""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import Any, ClassVar, NamedTuple

import numpy as np

from catlab import _fast
from catlab._fast import NO_ITEM, Batch, Curves, Offer, Screen
from catlab._support.arrays import Floats, Ints
from catlab._support.settings import part

_AS_A_COLUMN = "Make values for each examinee a column, as in batch.estimate[:, None]."


class Scale(NamedTuple):
    """What a design says about where abilities lie, for the settings that were left unstated."""

    #: The estimator's prior, as mean and SD, if it has one.
    prior: tuple[float, float] | None
    range: tuple[float, float]
    #: Whether the user gave a start.
    has_start: bool


class Preassembled(NamedTuple):
    """What a rule has settled before the test begins."""

    #: The id of every item that it names.
    items: tuple[Any, ...]
    #: The ids that everyone gets first, in order.
    opening: tuple[Any, ...]
    #: The shortest and the longest test, if it gives no other items.
    lengths: tuple[int, int] | None = None
    #: The lengths at which a test may be inside a module, and must not end.
    unbroken: frozenset[int] = frozenset()
    #: Whether every item after the opening is chosen freely.
    then_free: bool = False
    #: The `Panel`, if there is one.
    panel: Any = None

    @property
    def whole(self) -> bool:
        return self.lengths is not None


class Selection(ABC):
    """The base class of selection rules. To write your own, define `merit`.

    A rule gives every item a merit. Each examinee then gets the open item with the highest one::

        next item = argmax merit

    An item is open if the examinee has not had it, and the rest of the design allows it. So your
    rule works with any content balancing and exposure control. `Rule` does the same with a plain
    function. Lesson 17 teaches how to write a rule.

    `help(cl.Batch)` lists what a rule can see. The information of the items at the estimates is
    `batch.pool.information(batch.estimate)[:, items]`. Do not give a setting of yours the name of a
    method below.

    Examples
    --------
    A harder item after a right answer, and an easier one after a wrong answer:

    >>> class UpAndDown(cl.Selection):
    ...     def merit(self, batch, items):
    ...         wanted = (2 * batch.responses - 1).sum(axis=1)
    ...         return -abs(batch.pool.b[items] - wanted[:, None])
    >>> pool = cl.ItemPool(b=[-1, 0, 1, 2], D=1.7)
    >>> design = cl.Design(select=UpAndDown(), stop=cl.Stop(max_items=3))
    >>> cl.simulate(pool, design, responses=[1, 1, 1, 0]).steps["item"].tolist()
    [1, 2, 3]
    """

    #: True lets examinees with the same answers share one choice, which is quicker for a slow rule.
    alike_for_twins: ClassVar[bool] = False

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        if "merit" in vars(cls):  # a parent's shortcuts do not hold for another merit
            for name in {"alike_for_twins", "curves", "screen", "choose"} - vars(cls).keys():
                setattr(cls, name, vars(Selection)[name])

    @abstractmethod
    def merit(self, batch: Batch, items: Ints) -> Floats:
        """A number for each examinee of the `batch` and each of the `items`; higher is better.

        `items` are indexes in `batch.pool`. Return examinee × item, or one row for everyone. A
        merit of −inf rules an item out, unless a blueprint needs it.
        """

    def best(self, batch: Batch, items: Ints, among: int = 1) -> Ints:
        """For each examinee of the `batch`, the best open one of the `items`, or of the `among`."""
        merit = np.where(batch.closed(items), -np.inf, merits_by(self, batch, items))
        return best_of(merit, batch, items, among)

    def choose(self, batch: Batch, offer: Offer, among: int = 1) -> Ints:
        """A faster form of `best`, with the same `batch` and `among`, for the items in `offer`."""
        return _fast.choose(self, batch, offer, among)

    def curves(self, batch: Batch, items: Ints) -> Curves | None:
        """The merits of the `items` as curves, if only the estimates of the `batch` matter."""
        return None

    def screen(self, batch: Batch, items: Ints) -> Screen | None:
        """The merits of the `items` for the `batch` in a rough form, with a limit on its error."""
        return None

    def on_scale(self, scale: Scale) -> Selection:
        """The rule as it is run: with what it leaves unstated taken from the design's `scale`."""
        return self

    @property
    def preassembled(self) -> Preassembled | None:
        """The items that a form or a panel gives by name. An adaptive rule has none."""
        return None

    def stop_reasons(self, batch: Batch, reasons: Ints) -> Ints:
        """The stopping rule's `reasons` for the `batch`, as a form or a panel amends them."""
        return reasons


@part
class MaxInformation(Selection):
    """Maximum Fisher information (MFI): the most informative item at the current estimate.

    It is the default rule::

        merit = I(θ̂)

    Lesson 3 teaches it, and lesson 14 compares it with `LikelihoodWeighted`.

    Examples
    --------
    >>> pool = cl.ItemPool(b=[-1, 0, 1], D=1.7)
    >>> design = cl.Design(start=0.8, select=cl.MaxInformation(), stop=cl.Stop(max_items=2))
    >>> cl.LiveTest(pool, design).item
    2
    """

    words = "maximum Fisher information at the current estimate"
    alike_for_twins = True

    def merit(self, batch: Batch, items: Ints) -> Floats:
        return batch.pool.model.information(batch.estimate[:, None], items)

    def curves(self, batch: Batch, items: Ints) -> Curves:
        return Curves(batch.pool.model.information, batch.pool.model.most_information)

    def screen(self, batch: Batch, items: Ints) -> Screen | None:
        return _fast.information_screen(batch, items)


def best_of(merit: Floats, batch: Batch, items: Ints, among: int) -> Ints:
    """The item with the highest merit, or one of the `among` highest. NO_ITEM if all are −inf."""
    if among == 1:
        place = merit.argmax(axis=1)
        return np.where(merit[np.arange(len(merit)), place] > -np.inf, items[place], NO_ITEM)
    choices = np.minimum((merit > -np.inf).sum(axis=1), among)
    return _fast.nth_best(merit, items, (batch.random("randomesque") * choices).astype(np.intp))[0]


def merits_by(rule: Selection, batch: Batch, items: Ints) -> Floats:
    """The rule's merits as examinee × item, checked: a user's rule may have mistakes."""
    try:
        returned, shape = rule.merit(batch, items), (len(batch), len(items))
    except ValueError as error:
        if "broadcast" in str(error):
            error.add_note(_AS_A_COLUMN)
        raise
    if returned is None:
        raise ValueError(f"{rule!r} returned None. Does it end with return?")
    merit = np.asarray(returned, dtype=float)
    if merit.shape not in (shape, shape[1:], (1, shape[1])):
        raise ValueError(
            f"{rule!r} returned shape {merit.shape}. It must return a merit for each item: "
            f"examinee × item, here {shape}, or one row for everyone. Use the choice's own "
            "a, b and peak (in a class, its items), not a whole pool's: the items on offer change."
        )
    if merit.ndim == 1 and len(batch) == len(items) > 1:  # NumPy may have paired them by mistake
        return np.vstack([merits_by(rule, batch.where(x), items) for x in np.s_[:1, 1:]])
    if not merit.max() < np.inf:
        raise ValueError(
            f"{rule!r} returned NaN or +inf at position {batch.given + 1}. Note that se is "
            "infinite before the first answer."
        )
    return merit if merit.shape == shape else np.broadcast_to(merit, shape)
