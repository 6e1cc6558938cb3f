"""The versions of one lesson: as stored, as a key, for a student, and for nbgrader.

An exercise is a task, a stub that ends in `check(...)`, and a solution that ends in
`assert check(...)`. A written exercise has Markdown in all three cells, and no check. Each function
here returns a new notebook.
"""

import ast
import base64
import copy
import itertools
import re
from collections.abc import Collection, Sequence
from typing import Any

import nbformat
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell, new_output

from catlab.reports.notebooks import tagged

TEST_IMPORT = "from catlab.exercises.points import earned"

_KERNEL = {"name": "python3", "display_name": "Python 3 (ipykernel)", "language": "python"}
_BEGIN, _END = "### BEGIN SOLUTION", "### END SOLUTION"
_LOCAL_LINK = re.compile(r"(?<!!)\[([^\]]+)\]\(([^):#\s]+\.(?:ipynb|md))(?:#[^)]*)?\)")
_SVG = re.compile(r"(?<=data:image/svg\+xml;base64,)[\w+/=]+")
_NUMBERED_PART = re.compile(rb'(id="|url\(#)((clip|gradient_)\d+)')
_POINTS_TO_A_SOLUTION = re.compile(r" *[^.\n]*\bfolded\b[^.\n]*\.")


def tidy(notebook: NotebookNode) -> NotebookNode:
    """Without the timings and paths that a run leaves behind."""
    notebook = copy.deepcopy(notebook)
    notebook.metadata = {"kernelspec": _KERNEL, "language_info": {"name": "python"}}
    for cell in notebook.cells:
        kept = {name: cell.metadata.get(name) for name in ("tags", "jupyter", "nbgrader")}
        cell.metadata = {name: value for name, value in kept.items() if value}
    return nbformat.from_dict(notebook)


def repeatable(notebook: NotebookNode) -> NotebookNode:
    """Tidy, and with nothing that depends on the kernel's speed or on what it drew earlier."""
    notebook = tidy(notebook)
    for cell in (cell for cell in notebook.cells if cell.cell_type == "code"):
        cell.outputs = _with_text_joined(cell.outputs)
        for data in (x.data for x in cell.outputs if "text/html" in x.get("data", ())):
            data["text/html"] = _SVG.sub(_renumbered, data["text/html"])
    return notebook


def linked_only_to(notebook: NotebookNode, files: Collection[str]) -> NotebookNode:
    """With plain text in place of each link to a page that will not be beside it."""
    notebook = copy.deepcopy(notebook)
    for cell in notebook.cells:
        if cell.cell_type == "markdown":
            cell.source = text_linked_only_to(cell.source, files)
    return notebook


def text_linked_only_to(markdown: str, files: Collection[str]) -> str:
    return _LOCAL_LINK.sub(lambda link: link[0] if link[2] in files else link[1], markdown)


def headed(notebook: NotebookNode, label: str) -> NotebookNode:
    """With a line of plain text on top, such as whose copy it is."""
    # Character references mean nothing to Markdown or HTML, and the class keeps MathJax away.
    text = re.sub(r"[^\w .,'-]|_", lambda match: f"&#{ord(match[0])};", label)
    line = new_markdown_cell(f'<b class="mathjax_ignore">{text}</b>', id="whose-copy")
    return NotebookNode(notebook, cells=[line, *notebook.cells])


def key(lesson: NotebookNode) -> NotebookNode:
    """The solutions are unfolded, and show their answers when run."""
    lesson = copy.deepcopy(lesson)
    for _, solution in _exercises(lesson):
        work, call = _split(solution)
        call.func = ast.Name("show_answer")
        solution.source = (
            f"from catlab.exercises.answers import show_answer\n\n{work}\n\n{ast.unparse(call)}"
        )
        solution.metadata = NotebookNode(tags=["solution"])
    for cell in lesson.cells:
        if tagged(cell, "solution"):
            cell.source = cell.source.replace("<details>", "<details open>")
    return lesson


def student_copy(notebook: NotebookNode) -> NotebookNode:
    """No solutions. The stubs are marked, so that nbgrader knows them for answers."""
    notebook = copy.deepcopy(notebook)
    for stub, _ in _exercises(notebook):
        stub.metadata.nbgrader = _marks(_grade_id("answer", _split(stub)[1]), solution=True)
    notebook.cells = _without_solutions(notebook.cells)
    executed = (cell for cell in notebook.cells if cell.get("execution_count"))
    for count, cell in enumerate(executed, 1):
        for part in (cell, *cell.outputs):
            if "execution_count" in part:
                part.execution_count = count
    return notebook


