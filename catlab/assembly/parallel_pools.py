"""Splitting a pool into parallel pools."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import permutations
from typing import Any

import numpy as np
import pandas as pd

from catlab._support import machine, randomness, validate
from catlab._support.arrays import Ints
from catlab._support.text import counted, first_few, listed
from catlab._support.validate import Shortage
from catlab.assembly import pool_balance, pool_trials
from catlab.assembly.pool_needs import Needs
from catlab.assembly.pool_trials import CLEAR, Trials, excess, ran_out
from catlab.design.design import Design
from catlab.items.efficiency import relative_efficiency
from catlab.items.pool import ItemPool
from catlab.results.run import Run

MOST_POOLS = 50
#: Pools are called parallel if no two differ by more: in information, and in mean SE or length.
EFFICIENCY_LIMIT, MEAN_LIMIT = 0.05, 0.02
WHOLE = "whole pool"
_RUNNING_OUT = 0.05  # a pool that fails more tests than this cannot meet the design
_CHECKED = 6  # of the most even splits are tried under the design


@dataclass(frozen=True, eq=False, repr=False)
class ParallelPools:
    """Pools that share no item, and how alike they are on fresh examinees.

    You get one from `split_pool`. Its parameters are kept as attributes. Lesson 28 teaches it.

    Parameters
    ----------
    pools : list of ItemPool
        Each item is in exactly one, with its own id. `pools[0]` is "pool 1" in the tables.
    designs : list of Design
        The design for each pool. Enemies and rows that name absent items are trimmed. A pool that
        cannot meet the design has it unchanged.
    table : DataFrame
        A row for each pool, and "whole pool". The columns are `items`; the means `ipui`, `se`,
        `mse`, `length` and, with a cut, `accuracy`, each with its `_mc_error`; and `ran_out`, the
        share of tests that ended for want of items. A pool that cannot meet the design has NaN.
    efficiency : DataFrame
        Ability × pool: its total information, divided by that of pool 1. The abilities reach 2.5
        SD on either side of the population's middle.
    areas : DataFrame
        Area × pool: the number of items.
    parallel : bool
        True if every pool can meet the design, no pool has over 5% more information than another
        at any of those abilities, and their mean SEs and lengths are clearly within 2%.
    findings : list of str
        What the tables show, in sentences.
    seed : int
        The seed; it was drawn fresh if you gave none.

    Examples
    --------
    >>> pool = cl.generate_pool(60, content=["algebra", "geometry"], D=1.7, seed=1)
    >>> design = cl.Design(stop=cl.Stop(max_items=5))
    >>> cl.split_pool(pool, 2, design, cl.Normal(0, 1), examinees=200, seed=1).areas.to_numpy()
    array([[15, 15],
           [15, 15]])
    """

    pools: list[ItemPool]
    designs: list[Design]
    table: pd.DataFrame
    efficiency: pd.DataFrame
    areas: pd.DataFrame
    parallel: bool
    findings: list[str]
    seed: int

    def __repr__(self) -> str:
        return pool_trials.as_text(self.findings, self.table)

    def _repr_html_(self) -> str:
        shown = self.efficiency.iloc[::5].rename(index="{:z.3g}".format).T.iloc[1:].round(3)
        shown = shown.rename_axis(columns="efficiency against pool 1, at ability")
        tables = [shown, *[self.areas] * (len(self.areas) > 1)]
        more = "".join(table.to_html(border=0, max_rows=30) for table in tables)
        return pool_trials.as_html(self.findings, self.table) + more


@machine.tuned()
def split_pool(
    pool: ItemPool,
    count: int,
    design: Design,
    population: Any,
    *,
    examinees: int | None = None,
    seed: int | None = None,
) -> ParallelPools:
    """Split a pool into parallel pools, which share no item and measure alike.

    Items are swapped between the pools until these agree: the items in each area, what a blueprint
    counts, the total information at each ability, and the information of the best few items there,
    which are those that an adaptive test gives. Sets and passages stay whole. The pools are then
    checked on fresh examinees, and the result says whether they are parallel. Lesson 28 teaches it.

    Parameters
    ----------
    pool : ItemPool
        The items.
    count : int
        The number of pools, from 2 to 50.
    design : Design
        The rules of the test that each pool must serve. It cannot name items, as a fixed opening
        does, since only one pool would have them.
    population : distribution or list of float
        The examinees' abilities, such as `cl.Normal(0, 1)`.
    examinees : int, optional
        The number in the check. The default is 4,000, or 500 to 1,000 under a blueprint that
        needs the solver.
    seed : int, optional
        The same seed gives the same pools.

    Returns
    -------
    ParallelPools
        `.pools` are the pools, `.designs` their designs, and `.table` is the check.

    Examples
    --------
    >>> pool, design = cl.generate_pool(100, D=1.7, seed=1), cl.Design(stop=cl.Stop(max_items=10))
    >>> halves = cl.split_pool(pool, 2, design, cl.Normal(0, 1), examinees=500, seed=1)
    >>> [len(half) for half in halves.pools], halves.parallel
    ([50, 50], True)
    """
    needs = Needs(pool, design, "split_pool")
    count = validate.count("The number of pools", count, least=2, most=MOST_POOLS)
    if needs.named:
        raise ValueError(
            f"The selection rule names items ({first_few(needs.named)}), and pools that share no "
            "item cannot all have them. Split the pool under a design without the fixed opening, "
            "and then give each pool an opening of its own."
        )
    if count > len(needs.sizes):
        what = "items" if needs.sizes.max() == 1 else "sets and single items"
        raise ValueError(f"{len(needs.sizes)} {what} cannot make {count} pools. Ask for fewer.")
    trials = Trials.of(pool, design, population, examinees, seed)
    whole = trials.run(pool, design, "check")
    part = _best_split(needs, trials, count)
    pools = {f"pool {n + 1}": needs.part(part == n) for n in range(count)}

    designs, runs, problems = dict.fromkeys(pools, design), {}, []
    for name, own in pools.items():
        try:
            trimmed = needs.design_for(own)
            runs[name], designs[name] = trials.run(own, trimmed, "check"), trimmed
        except Shortage as shortage:
            problems.append(f"{name.capitalize()} cannot meet the design. {shortage}")
    grid = trials.grid(pool, 2.5, 51)
    efficiency = pd.DataFrame(
        {name: relative_efficiency(own, pools["pool 1"], grid) for name, own in pools.items()},
        index=pd.Index(grid, name="theta"),
    )
    parallel, findings = _verdict(runs, efficiency, problems)
    sizes = listed([f"{len(own):,}" for own in pools.values()])
    findings.append(
        f"The pools have {sizes} items{', with sets kept whole' * bool(needs.sizes.max() > 1)}. "
        f"The table is from {trials.examinees:,} fresh examinees, and ± is the Monte Carlo error."
    )
    table = pool_trials.verification(pools | {WHOLE: pool}, runs | {WHOLE: whole})
    table.attrs = whole.scale
    areas = pd.crosstab(pool.areas, part).set_axis(list(pools), axis=1).rename_axis("area")
    return ParallelPools(
        list(pools.values()),
        list(designs.values()),
        table,
        efficiency,
        areas,
        parallel,
        findings + needs.notes,
        trials.seed,
    )


def _best_split(needs: Needs, trials: Trials, count: int) -> Ints:
    """Each item's pool: the most even split in which all can meet the design, if there is one."""
    run = trials.run(needs.pool, needs.design.replace(exposure=None), "search", 0.1)
    values = pool_balance.features(needs, run, trials.grid(needs.pool, 2.7, 28), count)
    rng = randomness.generator(trials.seed, "split_pool")
    found = {
        pool_balance.imbalance(values, part, count): part
        for part in pool_balance.splits(needs, values, count, rng)
    }
    ranked = [found[loss] for loss in sorted(found)[:_CHECKED]]
    tried = {}
    for part in (part[needs.units] for part in ranked):
        if all(needs.can_run(part == n) for n in range(count)):
            if needs.is_slow:
                return part
            tried[gap := _simulated_gap(needs, trials, part)] = part
            if gap < MEAN_LIMIT / 4:
                break
    if tried:
        return tried[min(tried)]
    # A unit costs more to move, the more it weighs in the balance.
    wish = (ranked[0] == np.arange(count)[:, None]) * np.linalg.norm(values, axis=1)
    mended = needs.nearest(wish / wish.max())
    return (mended.argmax(axis=0) if mended.any() else ranked[0])[needs.units]


