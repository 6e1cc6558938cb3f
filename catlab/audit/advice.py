"""An item-writing plan: the tables that verify it, and sentences whose figures come from them."""

from __future__ import annotations

from dataclasses import dataclass

import pandas as pd

from catlab._support.text import counted, listed
from catlab.audit import wording
from catlab.audit.diagnosis import Diagnosis
from catlab.audit.improvement import Improvement, Longer
from catlab.audit.plan_search import Target
from catlab.audit.trial import Trial
from catlab.audit.typical import counted_attributes
from catlab.items.pool import ItemPool
from catlab.items.reporting_scale import ReportingScale
from catlab.results.run import Run

_AIMS = {
    "ipui": "raise IPUI",
    "se": "lower the standard error",
    "accuracy": "improve the decisions",
}


@dataclass(frozen=True, repr=False, eq=False)
class Prescription(wording.Findings):
    """An item-writing plan, with the simulations that check it.

    `prescribe` makes it; you do not need to call this class yourself. Each parameter is also an
    attribute. Printing it shows its findings. Lesson 19 teaches it.

    Parameters
    ----------
    order : pandas.DataFrame
        The plan, sorted by `priority`. A row says what to write (`content`, `b`, `count`), the
        assumed `a` and `c`, its part of the `gain`, whether b is beyond the range of the area's
        items (`beyond_range`), and the ids of the nearest existing items (`examples`).
    pool : ItemPool
        The old items, followed by the new items in the order of the plan.
    before, after : Run
        The test without and with the new items, on a sample that was not used to choose them.
    gain : pandas.DataFrame
        The measures against the number of items written.
    verification : pandas.DataFrame
        The measures and their Monte Carlo errors, in the rows "now", "as ordered" and "with
        misses". There may also be a row "longer test" or "with every rule".
    by_ability : pandas.DataFrame
        The measures without and with the new items, in bands of true ability.
    typical : pandas.DataFrame
        The parameters that are assumed for a new item of each area.
    goal : str
        The measure that the plan should improve: "ipui", "se" or "accuracy".
    gain_in : str
        The measure in which the column `gain` of `order` is given.
    longer : Longer or None
        The `length` at which the present pool would be `as_precise`, or else the longest length
        that could be tried. It is None if no longer test was tried.
    diagnoses : (Diagnosis, Diagnosis)
        Those of the present pool and of the new pool.
    miss : float
        The SD of the error in each new difficulty, in the row "with misses".
    seed : int
        The seed that was used.
    target : Target or None
        The `measure` and the `value` of the target, if there was one.
    scale : ReportingScale
        The scale of the tables and the sentences.
    asked_for : int or None
        The largest number of items that was asked for.
    held_back : bool
        Whether items were left out because they would have caused a new fault.
    improvement : Improvement
        The paired differences between `before` and `after`.
    estimated : bool
        Whether the pool's parameters are known to have errors. The findings then say that the plan
        takes them as exact.

    Attributes
    ----------
    worthwhile : bool
        Whether the plan supplies items that the design cannot run without, or brings a gain that is
        large enough to notice.
    reached : bool or None
        Whether the target was reached in the checking sample. It is None without a target.

    Examples
    --------
    >>> easy = cl.generate_pool(40, b=cl.Normal(-1.5, 0.5), D=1.7, seed=1)
    >>> design = cl.Design(stop=cl.Stop(max_items=10))
    >>> plan = cl.prescribe(easy, design, cl.Normal(0, 1), items=6, examinees=300, seed=1)
    >>> len(plan.pool)
    46
    >>> plan.verification.index[:3].tolist()
    ['now', 'as ordered', 'with misses']
    """

    order: pd.DataFrame
    pool: ItemPool
    before: Run
    after: Run
    gain: pd.DataFrame
    verification: pd.DataFrame
    by_ability: pd.DataFrame
    typical: pd.DataFrame
    goal: str
    gain_in: str
    longer: Longer | None
    diagnoses: tuple[Diagnosis, Diagnosis]
    miss: float
    seed: int
    target: Target | None
    scale: ReportingScale
    asked_for: int | None
    held_back: bool
    improvement: Improvement
    estimated: bool = False

    @property
    def worthwhile(self) -> bool:
        """Whether the plan removes a shortage, or brings a gain that anyone would notice."""
        return bool(len(self.order)) and (
            not self.diagnoses[0].feasible or self.improvement.noticeable
        )

    @property
    def reached(self) -> bool | None:
        """Whether the fresh sample met the target, if there was one."""
        if self.target is None:
            return None
        now, then = self.diagnoses
        if not then.feasible:
            return False
        row = "as ordered" if now.feasible else "with every rule"
        return bool(self.target.shortfall(self.verification[self.target.measure][row]) <= 0)

    def findings(self) -> list[str]:
        """The `headlines`, what the first items bring, and the effect of missed difficulties."""
        return [*self.headlines(), *_details(self)]

    def headlines(self) -> list[str]:
        """The main findings in sentences: what to write, and what it would change."""
        caveat = (
            "The plan's figures take all item parameters as exact, also those of the new items. "
            "Audit the pool again when the new items are calibrated."
        )
        exact = [caveat] * (self.estimated and not self.order.empty)
        return [*_headlines(self), *_not_searched(self), *exact]

    @property
    def provided(self) -> str:
        """What a statement that the pool would be sound must add, or ""."""
        return " if the parameters are taken as exact" if self.estimated else ""


