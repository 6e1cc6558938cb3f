"""A whole audit of one pool: diagnosis, prescription and retirement, each run on first use."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from catlab._support import validate
from catlab._support.settings import checked, setting
from catlab._support.text import counted, listed
from catlab.audit import parameter_words, wording
from catlab.audit.advice import Prescription
from catlab.audit.checks import ERRING
from catlab.audit.design_words import Words, in_words
from catlab.audit.diagnosis import Diagnosis, diagnose
from catlab.audit.parameter_error import WITH_ERROR
from catlab.audit.prescription import MOST_NEW_ITEMS, Brief, plan_for
from catlab.audit.replay import Replay
from catlab.audit.retirement import AT_ONE_ABILITY, LOSS, Retirement, spare_items
from catlab.audit.scope import why_no_plan, why_no_retirement
from catlab.audit.standards import CLEAR, FLOOR, RELIABILITY, TOLERANCE
from catlab.calibration.plausible import checked_size
from catlab.design.design import Design
from catlab.engine.sample_sizes import usual_size
from catlab.io.reading import Reading
from catlab.items.population import as_population
from catlab.items.reporting_scale import ReportingScale

NEW_ITEMS = 20
_HEADROOM = 1.5  # at the bare minimum every item is given equally often, and the test cannot adapt
_FAULTS_IN_SUMMARY = 4
_ERRING = ["rmse", "coverage"]
_GOALS = {"ipui": "a higher IPUI", "se": "a lower standard error", "accuracy": "correct decisions"}


@checked
class Audit:
    """The settings are those of `diagnose`, `prescribe` and `retire`.

    Those check them again; but by then a report has been running for a while.
    """

    reading: Reading
    design: Design
    theta: Any
    new_items: int | None = setting(
        validate.count, default=None, name="The number of new items", least=0, most=MOST_NEW_ITEMS
    )
    target_ipui: float | None = None
    target_se: float | None = None
    miss: float | None = None
    loss: float = setting(validate.share, default=LOSS)
    floor: float = setting(validate.share, default=FLOOR)
    tolerance: float = setting(validate.share, default=TOLERANCE)
    reliability: float = setting(validate.share, default=RELIABILITY)
    cut: Any = setting(lambda _, cuts: validate.cuts(cuts), default=None)
    scale: ReportingScale | None = None
    #: Recorded answers, on which the design is also replayed.
    responses: pd.DataFrame | None = None
    calibration_size: int | None = setting(
        checked_size, default=None, name="The size of the calibration"
    )
    examinees: int | None = None
    separate_items: bool = False
    seed: int = 1

    @cached_property
    def diagnosis(self) -> Diagnosis:
        names = ["design", "theta", "floor", "tolerance", "reliability", "cut", "scale", "seed"]
        names += ["separate_items", "calibration_size", "examinees"]
        return diagnose(self.reading.pool, **{name: getattr(self, name) for name in names})

    @cached_property
    def _as_exact(self) -> Diagnosis:
        """The same trial without parameter error: where the plan and the retirement begin."""
        found = self.diagnosis
        return found.of(found.trial) if found.effect else found

    @cached_property
    def no_plan(self) -> str:
        """Why there is no item-writing plan, or ""."""
        asked = (self.new_items, self.target_ipui, self.target_se) != (None, None, None)
        refusal = why_no_plan(self.reading.pool, self.design)
        return refusal or self._left_out("item-writing plan", asked)

    @cached_property
    def no_retirement(self) -> str:
        """Why there is no list of spare items, or ""."""
        refusal = why_no_retirement(self.reading.pool, self.design)
        return refusal or self._left_out("list of spare items", asked=False)

    def _left_out(self, advice: str, asked: bool) -> str:
        if self.diagnosis.ignores_sets:
            return (
                f"No {advice} was made: it would be for a test that takes no account of the "
                "item sets."
            )
        if asked or self.examinees or not usual_size(self.reading.pool, self.design):
            return ""
        return (
            f"No {advice} was made: it takes some twenty simulations, and under this blueprint "
            "each is slow. To get one, state how many examinees to simulate, such as "
            "--examinees 200."
        )

    @cached_property
    def prescription(self) -> Prescription | None:
        if self.no_plan:
            return None
        items = self.new_items
        if (items, self.target_ipui, self.target_se) == (None, None, None):
            short = self.diagnosis.supply.query("short_by > 0")
            roomy = np.ceil(_HEADROOM * short["needed"]) - short["items"]
            items = min(max(NEW_ITEMS, int(roomy.sum())), MOST_NEW_ITEMS)
        brief = Brief.of(self.design, items, self.target_ipui, self.target_se, self.miss)
        plan = plan_for(self._as_exact, brief)
        return replace(plan, estimated=self.diagnosis.effect is not None)

    @cached_property
    def retirement(self) -> Retirement | None:
        if self.no_retirement:
            return None
        spare = spare_items(self._as_exact, self.loss)
        return replace(spare, estimated=self.diagnosis.effect is not None)

    @cached_property
    def replay(self) -> Replay | None:
        return None if self.responses is None else Replay(self.diagnosis, self.responses)

    def summary(self) -> dict[str, list[str]]:
        """Half a page for a board: the verdict, then sentences under their headings."""
        found, faults = self.diagnosis, self.diagnosis.faults()
        if len(faults) > _FAULTS_IN_SUMMARY + 1:
            more = len(faults) - _FAULTS_IN_SUMMARY
            # Many short areas must not hide the weak spots.
            del faults[2 : min((found.supply["short_by"] > 0).sum(), 2 + more)]
            faults[_FAULTS_IN_SUMMARY:] = [f"{more} more faults are shown in the evidence."]
        # Where a few items do all the work most of any pool is idle: no reason to retire it.
        controlled = self.design.exposure and "overexposed" not in set(found.items["status"])
        spare = self.retirement if controlled and found.sound else None
        sections = {
            "How to get a verdict.": list(found.remedies().values()),
            "What the verdict means.": found.only_targeting(),
            "How well it measures.": [found.overview()],
            "Error in the item parameters.": found.parameter_findings(),
            "On real answers.": self.replay.findings() if self.replay else [],
            "Item exposure.": found.exposure_in_bands(),
            "Item sets.": found.set_findings(),
            "New items.": self.prescription.headlines() if self.prescription else [self.no_plan],
            "What it can spare.": spare.findings() if spare else [],
        }
        return {found.verdict(): faults or found.minor_gaps()} | {
            title: sentences for title, sentences in sections.items() if sentences
        }

    def setting(self) -> str:
        """What was simulated, in a sentence."""
        run, scale, stop = self.diagnosis.run, self.diagnosis.scale, self.design.stop
        kind, lengths = self.diagnosis.subject, run.examinees["length"].unique()
        test = {"pool": "an adaptive test", "form": "a fixed form", "panel": "a multistage test"}
        fixed = stop.shortest == stop.max_items if kind == "pool" else len(lengths) == 1
        length = stop.shortest if kind == "pool" else lengths[0]
        mean, sd = scale.score(run.examinees["theta"]).agg(["mean", "std"])
        rule = run.design.content_rule
        only_sets = rule.counted == {rule.set_attribute}
        rules = ["a blueprint of content"] * (run.design.content is not None and not only_sets)
        rules += ["items given in sets"] * (rule.set_attribute is not None)
        if (cap := run.design.exposure_cap) < 1:
            rules.append(f"no item seen by more than {wording.percent(cap)} of them")
        return (
            f"We gave {len(run):,} simulated examinees "
            f"({'ability' if scale.is_theta else scale.name}: "
            f"mean {scale.text(mean, 1)}, SD {scale.text(sd, 1)}) {test[kind]} of "
            + (counted(length) if fixed else "varying length")
            + f" from this pool of {len(run.pool):,}"
            + f", with {listed(rules) or 'no rule on content'}" * (kind == "pool")
            + "."
        )

    def settings(self) -> dict[str, str]:
        """All that is needed, with the bank, to repeat the audit."""
        found, plan, scale = self.diagnosis, self.prescription, self.diagnosis.scale
        formula = f"{scale.name} = {scale.text(scale.mean)} + {scale.text(scale.sd)} × θ"
        entries = in_words(self.design, self.reading.pool, scale) | {
            "Reporting scale": "" if scale.is_theta else formula,
            "Population": Words(ReportingScale()).of(as_population(self.theta)),
            "Cut scores": listed([scale.text(cut) for cut in found.cuts]),
            "Simulated examinees": f"{len(found.run):,}, from the random seed {self.seed}",
            "Parameter error is from": (
                parameter_words.source(found, found.effect) if found.effect else ""
            ),
            "IPUI threshold": f"{self.floor:g}",
            "A fault counts": (
                f"when it affects more than {wording.percent(self.tolerance)} of examinees"
            ),
            "Least reliability": f"{self.reliability:g}",
            "The items are stated to be": "separate, not in sets" * self.separate_items,
        }
        if plan:
            size = "" if plan.asked_for is None else f", with up to {counted(plan.asked_for)}"
            entries["The plan's goal"] = f"{plan.target or _GOALS[plan.goal]}{size}"
            entries["Writers miss a difficulty b by"] = f"an SD of {plan.miss:g}"
        if not self.no_retirement:
            entries["Retiring items may cost"] = (
                f"{wording.percent(self.loss)} overall, and "
                f"{wording.percent(AT_ONE_ABILITY * self.loss)} at any one ability"
            )
        return {name: text for name, text in entries.items() if text}

    def tables(self) -> dict[str, pd.DataFrame]:
        found, more = self.diagnosis, self._advice_tables()
        if found.sets is not None:
            more["sets"] = found.sets
        if found.subject == "panel":
            more |= {"paths": found.paths, "modules": found.run.modules}
        if found.cuts:
            more |= {"by_cut": found.by_cut, "confusion": found.confusion.reset_index()}
        if found.parameter_error is not None:
            more["parameter_error"] = found.parameter_error.rename_axis("test").reset_index()
        if self.replay:
            more["real_answers"] = self.replay.agreement.to_frame().T
        return more | {
            "checks": found.checks.reset_index(),
            "by_band": found.by_band.reset_index(),
            "exposure_by_ability": found.exposure_by_ability.reset_index(),
            "measures": found.measures.rename_axis(columns=None).reset_index(),
            "supply": found.supply.reset_index(),
            "weak_spots": found.weak_spots,
            "by_ability": found.by_ability.reset_index(),
            "by_area": found.by_area.reset_index(),
            "by_area_and_ability": found.by_area_and_ability,
            "by_position": found.by_position.reset_index(),
            "items": found.items,
        }

    def _advice_tables(self) -> dict[str, pd.DataFrame]:
        tables, checks = dict[str, pd.DataFrame](), {}
        if ordered := self.prescription:
            checks["order"] = ordered.verification
            tables |= {
                "order": ordered.order,
                "gain": ordered.gain.reset_index(),
                "gain_by_ability": ordered.by_ability.reset_index(),
                "typical_items": ordered.typical.reset_index(),
            }
        if spare := self.retirement:
            checks["retirement"] = spare.verification
            tables |= {"spare_items": spare.items, "retirement_by_ability": spare.by_ability}
        if checks:
            tables["verification"] = pd.concat(checks, names=["of", "pool"]).reset_index()
        return tables


def side_by_side(audits: Mapping[str, Audit]) -> pd.DataFrame:
    """A row per pool, with how many of its items are `new` or `gone` since the row before."""
    rows, earlier = {}, set[Any]()
    for name, audit in audits.items():
        found = audit.diagnosis
        ids = set(found.run.pool.ids) if audit.reading.has_ids else set()
        rows[name] = {
            "verdict": _in_brief(found),
            "items": len(found.run.pool),
            "new": len(ids - earlier) if ids & earlier else None,
            "gone": len(earlier - ids) if ids & earlier else None,
            **_outcome(found),
        }
        if found.parameter_error is not None:
            rows[name] |= dict(found.parameter_error.xs(WITH_ERROR)[_ERRING].add_suffix(ERRING))
        earlier = ids
    table = pd.DataFrame.from_dict(rows, orient="index").rename_axis("bank")
    return table.astype({"new": "Int64", "gone": "Int64"}).dropna(axis=1, how="all")


def comparison(audits: Mapping[str, Audit]) -> list[str]:
    """How each pool differs from the one before. They met the same examinees."""
    sentences = []
    for earlier, later in pairwise(audits):
        first, second = audits[earlier].diagnosis, audits[later].diagnosis
        if first.concessions != second.concessions:
            sentences.append(
                f"{earlier} and {later} cannot be compared: they could not be simulated under the "
                "same rules, since the design asks more than one of them can give."
            )
            continue
        # A close call is simulated on more examinees, of whom the first are the same.
        gaps = second.run.examinees["se"].sub(first.run.examinees["se"]).agg(["mean", "sem"])
        least = max(CLEAR * gaps["sem"], 0.004 * first.run.examinees["se"].mean())
        way = "more" if gaps["mean"] < 0 else "less"
        precision = way if abs(gaps["mean"]) > least else "about as"
        change = wording.change(_outcome(first), _outcome(second), first.scale)
        # A bank with worse estimates reports a smaller SE, so that alone must not decide.
        exact = " if the parameters are taken as exact" if first.effect or second.effect else ""
        sentences.append(
            f"From {earlier} to {later}, {change}: scores are {precision} precise{exact}."
        )
        if exact:
            actual = (_actual(earlier, first), _actual(later, second))
            sentences.append(f"With parameter error, the actual error is {' and '.join(actual)}.")
    return sentences


def _in_brief(found: Diagnosis) -> str:
    if not found.feasible:
        return "cannot run"
    return "not known" if found.ignores_sets else "sound" if found.sound else "has faults"


def _actual(name: str, found: Diagnosis) -> str:
    if found.parameter_error is None:
        return f"unknown for {name}"
    return f"{found.scale.text(found.parameter_error['rmse'][WITH_ERROR], 3)} for {name}"


def _outcome(found: Diagnosis) -> pd.Series:
    return found.scale.table(found.standards.outcome(found.run))
