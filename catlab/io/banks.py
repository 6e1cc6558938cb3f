"""Reading an item bank."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from catlab._support import validate
from catlab._support.arrays import Bools
from catlab._support.text import first_few
from catlab.io import cells, foreign, programs, remedies, tables
from catlab.io.columns import Layout
from catlab.io.error_columns import Errors, errors_in_bank
from catlab.io.error_file import errors_in_file, may_be_errors
from catlab.io.joining import MOST_ROWS, with_attributes
from catlab.io.names import error_subject
from catlab.io.options import options_of
from catlab.io.parameters import STEP_SIGNS, Converter, Parameters, model_name
from catlab.io.programs import OWN
from catlab.io.questions import Question, Unsettled
from catlab.io.reading import Reading
from catlab.io.source import load
from catlab.items.pool import MOST_ITEMS, OWN_COLUMNS, REVERSE_KEYED, ItemPool
from catlab.items.standard_errors import is_error_name

_SUMMARIES = r"(grand )?(totals?|sum|mean|average|median|s\.?d\.?|std|min\w*|max\w*|n|count):?"
_SCALING = Question(
    "The file does not state the scaling constant D, which changes every result. Look at the "
    "model's formula in the calibration report: one programme may use both, in different years.",
    {
        "the logistic metric: the formula has no 1.7, as in R's mirt and in jsCAT": {"D": 1},
        "the normal metric: the formula has 1.7 before the slope": {"D": 1.7},
    },
)


def inspect_bank(
    source: Any,
    *,
    D: float | None = None,
    columns: Mapping[str, Any] | None = None,
    where: Mapping[str, Any] | None = None,
    model: str | None = None,
    steps: str | None = None,
    zeros: str | None = None,
    drop_unusable: bool = False,
    keep_reversed: bool = False,
    attributes: Any = None,
    standard_errors: Any = None,
    header: Sequence[str] | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
) -> Reading:
    """Show how a file of items is read, and what in it looks wrong.

    It reads the file as `read_pool` does. Print the result to see the format, the item models, D,
    the role of each column, the content areas and the range of each parameter. It also works when
    D is not known, or when some items cannot be used. It then says what you still have to decide.

    Lesson 18 is about such files.

    Parameters
    ----------
    source : str, Path, binary file or DataFrame
        The file's path, a file that was opened in binary mode, or a table.
    D : float, optional
        The scaling constant: 1 for the logistic metric, or 1.7 for the normal metric.
    columns, where : dict, optional
        The role of each column, and the rows to keep. See `read_pool`.
    model, steps, zeros : str, optional
        How to read items with more than two scores. See `read_pool`.
    drop_unusable, keep_reversed : bool, default False
        Leave out the items that cannot be used; keep those with a negative slope.
    attributes : str, Path, binary file or DataFrame, optional
        A second table with more columns about the items. Its rows are matched by item id.
    standard_errors : str, Path, binary file or DataFrame, optional
        A second table with the parameters' standard errors, matched by item id: TestDesign's file
        of them, or the columns se_a, se_b, se_c, se_d, and se_b1, se_b2, ... for thresholds.
    header : list of str, optional
        The names of the columns, for a file that has no header.
    sheet : str, optional
        The sheet to read, if the workbook has several.
    encoding : str, optional
        The encoding of a text file that is neither Unicode nor Western, such as "cp1251".

    Returns
    -------
    Reading
        Its `pool` is the item pool; asking for it raises a `ValueError` while something is still
        to be decided. `unusable` is a table with the `row`, `item` and `reason` of each item that
        cannot be used. `facts` and `suspicions` hold what is printed.

    Examples
    --------
    >>> table = pd.DataFrame({"item": ["x", "y"], "a": [1.2, 0], "b": [-1, 0.5]})
    >>> reading = cl.inspect_bank(table)
    >>> reading.facts["D"]
    'not stated'
    >>> reading.unusable["reason"].tolist()
    ['its discrimination is 0']
    """
    named = {} if columns is None else columns
    D, model, steps = _checked(D, named, model, steps, zeros)
    validate.kind("drop_unusable", drop_unusable, bool, "True")
    validate.kind("keep_reversed", keep_reversed, bool, "True")
    file = load(source, encoding=encoding, sheet=sheet, most_rows=MOST_ROWS)
    table = programs.bank_table(file, named) if header is None else tables.with_header(file, header)
    if programs.FORMAT_COLUMN not in table.columns:
        foreign.refuse_answers(table, named)
    places = pd.Series(np.arange(len(table.frame)), table.frame.index)
    if attributes is not None:
        table = with_attributes(table, attributes, named)
    layout = programs.find_layout(table.where(where), named)
    table, roles = layout.table, layout.roles
    ids = table.frame[roles.of["item"]] if "item" in roles.of else places[table.frame.index]
    validate.count(f"The number of items in {table.file}", ids.nunique(), most=MOST_ITEMS)
    D, origin = _scaling(layout, D)
    questions, notes = [_SCALING] if D is None else [], list(table.notes)
    try:
        found = Converter(layout, model, steps, zeros).convert(keep_reversed)
        content = _areas(layout, notes)
        _fault_labels(found, ids, content, roles.program == OWN)
        first = _first_of_each(layout, ids, found, content, notes)
    except Unsettled as unsettled:
        raise Unsettled(table.file, unsettled.questions + questions) from None

    usable = first & (found.faults == "")
    if standard_errors is None:
        errors = errors_in_bank(layout, found, usable, notes)
    else:  # a bank with no usable item may be the other file, which is the better thing to say
        errors = errors_in_file(standard_errors, layout, found, usable if usable.any() else first)
        if roles.errors or any(map(error_subject, table.columns)):
            notes.append(f"The standard errors are {errors.origin}, and not the bank's own.")
    questions += may_be_errors(layout, found)
    unusable = pd.DataFrame({"row": ids.index, "item": ids.to_numpy(), "reason": found.faults})
    unusable = unusable[first & ~usable].reset_index(drop=True)
    listed = first_few([f"row {r}, item {i!r}: {why}" for r, i, why in unusable.values], 10, "\n  ")
    keep = {"keep those with a negative slope, as reverse-keyed items": {"keep_reversed": True}}
    keep = keep if found.reversible.any() else {}
    if not usable.any() and keep:
        cause = f"No item can be used:\n  {listed}\nMend them, or:"
        raise Unsettled(table.file, [Question(cause, keep), *questions])
    if not usable.any():
        raise ValueError(f"{table.file} has no usable item:\n  {listed}")
    if len(unusable) and not drop_unusable:
        share = f"{len(unusable):,} of {first.sum():,}"
        cause = f"{share} items cannot be used:\n  {listed}\nMend them, or:"
        questions.append(Question(cause, {"leave them out": {"drop_unusable": True}, **keep}))
    items = _pool(layout, usable, ids, found, content, D or 1, errors)
    return Reading(table, roles, items, origin, unusable, notes, questions, errors.origin)


@options_of(inspect_bank)
def read_pool(source: Any, **options: Any) -> ItemPool:
    """Read an item pool from a file.

    The file is a table with a row for each item, as text (CSV, TSV) or as a workbook (xlsx, xls,
    ods). It may also come from catR, R's mirt, TestDesign, irtQ, flexMIRT, Winsteps, jsCAT (JSON)
    or Concerto. If the file can be read in two ways that give different numbers, a `ValueError`
    names the option that decides between them. `inspect_bank` shows how a file is read.

    Lesson 18 teaches it.

    Parameters
    ----------
    source : str, Path, binary file or DataFrame
        The file's path, a file that was opened in binary mode, or a table.
    D : float, optional
        The scaling constant: 1 for the logistic metric, or 1.7 for the normal metric. Take it from
        the model's formula in the calibration report. Leave it out only if the file states D, or
        if its format implies D = 1 (mirt, flexMIRT, TestDesign, Winsteps).
    columns : dict, optional
        The column for each role, such as `{"b": "beta"}`. None means that there is no such column.
        The roles are item, content, model, a, b, c, d, slip (1 − d), scaling, reverse_keyed,
        intercept (the logit is a·θ + intercept) and negative_intercept (a·θ − intercept). The
        roles thresholds, steps and intercepts take a list of columns.
    where : dict, optional
        Keep only the rows with these values, such as `{"subject": "maths", "grade": [7, 8]}`.
    model : str, optional
        "GRM" (graded response) or "GPCM" (generalized partial credit), for items that have
        thresholds and no stated model.
    steps : str, optional
        For a table with a location b and steps d: "b-d" if a threshold is b − d, or "b+d" if it
        is b + d.
    zeros : str, optional
        "padding" if zeros at the end of an item's steps mean "no step", or "values" if they are
        real steps.
    drop_unusable : bool, default False
        Leave out the items that cannot be used, such as those with no parameters or with a slope
        of 0 or less. Otherwise such items are an error.
    keep_reversed : bool, default False
        Keep the items with a negative slope, as reverse-keyed items.
    attributes : str, Path, binary file or DataFrame, optional
        A second table with more columns about the items. Its rows are matched by item id.
    standard_errors : str, Path, binary file or DataFrame, optional
        A second table with the parameters' standard errors, matched by item id: TestDesign's file
        of them, or the columns se_a, se_b, se_c, se_d, and se_b1, se_b2, ... for thresholds.
    header : list of str, optional
        The names of the columns, for a file that has no header.
    sheet : str, optional
        The sheet to read, if the workbook has several.
    encoding : str, optional
        The encoding of a text file that is neither Unicode nor Western, such as "cp1251".

    Returns
    -------
    ItemPool
        Ids and content areas stay text. If the file has no ids, they are 0, 1, 2, ... by row.
        Columns that have no role become the pool's attributes. Those such as se_b or "SE(b)" become
        its `standard_errors`, if they plainly belong to a, b, c, d or the thresholds.

    Examples
    --------
    >>> table = pd.DataFrame({"item": ["x", "y"], "slope": [1.2, 0.8], "difficulty": [-1, 0.5]})
    >>> table.to_csv("bank.csv", index=False)
    >>> pool = cl.read_pool("bank.csv", D=1.7)
    >>> pool.a.tolist(), pool.b.tolist()
    ([1.2, 0.8], [-1.0, 0.5])
    """
    return inspect_bank(source, **options).pool


def bank_cells(source: Any, sheet: str | None = None) -> pd.DataFrame:
    """A bank's table as text, before any column has a role."""
    return programs.bank_table(load(source, sheet=sheet, most_rows=MOST_ROWS), {}).frame


