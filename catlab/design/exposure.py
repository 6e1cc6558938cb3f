"""Exposure control."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np

from catlab._fast import Batch, Block
from catlab._support import validate
from catlab._support.arrays import Bools, Floats, Ints
from catlab._support.settings import part, setting
from catlab.design.content import Cheapest
from catlab.design.selection import Selection, merits_by
from catlab.design.stopping import longest_for
from catlab.items.distributions import A_DISTRIBUTION, Distribution
from catlab.items.pool import MOST_ITEMS

LEAST_CAP, MOST_EDGES = 0.002, 20


class Exposure:
    """The base class of the ways to spread the use of items."""

    #: The largest share of examinees that may see one item; for whom; and within which bands.
    cap: float = 1.0
    population: Distribution | None = None
    bands: Sequence[float] | None = None
    #: Whether the cap is learned during the run, whatever the blueprint.
    learns: ClassVar[bool] = False

    def calibrated_on(self, population: Distribution) -> Exposure:
        """The same control, tuned to this `population` unless it states its own."""
        return self

    def applied_to(self, rule: Selection) -> tuple[Selection, int]:
        """What to select by in place of the `rule`, and among how many best items to draw."""
        return rule, 1


@part
class Randomesque(Exposure):
    """Exposure control: one of the few best items, drawn at random.

    Each of the `size` best open items has the chance 1 / `size` (Kingsbury and Zara, 1989). Under
    content balancing they are the best of the area. If fewer are open, it is any of them.
    Lesson 9 teaches it.

    Parameters
    ----------
    size : int
        How many items to draw from.

    Examples
    --------
    >>> pool, theta = cl.generate_pool(100, D=1.7, seed=1), cl.Normal(0, 1).sample(2000, seed=1)
    >>> design = cl.Design(exposure=cl.Randomesque(5), stop=cl.Stop(max_items=5))
    >>> run = cl.simulate(pool, design, theta, seed=1)
    >>> float(run.items["exposure"].max().round(1))  # with no control, it is 1.0
    0.3
    """

    size: int = setting(validate.count, name="Randomesque's size")
    words = "randomesque: one of the {size} best items, at random"

    def applied_to(self, rule: Selection) -> tuple[Selection, int]:
        return rule, min(self.size, MOST_ITEMS)


@part
class Progressive(Exposure):
    """Exposure control: random items at first, then more weight on the rule with each item.

    With s the share of `max_items` already given::

        merit = (1 − s) R + s M

    R is a random number from 0 to 1. M is the selection rule's merit, scaled from 0 to 1 over the
    open items. Lesson 17 teaches it.

    Examples
    --------
    >>> pool, theta = cl.generate_pool(100, D=1.7, seed=1), cl.Normal(0, 1).sample(2000, seed=1)
    >>> design = cl.Design(exposure=cl.Progressive(), stop=cl.Stop(max_items=5))
    >>> run = cl.simulate(pool, design, theta, seed=1)
    >>> float(run.items["exposure"].max().round(1))  # with no control, it is 1.0
    0.1
    """

    words = "progressive: random at first, and more by merit with each item"

    def applied_to(self, rule: Selection) -> tuple[Selection, int]:
        return _Blended(rule), 1


@part
class SympsonHetter(Exposure):
    """Exposure control: keep every item's exposure near or below a cap.

    Each item is withheld from some examinees, by chance. The chances are found before each run, by
    simulating the design again and again::

        availability ← min(1, availability · cap / exposure)

    Availability is the probability that an item is not withheld. The update aims slightly below the
    cap, to allow for Monte Carlo error. That takes some 50,000 tests, so under a blueprint
    that needs the solver, the cap is kept as by `ItemEligibility`. Lesson 17 teaches it.

    Parameters
    ----------
    cap : float
        The largest share of examinees that may see one item, such as 0.2.
    population : distribution, optional
        The examinees of those simulations. By default they are the run's own, simulated or
        replayed. A live test must state it.
    bands : list of float, optional
        A cap on the whole population still lets an item reach most of the ablest examinees. With
        edges such as [-1.5, -0.5, 0.5, 1.5], the cap holds within each band of true ability between
        and beyond them.

    Examples
    --------
    >>> pool, theta = cl.generate_pool(100, D=1.7, seed=1), cl.Normal(0, 1).sample(2000, seed=1)
    >>> design = cl.Design(exposure=cl.SympsonHetter(0.2), stop=cl.Stop(max_items=5))
    >>> run = cl.simulate(pool, design, theta, seed=1)
    >>> float(run.items["exposure"].max().round(1))  # with no control, it is 1.0
    0.2
    """

    cap: float = setting(validate.share)
    population: Distribution | None = setting(A_DISTRIBUTION, default=None)
    bands: Sequence[float] | None = setting(validate.rising, default=None)

    def _check_together(self) -> None:
        if self.cap < LEAST_CAP:
            raise ValueError(
                f"A cap of {self.cap:g} would take hours to calibrate; the limit is {LEAST_CAP}. "
                "The cap is a share: 0.2 means a fifth of the examinees."
            )
        validate.count("The number of edges", len(self.bands or ()), least=0, most=MOST_EDGES)

    @property
    def words(self) -> str:
        text = "item eligibility" if self.learns else "Sympson–Hetter"
        text += ": no item is seen by more than {cap:percent} of the examinees"
        text += " in any band of ability, with edges at {bands:ability}" if self.bands else ""
        return f"{text}; calibrated on {{population:part}}" if self.population else text

    def calibrated_on(self, population: Distribution) -> Exposure:
        return replace(self, population=self.population or population)


@part
class ItemEligibility(SympsonHetter):
    """Exposure control: a cap that is learned during the run, which suits shadow tests.

    Each item is eligible for an examinee by chance. After every few tests the chances are set
    again (van der Linden and Veldkamp, 2004)::

        chance ← min(1, cap · times eligible / times given)

    An item that has had more than its share gets a lower chance until it is back at the cap. If no
    test of eligible items meets the blueprint, others are let in. Each test depends on those
    before it, so a run uses one process. Lesson 28 teaches it.

    Parameters
    ----------
    cap : float
        The largest share of examinees that may see one item, such as 0.2.
    population : distribution, optional
        If it is given, the chances are found first, on examinees of this population, and stay
        fixed in the run. The cap then holds only up to Monte Carlo error. A live test needs it.
    bands : list of float, optional
        Edges of bands of true ability, within each of which the cap is to hold. The chances are
        then found first too, in each band.

    Examples
    --------
    >>> pool, theta = cl.generate_pool(100, D=1.7, seed=1), cl.Normal(0, 1).sample(200, seed=1)
    >>> design = cl.Design(exposure=cl.ItemEligibility(0.2), stop=cl.Stop(max_items=5))
    >>> run = cl.simulate(pool, design, theta, seed=1)
    >>> float(run.items["exposure"].max())  # with no control, it is 1.0
    0.2
    """

    learns = True


@dataclass(frozen=True)
class _Blended(Selection):
    rule: Selection

    def merit(self, batch: Batch, items: Ints) -> Floats:
        share, merit = (
            batch.given / longest_for("Progressive", batch),
            merits_by(self.rule, batch, items),
        )
        unusable = batch.closed(items) | np.isinf(merit)
        blend = np.where(unusable, np.nan, merit)  # fmin and fmax pass over NaN
        blend -= np.fmin.reduce(blend, axis=1, keepdims=True)
        span = np.fmax.reduce(blend, axis=1, keepdims=True)
        blend /= np.where(span > 0, span, 1)
        np.fmax(blend, 0, out=blend)
        blend *= share
        blend += (1 - share) * batch.random("random merit", items)
        np.copyto(blend, merit, where=np.isinf(merit))
        return blend


class Withheld:
    """Sympson–Hetter in a test: each item is open to each examinee with its `availability`.

    `cheapest` is the content rule's, if it has one.
    """

    def __init__(self, batch: Block, availability: Floats, cheapest: Cheapest | None) -> None:
        self._batch, self._availability, self._tries = batch, availability, Counter[int]()
        self._cheapest = cheapest
        # One draw per examinee and item, up front, is the same as a draw when it is chosen.
        scarce, closed = np.flatnonzero(availability < 1), batch.closed_items
        withheld = batch.memo.arrays["withheld"] = np.zeros_like(closed)
        unlucky = batch.random("withheld", scarce) > availability[scarce]
        withheld[:, scarce] = unlucky & ~closed[:, scarce]
        closed |= withheld

    def release(self, stranded: Bools, items: Ints) -> bool:
        """Better a withheld item than a test cut short. It is drawn by its availability.

        Were it the best one, no calibration could hold a tight cap on that item.
        """
        batch, cells = self._batch, np.ix_(np.flatnonzero(stranded), items)
        if not (withheld := batch.memo.arrays["withheld"][cells]).any():
            return False
        tests = batch.where(stranded)
        draws = tests.random("released", items)
        turn = np.where(withheld, draws / self._availability[items].clip(1e-300), np.inf)
        freed = withheld & self._wanted(tests, turn, items)
        batch.closed_items[cells] &= ~freed
        batch.memo.arrays["withheld"][cells] &= ~freed
        return bool(freed.any())

    def _wanted(self, tests: Batch, turn: Floats, items: Ints) -> Bools:
        """The items to let in. `turn` is the order of those withheld, and infinite for others."""
        if self._cheapest:
            # Only what the blueprint needs. Given a choice, a test would take the best of them.
            cost = turn.argsort().argsort() + np.where(self._availability > 0, 1, 2 * len(items))
            others = np.where(tests.closed(items), np.inf, 0)
            return self._cheapest(tests, np.where(np.isfinite(turn), cost, others))
        # Twice as many at each try, since a blueprint may need one item in particular.
        count = min(2 ** self._tries[tests.given], len(items))
        self._tries[tests.given] += 1
        return turn <= np.sort(turn, axis=1)[:, [count - 1]]
