"""The parts of an audit as HTML, for its report."""

from collections.abc import Iterator, Mapping
from pathlib import Path

import altair as alt
import numpy as np
import pandas as pd
from bs4 import BeautifulSoup
from IPython.display import display

from catlab._support.pages import paragraphs, render
from catlab.audit import parameter_words, wording
from catlab.audit.advice import Prescription
from catlab.audit.checks import AT_LEAST, ERRING
from catlab.audit.diagnosis import Diagnosis
from catlab.audit.fixed_items import free_steps
from catlab.audit.full_audit import Audit
from catlab.audit.parameter_error import EXACT, WITH_ERROR
from catlab.audit.replay import Replay
from catlab.audit.typical import PLAN_COLUMNS
from catlab.charts.picture import Picture
from catlab.items.pool import label_text
from catlab.items.reporting_scale import ReportingScale

_HEADINGS = {
    "ipui": "IPUI", "se": "standard error", "rmse": "actual error (RMSE)", "theta": "ability",
    "exposure_max": "highest exposure", "low": "from", "high": "to", "share": "share of examinees",
    "mc_error": "Monte Carlo error", "under_floor": "under the IPUI threshold",
    "missed_se": "miss the target", "se_near_cut": "standard error near a cut",
    "accuracy": "correct decisions", "cut": "cut score", "at_or_above": "truly at or above it",
    "pass_wrong": "wrongly above", "fail_wrong": "wrongly below", "written": "new items",
    "consistency": "same at a second sitting", "over_cap": "overexposed items",
    "over_80": "items seen by over 80%", "examples": "nearest existing items",
    "content": "area", "count": "items", "b_as_score": "b on the reporting scale",
    "coverage": "95% intervals that hold the true ability",
    "rmse_with_error": "actual error with parameter error",
    "coverage_with_error": "coverage with parameter error",
}  # fmt: skip
_MEASURES = {
    "ipui": "Mean IPUI",
    "under_floor": "Examinees under the IPUI threshold",
    "se": "Mean standard error",
    "length": "Mean test length",
    "missed_se": "Tests that miss the target standard error",
    "reliability": "Reliability",
    "reliability_near_cut": "Reliability near the cut score",
    "bias": "Bias: the mean of score minus true ability",
    "coverage": "95% intervals that hold the true ability",
    "at_bound": (
        "Scores on the estimator's bound (only reliability leaves out their standard errors)"
    ),
    "accuracy": "Examinees placed at the correct level",
    "consistency": "Examinees placed at the same level in two sittings",
    "exposure_max": "Examinees who see the most used item",
    "overlap": "Test overlap: items that two examinees have in common",
    "share_unused": "Items never given",
}
_CHECKS = _MEASURES | {
    "ran_out": "Tests that run out of items",
    "weak_spot": "Examinees affected by the largest weak spot",
    "badly_served": "Examinees served badly over the whole test",
    "ignores_sets": "Tests that take no account of the item sets",
}
_REPLAY = {
    "examinees": "People",
    "answered": "Items that each answered, on average",
    "mean": "Mean of their full-bank scores",
    "sd": "SD of their full-bank scores",
    "length": "Mean length of the replayed test",
    "correlation": "Correlation of the two scores",
    "mean_difference": "Mean difference, replayed minus full bank",
    "rms_difference": "Root mean squared difference",
    "same_level": "Placed at the same level by both",
    "ran_out": "Replays that ran out of recorded answers",
}
_ON_THE_SCALE = {
    "se": 3, "se_near_cut": 3, "rmse": 3, "bias": 3, "low": 1, "high": 1, "theta": 1, "mean": 2,
    "sd": 2, "mean_difference": 2, "rms_difference": 2, "b_as_score": 2, "estimate": 2,
}  # fmt: skip
_DIGITS = {
    "ipui": 3, "reliability": 3, "reliability_near_cut": 3, "correlation": 3, "length": 1,
    "per_test": 1, "a": 2, "b": 2, "c": 2, "examinees": 0, "answered": 0,
}  # fmt: skip
_THETA = ReportingScale()
_SUMMARY = """<div class="catlab-summary"><p>Does the {{ subject }} do its job?</p>
<p style="font-size:1.2em"><b>{{ verdict }}</b></p>
{% if faults %}<ul>{% for fault in faults %}<li>{{ fault }}</li>{% endfor %}</ul>{% endif %}
{% for title, sentences in parts %}<p><b>{{ title }}</b> {{ sentences|join(" ") }}</p>{% endfor %}
<p style="color:#555">{{ setting }}</p></div>"""


