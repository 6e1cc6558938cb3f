"""Choose and split pools: CPU-seconds on one thread, and how good the results are."""

import time
from collections.abc import Iterator

from timing import SEED, table

import catlab as cl

PEOPLE = cl.Normal(0, 1)


def bank(size: int) -> cl.ItemPool:
    return cl.generate_pool(size, b=PEOPLE, a=cl.Uniform(0.5, 1.5), c=0.2, D=1.7, seed=SEED)


def chosen() -> Iterator[tuple[object, ...]]:
    twenty = cl.Design(stop=cl.Stop(max_items=20))
    able = twenty.replace(start=1, estimate=cl.EAP(1, 0.7))
    plain = cl.generate_pool(1000, D=1.7, seed=SEED)
    cases = {
        "60 of 1,000 1PL items, N(1, 0.7)": (plain, 60, able, cl.Normal(1, 0.7)),
        "60 of 300 3PL items": (bank(300), 60, twenty, PEOPLE),
        "200 of 10,000 3PL items": (bank(10_000), 200, twenty, PEOPLE),
    }
    for name, case in cases.items():
        began = time.process_time()
        best = cl.assemble_pool(*case, seed=SEED)
        yield name, best.objective, *best.table[best.objective], time.process_time() - began


def split() -> Iterator[tuple[object, ...]]:
    for size, count in [(300, 2), (300, 4), (10_000, 2), (10_000, 5)]:
        pool, design, began = bank(size), cl.Design(stop=cl.Stop(max_items=30)), time.process_time()
        found = cl.split_pool(pool, count, design, PEOPLE, seed=SEED)
        ratio, se = found.efficiency, found.table["se"].iloc[:count]
        gaps = (ratio.max(axis=1) / ratio.min(axis=1)).max(), se.max() / se.min()
        yield f"{size:,}", count, *(f"{x - 1:.1%}" for x in gaps), time.process_time() - began


if __name__ == "__main__":
    table(["Task", "Objective", "Chosen", "Random", "Whole bank", "CPU-seconds"], chosen())
    table(["3PL items", "Pools", "Gap in information", "Gap in mean SE", "CPU-seconds"], split())
