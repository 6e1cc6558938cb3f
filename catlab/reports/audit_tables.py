"""An audit's tables as files."""

from collections.abc import Mapping
from pathlib import Path

import pandas as pd

from catlab._support.files import create
from catlab.audit.full_audit import Audit
from catlab.io.writing import csv_bytes

#: Tables that only some audits have.
OPTIONAL_TABLES = (
    "by_cut", "confusion", "parameter_error", "real_answers", "sets", "paths", "modules", "order",
    "gain", "gain_by_ability", "typical_items", "spare_items", "retirement_by_ability",
    "verification",
)  # fmt: skip


def place_of(title: str) -> Path:
    return Path("" if title == "order" else "tables", f"{title}.csv")


def save_tables(audits: Mapping[str, Audit], folder: Path) -> None:
    """order.csv, and the rest under tables/. With several banks, each begins with `bank`."""
    tables = {name: audit.tables() for name, audit in audits.items()}
    (folder / "tables").mkdir(parents=True, exist_ok=True)
    for title in dict.fromkeys(title for own in tables.values() for title in own):
        having = {name: own[title] for name, own in tables.items() if title in own}
        joined = pd.concat(having, names=["bank"])
        joined = joined.reset_index("bank", drop=len(audits) == 1).round(8)
        create(folder / place_of(title), csv_bytes(joined))
