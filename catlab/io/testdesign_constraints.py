"""The constraints files of the R package TestDesign (Choi, Lim and van der Linden, 2022)."""

import re

from catlab.design.blueprint_rows import ALL, ALL_OR_NONE, Row
from catlab.io import cells
from catlab.io.blueprint_lines import ITEM_WORDS, PER_SET, SET_WORDS, SHARED_COLUMNS, Line

COLUMNS = SHARED_COLUMNS | {"type": "type", "what": "what"}
#: Columns that TestDesign adds when it loads a file: how many items or stimuli match a row.
COUNTS = "count stcount"
SET_ATTRIBUTE = "STID"

_COUNTING, _AVERAGING = ("number", "count"), ("average", "mean")
_WITHOUT_LIMITS: dict[str, Row] = {
    "include": {"take": ALL},
    **{name: {"most": 0} for name in ("exclude", "not", "notinclude")},
    **{name: {"most": 1} for name in ("enemy", "mutuallyexclusive", "xor")},
    **{name: {"take": ALL_OR_NONE} for name in ("allornone", "iif")},
}
_NAME = r"[\w.]+"


def about_sets(line: Line) -> bool:
    return cells.folded(line["what"]) in SET_WORDS or _is_per_set(line)


def read_row(line: Line, lines: list[Line]) -> Row:
    """A row for `ShadowTest`, or one whose `each` is `PER_SET`. A mean needs the other `lines`."""
    if cells.folded(line["what"]) not in ITEM_WORDS | SET_WORDS:
        raise ValueError(f"WHAT is {line['what']!r}. Write Item or Stimulus.")
    unit = {} if cells.folded(line["what"]) in ITEM_WORDS else {"of": "sets"}
    kind = cells.folded(line["type"])
    if kind in _COUNTING:
        return _counted(line) | unit | line.limits()
    if kind == "sum":
        return _summed(line["condition"]) | unit | line.limits()
    if kind in _AVERAGING:
        return _averaged(line, lines) | unit
    if kind not in {"order", *_WITHOUT_LIMITS}:
        raise ValueError(
            f"TYPE is {line['type']!r}. Write Number, Sum, Average, Enemy, Include, Exclude, "
            "AllOrNone or Order, or switch the row OFF."
        )
    if line.limits() or not line["condition"]:
        raise ValueError(f"A row of TYPE {line['type']} needs a CONDITION, and empty LB and UB.")
    if kind != "order":
        return {"condition": line["condition"]} | unit | _WITHOUT_LIMITS[kind]
    if not re.fullmatch(_NAME, line["condition"]):
        raise ValueError(f"Order needs one attribute's name, not {line['condition']!r}.")
    return {"order": line["condition"]} | unit


def _is_per_set(line: Line) -> bool:
    first, _, rest = cells.caseless(line["condition"]).partition(" ")
    return first == "per" and rest in SET_WORDS


def _counted(line: Line) -> Row:
    text = line["condition"]
    if cells.caseless(text) in ("", "test", "per test"):
        return {}
    if _is_per_set(line):
        return {"each": PER_SET}
    return {"each" if re.fullmatch(_NAME, text) else "condition": text}


def _summed(text: str) -> Row:
    """WORDS, or over some of the items, WORDS[DOK == 1] or WORDS, DOK == 1."""
    match = re.fullmatch(rf"({_NAME})\s*(?:\[(.+)\]|,(.+))?", text, re.DOTALL)
    if match is None:
        raise ValueError(
            f"{text!r} does not say what to add up. Write an attribute, such as WORDS, or one "
            "with a condition: WORDS[DOK == 1]."
        )
    condition = match[2] or match[3]
    return {"sum": match[1]} | ({"condition": condition.strip()} if condition else {})


def _averaged(line: Line, lines: list[Line]) -> Row:
    """Limits on a mean over a fixed number of items or stimuli are limits on their sum."""
    row = _summed(line["condition"])
    if "condition" in row:
        raise ValueError(
            f"catlab has no {line['type']} with a condition, where TestDesign divides by the "
            "whole test's length, and not by the number that match. Write the row as a Sum."
        )
    for other in (x for x in lines if about_sets(x) == about_sets(line)):
        if cells.folded(other["type"]) in _COUNTING and not _counted(other):
            size = other.limits()
            if size and size.get("least") == size.get("most"):
                # Rounded, since 0.55 * 30 is not quite 16.5.
                return row | {end: round(x * size["most"], 10) for end, x in line.limits().items()}
    raise ValueError(
        f"{line['type']} needs a Number row for the whole test, with the same WHAT and with LB "
        "equal to UB. Add one, or write this row as a Sum."
    )
