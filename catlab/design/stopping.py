"""When a test ends."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np
from scipy.special import ndtri

from catlab import validate
from catlab.arrays import Ints
from catlab.batch import Batch


class Reason(IntEnum):
    """Why a test ended. The names are the values of `stop_reason`."""

    unfinished = 0
    max_items = 1
    se = 2
    cut = 3
    pool_exhausted = 4
    area_exhausted = 5
    end_of_record = 6


@dataclass(frozen=True, kw_only=True)
class Stop:
    """End the test at `max_items`, or from `min_items` on as soon as either of these holds:

    - `se`: the standard error is at most this;
    - `cut`: the interval θ̂ ± z · SE excludes it, at the two-sided `confidence` (0.95 if left out).

    Only the rules that are given apply.
    """

    max_items: int | None = None
    min_items: int = 1
    se: float | None = None
    cut: float | None = None
    confidence: float | None = None

    def __post_init__(self) -> None:
        if self.max_items is None and self.se is None and self.cut is None:
            raise ValueError("Stop needs a rule: give max_items, se or cut.")
        validate.settle(self, min_items=validate.count("min_items", self.min_items, least=0))
        if self.max_items is not None:
            validate.settle(self, max_items=validate.count("max_items", self.max_items))
            if self.min_items > self.max_items:
                raise ValueError(
                    f"min_items ({self.min_items}) is above max_items ({self.max_items}). "
                    "Change one of them."
                )
        if self.se is not None:
            validate.settle(self, se=validate.number("se", self.se, positive=True))
        if self.cut is None:
            if self.confidence is not None:
                raise ValueError("confidence applies to a cut score. Give cut too, or drop it.")
            return
        level = 0.95 if self.confidence is None else validate.number("confidence", self.confidence)
        if not 0 < level < 1:
            raise ValueError(f"confidence must lie between 0 and 1, such as 0.9, not {level:g}.")
        validate.settle(self, cut=validate.number("cut", self.cut), confidence=level)

    @property
    def shortest(self) -> int:
        """The number of items that every test must reach."""
        if self.se is None and self.cut is None and self.max_items:
            return self.max_items
        return max(self.min_items, 1)

    def reasons(self, batch: Batch) -> Ints:
        """A `Reason` for each examinee. Precision reached on the last item counts as reached."""
        out_of_items = batch.given == self.max_items
        reasons = np.full(len(batch), Reason.max_items if out_of_items else 0, dtype=np.int8)
        if batch.given >= self.min_items:
            if self.se is not None:
                reasons[batch.se <= self.se] = Reason.se
            if self.cut is not None and self.confidence is not None:
                margin = ndtri((1 + self.confidence) / 2) * batch.se
                reasons[np.abs(batch.estimate - self.cut) > margin] = Reason.cut
        return reasons

    def __repr__(self) -> str:
        given = {
            k: v for k, v in vars(self).items() if v is not None and (k, v) != ("min_items", 1)
        }
        return f"Stop({', '.join(f'{name}={value}' for name, value in given.items())})"