def _checked(D: Any, columns: Any, model: Any, steps: Any, zeros: Any) -> tuple[Any, Any, Any]:
    validate.kind("columns", columns, Mapping, "{'b': 'my difficulty'}")
    if zeros not in (None, "padding", "values"):
        raise ValueError(f"zeros must be 'padding' or 'values', not {zeros!r}.")
    if model is not None and model_name(model) not in ("GRM", "GPCM", "PCM"):
        raise ValueError(f"model must be 'GRM' or 'GPCM', not {model!r}.")
    sign = steps and str(steps).replace(" ", "").replace("−", "-")
    if steps is not None and sign not in STEP_SIGNS:
        raise ValueError(f"steps must be 'b-d' or 'b+d', not {steps!r}.")
    family = model and ("GRM" if model_name(model) == "GRM" else "GPCM")
    return D if D is None else validate.number("D", D, positive=True), family, sign


def _scaling(layout: Layout, given: float | None) -> tuple[float | None, str]:
    """D, and where it came from."""
    table, roles = layout.table, layout.roles
    column = table.frame[roles.of["scaling"]].unique() if "scaling" in roles.of else []
    above = re.findall(
        r"(?m)(?:\bD *[=:] *|^D +(?=\S+ *$))(1(?:[.,]\d+)?)(?![.,]?\d|\w)", table.preamble
    )
    stated = {cells.number(text) for text in [*column, *above] if text.lower() not in cells.BLANKS}
    if len(stated) > 1 or not all(0 < value < np.inf for value in stated):
        raise ValueError(
            f"{table.file} states D as {first_few([*column, *above])}, and a pool has one. Put all "
            f"the slopes on one metric, or choose rows {remedies.CHOOSE_ROWS}."
        )
    own, origin = (stated.pop(), "stated in the file") if stated else (roles.D, "as its format has")
    if own is not None and given is not None and given != own:
        raise ValueError(
            f"{table.file} ({roles.program}) has D = {own:g}, {origin}, and you gave {given:g}. "
            "Leave D out, or correct the file."
        )
    return (given, "as you gave it" if given else "") if own is None else (own, origin)


