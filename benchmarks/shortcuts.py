"""What each shortcut gains: the time with it switched off, over the time with it."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any
from unittest.mock import patch

import numpy as np
from growth import on_pools
from timing import SEED, figure, seconds, table
from workloads import bank, workloads

import catlab as cl
from catlab._fast import memo, solver

WORK = {work.name: work for work in workloads(SEED)}
LWI, ML = {"select": cl.LikelihoodWeighted()}, {"estimate": cl.ML()}
AREAS = [{"attribute": "content", "value": f"area {n}", "least": 3} for n in range(10)]
NESTED = {"content": cl.ShadowTest(AREAS)}
CROSSING = {"content": cl.ShadowTest(AREAS, np.arange(300).reshape(-1, 3))}
LARGE = {"content": cl.ShadowTest(AREAS, np.arange(900).reshape(-1, 30))}
_total, _solve = memo.Memo.running_total, solver.Assembler._solve


def workload(name: str, examinees: int = 6000) -> Callable[[], object]:
    work = WORK[name]
    theta = work.population.sample(examinees, SEED)
    return partial(cl.simulate, work.pool, work.design, theta, seed=SEED)


def tests(model: str, length: int, items: int = 500, examinees: int = 3000, **parts: Any) -> Any:
    design = cl.Design(stop=cl.Stop(max_items=length), **parts)
    theta = cl.Normal().sample(examinees, SEED)
    return partial(cl.simulate, bank(items, SEED, model), design, theta, seed=SEED)


def scoring(model: str) -> Callable[[], object]:
    pool = bank(60, SEED, model)
    matrix = np.random.default_rng(SEED).integers(0, pool.model.top + 1, (30_000, 60))
    return partial(cl.score, pool, matrix)


def from_nothing(self: memo.Memo, owner: Any, tally: Any) -> Any:
    self.tallies.pop(owner, None)
    return _total(self, owner, tally)


def always_solve(self: solver.Assembler, merit: Any, given: Any, open_: Any, solved: Any) -> Any:
    return self._solve(merit, solver._ranks(merit, open_), given, open_, solved)


def shadow(parts: dict[str, Any]) -> dict[str, Any]:
    return {model: tests(model, 30, examinees=12, **parts) for model in ("3PL", "GPCM")}


USUAL = {"W4": workload("W4"), "GRM": tests("GRM", 30)}
EARLY_ML = {"W1": workload("W1"), "W2": workload("W2"), "ML, GRM": tests("GRM", 30, **ML)}
#: Each shortcut, the name in `catlab._fast` to replace and with what, and where to try it.
SHORTCUTS: dict[str, tuple[str, Any, dict[str, Any]]] = {
    "Blocks": ("scheduling._BLOCK", 16, USUAL),
    "Shared rows": ("sharing._FEWEST_TWINS", np.inf, USUAL),
    "Thin tails": ("tails.thinned", lambda x, *_: (x, np.full(len(x), x[1] - x[0])), USUAL),
    "Running totals": ("memo.Memo.running_total", from_nothing, USUAL),
    "Products of chances": ("posterior._FAINT", np.inf, USUAL),
    "A column at a time": ("posterior._product", np.matmul, USUAL),
    "Whole records": ("tables._MANY_ANSWERS", np.inf, {x: scoring(x) for x in ("3PL", "GRM")}),
    "Tables at once": ("tables._EXAMINEES_PER_ROW", np.inf, EARLY_ML),
    "Shared limits": ("memo.Memo.item_twins", lambda _, x: (np.arange(len(x)),) * 2, EARLY_ML),
    "Shortlists": ("shortlists._FEW_CELLS", np.inf, {"W1": workload("W1"), **USUAL}),
    "Coarse bands": (
        "shortlists._SPLIT", 10**9,
        {"20,000 items": tests("3PL", 30, 20_000), "3,000 GRM": tests("GRM", 30, 3000)},
    ),
    "Bits": ("shortlists._FEW_PLACES", 0, {"W1": workload("W1"), **USUAL}),
    "Twins": (
        "choosing._LAST_TWINS", -1,
        {
            "LWI, 10 items": tests("3PL", 10, **LWI),
            "with ML": tests("3PL", 10, **LWI, **ML),
            "balanced, from 5,000": tests("3PL", 10, 5000, **LWI, content=cl.KingsburyZara()),
        },
    ),
    "Screens": (
        "sketches._pays", lambda *_: False,
        {
            "LWI": tests("3PL", 30, **LWI),
            "Kullback–Leibler": tests("3PL", 30, select=cl.KullbackLeibler()),
            "LWI, 20,000 items": tests("3PL", 30, 20_000, 500, **LWI),
            "Progressive, 20,000 items": tests("3PL", 30, 20_000, 500, exposure=cl.Progressive()),
        },
    ),
    "Families": (
        "families._FEWEST_ITEMS", np.inf,
        {f"LWI, {n:,} items": tests("3PL", 30, n, 500, **LWI) for n in (3000, 20_000)}
        | {"1PL, 20,000 items": tests("1PL", 30, 20_000, 500, **LWI)},
    ),
    "Interpolation": (
        "maximum.pays", lambda *_: False,
        {x: workload(x, 3000) for x in ("W1", "W2", "W3")}
        | {f"ML, {x}": tests(x, 30, **ML) for x in ("GRM", "GPCM")},
    ),
    "Nested rows": ("solver.Assembler.complete", always_solve, shadow(NESTED)),
    "Contenders": (
        "solver.Assembler._contenders", lambda _, __, open_, *___: open_,
        shadow(CROSSING) | {"5,000 items": tests("3PL", 30, 5000, 12, **LARGE)},
    ),
    "Shared solutions": (
        "solver.Assembler._solve", lambda *given: _solve(*given[:-1], {}),
        shadow(CROSSING) | {"100 examinees": tests("3PL", 30, 500, 100, **CROSSING)},
    ),
    "Reduced costs": (
        "set_solver._could_match", lambda *_: 1.0,
        {f"{300 * n:,} items in sets": on_pools(1, n)["`ItemSets`"] for n in (1, 10)},
    ),
    "Fractions first": ("branching._MOST_BRANCHES", 0, shadow(CROSSING)),
}  # fmt: skip


def gain(target: str, replacement: Any, work: Callable[[], object]) -> float:
    """The best of three runs each, in turn."""
    on, off = [], []
    for _ in range(3):
        on.append(seconds(work))
        with patch(f"catlab._fast.{target}", replacement):
            off.append(seconds(work))
    return min(off) / min(on)


def rows() -> Iterator[tuple[str, str]]:
    for name, (target, replacement, cases) in SHORTCUTS.items():
        gains = (f"{case}: {figure(gain(target, replacement, x))}×" for case, x in cases.items())
        yield name, "; ".join(gains)


if __name__ == "__main__":
    table(["Shortcut", "Gain"], rows())
