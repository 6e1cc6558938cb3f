"""The simulated examinees on whom a pool is tried."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from catlab._support import randomness, validate
from catlab._support.arrays import Floats, Ints
from catlab._support.text import two_digits
from catlab.audit.cancelling import checkpoint
from catlab.design.design import Design
from catlab.engine.eligibility import administer_learning, learns, learns_in_run
from catlab.engine.loop import Simulated
from catlab.engine.simulate import administer, require_supply
from catlab.engine.sympson_hetter import availability
from catlab.items.distributions import Distribution
from catlab.items.pool import ItemPool
from catlab.items.population import Listed, as_population, centre_and_sd
from catlab.results.run import Run

EXAMINEES, MOST_EXAMINEES = 4000, 1_000_000
#: Wrong decisions are rare, and close calls are noisy: both take this many times the examinees.
MORE = 5
_BAND_EDGES = np.array([-1.5, -0.5, 0.5, 1.5])  # in the population's SDs
_TAILS = np.arange(-3.5, 3.6, 0.5)


def band_edges(population: Distribution) -> tuple[float, ...]:
    """Round figures that part the population into five bands of ability, or fewer."""
    centre, sd = centre_and_sd(population)
    digits = two_digits(2 * sd) if sd else 1
    return tuple(np.unique((centre + sd * _BAND_EDGES).round(digits) + 0.0).tolist())


@dataclass(frozen=True)
class Sample:
    """Examinees, with the seed of their answers. Two pools tried on one sample are paired."""

    population: Distribution
    theta: Floats
    seed: int
    #: Their places among the abilities that the user gave.
    places: Ints | None
    tuning: "_Tuning"
    #: Whether they are drawn from the population, so that a cap may be learned on them.
    representative: bool = True

    @classmethod
    def draw(
        cls, population: Any, size: int | None, seed: int, purpose: str, *, more: bool = False
    ) -> "Sample":
        """From a distribution; or from given abilities, each as nearly equally often as can be."""
        own, population = randomness.key(seed, purpose) >> 1, as_population(population)
        if size is not None:
            size = validate.count("examinees", size, least=100, most=MOST_EXAMINEES)
        usual, tuning = EXAMINEES * (MORE if more else 1), _Tuning(seed)
        if not isinstance(population, Listed):
            return cls(population, population.sample(size or usual, own), own, None, tuning)
        order = randomness.generator(own, "crowd").permutation(len(population.theta))
        places = np.resize(order, size or np.clip(len(order), usual, MORE * EXAMINEES))
        return cls(population, population.theta[places], own, places, tuning)

    def another(self, purpose: str, size: int) -> "Sample":
        """Other examinees of the same population, who meet the same exposure control."""
        return replace(
            self.draw(self.population, size, self.tuning.seed, purpose), tuning=self.tuning
        )

    def for_search(self, pool: ItemPool, design: Design) -> "Sample":
        """The same examinees, with a cap calibrated only roughly, for pools like this one.

        Nothing that is reported may come from them. The `pool` must be able to meet the design.
        """
        if design.exposure_cap == 1 or learns(pool, design):
            return self
        rates = self.tuning.rates(pool, self._tuned(design), self.theta)
        return replace(self, tuning=_RoughTuning(self.tuning.seed, pd.Series(rates, pool.ids)))

    def spread_out(self, each: int) -> "Sample":
        """So many examinees at every half SD of the population, out to 3.5 SD, in turn."""
        centre, sd = centre_and_sd(self.population)
        levels = np.unique(centre + sd * _TAILS)
        theta, places = np.tile(levels, each), self.places
        if places is not None:  # each takes the start of the person most like them
            places = np.tile(places[np.abs(self.theta - levels[:, None]).argmin(axis=1)], each)
        return replace(self, theta=theta, seed=self.seed + 1, places=places, representative=False)

    def mixed_with(self, other: "Sample") -> "Sample":
        order = randomness.generator(self.seed, "mixed").permutation(len(self) + len(other))
        places = None if self.places is None else np.r_[self.places, other.places][order]
        theta = np.r_[self.theta, other.theta][order]
        return replace(self, theta=theta, places=places, representative=False)

    def sit(self, pool: ItemPool, design: Design, source: Any = None) -> Run:
        """The answers follow the pool, unless they come from another `source`."""
        checkpoint()
        if isinstance(design.start, tuple):
            if self.places is None or len(design.start) <= self.places.max():
                raise ValueError("start has a value for each examinee. Give their abilities too.")
            design = design.replace(start=np.take(design.start, self.places))
        require_supply(pool, design, len(self))
        source, tuned = source or Simulated(self.theta), self._tuned(design)
        if self.representative and learns_in_run(pool, design):
            records, learned = administer_learning(pool, design, source, len(self), self.seed)
            self.tuning.keep(pool, tuned, learned)
            return Run(pool, design, self.seed, self.theta, records)
        rates = self.tuning.rates(pool, tuned, self.theta)
        records = administer(pool, tuned, source, len(self), self.seed, rates)
        return Run(pool, tuned, self.seed, self.theta, records)

    def __len__(self) -> int:
        return len(self.theta)

    def _tuned(self, design: Design) -> Design:
        """A cap is for the population, whoever is in the sample."""
        if design.exposure is None:
            return design
        return design.replace(exposure=design.exposure.calibrated_on(self.population))


class _Tuning:
    """Calibrating a cap is most of an audit's work, so each pool and design gets it once."""

    def __init__(self, seed: int) -> None:
        self.seed = seed
        self._done: list[tuple[ItemPool, Design, Floats | None]] = []

    def rates(self, pool: ItemPool, design: Design, theta: Floats) -> Floats | None:
        if design.exposure_cap == 1:
            return None
        for known, own, rates in self._done:
            if known is pool and own.replace(start=design.start) == design:
                return rates
        self.keep(pool, design, self._calibrate(pool, design, theta))
        return self._done[-1][2]

    def keep(self, pool: ItemPool, design: Design, rates: Floats | None) -> None:
        self._done.append((pool, design, rates))

    def _calibrate(self, pool: ItemPool, design: Design, theta: Floats) -> Floats | None:
        return availability(pool, design, theta, self.seed)


class _RoughTuning(_Tuning):
    """Each calibration starts from the rates of the last, which are kept by item id."""

    def __init__(self, seed: int, last: pd.Series) -> None:
        super().__init__(seed)
        self._last = last

    def _calibrate(self, pool: ItemPool, design: Design, theta: Floats) -> Floats | None:
        near = self._last.reindex(pool.ids, fill_value=1.0).to_numpy()
        rates = availability(pool, design, theta, self.seed, near=near)
        self._last = pd.Series(rates, pool.ids)
        return rates
