"""A study's folder: its specification, each finished simulation, and the final tables."""

from __future__ import annotations

import codecs
import dataclasses
import hashlib
import io
import json
import sys
import tomllib
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from catlab._support.files import write_new
from catlab._support.settings import KINDS, code_of, is_own
from catlab._support.version import __version__
from catlab.io.design_files import FORMAT
from catlab.io.writing import csv_bytes
from catlab.studies.files import read_study, study_text
from catlab.studies.results import Outcome, Results
from catlab.studies.study import Study

SPECIFICATION, FINISHED = "specification.toml", "finished"
_TABLES = ("measures", "by_ability")


class Folder:
    """Nothing in it is ever replaced, and each file appears whole or not at all."""

    def __init__(self, path: Path) -> None:
        if not (path / SPECIFICATION).is_file():
            raise ValueError(f"{path} holds no study: it has no {SPECIFICATION}.")
        self.path = path
        self.study, self.version = read_study(path / SPECIFICATION)
        # Of the file's own settings, so that it stays valid when later releases add others.
        settings = _settings((path / SPECIFICATION).read_text(encoding="utf-8-sig"))
        self._fingerprint = hashlib.sha256(json.dumps(settings).encode()).hexdigest()

    @classmethod
    def claim(cls, path: Path, study: Study) -> Folder:
        """Start a folder for this study, or take up the one that it started."""
        text = study_text(study)
        if not (path / SPECIFICATION).exists():
            for pattern in (f"{FINISHED}/*", *(f"{table}.*" for table in _TABLES)):
                for taken in path.glob(pattern):
                    raise ValueError(f"{taken} is not from this study. Choose another folder.")
            path.mkdir(parents=True, exist_ok=True)
            write_new(path / SPECIFICATION, text.encode())
        folder = cls(path)
        # Both as this release writes them, so that only real differences are left.
        old, new = _settings(study_text(folder.study)), _settings(text)
        earlier = folder.version != __version__
        # Earlier releases wrote out defaults that are now left unstated, so their text differs.
        earlier_and_equal = earlier and _unnamed(folder.study) == _unnamed(study)
        if not earlier_and_equal and (difference := _difference(old, new)):
            message = f"{path} holds a study that differs in {difference}. Choose another folder."
            if earlier:
                message += f" It is from catlab {folder.version}, whose defaults differed; "
                message += "cl.read_results still opens it."
            raise ValueError(message)
        for name in (x for x in KINDS if is_own(KINDS[x]) and f'kind = "{x}"' in text):
            code, note = code_of(KINDS[name]), path / f"{name}.fingerprint"
            if not write_new(note, code.encode()) and note.read_bytes() != code.encode():
                raise ValueError(
                    f"{path} was run with other code in {name}. Choose another folder."
                )
        (path / FINISHED).mkdir(exist_ok=True)
        return folder

    def outcomes(self) -> dict[int, Outcome]:
        """The finished simulations, by their place in `study.conditions()`."""
        found = {}
        for number in range(len(self.study)):
            path = self._file(number)
            if not path.exists():
                continue
            try:
                saved = json.loads(path.read_bytes())
                ours = (saved["specification"], saved["number"]) == (self._fingerprint, number)
            except (ValueError, KeyError, TypeError):
                raise ValueError(
                    f"{path} is damaged. Delete it, and run the study again."
                ) from None
            if not ours:
                raise ValueError(f"{path} was not made by this {SPECIFICATION}. Use a new folder.")
            found[number] = saved
        return found

    def require_this_version(self) -> None:
        if self.version != __version__:
            raise ValueError(
                f"catlab {self.version} began the study in {self.path}, and this is {__version__}. "
                f"Finish it with that version, or run {self.path / SPECIFICATION} into another "
                "folder. cl.read_results opens the simulations that are finished."
            )

    def save(self, number: int, outcome: Outcome) -> None:
        label = {"format": FORMAT, "specification": self._fingerprint, "number": number}
        write_new(self._file(number), json.dumps(label | outcome).encode())

    def export(self, results: Results, format: str) -> None:
        for name in _TABLES:
            table = getattr(results, name).assign(catlab=results.version)
            if not table.empty:
                content = table.to_parquet() if format == "parquet" else csv_bytes(table)
                path = self.path / f"{name}.{format}"
                if write_new(path, content) or _same_table(path.read_bytes(), content, format):
                    continue
                # Another release may have had other columns, so the user may have changed nothing.
                ours = self.version == __version__
                kept = f"your changed {path}" if ours else f"{path}, from catlab {self.version}"
                print(f"Kept {kept}. Rename it to get a fresh one.", file=sys.stderr)

    def _file(self, number: int) -> Path:
        return self.path / FINISHED / f"{number:06}.json"


def read_results(folder: str | Path) -> Results:
    """Read the saved results of a study, without running it again.

    Every simulation must be finished. If some are not, run the study into the same folder.
    A study that another release left half done cannot be resumed by this one. So it opens with the
    simulations that are finished, and a warning.

    Lesson 7 is about the results of a study.

    Parameters
    ----------
    folder : str or Path
        The folder that was given to `run_study` as `out`, or to the command `catlab study`.

    Returns
    -------
    Results
        The same results that `run_study` returned.

    Examples
    --------
    >>> study = cl.Study(
    ...     pool=cl.RandomPool(50, D=1.7),
    ...     design=cl.Design(stop=cl.Stop(max_items=5)),
    ...     population=cl.Population(100),
    ... )
    >>> results = cl.run_study(study, "my_results", progress=False)
    >>> cl.read_results("my_results").mean().equals(results.mean())
    True
    """
    saved = Folder(Path(folder).expanduser())
    outcomes = saved.outcomes()
    if len(outcomes) < len(saved.study):
        count = f"Only {len(outcomes)} of {len(saved.study)} simulations in {folder} are finished."
        run = f"{Path(folder) / SPECIFICATION} into"
        if saved.version == __version__:
            raise ValueError(f"{count} Run {run} the same folder to resume.")
        remedy = f"For all, finish it with catlab {saved.version}, or run {run} another folder."
        if not outcomes:
            raise ValueError(f"{count} {remedy}")
        warnings.warn(f"{count} The tables hold only those. {remedy}", stacklevel=2)
    return Results.gather(saved.study, [outcomes.get(number) for number in range(len(saved.study))])


def _unnamed(study: Study) -> Study:
    return dataclasses.replace(study, name="", description="")


def _settings(text: str) -> dict[str, Any]:
    """What in a specification can change a number."""
    return {k: v for k, v in tomllib.loads(text).items() if k not in ("name", "description")}


def _difference(old: Any, new: Any, place: str = "") -> str:
    """The path of the first setting that differs, or "". The order of a table counts."""
    if not (isinstance(old, Mapping) and isinstance(new, Mapping)):
        return "" if old == new else place[1:]
    if list(old) != list(new):
        return place[1:]
    return next(filter(None, (_difference(old[k], new[k], f"{place}.{k}") for k in old)), "")


def _same_table(saved: bytes, fresh: bytes, format: str) -> bool:
    """Whether only the way of writing differs, as it does between releases and computers."""
    if format == "parquet":
        try:
            return pd.read_parquet(io.BytesIO(saved)).equals(pd.read_parquet(io.BytesIO(fresh)))
        except (ValueError, OSError):
            return False
    # 0.2.0 marked every file as UTF-8, ended lines as the computer does, and wrote fewer "'".
    old, new = (x.removeprefix(codecs.BOM_UTF8).replace(b"'", b"") for x in (saved, fresh))
    return old.splitlines() == new.splitlines()
