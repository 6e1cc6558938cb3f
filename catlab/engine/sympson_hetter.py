"""Calibrating an exposure cap: how often each item may be available, found by simulation."""

from collections.abc import Callable, Hashable
from typing import Any

import numpy as np

from catlab._fast import blocks
from catlab._support import randomness
from catlab._support.arrays import Floats, Ints
from catlab._support.validate import Shortage
from catlab.design.design import Design
from catlab.engine.eligibility import administer_learning
from catlab.engine.loop import Replayed, Simulated, sit
from catlab.engine.responses import NOT_GIVEN
from catlab.engine.truth import Truth
from catlab.items.pool import ItemPool

# Many quick rounds find the rates; a few large ones take the noise out of them. The noise in an
# exposure depends on how often the item is given, so a low cap takes more examinees.
# Fewest examinees, uses of an item at the cap, most rounds, excess over the cap that ends them.
_ROUNDS = [(1500, 100, 30, 0.15), (12_000, 900, 12, 0.035)]
# From the rates of a similar pool, a few quick rounds are enough for a trial in a search.
_ROUGH_ROUNDS, _ROUGH_EXCESS = 6, 0.06
_WORST_EXCESS = 0.075
_QUANTILES = 200_000
#: With the solver, item eligibility learns from this many uses of an item at the cap.
_SLOW_USES = 250


def availability(
    pool: ItemPool,
    design: Design,
    theta: Floats | None,
    seed: int,
    recorded: Ints | None = None,
    truth: Truth | None = None,
    near: Floats | None = None,
) -> Floats | None:
    """The availability of each item, if the design's exposure control needs one.

    With rates that are `near` the right ones, it is found roughly, and much sooner.
    """
    control = design.exposure
    if control is None or control.cap == 1:
        return None
    if control.population is None and theta is None and recorded is None:
        raise ValueError(
            "An exposure cap is calibrated on a population, and there are no abilities here. "
            f"State one: cl.{type(control).__name__}({control.cap:g}, population=cl.Normal(0, 1))."
        )
    if control.bands and control.population is None and theta is None:
        raise ValueError(
            "A cap within bands needs abilities. Pass theta along with the responses, such as "
            "their estimates from cl.score."
        )
    cache: dict[Hashable, Any] = {}
    known = theta if recorded is None or theta is not None else _rough_abilities(pool, recorded)
    abilities: Any = known
    if control.population is not None:  # evenly spaced quantiles stand for it
        abilities = control.population.quantile((np.arange(_QUANTILES) + 0.5) / _QUANTILES)
    band = np.searchsorted(control.bands or (), abilities, side="right")
    bands = [np.flatnonzero(band == number) for number in np.unique(band)]
    # Starts and missing answers go with ability, so a quantile borrows those of its own rank.
    weakest_first = None if known is None or control.population is None else known.argsort()

    def trial_of(people: Ints) -> tuple[Design, Any]:
        def rows(among: int) -> Ints:
            places = people * among // len(abilities)
            return places if weakest_first is None else weakest_first[places]

        source: Any = None if recorded is None else Replayed(recorded, rows(len(recorded)))
        if source is None or control.population is not None:
            source = Simulated(abilities[people], source, truth)
        trial = design
        if isinstance(design.start, tuple):
            trial = design.replace(start=np.take(design.start, rows(len(design.start))))
        return trial, source

    def exposure(people: Ints, seed: int, rates: Floats) -> Floats:
        trial, source = trial_of(people)
        uses, tested = np.zeros(len(pool)), 0
        for block in blocks(pool, len(people)):
            for position, step in enumerate(
                sit(pool, trial, source, block, seed, cache, rates).history
            ):
                uses += np.bincount(step.item, minlength=len(pool))
                tested += 0 if position else len(step.row)
        return uses / max(tested, 1)

    def exposures(draws: Floats, seed: int, rates: Floats) -> Floats:
        drawn = (own[(draws * len(own)).astype(int)] for own in bands)
        return np.array([exposure(people, seed, rates) for people in drawn])

    if design.content_rule.needs_solver(pool, design.stop):
        size = round(_SLOW_USES / control.cap)
        # Not the run's seed, so that live tests can share what takes so long to learn.
        rng = randomness.generator(0, "calibration")
        people = np.concatenate([rng.choice(own, size) for own in bands])
        numbers, own_seed = np.arange(len(bands)).repeat(size), int(rng.integers(2**62))
        trial, source = trial_of(people)
        rates = administer_learning(pool, trial, source, len(people), own_seed, False, numbers)[1]
        # Aim under the cap by the noise in what was learned.
        return np.where(rates < 1, rates * (1 - (control.cap * size) ** -0.5), 1)
    return _rates(control.cap, len(pool), len(bands), seed, exposures, near)


