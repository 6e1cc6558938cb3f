"""Ruling out most of a large pool at once, by families of items that are much alike.

No item's mean information is above the mean of its family's highest curve. So a family whose
ceiling is below an open item's merit, for every examinee, needs no rating.
"""

import numpy as np

from catlab._fast.batch import Batch
from catlab._fast.posterior import Posterior
from catlab._fast.sketches import Reading
from catlab._support.arrays import Floats, Ints
from catlab.items.mixed import Model

_FEWEST_ITEMS = 3000
# Items are put in bands by where they peak, and a band in families by how high.
_BAND, _FAMILY, _HEADS = 400, 50, 12


class Families:
    def __init__(self, model: Model, items: Ints) -> None:
        places, band = np.arange(len(items)), model.peak[items].argsort().argsort() // _BAND
        order = np.lexsort((-model.peak_information[items], band))
        self._model, self._items = model, items[order]
        #: The family of each place in the offer.
        self.family = order.argsort() // _FAMILY
        #: The places of each band's best items.
        self.heads = np.sort(order[places % _BAND < _HEADS])

    def highest_curves(self, theta: Floats) -> Floats:
        """Ability × family, for a column of abilities."""
        starts = np.arange(0, len(self._items), _FAMILY)
        rows = (self._model.information(ability, self._items) for ability in theta)
        return np.array([np.maximum.reduceat(row, starts) for row in rows])


def hopeful(weight: Posterior, merit: Reading, batch: Batch, items: Ints) -> Ints | None:
    """The places of the items whose mean information could be the highest for some examinee."""
    if len(items) < _FEWEST_ITEMS:
        return None
    own = batch.memo.cached((merit.sketch, "families"), lambda: Families(batch.pool.model, items))
    heads = merit.at(own.heads).rough(slice(None))[0]
    floor = np.where(batch.closed(items[own.heads]), -np.inf, heads).max(axis=1)
    ceilings = weight.average(batch, own, own.highest_curves)
    wanted = (ceilings >= (floor - 2 * merit.error[0])[:, None]).any(axis=0)[own.family]
    return np.flatnonzero(wanted) if 0 < wanted.mean() < 0.5 else None