def _headlines(plan: Prescription) -> list[str]:
    count, (before, after) = plan.order["count"].sum(), plan.diagnoses
    sentences, written = [], counted(count, "new item", "new items")
    unless = " without bringing a new fault" if plan.held_back else ""
    if plan.target is not None:
        sentences.append(_reaching(plan, plan.target, written))
    if not count:
        if plan.asked_for == 0 or plan.reached:
            return sentences or ["No new items were asked for."]
        if plan.target is None:
            sentences.append(
                "No new items of the usual quality were found that would "
                f"{_AIMS[plan.goal]}{unless}."
            )
        return [*sentences, *_other_faults(plan)]
    now, then = (plan.verification.iloc[row] for row in range(2))
    change = wording.change(now, then, plan.scale)
    if not before.feasible:  # what the programme will really get comes first
        return [
            *sentences,
            f"With {written} {_kinds(plan)}, {_under_every_rule(plan, after.trial)}.",
            *_verdict(plan),
            "To show the effect of the items alone, both pools were simulated "
            f"{before.concessions}: {change}.",
            *_beyond(plan),
        ]
    if not plan.worthwhile:
        whom = "the decisions" if plan.goal == "accuracy" else "the average examinee"
        sentences.append(f"This plan will hardly help {whom}.")
    if plan.target is None and count < (plan.asked_for or 0):
        sentences.append(
            f"Up to {plan.asked_for:,} items were allowed, and the search found only {count:,} "
            f"that would help{unless}."
        )
    sentences.append(f"With {written} {_kinds(plan)}, {change}.")
    if plan.goal == "accuracy" and "accuracy" not in plan.improvement.clear:
        sentences.append(
            "Any change in correct decisions is too small to tell from Monte Carlo error."
        )
    return [*sentences, *_longer_test(plan), *_who_gains(plan), *_verdict(plan), *_beyond(plan)]


def _not_searched(plan: Prescription) -> list[str]:
    """The search chooses an area and a difficulty, and nothing else that a blueprint counts."""
    names = counted_attributes(plan.before.pool, plan.diagnoses[0].trial.asked)
    if not names or plan.asked_for == 0 or plan.reached:
        return []
    return [
        f"The search gave each new item the most common {listed(names)} of its area, and tried no "
        "other values. Items with other values may help much more, since the blueprint counts them."
    ]


def _reaching(plan: Prescription, target: Target, written: str) -> str:
    if not plan.reached:
        return f"No plan was found that reaches {target}."
    if plan.order.empty:
        return f"The present pool already reaches {target}."
    now = plan.verification[target.measure]["now"]
    if plan.diagnoses[0].feasible and target.shortfall(now) <= 0:
        return (
            f"The present pool only just reaches {target}. It takes {written} to reach it with a "
            "margin for Monte Carlo error."
        )
    return f"It takes {written} to reach {target}."


def _details(plan: Prescription) -> list[str]:
    if not plan.worthwhile or not plan.diagnoses[0].feasible:
        return []
    sentences, missed = _first_part(plan), plan.verification.iloc[2]
    if plan.miss:
        figures = (wording.figure(x, missed, plan.scale) for x in _shown(plan))
        sentences.append(
            f"If each new difficulty b has a random error with mean 0 and an SD of {plan.miss:g}, "
            f"expect {listed(list(figures))}."
        )
    return sentences


def _shown(plan: Prescription) -> list[str]:
    return list(dict.fromkeys(["ipui", "se", plan.gain_in]))


def _kinds(plan: Prescription) -> str:
    areas = plan.order.groupby("content", sort=False)["count"].sum().nlargest(6)
    shares = [f"{number} in “{area}”" for area, number in areas[:5].items()]
    named = f" ({', '.join(shares)}{', and others' if len(areas) > 5 else ''})"
    ends = dict.fromkeys(
        plan.scale.text(round(plan.scale.score(b), 2)) for b in plan.order["b"].agg(["min", "max"])
    )
    return f"of difficulty {' to '.join(ends)}{named if len(plan.typical) > 1 else ''}"