def _rough_abilities(pool: ItemPool, recorded: Ints) -> Floats:
    """For each row, the mean difficulty of its items plus the log-odds of its score."""
    given = recorded != NOT_GIVEN
    won, most = recorded.clip(0).sum(axis=1), given @ pool.model.top
    difficulty = given @ pool.b / given.sum(axis=1).clip(1)
    return difficulty + pool.logit * np.log((won + 0.5) / (most - won + 0.5))


def _rates(
    cap: float,
    items: int,
    bands: int,
    seed: int,
    exposures: Callable[[Floats, int, Floats], Floats],
    near: Floats | None,
) -> Floats:
    """Each item's chance of being open to an examinee.

    `exposures(draws, seed, rates)` simulates one round in each of the `bands` of ability, with an
    examinee for each uniform draw, and gives band × item. An item's worst band sets its rate.
    """
    rng = randomness.generator(seed, "calibration")
    sizes = [max(fewest // bands, round(uses / cap)) for fewest, uses, *_ in _ROUNDS]
    # One sample for all the rounds of a size, so that they settle and do not chase noise.
    samples = [(int(rng.integers(2**62)), rng.random(size).clip(2.0**-53)) for size in sizes]
    # Aim a little under the cap, by about the noise that the last rounds leave in an exposure.
    aim = cap - 1.5 * np.sqrt(cap * (1 - cap) / sizes[-1])

    def settle(
        rates: Floats, own_seed: int, draws: Floats, rounds: int, good_enough: float
    ) -> tuple[Floats, Floats]:
        for _ in range(rounds):
            by_band = exposures(draws, own_seed, rates)
            if by_band.max() <= aim + good_enough * min(cap, 0.2):
                break
            rates = np.minimum(rates * aim / np.maximum(by_band.max(axis=0), 1e-9), 1)
        return rates, by_band

    if near is not None:
        rates, by_band = settle(near, *samples[0], _ROUGH_ROUNDS, _ROUGH_EXCESS)
        if by_band.max() <= cap + _WORST_EXCESS * min(cap, 0.2):  # or else the long way decides
            return rates
    rates = np.ones(items)
    for sample, (*_, rounds, good_enough) in zip(samples, _ROUNDS, strict=True):
        rates, by_band = settle(rates, *sample, rounds, good_enough)
    exposure, length = by_band.max(axis=0), by_band.sum(axis=1).max()
    if exposure.max() > cap + _WORST_EXCESS * min(cap, 0.2):
        in_band = " in every band of ability" * (bands > 1)
        raise Shortage(
            f"An exposure cap of {cap:g} cannot hold{in_band}: one item is still seen by "
            f"{exposure.max():.1%} of examinees. Tests average {length:.1f} items, which takes at "
            f"least {length:.1f} / {cap:g} = {np.ceil(round(length / cap, 6)):.0f} items that "
            "every examinee can be given, and each area needs its share of them. "
            f"This pool has {items}. Add items or raise the cap."
        )
    return rates
