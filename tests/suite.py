"""A pytest plugin for both tests/ and notebooks/. pyproject.toml loads it."""

import os
import runpy
from pathlib import Path

import pytest

STARTUP = Path(__file__).parent / "startup"
#: The workers begin with these, so that neither is left with a long file at the end.
LONGEST_FIRST = [
    "test_lessons.py", "test_advice.py", "test_browser.py", "test_papermill.py", "test_handout.py",
    "test_desk_in_browser.py", "test_site.py", "scorecard.ipynb",
]  # fmt: skip

# The workers already fill the cores, so BLAS's threads would only spin.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
if str(STARTUP) not in (inherited := os.environ.get("PYTHONPATH", "")):
    os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [str(STARTUP), inherited]))
    runpy.run_path(str(STARTUP / "sitecustomize.py"))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(collector):
    report = yield
    if report.passed and collector.path.suffix == ".ipynb":
        from lesson_claims import add_claims  # it imports catlab, which must come after the above

        add_claims(collector, report.result)
    return report


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item):
    """A lesson's own workers would find no free core. Other tests start real ones."""
    if item.path.suffix == ".ipynb" or item.path.name == "test_lessons.py":
        os.environ["LOKY_MAX_CPU_COUNT"] = "1"
    else:
        os.environ.pop("LOKY_MAX_CPU_COUNT", None)


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(config, items):
    if hasattr(config, "workerinput"):
        places = {name: place for place, name in enumerate(LONGEST_FIRST)}
        items.sort(key=lambda item: places.get(item.path.name, len(places)))