def _areas(layout: Layout, notes: list[str]) -> np.ndarray | None:
    """Each row's area, in its commonest spelling: "Algebra" and "algebra." are one."""
    if "content" not in layout.roles.of:
        return None
    given = layout.table.frame[layout.roles.of["content"]]
    usual: dict[str, str] = {}
    spelling = {
        text: usual.setdefault(cells.area_key(text), text)
        for text in given.value_counts(sort=False).sort_values(ascending=False, kind="stable").index
    }
    if respelt := [f"{text!r} as {kept!r}" for text, kept in spelling.items() if text != kept]:
        notes.append(f"Areas that differ only in spelling were joined: {first_few(respelt)}.")
    return given.map(spelling).to_numpy()


def _fault_labels(found: Parameters, ids: pd.Series, content: Any, ours: bool) -> None:
    def fault(rows: Any, reason: str) -> None:
        found.faults[np.asarray(rows) & (found.faults == "")] = reason

    labels = ids.astype(str).str.lower()
    if not ours:
        at_end = labels.str.fullmatch(_SUMMARIES)[::-1].cummin()[::-1]
        fault(at_end & (not at_end.all()), "it is a summary, not an item")
        if labels.str.fullmatch(r"(.*\.)?par").any():
            errors = labels.str.fullmatch(r"(.*\.)?(se|ci_2\.5|ci_97\.5)(\.\d+)?")
            fault(errors, "it holds mirt's standard errors")
    fault(ids == "", "it has no id")
    if content is not None:
        fault(content == "", f"it has no content area ({remedies.USE_NO_AREAS})")


