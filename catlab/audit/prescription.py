"""Which items to write next, and how much they will help."""

from __future__ import annotations

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from catlab._support import machine, randomness, validate
from catlab.audit.advice import Prescription
from catlab.audit.candidates import Addition, Goal
from catlab.audit.diagnosis import Diagnosis
from catlab.audit.improvement import Improvement, longer_test
from catlab.audit.plan_search import PlanSearch, Target
from catlab.audit.plan_table import by_priority, plan_table
from catlab.audit.scope import why_no_plan
from catlab.audit.standards import FLOOR, RELIABILITY, TOLERANCE, Standards, first_trial
from catlab.audit.trial import Trial
from catlab.audit.typical import usual_attributes
from catlab.design.design import Design
from catlab.design.optimum import OwnPeak
from catlab.items import span
from catlab.items.pool import ItemPool
from catlab.items.reporting_scale import ReportingScale
from catlab.results.run import Run

MOST_NEW_ITEMS, MISS = 2000, 0.5
_SEARCHED, _MISSED_DRAWS, _CURVE_POINTS = 3000, 3, 5


def prescribe(
    pool: ItemPool,
    design: Design,
    theta: Any,
    items: int | None = None,
    *,
    target_ipui: float | None = None,
    target_se: float | None = None,
    cut: Any = None,
    scale: ReportingScale | None = None,
    miss: float | None = None,
    floor: float = FLOOR,
    tolerance: float = TOLERANCE,
    reliability: float = RELIABILITY,
    examinees: int | None = None,
    separate_items: bool = False,
    seed: int | None = None,
) -> Prescription:
    """Make an item-writing plan: how many new items to write, in which area, at which difficulty.

    Give the number of `items`, or a target, or both. A new item is assumed to be like the median
    item of its content area. Only items that help are included, so the plan may be shorter than
    `items`.

    The plan improves the measure of the target, if there is one. Otherwise it improves the share of
    correct decisions, if there are cut scores. Otherwise it improves IPUI, if all items have the
    same maximum information (as in a 1PL pool) and the selection rule targets the estimate. In all
    other cases it improves the standard error.

    The items are chosen on one simulated sample, and the plan is checked on another. It is also
    checked with a normal error added to each new difficulty, because writers cannot produce an
    exact difficulty. Every figure takes the item parameters as exact. Lesson 19 teaches it.

    The plan is of single items. So it is refused for a form, a panel, items that come in sets, and
    a blueprint that limits a sum.

    Parameters
    ----------
    pool : ItemPool
        The item pool.
    design : Design
        The adaptive test that the pool is used for.
    theta : distribution or list of float
        The population: a distribution such as `Normal(0, 1)`, or true abilities to draw from.
    items : int, optional
        The largest number of new items, up to 2,000.
    target_ipui : float, optional
        Search for the fewest new items with which the mean IPUI reaches this value.
    target_se : float, optional
        The same for the mean standard error, on the reporting scale if there is one. Give only one
        of the two targets.
    cut : float or list of float, optional
        One cut score or several. By default, those of the design's stopping rule, if it has any.
    scale : ReportingScale, optional
        The scale on which scores are reported. With it, `theta`, `cut` and the results are on that
        scale. The pool, the design and the runs stay on θ.
    miss : float, optional
        The SD of the error in each new difficulty, on θ. The default is 0.5 on the standard scale.
    floor : float
        The IPUI threshold: an examinee's IPUI under this value is too low.
    tolerance : float
        A fault counts when it affects more than this share of the examinees. For examinees under
        the IPUI threshold, the limit is 0.25, or this share if it is larger.
    reliability : float
        The lowest reliability that is accepted.
    examinees : int, optional
        How many to simulate, at least 100. The default is 4,000, or 20,000 with cut scores (except
        in a shadow test). If `theta` is a longer list, it is the length of that list, up to 20,000.
        A blueprint that needs the solver gets 1,000, or 500 if it has item sets or sums.
    separate_items : bool
        True states that the items can be given one by one, although the pool has a column that
        looks like their passage.
    seed : int, optional
        The same seed gives the same result. By default a new one is drawn.

    Returns
    -------
    Prescription
        The plan in `order`, the larger pool in `pool`, and the results before and after.

    Examples
    --------
    >>> easy = cl.generate_pool(40, b=cl.Normal(-1.5, 0.5), D=1.7, seed=1)
    >>> design = cl.Design(stop=cl.Stop(max_items=10))
    >>> plan = cl.prescribe(easy, design, cl.Normal(0, 1), items=6, examinees=300, seed=1)
    >>> int(plan.order["count"].sum())
    6
    >>> bool(plan.after.ipui > plan.before.ipui)
    True
    """
    brief = Brief.of(design, items, target_ipui, target_se, miss)
    if reason := why_no_plan(pool, design):
        raise ValueError(reason)
    settings = cut, scale, floor, tolerance, reliability, examinees, separate_items
    present = Diagnosis(*first_trial(pool, design, theta, *settings, seed), as_exact=True)
    return plan_for(present, brief)


