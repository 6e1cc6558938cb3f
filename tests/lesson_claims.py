"""At a lesson's defaults every claim holds. They are tried in the kernel that nbval runs it in."""

from collections import defaultdict

from nbformat import NotebookNode
from nbval.plugin import IPyNbCell

from catlab._support.resources import lessons
from catlab.reports import claims, lesson


class Claims(IPyNbCell):
    def runtest(self):
        *reported, _ = code_of(lesson.ready_to_run(self.parent.nb))
        assert reported == code_of(self.parent.nb)[: self.cell_num], "Exercises must come last."
        super().runtest()
        assert [output.get("name") for output in self.test_outputs] == ["stdout"], self.test_outputs
        ran = NotebookNode(self.cell, outputs=self.test_outputs)
        held = claims.verdicts(NotebookNode(cells=[ran]))
        false = [condition for condition, true in held.items() if not true]
        assert held and not false, f"These claims do not hold: {false}"

    def reportinfo(self):
        return self.path, 0, self.nodeid


def code_of(notebook):
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


def add_claims(file, cells):
    """Put the check among nbval's `cells`, after the last that a report runs."""
    report = lesson.ready_to_run(file.nb)
    if file.path.name in [path.name for path in lessons()] and claims.conditions(report):
        *before, checking = code_of(report)
        check = Claims.from_parent(
            file, name="claims", cell_num=len(before), cell=checking, options=defaultdict(bool)
        )
        cells.insert(len(before), check)
