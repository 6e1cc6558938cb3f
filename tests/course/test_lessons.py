"""What every lesson promises. nbval, run on notebooks/, compares the stored numbers.

That run also tries each claim at the defaults: see lesson_claims.py.
"""

import ast
import contextlib
import io
import json
import re
import subprocess
import sys
from collections import Counter

import lesson_probe
import nbformat
import pytest
from helpers import ROOT
from IPython.display import Markdown

from catlab._support import static
from catlab._support.resources import lessons
from catlab.charts.picture import Picture
from catlab.exercises import check, your_numbers
from catlab.exercises.checking import find_key
from catlab.reports import claims, lesson
from catlab.reports.notebooks import (
    checked_parameters,
    declared_parameters,
    default_parameters,
    find_notebook,
    read_notebook,
    with_parameters,
)

each_lesson = pytest.mark.parametrize("path", lessons(), ids=lambda path: path.stem)
OTHER_VALUES = {
    "seed": 5,
    "D": 1.0,
    "examinees": 200,
    "fresh_pools": 2,
    "length": 8,
    "replications": 3,
}
SPEAKS_TO_A_STUDENT = re.compile(
    r"(?i)objectives|prerequisites|\*\*predict|\b(sliders?|widgets?|buttons?|click|flip|upload|"
    r"exercises?|you will|your turn|(next|last|this) lesson|(next|this|the) cell|the code)\b"
)
#: A lesson and its parameters; what its report must say there; and what it must not.
CLAIMS = [
    (0, {"length": 20}, ["a few questions"], ["ten questions"]),
    (3, {"pool_size": 60, "length": 60}, ["SE rule spends"], ["makes the SEs more equal"]),
    (5, {"examinees": 200}, ["The correlation is"], ["The stripes"]),
    (
        6,
        {"examinees": 200, "fresh_pools": 2},
        ["mean IPUI falls", "No bias clearly differs", "may be only Monte Carlo error"],
        ["far more than their Monte Carlo error", "largest clear bias", "quite differently"],
    ),
    (
        6,
        {"examinees": 100, "fresh_pools": 2, "length": 2, "pool_size": 10_000},
        ["MSE shows no clear change", "The published study had 20 items"],
        ["Examinees are not affected equally", "IPUI falls as pool and population move apart"],
    ),
    (15, {"examinees": 200}, ["no group shows a clear gap"], ["LWI has a clearly smaller MSE"]),
    (
        17,
        {"cap": 0.5},
        ["cap of 0.5", "Hetter: the mean SE shows no clear", "a-stratification: the mean SE rises"],
        ["a fifth", "Every method raises"],
    ),
    (17, {"examinees": 200, "cap": 0.1}, ["A cap this low"], ["leaves many items unused"]),
    (
        24,
        {"length": 60, "sample_size": 4500},
        ["serves many examinees badly"],
        ["gains most at the two ends"],
    ),
    (
        25,
        {"level": 0.001, "length": 5},
        ["At the level 0.001", "some candidates are flagged by chance"],
        ["more than half of their flags"],
    ),
    (
        26,
        {"seed": 6, "length": 30, "replications": 3, "pretest_items": 2},
        ["answered 32 items", "Both methods remove", "can all be wrong in one direction"],
        ["no clear bias"],
    ),
    (
        27,
        {"examinees": 200, "module_length": 5},
        ["7 × 5 = 35 different items", "Choose between tests by their SE"],
        ["costs more than the routing gains", "There is no contradiction"],
    ),
    (
        28,
        {"sample_size": 20, "cap": 0.9, "kept": 200},
        ["The cost of a cap depends", "The table compares the chosen items"],
        ["The SE rises a little", "much higher IPUI"],
    ),
]


def tagged(notebook, tag):
    return [cell for cell in notebook.cells if tag in cell.metadata.get("tags", [])]


def tasks(path):
    """The name of each exercise that has a key, and the text that sets it."""
    cells = [cell for cell in tagged(read_notebook(path), "exercise") if cell.cell_type != "code"]
    *keyed, written, blank = cells
    assert "In your own words" in written.source
    assert blank.source.startswith("*Your answer")
    return {re.search(r"\*\*(\d+\.\d+) ", cell.source)[1]: cell.source for cell in keyed}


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
        "## Further reading",
    ]
    places = [prose.index(part) for part in parts]
    assert places == sorted(places)
    assert all((path.parent / link).exists() for link in re.findall(r"\((\S+\.ipynb)\)", prose))
    assert len(tagged(notebook, "parameters")) == 1
    assert "seed" in default_parameters(notebook)
    assert all(cell.execution_count for cell in notebook.cells if cell.cell_type == "code")
    assert path.stat().st_size < 800_000
    assert '"stderr"' not in path.read_text(encoding="utf-8")
    assert "jupyter.widget" not in path.read_text(encoding="utf-8")
    for cell in tagged(notebook, "hide-input"):
        assert cell.metadata.jupyter.source_hidden
        assert cell.source.startswith("# "), "a folded cell shows its first line"
    *solutions, model_answer = tagged(notebook, "solution")
    assert re.fullmatch(r"(?s)<details>\n<summary>Model answer.+</details>", model_answer.source)
    for cell in solutions:
        assert cell.metadata.jupyter.source_hidden
        assert cell.metadata.nbgrader.solution
        assert re.search(r"(?s)### BEGIN SOLUTION\n.+### END SOLUTION\nassert check", cell.source)
        assert not cell.outputs


