"""What 30 prescribed items gain for the dissertation's Plan 1, on fresh examinees."""

import numpy as np
from timing import SEED, table

import catlab as cl

DRAWS, PEOPLE = 20, cl.Normal(0, 1)


def before_and_after(draw: int) -> tuple[float, float]:
    plan = cl.load_study("three_plans").condition(draw + 1, plan="Plan 1")
    order = cl.prescribe(plan.pool, plan.design, PEOPLE, items=30, seed=SEED + draw)
    return order.before.ipui, order.after.ipui


if __name__ == "__main__":
    ipui = np.array([before_and_after(draw) for draw in range(DRAWS)]).T
    table(
        ["IPUI", "Mean", "Lowest", "Highest"],
        (
            [name, x.mean(), x.min(), x.max()]
            for name, x in zip(["Before", "After"], ipui, strict=True)
        ),
    )
