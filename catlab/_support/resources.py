"""The lessons and data that come with the package."""

from __future__ import annotations

from pathlib import Path

import pandas as pd

from catlab._support import validate

_PACKAGE = Path(__file__).parent.parent
# A wheel carries both folders inside the package; in a checkout they stand beside it.
_ROOT = _PACKAGE / "bundled" if (_PACKAGE / "bundled").is_dir() else _PACKAGE.parent
NOTEBOOKS = _ROOT / "notebooks"
GLOSSARY = NOTEBOOKS / "glossary.md"
DATA = _ROOT / "data"
#: What settles the questions that the example bank leaves open.
EXAMPLE_OPTIONS = {"D": 1, "columns": {"negative_intercept": "Beta"}, "drop_unusable": True}


def published(table: str, *, as_text: bool = False) -> pd.DataFrame:
    """A published table, as it was printed.

    Lesson 5 uses it.

    Parameters
    ----------
    table : str
        The number of a table of Gönülateş (2015), such as "3.2". "2017" is the figures that Şahin
        and Özbaşı (2017) quote in their text.
    as_text : bool
        True keeps the printed digits, which show how each figure was rounded.

    Returns
    -------
    DataFrame
        The table.

    Examples
    --------
    >>> len(cl.published("3.2"))
    15
    """
    files = {path.stem.removeprefix("table_").replace("_", "."): path for path in _tables()}
    files["6.1"] = files["5.2"]  # one file holds both
    validate.kind("The table's number", table, str, '"5.10", in quotation marks')
    if table not in files:
        raise ValueError(f"There is no table {table!r}. {validate.suggestion(table, files)}")
    return pd.read_csv(files[table], dtype=str if as_text else None)


def _tables() -> list[Path]:
    return sorted((DATA / "published").glob("table_*.csv"))


def lessons() -> list[Path]:
    """The course's notebooks, in reading order."""
    return sorted(NOTEBOOKS.glob("[0-9]*.ipynb"))


def example(name: str) -> Path:
    """A file to practise on: made up, or real answers to a real exam.

    Lesson 18 uses the made-up files, lesson 24 the real ones, and lesson 28 the reading test.

    Parameters
    ----------
    name : str
        Made up: "bank.csv", its "answers.csv", or the "log.csv" of an adaptive test; and
        "reading_bank.csv", whose items come in passages, with its "reading_blueprint.csv". Real,
        from the IRTorch package (Wallmark, 2024): "swesat_2022_quant_choices.csv" with its
        "swesat_2022_quant_key.csv", and "sweden_mathematics_2018.csv".

    Returns
    -------
    Path
        Where the file is.

    Examples
    --------
    >>> cl.example("bank.csv").name
    'bank.csv'
    """
    paths = (
        path for folder in ("examples", "real") for path in sorted(DATA.glob(f"{folder}/*.csv"))
    )
    files = {path.name: path for path in paths}
    if name not in files:
        raise ValueError(f"There is no example {name!r}. {validate.suggestion(name, files)}")
    return files[name]
