"""Does the pool do its job for this design and these examinees, and where does it not?"""

from __future__ import annotations

from functools import cached_property
from typing import Any

import pandas as pd

from catlab._support.text import counted, first_few, listed
from catlab.audit import fixed_items, parameter_words, wording
from catlab.audit.checks import AT_LEAST, ERRING, checks
from catlab.audit.evidence import Evidence
from catlab.audit.parameter_error import ParameterEffect
from catlab.audit.standards import FLOOR, RELIABILITY, TOLERANCE, Standards, adapts, first_trial
from catlab.audit.trial import Trial
from catlab.calibration.plausible import checked_size
from catlab.design.design import Design
from catlab.design.optimum import OwnPeak
from catlab.items.pool import ItemPool
from catlab.items.reporting_scale import ReportingScale


def diagnose(
    pool: ItemPool,
    design: Design,
    theta: Any,
    *,
    cut: Any = None,
    scale: ReportingScale | None = None,
    calibration_size: int | None = None,
    floor: float = FLOOR,
    tolerance: float = TOLERANCE,
    reliability: float = RELIABILITY,
    examinees: int | None = None,
    separate_items: bool = False,
    seed: int | None = None,
) -> Diagnosis:
    """Simulate a design on a pool, and judge whether the pool is good enough for it.

    The pool is sound if it can meet the design's rules and passes every check. The checks are on
    reliability, weak spots, examinees under the IPUI threshold, tests that run out of items or miss
    the target standard error, and the coverage of 95% intervals. A weak spot is a range of ability
    at which a content area lacks suitable items.

    If the pool has standard errors, or you give `calibration_size`, the coverage and the
    reliability are also checked with the error in the item parameters, as lesson 26 explains.

    If the pool has a column that looks like passages, and the design has no `ItemSets`, the verdict
    is "Not known". For a `FixedForm` or a `Multistage`, the verdict is on the form or the panel.

    `floor`, `tolerance` and `reliability` are choices of policy, not standards of the field. If the
    pool cannot meet a rule of the design, such as its exposure cap, no error is raised. The test is
    simulated without that rule, and the findings say so. Lesson 19 teaches it.

    Parameters
    ----------
    pool : ItemPool
        The item pool.
    design : Design
        The adaptive test that the pool is used for.
    theta : distribution or list of float
        The population: a distribution such as `Normal(0, 1)`, or true abilities to draw from.
    cut : float or list of float, optional
        One cut score or several. By default, those of the design's stopping rule, if it has any.
    scale : ReportingScale, optional
        The scale on which scores are reported. With it, `theta`, `cut` and the results are on that
        scale. The pool, the design and the runs stay on θ.
    calibration_size : int, optional
        How many people answered each item in its calibration, as `sample_size` in
        `plausible_pool`. They are taken to be like this population.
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
        If you leave it out, a verdict close to a limit is simulated again with 20,000. A shadow
        test is too slow for that.
    separate_items : bool
        True states that the items can be given one by one, although the pool has a column that
        looks like their passage.
    seed : int, optional
        The same seed gives the same result. By default a new one is drawn.

    Returns
    -------
    Diagnosis
        The verdict, the findings in sentences, and the tables behind them.

    Examples
    --------
    >>> easy = cl.generate_pool(40, b=cl.Normal(-1.5, 0.5), D=1.7, seed=1)
    >>> design = cl.Design(stop=cl.Stop(max_items=10))
    >>> diagnosis = cl.diagnose(easy, design, cl.Normal(0, 1), examinees=500, seed=1)
    >>> diagnosis.sound
    False
    >>> diagnosis.weak_spots["needs"][0]
    'harder'
    """
    settings = cut, scale, floor, tolerance, reliability, examinees, separate_items
    if calibration_size is not None:
        calibration_size = checked_size("calibration_size", calibration_size)
    found = Diagnosis(*first_trial(pool, design, theta, *settings, seed), calibration_size)
    can_grow = examinees is None and not found.cuts and design.content_rule.effort == 1
    if can_grow and found.close:  # with cuts, it is large already
        larger = first_trial(pool, design, theta, *settings, found.seed, more=True)
        return Diagnosis(*larger, calibration_size)
    return found


