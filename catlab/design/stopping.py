"""When a test ends."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY
from enum import IntEnum
from typing import Any

import numpy as np
from scipy.special import ndtri

from catlab._fast import NO_ITEM, Batch, Offer
from catlab._support import validate
from catlab._support.arrays import Bools, Ints
from catlab._support.settings import part, setting, store
from catlab.design.selection import MaxInformation
from catlab.design.switch import verdicts


class Reason(IntEnum):
    """Why a test ended. The names are the values of `stop_reason`."""

    unfinished = 0
    max_items = 1
    se = 2
    cut = 3
    pool_exhausted = 4
    area_exhausted = 5
    end_of_record = 6
    sprt = 7
    information = 8
    rule = 9
    end_of_form = 10


class StoppingRule(ABC):
    """The base class of stopping rules. To write your own, define `is_met`.

    Give it to `Stop` as its `rule`, beside any `min_items`, `max_items` or other rule. A test that
    it ends has the `stop_reason` "rule". `help(cl.Batch)` lists what it can see. Lesson 3 teaches
    the usual stopping rules.

    Examples
    --------
    Stop once the estimate has nearly stopped moving:

    >>> class Stable(cl.StoppingRule):
    ...     def is_met(self, batch):
    ...         return abs(batch.estimate - batch.estimate_before) < 0.1
    >>> pool = cl.generate_pool(100, D=1.7, seed=1)
    >>> design = cl.Design(stop=cl.Stop(rule=Stable(), min_items=5, max_items=40))
    >>> cl.simulate(pool, design, [0.5], seed=1).examinees[["length", "stop_reason"]]
       length stop_reason
    0      13        rule
    """

    @abstractmethod
    def is_met(self, batch: Batch) -> Bools:
        """True for each examinee of the `batch` whose test should end now."""

    def __call__(self, batch: Batch) -> Bools:
        return self.is_met(batch)


def _cuts(_name: str, values: Any) -> float | tuple[float, ...]:
    cuts = validate.cuts(values)
    return cuts if len(cuts) > 1 else cuts[0]


@part
class Stop:
    """When a test ends: at `max_items`, or as soon as any other rule holds.

    Only the rules that you give apply. Lesson 3 teaches stopping at a length or an SE, and lesson
    22 at a cut score.

    Parameters
    ----------
    max_items : int, optional
        The longest test.
    min_items : int
        The other rules apply only from this many items on.
    se : float, optional
        Stop when the standard error is this or less.
    cut : float or list of float, optional
        Stop when the interval θ̂ ± z · SE does not hold this cut score. With several cut scores,
        the test goes on until every one of them is decided.
    confidence : float, optional
        Of that interval, two-sided. With a `cut`, the default is 0.95.
    indifference : float, optional
        With this δ, the cut is decided by Wald's sequential probability ratio test instead. With
        α = (1 − confidence) / 2, the test stops when the estimate is on the side that L favours
        and::

            |ln L(cut + δ) − ln L(cut − δ)| ≥ ln((1 − α) / α)
    information : float, optional
        Stop when no open item, in any area that the test uses, has this much at the estimate.
    rule : StoppingRule or function, optional
        Your own rule. A function takes a `Batch`, and returns True or False for each examinee.

    Examples
    --------
    >>> pool = cl.generate_pool(100, D=1.7, seed=1)
    >>> design = cl.Design(stop=cl.Stop(se=0.4, max_items=30))
    >>> cl.simulate(pool, design, [0.5], seed=1).examinees[["length", "stop_reason"]]
       length stop_reason
    0       9          se
    """

    _: KW_ONLY
    max_items: int | None = setting(validate.count, default=None)
    min_items: int = setting(validate.count, default=1, least=0)
    se: float | None = setting(validate.number, default=None, positive=True)
    cut: float | Sequence[float] | None = setting(_cuts, default=None)
    confidence: float | None = setting(validate.share, default=None)
    indifference: float | None = setting(validate.number, default=None, positive=True)
    information: float | None = setting(validate.number, default=None, positive=True)
    rule: Callable[[Batch], Bools] | None = setting(
        validate.function, default=None, example="a function, or a rule of yours such as MyRule()"
    )

    def _check_together(self) -> None:
        if self.max_items is None and not self._varies:
            raise ValueError("Stop needs a rule: give max_items, se, cut or information.")
        if self.max_items is not None and self.min_items > self.max_items:
            raise ValueError(
                f"min_items ({self.min_items}) is above max_items ({self.max_items}). "
                "Change one of them."
            )
        if self.cut is not None:
            store(self, confidence=self.confidence or 0.95)
        elif self.confidence is not None or self.indifference is not None:
            raise ValueError("confidence and indifference apply to a cut score. Give cut too.")

    def reasons(self, batch: Batch, usable: Ints) -> Ints:
        """Why each test of the `batch` ends now, or 0. It can be given the `usable` items."""
        at_the_end = batch.given == self.max_items
        reasons = np.full(len(batch), Reason.max_items if at_the_end else 0, dtype=np.int8)
        if batch.given < self.min_items:
            return reasons
        # A later line wins. So precision that is reached on the last item counts as reached.
        if self.rule is not None:
            reasons[verdicts(self.rule, batch)] = Reason.rule
        if self.information is not None and not at_the_end:
            best = MaxInformation().choose(batch, Offer("usable items", usable, batch.given))
            most = batch.pool.model.information(batch.estimate, best)
            reasons[(best != NO_ITEM) & (most < self.information)] = Reason.information
        if self.se is not None:
            reasons[batch.se <= self.se] = Reason.se
        if self.confidence is not None:
            cuts, alpha = np.array(self.cuts), (1 - self.confidence) / 2
            gap = batch.estimate - cuts[:, None]
            if self.indifference is None:
                reasons[np.abs(gap).min(axis=0) > ndtri(1 - alpha) * batch.se] = Reason.cut
            else:
                points = np.r_[cuts - self.indifference, cuts + self.indifference]
                below, above = np.split(batch.log_likelihood(points).T, 2)
                evidence = (np.sign(gap) * (above - below)).min(axis=0)
                reasons[evidence >= np.log((1 - alpha) / alpha)] = Reason.sprt
        return reasons

    @property
    def cuts(self) -> tuple[float, ...]:
        """The cut scores, from the lowest up; there may be none."""
        return () if self.cut is None else tuple(np.ravel(self.cut).tolist())

    @property
    def shortest(self) -> int:
        """The number of items that every test must reach."""
        if not self._varies and self.max_items:
            return self.max_items
        return max(self.min_items, 1)

    @property
    def _varies(self) -> bool:
        return any(x is not None for x in (self.se, self.cut, self.information, self.rule))

    def __repr__(self) -> str:
        given = {
            k: v for k, v in vars(self).items() if v is not None and (k, v) != ("min_items", 1)
        }
        return f"Stop({', '.join(f'{name}={value}' for name, value in given.items())})"


def longest_for(name: str, batch: Batch) -> int:
    """The longest test, for a part that changes its ways as the test goes on."""
    if batch.longest is None:
        raise ValueError(f"{name} needs to know the test's length. Give max_items.")
    return batch.longest
