"""A bank's standard errors in a file of their own: TestDesign's, or a table of se_a, se_b, ..."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from catlab._support.arrays import Bools
from catlab._support.text import first_few
from catlab.io import cells, programs, remedies, tables
from catlab.io.columns import Layout, Roles
from catlab.io.error_columns import Errors, as_stored, error_like, error_meant, parameter_columns
from catlab.io.joining import MOST_ROWS, id_column, matching_rows
from catlab.io.names import error_subject, recognizer
from catlab.io.parameters import Parameters
from catlab.io.questions import Question
from catlab.io.source import load
from catlab.io.tables import Table, heading
from catlab.items.standard_errors import is_error_name

_OUR_NAMES = "se_a, se_b, se_c, se_d, or se_b1, se_b2, ... for thresholds"
_SWAPPED = "Check that the bank and its standard errors have not changed places"


def errors_in_file(source: Any, bank: Layout, found: Parameters, keep: Bools) -> Errors:
    """The standard errors of the `bank`'s rows to `keep`. Here any doubt is an error."""
    own = bank.roles.of.get("item")
    known = recognizer({"item": own})
    table = tables.find_table(
        load(source, most_rows=MOST_ROWS),
        lambda row: known(row) + sum(bool(error_subject(cell)) for cell in row),
    )
    items = replace(bank.table, frame=bank.table.frame[keep])
    theirs = id_column(table, own if own in table.columns else None)
    table = replace(table, frame=table.frame.loc[matching_rows(items, own, table, theirs)])
    if programs.is_testdesign(table) and not error_like(table, []):
        table, sources = _testdesign_sources(table, items)
    else:
        sources = _named_sources(table, bank.roles)
    try:
        values = as_stored(table, sources, found, keep)
    except ValueError as fault:
        swapped = f" {_SWAPPED}." * ("negative" in str(fault))
        raise ValueError(
            f"{table.file}: {fault}. Correct it, or leave it blank.{swapped}"
        ) from None
    if not values:
        raise ValueError(f"{table.file} has no standard error for any of the items. Leave it out.")
    return Errors(values, f"from {table.file}")


def may_be_errors(bank: Layout, found: Parameters) -> list[Question]:
    """TestDesign's two files have one layout. No real bank is so flat, with every b just over 0."""
    table = bank.table
    if bank.roles.program != programs.TESTDESIGN or len(table.frame) < 20:
        return []
    # Only where each PAR has one meaning can the user confirm it by naming the columns.
    if not table.frame[table.column("model")].str.upper().isin(["2PL", "3PL"]).all():
        return []
    if not ((found.b > 0).all() and np.median(found.b) < 1 and np.median(found.a) < 0.3):
        return []
    cause = (
        "Every b is above 0 and the slopes are tiny, so this looks like TestDesign's file of "
        "standard errors. Give the file of parameters as the bank, and this one "
        f"{remedies.GIVE_ERRORS}. Or:"
    )
    columns = dict(zip("abc", bank.roles.spent, strict=False)) | {"model": None}
    return [Question(cause, {"they are parameters all the same": {"columns": columns, "D": 1}})]


def _named_sources(table: Table, roles: Roles) -> dict[str, str]:
    sources: dict[str, str] = {}
    # Whatever form the bank is in, catlab has an a, a b and thresholds. But it may give those
    # names to its intercepts or steps, and a c or d that it lacks is more likely an intercept.
    unclear = {"c", "d", *map(cells.folded, roles.used)}
    for column in error_like(table, []):
        subject = error_subject(heading(column)) or ""
        name = error_meant(subject, roles)
        if name is None and subject not in unclear and is_error_name(f"se_{subject}"):
            name = f"se_{subject}"
        if name is None:
            raise ValueError(
                f"{table.file}: {column} is not plainly the standard error of one of the bank's "
                f"parameters. Remove it, or name it {_OUR_NAMES}. Those of intercepts and steps "
                "cannot be used."
            )
        if sources.setdefault(name, column) != column:
            raise ValueError(
                f"{table.file}: both {sources[name]} and {column} are {name}. Keep one."
            )
    if not sources:
        raise ValueError(
            f"{table.file} has no standard errors in its columns ({first_few(table.columns, 12)}). "
            f"Name them {_OUR_NAMES}. {_SWAPPED}."
        )
    return sources


def _testdesign_sources(table: Table, items: Table) -> tuple[Table, dict[str, str]]:
    """The table with a column for each parameter, and those columns."""
    if not programs.is_testdesign(items):
        raise ValueError(
            f"{table.file} has TestDesign's layout, and {items.file} does not. Give TestDesign's "
            f"own file of parameters, or name the standard errors {_OUR_NAMES}."
        )
    layout = programs.testdesign_errors(table)
    table, columns = layout.table, parameter_columns(layout.roles)
    for row, fault in layout.faults.items():
        raise ValueError(f"{table.file}, row {row}: {fault}. Correct it.")
    ours, theirs = (t.frame[t.column("model")].str.upper().to_numpy() for t in (items, table))
    for place in np.flatnonzero(ours != theirs).tolist():
        raise ValueError(
            f"{table.file}, row {table.frame.index[place]}: the item is {theirs[place]} here, and "
            f"{ours[place]} in {items.file}. Give the standard errors of the same calibration."
        )
    _refuse_parameters(table, items, columns)
    # Messages name a column as the file does, but a PAR's meaning differs from row to row.
    shown = {name: f"the standard error of {name.removeprefix('se_')}" for name in columns}
    renamed = table.frame.rename(columns={columns[name]: shown[name] for name in columns})
    return replace(table, frame=renamed), shown


def _refuse_parameters(table: Table, items: Table, columns: Mapping[str, str]) -> None:
    """Where no parameter is negative, only their size tells the two files apart."""
    shared = [x for name, x in columns.items() if name != "se_c" and x in items.columns]
    errors, parameters = (cells.numbers(t.frame[shared]) for t in (table, items))
    both = np.isfinite(errors) & np.isfinite(parameters)
    errors, parameters = errors[both], parameters[both]
    if errors.size and (errors == parameters).all():
        raise ValueError(
            f"{table.file} has the same numbers as {items.file}. Give the file of parameters as "
            "the bank, and the file of their standard errors beside it."
        )
    if errors.size >= 5 and (parameters > 0).all() and (errors > parameters).mean() > 0.75:
        raise ValueError(
            f"The numbers in {table.file} are larger than the parameters in {items.file}, which "
            f"are all above 0. {_SWAPPED}."
        )
