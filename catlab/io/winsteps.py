"""Winsteps' files of items (IFILE) and of persons (PFILE), which have the same columns."""

import re
from collections.abc import Mapping

import numpy as np

from catlab._support.arrays import Bools, Floats
from catlab.io import cells, tables
from catlab.io.columns import Layout, Roles
from catlab.io.questions import Question, Unsettled
from catlab.io.source import Source
from catlab.io.tables import Table

#: The columns, folded, by which either file is known.
MARKS = frozenset({"entry", "measure"})
_STATUS = ("status", "st", "sts")
_ONLY_FOR_ITEMS = {"g", "m", "grouping", "model", "recode", "discrim", "discrm", "discr"}
_ERRORS = ("modlse", "error", "se", "realse")
_NO_MEASURE = 9999
_NEEDS_STEPS = "An item file lacks the steps of such items. Make a table: b, step1, step2, ..."


def fixed_columns(source: Source) -> Table | None:
    """The table, if the file is in fixed columns. The name comes last, and may hold spaces."""
    header = re.search(r"(?im)^;? *ENTRY +MEASURE\b.*$", source.text[:10_000])
    if header is None:
        return None
    top = source.text.count("\n", 0, header.start()) + 1
    names, start = header[0].lstrip(";").split(), header[0].upper().rfind(" NAME")
    width, body = len(names) - (start > 0), {}
    for number, line in enumerate(source.text[header.end() :].split("\n"), top):
        if re.match(r";? *\d+ ", line):
            fields = line.lstrip(";").split(maxsplit=width)
            if start > 0 and line[start : start + 1] == " " and len(line[:start].split()) < width:
                fields = [*(line[1:start].split() + [""] * width)[:width], line[start:]]
            body[number] = fields
    layout = f"{source.kind} text, fixed columns"
    return tables.build(source.name, layout, names, body, source.text[: header.start()])


def refuse_persons(table: Table) -> None:
    if _subject(table) == "person":
        raise ValueError(f"{table.file} is a Winsteps file of persons. The items are in IFILE.")


def unmeasured(table: Table) -> Bools:
    """Marks the persons whose measure is a filler. Extreme scores (0 and −1) have real ones."""
    if _subject(table) == "item":
        raise ValueError(f"{table.file} is a Winsteps file of items. The persons are in PFILE.")
    return (
        (_values(table, *_STATUS) <= -2)
        | (_values(table, "count") == 0)
        | (np.abs(_values(table, "measure")) == _NO_MEASURE)
    )


def items(table: Table, names: Mapping[str, str], *, confirmed: bool) -> Layout:
    """`confirmed` if the user has said that the measures are difficulties."""
    # Its DISCRM, LOWER and UPPER are diagnostics, and no part of the Rasch model.
    status, measure = _values(table, *_STATUS), _values(table, "measure")
    if not confirmed and (doubt := _may_be_persons(table, names) or _may_be_ratings(table)):
        answers = {"they are right-or-wrong items": {"columns": {"b": names["measure"]}}}
        raise Unsettled(table.file, [Question(doubt, answers)])
    if (_values(table, "score") > _values(table, "count")).any():
        raise ValueError(
            f"{table.file} is a Winsteps item file for items with more than two scores (rating "
            f"scale or partial credit). {_NEEDS_STEPS}"
        )
    estimated = measure[~(status < 1)]
    if (np.abs(estimated) > 10).sum() > len(estimated) / 2:
        raise ValueError(
            f"{table.file}: the measures are not logits. Export it with UMEAN=0 and USCALE=1."
        )
    faults = {
        row: f"Winsteps could not estimate it (status {code:.0f})"
        for row, code in zip(table.frame.index, status, strict=True)
        if code < 1
    }
    named = "name" in names and table.frame[names["name"]].all()
    of = {"item": names["name" if named else "entry"], "b": names["measure"]}
    known = [names[name] for name in ("modelse", *_ERRORS) if name in names]
    errors = {"se_b": known[0]} if known else {}
    return Layout(table, Roles(of, "a Winsteps item file", D=1, errors=errors), faults)


def _subject(table: Table) -> str:
    """The title's first word: "item", "person", or whatever the user calls them."""
    title = table.preamble.upper()
    own = re.search(r'(?m)^"?; *"?(\w+)', title) or re.search(r"(?m)^\W*(ITEM|PERSON)\b", title)
    return own[1].lower() if own and set(map(cells.folded, table.columns)) >= MARKS else ""


def _may_be_persons(table: Table, names: Mapping[str, str]) -> str:
    if _subject(table) == "item" or names.keys() & _ONLY_FOR_ITEMS:
        return ""
    # COUNT is an item's persons, or a person's items. There are usually many more persons.
    many = (_values(table, "count") >= max(100, len(table.frame))).any()
    if not _subject(table) and (many or not names.keys() & {"count", *_STATUS}):
        return ""
    return (
        "Winsteps writes these columns for items (IFILE) and for persons (PFILE), and the title "
        "does not say ITEM. A file of persons is not an item bank."
    )


def _may_be_ratings(table: Table) -> str:
    """The SE of a right-or-wrong item is at least 1 / √(count · p · (1 − p))."""
    count, score = _values(table, "count"), _values(table, "score")
    with np.errstate(all="ignore"):
        least = (score * (1 - score / count)) ** -0.5
    too_small = _values(table, *_ERRORS) + 0.005 < 0.85 * least
    if (too_small & np.isfinite(least)).sum() <= len(count) / 2:
        return ""
    return (
        "The standard errors are too small for right-or-wrong items, so these may be Winsteps "
        f"rating scale items, with more than two scores. {_NEEDS_STEPS}"
    )


def _values(table: Table, *names: str) -> Floats:
    found = [own for name in names for own in table.columns if cells.folded(own) == name]
    return cells.numbers(table.frame[found[0]]) if found else np.full(len(table.frame), np.nan)