def _first_of_each(
    layout: Layout, ids: pd.Series, found: Parameters, content: Any, notes: list[str]
) -> Bools:
    """Marks one row for each item. Rows with one id must agree."""
    first = (~ids.duplicated() | (ids == "")).to_numpy()
    if first.all():
        return first
    frame = layout.table.frame
    versions = pd.DataFrame(found.matrix, ids.index).assign(
        id=ids, model=found.models, area=content
    )
    versions = versions[ids != ""].drop_duplicates()
    clashing = versions["id"][versions["id"].duplicated()].unique()
    if len(clashing):
        rows = versions.index[versions["id"] == clashing[0]].tolist()
        cause = (
            f"{len(clashing):,} ids have more than one set of parameters or area, such as "
            f"{clashing[0]!r} in rows {first_few(rows)}."
        )
        answers = _ways_to_tell_apart(layout, ids, versions.index)
        if not answers:
            raise ValueError(f"{layout.table.file}: {cause} Keep one row, or give each its own id.")
        raise Unsettled(layout.table.file, [Question(cause, answers)])
    others = frame.drop(columns=layout.roles.used)
    varying = others.columns[(others != others.groupby(ids).transform("first")).any()]
    notes.append(
        f"Rows that repeat an item with the same parameters were merged ({(~first).sum():,})."
        + (f" {first_few(varying.tolist())} come from an item's first row." if len(varying) else "")
    )
    return first


def _ways_to_tell_apart(layout: Layout, ids: pd.Series, rows: pd.Index) -> dict[str, Any]:
    frame, answers = layout.table.frame.loc[rows], dict[str, Any]()
    parameters = set(layout.roles.used) - {layout.roles.of.get("content")}
    for name in (name for name in frame if name not in parameters):
        counts = frame[name].value_counts()
        if frame[name].is_unique and (len(frame) > 6 or cells.folded(name) == "entry"):
            if not frame[name].str.contains(r"[.,]\d").any():
                answers[f"they differ, and the ids are in {name}"] = {"columns": {"item": name}}
        elif len(counts) <= 6 and not frame[[name]].assign(_id=ids).duplicated().any():
            answers |= {
                f"the {count:,} rows where {name} is {value}": {"where": {name: value}}
                for value, count in counts.items()
            }
    return answers


def _pool(
    layout: Layout,
    keep: Bools,
    ids: pd.Series,
    found: Parameters,
    content: Any,
    D: float,
    errors: Errors,
) -> ItemPool:
    frame, used = layout.table.frame[keep], layout.roles.used
    steps = found.thresholds[keep]
    own = [*OWN_COLUMNS, *[REVERSE_KEYED] * bool(found.reverse_keyed[keep].any())]
    if errors.values:  # a pool that has them keeps their names for itself
        taken = list(filter(is_error_name, layout.table.columns))
        blank = [name for name in taken if np.isnan(cells.numbers(frame[name])).all()]
        used += [name for name in taken if name in (*errors.columns, *blank)]
        own += taken
    return ItemPool(
        found.b[keep],
        D=D,
        a=found.a[keep],
        c=found.c[keep],
        d=found.d[keep],
        ids=ids[keep].tolist(),
        content=None if content is None else content[keep],
        thresholds=None if np.isnan(steps).all() else steps,
        models=found.models[keep],
        reverse_keyed=found.reverse_keyed[keep],
        standard_errors=errors.values,
        attributes={
            f"{name} (file)" if name in own else name: cells.attribute(frame[name])
            for name in layout.table.columns
            if name not in used
        },
    )