def _simulated_gap(needs: Needs, trials: Trials, part: Ints) -> float:
    """How far apart the pools are in mean SE or length. Not every rule takes the best items."""
    pools = (needs.part(part == n) for n in range(part.max() + 1))
    runs = (trials.run(pool, needs.design, "search", 0.5) for pool in pools)
    means = pd.DataFrame([run.examinees[["se", "length"]].mean() for run in runs])
    return round((means.max() / means.min()).max() - 1, 9)


def _verdict(
    runs: dict[str, Run], efficiency: pd.DataFrame, problems: list[str]
) -> tuple[bool, list[str]]:
    """Whether the pools are parallel; and that in words, with the evidence."""
    ratio = efficiency.max(axis=1) / efficiency.min(axis=1) - 1
    span = f"{efficiency.index[0]:z.3g} to {efficiency.index[-1]:z.3g}"
    said = [
        f"From ability {span}, the largest gap in total information between two pools is "
        f"{ratio.max():.1%}, at {ratio.idxmax():z.3g} (the limit is {EFFICIENCY_LIMIT:.0%})."
    ]
    apart, unsure = not ratio.max() <= EFFICIENCY_LIMIT, False
    varies = any(run.design.stop.shortest != run.design.stop.max_items for run in runs.values())
    for measure, name in ({"se": "SE"} | ({"length": "length"} if varies else {})).items():
        gaps = [excess(*pair, measure) for pair in permutations(runs.values(), 2)]
        if gaps:
            gap, error = max(gaps)
            said.append(
                f"The largest gap in mean {name} is {gap:.1%} ± {error:.1%} (the limit is "
                f"{MEAN_LIMIT:.0%})."
            )
            apart |= any(gap - CLEAR * error > MEAN_LIMIT for gap, error in gaps)
            unsure |= not all(gap + CLEAR * error <= MEAN_LIMIT for gap, error in gaps)
    for name, run in runs.items():
        if short := round(ran_out(run) * len(run)):
            said.append(f"Warning: in {name}, {counted(short, 'test', 'tests')} ran out of items.")
    if problems or any(ran_out(run) > _RUNNING_OUT for run in runs.values()):
        apart = True
        verdict = (
            "These pools cannot all be used. Split into fewer, add items or loosen the design."
        )
    elif apart:
        verdict = "The pools are not parallel. More items, fewer pools or another seed may help."
    elif unsure:
        verdict = "The pools may be parallel, but the check cannot tell. Raise examinees=."
    else:
        verdict = f"The {efficiency.shape[1]} pools are parallel."
    return not (apart or unsure), [verdict, *problems, *said]
