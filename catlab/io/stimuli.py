"""A table of the sets' own attributes, which turns a condition on sets into their ids."""

from typing import Any

import numpy as np
import pandas as pd

from catlab._support.arrays import Bools, Floats
from catlab.design import conditions
from catlab.design.blueprint_rows import Row, wanted_values
from catlab.io import cells, tables
from catlab.io.blueprint_lines import SET_WORDS
from catlab.io.source import load
from catlab.items.pool import MOST_ITEMS, label_text


class Stimuli:
    """A row for each set, whose id is in the column named like the items' `attribute`."""

    def __init__(self, source: Any, attribute: str) -> None:
        own = cells.folded(attribute)
        names = {"id": " ".join([own, "stid", "id", *sorted(SET_WORDS)])}

        def find_ids(header: list[str]) -> dict[str, int]:
            return tables.find_roles(list(map(cells.folded, header)), names)

        table = tables.find_table(load(source, MOST_ITEMS), lambda row: len(find_ids(row)))
        found = find_ids(table.columns)
        ids = table.frame[table.columns[found["id"]] if found else table.column(attribute)]
        table.refuse_errors(ids)
        for number in ids.index[ids.duplicated() | (ids == "")]:
            raise ValueError(
                f"{table.file}, row {number}: {ids.name} is {ids[number]!r}. "
                "Give each set one row, with an id of its own."
            )
        self.file, self._table, self._attribute = table.file, table, attribute
        self._ids = cells.attribute(ids)

    def resolved(self, row: Row) -> list[Row]:
        """A row about sets, as rows that name them by id: one for each value under `each`."""
        if not row.keys() & {"condition", "attribute", "each"}:
            return [row]
        chosen = np.ones(len(self._ids), dtype=bool)
        if "condition" in row:
            chosen &= conditions.parse(row["condition"]).holds(self)
        for name, values in wanted_values(row).items():
            for value in (x for x in values if not self.having(name, [x]).any()):
                raise ValueError(f"No set in {self.file} has {name} = {value!r}. Correct it.")
            chosen &= self.having(name, values)
        name = row.get("name") or row.get("condition") or row.get("attribute") or "sets"
        groups = {name: chosen}
        if each := row.get("each"):
            values = self._column(each)[chosen & ~self.blank(each)].unique()
            groups = {
                f"{name}, {each} = {label_text(x)}": chosen & self.having(each, [x])
                for x in values.tolist()
            }
        if not any(map(np.any, groups.values())):
            raise ValueError(f"No set in {self.file} matches this row. Correct it or remove it.")
        rest = {key: value for key, value in row.items() if key not in ("condition", "each")}
        return [
            rest | {"name": label, "attribute": self._attribute, "value": self._ids[marks].tolist()}
            for label, marks in groups.items()
        ]

    def items_per_set(self) -> Row | None:
        """The limits in TestDesign's columns LB and UB, if the table has them."""
        if not {"lb", "ub"} <= set(map(cells.folded, self._table.columns)):
            return None
        ends = {"least": np.unique(self.numbers("LB")), "most": np.unique(self.numbers("UB"))}
        if any(len(values) > 1 or np.isnan(values[0]) for values in ends.values()):
            raise ValueError(
                f"{self.file}: LB or UB is blank, or differs between stimuli, and catlab has one "
                "range of items for all sets. Add a Number row with CONDITION 'Per Stimulus'."
            )
        return {end: values.item() for end, values in ends.items()}

    def having(self, name: str, values: list[Any]) -> Bools:
        texts = self._column(name).map(label_text)
        return texts.isin(set(map(label_text, values))).to_numpy() & ~self.blank(name)

    def numbers(self, name: str) -> Floats:
        texts = self._texts(name)
        numbers = cells.numbers(texts)
        for number in texts.index[np.isinf(numbers)]:
            raise ValueError(
                f"{self.file}, row {number}: {name} is {texts[number]!r}, not a number."
            )
        return numbers

    def blank(self, name: str) -> Bools:
        return self._texts(name).isin(["", "NA"]).to_numpy()

    def _column(self, name: str) -> pd.Series:
        return pd.Series(cells.attribute(self._texts(name)), dtype=object)

    def _texts(self, name: str) -> pd.Series:
        texts = self._table.frame[self._table.column(name)]
        self._table.refuse_errors(texts)
        return texts
