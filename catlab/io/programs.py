"""The layouts of particular programs, each turned into a plain table with known roles."""

import re
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit

from catlab.io import cells, foreign, json_bank, tables, winsteps
from catlab.io.columns import WORKED_OUT, Layout, RoleFinder, Roles, label_roles, stated_roles
from catlab.io.names import recognizer
from catlab.io.questions import Question, Unsettled
from catlab.io.source import Source
from catlab.io.tables import NoTable, Table
from catlab.items.pool import REVERSE_KEYED
from catlab.items.standard_errors import is_error_name

#: The versions of the files that `write_pool` writes. A pool gets the oldest that can hold it.
PLAIN, WITH_REVERSE_KEYS, WITH_ERRORS = 1, 2, 3
FORMAT_COLUMN = "catlab_format"
OWN, TESTDESIGN, FLEXMIRT = "catlab's own", "a TestDesign pool", "a flexMIRT parameter file"
OWN_ROLES = {name: name for name in ("item", "model", "a", "b", "c", "d", "content")}
OWN_ROLES["scaling"] = "scaling_D"
# TestDesign's names, then those of irtQ, whose items all begin with a slope.
_LOGISTIC_PARAMETERS = {"1PL": 2, "2PL": 2, "3PL": 3, "1PLM": 3, "2PLM": 3, "3PLM": 3, "DRM": 3}
_TESTDESIGN_MARKS = {"model", "par1"}
_TESTDESIGN_CODES: dict[float, str] = dict(enumerate(["1PL", "2PL", "3PL", "PC", "GPC", "GR"], 1))


def bank_table(source: Source, named: Mapping[str, Any]) -> Table:
    if source.name.lower().endswith(".json") or re.match(r'\s*(\[\s*[\[{]|{\s*")', source.text):
        return json_bank.item_list(source)
    program = foreign.program(source)
    try:
        table = winsteps.fixed_columns(source) or _separated(source, named)
    except ValueError as refusal:
        # A table with one bad row has a better remedy than a report that is no table at all.
        if program or isinstance(refusal, NoTable):
            raise foreign.unknown_layout(source) from None
        raise
    if program and not named and not foreign.names_a_parameter(table.columns):
        raise foreign.unknown_layout(source)
    winsteps.refuse_persons(table)
    return table


def _separated(source: Source, named: Mapping[str, Any]) -> Table:
    known = recognizer(named)
    layout, rows = tables.find_rows(source, lambda row: known(row) or _is_flexmirt(row))
    # flexMIRT's files have no header: nothing above the first item is as wide as one.
    wide = (row for row in rows if sum(map(bool, row)) >= 7 or known(row) > 1)
    if _is_flexmirt(next(wide, [])):
        return _flexmirt_fields(source.name, layout, rows)
    return tables.table_from(source.name, layout, rows, known)


def find_layout(table: Table, named: Mapping[str, Any]) -> Layout:
    names = {cells.folded(name): name for name in table.columns}
    stated = stated_roles(table, named)
    confirmed = "entry" in names and stated.get("b", "") == names.get("measure")
    if confirmed:
        del stated["b"]
    if stated.keys() <= {"item", "content", "model", REVERSE_KEYED}:
        for marks, read in (
            ({cells.folded(FORMAT_COLUMN)}, _own),
            ({"flexmirtfields"}, _flexmirt),
            (winsteps.MARKS, partial(winsteps.items, confirmed=confirmed)),
            (_TESTDESIGN_MARKS, _testdesign),
            ({"responseoptions", "p1", "p2"}, _concerto),
        ):
            if marks <= names.keys():
                layout = read(table, names)
                labels = label_roles(table, stated) if read is _testdesign else {}
                chosen = layout.roles.of | labels | stated
                layout.roles.of = {role: name for role, name in chosen.items() if name}
                return layout
    if not stated.keys() & {"c", "thresholds", "intercepts"}:
        foreign.refuse_models(table)
    roles = RoleFinder(table, stated).find()
    if "JSON" in table.layout:
        roles.program = "a list of items, as jsCAT has them"
    return _mirt_partial_credit(Layout(table, roles, foreign.asymmetric_items(table)), names)


def versions(table: Table) -> set[float]:
    """The versions of catlab's format that the rows state. Another's table has none."""
    if cells.folded(FORMAT_COLUMN) not in map(cells.folded, table.columns):
        return set()
    return set(cells.numbers(table.frame[table.column(FORMAT_COLUMN)]))


def is_testdesign(table: Table) -> bool:
    return set(map(cells.folded, table.columns)) >= _TESTDESIGN_MARKS


def testdesign_errors(table: Table) -> Layout:
    """A file of standard errors has its bank's layout, but a slope that is fixed at 1 has none."""
    return _testdesign(table, {cells.folded(name): name for name in table.columns}, slope="")