class Brief(NamedTuple):
    """What is asked of a plan, checked."""

    items: int | None
    target: Target | None
    miss: float | None

    @classmethod
    def of(
        cls,
        design: Design,
        items: int | None,
        ipui: float | None,
        se: float | None,
        miss: float | None,
    ) -> Brief:
        target = Target.of(ipui, se)
        if items is None and target is None:
            raise ValueError("Give items=, the number to write, or target_ipui= or target_se=.")
        if (ipui or 0) >= 1 and getattr(design, "optimum", None) == OwnPeak():
            raise ValueError(f"target_ipui is {ipui}, and IPUI stays under 1. Try 0.9.")
        if items is not None:
            items = validate.count("items", items, least=0, most=MOST_NEW_ITEMS)
        if miss is not None and validate.number("miss", miss) < 0:
            raise ValueError(f"miss is a standard deviation, and cannot be {miss}.")
        return cls(items, target, miss)


@machine.tuned()
def plan_for(present: Diagnosis, brief: Brief) -> Prescription:
    """The plan for a pool that has been diagnosed with its parameters as exact."""
    present.require_verdict()
    (items, target, miss), before, standards = brief, present.trial, present.standards
    pool, design, most = before.run.pool, before.asked, MOST_NEW_ITEMS if items is None else items
    goal = _goal(pool, standards, target)
    # Few examinees are near a cut, and only they count for decisions.
    size = min(len(before.sample), 2 * _SEARCHED if goal.measure == "accuracy" else _SEARCHED)
    sample = before.sample.another("search", size)
    # A shortage or a target needs the fewest items that will do: not roughly so, and no fewer.
    may_shorten = not (before.refusal or target)
    if may_shorten:
        sample = sample.for_search(pool, design)
    search = PlanSearch(pool, design, sample, goal)
    unit = standards.scale.sd if goal.measure == "se" else 1
    chosen = by_priority(search.until(target, most, unit) if target else search.up_to(most))

    chosen, mended, curve, held_back = _verified(search, chosen, present, goal, may_shorten)
    after = mended.run
    improvement = Improvement(standards, before.run, after, goal.measure)
    miss = MISS * span.unit(pool) if miss is None else miss
    checks = _checks(search, chosen, curve, present, miss)
    if before.refusal:
        mended = present.of(Trial.of(after.pool, before.asked, before.sample))
        checks |= {"with every rule": standards.outcome(mended.run)} if mended.feasible else {}
    longer = None
    if not before.refusal and before.asked.stop.max_items and improvement.gains_precision:
        longer = longer_test(present, improvement.precision, checks["as ordered"])
        checks |= {} if longer.outcome is None else {"longer test": longer.outcome}
    gained = standards.scale.table(improvement.gains)[improvement.measure]
    order = plan_table(pool, search.offered, chosen, gained, standards.scale)
    return Prescription(
        order=order.assign(**usual_attributes(pool, design, order)),
        pool=after.pool,
        before=before.run,
        after=after,
        gain=standards.table(curve, before.run).rename_axis("written"),
        verification=standards.table(checks, before.run),
        by_ability=improvement.by_ability(),
        typical=search.typical.drop(columns="content"),
        goal=goal.measure,
        gain_in=improvement.measure,
        longer=longer,
        diagnoses=(present, mended),
        miss=miss,
        seed=standards.seed,
        target=target,
        scale=standards.scale,
        asked_for=items,
        held_back=held_back,
        improvement=improvement,
        estimated=pool.standard_errors is not None,
    )


