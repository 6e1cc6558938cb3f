"""The options of `read_pool`, as flags."""

import argparse
import shlex
from collections.abc import Callable, Mapping
from typing import Any

from catlab.io.columns import SERIES

_FLAGS = {"D": "scaling", "columns": "column", "column": "ability-column"}
_PLAIN = (
    "D", "model", "steps", "zeros", "drop_unusable", "keep_reversed", "attributes",
    "standard_errors", "header", "sheet", "encoding",
)  # fmt: skip


def add_to(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("reading the bank").add_argument
    add("--scaling", dest="D", type=float, help="1 for the logistic metric, 1.7 for the normal")
    add("--model", help="GRM or GPCM, for thresholds of no stated model")
    add("--steps", help="b-d or b+d, for a location with steps")
    add("--zeros", help="padding or values, for zeros at the end of an item's steps")
    add("--keep-reversed", action="store_true", help="keep negative slopes, as reverse-keyed items")
    add("--drop-unusable", action="store_true", help="leave out the items that cannot be used")
    add("--attributes", metavar="FILE", help="a table to join by item id")
    add("--standard-errors", metavar="FILE", help="TestDesign's, or a table of item, se_a, se_b")
    add("--header", type=lambda text: text.split(","), help="such as item,a,b, if it has none")
    add_table_flags(add, "such as b=beta or thresholds=t1,t2; content= means that there is none")


def add_table_flags(add: Callable[..., Any], roles: str) -> None:
    """The flags for any file that holds a table."""
    add("--column", action="append", default=[], metavar="ROLE=NAME", help=roles)
    add(
        "--where", action="append", default=[], metavar="COLUMN=VALUE",
        help="keep these rows; repeat it for more values or columns",
    )  # fmt: skip
    add("--sheet", metavar="NAME")
    add("--encoding", metavar="NAME", help="if it is not Unicode or Western, such as shift_jis")


def given(options: argparse.Namespace) -> dict[str, Any]:
    found = {name: getattr(options, name) for name in _PLAIN}
    stated = {name: x for name, x in found.items() if x is not None and x is not False}
    return stated | table_options(options)


def table_options(options: argparse.Namespace) -> dict[str, Any]:
    columns: dict[str, Any] = {}
    for role, names in pairs(options.column, "--column"):
        if role in columns:
            raise ValueError(f"--column names {role} twice. Keep one.")
        columns[role] = (names.split(",") if role in SERIES else names) if names else None
    where: dict[str, list[str]] = {}
    for column, value in pairs(options.where, "--where"):
        where.setdefault(column, []).append(value)
    return {name: x for name, x in (("columns", columns), ("where", where)) if x}


def pairs(texts: list[str], flag: str) -> list[tuple[str, str]]:
    for text in (text for text in texts if "=" not in text):
        raise ValueError(f"{flag} takes NAME=VALUE, not {text!r}.")
    return [(name, value) for name, _, value in (text.partition("=") for text in texts)]


def spell(options: Mapping[str, Any]) -> str:
    """The flags that give these options of a reader."""
    words = []
    for name, value in options.items():
        flag = "--" + _FLAGS.get(name, name).replace("_", "-")
        if isinstance(value, Mapping):
            for key, entry in value.items():
                text = ",".join(entry) if isinstance(entry, list) else entry or ""
                words += [flag, f"{key}={text}"]
        else:
            words += [flag] if value is True else [flag, str(value)]
    return shlex.join(words)
