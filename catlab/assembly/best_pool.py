"""Choosing the best pool of a given size from a larger bank."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from catlab._support import machine, randomness, validate
from catlab._support.arrays import Bools, Floats
from catlab._support.text import listed
from catlab._support.validate import Shortage
from catlab.assembly import pool_trials
from catlab.assembly.pool_demand import Demand
from catlab.assembly.pool_needs import Needs
from catlab.assembly.pool_trials import CLEAR, Trials, excess, ran_out
from catlab.design.design import Design
from catlab.items.pool import ItemPool
from catlab.results.run import Run

OBJECTIVES = ("ipui", "se")
CHOSEN, RANDOM, BANK = "chosen", "random", "whole bank"
_ROUNDS, _SLOW_ROUNDS, _TRIES = 5, 2, 30


@dataclass(frozen=True, eq=False, repr=False)
class AssembledPool:
    """A pool chosen from a larger bank, and how well it does on fresh examinees.

    You get one from `assemble_pool`. Its parameters are kept as attributes. Lesson 28 teaches it.

    Parameters
    ----------
    pool : ItemPool
        The chosen items, with their own ids and in the bank's order.
    design : Design
        The design for this pool. Enemies and rows that name absent items are trimmed.
    table : DataFrame
        The rows are "chosen", "random" and "whole bank". The columns are `items`; the means
        `ipui`, `se`, `mse`, `length` and, with a cut, `accuracy`, each with its `_mc_error`; and
        `ran_out`, the share of tests that ended for want of items.
    objective : str
        "ipui" or "se".
    findings : list of str
        What the table shows, in sentences.
    seed : int
        The seed; it was drawn fresh if you gave none.

    Examples
    --------
    >>> bank, design = cl.generate_pool(100, D=1.7, seed=1), cl.Design(stop=cl.Stop(max_items=5))
    >>> best = cl.assemble_pool(bank, 15, design, cl.Normal(0, 1), examinees=200, seed=1)
    >>> best.table["items"].to_dict()
    {'chosen': 15, 'random': 15, 'whole bank': 100}
    """

    pool: ItemPool
    design: Design
    table: pd.DataFrame
    objective: str
    findings: list[str]
    seed: int

    def __repr__(self) -> str:
        return pool_trials.as_text(self.findings, self.table)

    def _repr_html_(self) -> str:
        return pool_trials.as_html(self.findings, self.table)


@machine.tuned()
def assemble_pool(
    pool: ItemPool,
    size: int,
    design: Design,
    population: Any,
    *,
    objective: str | None = None,
    examinees: int | None = None,
    seed: int | None = None,
) -> AssembledPool:
    """Choose the items of a bank that serve an adaptive test best.

    A simulation shows how many items the test takes at each ability. Items are chosen to meet that
    demand, the choice is simulated, and the search is repeated a few times. It finds a good pool,
    and does not prove that none is better. The result is then checked on fresh examinees, beside a
    random choice and the whole bank. Gönülateş (2015, section 6.2.2) proposes IPUI as the
    objective. Lesson 28 teaches it.

    Parameters
    ----------
    pool : ItemPool
        The bank to choose from.
    size : int
        The number of items to choose. Sets are kept whole, so there may be a few less.
    design : Design
        The rules of the test. The chosen pool can meet them. It holds any fixed opening.
    population : distribution or list of float
        The examinees' abilities, such as `cl.Normal(0, 1)`.
    objective : {"ipui", "se"}, optional
        The highest mean IPUI, or the lowest mean SE. If tests vary in length, "se" is the lowest
        mean of SE · √length, so that shorter tests count. The default is "ipui" if all items have
        the same peak information, as in the 1PL. Otherwise it is "se", because IPUI against an
        item's own peak favours flat items, which measure badly.
    examinees : int, optional
        The number in the check; each round of the search has half as many. The default is 4,000,
        or 500 to 1,000 under a blueprint that needs the solver.
    seed : int, optional
        The same seed gives the same pool.

    Returns
    -------
    AssembledPool
        `.pool` is the chosen pool, and `.table` is the check.

    Examples
    --------
    >>> bank, design = cl.generate_pool(200, D=1.7, seed=1), cl.Design(stop=cl.Stop(max_items=10))
    >>> best = cl.assemble_pool(bank, 25, design, cl.Normal(0, 1), examinees=500, seed=1)
    >>> len(best.pool)
    25
    >>> bool(best.table.loc["chosen", "ipui"] > best.table.loc["random", "ipui"])
    True
    """
    needs = Needs(pool, design, "assemble_pool")
    if objective is not None and objective not in OBJECTIVES:
        hint = validate.suggestion(objective, OBJECTIVES)
        raise ValueError(f"There is no objective {objective!r}. {hint}")
    if (size := validate.count("size", size)) >= len(pool):
        raise ValueError(
            f"size is {size:,}, and the bank has {len(pool):,} items. Ask for fewer than it has."
        )
    validate.supply(size, design.stop.shortest, design.exposure_cap, "the pool that you ask for")
    trials = Trials.of(pool, design, population, examinees, seed)
    peaks = pool.peak_information
    aim = objective or ("ipui" if np.allclose(peaks, peaks[0], rtol=1e-6, atol=0) else "se")

    search = _Search(needs, trials, size, aim)
    pools = {RANDOM: needs.part(search.at_random()), BANK: pool}
    pools = {CHOSEN: search.best(), **pools}
    runs = {}
    for name, part in pools.items():
        try:
            runs[name] = trials.run(part, needs.design_for(part), "check")
        except Shortage:
            if name != RANDOM:
                raise
    findings = _findings(runs, aim, size, trials.examinees) + needs.notes
    if objective is None and aim == "se":
        findings.append(
            "The items differ in their peak information, so the default objective is the SE. "
            'objective="ipui" would judge by the design\'s IPUI.'
        )
    table = pool_trials.verification(pools, runs)
    table.attrs = runs[CHOSEN].scale
    chosen = pools[CHOSEN]
    return AssembledPool(chosen, needs.design_for(chosen), table, aim, findings, trials.seed)


class _Search:
    def __init__(self, needs: Needs, trials: Trials, size: int, objective: str) -> None:
        self.needs, self.trials, self.size, self.objective = needs, trials, size, objective
        self.rng = randomness.generator(trials.seed, "assemble_pool")
        self.fixed = np.isin(needs.units, needs.units[needs.pool.positions(needs.named)])
        if self.fixed.sum() > size:
            raise Shortage(
                f"size is {size:,}, but the selection rule names {self.fixed.sum():,} items, "
                "with their sets. Ask for more."
            )

    def at_random(self) -> Bools:
        """A random choice, changed as little as it takes to run the design."""
        needs, luck = self.needs, self.rng.random(len(self.needs.sizes))
        luck[needs.units[needs.rule.usable(needs.pool)]] += 1
        luck[needs.units[self.fixed]] += 2
        order = np.argsort(-luck)
        first = order[needs.sizes[order].cumsum() <= self.size]
        return self._mended(np.isin(needs.units, first), luck)

    def best(self) -> ItemPool:
        needs, pool, design = self.needs, self.needs.pool, self.needs.design
        optimum = design.optimum if self.objective == "ipui" else None
        demand = Demand(pool, needs.cells(), self.trials.grid(pool, 3.5, 43), optimum)
        demand.learn(self.trials.run(pool, design, "search", 0.5))
        chosen, runs, refusal = self.fixed, dict[bytes, Run](), ""
        for turn in range(_SLOW_ROUNDS if needs.is_slow else _ROUNDS):
            chosen = demand.improved(chosen, self.fixed, needs.units, self.size, _TRIES, self.rng)
            chosen = self._mended(chosen, demand.stakes(chosen, needs.units))
            if chosen.tobytes() in runs:
                break
            part = needs.part(chosen)
            try:
                run = self.trials.run(part, needs.design_for(part), "search", 0.5)
            except Shortage as shortage:
                refusal = str(shortage)
                break
            runs[chosen.tobytes()] = run
            # The whole bank is a poor guide to a small pool, so its demand is forgotten.
            demand.learn(run, 0.5 if turn else 1)
        if not runs:
            raise Shortage(f"The best {self.size:,} items found cannot run this design. {refusal}")
        return min(runs.values(), key=self._loss).pool

    def _loss(self, run: Run) -> float:
        people = run.examinees
        if self.objective == "ipui":
            return round(-run.ipui, 9)
        return round((people["se"] * np.sqrt(people["length"])).mean(), 9)

    def _mended(self, chosen: Bools, merit: Floats) -> Bools:
        """The nearest choice that can run the design. Units change places by their `merit`."""
        needs = self.needs
        if chosen.sum() == self.size and needs.is_met(chosen):
            return chosen
        held, fixed = (np.bincount(needs.units, marks) > 0 for marks in (chosen, self.fixed))
        wish: Any = (held + merit / (merit.max() or 1)) * needs.sizes
        mended = needs.nearest(wish[None], self.size, fixed)[0]
        if not mended.any():
            raise Shortage(
                f"No {self.size:,} items of this bank were found that can meet the design's "
                "content rules, sets and exposure cap together. Ask for more items, or loosen one."
            )
        return mended[needs.units]


def _findings(runs: dict[str, Run], objective: str, asked: int, examinees: int) -> list[str]:
    chosen, stop = runs[CHOSEN], runs[CHOSEN].design.stop
    varies, size = stop.shortest != stop.max_items, len(chosen.pool)
    aim = "the lowest SE" + " with the shortest tests" * varies
    if objective == "ipui":
        aim = f"the highest IPUI ({chosen.design.optimum})"
    said = [
        f"Chose {size:,} of {len(runs[BANK].pool):,} items, for {aim}. The table is from "
        f"{examinees:,} fresh examinees, and ± is the Monte Carlo error."
    ]
    if size < asked:
        said.append(
            f"You asked for {asked:,}, but sets are kept whole, and no closer fit was found."
        )
    if RANDOM not in runs:
        said.append("A random choice of this size could not run the design.")
    else:
        said += _against_random(chosen, runs[RANDOM], objective, varies)
    if share := ran_out(chosen):
        said.append(f"Warning: {round(share * examinees):,} tests ran out of items. Choose more.")
    return said


def _against_random(chosen: Run, random: Run, objective: str, varies: bool) -> list[str]:
    names = {"ipui": "IPUI", "se": "mean SE"} | ({"length": "mean length"} if varies else {})
    changes, signs = [], set()
    for measure, name in names.items():
        gap, error = excess(chosen, random, measure)
        clear = abs(gap) > CLEAR * error
        change = f"{abs(gap):.1%} {'higher' if gap > 0 else 'lower'}"
        changes.append(f"its {name} is {change if clear else 'not clearly different'}")
        if clear and measure != "ipui":
            signs.add(gap > 0)
    said = [f"Against one random choice of this size, {listed(changes)}."]
    if signs == {True}:  # a shorter test with a higher SE is a trade, and the sentence shows it
        remedy = 'For precision, use objective="se".' if objective == "ipui" else ""
        said.append(
            f"Warning: the chosen pool measures worse than the random one. {remedy}".strip()
        )
    return said
