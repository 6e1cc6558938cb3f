"""Time shadow tests of 30 items from the 3PL bank: tests per CPU-second, on one thread."""

import argparse
import time

import numpy as np
import pandas as pd
from workloads import workloads

import catlab as cl


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=2027, help="draws the pool and abilities")
    parser.add_argument("--examinees", type=int, default=2000, help="a 20th for the solver")
    options = parser.parse_args()
    rng = np.random.default_rng(options.seed)
    bank = next(work.pool for work in workloads(options.seed) if work.name == "W4")
    pool = bank.replace(
        attributes={
            "format": rng.choice(["choice", "number", "graph"], len(bank), p=[0.6, 0.25, 0.15]),
            "depth": rng.integers(1, 4, len(bank)),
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
    cases = {
        "10 areas": (cl.ShadowTest(areas), options.examinees),
        "10 areas, 4 rows across them, 30 enemy sets": (
            cl.ShadowTest(areas + across, enemies),
            max(options.examinees // 20, 1),
        ),
    }
    rows = []
    for name, (content, examinees) in cases.items():
        design = cl.Design(content=content, stop=cl.Stop(max_items=30))
        cl.simulate(pool, design, [0.0], seed=options.seed)  # imports the solver, if it is needed
        theta = cl.Normal().sample(examinees, options.seed)
        began = time.process_time()
        cl.simulate(pool, design, theta, seed=options.seed)
        rows.append((name, examinees, examinees / (time.process_time() - began)))
    table = pd.DataFrame(rows, columns=["blueprint", "examinees", "tests per CPU-second"])
    print(table.round(1).to_string(index=False))


if __name__ == "__main__":
    main()
