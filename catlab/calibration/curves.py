"""Items in slope–intercept form, with the derivatives that fitting them needs.

Ability is standardized here: z = (θ − mean) / sd. An item's logits are slope · z + intercept_k, so
slope = D · a · sd and intercept_k = D · a · (mean − b_k). Unlike a and b, these stay finite when a
slope passes through 0.
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from scipy.special import expit, logit

from catlab._support.arrays import Floats, Ints
from catlab.items.logistic import Logistic
from catlab.items.mixed import log_chances
from catlab.items.polytomous import FAMILIES
from catlab.items.pool import ItemPool

#: What is estimated of an item: everything; all but the slope, as in the Rasch model; or nothing.
Role = Literal["free", "rasch", "fixed"]
_NUDGE = 1e-7


@dataclass(frozen=True)
class Curves:
    """Some items of one model, with the same number of scores."""

    #: "2PL", "3PL", "GRM" or "GPCM".
    family: str
    role: Role
    #: The items' places in a pool, or their columns in a matrix of answers.
    items: Ints
    #: Item × parameter: the slope, an intercept for each score above 0, and a 3PL item's logit c.
    values: Floats
    #: The upper asymptotes, which are never estimated.
    d: Floats

    @property
    def top(self) -> int:
        return self.values.shape[1] - 1 - (self.family == "3PL")

    @property
    def intercepts(self) -> slice:
        return slice(1, self.top + 1)

    @property
    def own(self) -> slice:
        """The columns of `values` that are estimated for each item."""
        return {"free": slice(None), "rasch": slice(1, None), "fixed": slice(0)}[self.role]

    @property
    def slope(self) -> Floats:
        return self.values[:, 0]

    @property
    def thresholds(self) -> Floats:
        """Item × threshold, on the scale of z."""
        return -self.values[:, self.intercepts] / self.values[:, :1]

    @property
    def c(self) -> Floats:
        return expit(self.values[:, -1]) if self.family == "3PL" else np.zeros(len(self.items))

    def at(self, values: Floats) -> Curves:
        return replace(self, values=values)

    def directions(self) -> Floats:
        """Item × parameter × 2: how `values` change as z is shifted, and as it is stretched."""
        both = np.zeros((*self.values.shape, 2))
        both[:, self.intercepts, 0], both[:, 0, 1] = self.values[:, :1], self.slope
        return both

    def moved(self, shift: float, stretch: float) -> Curves:
        """The same curves, for a new z whose 0 is at `shift` and whose unit is `stretch`."""
        return self.at(self.values + self.directions() @ [shift, stretch - 1])

    def log_chances(self, nodes: Floats) -> Floats:
        """Item × score × node. NaN for a graded item whose intercepts are out of order."""
        # The item models do the work: with a slope of 1, asked about the abilities slope · z.
        ones, places = np.ones(len(self.values)), np.arange(len(self.values))
        theta, steps = nodes[:, None] * self.slope, -self.values[:, self.intercepts]
        if self.family in FAMILIES:
            with np.errstate(invalid="ignore"):
                logs = FAMILIES[self.family](ones, steps.tolist()).log_chances(theta, places[None])
            return logs.transpose(2, 0, 1)
        model = Logistic(ones, steps[:, 0], self.c, self.d)
        return log_chances(model, theta, places).transpose(1, 2, 0)

    def nudged(self, size: float) -> Curves:
        """Copies of the items, end to end: as they are, then with each parameter a little up."""
        count = self.values.shape[1]
        values = self.values + size * np.eye(count + 1, count, -1)[:, None]
        items, d = np.tile(self.items, count + 1), np.tile(self.d, count + 1)
        return replace(self, items=items, values=values.reshape(-1, count), d=d)

    def terms(self, nodes: Floats) -> tuple[Floats, Floats]:
        """`log_chances`, and their derivatives: item × parameter × score × node.

        Finite differences are good to about 1e-7, and serve every item model alike.
        """
        logs = self.nudged(_NUDGE).log_chances(nodes)
        logs = logs.reshape(-1, len(self.items), *logs.shape[1:])
        return logs[0], np.ascontiguousarray(((logs[1:] - logs[0]) / _NUDGE).swapaxes(0, 1))


def gradient(derivatives: Floats, counts: Floats) -> Floats:
    """Item × parameter, for the log-likelihood of `counts`: item × score × node."""
    return np.einsum("jpkq,jkq->jp", derivatives, counts)


def information(derivatives: Floats, counts: Floats) -> Floats:
    """Item × parameter × parameter: the products of the derivatives, summed over `counts`."""
    flat = derivatives.reshape(*derivatives.shape[:2], -1)
    return (flat * counts.reshape(len(counts), 1, -1)) @ flat.swapaxes(1, 2)


def curves_of(pool: ItemPool, mean: float = 0, sd: float = 1) -> list[Curves]:
    """A pool's items, held fixed, for a population of this mean and SD."""
    families = np.where(pool.c > 0, "3PL", "2PL").tolist()
    if pool.models:
        families = [named or plain for named, plain in zip(pool.models, families, strict=True)]
    steps = [
        own or (b,) for own, b in zip(pool.thresholds or [()] * len(pool), pool.b, strict=True)
    ]
    groups = []
    for (family, _), items in grouped(list(zip(families, pool.model.top, strict=True))).items():
        slope = pool.D * pool.a[items, None]
        values = [slope * sd, slope * (mean - np.array([steps[item] for item in items]))]
        if family == "3PL":
            values.append(logit(pool.c[items, None]))
        groups.append(Curves(family, "fixed", items, np.hstack(values), pool.d[items]))
    return groups


def grouped(kinds: list[tuple[str, int]]) -> dict[tuple[str, int], Ints]:
    """The places of each kind."""
    places: dict[tuple[str, int], list[int]] = {}
    for place, kind in enumerate(kinds):
        places.setdefault(kind, []).append(place)
    return {kind: np.array(own) for kind, own in places.items()}