def _verified(
    search: PlanSearch, chosen: list[Addition], present: Diagnosis, goal: Goal, may_shorten: bool
) -> tuple[list[Addition], Diagnosis, dict[int, pd.Series], bool]:
    """The final plan, its pool's diagnosis, its curve, and whether a new fault held items back.

    All under the rules that the present pool can meet, so that only the items differ.
    """
    before, held_back = present.trial, False
    while True:
        chosen, after = search.all_given(chosen, before)
        mended = present.of(replace(before, run=after))
        if may_shorten:
            chosen, mended, shortened = _without_new_faults(search, chosen, mended, present, goal)
            held_back |= shortened
        curve, best = _curve(search, chosen, mended.run, present, goal)
        if best == len(chosen) or not may_shorten:
            return chosen, mended, curve, held_back
        chosen = chosen[:best]


def _curve(
    search: PlanSearch, chosen: list[Addition], after: Run, present: Diagnosis, goal: Goal
) -> tuple[dict[int, pd.Series], int]:
    """The outcome by the number of items written, and the best of those numbers.

    That is all of them, unless fewer do clearly better: the search does not see a whole blueprint.
    """
    before, standards, best, best_run = present.trial, present.standards, len(chosen), after
    curve = {0: standards.outcome(before.run), best: standards.outcome(after)}
    counts = np.unique(np.linspace(0, best, _CURVE_POINTS + 1).round().astype(int))
    for count in reversed(counts[1:-1].tolist()):
        run = before.sample.sit(search.pool_with(chosen[:count]), before.used)
        curve[count] = standards.outcome(run)
        if Improvement(standards, best_run, run, goal.measure).helps:
            best, best_run = count, run
    return dict(sorted(curve.items())), best


def _checks(
    search: PlanSearch,
    chosen: list[Addition],
    curve: dict[int, pd.Series],
    present: Diagnosis,
    miss: float,
) -> dict[str, pd.Series]:
    """The outcome now, as ordered, and with the new difficulties missed."""
    before, outcome = present.trial, present.standards.outcome
    rng = randomness.generator(present.seed, "missed")
    errors = rng.normal(0, miss, (_MISSED_DRAWS, len(chosen)))
    pools = (search.pool_with(chosen, error) for error in errors if error.any())
    missed = [outcome(before.sample.sit(pool, before.used)) for pool in pools]
    checks = {"now": curve[0], "as ordered": curve[len(chosen)]}
    return checks | {"with misses": pd.DataFrame(missed or [checks["as ordered"]]).mean()}


def _without_new_faults(
    search: PlanSearch, chosen: list[Addition], mended: Diagnosis, present: Diagnosis, goal: Goal
) -> tuple[list[Addition], Diagnosis, bool]:
    """The part of a plan that brings no new fault, if that part helps; and whether it is less.

    The search's reckoning does not suit every selection rule, so the simulation has the last word.
    """
    before, wanted = present.trial, len(chosen)
    clearly_met = present.checks.index[present.checks["met"] & ~present.checks["close"]]
    while chosen and clearly_met.isin(mended.failed).any():
        chosen, after = search.all_given(chosen[: 2 * len(chosen) // 3], before)
        mended = present.of(replace(before, run=after))
    shortened = len(chosen) < wanted
    if Improvement(present.standards, before.run, mended.run, goal.measure).helps:
        return chosen, mended, shortened
    return [], present, shortened


def _goal(pool: ItemPool, standards: Standards, target: Target | None) -> Goal:
    if target is not None:
        return Goal(target.measure)
    if standards.cuts:
        return Goal("accuracy", standards.cuts)
    alike = np.allclose(pool.peak_information, pool.peak_information[0])
    return Goal("ipui" if alike and not standards.by_target else "se")
