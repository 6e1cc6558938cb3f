"""A pool as a programme would know it: estimated from the answers of a sample."""

from __future__ import annotations

import warnings
from typing import Any

import numpy as np

from catlab._support import machine, randomness, validate
from catlab._support.arrays import Ints
from catlab._support.settings import part, setting
from catlab.calibration.calibrate import calibrate
from catlab.calibration.plausible import checked_size
from catlab.calibration.starting import models_for
from catlab.design.design import Design
from catlab.items.distributions import Normal
from catlab.items.generate import STANDARD_NORMAL
from catlab.items.pool import A_POOL, ItemPool
from catlab.studies.recipes import drawn

_AT_ONCE = 500  # people, whose working arrays then stay small


@part
class CalibratedPool:
    """The `pool` of a `Study` whose parameters are estimates of its `true_pool`.

    Simulated people answer every item of the true pool, and `calibrate` estimates the parameters
    from their answers. By default each replication does this again. An item that cannot be
    calibrated, or whose top score nobody got, is left out. Lesson 26 is about such pools.

    Parameters
    ----------
    sample_size : int
        The number of people in the calibration, at least 20.
    model : str, optional
        As in `calibrate`. The default is each item's own model, or the Rasch model if every item
        has the same a and no guessing.
    priors : bool
        As in `calibrate`.
    ability : Normal
        The population that those people come from. The scale gives them its mean and SD.

    Examples
    --------
    >>> study = cl.Study(
    ...     true_pool=cl.RandomPool(100, a=cl.Uniform(0.6, 1.6), D=1),
    ...     pool=cl.CalibratedPool(100),
    ...     design=cl.Design(stop=cl.Stop(max_items=10)),
    ...     population=cl.Population(2000),
    ...     factors={"people": cl.Vary("pool.sample_size", [100, 2000])},
    ... )
    >>> coverage = cl.run_study(study, progress=False).mean("coverage")["coverage"]
    >>> bool(coverage[100] < coverage[2000])
    True
    """

    sample_size: int = setting(checked_size)
    model: str | None = setting(validate.like(str, '"2PL"'), default=None)
    priors: bool = setting(validate.like(bool, "False"), default=True)
    ability: Normal = setting(validate.like(Normal, "cl.Normal(0, 1)"), default=STANDARD_NORMAL)

    def _check_together(self) -> None:
        if self.model is not None:  # so that a wrong name is reported now
            models_for(self.model, ItemPool([0], D=1).ids, np.ones(1, int), np.ones(1, bool))

    def draw(self, true_pool: ItemPool, seed: int) -> ItemPool:
        """The estimates of this `true_pool`, from the people and answers of this `seed`."""
        A_POOL("true_pool", true_pool)
        alike = np.ptp(true_pool.a) == 0 and not true_pool.c.any()
        model = self.model or _own_models(true_pool, alike)
        with warnings.catch_warnings():  # that items were left out, which the pool's size shows
            warnings.simplefilter("ignore", UserWarning)
            fit = calibrate(self._answers(true_pool, seed), model, D=1, priors=self.priors)
        found = fit.pool
        places = np.array(found.ids, dtype=int)
        # Where the true slopes are equal, the Rasch model knows the unit. Otherwise the people do.
        rasch = alike and np.ptp(found.a) == 0
        unit = true_pool.logit if rasch else self.ability.sd / fit.population.sd
        whole = found.model.top == true_pool.model.top[places]
        pool = _like(true_pool.subset(true_pool.ids[places]), found, self.ability.mean, unit)
        return pool.subset(whole)

    def _answers(self, true_pool: ItemPool, seed: int) -> Ints:
        """A larger sample begins with the people and the answers of a smaller one."""
        size, items = self.sample_size, np.arange(len(true_pool))
        machine.require_memory(
            16 * size * len(items), f"Calibrating on {size:,} people", "Give a lower sample_size."
        )
        theta = self.ability.sample(size, seed, stream="calibration sample")[:, None]
        rng, respond = randomness.generator(seed, "calibration answers"), true_pool.model.respond
        parts = np.split(theta, range(_AT_ONCE, size, _AT_ONCE))
        return np.vstack([respond(x, items[None], rng.random((len(x), len(items)))) for x in parts])


def believed_pool(source: Any, true_pool: ItemPool | None, seed: int, design: Design) -> Any:
    """The pool that a test uses, from a recipe or as it is."""
    require_truth(source, true_pool)
    if isinstance(source, CalibratedPool) and true_pool is not None:
        return source.draw(true_pool, seed)
    return drawn(source, seed, design)


def require_truth(source: Any, true_pool: Any) -> None:
    if isinstance(source, CalibratedPool) and true_pool is None:
        raise ValueError(
            "A CalibratedPool is an estimate of the true_pool, and there is none. Give one, such "
            "as cl.RandomPool(300, D=1)."
        )


def _own_models(pool: ItemPool, alike: bool) -> Any:
    named = pool.models or [""] * len(pool)
    if alike and "GRM" not in named:
        return "Rasch"
    return [own or ("3PL" if c else "2PL") for own, c in zip(named, pool.c, strict=True)]


def _like(items: ItemPool, found: ItemPool, origin: float, unit: float) -> ItemPool:
    """These `items`, with the parameters `found` at D = 1 moved to their own scale and D."""
    errors, slope = found.standard_errors, 1 / (items.D * unit)
    factors = {"se_a": slope, "se_c": 1}
    steps = found.thresholds and [origin + unit * np.array(own) for own in found.thresholds]
    return items.replace(
        a=found.a * slope,
        b=origin + unit * found.b,
        c=found.c,
        d=1,
        thresholds=steps,
        models=found.models,
        standard_errors=None
        if errors is None
        else {x: errors[x].to_numpy() * factors.get(str(x), unit) for x in errors},
    )