@each_lesson
def test_a_lesson_links_to_its_neighbours(path):
    course, footer = lessons(), tagged(read_notebook(path), "navigation")[-1].source
    place = course.index(path)
    for word, other in [("Previous", place - 1), ("Next", place + 1)]:
        if 0 <= other < len(course):
            assert re.search(rf"{word}: \[[^]]+\]\({course[other].name}\)", footer)


@each_lesson
def test_drawn_numbers_vary_and_mark_rightly_under_many_seeds(path):
    for name, text in tasks(path).items():
        key, answers = find_key(name), set()
        if not key.draw:
            continue
        assert all(f"`{given}`" in text for given in key.draw), name
        for seed in range(200):
            given = your_numbers(name, seed)
            answers.add(round(key.solve(**given), 3))
            assert check(name, round(key.solve(**given), 3), **given)
            for hint, mistake in key.mistakes.items():
                assert check(name, round(mistake(**given), 3), **given).message == hint
        assert len(answers) >= 20, name


def test_multiple_choices_cannot_be_guessed_from_their_form():
    letters, longest, shortest = Counter(), 0, 0
    for path in lessons():
        for name, text in tasks(path).items():
            if options := dict(re.findall(r"(?m)^- \*\*([a-z])\.\*\* (.+)$", text)):
                key = find_key(name)
                right = key.solve()
                assert {right, *(wrong() for wrong in key.mistakes.values())} == set(options), name
                size, others = len(options.pop(right)), [len(x) for x in options.values()]
                letters[right] += 1
                longest += size > max(others)
                shortest += size < min(others)
    assert max(*letters.values(), longest, shortest) <= 0.45 * letters.total()
    assert min(longest, shortest) >= 0.15 * letters.total()  # "never" would be a clue too


def test_the_glossary_names_lessons_that_use_its_terms():
    glossary = (ROOT / "notebooks" / "glossary.md").read_text(encoding="utf-8")
    entries = re.findall(r"(?m)^\| \*\*(.+?)\*\*.*\((\S+\.ipynb)\) \|$", glossary)
    assert len(entries) == glossary.count("\n| **") > 0
    for term, name in entries:
        prose = " ".join(cell.source for cell in read_notebook(ROOT / "notebooks" / name).cells)
        assert term.lower() in prose.lower().replace("*", ""), (term, name)


def run_cells(notebook):
    """Run each code cell in this process. Yield it, what it printed, and its last line's value."""
    variables = {"__name__": "__main__"}
    for cell in (cell for cell in notebook.cells if cell.cell_type == "code"):
        body = ast.parse(cell.source).body
        if isinstance(body[-1], ast.Expr):
            body[-1] = ast.parse(f"_shown = {ast.unparse(body[-1])}").body[0]
        with static.turned_on(), contextlib.redirect_stdout(io.StringIO()) as printed:
            exec(ast.unparse(ast.Module(body, [])), variables)
        yield cell, printed.getvalue(), variables.pop("_shown", None)


def show(*values, **_):
    """Make every form that a kernel would send to the page, so that a fault in one is raised."""
    for value in values:
        repr(value)
        for form in ("_ipython_display_", "_repr_mimebundle_", "_repr_html_", "_repr_markdown_"):
            if hasattr(type(value), form):
                getattr(value, form)()


