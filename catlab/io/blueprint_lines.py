"""What the layouts of a blueprint's file share: their columns, and the cells of one line."""

import math
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass

from catlab._support import validate
from catlab.design.blueprint_rows import Row
from catlab.io import cells, tables
from catlab.io.tables import Table

#: In place of an attribute under `each`: the limits hold for each set that a test takes.
PER_SET = object()
ITEM_WORDS = frozenset({"item", "items"})
SET_WORDS = frozenset(
    {"set", "sets", "itemset", "itemsets", "stimulus", "stimuli"}
    | {"passage", "passages", "testlet", "testlets"}
)
#: Each role's headings, as `cells.folded` leaves them.
SHARED_COLUMNS = {
    "name": "name constraintid constraint label rule id",
    "condition": "condition conditions",
    "least": "least atleast min minimum lb lower lowerbound lowerlimit minitems",
    "most": "most atmost max maximum ub upper upperbound upperlimit maxitems",
    "onoff": "onoff",
}
_REMARKS = {"note", "notes", "comment", "comments", "description", "remark", "remarks"}
_ON = {"", "na", "on"}
# 1 200, 1,200.5 or 1.200.000. A lone point matches only if a decimal comma follows.
_THOUSANDS = re.compile(
    r"(?!-?\d+\.\d+$)-?[1-9]\d{0,2}([.,'\s])\d{3}(?:\1\d{3})*(?:(?!\1)[.,]\d+)?"
)


@dataclass(frozen=True)
class Line:
    """A row of the file. `line[role]` is its text there, or "" if the file has no such column."""

    table: Table
    number: int
    texts: Mapping[str, str]

    def __getitem__(self, role: str) -> str:
        text = self.texts.get(role, "")
        return "" if text == "NA" and role != "value" else text  # R writes NA in an empty cell

    @property
    def place(self) -> str:
        name = f" ({self['name']})" if self["name"] else ""
        return f"{self.table.file}, row {self.number}{name}"

    @contextmanager
    def blamed(self) -> Iterator[None]:
        """Begin the message of any ValueError with this line's place."""
        try:
            yield
        except ValueError as error:
            raise ValueError(f"{self.place}: {error}") from None

    def limits(self) -> Row:
        """`least` and `most`, where they are given."""
        found = {role: self._limit(role) for role in ("least", "most")}
        return {role: limit for role, limit in found.items() if not math.isnan(limit)}

    def _limit(self, role: str) -> float:
        text = self[role]
        if text.lower() in (("inf", "∞") if role == "most" else ("-inf",)):
            return math.nan
        point_is_decimal = (
            self.table.layout.startswith("workbook,") or "commas" in self.table.layout
        )
        marks = "," if point_is_decimal else ".,"
        if re.fullmatch(rf"-?[1-9]\d{{0,2}}[{marks}]\d{{3}}", text):
            raise ValueError(
                f"The limit {text} could have a decimal mark or a thousands mark. "
                f"Write {re.sub('[.,]', '', text)}, or {text}0 if it has decimals."
            )
        if grouped := _THOUSANDS.fullmatch(text):
            text = text.replace(grouped[1], "")
        limit = cells.number(text)
        if math.isinf(limit) or text.lower() == "none":  # "at most none" would mean 0
            raise ValueError(
                f"The limit {text!r} is not a number. Write digits alone, such as 1200 or 0.5, "
                "or leave the cell empty for no limit."
            )
        return int(limit) if limit.is_integer() else limit


def known(header: list[str], columns: Mapping[str, str]) -> set[str]:
    """The roles that a row would have as a header."""
    return set(tables.find_roles(list(map(cells.folded, header)), columns))


def lines(table: Table, columns: Mapping[str, str], unused: str = "") -> list[Line]:
    """The rows that are switched on. A column with no role is refused, unless it is `unused`."""
    roles = _roles(table, columns, _REMARKS.union(unused.split()))
    for column in roles.values():
        table.refuse_errors(table.frame[column])
    found = [
        Line(table, number, {role: table.frame[column][number] for role, column in roles.items()})
        for number in table.frame.index
    ]
    for line in (line for line in found if line["onoff"].lower() not in {*_ON, "off"}):
        raise ValueError(f"{line.place}: ONOFF is {line['onoff']!r}. Write ON, OFF or nothing.")
    return [line for line in found if line["onoff"].lower() in _ON]


def _roles(table: Table, columns: Mapping[str, str], unused: set[str]) -> dict[str, str]:
    role_of = {word: role for role, words in columns.items() for word in words.split()}
    roles: dict[str, str] = {}
    for column in table.columns:
        word, texts = cells.folded(tables.heading(column)), table.frame[column]
        row_numbers = column == "column 1" and all(map(str.isdecimal, texts))
        if word in unused or row_numbers or not any(texts):
            continue
        if word not in role_of:
            hint = validate.suggestion(column, [words.split()[0] for words in columns.values()])
            raise ValueError(
                f"{table.file}: a blueprint has no column {column!r}. {hint} "
                "A column headed 'note' may hold anything."
            )
        if (first := roles.setdefault(role_of[word], column)) != column:
            if role_of[word] == "name":  # older TestDesign files number their rows as well
                roles["name"] = column if word == "constraintid" else first
                continue
            raise ValueError(
                f"{table.file}: the columns {first!r} and {column!r} mean the same. Keep one."
            )
    return roles
