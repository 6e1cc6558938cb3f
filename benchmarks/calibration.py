"""Calibration beside Python's mirt on the real exams, and at scale. All with standard errors."""

import os

os.environ["RAYON_NUM_THREADS"] = "1"  # mirt's Rust core reads it on import

import warnings
from collections.abc import Iterator
from functools import partial

import mirt
import numpy as np
from threadpoolctl import threadpool_limits
from timing import SEED, MemoryWatch, seconds, table

import catlab as cl

#: The least speed, as a multiple of mirt's.
FLOORS = {"2PL": 20, "3PL": 4, "GPCM": 4}
PEOPLE, ITEMS, LENGTH = 100_000, 1000, 30


def beside_mirt() -> Iterator[tuple[object, ...]]:
    choices, key = (cl.example(f"swesat_2022_quant_{name}.csv") for name in ("choices", "key"))
    aptitude = cl.read_responses(choices, key=key, unanswered="wrong")
    mathematics = cl.read_responses(cl.example("sweden_mathematics_2018.csv"))
    for model, answers in (("2PL", aptitude), ("3PL", aptitude), ("GPCM", mathematics)):
        scores = answers.to_numpy(int)
        ours = seconds(partial(cl.calibrate, scores, model), repeats=7)
        theirs = seconds(partial(mirt.fit_mirt, scores, model, n_quadpts=61), repeats=3)
        size = "{:,} × {}".format(*scores.shape)
        yield f"{model}, {size}", ours, theirs, theirs / ours, FLOORS[model]
        if theirs / ours < FLOORS[model]:
            raise SystemExit(f"The {model} is below its floor.")


def at_scale() -> Iterator[tuple[object, ...]]:
    for model, c in (("2PL", 0.0), ("3PL", 0.2)):
        pool = cl.generate_pool(ITEMS, a=cl.Uniform(0.5, 1.5), c=c, D=1.7, seed=SEED)
        for select in (cl.RandomSelection(), cl.MaxInformation()):
            design = cl.Design(select=select, stop=cl.Stop(max_items=LENGTH))
            steps = cl.simulate(pool, design, cl.Normal().sample(PEOPLE, SEED), seed=SEED).steps
            matrix = np.full((PEOPLE, ITEMS), np.nan)
            matrix[steps["examinee"], steps["item"]] = steps["response"]
            del steps
            with MemoryWatch() as memory, warnings.catch_warnings(action="ignore"):
                time = seconds(lambda x=matrix, model=model: cl.calibrate(x, model).pool)
            del matrix
            yield f"{model}, {type(select).__name__}", time, memory.peak / 1e9


if __name__ == "__main__":
    with threadpool_limits(1):
        table(["Model and answers", "CPU s", "mirt, CPU s", "Times mirt", "Floor"], beside_mirt())
        size = f"{PEOPLE:,} people, {LENGTH} of {ITEMS:,} items each"
        table([size, "CPU s", "Peak GB, with the 0.8 GB matrix"], at_scale())