def _under_every_rule(plan: Prescription, trial: Trial) -> str:
    if trial.refusal:
        if short := trial.supply()["short_by"].sum():
            return f"the pool still cannot meet the design: {short} more are needed, or even more"
        return f"the pool still cannot meet the design. {trial.refusal.rstrip('.')}"
    ruled = plan.verification.iloc[3]
    names = [x for x in ("ipui", "se", "missed_se", "accuracy", "under_floor") if x in ruled]
    figures = [wording.figure(name, ruled, plan.scale) for name in names]
    return f"the pool meets every rule, with {listed(figures)}"


def _who_gains(plan: Prescription) -> list[str]:
    if (best := plan.improvement.best_band()) is None:
        return []
    (band, measure), table = best, plan.by_ability
    now, then = (table.xs(band).iloc[row] for row in range(2))
    return [
        f"Those who gain most are the {wording.percent(now['share'])} "
        f"{wording.with_ability(band, plan.scale)}: for them, "
        f"{wording.goes(measure, now, then, plan.scale)}."
    ]


def _longer_test(plan: Prescription) -> list[str]:
    if plan.longer is None:
        return []
    stop, (length, as_precise, _, fails) = plan.diagnoses[0].trial.asked.stop, plan.longer
    near = " near a cut score" * (plan.improvement.precision == "se_near_cut")
    se = f"a mean standard error{near}"
    fixed, now = stop.shortest == stop.max_items, stop.max_items or 0
    test = "a test" if fixed else "a maximum length"
    if as_precise:
        but = f", but it would bring a new fault: {wording.failing(fails)}" if fails else ""
        return [
            f"With no new items, {test} of {length} items in place of {now} "
            f"would have {se} at least as low{but}."
        ]
    # Information adds up over items, so the square of the SE falls with the length.
    before, after = plan.verification[plan.improvement.precision].iloc[:2]
    more = now * ((before / after) ** 2 - 1)
    equal = f"The gain in precision{near} equals that of about {more:.1f} more items in each test."
    most = ", the longest that can meet the design," if length < 2 * now else ""
    limit = (
        f"With the present pool, not even {test} of {length} items{most} would have so low {se}."
    )
    if length <= now:
        limit = "A longer test from the present pool cannot meet the design."
    return [equal, limit] if fixed else [limit]


def _verdict(plan: Prescription) -> list[str]:
    before, after = plan.diagnoses
    if not after.feasible or (before.sound and after.sound):
        return []
    close = ", though it would be close to a limit" if after.close else ""
    if after.sound:
        return [f"With the new items, the pool would be sound{plan.provided}{close}."]
    still = "not" if before.sound else "still not"
    return [
        f"With the new items, the pool would {still} be sound{close}: "
        f"{wording.failing(after.failed)}.",
        *_other_faults(plan),
    ]


def _other_faults(plan: Prescription) -> list[str]:
    if plan.goal != "accuracy" or plan.diagnoses[1].sound:
        return []
    return [
        "The search considered only decisions. For a plan that serves all abilities, audit the "
        "pool with no cut score, or with a target standard error."
    ]


def _beyond(plan: Prescription) -> list[str]:
    beyond = plan.order[plan.order["beyond_range"]]
    if beyond.empty:
        return []
    total, partly = plan.order["gain"].sum(), len(beyond) < len(plan.order)
    who = f"Of the new items, {beyond['count'].sum():,}" if partly else "Every new item"
    pool = plan.before.pool
    middle = pd.Series(pool.b).groupby(pool.areas).median()[beyond["content"].astype(str)]
    ways = sorted({"harder" if x else "easier" for x in beyond["b"].to_numpy() > middle.to_numpy()})
    text = (
        f"{who} would lie outside the range of the area's present items ({' or '.join(ways)} than "
        "all of them)"
    )
    if partly and total:
        text += f", and bring about {beyond['gain'].sum() / total:.0%} of the gain"
    return [f"{text}. Ask the writers whether such items can be written."]


def _first_part(plan: Prescription) -> list[str]:
    """What the top of the list brings, measure by measure."""
    # Counts of correct decisions are too noisy to be shared out, so the SE near the cuts stands in.
    names = [name.replace("accuracy", "se_near_cut") for name in _shown(plan)]
    curve = plan.gain[[name for name in names if name in plan.improvement.clear]]
    if len(curve) < 3 or curve.empty:
        return []
    part = (len(curve) - 1) // 2
    shares = (curve.iloc[part] - curve.iloc[0]) / (curve.iloc[-1] - curve.iloc[0])
    texts = [
        ("all" if x >= 1 else f"{max(x, 0):.0%}")
        + f" of the improvement in {wording.NAMES[str(name)]}"
        for name, x in shares.items()
    ]
    first = f"{curve.index[part]} items" if curve.index[part] > 1 else "item"
    return [f"The first {first} of the plan would bring {listed(texts)}."]
