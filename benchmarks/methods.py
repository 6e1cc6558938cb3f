"""Each rule, estimator and item model, on pools and tests of several sizes."""

import time
from collections.abc import Iterator
from functools import partial

import numpy as np
from timing import SEED, seconds, table
from workloads import bank

import catlab as cl

#: The items in the pool, and in the test.
SHAPES = [(500, 30), (30, 5), (20_000, 30), (1000, 400)]
PARTS = {
    "select": [
        cl.MaxInformation(), cl.RandomSelection(), cl.InformationAtCut(0), cl.MatchDifficulty(),
        cl.Stratified(), cl.TargetSuccess(0.7), cl.LikelihoodWeighted(), cl.PosteriorWeighted(),
        cl.KullbackLeibler(), cl.PosteriorKullbackLeibler(), cl.MinExpectedVariance(),
        cl.OwenSelection(), cl.Rule(lambda choice: -abs(choice.b - choice.estimate)),
    ],
    "estimate": [cl.ML(), cl.MAP(), cl.WL(), cl.Owen()],
    "content": [cl.KingsburyZara()],
    "exposure": [cl.Randomesque(10), cl.Progressive()],
    "optimum": [cl.AtSuccess(0.7)],
}  # fmt: skip
SLOW = (
    cl.LikelihoodWeighted, cl.PosteriorWeighted, cl.KullbackLeibler, cl.PosteriorKullbackLeibler,
    cl.MinExpectedVariance, cl.OwenSelection,
)  # fmt: skip
STOPS = {"SPRT": {"cut": 0, "indifference": 0.2}, "information": {"information": 0.5}}


def cases(items: int, length: int) -> Iterator[tuple[str, cl.ItemPool, cl.Design]]:
    pool, plain = bank(items, SEED), cl.Design(stop=cl.Stop(max_items=length))
    for role, parts in PARTS.items():
        for part in parts:
            yield f"`{type(part).__name__}`", pool, plain.replace(**{role: part})
    cap = cl.SympsonHetter(0.2 if items > 10 * length else 0.8, population=cl.Normal())
    yield "`SympsonHetter`", pool, plain.replace(exposure=cap)
    for name, rule in STOPS.items():
        yield f"Stop by {name}", pool, plain.replace(stop=cl.Stop(max_items=length, **rule))
    for model in ("1PL", "4PL", "GRM", "GPCM", "3PL and GPCM"):
        for estimator in (cl.EAP(), cl.ML()):
            name = f"{model}, {type(estimator).__name__}"
            yield name, bank(items, SEED, model), plain.replace(estimate=estimator)


def speed(pool: cl.ItemPool, design: cl.Design) -> float:
    """Examinees per CPU-second in one run on a fresh pool. Slow methods get a smaller run."""
    size = 4000 if design.stop.max_items < 100 else 500
    merits = design.stop.max_items * len(pool)
    if isinstance(design.select, cl.Rule):
        size = min(size, 30_000_000 // merits)
    elif isinstance(design.select, SLOW) or design.exposure == cl.Progressive():
        size = min(size, 300_000_000 // merits)
    fresh, theta = pool.replace(), cl.Normal().sample(size, SEED)
    return size / seconds(lambda: cl.simulate(fresh, design, theta, seed=SEED).steps)


def live_steps(pool: cl.ItemPool, design: cl.Design) -> str:
    """The median and the slowest step of one person's test, in milliseconds."""
    test, rng = cl.LiveTest(pool, design, seed=SEED), np.random.default_rng(SEED)
    times = []
    while not test.finished:
        times.append(1000 * seconds(partial(test.answer, rng.integers(2)), clock=time.thread_time))
    return f"{np.median(times):.1f}, {max(times):.1f}"


def rows() -> Iterator[tuple[object, ...]]:
    for row in zip(*(cases(*shape) for shape in SHAPES), strict=True):
        name, pool, design = row[0]
        alone = seconds(partial(cl.simulate, pool, design, [0.5], seed=SEED))
        yield name, *(speed(*case[1:]) for case in row), 1000 * alone, live_steps(pool, design)


if __name__ == "__main__":
    # Loads what is loaded only once.
    cl.simulate(bank(30, SEED), cl.Design(select=cl.LikelihoodWeighted(), stop=cl.Stop(se=1)), [0])
    shapes = [f"{length} of {items:,}" for items, length in SHAPES]
    table(["Part", *shapes, "One examinee, ms", "Live step: median and slowest, ms"], rows())