def show(*parts: object) -> None:
    """Display each part in the notebook. Text is taken for HTML, and also stored as plain words."""
    for part in parts:
        if isinstance(part, str):
            words = BeautifulSoup(part, "html.parser").get_text(" ", strip=True)
            display({"text/html": part, "text/plain": words}, raw=True)
        elif isinstance(part, alt.TopLevelMixin):  # to validate it would take as long as to draw it
            display(Picture(part.to_dict(validate=False)).bundle(), raw=True)
        else:
            display(part)


def heading(title: str) -> str:
    return render("<h3>{{ title }}</h3>", title=title)


def each_bank(audits: Mapping[str, Audit], always_named: bool = False) -> Iterator[Audit]:
    """Each audit, after showing its bank's name if there are several."""
    for name, audit in audits.items():
        if always_named or len(audits) > 1:
            show(heading(name))
        yield audit


def summary(audit: Audit) -> str:
    (verdict, faults), *parts = audit.summary().items()
    about = {"setting": audit.setting(), "subject": audit.diagnosis.subject}
    return render(_SUMMARY, verdict=verdict, faults=faults, parts=parts, **about)


def figure(name: str, value: float, scale: ReportingScale) -> str:
    """Whatever has no unit of its own is a share."""
    if pd.isna(value):
        return ""
    name = name.removesuffix(ERRING)
    if name == "cut":
        return scale.text(value)
    if name in _ON_THE_SCALE:
        return scale.text(value, _ON_THE_SCALE[name])
    return wording.signed(value, _DIGITS[name]) if name in _DIGITS else f"{value:.1%}"


def _error(name: str, error: float, scale: ReportingScale) -> str:
    """Like its measure, but never rounded away to 0."""
    text = figure(name, error, scale)
    if not error > 1e-9 or text.strip("0.%"):
        return text
    factor, unit = (100, "%") if text.endswith("%") else (1, "")
    return np.format_float_positional(error * factor, 1, fractional=False) + unit


def _with_error(name: str, value: float, error: float, scale: ReportingScale) -> str:
    text = figure(name, value, scale)
    return f"{text} ± {_error(name, error, scale)}" if error > 1e-9 else text


def table(frame: pd.DataFrame, scale: ReportingScale = _THETA, most: int = 40) -> str:
    """With headings in words, shares as percentages, and a note if rows are left off."""

    def shown(name: str) -> pd.Series:
        column = frame[name][:most]
        if column.dtype.kind != "f":
            return column.astype(object).where(column.notna(), "")
        return column.map(lambda value: figure(name, value, scale))

    if frame.empty:
        return paragraphs(["There are none."])
    ability = "ability" if scale.is_theta else scale.name
    headings = _HEADINGS | {"theta": ability, "ability": ability}
    text = pd.DataFrame(
        {
            headings.get(name, name.replace("_", " ")): shown(name)
            for name in frame.columns
            if not name.endswith("_mc_error") and not name.startswith("accuracy_cut")
        }
    )
    rest = [f"The other {len(frame) - most:,} rows are in the CSV file."]
    return f"{text.to_html(index=False, border=0)}{paragraphs(rest) if len(frame) > most else ''}"


def measures(found: Diagnosis) -> str:
    known = found.measures.reindex(list(_MEASURES)).dropna(subset="value")
    rows = [
        [_MEASURES[name], figure(name, value, found.scale), _error(name, error, found.scale)]
        for name, value, error in known.itertuples()
        if name != "at_bound" or value > 0
    ]
    return table(pd.DataFrame(rows, columns=["measure", "value", "mc_error"]))


def checks(found: Diagnosis) -> str:
    rows = [
        [
            _check_name(name, found),
            _with_error(name, value, error, found.scale),
            f"{'at least' if name in AT_LEAST else 'at most'} {figure(name, limit, found.scale)}",
            ("yes" if met else "no") + (", but it is close" if close else ""),
        ]
        for name, value, error, limit, met, close in found.checks.itertuples()
    ]
    return table(pd.DataFrame(rows, columns=["check", "found", "required", "met"]))


