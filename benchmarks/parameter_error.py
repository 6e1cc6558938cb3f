"""The audit's prediction of parameter error, against calibrating a known pool again."""

import sys
from collections.abc import Callable, Iterator

import numpy as np
import pandas as pd
from timing import SEED, table

import catlab as cl
from catlab.studies.recalibration import CalibratedPool

DRAWS, EXAMINEES = 16, 4000


def two_pl(seed: int, size: int = 300) -> cl.ItemPool:
    rng = np.random.default_rng(seed)
    return cl.ItemPool(rng.normal(0, 1, size), a=rng.lognormal(0, 0.25, size), D=1)


def three_pl(seed: int) -> cl.ItemPool:
    a, b, c = cl.Uniform(0.5, 1.5), cl.Uniform(-2.5, 2.5), cl.Uniform(0.05, 0.3)
    return cl.generate_pool(200, a=a, b=b, c=c, D=1.7, seed=seed)


def stepped(model: str) -> Callable[[int], cl.ItemPool]:
    def pool(seed: int) -> cl.ItemPool:
        plain, rng = two_pl(seed, 100), np.random.default_rng(seed + 1)
        steps = rng.uniform(0.5, 1.2, (100, 3)).cumsum(axis=1)
        steps += 0.7 * plain.b[:, None] - steps.mean(axis=1, keepdims=True)
        return cl.ItemPool(thresholds=steps, models=model, a=1.4 * plain.a, D=1)

    return pool


#: The true pool, the length of the test, and the calibrations: people, and whether with priors.
CASES = {
    "300 2PL": (two_pl, 20, [(n, p) for p in (False, True) for n in (100, 250, 500, 4000)]),
    "300 Rasch": (lambda seed: two_pl(seed).replace(a=1), 20, [(100, True), (500, True)]),
    "200 3PL": (three_pl, 20, [(250, True), (1000, True)]),
    "100 GRM": (stepped("GRM"), 8, [(100, True), (500, True)]),
    "100 GPCM": (stepped("GPCM"), 8, [(250, True)]),
    "10 2PL": (lambda seed: two_pl(seed, 10), 5, [(100, True)]),
}


def even_draw(pool: cl.ItemPool, seed: int) -> cl.ItemPool:
    """The naive truth: each estimate, plus an independent normal error of its own SE."""
    rng, errors = np.random.default_rng(seed), pool.standard_errors.fillna(0)

    def noise(name: str) -> np.ndarray:
        return rng.normal(0, errors.get(name, np.zeros(len(pool))))

    a, c = (pool.a + noise("se_a")).clip(0.01), (pool.c + noise("se_c")).clip(0, 0.9)
    if pool.thresholds is None:
        return pool.replace(a=a, b=pool.b + noise("se_b"), c=c)
    moves = np.column_stack([noise(name) for name in errors if name.startswith("se_b")])
    steps = [own + move[: len(own)] for own, move in zip(pool.thresholds, moves, strict=True)]
    return pool.replace(a=a, thresholds=map(np.sort, steps) if "GRM" in pool.models else steps)


def one_draw(
    truth: cl.ItemPool, length: int, people: int, priors: bool, seed: int
) -> pd.DataFrame | None:
    try:
        pool = CalibratedPool(people, priors=priors).draw(truth, seed)
    except ValueError:  # the calibration did not converge
        return None
    design, wanted = cl.Design(stop=cl.Stop(max_items=length)), ["se", "rmse", "coverage"]

    def answered_by(true_pool: cl.ItemPool) -> pd.Series:
        theta = cl.Normal().sample(EXAMINEES, seed)
        run = cl.simulate(pool, design, theta, true_pool=true_pool, seed=seed, keep_steps=False)
        return run.summary()["value"][wanted]

    def predicted(pool: cl.ItemPool, size: int | None) -> pd.Series:
        found = cl.diagnose(
            pool, design, cl.Normal(), calibration_size=size, examinees=EXAMINEES, seed=seed
        )
        return found.parameter_error.loc["with parameter error", wanted]

    return pd.DataFrame(
        {
            "actual": answered_by(truth),
            "by SEs": predicted(pool, None),
            "by size": predicted(pool.replace(standard_errors=None), people),
            "even": answered_by(even_draw(pool, seed)),
        }
    )


def rows(names: list[str]) -> Iterator[list[object]]:
    for name in names:
        make, length, calibrations = CASES[name]
        for people, priors in calibrations:
            seeds = range(SEED, SEED + DRAWS)
            draws = pd.concat([one_draw(make(x), length, people, priors, x) for x in seeds])
            mean, error = draws.groupby(level=0).mean(), draws.groupby(level=0).sem()
            cells = [f"{mean[x]['rmse']:.3f}, {mean[x]['coverage']:.1%}" for x in mean]
            noise = f"{error['actual']['rmse']:.3f}, {error['actual']['coverage']:.1%}"
            claimed = f"{mean['actual']['se']:.3f}"
            case = [name, f"{people:,}", "yes" if priors else "no", len(draws.loc[["se"]])]
            yield [*case, claimed, *cells, noise]


if __name__ == "__main__":
    headings = ["Items", "N", "Priors", "Draws", "Reported SE", "Actual", "Predicted from SEs"]
    headings += ["Predicted from N", "Even draw", "Error of “actual”"]
    table(headings, rows(sys.argv[1:] or list(CASES)))
