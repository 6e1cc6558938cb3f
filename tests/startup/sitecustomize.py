"""Python runs this at the start of each process that the tests start. It changes no result.

It gives nbval's kernels, and Jupyter's own commands, the quick start that catlab's commands have.
`make check-install` runs the commands without it.
"""

import runpy
from pathlib import Path

imports = runpy.run_path(str(Path(__file__).parents[2] / "catlab" / "_support" / "imports.py"))
imports["defer_grammar"]()
imports["collect_rarely"]()
