"""The architecture: imports point one way, and a default test is short to follow."""

import ast
import graphlib
import re
import subprocess
import sys

import pytest
from helpers import ROOT, bank, fixed

import catlab as cl

# A folder may import from itself, and from those before it here.
LAYERS = [
    "_support", "items", "_fast", "design", "results", "engine", "textbook", "io", "calibration",
    "assembly", "studies", "audit", "__init__", "charts", "reports", "widgets", "exercises",
    "commands", "__main__",
]  # fmt: skip
MODULES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): path
    for path in (ROOT / "catlab").rglob("*.py")
}


def imported(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names if alias.name in MODULES)
        elif isinstance(node, ast.ImportFrom) and node.module in MODULES:
            names = (f"{node.module}.{alias.name}" for alias in node.names)
            yield from (name if name in MODULES else node.module for name in names)


def layer(module):
    top = [*module.split("."), "__init__"][1]
    return LAYERS.index(top)


def test_imports_point_one_way():
    graph = {name: set(imported(path)) for name, path in MODULES.items()}
    assert [(a, b) for a in graph for b in graph[a] if layer(b) > layer(a)] == []
    graphlib.TopologicalSorter(graph).prepare()  # raises on a cycle


def test_importing_catlab_loads_no_heavy_library():
    heavy = {
        "altair",
        "ipywidgets",
        "joblib",
        "openpyxl",
        "bs4",
        "nbformat",
        "scipy.optimize",
        "jinja2",
    }
    code = f"import sys, catlab; print(sorted({heavy} & set(sys.modules)))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"


def test_the_shortcuts_are_used_through_their_interface():
    outside = (name for name in MODULES if not name.startswith("catlab._fast"))
    used = {other for name in outside for other in imported(MODULES[name])}
    assert {name for name in used if name.startswith("catlab._fast")} == {"catlab._fast"}


def test_the_textbook_shares_no_code_with_the_engine():
    assert not [*imported(MODULES["catlab.textbook"])]
    assert not [name for name in MODULES if "catlab.textbook" in imported(MODULES[name])]
    assert len(MODULES["catlab.textbook"].read_text(encoding="utf-8").splitlines()) < 200


@pytest.mark.parametrize("examinees", [1, 7000])
def test_a_default_test_runs_through_the_files_that_the_docs_walk_through(examinees):
    pool, design, called = bank(300), fixed(20), set()
    theta, before = cl.Normal().sample(examinees, 1), sys.getprofile()
    sys.setprofile(lambda frame, *_: called.add(frame.f_globals["__name__"]))
    try:
        run = cl.simulate(pool, design, theta, seed=1)
        assert len(run.examinees) * 20 == len(run.steps)
    finally:
        sys.setprofile(before)
    files = {MODULES[x] for x in called & MODULES.keys() if not x.startswith("catlab._")}
    page = (ROOT / "docs" / "contributing.md").read_text(encoding="utf-8")
    walked = re.findall(r"(?m)^\d+\. \*\*.*?`(\w+/\w+\.py)`", page)
    assert files == {ROOT / "catlab" / name for name in walked}
    assert len(files) <= 8


def test_the_citation_is_of_this_version():
    assert f"\nversion: {cl.__version__}\n" in (ROOT / "CITATION.cff").read_text(encoding="utf-8")
