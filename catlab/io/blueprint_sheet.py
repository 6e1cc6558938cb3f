"""A blueprint in catlab's own columns, which are the keys of `ShadowTest`'s rows."""

import re
from typing import Any

import pandas as pd

from catlab.design.blueprint_rows import ALL, ALL_OR_NONE, Row
from catlab.io import cells
from catlab.io.blueprint_lines import ITEM_WORDS, PER_SET, SET_WORDS, SHARED_COLUMNS, Line

COLUMNS = SHARED_COLUMNS | {
    "attribute": "attribute variable",
    "value": "value values",
    "sum": "sum sumof total",
    "each": "each foreach per",
    "of": "of unit",
    "take": "take",
    "order": "order orderby",
    "enemies": "enemies enemy",
}
#: Words for sets that are too general to be the name of an attribute.
_ANY_SETS = SET_WORDS - {"passage", "stimulus", "testlet"}
_TAKE: dict[str, Row] = {
    "all": {"take": ALL},
    "allornone": {"take": ALL_OR_NONE},
    "none": {"most": 0},
}
_QUOTED = r'["“„][^"“”]*["“”]'


def set_attribute(lines: list[Line], stated: str | None) -> str | None:
    """The attribute that makes the sets: as the user stated it, or as the column `of` names it."""
    of_sets = [line for line in lines if cells.folded(line["of"]) not in {"", *ITEM_WORDS}]
    attribute = stated or next(
        (line["of"] for line in of_sets if cells.folded(line["of"]) not in _ANY_SETS), None
    )
    for line in of_sets:
        if attribute is None:
            raise ValueError(
                f"{line.place}: which attribute makes the {line['of']}? Write its name in that "
                "cell, or give it as in sets='passage'."
            )
        if not _means_sets(line["of"], attribute):
            raise ValueError(
                f"{line.place}: of is {line['of']!r}, but the sets are made by {attribute!r}. "
                f"Write 'items' or {attribute!r}."
            )
    return attribute


def read_row(line: Line, sets: str | None) -> Row:
    """A row for `ShadowTest`, or one with `enemies`, or one whose `each` is `PER_SET`."""
    texts = ("attribute", "condition", "sum", "each", "order")
    row: Row = {role: line[role] for role in texts if line[role]} | line.limits()
    if line["value"] and (line["value"] != "NA" or line["attribute"]):
        values = _values(line["value"])
        row["value"] = values if len(values) > 1 else values[0]
    if cells.folded(line["of"]) not in {"", *ITEM_WORDS}:
        row["of"] = "sets"
    if sets and _means_sets(line["each"], sets):
        row["each"] = PER_SET
    if line["take"]:
        if cells.folded(line["take"]) not in _TAKE or line.limits():
            raise ValueError(
                f"take is {line['take']!r}. It can be 'all', 'none' or 'all or none', and stands "
                "in place of least and most."
            )
        row |= _TAKE[cells.folded(line["take"])]
    if line["enemies"]:
        if row:
            raise ValueError("Enemies are item ids in a row of their own. Move them to a new row.")
        return {"enemies": _values(line["enemies"])}
    return row


def _means_sets(text: str, attribute: str) -> bool:
    return bool(text) and cells.folded(text) in {*SET_WORDS, cells.folded(attribute)}


def _values(cell: str) -> list[Any]:
    """The values between semicolons, bars or line ends, or failing those, between commas."""
    if re.fullmatch(r"-?\d+,\d+", cell):
        raise ValueError(
            f"{cell} could be one number or two. "
            f"Write {cell.replace(',', '.')} or {cell.replace(',', '; ')}."
        )
    marks = ";|\n" if re.search("[;|\n]", re.sub(_QUOTED, "", cell)) else ","
    texts = [cells.tidy(x) for x in re.findall(f"(?:{_QUOTED}|[^{marks}])+", cell)]
    if not any(texts):
        raise ValueError(f"{cell!r} holds no value. Write one, or several as in 1; 2; 3.")
    return [
        text[1:-1] if re.fullmatch(_QUOTED, text) else cells.attribute(pd.Series([text])).item()
        for text in filter(None, texts)
    ]