@each_lesson
def test_controls_and_exercises_under_other_parameters(path, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("IPython.display.display", show)
    monkeypatch.setattr("catlab.widgets.live.display", show)
    # Each chart is still drawn, as SVG. nbval's run makes the PNG copies.
    monkeypatch.setattr(Picture, "bundle", lambda picture: {"text/html": picture.html()})
    checked = lesson_probe.watch_exercises(monkeypatch)
    notebook, outputs = read_notebook(path), {}
    changed = {
        name: OTHER_VALUES[name] for name in default_parameters(notebook).keys() & OTHER_VALUES
    }
    for cell, _, shown in run_cells(with_parameters(notebook, changed)):
        outputs[cell.id] = shown
        show(shown)
    lesson_probe.try_every_mistake(checked)
    some_givens = any(given for calls in checked.values() for _, given in calls)
    assert some_givens, "no answer depends on the seed"
    lesson_probe.move_every_control(outputs)


def run_for_a_report(path, **parameters):
    """As `catlab report` runs it, but faster: in this process, and with no page."""
    notebook = read_notebook(path)
    done = with_parameters(lesson.ready_to_run(notebook), checked_parameters(notebook, parameters))
    for cell, printed, shown in run_cells(done):
        text = printed + (shown.data if isinstance(shown, Markdown) else "")
        cell.outputs = [nbformat.v4.new_output("stream", text=text)]
    return done


def stored_for_a_report(path):
    """At the defaults, where nbval checks the stored outputs, and that every claim holds."""
    done = lesson.ready_to_run(read_notebook(path))
    for cell in (cell for cell in done.cells if cell.cell_type == "code"):
        forms = [output.get("data") or {"text/plain": output.text} for output in cell.outputs]
        text = "\n".join(form.get("text/markdown", form["text/plain"]) for form in forms)
        if not cell.execution_count:  # the one that tries the claims
            text = json.dumps(dict.fromkeys(claims.conditions(done), True))
        cell.outputs = [nbformat.v4.new_output("stream", text=text)]
    return done


def words_of_the_report(done):
    cells = lesson.as_report(done).cells
    return "\n".join(x.outputs[0].text if x.cell_type == "code" else x.source for x in cells)


@each_lesson
def test_at_the_defaults_the_report_speaks_to_a_colleague(path):
    words = words_of_the_report(stored_for_a_report(path))
    assert [found[0] for found in SPEAKS_TO_A_STUDENT.finditer(words)] == []
    assert "<!--" not in words  # a marker that was mistyped, and so never tried
    assert not re.search(r"(?m)^## .*\n\s*^## ", words), "a section is left empty"


@each_lesson
def test_every_parameter_has_a_meaning_and_every_number_a_range(path):
    notebook = read_notebook(path)
    assert checked_parameters(notebook, {}) == {}  # the defaults are in range
    for name, declared in declared_parameters(notebook).items():
        assert declared.meaning, name
        if type(declared.default) in (int, float):
            with pytest.raises(ValueError, match=f"{name} must be a"):
                checked_parameters(notebook, {name: -1000})


def ends_of_the_ranges(path):
    """All at their lowest; then all at their highest, but for those that only cost time."""
    low, high = {}, {}
    for name, declared in declared_parameters(read_notebook(path)).items():
        if declared.allowed and name != "seed":
            first, last = declared.allowed.replace(",", "").split(" to ")
            low[name] = float(first)
            only_time = name in ("examinees", "fresh_pools", "replications", "pool_size", "budget")
            high[name] = low[name] if only_time else high.get(last) or float(last)
    return [low, high][: bool(low) + (low != high)]


@pytest.mark.parametrize(
    ("path", "parameters"),
    [(path, ends) for path in lessons() for ends in ends_of_the_ranges(path)],
    ids=lambda x: getattr(x, "stem", None) or ",".join(f"{value:g}" for value in x.values()),
)
def test_a_report_can_be_made_at_the_ends_of_the_ranges(path, parameters):
    words = words_of_the_report(run_for_a_report(path, **parameters))
    assert "## Sources" in words
    assert not re.search(r"\b(nan|inf)\b|<!--", words)


@pytest.mark.parametrize(("number", "parameters", "said", "unsaid"), CLAIMS)
def test_claims_at_other_parameters(number, parameters, said, unsaid):
    words = words_of_the_report(run_for_a_report(find_notebook(str(number)), **parameters))
    assert [phrase for phrase in said if phrase not in words] == []
    assert [phrase for phrase in unsaid if phrase in words] == []


def test_nbval_notices_a_changed_number_and_a_false_claim(tmp_path):
    path = lessons()[1]
    stored = path.read_text(encoding="utf-8")
    assert stored.count("takes **16**") == 1
    changed = stored.replace("takes **16**", "takes **17**")
    changed = changed.replace("## Sources", "No. <!-- claim: D > 2 -->\\n\\n## Sources")
    (tmp_path / path.name).write_text(changed, "utf-8")
    (tmp_path / "conftest.py").write_bytes((ROOT / "conftest.py").read_bytes())
    settings = ["-c", ROOT / "pyproject.toml", "--rootdir", ".", "--confcutdir", "."]
    command = [sys.executable, "-m", "pytest", *settings, path.name]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, encoding="utf-8")
    assert re.search(r"\b2 failed, \d+ passed", result.stdout), result.stdout
    assert all(x in result.stdout for x in ("takes **17**", "do not hold: ['D > 2']"))
