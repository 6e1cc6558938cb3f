"""Which of a bank's columns are the standard errors of its parameters."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from catlab._support.arrays import Bools, Floats
from catlab._support.text import first_few
from catlab.io import cells
from catlab.io.columns import Layout, Roles
from catlab.io.names import NUMBERED, error_subject, role_of
from catlab.io.parameters import Parameters
from catlab.io.programs import FLEXMIRT, OWN, WITH_ERRORS, versions
from catlab.io.tables import Table, heading
from catlab.items.standard_errors import is_error_name, threshold_of

_OTHER_FORMS = {
    "intercept": "intercepts",
    "negative_intercept": "intercepts",
    "intercepts": "intercepts",
    "steps": "a location with steps",
}
# A probability's standard error is seldom over 0.1, and that of its logit seldom under 0.2.
_LOGIT_ERROR = 0.2


@dataclass(frozen=True)
class Errors:
    """The standard errors of the items that are kept."""

    #: By a pool's names for them.
    values: dict[str, Floats] = field(default_factory=dict)
    #: Where they came from, in words.
    origin: str = ""
    #: The bank's columns that hold them.
    columns: tuple[str, ...] = ()


def errors_in_bank(layout: Layout, found: Parameters, keep: Bools, notes: list[str]) -> Errors:
    """All of them or none: with only some, the other parameters would pass for exact."""
    table, roles = layout.table, layout.roles
    table = Table(table.file, table.layout, table.frame[keep])
    if roles.program == OWN:
        try:
            return _read(table, roles.errors, found, keep)
        except ValueError as fault:
            raise ValueError(f"{table.file}: {fault}. Correct it, or leave it blank.") from None
    if versions(table) and WITH_ERRORS not in versions(table):
        return Errors()  # in catlab's earlier formats every further column is an attribute
    names = list(roles.errors.values()) or error_like(table, roles.used)
    try:
        return _read(table, roles.errors or _plain_sources(table, roles, names), found, keep)
    except ValueError as doubt:
        notes.append(
            f"No standard errors are read, because {doubt}. "
            f"Kept as attributes: {first_few(names, 12)}."
        )
        return Errors()


def error_like(table: Table, used: list[str]) -> list[str]:
    """The free columns that are named like standard errors, and hold something."""
    return [
        name
        for name in table.columns
        if name not in used
        and error_subject(heading(name)) is not None
        and not np.isnan(cells.numbers(table.frame[name])).all()
    ]


def parameter_columns(roles: Roles) -> dict[str, str]:
    """The column of each parameter, by the name of its standard error."""
    of = {f"se_{role}": roles.of[role] for role in "abcd" if role in roles.of}
    slip = {"se_d": roles.of["slip"]} if "slip" in roles.of else {}
    return of | slip | {f"se_b{k}": x for k, x in enumerate(roles.of.get("thresholds", []), 1)}


def error_meant(subject: str, roles: Roles) -> str | None:
    """A pool's name for the standard error of `subject`, if that is plainly one of the bank's."""
    columns = parameter_columns(roles)
    for name, column in columns.items():
        if cells.folded(column) == subject:
            return name
    # In a bank with no column d, that is the name of an intercept.
    role = None if subject == "d" else role_of(subject)
    if role in ("c", "d") and "logit" in subject:
        return None
    if numbered := NUMBERED.fullmatch(subject):
        role = f"b{numbered[2]}" if numbered[1] in ("b", "threshold") else role
    return f"se_{role}" if f"se_{role}" in columns else None


def as_stored(
    table: Table, sources: Mapping[str, str], found: Parameters, keep: Bools
) -> dict[str, Floats]:
    """The numbers in the `sources`, moved as the parameters were. `table` has the rows to `keep`.

    An error's message is a clause, for the caller to complete.
    """
    turned, single = found.turned[keep], found.single[keep]
    counts = (~np.isnan(found.thresholds[keep])).sum(axis=1)
    given = {}
    for name, column in sources.items():
        texts = table.frame[column]
        values = cells.numbers(texts)
        lacking = np.maximum(counts, single) < threshold_of(name)
        for wrong, why in (
            (np.isinf(values), "not a number"),
            (values < 0, "and a standard error cannot be negative"),
            (lacking & (values > 0), f"and that item has no threshold {threshold_of(name)}"),
        ):
            for row in texts.index[wrong]:
                raise ValueError(f"{column} is {texts[row]!r} in row {row}, {why}")
        given[name] = np.where(lacking, np.nan, values)
    unknown = np.full(len(counts), np.nan)
    a, b, c, d = (given.get(f"se_{role}", unknown) for role in "abcd")
    names = [f"se_b{k + 1}" for k in range(found.thresholds.shape[1])]
    steps = np.column_stack([given.get(name, unknown) for name in names])
    b = np.where(single & ~np.isnan(steps[:, 0]), steps[:, 0], b)
    steps[single] = np.nan
    for row in np.flatnonzero(turned):
        steps[row, : counts[row]] = steps[row, : counts[row]][::-1]
    stored = {"se_a": a, "se_b": b, "se_c": np.where(turned, d, c), "se_d": np.where(turned, c, d)}
    stored |= dict(zip(names, steps.T, strict=True))
    return {name: values for name, values in stored.items() if not np.isnan(values).all()}


def _read(table: Table, sources: Mapping[str, str], found: Parameters, keep: Bools) -> Errors:
    if not sources:
        return Errors()
    origin = f"from {first_few(list(sources.values()), 12)}"
    return Errors(as_stored(table, sources, found, keep), origin, tuple(sources.values()))


def _plain_sources(table: Table, roles: Roles, names: list[str]) -> dict[str, str]:
    """The column of each standard error. Any doubt is a ValueError, with a clause for the note."""
    forms = [form for role, form in _OTHER_FORMS.items() if role in roles.of]
    if names and (forms or roles.program == FLEXMIRT):
        form = forms[0] if forms else "intercepts"
        raise ValueError(f"the file has {form}, which catlab converts to other parameters")
    others = {cells.folded(x) for x in table.columns if x not in parameter_columns(roles).values()}
    sources: dict[str, str] = {}
    for column in names:
        subject = error_subject(heading(column)) or _subject_by_place(table, roles, column)
        name = None if subject in others else error_meant(subject, roles)
        if name is None and subject in others and not is_error_name(column):
            continue  # it belongs to one of the attributes
        values = cells.numbers(table.frame[column])
        if name is None and not np.nan_to_num(values).any():
            continue  # zeros, for a parameter that the model does not have
        if name is None:
            raise ValueError(f"it is not clear which parameter {column} belongs to")
        if sources.setdefault(name, column) != column:
            raise ValueError(f"both {sources[name]} and {column} could be {name}")
        large = (values > _LOGIT_ERROR).sum() > (values > 0).sum() / 2
        if name in ("se_c", "se_d") and large:
            raise ValueError(f"{column} is so large that it may be on the logit scale")
    return sources


def _subject_by_place(table: Table, roles: Roles, column: str) -> str:
    """A column called only "SE" is of the one before it, unless it may sum up several."""
    bare = [name for name in table.columns if error_subject(heading(name)) == ""]
    place = table.columns.index(column)
    plain = place > 0 and (len(bare) > 1 or len(parameter_columns(roles)) == 1)
    before = table.columns[place - 1]
    if plain and (len(bare) > 1 or before in parameter_columns(roles).values()):
        return cells.folded(before)
    raise ValueError(f"it is not clear which parameter {column} belongs to")
