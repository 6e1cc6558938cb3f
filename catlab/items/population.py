"""A population of examinees, given as a distribution or as their abilities."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from scipy.special import ndtr

from catlab._support import validate
from catlab._support.arrays import Floats
from catlab.items.distributions import Distribution


@dataclass(frozen=True, eq=False)
class Listed(Distribution):
    """A population given as its abilities."""

    theta: Floats = field(repr=False)

    def quantile(self, share: Floats) -> Floats:
        return np.quantile(self.theta, share, method="inverted_cdf")

    def in_units(self, origin: float, unit: float) -> Distribution:
        return Listed((self.theta - origin) / unit)

    @property
    def words(self) -> str:
        return f"{len(self.theta):,} abilities from a file"


def as_population(population: Any, name: str = "theta") -> Distribution:
    if isinstance(population, Distribution):
        return population
    theta = validate.numbers(name, population)
    validate.count("The number of abilities", len(theta))
    return Listed(theta)


def several_people(population: Any) -> Distribution:
    """As `as_population`, where a single number would be a slip."""
    if isinstance(population, type | str) or not np.iterable(population):
        validate.kind("population", population, Distribution, "cl.Normal(0, 1), or abilities")
    return as_population(population, "population")


def centre_and_sd(population: Distribution) -> tuple[float, float]:
    """As for a normal curve through its middle two thirds, which wild values do not move."""
    low, centre, high = population.quantile(ndtr(np.array([-1.0, 0.0, 1.0])))
    return float(centre), float(high - low) / 2
