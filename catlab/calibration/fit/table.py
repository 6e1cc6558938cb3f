"""A table that shows, under its rows, what the reader must know about its columns."""

from __future__ import annotations

from typing import Any

import pandas as pd

from catlab._support import pages


class FitTable(pd.DataFrame):
    """`attrs["notes"]` has a sentence for some columns. It is shown while the column is there."""

    @property
    def _constructor(self) -> type[FitTable]:
        return FitTable

    def _notes(self) -> list[str]:
        notes = self.attrs.get("notes", {})
        return list(dict.fromkeys(note for name, note in notes.items() if name in self.columns))

    def __repr__(self) -> str:
        return "\n".join([super().__repr__(), *self._notes()])

    def _repr_html_(self) -> str | None:
        rows = pd.DataFrame._repr_html_(self)  # type: ignore[attr-defined]
        return rows and f"{rows}{pages.paragraphs(self._notes())}"


def fit_table(columns: Any, index: Any = None, **attrs: Any) -> pd.DataFrame:
    table = FitTable(columns, index)
    table.attrs.update(attrs)
    return table