def nbgrader_source(lesson: NotebookNode) -> NotebookNode:
    """Each stub holds its solution between nbgrader's markers. The tests come last."""
    lesson, tests = copy.deepcopy(lesson), []
    for stub, solution in _exercises(lesson):
        (blank, asked), (work, solved) = _split(stub), _split(solution)
        theirs, ours, call = map(ast.unparse, (asked.args[1], solved.args[1], asked))
        stub.source = f"{blank}\n\n{_BEGIN}\n{work}\n{theirs} = {ours}\n{_END}\n{call}"
        stub.metadata.nbgrader = _marks(_grade_id("answer", asked), solution=True)
        name = ast.literal_eval(asked.args[0])
        test = f'{TEST_IMPORT}\n\nassert earned("{name}"), "No cell shows Right for {name}."'
        tests.append(grade_cell(_grade_id("test", asked), test, points=1))
    lesson.cells = [*_without_solutions(lesson.cells), *tests]
    for cell in lesson.cells:
        if cell.cell_type == "code":
            cell.update(outputs=[], execution_count=None)
    return lesson


def grade_cell(grade_id: str, source: str, points: float) -> NotebookNode:
    marks = _marks(grade_id, grade=True, locked=True, points=points)
    return new_code_cell(source, id=grade_id, metadata={"nbgrader": marks})


def for_grading(returned: NotebookNode, tests: Sequence[NotebookNode]) -> NotebookNode:
    """A student's notebook with the tests at its end, after every cell that may hold an answer."""
    returned = nbformat.v4.upgrade(copy.deepcopy(returned))
    work, seen = [], set()
    for cell in returned.cells:
        grade_id = cell.metadata.get("nbgrader", {}).get("grade_id")
        if grade_id in (test.id for test in tests):
            continue
        if grade_id in seen:  # a pasted copy of a stub, for which nbgrader would refuse the file
            cell.metadata.pop("nbgrader", None)
        seen.add(grade_id)
        work.append(cell)
    returned.cells = [*work, *_as_last_run(work), *tests]
    return returned


def _with_text_joined(outputs: list[NotebookNode]) -> list[NotebookNode]:
    """A kernel sends printed text in pieces, by the clock."""
    joined: list[NotebookNode] = []
    for stream, pieces in itertools.groupby(outputs, lambda output: output.get("name")):
        if stream:
            joined.append(new_output("stream", name=stream, text="".join(x.text for x in pieces)))
        else:
            joined += pieces
    return joined


def _renumbered(encoded: re.Match[str]) -> str:
    """The renderer numbers some parts of a picture, and counts on from the picture before."""
    numbers: dict[bytes, int] = {}
    svg = _NUMBERED_PART.sub(
        lambda part: b"%s%s%d" % (part[1], part[3], numbers.setdefault(part[2], len(numbers))),
        base64.b64decode(encoded[0]),
    )
    return base64.b64encode(svg).decode()


def _as_last_run(cells: list[NotebookNode]) -> list[NotebookNode]:
    """The exercises' cells again, if the student ran them in another order than they stand in.

    An answer may use a name from a cell below it, and is then right only in that order.
    """
    ran = [
        cell
        for cell in itertools.dropwhile(lambda cell: not tagged(cell, "exercise"), cells)
        if cell.get("execution_count") and all(x.output_type != "error" for x in cell.outputs)
    ]
    in_order = sorted(ran, key=lambda cell: cell.execution_count)
    if in_order == ran:
        return []
    note = "**Added for grading:** the exercises again, in the order in which you ran their cells."
    return [new_markdown_cell(note), *(new_code_cell(cell.source) for cell in in_order)]


def _exercises(notebook: NotebookNode) -> list[tuple[NotebookNode, NotebookNode]]:
    """Each stub of code, with the solution that follows it."""
    pairs = zip(notebook.cells, notebook.cells[1:], strict=False)
    return [(x, y) for x, y in pairs if tagged(y, "solution") and y.cell_type == "code"]


def _split(cell: NotebookNode) -> tuple[str, ast.Call]:
    """A stub's or a solution's working, and the `check` that it ends in."""
    match ast.parse(cell.source).body[-1:]:
        case [ast.Expr(call) | ast.Assert(call) as last] if isinstance(call, ast.Call) and [
            *map(type, call.args)
        ] == [ast.Constant, ast.Name]:
            lines = cell.source.splitlines()[: last.lineno - 1]
            work = (line for line in lines if not line.startswith((_BEGIN, _END, "# Solution ")))
            return "\n".join(work).strip(), call
    raise ValueError(f'This cell must end in a call like check("4.1", answer):\n{cell.source}')


def _grade_id(kind: str, call: ast.Call) -> str:
    return f"{kind}-{ast.literal_eval(call.args[0])}".replace(".", "-")


def _marks(grade_id: str, **settings: Any) -> NotebookNode:
    plain = dict.fromkeys(("grade", "solution", "locked", "task"), False)
    return NotebookNode(plain | settings, grade_id=grade_id, schema_version=3)


def _without_solutions(cells: list[NotebookNode]) -> list[NotebookNode]:
    for cell in cells:
        if cell.cell_type == "markdown" and cell.source.startswith("## Exercises"):
            introduction, mark, rest = cell.source.partition("\n**")  # the first task
            cell.source = _POINTS_TO_A_SOLUTION.sub("", introduction) + mark + rest
    return [cell for cell in cells if not tagged(cell, "solution")]
