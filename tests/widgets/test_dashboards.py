"""The dashboards' widgets. test_browser.py drives the pages."""

import pandas as pd
import pytest
from lesson_probe import move_every_control

import catlab as cl
from catlab.commands import main
from catlab.reports.notebooks import read_notebook
from catlab.widgets import DesignPlayground, masthead
from catlab.widgets.frame import FOLDER, pages


@pytest.mark.parametrize("page", pages(), ids=lambda page: page.name)
def test_each_page_is_titled_and_linked(page):
    notebook = read_notebook(FOLDER / f"{page.name}.ipynb")
    assert (page.title, page.description) == (
        notebook.metadata.title,
        notebook.metadata.description,
    )
    assert f'masthead("{page.name}")' in notebook.cells[0].source
    assert not any(cell.get("outputs") for cell in notebook.cells)
    assert all(f'href="{other.name}.ipynb"' in masthead(page.name).value for other in pages())


def test_mistakes_are_named(capsys):
    with pytest.raises(ValueError, match="Did you mean 'playground'"):
        masthead("playgrund")
    assert main(["app", "--port", "70000"]) == 1
    assert "--port is 70,000" in capsys.readouterr().err
    assert main(["app", "--ready", "-1"]) == 1
    assert "--ready must be" in capsys.readouterr().err


def test_every_control_of_the_playground_changes_it():
    playground = DesignPlayground()
    # Last, because each menu ends on random selection, which exposure control cannot change.
    for name in ("select_A", "select_B"):
        playground.controls[name] = playground.controls.pop(name)
    move_every_control({0: playground})


def test_the_playground_agrees_with_compare_after_one_design_changes():
    playground = DesignPlayground(seed=3)
    kept = playground.comparison.runs["A"]
    playground.controls["estimate_B"].value = "ML"
    shown = playground.comparison
    assert shown.runs["A"] is kept
    designs = {name: run.design for name, run in shown.runs.items()}
    assert isinstance(designs["B"].estimate, cl.ML)
    fresh = cl.compare(kept.pool, designs, kept.examinees["theta"], seed=3)
    assert shown.overall.equals(fresh.overall)
    assert shown.by_ability.equals(fresh.by_ability)


def test_slow_designs_get_fewer_of_the_same_examinees_and_the_page_says_so():
    playground = DesignPlayground()
    everyone = playground.comparison.runs["A"].examinees
    for name, value in {"select_B": "Likelihood-weighted", "estimate_B": "ML"}.items():
        playground.controls[name].value = value
    assert "the same 400 simulated" in playground.view.value
    assert "slow to simulate" not in playground.view.value
    playground.controls["length_B"].value = 40
    assert "200 examinees in place of 400" in playground.view.value
    assert "the same 200 simulated" in playground.view.value
    pd.testing.assert_frame_equal(playground.comparison.runs["A"].examinees, everyone[:200])
    playground.controls["length_A"].value = 40
    assert "100 examinees in place of 400" in playground.view.value


def test_a_control_changes_its_own_design_only():
    playground = DesignPlayground()
    before = playground.comparison.means()
    playground.controls["length_B"].value = 40
    after = playground.comparison.means()
    assert after.loc["A"].equals(before.loc["A"])
    assert after.loc["B", "length"] == 40
    # What the page invites the reader to find.
    assert after.loc["B", "se"] < after.loc["A", "se"]
    assert after.loc["B", "ipui"] < after.loc["A", "ipui"]
    assert before.loc["B", "overlap"] < before.loc["A", "overlap"]
