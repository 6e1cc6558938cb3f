"""Writing pools and tables so that a spreadsheet shows text as text."""

from __future__ import annotations

import io
from itertools import zip_longest
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from catlab._support import validate
from catlab._support.files import create
from catlab.io.cells import FORMULA, area_key
from catlab.io.programs import FORMAT_COLUMN, OWN_ROLES, PLAIN, WITH_ERRORS, WITH_REVERSE_KEYS
from catlab.items.pool import OWN_COLUMNS, REVERSE_KEYED, ItemPool


def write_pool(pool: ItemPool, path: str | Path) -> None:
    """Save an item pool as a CSV file or an Excel workbook.

    The file has a row for each item, with its parameters, any standard errors, content area and
    attributes. It also states D, so `read_pool` reads it back as an equal pool, with no options.

    Lesson 18 is about such files.

    Parameters
    ----------
    pool : ItemPool
        The pool to save.
    path : str or Path
        The name of a new file, ending in .csv or .xlsx. An existing file is never replaced.

    Returns
    -------
    None

    Examples
    --------
    >>> pool = cl.ItemPool(b=[-1, 0, 1], ids=["x", "y", "z"], D=1.7)
    >>> cl.write_pool(pool, "my_pool.csv")
    >>> cl.read_pool("my_pool.csv") == pool
    True
    """
    validate.kind("pool", pool, ItemPool, "cl.ItemPool(b=[-1, 0, 1], D=1.7)")
    frame, path = pool.to_frame(), Path(path)
    own = frame[list(OWN_COLUMNS[:-1])].copy()
    for k, steps in enumerate(zip_longest(*frame["thresholds"], fillvalue=np.nan), 1):
        own[f"threshold_{k}"] = steps
    if len(set(map(area_key, pool.areas))) < len(set(pool.areas)):
        raise ValueError(
            "Some areas differ only in letter case, and would be read as one. Rename them."
        )
    version = WITH_REVERSE_KEYS if pool.reverse_keyed.any() else PLAIN
    if (errors := pool.standard_errors) is not None:
        own, version = own.join(errors.reset_index(drop=True)), WITH_ERRORS
    if version != PLAIN:
        own[REVERSE_KEYED] = pool.reverse_keyed
    own[[OWN_ROLES["scaling"], FORMAT_COLUMN]] = pool.D, version
    for name in pool.attributes:
        if name in own or str(name).lower().startswith("threshold"):
            raise ValueError(f"The attribute name {name!r} is one of the file's own. Rename it.")
    writers = {".csv": csv_bytes, ".xlsx": _workbook_bytes}
    if path.suffix.lower() not in writers:
        raise ValueError(f"{path.name} must end in .csv or .xlsx.")
    create(path, writers[path.suffix.lower()](own.join(frame[list(pool.attributes)])))


def csv_bytes(table: pd.DataFrame) -> bytes:
    """CSV for spreadsheets: marked as UTF-8 where that matters, and with no formula in it."""
    safe = table.rename(columns=_guarded)
    for name in safe.select_dtypes(exclude=["number", "bool"]):
        safe[name] = safe[name].astype(object).map(_guarded)
    text = safe.to_csv(index=False, lineterminator="\n")
    return text.encode("ascii" if text.isascii() else "utf-8-sig")


def _guarded(value: Any) -> Any:
    return f"'{value}" if isinstance(value, str) and FORMULA.match(value.lstrip()) else value


def _workbook_bytes(table: pd.DataFrame) -> bytes:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.utils.exceptions import IllegalCharacterError

    book, content = Workbook(write_only=True), io.BytesIO()
    sheet = book.create_sheet("items")

    def cell(value: Any) -> Any:
        if value is None or isinstance(value, bool):
            return value
        number = isinstance(value, float) or (isinstance(value, int) and abs(value) < 10**15)
        text = str(value)  # openpyxl itself would round a number to 16 digits
        made = WriteOnlyCell(sheet, _guarded(text) if text.startswith("'") else text)
        made.data_type = "n" if number and "inf" not in text else "s"
        return made

    rows = table.astype(object).where(table.notna(), None).to_numpy().tolist()
    try:
        for row in [list(table.columns), *rows]:
            sheet.append(list(map(cell, row)))
    except IllegalCharacterError:
        raise ValueError(
            "A label holds a control character, which xlsx cannot. Use .csv."
        ) from None
    finally:
        book.save(content)
    return content.getvalue()
