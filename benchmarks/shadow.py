"""Time shadow tests of 30 items from the 3PL bank: tests per CPU-second, on one thread."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from timing import SEED, seconds, table
from workloads import bank

import catlab as cl


def rows() -> Iterator[tuple[object, ...]]:
    rng, items = np.random.default_rng(SEED), 500
    pool = bank(items, SEED).replace(
        attributes={
            "format": rng.choice(["choice", "number", "graph"], items, p=[0.6, 0.25, 0.15]),
            "depth": rng.integers(1, 4, items),
        }
    )
    areas = [
        {"attribute": "content", "value": f"area {number}", "least": 3, "most": 3}
        for number in range(10)
    ]
    across = [
        {"attribute": "format", "value": "choice", "most": 14},
        {"attribute": "format", "value": "graph", "least": 6, "most": 8},
        {"attribute": "depth", "value": 1, "most": 8},
        {"where": {"format": ["number", "graph"], "depth": 3}, "least": 7},
    ]
    enemies = rng.permutation(len(pool))[:90].reshape(30, 3)
    pool = pool.replace(attributes=pool.attributes | {"seconds": rng.integers(20, 120, items)})
    cases = {
        "10 areas": (cl.ShadowTest(areas), 2000),
        "10 areas, 4 rows across them, 30 enemy sets": (
            cl.ShadowTest(areas + across, enemies),
            100,
        ),
        "10 areas, and a tight limit on the total time": (
            cl.ShadowTest([*areas, {"sum": "seconds", "most": 1700}]),
            20,
        ),
    }
    for name, (content, examinees) in cases.items():
        design = cl.Design(content=content, stop=cl.Stop(max_items=30))
        cl.simulate(pool, design, [0.0], seed=SEED)  # imports the solver, if it is needed
        theta = cl.Normal().sample(examinees, SEED)
        run = partial(cl.simulate, pool, design, theta, seed=SEED)
        yield name, f"{examinees:,}", examinees / seconds(run)


if __name__ == "__main__":
    table(["Blueprint", "Examinees", "Tests per CPU-second"], rows())
