"""Which items a pool can spare: what IPUI alone cannot say (Gönülateş, 2015, §6.4.3)."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

import numpy as np
import pandas as pd

from catlab._support import machine, validate
from catlab._support.text import counted
from catlab._support.validate import Shortage
from catlab.audit import wording
from catlab.audit.diagnosis import Diagnosis
from catlab.audit.improvement import gains
from catlab.audit.retirement_order import least_missed_first, named_places
from catlab.audit.samples import EXAMINEES
from catlab.audit.scope import why_no_retirement
from catlab.audit.standards import FLOOR, RELIABILITY, TOLERANCE, first_trial
from catlab.audit.trial import Trial
from catlab.design.design import Design
from catlab.engine.eligibility import learns_in_run
from catlab.items.pool import ItemPool
from catlab.items.reporting_scale import ReportingScale
from catlab.results.run import Run

LOSS = 0.01
#: At any one ability, the loss may be this many times that of the population as a present.
AT_ONE_ABILITY = 4
_HALVINGS = 6
# The search spends this much of the allowed loss, since a fresh sample loses a little more.
_MARGIN = 0.85
_FRACTIONS = ["se", "se_near_cut", "length"]
_OVERALL = ["ipui", "under_floor", "missed_se", "accuracy", *_FRACTIONS]
_BY_ABILITY = ["ipui", "se", "length", "missed_se"]


def retire(
    pool: ItemPool,
    design: Design,
    theta: Any,
    *,
    loss: float = LOSS,
    cut: Any = None,
    scale: ReportingScale | None = None,
    floor: float = FLOOR,
    tolerance: float = TOLERANCE,
    reliability: float = RELIABILITY,
    examinees: int | None = None,
    separate_items: bool = False,
    seed: int | None = None,
) -> Retirement:
    """Find items that can leave the pool together, with little loss for the test.

    The items that matter least to the test are removed first. The result is checked on a sample
    that was not used to choose them, and one Monte Carlo error is added to each loss.

    IPUI and three shares (correct decisions, tests that miss the target standard error, and
    examinees under the IPUI threshold) may get worse by at most `loss`. The standard error and the
    test length may rise by at most that fraction. At each single ability, out to 3.5 SD from the
    centre of the population, the limit is four times `loss`. Every area keeps enough items for the
    longest test, and no check of `diagnose` may newly fail. All of this takes the item parameters
    as exact.

    The result holds only for this design and this population. It is refused for a form, a panel and
    items that come in sets. Lesson 19 teaches it.

    Parameters
    ----------
    pool : ItemPool
        The item pool.
    design : Design
        The adaptive test that the pool is used for.
    theta : distribution or list of float
        The population: a distribution such as `Normal(0, 1)`, or true abilities to draw from.
    loss : float
        The largest loss that is accepted, between 0 and 1.
    cut : float or list of float, optional
        One cut score or several. By default, those of the design's stopping rule, if it has any.
    scale : ReportingScale, optional
        The scale on which scores are reported. With it, `theta`, `cut` and the results are on that
        scale. The pool, the design and the runs stay on θ.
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
    Retirement
        The spare `items`, the `pool` without them, and the results before and after.

    Examples
    --------
    >>> pool = cl.generate_pool(150, b=cl.Normal(0, 1.5), D=1.7, seed=1)
    >>> design = cl.Design(stop=cl.Stop(max_items=5))
    >>> spare = cl.retire(pool, design, cl.Normal(0, 1), loss=0.05, examinees=300, seed=1)
    >>> len(spare.pool) < len(pool)
    True
    """
    loss = validate.share("loss", loss)
    if reason := why_no_retirement(pool, design):
        raise ValueError(reason)
    settings = cut, scale, floor, tolerance, reliability, examinees, separate_items
    found = Diagnosis(*first_trial(pool, design, theta, *settings, seed), as_exact=True)
    return spare_items(found, loss)


@machine.tuned()
def spare_items(found: Diagnosis, loss: float) -> Retirement:
    """The retirement for a pool that has been diagnosed with its parameters as exact."""
    found.require_verdict()
    first, standards, pool = found.trial, found.standards, found.run.pool
    order, low, fresh = np.empty(0, int), 0, _SmallerPoolCheck(found)
    rule, places = first.asked.content_rule, np.arange(len(pool))
    smaller = cache(lambda count: rule.subset(pool, ~np.isin(places, order[:count])))
    if not first.refusal:
        sample = first.sample.another("retirement", len(first.sample))
        rough = sample.for_search(pool, first.asked)
        search = _SmallerPoolCheck(found.of(Trial.of(pool, first.asked, rough)))
        everyone = sample.mixed_with(search.levels)
        order = least_missed_first(Trial.of(pool, first.asked, everyone))
        high = len(order) + 1
        for _ in range(_HALVINGS):
            if (middle := (low + high) // 2) > low:
                passes = search.passes(smaller(middle), _MARGIN * loss)
                low, high = (middle, high) if passes else (low, middle)
    while low and not fresh.passes(smaller(low), loss):
        low = low * 4 // 5
    spare, before = order[:low], first.run
    after, after_by_level = fresh.passed if low else (before, fresh.by_level)
    exposure = before.items["exposure"].to_numpy()
    items = pd.DataFrame(
        {
            "item": pool.ids[spare],
            "area": pool.areas[spare],
            "a": pool.a[spare],
            "b": pool.b[spare],
            "exposure": exposure[spare],
            "advice": np.where(exposure[spare] > 0, "keep for later", "never used"),
        }
    )
    overall = {"now": standards.outcome(before), "without them": standards.outcome(after)}
    by_level = {
        name: standards.people(run).filter(_BY_ABILITY).groupby(run.examinees["theta"]).mean()
        for name, run in {"now": fresh.by_level, "without them": after_by_level}.items()
    }
    return Retirement(
        items=items,
        pool=after.pool,
        before=before,
        after=after,
        verification=standards.table(overall, before),
        by_ability=standards.scale.table(pd.concat(by_level, names=["pool"]).reset_index()),
        loss=loss,
        seed=standards.seed,
        feasible=not first.refusal,
        scale=standards.scale,
        estimated=pool.standard_errors is not None,
    )


class _SmallerPoolCheck:
    """Tries smaller pools on a sample of the population, and at abilities out to its tails."""

    #: The two runs of the last pool that passed.
    passed: tuple[Run, Run]

    def __init__(self, found: Diagnosis) -> None:
        self._found, sample = found, found.trial.sample
        self.levels = sample.spread_out(max(min(len(sample), EXAMINEES) // 10, 20))

    @cached_property
    def by_level(self) -> Run:
        return self.levels.sit(self._found.run.pool, self._found.trial.used)

    def passes(self, pool: ItemPool, loss: float) -> bool:
        present, rule = self._found.trial, self._found.trial.asked.content_rule
        tried = cache(lambda: Trial.of(pool, present.asked, present.sample))
        try:
            # A row such as "one of each skill" must not be met by retiring a whole skill.
            if rule.within(present.run.pool, pool) != rule.within(*[present.run.pool] * 2):
                return False
            # The levels use the chances that the population's tests settle on.
            if learns_in_run(pool, present.asked) and tried().refusal:
                return False
            by_level = self.levels.sit(pool, present.asked)
            if not self._within(self.by_level, by_level, _BY_ABILITY, AT_ONE_ABILITY * loss, True):
                return False
        except Shortage:  # the blueprint or the cap needs some of them
            return False
        trial = tried()
        if trial.refusal or not self._within(present.run, trial.run, _OVERALL, loss, False):
            return False
        if any(name not in self._found.failed for name in self._found.of(trial).failed):
            return False
        self.passed = trial.run, by_level
        return True

    def _within(self, before: Run, after: Run, names: list[str], loss: float, each: bool) -> bool:
        """Whether the loss, plus its Monte Carlo error, is within the limit: at `each` ability."""
        now, then = map(self._found.standards.people, (before, after))
        if (then["ran_out"] > now["ran_out"]).mean() > (then["ran_out"] < now["ran_out"]).mean():
            return False
        key = before.examinees["theta"] * each
        lost = (-gains(now, then)).filter(names).groupby(key)
        limit = now.filter(names).groupby(key).mean() * loss
        limit[limit.columns.difference(_FRACTIONS)] = loss
        return not (lost.mean() + lost.sem() > limit).any(axis=None)


@dataclass(frozen=True, repr=False, eq=False)
class Retirement(wording.Findings):
    """The items that a pool can spare, with the simulations that check this.

    `retire` makes it; you do not need to call this class yourself. Each parameter is also an
    attribute. Printing it shows its findings. Lesson 19 teaches it.

    Parameters
    ----------
    items : pandas.DataFrame
        The spare items, the least needed first. Each has its `area`, `a`, `b`, `exposure` and
        `advice`, which is "never used" or "keep for later".
    pool : ItemPool
        The pool without them.
    before, after : Run
        The test with and without them, on a sample that was not used to choose them.
    verification : pandas.DataFrame
        The measures and their Monte Carlo errors, in the rows "now" and "without them".
    by_ability : pandas.DataFrame
        The measures for each `pool` at each ability `theta`, out to 3.5 SD.
    loss : float
        The largest loss that was accepted.
    seed : int
        The seed that was used.
    feasible : bool
        Whether the full pool can meet the design. If it cannot, no item is retired.
    scale : ReportingScale
        The scale of the tables and the sentences.
    estimated : bool
        Whether the pool's parameters are known to have errors. The findings then say that they
        take them as exact.

    Examples
    --------
    >>> pool = cl.generate_pool(150, b=cl.Normal(0, 1.5), D=1.7, seed=1)
    >>> design = cl.Design(stop=cl.Stop(max_items=5))
    >>> spare = cl.retire(pool, design, cl.Normal(0, 1), loss=0.05, examinees=300, seed=1)
    >>> len(spare.items) + len(spare.pool)
    150
    """

    items: pd.DataFrame
    pool: ItemPool
    before: Run
    after: Run
    verification: pd.DataFrame
    by_ability: pd.DataFrame
    loss: float
    seed: int
    feasible: bool
    scale: ReportingScale
    estimated: bool = False

    def findings(self) -> list[str]:
        """How many items can be retired, and what that would change, in sentences."""
        if not self.feasible:
            return ["Nothing should be retired until the pool can meet the design."]
        kept = []
        if named := len(named_places(self.before.pool, self.before.design)):
            kept = [
                f"The design names {counted(named, 'item', 'items')}, for example as enemies. An "
                "item is not considered for retirement while the design names it."
            ]
        if self.items.empty:
            which = "other " * bool(named)
            return [*kept, f"No {which}item can be spared at a loss of {self.loss:g} or less."]
        now, then = (self.verification.iloc[row] for row in range(2))
        se = self.by_ability.pivot(index="theta", columns="pool", values="se")
        ipui = self.by_ability.pivot(index="theta", columns="pool", values="ipui")
        fall = max((ipui["now"] - ipui["without them"]).max(), 0)
        rise = max((se["without them"] / se["now"]).max() - 1, 0)
        ends = " to ".join(dict.fromkeys(self.scale.text(x, 1) for x in se.index[[0, -1]]))
        one = len(self.items) == 1
        sentences = [
            f"{len(self.items):,} of the {len(self.before.pool):,} items "
            f"{'is' if one else 'are'} spare. "
            f"Without {'it' if one else 'them'}, {wording.change(now, then, self.scale)}.",
            f"For examinees {wording.with_ability(ends, self.scale)}, the standard error rises by "
            f"at most {rise:.1%}, and IPUI falls by at most {fall:.3f}.",
        ]
        if self.before.design.exposure is None:
            sentences.append(
                "This holds only because the test has no exposure control, so that the same few "
                "items are given again and again. Check again before you add such a control."
            )
        return sentences + kept + [wording.AS_EXACT] * self.estimated