def _own(table: Table, names: dict[str, str]) -> Layout:
    stated = versions(table)
    if all(WITH_ERRORS < version < np.inf for version in stated):
        raise ValueError(f"{table.file} is in a newer format than this catlab reads. Upgrade.")
    # The first of each name: an attribute may be called "B" or "Model".
    first = {cells.folded(name): name for name in table.columns[::-1]}
    of: dict[str, Any] = {role: first.get(cells.folded(name)) for role, name in OWN_ROLES.items()}
    of["thresholds"] = _numbered(first, "threshold")
    if stated & {WITH_REVERSE_KEYS, WITH_ERRORS}:
        of[REVERSE_KEYED] = table.column(REVERSE_KEYED)
    spent = [table.column(FORMAT_COLUMN)]
    if of["content"] and not table.frame[of["content"]].any():
        spent.append(of.pop("content"))
    errors = _own_errors(table) if WITH_ERRORS in stated else {}
    return Layout(table, Roles(of, OWN, spent=[*spent, *errors.values()], errors=errors))


def _own_errors(table: Table) -> dict[str, str]:
    # Among the attributes, which follow the version, one may be called "SE_B" or "SE(b)".
    own = table.columns[: table.columns.index(table.column(FORMAT_COLUMN))]
    respelt = {f"se_{cells.folded(x)[2:]}": x for x in own if cells.folded(x).startswith("se")}
    spellings = respelt | {name: name for name in table.columns}
    return {name: column for name, column in spellings.items() if is_error_name(name)}


def _testdesign(table: Table, names: dict[str, str], slope: str = "1") -> Layout:
    """PAR1, PAR2, ... are a, b and c, or a and thresholds; 1PL and PC items leave out the slope."""
    given, models = _numbered(names, "par"), table.frame[names["model"]]
    if "cats" not in names:
        models = models.map(lambda text: _TESTDESIGN_CODES.get(cells.number(text), text))
        table = replace(table, frame=table.frame.assign(**{names["model"]: models}))
    rows, faults = [], {}
    for number, model, *pars in table.frame[[names["model"], *given]].itertuples():
        kind = model.upper()
        pars = [slope, *pars] if kind in ("1PL", "PC") else pars
        count = _LOGISTIC_PARAMETERS.get(kind, 0)
        if not count and kind not in ("PC", "GPC", "GR", "GPCM", "GRM"):
            faults[number] = f"TestDesign has no model {model!r}"
        elif count and not all(par.lower() in cells.BLANKS for par in pars[count:]):
            faults[number] = f"it has too many parameters for a {kind} item"
        rows.append(pars[:count] if count else [pars[0], "", "", *pars[1:]])
    layout = _with_parameters(table, rows, TESTDESIGN, faults)
    layout.roles.spent = given
    if "cats" in names or not models.str.upper().str.fullmatch("[123]PL|G?PC|GR|").any():
        layout.roles.program, layout.roles.D = "an irtQ table", None
    return layout


def _is_flexmirt(row: list[str]) -> bool:
    counts = [cell.strip().isdecimal() for cell in row[2:6]]
    return len(row) >= 8 and row[0].strip() == "1" and all(counts) and row[4].strip() in "123"


def _flexmirt_fields(file: str, layout: str, rows: list[list[str]]) -> Table:
    """The item rows, which begin with 1. The others describe groups."""
    body = {
        number: [*row[1:6], " ".join(row[6:])]
        for number, row in enumerate(rows, 1)
        if row and row[0].strip() == "1"
    }
    header = ["label", "group", "factors", "type", "categories", "flexMIRT fields"]
    return tables.build(file, layout, header, body)


def _flexmirt(table: Table, names: dict[str, str]) -> Layout:
    rows, models, faults = [], [], {}
    spent = ["factors", "type", "categories", "flexMIRT fields"]
    for number, factors, kind, categories, fields in table.frame[spent].itertuples():
        try:
            if factors != "1":
                raise ValueError(f"it has {factors} factors, and catlab's items have one")
            model, row = _flexmirt_item(kind, int(categories) - 1, cells.numbers(fields.split()))
        except ValueError as fault:
            model, row, faults[number] = "", [], str(fault)
        models.append(model)
        rows.append([repr(float(value)) for value in row])
    table = replace(table, frame=table.frame.assign(model=models))
    layout = _with_parameters(table, rows, FLEXMIRT, faults)
    layout.roles.of |= {"item": "label", "model": "model"}
    layout.roles.spent = spent
    return layout


