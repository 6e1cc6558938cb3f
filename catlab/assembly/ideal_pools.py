"""Ideal pools by Reckase's bin-and-union method."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import islice

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from catlab._fast import Batch, Block, Offer
from catlab._support import randomness, validate
from catlab._support.arrays import Floats, Ints
from catlab.design.design import A_DESIGN, Design
from catlab.design.selection import Selection
from catlab.engine.loop import Simulated, on_scale, scale_of
from catlab.engine.simulate import administer, median_start, require_prior, require_supply
from catlab.items.distributions import Normal
from catlab.items.generate import STANDARD_NORMAL
from catlab.items.pool import ItemPool
from catlab.results.run import Run

# The stand-in for a perfect pool: a difficulty every 0.005 logits, to 20 logits on either side of
# the start, each never used up.
_STEP, _STEPS = 0.005, 4000
_ONE_AREA = "all"


def perfect_requests(
    design: Design,
    theta: ArrayLike,
    *,
    D: float | None = None,
    a: float = 1.0,
    seed: int | None = None,
) -> pd.DataFrame:
    """The items that a design asks for, if every 1PL item that it wants exists.

    Each examinee gets items with b equal to the current estimate. That replaces the design's
    selection rule and exposure control; its start, estimator, content balancing and stopping rule
    apply. Lesson 11 teaches it.

    Parameters
    ----------
    design : Design
        The rules of the test. It needs `max_items`.
    theta : list of float
        The true ability of each examinee.
    D : float
        The scaling constant, 1 or 1.7. You must state it.
    a : float
        The discrimination of every item.
    seed : int, optional
        The same seed gives the same answers.

    Returns
    -------
    DataFrame
        A row per item asked for: `examinee`, `content`, `b`. Pass it to `bin_and_union`.

    Examples
    --------
    >>> design, theta = cl.Design(stop=cl.Stop(max_items=10)), cl.Normal(0, 1).sample(200, seed=1)
    >>> requests = cl.perfect_requests(design, theta, D=1.7, seed=1)
    >>> requests.shape
    (2000, 3)
    """
    A_DESIGN("design", design)
    abilities, seed = validate.numbers("theta", theta), randomness.given_or_fresh(seed)
    validate.count("The number of examinees", len(abilities), most=1_000_000)
    if design.stop.max_items is None or design.stop.information is not None:
        raise ValueError("A perfect pool never runs out: Stop needs max_items, and no information.")
    if design.select.preassembled:
        raise ValueError(
            "A form, a panel or a fixed opening names its items, and a perfect pool has none of "
            "them. Use an adaptive rule here, such as cl.MaxInformation()."
        )
    if design.content_rule.set_attribute or design.content_rule.summed:
        raise ValueError(
            "A perfect pool is of single items, with no sets and nothing to sum. Use "
            "KingsburyZara, with its targets; or choose from a real bank with cl.assemble_pool."
        )
    targets = getattr(design.content, "targets", None)
    if design.content is not None and targets is None:
        raise ValueError("There is no pool to name the areas. Use KingsburyZara, with its targets.")
    typical = ItemPool(b=[np.median(abilities)], a=validate.number("a", a, positive=True), D=D)
    start, step = median_start(on_scale(design, typical)[0]), _STEP * typical.logit
    pool = ItemPool(b=start + step * np.arange(-_STEPS, _STEPS + 1), a=a, D=D)
    if np.median(np.abs(abilities - start)) > 0.75 * _STEPS * step:
        raise ValueError(
            f"The abilities centre on {np.median(abilities):.3g}, out of reach of a test that "
            f"starts at {start:g} with D · a = {pool.D * a:g}. Give the design's start, and a=, "
            "on the scale of the abilities."
        )
    perfect = design.replace(select=_Nearest(), content=None, exposure=None)
    require_supply(pool, perfect, len(abilities))
    require_prior(typical, perfect, abilities)
    records = administer(pool, perfect, _FreshAnswers(abilities), len(abilities), seed)
    steps = Run(pool, perfect, seed, abilities, records).steps

    order = [_ONE_AREA] * steps["position"].max()
    if targets is not None:
        areas = list(targets)
        offers = design.content_rule.offers(ItemPool(b=np.zeros(len(areas)), content=areas, D=D))
        order = [offer.name for offer in islice(offers, len(order))]  # type: ignore[misc]
    content = pd.Categorical(order, categories=list(dict.fromkeys(order)))
    requests = pd.DataFrame(
        {
            "examinee": steps["examinee"],
            "content": content.take(steps["position"].to_numpy() - 1),
            "b": steps["estimate_before"],
        }
    )
    scale = scale_of(design, typical).prior or (abilities.mean(), max(abilities.std(), pool.logit))
    requests.attrs = {"D": pool.D, "a": float(a), "scale": tuple(map(float, scale))}
    return requests


@dataclass(frozen=True, eq=False)
class IdealPoolPlan:
    """The items that a pool needs, so that every examinee finds each item in the right bin.

    You get one from `bin_and_union`. Its parameters are kept as attributes. Lesson 11 teaches it.

    Parameters
    ----------
    table : DataFrame
        A row per area and bin: `content`, `low`, `high`, `count`.
    growth : Series
        The size of the pool after each further examinee.
    D, a : float
        The scaling constant, and the discrimination of every item.
    scale : Normal
        The curve on which the bins were laid out.

    Examples
    --------
    >>> design, theta = cl.Design(stop=cl.Stop(max_items=10)), cl.Normal(0, 1).sample(200, seed=1)
    >>> requests = cl.perfect_requests(design, theta, D=1.7, seed=1)
    >>> plan = cl.bin_and_union(requests)
    >>> len(plan.pool(seed=1)) == len(plan) == int(plan.table["count"].sum())
    True
    """

    table: pd.DataFrame
    growth: pd.Series
    D: float
    a: float = 1.0
    scale: Normal = STANDARD_NORMAL

    def __len__(self) -> int:
        return int(self.table["count"].sum())

    def pool(self, seed: int | None = None) -> ItemPool:
        """A pool to this plan. Each bin is filled at random from `scale`, with this `seed`."""
        seed, cells = randomness.given_or_fresh(seed), self.table[self.table["count"] > 0]
        mean, sd = self.scale.mean, self.scale.sd
        standard = cells.assign(**{x: ((cells[x] - mean) / sd).round(9) for x in ("low", "high")})
        z = [
            Normal(bounds=(low, high)).sample(count, seed, stream=f"{area} {low}")
            for area, low, high, count in standard.itertuples(index=False)
        ]
        content = np.repeat(cells["content"], cells["count"])
        return ItemPool(mean + sd * np.concatenate(z), a=self.a, content=content, D=self.D)

    def __repr__(self) -> str:
        areas, bins = self.table["content"].nunique(), self.table["low"].nunique()
        return f"Ideal pool: {len(self):,} items in {areas} × {bins} areas and bins, D = {self.D:g}"


def bin_and_union(
    requests: pd.DataFrame,
    width: float | None = None,
    *,
    spares: int = 0,
    scale: Normal | None = None,
) -> IdealPoolPlan:
    """The ideal pool for some requests, by Reckase's bin-and-union method.

    The scale is cut into bins. For each area and bin::

        items needed = the most that any one examinee asked for there

    One bin is centred on the mean of `scale`, and edges run no further than 3 SD from it. The two
    end bins are open. Lesson 11 teaches it.

    Parameters
    ----------
    requests : DataFrame
        The table from `perfect_requests`, or some of its rows.
    width : float, optional
        Of a bin. The default is 0.4 SD of `scale`.
    spares : int
        Items added to every bin of every area, so that randomesque selection has a choice.
    scale : Normal, optional
        The default is the design's prior or, if it has none, the examinees' own mean and SD.

    Returns
    -------
    IdealPoolPlan
        The number of items for each area and bin.

    Examples
    --------
    >>> design, theta = cl.Design(stop=cl.Stop(max_items=10)), cl.Normal(0, 1).sample(200, seed=1)
    >>> requests = cl.perfect_requests(design, theta, D=1.7, seed=1)
    >>> cl.bin_and_union(requests, width=0.8)
    Ideal pool: 49 items in 1 × 9 areas and bins, D = 1.7
    """
    if not isinstance(requests, pd.DataFrame) or "D" not in requests.attrs or requests.empty:
        raise ValueError(
            "requests must be the table from cl.perfect_requests, or some of its rows."
        )
    scale = Normal(*requests.attrs.get("scale", ())) if scale is None else scale
    validate.kind("scale", scale, Normal, "cl.Normal(0, 1)")
    if scale.bounds is not None:
        raise ValueError("The end bins are open, so scale takes no bounds. Leave them out.")
    step = 0.4 if width is None else validate.number("width", width) / scale.sd
    if not 0.02 <= step <= 6:
        raise ValueError(
            f"width must be from {0.02 * scale.sd:.2g} to {6 * scale.sd:.2g}, such as "
            f"{0.4 * scale.sd:.2g}, not {width}."
        )
    upper = np.arange(step / 2, 3 + 1e-9, step).round(10)
    edges = scale.mean + scale.sd * np.concatenate([[-np.inf], -upper[::-1], upper, [np.inf]])
    content, bins = requests["content"].astype("category").cat, len(edges) - 1
    cell = content.codes.to_numpy(np.intp) * bins + np.digitize(requests["b"], edges[1:-1])
    person, people = pd.factorize(requests["examinee"])

    # Sorted by cell and then by examinee, a running maximum is the union so far.
    pairs, counts = np.unique(cell * len(people) + person, return_counts=True)
    cell, person = np.divmod(pairs, len(people))
    union: pd.Series = pd.Series(counts).groupby(cell).cummax()
    added = union - union.groupby(cell).shift(fill_value=0)
    cells, spares = len(content.categories) * bins, validate.count("spares", spares, least=0)
    table = pd.DataFrame(
        {
            "content": content.categories.repeat(bins),
            "low": np.resize(edges[:-1], cells),
            "high": np.resize(edges[1:], cells),
            "count": np.bincount(cell, added, cells).astype(int) + spares,
        }
    )
    sizes = np.bincount(person, added).cumsum().astype(int) + spares * cells
    growth = pd.Series(sizes, pd.RangeIndex(1, len(people) + 1, name="examinees"), name="items")
    return IdealPoolPlan(table, growth, requests.attrs["D"], requests.attrs.get("a", 1.0), scale)


class _Nearest(Selection):
    def merit(self, batch: Batch, items: Ints) -> Floats:
        return -np.abs(batch.estimate[:, None] - batch.pool.b[items])

    def choose(self, batch: Batch, offer: Offer, among: int = 1) -> Ints:
        b = batch.pool.b
        place = (batch.estimate.clip(b[0], b[-1]) - b[0]) / (b[-1] - b[0])
        # An estimate often lies just halfway between two items. Rounding error must not decide.
        return np.rint(place * (len(b) - 1) + 1e-5).astype(np.intp)


class _FreshAnswers(Simulated):
    """The same difficulty can come twice, as a new item, so draws follow the step."""

    def __call__(self, batch: Block, items: Ints) -> Ints:
        return batch.pool.model.respond(self.theta[batch.examinee], items, batch.random("answer"))
