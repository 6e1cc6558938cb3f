"""The rows of a blueprint as plain values: checking them, and saying them in words."""

import math
from collections.abc import Iterable, Mapping, Set
from typing import Any

import numpy as np
import pandas as pd

from catlab._support import validate
from catlab.design.conditions import parse
from catlab.items.pool import label_text

Row = dict[str, Any]
Enemies = tuple[tuple[Any, ...], ...]

ALL, ALL_OR_NONE = "all", "all or none"
#: The columns that say which items a row is about.
SELECTORS = ("attribute", "value", "where", "condition")
_COLUMNS = ("name", *SELECTORS, "each", "of", "sum", "take", "order", "least", "most")
_CHOICES = {"of": ("items", "sets"), "take": (ALL, ALL_OR_NONE)}
_EXAMPLE = "{'attribute': 'content', 'value': 'algebra', 'least': 3, 'most': 5}"


def read_rows(_name: str, table: Any) -> tuple[Row, ...]:
    """The rows of a table as dicts of plain values, without the blank cells."""
    if isinstance(table, pd.DataFrame):
        for column in table.columns[table.columns.duplicated()]:
            raise ValueError(f"The blueprint has two columns named {column!r}. Keep one.")
        table = table.to_dict("records")
    if not _is_list(table):
        raise ValueError(
            f"blueprint must be a DataFrame or a list of rows like {_EXAMPLE}, "
            f"not {repr(table)[:60]}. For a file, use cl.read_blueprint."
        )
    return tuple(_read_row(row, f"row {number}") for number, row in enumerate(table, 1))


def read_enemies(_name: str, enemies: Any) -> Enemies:
    """Each set of enemies as a sorted tuple of item ids."""
    sets = []
    for ids in enemies if _is_list(enemies) else [None]:
        if not _is_list(ids):
            raise ValueError(
                "enemies must be a list of sets of item ids, such as [{3, 7}, {4, 8, 9}], "
                f"not {repr(enemies)[:60]}."
            )
        distinct = {label_text(item): item for item in _values(ids, "An enemy set")}
        if len(distinct) < 2:
            raise ValueError(
                f"The enemy set {list(distinct.values())} has one item. Add those that it must "
                "not meet, or leave the set out."
            )
        sets.append(tuple(distinct[text] for text in sorted(distinct)))
    return tuple(sets)


def wanted_values(row: Row) -> dict[str, list[Any]]:
    """Attribute → values, for a row that was written with attribute and value, or with where."""
    where = {row["attribute"]: row["value"]} if "attribute" in row else row.get("where", {})
    return {name: x if isinstance(x, list) else [x] for name, x in where.items()}


def attributes(row: Row) -> set[str]:
    """Every attribute that the row looks at."""
    names = parse(row["condition"]).names if "condition" in row else set(wanted_values(row))
    return names | {row[column] for column in ("each", "sum", "order") if column in row}


def named_ids(row: Row) -> list[Any]:
    names = [name for name in attributes(row) if name.casefold() in ("item", "id")]
    if "condition" in row:
        return [item for name in names for item in parse(row["condition"]).listed(name)]
    return [item for name in names for item in wanted_values(row).get(name, [])]


def label(row: Row, number: int) -> str:
    """What messages call a row."""
    if "name" in row:
        return f"row {row['name']!r}"
    written = {row["attribute"]: row["value"]} if "attribute" in row else row.get("where", {})
    tests = (f"{name} {'in' if isinstance(x, list) else '='} {x!r}" for name, x in written.items())
    whole = f"order by {row['order']}" if "order" in row else f"all {row.get('of', 'items')}"
    return f"row {number} ({row.get('condition') or ' and '.join(tests) or whole})"


def in_words(row: Row) -> str:
    if "order" in row:
        return f"in rising order of {row['order']}"
    tests = (f"{name} is {' or '.join(map(str, x))}" for name, x in wanted_values(row).items())
    span = span_words(row.get("least"), row.get("most", math.inf))
    whose, things = " and ".join(tests), row.get("of", "items")
    things = things if row.keys() & {"take", "sum"} else agreeing(span, things)
    things += f" with {row['condition']}" if "condition" in row else " whose " * bool(whose) + whose
    things += f" of each {row['each']}" if "each" in row else ""
    if "take" in row:
        return f"{row['take']} of the {things}"
    return (
        f"a total {row['sum']} of {span} over the {things}" if "sum" in row else f"{span} {things}"
    )


