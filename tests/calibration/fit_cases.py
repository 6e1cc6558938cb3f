"""Made-up tests for the checks of fit."""

import numpy as np
import pandas as pd

import catlab as cl

MODELS = ["Rasch", "2PL", "3PL", "GRM", "GPCM"]


def made_up(model, size, rng):
    a = np.ones(size) if model == "Rasch" else 1.2 * rng.lognormal(0, 0.25, size)
    b = rng.normal(0, 1, size)
    if model in ("GRM", "GPCM"):
        steps = 0.7 * b[:, None] + [-1, 0, 1] + rng.uniform(-0.3, 0.3, (size, 3))
        return cl.ItemPool(thresholds=steps.tolist(), a=a, models=model, D=1)
    return cl.ItemPool(b=b, a=a, c=rng.uniform(0.1, 0.3, size) * (model == "3PL"), D=1)


def answered(pool, theta, rng):
    below = pool.category_probabilities(theta).cumsum(axis=2)[..., :-1]
    return (rng.random((len(theta), len(pool), 1)) > below).sum(axis=2).astype(float)


def moved(pool, shifts):
    if pool.thresholds is None:
        return pool.replace(b=pool.b + shifts)
    return pool.replace(thresholds=(np.array(pool.thresholds) + shifts[:, None]).tolist())


def adaptive(pool, scores, length=20, **parts):
    """The answers that an adaptive test would have asked for."""
    parts = {"exposure": cl.Randomesque(5), "stop": cl.Stop(max_items=length)} | parts
    steps = cl.simulate(pool, cl.Design(**parts), responses=scores, seed=1).steps
    kept = np.full(scores.shape, np.nan)
    kept[steps["examinee"], steps["item"]] = steps["response"]
    return kept


def blanked(scores, share, rng):
    return np.where(rng.random(scores.shape) < share, np.nan, scores)


def booklets(scores, rng):
    """Each person skips one third of the items."""
    skipped = rng.integers(3, size=(len(scores), 1)) == np.arange(scores.shape[1]) % 3
    return np.where(skipped, np.nan, scores)


def two_abilities(pool, people, correlation, rng):
    """The first half of the items measures one, and the second half the other."""
    both = rng.multivariate_normal([0, 0], [[1, correlation], [correlation, 1]], people)
    first, second = (answered(pool, theta, rng) for theta in both.T)
    return np.where(np.arange(len(pool)) < len(pool) // 2, first, second)


def exam(**options):
    key = cl.example("swesat_2022_quant_key.csv")
    return cl.read_responses(cl.example("swesat_2022_quant_choices.csv"), key=key, **options)


def rejected(chances):
    return float((pd.concat(chances).dropna() < 0.05).mean())
