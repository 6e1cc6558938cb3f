"""The report notebooks under plain papermill, as docs/reports.md describes it."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import nbformat
import papermill
import pytest
from helpers import ROOT
from suite import STARTUP

import catlab as cl
from catlab.commands import main
from catlab.commands.kernel import OwnKernelManager
from catlab.reports.examples import label_for_files
from catlab.reports.notebooks import find_notebook, read_notebook, tagged

REPORTS = sorted((ROOT / "notebooks" / "reports").glob("*.ipynb"))


def run(notebook, **parameters):
    return papermill.execute_notebook(
        notebook, None, parameters, progress_bar=False, kernel_manager_class=OwnKernelManager
    )


def words(notebook):
    outputs = (output for cell in notebook.cells for output in cell.get("outputs", []))
    return [output.data["text/plain"] for output in outputs if "data" in output]


@pytest.mark.parametrize("path", REPORTS, ids=lambda path: path.stem)
def test_a_report_notebook_refuses_an_unknown_parameter_itself(path):
    typed, meant = ("bank", "banks") if path.stem == "audit" else ("sead", "seed")
    with pytest.raises(papermill.PapermillExecutionError) as refusal:
        run(path, **{typed: ["mine.csv"]})
    assert f"no parameter {typed!r}. Did you mean {meant!r}?" in refusal.value.evalue
    assert refusal.value.exec_count == 3  # straight after the defaults and papermill's cell


def test_earlier_tables_are_kept_and_told_of_before_the_run(tmp_path):
    (tmp_path / "order.csv").write_text("mine")
    with pytest.raises(papermill.PapermillExecutionError, match="an earlier audit") as refusal:
        run(find_notebook("audit"), out=str(tmp_path))
    assert refusal.value.exec_count == 3
    assert (tmp_path / "order.csv").read_text() == "mine"


def test_a_typed_false_is_false():
    """papermill reads `-p published_size false` as text, and any text counts as true."""
    notebook = read_notebook(find_notebook("scorecard"))
    place = next(n for n, cell in enumerate(notebook.cells) if tagged(cell, "parameters"))
    notebook.cells[place + 2 :] = [nbformat.v4.new_code_cell("published_size, pools")]
    assert words(run(notebook, published_size="false")) == ["(False, 5)"]


@pytest.mark.parametrize("name", ["audit", "compare_designs"])
def test_a_report_on_the_defaults_opens_with_its_label(name):
    assert words(read_notebook(find_notebook(name)))[0].startswith("Example data.")


def test_an_example_is_known_by_its_content_and_not_by_its_name(tmp_path):
    shutil.copy(cl.example("bank.csv"), tmp_path / "copy&.csv")
    (tmp_path / "bank.csv").write_text("b\n0\n1\n")
    assert label_for_files([tmp_path / "bank.csv", ""]) == []
    (label,) = label_for_files(sorted(tmp_path.iterdir()))
    assert "made up copy&amp;.csv," in label


def test_the_path_takes_no_parameters(capsys):
    assert main(["report", "audit", "--path", "-p", "seed", "2"]) == 1
    assert "takes no -p" in capsys.readouterr().err


@pytest.mark.skipif(not shutil.which("sh"), reason="The documented loop needs a POSIX shell.")
def test_the_documented_loop_from_an_installed_package(tmp_path):
    site, work = tmp_path / "site packages", tmp_path / "my work"
    shutil.copytree(ROOT / "catlab", site / "catlab")  # laid out as the wheel is
    for folder in ("notebooks/reports", "data"):
        shutil.copytree(ROOT / folder, site / "catlab" / "bundled" / folder)
    work.mkdir()
    environment = os.environ | {
        "PYTHONPATH": f"{site}{os.pathsep}{STARTUP}",
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "JUPYTER_DATA_DIR": str(tmp_path / "jupyter"),
    }

    def call(*command):
        return subprocess.run(command, cwd=work, env=environment, capture_output=True, text=True)

    page = (ROOT / "docs" / "reports.md").read_text(encoding="utf-8")
    blocks = dict(re.findall(r"(?s)```(\w+)\n(.*?)```", page.partition("## With papermill")[2]))
    (work / "test.yaml").write_text(blocks["yaml"])
    assert call(sys.executable, "-c", blocks["python"]).returncode == 0
    assert call("catlab", "report", "audit", "--path").stdout.startswith(str(site.resolve()))
    loop = call("sh", "-c", blocks["sh"])
    assert "unknown parameter" not in loop.stderr
    for name, verdict in {"made_up_easy": "No.", "made_up_matched": "Yes."}.items():
        report = work / "reports" / name
        assert report.with_suffix(".html").exists(), loop.stderr
        heading, summary, *_ = words(read_notebook(report.with_suffix(".ipynb")))
        assert heading == f"{name}.csv"
        assert f"its job? {verdict}" in summary
        assert "test of 10 items" in summary
        assert (report / "order.csv").exists()
