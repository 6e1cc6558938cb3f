"""Reading a blueprint from a spreadsheet, or from a constraints file of TestDesign."""

from __future__ import annotations

import warnings
from typing import Any

from catlab._support import validate
from catlab.design.blueprint_rows import Row, read_enemies, read_rows
from catlab.design.sets import ItemSets
from catlab.design.shadow import ShadowTest
from catlab.io import blueprint_sheet, tables, testdesign_constraints
from catlab.io.blueprint_lines import PER_SET, Line, known, lines
from catlab.io.source import load
from catlab.io.stimuli import Stimuli
from catlab.io.tables import Table

MOST_ROWS = 5_000
_LIMITS = {"least", "most"}


def read_blueprint(
    source: Any,
    *,
    stimuli: Any = None,
    sets: str | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
) -> ShadowTest:
    """Read a test's blueprint from a spreadsheet, or from a constraints file of TestDesign.

    A spreadsheet has a row for each rule, and some of the columns name, attribute, value,
    condition, sum, each, of, take, order, least, most and enemies. TestDesign's file has
    CONSTRAINT_ID, TYPE, WHAT, CONDITION, LB, UB and ONOFF. A condition is parsed, and never run as
    code. Every row is used, unless it is marked OFF, or else the file is refused.

    No pool is needed: the names and values are checked when the design meets one.
    Lesson 28 teaches it.

    Parameters
    ----------
    source : str, Path, binary file or DataFrame
        The blueprint, as text or as a workbook.
    stimuli : str, Path, binary file or DataFrame, optional
        A table with a row for each item set, such as TestDesign's stimulus attributes. Conditions
        on sets are then looked up in it, and not in the attributes of the items.
    sets : str, optional
        The attribute of the items that names each one's set. By default it is the one in the
        column `of`, or "STID" for TestDesign.
    sheet : str, optional
        The sheet to read, if the workbook has several.
    encoding : str, optional
        The encoding of a text file that is neither Unicode nor Western, such as "cp1251".

    Returns
    -------
    ShadowTest
        The content rule for a design, with the file's rows, enemies and item sets.

    Examples
    --------
    >>> shadow = cl.read_blueprint(cl.example("reading_blueprint.csv"))
    >>> shadow.sets == cl.ItemSets("passage", count=4, items=(4, 6))
    True
    >>> design = cl.Design(content=shadow, stop=cl.Stop(max_items=20))
    """
    if sets is not None and not validate.kind("sets", sets, str, "'passage'").strip():
        raise ValueError("sets is empty. Give the name of an attribute, such as 'passage'.")
    table = tables.find_table(load(source, MOST_ROWS, sheet=sheet, encoding=encoding), _recognize)
    if _is_testdesign(table.columns):
        return _from_testdesign(table, sets, stimuli)
    if not _recognize(table.columns):
        raise ValueError(
            f"{table.file} is not a blueprint. It needs a header with columns such as attribute, "
            "value, least and most, or TestDesign's TYPE, WHAT, CONDITION, LB and UB."
        )
    found = lines(table, blueprint_sheet.COLUMNS)
    gathered = _Gathered(table, blueprint_sheet.set_attribute(found, sets), stimuli)
    for line in found:
        with line.blamed():
            gathered.add(line, blueprint_sheet.read_row(line, gathered.attribute))
    return gathered.shadow_test()


def _is_testdesign(header: list[str]) -> bool:
    return known(header, testdesign_constraints.COLUMNS) >= {"type", "what"}


def _recognize(header: list[str]) -> int:
    layout = testdesign_constraints if _is_testdesign(header) else blueprint_sheet
    return len(known(header, layout.COLUMNS) - {"name"})


def _from_testdesign(table: Table, sets: str | None, stimuli: Any) -> ShadowTest:
    found = lines(table, testdesign_constraints.COLUMNS, testdesign_constraints.COUNTS)
    has_sets = any(map(testdesign_constraints.about_sets, found))
    usual = testdesign_constraints.SET_ATTRIBUTE if has_sets else None
    gathered = _Gathered(table, sets or usual, stimuli)
    for line in found:
        with line.blamed():
            gathered.add(line, testdesign_constraints.read_row(line, found))
    if has_sets and "items" not in gathered.sizes:
        limits = gathered.stimuli and gathered.stimuli.items_per_set()
        if not limits:
            raise ValueError(
                f"{table.file} does not say how many items a stimulus has in a test. Add a Number "
                "row with CONDITION 'Per Stimulus', or give stimuli= with columns LB and UB."
            )
        gathered.size("items", limits)
    return gathered.shadow_test()


def _checked(row: Row) -> Row:
    try:
        return read_rows("blueprint", [row])[0]
    except ValueError as error:  # the file's own row number goes in front
        raise ValueError(str(error).replace("blueprint's row 1", "row", 1)) from None


class _Gathered:
    """Sorts a file's rows into a shadow test's rows, its enemies and the sizes of its sets."""

    def __init__(self, table: Table, attribute: str | None, stimuli: Any) -> None:
        if stimuli is not None and attribute is None:
            raise ValueError(f"{table.file} has no row about item sets. Leave stimuli out.")
        self.file, self.attribute = table.file, attribute
        self.stimuli = None if stimuli is None else Stimuli(stimuli, str(attribute))
        self.sizes: dict[str, Any] = {}
        self._rows: list[Row] = []
        self._enemies: list[Any] = []

    def add(self, line: Line, row: Row) -> None:
        if not row.keys() & {*_LIMITS, "take", "order", "enemies"}:
            raise ValueError("The row sets no limit. Give it a least or a most, or remove it.")
        scope, per_set = row.keys() - _LIMITS, row.get("each") is PER_SET
        if "enemies" in row:
            self._enemies += read_enemies("enemies", [row["enemies"]])
        elif per_set and scope == {"each"} and "items" not in self.sizes:
            self.size("items", row)
        elif scope == {"of"} and row.keys() >= _LIMITS and "count" not in self.sizes:
            self.size("count", row)
        else:
            self._add_row(line, self._for_every_set(row) if per_set else row)

    def size(self, what: str, limits: Row) -> None:
        """State the `count` of sets, or the `items` of each."""
        if "most" not in limits:
            raise ValueError("The items of a set need an upper limit too. Give one.")
        self.sizes[what] = (limits.get("least", 1), limits["most"])
        self._sets()  # refuses here, where the row is known

    def shadow_test(self) -> ShadowTest:
        if not (self._rows or self._enemies or self.sizes):
            raise ValueError(f"Every row of {self.file} is OFF. Switch one ON.")
        return ShadowTest(self._rows, self._enemies, self._sets())

    def _sets(self) -> ItemSets | None:
        return None if self.attribute is None else ItemSets(self.attribute, **self.sizes)

    def _for_every_set(self, row: Row) -> Row:
        """A limit within each chosen set, as one that the other sets meet too, with no items."""
        if row.get("least") or row.get("most", 0) < 0 or row.get("take") == "all":
            raise ValueError(
                "Within each set, only one row can set a lower limit: the one that counts all "
                "the set's items. Give this row an upper limit alone, or remove it."
            )
        return row | {"each": self.attribute}

    def _add_row(self, line: Line, row: Row) -> None:
        row = _checked(row | {"name": line["name"]})
        if self.stimuli is None or row.get("of") != "sets":
            self._rows.append(row)
            return
        self._rows += self.stimuli.resolved(row)
        if name := row.get("sum") or row.get("order"):
            warnings.warn(
                f"{line.place} takes {name} from the pool, and not from {self.stimuli.file}. "
                f"Each item of the pool must have its set's {name}.",
                stacklevel=2,
            )
