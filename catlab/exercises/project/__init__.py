"""The final project of lesson 29: a case for each seed, and the scoring of a plan.

`case(seed)` gives a student's case, and `practice_case()` the lesson's example. `notes(seed)` is
for the teacher: it gives the solution away.
"""

from catlab.exercises.project.cases import Case, case, notes, practice_case
from catlab.exercises.project.result import Result

__all__ = ["Case", "Result", "case", "notes", "practice_case"]
