"""Time shadow tests with passages, and measure what the default policy costs in precision.

The real reading pool is used if CATLAB_REAL_BANKS names its folder, beside the made-up example.
"""

import dataclasses
import os
import time
from collections.abc import Iterator
from pathlib import Path

from timing import SEED, table

import catlab as cl

EXAMINEES, CAP = 400, 0.25


def banks() -> Iterator[tuple[str, cl.ItemPool, cl.ShadowTest, int]]:
    example = cl.read_pool(cl.example("reading_bank.csv"))
    yield "Stand-in", example, cl.read_blueprint(cl.example("reading_blueprint.csv")), 20
    if folder := os.environ.get("CATLAB_REAL_BANKS"):
        items, attributes, constraints = (
            Path(folder, f"testdesign_{part}_reading_303.csv")
            for part in ("itempool", "itemattrib", "constraints")
        )
        yield "Real", cl.read_pool(items, attributes=attributes), cl.read_blueprint(constraints), 30


def rows() -> Iterator[tuple[object, ...]]:
    theta = cl.Normal().sample(EXAMINEES, SEED)
    for name, pool, blueprint, length in banks():
        usual = cl.Design(content=blueprint, stop=cl.Stop(max_items=length))
        exact = dataclasses.replace(blueprint, sets=dataclasses.replace(blueprint.sets, exact=True))
        designs = {"`exact=True`": usual.replace(content=exact), "Default": usual}
        if name == "Real":
            designs[f"Default, cap {CAP}"] = usual.replace(exposure=cl.ItemEligibility(CAP))
        cl.simulate(pool, usual, [0.0], seed=SEED)  # imports the solver
        first = None
        for policy, design in designs.items():
            began = time.process_time()
            run = cl.simulate(pool, design, theta, seed=SEED)
            speed, se = EXAMINEES / (time.process_time() - began), run.examinees["se"]
            first = se if first is None else first
            more = f"{(se - first).mean():+.4f} ± {(se - first).sem():.4f}" * (se is not first)
            yield (
                name,
                policy,
                speed,
                f"{se.mean():.4f}",
                more,
                f"{run.items['exposure'].max():.3f}",
            )


if __name__ == "__main__":
    header = ["Bank", "Policy", "Tests per CPU-second", "Mean SE", "Above exact", "Top exposure"]
    table(header, rows())
