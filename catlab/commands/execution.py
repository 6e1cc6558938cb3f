"""Running a notebook with papermill."""

import logging
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import nbformat
import papermill
from nbclient.exceptions import DeadKernelError

from catlab._support import static
from catlab.commands.kernel import OwnKernelManager
from catlab.reports.notebooks import with_parameters

_BAR = {"bar_format": "{percentage:3.0f}% |{bar:30}| {elapsed} {desc}"}
_START = "--IPKernelApp.exec_lines=__import__('catlab')._imports.collect_rarely()"


class CellError(ValueError):
    """A code cell raised the exception `name`, with this `message`."""

    def __init__(self, cell: int, name: str, message: str) -> None:
        super().__init__(f"The notebook stopped in code cell {cell}. {name}: {message}")
        self.name, self.message = name, message


def execute(
    notebook: nbformat.NotebookNode,
    parameters: Mapping[str, Any],
    folder: Path,
    *,
    progress: bool | None = None,
    for_html: bool = False,
) -> nbformat.NotebookNode:
    """Run a copy of the notebook in `folder`, with pictures in place of widgets."""
    logging.getLogger("papermill").setLevel(logging.CRITICAL)  # failures are raised instead
    try:
        with static.turned_on(for_html):
            done = papermill.execute_notebook(
                with_parameters(notebook, parameters),
                None,
                kernel_name="python3",
                kernel_manager_class=OwnKernelManager,
                cwd=str(folder),
                progress_bar=(sys.stderr.isatty() if progress is None else progress) and _BAR,
                extra_arguments=["--IPKernelApp.log_level=CRITICAL", _START],
            )
    except papermill.PapermillExecutionError as error:
        raise CellError(error.exec_count, error.ename, error.evalue) from None
    except DeadKernelError:
        raise ValueError(
            "The notebook's kernel died, perhaps for lack of memory. Try a smaller run."
        ) from None
    for cell in done.cells:  # papermill takes sys.exit() for success
        if any(output.get("ename") == "SystemExit" for output in cell.get("outputs", [])):
            raise ValueError(f"The notebook exited in cell {cell.execution_count}, unfinished.")
    done.metadata.pop("widgets", None)
    return done
