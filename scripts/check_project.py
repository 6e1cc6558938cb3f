"""Whether the final project is fair: the board's verdict on five plans, for each of many seeds.

python scripts/check_project.py 40    # seeds 0 to 39
"""

import sys

import numpy as np
import pandas as pd

import catlab as cl
from catlab.exercises import project

COLUMNS = ["content", "b", "count"]


def design_for(case: project.Case, size: int) -> cl.Design:
    brief = case.brief
    return cl.Design(
        start=brief.population.mean,
        estimate=cl.EAP(brief.population.mean, brief.population.sd),
        content=cl.KingsburyZara(brief.shares),
        exposure=cl.Randomesque(size),
        stop=cl.Stop(max_items=brief.length),
    )


def as_taught(case: project.Case) -> tuple[pd.DataFrame, cl.Design]:
    """Lesson 29's steps: prescribe, then take the size that is farthest from every limit."""
    theta = case.brief.population.sample(3000, seed=1)
    weighted = np.concatenate([theta, theta[case.brief.near_cut(theta)]])
    order = cl.prescribe(
        case.pool, design_for(case, 4), weighted, items=case.brief.budget, examinees=500, seed=1
    ).order
    size, best = 4, distance(case, order, 4)
    for step in (1, -1):
        while size + step > 0 and (other := distance(case, order, size + step)) > best:
            size, best = size + step, other
    return order, design_for(case, size)


def distance(case: project.Case, order: pd.DataFrame, size: int) -> float:
    """From the nearest limit, in Monte Carlo errors."""
    table = case.rehearse(order, design_for(case, size), deliveries=10).table.query("mc_error > 0")
    return ((table["limit"] - table["value"]) / table["mc_error"]).min()


def thoughtless(case: project.Case) -> dict[str, pd.DataFrame]:
    brief = case.brief
    areas = np.resize(list(brief.shares), brief.budget)
    even = brief.population.mean + np.linspace(-2, 2, brief.budget)
    return {
        "No new items": pd.DataFrame(columns=COLUMNS),
        "All at b = 0": pd.DataFrame({"content": areas, "b": 0.0, "count": 1}),
        "Spread evenly": pd.DataFrame({"content": areas, "b": even, "count": 1}),
    }


def passes_with_any_size(case: project.Case, order: pd.DataFrame) -> bool:
    """A larger size only raises the SE, so the search ends once an SE is too high."""
    for size in range(2, 15):
        result = case.score(order, design_for(case, size))
        if result.accepted or "not met" in set(result.table["verdict"][["se", "se_near_cut"]]):
            return result.accepted
    return False


def verdicts(seed: int) -> dict[str, bool]:
    case, notes = project.case(seed), project.notes(seed)
    return {name: passes_with_any_size(case, x) for name, x in thoughtless(case).items()} | {
        "As taught": case.score(*as_taught(case)).accepted,
        "Teacher's notes": case.score(notes.order, notes.design).accepted,
    }


if __name__ == "__main__":
    rows = []
    for seed in range(int(sys.argv[1]) if sys.argv[1:] else 40):
        rows.append(verdicts(seed))
        print(seed, [name for name, accepted in rows[-1].items() if accepted], flush=True)
    print(f"Accepted, of {len(rows)} cases:\n{pd.DataFrame(rows).sum().to_string()}")
