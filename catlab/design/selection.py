"""Rules that choose the next item."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from catlab import validate
from catlab.arrays import Floats, Ints
from catlab.batch import Batch
from catlab.design.posterior import Posterior
from catlab.numerics import grids
from catlab.numerics.ranking import NO_ITEM, Shortlists, pick

_CELLS_AT_ONCE = 100_000  # merits computed together, so that they stay in cache


class Offer(NamedTuple):
    """The items on offer at a step. Offers with one `name` hold the same items."""

    name: object
    items: Ints
    #: How many of them an examinee has had already.
    used: int


class Selection(ABC):
    """A rule gives every item a merit; the engine gives the best item that is still open."""

    @abstractmethod
    def merit(self, batch: Batch, offer: Offer) -> Floats:
        """Examinee × offered item; higher is better."""

    def choose(self, batch: Batch, offer: Offer, among: int = 1) -> Ints:
        """One of each examinee's `among` best open items, at random; NO_ITEM if none is open."""
        chosen = np.empty(len(batch), dtype=np.intp)
        chunk = max(_CELLS_AT_ONCE // len(offer.items), 64)
        for first in range(0, len(batch), chunk):
            rows = slice(first, first + chunk)
            part = batch.where(rows)
            merit = np.where(part.blocked_among(offer.items), -np.inf, self.merit(part, offer))
            choices = 1 if among == 1 else np.minimum((merit > -np.inf).sum(axis=1), among)
            chosen[rows] = pick(merit, offer.items, _rank(part, among, choices))[0]
        return chosen


@dataclass(frozen=True)
class MaxInformation(Selection):
    """Maximum Fisher information (MFI): the item with the largest I(θ̂) at the current estimate."""

    def merit(self, batch: Batch, offer: Offer) -> Floats:
        return batch.pool.model.information(batch.estimate[:, None], offer.items)

    def choose(self, batch: Batch, offer: Offer, among: int = 1) -> Ints:
        chosen = np.empty(len(batch), dtype=np.intp)
        unsure: Ints = np.arange(len(batch))
        widths = [among + 2, 2 * among + 14, 2 * among + 100]
        if len(offer.items) > 5000:  # hundreds of items can peak within one band
            widths.append(2 * among + len(offer.items) // 40)
        depth = grids.horizon(offer.used) + widths[-1]
        lists = batch.cached(
            (self, offer.name, depth), lambda: Shortlists(batch.pool.model, offer.items, depth)
        )
        for width in widths:
            part = batch.where(unsure)
            if len(part) * len(offer.items) < 8_000 or offer.used + width >= len(offer.items):
                break
            chosen[unsure], certain = lists.choose(
                part.estimate,
                part.blocked,
                part.rows,
                _rank(part, among, among),
                among=among,
                used=offer.used,
                width=width,
            )
            unsure = unsure[~certain]
        if unsure.size:
            chosen[unsure] = super().choose(batch.where(unsure), offer, among)
        return chosen


@dataclass(frozen=True)
class LikelihoodWeighted(Selection):
    """Likelihood-weighted information (LWI): the item with the largest ∫ L(θ) I(θ) dθ.

    The integral runs over `bounds`, which matter for the first few items (Veerkamp and Berger,
    1997). The merit is that integral over ∫ L(θ) dθ, which ranks the items alike.
    """

    bounds: tuple[float, float] = (-4.0, 4.0)

    def __post_init__(self) -> None:
        validate.settle(self, bounds=validate.interval("bounds", self.bounds))

    def merit(self, batch: Batch, offer: Offer) -> Floats:
        return Posterior(bounds=self.bounds).information(batch, offer.name, offer.items)


@dataclass(frozen=True)
class RandomSelection(Selection):
    """Any open item, each as likely as the next. The baseline that does not adapt."""

    def merit(self, batch: Batch, offer: Offer) -> Floats:
        return batch.uniform_by_item(offer.items)

    def choose(self, batch: Batch, offer: Offer, among: int = 1) -> Ints:
        # A blind draw nearly always finds an open item; merits settle the rest.
        chosen = np.full(len(batch), NO_ITEM)
        for attempt in range(4):
            draws = batch.uniform(f"random item {attempt}")
            drawn = offer.items[(draws * len(offer.items)).astype(np.intp)]
            chosen = np.where(
                (chosen == NO_ITEM) & ~batch.blocked[batch.rows, drawn], drawn, chosen
            )
        unlucky = np.flatnonzero(chosen == NO_ITEM)
        if unlucky.size:
            chosen[unlucky] = super().choose(batch.where(unlucky), offer, among)
        return chosen


def _rank(batch: Batch, among: int, choices: Ints | int) -> Ints | None:
    return None if among == 1 else (batch.uniform("randomesque") * choices).astype(np.intp)