def _check_name(name: str, found: Diagnosis) -> str:
    if name == "badly_served" and not free_steps(found.run).all():
        return "Examinees served badly after the fixed opening"
    if name.endswith(ERRING):
        return f"{_CHECKS[name.removesuffix(ERRING)]}, {WITH_ERROR}"
    return f"{_CHECKS[name]}, {EXACT}" if name + ERRING in found.checks.index else _CHECKS[name]


def parameter_error(found: Diagnosis) -> str:
    if found.effect is None:
        return paragraphs(
            [
                "That is not known: the bank has no standard errors, and the size of its "
                "calibration was not given. So this report takes the parameters as exact. After a "
                "calibration on few people, the actual error is larger than the standard error "
                "that the test reports. To see by how much, run the audit with the number of "
                "people who answered each item, such as --calibration-size 500."
            ]
        )
    notes = [
        *parameter_words.method(found, found.effect),
        "Reliability with parameter error allows for the rise in the squared actual error. Any "
        "figure in this report that does not mention parameter error takes the parameters as "
        "exact.",
    ]
    findings = paragraphs([" ".join(found.parameter_findings())])
    return f"{findings}{verification(found.effect.table, found.scale)}{paragraphs(notes)}"


def confusion(found: Diagnosis) -> str:
    shares = found.confusion.add_prefix("reported: ", axis=1).rename_axis(columns=None)
    return table(shares.reset_index())


def replay(replayed: Replay, scale: ReportingScale) -> str:
    value = replayed.agreement
    rows = [[text, figure(x, value[x], scale)] for x, text in _REPLAY.items() if x in value]
    return table(pd.DataFrame(rows, columns=["measure", "value"]))


def plan_verification(ordered: Prescription) -> str:
    longer = {"longer test": f"now, with {ordered.longer.length} items"} if ordered.longer else {}
    return verification(ordered.verification.rename(longer), ordered.scale)


def verification(outcomes: pd.DataFrame, scale: ReportingScale) -> str:
    """A row per measure and a column per pool, each figure with its Monte Carlo error."""

    def cell(name: str, outcome: pd.Series) -> str:
        return _with_error(name, outcome[name], outcome.get(f"{name}_mc_error", 0), scale)

    names = [x for x in outcomes if not str(x).endswith("_mc_error") and outcomes[x].any()]
    rows = {
        _HEADINGS.get(name, name.replace("accuracy_", "right_decisions_at_").replace("_", " ")): {
            x: cell(name, row) for x, row in outcomes.iterrows()
        }
        for name in map(str, names)
    }
    return table(pd.DataFrame(rows).T.rename_axis("measure").reset_index())


def order(ordered: Prescription) -> str:
    """The plan as a writer would want it, and what a new item is taken to be like."""
    lines, unit = ordered.order, ordered.gain_in
    gain = lines["gain"].map("{:.2%}".format if unit == "accuracy" else "{:.2g}".format)
    columns = ["priority", "content", "count", "b", "b_as_score", "a", "c", "gain", "examples"]
    shown = lines.assign(gain=gain).filter(columns)
    for name in (name for name in lines if name not in PLAN_COLUMNS):  # what a blueprint counts
        shown[name] = lines[name].map(label_text, na_action="ignore").astype(object)
    shown["note"] = lines["beyond_range"].map({True: "beyond the area's range", False: ""})
    notes = [
        "A line's gain is its estimated part of the plan's "
        f"{'rise' if unit in ('ipui', 'accuracy') else 'fall'} "
        f"in {wording.NAMES[unit]}, if the lines above it are written too."
    ]
    for area, usual in ordered.typical.loc[lines["content"].astype(str).unique()].iterrows():
        if usual["thresholds"]:
            steps = ", ".join(map(wording.signed, usual["thresholds"]))
            notes.append(
                f"New items in “{area}” are {usual['model']}, with thresholds at b + ({steps})."
            )
    return f"{table(shown, ordered.scale)}{paragraphs(notes)}"


def reading(options: Mapping[str, object]) -> dict[str, str]:
    """The options that a file was read with."""

    def text(value: object) -> str:
        if isinstance(value, Mapping):
            return ", ".join(f"{name} is {text(x)}" for name, x in value.items())
        if isinstance(value, list | tuple):
            return ", ".join(map(text, value))
        if isinstance(value, bool) or value is None:
            return "yes" if value else "no"
        return label_text(value)

    paths = options.keys() & {"attributes", "standard_errors", "source"}
    files = {x: Path(str(options[x])).name for x in paths}
    return {name.replace("_", " "): text(value) for name, value in {**options, **files}.items()}