def _flexmirt_item(kind: str, top: int, fields: np.ndarray) -> tuple[str, list[float]]:
    """The model, then a, b, c and the thresholds."""
    shapes = {"1": (3, 2), "2": (top + 1, top), "3": (2 * top + 3, top + 1)}
    size, slope_at = shapes.get(kind, (0, 0))
    if len(fields) != size or not size or not np.isfinite(fields).all():
        raise ValueError(f"its fields are not those of a flexMIRT item of type {kind}")
    slope = fields[slope_at]
    if slope == 0:
        raise ValueError("its discrimination is 0")
    if kind == "1":
        return "3PL", [slope, -fields[1] / slope, expit(fields[0])]
    if kind == "2":
        return "GRM", [slope, np.nan, np.nan, *(-fields[:top] / slope)]
    # A nominal item is partial credit if its scoring function is the linear trend alone.
    if fields[0] or fields[top + 2] or not np.array_equal(fields[1 : top + 1], np.eye(top)[0]):
        raise ValueError("it is a nominal item, or does not use trend contrasts")
    scores = np.arange(top + 1)
    trends = np.column_stack([scores, np.sin(np.pi * np.outer(scores, scores[1:top]) / top)])
    return "GPCM", [slope, np.nan, np.nan, *(-np.diff(trends @ fields[top + 3 :]) / slope)]


def _mirt_partial_credit(layout: Layout, names: dict[str, str]) -> Layout:
    """mirt marks such items by scores ak0, ak1, ..., and sums their intercepts from d0 = 0."""
    scoring, roles, frame = _numbered(names, "ak"), layout.roles, layout.table.frame
    zero, *rest = roles.of.get("intercepts", [""])
    if not rest or not cells.folded(zero).endswith("d0"):
        return layout
    scores, sums = cells.numbers(frame[scoring]), cells.numbers(frame[roles.of["intercepts"]])
    partial = ~np.isnan(sums[:, 0])
    for row in frame.index.to_numpy()[(np.abs(scores - np.arange(len(scoring))) > 0).any(axis=1)]:
        layout.faults[row] = "it is a nominal item: its scores are not 0, 1, 2, ..."
    with np.errstate(invalid="ignore"):
        own = np.where(partial[:, None], np.diff(sums), sums[:, 1:])
    given = frame[rest].to_numpy()  # a cell that is no number keeps its text, for the message
    texts = np.where(np.isinf(sums[:, 1:]), given, own.astype(str))
    changed = dict(zip(rest, texts.T, strict=True))
    changed["mirt's model"] = np.where(partial, "GPCM", "")
    roles.of |= {"intercepts": rest, "model": "mirt's model"}
    roles.spent += [zero, *scoring]
    return replace(layout, table=replace(layout.table, frame=frame.assign(**changed)))


def _concerto(table: Table, names: dict[str, str]) -> Layout:
    """Concerto's item table, whose p1, p2, ... mean what the test's own model says."""
    given = _numbered(names, "p")
    values = cells.numbers(table.frame[given])
    labels = {"item": names["id"]} if "id" in names else {}
    if "trait" in names and table.frame[names["trait"]].any():
        labels["content"] = names["trait"]
    plain: dict[str, Any] = dict(zip("abcd", given, strict=False))
    further = np.nan_to_num(values[:, 4:], posinf=0).any()
    if further or table.frame[names["responseoptions"]].map(_is_rated).any():
        used = [name for name, own in zip(given, np.nan_to_num(values).T, strict=True) if own.any()]
        steps = given[1 : given.index(used[-1]) + 1] if used else given[1:]
        roles: dict[str, dict[str, Any]] = {
            "p1 is the slope, and the others are thresholds": {"a": given[0], "thresholds": steps},
            "all are thresholds, as in the partial credit model": {
                "a": None,
                "thresholds": [given[0], *steps],
            },
            "they are right or wrong: p1 to p4 are a, b, c, d": plain | {"thresholds": None},
        }
        answers = {meaning: {"columns": labels | own} for meaning, own in roles.items()}
        cause = "Some items seem to have more than two scores, and Concerto's table has no model."
        raise Unsettled(table.file, [Question(cause, answers)])
    return Layout(table, Roles(labels | plain, "a Concerto item table", spent=given[4:]))


def _is_rated(options: str) -> bool:
    """Whether the JSON of an item's options gives more than two different scores."""
    scores = re.findall(r'(?i)score\\?"\s*:\s*\\?"?(-?[\d.]+)', options)
    return len(set(map(cells.number, scores))) > 2


def _with_parameters(
    table: Table, rows: list[list[str]], program: str, faults: dict[int, str]
) -> Layout:
    """Add columns for rows of a, b, c and thresholds."""
    width = max(3, *map(len, rows))
    names = ["a", "b", "c", *(f"threshold {k}" for k in range(1, width - 2))]
    names = [name + WORKED_OUT for name in names]
    added = pd.DataFrame([(row + [""] * width)[:width] for row in rows], table.frame.index, names)
    of: dict[str, Any] = dict(zip("abc", names, strict=False)) | {"thresholds": names[3:]}
    return Layout(replace(table, frame=table.frame.join(added)), Roles(of, program, D=1), faults)


def _numbered(names: Mapping[str, str], stem: str) -> list[str]:
    matches = (re.fullmatch(rf"(?:items)?{stem}(\d+)", name) for name in names)
    return [names[name] for _, name in sorted((int(m[1]), m[0]) for m in matches if m)]
