"""Content balancing."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np

from catlab import validate
from catlab.design.selection import Offer
from catlab.pool import ItemPool


@dataclass(frozen=True)
class KingsburyZara:
    """Take each item from the area whose share of the test so far is furthest below its target.

    `targets` maps every area of the pool to its share; left out, the shares are equal. A tie goes
    to the area listed first, so all examinees meet the areas in the same order.
    """

    targets: Mapping[Any, float] | None = None

    def __post_init__(self) -> None:
        if self.targets is None:
            return
        if not hasattr(self.targets, "items"):
            raise ValueError(
                f"targets must be like {{'algebra': 0.6, 'geometry': 0.4}}, not {self.targets!r}."
            )
        targets = {
            area: validate.number(f"The target for {area!r}", share)
            for area, share in self.targets.items()
        }
        total = sum(targets.values())
        if abs(total - 1) > 0.0101 or min(targets.values()) < 0:
            raise ValueError(
                f"Targets must be shares of 0 or more that add up to 1; {targets} adds up to "
                f"{total:g}."
            )
        validate.settle(self, targets=targets)

    def __hash__(self) -> int:
        return hash(frozenset((self.targets or {}).items()))

    def shares(self, pool: ItemPool) -> dict[Any, float]:
        """The target share of each of the pool's areas."""
        if pool.content is None:
            raise ValueError("Content balancing needs areas. Give the pool content=[...].")
        areas = dict.fromkeys(pool.content, 1.0)
        targets = self.targets or areas
        for area in (area for area in targets if area not in areas and targets[area]):
            raise ValueError(
                f"The pool has no items in area {area!r}. {validate.suggestion(area, areas)}"
            )
        for area in (area for area in areas if area not in targets):
            raise ValueError(
                f"The pool's area {area!r} has no target. Give it a share, or 0 to leave it out."
            )
        total = sum(targets.values())
        return {area: share / total for area, share in targets.items() if share}

    def offers(self, pool: ItemPool) -> Iterator[Offer]:
        """The area's items at each position of a test, without end."""
        shares = self.shares(pool)
        areas, targets = list(shares), np.array(list(shares.values()))
        members = [np.flatnonzero(pool.content == area) for area in areas]
        counts = np.zeros(len(areas), dtype=int)
        while True:
            # Rounded, so that shares which tie on paper tie here too.
            due = np.argmax((targets - counts / max(counts.sum(), 1)).round(12))
            yield Offer(areas[due], members[due], int(counts[due]))
            counts[due] += 1

    def check(self, pool: ItemPool, length: int) -> None:
        """Refuse a pool that cannot supply a balanced test of this length."""
        last = {offer.name: offer for offer in islice(self.offers(pool), length)}
        for area, items, used in last.values():
            if used >= len(items):
                raise ValueError(
                    f"A balanced test of {length} items needs {used + 1} from {area!r}, but the "
                    f"pool has {len(items)}. Add items, lower that target or shorten the test."
                )
