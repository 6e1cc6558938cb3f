"""Run notebooks in place and store them as they are committed: pictures, no timings, no widgets."""

import sys
from pathlib import Path

import nbformat

from catlab.commands.notebook import execute, read_notebook
from catlab.resources import NOTEBOOKS

KERNEL = {"name": "python3", "display_name": "Python 3 (ipykernel)", "language": "python"}


def refresh(path: Path) -> None:
    notebook = execute(read_notebook(path), {}, path.parent)
    notebook.metadata = {"kernelspec": KERNEL, "language_info": {"name": "python"}}
    for cell in notebook.cells:
        kept = {name: cell.metadata.get(name) for name in ("tags", "jupyter", "nbgrader")}
        cell.metadata = {name: value for name, value in kept.items() if value}
    nbformat.write(nbformat.from_dict(notebook), path)
    print(f"{path.name}: {path.stat().st_size // 1000} kB")


if __name__ == "__main__":
    stored = (path for path in NOTEBOOKS.rglob("*.ipynb") if ".ipynb_checkpoints" not in path.parts)
    for path in [Path(name) for name in sys.argv[1:]] or sorted(stored):
        refresh(path)
