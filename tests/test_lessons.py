"""What every lesson promises. nbval, run on notebooks/, compares the stored numbers."""

import re
import subprocess
import sys

import nbformat
import pytest
from helpers import ROOT

from catlab.commands.notebook import default_parameters, execute, read_notebook
from catlab.resources import lessons

each_lesson = pytest.mark.parametrize("path", lessons(), ids=lambda path: path.stem)
OTHER_VALUES = {
    "seed": 5,
    "D": 1.0,
    "examinees": 200,
    "fresh_pools": 2,
    "length": 8,
    "replications": 3,
}


def tagged(notebook, tag):
    return [cell for cell in notebook.cells if tag in cell.metadata.get("tags", [])]


@each_lesson
def test_the_stored_lesson(path):
    notebook = read_notebook(path)
    prose = "\n".join(cell.source for cell in notebook.cells if cell.cell_type == "markdown")
    assert re.match(r"# \d+\. .+\n\n\*\*.+\?\*\*\n", prose)
    parts = [
        "**Objectives",
        "**Prerequisites",
        "**Predict",
        "## Takeaways",
        "## Exercises",
        "## Sources",
    ]
    places = [prose.index(part) for part in parts]
    assert places == sorted(places)
    assert all((path.parent / link).exists() for link in re.findall(r"\((\S+\.ipynb)\)", prose))
    assert len(tagged(notebook, "parameters")) == 1
    assert all(cell.execution_count for cell in notebook.cells if cell.cell_type == "code")
    assert path.stat().st_size < 800_000
    assert '"stderr"' not in path.read_text(encoding="utf-8")
    assert "jupyter.widget" not in path.read_text(encoding="utf-8")
    for cell in tagged(notebook, "solution"):
        assert cell.metadata.jupyter.source_hidden
        assert cell.metadata.nbgrader.solution
        assert re.search(r"(?s)### BEGIN SOLUTION\n.+### END SOLUTION\nassert check", cell.source)
        assert not cell.outputs


@each_lesson
def test_controls_and_exercises_under_other_parameters(path):
    notebook = read_notebook(path)
    code = nbformat.v4.new_code_cell
    notebook.cells.insert(0, code("import lesson_probe\nlesson_probe.watch_exercises()"))
    notebook.cells.append(code("lesson_probe.try_every_mistake()"))
    notebook.cells.append(code("lesson_probe.move_every_control(Out)\nprint('all moved')"))
    changed = {
        name: OTHER_VALUES[name] for name in default_parameters(notebook).keys() & OTHER_VALUES
    }
    done = execute(notebook, changed, ROOT / "tests")
    assert done.cells[-1].outputs[-1].text == "all moved\n"


def test_nbval_notices_a_changed_number(tmp_path):
    stored = lessons()[1].read_text(encoding="utf-8")
    assert stored.count("takes **16**") == 1
    (tmp_path / "changed.ipynb").write_text(stored.replace("takes **16**", "takes **17**"), "utf-8")
    (tmp_path / "conftest.py").write_bytes((ROOT / "conftest.py").read_bytes())
    command = [sys.executable, "-m", "pytest", "--nbval", "--nbval-current-env", "changed.ipynb"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, encoding="utf-8")
    assert re.search(r"\b1 failed, \d+ passed", result.stdout), result.stdout