class Diagnosis(Evidence, wording.Findings):
    """The verdict on a pool, and the tables behind it.

    `diagnose` makes it; you do not need to call this class yourself. Printing it shows its
    findings. Abilities and standard errors in the tables are on the reporting scale, if one was
    given. Those in `run` are on θ. Lesson 19 teaches it.

    Parameters
    ----------
    trial : Trial
        The simulation, with the design that was asked for and the design that could be run.
    standards : Standards
        The limits, cut scores and reporting scale by which it is judged.
    calibration_size : int, optional
        As in `diagnose`.
    as_exact : bool
        Whether to leave out parameter error, as the trials of a plan or a retirement do.

    Attributes
    ----------
    sound : bool
        Whether the pool is feasible and passes every check.
    feasible : bool
        Whether the pool can meet the design's blueprint, length and exposure cap.
    close : bool
        Whether another simulation of this size might give the other verdict.
    checks : pandas.DataFrame
        For each check: its `value`, Monte Carlo error (`mc_error`) and `limit`, whether it is
        `met`, and whether it is `close` (within 2.5 errors of the limit).
    supply : pandas.DataFrame
        For each area: its `items`, the number that a test takes (`per_test`), the number `needed`
        (per_test divided by the exposure cap), and how many it is `short_by`.
    weak_spots : pandas.DataFrame
        For each weak spot, the largest first: its `area`, which items it `needs`, the abilities
        from `low` to `high`, and the `share` of examinees affected.
    measures : pandas.DataFrame
        `run.summary()`, with further rows such as `under_floor` and `ran_out`.
    parameter_error : pandas.DataFrame or None
        The reported `se`, the actual error `rmse`, `coverage`, reliability and any `accuracy`, in
        the rows "with parameters taken as exact" and "with parameter error". It is None if nothing
        is known about that error. Every other table but `checks` takes the parameters as exact.
    by_ability, by_band : pandas.DataFrame
        IPUI, the standard error and more, in narrow and in wide bands of true ability.
    by_area, by_position, by_area_and_ability : pandas.DataFrame
        IPUI and more, for each content area, each position in the test, and each area at each
        ability.
    by_cut, confusion : pandas.DataFrame
        Accuracy and consistency at each cut score, and the shares of examinees by true and reported
        level. Both are empty without cut scores.
    items : pandas.DataFrame
        Each item's `exposure` and `status`: "overexposed", "never used" or "in use".
    exposure_by_ability : pandas.DataFrame
        For each band of ability, the highest exposure and the number of overexposed items.
    sets : pandas.DataFrame or None
        Each item set, such as a passage: its `items`, its `exposure`, and the mean number of its
        items in a test that has it (`per_test`). It is None if there are no sets.
    run : Run
        The simulation. For a panel, see `run.paths` and `run.modules`.

    Examples
    --------
    >>> pool = cl.generate_pool(60, b=cl.Normal(0, 1), D=1.7, seed=1)
    >>> design = cl.Design(stop=cl.Stop(max_items=10))
    >>> diagnosis = cl.diagnose(pool, design, cl.Normal(0, 1), examinees=300, seed=1)
    >>> diagnosis.feasible
    True
    >>> diagnosis.supply[["items", "needed", "short_by"]].to_numpy().tolist()
    [[60, 10, 0]]
    """

    def __init__(
        self,
        trial: Trial,
        standards: Standards,
        calibration_size: int | None = None,
        *,
        as_exact: bool = False,
    ) -> None:
        super().__init__(trial, standards)
        known = calibration_size is not None or self.run.pool.standard_errors is not None
        self.effect = ParameterEffect(self, calibration_size) if known and not as_exact else None

    def of(self, trial: Trial) -> Diagnosis:
        """The diagnosis of another `trial` by the same standards, with its parameters as exact."""
        return Diagnosis(trial, self.standards, as_exact=True)

    @property
    def parameter_error(self) -> pd.DataFrame | None:
        """The precision with exact parameters and with their error, if that is known."""
        return None if self.effect is None else self.effect.table

    @cached_property
    def checks(self) -> pd.DataFrame:
        """What the verdict rests on: each check's `value`, `limit`, and whether it is `met`."""
        return checks(self, self.effect)

    @property
    def failed(self) -> list[str]:
        """The names of the checks that are not met."""
        return self.checks.index[~self.checks["met"]].tolist()

    @property
    def sound(self) -> bool:
        """Whether the pool does its job."""
        return self.feasible and not self.failed

    @property
    def close(self) -> bool:
        """Whether another simulation of this size might give the other verdict."""
        close = self.checks["close"]
        return self.feasible and bool(close[self.failed].all() if self.failed else close.any())

    def verdict(self) -> str:
        """Whether the pool does its job. It begins with Yes, No, Not fully or Not known."""
        if not self.feasible:
            return "No. The pool cannot run this test as it is designed."
        if self.set_use and self.ignores_sets:
            return f"Not known. {self.set_use.doubt()}"
        doubt = " The result is close to a limit, so another simulation might differ."
        doubt = doubt if self.close else ""
        if self.sound:
            if self.effect and self.effect.matters:
                doubt = (
                    " But it reports standard errors that are too small: with the error in its "
                    f"item parameters, {parameter_words.coverage(self.effect)}.{doubt}"
                )
            job = "this test and these examinees" if self.subject == "pool" else "these examinees"
            return f"Yes. The {self.subject} is sound: it does its job for {job}.{doubt}"
        value, failed = self.checks["value"], self._causes
        if "coverage" in failed:  # the other checks rest on the estimates
            failed = ["coverage"]
        elif {"weak_spot", "badly_served"} & set(failed):
            failed = [name for name in failed if name != "under_floor"]
        widest = value[["weak_spot", "badly_served"]].max()
        who = "most" if value["badly_served"] > 0.5 else "many" if widest > 0.2 else "some"
        buts = wording.failing(failed).replace("some examinees", f"{who} examinees")
        grave = any(name in AT_LEAST or value[name] > 0.2 for name in failed)
        runs = (
            "pool can run this test" if self.subject == "pool" else f"{self.subject} can be given"
        )
        return f"{'No' if grave else 'Not fully'}. The {runs}, but {buts}.{doubt}"

    def faults(self) -> list[str]:
        """A sentence or two for each fault of the pool, the most serious first."""
        value, failed, spots = self.measures["value"], self._causes, self.weak_spots
        faults = wording.shortages(self.supply, self.cap) if not self.feasible else []
        if not self.feasible and not faults:
            faults.append(self.trial.refusal)
        if self.set_use and self.ignores_sets:
            faults.append(f"{self.set_use.drawn_on()} Every figure here is for such tests.")
        if "coverage" in failed:
            held, bias = wording.percent(value["coverage"]), self.scale.text(value["bias"], 2)
            faults.append(
                f"{self._if_exact} 95% intervals hold the true ability only {held} of the time, "
                f"and scores are off by {bias} on average. Check the estimator's prior and bounds: "
                "IPUI judges items at these estimates, and may flatter the pool."
            )
        faults += [self._erring(name) for name in failed if name.endswith(ERRING)]
        if "ran_out" in failed:
            faults.append(
                f"{wording.percent(value['ran_out'])} of tests end early, as no item is left."
            )
        faults += [self._spot(spot) for spot in spots[spots["share"] > self.tolerance].itertuples()]
        if "badly_served" in failed and "weak_spot" not in failed:
            faults.append(
                f"There is no single weak spot, but {wording.percent(self.badly_served)} of "
                "examinees would be better served by well-targeted items of the usual quality."
            )
        if "missed_se" in failed:
            faults.append(self._missed_se())
        for name in (name for name in failed if name == self.reliability[0]):
            where = " near the cut score" if name.endswith("cut") else ""
            faults.append(
                f"{self._if_exact} reliability{where} is {wording.signed(self.reliability[1], 2)}, "
                f"and at least {self.standards.reliability:g} is required. "
                "A longer test, or items of higher discrimination, would raise it."
            )
        if "under_floor" in failed and not {"weak_spot", "badly_served"} & set(failed):
            faults.append(
                f"{wording.percent(value['under_floor'])} of examinees are under the IPUI "
                f"threshold. {self._why_under()}"
            )
        return faults

    def minor_gaps(self) -> list[str]:
        """A sentence on the largest weak spot that affects 1% or more, but is no fault."""
        lesser = self.weak_spots[self.weak_spots["share"].between(0.01, self.tolerance)]
        return [f"A minor gap: t{self._spot(spot)[1:]}" for spot in lesser[:1].itertuples()]

    def cautions(self) -> list[str]:
        """Sentences on what is useful to know but is no fault, such as overexposed items."""
        value, status = self.measures["value"], self.items["status"].value_counts()
        notes = []
        if "overexposed" in status:
            seen = counted(status["overexposed"], "item is", "items are")
            limit, most = map(wording.percent, (self.overexposed_above, value["exposure_max"]))
            notes.append(
                f"{seen} seen by more than {limit} of examinees, and the most used by {most}. "
                "That matters if the items must stay secret."
            )
        notes += [*fixed_items.cautions(self.run), *self.exposure_in_bands(), *self.set_findings()]
        untested = self.by_area.index[self.by_area["per_test"] == 0].tolist()
        if untested:
            notes.append(f"No test has an item from these areas: {first_few(untested)}.")
        if (rule := self.trial.asked.content_rule).counted - {"content"}:
            sets = ", or the limits on sets," * (rule.set_attribute is not None)
            notes.append(
                "Weak spots are traced to content areas only. A row of the blueprint that counts "
                f"something else{sets} may be the true cause."
            )
        doubtful = value["coverage"] < 0.93 - 2 * self.measures["mc_error"]["coverage"]
        if doubtful and "coverage" not in self.failed:
            notes.append(
                f"{self._if_exact} 95% intervals hold the true ability "
                f"{wording.percent(value['coverage'])} of the time, so the reported standard "
                "errors mislead."
            )
        return notes

    def exposure_in_bands(self) -> list[str]:
        """Sentences on a band of ability in which the overall exposure cap does not hold."""
        worst = self.exposure_by_ability.sort_values(["over_80", "over_cap"]).tail(1)
        banded = getattr(self.run.design.exposure, "bands", None)
        if self.run.design.exposure_cap == 1 or banded or not worst["over_cap"].item():
            return []
        mostly = worst["over_80"].item()
        count, share = (mostly, 0.8) if mostly else (worst["over_cap"].item(), self.cap)
        return [
            "The cap is for all examinees together. Among those "
            f"{wording.with_ability(worst.index[0], self.scale)}, "
            f"{counted(count, 'item is', 'items are')} seen by more than "
            f"{wording.percent(share)}. A cap can also be set for each band of ability. That "
            "costs precision, so audit the pool again with it."
        ]

    def set_findings(self) -> list[str]:
        """Sentences on the use of item sets, such as passages, if there are any."""
        return self.set_use.findings() if self.set_use else []

    def remedies(self) -> dict[str, str]:
        """How to get a verdict, if the test ignores item sets: for "python", "command", "page"."""
        return self.set_use.remedies() if self.set_use and self.ignores_sets else {}

    def require_verdict(self) -> None:
        """Refuse to go on if the test ignores the pool's item sets."""
        if self.set_use and self.ignores_sets:
            said = self.set_use.doubt(), self.set_use.drawn_on(), self.remedies()["python"]
            raise ValueError(" ".join(said))

    def feasibility(self) -> str:
        """Whether every rule of the design could be simulated, and if not, why not."""
        if self.feasible:
            return "Yes. Every rule of the design was in force in the simulation."
        return f"No. {self.trial.refusal} It was simulated {self.concessions}."

    def overview(self) -> str:
        """The test length, the precision, any decisions and the IPUI, in a few sentences."""
        caveat = [wording.AS_EXACT] if self.effect else []
        targeting = [self._targeting(), *fixed_items.how_judged(self.run.design)]
        return " ".join([self._precision(), *self._decisions(), *targeting, *caveat])

    def parameter_findings(self) -> list[str]:
        """Sentences on what the error in the item parameters does, if that error is known."""
        return parameter_words.findings(self, self.effect) if self.effect else []

    def findings(self) -> list[str]:
        """The verdict, the faults, any minor gap, the figures and the cautions, as a list."""
        flaws = [*self.faults(), *self.minor_gaps()]
        flaws += [self.remedies()["python"]] if self.ignores_sets else []
        erring = [" ".join(self.parameter_findings())] if self.effect else []
        return [self.verdict(), *flaws, self.overview(), *erring, *self.cautions()]

    @property
    def _causes(self) -> list[str]:
        """The failed checks. Parameter error is not blamed for what fails without it too."""
        failed = self.failed
        return [x for x in failed if not (x.endswith(ERRING) and x.removesuffix(ERRING) in failed)]

    @property
    def _if_exact(self) -> str:
        return "Even with the parameters taken as exact, the" if self.effect else "The"

    def _erring(self, check: str) -> str:
        value, limit = self.checks["value"][check], self.checks["limit"][check]
        if self.effect and check.startswith("coverage"):
            fault = f"{parameter_words.coverage(self.effect)}, and at least {limit:.0%} is required"
        else:
            where = " near the cut score" * ("near_cut" in check)
            fault = (
                f"the reliability{where} is {wording.signed(value, 3)}, and at least {limit:g} is "
                "required"
            )
        return f"With the error in the item parameters, {fault}."

    def _precision(self) -> str:
        value, ceded = self.measures["value"], self.concessions
        text = (
            f"{f'Simulated {ceded}, tests' if ceded else 'Tests'} average "
            f"{round(value['length'], 1):g} item{'' if value['length'] == 1 else 's'}, "
            f"with a standard error of {self.scale.text(value['se'], 3)}"
        )
        if value["reliability"] > 0 and value["fidelity"] > 0:
            text += f" and a reliability of {value['reliability']:.2f}"
        if self.standards.se is not None:
            target = self.scale.text(self.scale.sd * self.standards.se)
            text += f"; {wording.percent(value['missed_se'])} of them miss the target of {target}"
        return f"{text}."

    def _decisions(self) -> list[str]:
        if not self.cuts:
            return []
        right, same = (f"{self.measures['value'][x]:.1%}" for x in ("accuracy", "consistency"))
        cuts = [self.scale.text(cut) for cut in self.cuts]
        if len(cuts) == 1:
            return [
                f"At the cut score of {cuts[0]}, {right} of decisions are correct, and {same} of "
                "examinees would get the same decision at a second sitting."
            ]
        each = [f"{x:.1%} at {cut}" for x, cut in zip(self.by_cut["accuracy"], cuts, strict=True)]
        return [
            f"The share of correct decisions at each cut score is {listed(each)}. In all, {right} "
            f"of examinees are placed at the correct level, and {same} would get the same level at "
            "a second sitting."
        ]

    def _targeting(self) -> str:
        value, optimum = self.measures["value"], self.run.design.optimum
        under = (
            f"{wording.percent(value['under_floor'])} of examinees are under the IPUI threshold of "
            f"{self.floor:g}"
        )
        if self.standards.by_target:
            place = self.standards.fixed_target
            aim = "does not always target that estimate"
            if place is not None:
                aim = f"targets {self.scale.text(self.scale.score(place), 1)} for everyone"
            return (
                f"The IPUI is {value['ipui']:.3f}. It judges items at each examinee's estimate, "
                f"but the selection rule {aim}. "
                f"With items also judged at the rule's target, {under}."
            )
        perfect = (
            "a perfectly targeted item" if optimum == OwnPeak() else f"a perfect item ({optimum})"
        )
        text = f"The IPUI is {value['ipui']:.3f}, where 1 is {perfect} at every step; {under}."
        excused = value["under_floor"] > max(self.tolerance, 2 * self.badly_served)
        if excused and "under_floor" not in self.failed:
            return f"{text} {self._why_under()}"
        return text

    def _why_under(self) -> str:
        if fixed := fixed_items.why_under(self.run):
            return fixed
        if not adapts(self.run):
            return "The cause is the selection rule, which does not target its items."
        if self.run.design.optimum != OwnPeak():
            return (
                "For most of them the cause is not a lack of items: the design's standard for a "
                "perfect item asks for more than targeting, or for another target."
            )
        return (
            "For most of them the cause is not a lack of items: they got highly discriminating "
            "items, which told more than well-targeted items of the usual quality would have."
        )

    def _missed_se(self) -> str:
        bands = self.by_band["missed_se"]
        text = (
            f"{wording.percent(self.measures['value']['missed_se'])} of tests miss the target "
            "standard error"
        )
        if len(bands) > 1 and bands.min() < 0.9:
            who = wording.with_ability(str(bands.idxmax()), self.scale)
            text += f", and {wording.percent(bands.max())} among examinees {who}"
        return f"{text}."

    def _spot(self, spot: Any) -> str:
        ratings = bool((self.run.pool.model.top > 1).all())
        in_sets = self.run.design.content_rule.set_attribute is not None
        return wording.weak_spot(spot, ratings, self.scale, self.subject, in_sets)
