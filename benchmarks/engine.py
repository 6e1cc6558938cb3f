"""Time the five workloads in catlab and in mirt: examinees per CPU-second, on one thread."""

import argparse
import os
import statistics
import time
from collections.abc import Callable
from functools import partial

os.environ["RAYON_NUM_THREADS"] = "1"  # read when mirt's Rust core loads

import pandas as pd
from peer import mirt_simulator
from threadpoolctl import threadpool_limits
from workloads import Workload, workloads

import catlab as cl
from catlab.arrays import Floats


def speed(simulator: Callable[[Floats], float], theta: Floats) -> tuple[float, float]:
    """The median speed of three runs, and the mean test length."""
    seconds = []
    for _ in range(3):
        began = time.process_time()
        length = simulator(theta)
        seconds.append(time.process_time() - began)
    return len(theta) / statistics.median(seconds), length


def in_catlab(work: Workload, seed: int, theta: Floats) -> float:
    run = cl.simulate(work.pool, work.design, theta, seed=seed)
    return len(run.steps) / len(run.examinees)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=2027, help="draws the pools and abilities")
    parser.add_argument("--examinees", type=int, default=10_000)
    options = parser.parse_args()
    rows, peers = [], {}
    for work in workloads(options.seed):
        theta = work.population.sample(options.examinees, options.seed)
        ours, length = speed(partial(in_catlab, work, options.seed), theta)
        if work.peer_workload is None:
            simulator = mirt_simulator(work, options.seed)
            peers[work.name] = speed(simulator, theta[: work.peer_examinees])
        theirs, their_length = peers[work.peer_workload or work.name]
        rows.append((work.name, ours, theirs, ours / theirs, work.goal, length, their_length))
    columns = ["workload", "catlab", "mirt", "times faster", "goal", "length", "mirt's length"]
    print(pd.DataFrame(rows, columns=columns).round(1).to_string(index=False))


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
