"""The rates in docs/fit.md: `python tests/calibration/fit_rates.py`. It takes a few minutes."""

import numpy as np
import pandas as pd
from fit_cases import MODELS, adaptive, answered, blanked, booklets, made_up, rejected

import catlab as cl

ITEMS, PEOPLE, POOLS = 25, 1000, 60


def one_pool(model, rng):
    truth = made_up(model, ITEMS, rng)
    first, later = (answered(truth, rng.normal(*x, PEOPLE), rng) for x in ((0, 1), (0.4, 1.2)))
    pool, known = cl.calibrate(first, model).pool, cl.item_fit(truth, later)
    return {
        "S-X², estimated": cl.item_fit(pool, first)["s_x2_p"],
        "S-X², known": known["s_x2_p"],
        "S-X², 1% blanks": cl.item_fit(pool, blanked(first, 0.01, rng))["s_x2_p"],
        "S-X², booklets": cl.item_fit(truth, booklets(later, rng))["s_x2_p"],
        "Drift, known": known["drift_p"],
        "Drift, estimated bank": cl.item_fit(pool, later)["drift_p"],
        "lz*": cl.person_fit(pool, first)["p"],
    }


def one_dimension(model, rng):
    scores = answered(made_up(model, ITEMS, rng), rng.normal(size=PEOPLE), rng)
    check = cl.dimensionality(cl.calibrate(scores, model).pool, scores, seed=rng.integers(10**6))
    unflagged = float(check.verdict == "one dimension")
    return {"Dimensionality": pd.Series([check.p]), "Its verdict": pd.Series([unflagged])}


def one_bank(model, rng):
    bank = made_up(model, 100, rng)
    given = adaptive(bank, answered(bank, rng.normal(0.4, 1.2, 2 * PEOPLE), rng))
    return {
        "Drift, adaptive": cl.item_fit(bank, given)["drift_p"],
        "lz*, adaptive (withheld)": cl.person_fit(bank, given, adaptive=False)["p"],
    }


if __name__ == "__main__":
    rates, rng = {}, np.random.default_rng(1)
    for model in MODELS:
        for trial, count in ((one_pool, POOLS), (one_bank, POOLS // 4), (one_dimension, 200)):
            runs = [trial(model, rng) for _ in range(count)]
            for name in runs[0]:
                rates.setdefault(name, {})[model] = 100 * rejected([run[name] for run in runs])
    print(pd.DataFrame(rates).T.round(1).to_string())
