"""The report of `catlab calibrate`."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from catlab import charts
from catlab._support.pages import paragraphs, render
from catlab._support.text import counted, first_few, listed
from catlab.calibration.review import DRIFT, LEVEL, MISFIT, PERSON_LEVEL, Q3, Review
from catlab.charts.picture import Picture
from catlab.reports.examples import label_for_files
from catlab.reports.page import page

_BODY = """<h1>Calibration of {{ name }}</h1>{{ label }}
<div class="catlab-summary"><p style="font-size:1.2em"><b>{{ review.verdict() }}</b></p>
{% if faults %}<ul>{% for fault in faults %}<li>{{ fault }}</li>{% endfor %}</ul>
{% else %}<p>None of the checks below found a fault that needs action.</p>{% endif %}
<p><b>Next.</b> To learn whether the bank can run an adaptive test, put that test's length in this
command:</p><pre>{{ following }}</pre></div>
{% for title, parts in sections.items() if parts %}<h2>{{ title }}</h2>
{% for part in parts %}<div class="output_subarea">{{ part }}</div>{% endfor %}{% endfor %}"""
_PROBLEM_LIST = """<ul>{% for x in rows %}<li><b>{{ x.item }}: {{ x.problem }}</b>
({{ "in the bank" if x.in_pool else "left out" }}). {{ x.advice }}</li>{% endfor %}</ul>"""
_HEADINGS = {
    "in_pool": "in the bank", "classical_difficulty": "share of points",
    "item_rest": "item–rest correlation", "s_x2": "S-X²", "s_x2_df": "df", "s_x2_rmsea": "RMSEA",
    "drift_se": "SE", "q3": "Q3", "q3_adjusted": "adjusted Q3", "other": "other item",
}  # fmt: skip
_DIGITS = {"s_x2": 1, "s_x2_df": 0, "s_x2_rmsea": 3}
_ROWS, _PROBLEMS, _CURVES = 200, 40, 4


def report(
    review: Review, source: Path, faults: list[str], following: str, settings: Mapping[str, str]
) -> str:
    """`following` is the command that audits the bank."""
    sections = {
        "Which items need attention?": _problems(review),
        "What does the bank measure, and how well is it known?": _overview(review),
        "Does the model fit the items?": _item_fit(review),
        "Have the fixed items drifted?": _drift(review),
        "Does one ability explain the answers?": _dependence(review),
        "Does the model fit the people?": _person_fit(review),
        "The estimates": _estimates(review),
        "Method": _method(review),
    }
    label = render("{{ x|join }}", x=label_for_files([source]))
    values = {"review": review, "faults": faults, "label": label, "sections": sections}
    body = render(_BODY, name=source.name, following=following, **values)
    return page(f"Calibration of {source.name}", body, source.name, settings)


def _problems(review: Review) -> list[str]:
    problems = review.fit.problems.sort_values("in_pool", kind="stable")
    if problems.empty:
        return []
    # Hundreds of items can share one problem, such as "no answers".
    alike = problems.groupby(["problem", "in_pool", "advice"], sort=False)["item"]
    rows = alike.agg(lambda items: first_few(items.tolist())).reset_index().head(_PROBLEMS)
    notes = ["An item's slope is its discrimination."] * any("slope" in x for x in rows["problem"])
    notes.append("The full list is in tables/problems.csv.")
    return [render(_PROBLEM_LIST, rows=rows.itertuples()), paragraphs([" ".join(notes)])]


def _overview(review: Review) -> list[str]:
    pool, people = review.pool, review.fit.population
    theta = people.mean + people.sd * np.linspace(-3, 3, 61)
    new = review.fit.items.query("in_pool and model != 'fixed'")
    known = [
        f"{new[f'se_{name}'].median():.2g} for {name}"
        for name in "abc"
        if new[f"se_{name}"].notna().any()
    ]
    slopes = f"Their discriminations a run from {_span(pool.a)}"
    slopes = slopes if np.ptp(pool.a) else f"All have the discrimination a = {pool.a[0]:g}"
    sentences = [
        f"The difficulties b of the {counted(len(pool))} that were used run from "
        f"{_span(pool.b)}. {slopes}, with D = {pool.D:g}. The people's mean is "
        f"{_number(people.mean)}, and their SD is {_number(people.sd)}."
    ]
    if known:
        sentences.append(
            f"The median standard error of an estimate is {listed(known)}. Four times as many "
            "people would make these about half as large, or somewhat more where a prior acts. The "
            "bank holds the standard errors, so an audit can show their effect on scores."
        )
    items = charts.scatter(
        pool.b, pool.a, title="The items", x_title="Difficulty b", y_title="Discrimination a"
    )
    information = charts.curves(
        theta,
        {"All these items": pool.test_information(theta)},
        title="Test information",
        y_title="Information",
        y_range=(0, 1.1 * pool.test_information(theta).max()),
        x_marks={"people's mean": people.mean},
    )
    return [paragraphs(sentences), _picture(charts.beside(items, information))]


def _item_fit(review: Review) -> list[str]:
    items, misfits = review.items, review.misfits
    notes = _notes(items, "s_x2")
    squares = (
        "Infit and outfit compare the size of an item's residuals with what the model expects, "
        f"which is 1. Here infit runs from {_span(items['infit'])}, and outfit from "
        f"{_span(items['outfit'])}."
    )
    tested = items["s_x2"].count()
    if not tested:
        return [paragraphs([squares, *notes])]
    worst = misfits if len(misfits) else items.sort_values("s_x2_p").head(2)
    found = (
        "S-X² compares each item's answers with the model, among people with the same total score. "
        f"It finds a misfit beyond chance in {len(misfits):,} of {counted(tested)} "
        f"(p < {LEVEL:g} / {tested:,})."
    )
    if len(misfits):
        found += (
            " A large sample finds even a small misfit, so look at its size, the RMSEA. We call a "
            f"fit poor if RMSEA × √df is {MISFIT:g} or more: shares of correct answers near one "
            f"half are then typically off by {MISFIT / 2:g}. That is so for "
            f"{len(review.poor):,} of them."
        )
        if "key" in review.pool.attributes and not review.pool.c.any():
            found += (
                " People can guess among options, so try the 3PL too. If both banks hold the same "
                "items, the one with the lower BIC is better."
            )
    shown = worst["item"].head(_CURVES).tolist()
    chart = charts.item_fit(review.pool, review.answers, shown, adaptive=False)
    columns = ["item", "classical_difficulty", "item_rest", "infit", "outfit", "s_x2", "s_x2_df"]
    table = _table(worst[[*columns, "s_x2_rmsea"]], "item_fit", most=10)
    lead = "These items misfit most:" if len(misfits) else "These items come nearest to a misfit:"
    return [paragraphs([squares, found, *notes, lead]), table, _picture(chart)]


def _drift(review: Review) -> list[str]:
    tested, moved = review.items["drift_p"].count(), review.drifted
    if not tested:
        return []
    found = (
        "An item has drifted if it is now harder (above 0) or easier than its b says, beside the "
        "other items. We name a drift that is beyond chance, and larger than "
        f"{_number(DRIFT * review.fit.population.sd)}. That is so for {len(moved):,} of "
        f"{counted(tested, 'fixed item', 'fixed items')} that could be tested."
    )
    table = _table(moved[["item", "answers", "drift", "drift_se"]], "item_fit", most=40)
    return [paragraphs([found]), *[table] * bool(len(moved))]


def _dependence(review: Review) -> list[str]:
    if review.is_adaptive:
        return [paragraphs(["This is not checked: the checks do not hold for adaptive answers."])]
    pairs, check, parts = review.pairs, review.dimensions, []
    if pairs is not None:
        found = (
            "Yen's Q3 is the correlation that is left between two items once ability is allowed "
            f"for. We name a pair whose adjusted Q3 is above {Q3:g}, and beyond chance. That is so "
            f"for {len(review.dependent):,} of {counted(len(pairs), 'pair', 'pairs')}. "
            "The highest are:"
        )
        top = pd.concat([review.dependent, pairs.head(3)]).drop_duplicates(["item", "other"])
        top = top.sort_values("q3", ascending=False).drop(columns="se")
        parts += [paragraphs([found]), _table(top, "item_pairs", most=10)]
    if check is not None:
        sentences = [repr(check)]
        if check.verdict != "one dimension":
            ranked = check.loadings.dropna().sort_values("loading")
            low, high = (
                listed(list(map(str, side["item"].head(5))))
                for side in (ranked.query("loading < 0"), ranked.query("loading > 0")[::-1])
            )
            against = f", against {low}" if low else ""
            sentences.append(
                f"The second dimension shows most in {high}{against}. Read those items to learn "
                "what it is. Every item's loading on it is in tables/loadings.csv."
            )
        parts += [paragraphs(sentences), _picture(charts.dimensionality(check))]
    return parts


def _person_fit(review: Review) -> list[str]:
    people = review.people
    tested, notes = people["p"].count(), _notes(people, "p")
    if not tested:
        return [paragraphs(notes)]
    odd = int((people["p"] < PERSON_LEVEL).sum())
    found = (
        "The statistic lz* shows whether a person's answers are surprising, as when they get hard "
        f"items right and easy ones wrong. It has p < {PERSON_LEVEL:g} for {odd:,} of {tested:,} "
        f"people ({odd / tested:.1%}). If the model fits, that is expected of {PERSON_LEVEL:.0%}, "
        "or a little more in a short test. A low value is a reason to look at the answers, and is "
        "no evidence of cheating. Everyone is in tables/person_fit.csv."
    )
    return [paragraphs([found, *notes])]


def _estimates(review: Review) -> list[str]:
    items = review.fit.items.query("model != 'fixed'")
    if items.empty:
        return []
    shown = items[["item", "model", "answers"]].copy()
    for name in items.filter(regex=r"^[abc]\d*$"):
        if items[f"se_{name}"].notna().any():
            errors = items[f"se_{name}"].map(lambda x: "" if pd.isna(x) else f" ({_number(x)})")
            shown[name] = items[name].map(_number) + errors
    if not items["in_pool"].all():
        shown["in_pool"] = items["in_pool"]
    note = "Standard errors are in brackets."
    if "b1" in shown:
        note += " b1, b2, ... are an item's thresholds, and b is their mean."
    return [paragraphs([note]), _table(shown, "estimates")]


def _method(review: Review) -> list[str]:
    fit = review.fit
    method = (
        f"Marginal maximum likelihood, by the EM algorithm, which converged in {len(fit.cycles):,} "
        f"cycles. With {fit.parameters:,} parameters, the log-likelihood is "
        f"{_number(fit.log_likelihood, 1)}, the AIC is {_number(fit.aic, 1)}, and the BIC is "
        f"{_number(fit.bic, 1)}."
    )
    limits = "The limits for misfit, Q3 and drift are rules of thumb, not standards of the field."
    refusals = [f"A check could not be made. {refusal}" for refusal in review.refusals]
    return [paragraphs([method, *fit.notes(), limits, *refusals])]


def _notes(table: pd.DataFrame, column: str) -> list[str]:
    """A table's note on a column, with the flag in place of the Python option."""
    note = table.attrs["notes"].get(column, "").replace("adaptive=False", "--no-adaptive")
    return [note] if note else []


def _number(value: float, digits: int = 2) -> str:
    return "" if pd.isna(value) else f"{value:z,.{digits}f}".replace("-", "−")


def _span(values: Any) -> str:
    return f"{_number(values.min())} to {_number(values.max())}"


def _table(frame: pd.DataFrame, file: str, most: int = _ROWS) -> str:
    def shown(name: str) -> pd.Series:
        column = frame[name].head(most)
        if column.dtype.kind == "b":
            return column.map({True: "yes", False: "no"})
        if column.dtype.kind == "f" and name not in ("item", "other"):
            return column.map(lambda value: _number(value, _DIGITS.get(name, 2)))
        return column

    text = pd.DataFrame({_HEADINGS.get(name, name): shown(name) for name in frame.columns})
    rest = [f"The others are in tables/{file}.csv."] * (len(frame) > most)
    table = text.to_html(index=False, border=0)
    return render("{{ table|safe }}{{ rest }}", table=table, rest=paragraphs(rest))


def _picture(chart: Any) -> str:
    return Picture(chart.to_dict()).responsive()
