"""Commands that run a notebook, against papermill on a notebook that only imports libraries."""

import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import nbformat
from audit import bank
from pages import family_seconds
from timing import figure, seconds, table

import catlab as cl

ROUNDS = 3
IMPORTS = "import numpy, scipy, pandas, altair, ipywidgets"
AUDIT = "--length 20 --balance equal"
COMMANDS = [
    "report 1",
    "report 6",
    "report compare_designs",
    f"audit 100.csv {AUDIT}",
    f"audit 1000.csv {AUDIT}",
    "calibrate exam.csv",
]


def rows(folder: Path) -> Iterator[tuple[object, ...]]:
    empty = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(IMPORTS)])
    nbformat.write(empty, folder / "empty.ipynb")
    papermill = "papermill empty.ipynb done.ipynb -k python3 -l python"
    for size in (100, 1000):
        cl.write_pool(bank(size), folder / f"{size}.csv")
    (folder / "exam.csv").write_bytes(Path(cl.example("sweden_mathematics_2018.csv")).read_bytes())

    def timed(words: str) -> float:
        line = [sys.executable, "-m", *words.split()]
        run = partial(subprocess.run, line, cwd=folder, check=True, capture_output=True)
        return seconds(run, clock=family_seconds)

    timed(papermill), timed("catlab report 1 --out first")  # compiles the bytecode
    for number, command in enumerate(COMMANDS):
        pairs = [
            (timed(f"catlab {command} --out {number}-{turn}"), timed(papermill))
            for turn in range(ROUNDS)
        ]
        ours, theirs = map(statistics.median, zip(*pairs, strict=True))
        yield f"`catlab {command}`", ours, theirs, f"{figure(ours / theirs)}×"


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        table(["Command", "CPU-seconds", "papermill", "Ratio"], rows(Path(name)))
