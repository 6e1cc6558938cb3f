"""Changing between two selection rules on a condition."""

from __future__ import annotations

from collections.abc import Callable, Iterator

import numpy as np

from catlab._fast import Batch, Offer
from catlab._support import validate
from catlab._support.arrays import Bools, Floats, Ints
from catlab._support.settings import part, setting
from catlab._support.validate import like
from catlab.design.selection import Preassembled, Scale, Selection, merits_by


@part
class Mixed:
    """A condition for `Switch`: the examinee has at least one right and one wrong answer.

    The exam of lesson 12 switches on this condition.

    Examples
    --------
    >>> rule = cl.Switch(cl.LikelihoodWeighted(), cl.MaxInformation(), when=cl.Mixed())
    >>> rule.when
    Mixed()
    """

    words = "the answers are mixed"

    def __call__(self, batch: Batch) -> Bools:
        return batch.mixed


@part
class EstimateAtLeast:
    """A condition for `Switch`: the current estimate is `theta` or more.

    Lesson 15 uses it.

    Parameters
    ----------
    theta : float
        The least estimate at which the condition holds.

    Examples
    --------
    >>> rule = cl.Switch(cl.LikelihoodWeighted(), cl.MaxInformation(), when=cl.EstimateAtLeast(0))
    >>> rule.when
    EstimateAtLeast(theta=0.0)
    """

    theta: float = setting(validate.number)
    words = "the estimate is {theta:ability} or more"

    def __call__(self, batch: Batch) -> Bools:
        return batch.estimate >= self.theta


@part
class AfterItems:
    """A condition for `Switch`: the examinee has answered `count` items or more.

    Lesson 12 teaches a test that changes its rule.

    Parameters
    ----------
    count : int
        The number of answers from which the condition holds.

    Examples
    --------
    >>> rule = cl.Switch(cl.RandomSelection(), cl.MaxInformation(), when=cl.AfterItems(5))
    >>> rule.when
    AfterItems(count=5)
    """

    count: int = setting(validate.count, least=0)
    words = "{count} or more items have been answered"

    def __call__(self, batch: Batch) -> Bools:
        return np.full(len(batch), batch.given >= self.count)

    @property
    def turning_point(self) -> int:
        """The number of answers at which the condition turns, for everyone and for good."""
        return self.count


@part
class Switch(Selection):
    """One of two selection rules, by a condition.

    The condition is tested for each examinee before each item, so a test can switch back. If the
    first rule is a `FixedForm`, the second also takes over when the form ends. Lesson 15 uses it.

    Parameters
    ----------
    first : Selection
        The rule while the condition does not hold.
    then : Selection
        The rule while it holds.
    when : condition
        `Mixed()`, `EstimateAtLeast(theta)` or `AfterItems(count)`; or your own function, which
        takes a `Batch` and returns True or False for each examinee.

    Examples
    --------
    >>> rule = cl.Switch(cl.InformationAtCut(2), cl.MaxInformation(), when=cl.AfterItems(1))
    >>> pool = cl.ItemPool(b=[0, 1, 2], D=1.7)
    >>> design = cl.Design(select=rule, stop=cl.Stop(max_items=2))
    >>> cl.simulate(pool, design, responses=[1, 1, 0]).steps["item"].tolist()
    [2, 0]
    """

    first: Selection = setting(like(Selection, "cl.LikelihoodWeighted()"))
    then: Selection = setting(like(Selection, "cl.MaxInformation()"))
    when: Callable[[Batch], Bools] = setting(
        validate.function,
        example="a condition: cl.Mixed(), cl.EstimateAtLeast(0) or cl.AfterItems(5)",
    )
    words = "{first:part}; but {then:part} when {when:part}"

    def _check_together(self) -> None:
        first, then = self.first.preassembled, self.then.preassembled
        if any(fixed and fixed.panel for fixed in (first, then)):
            raise ValueError(
                "A Switch cannot hold a multistage test, which would be left inside a module. "
                "Use select=cl.Multistage(panel), or open with a cl.FixedForm."
            )
        if then:
            raise ValueError(
                "A fixed form can only be the first rule of a Switch, since the rule before it "
                "could use up its items. Open with the form, or give it alone."
            )
        if first and first.whole and (self._turn or 0) > len(first.items):
            raise ValueError(
                f"The form has {len(first.items)} item(s), and the switch comes after "
                f"{self._turn}. Use when=cl.AfterItems({len(first.items)})."
            )

    @property
    def _turn(self) -> int | None:
        return getattr(self.when, "turning_point", None)

    @property
    def preassembled(self) -> Preassembled | None:
        if (first := self.first.preassembled) is None:
            return None
        if self._turn is None:
            return Preassembled(first.items, ())
        free = first.whole or first.then_free
        return Preassembled(first.items, first.opening[: self._turn], then_free=free)

    def on_scale(self, scale: Scale) -> Selection:
        return Switch(self.first.on_scale(scale), self.then.on_scale(scale), self.when)

    def merit(self, batch: Batch, items: Ints) -> Floats:
        merits = np.empty((len(batch), len(items)))
        for rule, rows in self._shares(batch):
            merits[rows] = merits_by(rule, batch.where(rows), items)
        return merits

    def choose(self, batch: Batch, offer: Offer, among: int = 1) -> Ints:
        chosen = np.empty(len(batch), dtype=np.intp)
        for rule, rows in self._shares(batch):
            chosen[rows] = rule.choose(batch.where(rows), offer, among)
        return chosen

    def _shares(self, batch: Batch) -> Iterator[tuple[Selection, Bools]]:
        holds = verdicts(self.when, batch)
        if not holds.all():
            holds = holds | (self.first.stop_reasons(batch, np.zeros(len(batch), np.intp)) > 0)
        pairs = (self.first, ~holds), (self.then, holds)
        return ((rule, rows) for rule, rows in pairs if rows.any())


def verdicts(condition: Callable[[Batch], Bools], batch: Batch) -> Bools:
    """One for everyone is refused: it nearly always comes from a sum over all the examinees."""
    met = np.asarray(condition(batch))
    if met.dtype != bool or met.shape != (len(batch),):
        raise ValueError(
            f"A condition or stopping rule must return True or False for each of the {len(batch)} "
            f"examinees. Yours returned {met.dtype} values of shape {met.shape}. In a sum over "
            "answers, write axis=1. For one value for everyone, write np.full(len(batch), value)."
        )
    return met