def span_words(least: float | None, most: float) -> str:
    ends = [f"at least {least:.10g}"] if least and least > -math.inf else []
    ends += [f"at most {most:.10g}"] if most < math.inf else []
    exact = (least or 0) == most and (least is not None or most == 0)
    return f"exactly {most:.10g}" if exact else " and ".join(ends) or "any number of"


def agreeing(span: str, things: str) -> str:
    """The noun after `span_words`: "at most 1 item"."""
    return things.removesuffix("s") if span.endswith(" 1") else things


def _read_row(given: Any, place: str) -> Row:
    owner = f"The blueprint's {place}"
    validate.kind(owner, given, Mapping, _EXAMPLE)
    for column in (column for column in given if column not in _COLUMNS):
        hint = validate.suggestion(column, _COLUMNS)
        raise ValueError(f"A blueprint has no column {column!r}. {hint}")
    row = {name: given[name] for name in _COLUMNS if not _is_blank(given.get(name))}
    for name in row.keys() - {"value", "where", "least", "most"}:
        row[name] = label_text(row[name])
    for name in (name for name in _CHOICES if row.get(name, "") not in ("", *_CHOICES[name])):
        choices = " or ".join(map(repr, _CHOICES[name]))
        raise ValueError(f"{name} in the blueprint's {place} must be {choices}, not {row[name]!r}.")
    if "order" in row:
        for other in sorted(row.keys() - {"order", "name", "of"}):
            raise ValueError(f"{owner} sets an order, so it cannot have {other}. Use two rows.")
        return row
    _read_selection(row, place)
    _read_limits(row, place)
    return row


def _read_selection(row: Row, place: str) -> None:
    owner = f"The blueprint's {place}"
    if row.keys() & SELECTORS not in (set(), {"attribute", "value"}, {"where"}, {"condition"}):
        raise ValueError(
            f"{owner} must say which items it counts: give attribute and value, or where alone, "
            "or condition alone."
        )
    if "where" in row:
        example = "{'content': 'algebra', 'level': [2, 3]}"
        validate.kind(f"where in the blueprint's {place}", row["where"], Mapping, example)
        row["where"] = {str(name): _values(values, owner) for name, values in row["where"].items()}
    elif "value" in row:
        row["value"] = _values(row["value"], owner)
    elif "condition" in row:
        try:
            parse(row["condition"])
        except ValueError as error:
            raise ValueError(f"{owner} cannot be used. {error}") from None


def _read_limits(row: Row, place: str) -> None:
    owner = f"The blueprint's {place}"
    if isinstance(row.get("most"), float) and row["most"] == math.inf:
        del row["most"]
    if "take" in row:
        for other in sorted(row.keys() & {"least", "most", "sum"}):
            raise ValueError(f"{owner} takes {row['take']}, so it cannot have {other} too.")
        return
    if not row.keys() & {"least", "most"}:
        raise ValueError(f"{owner} sets no limit. Give it least or most, or leave it out.")
    for name in (name for name in ("least", "most") if name in row):
        called = f"{name} in the blueprint's {place}"
        if "sum" in row:
            row[name] = _plain(validate.number(called, row[name]))
        else:
            row[name] = validate.count(called, row[name], least=0)
    if row.get("least", -math.inf) > row.get("most", math.inf):
        raise ValueError(
            f"{owner} has least ({row['least']}) above most ({row['most']}). Change one of them."
        )


def _values(given: Any, owner: str) -> Any:
    """One plain value, or a list of them."""
    several = _is_list(given)
    values = [_plain(value) for value in (given if several else [given])]
    if not values or any(_is_blank(x) or not isinstance(x, str | int | float) for x in values):
        raise ValueError(
            f"{owner} has the value {repr(given)[:60]}. Give text, a number, True or False, or "
            "a list of those with no blanks."
        )
    if isinstance(given, Set):  # a set's order changes from one process to the next
        values.sort(key=label_text)
    return values if several else values[0]


def _plain(value: Any) -> Any:
    value = value.item() if isinstance(value, np.generic) else value
    # pandas turns whole numbers into floats at any gap.
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _is_list(value: Any) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str | bytes | Mapping)


def _is_blank(value: Any) -> bool:
    return not value.strip() if isinstance(value, str) else pd.isna(value) is True
